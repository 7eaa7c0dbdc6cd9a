//! The tree on screen: which rows are open, and which is selected.
//!
//! The rows that were ever opened are kept as branches, and the flat list is laid out afresh from
//! them after each change. Children that would take more than a frame to find are left for a job.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Question, Row};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{Direction, FunctionId};
use crate::query::{self, Analysis, Child, Children, Distances, Link, Narrowing, Node, Order};
use crate::tui::widgets::cursor::Cursor;

/// About a millisecond's worth of finding and ordering children.
pub const EDGES_IN_A_FRAME: usize = 4000;

pub struct Tree {
    pub analysis: Arc<Analysis>,
    pub question: Question,
    pub cursor: Cursor,
    /// Which of the selected row's call sites is shown.
    pub site_index: usize,
    /// The rows that the filter took out from under the open ones.
    pub hidden: usize,
    /// What to tell the user about the answer, such as that a limit cut it short.
    pub warning: Option<&'static str>,
    /// The selected row has just been opened, so what is under it should be scrolled into sight.
    pub(super) reveals: bool,
    pub(super) leading: Option<Arc<Distances>>,
    /// The first is the unseen parent of the roots. A parent comes before its children.
    pub(super) branches: Vec<Branch>,
    pub(super) slots: Vec<Slot>,
    /// The way from a root to the row to select, which may not be laid out yet.
    pub(super) wanted: Vec<Node>,
    /// Open branches whose children are not known yet.
    unfilled: Vec<usize>,
}

pub struct Branch {
    pub(super) parent: usize,
    /// The row's node among its parent's children.
    pub(super) key: Node,
    /// The same, or the variant that the user switched to.
    pub(super) shown: Node,
    pub(super) is_open: bool,
    /// That of its row, from when it was last laid out.
    narrowing: Narrowing,
    pub(super) children: Option<Children>,
    /// The places of the minor calls among its children, which share a row until that is opened.
    minor: Vec<u32>,
    pub(super) shows_minor: bool,
    pub(super) branches: FxHashMap<Node, usize>,
}

/// Where to find one row. It is small, since there may be a great many.
#[derive(Clone, Copy)]
pub struct Slot {
    pub(super) parent_branch: u32,
    pub(super) position: u32,
    pub(super) parent_row: Option<u32>,
    pub(super) depth: u32,
}

/// The children that a job found: for each branch, the node that it showed and what is under it.
pub struct FoundChildren(Vec<(usize, Node, Children)>);

impl Tree {
    pub(super) fn new(analysis: Arc<Analysis>, question: Question, first_root: FunctionId) -> Tree {
        let mut tree = Tree {
            analysis,
            question,
            cursor: Cursor::default(),
            site_index: 0,
            hidden: 0,
            warning: None,
            reveals: false,
            leading: None,
            branches: vec![Branch::new(0, Node::Function(first_root))],
            slots: Vec::new(),
            wanted: Vec::new(),
            unfilled: Vec::new(),
        };
        tree.graft_root(first_root);
        tree
    }

    pub fn direction(&self) -> Direction {
        self.question.direction()
    }

    /// At least 1.
    pub fn row_count(&self) -> usize {
        self.slots.len()
    }

    pub fn row(&self, index: usize) -> Row<'_> {
        Row { tree: self, index }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.row_count()).map(|index| self.row(index))
    }

    pub fn selected(&self) -> Row<'_> {
        self.row(self.cursor.selected)
    }

    pub fn select(&mut self, index: usize) {
        let index = index.min(self.row_count() - 1);
        if index != self.cursor.selected {
            self.site_index = 0;
        }
        self.cursor.selected = index;
        self.wanted = self.selected().lineage().iter().map(|row| row.child().node).collect();
    }

    /// Scrolls the selection into sight in a pane of `height` rows.
    pub fn follow(&mut self, height: usize) {
        if std::mem::take(&mut self.reveals) {
            let last = self.rows_under_selected().take(height).last().unwrap_or(0);
            self.cursor.top = self.cursor.top.max((last + 1).saturating_sub(height));
        }
        self.cursor.follow(self.row_count(), height);
    }

    pub(super) fn rows_under_selected(&self) -> impl Iterator<Item = usize> {
        let below = self.cursor.selected + 1..self.row_count();
        below.take_while(|&index| self.row(index).depth() > self.selected().depth())
    }

    /// The work of finding the children that are still missing, if there are any.
    pub fn missing_children(
        &self,
    ) -> Option<impl FnOnce(&CancelToken) -> Cancellable<FoundChildren> + Send + use<>> {
        let nodes: Vec<_> = self
            .unfilled
            .iter()
            .map(|&it| (it, self.branches[it].shown, self.branches[it].narrowing.clone()))
            .collect();
        let (analysis, leading, direction) =
            (self.analysis.clone(), self.leading.clone(), self.direction());
        (!nodes.is_empty()).then_some(move |cancel: &CancelToken| {
            let source = source(&analysis, direction, leading.as_deref());
            let find = |(branch, node, narrowing)| {
                cancel.check()?;
                source.prepare(node, cancel)?;
                Ok((branch, node, source.under(&narrowing).children(node)))
            };
            nodes.into_iter().map(find).collect::<Cancellable<_>>().map(FoundChildren)
        })
    }

    pub fn add_children(&mut self, found: FoundChildren) {
        for (branch, node, children) in found.0 {
            if self.branches[branch].shown == node {
                self.set_children(branch, children);
            }
        }
        self.lay_out(EDGES_IN_A_FRAME);
    }

    /// Asks what drawing a pane of `height` rows will ask. In a new graph that may build a table,
    /// which a job can wait for and a frame cannot.
    pub fn prepare_to_draw(&self, height: usize) {
        for index in self.cursor.visible(self.row_count(), height) {
            self.row(index).fold();
        }
    }

    /// Where the children of rows come from.
    pub fn source(&self) -> query::Tree<'_> {
        source(&self.analysis, self.direction(), self.leading.as_deref())
    }

    /// Adds `child` under `parent` unless it is there, in place of what the graph would put there.
    pub(super) fn graft(&mut self, parent: usize, child: Child) -> usize {
        let node = child.node;
        if !self.branches[parent].branches.contains_key(&node) {
            self.branches[parent].children.get_or_insert_default().rows.push(child);
        }
        self.branches[parent].is_open = true;
        self.branch(parent, node)
    }

    pub(super) fn graft_root(&mut self, function: FunctionId) -> usize {
        // Nothing leads to a root, and no row reads this link.
        let link = Link::Candidate;
        self.graft(0, Child::new(Node::Function(function), link, []))
    }

    /// The branch for the row `key` under `parent`, made if need be.
    pub(super) fn branch(&mut self, parent: usize, key: Node) -> usize {
        let next = self.branches.len();
        let branch = *self.branches[parent].branches.entry(key).or_insert(next);
        if branch == next {
            self.branches.push(Branch::new(parent, key));
        }
        branch
    }

    pub(super) fn branch_of_row(&mut self, index: usize) -> usize {
        self.branch(self.slots[index].parent_branch as usize, self.row(index).child().node)
    }

    pub(super) fn lay_out(&mut self, mut edges_left: usize) {
        self.slots.clear();
        self.unfilled.clear();
        self.hidden = 0;
        // The deepest row on the wanted way, and how much of the way that is.
        let (mut found_row, mut found_depth) = (None, 0);
        let mut stack = vec![Slot { parent_branch: 0, position: 0, parent_row: None, depth: 0 }];
        while let Some(next) = stack.last_mut() {
            let slot = *next;
            next.position += 1;
            let parent = &self.branches[slot.parent_branch as usize];
            let Some(child) = parent.child(slot.position) else {
                self.hidden += parent.children.as_ref().map_or(0, |children| children.hidden);
                stack.pop();
                continue;
            };
            if parent.folded().binary_search(&slot.position).is_ok_and(|place| place > 0) {
                continue;
            }
            let row = self.slots.len() as u32;
            self.slots.push(slot);
            if slot.parent_row == found_row && self.wanted.get(found_depth) == Some(&child.node) {
                (found_row, found_depth) = (Some(row), found_depth + 1);
            }
            if let Some(&branch) = parent.branches.get(&child.node)
                && self.branches[branch].is_open
            {
                self.branches[branch].narrowing = child.narrowing.clone();
                self.fill_within(branch, &mut edges_left);
                let next = self.wanted.get(found_depth).filter(|_| found_row == Some(row));
                self.branches[branch].shows_minor |= self.needs_minor(branch, next);
                let (parent_branch, depth) = (branch as u32, slot.depth + 1);
                stack.push(Slot { parent_branch, position: 0, parent_row: Some(row), depth });
            }
        }

        let is_settled = found_depth == self.wanted.len() || !self.unfilled.is_empty();
        match found_row.filter(|_| is_settled) {
            Some(row) => self.cursor.track(row as usize),
            // The row is gone, so the one that took its place is selected.
            None => self.select(self.cursor.selected),
        }
        self.site_index = self.site_index.min(self.selected().sites().len().saturating_sub(1));
    }

    fn fill_within(&mut self, branch: usize, edges_left: &mut usize) {
        if self.branches[branch].children.is_some() || self.question.has_fixed_rows() {
            return;
        }
        let node = self.branches[branch].shown;
        *edges_left -= self.source().work_for_children(node, *edges_left);
        if *edges_left == 0 {
            return self.unfilled.push(branch);
        }
        let children = self.source().under(&self.branches[branch].narrowing).children(node);
        self.set_children(branch, children);
    }

    fn set_children(&mut self, branch: usize, children: Children) {
        let minor = self.source().minor_calls(self.branches[branch].shown, &children.rows);
        (self.branches[branch].minor, self.branches[branch].children) = (minor, Some(children));
    }

    /// Whether the summary under `branch` would hide an open row, or the `wanted` one.
    fn needs_minor(&self, branch: usize, wanted: Option<&Node>) -> bool {
        let branch = &self.branches[branch];
        let nodes = branch.folded().iter().filter_map(|&it| Some(&branch.child(it)?.node));
        let is_open = |node| branch.branches.get(node).is_some_and(|&it| self.branches[it].is_open);
        nodes.clone().any(is_open) || nodes.skip(1).any(|node| Some(node) == wanted)
    }
}

fn source<'a>(
    analysis: &'a Analysis,
    direction: Direction,
    leading: Option<&'a Distances>,
) -> query::Tree<'a> {
    query::Tree {
        leading,
        order: Order::NearestImplementation,
        ..query::Tree::new(analysis, direction)
    }
}

impl Branch {
    fn new(parent: usize, key: Node) -> Branch {
        let branches = FxHashMap::default();
        Branch {
            parent,
            key,
            shown: key,
            is_open: false,
            narrowing: Narrowing::default(),
            children: None,
            minor: Vec::new(),
            shows_minor: false,
            branches,
        }
    }

    /// The places of the children that share one row.
    pub(super) fn folded(&self) -> &[u32] {
        if self.shows_minor { &[] } else { &self.minor }
    }

    pub(super) fn child(&self, position: u32) -> Option<&Child> {
        self.children.as_ref()?.rows.get(position as usize)
    }
}
