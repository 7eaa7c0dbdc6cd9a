//! The source pane: what the selected function is, why it is in the tree, and its code.

mod code;
mod counts;
mod draw;
mod files;

use std::path::PathBuf;

use super::{Hint, Request, Selection, View};
use crate::config::Action;
use crate::graph::{CallSite, Function, Graph, Location};
use crate::tui::context::Context;
use crate::tui::layout::Layout;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::{Effect, Outcome};
use crate::{query, text};
use counts::Counter;
use files::Files;

const LINES_SCROLLED_BY_A_KEY: isize = 3;

#[derive(Default)]
pub struct SourceView {
    selection: Option<Selection>,
    /// Show the definition, even where there is a call site.
    prefers_definition: bool,
    /// Lines from where the pane would be on its own.
    scroll: isize,
    /// What `scroll` applies to: a qualified name, and which of its sites is shown.
    scrolled: (String, Option<usize>),
    files: Files,
    counter: Counter,
}

/// The selection, and which of its places is shown.
#[derive(Clone, Copy)]
struct Subject<'a> {
    selection: &'a Selection,
    /// `None` if the definition is shown.
    site: Option<&'a CallSite>,
}

impl View for SourceView {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
        draw::draw(self, canvas, layout.source, cx);
    }

    fn step(&mut self, rows: isize, cx: &Context) -> Vec<Request> {
        let (least, most) = code::scroll_limits(self, draw::code_area(self, cx));
        self.scroll = self.scroll.saturating_add(rows).clamp(least, most);
        Vec::new()
    }

    fn page_height(&self, cx: &Context) -> usize {
        draw::code_area(self, cx).height.into()
    }

    fn act(&mut self, action: Action, cx: &Context) -> Vec<Request> {
        match action {
            Action::ScrollSourceDown => return self.step(LINES_SCROLLED_BY_A_KEY, cx),
            Action::ScrollSourceUp => return self.step(-LINES_SCROLLED_BY_A_KEY, cx),
            Action::Edit => return self.with_shown_line(|file, line| Effect::Edit { file, line }),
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
        Vec::new()
    }

    fn before_frame(&mut self, cx: &Context) {
        let Some(subject) = self.subject() else { return };
        let (graph, selection) = (subject.graph(), subject.selection.clone());
        let locations = [subject.location(), subject.function().location()].into_iter().flatten();
        let wanted = locations
            .filter(|_| subject.details_in_place_of_source().is_none())
            .map(|it| (graph.absolute_path(it.file), graph.file_language(it.file).to_owned()));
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
        let shown = (subject.function().qualified().to_owned(), site_index);
        if self.scrolled != shown {
            (self.scrolled, self.scroll) = (shown, 0);
        }
    }

    /// The files may have changed.
    pub fn reread_files(&mut self) {
        self.files.expire();
    }

    pub fn hints(&self) -> Vec<Hint> {
        vec![(Action::MoveDown, "scroll"), (Action::Edit, "edit"), (Action::Zoom, "zoom")]
    }

    /// Ends the explorer, with the line that is shown as its result.
    pub fn pick(&self) -> Vec<Request> {
        self.with_shown_line(|file, line| {
            let here = std::env::current_dir().unwrap_or_default();
            let file = file.strip_prefix(here).unwrap_or(&file);
            Effect::Quit(Outcome::Picked(format!("{}:{line}", file.display())))
        })
    }

    fn copy_name_and_line(&self) -> Vec<Request> {
        let Some(subject) = self.subject() else { return Vec::new() };
        let mut text = text::clean(subject.function().qualified()).into_owned();
        if let Some(location) = subject.location() {
            let place = query::file_and_line(subject.graph(), location);
            text = format!("{text}\t{}", text::clean(&place));
        }
        vec![Request::Say(format!("copied {text}")), Request::Effect(Effect::Copy(text))]
    }

    fn with_shown_line(&self, effect: impl FnOnce(PathBuf, u32) -> Effect) -> Vec<Request> {
        let Some(subject) = self.subject() else { return Vec::new() };
        let Some(Location { file, line }) = subject.location() else {
            return Request::say("its source is not in this tree");
        };
        vec![Request::Effect(effect(subject.graph().absolute_path(file), line))]
    }

    fn subject(&self) -> Option<Subject<'_>> {
        let selection = self.selection.as_ref()?;
        let shows_definition = self.prefers_definition && selection.function().location().is_some();
        Some(Subject { selection, site: selection.site.as_ref().filter(|_| !shows_definition) })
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
    fn location(self) -> Option<Location> {
        self.site.map(|site| site.location).or(self.function().location())
    }

    /// The text to show where the graph came from a file that has no lines, such as a saved model.
    fn details_in_place_of_source(self) -> Option<&'a str> {
        let has_source = self.location().is_some_and(|it| self.graph().line_count(it.file) > 0);
        Some(self.function().details()).filter(|details| !has_source && !details.is_empty())
    }
}
