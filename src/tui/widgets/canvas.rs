//! The few ways in which anything is put on the screen. All text is cleaned and measured in cells.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::cursor::Cursor;
use super::line_input::LineInput;
use crate::config::Theme;
use crate::text;
use crate::tui::layout::split_columns;

/// More than any screen shows of one piece of text.
pub const MAX_SPAN_BYTES: usize = 2000;

const BARS: &str = "█▉▊▋▌▍▎▏";

/// Every glyph that the views draw, with what stands for it in ASCII.
const ASCII: [(&str, &str); 17] = [
    ("↑", "^"),
    ("↓", "v"),
    ("╭╮╰╯├┤┬┴┼", "+"),
    ("─", "-"),
    ("│", "|"),
    ("┃█▉▊▋▌▍▎▏", "#"),
    ("▸", "+"),
    ("▾", "-"),
    ("▶›⇢❯", ">"),
    ("⇠", "<"),
    ("↺", "@"),
    ("…", "."),
    ("·", "-"),
    ("×", "x"),
    ("★", "*"),
    ("◆", "!"),
    ("±", "%"),
];

pub type Spans = Vec<Span<'static>>;

pub struct Canvas<'a> {
    buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    pub text_cursor: Option<Position>,
}

/// What is written into a pane's border.
#[derive(Default)]
pub struct Border {
    pub has_focus: bool,
    pub title: Spans,
    pub top_right: Spans,
    pub bottom_left: Spans,
    pub bottom_right: Spans,
}

impl<'a> Canvas<'a> {
    pub fn new(buffer: &'a mut Buffer, theme: &'a Theme) -> Canvas<'a> {
        buffer.set_style(buffer.area, theme.text);
        Canvas { buffer, theme, text_cursor: None }
    }

    /// Writes on the first line of `area`, and ends with an ellipsis if there is more.
    pub fn line(&mut self, area: Rect, spans: &[Span<'_>]) {
        if area.is_empty() {
            return;
        }
        let is_cut = width(spans) > usize::from(area.width);
        let (mut x, end) = (area.x, area.right() - u16::from(is_cut));
        for span in spans {
            let room = usize::from(end - x);
            x = self.buffer.set_stringn(x, area.y, &span.content, room, span.style).0;
            if span.width() > room {
                self.buffer.set_string(x, area.y, "…", span.style);
                break;
            }
        }
    }

    /// Writes at both ends of a line. The right is left out if both do not fit.
    pub fn row(&mut self, area: Rect, left: &[Span<'_>], right: &[Span<'_>]) {
        let fits = width(left) + 1 + width(right) <= usize::from(area.width);
        self.row_keeping_right(area, left, if fits { right } else { &[] });
    }

    /// Writes at both ends of a line. The left is cut if both do not fit.
    pub fn row_keeping_right(&mut self, area: Rect, left: &[Span<'_>], right: &[Span<'_>]) {
        let right_width = width(right).min(area.width.into()) as u16;
        let (left_area, right_area) = split_columns(area, area.width - right_width);
        let gap = u16::from(right_width > 0);
        self.line(Rect { width: left_area.width.saturating_sub(gap), ..left_area }, left);
        self.line(right_area, right);
    }

    /// Marks a row as selected. The marker takes its first cell.
    pub fn select(&mut self, row: Rect, has_focus: bool) {
        let mut style = if has_focus { self.theme.selection } else { self.theme.current };
        if style.add_modifier.contains(Modifier::REVERSED) {
            // Colours would turn into patches of background.
            style = style.fg(style.fg.unwrap_or(Color::Reset)).remove_modifier(Modifier::DIM);
        }
        let (marker, rest) = split_columns(row, 1);
        for position in rest.intersection(self.buffer.area).positions() {
            let cell = &mut self.buffer[position];
            // A bar keeps its colour, or it would read as the empty part.
            let is_bar =
                style.add_modifier.contains(Modifier::REVERSED) && BARS.contains(cell.symbol());
            cell.set_style(if is_bar { style.bg(cell.fg) } else { style });
        }
        self.line(
            marker,
            &[span("▌", if has_focus { self.theme.focus } else { self.theme.faint })],
        );
    }

    pub fn shade(&mut self, area: Rect, style: Style) {
        self.buffer.set_style(area, style);
    }

    /// Clears `area`, and draws a border around its edge.
    pub fn pane(&mut self, area: Rect, border: Border) {
        if area.is_empty() {
            return;
        }
        Clear.render(area, self.buffer);
        self.shade(area, self.theme.text);
        let style = if border.has_focus { self.theme.focus } else { self.theme.faint };
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(style)
            .render(area, self.buffer);
        let padded = |spans: Spans| match width(&spans) == 0 {
            true => spans,
            false => [vec![plain(" ")], spans, vec![plain(" ")]].concat(),
        };
        let unstyled = |spans: Spans| -> Spans {
            let base = Style::reset().patch(self.theme.text);
            padded(spans).into_iter().map(|it| Span { style: base.patch(it.style), ..it }).collect()
        };
        let [title, top_right, bottom_left, bottom_right] =
            [border.title, border.top_right, border.bottom_left, border.bottom_right].map(unstyled);
        let top = Rect { x: area.x + 1, width: area.width.saturating_sub(2), height: 1, ..area };
        self.row_keeping_right(Rect { y: area.bottom() - 1, ..top }, &bottom_left, &bottom_right);
        self.row(top, &title, &top_right);
    }

    /// Thickens part of a pane's right border to show where `rows` of a list lie in the whole.
    pub fn scrollbar(&mut self, rows: Rect, top: usize, length: usize) {
        let height = usize::from(rows.height);
        if length <= height || rows.is_empty() {
            return;
        }
        let thumb = (height * height / length).max(1);
        let start = (top.min(length - height) * (height - thumb)).div_ceil(length - height);
        for y in (rows.y..).skip(start).take(thumb) {
            self.buffer[(rows.right(), y)].set_symbol("┃");
        }
    }

    /// Draws the items that are in sight, with the selection and a scrollbar.
    pub fn list<Item>(
        &mut self,
        area: Rect,
        cursor: Cursor,
        items: &[Item],
        draw_item: impl Fn(&mut Canvas<'_>, Rect, &Item),
    ) {
        for (index, line) in cursor.visible(items.len(), area.height.into()).zip(area.rows()) {
            draw_item(self, line, &items[index]);
            if index == cursor.selected {
                self.select(line, true);
            }
        }
        self.scrollbar(area, cursor.top, items.len());
    }

    /// Draws a line being typed, scrolled so that its cursor shows.
    pub fn input(&mut self, area: Rect, prompt: Span<'static>, input: &LineInput, has_focus: bool) {
        let (before, after) = input.halves();
        let room = usize::from(area.width).saturating_sub(prompt.width() + 2);
        let style =
            if input.is_offered() && has_focus { self.theme.selection } else { Style::new() };
        let mut spans = vec![prompt];
        spans.extend(tail_within(vec![span(before, style)], room));
        let x = area.x + width(&spans).min(area.width.saturating_sub(1).into()) as u16;
        spans.push(span(after, style));
        self.line(area, &spans);
        if has_focus && !area.is_empty() {
            self.text_cursor = Some(Position::new(x, area.y));
        }
    }

    pub fn make_ascii(&mut self) {
        for cell in self.buffer.content.iter_mut().filter(|cell| !cell.symbol().is_ascii()) {
            if let Some((_, ascii)) =
                ASCII.iter().find(|(glyphs, _)| glyphs.contains(cell.symbol()))
            {
                cell.set_symbol(ascii);
            }
        }
    }
}

/// The one way from text to the screen.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    let text = text.as_ref();
    Span::styled(text::clean(&text[..text.floor_char_boundary(MAX_SPAN_BYTES)]).into_owned(), style)
}

pub fn plain(text: impl AsRef<str>) -> Span<'static> {
    span(text, Style::new())
}

pub fn width(spans: &[Span<'_>]) -> usize {
    spans.iter().map(Span::width).sum()
}

/// The end of `spans`, after an ellipsis if the whole is wider than `room`.
pub fn tail_within(spans: Spans, room: usize) -> Spans {
    if width(&spans) <= room {
        return spans;
    }
    let (mut tail, mut room) = (Spans::new(), room.saturating_sub(1));
    for whole in spans.into_iter().rev() {
        let graphemes = whole.content.graphemes(true).rev();
        let kept = graphemes
            .take_while(|it| room.checked_sub(it.width()).map(|left| room = left).is_some());
        let start = whole.content.len() - kept.map(str::len).sum::<usize>();
        if start > 0 {
            tail.push(span(format!("…{}", &whole.content[start..]), whole.style));
            break;
        }
        tail.push(whole);
    }
    tail.reverse();
    tail
}

/// As much of the start of `text` as fits in `room` cells.
pub fn head_within(text: &str, mut room: usize) -> &str {
    let graphemes = text.graphemes(true);
    let kept =
        graphemes.take_while(|it| room.checked_sub(it.width()).map(|left| room = left).is_some());
    &text[..kept.map(str::len).sum()]
}

/// Breaks `text` at spaces into at most `max_lines`. The last line holds all that is left.
pub fn wrapped(text: &str, room: usize, max_lines: usize) -> Vec<&str> {
    let mut rest = &text[..text.floor_char_boundary(MAX_SPAN_BYTES)];
    let mut lines = Vec::new();
    while !rest.is_empty() && lines.len() < max_lines {
        let breaks = rest.match_indices(' ').map(|(at, _)| at);
        let end = breaks.take_while(|&at| rest[..at].width() <= room).last();
        let end = end.filter(|_| rest.width() > room && lines.len() + 1 < max_lines);
        let (line, after) = rest.split_at(end.unwrap_or(rest.len()));
        lines.push(line);
        rest = after.trim_start();
    }
    lines
}
