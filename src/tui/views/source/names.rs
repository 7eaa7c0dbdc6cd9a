//! The cursor that moves over the names in the source, and follows one.

use std::ops::Range;

use super::files::File;
use super::{SourceView, code, draw};
use crate::graph::Location;
use crate::query::{self, Cursor};
use crate::source::{Token, words};
use crate::tui::context::Context;
use crate::tui::layout::Pane;
use crate::tui::views::Request;
use crate::tui::views::tree::Question;
use crate::tui::widgets::canvas::MAX_SPAN_BYTES;

/// It is on the name that holds or follows the column, or else on the line's last.
#[derive(Clone, Copy)]
pub struct NameCursor {
    pub line: u32,
    byte_column: usize,
}

impl SourceView {
    /// `None` unless the pane has the focus, and a file to show.
    pub(super) fn cursor(&self, cx: &Context) -> Option<(NameCursor, &File)> {
        let subject = self.subject().filter(|_| cx.screen.has_focus(Pane::Source))?;
        let place = subject.place().filter(|_| subject.details_in_place_of_source().is_none())?;
        let file = self.files.get(&place.path)?;
        let own_name = file.source.as_ref().ok()?.line(place.line).find(subject.function().name());
        let byte_column =
            subject.site.map(|it| usize::from(it.byte_column)).or(own_name).unwrap_or(0);
        Some((self.moved_cursor.unwrap_or(NameCursor { line: place.line, byte_column }), file))
    }

    /// The line and the bytes of the name under the cursor.
    pub(super) fn name_under_cursor(&self, cx: &Context) -> Option<(u32, Range<usize>)> {
        let (NameCursor { line, byte_column }, file) = self.cursor(cx)?;
        let names = names(file, line);
        Some((line, names.iter().find(|it| it.end > byte_column).or(names.last())?.clone()))
    }

    /// Returns false if there is no cursor.
    pub(super) fn move_by_lines(&mut self, lines: isize, cx: &Context) -> bool {
        let Some((cursor, file)) = self.cursor(cx) else { return false };
        let last = file.source.as_ref().map_or(1, |it| it.line_count().max(1));
        let line = (cursor.line as usize).saturating_add_signed(lines).clamp(1, last as usize);
        self.move_to(NameCursor { line: line as u32, ..cursor }, cx);
        true
    }

    /// To the next name or the one before, on whichever line that is.
    pub(super) fn move_by_name(&mut self, is_forward: bool, cx: &Context) {
        /// A key does not search further, so that it is answered within a frame.
        const MAX_LINES: u32 = 500;
        let Some((cursor, file)) = self.cursor(cx) else { return };
        let here = (cursor.line, self.name_under_cursor(cx).map_or(0, |it| it.1.start));
        let starts = |line| names(file, line).into_iter().map(move |it| (line, it.start));
        let next = match is_forward {
            true => (cursor.line..cursor.line + MAX_LINES).flat_map(starts).find(|&it| it > here),
            false => (cursor.line.saturating_sub(MAX_LINES)..=cursor.line)
                .flat_map(starts)
                .rfind(|&it| it < here),
        };
        if let Some((line, byte_column)) = next {
            self.move_to(NameCursor { line, byte_column }, cx);
        }
    }

    pub(super) fn move_to_line(&mut self, line: u32, cx: &Context) {
        self.move_to(NameCursor { line, byte_column: 0 }, cx);
    }

    fn move_to(&mut self, cursor: NameCursor, cx: &Context) {
        self.moved_cursor = Some(cursor);
        let in_sight = code::rows_in_sight(self, draw::code_area(self, cx));
        if let Some(subject) = self.subject().filter(|_| !in_sight.is_empty()) {
            let row = subject.diff().row_of(cursor.line);
            self.scroll += row as isize - row.clamp(in_sight.start, in_sight.end - 1) as isize;
        }
    }

    /// Starts to look for what the name under the cursor means.
    pub(super) fn follow(&mut self, cx: &Context) -> Vec<Request> {
        let (Some((line, bytes)), Some((_, file))) = (self.name_under_cursor(cx), self.cursor(cx))
        else {
            return Request::say("no name is under the cursor");
        };
        let Some((subject, shown)) = self.subject().and_then(|it| Some((it, it.location()?)))
        else {
            return Request::say(
                "names are followed only in the tree; open the row for its callees",
            );
        };
        let text = file.source.as_ref().map_or("", |it| it.line(line));
        let name = text[bytes.clone()].to_owned();
        let snapshot = subject.selection.analysis.snapshot.clone();
        let cursor = Cursor::new(Location { line, ..shown }, text, bytes.start);
        self.following.start(&cx.jobs, move |cancel| {
            let found = query::follow(&snapshot, &cursor, cancel)?;
            Ok(found.map(|it| Question::about(&snapshot, it)).ok_or(name))
        });
        Vec::new()
    }

    pub(super) fn poll_following(&mut self) -> Vec<Request> {
        match self.following.take_answer() {
            Some(Ok(question)) => vec![Request::GoTo(question), Request::Focus(Pane::Source)],
            Some(Err(name)) => {
                Request::say(format!("`{name}` is a local, or is not declared in this tree"))
            }
            None => Vec::new(),
        }
    }
}

/// The bytes of each word of a line that is code, and no keyword or number.
fn names(file: &File, number: u32) -> Vec<Range<usize>> {
    let Ok(source) = &file.source else { return Vec::new() };
    let (line, start) = (source.line(number), source.line_range(number).start);
    let line = &line[..line.floor_char_boundary(MAX_SPAN_BYTES)];

    let is_code = |bytes: &Range<usize>| {
        let token = file.highlight.as_ref().map(|it| it.token_at(start + bytes.start));
        !matches!(token, Some(Token::Keyword | Token::Comment | Token::String))
    };
    words(line).filter(is_code).collect()
}
