//! `cycles`: each group of mutually recursive functions with one loop, then self-recursion.

use crate::cli::arguments::{Cycles, Shared};
use crate::cli::output::print_json;
use crate::cli::session::Session;
use crate::query::{self, Cycle, Recursion, Step, json};
use crate::report::{Line, Role, chain_lines, more};
use crate::text::{counted, grouped};

/// Room for a hand-written parser. With dispatch, one group may hold most of the program.
const MEMBERS_SHOWN: usize = 100;

pub fn run(arguments: &Cycles, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let graph = session.graph();
    let recursion = if arguments.dispatch { Recursion::Indirect } else { Recursion::Direct };
    let cycles = query::cycles(&session.analysis, recursion, &session.cancel)?;
    if session.wants_json() {
        return print_json(&json::cycles(graph, &cycles));
    }

    let mut page = session.page();
    let (groups, singles) = cycles.split_at(cycles.partition_point(|it| it.functions.len() > 1));
    for group in groups {
        let title = format!("{} functions that call each other", grouped(group.functions.len()));
        page.section(&title, || group_lines(&session, group))?;
    }
    if !singles.is_empty() {
        let line = |Step { callee, site, .. }: &Step| {
            let line = Line::indented().name(graph.function(*callee));
            line.edge_marks(graph, site.kind, site.confidence, site).at_site(site)
        };
        let title = counted(singles.len(), "self-recursive function");
        page.section(&title, || singles.iter().flat_map(|it| &it.example.steps).map(line))?;
    }
    if cycles.is_empty() {
        page.note(Role::Plain, "no cycles")?;
    }
    page.finish()
}

fn group_lines(session: &Session, group: &Cycle) -> impl Iterator<Item = Line> {
    let (graph, style) = (session.graph(), session.style);
    let mut in_loop: Vec<_> = group.example.steps.iter().map(|step| step.callee).collect();
    in_loop.sort_unstable();
    let left_out = (group.functions.len() - in_loop.len()).saturating_sub(MEMBERS_SHOWN);
    let others = group.functions.iter().filter(move |id| in_loop.binary_search(id).is_err());
    let others = others.take(MEMBERS_SHOWN).enumerate().map(|(index, &other)| {
        let line = Line::indented().with(Role::Faint, if index == 0 { "also " } else { "     " });
        line.definition(graph.function(other))
    });
    let rest = more(style, left_out, "; --format json lists them all");
    chain_lines(graph, style, &group.example).chain(others).chain(rest)
}
