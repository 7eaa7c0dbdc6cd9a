//! All that some functions reach, or that reaches them, and in how many steps.

use anyhow::{Result, ensure};

use super::{Analysis, NoAnswer, select};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::visit::{Subgraph, Variants};
use crate::graph::{Direction, Edge, FunctionId};

/// The functions that a search came to, each with the fewest steps that it took.
#[derive(Clone, Debug)]
pub struct Distances(Vec<u32>);

impl Distances {
    const UNREACHED: u32 = u32::MAX;

    pub fn get(&self, function: FunctionId) -> Option<u32> {
        Some(self.0[function.index()]).filter(|&steps| steps != Self::UNREACHED)
    }

    pub fn contains(&self, function: FunctionId) -> bool {
        self.get(function).is_some()
    }
}

/// The functions whose tree in `direction` holds one that `pattern` [selects](select), each with
/// the steps to the nearest such target. [`Tree::leading`](super::Tree::leading) takes this.
pub fn leading_to(
    analysis: &Analysis,
    pattern: &str,
    direction: Direction,
    cancel: &CancelToken,
) -> Result<Distances> {
    let graph = analysis.graph();
    let targets = select(graph, pattern, cancel)?;
    ensure!(!targets.is_empty(), NoAnswer(format!("no function matches `{pattern}`")));
    let targets: Vec<_> = targets.iter().flat_map(|&target| graph.variants(target)).collect();
    Ok(distances(analysis, &targets, direction.flipped(), variants_in_tree(direction), cancel)?)
}

/// What the tree of `root` holds when it is opened to the end. The root is at distance 0.
pub(super) fn reach(
    analysis: &Analysis,
    root: FunctionId,
    direction: Direction,
    cancel: &CancelToken,
) -> Cancellable<Distances> {
    distances(analysis, &[root], direction, variants_in_tree(direction), cancel)
}

/// Variants share their callers, but each has its own callees.
pub(super) fn variants_in_tree(direction: Direction) -> Variants {
    match direction {
        Direction::Callees => Variants::Apart,
        Direction::Callers => Variants::Together,
    }
}

fn distances(
    analysis: &Analysis,
    roots: &[FunctionId],
    direction: Direction,
    variants: Variants,
    cancel: &CancelToken,
) -> Cancellable<Distances> {
    let (graph, filter) = (analysis.graph(), &analysis.filter);
    let shown = filter.shown(graph);
    let keeps = |edge: Edge<'_>| shown[edge.far_end(direction).index()] && filter.follows(edge);
    let mut distances = vec![Distances::UNREACHED; graph.function_count()];
    Subgraph { graph, direction, keeps, cancel }.breadth_first(
        roots,
        variants,
        |function, steps| distances[function.index()] = steps,
    )?;
    Ok(Distances(distances))
}
