//! The pieces that every command's JSON is made of. Their fields are named as in an export.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::{Value, json};

use crate::graph::{CallSite, FunctionId, Graph};
use crate::query::{Chain, Step};

pub fn print(document: &impl Serialize) -> anyhow::Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut output, document).map_err(io::Error::from)?;
    writeln!(output)?;
    Ok(output.flush()?)
}

pub fn function(graph: &Graph, id: FunctionId) -> Value {
    let function = graph.function(id);
    let location = function.location();
    let mut value = json!({
        "id": id.index(),
        "name": function.name(),
        "qualified": function.qualified(),
        "language": function.language(),
        "file": location.map(|location| graph.path(location.file)),
        "line": location.map(|location| location.line),
        "end_line": location.map(|_| function.end_line()),
        "tags": function.tag_names().collect::<Vec<_>>(),
    });
    for (key, text) in [("parameters", function.parameters()), ("condition", function.condition())]
    {
        if !text.is_empty() {
            value[key] = text.into();
        }
    }
    value
}

pub fn functions(graph: &Graph, ids: &[FunctionId]) -> Value {
    ids.iter().map(|&id| function(graph, id)).collect()
}

/// A function with the fields of `more` added.
pub fn function_with(graph: &Graph, id: FunctionId, more: Value) -> Value {
    let mut value = function(graph, id);
    if let (Value::Object(fields), Value::Object(more)) = (&mut value, more) {
        fields.extend(more);
    }
    value
}

pub fn site(graph: &Graph, site: &CallSite) -> Value {
    json!({
        "kind": site.kind,
        "confidence": site.confidence,
        "file": graph.path(site.location.file),
        "line": site.location.line,
        "why": site.reason.spell(graph.text(site.note)),
    })
}

pub fn step(graph: &Graph, step: &Step) -> Value {
    let mut value = site(graph, &step.site);
    value["caller"] = function(graph, step.caller);
    value["callee"] = function(graph, step.callee);
    value
}

pub fn chain(graph: &Graph, chain: &Chain) -> Value {
    let steps: Value = chain.steps.iter().map(|each| step(graph, each)).collect();
    json!({"start": function(graph, chain.start), "steps": steps})
}
