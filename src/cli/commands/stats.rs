//! `stats`: the size of the graph, how much of it is bound, and what it leaves out.

use std::{io, iter};

use crate::cli::arguments::{Shared, Stats};
use crate::cli::output::{Stdout, print_json};
use crate::cli::session::Session;
use crate::graph::cost::Costs;
use crate::graph::{FunctionId, Graph, Report};
use crate::query::{self, Overview, json};
use crate::report::{Line, Page, Role, percent};
use crate::text::{counted, grouped};

pub fn run(stats: &Stats, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&stats.question, shared)?;
    let graph = session.graph();
    let overview = query::overview(&session.analysis, stats.limit, &session.cancel)?;
    let matched_share =
        shared.profile.as_ref().and(session.analysis.costs()).map(Costs::matched_share);
    if session.wants_json() {
        return print_json(&json::overview(graph, &overview, matched_share));
    }

    let mut page = session.page();
    write_sizes(&mut page, &overview)?;
    write_calls(&mut page, &overview)?;
    if let Some(share) = matched_share {
        let words = format!("{} of the profile's samples matched the tree", percent(share));
        page.note(Role::Heading, &words)?;
    }
    write_ranking(&mut page, graph, "Most called, by callers", &overview.most_called)?;
    write_ranking(&mut page, graph, "Widest fan-out, by callees", &overview.widest)?;
    write_report(&mut page, graph.report())?;
    page.finish()
}

fn table_row<const N: usize>(role: Role, label: &str, cells: [impl AsRef<str>; N]) -> Line {
    let cells = cells.map(|cell| format!("{:>12}", cell.as_ref())).concat();
    Line::of(role, &format!("{label:<20}{cells}"))
}

fn write_sizes(page: &mut Page<'_, Stdout>, overview: &Overview) -> io::Result<()> {
    let total = (overview.languages.len() != 1).then(|| overview.total());
    page.paragraph(|| {
        let rows = overview.languages.iter().chain(&total).map(|size| {
            let figures = [size.files, size.lines, size.functions].map(grouped);
            table_row(Role::Plain, &format!("  {}", size.language), figures)
        });
        iter::once(table_row(Role::Heading, "Language", ["Files", "Lines", "Functions"]))
            .chain(rows)
    })
}

fn write_calls(page: &mut Page<'_, Stdout>, overview: &Overview) -> io::Result<()> {
    let calls = overview.calls();
    let by_confidence = [
        ("  exact", overview.exact_calls),
        ("  likely", overview.likely_calls),
        ("  unresolved", overview.unresolved_calls),
    ];
    let title = format!("{}, {} bound", counted(calls, "call"), percent(overview.bound_share()));
    page.section(&title, || {
        by_confidence.map(|(label, count)| {
            let share = percent(count as f64 / calls.max(1) as f64);
            table_row(Role::Plain, label, [grouped(count), share])
        })
    })?;
    let others = [
        ("  dispatch edges", overview.dispatches),
        ("  references", overview.references),
        ("  external functions", overview.external_functions),
    ];
    let lines = || others.map(|(label, count)| table_row(Role::Plain, label, [grouped(count)]));
    page.section("Besides calls", lines)
}

fn write_ranking(
    page: &mut Page<'_, Stdout>,
    graph: &Graph,
    title: &str,
    ranking: &[(FunctionId, u32)],
) -> io::Result<()> {
    let Some(&(_, highest)) = ranking.first() else { return Ok(()) };
    let width = grouped(highest as usize).len();
    page.section(title, || {
        ranking.iter().map(|&(function, count)| {
            let count = format!("{:>width$}  ", grouped(count as usize));
            Line::indented().with(Role::Plain, &count).definition(graph.function(function))
        })
    })
}

fn write_report(page: &mut Page<'_, Stdout>, report: &Report) -> io::Result<()> {
    let line = |path: &str, text: &str| {
        Line::indented().with(Role::Position, path).with(Role::Plain, &format!(": {text}"))
    };
    let (missing, found): (Vec<_>, Vec<_>) =
        report.dependencies.iter().partition(|it| it.install.is_some());
    if !found.is_empty() {
        page.section("Dependencies that were found", || {
            found.iter().map(|it| Line::indented().with(Role::Plain, &it.label()))
        })?;
    }
    if !missing.is_empty() {
        page.section("Dependencies that were not found, and how to install them", || {
            missing.iter().map(|it| line(&it.label(), it.install.as_deref().unwrap_or_default()))
        })?;
    }
    if !report.build_files.is_empty() {
        page.section("Build settings", || {
            report.build_files.iter().map(|file| line(&file.path, &file.effect))
        })?;
    }
    if !report.skipped.is_empty() {
        page.section(&format!("{} skipped", counted(report.skipped.len(), "file")), || {
            report.skipped.iter().map(|skipped| line(&skipped.path, &skipped.cause))
        })?;
    }
    if !report.cut_flows.is_empty() {
        page.section("Values that were followed in part", || {
            let places = report.cut_flows.iter().map(|it| format!("{}:{}", it.path, it.line));
            places.map(|place| Line::indented().with(Role::Position, &place))
        })?;
    }
    if !report.unsupported.is_empty() {
        page.section("Files in unsupported languages", || {
            report.unsupported.iter().map(|(language, files)| {
                table_row(Role::Plain, &format!("  {language}"), [grouped(*files as usize)])
            })
        })?;
    }
    if report.files_with_syntax_errors > 0 {
        let files = counted(report.files_with_syntax_errors as usize, "file");
        page.note(Role::Heading, &format!("{files} read around syntax errors"))?;
    }
    Ok(())
}
