//! The map: one function between its callers and its callees, each side grouped by package.

mod columns;
mod draw;
mod geometry;

use std::sync::Arc;

use ratatui::layout::Position;

use super::{Hint, Overlay, Request, Selection, View};
use crate::config::{Action, Group};
use crate::graph::{Direction, FunctionId};
use crate::query::Analysis;
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::layout::{self, Layout, Placement, Screen};
use crate::tui::widgets::canvas::Canvas;
use columns::Map;
use geometry::Geometry;

pub struct MapView {
    map: Map,
    /// Finds the two sides of a new centre, or of the same centre in a newer graph. It gives `None`
    /// if the function is gone.
    loading: Job<Option<Map>>,
    /// Whether the map being loaded is to keep the folds and the selection.
    is_refreshing: bool,
}

impl MapView {
    pub fn new(Selection { analysis, id, .. }: Selection, cx: &Context) -> MapView {
        let map = Map::without_sides(analysis.clone(), id);
        let mut view = MapView { map, loading: Job::default(), is_refreshing: false };
        view.centre_on(analysis, id, cx);
        view
    }

    fn centre_on(&mut self, analysis: Arc<Analysis>, centre: FunctionId, cx: &Context) {
        let height = side_height(cx);
        self.is_refreshing = false;
        self.loading.start(&cx.jobs, move |_| Ok(Some(Map::new(analysis, centre, height))));
    }

    fn move_toward(&mut self, direction: Direction, cx: &Context) {
        if let Some(centre) = self.map.move_toward(direction) {
            self.centre_on(self.map.analysis.clone(), centre, cx);
        }
    }
}

impl Overlay for MapView {
    fn placement(&self) -> Placement {
        Placement::AboveSource
    }

    fn toggled_by(&self) -> Option<Action> {
        Some(Action::Map)
    }

    fn selection(&self) -> Option<Selection> {
        let child = self.map.selected();
        Some(Selection {
            line: None,
            analysis: self.map.analysis.clone(),
            id: child.map_or(self.map.centre, |child| child.node.function()),
            link: child.map(|child| child.link),
            site: child.and_then(|child| child.sites.first().copied()),
            site_index: 0,
            site_count: child.map_or(0, |child| child.sites.len()),
        })
    }

    fn hints(&self) -> Vec<Hint> {
        use Action::*;
        vec![
            (Close, "callers"),
            (Open, "callees"),
            (Accept, "go"),
            (Cancel, "close"),
            (Help, "help"),
        ]
    }
}

impl View for MapView {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
        draw::draw(&self.map, canvas, layout, cx);
    }

    fn step(&mut self, rows: isize, _: &Context) -> Vec<Request> {
        if let Some(column) = self.map.column {
            self.map.side_mut(column).step(rows);
        }
        Vec::new()
    }

    fn page_height(&self, cx: &Context) -> usize {
        side_height(cx)
    }

    fn act(&mut self, action: Action, cx: &Context) -> Vec<Request> {
        use Action::*;
        match (action, self.map.column) {
            (Close, _) => self.move_toward(Direction::Callers, cx),
            (Open, _) => self.move_toward(Direction::Callees, cx),
            (Accept, Some(column)) => self.move_toward(column, cx),
            (Toggle, Some(column)) => self.map.side_mut(column).toggle(),
            (Accept, None) => return vec![Request::Act(ReRoot)],
            // These are about the map's selection, or change how the map looks.
            (ReRoot | Flip | Paths | Mark | Bookmark | CopyRow | Zoom | Reload | SortByCost, _) => {
                return vec![Request::Act(action)];
            }
            _ => match action.group() {
                Group::Tree => {}
                Group::Source | Group::Noise => return vec![Request::Act(action)],
                _ => return vec![Request::CloseOverlay, Request::Act(action)],
            },
        }
        Vec::new()
    }

    /// A click selects a function or a package, and a second one accepts it.
    fn click(&mut self, position: Position, cx: &Context) -> Vec<Request> {
        let Geometry { callers, centre, callees, .. } = Geometry::of(&self.map, cx.layout().chart);
        if centre.contains(position) {
            self.map.column = None;
        }
        for (direction, area) in [(Direction::Callers, callers), (Direction::Callees, callees)] {
            let was_selected = self.map.column == Some(direction);
            let side = self.map.side_mut(direction);
            let lines = layout::split_rows(area, side.padding(area.height.into()) as u16).1;
            let Some(line) = side.cursor.row_at(position, lines, side.lines.len()) else {
                continue;
            };
            if was_selected && line == side.cursor.selected {
                return self.act(Action::Accept, cx);
            }
            side.step(line as isize - side.cursor.selected as isize);
            self.map.column = Some(direction);
        }
        Vec::new()
    }

    fn poll(&mut self, _: &Context) -> Vec<Request> {
        match self.loading.take_answer() {
            Some(Some(mut map)) => {
                if self.is_refreshing {
                    map.arrange_as(&self.map);
                }
                self.map = map;
            }
            Some(None) => return self.dismiss(),
            None => {}
        }
        Vec::new()
    }

    fn before_frame(&mut self, cx: &Context) {
        let height = side_height(cx);
        for direction in [Direction::Callers, Direction::Callees] {
            let side = self.map.side_mut(direction);
            side.cursor.follow(side.lines.len(), height);
        }
        if !self.loading.is_running()
            && let Some(analysis) = cx.index.newer_than(&self.map.analysis)
        {
            let name = self.map.analysis.snapshot.name(self.map.centre);
            self.is_refreshing = true;
            self.loading.start(&cx.jobs, move |_| {
                Ok(analysis.snapshot.find(&name).map(|centre| Map::new(analysis, centre, height)))
            });
        }
    }

    fn is_loading(&self) -> bool {
        self.loading.is_running()
    }
}

/// The lines that a side has room for, whether or not the map is open yet.
fn side_height(cx: &Context) -> usize {
    let screen = Screen { overlay: Some(Placement::AboveSource), ..cx.screen };
    layout::inside(screen.layout().chart).height.into()
}
