//! Going from tree to tree, and back.

use std::sync::Arc;

use anyhow::Result;

use super::{Move, Question, SavedTree, Tree, TreeView};
use crate::cancel::CancelToken;
use crate::graph::Direction;
use crate::tui::context::Context;
use crate::tui::layout::Pane;
use crate::tui::views::{Request, Selection};

impl TreeView {
    /// Whether the tree follows the list's selection.
    pub fn is_previewing(&self) -> bool {
        !self.is_kept || self.tree.is_none()
    }

    /// Whether the user has chosen no tree yet.
    pub fn is_untouched(&self) -> bool {
        !self.is_kept && self.history.previous().is_none()
    }

    pub fn is_asking(&self) -> bool {
        self.asking.is_running()
    }

    pub fn stop_asking(&mut self) {
        self.asking.cancel();
    }

    /// Where to start the next run, unless the user has chosen nothing.
    pub fn position_to_save(&self) -> Option<SavedTree> {
        self.tree.as_ref().filter(|_| !self.is_untouched()).map(Tree::save)
    }

    /// Shows the tree of the list's selection, or none.
    pub fn preview(&mut self, question: Option<Question>, cx: &Context) {
        let asked = question.map(SavedTree::from).zip(cx.index.current().cloned());
        let (slow, quick) = match asked {
            Some(asked) if asked.0.question.is_slow() => (Some(asked), None),
            _ => (None, asked),
        };
        let tree = quick.and_then(|(saved, analysis)| {
            Tree::restore(&saved, analysis, &CancelToken::default()).ok()
        });
        self.asking.cancel();
        self.change_tree(tree, Move::New);
        self.is_kept = false;
        if let Some((saved, analysis)) = slow {
            self.previewing
                .start(&cx.jobs, move |cancel| Ok(Tree::restore(&saved, analysis, cancel).ok()));
        }
    }

    /// Makes a previewed tree one that the user can come back to.
    pub fn keep_preview(&mut self) {
        if self.tree.is_some() && !std::mem::replace(&mut self.is_kept, true) {
            self.history.arrive(Move::New);
        }
    }

    /// Returns to the tree from before the search, if there was one.
    pub fn drop_preview(&mut self, cx: &Context) -> Vec<Request> {
        if self.is_kept || self.is_untouched() { Vec::new() } else { self.go_back(cx) }
    }

    /// Goes back from paths or a narrowed tree.
    pub fn leave_answer(&mut self, cx: &Context) -> Vec<Request> {
        if self.question().is_some_and(Question::is_slow) { self.go_back(cx) } else { Vec::new() }
    }

    pub fn go_to(&mut self, saved: SavedTree, cx: &Context) -> Vec<Request> {
        self.travel(saved, Move::New, cx)
    }

    /// The tree of `selection`, unless that is the one shown.
    pub fn re_rooted(&self, selection: &Selection, cx: &Context) -> Option<Question> {
        let tree = self.tree.as_ref()?;
        let is_shown = matches!(tree.question, Question::Calls { .. } | Question::Type { .. })
            && tree.cursor.selected == 0
            && cx.screen.overlay.is_none();
        (!is_shown).then(|| {
            Question::towards(&selection.analysis.snapshot, selection.id, tree.direction())
        })
    }

    /// The tree of `selection` in the other direction.
    pub fn flipped(&self, selection: &Selection) -> Option<Question> {
        let direction = self.question()?.direction().flipped();
        let flipped = Question::towards(&selection.analysis.snapshot, selection.id, direction);
        Some(flipped).filter(|it| Some(it) != self.question())
    }

    /// The branches that lead to `pattern`, or with no pattern, the whole tree again.
    pub fn narrowed(&self, pattern: String) -> Option<Question> {
        let tree = self.tree.as_ref()?;
        let root = tree.analysis.snapshot.name(tree.row(0).function().id);
        Some(match (pattern.is_empty(), tree.direction()) {
            (true, direction) => Question::Calls { root, direction },
            (false, direction) => Question::Reaching { root, direction, pattern },
        })
    }

    /// Asks for the paths again, without the step that leads to the selected row.
    pub(super) fn avoid_step(&mut self, cx: &Context) -> Vec<Request> {
        let Some((tree, Question::Paths { from, to, avoided })) =
            self.tree.as_ref().zip(self.question().cloned())
        else {
            return Request::say("only a step of a path can be avoided");
        };
        let (snapshot, row) = (&tree.analysis.snapshot, tree.selected());
        let Some(parent) = row.parent() else {
            return Request::say("no step leads to this row; select one below it");
        };
        let step = (snapshot.name(parent.function().id), snapshot.name(row.function().id));
        let avoided = [avoided, vec![step]].concat();
        // The paths keep the direction in which they were found.
        let question = match from {
            Some(from) if snapshot.is_named(tree.row(0).function().id, &to) => {
                Question::Paths { from: Some(to), to: from, avoided }
            }
            _ => Question::Paths { from, to, avoided },
        };
        self.go_to(question.into(), cx)
    }

    pub(super) fn go_back(&mut self, cx: &Context) -> Vec<Request> {
        match self.history.previous() {
            Some(saved) => self.travel(saved.clone(), Move::Back, cx),
            None => Request::say("nothing to go back to"),
        }
    }

    pub(super) fn go_forward(&mut self, cx: &Context) -> Vec<Request> {
        match self.history.next() {
            Some(saved) => self.travel(saved.clone(), Move::Forward, cx),
            None => Request::say("nothing to go forward to"),
        }
    }

    /// From the selected row or, if the profile never saw that, from the costliest function.
    pub(super) fn open_hottest_path(&mut self, cx: &Context) -> Vec<Request> {
        let Some(tree) = &self.tree else { return Vec::new() };
        let (snapshot, selected) = (tree.analysis.snapshot.clone(), tree.selected().function().id);
        let Some(costs) = &snapshot.costs else { return Vec::new() };
        let (start, direction) = match costs.hottest_function() {
            _ if costs.function(selected).cumulative > 0.0 => (selected, tree.direction()),
            Some(hottest) => (hottest, Direction::Callees),
            None => return Vec::new(),
        };
        let needs_new_tree = start != selected || !matches!(tree.question, Question::Calls { .. });
        self.keep_preview();
        let mut requests = vec![Request::Focus(Pane::Tree)];
        if needs_new_tree {
            let question = Question::Calls { root: snapshot.name(start), direction };
            requests.extend(self.go_to(question.into(), cx));
        }
        if let Some(tree) = &mut self.tree
            && Arc::ptr_eq(&tree.analysis.snapshot, &snapshot)
        {
            tree.open_along(&costs.hottest_path(&snapshot.graph, start, direction)[1..]);
        }
        requests
    }

    pub(super) fn arrive(&mut self, tree: Result<Tree>, movement: Move) -> Vec<Request> {
        // A tree in the history that cannot be shown any more is dropped from it too.
        if tree.is_ok() || movement != Move::New {
            self.history.arrive(movement);
        }
        match tree {
            Ok(tree) => {
                let requests = tree.warning.map(Request::say).unwrap_or_default();
                self.change_tree(Some(tree), movement);
                self.is_kept = true;
                requests
            }
            Err(error) => vec![Request::Complain(error)],
        }
    }

    fn travel(&mut self, saved: SavedTree, movement: Move, cx: &Context) -> Vec<Request> {
        let Some(analysis) = cx.index.current().cloned() else { return Vec::new() };
        if saved.question.is_slow() {
            let ask =
                move |cancel: &_| Ok((Tree::restore_fully(&saved, analysis, cancel), movement));
            self.asking.start(&cx.jobs, ask);
            return Vec::new();
        }
        self.asking.cancel();
        self.arrive(Tree::restore(&saved, analysis, &CancelToken::default()), movement)
    }

    fn change_tree(&mut self, tree: Option<Tree>, movement: Move) {
        if let Some(old) = self.tree.as_ref().filter(|_| self.is_kept) {
            self.history.leave(old.save(), movement);
        }
        self.row_search.clear();
        self.set_tree(tree);
    }
}
