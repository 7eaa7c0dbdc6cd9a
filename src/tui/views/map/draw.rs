//! Draws a box for the function, a box for each package on either side, and lines between.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::columns::{Map, MapLine, Side};
use crate::graph::Direction;
use crate::search::Query;
use crate::text::{counted, grouped};
use crate::tui::context::Context;
use crate::tui::layout::{self, Layout};
use crate::tui::widgets::canvas::{Border, Canvas, Spans, plain, span, tail_within, width};
use crate::tui::widgets::labels;

pub fn draw(map: &Map, canvas: &mut Canvas<'_>, layout: &Layout, cx: &Context) {
    let (theme, function) = (canvas.theme, map.analysis.function(map.centre));
    let hidden = map.side(Direction::Callers).hidden + map.side(Direction::Callees).hidden;
    let border = Border {
        has_focus: true,
        title: labels::title("Map", &format!("of {}", function.qualified()), true, theme),
        bottom_left: labels::hidden(hidden, &map.analysis.filter, theme),
        ..Border::default()
    };
    canvas.pane(layout.chart, border);
    let [callers, centre, callees] = layout.map_columns();
    if centre.height < 3 || centre.width < 4 {
        return;
    }

    let centre = Rect { y: centre.y + (centre.height - 3) / 2, height: 3, ..centre };
    let has_focus = map.column.is_none();
    let title = tail_within(vec![span(function.package(), theme.faint)], centre.width as usize - 4);
    canvas.pane(centre, Border { has_focus, title, ..Border::default() });
    let name = labels::name(function, &Query::default(), Style::new().bold(), theme);
    draw_name(
        canvas,
        layout::inside(centre),
        Spans::new(),
        name,
        labels::badges(cx, &map.analysis, function),
    );
    if has_focus {
        canvas.select(layout::inside(centre), true);
    }

    for (direction, area) in [(Direction::Callers, callers), (Direction::Callees, callees)] {
        let ports = draw_side(map, direction, canvas, area, cx);
        let gap_start = if direction == Direction::Callers { area.right() } else { centre.right() };
        draw_wires(canvas, gap_start, &ports, centre.y + 1, direction);
    }
}

/// Returns the lines on which a wire meets the side.
fn draw_side(
    map: &Map,
    direction: Direction,
    canvas: &mut Canvas<'_>,
    area: Rect,
    cx: &Context,
) -> Vec<u16> {
    let (theme, side) = (canvas.theme, map.side(direction));
    let height = usize::from(area.height);
    let rule = |line: Rect| span("─".repeat(line.width.into()), theme.faint);
    let mut ports = Vec::new();
    let lines =
        side.cursor.visible(side.lines.len(), height).zip(area.rows().skip(side.padding(height)));
    for (index, line) in lines {
        let inner = Rect { x: line.x + 1, width: line.width - 2, ..line };
        let room = usize::from(inner.width).saturating_sub(2);
        let edges = match side.lines[index] {
            MapLine::BoxTop(package) => {
                canvas.line(inner, &[rule(inner)]);
                let name = tail_within(vec![span(package_name(side, package), theme.faint)], room);
                canvas.line(inner, &[vec![plain(" ")], name, vec![plain(" ")]].concat());
                ["╭", "╮"]
            }
            MapLine::BoxBottom => {
                canvas.line(inner, &[rule(inner)]);
                ["╰", "╯"]
            }
            MapLine::Folded(package) => {
                let count = grouped(side.packages[package].members.len());
                let name = vec![plain(package_name(side, package))];
                draw_name(
                    canvas,
                    inner,
                    vec![plain("▸ ")],
                    name,
                    vec![span(format!(" {count}"), theme.faint)],
                );
                ["[", "]"]
            }
            MapLine::Member(package, member) => {
                let child = &side.packages[package].members[member];
                let function = map.analysis.function(child.node.function());
                let signs = labels::link_signs(Some(child.link), direction, theme);
                let name = labels::name(function, &Query::default(), Style::new(), theme);
                let badges = labels::badges(cx, &map.analysis, function);
                match function.short() == function.name() {
                    true => canvas.line(inner, &[vec![plain(" ")], signs, name, badges].concat()),
                    false => draw_name(canvas, inner, signs, name, badges),
                }
                ["│", "│"]
            }
        };
        canvas.line(line, &[span(edges[0], theme.faint)]);
        canvas.line(Rect { x: inner.right(), width: 1, ..line }, &[span(edges[1], theme.faint)]);
        if matches!(side.lines[index], MapLine::Folded(_) | MapLine::Member(..)) {
            ports.push(line.y);
        }
        if index == side.cursor.selected && map.column == Some(direction) {
            canvas.select(inner, true);
        }
    }

    let count: usize = side.packages.iter().map(|package| package.members.len()).sum();
    let noun = if direction == Direction::Callers { "caller" } else { "callee" };
    if count == 0 && map.has_sides {
        let middle = Rect { y: area.y + (area.height - 1) / 2, height: 1, ..area };
        canvas.line(
            middle,
            &[span(format!("{:^1$}", format!("no {noun}s"), area.width.into()), theme.faint)],
        );
    } else if side.lines.len() > height {
        let border = Rect { y: area.bottom(), height: 1, ..area };
        canvas.row(border, &[], &[plain(format!(" {} in all ", counted(count, noun)))]);
    }
    ports
}

fn package_name(side: &Side, package: usize) -> &str {
    Some(side.packages[package].name.as_str())
        .filter(|name| !name.is_empty())
        .unwrap_or("no package")
}

/// Cuts the start of a long name, which is its type or its outer package.
fn draw_name(canvas: &mut Canvas<'_>, line: Rect, before: Spans, name: Spans, after: Spans) {
    let room = usize::from(line.width).saturating_sub(1 + width(&before) + width(&after));
    canvas.line(line, &[vec![plain(" ")], before, tail_within(name, room), after].concat());
}

/// Joins each of `ports` to the centre's line by a trunk, in the four cells from `x`. Calls run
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
        let wire = [if left { "─" } else { " " }, joint, if right { "─▶" } else { "" }].concat();
        canvas.line(Rect::new(x, y, 4, 1), &[span(wire, canvas.theme.faint)]);
    }
}
