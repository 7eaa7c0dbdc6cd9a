//! A graph as petgraph sees it, and the searches that petgraph does on it.
//!
//! A [`Subgraph`] implements petgraph's `visit` traits without copying anything. None of the
//! searches recurses, so a chain of calls may be of any length.

use std::collections::VecDeque;

use petgraph::visit::{Bfs, GraphBase, IntoNeighbors, VisitMap, Visitable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Direction, Edge, FunctionId, Graph};
use crate::cancel::{CancelToken, Cancellable};

/// All the functions of a graph, and the edges that `keeps` accepts, followed in one direction.
pub struct Subgraph<'g, Keeps> {
    pub graph: &'g Graph,
    pub direction: Direction,
    pub keeps: Keeps,
    /// petgraph's algorithms cannot be interrupted. Once this is cancelled no function has
    /// neighbours, so they run out of work.
    pub cancel: &'g CancelToken,
}

/// Whether a search that reaches one variant of a function has reached them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variants {
    Together,
    Apart,
}

impl<'g, Keeps: Fn(Edge<'g>) -> bool> Subgraph<'g, Keeps> {
    /// Calls `visit` once for each function that `roots` lead to, with its distance from the
    /// nearest root. The roots are at distance 0.
    pub fn breadth_first(
        &self,
        roots: &[FunctionId],
        variants: Variants,
        mut visit: impl FnMut(FunctionId, u32),
    ) -> Cancellable<()> {
        let mut discovered = self.visit_map();
        let stack = roots.iter().copied().filter(|&root| discovered.visit(root)).collect();
        let mut search = Bfs { stack, discovered };
        let mut distance = 0;
        while !search.stack.is_empty() {
            // Edges are stored in order of function, so a sorted level causes fewer cache misses.
            search.stack.make_contiguous().sort_unstable();
            if variants == Variants::Together {
                for index in 0..search.stack.len() {
                    let others = self.graph.variants(search.stack[index]).skip(1);
                    search.stack.extend(others.filter(|&other| search.discovered.visit(other)));
                }
            }
            let level_size = search.stack.len();
            for function in std::iter::from_fn(|| search.next(self)).take(level_size) {
                visit(function, distance);
            }
            distance += 1;
        }
        self.cancel.check()
    }

    /// The edges of a shortest way from `start` back to it. Empty if there is none.
    pub fn shortest_loop(&self, start: FunctionId) -> Cancellable<Vec<Edge<'g>>> {
        // A set, since a table of all functions would cost more than most loops do. `start` is not
        // in it, so that the search can arrive there.
        let mut search = Bfs { stack: VecDeque::from([start]), discovered: FxHashSet::default() };
        let mut parents = FxHashMap::default();
        while !parents.contains_key(&start) {
            let queued = search.stack.len();
            let Some(parent) = search.next(self) else {
                return self.cancel.check().map(|()| Vec::new());
            };
            parents.extend(search.stack.range(queued - 1..).map(|&child| (child, parent)));
        }
        let edge_into = |function: FunctionId| {
            let mut edges = self.edges(parents[&function]);
            edges.find(|edge| edge.far_end(self.direction) == function)
        };
        let previous = |edge: &Edge<'g>| {
            Some(edge.far_end(self.direction.flipped()))
                .filter(|&it| it != start)
                .and_then(edge_into)
        };
        let mut edges: Vec<_> = std::iter::successors(edge_into(start), previous).collect();
        edges.reverse();
        Ok(edges)
    }

    fn edges(&self, function: FunctionId) -> impl Iterator<Item = Edge<'g>> {
        self.graph.edges(function, self.direction).filter(|&edge| (self.keeps)(edge))
    }
}

impl<Keeps> GraphBase for Subgraph<'_, Keeps> {
    type NodeId = FunctionId;
    type EdgeId = (FunctionId, FunctionId);
}

impl<'a, 'g, Keeps: Fn(Edge<'g>) -> bool> IntoNeighbors for &'a Subgraph<'g, Keeps> {
    /// The trait needs a type that has a name, which the iterators of [`Graph`] have not.
    type Neighbors = Box<dyn Iterator<Item = FunctionId> + 'a>;

    fn neighbors(self, function: FunctionId) -> Self::Neighbors {
        if self.cancel.is_cancelled() {
            return Box::new(std::iter::empty());
        }
        Box::new(self.edges(function).map(|edge| edge.far_end(self.direction)))
    }
}

impl<Keeps> Visitable for Subgraph<'_, Keeps> {
    type Map = Visited;

    fn visit_map(&self) -> Visited {
        Visited(vec![false; self.graph.function_count()])
    }

    fn reset_map(&self, visited: &mut Visited) {
        *visited = self.visit_map();
    }
}

/// For each function, whether a search has come to it.
pub struct Visited(Vec<bool>);

impl VisitMap<FunctionId> for Visited {
    fn visit(&mut self, function: FunctionId) -> bool {
        !std::mem::replace(&mut self.0[function.index()], true)
    }

    fn is_visited(&self, function: &FunctionId) -> bool {
        self.0[function.index()]
    }

    fn unvisit(&mut self, function: FunctionId) -> bool {
        std::mem::take(&mut self.0[function.index()])
    }
}
