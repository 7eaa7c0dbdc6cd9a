//! `find`: the functions that match a query, best first.

use std::io::{self, Write};

use crate::cli::arguments::{Find, Format, Shared};
use crate::cli::page::{Line, Role, more, position, print_json, stdout};
use crate::cli::session::Session;
use crate::graph::{Function, FunctionId, Graph, Tags};
use crate::query::{NoAnswer, Start, json};
use crate::search::Query;
use crate::text;

pub fn run(find: &Find, shared: &Shared) -> anyhow::Result<()> {
    let start = Start::parse(&find.query)?;
    let session = Session::open(&find.question, shared)?;
    let (graph, style) = (session.graph(), session.style);
    let limit = style.row_limit(find.limit);
    let matches = start.functions(&session.analysis, limit, &session.cancel)?;
    let query = start.terms();

    if session.wants_json() {
        print_json(&json::matches(graph, &matches))?;
    } else if style.is_on_screen || style.format == Format::Vimgrep {
        let mut page = session.page();
        page.paragraph(|| {
            let lines = matches.best.iter().map(|&id| marked_line(&query, graph.function(id)));
            lines.chain(more(style, matches.total - matches.best.len(), "; see --limit"))
        })?;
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

fn marked_line(query: &Query, function: Function<'_>) -> Line {
    if let Some(title) = function.title() {
        return Line::of(Role::Plain, title).at(function.location());
    }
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
    .mark_if(function.id.is_symbol(), Role::Faint, function.kind().name())
    .mark_if(function.location().is_none(), Role::Faint, nowhere(function))
    .at(function.location())
}

/// Two columns for programs: the qualified name or a closure's title, a tab, and the position.
fn print_columns(graph: &Graph, functions: &[FunctionId]) -> io::Result<()> {
    let mut output = stdout();
    for function in functions.iter().map(|&id| graph.function(id)) {
        let place = function.location().map(|location| position(graph, location));
        let place = place.as_deref().unwrap_or(nowhere(function));
        writeln!(
            output,
            "{}\t{place}",
            text::clean(function.title().unwrap_or(function.qualified()))
        )?;
    }
    output.flush()
}

/// Why `function` has no position.
fn nowhere(function: Function<'_>) -> &'static str {
    if function.is(Tags::UNRESOLVED) { "unresolved" } else { "external" }
}
