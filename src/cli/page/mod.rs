//! Writes an answer as aligned text, as an editor's quickfix list or as JSON. Nothing is held back
//! but a buffer, so an answer may be of any length.
//!
//! All text passes through a [`Line`], which cleans it, so no name can act on the terminal.

mod line;
mod style;

use std::io::{self, BufWriter, StdoutLock, Write};
use std::iter;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::Serialize;

pub use line::{Line, Role};
pub use style::OutputStyle;

use super::arguments::Format;
use super::tell;
use crate::graph::{FileId, Graph, Location};
use crate::query::{self, BlindSpot, Chain};
use crate::source::Source;
use crate::text::{self, counted, grouped};

/// Positions line up in a column no further right than this, so one long name cannot push all the
/// others off the screen.
const MAX_COLUMN: usize = 72;

/// Keeps a minified line from filling the screen.
const MAX_QUOTED_BYTES: usize = 200;
const FILES_KEPT: usize = 64;

pub type Stdout = BufWriter<StdoutLock<'static>>;

pub struct Page<'g, Output = Stdout> {
    graph: &'g Graph,
    style: OutputStyle,
    output: Output,
    is_empty: bool,
    working_folder: PathBuf,
    has_context: bool,
    /// The files that were quoted last, or `None` for one that cannot be read.
    sources: FxHashMap<FileId, Option<Source>>,
}

impl<'g, Output: Write> Page<'g, Output> {
    pub fn new(graph: &'g Graph, style: OutputStyle, output: Output) -> Self {
        let working_folder = std::env::current_dir().unwrap_or_default();
        let (has_context, sources) = Default::default();
        Page { graph, style, output, is_empty: true, working_folder, has_context, sources }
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
        if self.style.format == Format::Vimgrep {
            return lines().into_iter().try_for_each(|line| self.write_quickfix_entry(&line));
        }
        if !std::mem::take(&mut self.is_empty) {
            writeln!(self.output)?;
        }
        let column = position_column(lines());
        lines().into_iter().try_for_each(|line| self.write_line(&line, column))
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

    /// Ends an answer with the reasons why it may be short. A quickfix list has no place for them.
    pub fn blind_spots(&mut self, spots: &[BlindSpot]) -> io::Result<()> {
        if self.style.format == Format::Vimgrep || spots.is_empty() {
            tell_blind_spots(spots);
            return Ok(());
        }
        self.section(&counted(spots.len(), "blind spot"), || {
            spots.iter().map(|spot| Line::indented().with(Role::Doubt, &spot.to_string()))
        })
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        Ok(self.output.flush()?)
    }

    fn write_line(&mut self, line: &Line, column: usize) -> io::Result<()> {
        for (role, words) in line.spans() {
            self.style.write(&mut self.output, role, words)?;
        }
        if let Some((location, _)) = line.position {
            write!(self.output, "{:1$}  ", "", column.saturating_sub(line.width()))?;
            self.style.write(&mut self.output, Role::Position, &position(self.graph, location))?;
        }
        writeln!(self.output)?;
        let quoted = if self.has_context { &line.quoted[..] } else { &[] };
        quoted.iter().try_for_each(|&location| self.write_source(&line.margin(), location))
    }

    fn write_source(&mut self, margin: &str, Location { file, line }: Location) -> io::Result<()> {
        if self.sources.len() > FILES_KEPT {
            self.sources.clear();
        }
        let read = || Source::read(&self.graph.absolute_path(file), self.graph.file_language(file));
        let Some(source) = self.sources.entry(file).or_insert_with(|| read().ok()) else {
            return Ok(());
        };
        let code = source.line(line).trim();
        let code = code[..code.floor_char_boundary(MAX_QUOTED_BYTES)].replace('\t', " ");
        self.style.write(
            &mut self.output,
            Role::Faint,
            &format!("{margin}  {line}: {}", text::clean(&code)),
        )?;
        writeln!(self.output)
    }

    /// Only a line that has a position is an entry. Its path opens from the working folder.
    fn write_quickfix_entry(&mut self, line: &Line) -> io::Result<()> {
        let Some((location, byte_column)) = line.position else { return Ok(()) };
        let path = self.graph.absolute_path(location.file);
        let path = path.strip_prefix(&self.working_folder).unwrap_or(&path).to_string_lossy();
        let words: String = line.spans().map(|(_, words)| words).collect();
        let (row, column) = (location.line.max(1), u32::from(byte_column) + 1);
        writeln!(self.output, "{}:{row}:{column}:{words}", text::clean(&path))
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

pub fn tell_blind_spots(spots: &[BlindSpot]) {
    spots.iter().for_each(|spot| tell(&format!("blind spot: {}", text::clean(&spot.to_string()))));
}

/// `no callers`, or if there may be some that cannot be seen, `no callers found`.
pub fn none_of(things: &str, spots: &[BlindSpot]) -> String {
    format!("no {things}{}", if spots.is_empty() { "" } else { " found" })
}

pub fn stdout() -> Stdout {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

pub fn print_json(document: &impl Serialize) -> anyhow::Result<()> {
    let mut output = stdout();
    text::write_json(&mut output, document)?;
    writeln!(output)?;
    Ok(output.flush()?)
}

/// A line that says that `count` rows were left out, if any were, and `how` to see them.
pub fn more(style: OutputStyle, count: usize, how: &str) -> Option<Line> {
    let words = format!("{} {} more{how}", style.glyphs.more, grouped(count));
    (count > 0).then(|| Line::indented().with(Role::Faint, &words))
}

/// The start where it is defined, then each callee where it is called.
pub fn chain_lines(graph: &Graph, style: OutputStyle, chain: &Chain) -> impl Iterator<Item = Line> {
    let arrivals = iter::once(chain.start).chain(chain.steps.iter().map(|step| step.callee));
    let steps = chain.steps.iter().zip(arrivals).map(move |(step, arrival)| {
        let callee = graph.function(step.callee);
        let line = Line::indented().with(Role::Guide, style.glyphs.arrow).name(callee);
        let switch = format!("from another variant {}", graph.function(step.caller).condition());
        line.edge_marks(graph, step.site.kind, step.site.confidence, &step.site)
            .mark_if(step.caller != arrival, Role::Doubt, switch.trim_end())
            .at_site(&step.site)
            .quoting([step.site.location])
    });
    iter::once(Line::indented().definition(graph.function(chain.start))).chain(steps)
}

/// `file:line`, safe to print.
pub fn position(graph: &Graph, location: Location) -> String {
    text::clean(&query::file_and_line(graph, location)).into_owned()
}

/// A share from 0 to 1, as `12.5%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}
