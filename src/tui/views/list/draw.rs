//! Draws the query, and the functions that match it.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::listing::{Item, Results};
use super::{List, ListView, Listing};
use crate::graph::Tags;
use crate::text::grouped;
use crate::tui::context::Context;
use crate::tui::layout::{self, Layout, Pane};
use crate::tui::widgets::canvas::{
    Border, Canvas, Spans, plain, span, tail_within, width, wrapped,
};
use crate::tui::widgets::labels;

/// A package cut shorter than this says nothing.
const MIN_PACKAGE_WIDTH: usize = 5;

pub fn draw(view: &ListView, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
    let (list, theme) = (&view.list, canvas.theme);
    let has_focus = cx.screen.has_focus(Pane::List);
    let mut border = Border { has_focus, ..Border::default() };
    let has_symbols = list
        .items()
        .iter()
        .take(layout.list.height.into())
        .any(|it| it.function.is_some_and(|it| it.is_symbol()));
    let title = match list.listing {
        Listing::Functions if list.seeks_text() => "Lines",
        Listing::Functions if has_symbols => "Symbols",
        _ => list.listing.title(),
    };
    border.title = labels::title(title, "", has_focus, theme);
    if let Some(results) = &list.results {
        border.title.push(span(format!(" {}", grouped(results.total)), theme.faint));
        let out_of = span(format!("/{}", grouped(results.out_of)), theme.faint);
        let fits = width(&border.title) + out_of.width() + 4 <= usize::from(layout.list.width);
        border.title.extend((fits && results.total < results.out_of).then_some(out_of));
        if results.hidden > 0 {
            border.bottom_left = labels::hidden(results.hidden, &results.analysis.filter, theme);
        }
    }
    let blind_spots = list.blind_spots(layout, cx);
    // An empty list has a line that says so.
    let row_count = list.items().len().max(1);
    border.bottom_right = blind_spots.label(row_count, cx);
    canvas.pane(layout.list, border);
    blind_spots.draw(canvas, row_count);

    let is_typing = has_focus && view.is_query_open;
    let prompt = span("❯ ", if is_typing { theme.focus } else { theme.faint });
    canvas.input(layout::inside(layout.list), prompt, &list.input, is_typing);

    let area = blind_spots.rows_area();
    let results = list.results.as_ref().filter(|it| !it.items.is_empty());
    let (Some(results), None) = (results, &list.query_error) else {
        return draw_empty(list, canvas, area, cx);
    };
    let visible = list.cursor.visible(results.items.len(), area.height.into());
    for (index, line) in visible.zip(area.rows()) {
        draw_item(canvas, line, results, &results.items[index], cx);
        if index == list.cursor.selected {
            canvas.select(line, has_focus);
        }
    }
    canvas.scrollbar(area, list.cursor.top, results.total);
}

fn draw_item(canvas: &mut Canvas<'_>, line: Rect, results: &Results, item: &Item, cx: &Context) {
    let (theme, analysis) = (canvas.theme, &results.analysis);
    let Some(function) = item.function.map(|it| analysis.function(it)) else {
        let room = usize::from(line.width).saturating_sub(3);
        let frame = tail_within(vec![span(&item.text, theme.faint)], room);
        let spans = match &item.note {
            Some(title) => vec![plain(" "), span(title, theme.faint.bold())],
            None => [vec![span(" ? ", theme.doubtful)], frame].concat(),
        };
        return canvas.line(line, &spans);
    };
    let mut left = vec![plain(" ")];
    if let Some(costs) = analysis.sorting_costs() {
        let share = costs.share(costs.function(function.id).cumulative);
        let share = if share > 0.0 { labels::percent(share) } else { String::new() };
        left.push(span(format!("{share:>4} "), theme.cost));
    }
    left.extend(function.is(Tags::UNRESOLVED).then(|| span("? ", theme.doubtful)));
    let name = labels::name(function, &results.query, Style::new(), theme);
    let mut badges = labels::badges(cx, analysis, function);
    badges.extend(
        function
            .id
            .is_symbol()
            .then(|| span(format!(" {}", function.kind().name()), theme.typename)),
    );
    let note = item.note.as_ref().map(|note| vec![span(note, theme.faint)]);
    let taken = width(&left) + width(&badges) + note.as_ref().map_or(0, |note| width(note) + 1);
    left.extend(labels::name_within(name, function, usize::from(line.width).saturating_sub(taken)));
    left.extend(badges);
    left.extend((!item.text.is_empty()).then(|| span(format!("  {}", item.text), theme.comment)));

    let room = usize::from(line.width).saturating_sub(width(&left) + 1);
    let right: Spans = match (note, function.alias()) {
        (Some(note), _) => note,
        _ if room < MIN_PACKAGE_WIDTH => Spans::new(),
        (None, "") => {
            let marks = results.query.marks(function);
            tail_within(labels::marked(function.package(), 0, &marks, theme.faint, theme), room)
        }
        (None, alias) => tail_within(vec![span(alias, theme.string)], room),
    };
    canvas.row_keeping_right(line, &left, &right);
}

fn draw_empty(list: &List, canvas: &mut Canvas<'_>, area: Rect, cx: &Context) {
    let theme = canvas.theme;
    let (text, style) = match (&list.query_error, &list.results, &list.listing) {
        (Some(error), ..) => (error.as_str(), theme.error),
        _ if cx.index.progress.is_some() => ("Indexing. You can type already.", theme.faint),
        (_, None, _) => ("Working…", theme.faint),
        (_, Some(results), _) if results.hidden > 0 => ("All matches are hidden.", theme.faint),
        (.., Listing::Functions)
            if list.input.text().trim().contains(' ') && !list.seeks_text() =>
        {
            ("No name matches. With text: in front, the source is searched.", theme.faint)
        }
        (_, Some(results), _) if results.out_of > 0 => ("Nothing matches.", theme.faint),
        (_, Some(results), _) if !results.blind_spots().is_empty() => ("None found.", theme.faint),
        (.., Listing::Bookmarks) => ("No bookmarks yet.", theme.faint),
        (.., Listing::Cycles(_)) => ("Nothing is recursive.", theme.faint),
        (.., Listing::Unused(_)) => ("Everything is used.", theme.faint),
        (.., Listing::Impact) => ("No function has changed.", theme.faint),
        (.., Listing::Functions | Listing::Candidates(_) | Listing::Trace(_)) => {
            ("No functions.", theme.faint)
        }
    };
    let lines = wrapped(text, usize::from(area.width).saturating_sub(2), area.height.into());
    for (text, line) in lines.into_iter().zip(area.rows()) {
        canvas.line(line, &[plain("  "), span(text, style)]);
    }
}
