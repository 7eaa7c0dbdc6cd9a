//! The overview: the whole graph in figures, and its busiest functions, which lead to their trees.

use std::sync::Arc;

use ratatui::layout::Position;

use super::tree::Question;
use super::{Overlay, Request, View};
use crate::cancel::{CancelToken, Cancellable};
use crate::config::{Action, Theme};
use crate::graph::Direction;
use crate::query::{self, Analysis, Overview};
use crate::text::{counted, grouped};
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::layout::{self, Layout};
use crate::tui::widgets::canvas::{Canvas, Spans, plain, span};
use crate::tui::widgets::cursor::Cursor;
use crate::tui::widgets::labels;

const RANKED_FUNCTIONS: usize = 10;

pub struct OverviewView {
    rows: Vec<OverviewRow>,
    cursor: Cursor,
    counting: Job<Vec<OverviewRow>>,
}

struct OverviewRow {
    spans: Spans,
    leads_to: Option<Destination>,
}

#[derive(Clone)]
enum Destination {
    Tree(Box<Question>),
    Search(String),
}

impl OverviewView {
    pub fn new(analysis: Arc<Analysis>, cx: &Context) -> OverviewView {
        let (mut counting, theme) = (Job::default(), cx.config.theme.clone());
        counting.start(&cx.jobs, move |cancel| rows(&analysis, &theme, cancel));
        OverviewView { rows: Vec::new(), cursor: Cursor::default(), counting }
    }
}

impl Overlay for OverviewView {
    fn toggled_by(&self) -> Option<Action> {
        Some(Action::Overview)
    }

    fn is_asking(&self) -> bool {
        self.counting.is_running()
    }
}

impl View for OverviewView {
    fn draw(&self, canvas: &mut Canvas<'_>, layout: &Layout, _: &Context) {
        let (theme, area) = (canvas.theme, layout::inside(layout.popup));
        canvas.pane(layout.popup, labels::popup_border("Overview", theme));
        if self.is_asking() {
            canvas.line(area, &[span(" Working…", theme.faint)]);
        }
        canvas
            .list(area, self.cursor, &self.rows, |canvas, line, row| canvas.line(line, &row.spans));
    }

    fn step(&mut self, rows: isize, _: &Context) -> Vec<Request> {
        self.cursor.step(rows, self.rows.len());
        Vec::new()
    }

    fn page_height(&self, cx: &Context) -> usize {
        layout::inside(cx.layout().popup).height.into()
    }

    fn act(&mut self, action: Action, _: &Context) -> Vec<Request> {
        let row = self.rows.get(self.cursor.selected).filter(|_| action == Action::Accept);
        match row.and_then(|row| row.leads_to.clone()) {
            Some(Destination::Tree(question)) => vec![Request::GoTo(*question)],
            Some(Destination::Search(query)) => vec![Request::CloseOverlay, Request::Search(query)],
            None => Vec::new(),
        }
    }

    fn click(&mut self, position: Position, cx: &Context) -> Vec<Request> {
        let area = layout::inside(cx.layout().popup);
        let Some(row) = self.cursor.row_at(position, area, self.rows.len()) else {
            return Vec::new();
        };
        self.cursor.selected = row;
        self.act(Action::Accept, cx)
    }

    fn poll(&mut self, _: &Context) -> Vec<Request> {
        self.rows.extend(self.counting.take_answer().into_iter().flatten());
        Vec::new()
    }

    fn before_frame(&mut self, cx: &Context) {
        self.cursor.follow(self.rows.len(), self.page_height(cx));
    }

    fn is_loading(&self) -> bool {
        self.counting.is_running()
    }
}

fn rows(analysis: &Analysis, theme: &Theme, cancel: &CancelToken) -> Cancellable<Vec<OverviewRow>> {
    let overview = query::overview(analysis, RANKED_FUNCTIONS, cancel)?;
    let text =
        |text: String| OverviewRow { spans: vec![plain("   "), plain(text)], leads_to: None };
    let ranked = |functions: &[_], direction| {
        let row = |&(function, count): &(_, u32)| OverviewRow {
            spans: vec![
                span(format!("{:>9}  ", grouped(count as usize)), theme.faint),
                plain(analysis.function(function).qualified()),
            ],
            leads_to: Some(Destination::Tree(Box::new(Question::Calls {
                root: analysis.snapshot.name(function),
                direction,
            }))),
        };
        functions.iter().map(row).collect()
    };
    let dependencies = &analysis.graph().report().dependencies;
    let found = dependencies.iter().filter(|it| it.install.is_none()).map(|it| OverviewRow {
        leads_to: Some(Destination::Search(format!("dep:{} ", it.name.replace(' ', "\\ ")))),
        ..text(it.label())
    });
    let missing = dependencies
        .iter()
        .filter_map(|it| Some(format!("{}: {}", it.label(), it.install.as_ref()?)));
    let sections: [(&str, Vec<OverviewRow>); 7] = [
        ("Size", sizes(&overview).into_iter().map(text).collect()),
        ("Calls", calls(&overview, analysis).into_iter().map(text).collect()),
        ("Most callers", ranked(&overview.most_called, Direction::Callers)),
        ("Most callees", ranked(&overview.widest, Direction::Callees)),
        ("Dependencies", found.collect()),
        ("Dependencies that were not found, and how to install them", missing.map(text).collect()),
        ("Left out", left_out(analysis, cancel)?.into_iter().map(text).collect()),
    ];
    let mut rows = Vec::new();
    for (title, section) in sections.into_iter().filter(|(_, section)| !section.is_empty()) {
        rows.push(OverviewRow {
            spans: vec![plain(" "), span(title, theme.focus)],
            leads_to: None,
        });
        rows.extend(section);
    }
    Ok(rows)
}

fn sizes(overview: &Overview) -> Vec<String> {
    let sizes = overview.languages.iter().map(|size| {
        let (files, lines) = (counted(size.files, "file"), counted(size.lines, "line"));
        let functions = counted(size.functions, "function");
        format!("{:<12}{files:>14}{lines:>19}{functions:>22}", size.language)
    });
    sizes.collect()
}

fn calls(overview: &Overview, analysis: &Analysis) -> Vec<String> {
    let [exact, likely, unresolved] =
        [overview.exact_calls, overview.likely_calls, overview.unresolved_calls].map(grouped);
    let bound = 100.0 * overview.bound_share();
    let mut lines = vec![
        format!("{bound:.1}% bound: {exact} exact, {likely} likely, {unresolved} unresolved"),
        format!(
            "{}, {}, {}",
            counted(overview.dispatches, "dispatch edge"),
            counted(overview.references, "reference"),
            counted(overview.external_functions, "external function")
        ),
    ];
    lines.extend(analysis.costs().map(|costs| {
        let (total, matched) = (costs.format(costs.total()), 100.0 * costs.matched_share());
        format!("The profile holds {total}, of which {matched:.1}% matched the tree")
    }));
    lines
}

fn left_out(analysis: &Analysis, cancel: &CancelToken) -> Cancellable<Vec<String>> {
    let (report, hidden) = (analysis.graph().report(), query::hidden(analysis, cancel)?);
    let mut lines = Vec::new();
    if !analysis.filter.is_empty() {
        let functions = counted(hidden.functions, "function");
        lines.push(format!("Hidden: {functions} and {}", counted(hidden.sites, "call site")));
    }
    lines.extend(report.build_files.iter().map(|file| format!("{}: {}", file.path, file.effect)));
    if report.files_with_syntax_errors > 0 {
        let files = counted(report.files_with_syntax_errors as usize, "file");
        lines.push(format!("Syntax errors in {files}; the rest of each was read"));
    }
    lines.extend(report.unsupported.iter().map(|(language, files)| {
        format!("{} of {language}, which is not supported", counted(*files as usize, "file"))
    }));
    lines.extend(
        report.skipped.iter().map(|skipped| format!("{}: {}", skipped.path, skipped.cause)),
    );
    if !report.cut_flows.is_empty() {
        let files = counted(report.cut_flows.len(), "file");
        lines
            .push(format!("A value was followed in part in {files}; `callscope stats` says where"));
    }
    Ok(lines)
}
