//! Puts the nodes of a small weighted graph, such as that of packages, in layers.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::cancel::{CancelToken, Cancellable};

/// An edge between two different nodes, which are numbered from 0.
#[derive(Clone, Copy, Debug)]
pub struct WeightedEdge {
    pub from: usize,
    pub to: usize,
    pub weight: usize,
    /// A doubtful edge makes no cycle, and is the first to give way.
    pub is_doubtful: bool,
}

/// The groups of nodes that can all reach each other, each in order, and the largest first.
pub fn cycles(node_count: usize, edges: &[WeightedEdge]) -> Vec<Vec<usize>> {
    let mut cycles = components(node_count, edges.iter().filter(|edge| !edge.is_doubtful));
    cycles.iter_mut().for_each(|cycle| cycle.sort_unstable());
    cycles.sort_by_key(|cycle| (Reverse(cycle.len()), cycle[0]));
    cycles
}

/// The layer of each node, from 0. Nodes that no edge leads to are in the first layer, and any
/// others that no edge leaves are in the last.
///
/// Every edge leads to a later layer, except one that closes a loop of edges at least as heavy.
/// That leads to an earlier layer.
pub fn layers(
    node_count: usize,
    edges: &[WeightedEdge],
    cancel: &CancelToken,
) -> Cancellable<Vec<usize>> {
    let acyclic = digraph(node_count, without_back_edges(node_count, edges, cancel)?.iter());
    let mut layers = vec![0; node_count];
    for node in toposort(&acyclic, None).expect("the back edges are gone") {
        for next in acyclic.neighbors(node) {
            layers[next.index()] = layers[next.index()].max(layers[node.index()] + 1);
        }
    }
    let last = layers.iter().copied().max().unwrap_or(0);
    for sink in acyclic.externals(petgraph::Outgoing) {
        if layers[sink.index()] > 0 {
            layers[sink.index()] = last;
        }
    }
    Ok(layers)
}

/// Takes the edges from the heaviest, and skips each one that would close a loop. petgraph's
/// feedback arc set knows no weights, so it may give up a thousand calls to keep one.
fn without_back_edges(
    node_count: usize,
    edges: &[WeightedEdge],
    cancel: &CancelToken,
) -> Cancellable<Vec<WeightedEdge>> {
    // Only an edge within a component can close a loop, so each has a closure of its own.
    let components = components(node_count, edges.iter());
    let mut closures = Vec::from_iter(components.iter().map(|nodes| Closure::new(nodes.len())));
    let mut places = vec![None; node_count];
    for (component, nodes) in components.iter().enumerate() {
        for (place, &node) in nodes.iter().enumerate() {
            places[node] = Some((component, place));
        }
    }
    let mut edges = edges.to_vec();
    edges.sort_unstable_by_key(|it| (it.is_doubtful, Reverse(it.weight), it.from, it.to));
    edges.retain(|edge| match (places[edge.from], places[edge.to]) {
        (Some((component, from)), Some((other, to))) if component == other => {
            !cancel.is_cancelled() && closures[component].add_unless_loop(from, to)
        }
        _ => true,
    });
    cancel.check().map(|()| edges)
}

/// The transitive closure of an acyclic graph: for each node, those that it reaches.
struct Closure(Vec<FixedBitSet>);

impl Closure {
    fn new(node_count: usize) -> Closure {
        let mut reached = vec![FixedBitSet::with_capacity(node_count); node_count];
        reached.iter_mut().enumerate().for_each(|(node, set)| set.insert(node));
        Closure(reached)
    }

    /// Returns whether the edge was added.
    fn add_unless_loop(&mut self, from: usize, to: usize) -> bool {
        if self.0[to].contains(from) {
            return false;
        }
        if !self.0[from].contains(to) {
            let gained = self.0[to].clone();
            let above = self.0.iter_mut().filter(|set| set.contains(from) && !set.contains(to));
            above.for_each(|set| set.union_with(&gained));
        }
        true
    }
}

/// The strongly connected components of more than one node.
fn components<'e>(
    node_count: usize,
    edges: impl Iterator<Item = &'e WeightedEdge>,
) -> Vec<Vec<usize>> {
    let all = kosaraju_scc(&digraph(node_count, edges)).into_iter();
    let cyclic = all.filter(|nodes| nodes.len() > 1);
    cyclic.map(|nodes| nodes.into_iter().map(NodeIndex::index).collect()).collect()
}

fn digraph<'e>(
    node_count: usize,
    edges: impl Iterator<Item = &'e WeightedEdge>,
) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    let nodes = Vec::from_iter((0..node_count).map(|_| graph.add_node(())));
    graph.extend_with_edges(edges.map(|edge| (nodes[edge.from], nodes[edge.to])));
    graph
}

#[cfg(test)]
mod tests {
    use petgraph::algo::has_path_connecting;

    use super::*;

    #[test]
    fn an_edge_leads_upward_only_to_close_a_loop_of_weightier_ones() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.usize(1..10);
            let mut edges = Vec::from_iter((0..random.usize(..25)).map(|_| WeightedEdge {
                from: random.usize(..count),
                to: random.usize(..count),
                weight: random.usize(1..6),
                is_doubtful: random.u8(..5) == 0,
            }));
            edges.retain(|edge| edge.from != edge.to);
            let layers = layers(count, &edges, &CancelToken::default()).unwrap();
            let leads_down = |edge: &&WeightedEdge| layers[edge.from] < layers[edge.to];
            let strength = |edge: &WeightedEdge| (!edge.is_doubtful, edge.weight);
            for edge in edges.iter().filter(|edge| !leads_down(edge)) {
                let rest = edges.iter().filter(leads_down);
                let rest = digraph(count, rest.filter(|it| strength(it) >= strength(edge)));
                let (from, to) = (NodeIndex::new(edge.from), NodeIndex::new(edge.to));
                assert!(has_path_connecting(&rest, to, from, None), "seed {seed}: {edge:?}");
            }
        }
    }
}
