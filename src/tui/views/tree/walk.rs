//! What the tree's keys do to it.

use super::Fold;
use super::branches::{EDGES_IN_A_FRAME, Tree};
use crate::graph::FunctionId;
use crate::query::Node;

/// Each level multiplies the rows, and nobody reads more than this many opened at once.
const MAX_OPENED_AT_ONCE: usize = 1000;

impl Tree {
    pub fn step(&mut self, rows: isize) {
        self.select(self.cursor.selected.saturating_add_signed(rows));
    }

    pub fn open_or_descend(&mut self) {
        match self.selected().fold() {
            Fold::Closed => self.set_open(true),
            Fold::Open => self.step(1),
            Fold::Recursion(ancestor) => self.select(ancestor),
            Fold::Leaf | Fold::Opening => {}
        }
    }

    pub fn close_or_climb(&mut self) {
        match (self.selected().fold(), self.selected().parent()) {
            (Fold::Open | Fold::Opening, _) => self.set_open(false),
            (_, Some(parent)) => self.select(parent.index),
            (_, None) => {}
        }
    }

    pub fn toggle(&mut self) {
        match self.selected().fold() {
            Fold::Open | Fold::Opening => self.set_open(false),
            Fold::Closed => self.set_open(true),
            Fold::Leaf | Fold::Recursion(_) => {}
        }
    }

    /// Opens the shallowest closed rows at or under the selected one. False if it left some out.
    pub fn open_level(&mut self) -> bool {
        if self.selected().is_summary() {
            self.set_open(true);
            return true;
        }
        self.reveals = true;
        let selected = std::iter::once(self.cursor.selected);
        let mut rows: Vec<usize> = selected.chain(self.rows_under_selected()).collect();
        rows.sort_by_key(|&index| self.row(index).depth());
        let closed = rows.into_iter().filter(|&index| {
            let (row, is_selected) = (self.row(index), index == self.cursor.selected);
            row.fold() == Fold::Closed
                && !row.is_summary()
                && (is_selected || !self.source().is_crowded_slot(row.node().function()))
        });
        let mut level: Vec<usize> = closed.take(MAX_OPENED_AT_ONCE + 1).collect();
        let shallowest = level.first().map(|&index| self.row(index).depth());
        level.retain(|&index| Some(self.row(index).depth()) == shallowest);
        for &index in level.iter().take(MAX_OPENED_AT_ONCE) {
            let branch = self.branch_of_row(index);
            self.branches[branch].is_open = true;
        }
        self.lay_out(EDGES_IN_A_FRAME);
        level.len() <= MAX_OPENED_AT_ONCE
    }

    /// Leaves the roots open, and selects the row that held the selected one.
    pub fn fold_all(&mut self) {
        for branch in self.branches.iter_mut().filter(|branch| branch.parent != 0) {
            branch.is_open = false;
        }
        self.branches.iter_mut().for_each(|branch| branch.shows_minor = false);
        self.wanted.truncate(2);
        self.site_index = 0;
        self.lay_out(EDGES_IN_A_FRAME);
    }

    /// Opens the selected row, and each of `way` under the one before.
    pub fn open_along(&mut self, way: &[FunctionId]) {
        let mut branch = self.branch_of_row(self.cursor.selected);
        for &function in way {
            self.branches[branch].is_open = true;
            branch = self.branch(branch, Node::Function(function));
        }
        self.lay_out(EDGES_IN_A_FRAME);
    }

    pub fn step_site(&mut self, step: isize) {
        let count = self.selected().sites().len().max(1) as isize;
        self.site_index = (self.site_index as isize + step).rem_euclid(count) as usize;
    }

    /// False if the function has one definition only.
    pub fn next_variant(&mut self) -> bool {
        let Node::Function(function) = self.selected().node() else { return false };
        let Some(next) = self.analysis.graph().variants(function).nth(1) else { return false };
        let branch = self.branch_of_row(self.cursor.selected);
        self.show_variant(branch, next);
        self.lay_out(EDGES_IN_A_FRAME);
        true
    }

    /// Every row's number and function, going round from `start` by `step`.
    pub fn rows_from(
        &self,
        start: isize,
        step: isize,
    ) -> impl Iterator<Item = (usize, FunctionId)> {
        let count = self.row_count() as isize;
        let rows = (0..count).map(move |turn| (start + turn * step).rem_euclid(count) as usize);
        rows.flat_map(|index| self.row(index).functions().map(move |it| (index, it)))
    }

    pub(super) fn show_variant(&mut self, branch: usize, variant: FunctionId) {
        let branch = &mut self.branches[branch];
        if branch.shown != Node::Function(variant) && !self.question.has_fixed_rows() {
            branch.children = None;
        }
        branch.shown = Node::Function(variant);
    }

    fn set_open(&mut self, is_open: bool) {
        self.select(self.cursor.selected);
        if self.selected().is_summary() {
            let parent = self.slots[self.cursor.selected].parent_branch as usize;
            self.branches[parent].shows_minor = true;
            return self.lay_out(EDGES_IN_A_FRAME);
        }
        let branch = self.branch_of_row(self.cursor.selected);
        self.branches[branch].is_open = is_open;
        self.branches[branch].shows_minor = false;
        self.reveals = is_open;
        // A narrowed tree starts with only the shortest way under a row. Reopening shows them all.
        if self.leading.is_some() {
            self.branches[branch].children = None;
        }
        self.lay_out(EDGES_IN_A_FRAME);
    }
}
