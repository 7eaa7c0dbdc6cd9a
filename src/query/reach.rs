//! All that some functions reach, or that reaches them, and in how many steps.

use super::Filter;
use crate::graph::{Direction, FunctionId, Graph, Tags};

/// The functions that a walk came to, each with the fewest steps that it took.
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

    /// Returns whether this is the first arrival.
    fn arrive(&mut self, function: FunctionId, steps: u32) -> bool {
        let is_first = !self.contains(function);
        if is_first {
            self.0[function.index()] = steps;
        }
        is_first
    }
}

/// What the trees of `roots` hold when opened to the end. The roots are at distance 0.
pub fn reach(
    graph: &Graph,
    filter: &Filter,
    roots: &[FunctionId],
    direction: Direction,
) -> Distances {
    walk(graph, filter, roots, direction, Variants::in_tree_of(direction))
}

/// How many other functions `function` reaches, or reach it. Variants count once, and
/// placeholders not at all.
pub fn reach_count(
    graph: &Graph,
    filter: &Filter,
    function: FunctionId,
    direction: Direction,
) -> usize {
    let reached = reach(graph, filter, &[function], direction);
    let mut counted = vec![false; graph.function_count()];
    counted[graph.preferred_variant(function).index()] = true;
    graph
        .functions()
        .filter(|other| reached.contains(other.id) && !other.is(Tags::UNRESOLVED))
        .filter(|other| {
            !std::mem::replace(&mut counted[graph.preferred_variant(other.id).index()], true)
        })
        .count()
}

/// The rows of a tree in `direction` that have one of `targets` at or under them, each with the
/// steps left to the nearest. It is what [`super::Tree::leading`] takes.
pub fn leading_to(
    graph: &Graph,
    filter: &Filter,
    targets: &[FunctionId],
    direction: Direction,
) -> Distances {
    let targets: Vec<_> = targets.iter().flat_map(|&target| graph.variants(target)).collect();
    walk(graph, filter, &targets, direction.flipped(), Variants::in_tree_of(direction))
}

/// Whether coming to one variant of a function is coming to them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Variants {
    Together,
    Apart,
}

impl Variants {
    fn in_tree_of(direction: Direction) -> Variants {
        match direction {
            Direction::Callees => Variants::Apart,
            Direction::Callers => Variants::Together,
        }
    }
}

pub(super) fn walk(
    graph: &Graph,
    filter: &Filter,
    roots: &[FunctionId],
    direction: Direction,
    variants: Variants,
) -> Distances {
    let mut distances = Distances(vec![Distances::UNREACHED; graph.function_count()]);
    let mut level = Vec::from_iter(roots.iter().copied().filter(|&it| distances.arrive(it, 0)));
    let mut steps = 0;
    while !level.is_empty() {
        // Functions and edges lie in this order, so a large level waits less for memory.
        level.sort_unstable();
        if variants == Variants::Together {
            let others = level.iter().flat_map(|&function| graph.variants(function).skip(1));
            level.extend(Vec::from_iter(others.filter(|&it| distances.arrive(it, steps))));
        }
        steps += 1;
        for function in std::mem::take(&mut level) {
            for edge in graph.edges(function, direction) {
                let next = edge.far_end(direction);
                let is_new = !distances.contains(next);
                if is_new && filter.follows(edge) && filter.shows(graph.function(next)) {
                    distances.arrive(next, steps);
                    level.push(next);
                }
            }
        }
    }
    distances
}
