//! Draws a level: its parts in layers, and beside them the arrows of the selected part.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::browser::{Browser, Focus};
use super::labels::{Label, stem};
use super::matrix::Matrix;
use super::panes::Panes;
use crate::config::Theme;
use crate::graph::Direction;
use crate::query::packages::{LevelArrow, NodeId, NodeKind, Part};
use crate::text::{counted, grouped};
use crate::tui::layout::{inside, split_columns};
use crate::tui::widgets::canvas::{Border, Canvas, Spans, plain, span, width};
use crate::tui::widgets::labels;

const BAR_CELLS: usize = 5;
/// With less room than this, a name needs the cells more than a bar does.
const MIN_WIDTH_WITH_BAR: u16 = 34;

pub fn waiting(canvas: &mut Canvas<'_>, chart: Rect) {
    canvas.pane(chart, labels::popup_border("Packages", canvas.theme));
    canvas.line(inside(chart), &[span(" Working…", canvas.theme.faint)]);
}

/// Names the packages that most others call, since a group may hide them.
pub fn banner(browser: &Browser, canvas: &mut Canvas<'_>, line: Rect) {
    let (tree, level, theme) = (&browser.tree, &browser.level, canvas.theme);
    let room = usize::from(line.width);
    let here = if level.node == NodeId::ROOT { "" } else { " here" };
    let mut spans = match tree.kind(level.node) {
        // The one package is not the most of anything.
        NodeKind::Package => vec![plain(" ")],
        _ => vec![plain(format!(" Most depended on{here}: "))],
    };
    for (place, &node) in level.most_depended_on.iter().enumerate() {
        let dependents = grouped(tree.package(node).map_or(0, |package| package.dependents));
        // An answer that starts with an ellipsis would be half an answer.
        let label = match stem(tree) {
            NodeId::ROOT => Label::new(tree, node, NodeId::ROOT),
            _ => Label::whole(tree, node),
        };
        if place == 0 {
            let all = counted(tree.package_count(NodeId::ROOT), "package");
            let used = span(format!(" (called by {dependents} of {all})"), theme.faint);
            let room = room.saturating_sub(width(&spans) + used.width()).max(room / 3);
            spans.extend(label.within(room, theme.focus, theme));
            spans.push(used);
        } else {
            let (name, used) =
                (label.within(room, Style::new(), theme), format!(" ({dependents})"));
            let next = [vec![plain(", ")], name, vec![span(used, theme.faint)]].concat();
            if width(&spans) + width(&next) > room {
                break;
            }
            spans.extend(next);
        }
    }
    if !level.most_depended_on.is_empty() {
        canvas.line(line, &spans);
    }
}

pub fn level(browser: &Browser, canvas: &mut Canvas<'_>, panes: &Panes) {
    draw_parts(browser, canvas, panes);
    if browser.part().is_some() {
        draw_arrows(browser, Direction::Callers, canvas, panes.callers);
        draw_arrows(browser, Direction::Callees, canvas, panes.callees);
    } else {
        draw_folded(browser, canvas, panes.callers.union(panes.callees));
    }
}

fn draw_parts(browser: &Browser, canvas: &mut Canvas<'_>, panes: &Panes) {
    let (theme, area) = (canvas.theme, panes.rows(Focus::Parts));
    canvas.pane(panes.parts, parts_border(browser, panes.parts, theme));
    if browser.level.parts.is_empty() {
        return canvas.line(inside(panes.parts), &[span(" No code outside tests", theme.faint)]);
    }
    let (cursor, length) = (browser.cursor(Focus::Parts), browser.row_count(Focus::Parts));
    let matrix = Matrix::new(browser, area.width);
    let list_width = area.width - matrix.width();

    let (heading, matrix_heading) = split_columns(panes.heading(), list_width);
    let left =
        Vec::from_iter([span(" layer  ", theme.faint)].into_iter().chain(cycles(browser, theme)));
    canvas.row_keeping_right(heading, &left, &[span("used by ", theme.faint)]);
    matrix.draw_heading(canvas, matrix_heading);

    let most = browser.level.parts.iter().map(|part| part.dependents).max().unwrap_or(0);
    let mut layer_above = None;
    for (row, line) in cursor.visible(length, area.height.into()).zip(area.rows()) {
        let (left, right) = split_columns(line, list_width);
        if let Some(part) = browser.part_at(row) {
            let starts_layer = layer_above.replace(part.layer) != Some(part.layer);
            draw_part(browser, part, starts_layer, most, canvas, left);
            matrix.draw_row(part, canvas, right);
        } else {
            let more = format!("    ▸ {} more, with fewer calls", grouped(browser.folded_count()));
            canvas.line(left, &[span(more, theme.faint)]);
        }
        if row == cursor.selected {
            canvas.select(line, browser.focus == Focus::Parts);
        }
    }
    canvas.scrollbar(area, cursor.top, length);
}

fn parts_border(browser: &Browser, pane: Rect, theme: &Theme) -> Border {
    let (tree, node) = (&browser.tree, browser.level.node);
    let has_focus = browser.focus == Focus::Parts;
    let kind = if tree.kind(node) == NodeKind::Package { "Files" } else { "Packages" };
    let mut title = labels::title(kind, "", has_focus, theme);
    let subject = if node == NodeId::ROOT { stem(tree) } else { node };
    if !tree.name(subject).is_empty() {
        title.push(plain(if subject == node { " in " } else { ", most in " }));
        let room = usize::from(pane.width).saturating_sub(width(&title) + 4);
        title.extend(Label::whole(tree, subject).within(room, Style::new(), theme));
    }

    Border {
        has_focus,
        title,
        top_right: Spans::new(),
        bottom_left: browser.part().map(|it| describe(browser, it, theme)).unwrap_or_default(),
        bottom_right: labels::hidden(tree.packages.hidden, &tree.analysis.filter, theme),
    }
}

/// How many cycles the tree has, at its top level.
fn cycles(browser: &Browser, theme: &Theme) -> Option<Span<'static>> {
    (browser.level.node == NodeId::ROOT).then(|| match browser.tree.packages.cycles.len() {
        0 => span("(no cycles)", theme.faint),
        count => span(format!("(↺ {})", counted(count, "cycle")), theme.recursion),
    })
}

/// `23 packages ↺ 2 in cycles`
fn describe(browser: &Browser, part: &Part, theme: &Theme) -> Spans {
    let (tree, node) = (&browser.tree, part.node);
    let size = match tree.kind(node) {
        NodeKind::Group => {
            let size = counted(tree.package_count(node), "package");
            match browser.level.most_depended_on.first() {
                Some(&most) if tree.contains(node, most) => format!("{size}, with the most used"),
                _ => size,
            }
        }
        NodeKind::Package => counted(tree.file_count(node), "file"),
        NodeKind::File | NodeKind::Tests => return Spans::new(),
    };
    let cycles = match (tree.package(node).and_then(|it| it.cycle), part.cyclic_packages) {
        (Some(cycle), _) => {
            format!(" ↺ in a cycle of {}", grouped(tree.packages.cycles[cycle].len()))
        }
        (None, 0) => String::new(),
        (None, count) => format!(" ↺ {} in cycles", grouped(count)),
    };
    vec![span(size, theme.faint), span(cycles, theme.recursion)]
}

fn draw_part(
    browser: &Browser,
    part: &Part,
    starts_layer: bool,
    most_dependents: usize,
    canvas: &mut Canvas<'_>,
    line: Rect,
) {
    let theme = canvas.theme;
    let layer = if starts_layer { (part.layer + 1).to_string() } else { String::new() };
    let opener = if browser.tree.has_parts(part.node) { "▸ " } else { "  " };
    let before = vec![span(format!(" {layer:>2} "), theme.faint), plain(opener)];
    let after = Vec::from_iter((part.cyclic_packages > 0).then(|| span(" ↺", theme.recursion)));
    let (count, digits) = (part.dependents, grouped(most_dependents).len());
    let amount = vec![bar_in(line, count, most_dependents, theme), number(count, digits)];
    draw_row(browser, part.node, [before, after, amount], canvas, line);
}

fn draw_arrows(browser: &Browser, direction: Direction, canvas: &mut Canvas<'_>, pane: Rect) {
    let (theme, area, focus) = (canvas.theme, inside(pane), Focus::Arrows(direction));
    let (arrows, cursor) = (browser.arrows(direction), browser.cursor(focus));
    let rows = cursor.visible(arrows.len(), area.height.into());
    let has_focus = browser.focus == focus;

    let kind = if direction == Direction::Callers { "Callers" } else { "Callees" };
    let mut title = labels::title(kind, "of ", has_focus, theme);
    let room = usize::from(pane.width).saturating_sub(width(&title) + 4);
    let name = |it: &Part| label(browser, it.node).within(room, Style::new(), theme);
    title.extend(browser.part().into_iter().flat_map(name));
    let top_right = Vec::from_iter((!arrows.is_empty()).then(|| span("calls", theme.faint)));
    let bottom_left = legend(&arrows[rows.clone()], theme);
    canvas.pane(pane, Border { has_focus, title, top_right, bottom_left, ..Border::default() });
    if arrows.is_empty() {
        canvas.line(area, &[span("  none in this tree", theme.faint)]);
    }

    let in_sight = &arrows[rows.clone()];
    let most = arrows.first().map_or(0, |arrow| arrow.weight.sites());
    let digits = in_sight.iter().map(|it| grouped(it.weight.sites()).len()).max().unwrap_or(0);
    let sign_count = in_sight.iter().map(|it| signs(it, theme).count()).max().unwrap_or(0);
    for (row, line) in rows.zip(area.rows()) {
        let arrow = &arrows[row];
        let mut before =
            Vec::from_iter(signs(arrow, theme).map(|(sign, _, style)| span(sign, style)));
        before.insert(0, plain(" ".repeat(1 + sign_count - before.len())));
        before.push(plain(" "));
        // The tests would dwarf the rest, so they have no bar.
        let sites = arrow.weight.sites();
        let filled = if arrow.far_end == NodeId::TESTS { 0 } else { sites };
        let amount = vec![bar_in(line, filled, most, theme), number(sites, digits)];
        draw_row(browser, arrow.far_end, [before, Spans::new(), amount], canvas, line);
        if has_focus && row == cursor.selected {
            canvas.select(line, true);
        }
    }
    canvas.scrollbar(area, cursor.top, arrows.len());
}

/// The signs before an arrow, each with its meaning.
fn signs(
    arrow: &LevelArrow,
    theme: &Theme,
) -> impl Iterator<Item = (&'static str, &'static str, Style)> + use<> {
    let all = [
        (arrow.is_upward, ("↑", "upward", theme.changed)),
        (arrow.is_cyclic, ("↺", "in a cycle", theme.recursion)),
        (arrow.weight.is_doubtful(), ("~", "likely", theme.doubtful)),
    ];
    all.into_iter().filter(|(applies, _)| *applies).map(|(_, sign)| sign)
}

fn legend(arrows: &[LevelArrow], theme: &Theme) -> Spans {
    let mut used = Vec::from_iter(arrows.iter().flat_map(|arrow| signs(arrow, theme)));
    used.sort_by_key(|(sign, ..)| *sign);
    used.dedup();
    let entry = |(sign, words, style)| {
        [plain(" "), span(sign, style), span(format!(" {words}"), theme.faint)]
    };
    used.into_iter().flat_map(entry).skip(1).collect()
}

/// Lists the parts that have no line, in place of the arrows.
fn draw_folded(browser: &Browser, canvas: &mut Canvas<'_>, pane: Rect) {
    let (theme, parts) = (canvas.theme, &browser.level.parts);
    let title = labels::title("With fewer calls", "", false, theme);
    canvas.pane(pane, Border { title, ..Border::default() });
    let folded = (0..parts.len()).filter(|index| browser.shown.binary_search(index).is_err());
    for (index, line) in folded.zip(inside(pane).rows()) {
        let pieces = [vec![plain(" ")], Spans::new(), Spans::new()];
        draw_row(browser, parts[index].node, pieces, canvas, line);
    }
}

/// Draws the name of `node` in the room that the other pieces leave.
fn draw_row(
    browser: &Browser,
    node: NodeId,
    [before, after, right]: [Spans; 3],
    canvas: &mut Canvas<'_>,
    line: Rect,
) {
    let theme = canvas.theme;
    let taken = width(&before) + width(&after) + width(&right) + 1;
    let style = if node == NodeId::TESTS { theme.faint } else { Style::new() };
    let name =
        label(browser, node).within(usize::from(line.width).saturating_sub(taken), style, theme);
    canvas.row_keeping_right(line, &[before, name, after].concat(), &right);
}

fn label(browser: &Browser, node: NodeId) -> Label<'_> {
    Label::new(&browser.tree, node, browser.level.node)
}

/// Empty if `line` has no room for it.
fn bar_in(line: Rect, count: usize, most: usize, theme: &Theme) -> Span<'static> {
    let cells = if line.width < MIN_WIDTH_WITH_BAR { 0 } else { BAR_CELLS };
    span(labels::bar(count as f64 / most.max(1) as f64, cells), theme.dispatch)
}

fn number(count: usize, digits: usize) -> Span<'static> {
    plain(format!(" {:>digits$} ", grouped(count)))
}
