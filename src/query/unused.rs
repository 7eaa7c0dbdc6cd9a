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

/// The tag of a method whose class has an outside base that no table describes.
const POSSIBLE_HOOK: &str = "maybe-hook";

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
    let is_used = used(analysis, exports, PossibleHooks::Used, cancel)?;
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

/// How many methods [`unused`] would list, if an outside base were no excuse.
pub(super) fn possible_hook_count(
    analysis: &Analysis,
    exports: Exports,
    cancel: &CancelToken,
) -> Cancellable<usize> {
    let graph = analysis.graph();
    let excused = graph.functions().filter(|&it| is_possible_hook(it));
    let excused = Vec::from_iter(excused.filter(|&it| analysis.filter.lists(graph, it)));
    if excused.is_empty() {
        return Ok(0);
    }
    let is_used = used(analysis, exports, PossibleHooks::Ignored, cancel)?;
    Ok(excused.iter().filter(|it| !is_used[it.id.index()]).count())
}

#[derive(Clone, Copy, PartialEq)]
enum PossibleHooks {
    Used,
    Ignored,
}

fn is_possible_hook(function: Function<'_>) -> bool {
    function.tag_names().any(|tag| tag == POSSIBLE_HOOK)
}

/// For each function, by index, whether anything reaches it.
fn used(
    analysis: &Analysis,
    exports: Exports,
    possible_hooks: PossibleHooks,
    cancel: &CancelToken,
) -> Cancellable<Vec<bool>> {
    let (graph, filter) = (analysis.graph(), &analysis.filter);
    let root_tags = match exports {
        Exports::Used => ALWAYS_USED | Tags::EXPORTED,
        Exports::Ignored => ALWAYS_USED,
    };
    let is_root = |function: &Function<'_>| match is_possible_hook(*function) {
        true => possible_hooks == PossibleHooks::Used || function.is(root_tags - Tags::HOOK),
        false => function.is(root_tags),
    };
    let mut roots: Vec<_> = graph.functions().filter(is_root).map(|it| it.id).collect();
    if !filter.hides(Noise::Doubtful) {
        let placeholders = graph.functions().filter(|function| function.is(Tags::UNRESOLVED));
        roots.extend(placeholders.flat_map(|it| analysis.snapshot.candidates(it.id)));
    }
    let mut is_used = vec![false; graph.function_count()];
    Subgraph { graph, direction: Direction::Callees, keeps: |edge| filter.follows(edge), cancel }
        .breadth_first(&roots, Variants::Together, |function, _| is_used[function.index()] = true)?;
    Ok(is_used)
}
