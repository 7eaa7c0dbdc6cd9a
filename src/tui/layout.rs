//! Where each pane lies. Drawing, scrolling and the mouse all ask here.

use ratatui::layout::{Margin, Position, Rect, Size};

/// From this width the source has 80 columns beside the list. Below it, the pane in use gets the
/// whole width.
const WIDE: u16 = 124;
/// Below this width the list has only the source under it, and no tree.
const NARROW: u16 = 64;
/// From this height the first screen leaves room for a tree and its source.
const TALL: u16 = 40;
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
    /// The user is on the first screen, and has chosen no tree.
    pub is_at_start: bool,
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
        Screen { size: Size::default(), focus, is_zoomed: false, is_at_start: false, overlay: None }
    }

    pub fn has_focus(self, pane: Pane) -> bool {
        self.focus == pane && self.overlay.is_none()
    }

    pub fn layout(self) -> Layout {
        let Screen { size, focus, is_zoomed, is_at_start, overlay } = self;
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
        let larger_part = body.height - body.height / 5 * 2;
        match focus {
            _ if overlay == Some(Placement::Whole) || has_map && is_alone => layout.chart = body,
            _ if has_map => {
                (layout.chart, layout.source) = split_rows(body, body.height - body.height / 3)
            }
            Pane::List if is_alone => layout.list = body,
            Pane::Tree if is_alone => layout.tree = body,
            Pane::Source if is_alone => layout.source = body,
            _ if size.width >= WIDE => {
                let width = if is_at_start { size.width / 2 } else { size.width / 3 };
                let right;
                (layout.list, right) =
                    split_columns(body, width.min(if is_at_start { 88 } else { 56 }));
                (layout.tree, layout.source) = split_rows(right, body.height - body.height / 2);
            }
            Pane::List if is_at_start && size.height < TALL => layout.list = body,
            Pane::List => {
                let preview;
                (layout.list, preview) = split_rows(body, larger_part);
                let tree_width = if size.width >= NARROW { size.width / 5 * 2 } else { 0 };
                (layout.tree, layout.source) = split_columns(preview, tree_width);
            }
            Pane::Tree => (layout.tree, layout.source) = split_rows(body, larger_part),
            Pane::Source => (layout.tree, layout.source) = split_rows(body, body.height / 3),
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
