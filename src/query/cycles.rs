//! Self and mutual recursion.

use std::cmp::Reverse;
use std::collections::VecDeque;

use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Chain, Filter, Step};
use crate::graph::{Direction, Edge, EdgeKind, FunctionId, Graph};

/// Functions that can each reach all the others, or one that calls itself.
#[derive(Clone, Debug)]
pub struct Cycle {
    pub functions: Vec<FunctionId>,
    /// A shortest loop through the member that most others call. It ends where it starts.
    pub example: Chain,
}

/// Which edges count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recursion {
    Direct,
    /// Dispatch and references too. They tie most of a large program into one group.
    Indirect,
}

/// The largest group first.
pub fn cycles(graph: &Graph, filter: &Filter, recursion: Recursion) -> Vec<Cycle> {
    let shown = filter.shown(graph);
    let counts = |edge: Edge<'_>| {
        (recursion == Recursion::Indirect || edge.kind() == EdgeKind::Call)
            && shown[edge.caller.index()]
            && shown[edge.callee.index()]
            && filter.follows(edge)
    };
    let rest = below_cycles(graph, counts);

    // petgraph's other algorithm, Tarjan's, recurses.
    let mut cycles: Vec<Cycle> = petgraph::algo::kosaraju_scc(&rest)
        .into_iter()
        .filter(|group| group.len() > 1 || rest.contains_edge(group[0], group[0]))
        .filter_map(|group| {
            let mut functions: Vec<_> = group.iter().map(|&node| rest[node]).collect();
            functions.sort_unstable();
            Some(Cycle { example: example(graph, filter, &functions, counts)?, functions })
        })
        .collect();
    cycles.sort_by_key(|cycle| (Reverse(cycle.functions.len()), cycle.functions[0]));
    cycles
}

/// The part of the graph that some cycle leads to. Most of a program lies below none, so peeling
/// that off leaves little for the costly part.
fn below_cycles(graph: &Graph, counts: impl Fn(Edge<'_>) -> bool) -> DiGraph<FunctionId, ()> {
    // The edges that count are copied to a small table, since they are then read in no order.
    let mut bounds = vec![0u32; graph.function_count() + 1];
    let mut caller_counts = vec![0u32; graph.function_count()];
    let mut table = Vec::with_capacity(graph.all_edges().len());
    for edge in graph.all_edges().filter(|&edge| counts(edge)) {
        bounds[edge.caller.index() + 1] += 1;
        caller_counts[edge.callee.index()] += 1;
        table.push(edge.callee);
    }
    (1..bounds.len()).for_each(|index| bounds[index] += bounds[index - 1]);
    let callees =
        |it: FunctionId| &table[bounds[it.index()] as usize..bounds[it.index() + 1] as usize];

    let ids = || graph.functions().map(|function| function.id);
    let mut peeled: Vec<_> = ids().filter(|id| caller_counts[id.index()] == 0).collect();
    while let Some(function) = peeled.pop() {
        for &callee in callees(function) {
            caller_counts[callee.index()] -= 1;
            peeled.extend((caller_counts[callee.index()] == 0).then_some(callee));
        }
    }
    let mut rest = DiGraph::new();
    let nodes: Vec<_> =
        ids().map(|id| (caller_counts[id.index()] > 0).then(|| rest.add_node(id))).collect();
    for caller in rest.node_indices() {
        for callee in callees(rest[caller]).iter().filter_map(|callee| nodes[callee.index()]) {
            rest.add_edge(caller, callee, ());
        }
    }
    rest
}

fn example(
    graph: &Graph,
    filter: &Filter,
    group: &[FunctionId],
    counts: impl Fn(Edge<'_>) -> bool + Copy,
) -> Option<Chain> {
    let members: &FxHashSet<_> = &group.iter().copied().collect();
    // A member that calls itself would be a poor example of a larger group.
    let edges_within = |function| {
        graph.edges(function, Direction::Callees).filter(move |&edge| {
            members.contains(&edge.callee)
                && (edge.caller != edge.callee || group.len() == 1)
                && counts(edge)
        })
    };
    let mut caller_counts: FxHashMap<FunctionId, u32> = FxHashMap::default();
    for edge in group.iter().flat_map(|&function| edges_within(function)) {
        *caller_counts.entry(edge.callee).or_default() += 1;
    }
    let start = *group.iter().min_by_key(|function| Reverse(caller_counts.get(function)))?;

    let mut arrivals: FxHashMap<FunctionId, Edge<'_>> = FxHashMap::default();
    let mut queue = VecDeque::from([start]);
    while !arrivals.contains_key(&start) {
        for edge in edges_within(queue.pop_front()?) {
            arrivals.entry(edge.callee).or_insert_with(|| {
                queue.push_back(edge.callee);
                edge
            });
        }
    }
    let earlier = |edge: &Edge<'_>| (edge.caller != start).then(|| arrivals[&edge.caller]);
    let mut steps = Vec::new();
    for edge in std::iter::successors(Some(arrivals[&start]), earlier) {
        steps.push(Step {
            caller: edge.caller,
            callee: edge.callee,
            site: filter.best_site(edge)?,
        });
    }
    steps.reverse();
    Some(Chain { start, steps })
}
