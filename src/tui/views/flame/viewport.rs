//! Where the user is in one flame: the selected frame, the zoom and the rows in sight.

use std::ops::Range;
use std::sync::Arc;

use crate::query::flame::{Flame, FrameId};
use crate::tui::widgets::cursor::Cursor;

/// With less of the width than this, a frame has no room for its name on a screen of 80 columns.
const MIN_READABLE_SHARE: f64 = 0.1;

#[derive(Clone)]
pub struct Viewport {
    pub flame: Arc<Flame>,
    /// The root only if the flame has no other frame.
    pub selected: FrameId,
    /// The frame that fills the width. The selected one lies under it or over it.
    pub zoom: FrameId,
    /// The deepest frame that the selection has come up from, so that going down leads back to it.
    trail: FrameId,
    /// Over the rows. The root has none, so row 0 is depth 1.
    cursor: Cursor,
}

impl Viewport {
    pub fn new(flame: Arc<Flame>) -> Viewport {
        let selected = flame[FrameId::ROOT].first_child.unwrap_or(FrameId::ROOT);
        Viewport {
            flame,
            selected,
            zoom: FrameId::ROOT,
            trail: selected,
            cursor: Cursor::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.selected == FrameId::ROOT
    }

    pub fn is_zoomed(&self) -> bool {
        self.zoom != FrameId::ROOT
    }

    /// Zooms out if `frame` is out of sight.
    pub fn select(&mut self, frame: FrameId) {
        (self.selected, self.trail) = (frame, frame);
        if self.flame.contains(frame, self.zoom) {
            self.trail = self.zoom;
        } else if !self.flame.contains(self.zoom, frame) {
            self.zoom = FrameId::ROOT;
        }
    }

    /// Selects a frame that may be far away, with a third of the `height` above it.
    pub fn jump_to(&mut self, frame: FrameId, height: usize) {
        self.select(frame);
        self.cursor.top = self.selected_row().saturating_sub(height / 3);
    }

    /// Down along the trail, and below it along the costliest frames.
    pub fn move_down(&mut self, rows: isize) {
        let flame = &self.flame;
        let depth = (flame[self.selected].depth as usize).saturating_add_signed(rows);
        let depth = depth.max(1).min(flame.depth()) as u32;
        while flame[self.trail].depth < depth
            && let Some(child) = flame[self.trail].first_child
        {
            self.trail = child;
        }
        self.selected = flame.ancestor(self.trail, depth);
    }

    /// Under the zoomed frame, the selection stops at the edge. Otherwise the zoom goes with it.
    pub fn move_right(&mut self, offset: isize) {
        let Some(frame) = self.flame.neighbour(self.selected, offset) else { return };
        if self.flame[frame].depth <= self.flame[self.zoom].depth {
            self.select(frame);
            self.zoom_in();
        } else if self.flame.contains(self.zoom, frame) {
            self.select(frame);
        }
    }

    /// A frame with no width cannot fill the screen, so the nearest over it that has one does.
    pub fn zoom_in(&mut self) {
        self.zoom = self.selected;
        while self.is_zoomed() && self.flame[self.zoom].extent.is_empty() {
            self.zoom = self.flame[self.zoom].parent;
        }
        self.cursor.top = self.selected_row();
    }

    /// Zooms in no further than it takes to read the selected frame, if it is too narrow.
    pub fn zoom_to_read(&mut self) {
        let width = |frame: FrameId| self.flame[frame].extent.end - self.flame[frame].extent.start;
        let is_readable_in = |zoom| width(self.selected) >= MIN_READABLE_SHARE * width(zoom);
        if width(self.selected) > 0.0 && !is_readable_in(self.zoom) {
            let mut zoom = self.selected;
            while is_readable_in(self.flame[zoom].parent) {
                zoom = self.flame[zoom].parent;
            }
            self.zoom = zoom;
        }
    }

    /// To the nearest frame that is wider.
    pub fn zoom_out(&mut self) {
        let extent = self.extent();
        while self.is_zoomed() && self.extent() == extent {
            self.zoom = self.flame[self.zoom].parent;
        }
    }

    pub fn reset_zoom(&mut self) {
        self.zoom = FrameId::ROOT;
    }

    pub fn scroll_to_selection(&mut self, height: usize) {
        self.cursor.selected = self.selected_row();
        self.cursor.follow(self.flame.depth(), height);
    }

    pub fn top_row(&self) -> usize {
        self.cursor.top
    }

    /// The frame in each of `width` cells, on the line that is `line` from the top. A cell shows the
    /// frame at its middle, except that the selected frame has a cell however narrow it is.
    pub fn cells(&self, line: usize, width: usize) -> Vec<Option<FrameId>> {
        let (depth, Range { start, end }) = (self.cursor.top + line + 1, self.extent());
        let cell_width = (end - start) / width as f64;
        let mut frame: Option<FrameId> = None;
        let mut cells = Vec::with_capacity(width);
        for cell in 0..width {
            let position = start + (cell as f64 + 0.5) * cell_width;
            if frame.is_none_or(|frame| self.flame[frame].extent.end <= position) {
                frame = self.flame.frame_at(depth, position);
            }
            cells.push(frame);
        }
        let selected = &self.flame[self.selected];
        if selected.depth as usize == depth && width > 0 && !cells.contains(&Some(self.selected)) {
            let cell = ((selected.extent.start - start) / cell_width) as usize;
            cells[cell.min(width - 1)] = Some(self.selected);
        }
        cells
    }

    fn extent(&self) -> Range<f64> {
        self.flame[self.zoom].extent.clone()
    }

    fn selected_row(&self) -> usize {
        (self.flame[self.selected].depth as usize).saturating_sub(1)
    }
}
