//! The list pane: a search of all functions, or the answer to a question, which the query filters.
//!
//! The rows on the screen stay until those of a newer query or graph have been found.

mod draw;
mod item;
mod listing;
mod rows;
mod start;

use std::sync::Arc;

use ratatui::layout::Position;

pub use listing::Listing;

use super::tree::Question;
use super::{Hint, Request, Selection, View};
use crate::config::Action;
use crate::graph::Direction;
use crate::query::{Exports, Recursion, Start};
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::layout::{Layout, Pane, Screen};
use crate::tui::widgets::blind_spots::BlindSpots;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::cursor::Cursor;
use crate::tui::widgets::line_input::{Edit, LineInput};
use item::{Item, Shortcut};
use listing::{Answer, Results};
use start::{History, Sources};

/// A few screens. The fewer rows a search keeps, the fewer names it has to score.
const FIRST_ROWS: usize = 200;
/// More are fetched as the selection nears the end, up to what a frame can take in.
const MAX_ROWS: usize = 100_000;

/// As many rows as fit above the tree and the source, on a screen of 24 lines.
const SHORT_FIRST_SCREEN: usize = 12;

pub struct ListView {
    list: List,
    /// The search of all functions, while an answer has its pane.
    saved_search: Option<List>,
    /// Whether the query takes the keys while the pane has the focus.
    is_query_open: bool,
    asking: Job<Answer>,
    searching: Job<anyhow::Result<Results>>,
    history: History,
    /// The rows that the first screen was made for.
    start_height: usize,
}

#[derive(Default)]
struct List {
    listing: Listing,
    input: LineInput,
    cursor: Cursor,
    /// All the items of a listing other than [`Listing::Functions`], once they are known.
    answer: Option<Arc<Answer>>,
    results: Option<Results>,
    /// The query has changed since the results were found.
    has_new_query: bool,
    /// Why the query cannot be used.
    query_error: Option<String>,
}

impl Default for ListView {
    fn default() -> ListView {
        let (list, asking, searching, history, start_height) = Default::default();
        ListView {
            list,
            saved_search: None,
            is_query_open: true,
            asking,
            searching,
            history,
            start_height,
        }
    }
}

impl View for ListView {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
        draw::draw(self, canvas, layout, cx);
    }

    fn step(&mut self, rows: isize, cx: &Context) -> Vec<Request> {
        let Some(results) = &self.list.results else { return Vec::new() };
        let (count, total) = (results.items.len(), results.total.min(MAX_ROWS));
        self.list.step(rows);
        if self.list.cursor.selected + FIRST_ROWS / 2 > count && count < total {
            self.search((count * 8).min(MAX_ROWS), cx);
        }
        vec![Request::Preview(self.question())]
    }

    fn page_height(&self, cx: &Context) -> usize {
        self.list.blind_spots(&cx.layout(), cx).rows_area().height.into()
    }

    fn act(&mut self, action: Action, cx: &Context) -> Vec<Request> {
        let (listing, remark) = match (action, &self.list.listing) {
            (Action::Accept | Action::Open, _) => return self.accept(cx),
            (Action::Bookmarks, _) => return self.show(Listing::Bookmarks, cx),
            (Action::Cycles, Listing::Cycles(Recursion::Direct)) => {
                (Listing::Cycles(Recursion::Indirect), "counting dispatch and references too")
            }
            (Action::Cycles, _) => (
                Listing::Cycles(Recursion::Direct),
                "direct calls only; again to count dispatch and references",
            ),
            (Action::Unused, Listing::Unused(Exports::Used)) => {
                (Listing::Unused(Exports::Ignored), "being exported does not count as a use")
            }
            (Action::Unused, _) => (
                Listing::Unused(Exports::Used),
                "exported functions count as used; again to list them",
            ),
            _ => return Vec::new(),
        };
        let mut requests = self.show(listing, cx);
        requests.extend(Request::say(remark));
        requests
    }

    /// A click selects a row, and a second one accepts it.
    fn click(&mut self, position: Position, cx: &Context) -> Vec<Request> {
        let cursor = self.list.cursor;
        let area = self.list.blind_spots(&cx.layout(), cx).rows_area();
        match cursor.row_at(position, area, self.list.items().len()) {
            Some(row) if row == cursor.selected && cx.screen.has_focus(Pane::List) => {
                self.accept(cx)
            }
            Some(row) => self.step(row as isize - cursor.selected as isize, cx),
            None => Vec::new(),
        }
    }

    fn is_typing(&self) -> bool {
        self.is_query_open
    }

    fn edit(&mut self, edit: Edit<'_>, cx: &Context) -> Vec<Request> {
        let before = self.list.input.text().to_owned();
        self.list.input.apply(edit);
        if self.list.input.text() != before {
            self.list.has_new_query = true;
            self.search(FIRST_ROWS, cx);
        }
        Vec::new()
    }

    fn poll(&mut self, cx: &Context) -> Vec<Request> {
        if self.history.poll() && self.is_at_start() {
            self.refresh(cx);
        }
        if let Some(answer) = self.asking.take_answer() {
            self.list.answer = Some(Arc::new(answer));
            self.search(self.list.rows_to_fetch(), cx);
        }
        let Some(results) = self.searching.take_answer() else { return Vec::new() };
        let results = match results {
            Ok(results) => results,
            Err(error) => {
                self.list.query_error = Some(error.to_string());
                return Vec::new();
            }
        };
        let is_new_query = self.list.has_new_query;
        self.list.set_results(results);
        vec![Request::ListChanged { is_new_query }]
    }

    fn before_frame(&mut self, cx: &Context) {
        if self.is_at_start() && cx.screen.focus == Pane::List {
            self.history.follow(cx);
            if self.start_height != start_height(cx) {
                self.refresh(cx);
            }
        }
        if !cx.layout().list.is_empty() {
            self.list.cursor.follow(self.list.items().len(), self.page_height(cx));
        }
    }

    /// To rank the ways in may take a second, which no frame should wait for.
    fn is_loading(&self) -> bool {
        let renews_first_screen = self.list.results.as_ref().is_some_and(|it| it.is_first_screen);
        self.searching.is_running() && (self.has_query() || !renews_first_screen)
    }
}

impl ListView {
    pub fn listing(&self) -> &Listing {
        &self.list.listing
    }

    /// Whether it shows anything other than the search of all functions.
    pub fn shows_answer(&self) -> bool {
        self.list.listing != Listing::Functions
    }

    /// Whether it has been asked a question, and has no answer yet.
    pub fn is_asking(&self) -> bool {
        self.shows_answer() && self.list.answer.is_none()
    }

    /// Whether it is to show the first screen.
    pub fn is_at_start(&self) -> bool {
        !self.shows_answer() && !self.has_query()
    }

    /// Whether it shows the first screen or waits for it, unless that is short anyway.
    pub fn wants_more_room(&self) -> bool {
        let is_long = |it: &Results| it.is_first_screen && it.items.len() > SHORT_FIRST_SCREEN;
        let is_other = |it: &Results| it.analysis.snapshot.is_complete && !is_long(it);
        self.is_at_start() && !self.list.results.as_ref().is_some_and(is_other)
    }

    pub fn has_query(&self) -> bool {
        !self.list.input.text().is_empty()
    }

    pub fn seeks_text(&self) -> bool {
        self.list.seeks_text()
    }

    /// Whether its rows are about to be replaced by those of a newer query.
    pub fn awaits_rows(&self) -> bool {
        (self.list.has_new_query || self.list.results.is_none()) && self.searching.is_running()
    }

    /// The tree to show for the selected item.
    pub fn question(&self) -> Option<Question> {
        let (results, item) = self.list.selected()?;
        let snapshot = &results.analysis.snapshot;
        let name = snapshot.name(item.function?);
        Some(match results.chain_from(item).map(|it| snapshot.name(it)).collect::<Vec<_>>() {
            through if !through.is_empty() => Question::Chain { start: name, through },
            _ if item.shows_callers => {
                Question::Calls { root: name, direction: Direction::Callers }
            }
            _ => Question::about(snapshot, item.function?),
        })
    }

    /// The selected item's line, while the tree is on that item.
    pub fn line_of(&self, selection: &Selection) -> Option<u32> {
        let (results, item) = self.list.selected().filter(|_| selection.link.is_none())?;
        let is_same = results.analysis.snapshot.name(item.function?) == selection.name();
        item.line.filter(|_| is_same)
    }

    pub fn hints(&self, cx: &Context) -> Vec<Hint> {
        use Action::*;
        let has_profile = cx.index.input.profile().is_some();
        match self.is_query_open {
            true => vec![
                (Accept, "explore"),
                if has_profile { (Flame, "flame") } else { (Packages, "packages") },
                (Interrupt, "quit"),
                (Palette, "actions"),
                (NextPane, "pane"),
            ],
            false => vec![(Accept, "explore"), (Search, "filter"), (Cancel, "close")],
        }
    }

    /// A search is for typing in, and an answer for moving in.
    pub fn gain_focus(&mut self) {
        self.is_query_open = !self.shows_answer();
    }

    pub fn open_query(&mut self) {
        self.is_query_open = true;
        self.list.input = LineInput::offering(self.list.input.text());
    }

    /// Lists the functions that match `query`, as if it had been typed.
    pub fn search_for(&mut self, query: &str, cx: &Context) -> Vec<Request> {
        self.leave_answer(cx);
        self.list.input = LineInput::default();
        self.open_query();
        let mut requests = self.edit(Edit::Insert(query), cx);
        requests.push(Request::Focus(Pane::List));
        requests
    }

    pub fn close_query(&mut self) {
        self.is_query_open = false;
    }

    /// Puts the search aside, and lists the answer to a question.
    pub fn show(&mut self, listing: Listing, cx: &Context) -> Vec<Request> {
        self.saved_search.get_or_insert(std::mem::take(&mut self.list));
        self.replace_list(List { listing, has_new_query: true, ..List::default() }, cx);
        vec![Request::Focus(Pane::List)]
    }

    /// Returns from an answer to the search, and stops the question if it is still running.
    pub fn leave_answer(&mut self, cx: &Context) {
        if let Some(search) = self.saved_search.take() {
            self.is_query_open = true;
            self.replace_list(search, cx);
        }
    }

    /// Asks the list's question again, of the current graph and filter.
    pub fn refresh(&mut self, cx: &Context) {
        let Some(analysis) = cx.index.current().cloned() else { return };
        match &self.list.listing {
            Listing::Functions => return self.search(self.list.rows_to_fetch(), cx),
            Listing::Impact if analysis.review.is_none() => return,
            _ => {}
        }
        let (listing, bookmarks) = (self.list.listing.clone(), cx.marks.bookmarks.clone());
        let ask = move |cancel: &_| listing.answer(analysis, &bookmarks, cancel);
        self.asking.start(&cx.jobs, ask);
    }

    fn replace_list(&mut self, list: List, cx: &Context) {
        self.list = list;
        self.asking.cancel();
        self.searching.cancel();
        self.refresh(cx);
    }

    fn accept(&mut self, cx: &Context) -> Vec<Request> {
        match (self.list.selected().and_then(|it| it.1.shortcut.clone()), self.question()) {
            (Some(Shortcut::Act(action)), _) => vec![Request::Act(action)],
            (Some(Shortcut::Show(listing)), _) => self.show(listing, cx),
            (Some(Shortcut::Review(since)), _) => vec![Request::ShowChanges(Some(since))],
            (None, None) => Vec::new(),
            (None, question) => vec![Request::Preview(question), Request::Focus(Pane::Tree)],
        }
    }

    fn search(&mut self, rows: usize, cx: &Context) {
        let start = Start::parse(self.list.input.text());
        self.list.query_error = start.as_ref().err().map(|error| error.to_string());
        let Ok(start) = start else { return };
        if let Some(answer) = self.list.answer.clone() {
            self.searching
                .start(&cx.jobs, move |_| Ok(Ok(Results::filtered(answer, start.terms(), rows))));
        } else if let Some(analysis) = cx.index.current().filter(|_| !self.shows_answer()).cloned()
        {
            self.start_height = start_height(cx);
            let sources = (self.is_at_start() && analysis.snapshot.is_complete).then(|| Sources {
                recent: self.history.recent.clone(),
                bookmarks: cx.marks.bookmarks.clone(),
                height: self.start_height,
            });
            self.searching.start(&cx.jobs, move |cancel| {
                let first = sources.map(|it| Results::first_screen(&analysis, it, cancel));
                let first = first.transpose()?.flatten();
                Ok(first.map_or_else(|| Results::found(analysis, start, rows, cancel), Ok))
            });
        }
    }
}

/// The rows that the first screen has when it is in use.
fn start_height(cx: &Context) -> usize {
    let screen = Screen { focus: Pane::List, is_at_start: true, overlay: None, ..cx.screen };
    screen.layout().list_rows().height.into()
}

impl List {
    /// Moves by `rows`, and on past a heading that leads nowhere.
    fn step(&mut self, rows: isize) {
        let items = self.results.as_ref().map_or(&[][..], |results| &results.items);
        self.cursor.step_to_stop(rows, items, Item::is_selectable);
    }

    fn items(&self) -> &[Item] {
        self.results.as_ref().map_or(&[], |results| &results.items)
    }

    fn seeks_text(&self) -> bool {
        self.input.text().split(' ').any(|it| it.starts_with("text:"))
    }

    fn blind_spots(&self, layout: &Layout, cx: &Context) -> BlindSpots {
        let spots = self.results.as_ref().map_or(&[][..], Results::blind_spots);
        BlindSpots::new(spots, layout.list_rows(), cx)
    }

    fn selected(&self) -> Option<(&Results, &Item)> {
        let results = self.results.as_ref()?;
        Some((results, results.items.get(self.cursor.selected)?))
    }

    fn rows_to_fetch(&self) -> usize {
        self.items().len().max(FIRST_ROWS)
    }

    /// The same function stays selected, unless the query is new.
    fn set_results(&mut self, results: Results) {
        let is_new_query = std::mem::take(&mut self.has_new_query);
        // While files are still being read, the top row is whatever is best so far.
        let kept = self.selected().filter(|(old, _)| {
            !is_new_query && (old.analysis.snapshot.is_complete || self.cursor.selected > 0)
        });
        let (items, selected) = (&results.items, self.cursor.selected);
        let row = match kept {
            Some((old, item)) => {
                let name = item.function.map(|it| old.analysis.snapshot.name(it));
                let function = name.and_then(|it| results.analysis.snapshot.find(&it));
                // A function may have several rows, one for each of its lines.
                let rows = (0..items.len()).filter(|&row| items[row].function == function);
                rows.min_by_key(|row| row.abs_diff(selected))
                    .unwrap_or(selected.min(items.len().saturating_sub(1)))
            }
            None => {
                self.cursor = Cursor::default();
                items.iter().position(|it| it.function.is_some()).unwrap_or(0)
            }
        };
        self.cursor.track(row);
        self.results = Some(results);
        self.step(0);
    }
}
