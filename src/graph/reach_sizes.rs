//! How many functions each of many roots leads to.
//!
//! A search for each root would take minutes on Linux. So every cycle is merged into one node, and
//! each pass over what remains serves 128 roots, with a bit for each.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::NodeFiltered;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::visit::Subgraph;
use super::{Edge, FunctionId};
use crate::cancel::Cancellable;

/// Functions that all reach each other.
struct Component {
    size: u32,
    /// They all come before it.
    successors: Vec<u32>,
}

impl<'g, Keeps: Fn(Edge<'g>) -> bool> Subgraph<'g, Keeps> {
    /// In the order of `roots`, which are all different. A root counts itself.
    pub fn reach_sizes(&self, roots: &[FunctionId]) -> Cancellable<Vec<u32>> {
        let (components, component_of) = self.condensation(roots)?;
        let cancel = self.cancel;
        let batches = component_of[..roots.len()].par_chunks(u128::BITS as usize);
        let sizes = batches.map(|roots| cancel.check().map(|()| count(&components, roots)));
        Ok(sizes.collect::<Cancellable<Vec<_>>>()?.concat())
    }

    /// The components that `roots` lead to, and the place among them of each function, roots first.
    fn condensation(&self, roots: &[FunctionId]) -> Cancellable<(Vec<Component>, Vec<u32>)> {
        let mut reached = DiGraph::<FunctionId, ()>::new();
        let mut nodes = vec![None; self.graph.function_count()];
        roots.iter().for_each(|&root| nodes[root.index()] = Some(reached.add_node(root)));
        let mut next = 0;
        while let Some(&function) = reached.node_weight(NodeIndex::new(next)) {
            self.cancel.check()?;
            let edges = self.graph.edges(function, self.direction).filter(|&it| (self.keeps)(it));
            for end in edges.map(|edge| edge.far_end(self.direction)) {
                let node = *nodes[end.index()].get_or_insert_with(|| reached.add_node(end));
                reached.add_edge(NodeIndex::new(next), node, ());
            }
            next += 1;
        }
        let until_cancelled = NodeFiltered::from_fn(&reached, |_| !self.cancel.is_cancelled());
        let groups = petgraph::algo::kosaraju_scc(&until_cancelled);
        self.cancel.check()?;

        let mut component_of = vec![0; reached.node_count()];
        let mut components = Vec::with_capacity(groups.len());
        for (number, group) in (0..).zip(groups) {
            group.iter().for_each(|node| component_of[node.index()] = number);
            let ends = group.iter().flat_map(|&node| reached.neighbors(node));
            let mut successors = Vec::from_iter(ends.map(|end| component_of[end.index()]));
            successors.sort_unstable();
            successors.dedup();
            components.push(Component { size: group.len() as u32, successors });
        }
        Ok((components, component_of))
    }
}

fn count(components: &[Component], roots: &[u32]) -> Vec<u32> {
    let mut reached_by = vec![0u128; components.len()];
    (0..).zip(roots).for_each(|(bit, &root)| reached_by[root as usize] |= 1 << bit);
    // Most components are reached by the same few sets of roots.
    let mut sizes = FxHashMap::<u128, u32>::default();
    for (number, component) in components.iter().enumerate().rev() {
        let bits = reached_by[number];
        if bits != 0 {
            *sizes.entry(bits).or_default() += component.size;
            component.successors.iter().for_each(|&it| reached_by[it as usize] |= bits);
        }
    }
    let size = |bit| sizes.iter().filter(|(bits, _)| *bits >> bit & 1 == 1).map(|it| it.1).sum();
    (0..roots.len()).map(size).collect()
}
