//! Standard output: colour and glyphs for a terminal, and neither for a pipe.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::num::NonZeroUsize;

use clap::ColorChoice;
use serde::Serialize;

use super::arguments::Format;
use crate::report::{Glyphs, Layout, OutputStyle};
use crate::text;

/// About a screenful.
const ROWS_ON_A_TERMINAL: usize = 30;

pub type Stdout = BufWriter<StdoutLock<'static>>;

pub fn stdout() -> Stdout {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

pub fn print_json(document: &impl Serialize) -> anyhow::Result<()> {
    let mut output = stdout();
    text::write_json(&mut output, document)?;
    writeln!(output)?;
    Ok(output.flush()?)
}

/// Whether a person is reading text, rather than a program.
pub fn is_on_screen(format: Format) -> bool {
    format == Format::Text && io::stdout().is_terminal()
}

pub fn style(format: Format, colour: ColorChoice, is_ascii: bool) -> OutputStyle {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    let has_colour = match colour {
        ColorChoice::Auto => {
            is_on_screen(format) && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
        }
        choice => choice == ColorChoice::Always,
    };
    let glyphs = match (is_on_screen(format), is_ascii) {
        (false, _) => &Glyphs::PLAIN,
        (true, true) => &Glyphs::ASCII,
        (true, false) => &Glyphs::UNICODE,
    };
    let layout = if format == Format::Vimgrep { Layout::Quickfix } else { Layout::Aligned };
    OutputStyle { layout, glyphs, has_colour }
}

/// How many rows of a ranked list to print, given the `--limit` if any.
pub fn row_limit(format: Format, limit: Option<NonZeroUsize>) -> usize {
    let default = if is_on_screen(format) { ROWS_ON_A_TERMINAL } else { usize::MAX };
    limit.map_or(default, NonZeroUsize::get)
}
