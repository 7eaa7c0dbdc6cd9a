//! `stats`: the size of the graph, how much of it is bound, and what it leaves out.

use serde_json::{Value, json};

use crate::cli::arguments::{Shared, Stats};
use crate::cli::json;
use crate::cli::page::{Line, Page, Role, percent};
use crate::cli::session::Session;
use crate::graph::cost::Costs;
use crate::graph::{FunctionId, Graph, Report};
use crate::query::{self, LanguageSize, Overview};
use crate::text::{counted, grouped};

pub fn run(stats: &Stats, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&stats.question, shared)?;
    let graph = session.graph;
    let overview = query::overview(graph, &session.filter, stats.limit);
    let matched_share =
        shared.profile.as_ref().and(session.costs.as_ref()).map(Costs::matched_share);
    if session.wants_json() {
        return json::print(&document(graph, &overview, matched_share));
    }

    let mut page = session.page();
    page.paragraph(table_row(Role::Heading, "Language", ["Files", "Lines", "Functions"]));
    let total = total(&overview.languages);
    for size in overview.languages.iter().chain((overview.languages.len() != 1).then_some(&total)) {
        let figures = [size.files, size.lines, size.functions].map(grouped);
        page.push(table_row(Role::Plain, &format!("  {}", size.language), figures));
    }
    push_calls(&mut page, &overview);
    if let Some(share) = matched_share {
        page.heading(&format!("{} of the profile's samples matched the tree", percent(share)));
    }
    push_ranking(&mut page, graph, "Most called, by callers", &overview.most_called);
    push_ranking(&mut page, graph, "Widest fan-out, by callees", &overview.widest);
    push_report(&mut page, graph.report());
    page.print()
}

fn total(languages: &[LanguageSize]) -> LanguageSize {
    LanguageSize {
        language: "total".to_owned(),
        files: languages.iter().map(|size| size.files).sum(),
        lines: languages.iter().map(|size| size.lines).sum(),
        functions: languages.iter().map(|size| size.functions).sum(),
    }
}

fn table_row<const N: usize>(role: Role, label: &str, cells: [impl AsRef<str>; N]) -> Line {
    let cells = cells.map(|cell| format!("{:>12}", cell.as_ref())).concat();
    Line::of(role, &format!("{label:<20}{cells}"))
}

fn push_calls(page: &mut Page<'_>, overview: &Overview) {
    let calls = overview.calls();
    page.heading(&format!("{}, {} bound", counted(calls, "call"), percent(overview.bound_share())));
    for (label, count) in [
        ("  exact", overview.exact_calls),
        ("  likely", overview.likely_calls),
        ("  unresolved", overview.unresolved_calls),
    ] {
        let share = percent(count as f64 / calls.max(1) as f64);
        page.push(table_row(Role::Plain, label, [grouped(count), share]));
    }
    page.heading("Besides calls");
    for (label, count) in [
        ("  dispatch edges", overview.dispatches),
        ("  references", overview.references),
        ("  external functions", overview.external_functions),
    ] {
        page.push(table_row(Role::Plain, label, [grouped(count)]));
    }
}

fn push_ranking(page: &mut Page<'_>, graph: &Graph, title: &str, ranking: &[(FunctionId, u32)]) {
    let Some(&(_, highest)) = ranking.first() else { return };
    let width = grouped(highest as usize).len();
    page.heading(title);
    for &(function, count) in ranking {
        let count = format!("{:>width$}  ", grouped(count as usize));
        page.push(Line::indented().with(Role::Plain, &count).definition(graph.function(function)));
    }
}

fn push_report(page: &mut Page<'_>, report: &Report) {
    if !report.skipped.is_empty() {
        page.heading(&format!("{} skipped", counted(report.skipped.len(), "file")));
    }
    for skipped in &report.skipped {
        let line = Line::indented().with(Role::Position, &skipped.path);
        page.push(line.with(Role::Plain, &format!(": {}", skipped.cause)));
    }
    if !report.unsupported.is_empty() {
        page.heading("Files in unsupported languages");
    }
    for (language, files) in &report.unsupported {
        page.push(table_row(Role::Plain, &format!("  {language}"), [grouped(*files as usize)]));
    }
    if report.files_with_syntax_errors > 0 {
        let files = counted(report.files_with_syntax_errors as usize, "file");
        page.heading(&format!("{files} read around syntax errors"));
    }
}

fn document(graph: &Graph, overview: &Overview, matched_share: Option<f64>) -> Value {
    let ranking = |ranking: &[(FunctionId, u32)], key: &str| -> Value {
        let row = |&(function, count)| json::function_with(graph, function, json!({key: count}));
        ranking.iter().map(row).collect()
    };
    let (total, report) = (total(&overview.languages), graph.report());
    let unsupported = |(language, files): &_| json!({"language": language, "files": files});
    json!({
        "root": graph.root().to_string_lossy(),
        "files": total.files,
        "lines": total.lines,
        "functions": total.functions,
        "external_functions": overview.external_functions,
        "languages": overview.languages,
        "calls": {
            "total": overview.calls(),
            "exact": overview.exact_calls,
            "likely": overview.likely_calls,
            "unresolved": overview.unresolved_calls,
            "bound_share": overview.bound_share(),
        },
        "dispatches": overview.dispatches,
        "references": overview.references,
        "most_called": ranking(&overview.most_called, "callers"),
        "widest": ranking(&overview.widest, "callees"),
        "skipped": report.skipped,
        "unsupported": report.unsupported.iter().map(unsupported).collect::<Value>(),
        "files_with_syntax_errors": report.files_with_syntax_errors,
        "matched_share": matched_share,
    })
}
