//! One line of an answer: words, then marks in brackets, then a position.

use unicode_width::UnicodeWidthStr;

use crate::graph::{
    CallSite, Confidence, EdgeKind, Function, Graph, Location, Reason, Tags, Timing,
};
use crate::text;

#[derive(Clone, Debug, Default)]
pub struct Line {
    words: Vec<(Role, String)>,
    marks: Vec<(Role, String)>,
    /// With the column, in bytes from the start of the line.
    pub(super) position: Option<(Location, u16)>,
    /// The lines of source that `--context` prints under it.
    pub(super) quoted: Vec<Location>,
}

/// What some words are, which decides their colour. Colour never says more than the words do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Heading,
    Faint,
    /// The lines and arrows of a tree.
    Guide,
    Position,
    /// What the user asked for.
    Match,
    /// Dispatch, references, recursion, and calls that do not run at once.
    Indirect,
    Doubt,
}

impl Line {
    pub fn of(role: Role, words: &str) -> Line {
        Line::default().with(role, words)
    }

    pub fn indented() -> Line {
        Line::of(Role::Guide, "  ")
    }

    pub fn with(mut self, role: Role, words: &str) -> Line {
        if !words.is_empty() {
            self.words.push((role, text::clean(words).into_owned()));
        }
        self
    }

    pub fn name(self, function: Function<'_>) -> Line {
        self.name_as(Role::Plain, function)
    }

    /// The name as a command would take it, with the package set back.
    pub fn name_as(self, role: Role, function: Function<'_>) -> Line {
        if let Some(title) = function.title() {
            return self.with(role, title);
        }
        let package = function.qualified().strip_suffix(function.short()).unwrap_or_default();
        let line = self.with(Role::Faint, package).with(role, function.short());
        let line = line.with(Role::Faint, function.parameters());
        if function.is(Tags::EXTERNAL) { line.mark(Role::Faint, "external") } else { line }
    }

    /// The name, and where it is defined.
    pub fn definition(self, function: Function<'_>) -> Line {
        self.name(function).at(function.location())
    }

    pub fn mark(mut self, role: Role, words: &str) -> Line {
        self.marks.push((role, text::clean(words).into_owned()));
        self
    }

    pub fn mark_if(self, applies: bool, role: Role, words: &str) -> Line {
        if applies { self.mark(role, words) } else { self }
    }

    /// [`Line::row_marks`] for one site.
    pub fn edge_marks(
        self,
        graph: &Graph,
        kind: EdgeKind,
        confidence: Confidence,
        site: &CallSite,
    ) -> Line {
        self.row_marks(graph, kind, confidence, std::slice::from_ref(site))
    }

    /// Whatever sets the row for `sites` apart from an exact, written call that runs at once.
    pub fn row_marks(
        self,
        graph: &Graph,
        kind: EdgeKind,
        confidence: Confidence,
        sites: &[CallSite],
    ) -> Line {
        let (site, timing) = (&sites[0], Timing::label(sites));
        self.mark_if(kind != EdgeKind::Call, Role::Indirect, kind.name())
            .mark_if(timing.is_some(), Role::Indirect, timing.unwrap_or_default())
            .mark_if(confidence != Confidence::Exact, Role::Doubt, confidence.name())
            .mark_if(site.reason == Reason::Observed, Role::Indirect, "observed")
            .mark_if(site.reason == Reason::Operation, Role::Faint, graph.text(site.note))
    }

    pub fn at(self, location: Option<Location>) -> Line {
        Line { position: location.map(|location| (location, 0)), ..self }
    }

    pub fn at_site(self, site: &CallSite) -> Line {
        self.at_column(site.location, site.byte_column)
    }

    pub fn at_column(self, location: Location, byte_column: u16) -> Line {
        Line { position: Some((location, byte_column)), ..self }
    }

    pub fn quoting(self, lines: impl IntoIterator<Item = Location>) -> Line {
        let mut quoted = Vec::from_iter(lines);
        quoted.dedup();
        Line { quoted, ..self }
    }

    /// What stands under its start: the guides that go on, and spaces for the rest.
    pub(super) fn margin(&self) -> String {
        let end = self.words.iter().rposition(|it| it.0 == Role::Guide).map_or(0, |it| it + 1);
        let start = self.words[..end].iter().flat_map(|it| it.1.chars());
        let below = |glyph| match glyph {
            '├' | '│' => '│',
            '|' => '|',
            _ => ' ',
        };
        start.map(below).collect()
    }

    /// All but the position.
    pub(super) fn spans(&self) -> impl Iterator<Item = (Role, &str)> {
        let marks = self.marks.iter().enumerate().flat_map(|(index, (role, mark))| {
            [(Role::Faint, if index == 0 { " [" } else { ", " }), (*role, mark.as_str())]
        });
        let words = self.words.iter().map(|(role, words)| (*role, words.as_str()));
        words.chain(marks).chain(self.marks.first().map(|_| (Role::Faint, "]")))
    }

    /// The width of the spans, in cells.
    pub(super) fn width(&self) -> usize {
        self.spans().map(|(_, words)| words.width()).sum()
    }
}
