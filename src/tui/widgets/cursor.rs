//! The selected row of a list and how far the list is scrolled. Every list moves by the same keys.

use std::ops::Range;

use ratatui::layout::{Position, Rect};
use serde::{Deserialize, Serialize};

use crate::config::Action;

/// Rows kept in sight beyond the selected one.
const MARGIN: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub selected: usize,
    pub top: usize,
}

impl Cursor {
    pub fn step(&mut self, rows: isize, length: usize) {
        self.selected = self.selected.saturating_add_signed(rows).min(length.saturating_sub(1));
    }

    /// Moves by `rows`, and on to the nearest of `items` that the selection may rest on.
    pub fn step_to_stop<Item>(
        &mut self,
        rows: isize,
        items: &[Item],
        is_stop: impl Fn(&Item) -> bool,
    ) {
        self.step(rows, items.len());
        let (at, is_stop) = (self.selected, |&row: &usize| items.get(row).is_some_and(&is_stop));
        let (below, above) = ((at..items.len()).find(is_stop), (0..=at).rfind(is_stop));
        self.selected = if rows < 0 { above.or(below) } else { below.or(above) }.unwrap_or(at);
    }

    /// Scrolls as little as brings the selected row well into sight.
    pub fn follow(&mut self, length: usize, height: usize) {
        self.step(0, length);
        let margin = MARGIN.min(height.saturating_sub(1) / 3);
        self.top = (self.top.max((self.selected + margin + 1).saturating_sub(height)))
            .min(self.selected.saturating_sub(margin))
            .min(length.saturating_sub(height));
    }

    /// Selects a row that has moved, and keeps it on the same line of the screen.
    pub fn track(&mut self, row: usize) {
        self.top = row.saturating_sub(self.selected.saturating_sub(self.top));
        self.selected = row;
    }

    /// The row under `position`, in a list of `length` rows that is drawn in `area`.
    pub fn row_at(self, position: Position, area: Rect, length: usize) -> Option<usize> {
        let row = area.contains(position).then(|| self.top + usize::from(position.y - area.y));
        row.filter(|&row| row < length)
    }

    pub fn visible(self, length: usize, height: usize) -> Range<usize> {
        self.top.min(length)..(self.top + height).min(length)
    }
}

/// How many rows down `action` moves in a list that shows `height`, if it moves at all.
pub fn rows_moved(action: Action, height: usize) -> Option<isize> {
    let page = height.max(2) as isize;
    Some(match action {
        Action::MoveDown => 1,
        Action::MoveUp => -1,
        Action::HalfPageDown => page / 2,
        Action::HalfPageUp => -page / 2,
        Action::PageDown => page - 1,
        Action::PageUp => 1 - page,
        Action::MoveToLast => isize::MAX,
        Action::MoveToFirst => isize::MIN,
        _ => return None,
    })
}
