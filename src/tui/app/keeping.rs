//! What leaves the explorer or outlasts it: copies, a picked line, bookmarks, the last position.

use std::fmt::Write;

use super::{App, Effect};
use crate::text::{self, counted};
use crate::tui::finder::Listing;
use crate::tui::snapshot::Name;
use crate::tui::tree::{Row, Tree};
use crate::tui::{Outcome, view};

/// Terminals drop a longer request to copy without a word. This much is 100,000 bytes in base64.
const MAX_COPIED_BYTES: usize = 74_000;

impl App {
    pub(super) fn copy_row(&mut self) {
        let Some(subject) = self.subject() else { return };
        let mut text = text::clean(subject.function().qualified()).into_owned();
        if let Some(location) = subject.location() {
            text = format!("{text}\t{}", text::clean(&view::place(subject.lens.graph(), location)));
        }
        self.say(format!("copied {text}"));
        self.ask_for(Effect::Copy(text));
    }

    pub(super) fn copy_tree(&mut self) {
        self.copy_rows(|tree| (0..tree.row_count()).map(|index| tree.row(index)).collect());
    }

    pub(super) fn copy_path(&mut self) {
        self.copy_rows(|tree| tree.selected().lineage());
    }

    pub(super) fn pick(&mut self) {
        let Some((file, line)) = self.file_and_line() else { return };
        let here = std::env::current_dir().unwrap_or_default();
        let file = file.strip_prefix(here).unwrap_or(&file);
        self.ask_for(Effect::Quit(Outcome::Picked(format!("{}:{line}", file.display()))));
    }

    pub(super) fn toggle_bookmark(&mut self) {
        let Some(subject) = self.subject() else { return };
        let (snapshot, function) = (subject.lens.snapshot.clone(), subject.id);
        let is_this = |name: &Name| snapshot.is_named(function, name);
        let is_new = !self.bookmarks.iter().any(is_this);
        let change = |bookmarks: &mut Vec<Name>| {
            bookmarks.retain(|name| !is_this(name));
            bookmarks.extend(is_new.then(|| snapshot.name(function)));
        };
        change(&mut self.bookmarks);
        self.say(if is_new { "bookmarked" } else { "bookmark forgotten" });
        match self.memory.as_ref().map(|memory| memory.change_bookmarks(change)) {
            Some(Ok(bookmarks)) => self.bookmarks = bookmarks,
            Some(Err(error)) => self.complain(&error),
            None => {}
        }
        if self.finder.listing == Listing::Bookmarks {
            self.refresh_list();
        }
    }

    pub(super) fn recall_bookmarks(&mut self) {
        match self.memory.as_ref().map(|memory| memory.bookmarks()) {
            Some(Ok(bookmarks)) => self.bookmarks = bookmarks,
            Some(Err(error)) => self.complain(&error),
            None => {}
        }
    }

    pub(super) fn recall_position(&mut self) {
        let Some(place) = self.memory.as_ref().and_then(|memory| memory.position()) else { return };
        let message = self.message.take();
        self.show_place(place);
        let is_shown = self.message.take().is_none();
        self.message = message;
        if is_shown && self.message.is_none() {
            self.say("the tree is as you left it");
        }
    }

    pub fn keep_position(&self) {
        if let (Some(memory), Some(tree)) = (&self.memory, &self.tree)
            && !self.history.is_untouched()
        {
            memory.keep_position(&tree.place());
        }
    }

    fn copy_rows(&mut self, rows_of: for<'t> fn(&'t Tree) -> Vec<Row<'t>>) {
        let Some(tree) = &self.tree else { return };
        let rows = rows_of(tree);
        let (mut text, mut copied) = (String::new(), 0);
        for &row in &rows {
            let line = view::row_as_text(row, tree);
            if text.len() + line.len() > MAX_COPIED_BYTES {
                break;
            }
            let _ = writeln!(text, "{line}");
            copied += 1;
        }
        let message = match rows.len() {
            all if all == copied => format!("copied {}", counted(all, "row")),
            all => format!("copied the first {copied} of {all} rows, as many as a terminal takes"),
        };
        self.say(message);
        self.ask_for(Effect::Copy(text));
    }
}
