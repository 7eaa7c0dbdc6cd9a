//! Graph files and profiles, read and written through the library.

mod dot;
mod export;
mod files;
mod flame;
mod mlir;
mod profile;
mod profilers;
mod properties;
mod protobuf;
// The root of its export is a Unix path.
#[cfg(unix)]
mod released;
mod tensorflow;

use callscope::formats::Format;
use callscope::graph::{Function, Graph};

fn parse(format: Format, bytes: impl AsRef<[u8]>) -> Graph {
    format.parse(bytes.as_ref(), "graph".as_ref()).unwrap().expect("a graph")
}

fn error(format: Format, bytes: impl AsRef<[u8]>) -> String {
    format!("{:#}", format.parse(bytes.as_ref(), "graph".as_ref()).err().expect("an error"))
}

fn names(graph: &Graph) -> Vec<&str> {
    graph.functions().map(Function::qualified).collect()
}

fn function<'g>(graph: &'g Graph, qualified: &str) -> Function<'g> {
    graph.functions().find(|function| function.qualified() == qualified).expect(qualified)
}

fn tags<'g>(graph: &'g Graph, qualified: &str) -> Vec<&'g str> {
    function(graph, qualified).tag_names().collect()
}

/// Each call site as `caller -> callee`, with its note in brackets, sorted.
fn calls(graph: &Graph) -> Vec<String> {
    let mut calls = Vec::new();
    for edge in graph.all_edges() {
        let [caller, callee] = [edge.caller, edge.callee].map(|id| graph.function(id).qualified());
        calls.extend(edge.sites().map(|site| match graph.text(site.note) {
            "" => format!("{caller} -> {callee}"),
            note => format!("{caller} -> {callee} [{note}]"),
        }));
    }
    calls.sort();
    calls
}
