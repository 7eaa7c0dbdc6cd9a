//! The symbols that match a search, best first.

use std::io::{self, Write};

use super::{Line, Page, Role, more};
use crate::graph::{Function, Tags};
use crate::search::{Matches, Query};

pub fn matches(
    page: &mut Page<'_, impl Write>,
    query: &Query,
    matches: &Matches,
) -> io::Result<()> {
    let (graph, style) = (page.graph, page.style);
    let how = format!("; see {}", style.option("limit"));
    page.paragraph(|| {
        let lines = matches.best.iter().map(|&id| marked_line(query, graph.function(id)));
        lines.chain(more(style, matches.total - matches.best.len(), &how))
    })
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
    .mark_if(function.location().is_none(), Role::Faint, why_nowhere(function))
    .at(function.location())
}

/// Why `function` has no position.
pub fn why_nowhere(function: Function<'_>) -> &'static str {
    if function.is(Tags::UNRESOLVED) { "unresolved" } else { "external" }
}
