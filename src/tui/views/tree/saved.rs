//! A tree's question, open rows and selection, with names in place of ids. From these the same tree
//! can be built on another graph.
//!
//! History, live updates and the position kept between runs all rest on this.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Question;
use super::branches::{EDGES_IN_A_FRAME, Tree};
use crate::cancel::CancelToken;
use crate::query::{Analysis, Node, StableName};
use crate::tui::widgets::cursor::Cursor;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedTree {
    pub question: Question,
    branches: Vec<NamedBranch>,
    selected: Vec<NamedNode>,
    site_index: usize,
    cursor: Cursor,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct NamedBranch {
    /// Counted from 1 in the list of branches; 0 for a root.
    parent: usize,
    node: NamedNode,
    variant: Option<StableName>,
    is_open: bool,
    #[serde(default)]
    shows_minor: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum NamedNode {
    Function(StableName),
    PossibleCallers(StableName),
    RemovedCall(StableName, u32),
}

impl From<Question> for SavedTree {
    fn from(question: Question) -> SavedTree {
        let cursor = Cursor::default();
        SavedTree { question, branches: Vec::new(), selected: Vec::new(), site_index: 0, cursor }
    }
}

impl Tree {
    /// Quick, unless the question [is slow](Question::is_slow).
    pub fn restore(
        saved: &SavedTree,
        analysis: Arc<Analysis>,
        cancel: &CancelToken,
    ) -> anyhow::Result<Tree> {
        let mut tree = saved.question.answer(analysis, cancel)?;
        tree.arrange_as(saved);
        Ok(tree)
    }

    /// As [`Tree::restore`], with all its children found however long that takes.
    pub fn restore_fully(
        saved: &SavedTree,
        analysis: Arc<Analysis>,
        cancel: &CancelToken,
    ) -> anyhow::Result<Tree> {
        let mut tree = Tree::restore(saved, analysis, cancel)?;
        tree.source().prepare(tree.row(0).node(), cancel)?;
        tree.lay_out(usize::MAX);
        Ok(tree)
    }

    pub fn save(&self) -> SavedTree {
        let snapshot = &self.analysis.snapshot;
        let named = |node| match node {
            Node::Function(function) => NamedNode::Function(snapshot.name(function)),
            Node::PossibleCallers(function) => NamedNode::PossibleCallers(snapshot.name(function)),
            Node::RemovedCall(function, number) => {
                NamedNode::RemovedCall(snapshot.name(function), number)
            }
        };
        let branches = self.branches[1..].iter().map(|branch| NamedBranch {
            parent: branch.parent,
            node: named(branch.key),
            variant: (branch.shown != branch.key).then(|| snapshot.name(branch.shown.function())),
            is_open: branch.is_open,
            shows_minor: branch.shows_minor,
        });
        SavedTree {
            question: self.question.clone(),
            branches: branches.collect(),
            selected: self.wanted.iter().map(|&node| named(node)).collect(),
            site_index: self.site_index,
            cursor: self.cursor,
        }
    }

    /// Opens and selects what `saved` does, as far as it still exists.
    pub fn arrange_as(&mut self, saved: &SavedTree) {
        let snapshot = self.analysis.snapshot.clone();
        let found = |node: &NamedNode| match node {
            NamedNode::Function(name) => snapshot.find(name).map(Node::Function),
            NamedNode::PossibleCallers(name) => snapshot.find(name).map(Node::PossibleCallers),
            NamedNode::RemovedCall(name, number) => {
                snapshot.find(name).map(|it| Node::RemovedCall(it, *number))
            }
        };
        let mut branches = vec![Some(0)];
        for named in &saved.branches {
            let parent = branches.get(named.parent).copied().flatten();
            let branch =
                parent.zip(found(&named.node)).map(|(parent, key)| self.branch(parent, key));
            branches.push(branch);
            let Some(branch) = branch else { continue };
            self.branches[branch].is_open = named.is_open;
            self.branches[branch].shows_minor = named.shows_minor;
            if let Some(variant) = named.variant.as_ref().and_then(|name| snapshot.find(name)) {
                self.show_variant(branch, variant);
            }
        }
        self.wanted = saved.selected.iter().map(found).collect::<Option<_>>().unwrap_or_default();
        (self.site_index, self.cursor) = (saved.site_index, saved.cursor);
        self.lay_out(EDGES_IN_A_FRAME);
    }
}
