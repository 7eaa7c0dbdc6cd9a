//! The last line: a message, progress or the breadcrumb, then the keys most likely next.

use ratatui::layout::Rect;

use super::Hint;
use crate::config::Theme;
use crate::text::grouped;
use crate::tui::context::Context;
use crate::tui::widgets::canvas::{Canvas, Spans, plain, span, tail_within, width};
use crate::workspace::Progress;

/// The breadcrumb gives way to keys down to this width.
const MIN_BREADCRUMB_WIDTH: usize = 24;
const PROGRESS_BAR_WIDTH: usize = 10;

/// What the other views have for the footer to show in this frame.
pub struct Footer<'a> {
    /// The most useful first. The last is kept longest when they do not all fit.
    pub hints: Vec<Hint>,
    pub breadcrumb: Vec<&'a str>,
    pub is_typing: bool,
    /// A question is running.
    pub is_working: bool,
    /// Keys are waiting for the first index.
    pub has_type_ahead: bool,
}

impl Footer<'_> {
    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Rect, cx: &Context) {
        let theme = canvas.theme;
        let room = usize::from(area.width);
        let (left, hints) = match self.status(cx) {
            Some(status) => {
                let hints = self.hints(room.saturating_sub(width(&status) + 2), cx);
                (status, hints)
            }
            None => {
                let breadcrumb = self.breadcrumb(theme);
                let kept = width(&breadcrumb).min(MIN_BREADCRUMB_WIDTH);
                let hints = self.hints(room.saturating_sub(kept + 3), cx);
                (tail_within(breadcrumb, room.saturating_sub(width(&hints) + 3)), hints)
            }
        };
        canvas.row(area, &[vec![plain(" ")], left].concat(), &hints);
    }

    fn status(&self, cx: &Context) -> Option<Spans> {
        let theme = &cx.config.theme;
        if let Some(message) = &cx.message {
            return Some(vec![span(
                &message.text,
                if message.is_error { theme.error } else { theme.doubtful },
            )]);
        }
        let mut spans = match cx.index.progress {
            Some(Progress::Walking { files_found }) => {
                vec![plain(format!("Finding files: {}", grouped(files_found)))]
            }
            Some(Progress::Reading { files_read, files_to_read }) => {
                let done = (PROGRESS_BAR_WIDTH * files_read / files_to_read.max(1))
                    .min(PROGRESS_BAR_WIDTH);
                vec![
                    span("█".repeat(done), theme.focus),
                    span("─".repeat(PROGRESS_BAR_WIDTH - done), theme.faint),
                    plain(format!(" Reading {}/{}", grouped(files_read), grouped(files_to_read))),
                ]
            }
            Some(Progress::Linking { .. }) => vec![plain("Linking calls…")],
            None if self.is_working => vec![plain("Working…")],
            None => return None,
        };
        if self.has_type_ahead {
            spans.push(span("  your keys are kept", theme.faint));
        }
        Some(spans)
    }

    fn breadcrumb(&self, theme: &Theme) -> Spans {
        self.breadcrumb
            .iter()
            .flat_map(|name| [span(" › ", theme.faint), plain(name)])
            .skip(1)
            .collect()
    }

    /// As many as fit in `room`.
    fn hints(&self, room: usize, cx: &Context) -> Spans {
        let (keymap, theme) = (&cx.config.keymap, &cx.config.theme);
        let hint = |&(action, words): &Hint| {
            let key = keymap.usable_key(action, self.is_typing)?;
            Some([span(key.to_string(), theme.key), span(format!(" {words}  "), theme.faint)])
        };
        let mut hints: Vec<_> = self.hints.iter().filter_map(hint).collect();
        while width(hints.as_flattened()) > room {
            hints.remove(hints.len().saturating_sub(2));
        }
        hints.into_flattened()
    }
}
