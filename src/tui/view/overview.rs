//! The overview's text. It visits the whole graph, so it is written on a worker.

use super::canvas::{plain, span};
use crate::config::Theme;
use crate::graph::Direction;
use crate::query::{self, Overview};
use crate::text::{counted, grouped};
use crate::tui::app::OverviewRow;
use crate::tui::snapshot::Lens;

const RANKED_FUNCTIONS: usize = 10;

pub fn overview_rows(lens: &Lens, theme: &Theme) -> Vec<OverviewRow> {
    let overview = query::overview(lens.graph(), &lens.filter, RANKED_FUNCTIONS);
    let text = |text: String| OverviewRow { spans: vec![plain("   "), plain(text)], tree: None };
    let ranked = |functions: &[_], direction| {
        let row = |&(function, count): &(_, u32)| OverviewRow {
            spans: vec![
                span(format!("{:>9}  ", grouped(count as usize)), theme.faint),
                plain(lens.function(function).qualified()),
            ],
            tree: Some((lens.snapshot.name(function), direction)),
        };
        functions.iter().map(row).collect()
    };
    let sections: [(&str, Vec<OverviewRow>); 5] = [
        ("Size", sizes(&overview).into_iter().map(text).collect()),
        ("Calls", calls(&overview, lens).into_iter().map(text).collect()),
        ("Most callers", ranked(&overview.most_called, Direction::Callers)),
        ("Most callees", ranked(&overview.widest, Direction::Callees)),
        ("Left out", left_out(lens).into_iter().map(text).collect()),
    ];
    let mut rows = Vec::new();
    for (title, section) in sections.into_iter().filter(|(_, section)| !section.is_empty()) {
        rows.push(OverviewRow { spans: vec![plain(" "), span(title, theme.focus)], tree: None });
        rows.extend(section);
    }
    rows
}

fn sizes(overview: &Overview) -> Vec<String> {
    let sizes = overview.languages.iter().map(|size| {
        let (files, lines) = (counted(size.files, "file"), counted(size.lines, "line"));
        let functions = counted(size.functions, "function");
        format!("{:<12}{files:>14}{lines:>19}{functions:>22}", size.language)
    });
    sizes.collect()
}

fn calls(overview: &Overview, lens: &Lens) -> Vec<String> {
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
    lines.extend(lens.snapshot.costs.iter().map(|costs| {
        let (total, matched) = (costs.format(costs.total()), 100.0 * costs.matched_share());
        format!("The profile holds {total}, of which {matched:.1}% matched the tree")
    }));
    lines
}

fn left_out(lens: &Lens) -> Vec<String> {
    let (report, hidden) = (lens.graph().report(), lens.filter.count_hidden(lens.graph()));
    let mut lines = Vec::new();
    if !lens.filter.is_empty() {
        let functions = counted(hidden.functions, "function");
        lines.push(format!("Hidden: {functions} and {}", counted(hidden.sites, "call site")));
    }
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
    lines
}
