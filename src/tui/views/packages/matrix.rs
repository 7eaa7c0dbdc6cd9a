//! The dependency matrix beside the parts of a level. A cell counts the calls from its row to its
//! column, so those left of the diagonal lead upward.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::browser::Browser;
use super::labels::{Label, brief};
use crate::graph::Direction;
use crate::query::packages::{LevelArrow, Part};
use crate::tui::widgets::canvas::{Canvas, Spans, plain, span};

/// What the names of the parts keep for themselves.
const LIST_WIDTH: usize = 42;
/// From a sign and a brief count, to a name that can be read whole.
const MIN_CELL_WIDTH: usize = 6;
const MAX_CELL_WIDTH: usize = 12;
/// Fewer columns than this say little of a level that has more.
const MIN_COLUMNS: usize = 6;

pub struct Matrix<'b> {
    browser: &'b Browser,
    /// The parts that something in the level calls, or the busiest of them. Empty if there is no room.
    columns: Vec<&'b Part>,
    cell_width: usize,
}

impl<'b> Matrix<'b> {
    /// `width` is that of the names and the matrix together.
    pub fn new(browser: &'b Browser, width: u16) -> Matrix<'b> {
        let room = usize::from(width).saturating_sub(LIST_WIDTH + 1);
        let shown = browser.shown.iter().map(|&index| &browser.level.parts[index]);
        let mut columns = Vec::from_iter(shown.filter(|part| part.is_called_in_level));
        let count = room / MIN_CELL_WIDTH;
        if count < columns.len() {
            let mut ranks = Vec::from_iter(columns.iter().map(|part| part.rank));
            let first_left_out = *ranks.select_nth_unstable(count).1;
            columns.retain(|part| count >= MIN_COLUMNS && part.rank < first_left_out);
        }
        let cell_width = (room / columns.len().max(1)).min(MAX_CELL_WIDTH);
        Matrix { browser, columns, cell_width }
    }

    pub fn width(&self) -> u16 {
        (self.columns.len() * self.cell_width + usize::from(!self.columns.is_empty())) as u16
    }

    pub fn draw_heading(&self, canvas: &mut Canvas<'_>, line: Rect) {
        let (tree, level) = (&self.browser.tree, self.browser.level.node);
        let name = |part: &&Part| {
            let label = Label::new(tree, part.node, level);
            span(label.heading(self.cell_width - 1), canvas.theme.faint)
        };
        let cells = self.columns.iter().map(name).collect();
        self.draw_cells(cells, canvas, line);
    }

    pub fn draw_row(&self, part: &Part, canvas: &mut Canvas<'_>, line: Rect) {
        let theme = canvas.theme;
        let blank = |it: &&Part| span(if it.node == part.node { "\\" } else { "·" }, theme.faint);
        let mut cells = Vec::from_iter(self.columns.iter().map(blank));
        for &LevelArrow { far_end, weight, is_upward, .. } in part.arrows(Direction::Callees) {
            if let Some(column) = self.columns.iter().position(|it| it.node == far_end) {
                let count = brief(weight.sites());
                cells[column] = match (weight.is_doubtful(), is_upward) {
                    (true, _) => span(format!("~{count}"), theme.doubtful),
                    (false, true) => span(format!("↑{count}"), theme.changed),
                    (false, false) => plain(count),
                };
            }
        }
        self.draw_cells(cells, canvas, line);
    }

    fn draw_cells(&self, cells: Spans, canvas: &mut Canvas<'_>, line: Rect) {
        let aligned = |cell: Span<'static>| {
            let padding = " ".repeat((self.cell_width - 1).saturating_sub(cell.width()));
            [plain(padding), cell, plain(" ")]
        };
        let rule = span("│", canvas.theme.faint);
        canvas.line(
            line,
            &Vec::from_iter([rule].into_iter().chain(cells.into_iter().flat_map(aligned))),
        );
    }
}
