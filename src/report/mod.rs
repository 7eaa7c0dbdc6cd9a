//! Answers as text, for the commands and for the MCP server's tools.
//!
//! Each function here writes one kind of answer to a [`Page`], whose [`Layout`] suits the reader: a
//! person, an editor's quickfix list, or an agent with little room.

mod chains;
mod grep;
mod impact;
mod line;
mod lookup;
mod matches;
mod page;
mod style;
mod trace;
mod tree;
mod uses;

use std::io::{self, Write};

pub use chains::{chain_lines, no_path, paths};
pub use grep::hits;
pub use impact::impact;
pub use line::{Line, Role};
pub use lookup::{FailedLookup, Sought, look_up};
pub use matches::{matches, why_nowhere};
pub use page::{MAX_COMPACT_BYTES, Page};
pub use style::{Glyphs, Layout, OutputStyle};
pub use trace::trace;
pub use tree::{Guesses, outline};
pub use uses::uses;

use crate::graph::{Graph, Location};
use crate::query::{self, BlindSpot};
use crate::text::{self, grouped};

/// Writes to stderr. If that is closed there is nobody left to tell.
pub fn tell(message: &str) {
    let lines: Vec<_> = message.lines().map(text::clean).collect();
    let _ = writeln!(io::stderr(), "callscope: {}", lines.join("\n"));
}

pub fn tell_blind_spots(spots: &[BlindSpot]) {
    spots.iter().for_each(|spot| tell(&format!("blind spot: {}", text::clean(&spot.to_string()))));
}

/// `no callers`, or if there may be some that cannot be seen, `no callers found`.
pub fn none_of(things: &str, spots: &[BlindSpot]) -> String {
    format!("no {things}{}", if spots.is_empty() { "" } else { " found" })
}

/// A line that says that `count` rows were left out, if any were, and `how` to see them.
pub fn more(style: OutputStyle, count: usize, how: &str) -> Option<Line> {
    let words = format!("{} {} more{how}", style.glyphs.more, grouped(count));
    (count > 0).then(|| Line::indented().with(Role::Faint, &words))
}

/// `file:line`, safe to print.
pub fn position(graph: &Graph, location: Location) -> String {
    text::clean(&query::file_and_line(graph, location)).into_owned()
}

/// A share from 0 to 1, as `12.5%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}
