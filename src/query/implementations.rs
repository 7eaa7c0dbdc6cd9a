//! What stands in for a type, an abstract function, or a field that holds functions.

use rustc_hash::FxHashSet;

use super::places::Places;
use super::{Analysis, Towards, hierarchy};
use crate::graph::{Direction, EdgeKind, Function, FunctionId, Graph, SymbolKind, Tags};

/// The subtypes of a type. For anything else, the functions with a body that may run in its place.
pub fn implementations(analysis: &Analysis, symbol: FunctionId) -> Vec<FunctionId> {
    let graph = analysis.graph();
    let start = match graph.function(symbol).kind() {
        SymbolKind::Type => {
            return hierarchy(analysis, symbol, Towards::Heirs)
                .iter()
                .map(|it| it.symbol)
                .collect();
        }
        SymbolKind::Function => Some(symbol),
        _ => slot_of(graph, graph.function(symbol)),
    };
    let (mut seen, mut stack) = (FxHashSet::from_iter(start), Vec::from_iter(start));
    while let Some(function) = stack.pop() {
        let edges = graph.edges(function, Direction::Callees);
        let edges =
            edges.filter(|&it| it.kind() == EdgeKind::Dispatch && analysis.filter.follows(it));
        stack.extend(edges.map(|it| it.callee).filter(|&it| seen.insert(it)));
    }
    let is_listed = |&it: &FunctionId| {
        Some(it) != start && !graph.function(it).is(Tags::ABSTRACT) && analysis.shows(it)
    };
    let mut found = Vec::from_iter(seen.into_iter().filter(is_listed));
    found.sort_by_key(|&it| (graph.function(it).is(Tags::TEST), it));
    found
}

/// A field or a global that holds functions is in the graph twice: as a symbol, which has its uses,
/// and as a slot, which has its edges. This gives the symbol of a slot.
pub fn field_of(graph: &Graph, slot: FunctionId) -> Option<FunctionId> {
    let slot = graph.function(slot);
    let field = graph.symbols_in(slot.location()?.file).find(|&it| is_slot_of(slot, it));
    field.map(|it| it.id)
}

fn slot_of(graph: &Graph, field: Function<'_>) -> Option<FunctionId> {
    let file = field.location()?.file;
    Places::new(graph, [file]).in_file(file).find(|&it| is_slot_of(it, field)).map(|it| it.id)
}

fn is_slot_of(slot: Function<'_>, field: Function<'_>) -> bool {
    slot.is(Tags::ABSTRACT)
        && !matches!(field.kind(), SymbolKind::Function | SymbolKind::Type)
        && (slot.location(), slot.name()) == (field.location(), field.name())
}
