//! Where the panes of a level lie.

use ratatui::layout::Rect;

use super::browser::{Browser, Focus};
use crate::tui::layout::{inside, split_columns, split_rows};

/// Below this width the parts and the arrows take turns.
const NARROW: u16 = 64;
/// Below this height the banner gives its line to the rows.
const LOW: u16 = 6;
/// A border, and one line that says that there are no arrows.
const MIN_PANE_HEIGHT: usize = 3;

/// A pane that is not shown has no area.
pub struct Panes {
    pub banner: Rect,
    pub parts: Rect,
    pub callers: Rect,
    pub callees: Rect,
}

impl Panes {
    pub fn new(chart: Rect, browser: &Browser) -> Panes {
        let (banner, body) = split_banner(chart);
        let arrows_width = match browser.focus {
            _ if body.width >= NARROW => (body.width / 2).min((body.width * 3 / 10).max(38)),
            Focus::Parts => 0,
            Focus::Arrows(_) => body.width,
        };
        let (parts, arrows) = split_columns(body, body.width - arrows_width);

        // Each pane of arrows has half the height, and whatever the other does not need.
        let height = usize::from(arrows.height);
        let need = |focus| (browser.row_count(focus) + 2).max(MIN_PANE_HEIGHT);
        let callers_height = match browser.focus {
            Focus::CALLERS if height < 2 * MIN_PANE_HEIGHT => height,
            _ if height < 2 * MIN_PANE_HEIGHT => 0,
            _ => need(Focus::CALLERS).min(height - need(Focus::CALLEES).min(height.div_ceil(2))),
        };
        let (callers, callees) = split_rows(arrows, callers_height as u16);
        Panes { banner, parts, callers, callees }
    }

    /// How many parts `chart` has lines for.
    pub fn height_for_parts(chart: Rect) -> usize {
        split_heading(split_banner(chart).1).1.height.into()
    }

    /// The line that names the columns of the parts.
    pub fn heading(&self) -> Rect {
        split_heading(self.parts).0
    }

    pub fn rows(&self, focus: Focus) -> Rect {
        match focus {
            Focus::Parts => split_heading(self.parts).1,
            Focus::CALLERS => inside(self.callers),
            Focus::CALLEES => inside(self.callees),
        }
    }
}

fn split_banner(chart: Rect) -> (Rect, Rect) {
    split_rows(chart, u16::from(chart.height >= LOW))
}

fn split_heading(pane: Rect) -> (Rect, Rect) {
    let area = inside(pane);
    split_rows(area, u16::from(area.height > 1))
}
