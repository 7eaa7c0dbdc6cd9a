//! Draws the rows of the tree that are in sight.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::{Fold, Question, Row, Tree, TreeView};
use crate::config::Theme;
use crate::graph::cost::Costs;
use crate::graph::{CallSite, Direction, Reason, Tags};
use crate::query::{self, Link, Node, Relation};
use crate::search::Query;
use crate::text::counted;
use crate::tui::context::Context;
use crate::tui::layout::Pane;
use crate::tui::widgets::canvas::{Border, Canvas, Spans, plain, span, tail_within, width};
use crate::tui::widgets::labels::{self, BAR_WIDTH};
use crate::tui::widgets::neighbours::Neighbours;

pub const INDENT: usize = 2;

/// Narrower panes show only the share of each call, without the function's own amounts.
const WIDTH_FOR_AMOUNTS: u16 = 64;

pub fn draw(view: &TreeView, canvas: &mut Canvas<'_>, pane: Rect, cx: &Context) {
    let theme = canvas.theme;
    let has_focus = cx.screen.has_focus(Pane::Tree);
    let Some(tree) = &view.tree else {
        let title = labels::title("Callees", "", has_focus, theme);
        return canvas.pane(pane, Border { has_focus, title, ..Border::default() });
    };
    let blind_spots = view.blind_spots(pane, cx);
    let area = blind_spots.rows_area();
    let costs = tree.analysis.costs();
    let shows_amounts = area.width >= WIDTH_FOR_AMOUNTS;
    let columns = match costs {
        Some(costs) if costs.unit().is_edge_weight() && shows_amounts => {
            "weight in, in+out, of call"
        }
        Some(costs) if costs.unit().is_edge_weight() => "weight",
        Some(_) if shows_amounts => "flat    cum  this call",
        Some(_) => "this call",
        None => "",
    };
    let mut bottom_left = blind_spots.label(tree.row_count(), cx);
    let hidden = labels::hidden(tree.hidden, &tree.analysis.filter, theme);
    bottom_left.extend((!bottom_left.is_empty() && !hidden.is_empty()).then(|| plain(" · ")));
    bottom_left.extend(hidden);
    let border = Border {
        has_focus,
        title: title(tree, has_focus, theme),
        bottom_left,
        bottom_right: costs.map(|_| span(columns, theme.faint)).into_iter().collect(),
        ..Border::default()
    };
    canvas.pane(pane, border);
    blind_spots.draw(canvas, tree.row_count());

    let visible = tree.cursor.visible(tree.row_count(), area.height.into());
    let query = &view.row_search.query;
    let names = Vec::from_iter(visible.clone().map(|it| name(tree.row(it), tree, query, theme)));
    let neighbours = Neighbours::new(&names);
    for ((index, name), line) in visible.zip(names).zip(area.rows()) {
        let row = tree.row(index);
        let indent = plain(" ".repeat(usize::from(arrow_column(tree, index, area) - area.x)));
        let mut left = [vec![indent], signs(row, theme)].concat();
        let cost =
            costs.map(|it| cost_columns(row, tree, it, shows_amounts, theme)).unwrap_or_default();
        let room =
            |left: &Spans| usize::from(line.width).saturating_sub(width(left) + width(&cost) + 1);
        let mut place = Vec::from_iter(place(row, tree).map(|place| span(place, theme.faint)));
        if let Some(text) = text_in_place_of_name(row, room(&left), theme) {
            left.push(text);
        } else {
            let (count, function) = (row.sites().len(), row.function());
            let mut after =
                Vec::from_iter((count > 1).then(|| span(format!(" ×{count}"), theme.faint)));
            after.extend(labels::badges(cx, &tree.analysis, function));
            after.extend(labels::timing(row.sites(), theme));
            // The name comes first, then the remark, then the place. Only a place tells twins apart.
            let kept =
                if neighbours.has_twin(&name) { width(&place).min(room(&left) / 2) } else { 0 };
            let name_room = room(&left).saturating_sub(width(&after) + kept);
            left.extend(labels::name_within(name, function, &neighbours, name_room));
            left.extend(after);
            let remark =
                Some(remark(row, tree, theme)).filter(|it| width(it) + kept <= room(&left));
            left.extend(remark.unwrap_or_default());
            if kept > 0 {
                place = tail_within(place, room(&left));
            }
        }
        let place = Some(place).filter(|it| width(it) <= room(&left)).unwrap_or_default();
        canvas.row_keeping_right(line, &left, &[place, cost].concat());
        if index == tree.cursor.selected {
            canvas.select(line, has_focus);
        }
    }
    canvas.scrollbar(area, tree.cursor.top, tree.row_count());
}

/// Where a row's arrow is. A deep tree slides left, so that the selected row has room for its name.
pub fn arrow_column(tree: &Tree, index: usize, area: Rect) -> u16 {
    let levels_that_fit = usize::from(area.width) / 3 / INDENT;
    let slide = tree.selected().depth().saturating_sub(levels_that_fit);
    let indent = 1 + INDENT * tree.row(index).depth().saturating_sub(slide);
    area.x + indent.min(area.width.into()) as u16
}

fn title(tree: &Tree, has_focus: bool, theme: &Theme) -> Spans {
    let root = tree.row(0).function();
    let kind = match tree.direction() {
        Direction::Callees => "Callees",
        Direction::Callers => "Callers",
    };
    let (kind, subject) = match &tree.question {
        Question::Calls { .. } if root.id.is_symbol() => {
            ("Uses", format!("of {}", root.qualified()))
        }
        Question::Type { .. } => ("Type", root.qualified().to_owned()),
        Question::Data { .. } => ("Data", format!("of {}", root.qualified())),
        Question::Calls { .. } => (kind, format!("of {}", labels::full_name(root))),
        Question::Reaching { pattern, .. } => (kind, format!("leading to {pattern}")),
        Question::Paths { from: None, to, .. } => {
            ("Paths", format!("from entry points to {}", to.qualified))
        }
        Question::Paths { .. } => ("Paths", format!("from {}", root.qualified())),
        Question::Chain { start, through } if through.last() == Some(start) => {
            ("Loop", format!("through {}", root.qualified()))
        }
        Question::Chain { .. } => ("Path", format!("from {}", root.qualified())),
    };
    let kind = match &tree.question {
        Question::Paths { avoided, .. } if !avoided.is_empty() => {
            &format!("{kind} avoiding {}", crate::text::counted(avoided.len(), "step"))
        }
        _ => kind,
    };
    labels::title(kind, &subject, has_focus, theme)
}

/// What goes before the name.
fn signs(row: Row<'_>, theme: &Theme) -> Spans {
    let mut spans = vec![match row.fold() {
        Fold::Leaf => plain("  "),
        Fold::Closed => plain("▸ "),
        Fold::Open => plain("▾ "),
        Fold::Opening => plain("… "),
        Fold::Recursion(_) => span("↺ ", theme.recursion),
    }];
    if !row.is_summary() {
        spans.extend(link_signs(row, theme));
    }
    spans
}

/// How the row is tied to its parent.
pub fn link_signs(row: Row<'_>, theme: &Theme) -> Spans {
    let (analysis, direction) = (&row.tree.analysis, row.tree.direction());
    row.parent()
        .map(|_| labels::link_signs(analysis, row.child(), direction, theme))
        .unwrap_or_default()
}

/// For a row that is not one function.
pub fn text_in_place_of_name(row: Row<'_>, room: usize, theme: &Theme) -> Option<Span<'static>> {
    match row.link()? {
        Link::PossibleCallers { count } => {
            let noun =
                if row.function().id.is_symbol() { "possible user" } else { "possible caller" };
            Some(span(counted(count, noun), theme.doubtful))
        }
        Link::Removed { name, .. } => Some(span(name, theme.removed)),
        _ if row.is_summary() => {
            let names =
                Vec::from_iter(row.functions().map(|it| row.tree.analysis.function(it).label()));
            Some(span(labels::listed(&names, false, room), theme.faint))
        }
        _ => None,
    }
}

fn name(row: Row<'_>, tree: &Tree, row_query: &Query, theme: &Theme) -> Spans {
    let (graph, function) = (tree.analysis.graph(), row.function());
    if !matches!(row.node(), Node::Function(_)) {
        return Spans::new();
    }
    if row.link() == Some(Link::Related(Relation::Member)) {
        return vec![plain(function.name()), span(function.parameters(), theme.faint)];
    }
    let mut spans = Spans::new();
    // The title names a lone root in full, but entry points tend to share one name.
    let has_many_roots = matches!(tree.question, Question::Paths { from: None, .. });
    if row.parent().map_or(has_many_roots, |it| it.function().package() != function.package()) {
        // The last part of the package, with the separator that follows it.
        let whole = labels::full_name(function);
        let (outer, separators) = match function.is(Tags::TOP_LEVEL) {
            true => (whole.strip_suffix(function.label()).unwrap_or_default(), &['/'][..]),
            false => (&whole[..whole.len() - function.short().len()], &['/', ':', '.'][..]),
        };
        let start = outer.trim_end_matches(separators).rfind(separators).map_or(0, |at| at + 1);
        spans.push(span(&outer[start..], theme.faint));
    }
    let style = if row.steps_to_target() == Some(0) { theme.matched } else { Style::new() };
    let query = if row_query.matches(graph, function.id) { row_query } else { &Query::default() };
    spans.extend(labels::name(function, query, style, theme));
    spans
}

/// What else is worth knowing of a row, if there is room.
fn remark(row: Row<'_>, tree: &Tree, theme: &Theme) -> Spans {
    let (graph, function) = (tree.analysis.graph(), row.function());
    let mut remarks = Vec::new();
    if function.id.is_symbol() && !function.is(Tags::TOP_LEVEL) {
        let words = match row.link() {
            Some(Link::Related(relation)) if relation != Relation::Member => relation.name(),
            _ => function.kind().name(),
        };
        return vec![span(format!("  {words}"), theme.faint)];
    }
    let variant_count = graph.variants(function.id).count();
    if variant_count > 1 {
        let position = graph.variants(function.id).filter(|&other| other <= function.id).count();
        remarks.push(span(format!("  variant {position}/{variant_count}"), theme.faint));
    }
    // Where there is no source, every call is an observed one.
    let has_source = |site: &&CallSite| graph.line_count(site.location.file) > 0;
    if row.sites().iter().filter(has_source).any(|site| site.reason == Reason::Observed) {
        remarks.push(span("  observed", theme.cost));
    }
    if let Some(steps) = row.steps_to_target() {
        let remark = span(format!("  {} on", counted(steps as usize, "step")), theme.faint);
        remarks.extend((steps > 0 && row.fold() == Fold::Closed).then_some(remark));
    } else if tree.direction() == Direction::Callees && row.fold() == Fold::Closed {
        let (noun, style) = match function {
            _ if function.is(Tags::UNRESOLVED) => ("candidate", theme.doubtful),
            _ if function.is(Tags::ABSTRACT) => ("implementation", theme.dispatch),
            _ => ("override", theme.dispatch),
        };
        let count = query::target_count(&tree.analysis, function.id);
        remarks.extend((count > 0).then(|| span(format!("  {}", counted(count, noun)), style)));
    }
    remarks
}

/// The file's name and the line, or the line alone where the file is that of the row above.
fn place(row: Row<'_>, tree: &Tree) -> Option<String> {
    let is_function = matches!(row.node(), Node::Function(_)) && !row.is_summary();
    let location = row.location().filter(|_| is_function)?;
    let above = row.index.checked_sub(1).and_then(|index| tree.row(index).location());
    if above.is_some_and(|above| above.file == location.file) {
        return (location.line > 0).then(|| format!(":{}", location.line));
    }
    query::file_and_line(tree.analysis.graph(), location).rsplit('/').next().map(str::to_owned)
}

fn cost_columns(
    row: Row<'_>,
    tree: &Tree,
    costs: &Costs,
    shows_amounts: bool,
    theme: &Theme,
) -> Spans {
    if row.is_summary() || matches!(row.node(), Node::RemovedCall(..)) {
        return Spans::new();
    }
    let cost = costs.function(row.function().id);
    let share = costs.share(match row.parent() {
        Some(parent) => tree.source().cost(parent.node(), row.node()),
        None => cost.cumulative,
    });
    let amount = |amount| if amount == 0.0 { String::new() } else { costs.format(amount) };
    let mut spans = Spans::new();
    if shows_amounts {
        spans.push(plain(format!(" {:>6} {:>6} ", amount(cost.flat), amount(cost.cumulative))));
    }
    let percent = if share > 0.0 { labels::percent(share) } else { String::new() };
    spans.push(span(format!(" {percent:>4} {}", labels::bar(share, BAR_WIDTH)), theme.cost));
    spans
}
