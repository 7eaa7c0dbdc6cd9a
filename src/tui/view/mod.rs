//! From state to screen, one file a pane. Drawing changes nothing, and builds only the rows that
//! are in sight. Colour never carries a meaning alone.

mod canvas;
mod code;
mod details;
mod footer;
mod help;
mod labels;
mod list;
mod map;
mod overview;
mod popups;
mod tree;

use ratatui::Frame;

pub use code::scroll_range;
pub use details::source_area;
pub use help::help_lines;
pub use labels::place;
pub use overview::overview_rows;
pub use tree::{arrow_column, row_as_text};

use super::app::{App, Overlay};
use canvas::Canvas;

pub fn draw(app: &App, frame: &mut Frame<'_>) {
    // For a moment after a resize, the terminal is ahead of its event.
    let layout = app.layout_at(frame.area().as_size());
    let mut canvas = Canvas::new(frame.buffer_mut(), &app.config.theme);
    list::draw(app, &mut canvas, &layout);
    tree::draw(app, &mut canvas, layout.tree);
    details::draw(app, &mut canvas, layout.details);
    match &app.overlay {
        Some(Overlay::Map(map)) => map::draw(app, map, &mut canvas, &layout),
        Some(overlay) => popups::draw(app, overlay, &mut canvas, &layout),
        None => {}
    }
    footer::draw(app, &mut canvas, layout.footer);
    if app.config.ascii {
        canvas.make_ascii();
    }
    if let Some(position) = canvas.text_cursor {
        frame.set_cursor_position(position);
    }
}
