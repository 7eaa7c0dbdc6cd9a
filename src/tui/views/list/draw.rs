//! Draws the query, and the functions that match it.

use ratatui::layout::Rect;

use super::{List, ListView, Listing, rows};
use crate::text::grouped;
use crate::tui::context::Context;
use crate::tui::layout::{self, Layout, Pane};
use crate::tui::widgets::canvas::{Border, Canvas, plain, span, width, wrapped};
use crate::tui::widgets::labels;

const INVITATION: &str = "Type a name, a URL, file:line, or text:words";

pub fn draw(view: &ListView, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
    let (list, theme) = (&view.list, canvas.theme);
    let has_focus = cx.screen.has_focus(Pane::List);
    let mut border = Border { has_focus, ..Border::default() };
    let has_symbols = list
        .items()
        .iter()
        .take(layout.list.height.into())
        .any(|it| it.function.is_some_and(|it| it.is_symbol()));
    let is_first_screen = list.results.as_ref().is_some_and(|it| it.is_first_screen);
    let folder = cx.index.current().and_then(|it| it.graph().root().file_name()?.to_str());
    let title = match list.listing {
        _ if is_first_screen => "Start",
        Listing::Functions if list.seeks_text() => "Lines",
        Listing::Functions if has_symbols => "Symbols",
        _ => list.listing.title(),
    };
    let subject = match (&list.listing, &cx.changes.revision) {
        (Listing::Impact, Some(revision)) => &format!("since {revision} ·"),
        _ => folder.filter(|_| is_first_screen).unwrap_or_default(),
    };
    border.title = labels::title(title, subject, has_focus, theme);
    if let Some(results) = list.results.as_ref().filter(|_| !is_first_screen) {
        border.title.push(span(format!(" {}", grouped(results.total)), theme.faint));
        let out_of = span(format!("/{}", grouped(results.out_of)), theme.faint);
        let fits = width(&border.title) + out_of.width() + 4 <= usize::from(layout.list.width);
        border.title.extend((fits && results.total < results.out_of).then_some(out_of));
        border.bottom_left = vec![span(results.totals(), theme.faint)];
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

    if is_typing && !view.has_query() && !view.shows_answer() {
        let after_prompt = layout::split_columns(layout::inside(layout.list), 2).1;
        canvas.line(after_prompt, &[span(INVITATION, theme.faint)]);
    }

    let area = blind_spots.rows_area();
    let results = list.results.as_ref().filter(|it| !it.items.is_empty());
    let (Some(results), None) = (results, &list.query_error) else {
        return draw_empty(list, canvas, area, cx);
    };
    let visible = list.cursor.visible(results.items.len(), area.height.into());
    rows::draw(canvas, area, results, &results.items[visible.clone()], cx);
    if let Some((_, line)) = visible.zip(area.rows()).find(|it| it.0 == list.cursor.selected) {
        canvas.select(line, has_focus);
    }
    canvas.scrollbar(area, list.cursor.top, results.total);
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
        (
            ..,
            Listing::Functions
            | Listing::Candidates(_)
            | Listing::Trace(_)
            | Listing::WaysIn(_)
            | Listing::Costliest(_),
        ) => ("No functions.", theme.faint),
    };
    let lines = wrapped(text, usize::from(area.width).saturating_sub(2), area.height.into());
    for (text, line) in lines.into_iter().zip(area.rows()) {
        canvas.line(line, &[plain("  "), span(text, style)]);
    }
}
