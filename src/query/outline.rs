//! A tree opened to some depth, as a sequence of rows in which no function's subtree appears twice.
//!
//! A deep tree of a large program has millions of rows, so they are never all in memory. A
//! breadth-first pass decides under which row each function is open. [`Outline::rows`] then
//! walks depth first, and holds only the children of the current row's ancestors.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::variants_in_tree;
use super::{Child, Children, Link, Narrowing, Node, Tree};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::visit::Variants;
use crate::graph::{CallSite, Confidence, Direction, FunctionId};

pub struct Outline<'a> {
    pub tree: Tree<'a>,
    pub root: FunctionId,
    /// The number of rows that the filter took out.
    pub hidden: usize,
    depth: Depth,
    /// The number of each open row, by that of its parent and its own node. The root is 0.
    openings: FxHashMap<(u32, Node), u32>,
    /// For each node that is open somewhere.
    shown: FxHashMap<Node, Shown>,
}

/// How much of a node's subtree is in the outline.
enum Shown {
    All,
    /// The calls that led to it rule out the rest. It opens again where one allows more.
    Only(Box<FxHashSet<Node>>),
}

/// One row under the root.
#[derive(Clone, Debug)]
pub struct Row {
    pub child: Child,
    pub parent: Node,
    /// 1 for a child of the root.
    pub depth: usize,
    /// The number of its parent's children that come before it.
    pub position: usize,
    /// The number of its parent's children, itself included.
    pub sibling_count: usize,
    /// Why its children do not follow, if it has any.
    pub fold: Option<Fold>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    /// It is its own ancestor.
    Recursion,
    /// It is open in another row.
    Repeat,
    /// It lies at the depth asked for, is a guess, or is a slot that holds very many functions.
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    AtMost(usize),
    /// In a narrowed tree, goes on past this depth by one shortest way to each branch's target.
    ThenShortest(usize),
}

impl<'a> Outline<'a> {
    /// A function is opened where it is nearest to the root, so nothing within `depth` is lost.
    pub fn new(
        tree: Tree<'a>,
        root: FunctionId,
        depth: Depth,
        cancel: &CancelToken,
    ) -> Cancellable<Outline<'a>> {
        let (openings, shown) = Default::default();
        let mut outline = Outline { tree, root, hidden: 0, depth, openings, shown };
        let root = Node::Function(root);
        outline.shown.insert(outline.identity(root), Shown::All);
        let mut queue = VecDeque::from([(0, root, Narrowing::default(), 0)]);
        while let Some((opening, parent, narrowing, parent_depth)) = queue.pop_front() {
            cancel.check()?;
            let children = outline.children(parent, &narrowing, parent_depth);
            outline.hidden += children.hidden;
            for child in children.rows {
                if outline.may_open(&child, parent_depth + 1) && outline.show_more(&child) {
                    let next = outline.openings.len() as u32 + 1;
                    outline.openings.insert((opening, child.node), next);
                    queue.push_back((next, child.node, child.narrowing, parent_depth + 1));
                }
            }
        }
        Ok(outline)
    }

    /// The rows under the root, in the order of reading. They are found again on each call.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let siblings_under = |opening, node, narrowing: &Narrowing, depth| {
            let rows = self.children(node, narrowing, depth).rows;
            (opening, node, rows.len(), rows.into_iter().enumerate())
        };
        let root = Node::Function(self.root);
        // How often each node is among the current row's ancestors.
        let mut ancestors = FxHashMap::from_iter([(self.identity(root), 1)]);
        let mut stack = vec![siblings_under(0, root, &Narrowing::default(), 0)];
        std::iter::from_fn(move || {
            loop {
                let depth = stack.len();
                let &mut (opening, parent, sibling_count, ref mut siblings) = stack.last_mut()?;
                let Some((position, child)) = siblings.next() else {
                    if let Entry::Occupied(mut count) = ancestors.entry(self.identity(parent)) {
                        *count.get_mut() -= 1;
                        if *count.get() == 0 {
                            count.remove();
                        }
                    }
                    stack.pop();
                    continue;
                };
                let identity = self.identity(child.node);
                let fold = match self.openings.get(&(opening, child.node)) {
                    Some(&opening) => {
                        *ancestors.entry(identity).or_default() += 1;
                        stack.push(siblings_under(opening, child.node, &child.narrowing, depth));
                        None
                    }
                    None if !self.tree.under(&child.narrowing).has_children(child.node) => None,
                    None if ancestors.contains_key(&identity) => Some(Fold::Recursion),
                    None if self.is_shown(&child) => Some(Fold::Repeat),
                    None => Some(Fold::Closed),
                };
                return Some(Row { child, parent, depth, position, sibling_count, fold });
            }
        })
    }

    /// Notes that what lies under `child` is shown. Returns whether any of that is new.
    fn show_more(&mut self, child: &Child) -> bool {
        let identity = self.identity(child.node);
        if self.is_shown(child) || !self.tree.under(&child.narrowing).has_children(child.node) {
            return false;
        }
        if child.narrowing.is_empty() {
            self.shown.insert(identity, Shown::All);
        } else {
            let more = self.narrowed_rows(child);
            let shown = self.shown.entry(identity).or_insert_with(|| Shown::Only(Box::default()));
            if let Shown::Only(rows) = shown {
                rows.extend(more);
            }
        }
        true
    }

    fn is_shown(&self, child: &Child) -> bool {
        match self.shown.get(&self.identity(child.node)) {
            Some(Shown::All) => true,
            Some(Shown::Only(rows)) => self.narrowed_rows(child).is_subset(rows),
            None => false,
        }
    }

    /// The rows that the narrowing of `child` decides on: its children, and theirs past each override.
    fn narrowed_rows(&self, child: &Child) -> FxHashSet<Node> {
        let (mut rows, mut stack) = (FxHashSet::default(), vec![child.clone()]);
        while let Some(parent) = stack.pop() {
            for row in self.tree.under(&parent.narrowing).children(parent.node).rows {
                if rows.insert(row.node) && row.sites.iter().any(CallSite::is_override) {
                    stack.push(row);
                }
            }
        }
        rows
    }

    /// Below the depth that is shown in full, only the child that is nearest to a target is kept.
    fn children(&self, node: Node, narrowing: &Narrowing, depth: usize) -> Children {
        let mut children = self.tree.under(narrowing).children(node);
        if depth >= self.full_depth() {
            let nearest = children.rows.into_iter().min_by_key(|it| self.tree.steps_left(it.node));
            children.rows = nearest.filter(|_| self.goes_on(node)).into_iter().collect();
        }
        children
    }

    fn may_open(&self, child: &Child, depth: usize) -> bool {
        // What lies under a guess is not known to be reached, so it would mislead.
        let is_guess = match (child.link, self.tree.direction) {
            (Link::Candidate, _) => true,
            (Link::Edge { confidence, .. }, Direction::Callers) => {
                confidence == Confidence::Unresolved
            }
            _ => false,
        };
        !is_guess
            && !self.tree.is_crowded_slot(child.node.function())
            && (depth < self.full_depth() || self.goes_on(child.node))
    }

    fn full_depth(&self) -> usize {
        let (Depth::AtMost(depth) | Depth::ThenShortest(depth)) = self.depth;
        depth
    }

    /// Whether `node` is followed to its target, however deep that is.
    fn goes_on(&self, node: Node) -> bool {
        matches!(self.depth, Depth::ThenShortest(_)) && self.tree.steps_left(node) > Some(0)
    }

    /// The same for all nodes that have the same subtree.
    fn identity(&self, node: Node) -> Node {
        match (node, variants_in_tree(self.tree.direction)) {
            (Node::Function(function), Variants::Together) => {
                Node::Function(self.tree.analysis.graph().preferred_variant(function))
            }
            _ => node,
        }
    }
}
