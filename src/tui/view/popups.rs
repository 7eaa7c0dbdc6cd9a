//! Help, the overview and the palette, which lie over the panes.

use ratatui::layout::Rect;

use super::canvas::{Border, Canvas, plain, span};
use super::help::{help_lines, keys_of};
use super::labels;
use crate::tui::app::{App, Overlay, actions_matching};
use crate::tui::cursor::Cursor;
use crate::tui::layout::{self, Layout};

pub fn draw(app: &App, overlay: &Overlay, canvas: &mut Canvas<'_>, layout: &Layout) {
    let theme = canvas.theme;
    let area = layout::inside(layout.popup);
    let mut frame = |title| {
        let title = labels::title(title, "", true, theme);
        canvas.pane(layout.popup, Border { has_focus: true, title, ..Border::default() });
    };
    match overlay {
        Overlay::Help { top } => {
            frame("Help");
            let lines = help_lines(&app.config);
            for (spans, line) in lines.iter().skip(*top).zip(area.rows()) {
                canvas.line(line, spans);
            }
            canvas.scrollbar(area, *top, lines.len());
        }
        Overlay::Overview { rows, cursor } => {
            frame("Overview");
            draw_list(canvas, area, *cursor, rows, |canvas, line, row| {
                canvas.line(line, &row.spans)
            });
        }
        Overlay::Palette { input, cursor } => {
            frame("Actions");
            canvas.input(area, span("❯ ", theme.focus), input, true);
            let actions = actions_matching(input.text());
            draw_list(canvas, layout.palette_rows(), *cursor, &actions, |canvas, line, &action| {
                let keys = span(keys_of(&app.config, action) + " ", theme.key);
                canvas.row_keeping_right(line, &[plain(" "), plain(action.description())], &[keys]);
            });
        }
        Overlay::Prompt { .. } | Overlay::Map(_) => {}
    }
}

fn draw_list<Item>(
    canvas: &mut Canvas<'_>,
    area: Rect,
    cursor: Cursor,
    items: &[Item],
    draw_item: impl Fn(&mut Canvas<'_>, Rect, &Item),
) {
    for (index, line) in cursor.visible(items.len(), area.height.into()).zip(area.rows()) {
        draw_item(canvas, line, &items[index]);
        if index == cursor.selected {
            canvas.select(line, true);
        }
    }
    canvas.scrollbar(area, cursor.top, items.len());
}
