//! Takes a graph, or a part of one, and writes it for other programs. The same graph always gives
//! the same bytes.

mod drawing;
mod table;

use std::io::{self, BufWriter, Write};

use super::json;
use crate::graph::{Edge, Function, FunctionId, Graph};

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

/// What to write of a graph.
pub struct Part<'g> {
    pub(super) graph: &'g Graph,
    /// Sorted and distinct. `None` stands for the whole graph, which is too large to list.
    chosen: Option<(Vec<FunctionId>, Vec<Edge<'g>>)>,
}

impl<'g> Part<'g> {
    pub fn whole(graph: &'g Graph) -> Part<'g> {
        Part { graph, chosen: None }
    }

    /// `functions`, `edges` and the ends of those edges. Order and repeats do not matter.
    pub fn of(
        graph: &'g Graph,
        functions: impl IntoIterator<Item = FunctionId>,
        edges: impl IntoIterator<Item = Edge<'g>>,
    ) -> Part<'g> {
        let mut edges: Vec<Edge> = edges.into_iter().collect();
        edges.sort_by_key(|edge| (edge.caller, edge.callee, edge.kind()));
        edges.dedup_by_key(|edge| (edge.caller, edge.callee, edge.kind()));
        let ends = edges.iter().flat_map(|edge| [edge.caller, edge.callee]);
        let mut functions: Vec<FunctionId> = functions.into_iter().chain(ends).collect();
        functions.sort_unstable();
        functions.dedup();
        Part { graph, chosen: Some((functions, edges)) }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.chosen.is_none()
    }

    pub(super) fn contains(&self, function: FunctionId) -> bool {
        self.chosen.as_ref().is_none_or(|(functions, _)| functions.binary_search(&function).is_ok())
    }

    pub(super) fn functions(&self) -> Box<dyn Iterator<Item = Function<'g>> + '_> {
        match &self.chosen {
            None => Box::new(self.graph.functions()),
            Some((functions, _)) => Box::new(functions.iter().map(|&id| self.graph.function(id))),
        }
    }

    pub(super) fn edges(&self) -> Box<dyn Iterator<Item = Edge<'g>> + '_> {
        match &self.chosen {
            None => Box::new(self.graph.all_edges()),
            Some((_, edges)) => Box::new(edges.iter().copied()),
        }
    }
}

/// The name that tells a function from its overloads, as one harmless line.
fn label(function: Function<'_>) -> String {
    crate::text::clean(&[function.qualified(), function.parameters()].concat()).into_owned()
}
