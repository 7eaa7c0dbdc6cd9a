//! `find`: the functions that match a query, best first.

use std::io::{self, BufWriter, Write};

use serde_json::json;

use crate::cli::arguments::{Find, Format, Shared};
use crate::cli::page::{Line, Role, position};
use crate::cli::session::Session;
use crate::cli::{NoAnswer, json};
use crate::graph::{Function, FunctionId, Graph, Tags};
use crate::search::{self, Query};
use crate::text;

pub fn run(find: &Find, shared: &Shared) -> anyhow::Result<()> {
    let query = Query::parse(&find.query)?;
    let session = Session::open(&find.question, shared)?;
    let Session { graph, ref filter, look, .. } = session;
    let limit = look.row_limit(find.limit).min(graph.function_count().max(1));
    let matches = search::find(graph, &query, limit, &|id| filter.shows(graph.function(id)));

    if session.wants_json() {
        let functions = json::functions(graph, &matches.best);
        json::print(
            &json!({"functions": functions, "total": matches.total, "hidden": matches.hidden}),
        )?;
    } else if look.is_on_screen || look.format == Format::Vimgrep {
        let mut page = session.page();
        matches.best.iter().for_each(|&id| page.push(marked_line(&query, graph.function(id))));
        page.more(matches.total - matches.best.len(), "; see --limit");
        page.print()?;
    } else {
        print_columns(graph, &matches.best)?;
    }

    if matches.total == 0 {
        let hidden = if matches.hidden > 0 { " that is not hidden" } else { "" };
        return Err(NoAnswer(format!("no function{hidden} matches `{}`", find.query)).into());
    }
    Ok(())
}

fn marked_line(query: &Query, function: Function<'_>) -> Line {
    let marks = query.marks(function);
    let short_start = function.qualified().len() - function.short().len();
    let role = |&(offset, _): &(usize, char)| match marks.contains(&offset) {
        true => Role::Match,
        false if offset < short_start => Role::Faint,
        false => Role::Plain,
    };
    let letters: Vec<_> = function.qualified().char_indices().collect();
    let runs = letters.chunk_by(|a, b| role(a) == role(b));
    runs.fold(Line::default(), |line, run| {
        line.with(role(&run[0]), &run.iter().map(|&(_, letter)| letter).collect::<String>())
    })
    .with(Role::Faint, function.parameters())
    .mark_if(function.location().is_none(), Role::Faint, nowhere(function))
    .at(function.location())
}

/// Two columns for programs: the qualified name, a tab, and the position.
fn print_columns(graph: &Graph, functions: &[FunctionId]) -> io::Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    for function in functions.iter().map(|&id| graph.function(id)) {
        let place = function.location().map(|location| position(graph, location));
        let place = place.as_deref().unwrap_or(nowhere(function));
        writeln!(output, "{}\t{place}", text::clean(function.qualified()))?;
    }
    output.flush()
}

/// Why `function` has no position.
fn nowhere(function: Function<'_>) -> &'static str {
    if function.is(Tags::UNRESOLVED) { "unresolved" } else { "external" }
}
