//! From what a person typed to the type, field, variable or constant that they mean.

use super::lookup::{Lookup, files_named, lookup};
use crate::formats::symbol::{keep_least, split_file_and_line};
use crate::graph::names::{SEPARATORS, ends_with_name, strip_name};
use crate::graph::{Function, FunctionId, Graph, SymbolKind, Tags};

/// Like [`lookup`], among all symbols. `FILE:LINE` is the one that is declared on that line, and
/// `FILE:NAME` the one of that name in that file.
pub fn lookup_symbol(graph: &Graph, query: &str) -> Lookup {
    let (symbols, functions) = (matching(graph, query, |_| true), lookup(graph, query));
    let is_apart = |&id: &FunctionId| {
        let function = graph.function(id);
        // A constructor has the name of its class, and a slot that of its field.
        let is_inside =
            |&it: &FunctionId| function.qualified().starts_with(graph.function(it).qualified());
        function.location().is_some()
            && ends_with_name(function.qualified(), query)
            && !symbols.iter().any(is_inside)
    };
    let others = match &functions {
        _ if symbols.is_empty() => return functions,
        Lookup::Found(function) => std::slice::from_ref(function),
        Lookup::Ambiguous(all) => all,
        Lookup::Missing { .. } => &[],
    };
    let others = Vec::from_iter(others.iter().copied().filter(is_apart));
    one_of(best(graph, [symbols, others].concat(), query))
}

/// Likewise, among types.
pub fn lookup_type(graph: &Graph, query: &str) -> Lookup {
    one_of(matching(graph, query, |it| it.kind() == SymbolKind::Type))
}

/// The symbols other than functions that `query` names best.
pub fn matching(
    graph: &Graph,
    query: &str,
    is_wanted: impl Fn(Function<'_>) -> bool,
) -> Vec<FunctionId> {
    let query = query.trim();
    let in_file =
        |path: &str| files_named(graph, path).into_iter().flat_map(|it| graph.symbols_in(it));
    let name = query.rsplit(SEPARATORS).next().unwrap_or(query);
    let mut found = match split_file_and_line(query) {
        Some((path, line)) => Vec::from_iter(
            in_file(path).filter(|it| it.location().is_some_and(|it| it.line == line)),
        ),
        None => graph
            .symbols_named(name)
            .into_iter()
            .filter(|it| ends_with_name(it.qualified(), query))
            .collect(),
    };
    if let Some((path, name)) = query.split_once(':').filter(|_| found.is_empty()) {
        found.extend(in_file(path).filter(|it| ends_with_name(it.qualified(), name)));
    }

    found.retain(|&it| it.kind() != SymbolKind::Function && is_wanted(it));
    best(graph, graph.without_variants(found.into_iter().map(|it| it.id).collect()), query)
}

fn best(graph: &Graph, found: Vec<FunctionId>, query: &str) -> Vec<FunctionId> {
    let mut best = keep_least(found, |&id| {
        let symbol = graph.function(id);
        (symbol.is(Tags::EXTERNAL), strip_name(symbol.qualified(), query) != Some(""))
    });
    best.sort_by_key(|&id| graph.function(id).is(Tags::TEST));
    best
}

fn one_of(found: Vec<FunctionId>) -> Lookup {
    match found[..] {
        [] => Lookup::Missing { nearest: found },
        [only] => Lookup::Found(only),
        _ => Lookup::Ambiguous(found),
    }
}
