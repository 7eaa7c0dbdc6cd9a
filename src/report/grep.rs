//! The lines that match a search for text, under the functions that hold them.

use std::io::{self, Write};

use super::{Layout, Line, Page, Role};
use crate::graph::Graph;
use crate::query::{Hit, Hits};
use crate::text::counted;

pub fn hits(page: &mut Page<'_, impl Write>, hits: &Hits) -> io::Result<()> {
    let (graph, layout) = (page.graph, page.style.layout);
    let groups = || hits.lines.chunk_by(|a, b| a.function == b.function);
    let all = || groups().flat_map(|group| lines(graph, layout, group));
    match layout {
        Layout::Compact { .. } => page.section(&counted(hits.lines.len(), "line"), all)?,
        _ => page.paragraph(all)?,
    }
    page.hidden(hits.hidden, "line")?;
    page.blind_spots(&hits.blind_spots)
}

/// `hits` are all in one function, or all in none.
fn lines(graph: &Graph, layout: Layout, hits: &[Hit]) -> impl Iterator<Item = Line> {
    let heading = match hits[0].function {
        Some(id) => Line::default().name_as(Role::Heading, graph.function(id)),
        None => Line::of(Role::Faint, "(outside any function)"),
    };
    // A list that is cut or sorted by another program needs lines that stand alone.
    let (heading, start) = match layout {
        Layout::Aligned => (Some(heading), Line::indented()),
        _ => (None, heading.with(Role::Plain, ": ")),
    };
    let line = move |hit: &Hit| {
        start.clone().with(Role::Plain, &hit.text).at_column(hit.location, hit.byte_column)
    };
    heading.into_iter().chain(hits.iter().map(line))
}
