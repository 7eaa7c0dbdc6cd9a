//! Writes the lines of an answer in some [`Layout`]. Nothing is held back, so an answer may be of
//! any length.
//!
//! All text passes through a [`Line`], which cleans it, so no name can act on the terminal.

use std::io::{self, Write};
use std::iter;
use std::path::PathBuf;

use super::{Layout, Line, OutputStyle, Role, more, position, tell_blind_spots};
use crate::graph::{Graph, Location};
use crate::query::BlindSpot;
use crate::source::RecentSources;
use crate::text::{self, counted};

/// Positions line up in a column no further right than this, so one long name cannot push all the
/// others off the screen.
const MAX_COLUMN: usize = 72;

/// Keeps a minified line from filling the screen.
const MAX_QUOTED_BYTES: usize = 200;

/// A compact answer ends at about this size, some 6,000 tokens, whatever its limit of rows.
pub const MAX_COMPACT_BYTES: usize = 24_000;
/// Of a row's lines of source, a compact answer quotes no more than these.
const MAX_COMPACT_QUOTES: usize = 3;

pub struct Page<'g, Output> {
    pub graph: &'g Graph,
    pub style: OutputStyle,
    output: Output,
    bytes_written: usize,
    /// The lines that a compact answer had no room for.
    lines_cut: usize,
    working_folder: PathBuf,
    has_context: bool,
    sources: RecentSources,
}

impl<'g, Output: Write> Page<'g, Output> {
    pub fn new(graph: &'g Graph, style: OutputStyle, output: Output) -> Self {
        let working_folder = std::env::current_dir().unwrap_or_default();
        let (bytes_written, lines_cut, has_context, sources) = Default::default();
        Page {
            graph,
            style,
            output,
            bytes_written,
            lines_cut,
            working_folder,
            has_context,
            sources,
        }
    }

    /// Whether the source that a line quotes is printed under it.
    pub fn with_context(self, has_context: bool) -> Self {
        Page { has_context, ..self }
    }

    /// Each paragraph has its own column of positions. `lines` is called once to find that column
    /// and again to write, which saves keeping them.
    pub fn paragraph<Lines>(&mut self, lines: impl Fn() -> Lines) -> io::Result<()>
    where
        Lines: IntoIterator<Item = Line>,
    {
        match self.style.layout {
            Layout::Aligned => self.write_paragraph(lines(), position_column(lines())),
            Layout::Quickfix => lines().into_iter().try_for_each(|it| self.write_entry(&it)),
            Layout::Compact { rows } => {
                // The first line is a heading, and does not count.
                let mut rest = lines().into_iter();
                let wanted = Vec::from_iter(rest.by_ref().take(1 + rows));
                self.compact_paragraph(&wanted, rest.count())
            }
        }
    }

    /// A paragraph under a heading.
    pub fn section<Lines>(&mut self, title: &str, lines: impl Fn() -> Lines) -> io::Result<()>
    where
        Lines: IntoIterator<Item = Line>,
    {
        self.paragraph(|| iter::once(Line::of(Role::Heading, title)).chain(lines()))
    }

    /// A paragraph of one line.
    pub fn note(&mut self, role: Role, words: &str) -> io::Result<()> {
        self.paragraph(|| [Line::of(role, words)])
    }

    /// Says how many of `noun` the filter took out, if any.
    pub fn hidden(&mut self, count: usize, noun: &str) -> io::Result<()> {
        match count {
            0 => Ok(()),
            _ => self.note(Role::Faint, &format!("{} hidden", counted(count, noun))),
        }
    }

    /// Ends an answer with the reasons why it may be short. They are never cut, and since a quickfix
    /// list has no place for them, they go to stderr beside one.
    pub fn blind_spots(&mut self, spots: &[BlindSpot]) -> io::Result<()> {
        if self.style.layout == Layout::Quickfix || spots.is_empty() {
            tell_blind_spots(spots);
            return Ok(());
        }
        let title = Line::of(Role::Heading, &counted(spots.len(), "blind spot"));
        let lines = spots.iter().map(|spot| Line::indented().with(Role::Doubt, &spot.to_string()));
        self.write_paragraph(iter::once(title).chain(lines), 0)
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        if self.lines_cut > 0 {
            let lines = counted(self.lines_cut, "more line");
            let words = format!("{lines} did not fit in one answer; narrow the question");
            self.write_paragraph([Line::of(Role::Doubt, &words)], 0)?;
        }
        Ok(self.output.flush()?)
    }

    fn write_paragraph(
        &mut self,
        lines: impl IntoIterator<Item = Line>,
        column: usize,
    ) -> io::Result<()> {
        if self.bytes_written > 0 {
            self.write(Role::Plain, "\n")?;
        }
        lines.into_iter().try_for_each(|line| self.write_line(&line, column))
    }

    /// Writes as many of the `wanted` lines as fit, and counts them with the `rest` otherwise.
    pub(super) fn compact_paragraph(&mut self, wanted: &[Line], rest: usize) -> io::Result<()> {
        let fits = |page: &Self, it: &Line| page.bytes_written + it.width() <= MAX_COMPACT_BYTES;
        for (index, line) in wanted.iter().enumerate() {
            if !fits(self, line) {
                self.lines_cut += wanted.len() - index + rest;
                return Ok(());
            }
            if index == 0 && self.bytes_written > 0 {
                self.write(Role::Plain, "\n")?;
            }
            self.write_line(line, 0)?;
        }
        more(self.style, rest, "; see `limit`").map_or(Ok(()), |line| self.write_line(&line, 0))
    }

    fn write_line(&mut self, line: &Line, column: usize) -> io::Result<()> {
        line.spans().try_for_each(|(role, words)| self.write(role, words))?;
        if let Some((location, _)) = line.position {
            write!(self.output, "{:1$}  ", "", column.saturating_sub(line.width()))?;
            self.write(Role::Position, &position(self.graph, location))?;
        }
        self.write(Role::Plain, "\n")?;
        if self.has_context { self.write_quotes(line) } else { Ok(()) }
    }

    fn write_quotes(&mut self, line: &Line) -> io::Result<()> {
        let limit = if self.style.is_for_agent() { MAX_COMPACT_QUOTES } else { usize::MAX };
        let ((shown, rest), margin) =
            (line.quoted.split_at(limit.min(line.quoted.len())), line.margin());
        let own_file = line.position.map(|it| it.0.file);
        for &location @ Location { file, line } in shown {
            let source = self.sources.get(self.graph.absolute_path(file), text::read_source);
            if source.line_count() > 0 {
                let code = source.line(line).trim();
                let end = if code.len() > MAX_QUOTED_BYTES { self.style.glyphs.more } else { "" };
                let code = text::clean(&code[..code.floor_char_boundary(MAX_QUOTED_BYTES)]);
                let place = if Some(file) == own_file {
                    line.to_string()
                } else {
                    position(self.graph, location)
                };
                let quote = format!("{margin}  {place}: {code}{end}");
                self.write(Role::Faint, &quote)?;
                self.write(Role::Plain, "\n")?;
            }
        }
        match rest.len() {
            0 => Ok(()),
            count => {
                self.write(Role::Faint, &format!("{margin}  and {}\n", counted(count, "more line")))
            }
        }
    }

    /// Only a line that has a position is an entry of a quickfix list. Its path opens from the
    /// working folder.
    fn write_entry(&mut self, line: &Line) -> io::Result<()> {
        let Some((location, byte_column)) = line.position else { return Ok(()) };
        let path = self.graph.absolute_path(location.file);
        let path = path.strip_prefix(&self.working_folder).unwrap_or(&path).to_string_lossy();
        let words: String = line.spans().map(|(_, words)| words).collect();
        let (row, column) = (location.line.max(1), u32::from(byte_column) + 1);
        writeln!(self.output, "{}:{row}:{column}:{words}", text::clean(&path))
    }

    fn write(&mut self, role: Role, words: &str) -> io::Result<()> {
        self.bytes_written += words.len();
        self.style.write(&mut self.output, role, words)
    }
}

/// The width of the widest line that has a position and is within [`MAX_COLUMN`].
fn position_column(lines: impl IntoIterator<Item = Line>) -> usize {
    let widths = lines.into_iter().filter(|line| line.position.is_some()).map(|line| line.width());
    let mut column = 0;
    for width in widths.filter(|&width| width <= MAX_COLUMN) {
        column = column.max(width);
        if column == MAX_COLUMN {
            break;
        }
    }
    column
}
