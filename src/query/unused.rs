//! Functions that nothing reaches. In doubt, a function counts as used.

use super::{Analysis, Noise};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::visit::{Subgraph, Variants};
use crate::graph::{Direction, Function, FunctionId, Tags};

/// What may be used in ways that the graph does not show. An interface's method obliges its
/// implementations to exist even if nobody calls it, and a macro may be used where no call is.
const ALWAYS_USED: Tags = Tags::ENTRY
    .union(Tags::HOOK)
    .union(Tags::TOP_LEVEL)
    .union(Tags::EXTERNAL)
    .union(Tags::UNRESOLVED)
    .union(Tags::ABSTRACT)
    .union(Tags::MACRO);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unused {
    pub function: FunctionId,
    /// Whether others call it, all of which are unused too.
    pub has_callers: bool,
}

/// Whether being exported is a use: it is in a library, and not in an application.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exports {
    Used,
    Ignored,
}

/// In order of file and line. A function that the filter hides is not listed, but its calls still
/// count as uses; hidden call sites do not.
pub fn unused(
    analysis: &Analysis,
    exports: Exports,
    cancel: &CancelToken,
) -> Cancellable<Vec<Unused>> {
    let (graph, filter) = (analysis.graph(), &analysis.filter);
    let root_tags = match exports {
        Exports::Used => ALWAYS_USED | Tags::EXPORTED,
        Exports::Ignored => ALWAYS_USED,
    };
    let mut roots: Vec<_> =
        graph.functions().filter(|it| it.is(root_tags)).map(|it| it.id).collect();
    if !filter.hides(Noise::Doubtful) {
        let placeholders = graph.functions().filter(|function| function.is(Tags::UNRESOLVED));
        roots.extend(placeholders.flat_map(|it| analysis.snapshot.candidates(it.id)));
    }
    let mut is_used = vec![false; graph.function_count()];
    Subgraph { graph, direction: Direction::Callees, keeps: |edge| filter.follows(edge), cancel }
        .breadth_first(&roots, Variants::Together, |function, _| is_used[function.index()] = true)?;

    let has_callers = |function: Function<'_>| {
        let variants = graph.variants(function.id);
        let mut edges = variants.flat_map(|variant| graph.edges(variant, Direction::Callers));
        edges
            .any(|edge| graph.preferred_variant(edge.caller) != function.id && filter.follows(edge))
    };
    let mut unused: Vec<_> = graph
        .functions()
        .filter(|&function| !is_used[function.id.index()] && filter.lists(graph, function))
        .filter(|function| !function.is(Tags::CLOSURE))
        .map(|function| Unused { function: function.id, has_callers: has_callers(function) })
        .collect();
    unused.sort_by_key(|unused| graph.function(unused.function).location());
    Ok(unused)
}
