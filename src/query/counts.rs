//! How many functions surround one function. The variants of a function count once.

use rustc_hash::FxHashSet;

use super::Analysis;
use super::reach::{reach, variants_in_tree};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::visit::Variants;
use crate::graph::{Direction, EdgeKind, FunctionId, Tags};

/// The number of direct callers or callees, or `None` if that takes more than `max_edges` edges.
pub fn neighbour_count(
    analysis: &Analysis,
    function: FunctionId,
    direction: Direction,
    max_edges: usize,
) -> Option<usize> {
    let graph = analysis.graph();
    let variant_count = match variants_in_tree(direction) {
        Variants::Together => usize::MAX,
        Variants::Apart => 1,
    };
    let variants = graph.variants(function).take(variant_count);
    let mut edges = variants.flat_map(|variant| graph.edges(variant, direction));
    let followed = edges.by_ref().take(max_edges).filter(|&edge| analysis.filter.follows(edge));
    let ends = followed.map(|edge| graph.preferred_variant(edge.far_end(direction)));
    let neighbours: FxHashSet<_> = ends.filter(|&end| analysis.shows(end)).collect();
    edges.next().is_none().then_some(neighbours.len())
}

/// The tree's own callers or callees among the first few edges, and whether there are more edges.
pub fn first_neighbours(
    analysis: &Analysis,
    function: FunctionId,
    direction: Direction,
) -> (Vec<FunctionId>, bool) {
    /// Few enough to read for every row of a frame.
    const MAX_EDGES: usize = 48;
    let (graph, mut found) = (analysis.graph(), Vec::new());
    let mut edges = graph.edges(function, direction);
    for edge in edges.by_ref().take(MAX_EDGES).filter(|&edge| analysis.filter.follows(edge)) {
        let end = graph.preferred_variant(edge.far_end(direction));
        let is_own = !graph.function(end).is(Tags::EXTERNAL | Tags::UNRESOLVED);
        found.extend((is_own && analysis.shows(end) && !found.contains(&end)).then_some(end));
    }
    found.sort_by_key(|&it| graph.function(it).is(Tags::TEST));
    (found, edges.next().is_some())
}

/// How many other functions `function` reaches, or reach it. Placeholders do not count.
pub fn reach_count(
    analysis: &Analysis,
    function: FunctionId,
    direction: Direction,
    cancel: &CancelToken,
) -> Cancellable<usize> {
    let graph = analysis.graph();
    let reached = reach(analysis, function, direction, cancel)?;
    let mut is_counted = vec![false; graph.function_count()];
    is_counted[graph.preferred_variant(function).index()] = true;
    let others = graph
        .functions()
        .filter(|other| reached.contains(other.id) && !other.is(Tags::UNRESOLVED))
        .map(|other| graph.preferred_variant(other.id))
        .filter(|other| !std::mem::replace(&mut is_counted[other.index()], true));
    Ok(others.count())
}

/// How many functions a call of `function` may run in its place: the candidates of a placeholder,
/// or the implementations and overrides of any other.
pub fn target_count(analysis: &Analysis, function: FunctionId) -> usize {
    let graph = analysis.graph();
    let edges = graph.edges(function, Direction::Callees);
    let dispatched = edges.filter(|edge| edge.kind() == EdgeKind::Dispatch).map(|edge| edge.callee);
    let targets = dispatched.chain(analysis.snapshot.candidates(function));
    targets.filter(|&target| graph.preferred_variant(target) == target).count()
}
