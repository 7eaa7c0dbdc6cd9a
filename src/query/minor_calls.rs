//! The callees that say least about a function, which a tree may fold into one row.

use super::{Child, Link, Node, Tree};
use crate::graph::{Direction, Reason, Tags, Timing};

#[derive(Clone, Copy, PartialEq)]
enum Weight {
    /// A built-in, or a call that nobody wrote, such as a property's.
    Trivial,
    External,
    Major,
}

impl Tree<'_> {
    /// The places among `rows` of the trivial calls, and of the external ones that follow each other.
    /// Empty if folding them would save no row, or leave no other.
    pub fn minor_calls(&self, parent: Node, rows: &[Child]) -> Vec<u32> {
        if self.direction == Direction::Callers || self.leading.is_some() {
            return Vec::new();
        }
        let weights = Vec::from_iter((0..).zip(rows.iter().map(|row| self.weight(parent, row))));
        let mut minor = Vec::new();
        for run in weights.split(|it| it.1 == Weight::Major) {
            let is_run = run.iter().filter(|it| it.1 == Weight::External).count() > 1;
            minor.extend(run.iter().filter(|it| is_run || it.1 == Weight::Trivial).map(|it| it.0));
        }
        if (2..rows.len()).contains(&minor.len()) { minor } else { Vec::new() }
    }

    fn weight(&self, parent: Node, row: &Child) -> Weight {
        let (graph, callee) = (self.analysis.graph(), self.analysis.function(row.node.function()));
        let stands_out = !matches!(row.link, Link::Edge { .. })
            || self.cost(parent, row.node) > 0.0
            || self.analysis.is_added_call(row)
            || Timing::label(&row.sites).is_some()
            || callee.is(Tags::EXTERNAL) && graph.dispatch_count(callee.id) > 0;
        match callee.is(Tags::EXTERNAL) {
            _ if stands_out => Weight::Major,
            _ if row.sites.iter().all(|it| it.reason == Reason::Implicit) => Weight::Trivial,
            true if callee.qualified() == callee.name() => Weight::Trivial,
            // Inside a dependency, every function is external.
            true if !graph.function(parent.function()).is(Tags::EXTERNAL) => Weight::External,
            _ => Weight::Major,
        }
    }
}
