//! A graph as CSV, one row for each call site.

use std::io::{self, Write};

use super::{Part, label};
use crate::text;

pub(super) fn write_csv(part: &Part<'_>, output: &mut impl Write) -> io::Result<()> {
    // The conversion that `csv` offers hides the error's kind, and with it a closed pipe.
    write_rows(part, csv::Writer::from_writer(output)).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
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
