//! `cycles`: each group of mutually recursive functions with one loop, then self-recursion.

use serde_json::{Value, json};

use crate::cli::arguments::{Cycles, Shared};
use crate::cli::json;
use crate::cli::page::{Line, Page, Role};
use crate::cli::session::Session;
use crate::graph::Graph;
use crate::query::{self, Cycle, Recursion};
use crate::text::{counted, grouped};

/// Room for a hand-written parser. With dispatch, one group may hold most of the program.
const MEMBERS_SHOWN: usize = 100;

pub fn run(arguments: &Cycles, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let graph = session.graph;
    let recursion = if arguments.dispatch { Recursion::Indirect } else { Recursion::Direct };
    let cycles = query::cycles(graph, &session.filter, recursion);
    if session.wants_json() {
        let cycle = |cycle: &Cycle| {
            let functions = json::functions(graph, &cycle.functions);
            json!({"functions": functions, "loop": json::chain(graph, &cycle.example)})
        };
        return json::print(&json!({"cycles": cycles.iter().map(cycle).collect::<Value>()}));
    }

    let mut page = session.page();
    let (groups, singles) = cycles.split_at(cycles.partition_point(|it| it.functions.len() > 1));
    groups.iter().for_each(|group| push_group(&mut page, graph, group));
    if !singles.is_empty() {
        page.heading(&counted(singles.len(), "self-recursive function"));
    }
    for step in singles.iter().flat_map(|single| &single.example.steps) {
        let line = Line::indented().name(graph.function(step.callee));
        let site = &step.site;
        page.push(line.edge_marks(graph, site.kind, site.confidence, site).at_site(site));
    }
    if cycles.is_empty() {
        page.push(Line::of(Role::Plain, "no cycles"));
    }
    page.print()
}

fn push_group(page: &mut Page<'_>, graph: &Graph, group: &Cycle) {
    page.heading(&format!("{} functions that call each other", grouped(group.functions.len())));
    page.chain(&group.example);
    let mut in_loop: Vec<_> = group.example.steps.iter().map(|step| step.callee).collect();
    in_loop.sort_unstable();
    let others = group.functions.iter().filter(|id| in_loop.binary_search(id).is_err());
    for (index, &other) in others.take(MEMBERS_SHOWN).enumerate() {
        let line = Line::indented().with(Role::Faint, if index == 0 { "also " } else { "     " });
        page.push(line.definition(graph.function(other)));
    }
    let left_out = (group.functions.len() - in_loop.len()).saturating_sub(MEMBERS_SHOWN);
    page.more(left_out, "; --format json lists them all");
}
