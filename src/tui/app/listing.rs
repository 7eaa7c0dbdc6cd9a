//! Keeping the list in step with its query, its question and the graph.

use std::sync::Arc;

use super::App;
use crate::graph::Direction;
use crate::query::{Exports, Recursion};
use crate::search::Query;
use crate::tui::cursor::Cursor;
use crate::tui::finder::{Finder, Listing, Results};
use crate::tui::layout::Pane;
use crate::tui::line_input::LineInput;
use crate::tui::tree::Question;
use crate::tui::workers::Lane;

/// A few screens. The fewer rows a search keeps, the fewer names it has to score.
const FIRST_ROWS: usize = 200;
/// More are fetched as the selection nears the end, up to what a frame can take in.
const MAX_ROWS: usize = 100_000;

impl App {
    pub(super) fn open_query(&mut self) {
        if self.focus != Pane::List {
            self.leave_listing();
        }
        (self.focus, self.is_query_open) = (Pane::List, true);
        self.finder.input = LineInput::offering(self.finder.input.text());
    }

    pub(super) fn on_query_changed(&mut self) {
        self.finder.is_unanswered = true;
        self.search(FIRST_ROWS);
    }

    /// Whether the rows in the list are about to be replaced by those of a newer query.
    pub(super) fn is_query_unanswered(&self) -> bool {
        (self.finder.is_unanswered || self.finder.results.is_none())
            && self.workers.is_busy(Lane::Search)
    }

    pub(super) fn list(&mut self, listing: Listing) {
        let finder = Finder { listing, is_unanswered: true, ..Finder::default() };
        let old = std::mem::replace(&mut self.finder, finder);
        self.shelved_finder.get_or_insert(old);
        self.workers.cancel(Lane::Search);
        self.focus_on(Pane::List);
        self.refresh_list();
    }

    /// Shows the first listing or, if that is showing, the second.
    pub(super) fn list_in_turn(&mut self, [first, second]: [Listing; 2]) {
        let listing = if self.finder.listing == first { second } else { first };
        self.say(match listing {
            Listing::Cycles(Recursion::Direct) => {
                "direct calls only; again to count dispatch and references"
            }
            Listing::Cycles(_) => "counting dispatch and references too",
            Listing::Unused(Exports::Used) => {
                "exported functions count as used; again to list them"
            }
            _ => "being exported does not count as a use",
        });
        self.list(listing);
    }

    pub(super) fn leave_listing(&mut self) {
        let Some(finder) = self.shelved_finder.take() else { return };
        (self.finder, self.is_query_open) = (finder, true);
        self.workers.cancel(Lane::Listing);
        self.refresh_list();
    }

    /// Asks the list's question again, of the newest lens.
    pub(super) fn refresh_list(&mut self) {
        let Some(lens) = self.lens.clone() else { return };
        let rows = self.finder.items().len().max(FIRST_ROWS);
        let changed = match (&self.finder.listing, self.indexing.changed(&lens)) {
            (Listing::Functions, _) => return self.search(rows),
            (Listing::Impact, None) => return,
            (_, changed) => changed.unwrap_or_default().to_vec(),
        };
        let (listing, bookmarks) = (self.finder.listing.clone(), self.bookmarks.clone());
        self.workers.run(
            Lane::Listing,
            move || listing.list(lens, &bookmarks, &changed),
            move |app, listed| {
                app.finder.listed = Some(Arc::new(listed));
                app.search(rows);
            },
        );
    }

    pub(super) fn move_in_list(&mut self, rows: isize) {
        let Some(results) = &self.finder.results else { return };
        let (count, total) = (results.items.len(), results.total.min(MAX_ROWS));
        self.finder.cursor.step(rows, count);
        if self.finder.cursor.selected + FIRST_ROWS / 2 > count && count < total {
            self.search((count * 8).min(MAX_ROWS));
        }
        self.preview_item();
    }

    pub(super) fn accept_item(&mut self) {
        if self.finder.selected().is_some() {
            self.preview_item();
            self.focus_on(Pane::Tree);
        }
    }

    fn search(&mut self, rows: usize) {
        let query = Query::parse(self.finder.input.text());
        self.finder.mistake = query.as_ref().err().map(|error| error.to_string());
        let (Ok(query), Some(lens)) = (query, self.lens.clone()) else { return };
        let listed = self.finder.listed.clone();
        if listed.is_none() && self.finder.listing != Listing::Functions {
            return;
        }
        self.workers.run_cancellable(
            Lane::Search,
            move |is_cancelled| match listed {
                Some(listed) => Some(Results::sifted(&listed, query, rows)),
                None => Results::ranked(lens, query, rows, is_cancelled),
            },
            |app, results| results.into_iter().for_each(|results| app.show_results(results)),
        );
    }

    fn show_results(&mut self, results: Results) {
        let is_new_query = std::mem::take(&mut self.finder.is_unanswered);
        // While files are still being read, the top row is whatever is best so far.
        let kept = self.finder.selected().filter(|(lens, _)| {
            !is_new_query && (lens.snapshot.is_complete || self.finder.cursor.selected > 0)
        });
        match kept.map(|(lens, item)| lens.snapshot.name(item.function)) {
            Some(name) => {
                let function = results.lens.snapshot.find(&name);
                let row = results.items.iter().position(|item| Some(item.function) == function);
                let last_row = results.items.len().saturating_sub(1);
                self.finder.cursor.track(row.unwrap_or(self.finder.cursor.selected.min(last_row)));
            }
            None => self.finder.cursor = Cursor::default(),
        }
        self.finder.results = Some(results);
        let is_following = self.history.is_previewing() || self.tree.is_none();
        if (is_following || (is_new_query && self.focus == Pane::List))
            && self.indexing.at.is_none()
        {
            self.preview_item();
        }
    }

    fn preview_item(&mut self) {
        let question = self.finder.selected().map(|(lens, item)| {
            let name = |function| lens.snapshot.name(function);
            match &item.chain[..] {
                [] if self.finder.listing == Listing::Impact => {
                    Question::Calls { root: name(item.function), direction: Direction::Callers }
                }
                [] => Question::about(&lens.snapshot, item.function),
                chain => {
                    let through = chain.iter().copied().map(name).collect();
                    Question::Chain { start: name(item.function), through }
                }
            }
        });
        self.preview(question);
    }
}
