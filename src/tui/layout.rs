//! Where each pane lies. Drawing, scrolling and the mouse all ask here.

use ratatui::layout::{Margin, Position, Rect, Size};

/// From this width the source has 80 columns beside the list. Below it, the source lies under both.
const WIDE: u16 = 124;
/// Below this width the list and the tree take turns.
const NARROW: u16 = 64;
/// Below this height only the focused pane is shown.
const LOW: u16 = 14;
const POPUP_WIDTH: u16 = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    List,
    Tree,
    Source,
}

impl Pane {
    pub fn next(self) -> Pane {
        match self {
            Pane::List => Pane::Tree,
            Pane::Tree => Pane::Source,
            Pane::Source => Pane::List,
        }
    }
}

/// Where an overlay lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Popup,
    Footer,
    /// In place of the list and the tree.
    AboveSource,
    /// In place of all the panes.
    Whole,
}

/// All that decides the layout.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    pub size: Size,
    /// The pane that takes the keys when there is no overlay.
    pub focus: Pane,
    pub is_zoomed: bool,
    pub overlay: Option<Placement>,
}

/// A pane that is not shown has no area.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub list: Rect,
    pub tree: Rect,
    /// For the map, the packages and the flame.
    pub chart: Rect,
    pub source: Rect,
    /// For help, the overview and the palette.
    pub popup: Rect,
    pub footer: Rect,
}

impl Screen {
    pub fn new(focus: Pane) -> Screen {
        Screen { size: Size::default(), focus, is_zoomed: false, overlay: None }
    }

    pub fn has_focus(self, pane: Pane) -> bool {
        self.focus == pane && self.overlay.is_none()
    }

    pub fn layout(self) -> Layout {
        let Screen { size, focus, is_zoomed, overlay } = self;
        let has_map = overlay == Some(Placement::AboveSource);
        let (body, footer) =
            split_rows(Rect::from((Default::default(), size)), size.height.saturating_sub(1));
        // A sliver of the panes around a popup would only be clutter.
        let popup = match body.width.saturating_sub(POPUP_WIDTH) / 2 {
            0..8 => body,
            margin => body.inner(Margin::new(margin, body.height / 12)),
        };
        let mut layout = Layout { popup, footer, ..Layout::default() };
        let is_alone = is_zoomed || size.height < LOW;
        let list_width = (size.width / 3).clamp(30, 56).min(size.width);
        let upper_height = body.height - body.height / 2;
        match focus {
            _ if overlay == Some(Placement::Whole) || has_map && is_alone => layout.chart = body,
            _ if has_map => {
                (layout.chart, layout.source) = split_rows(body, body.height - body.height / 3)
            }
            Pane::List if is_alone => layout.list = body,
            Pane::Tree if is_alone => layout.tree = body,
            Pane::Source if is_alone => layout.source = body,
            _ if size.width >= WIDE => {
                let (list, right) = split_columns(body, list_width);
                layout.list = list;
                (layout.tree, layout.source) = split_rows(right, upper_height);
            }
            _ => {
                let (upper, source) = split_rows(body, upper_height);
                let list_width = match focus {
                    Pane::List if size.width >= NARROW => list_width + list_width / 5,
                    // Deep rows need the room more than the list does.
                    _ if size.width >= NARROW => list_width - list_width / 3,
                    Pane::List => size.width,
                    Pane::Tree | Pane::Source => 0,
                };
                (layout.list, layout.tree) = split_columns(upper, list_width);
                layout.source = source;
            }
        }
        layout
    }
}

impl Layout {
    pub fn pane_at(&self, position: Position) -> Option<Pane> {
        let panes = [(Pane::List, self.list), (Pane::Tree, self.tree), (Pane::Source, self.source)];
        panes.into_iter().find(|(_, area)| area.contains(position)).map(|(pane, _)| pane)
    }

    /// The list's rows, which lie under its query.
    pub fn list_rows(&self) -> Rect {
        split_rows(inside(self.list), 1).1
    }

    pub fn palette_rows(&self) -> Rect {
        split_rows(inside(self.popup), 1).1
    }

    /// The map's callers, centre and callees. Its lines run in the gaps between them.
    pub fn map_columns(&self) -> [Rect; 3] {
        const GAP: u16 = 4;
        let area = inside(self.chart);
        let width = (area.width.saturating_sub(2 * GAP) / 3).min(48);
        let gap = if width == 0 { 0 } else { GAP };
        let left = area.x + (area.width - 3 * width - 2 * gap) / 2;
        [0, 1, 2].map(|column| Rect { x: left + column * (width + gap), width, ..area })
    }
}

/// The area within a pane's border.
pub fn inside(pane: Rect) -> Rect {
    pane.inner(Margin::new(1, 1))
}

pub fn split_rows(area: Rect, upper_height: u16) -> (Rect, Rect) {
    let height = upper_height.min(area.height);
    (Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area })
}

pub fn split_columns(area: Rect, left_width: u16) -> (Rect, Rect) {
    let width = left_width.min(area.width);
    (Rect { width, ..area }, Rect { x: area.x + width, width: area.width - width, ..area })
}
