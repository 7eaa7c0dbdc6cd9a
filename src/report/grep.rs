//! The lines that match a search for text, under the functions that hold them.

use std::io::{self, Write};
use std::iter;

use super::{Layout, Line, Page, Role};
use crate::graph::Graph;
use crate::query::{Hit, Hits};

pub fn hits(page: &mut Page<'_, impl Write>, hits: &Hits) -> io::Result<()> {
    let (graph, layout) = (page.graph, page.style.layout);
    let groups = || hits.lines.chunk_by(|a, b| a.function == b.function);
    page.paragraph(|| groups().flat_map(|group| lines(graph, layout, group)))?;
    page.hidden(hits.hidden, "line")?;
    page.blind_spots(&hits.blind_spots)
}

/// `hits` are all in one function, or all in none.
fn lines(graph: &Graph, layout: Layout, hits: &[Hit]) -> impl Iterator<Item = Line> {
    let heading = match hits[0].function {
        Some(id) => Line::default().name_as(Role::Heading, graph.function(id)),
        None => Line::of(Role::Faint, "(outside any function)"),
    };
    let start = match layout {
        Layout::Quickfix => heading.clone().with(Role::Plain, ": "),
        _ => Line::indented(),
    };
    let line = move |hit: &Hit| {
        start.clone().with(Role::Plain, &hit.text).at_column(hit.location, hit.byte_column)
    };
    iter::once(heading).chain(hits.iter().map(line))
}
