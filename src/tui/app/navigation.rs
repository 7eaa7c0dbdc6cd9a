//! Going from tree to tree, and back.

use std::sync::Arc;

use super::App;
use crate::config::Action;
use crate::graph::Direction;
use crate::search::Query;
use crate::tui::layout::Pane;
use crate::tui::tree::{Fold, Place, Question, Tree};
use crate::tui::workers::Lane;

/// More than anyone goes back through.
const MAX_HISTORY: usize = 200;
/// About a millisecond's worth.
const ROWS_SEARCHED_IN_A_FRAME: usize = 2000;

pub struct History {
    back: Vec<Place>,
    forward: Vec<Place>,
    /// The tree only shows the list's selection, and is not worth coming back to.
    is_previewing: bool,
}

/// What becomes of the tree that is left.
#[derive(Clone, Copy)]
enum Way {
    Onward,
    Back,
    Forward,
}

impl Default for History {
    fn default() -> History {
        History { back: Vec::new(), forward: Vec::new(), is_previewing: true }
    }
}

impl History {
    pub(super) fn is_previewing(&self) -> bool {
        self.is_previewing
    }

    pub(super) fn is_untouched(&self) -> bool {
        self.is_previewing && self.back.is_empty()
    }

    pub(super) fn keep_preview(&mut self, is_in_a_tree: bool) {
        if is_in_a_tree && std::mem::take(&mut self.is_previewing) {
            self.forward.clear();
        }
    }
}

impl App {
    /// Shows the tree of the list's selection, or none.
    pub(super) fn preview(&mut self, question: Option<Question>) {
        let tree = question.zip(self.lens.clone()).map(|(it, lens)| Tree::at(&it.into(), lens));
        self.workers.cancel(Lane::Question);
        self.leave_tree(Way::Onward);
        self.history.is_previewing = true;
        self.row_query = Query::default();
        self.set_tree(tree.and_then(Result::ok));
    }

    /// Returns to the tree from before the search, if there was one.
    pub(super) fn drop_preview(&mut self) {
        if self.history.is_previewing && !self.history.back.is_empty() {
            self.go_back();
        }
    }

    pub(super) fn go_to(&mut self, place: Place) {
        self.focus_on(Pane::Tree);
        self.travel(place, Way::Onward);
    }

    /// Shows `place` and leaves the focus where it is.
    pub(super) fn show_place(&mut self, place: Place) {
        self.travel(place, Way::Onward);
    }

    pub(super) fn re_root(&mut self, flips: bool) {
        let (Some(tree), Some(subject)) = (&self.tree, self.subject()) else { return };
        let direction = if flips { tree.direction().flipped() } else { tree.direction() };
        let question = Question::Calls { root: subject.name(), direction };
        let is_root = tree.cursor.selected == 0 && self.overlay.is_none();
        if flips || !(is_root && matches!(tree.question, Question::Calls { .. })) {
            self.overlay = None;
            self.go_to(question.into());
        }
    }

    pub(super) fn go_back(&mut self) {
        match self.history.back.last() {
            Some(place) => self.travel(place.clone(), Way::Back),
            None => self.say("nothing to go back to"),
        }
    }

    pub(super) fn go_forward(&mut self) {
        match self.history.forward.last() {
            Some(place) => self.travel(place.clone(), Way::Forward),
            None => self.say("nothing to go forward to"),
        }
    }

    /// Goes back from paths or a narrowed tree.
    pub(super) fn leave_question(&mut self) {
        if self.tree.as_ref().is_some_and(|tree| tree.question.is_slow()) {
            self.go_back();
        }
    }

    pub(super) fn toggle_mark(&mut self) {
        let Some(subject) = self.subject() else { return };
        let (name, short) = (subject.name(), subject.function().short());
        if self.mark.as_ref().is_some_and(|it| subject.lens.snapshot.is_named(subject.id, it)) {
            self.mark = None;
            return self.say("mark removed");
        }
        let key = self.config.keymap.keys(Action::Paths).next().map(|key| key.to_string());
        let key = key.as_deref().unwrap_or("the paths action");
        self.say(format!("marked {short}; select another function and press {key}"));
        self.mark = Some(name);
    }

    pub(super) fn show_paths(&mut self) {
        let Some(subject) = self.subject() else { return };
        let from = self.mark.clone().filter(|it| !subject.lens.snapshot.is_named(subject.id, it));
        let question = Question::Paths { from, to: subject.name() };
        self.overlay = None;
        self.go_to(question.into());
    }

    /// With no pattern, widens the tree again.
    pub(super) fn narrow_tree(&mut self, pattern: &str) {
        let Some(tree) = &self.tree else { return };
        let root = tree.lens.snapshot.name(tree.row(0).function().id);
        let question = match (pattern.trim().to_owned(), tree.direction()) {
            (pattern, direction) if pattern.is_empty() => Question::Calls { root, direction },
            (pattern, direction) => Question::Reaching { root, direction, pattern },
        };
        self.go_to(question.into());
    }

    /// From the selected row or, if the profile never saw that, from the costliest function.
    pub(super) fn open_hottest_path(&mut self) {
        self.sort_by_cost(true);
        let Some(tree) = &self.tree else { return };
        let (snapshot, selected) = (tree.lens.snapshot.clone(), tree.selected().function().id);
        let Some(costs) = &snapshot.costs else { return };
        let is_measured = costs.function(selected).cumulative > 0.0;
        let Some(start) = is_measured.then_some(selected).or(costs.hottest_function()) else {
            return;
        };
        let direction = if is_measured { tree.direction() } else { Direction::Callees };
        if !is_measured || !matches!(tree.question, Question::Calls { .. }) {
            self.go_to(Question::Calls { root: snapshot.name(start), direction }.into());
        }
        self.focus_on(Pane::Tree);
        self.message = None;
        if let Some(tree) =
            self.tree.as_mut().filter(|it| Arc::ptr_eq(&it.lens.snapshot, &snapshot))
        {
            tree.open_along(&costs.hottest_path(&snapshot.graph, start, direction)[1..]);
        }
    }

    pub(super) fn act_in_tree(&mut self, action: Action) {
        if self.focus == Pane::List && action != Action::Close {
            self.focus_on(Pane::Tree);
        }
        let Some(tree) = self.tree.as_mut().filter(|_| self.focus != Pane::List) else { return };
        match action {
            Action::Open
                if tree.selected().fold() == Fold::Leaf && !tree.lens.snapshot.is_complete =>
            {
                self.say("calls are known once all files are read");
            }
            Action::Open => tree.open_or_descend(),
            Action::Close => tree.close_or_climb(),
            Action::Toggle => tree.toggle(),
            Action::FoldAll => tree.fold_all(),
            Action::OpenLevel if !tree.open_level() => self.say("opened a part; again for more"),
            Action::NextSite | Action::PreviousSite => {
                tree.step_site(if action == Action::NextSite { 1 } else { -1 });
                self.details.prefers_definition = false;
            }
            Action::NextVariant if !tree.next_variant() => self.say("it has no other variant"),
            Action::FindNext | Action::FindPrevious => {
                let step = if action == Action::FindNext { 1 } else { -1 };
                let start = tree.cursor.selected;
                self.find_row(start, step);
            }
            _ => {}
        }
    }

    /// Looks from `step` rows past `start`. With no step the query is new, and a whole name wins.
    pub(super) fn find_row(&mut self, start: usize, step: isize) {
        let prefers_whole_name = step == 0;
        self.workers.cancel(Lane::FindRow);
        let Some(tree) = self.tree.as_ref().filter(|_| !self.row_query.is_empty()) else { return };
        let (lens, query) = (tree.lens.clone(), self.row_query.clone());
        let rows: Vec<_> =
            tree.rows_from(start as isize + step, if step < 0 { -1 } else { 1 }).collect();
        let find = move || {
            let mut found =
                rows.into_iter().filter(|row| query.matches(lens.graph(), row.1)).peekable();
            let first = found.peek().copied();
            found.find(|row| !prefers_whole_name || query.names(lens.function(row.1))).or(first)
        };
        let select = |app: &mut App, found: Option<(usize, _)>| match (&mut app.tree, found) {
            (Some(tree), Some((row, _))) => tree.select(row),
            _ => app.say("no open row matches"),
        };
        if tree.row_count() <= ROWS_SEARCHED_IN_A_FRAME {
            select(self, find());
        } else {
            self.workers.run(Lane::FindRow, find, select);
        }
    }

    /// Brings the tree up to the newest lens, and finds the children that it lacks.
    pub(super) fn catch_up_tree(&mut self) {
        let (Some(tree), Some(lens)) = (&self.tree, self.lens.clone()) else { return };
        if !Arc::ptr_eq(&tree.lens, &lens) && !self.workers.is_busy(Lane::Refresh) {
            let place = tree.place();
            let grow = move || Tree::completed_at(&place, lens);
            self.workers.run(Lane::Refresh, grow, App::replace_tree);
        }
        if let Some(filling) = tree.filling().filter(|_| !self.workers.is_busy(Lane::Branches)) {
            self.workers.run(Lane::Branches, filling, |app, filling| {
                app.tree.iter_mut().zip([filling]).for_each(|(tree, it)| tree.fill(it))
            });
        }
    }

    /// Swaps in the same tree on a newer lens. The user may have moved on meanwhile.
    fn replace_tree(&mut self, tree: anyhow::Result<Tree>) {
        let Some(place) = self.tree.as_ref().map(Tree::place) else { return };
        match tree {
            Ok(mut tree) => {
                tree.arrange_as(&place);
                self.set_tree(Some(tree));
            }
            Err(error) => {
                self.preview(None);
                self.refresh_list();
                self.complain(&error);
            }
        }
    }

    fn travel(&mut self, place: Place, way: Way) {
        let Some(lens) = self.lens.clone() else { return };
        if place.question.is_slow() {
            let grow = move || Tree::completed_at(&place, lens);
            self.workers.run(Lane::Question, grow, move |app, tree| app.arrive(tree, way));
        } else {
            self.workers.cancel(Lane::Question);
            self.arrive(Tree::at(&place, lens), way);
        }
    }

    fn arrive(&mut self, tree: anyhow::Result<Tree>, way: Way) {
        match way {
            Way::Onward if tree.is_ok() => self.history.forward.clear(),
            Way::Onward => {}
            Way::Back => drop(self.history.back.pop()),
            Way::Forward => drop(self.history.forward.pop()),
        }
        match tree {
            Ok(tree) => {
                self.leave_tree(way);
                self.history.is_previewing = false;
                self.row_query = Query::default();
                self.set_tree(Some(tree));
            }
            Err(error) => self.complain(&error),
        }
    }

    fn leave_tree(&mut self, way: Way) {
        let Some(tree) = self.tree.as_ref().filter(|_| !self.history.is_previewing) else { return };
        let places = match way {
            Way::Onward | Way::Forward => &mut self.history.back,
            Way::Back => &mut self.history.forward,
        };
        places.push(tree.place());
        places.drain(..places.len().saturating_sub(MAX_HISTORY));
    }

    fn set_tree(&mut self, tree: Option<Tree>) {
        self.tree = tree;
        self.workers.cancel(Lane::Refresh);
        self.workers.cancel(Lane::Branches);
        self.workers.cancel(Lane::FindRow);
    }
}
