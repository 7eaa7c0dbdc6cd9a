//! Clicks and the wheel.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::{App, Overlay};
use crate::config::Action;
use crate::graph::Direction;
use crate::tui::layout::{self, Pane};
use crate::tui::view;

const LINES_IN_A_NOTCH: isize = 3;

impl App {
    pub(super) fn on_mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollDown => self.on_wheel(position, LINES_IN_A_NOTCH),
            MouseEventKind::ScrollUp => self.on_wheel(position, -LINES_IN_A_NOTCH),
            MouseEventKind::Down(MouseButton::Left) => {
                self.message = None;
                match self.overlay {
                    Some(_) => self.on_click_in_overlay(position),
                    None => self.on_click(position),
                }
            }
            _ => {}
        }
    }

    fn pane_at(&self, position: Position) -> Option<Pane> {
        let layout = self.layout();
        let panes =
            [(Pane::List, layout.list), (Pane::Tree, layout.tree), (Pane::Details, layout.details)];
        panes.into_iter().find(|(_, area)| area.contains(position)).map(|(pane, _)| pane)
    }

    fn on_wheel(&mut self, position: Position, rows: isize) {
        match (&self.overlay, self.pane_at(position)) {
            (None, Some(pane)) | (Some(Overlay::Map(_)), Some(pane)) => self.move_in(pane, rows),
            _ => self.move_in_overlay(rows),
        }
    }

    /// A click selects a row. On the selected row, or on its arrow, it opens or closes.
    fn on_click(&mut self, position: Position) {
        let Some(pane) = self.pane_at(position) else { return };
        let (layout, was_focused) = (self.layout(), self.focus == pane);
        self.focus_on(pane);
        let tree_area = layout::inside(layout.tree);
        if let Some(line) = line_at(layout.list_rows(), position) {
            let (row, selected) = (self.finder.cursor.top + line, self.finder.cursor.selected);
            if row == selected && was_focused {
                self.accept_item();
            } else if row < self.finder.items().len() {
                self.move_in_list(row as isize - selected as isize);
            }
        } else if let (Some(line), Some(tree)) = (line_at(tree_area, position), &mut self.tree)
            && tree.cursor.top + line < tree.row_count()
        {
            let row = tree.cursor.top + line;
            let arrow = view::arrow_column(tree, row, tree_area);
            let toggles =
                (row == tree.cursor.selected && was_focused) || position.x.abs_diff(arrow) <= 1;
            tree.select(row);
            if toggles {
                tree.toggle();
            }
        }
    }

    fn on_click_in_overlay(&mut self, position: Position) {
        let layout = self.layout();
        let (cursor, area, length) = match &mut self.overlay {
            Some(Overlay::Map(_)) => return self.on_click_in_map(position),
            Some(Overlay::Help { .. }) if layout.popup.contains(position) => return,
            Some(Overlay::Palette { input, cursor }) if layout.popup.contains(position) => {
                (cursor, layout.palette_rows(), super::actions_matching(input.text()).len())
            }
            Some(Overlay::Overview { rows, cursor, .. }) if layout.popup.contains(position) => {
                (cursor, layout::inside(layout.popup), rows.len())
            }
            _ => return self.act(Action::Cancel),
        };
        if let Some(row) =
            line_at(area, position).map(|it| cursor.top + it).filter(|&it| it < length)
        {
            cursor.selected = row;
            self.act(Action::Accept);
        }
    }

    fn on_click_in_map(&mut self, position: Position) {
        let [callers, centre, callees] = self.layout().map_columns();
        let Some(Overlay::Map(map)) = &mut self.overlay else { return };
        if centre.contains(position) {
            map.column = None;
        }
        for (direction, area) in [(Direction::Callers, callers), (Direction::Callees, callees)] {
            let (was_focused, side) = (map.column == Some(direction), map.side_mut(direction));
            let line = line_at(area, position).map(|line| side.cursor.top + line);
            let line = line.and_then(|line| line.checked_sub(side.padding(area.height.into())));
            let Some(line) = line.filter(|&line| line < side.lines.len()) else { continue };
            if was_focused && line == side.cursor.selected {
                return self.act(Action::Accept);
            }
            side.step(line as isize - side.cursor.selected as isize);
            map.column = Some(direction);
        }
    }
}

fn line_at(area: Rect, position: Position) -> Option<usize> {
    area.contains(position).then(|| usize::from(position.y - area.y))
}
