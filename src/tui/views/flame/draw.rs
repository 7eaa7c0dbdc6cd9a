//! Draws the rows of frames, with the selected frame's whole name and the search under them.
//!
//! A frame's first cell is its edge, or a sign that says what its colour says: selected, a hit,
//! grown or shrunk. Where it has no background, a rule shows how far it reaches.

use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;
use xxhash_rust::xxh3::xxh3_64;

use super::viewport::Viewport;
use super::{FlameView, captions};
use crate::config::Theme;
use crate::query::flame::{Flame, FrameId};
use crate::tui::context::Context;
use crate::tui::layout::{self, split_columns, split_rows};
use crate::tui::widgets::canvas::{Border, Canvas, plain, span};
use crate::tui::widgets::labels;

/// Two runs of the same program differ by a few percent, so a smaller change is not marked.
const MIN_MARKED_CHANGE: f64 = 0.05;
/// Fewer letters than this name nothing, and only crowd the row.
const MIN_LABEL_WIDTH: usize = 3;

/// The parts of the pane, from the top. The frames get what the others leave.
pub struct Areas {
    notes: Rect,
    pub frames: Rect,
    name: Rect,
    search: Rect,
}

impl Areas {
    pub fn new(view: &FlameView, pane: Rect) -> Areas {
        let area = layout::inside(pane);
        let (note_count, name_height) = view.shown.as_ref().map_or((0, 0), |shown| {
            (captions::notes(&shown.flame).len(), name_lines(shown, area).len())
        });
        let from_bottom = |area: Rect, height| split_rows(area, area.height.saturating_sub(height));
        let (area, search) = from_bottom(area, view.search.is_some().into());
        let (area, name) = from_bottom(area, name_height as u16);
        let (notes, frames) = split_rows(area, note_count as u16);
        Areas { notes, frames, name, search }
    }
}

pub fn draw(view: &FlameView, canvas: &mut Canvas<'_>, pane: Rect, cx: &Context) {
    let (theme, areas) = (canvas.theme, Areas::new(view, pane));
    let working = if view.loading.is_running() { "Merging stacks…" } else { "" };
    let bottom_right = vec![span(working, theme.faint)];
    let Some(shown) = &view.shown else {
        let title = labels::title("Flame", "", true, theme);
        let border = Border { has_focus: true, title, bottom_right, ..Border::default() };
        return canvas.pane(pane, border);
    };
    canvas.pane(pane, Border { bottom_right, ..captions::border(shown, &view.analysis, theme) });
    let indented = |line| split_columns(line, 1).1;
    for (note, line) in captions::notes(&shown.flame).iter().zip(areas.notes.rows()) {
        canvas.line(indented(line), &[span(note, theme.doubtful)]);
    }
    if shown.is_empty() {
        canvas.line(indented(areas.frames), &[span("the profile has no stacks", theme.faint)]);
    }
    for (index, line) in areas.frames.rows().enumerate() {
        let mut rest = line;
        for run in shown.cells(index, line.width.into()).chunk_by(|a, b| a == b) {
            let area;
            (area, rest) = split_columns(rest, run.len() as u16);
            if let Some(frame) = run[0] {
                draw_frame(view, shown, frame, canvas, area, cx);
            }
        }
    }
    canvas.scrollbar(areas.frames, shown.top_row(), shown.flame.depth());
    for (text, line) in name_lines(shown, layout::inside(pane)).iter().zip(areas.name.rows()) {
        canvas.line(indented(line), &[span(text, Style::new().bold())]);
    }
    if let Some(search) = &view.search {
        let prompt = span(" Find: ", theme.focus);
        let typed = [prompt.clone(), plain(search.input.text())];
        canvas.row(areas.search, &typed, &captions::hit_count(search, shown, theme));
        canvas.input(areas.search, prompt, &search.input, search.is_typing);
    }
}

fn draw_frame(
    view: &FlameView,
    shown: &Viewport,
    frame: FrameId,
    canvas: &mut Canvas<'_>,
    area: Rect,
    cx: &Context,
) {
    let (theme, flame, width) = (canvas.theme, &*shown.flame, usize::from(area.width));
    let hits = view.search.as_ref().and_then(|search| search.hits.as_ref());
    let (sign, style) = match hits.map(|hits| hits.has(flame[frame].name)) {
        _ if frame == shown.selected => (Some("▶"), theme.selection),
        Some(true) => (Some("*"), sign_and_style(flame, frame, theme).1.bold()),
        Some(false) => (sign_and_style(flame, frame, theme).0, theme.faint),
        None => sign_and_style(flame, frame, theme),
    };
    let is_filled = style.bg.is_some() || frame == shown.selected;
    let mut text = match sign {
        Some(sign) if width > 2 * MIN_LABEL_WIDTH => format!("{sign} "),
        Some(sign) => sign.to_owned(),
        None if is_filled && !cx.config.ascii => "▏".to_owned(),
        None => "│".to_owned(),
    };
    let room = width - text.width();
    if room >= MIN_LABEL_WIDTH {
        text += &label(view, flame, frame, room);
    }
    text += &(if is_filled { " " } else { "─" }).repeat(width.saturating_sub(text.width()));
    // A label that is cut before a wide character leaves one cell unwritten.
    canvas.shade(area, style);
    canvas.line(area, &[span(text, style)]);
}

fn sign_and_style(flame: &Flame, frame: FrameId, theme: &Theme) -> (Option<&'static str>, Style) {
    let Some(change) = flame.change(frame) else {
        let shades = [theme.flame1, theme.flame2, theme.flame3];
        return (None, shades[xxh3_64(flame.name(frame).as_bytes()) as usize % shades.len()]);
    };
    match change {
        _ if change.abs() <= MIN_MARKED_CHANGE * flame[frame].tally.base => (None, theme.unchanged),
        0.0.. => (Some("↑"), theme.grown),
        _ => (Some("↓"), theme.shrunk),
    }
}

/// The longest of the frame's names that fits, then its share or its change if that fits too.
/// Failing all, the function's bare name, which is cut when it is drawn.
fn label(view: &FlameView, flame: &Flame, frame: FrameId, room: usize) -> String {
    let whole = flame.name(frame);
    let function = flame.place(frame, &view.analysis).map(|it| view.analysis.function(it.function));
    let names = function.map_or([whole; 3], |it| [whole, it.short(), it.name()]).map(plain);
    let figure = match flame.change(frame) {
        Some(0.0) => String::new(),
        Some(change) => format!(" {}", flame.profile.unit().format_change(change)),
        None => format!(" {}", labels::percent(flame.share(flame.amount(frame)))),
    };
    match names.iter().find(|name| name.width() + figure.width() <= room) {
        Some(name) => format!("{}{figure}", name.content),
        None => names[2].content.to_string(),
    }
}

/// The selected frame's name, on up to a third of the lines of `area`. The last holds what is left.
fn name_lines(shown: &Viewport, area: Rect) -> Vec<String> {
    let (room, max_lines) =
        (usize::from(area.width).saturating_sub(1), usize::from(area.height / 3));
    let (mut lines, mut line) = (Vec::new(), String::new());
    for grapheme in plain(shown.flame.name(shown.selected)).content.graphemes(true) {
        if lines.len() + 1 < max_lines && line.width() + grapheme.width() > room {
            lines.push(std::mem::take(&mut line));
        }
        line += grapheme;
    }
    lines.push(line);
    lines
}
