//! Colour and glyphs for a terminal, and neither for a pipe.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;

use clap::ColorChoice;
use clap::builder::styling::{AnsiColor, Style};

use super::Role;
use crate::cli::arguments::Format;

/// About a screenful.
const ROWS_ON_A_TERMINAL: usize = 30;

#[derive(Clone, Copy)]
pub struct OutputStyle {
    pub format: Format,
    /// Whether a person is reading text, rather than a program.
    pub is_on_screen: bool,
    pub glyphs: &'static Glyphs,
    has_colour: bool,
}

pub struct Glyphs {
    /// Before a row that has a sibling below, and before the rows under it.
    pub branch: [&'static str; 2],
    /// The same for a last sibling.
    pub last_branch: [&'static str; 2],
    pub arrow: &'static str,
    pub times: &'static str,
    pub more: &'static str,
}

const UNICODE: Glyphs = Glyphs {
    branch: ["├─ ", "│  "],
    last_branch: ["└─ ", "   "],
    arrow: "→ ",
    times: "×",
    more: "…",
};

const PLAIN: Glyphs =
    Glyphs { branch: ["  "; 2], last_branch: ["  "; 2], arrow: "-> ", times: "x", more: "..." };

const ASCII: Glyphs = Glyphs { branch: ["|- ", "|  "], last_branch: ["`- ", "   "], ..PLAIN };

impl OutputStyle {
    pub const PLAIN: OutputStyle = OutputStyle {
        format: Format::Text,
        is_on_screen: false,
        glyphs: &PLAIN,
        has_colour: false,
    };

    pub fn of_stdout(format: Format, colour: ColorChoice, is_ascii: bool) -> OutputStyle {
        let is_on_screen = format == Format::Text && io::stdout().is_terminal();
        let variable = |name| std::env::var_os(name).unwrap_or_default();
        let has_colour = match colour {
            ColorChoice::Auto => {
                is_on_screen && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
            }
            choice => choice == ColorChoice::Always,
        };
        let glyphs = match (is_on_screen, is_ascii) {
            (false, _) => &PLAIN,
            (true, true) => &ASCII,
            (true, false) => &UNICODE,
        };
        OutputStyle { format, is_on_screen, glyphs, has_colour }
    }

    /// How many rows of a ranked list to print, given the `--limit` if any.
    pub fn row_limit(self, limit: Option<NonZeroUsize>) -> usize {
        let default = if self.is_on_screen { ROWS_ON_A_TERMINAL } else { usize::MAX };
        limit.map_or(default, NonZeroUsize::get)
    }

    /// Uses the terminal's own palette, so that light and dark themes both work.
    pub(super) fn write(self, output: &mut impl Write, role: Role, words: &str) -> io::Result<()> {
        let style = match role {
            _ if !self.has_colour => Style::new(),
            Role::Plain => Style::new(),
            Role::Heading => Style::new().bold(),
            Role::Faint | Role::Guide => Style::new().dimmed(),
            Role::Position => AnsiColor::Cyan.on_default(),
            Role::Match => AnsiColor::Green.on_default().bold(),
            Role::Indirect => AnsiColor::Magenta.on_default(),
            Role::Doubt => AnsiColor::Yellow.on_default(),
        };
        write!(output, "{style}{words}{style:#}")
    }
}
