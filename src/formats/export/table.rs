//! A graph as CSV, with one row for each call site or for each use.

use std::io::{self, Write};

use super::{Part, label};
use crate::graph::{CallSite, FunctionId, Graph};
use crate::text;

pub(super) fn write_csv(part: &Part<'_>, output: &mut impl Write) -> io::Result<()> {
    write_rows(part, csv::Writer::from_writer(output)).map_err(io_error)
}

/// Each of `uses` is a role, a site and the symbol that is used there.
pub fn write_uses(
    graph: &Graph,
    uses: impl Iterator<Item = (&'static str, CallSite, FunctionId)>,
    output: &mut impl Write,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(output);
    let cell = |text: &str| cell(text::clean(text).into_owned());
    let header =
        ["role", "file", "line", "column", "name", "symbol", "kind", "symbol_file", "symbol_line"];
    table.write_record(header).map_err(io_error)?;
    for (role, CallSite { location, byte_column, .. }, symbol) in uses {
        let symbol = graph.function(symbol);
        let place = (cell(graph.path(location.file)), location.line, u32::from(byte_column) + 1);
        let names = (cell(symbol.name()), cell(symbol.qualified()), symbol.kind().name());
        let declared = symbol.location().map(|it| (cell(graph.path(it.file)), it.line)).unzip();
        table.serialize((role, place, names, declared)).map_err(io_error)?;
    }
    table.flush()
}

/// The conversion that `csv` offers hides the error's kind, and with it a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

fn write_rows(part: &Part<'_>, mut table: csv::Writer<impl Write>) -> csv::Result<()> {
    let graph = part.graph;
    let paths: Vec<String> =
        graph.files().map(|file| cell(text::clean(graph.path(file)).into_owned())).collect();
    table.write_record(["caller", "callee", "kind", "confidence", "file", "line"])?;
    for edge in part.edges() {
        let [caller, callee] = [edge.caller, edge.callee].map(|id| cell(label(graph.function(id))));
        for site in edge.sites() {
            let (path, line) = (&paths[site.location.file.index()], site.location.line);
            let (kind, confidence) = (site.kind.name(), site.confidence.name());
            table.serialize((&caller, &callee, kind, confidence, path, line))?;
        }
    }
    Ok(table.flush()?)
}

/// A leading apostrophe keeps a spreadsheet from running the text as a formula.
fn cell(mut text: String) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        text.insert(0, '\'');
    }
    text
}
