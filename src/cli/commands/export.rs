//! `export`: the graph, or the part around one function, for other programs.

use std::io;

use crate::cli::arguments::{DEFAULT_DEPTH, Export, ExportFormat, Shared};
use crate::cli::session::Session;
use crate::config;
use crate::formats::export::{self, Format, Part};
use crate::graph::{Direction, Edge, FunctionId, Graph};
use crate::query::{self, Filter};

/// Names muted by a config file stay in, so that a plain export is always the whole graph.
pub fn run(arguments: &Export, shared: &Shared) -> anyhow::Result<()> {
    let config = config::load(&arguments.path)?;
    let session = Session::load(&arguments.path, shared, &config, &arguments.hiding)?;
    let Session { graph, ref filter, .. } = session;
    let part = match &arguments.root {
        Some(root) => {
            let direction = if arguments.callers { Direction::Callers } else { Direction::Callees };
            let depth = arguments.depth.unwrap_or(DEFAULT_DEPTH);
            around(graph, filter, session.function(root)?, direction, depth)
        }
        None if filter.is_empty() => Part::whole(graph),
        None => filtered(graph, filter),
    };
    let format = match arguments.format {
        ExportFormat::Json => Format::Json,
        ExportFormat::Dot => Format::Dot,
        ExportFormat::Mermaid => Format::Mermaid,
        ExportFormat::Csv => Format::Csv,
    };
    Ok(export::write(&part, format, &mut io::stdout().lock())?)
}

fn around<'g>(
    graph: &'g Graph,
    filter: &Filter,
    root: FunctionId,
    direction: Direction,
    depth: usize,
) -> Part<'g> {
    let reached = query::reach(graph, filter, &[root], direction);
    let is_open = |&id: &FunctionId| reached.get(id).is_some_and(|steps| (steps as usize) < depth);
    let open = graph.functions().map(|function| function.id).filter(is_open);
    let edges = open.flat_map(|function| graph.edges(function, direction));
    let is_shown = |&edge: &Edge| filter.follows(edge) && reached.contains(edge.far_end(direction));
    Part::of(graph, [root], edges.filter(is_shown))
}

fn filtered<'g>(graph: &'g Graph, filter: &Filter) -> Part<'g> {
    let shows = |function: FunctionId| filter.shows(graph.function(function));
    let functions = graph.functions().map(|function| function.id).filter(|&id| shows(id));
    let is_shown = |&edge: &Edge| filter.follows(edge) && shows(edge.caller) && shows(edge.callee);
    Part::of(graph, functions, graph.all_edges().filter(is_shown))
}
