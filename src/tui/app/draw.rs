//! Puts the views together into a frame.

use ratatui::Frame;

use super::App;
use crate::config::Action;
use crate::tui::layout::{Pane, Placement, Screen};
use crate::tui::views::View;
use crate::tui::views::footer::Footer;
use crate::tui::widgets::canvas::Canvas;

impl App {
    pub fn draw(&self, frame: &mut Frame<'_>) {
        let cx = &self.context;
        // For a moment after a resize, the terminal is ahead of its event.
        let layout = Screen { size: frame.area().as_size(), ..cx.screen }.layout();
        let mut canvas = Canvas::new(frame.buffer_mut(), &cx.config.theme);
        self.list.draw(&mut canvas, &layout, cx);
        self.tree.draw(&mut canvas, &layout, cx);
        self.source.draw(&mut canvas, &layout, cx);
        if let Some(overlay) = &self.overlay {
            overlay.draw(&mut canvas, &layout, cx);
        }
        if cx.screen.overlay != Some(Placement::Footer) {
            self.footer().draw(&mut canvas, layout.footer, cx);
        }
        if cx.config.ascii {
            canvas.make_ascii();
        }
        if let Some(position) = canvas.text_cursor {
            frame.set_cursor_position(position);
        }
    }

    fn footer(&self) -> Footer<'_> {
        let (mut hints, breadcrumb) = match (&self.overlay, self.context.screen.focus) {
            (Some(overlay), _) => (overlay.hints(), Vec::new()),
            (None, Pane::List) => (self.list.hints(&self.context), Vec::new()),
            (None, Pane::Tree) => {
                (self.tree.hints(self.list.shows_answer(), &self.context), self.tree.breadcrumb())
            }
            (None, Pane::Source) => (self.source.hints(), self.tree.breadcrumb()),
        };
        hints.extend(self.overlay.is_none().then_some((Action::Help, "help")));
        Footer {
            hints,
            breadcrumb,
            is_typing: self.is_typing(),
            is_working: self.tree.is_asking()
                || self.source.is_following()
                || self.list.seeks_text() && self.list.awaits_rows(),
            has_type_ahead: self.type_ahead.is_waiting_for_index(),
        }
    }
}
