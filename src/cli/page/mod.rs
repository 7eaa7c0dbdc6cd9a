//! An answer as lines, written as aligned text or as an editor's quickfix list.
//!
//! All text passes through a [`Line`], which cleans it, so no name can act on the terminal.

mod line;
mod look;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

pub use line::{Line, Role};
pub use look::Look;

use super::arguments::Format;
use crate::graph::{Graph, Location};
use crate::query::Chain;
use crate::text::{self, grouped};

/// Positions line up in a column no further right than this, so one long name cannot push all the
/// others off the screen.
const MAX_COLUMN: usize = 72;

pub struct Page<'g> {
    graph: &'g Graph,
    look: Look,
    lines: Vec<Line>,
}

impl<'g> Page<'g> {
    pub fn new(graph: &'g Graph, look: Look) -> Page<'g> {
        Page { graph, look, lines: Vec::new() }
    }

    pub fn push(&mut self, line: Line) {
        self.lines.push(line);
    }

    /// Starts a paragraph. Each has its own column of positions.
    pub fn paragraph(&mut self, first: Line) {
        if !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
        self.lines.push(first);
    }

    pub fn heading(&mut self, title: &str) {
        self.paragraph(Line::of(Role::Heading, title));
    }

    /// Says that `count` rows were left out, if any were, and `how` to see them.
    pub fn more(&mut self, count: usize, how: &str) {
        if count > 0 {
            let words = format!("{} {} more{how}", self.look.glyphs.more, grouped(count));
            self.push(Line::indented().with(Role::Faint, &words));
        }
    }

    /// The start where it is defined, then each callee where it is called.
    pub fn chain(&mut self, chain: &Chain) {
        let graph = self.graph;
        self.push(Line::indented().definition(graph.function(chain.start)));
        let mut previous = chain.start;
        for step in &chain.steps {
            let callee = graph.function(step.callee);
            let mut line = Line::indented().with(Role::Guide, self.look.glyphs.arrow).name(callee);
            line = line.edge_marks(graph, step.site.kind, step.site.confidence, &step.site);
            if step.caller != previous {
                let condition = graph.function(step.caller).condition();
                line =
                    line.mark(Role::Doubt, format!("from another variant {condition}").trim_end());
            }
            self.push(line.at_site(&step.site));
            previous = step.callee;
        }
    }

    pub fn print(&self) -> anyhow::Result<()> {
        let mut output = BufWriter::new(io::stdout().lock());
        self.write(&mut output)?;
        Ok(output.flush()?)
    }

    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        match self.look.format {
            Format::Vimgrep => self.write_quickfix_list(output),
            _ => self.write_text(output),
        }
    }

    fn write_text(&self, output: &mut dyn Write) -> io::Result<()> {
        for paragraph in self.lines.split_inclusive(Line::is_blank) {
            let widths = paragraph.iter().filter(|line| line.position.is_some()).map(Line::width);
            let column = widths.filter(|&width| width <= MAX_COLUMN).max().unwrap_or(0);
            for line in paragraph {
                for (role, words) in line.spans() {
                    self.look.write(output, role, words)?;
                }
                if let Some((location, _)) = line.position {
                    write!(output, "{:1$}  ", "", column.saturating_sub(line.width()))?;
                    self.look.write(output, Role::Position, &position(self.graph, location))?;
                }
                writeln!(output)?;
            }
        }
        Ok(())
    }

    /// The lines that have a position, with paths that an editor in the working folder can open.
    fn write_quickfix_list(&self, output: &mut dyn Write) -> io::Result<()> {
        let working_folder = std::env::current_dir().unwrap_or_else(|_| PathBuf::new());
        for line in &self.lines {
            let Some((location, byte_column)) = line.position else { continue };
            let path = self.graph.absolute_path(location.file);
            let path = path.strip_prefix(&working_folder).unwrap_or(&path).to_string_lossy();
            let words: String = line.spans().map(|(_, words)| words).collect();
            let (row, column) = (location.line.max(1), u32::from(byte_column) + 1);
            writeln!(output, "{}:{row}:{column}:{words}", text::clean(&path))?;
        }
        Ok(())
    }
}

/// `file:line` from the root, or the file alone if it has no lines.
pub fn position(graph: &Graph, location: Location) -> String {
    let path = text::clean(graph.path(location.file));
    match location.line {
        0 => path.into_owned(),
        line => format!("{path}:{line}"),
    }
}

/// A share from 0 to 1, as `12.5%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}
