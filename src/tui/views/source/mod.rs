//! The source pane: what the selected function is, why it is in the tree, and its code.

mod code;
mod counts;
mod draw;
mod files;
mod names;

use std::path::PathBuf;

use super::tree::Question;
use super::{Hint, Request, Selection, View};
use crate::config::Action;
use crate::graph::{CallSite, Definition, Function, Graph, Location};
use crate::query::{DiffRow, FileDiff, Link};
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::layout::{Layout, Pane};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::{Effect, Outcome};
use crate::{query, text};
use counts::Counter;
use files::Files;
use names::NameCursor;
use ratatui::layout::Position;

const LINES_SCROLLED_BY_A_KEY: isize = 3;

#[derive(Default)]
pub struct SourceView {
    selection: Option<Selection>,
    /// Show the definition, even where there is a call site.
    prefers_definition: bool,
    /// Lines from where the pane would be on its own.
    scroll: isize,
    /// What `scroll` applies to: a qualified name, and which of its sites or lines is shown.
    scrolled: (String, Option<usize>, Option<u32>),
    /// Where the user has moved the cursor in that.
    moved_cursor: Option<NameCursor>,
    /// Gives the tree of the name that is followed, or else the name.
    following: Job<Result<Question, String>>,
    files: Files,
    counter: Counter,
}

/// The selection, and which of its places is shown.
#[derive(Clone, Copy)]
struct Subject<'a> {
    selection: &'a Selection,
    /// `None` if the definition is shown.
    site: Option<&'a CallSite>,
    /// Likewise, for the line that the list has chosen.
    line: Option<u32>,
}

/// A line in the tree or in a dependency.
struct Place<'a> {
    /// Absolute.
    path: PathBuf,
    line: u32,
    language: &'a str,
    /// As it is shown: `src/server.go:120`.
    label: String,
}

impl View for SourceView {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
        draw::draw(self, canvas, layout.source, cx);
    }

    fn step(&mut self, rows: isize, cx: &Context) -> Vec<Request> {
        if !self.move_by_lines(rows, cx) {
            self.scroll_by(rows, cx);
        }
        Vec::new()
    }

    fn click(&mut self, position: Position, cx: &Context) -> Vec<Request> {
        let area = draw::code_area(self, cx);
        let row = area.contains(position).then(|| usize::from(position.y - area.y));
        let row = row.and_then(|it| code::rows_in_sight(self, area).nth(it));
        if let Some(DiffRow::Kept(line) | DiffRow::Added(line)) =
            self.subject().zip(row).map(|(subject, row)| subject.diff().row(row))
        {
            self.move_to_line(line, cx);
        }
        Vec::new()
    }

    fn page_height(&self, cx: &Context) -> usize {
        draw::code_area(self, cx).height.into()
    }

    fn act(&mut self, action: Action, cx: &Context) -> Vec<Request> {
        match action {
            Action::ScrollSourceDown => self.scroll_by(LINES_SCROLLED_BY_A_KEY, cx),
            Action::ScrollSourceUp => self.scroll_by(-LINES_SCROLLED_BY_A_KEY, cx),
            Action::Open | Action::Close if cx.screen.has_focus(Pane::Source) => {
                self.move_by_name(action == Action::Open, cx);
            }
            Action::Accept => return self.follow(cx),
            Action::Edit => {
                return self.with_shown_line(cx, |file, line| Effect::Edit { file, line });
            }
            Action::CopyRow => return self.copy_name_and_line(),
            Action::ToggleDefinition => self.prefers_definition ^= true,
            Action::NextSite | Action::PreviousSite => self.prefers_definition = false,
            _ => {}
        }
        Vec::new()
    }

    fn poll(&mut self, _: &Context) -> Vec<Request> {
        self.files.poll();
        self.counter.poll();
        self.poll_following()
    }

    fn before_frame(&mut self, cx: &Context) {
        let Some(subject) = self.subject() else { return };
        let selection = subject.selection.clone();
        let places = [subject.place(), subject.definition()].into_iter().flatten();
        let wanted = places
            .filter(|_| subject.details_in_place_of_source().is_none())
            .map(|it| (it.path, it.language.to_owned()));
        self.files.load(wanted.collect(), &cx.jobs);
        self.counter.count(&selection, cx);
    }

    fn is_loading(&self) -> bool {
        self.files.is_reading()
    }
}

impl SourceView {
    /// Scrolling starts afresh if `selection` is another function or call site.
    pub fn show(&mut self, selection: Option<Selection>) {
        self.selection = selection;
        let Some(subject) = self.subject() else { return };
        let site_index = subject.site.map(|_| subject.selection.site_index);
        let shown = (subject.function().qualified().to_owned(), site_index, subject.line);
        if self.scrolled != shown {
            (self.scrolled, self.scroll, self.moved_cursor) = (shown, 0, None);
        }
    }

    /// The files may have changed.
    pub fn reread_files(&mut self) {
        self.files.expire();
    }

    pub fn hints(&self) -> Vec<Hint> {
        use Action::*;
        vec![
            (Open, "next name"),
            (Accept, "follow"),
            (Back, "back"),
            (Edit, "edit"),
            (Zoom, "zoom"),
        ]
    }

    pub fn is_following(&self) -> bool {
        self.following.is_running()
    }

    fn scroll_by(&mut self, rows: isize, cx: &Context) {
        let (least, most) = code::scroll_limits(self, draw::code_area(self, cx));
        self.scroll = self.scroll.saturating_add(rows).clamp(least, most);
    }

    /// Ends the explorer, with the line that is shown as its result.
    pub fn pick(&self, cx: &Context) -> Vec<Request> {
        self.with_shown_line(cx, |file, line| {
            let here = std::env::current_dir().unwrap_or_default();
            let file = file.strip_prefix(here).unwrap_or(&file);
            Effect::Quit(Outcome::Picked(format!("{}:{line}", file.display())))
        })
    }

    fn copy_name_and_line(&self) -> Vec<Request> {
        let Some(subject) = self.subject() else { return Vec::new() };
        let mut text = text::clean(subject.function().qualified()).into_owned();
        if let Some(place) = subject.place() {
            text = format!("{text}\t{}", text::clean(&place.label));
        }
        vec![Request::Say(format!("copied {text}")), Request::Effect(Effect::Copy(text))]
    }

    fn with_shown_line(
        &self,
        cx: &Context,
        effect: impl FnOnce(PathBuf, u32) -> Effect,
    ) -> Vec<Request> {
        let Some(subject) = self.subject() else { return Vec::new() };
        let Some(Place { path, line, .. }) = subject.place() else {
            return Request::say("its source is not in this tree");
        };
        vec![Request::Effect(effect(path, self.cursor(cx).map_or(line, |it| it.0.line)))]
    }

    fn subject(&self) -> Option<Subject<'_>> {
        let selection = self.selection.as_ref()?;
        let at_definition = Subject { selection, site: None, line: None };
        Some(match self.prefers_definition && at_definition.definition().is_some() {
            true => at_definition,
            false => Subject { selection, site: selection.site.as_ref(), line: selection.line },
        })
    }
}

impl<'a> Subject<'a> {
    fn graph(self) -> &'a Graph {
        self.selection.analysis.graph()
    }

    fn function(self) -> Function<'a> {
        self.selection.function()
    }

    /// The line to show.
    fn place(self) -> Option<Place<'a>> {
        self.location().map(|it| self.place_at(it)).or_else(|| self.definition())
    }

    /// That of the file to show. It is empty unless the file has a change under review.
    fn diff(self) -> &'a FileDiff {
        self.location().map_or(FileDiff::EMPTY, |it| self.selection.analysis.diff(it.file))
    }

    /// The row of the diff to show, where `line` is that of its [place](Subject::place).
    fn row(self, line: u32) -> usize {
        match self.selection.link {
            Some(Link::Removed { diff_row, .. }) if !self.is_definition() => diff_row as usize,
            _ => self.diff().row_of(line),
        }
    }

    fn is_definition(self) -> bool {
        self.site.is_none() && self.line.is_none()
    }

    fn definition(self) -> Option<Place<'a>> {
        let function = self.function();
        function.location().map(|it| self.place_at(it)).or_else(|| {
            let Definition { path, line, .. } = function.definition()?;
            Some(Place {
                path: path.into(),
                line,
                language: function.language(),
                label: format!("{path}:{line}"),
            })
        })
    }

    fn place_at(self, location: Location) -> Place<'a> {
        let graph = self.graph();
        Place {
            path: graph.absolute_path(location.file),
            line: location.line,
            language: graph.file_language(location.file),
            label: query::file_and_line(graph, location),
        }
    }

    /// The place to show, if its file is one of the graph's.
    fn location(self) -> Option<Location> {
        let own = self.function().location();
        let own = own.map(|it| Location { line: self.line.unwrap_or(it.line), ..it });
        self.site.map(|site| site.location).or(own)
    }

    /// The text to show where the graph came from a file that has no lines, such as a saved model.
    fn details_in_place_of_source(self) -> Option<&'a str> {
        let has_source = self.location().is_some_and(|it| self.graph().line_count(it.file) > 0);
        Some(self.function().details()).filter(|details| !has_source && !details.is_empty())
    }
}
