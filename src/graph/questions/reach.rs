//! All that some functions reach, or that reaches them, and in how many steps.

use std::collections::VecDeque;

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
    let variant_limit = if variants == Variants::Together { usize::MAX } else { 1 };
    let arrive = |distances: &mut Distances, queue: &mut VecDeque<_>, function, steps| {
        for variant in graph.variants(function).take(variant_limit) {
            if !distances.contains(variant) {
                distances.0[variant.index()] = steps;
                queue.push_back((variant, steps));
            }
        }
    };
    let mut distances = Distances(vec![Distances::UNREACHED; graph.function_count()]);
    let mut queue = VecDeque::new();
    for &root in roots {
        arrive(&mut distances, &mut queue, root, 0);
    }
    while let Some((function, steps)) = queue.pop_front() {
        for edge in graph.edges(function, direction) {
            let next = edge.far_end(direction);
            let is_new = !distances.contains(next);
            if is_new && filter.follows(edge) && filter.shows(graph.function(next)) {
                arrive(&mut distances, &mut queue, next, steps + 1);
            }
        }
    }
    distances
}
