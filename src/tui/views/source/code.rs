//! Lines of source, with their numbers, colours, share of a profile, and what a change removed.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthChar;

use super::{SourceView, Subject};
use crate::config::Theme;
use crate::graph::Location;
use crate::query::DiffRow;
use crate::source::{Highlight, Source, Token};
use crate::tui::context::Context;
use crate::tui::widgets::canvas::{Canvas, MAX_SPAN_BYTES, Spans, plain, span, width};
use crate::tui::widgets::labels;

const TAB_WIDTH: usize = 4;

pub(super) fn draw(
    view: &SourceView,
    subject: Subject<'_>,
    canvas: &mut Canvas<'_>,
    area: Rect,
    cx: &Context,
) {
    let theme = canvas.theme;
    let (top, row_count) = window(view, subject, area);
    let top = top.saturating_add_signed(view.scroll);
    if let Some(text) = subject.details_in_place_of_source() {
        for (text, line) in text.lines().skip(top).zip(area.rows()) {
            canvas.line(line, &[plain(" "), plain(text)]);
        }
        return canvas.scrollbar(area, top, row_count);
    }
    let Some(place) = subject.place() else {
        return canvas.line(area, &[span(" Its source is not in this tree.", theme.faint)]);
    };
    let Some(file) = view.files.get(&place.path) else {
        return;
    };
    let source = match &file.source {
        Ok(source) => source,
        Err(cause) => {
            return canvas.line(area, &[span(format!(" No source: {cause}"), theme.faint)]);
        }
    };

    let (rows, diff, shown) = (rows_in_sight(view, area), subject.diff(), subject.row(place.line));
    let current = view.cursor(cx).map_or(shown, |it| diff.row_of(it.0.line));
    let (marked, mark) = match view.cursor(cx) {
        Some(_) => (view.name_under_cursor(cx).map(|it| it.1), theme.matched.reversed()),
        None => (called_name(subject, source), theme.matched),
    };
    let cells_of = |row| match diff.row(row) {
        DiffRow::Removed(text) => cells(text, |_| theme.removed),
        DiffRow::Kept(line) | DiffRow::Added(line) => {
            let start = source.line_range(line).start;
            let name = marked.clone().filter(|_| row == current).unwrap_or_default();
            cells(source.line(line), |at| match name.contains(&at) {
                true => mark,
                false => colour(file.highlight.as_ref(), start + at, theme),
            })
        }
    };
    let lines = Vec::from_iter(rows.clone().map(cells_of));
    let gutter = |row| gutter(subject, diff.row(row), row == shown, source.line_count(), theme);
    let gutters = Vec::from_iter(rows.clone().map(gutter));
    let room = usize::from(area.width).saturating_sub(gutters.first().map_or(0, |it| width(it)));
    let shift = shift(&lines, room, mark);
    for (((row, cells), mut spans), line) in rows.zip(lines).zip(gutters).zip(area.rows()) {
        let runs = cells.get(shift..).unwrap_or_default().chunk_by(|a, b| a.1 == b.1);
        spans.extend(runs.map(|run| span(run.iter().map(|it| it.0).collect::<String>(), run[0].1)));
        canvas.line(line, &spans);
        if row == current {
            canvas.shade(line, theme.current);
        }
    }
    canvas.scrollbar(area, top, row_count);
}

/// The rows are those of the file's [diff](Subject::diff).
pub fn rows_in_sight(view: &SourceView, area: Rect) -> Range<usize> {
    let (top, row_count) = view.subject().map_or((0, 0), |subject| window(view, subject, area));
    let top = top.saturating_add_signed(view.scroll);
    top..(top + usize::from(area.height)).min(row_count)
}

/// The least and the most that the source in `area` can be scrolled by.
pub fn scroll_limits(view: &SourceView, area: Rect) -> (isize, isize) {
    let (top, row_count) = view.subject().map_or((0, 0), |subject| window(view, subject, area));
    (-(top as isize), row_count.saturating_sub(top + usize::from(area.height)) as isize)
}

/// The number of rows above the window before any scrolling, and of rows in all.
fn window(view: &SourceView, subject: Subject<'_>, area: Rect) -> (usize, usize) {
    if let Some(text) = subject.details_in_place_of_source() {
        return (0, text.lines().count());
    }
    let Some(place) = subject.place() else { return (0, 0) };
    let Some(source) = view.files.get(&place.path).and_then(|it| it.source.as_ref().ok()) else {
        return (0, 0);
    };
    let (row_count, height) = (subject.diff().row_of(source.line_count() + 1), area.height.into());
    let above = subject.row(place.line).min(row_count.saturating_sub(1));
    let centred = above
        .saturating_sub(usize::saturating_sub(height, 1) / 2)
        .min(row_count.saturating_sub(height));
    (if subject.is_definition() { above } else { centred }, row_count)
}

fn gutter(
    subject: Subject<'_>,
    row: DiffRow<'_>,
    is_shown: bool,
    line_count: u32,
    theme: &Theme,
) -> Spans {
    let (line, sign) = match row {
        DiffRow::Kept(line) => (Some(line), plain(" ")),
        DiffRow::Added(line) => (Some(line), span("+", theme.added)),
        DiffRow::Removed(_) => (None, span("-", theme.removed)),
    };
    let mut spans = Spans::new();
    if let Some(costs) = subject.selection.analysis.costs() {
        let cost =
            subject.location().zip(line).map(|(at, line)| costs.line(Location { line, ..at }));
        let share = cost.map_or(0.0, |it| costs.share(it.cumulative));
        let share = if share > 0.0 { labels::percent(share) } else { String::new() };
        spans.push(span(format!("{share:>5}"), theme.cost));
    }
    let (number, digits) = (line.map(|it| it.to_string()), line_count.to_string().len());
    spans.push(span(format!(" {:>digits$} ", number.unwrap_or_default()), theme.faint));
    spans.push(span(if is_shown { "▶ " } else { "  " }, theme.focus));
    if !subject.diff().is_empty() {
        spans.extend([sign, plain(" ")]);
    }
    spans
}

/// The bytes of the name that is called on the shown line.
fn called_name(subject: Subject<'_>, source: &Source) -> Option<Range<usize>> {
    let site = subject.site.filter(|site| site.byte_column > 0)?;
    let start = usize::from(site.byte_column);
    let rest = source.line(site.location.line).get(start..)?;
    Some(
        start
            ..start
                + rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len()),
    )
}

/// A line's characters with their styles, and spaces for its tabs.
type Cells = Vec<(char, Style)>;

fn cells(text: &str, style_at: impl Fn(usize) -> Style) -> Cells {
    let (mut cells, mut column) = (Cells::new(), 0);
    for (at, character) in text.char_indices().take(MAX_SPAN_BYTES) {
        let (character, count) = match character {
            '\t' => (' ', TAB_WIDTH - column % TAB_WIDTH),
            _ => (character, 1),
        };
        cells.extend(std::iter::repeat_n((character, style_at(at)), count));
        column += count * character.width().unwrap_or(1);
    }
    cells
}

fn colour(highlight: Option<&Highlight>, byte_offset: usize, theme: &Theme) -> Style {
    match highlight.map_or(Token::Plain, |it| it.token_at(byte_offset)) {
        Token::Plain => Style::new(),
        Token::Keyword => theme.keyword,
        Token::Function => theme.function,
        Token::Type => theme.typename,
        Token::String => theme.string,
        Token::Constant => theme.constant,
        Token::Comment => theme.comment,
    }
}

/// How many characters to drop from the start of each line: none if all fit, else the indentation
/// that they share, or as many as bring the called name into sight.
fn shift(lines: &[Cells], room: usize, mark: Style) -> usize {
    let overflow = lines.iter().map(Vec::len).max().unwrap_or(0).saturating_sub(room);
    let indents = lines.iter().filter_map(|cells| cells.iter().position(|cell| cell.0 != ' '));
    let name_end = lines.iter().find_map(|cells| cells.iter().rposition(|it| it.1 == mark));
    let to_name = name_end.filter(|&end| end + 2 > room).map_or(0, |end| end - room * 2 / 3);
    indents.min().unwrap_or(0).min(overflow).max(to_name)
}
