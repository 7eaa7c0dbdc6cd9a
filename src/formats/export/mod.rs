//! Takes a graph, or a part of one, and writes it for other programs. The same graph always gives
//! the same bytes.

mod diagram;
mod drawing;
mod table;

pub use diagram::{ArrowKind, Diagram, DiagramArrow};
pub use table::write_uses;

use std::io::{self, BufWriter, Write};

use super::json;
use crate::graph::{Direction, Edge, Function, FunctionId, Graph};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Dot,
    Mermaid,
    Csv,
}

/// Writes `part` to `output`, which need not be buffered.
pub fn write(part: &Part<'_>, format: Format, output: &mut dyn Write) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(1 << 16, output);
    match format {
        Format::Json => json::write(part, &mut output),
        Format::Dot => drawing::write_dot(part, &mut output),
        Format::Mermaid => drawing::write_mermaid(part, &mut output),
        Format::Csv => table::write_csv(part, &mut output),
    }?;
    output.flush()
}

/// Why the program that reads `format` may refuse `part`.
pub fn warning(part: &Part<'_>, format: Format) -> Option<String> {
    (format == Format::Mermaid).then(|| drawing::mermaid_warning(part))?
}

/// What to write of a graph. A part may have millions of edges, so it picks them as they are written.
pub struct Part<'g> {
    pub(super) graph: &'g Graph,
    /// `None` stands for the whole graph.
    selection: Option<Selection<'g>>,
}

struct Selection<'g> {
    has_function: Vec<bool>,
    has_edge: Box<dyn Fn(Edge<'g>) -> bool + 'g>,
}

impl<'g> Part<'g> {
    pub fn whole(graph: &'g Graph) -> Part<'g> {
        Part { graph, selection: None }
    }

    /// `functions`, the edges that `has_edge` accepts, and the ends of those edges.
    pub fn of(
        graph: &'g Graph,
        functions: impl IntoIterator<Item = FunctionId>,
        has_edge: impl Fn(Edge<'g>) -> bool + 'g,
    ) -> Part<'g> {
        let edges = graph.all_edges().filter(|&edge| has_edge(edge));
        let mut has_function = vec![false; graph.function_count()];
        for function in edges.flat_map(|edge| [edge.caller, edge.callee]).chain(functions) {
            has_function[function.index()] = true;
        }
        Part { graph, selection: Some(Selection { has_function, has_edge: Box::new(has_edge) }) }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.selection.is_none()
    }

    pub(super) fn contains(&self, function: FunctionId) -> bool {
        self.selection.as_ref().is_none_or(|selection| selection.has_function[function.index()])
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = Function<'g>> {
        self.graph.functions().filter(|function| self.contains(function.id))
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = Edge<'g>> {
        let has_edge =
            |&edge: &Edge<'g>| self.selection.as_ref().is_none_or(|it| (it.has_edge)(edge));
        // In an order that a graph keeps when it is written and read again.
        self.graph.functions().flat_map(move |caller| {
            let mut edges =
                Vec::from_iter(self.graph.edges(caller.id, Direction::Callees).filter(has_edge));
            edges.sort_unstable_by_key(|edge| (edge.callee, edge.kind()));
            edges
        })
    }
}

/// The name that tells a function from its overloads, as one harmless line.
fn label(function: Function<'_>) -> String {
    crate::text::clean(&[function.qualified(), function.parameters()].concat()).into_owned()
}
