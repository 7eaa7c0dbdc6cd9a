//! Where the user is in a tree of packages: a level, its selected part, an arrow of that part, and
//! perhaps the calls behind the arrow.

use std::sync::Arc;

use ratatui::layout::{Position, Rect};

use super::calls::{CallList, CallPlace};
use super::panes::Panes;
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::Direction;
use crate::query::packages::{Calls, Level, LevelArrow, NodeId, NodeName, PackageTree, Part};
use crate::tui::widgets::cursor::Cursor;

/// In a window with room for fewer, scrolling shows more than folding would.
const MIN_FOLDED_LINES: usize = 8;

pub struct Browser {
    pub tree: Arc<PackageTree>,
    pub level: Level,
    /// The indexes of the parts that have a line. If some have none, one more line stands for them.
    pub shown: Vec<usize>,
    pub focus: Focus,
    pub calls: Option<CallList>,
    /// Whether only the busiest parts are shown, when not all fit.
    is_folded: bool,
    /// The height that `shown` was chosen for.
    height: Option<usize>,
    /// By [`Focus::index`].
    cursors: [Cursor; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Parts,
    Arrows(Direction),
}

impl Focus {
    pub const CALLERS: Focus = Focus::Arrows(Direction::Callers);
    pub const CALLEES: Focus = Focus::Arrows(Direction::Callees);
    const ALL: [Focus; 3] = [Focus::Parts, Focus::CALLERS, Focus::CALLEES];

    fn index(self) -> usize {
        match self {
            Focus::Parts => 0,
            Focus::Arrows(Direction::Callers) => 1,
            Focus::Arrows(Direction::Callees) => 2,
        }
    }
}

/// A browser's position in names, which hold in another tree.
pub struct Place {
    level: NodeName,
    part: Option<NodeName>,
    is_folded: bool,
    focus: Focus,
    far_end: Option<NodeName>,
    call: Option<CallPlace>,
    cursors: [Cursor; 3],
}

impl Browser {
    /// Shows the parts of `node`, and selects the first that holds `selected` or lies in it. By default
    /// that is the package that most others depend on.
    pub fn new(
        tree: Arc<PackageTree>,
        node: NodeId,
        selected: Option<NodeId>,
        cancel: &CancelToken,
    ) -> Cancellable<Browser> {
        let level = Level::new(&tree, node, cancel)?;
        let selected =
            selected.or(level.most_depended_on.first().copied().filter(|_| node == NodeId::ROOT));
        let overlaps = |a, b| tree.contains(a, b) || tree.contains(b, a);
        let wanted =
            selected.and_then(|it| level.parts.iter().position(|part| overlaps(part.node, it)));
        let mut cursors = [Cursor::default(); 3];
        cursors[Focus::Parts.index()].selected = wanted.unwrap_or(0);
        let shown = Vec::from_iter(0..level.parts.len());
        let (focus, calls, is_folded, height) = (Focus::Parts, None, true, None);
        Ok(Browser { tree, level, shown, focus, calls, is_folded, height, cursors })
    }

    /// Selects `node`, in whichever level shows it.
    pub fn around(
        tree: Arc<PackageTree>,
        node: NodeId,
        cancel: &CancelToken,
    ) -> Cancellable<Browser> {
        let level = tree.level_around(node);
        Browser::new(tree, level, Some(node), cancel)
    }

    /// Goes as far towards `place` as `tree` allows.
    pub fn at(tree: Arc<PackageTree>, place: &Place, cancel: &CancelToken) -> Cancellable<Browser> {
        let find = |name: &Option<NodeName>| tree.find(name.as_ref()?);
        let (part, far_end) = (find(&place.part), find(&place.far_end));
        let level = part.map(|part| tree.level_around(part)).or_else(|| tree.find(&place.level));
        let mut browser = Browser::new(tree, level.unwrap_or(NodeId::ROOT), part, cancel)?;
        browser.is_folded = place.is_folded;
        browser.keep_line(Focus::Parts, browser.cursor(Focus::Parts).selected, place);

        let Focus::Arrows(direction) = place.focus else { return Ok(browser) };
        let arrow = browser.arrows(direction).iter().position(|it| Some(it.far_end) == far_end);
        let Some(arrow) = arrow.filter(|_| part.is_some()) else { return Ok(browser) };
        browser.focus = place.focus;
        browser.keep_line(place.focus, arrow, place);

        if let Some((call, ends)) = place.call.as_ref().zip(browser.arrow_ends()) {
            let calls = Calls::new(&browser.tree, ends, cancel)?;
            browser.calls = Some(CallList::at(browser.tree.clone(), calls, call));
        }
        Ok(browser)
    }

    /// Selects `row`, on the line of the screen where `place` had its selection.
    fn keep_line(&mut self, focus: Focus, row: usize, place: &Place) {
        self.cursors[focus.index()] = place.cursors[focus.index()];
        self.cursors[focus.index()].track(row);
    }

    pub fn place(&self) -> Place {
        Place {
            level: self.tree.stable_name(self.level.node),
            part: self.part().map(|part| self.tree.stable_name(part.node)),
            is_folded: self.is_folded,
            focus: self.focus,
            far_end: self.arrow().map(|arrow| self.tree.stable_name(arrow.far_end)),
            call: self.calls.as_ref().and_then(CallList::place),
            cursors: self.cursors,
        }
    }

    pub fn cursor(&self, focus: Focus) -> Cursor {
        self.cursors[focus.index()]
    }

    pub fn row_count(&self, focus: Focus) -> usize {
        match focus {
            Focus::Parts => self.shown.len() + usize::from(self.folded_count() > 0),
            Focus::Arrows(direction) => self.arrows(direction).len(),
        }
    }

    pub fn folded_count(&self) -> usize {
        self.level.parts.len() - self.shown.len()
    }

    /// `None` for the line that stands for the folded parts.
    pub fn part_at(&self, row: usize) -> Option<&Part> {
        self.shown.get(row).map(|&index| &self.level.parts[index])
    }

    /// The selected one.
    pub fn part(&self) -> Option<&Part> {
        self.part_at(self.cursor(Focus::Parts).selected)
    }

    pub fn arrows(&self, direction: Direction) -> &[LevelArrow] {
        self.part().map_or(&[], |part| part.arrows(direction))
    }

    /// The one that has the focus.
    pub fn arrow(&self) -> Option<&LevelArrow> {
        let Focus::Arrows(direction) = self.focus else { return None };
        self.arrows(direction).get(self.cursor(self.focus).selected)
    }

    /// Where that arrow starts, and where it ends.
    pub fn arrow_ends(&self) -> Option<(NodeId, NodeId)> {
        let (near, far) = (self.part()?.node, self.arrow()?.far_end);
        Some(if self.focus == Focus::CALLEES { (near, far) } else { (far, near) })
    }

    pub fn step(&mut self, rows: isize) {
        let (before, length) = (self.cursor(self.focus), self.row_count(self.focus));
        self.cursors[self.focus.index()].step(rows, length);
        if self.focus == Focus::Parts && self.cursor(Focus::Parts) != before {
            for arrows in [Focus::CALLERS, Focus::CALLEES] {
                self.cursors[arrows.index()] = Cursor::default();
            }
        }
    }

    /// Moves the focus to the first of `choices` that has rows and has not the focus yet.
    pub fn focus_next(&mut self, choices: impl IntoIterator<Item = Focus>) {
        let is_open = |&choice: &Focus| choice != self.focus && self.row_count(choice) > 0;
        self.focus = choices.into_iter().find(is_open).unwrap_or(self.focus);
    }

    pub fn cycle_focus(&mut self, mut order: [Focus; 3]) {
        let present = order.iter().position(|&focus| focus == self.focus).unwrap_or(0);
        order.rotate_left(present);
        self.focus_next(order);
    }

    /// Selects the row at `position`. Returns whether it was selected already.
    pub fn click(&mut self, position: Position, panes: &Panes) -> bool {
        let row_in = |it| self.cursor(it).row_at(position, panes.rows(it), self.row_count(it));
        let Some((focus, row)) = Focus::ALL.into_iter().find_map(|it| Some((it, row_in(it)?)))
        else {
            return false;
        };
        let rows = row as isize - self.cursor(focus).selected as isize;
        let had_focus = std::mem::replace(&mut self.focus, focus) == focus;
        self.step(rows);
        had_focus && rows == 0
    }

    pub fn set_folded(&mut self, is_folded: bool) {
        (self.is_folded, self.height) = (is_folded, None);
    }

    /// Fits the parts to `chart`, and scrolls each selection into sight.
    pub fn follow(&mut self, chart: Rect) {
        let height = Panes::height_for_parts(chart);
        if self.height.replace(height) != Some(height) {
            self.choose_shown(height);
        }
        let panes = Panes::new(chart, self);
        for focus in Focus::ALL {
            let (length, height) = (self.row_count(focus), panes.rows(focus).height);
            if height > 0 {
                self.cursors[focus.index()].follow(length, height.into());
            }
        }
    }

    /// The selected part stays, however light it is. If the line for the folded parts was selected,
    /// the first of those is.
    fn choose_shown(&mut self, height: usize) {
        let (parts, cursor) = (&self.level.parts, &mut self.cursors[Focus::Parts.index()]);
        let first_folded = || (0..parts.len()).find(|it| self.shown.binary_search(it).is_err());
        let Some(selected) = self.shown.get(cursor.selected).copied().or_else(first_folded) else {
            return;
        };
        let room = match self.is_folded && (MIN_FOLDED_LINES..parts.len()).contains(&height) {
            true => height - 1 - usize::from(parts[selected].rank >= height - 1),
            false => parts.len(),
        };
        self.shown =
            (0..parts.len()).filter(|&it| it == selected || parts[it].rank < room).collect();
        cursor.track(self.shown.partition_point(|&index| index < selected));
    }
}
