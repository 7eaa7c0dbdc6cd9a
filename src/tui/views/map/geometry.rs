//! Where the map's columns lie. Each gets the width that its names need, as far as there is room.

use ratatui::layout::Rect;

use super::columns::Map;
use crate::graph::Direction;
use crate::tui::layout;
use crate::tui::widgets::labels;

/// The wires run in the gaps between the columns.
pub const GAP: u16 = 3;
/// Beside a name: the selection's marker, a sign and a space.
const PADDING: usize = 4;
const BADGE_WIDTH: usize = 2;
const MIN_WIDTH: usize = 12;
const MAX_WIDTH: usize = 40;
/// A second level needs this much on each side, or it would name nobody.
const MIN_OUTER_WIDTH: u16 = 20;

pub struct Geometry {
    pub callers: Rect,
    pub centre: Rect,
    pub callees: Rect,
    /// For the callers' callers and the callees' callees. Empty if there is no room.
    pub outer_callers: Rect,
    pub outer_callees: Rect,
}

impl Geometry {
    pub fn of(map: &Map, pane: Rect) -> Geometry {
        let area = layout::inside(pane);
        let room = area.width.saturating_sub(2 * GAP);
        let need = |width: usize| (width + PADDING).clamp(MIN_WIDTH, MAX_WIDTH) as u16;
        let sides = [Direction::Callers, Direction::Callees].map(|it| map.side(it));
        let [left, right] = sides.map(|side| need(side.width));
        // The title names the centre too, so that gives way first.
        let centre = need(labels::name_width(map.analysis.function(map.centre)) + BADGE_WIDTH);
        let centre = centre.min(room.saturating_sub(left + right).max(room / 5));
        let room = room - centre;
        let left = left.min(room.saturating_sub(right).max(room / 2));
        let right = right.min(room - left);

        let spare = room - left - right;
        let outer_left = match sides.map(|side| side.lines.is_empty()) {
            [true, false] => 0,
            [false, true] => spare,
            _ => spare / 2,
        };
        let has_outer = outer_left.max(spare - outer_left) >= MIN_OUTER_WIDTH;
        let gap = if room == 0 { 0 } else { GAP };
        let column = |x, width| Rect { x, width, ..area };
        let callers = column(area.x + if has_outer { outer_left } else { spare / 2 }, left);
        let centre = column(callers.right() + gap, centre);
        let callees = column(centre.right() + gap, right);
        let outer = |x, width| if has_outer { column(x, width) } else { Rect::default() };
        let outer_callees = outer(callees.right(), spare - outer_left);
        Geometry {
            callers,
            centre,
            callees,
            outer_callers: outer(area.x, outer_left),
            outer_callees,
        }
    }

    /// A side's own column, and that of its second level.
    pub fn side(&self, direction: Direction) -> (Rect, Rect) {
        match direction {
            Direction::Callers => (self.callers, self.outer_callers),
            Direction::Callees => (self.callees, self.outer_callees),
        }
    }
}
