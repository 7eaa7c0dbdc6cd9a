//! The last line: a prompt, a message, progress or the breadcrumb, then the keys most likely next.

use ratatui::layout::Rect;

use super::canvas::{Canvas, Spans, plain, span, tail_within, width};
use super::labels::{self};
use crate::config::{Action, Theme};
use crate::graph::Direction;
use crate::text::grouped;
use crate::tui::app::{App, Overlay, Prompt};
use crate::tui::finder::Listing;
use crate::tui::layout::Pane;
use crate::tui::workers::Lane;
use crate::workspace::Progress;

/// The breadcrumb gives way to keys down to this width.
const MIN_BREADCRUMB_WIDTH: usize = 24;
const PROGRESS_BAR_WIDTH: usize = 10;

pub fn draw(app: &App, canvas: &mut Canvas<'_>, area: Rect) {
    let theme = canvas.theme;
    let room = usize::from(area.width);
    if let Some(Overlay::Prompt { prompt, input, .. }) = &app.overlay {
        let (label, example) = match prompt {
            Prompt::FindRow => (" Find row: ", ""),
            Prompt::Reach => (" Leading to: ", "a name, a regex, tag:… or file:… "),
            Prompt::Revision => (" Changed since: ", "a git revision "),
        };
        let remark = app.message.as_ref().map_or(example, |message| &message.text);
        canvas.row(area, &[plain(label), plain(input.text())], &[span(remark, theme.faint)]);
        return canvas.input(area, span(label, theme.focus), input, true);
    }
    let (left, hints) = match status(app, theme) {
        Some(status) => {
            let hints = hints(app, room.saturating_sub(width(&status) + 2), theme);
            (status, hints)
        }
        None => {
            let breadcrumb = breadcrumb(app, theme);
            let kept = width(&breadcrumb).min(MIN_BREADCRUMB_WIDTH);
            let hints = hints(app, room.saturating_sub(kept + 3), theme);
            (tail_within(breadcrumb, room.saturating_sub(width(&hints) + 3)), hints)
        }
    };
    canvas.row(area, &[vec![plain(" ")], left].concat(), &hints);
}

fn status(app: &App, theme: &Theme) -> Option<Spans> {
    if let Some(message) = &app.message {
        return Some(vec![span(
            &message.text,
            if message.is_error { theme.error } else { theme.doubtful },
        )]);
    }
    let mut spans = match app.indexing.progress {
        Some(Progress::Walking { files_found }) => {
            vec![plain(format!("Finding files: {}", grouped(files_found)))]
        }
        Some(Progress::Reading { files_read, files_to_read }) => {
            let done =
                (PROGRESS_BAR_WIDTH * files_read / files_to_read.max(1)).min(PROGRESS_BAR_WIDTH);
            vec![
                span("█".repeat(done), theme.focus),
                span("─".repeat(PROGRESS_BAR_WIDTH - done), theme.faint),
                plain(format!(" Reading {}/{}", grouped(files_read), grouped(files_to_read))),
            ]
        }
        Some(Progress::Linking) => vec![plain("Linking calls…")],
        None if app.workers.is_busy(Lane::Question) => vec![plain("Working…")],
        None => return None,
    };
    if app.held_keys.are_waiting_for_index() {
        spans.push(span("  your keys are kept", theme.faint));
    }
    Some(spans)
}

fn breadcrumb(app: &App, theme: &Theme) -> Spans {
    let is_shown = app.focus != Pane::List && app.overlay.is_none();
    let rows = app.tree.as_ref().filter(|_| is_shown).map(|tree| tree.selected().lineage());
    let names = rows.iter().flatten().map(|row| plain(row.function().name()));
    names.flat_map(|name| [span(" › ", theme.faint), name]).skip(1).collect()
}

/// As many as fit in `room`. Help, which is last, always stays.
fn hints(app: &App, room: usize, theme: &Theme) -> Spans {
    let hint = |&(action, words): &(Action, &str)| {
        let key = labels::key_for(app, action)?;
        Some([span(key, theme.key), span(format!(" {words}  "), theme.faint)])
    };
    let mut hints: Vec<_> = offered(app).iter().filter_map(hint).collect();
    while width(hints.as_flattened()) > room {
        hints.remove(hints.len().saturating_sub(2));
    }
    hints.into_flattened()
}

fn offered(app: &App) -> Vec<(Action, &'static str)> {
    use Action::*;
    let accept = (Accept, if app.is_picking { "pick" } else { "re-root" });
    let mut hints = match (&app.overlay, app.focus) {
        (Some(Overlay::Help { .. }), _) => return vec![(MoveDown, "scroll"), (Cancel, "close")],
        (Some(Overlay::Map(_)), _) => {
            vec![(Close, "callers"), (Open, "callees"), (Accept, "go"), (Cancel, "close")]
        }
        (Some(_), _) => return vec![(Accept, "choose"), (Cancel, "close")],
        (None, Pane::List) if app.is_typing() => {
            vec![(Accept, "explore"), (NextPane, "pane"), (Interrupt, "quit"), (Palette, "actions")]
        }
        (None, Pane::List) => vec![(Accept, "explore"), (Search, "filter"), (Cancel, "close")],
        (None, Pane::Details) => vec![(MoveDown, "scroll"), (Edit, "edit"), (Zoom, "zoom")],
        (None, Pane::Tree) => {
            let mut hints = hints_for_the_row(app);
            let flip = app.tree.as_ref().map(|tree| tree.direction().flipped());
            let flip = if flip == Some(Direction::Callees) { "callees" } else { "callers" };
            hints.extend([
                (Flip, flip),
                accept,
                (Search, "search"),
                (Edit, "edit"),
                (Quit, "quit"),
            ]);
            hints.extend([(Palette, "actions"), (Back, "back"), (Map, "map")]);
            hints
        }
    };
    hints.push((Help, "help"));
    hints
}

fn hints_for_the_row(app: &App) -> Vec<(Action, &'static str)> {
    let (Some(subject), Some(tree)) = (app.subject(), &app.tree) else { return Vec::new() };
    let hints = [
        (subject.sites.len() > 1, Action::NextSite, "next site"),
        (
            subject.lens.graph().variants(subject.id).nth(1).is_some(),
            Action::NextVariant,
            "variant",
        ),
        (!app.row_query.is_empty(), Action::FindNext, "next found"),
        (
            tree.question.is_slow() || app.finder.listing != Listing::Functions,
            Action::Cancel,
            "back",
        ),
        (subject.lens.snapshot.costs.is_some(), Action::HottestPath, "hottest"),
    ];
    hints.into_iter().filter(|hint| hint.0).map(|(_, action, words)| (action, words)).collect()
}
