//! The parts of a graph that can be exported.

use super::Analysis;
use super::reach::reach;
use crate::cancel::{CancelToken, Cancellable};
use crate::formats::export::Part;
use crate::graph::{Direction, FunctionId};

/// All that the filter shows.
pub fn part_shown(analysis: &Analysis) -> Part<'_> {
    let (graph, filter) = (analysis.graph(), &analysis.filter);
    if filter.is_empty() {
        return Part::whole(graph);
    }
    let shown = filter.shown(graph);
    let functions = graph.functions().map(|function| function.id).filter(|&id| analysis.shows(id));
    Part::of(graph, functions, move |edge| {
        shown[edge.caller.index()] && shown[edge.callee.index()] && filter.follows(edge)
    })
}

/// What lies within `depth` calls of `root`.
pub fn part_around<'a>(
    analysis: &'a Analysis,
    root: FunctionId,
    direction: Direction,
    depth: usize,
    cancel: &CancelToken,
) -> Cancellable<Part<'a>> {
    let reached = reach(analysis, root, direction, cancel)?;
    Ok(Part::of(analysis.graph(), [root], move |edge| {
        let near_end = edge.far_end(direction.flipped());
        reached.get(near_end).is_some_and(|steps| (steps as usize) < depth)
            && reached.contains(edge.far_end(direction))
            && analysis.filter.follows(edge)
    }))
}
