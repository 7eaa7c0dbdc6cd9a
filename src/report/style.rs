//! How an answer looks: its layout, its glyphs and its colours.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::Role;

#[derive(Clone, Copy)]
pub struct OutputStyle {
    pub layout: Layout,
    pub glyphs: &'static Glyphs,
    pub has_colour: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// The positions of each paragraph stand in one column.
    Aligned,
    /// `file:line:column:text`, for an editor.
    Quickfix,
    /// For an agent, which pays for each space. A list is cut after so many rows, and says so.
    Compact { rows: usize },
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

impl Glyphs {
    pub const UNICODE: Glyphs = Glyphs {
        branch: ["├─ ", "│  "],
        last_branch: ["└─ ", "   "],
        arrow: "→ ",
        times: "×",
        more: "…",
    };

    pub const PLAIN: Glyphs =
        Glyphs { branch: ["  "; 2], last_branch: ["  "; 2], arrow: "-> ", times: "x", more: "..." };

    pub const ASCII: Glyphs =
        Glyphs { branch: ["|- ", "|  "], last_branch: ["`- ", "   "], ..Glyphs::PLAIN };
}

impl OutputStyle {
    pub const PLAIN: OutputStyle =
        OutputStyle { layout: Layout::Aligned, glyphs: &Glyphs::PLAIN, has_colour: false };

    pub(super) fn is_for_agent(self) -> bool {
        matches!(self.layout, Layout::Compact { .. })
    }

    /// An option as the reader would give it: a command's flag, or a tool's argument.
    pub(super) fn option(self, name: &str) -> String {
        if self.is_for_agent() {
            format!("`{}`", name.replace('-', "_"))
        } else {
            format!("--{name}")
        }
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
