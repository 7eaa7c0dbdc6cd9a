//! The tree on screen: which rows are open, and which is selected.
//!
//! The rows that were ever opened are kept as branches, and the flat list is laid out afresh from
//! them after each change. Children that would take more than a frame to find are left for a worker.

mod place;
mod question;
mod row;
mod walk;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use place::Place;
pub use question::Question;
pub use row::{Fold, Row};

use super::cursor::Cursor;
use super::snapshot::Lens;
use crate::graph::{Direction, FunctionId};
use crate::query::{Child, Children, Distances, Link, Node};

/// About a millisecond's worth of finding and ordering children.
const EDGES_IN_A_FRAME: usize = 4000;

pub struct Tree {
    pub lens: Arc<Lens>,
    pub question: Question,
    pub cursor: Cursor,
    /// Which of the selected row's call sites is shown.
    pub site_index: usize,
    /// The rows that the filter took out from under the open ones.
    pub hidden: usize,
    /// The selected row has just been opened, so what is under it should be scrolled into sight.
    reveals: bool,
    leading: Option<Arc<Distances>>,
    /// The first is the unseen parent of the roots. A parent comes before its children.
    branches: Vec<Branch>,
    slots: Vec<Slot>,
    /// The way from a root to the row to select, which may not be laid out yet.
    wanted: Vec<Node>,
    /// Open branches whose children are not known yet.
    unfilled: Vec<usize>,
}

struct Branch {
    parent: usize,
    /// The row's node among its parent's children.
    key: Node,
    /// The same, or the variant that the user switched to.
    shown: Node,
    is_open: bool,
    children: Option<Children>,
    branches: FxHashMap<Node, usize>,
}

/// Where to find one row. It is small, since there may be a great many.
#[derive(Clone, Copy)]
struct Slot {
    parent_branch: u32,
    position: u32,
    parent_row: Option<u32>,
    depth: u32,
}

/// The children that a worker found: for each branch, the node that it showed and what is under it.
pub struct Filling(Vec<(usize, Node, Children)>);

impl Tree {
    fn new(lens: Arc<Lens>, question: Question, first_root: FunctionId) -> Tree {
        let mut tree = Tree {
            lens,
            question,
            cursor: Cursor::default(),
            site_index: 0,
            hidden: 0,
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

    fn rows_under_selected(&self) -> impl Iterator<Item = usize> {
        let below = self.cursor.selected + 1..self.row_count();
        below.take_while(|&index| self.row(index).depth() > self.selected().depth())
    }

    /// The work of finding the children that are still missing, if there are any.
    pub fn filling(&self) -> Option<impl FnOnce() -> Filling + Send + use<>> {
        let nodes: Vec<_> = self.unfilled.iter().map(|&it| (it, self.branches[it].shown)).collect();
        let (lens, leading, direction) =
            (self.lens.clone(), self.leading.clone(), self.direction());
        (!nodes.is_empty()).then_some(move || {
            let children = |node| lens.children(node, direction, leading.as_deref());
            Filling(
                nodes.into_iter().map(|(branch, node)| (branch, node, children(node))).collect(),
            )
        })
    }

    pub fn fill(&mut self, filling: Filling) {
        for (branch, node, children) in filling.0 {
            if self.branches[branch].shown == node {
                self.branches[branch].children = Some(children);
            }
        }
        self.lay_out(EDGES_IN_A_FRAME);
    }

    /// Adds `child` under `parent` unless it is there, in place of what the graph would put there.
    fn graft(&mut self, parent: usize, child: Child) -> usize {
        let node = child.node;
        if !self.branches[parent].branches.contains_key(&node) {
            self.branches[parent].children.get_or_insert_default().rows.push(child);
        }
        self.branches[parent].is_open = true;
        self.branch(parent, node)
    }

    fn graft_root(&mut self, function: FunctionId) -> usize {
        // Nothing leads to a root, and no row reads this link.
        let link = Link::Candidate;
        self.graft(0, Child { node: Node::Function(function), link, sites: Default::default() })
    }

    /// The branch for the row `key` under `parent`, made if need be.
    fn branch(&mut self, parent: usize, key: Node) -> usize {
        let next = self.branches.len();
        let branch = *self.branches[parent].branches.entry(key).or_insert(next);
        if branch == next {
            self.branches.push(Branch::new(parent, key));
        }
        branch
    }

    fn branch_of_row(&mut self, index: usize) -> usize {
        self.branch(self.slots[index].parent_branch as usize, self.row(index).child().node)
    }

    fn lay_out(&mut self, mut edges_left: usize) {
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
            let row = self.slots.len() as u32;
            self.slots.push(slot);
            if slot.parent_row == found_row && self.wanted.get(found_depth) == Some(&child.node) {
                (found_row, found_depth) = (Some(row), found_depth + 1);
            }
            if let Some(&branch) = parent.branches.get(&child.node)
                && self.branches[branch].is_open
            {
                self.fill_within(branch, &mut edges_left);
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
        let (graph, node) = (self.lens.graph(), self.branches[branch].shown);
        let function = node.function();
        let ends = graph.variants(function).chain(graph.placeholders(function));
        let edges = ends.flat_map(|end| graph.edges(end, self.direction())).map(|edge| edge.callee);
        let work = edges.chain(graph.candidates(function)).take(*edges_left).count();
        *edges_left -= work;
        if *edges_left == 0 {
            return self.unfilled.push(branch);
        }
        let children = self.lens.children(node, self.direction(), self.leading.as_deref());
        self.branches[branch].children = Some(children);
    }
}

impl Branch {
    fn new(parent: usize, key: Node) -> Branch {
        let branches = FxHashMap::default();
        Branch { parent, key, shown: key, is_open: false, children: None, branches }
    }

    fn child(&self, position: u32) -> Option<&Child> {
        self.children.as_ref()?.rows.get(position as usize)
    }
}
