//! Lines of source, with their numbers, colours and share of a profile.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthChar;

use super::{SourceView, Subject};
use crate::config::Theme;
use crate::graph::Location;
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
    let (top, line_count) = window(view, subject, area);
    let top = top.saturating_add_signed(view.scroll);
    if let Some(text) = subject.details_in_place_of_source() {
        for (text, line) in text.lines().skip(top).zip(area.rows()) {
            canvas.line(line, &[plain(" "), plain(text)]);
        }
        return canvas.scrollbar(area, top, line_count);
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

    let (numbers, under_cursor) = (lines_in_sight(view, area), view.name_under_cursor(cx));
    let current_line = view.cursor(cx).map_or(place.line, |it| it.0.line);
    let (marked, mark) = match view.cursor(cx) {
        Some(_) => (under_cursor.map(|it| it.1), theme.matched.reversed()),
        None => (called_name(subject, source), theme.matched),
    };
    let lines: Vec<Cells> = numbers
        .clone()
        .map(|number| {
            let name = marked.clone().filter(|_| number == current_line).map(|it| (it, mark));
            cells(source, file.highlight.as_ref(), number, name, theme)
        })
        .collect();
    let gutters: Vec<Spans> =
        numbers.clone().map(|it| gutter(subject, place.line, it, line_count, theme)).collect();
    let room = usize::from(area.width).saturating_sub(gutters.first().map_or(0, |it| width(it)));
    let shift = shift(&lines, room, mark);
    for (((number, cells), mut spans), line) in numbers.zip(lines).zip(gutters).zip(area.rows()) {
        let runs = cells.get(shift..).unwrap_or_default().chunk_by(|a, b| a.1 == b.1);
        spans.extend(runs.map(|run| span(run.iter().map(|it| it.0).collect::<String>(), run[0].1)));
        canvas.line(line, &spans);
        if number == current_line {
            canvas.shade(line, theme.current);
        }
    }
    canvas.scrollbar(area, top, line_count);
}

pub fn lines_in_sight(view: &SourceView, area: Rect) -> Range<u32> {
    let (top, line_count) = view.subject().map_or((0, 0), |subject| window(view, subject, area));
    let top = top.saturating_add_signed(view.scroll);
    top as u32 + 1..(top + usize::from(area.height)).min(line_count) as u32 + 1
}

/// The least and the most that the source in `area` can be scrolled by.
pub fn scroll_limits(view: &SourceView, area: Rect) -> (isize, isize) {
    let (top, line_count) = view.subject().map_or((0, 0), |subject| window(view, subject, area));
    (-(top as isize), line_count.saturating_sub(top + usize::from(area.height)) as isize)
}

/// The number of lines above the window before any scrolling, and of lines in all.
fn window(view: &SourceView, subject: Subject<'_>, area: Rect) -> (usize, usize) {
    if let Some(text) = subject.details_in_place_of_source() {
        return (0, text.lines().count());
    }
    let Some(place) = subject.place() else { return (0, 0) };
    let file = view.files.get(&place.path);
    let line_count = file.and_then(|it| it.source.as_ref().ok()).map_or(0, |it| it.line_count());
    let (above, height) = (place.line.min(line_count).saturating_sub(1), u32::from(area.height));
    let centred =
        above.saturating_sub(height.saturating_sub(1) / 2).min(line_count.saturating_sub(height));
    (if subject.is_definition() { above } else { centred } as usize, line_count as usize)
}

fn gutter(
    subject: Subject<'_>,
    shown_line: u32,
    line: u32,
    line_count: usize,
    theme: &Theme,
) -> Spans {
    let mut spans = Spans::new();
    if let Some(costs) = subject.selection.analysis.costs() {
        let cost = subject.location().map(|shown| costs.line(Location { line, ..shown }));
        let share = cost.map_or(0.0, |it| costs.share(it.cumulative));
        let share = if share > 0.0 { labels::percent(share) } else { String::new() };
        spans.push(span(format!("{share:>5}"), theme.cost));
    }
    let digits = line_count.to_string().len();
    spans.push(span(format!(" {line:>digits$} "), theme.faint));
    spans.push(span(if line == shown_line { "▶ " } else { "  " }, theme.focus));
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

fn cells(
    source: &Source,
    highlight: Option<&Highlight>,
    number: u32,
    name: Option<(Range<usize>, Style)>,
    theme: &Theme,
) -> Cells {
    let start = source.line_range(number).start;
    let (mut cells, mut column) = (Cells::new(), 0);
    for (at, character) in source.line(number).char_indices().take(MAX_SPAN_BYTES) {
        let style = match highlight.map_or(Token::Plain, |it| it.token_at(start + at)) {
            _ if let Some((_, mark)) = name.as_ref().filter(|it| it.0.contains(&at)) => *mark,
            Token::Plain => Style::new(),
            Token::Keyword => theme.keyword,
            Token::Function => theme.function,
            Token::Type => theme.typename,
            Token::String => theme.string,
            Token::Constant => theme.constant,
            Token::Comment => theme.comment,
        };
        let (character, count) = match character {
            '\t' => (' ', TAB_WIDTH - column % TAB_WIDTH),
            _ => (character, 1),
        };
        cells.extend(std::iter::repeat_n((character, style), count));
        column += count * character.width().unwrap_or(1);
    }
    cells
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
