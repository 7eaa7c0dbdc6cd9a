//! A tree opened to some depth, as a flat list in which no function's subtree appears twice.

use rustc_hash::FxHashSet;

use super::{Child, Link, Node, Tree};
use crate::graph::{Confidence, Direction, FunctionId};

/// One row under the root, in the order of reading.
#[derive(Clone, Debug)]
pub struct Row {
    pub child: Child,
    pub parent: Node,
    /// 1 for a child of the root.
    pub depth: usize,
    /// Whether it is its parent's last child.
    pub is_last: bool,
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

/// A row's children, and where those of each are kept if it is open.
type Level = Vec<(Child, Option<usize>)>;

impl Tree<'_> {
    /// The rows under `root`, and the number that the filter hid. A function is opened where it is
    /// nearest to the root, so nothing within `depth` is lost. `arrange` may reorder a node's children.
    pub fn outline(
        &self,
        root: FunctionId,
        depth: Depth,
        arrange: impl Fn(Node, &mut [Child]),
    ) -> (Vec<Row>, usize) {
        let (Depth::AtMost(full_depth) | Depth::ThenShortest(full_depth)) = depth;
        let mut opened = FxHashSet::from_iter([self.identity(Node::Function(root))]);
        let mut queue = vec![(Node::Function(root), 0)];
        let mut levels: Vec<Level> = Vec::new();
        let mut hidden = 0;
        while let Some(&(node, node_depth)) = queue.get(levels.len()) {
            let mut children = self.children(node);
            hidden += children.hidden;
            arrange(node, &mut children.rows);
            if node_depth >= full_depth {
                let nearest = children.rows.into_iter().min_by_key(|row| self.steps_left(row.node));
                let goes_on = self.goes_past(depth, node);
                children.rows = nearest.filter(|_| goes_on).into_iter().collect();
            }
            let level = children.rows.into_iter().map(|child| {
                let is_open = (node_depth + 1 < full_depth || self.goes_past(depth, child.node))
                    && !self.is_guess(&child)
                    && self.has_children(child.node)
                    && opened.insert(self.identity(child.node));
                let level = is_open.then(|| {
                    queue.push((child.node, node_depth + 1));
                    queue.len() - 1
                });
                (child, level)
            });
            levels.push(level.collect());
        }
        (self.flatten(root, levels, &opened), hidden)
    }

    fn flatten(
        &self,
        root: FunctionId,
        mut levels: Vec<Level>,
        opened: &FxHashSet<Node>,
    ) -> Vec<Row> {
        let root = Node::Function(root);
        let mut rows = Vec::new();
        let mut ancestors = FxHashSet::from_iter([self.identity(root)]);
        let mut stack = vec![(root, std::mem::take(&mut levels[0]).into_iter())];
        while let Some((parent, siblings)) = stack.last_mut() {
            let Some((child, level)) = siblings.next() else {
                ancestors.remove(&self.identity(*parent));
                stack.pop();
                continue;
            };
            let node = self.identity(child.node);
            let fold = match level {
                Some(_) => None,
                None if ancestors.contains(&node) => Some(Fold::Recursion),
                None if opened.contains(&node) => Some(Fold::Repeat),
                None => self.has_children(child.node).then_some(Fold::Closed),
            };
            let (parent, child_node, is_last) = (*parent, child.node, siblings.len() == 0);
            rows.push(Row { child, parent, depth: stack.len(), is_last, fold });
            if let Some(level) = level {
                ancestors.insert(node);
                stack.push((child_node, std::mem::take(&mut levels[level]).into_iter()));
            }
        }
        rows
    }

    /// Variants share their callers, but each has its own callees.
    fn identity(&self, node: Node) -> Node {
        match (node, self.direction) {
            (Node::Function(function), Direction::Callers) => {
                Node::Function(self.graph.preferred_variant(function))
            }
            _ => node,
        }
    }

    /// What lies under a guess is not known to be reached, so it would mislead.
    fn is_guess(&self, child: &Child) -> bool {
        match (child.link, self.direction) {
            (Link::Candidate, _) => true,
            (Link::Edge { confidence, .. }, Direction::Callers) => {
                confidence == Confidence::Unresolved
            }
            _ => false,
        }
    }

    fn goes_past(&self, depth: Depth, node: Node) -> bool {
        matches!(depth, Depth::ThenShortest(_)) && self.steps_left(node) > Some(0)
    }

    fn steps_left(&self, node: Node) -> Option<u32> {
        self.leading?.get(node.function())
    }
}
