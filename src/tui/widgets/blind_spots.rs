//! An answer's blind spots: counted in its pane's border, and spelled out under its rows.
//!
//! They take only the lines that the rows leave free, so nothing moves when they arrive. A zoomed
//! pane makes room for them.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Spans, span, wrapped};
use crate::config::Action;
use crate::query::BlindSpot;
use crate::text::counted;
use crate::tui::context::Context;
use crate::tui::layout::split_rows;

/// Stands before each sentence.
const SIGN: &str = " ! ";

pub struct BlindSpots {
    lines: Vec<String>,
    count: usize,
    /// Where the rows and the sentences go.
    area: Rect,
    is_zoomed: bool,
}

impl BlindSpots {
    pub fn new(spots: &[BlindSpot], area: Rect, cx: &Context) -> BlindSpots {
        let room = usize::from(area.width).saturating_sub(SIGN.len());
        let mut lines = Vec::new();
        for spot in spots {
            let starts = std::iter::once(SIGN).chain(std::iter::repeat("   "));
            let sentence = spot.to_string();
            let parts = wrapped(&sentence, room, usize::MAX);
            lines.extend(starts.zip(parts).map(|(start, part)| format!("{start}{part}")));
        }
        BlindSpots { lines, count: spots.len(), area, is_zoomed: cx.screen.is_zoomed }
    }

    /// What is left for the answer's own rows.
    pub fn rows_area(&self) -> Rect {
        let reserved = if self.is_zoomed { usize::from(self.area.height) * 2 / 3 } else { 0 };
        split_rows(self.area, self.area.height - reserved.min(self.lines.len()) as u16).0
    }

    /// For the border: `2 blind spots`, and the key that shows them if they do not fit.
    pub fn label(&self, row_count: usize, cx: &Context) -> Spans {
        let mut words = counted(self.count, "blind spot");
        if !self.is_zoomed && usize::from(self.own_area(row_count).height) < self.lines.len() {
            words.extend(cx.key_name(Action::Zoom).map(|key| format!(" ({key})")));
        }
        Vec::from_iter((self.count > 0).then(|| span(words, cx.config.theme.doubtful)))
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, row_count: usize) {
        let area = self.own_area(row_count);
        for (index, (text, line)) in self.lines.iter().zip(area.rows()).enumerate() {
            let is_cut = index + 1 == usize::from(area.height) && index + 1 < self.lines.len();
            let text = if is_cut { &format!("{text}…") } else { text };
            canvas.line(line, &[span(text, canvas.theme.doubtful)]);
        }
    }

    fn own_area(&self, row_count: usize) -> Rect {
        let height = usize::from(self.area.height);
        let taken = row_count.min(self.rows_area().height.into());
        split_rows(self.area, taken.max(height.saturating_sub(self.lines.len())) as u16).1
    }
}
