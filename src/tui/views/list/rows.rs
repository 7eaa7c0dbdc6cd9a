//! Draws the list's rows. They are laid out together, so that each keeps what the others lack.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::item::{Item, Shortcut};
use super::listing::Results;
use crate::graph::{Function, Tags};
use crate::tui::context::Context;
use crate::tui::widgets::canvas::{Canvas, Spans, plain, span, tail_within, width};
use crate::tui::widgets::labels;
use crate::tui::widgets::neighbours::Neighbours;

/// A package cut shorter than this says nothing.
const MIN_PLACE_WIDTH: usize = 5;

/// The parts of a function's row, from left to right. Only the name and the place are shortened.
struct Row<'a> {
    function: Function<'a>,
    signs: Spans,
    name: Spans,
    badges: Spans,
    place: Spans,
    bar: Spans,
}

pub fn draw(canvas: &mut Canvas<'_>, area: Rect, results: &Results, items: &[Item], cx: &Context) {
    let mut rows = Vec::from_iter(items.iter().map(|item| row(results, item, cx)));
    tell_twins_apart(&mut rows, items, results, cx);
    let names = Neighbours::new(rows.iter().flatten().map(|row| &row.name));
    let heads = Vec::from_iter(rows.iter().flatten().map(Row::head));
    let heads = Neighbours::new(&heads);
    let places = Neighbours::new(rows.iter().flatten().map(|row| &row.place));
    for ((item, row), line) in items.iter().zip(rows).zip(area.rows()) {
        let has_twin = row.as_ref().is_some_and(|it| heads.has_twin(&it.head()));
        let Some(Row { function, signs, name, badges, place, bar }) = row else {
            draw_other(canvas, line, item, cx);
            continue;
        };
        let room = usize::from(line.width)
            .saturating_sub(width(&signs) + width(&badges) + width(&bar) + 1);
        let reserved = match item.note {
            Some(_) => width(&place),
            None if has_twin => (width(&place) + 1).min(room / 2),
            None => 0,
        };
        let name = labels::name_within(name, function, &names, room.saturating_sub(reserved));
        let mut left = [signs, name, badges].concat();
        let text = (!item.text.is_empty()).then(|| format!("  {}", item.text));
        left.extend(text.map(|it| span(it, canvas.theme.comment)));
        let place = match usize::from(line.width).saturating_sub(width(&left) + width(&bar) + 2) {
            _ if item.note.is_some() => place,
            ..MIN_PLACE_WIDTH => Spans::new(),
            room => places.shorten(place, room),
        };
        canvas.row_keeping_right(line, &left, &[place, bar].concat());
    }
}

impl Row<'_> {
    fn head(&self) -> Spans {
        [&self.signs[..], &self.name].concat()
    }
}

fn row<'a>(results: &'a Results, item: &Item, cx: &Context) -> Option<Row<'a>> {
    let (theme, analysis) = (&cx.config.theme, &results.analysis);
    let function = analysis.function(item.function?);
    let mut signs = vec![plain(if results.is_first_screen { "   " } else { " " })];
    if let Some(costs) = analysis.sorting_costs() {
        let share = item.cost.unwrap_or(costs.share(costs.function(function.id).cumulative));
        let share = if share > 0.0 { labels::percent(share) } else { String::new() };
        signs.push(span(format!("{share:>4} "), theme.cost));
    }
    signs.extend(function.is(Tags::UNRESOLVED).then(|| span("? ", theme.doubtful)));
    let name = match item.label.as_deref() {
        Some(route) if function.is(Tags::ROUTE) => {
            let (method, path) = route.split_once(' ').unwrap_or(("", route));
            signs.push(span(format!("{method:<6} "), theme.keyword));
            vec![plain(path), plain("")]
        }
        Some(label) => vec![plain(label), plain("")],
        None => labels::name(function, &results.query, Style::new(), theme),
    };
    let mut badges = labels::badges(cx, analysis, function);
    let kind = function.id.is_symbol().then(|| format!(" {}", function.kind().name()));
    badges.extend(kind.map(|it| span(it, theme.typename)));

    let path = function.path().unwrap_or_default();
    let place = match (&item.note, &item.label, function.alias()) {
        (Some(note), ..) => vec![span(note, theme.faint)],
        (_, Some(label), _) if label == path => Spans::new(),
        (_, Some(_), alias) if !alias.is_empty() && function.title().is_none() => {
            vec![span(function.short(), theme.faint)]
        }
        (_, Some(_), _) => vec![span(path, theme.faint)],
        (.., alias) if !alias.is_empty() && function.title().is_none() => {
            vec![span(alias, theme.string)]
        }
        _ if function.package().is_empty() || function.is(Tags::TOP_LEVEL) => {
            vec![span(labels::home(function), theme.faint)]
        }
        _ => labels::marked(
            function.package(),
            0,
            &results.query.marks(function),
            theme.faint,
            theme,
        ),
    };
    let bar = item
        .reach
        .map(|reach| span(format!(" {}", labels::bar(reach, labels::BAR_WIDTH)), theme.dispatch));
    Some(Row { function, signs, name, badges, place, bar: bar.into_iter().collect() })
}

/// Functions with one name and one package are told apart by their lines.
fn tell_twins_apart(rows: &mut [Option<Row<'_>>], items: &[Item], results: &Results, cx: &Context) {
    let whole = |row: &Row<'_>| [&row.head()[..], &row.place].concat();
    let wholes = Vec::from_iter(rows.iter().flatten().map(whole));
    let neighbours = Neighbours::new(&wholes);
    for (row, item) in rows.iter_mut().zip(items) {
        if let Some(row) = row.as_mut().filter(|it| neighbours.has_twin(&whole(it)))
            && let Some(location) = row.function.location().filter(|_| item.note.is_none())
        {
            let place = crate::query::file_and_line(results.analysis.graph(), location);
            row.place = vec![span(place, cx.config.theme.faint)];
        }
    }
}

/// A heading, a shortcut, or a frame outside the tree.
fn draw_other(canvas: &mut Canvas<'_>, line: Rect, item: &Item, cx: &Context) {
    let theme = canvas.theme;
    let Some(label) = &item.label else {
        let room = usize::from(line.width).saturating_sub(3);
        let frame = tail_within(vec![span(&item.text, theme.faint)], room);
        return canvas.line(line, &[vec![span(" ? ", theme.doubtful)], frame].concat());
    };
    let arrow = span(" ▸ ", theme.faint);
    let spans = match item.shortcut {
        Some(Shortcut::Review(_)) => {
            [plain("   "), span(format!("{label:<14} "), theme.faint), plain(&item.text)]
        }
        _ if item.is_heading => {
            [plain(" "), span(label, theme.focus), span(format!("  {}", item.text), theme.faint)]
        }
        _ => [plain(" "), span(label, theme.focus), plain(format!("  {}", item.text))],
    };
    let key = match item.shortcut {
        Some(Shortcut::Act(action)) => cx.key_while_typing(action),
        _ => None,
    };
    let key = key.map(|it| span(it.to_string(), theme.key));
    let right = Vec::from_iter(key.or(item.note.as_ref().map(|it| span(it, theme.faint))));
    let has_arrow = item.is_heading && item.shortcut.is_some();
    let left = Vec::from_iter(spans.into_iter().chain(has_arrow.then_some(arrow)));
    canvas.row_keeping_right(line, &left, &right);
}
