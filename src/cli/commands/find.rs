//! `find`: the functions that match a query, best first.

use std::io::{self, Write};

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
fn print_columns(graph: &Graph, functions: &[FunctionId]) -> io::Result<()> {
    let mut output = stdout();
    for function in functions.iter().map(|&id| graph.function(id)) {
        let place = function.location().map(|location| position(graph, location));
        let place = place.as_deref().unwrap_or(why_nowhere(function));
        writeln!(
            output,
            "{}\t{place}",
            text::clean(function.title().unwrap_or(function.qualified()))
        )?;
    }
    output.flush()
}
