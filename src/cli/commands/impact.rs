//! `impact`: what changed since a git revision, what calls it, and the tests to run.

use serde_json::{Value, json};

use crate::cli::arguments::{Impact, Shared};
use crate::cli::json;
use crate::cli::page::{Line, Page, Role};
use crate::cli::session::Session;
use crate::graph::{Confidence, EdgeKind, Graph};
use crate::query::{self, Affected};
use crate::text::{counted, grouped};
use crate::workspace::changes::changed_functions;

/// With no `--depth`, the two lists together fill two or three screens.
const NEAREST_SHOWN: usize = 30;

pub fn run(arguments: &Impact, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let Session { graph, ref filter, .. } = session;
    let mut changed = changed_functions(graph, &arguments.since)?;
    changed.retain(|&function| filter.shows(graph.function(function)));
    let impact = query::impact(graph, filter, &changed);
    let shown_count = |all: &[Affected]| match arguments.depth {
        Some(depth) => all.partition_point(|affected| affected.distance <= depth),
        None if session.wants_json() => all.len(),
        None => all.len().min(NEAREST_SHOWN),
    };

    if session.wants_json() {
        let rows = |all: &[Affected]| -> Value {
            all[..shown_count(all)].iter().map(|affected| json_row(graph, affected)).collect()
        };
        return json::print(&json!({
            "since": arguments.since,
            "changed": json::functions(graph, &changed),
            "callers": rows(&impact.callers),
            "tests": rows(&impact.tests),
            "total_callers": impact.callers.len(),
            "total_tests": impact.tests.len(),
            "possible_calls": impact.possible_calls,
        }));
    }

    let mut page = session.page();
    if changed.is_empty() {
        page.push(Line::of(Role::Plain, &format!("no function changed since {}", arguments.since)));
        return page.print();
    }
    let functions = counted(changed.len(), "function");
    page.heading(&format!("{functions} changed since {}", arguments.since));
    for function in changed.iter().map(|&id| graph.function(id)) {
        page.push(match function.location() {
            Some(_) => Line::indented().definition(function),
            None => Line::indented()
                .with(Role::Plain, function.qualified())
                .mark(Role::Doubt, "deleted"),
        });
    }
    push_list(&mut page, graph, "caller", &impact.callers, shown_count(&impact.callers));
    push_list(&mut page, graph, "test", &impact.tests, shown_count(&impact.tests));
    if impact.possible_calls > 0 {
        let calls = counted(impact.possible_calls, "unresolved call");
        let words = format!("{calls} may mean a changed function; see callers --possible");
        page.paragraph(Line::of(Role::Doubt, &words));
    }
    page.print()
}

fn push_list(page: &mut Page<'_>, graph: &Graph, noun: &str, all: &[Affected], shown_count: usize) {
    if all.is_empty() {
        return page.heading(&format!("no {noun}s"));
    }
    page.heading(&format!("{}, by steps from a change", counted(all.len(), noun)));
    let (shown, rest) = all.split_at(shown_count);
    shown.iter().for_each(|affected| page.push(line(graph, affected)));
    if let (Some(nearest), Some(farthest)) = (rest.first(), rest.last()) {
        let steps = counted(farthest.distance as usize, "step");
        let range = match nearest.distance {
            distance if distance == farthest.distance => steps,
            distance => format!("{} to {steps}", grouped(distance as usize)),
        };
        page.more(rest.len(), &format!(", {range} away; see --depth"));
    }
}

fn line(graph: &Graph, affected: &Affected) -> Line {
    let function = graph.function(affected.function);
    let line = Line::of(Role::Faint, &format!("{:>3} ", affected.distance)).name(function);
    let Some(step) = affected.step else {
        return line.mark(Role::Faint, "changed").at(function.location());
    };
    let via = format!("via {}", graph.function(step.callee).short());
    let indirection =
        if step.site.kind == EdgeKind::Call { "indirect" } else { step.site.kind.name() };
    line.mark_if(affected.distance > 1, Role::Faint, &via)
        .mark_if(affected.is_indirect, Role::Indirect, indirection)
        .mark_if(affected.is_doubtful, Role::Doubt, Confidence::Likely.name())
        .at_site(&step.site)
}

fn json_row(graph: &Graph, affected: &Affected) -> Value {
    let fields = json!({
        "distance": affected.distance,
        "indirect": affected.is_indirect,
        "doubtful": affected.is_doubtful,
        "via": affected.step.map(|step| graph.function(step.callee).qualified()),
        "site": affected.step.map(|step| json::site(graph, &step.site)),
    });
    json::function_with(graph, affected.function, fields)
}
