//! `find`: the functions that match a query, best first.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use crate::cli::arguments::{Find, Format, Shared};
use crate::cli::output::{is_on_screen, print_json, row_limit, stdout};
use crate::cli::session::Session;
use crate::graph::{FunctionId, Graph};
use crate::query::{NoAnswer, Start, json};
use crate::report::{self, position, why_nowhere};
use crate::text;

pub fn run(find: &Find, shared: &Shared) -> anyhow::Result<()> {
    let start = Start::parse(&find.query)?;
    let session = Session::open(&find.question, shared)?;
    let (graph, format) = (session.graph(), session.format);
    let limit = row_limit(format, find.limit);
    let matches = start.functions(&session.analysis, limit, &session.cancel)?;
    let query = start.terms();

    if session.wants_json() {
        print_json(&json::matches(graph, &matches))?;
    } else if is_on_screen(format) || format == Format::Vimgrep {
        let mut page = session.page();
        report::matches(&mut page, &query, &matches)?;
        page.finish()?;
    } else {
        print_columns(graph, &matches.best)?;
    }

    if matches.total == 0 {
        let hidden = if matches.hidden > 0 { " that is not hidden" } else { "" };
        let noun = if query.asks_for_kind() { "symbol" } else { "function" };
        return Err(NoAnswer(format!("no {noun}{hidden} matches `{}`", find.query)).into());
    }
    Ok(())
}

/// Two columns for programs: the qualified name or a closure's title, a tab, and the position.
/// Overloads that share a position have their parameters too.
fn print_columns(graph: &Graph, functions: &[FunctionId]) -> io::Result<()> {
    let functions = functions.iter().map(|&id| graph.function(id));
    let mut overloads: FxHashMap<_, usize> = FxHashMap::default();
    for function in functions.clone().filter(|it| !it.parameters().is_empty()) {
        *overloads.entry((function.qualified(), function.location())).or_default() += 1;
    }
    let mut output = stdout();
    for function in functions {
        let name = text::clean(function.title().unwrap_or(function.qualified()));
        let parameters = match overloads.get(&(function.qualified(), function.location())) {
            Some(2..) => function.parameters(),
            _ => "",
        };
        let place = function.location().map(|location| position(graph, location));
        let place = place.as_deref().unwrap_or(why_nowhere(function));
        writeln!(output, "{name}{}\t{place}", text::clean(parameters))?;
    }
    output.flush()
}
