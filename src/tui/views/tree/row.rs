//! A borrowed view of one row of the tree.

use super::Question;
use super::branches::{Branch, Slot, Tree};
use crate::graph::{CallSite, Direction, Function, FunctionId, Location};
use crate::query::{self, Child, Link, Narrowing, Node};

#[derive(Clone, Copy)]
pub struct Row<'t> {
    pub(super) tree: &'t Tree,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Leaf,
    Closed,
    /// Open, while a job finds its children.
    Opening,
    Open,
    /// The function is already on the way from the root, at this row.
    Recursion(usize),
}

impl<'t> Row<'t> {
    pub fn node(self) -> Node {
        self.branch().map_or(self.child().node, |branch| branch.shown)
    }

    pub fn function(self) -> Function<'t> {
        self.tree.analysis.function(self.node().function())
    }

    /// Whether it stands for all the minor calls of its parent. Otherwise it is the first of them.
    pub fn is_summary(self) -> bool {
        self.parent_branch().folded().first() == Some(&self.slot().position)
    }

    /// Its own function, or those that it is the summary of.
    pub fn functions(self) -> impl Iterator<Item = FunctionId> {
        let parent = self.parent_branch();
        let others = if self.is_summary() { &parent.folded()[1..] } else { &[] };
        let others = others.iter().filter_map(|&it| Some(parent.child(it)?.node.function()));
        std::iter::once(self.node().function()).chain(others)
    }

    pub fn depth(self) -> usize {
        self.slot().depth as usize
    }

    pub fn parent(self) -> Option<Row<'t>> {
        self.slot().parent_row.map(|row| self.tree.row(row as usize))
    }

    /// From its root down to this row.
    pub fn lineage(self) -> Vec<Row<'t>> {
        let mut rows: Vec<_> = std::iter::successors(Some(self), |row| row.parent()).collect();
        rows.reverse();
        rows
    }

    /// A root has none.
    pub fn link(self) -> Option<Link> {
        self.parent().map(|_| self.child().link)
    }

    pub fn sites(self) -> &'t [CallSite] {
        &self.child().sites
    }

    /// The call site, which for the selected row is the one shown, or else the definition.
    pub fn location(self) -> Option<Location> {
        let is_selected = self.index == self.tree.cursor.selected;
        let site = self.sites().get(if is_selected { self.tree.site_index } else { 0 });
        site.map(|site| site.location).or(self.function().location())
    }

    /// In a narrowed tree, how far it is from what the tree was asked to reach.
    pub fn steps_to_target(self) -> Option<u32> {
        self.tree.source().steps_left(self.node())
    }

    /// The dependency's file that must be read before the row's callees are known.
    pub fn unopened_file(self) -> Option<&'t str> {
        let Question::Calls { direction: Direction::Callees, .. } = self.tree.question else {
            return None;
        };
        query::unopened(self.tree.analysis.graph(), self.function())
    }

    pub fn is_open(self) -> bool {
        self.branch().is_some_and(|branch| branch.is_open)
    }

    pub fn fold(self) -> Fold {
        if self.is_summary() {
            return Fold::Closed;
        }
        let is_open = self.is_open();
        if self.unopened_file().is_some() {
            // A root is open from the start, but is not read while it is only a preview.
            return if is_open && self.depth() > 0 { Fold::Opening } else { Fold::Closed };
        }
        let has_rows = match self.branch().and_then(|branch| branch.children.as_ref()) {
            Some(children) => !children.rows.is_empty(),
            None if self.tree.question.has_fixed_rows() => false,
            None if is_open => return Fold::Opening,
            None => self.tree.source().under(&self.child().narrowing).has_children(self.node()),
        };
        if is_open && has_rows {
            return Fold::Open;
        }
        let mut ancestors = std::iter::successors(self.parent(), |row| row.parent());
        // A row above that was reached on another receiver may lack what this one has.
        let covers = |above: &Narrowing| above.is_empty() || *above == self.child().narrowing;
        match ancestors.find(|it| it.node() == self.node() && covers(&it.child().narrowing)) {
            Some(ancestor) => Fold::Recursion(ancestor.index),
            None if has_rows => Fold::Closed,
            None => Fold::Leaf,
        }
    }

    pub(super) fn child(self) -> &'t Child {
        self.parent_branch().child(self.slot().position).expect("a row is laid out from a child")
    }

    fn branch(self) -> Option<&'t Branch> {
        Some(&self.tree.branches[*self.parent_branch().branches.get(&self.child().node)?])
    }

    fn parent_branch(self) -> &'t Branch {
        &self.tree.branches[self.slot().parent_branch as usize]
    }

    fn slot(self) -> Slot {
        self.tree.slots[self.index]
    }
}
