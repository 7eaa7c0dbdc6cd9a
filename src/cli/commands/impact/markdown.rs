//! The summary for a pull request.
//!
//! All of the user's text goes in code spans. There no markup, HTML, link, `@name` or `#1` has any
//! effect, which backslashes would not ensure.

use std::io::{self, Write};

use crate::graph::{FunctionId, Graph, Tags};
use crate::query::{self, Affected, ImpactSince, is_route};
use crate::report::none_of;
use crate::text::{self, counted, grouped};

/// Five lists of this length stay well within the 65,536 characters of a comment on GitHub.
const MAX_LISTED: usize = 50;

pub fn write(
    output: &mut impl Write,
    graph: &Graph,
    answer: &ImpactSince<'_>,
    depth: u32,
    commands: &[String],
) -> io::Result<()> {
    let ImpactSince { since, impact, blind_spots, .. } = answer;
    let functions = |list: &[Affected]| Vec::from_iter(list.iter().map(|it| it.function));
    let within = |list| functions(Affected::within(list, depth));
    let reached = impact.changed.iter().copied().chain(within(&impact.callers));
    let (routes, others): (Vec<_>, Vec<_>) = reached
        .filter(|&it| graph.function(it).is(Tags::ENTRY) && !graph.function(it).is(Tags::TEST))
        .partition(|&it| is_route(graph.function(it)));

    writeln!(output, "## Impact of the changes since {}\n", code(since))?;
    let count = |count, noun: &str| match count {
        0 => none_of(&format!("{noun}s"), blind_spots),
        _ => counted(count, noun),
    };
    let mut summary = match impact.changed.len() {
        0 => "No function changed.".to_owned(),
        changed => format!(
            "{} changed. Affected: {}, {}.",
            counted(changed, "function"),
            count(impact.callers.len(), "caller"),
            count(impact.tests.len(), "test"),
        ),
    };
    if !blind_spots.is_empty() {
        summary +=
            &format!(" This may be short: see {} below.", counted(blind_spots.len(), "blind spot"));
    }
    writeln!(output, "{summary}")?;

    write_functions(output, graph, "Changed declarations", &answer.changes.symbols)?;
    write_functions(output, graph, "Changed functions", &impact.changed)?;
    write_functions(output, graph, "Affected routes", &routes)?;
    write_functions(output, graph, "Other affected entry points", &others)?;
    write_functions(output, graph, "Affected tests", &within(&impact.tests))?;
    if !commands.is_empty() {
        let script = commands.join("\n");
        let fence = "`".repeat(longest_backtick_run(&script).max(2) + 1);
        writeln!(output, "\n### Commands\n\n{fence}sh\n{script}\n{fence}")?;
    }
    if !blind_spots.is_empty() {
        writeln!(output, "\n### Blind spots\n")?;
    }
    blind_spots.iter().try_for_each(|spot| writeln!(output, "- {}", spot.spell(code)))
}

fn write_functions(
    output: &mut impl Write,
    graph: &Graph,
    title: &str,
    functions: &[FunctionId],
) -> io::Result<()> {
    if functions.is_empty() {
        return Ok(());
    }
    writeln!(output, "\n### {title} ({})\n", grouped(functions.len()))?;
    let (shown, rest) = functions.split_at(functions.len().min(MAX_LISTED));
    for function in shown.iter().map(|&it| graph.function(it)) {
        let is_titled = is_route(function) || function.is(Tags::CLOSURE);
        let name = match function.alias() {
            alias if is_titled && !alias.is_empty() => code(alias),
            _ => code(&format!("{}{}", function.short(), function.parameters())),
        };
        match function.location() {
            Some(at) => writeln!(output, "- {name} in {}", code(&query::file_and_line(graph, at)))?,
            None => writeln!(output, "- {name}, deleted")?,
        }
    }
    match rest.len() {
        0 => Ok(()),
        count => writeln!(output, "- and {} more", grouped(count)),
    }
}

/// A code span that `text` cannot end.
fn code(text: &str) -> String {
    let text = text::clean(text);
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let padding =
        if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}
