//! Draws a box for the function, its callers and callees by package, and the wires between.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::columns::{Map, MapLine, Package};
use super::geometry::{GAP, Geometry};
use crate::graph::{Direction, FunctionId};
use crate::query;
use crate::search::Query;
use crate::text::counted;
use crate::tui::context::Context;
use crate::tui::layout::{self, Layout};
use crate::tui::widgets::canvas::{Border, Canvas, Spans, plain, span, tail_within, width};
use crate::tui::widgets::labels;
use crate::tui::widgets::neighbours::Neighbours;

pub fn draw(map: &Map, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
    let (theme, function) = (canvas.theme, map.analysis.function(map.centre));
    let hidden = map.side(Direction::Callers).hidden + map.side(Direction::Callees).hidden;
    let border = Border {
        has_focus: true,
        title: labels::title("Map", &format!("of {}", labels::full_name(function)), true, theme),
        bottom_left: labels::hidden(hidden, &map.analysis.filter, theme),
        ..Border::default()
    };
    canvas.pane(layout.chart, border);
    let geometry = Geometry::of(map, layout.chart);
    let centre = geometry.centre;
    if centre.height < 3 || centre.width < 4 {
        return;
    }

    let centre = Rect { y: centre.y + (centre.height - 3) / 2, height: 3, ..centre };
    let has_focus = map.column.is_none();
    let home = span(labels::home(function), theme.faint);
    let title = tail_within(vec![home], usize::from(centre.width) - 4);
    canvas.pane(centre, Border { has_focus, title, ..Border::default() });
    let name = labels::name(function, &Query::default(), Style::new().bold(), theme);
    let badges = labels::badges(cx, &map.analysis, function);
    let room = usize::from(centre.width).saturating_sub(3 + width(&badges));
    let name = labels::name_within(name, function, &Neighbours::default(), room);
    canvas.line(layout::inside(centre), &[vec![plain(" ")], name, badges].concat());
    if has_focus {
        canvas.select(layout::inside(centre), true);
    }

    for (direction, x) in
        [(Direction::Callers, geometry.callers.right()), (Direction::Callees, centre.right())]
    {
        let ports = draw_side(map, direction, canvas, geometry.side(direction), cx);
        draw_wires(canvas, x, &ports, centre.y + 1, direction);
    }
}

/// Returns the lines on which a wire meets the side.
fn draw_side(
    map: &Map,
    direction: Direction,
    canvas: &mut Canvas<'_>,
    (area, outer): (Rect, Rect),
    cx: &Context,
) -> Vec<u16> {
    let (theme, side, height) = (canvas.theme, map.side(direction), usize::from(area.height));
    let visible = side.cursor.visible(side.lines.len(), height);
    let name = |line: &MapLine| match *line {
        MapLine::Heading(package) => vec![span(package_name(&side.packages[package]), theme.faint)],
        MapLine::Member(package, member) => {
            let function = side.packages[package].members[member].node.function();
            labels::name(map.analysis.function(function), &Query::default(), Style::new(), theme)
        }
    };
    let names = Vec::from_iter(side.lines[visible.clone()].iter().map(name));
    let (neighbours, mut ports) = (Neighbours::new(&names), Vec::new());
    let lines = visible.zip(names.clone()).zip(area.rows().skip(side.padding(height)));
    for ((index, name), line) in lines {
        let room = |taken: usize| usize::from(line.width).saturating_sub(1 + taken);
        let mut spans = vec![plain(" ")];
        match side.lines[index] {
            MapLine::Heading(package) => {
                let package = &side.packages[package];
                let rest = plain(package.rest());
                spans.extend(neighbours.shorten(name, room(rest.width())));
                spans.push(rest);
                ports.extend((package.shown == 0).then_some(line.y));
            }
            MapLine::Member(package, member) => {
                let child = &side.packages[package].members[member];
                let function = map.analysis.function(child.node.function());
                let signs = labels::link_signs(&map.analysis, child, direction, theme);
                let mut badges = labels::badges(cx, &map.analysis, function);
                badges.extend(labels::timing(&child.sites, theme));
                let room = room(1 + width(&signs) + width(&badges));
                let name = labels::name_within(name, function, &neighbours, room);
                spans.extend([vec![plain(" ")], signs, name, badges].concat());
                let further = second_level(map, function.id, direction, outer.width, canvas);
                let leads_on = direction == Direction::Callers || !further.is_empty();
                let wire = usize::from(line.width).saturating_sub(width(&spans) + 1);
                if leads_on && wire > 0 {
                    spans.push(span(format!(" {}", "─".repeat(wire)), theme.faint));
                }
                let outer = Rect { y: line.y, height: 1, ..outer };
                match direction {
                    Direction::Callers => canvas.row_keeping_right(outer, &[], &further),
                    Direction::Callees => canvas.line(outer, &further),
                }
                ports.push(line.y);
            }
        }
        canvas.line(line, &spans);
        if index == side.cursor.selected && map.column == Some(direction) {
            canvas.select(line, true);
        }
    }

    let count: usize = side.packages.iter().map(|package| package.members.len()).sum();
    let noun = if direction == Direction::Callers { "caller" } else { "callee" };
    if count == 0 && map.has_sides {
        let middle = Rect { y: area.y + (area.height - 1) / 2, height: 1, ..area };
        canvas.line(middle, &[span(format!(" no {noun}s"), theme.faint)]);
    } else if side.lines.len() > height {
        let border = Rect { y: area.bottom(), height: 1, ..area };
        canvas.row(border, &[], &[plain(format!(" {} in all ", counted(count, noun)))]);
    }
    ports
}

fn package_name(package: &Package) -> &str {
    Some(package.name.as_str()).filter(|name| !name.is_empty()).unwrap_or("no package")
}

/// The first of a function's own callers or callees, with an arrow.
fn second_level(
    map: &Map,
    function: FunctionId,
    direction: Direction,
    room: u16,
    canvas: &Canvas<'_>,
) -> Spans {
    let faint = canvas.theme.faint;
    let (found, has_more) = match room {
        0 => return Spans::new(),
        _ => query::first_neighbours(&map.analysis, function, direction),
    };
    if found.is_empty() {
        return Spans::new();
    }
    let names = Vec::from_iter(found.iter().map(|&it| map.analysis.function(it).label()));
    let names = span(labels::listed(&names, has_more, usize::from(room).saturating_sub(4)), faint);
    match direction {
        Direction::Callers => vec![names, span(" ─▶", faint)],
        Direction::Callees => vec![span("─▶ ", faint), names],
    }
}

/// Joins each of `ports` to the centre's line by a trunk, in the gap that starts at `x`. Calls run
/// from left to right.
fn draw_wires(canvas: &mut Canvas<'_>, x: u16, ports: &[u16], centre: u16, direction: Direction) {
    let (Some(&first), Some(&last)) = (ports.first(), ports.last()) else { return };
    let (top, bottom) = (first.min(centre), last.max(centre));
    for y in top..=bottom {
        let (left, right) = match direction {
            Direction::Callers => (ports.contains(&y), y == centre),
            Direction::Callees => (y == centre, ports.contains(&y)),
        };
        let joints = match (y > top, y < bottom) {
            (true, true) => ["│", "├", "┤", "┼"],
            (true, false) => ["│", "╰", "╯", "┴"],
            (false, true) => ["│", "╭", "╮", "┬"],
            (false, false) => ["─"; 4],
        };
        let joint = joints[2 * usize::from(left) + usize::from(right)];
        let wire = [if left { "─" } else { " " }, joint, if right { "▶" } else { "" }].concat();
        canvas.line(Rect::new(x, y, GAP, 1), &[span(wire, canvas.theme.faint)]);
    }
}
