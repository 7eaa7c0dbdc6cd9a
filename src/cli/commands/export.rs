//! `export`: the graph, or the part around one function, for other programs.

use std::io;

use anyhow::bail;

use crate::cli::arguments::{DEFAULT_DEPTH, Export, ExportFormat, Shared};
use crate::cli::session::Session;
use crate::config::{self, Config};
use crate::formats::export::{self, Format};
use crate::graph::Direction;
use crate::query;
use crate::report::tell;

pub fn run(arguments: &Export, shared: &Shared) -> anyhow::Result<()> {
    // Names muted by a config file stay in, so that a plain export is always the whole graph.
    let config = Config { muted: Vec::new(), ..config::load(&arguments.path)? };
    let session = Session::load(&arguments.path, shared, &config, &arguments.hiding)?;
    let format = match arguments.format {
        ExportFormat::Json => Format::Json,
        ExportFormat::Dot => Format::Dot,
        ExportFormat::Mermaid => Format::Mermaid,
        ExportFormat::Csv => Format::Csv,
        ExportFormat::Uses if arguments.root.is_some() => {
            bail!("--root does not go with --format uses")
        }
        ExportFormat::Uses => return write_uses(&session),
    };
    let part = match &arguments.root {
        Some(root) => {
            let root = session.function(root)?;
            let direction = if arguments.callers { Direction::Callers } else { Direction::Callees };
            let depth = arguments.depth.unwrap_or(DEFAULT_DEPTH);
            query::part_around(&session.analysis, root, direction, depth, &session.cancel)?
        }
        None => query::part_shown(&session.analysis),
    };
    export::warning(&part, format).inspect(|warning| tell(warning));
    Ok(export::write(&part, format, &mut io::stdout().lock())?)
}

fn write_uses(session: &Session) -> anyhow::Result<()> {
    let (analysis, files) = (&session.analysis, Vec::from_iter(session.graph().files()));
    let uses = query::uses_in(&analysis.snapshot, &files, &session.cancel)?;
    let shown = uses.iter().filter(|it| analysis.shows(it.user) && analysis.shows(it.symbol));
    let rows = shown.map(|it| (query::Role::of(&it.site).name(), it.site, it.symbol));
    Ok(export::write_uses(session.graph(), rows, &mut io::stdout().lock())?)
}
