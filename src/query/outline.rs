//! A tree opened to some depth, as a sequence of rows in which no function's subtree appears twice.
//!
//! A deep tree of a large program has millions of rows, so they are never all in memory. A
//! breadth-first pass decides under which parent each function is open. [`Outline::rows`] then
//! walks depth first, and holds only the children of the current row's ancestors.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::variants_in_tree;
use super::{Child, Children, Link, Node, Tree};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::visit::Variants;
use crate::graph::{Confidence, Direction, FunctionId};

pub struct Outline<'a> {
    pub tree: Tree<'a>,
    pub root: FunctionId,
    /// The number of rows that the filter took out.
    pub hidden: usize,
    depth: Depth,
    /// For each node that is open, the parent under which it is. The root has none.
    open_under: FxHashMap<Node, Option<Node>>,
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
    /// It lies at the depth asked for, or is a guess.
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
        let mut outline =
            Outline { tree, root, hidden: 0, depth, open_under: FxHashMap::default() };
        let root = Node::Function(root);
        outline.open_under.insert(outline.identity(root), None);
        let mut queue = VecDeque::from([(root, 0)]);
        while let Some((parent, parent_depth)) = queue.pop_front() {
            cancel.check()?;
            let children = outline.children(parent, parent_depth);
            outline.hidden += children.hidden;
            for child in children.rows {
                if outline.may_open(&child, parent_depth + 1)
                    && let Entry::Vacant(entry) =
                        outline.open_under.entry(outline.identity(child.node))
                    && tree.has_children(child.node)
                {
                    entry.insert(Some(parent));
                    queue.push_back((child.node, parent_depth + 1));
                }
            }
        }
        Ok(outline)
    }

    /// The rows under the root, in the order of reading. They are found again on each call.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let siblings_under = |node, depth| {
            let rows = self.children(node, depth).rows;
            (node, rows.len(), rows.into_iter().enumerate())
        };
        let root = Node::Function(self.root);
        let mut ancestors = FxHashSet::from_iter([self.identity(root)]);
        let mut stack = vec![siblings_under(root, 0)];
        std::iter::from_fn(move || {
            loop {
                let depth = stack.len();
                let &mut (parent, sibling_count, ref mut siblings) = stack.last_mut()?;
                let Some((position, child)) = siblings.next() else {
                    ancestors.remove(&self.identity(parent));
                    stack.pop();
                    continue;
                };
                let identity = self.identity(child.node);
                let fold = match self.open_under.get(&identity) {
                    Some(&under) if under == Some(parent) => {
                        ancestors.insert(identity);
                        stack.push(siblings_under(child.node, depth));
                        None
                    }
                    Some(_) if ancestors.contains(&identity) => Some(Fold::Recursion),
                    Some(_) => Some(Fold::Repeat),
                    None => self.tree.has_children(child.node).then_some(Fold::Closed),
                };
                return Some(Row { child, parent, depth, position, sibling_count, fold });
            }
        })
    }

    /// Below the depth that is shown in full, only the child that is nearest to a target is kept.
    fn children(&self, node: Node, depth: usize) -> Children {
        let mut children = self.tree.children(node);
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
        !is_guess && (depth < self.full_depth() || self.goes_on(child.node))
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
