//! Rows as text, for the clipboard.

use std::fmt::Write;

use super::Row;
use super::draw::{INDENT, link_signs, text_in_place_of_name};
use crate::config::Theme;
use crate::query;
use crate::text::counted;
use crate::tui::Effect;
use crate::tui::views::Request;
use crate::tui::widgets::canvas::plain;
use crate::tui::widgets::labels;

/// Terminals silently drop a longer request to copy. This much is 100,000 bytes in base64.
const MAX_COPIED_BYTES: usize = 74_000;

pub fn rows<'t>(rows: impl ExactSizeIterator<Item = Row<'t>>) -> Vec<Request> {
    let (mut text, mut copied, all) = (String::new(), 0, rows.len());
    for line in rows.map(row_as_text) {
        if text.len() + line.len() > MAX_COPIED_BYTES {
            break;
        }
        let _ = writeln!(text, "{line}");
        copied += 1;
    }
    let message = match copied == all {
        true => format!("copied {}", counted(all, "row")),
        false => format!("copied the first {copied} of {all} rows, as many as a terminal takes"),
    };
    vec![Request::Say(message), Request::Effect(Effect::Copy(text))]
}

fn row_as_text(row: Row<'_>) -> String {
    let theme = Theme::default();
    let mut spans = if row.is_summary() { Vec::new() } else { link_signs(row, &theme) };
    match text_in_place_of_name(row, usize::MAX, &theme) {
        Some(text) => spans.push(text),
        None => {
            spans.extend([row.function().qualified(), row.function().parameters()].map(plain));
            spans.extend(labels::timing(row.sites(), &theme));
            let place =
                row.location().map(|it| query::file_and_line(row.tree.analysis.graph(), it));
            spans.extend(place.map(|place| plain(format!("  {place}"))));
        }
    }
    spans.iter().fold(" ".repeat(INDENT * row.depth()), |text, span| text + &span.content)
}
