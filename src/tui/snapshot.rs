//! One version of the graph, made ready for exploring, and names that outlive it.
//!
//! An id means nothing in the next version, so whatever holds ids also holds its [`Lens`], and
//! whatever is kept for longer holds a [`Name`].

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::graph::cost::Costs;
use crate::graph::{Direction, EdgeKind, Function, FunctionId, Graph, Tags};
use crate::query::{self, Child, Children, Distances, Filter, Link, Node};
use crate::search::Searcher;

pub struct Snapshot {
    pub graph: Arc<Graph>,
    pub costs: Option<Costs>,
    /// False while files are still being read, when there are no calls yet.
    pub is_complete: bool,
    pub searcher: Mutex<Searcher>,
    /// Each function under the hash of its qualified name, in order.
    by_name: Vec<(u64, FunctionId)>,
}

/// What finds a function again after edits. All but `qualified` only tell namesakes apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Name {
    pub qualified: String,
    parameters: String,
    file: String,
    condition: String,
    line: u32,
}

impl Snapshot {
    pub fn new(graph: Arc<Graph>, costs: Option<Costs>, is_complete: bool) -> Snapshot {
        let hashed = |it: Function<'_>| (xxh3_64(it.qualified().as_bytes()), it.id);
        let mut by_name: Vec<_> = graph.functions().map(hashed).collect();
        by_name.par_sort_unstable();
        // The graph builds its table of candidates on first use, which must not be within a frame.
        if let Some(function) = graph.functions().next() {
            graph.candidates(function.id).next();
        }
        Snapshot { searcher: Mutex::new(Searcher::new(&graph)), graph, costs, is_complete, by_name }
    }

    pub fn name(&self, function: FunctionId) -> Name {
        let function = self.graph.function(function);
        Name {
            qualified: function.qualified().to_owned(),
            parameters: function.parameters().to_owned(),
            file: self.file_of(function).to_owned(),
            condition: function.condition().to_owned(),
            line: function.location().map_or(0, |location| location.line),
        }
    }

    pub fn find(&self, name: &Name) -> Option<FunctionId> {
        let hash = xxh3_64(name.qualified.as_bytes());
        let start = self.by_name.partition_point(|&(other, _)| other < hash);
        let same_hash = self.by_name[start..].iter().take_while(|&&(other, _)| other == hash);
        let functions = same_hash.map(|&(_, function)| self.graph.function(function));
        let nearest = functions.filter(|it| it.qualified() == name.qualified).min_by_key(|&it| {
            (
                self.file_of(it) != name.file,
                it.parameters() != name.parameters,
                it.condition() != name.condition,
                it.location().map_or(0, |location| location.line).abs_diff(name.line),
            )
        });
        nearest.map(|function| function.id)
    }

    pub fn is_named(&self, function: FunctionId, name: &Name) -> bool {
        self.graph.function(function).qualified() == name.qualified
            && self.find(name) == Some(function)
    }

    fn file_of(&self, function: Function<'_>) -> &str {
        function.location().map_or("", |location| self.graph.path(location.file))
    }
}

/// A snapshot as the user has chosen to see it. A change makes a new lens, so whatever holds
/// another than the explorer's is out of date.
#[derive(Clone)]
pub struct Lens {
    pub snapshot: Arc<Snapshot>,
    pub filter: Filter,
    pub sorts_by_cost: bool,
}

impl Lens {
    pub fn graph(&self) -> &Graph {
        &self.snapshot.graph
    }

    pub fn function(&self, function: FunctionId) -> Function<'_> {
        self.graph().function(function)
    }

    pub fn tree<'a>(
        &'a self,
        direction: Direction,
        leading: Option<&'a Distances>,
    ) -> query::Tree<'a> {
        query::Tree { graph: self.graph(), filter: &self.filter, direction, leading }
    }

    pub fn children(
        &self,
        node: Node,
        direction: Direction,
        leading: Option<&Distances>,
    ) -> Children {
        let mut children = self.tree(direction, leading).children(node);
        let is_dispatch =
            |row: &Child| matches!(row.link, Link::Edge { kind: EdgeKind::Dispatch, .. });
        let cost = |row: &Child| Reverse(self.call_cost(node, row.node, direction) as i64);
        // Implementations have no source order, so those that really ran come first, then the nearest.
        let package = self.function(node.function()).package();
        for run in children
            .rows
            .chunk_by_mut(|a, b| is_dispatch(a) && is_dispatch(b))
            .filter(|run| run.len() > 1)
        {
            run.sort_by_cached_key(|row| {
                let function = self.function(row.node.function());
                (cost(row), function.is(Tags::TEST), function.package() != package)
            });
        }
        if self.sorts_by_cost {
            children.rows.sort_by_cached_key(cost);
        }
        children
    }

    /// What the profile measured for the call between a row and its parent.
    pub fn call_cost(&self, parent: Node, child: Node, direction: Direction) -> f64 {
        let (Some(costs), Node::Function(child)) = (&self.snapshot.costs, child) else {
            return 0.0;
        };
        match direction {
            Direction::Callees => costs.edge(parent.function(), child),
            Direction::Callers => costs.edge(child, parent.function()),
        }
    }
}
