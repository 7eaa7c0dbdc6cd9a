//! Strongly connected components, found by petgraph in the small part of a graph that can have any.

use petgraph::graph::DiGraph;
use petgraph::visit::NodeFiltered;

use super::visit::Subgraph;
use super::{Edge, FunctionId};
use crate::cancel::Cancellable;

impl<'g, Keeps: Fn(Edge<'g>) -> bool> Subgraph<'g, Keeps> {
    /// The components that hold a cycle: groups of functions that can all reach each other, and
    /// single functions with an edge to themselves. Their order means nothing.
    pub fn cyclic_components(&self) -> Cancellable<Vec<Vec<FunctionId>>> {
        let rest = self.trimmed()?;
        let until_cancelled = NodeFiltered::from_fn(&rest, |_| !self.cancel.is_cancelled());
        // petgraph's other algorithm, Tarjan's, recurses.
        let components = petgraph::algo::kosaraju_scc(&until_cancelled);
        self.cancel.check()?;
        let cyclic =
            components.into_iter().filter(|it| it.len() > 1 || rest.contains_edge(it[0], it[0]));
        Ok(cyclic.map(|nodes| nodes.into_iter().map(|node| rest[node]).collect()).collect())
    }

    /// What is left when functions with no callers are removed, again and again. Most of a program
    /// goes, which on Linux's direct calls makes the search ten times as quick.
    fn trimmed(&self) -> Cancellable<DiGraph<FunctionId, ()>> {
        let graph = self.graph;
        // The edges are copied to a compact table, since they are then read in random order.
        let mut bounds = vec![0u32; graph.function_count() + 1];
        let mut caller_counts = vec![0u32; graph.function_count()];
        let mut table = Vec::new();
        for edge in graph.all_edges().filter(|&edge| (self.keeps)(edge)) {
            self.cancel.check()?;
            bounds[edge.caller.index() + 1] += 1;
            caller_counts[edge.callee.index()] += 1;
            table.push(edge.callee);
        }
        (1..bounds.len()).for_each(|index| bounds[index] += bounds[index - 1]);
        let callees =
            |it: FunctionId| &table[bounds[it.index()] as usize..bounds[it.index() + 1] as usize];

        let ids = || graph.functions().map(|function| function.id);
        let mut uncalled: Vec<_> = ids().filter(|id| caller_counts[id.index()] == 0).collect();
        while let Some(function) = uncalled.pop() {
            for &callee in callees(function) {
                caller_counts[callee.index()] -= 1;
                uncalled.extend((caller_counts[callee.index()] == 0).then_some(callee));
            }
        }
        let mut rest = DiGraph::new();
        let nodes: Vec<_> =
            ids().map(|id| (caller_counts[id.index()] > 0).then(|| rest.add_node(id))).collect();
        for caller in rest.node_indices() {
            self.cancel.check()?;
            for callee in callees(rest[caller]).iter().filter_map(|callee| nodes[callee.index()]) {
                rest.add_edge(caller, callee, ());
            }
        }
        Ok(rest)
    }
}
