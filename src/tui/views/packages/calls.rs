//! The list of the calls behind an arrow, which the source pane follows.

use std::sync::Arc;

use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::labels::Label;
use super::pass_on;
use crate::config::Action;
use crate::graph::names::SEPARATORS;
use crate::graph::{Direction, FunctionId};
use crate::query::packages::{Call, Calls, NodeId, NodeKind, PackageTree};
use crate::query::{Link, StableName, file_and_line};
use crate::search::Query;
use crate::text::{counted, grouped};
use crate::tui::context::Context;
use crate::tui::layout::{inside, split_columns};
use crate::tui::views::tree::Question;
use crate::tui::views::{Request, Selection};
use crate::tui::widgets::canvas::{Border, Canvas, Spans, plain, span, tail_within, width};
use crate::tui::widgets::cursor::Cursor;
use crate::tui::widgets::labels;
use crate::tui::widgets::neighbours::Neighbours;

/// More of a package's name than this would bury the function's.
const MAX_PACKAGE_WIDTH: usize = 16;

pub struct CallList {
    tree: Arc<PackageTree>,
    calls: Calls,
    cursor: Cursor,
    /// Which of the selected call's sites the source pane shows.
    site_index: usize,
}

/// A list's position in names, which hold in another graph.
pub struct CallPlace {
    caller: StableName,
    callee: StableName,
    cursor: Cursor,
}

impl CallList {
    pub fn new(tree: Arc<PackageTree>, calls: Calls) -> CallList {
        CallList { tree, calls, cursor: Cursor::default(), site_index: 0 }
    }

    pub fn at(tree: Arc<PackageTree>, calls: Calls, place: &CallPlace) -> CallList {
        let snapshot = &tree.analysis.snapshot;
        let ends = snapshot.find(&place.caller).zip(snapshot.find(&place.callee));
        let row = calls.list.iter().position(|call| Some((call.caller, call.callee)) == ends);
        let mut cursor = place.cursor;
        cursor.track(row.unwrap_or(cursor.selected));
        cursor.step(0, calls.list.len());
        CallList { tree, calls, cursor, site_index: 0 }
    }

    pub fn place(&self) -> Option<CallPlace> {
        let (snapshot, call) = (&self.tree.analysis.snapshot, self.call()?);
        let (caller, callee) = (snapshot.name(call.caller), snapshot.name(call.callee));
        Some(CallPlace { caller, callee, cursor: self.cursor })
    }

    fn call(&self) -> Option<&Call> {
        self.calls.list.get(self.cursor.selected)
    }

    pub fn selection(&self) -> Option<Selection> {
        let call = self.call()?;
        let site = self.calls.sites[call.sites.start + self.site_index];
        Some(Selection {
            analysis: self.tree.analysis.clone(),
            id: call.callee,
            link: Some(Link::Edge { kind: site.kind, confidence: site.confidence }),
            site: Some(site),
            site_index: self.site_index,
            site_count: call.sites.len(),
            line: None,
        })
    }

    pub fn step(&mut self, rows: isize) {
        self.cursor.step(rows, self.calls.list.len());
        self.site_index = 0;
    }

    pub fn follow(&mut self, pane: Rect) {
        self.cursor.follow(self.calls.list.len(), inside(pane).height.into());
    }

    /// Selects the row at `position`. Returns whether it was selected already.
    pub fn click(&mut self, position: Position, pane: Rect) -> bool {
        let row = self.cursor.row_at(position, inside(pane), self.calls.list.len());
        let rows = row.map(|row| row as isize - self.cursor.selected as isize);
        rows.inspect(|&rows| self.step(rows)) == Some(0)
    }

    pub fn act(&mut self, action: Action, cx: &Context) -> Vec<Request> {
        use Action::*;
        let Some(call) = self.call() else { return Vec::new() };
        let go_to = |function, direction| {
            let snapshot = &self.tree.analysis.snapshot;
            vec![Request::GoTo(Question::towards(snapshot, function, direction))]
        };
        match action {
            Accept if cx.is_picking => vec![Request::Act(action)],
            Accept => go_to(call.caller, Direction::Callees),
            ReRoot => go_to(call.callee, Direction::Callees),
            Flip => go_to(call.callee, Direction::Callers),
            NextSite | PreviousSite => {
                let count = call.sites.len();
                let steps = if action == NextSite { 1 } else { count - 1 };
                self.site_index = (self.site_index + steps) % count;
                Vec::new()
            }
            // These are about the selected callee, or change the layout.
            Paths | Data | Map | Mark | Bookmark | CopyRow | Zoom => vec![Request::Act(action)],
            NextPane | PreviousPane => Vec::new(),
            _ => pass_on(action),
        }
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, pane: Rect, cx: &Context) {
        let (theme, calls) = (canvas.theme, &self.calls);
        let room = usize::from(pane.width).saturating_sub(20) / 2;
        let name =
            |node| Label::new(&self.tree, node, NodeId::ROOT).within(room, Style::new(), theme);
        let start = labels::title("Calls", "from ", true, theme);
        let border = Border {
            has_focus: true,
            title: [start, name(calls.from), vec![plain(" to ")], name(calls.to)].concat(),
            top_right: vec![span(counted(calls.sites.len(), "site"), theme.faint)],
            ..Border::default()
        };
        canvas.pane(pane, border);
        canvas.list(inside(pane), self.cursor, &calls.list, |canvas, line, call| {
            self.draw_call(call, canvas, line, cx);
        });
    }

    /// The caller, the callee and the place of the first site, each in a column.
    fn draw_call(&self, call: &Call, canvas: &mut Canvas<'_>, line: Rect, cx: &Context) {
        let (theme, site) = (canvas.theme, self.calls.sites[call.sites.start]);
        let (caller, rest) = split_columns(line, line.width / 3);
        let (callee, place) = split_columns(rest, rest.width - line.width / 4);
        let link = Link::Edge { kind: site.kind, confidence: site.confidence };
        let signs = labels::edge_signs(Some(link), Direction::Callees, theme);
        let times = (call.sites.len() > 1).then(|| format!(" ×{}", grouped(call.sites.len())));
        let times = Vec::from_iter(times.map(|times| span(times, theme.faint)));

        self.draw_function(call.caller, [vec![plain(" ")], Spans::new()], canvas, caller, cx);
        let before = [vec![span(" ─▶ ", theme.faint)], signs].concat();
        self.draw_function(call.callee, [before, times], canvas, callee, cx);
        let path = file_and_line(self.tree.analysis.graph(), site.location);
        let room = usize::from(place.width).saturating_sub(2);
        let text = vec![span(tail_of_parts(&path, &['/'], room), theme.faint)];
        canvas.row(place, &[], &[tail_within(text, room), vec![plain(" ")]].concat());
    }

    fn draw_function(
        &self,
        id: FunctionId,
        [before, after]: [Spans; 2],
        canvas: &mut Canvas<'_>,
        area: Rect,
        cx: &Context,
    ) {
        let analysis = &self.tree.analysis;
        let function = analysis.function(id);
        let after = [labels::badges(cx, analysis, function), after].concat();
        let room = usize::from(area.width).saturating_sub(width(&before) + width(&after));
        let name = labels::name(function, &Query::default(), Style::new(), canvas.theme);
        let mut name = labels::name_within(name, function, &Neighbours::default(), room);
        // The title names the package, unless the arrow ends at a group.
        let ends = [self.calls.from, self.calls.to];
        if ends.iter().any(|&end| self.tree.kind(end) == NodeKind::Group) {
            let spare = room.saturating_sub(width(&name));
            let package = function.qualified().strip_suffix(function.short()).unwrap_or_default();
            let package = tail_of_parts(package, &SEPARATORS, spare.min(MAX_PACKAGE_WIDTH));
            name.insert(
                0,
                span(if package.width() <= spare { package } else { "" }, canvas.theme.faint),
            );
        }
        canvas.line(area, &[before, name, after].concat());
    }
}

/// As many of the last parts of `name` as fit in `room`, and one at least.
fn tail_of_parts<'n>(name: &'n str, separators: &[char], room: usize) -> &'n str {
    let after_separators = name.match_indices(separators).map(|(at, _)| &name[at + 1..]);
    let tails = after_separators.filter(|tail| tail.starts_with(|it| !separators.contains(&it)));
    let mut tails = [name].into_iter().chain(tails);
    let shortest = tails.clone().next_back().unwrap_or(name);
    tails.find(|tail| tail.width() <= room).unwrap_or(shortest)
}
