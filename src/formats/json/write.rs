//! Streams a graph as JSON, one row a line, so that line tools and `diff` work on it.

use std::io::{self, Write};

use serde::Serialize;

use super::{
    CallRow, DefinitionRow, FileRow, FunctionRow, SupertypeRow, Text, VERSION, is_default,
};
use crate::formats::export::Part;
use crate::graph::{CallSite, Edge, FileId, Function, Graph};
use crate::text::write_json;

pub(in crate::formats) fn write(part: &Part<'_>, output: &mut impl Write) -> io::Result<()> {
    let graph = part.graph;
    write!(output, "{{\"version\":{VERSION},\"root\":")?;
    write_json(output, &graph.root().to_string_lossy())?;
    if part.is_whole() && !is_default(graph.report()) {
        output.write_all(b",\n\"report\":")?;
        write_json(output, graph.report())?;
    }
    write_rows("files", files(part).map(|file| file_row(graph, file)), output)?;
    write_rows("functions", part.functions().map(|function| function_row(part, function)), output)?;
    let calls =
        part.edges().flat_map(|edge| edge.sites().map(move |site| call_row(graph, edge, &site)));
    write_rows("calls", calls, output)?;
    if graph.supertypes().next().is_some() {
        let pairs = graph.supertypes().map(|pair| pair.map(|it| Text::from(graph.text(it))));
        let rows = pairs.map(|[r#type, supertype]| SupertypeRow { r#type, supertype });
        write_rows("supertypes", rows, output)?;
    }
    output.write_all(b"}\n")
}

fn write_rows(
    key: &str,
    rows: impl Iterator<Item = impl Serialize>,
    output: &mut impl Write,
) -> io::Result<()> {
    write!(output, ",\n\"{key}\":[")?;
    for (position, row) in rows.enumerate() {
        output.write_all(if position == 0 { b"\n" } else { b",\n" })?;
        write_json(output, &row)?;
    }
    output.write_all(b"]")
}

/// All files of a whole graph, or those that a part refers to.
fn files(part: &Part<'_>) -> impl Iterator<Item = FileId> {
    let mut is_used = vec![part.is_whole(); part.graph.files().len()];
    if !part.is_whole() {
        let sites = part.edges().flat_map(|edge| edge.sites()).map(|site| site.location);
        for location in part.functions().filter_map(Function::location).chain(sites) {
            is_used[location.file.index()] = true;
        }
    }
    part.graph.files().filter(move |file| is_used[file.index()])
}

fn file_row(graph: &Graph, file: FileId) -> FileRow<'_> {
    FileRow {
        path: graph.path(file).into(),
        language: graph.file_language(file).into(),
        lines: graph.line_count(file),
    }
}

fn function_row<'g>(part: &Part<'g>, function: Function<'g>) -> FunctionRow<'g> {
    let (graph, location) = (part.graph, function.location());
    let is_preferred = graph.preferred_variant(function.id) == function.id;
    let variants = graph.variants(function.id).skip(1).take_while(|_| is_preferred);
    FunctionRow {
        id: function.id.index() as u64,
        name: Some(function.name().into()),
        qualified: Some(function.qualified().into()),
        language: Some(function.language().into()),
        file: location.map(|location| graph.path(location.file).into()),
        line: Some(location.map_or(0, |location| location.line)),
        end_line: Some(location.map_or(0, |_| function.end_line())),
        tags: function.tag_names().map(Text::from).collect(),
        package: function.package().into(),
        parameters: function.parameters().into(),
        alias: function.alias().into(),
        condition: function.condition().into(),
        details: function.details().into(),
        definition: function.definition().map(|it| DefinitionRow {
            file: it.path.into(),
            line: it.line,
            package: it.package.into(),
        }),
        variants: variants.filter(|&id| part.contains(id)).map(|id| id.index() as u64).collect(),
        parent: function.parent().filter(|&id| part.contains(id)).map(|id| id.index() as u64),
    }
}

fn call_row<'g>(graph: &'g Graph, edge: Edge<'g>, site: &CallSite) -> CallRow<'g> {
    CallRow {
        caller: edge.caller.index() as u64,
        callee: edge.callee.index() as u64,
        kind: Some(site.kind),
        confidence: Some(site.confidence),
        timing: site.timing,
        file: Some(graph.path(site.location.file).into()),
        line: Some(site.location.line),
        column: if site.byte_column == 0 { 0 } else { u32::from(site.byte_column) + 1 },
        reason: site.reason,
        note: graph.text(site.note).into(),
        receiver: graph.text(site.receiver).into(),
    }
}
