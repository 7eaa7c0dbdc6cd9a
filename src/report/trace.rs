//! The frames of a stack trace, each at its place in the tree.

use std::io::{self, Write};

use super::{Line, Page, Role};
use crate::formats::trace::{Frame, Stack};
use crate::graph::Graph;
use crate::query::Placed;

pub fn trace(
    page: &mut Page<'_, impl Write>,
    stacks: &[Stack],
    places: &[Vec<Option<Placed>>],
) -> io::Result<()> {
    let graph = page.graph;
    stacks.iter().zip(places).try_for_each(|(stack, places)| {
        let title = if stack.title.is_empty() { "Stack" } else { &stack.title };
        page.section(title, || stack.frames.iter().zip(places).map(|(it, &at)| line(graph, it, at)))
    })
}

fn line(graph: &Graph, frame: &Frame, placed: Option<Placed>) -> Line {
    let Some(Placed { function, location }) = placed else {
        return Line::indented()
            .with(Role::Faint, &frame.text)
            .mark(Role::Faint, "not in the tree");
    };
    let has_moved = frame.line > 0 && frame.line != location.line;
    let line = Line::indented().name(graph.function(function)).at(Some(location));
    line.mark_if(frame.is_doubtful(), Role::Doubt, "may be stale")
        .mark_if(has_moved, Role::Doubt, &format!("was line {}", frame.line))
        .quoting([location])
}
