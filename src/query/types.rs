//! A type's supertypes, subtypes and members.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use super::lookup::all_functions;
use crate::graph::names::SEPARATORS;
use crate::graph::{Function, FunctionId, Graph, Inheritance, SymbolKey, SymbolKind, Tags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Towards {
    Bases,
    Heirs,
}

/// A supertype or a subtype.
#[derive(Clone, Copy, Debug)]
pub struct Relative {
    pub symbol: FunctionId,
    /// 1 for a direct one.
    pub depth: usize,
}

/// All levels, each type once and under the type that it is nearest to, in the order of reading.
pub fn hierarchy(analysis: &Analysis, ty: FunctionId, towards: Towards) -> Vec<Relative> {
    let graph = analysis.graph();
    let Some(root) = graph.function(ty).key() else { return Vec::new() };
    let found = relatives(graph, root, towards);
    let ids = graph.symbols_with(&found.iter().map(|it| it.0).collect());
    let mut under: FxHashMap<SymbolKey, Vec<(SymbolKey, Function<'_>)>> = FxHashMap::default();
    for (key, nearer) in found {
        under.entry(nearer).or_default().extend(ids.get(&key).map(|&it| (key, graph.function(it))));
    }
    let (mut rows, mut stack) = (Vec::new(), vec![(root, ty, 0)]);
    while let Some((key, symbol, depth)) = stack.pop() {
        let is_row = depth > 0 && analysis.shows(symbol);
        rows.extend(is_row.then_some(Relative { symbol, depth }));
        let mut next = under.remove(&key).unwrap_or_default();
        next.sort_by_key(|(_, it)| (it.is(Tags::TEST), it.is(Tags::EXTERNAL), it.qualified()));
        // What lies under a hidden type takes its place.
        let depth = depth.max(1) + usize::from(is_row);
        stack.extend(next.into_iter().rev().map(|(key, it)| (key, it.id, depth)));
    }
    rows
}

/// Each with the one before it on a shortest way from `start`.
pub(super) fn relatives(
    graph: &Graph,
    start: SymbolKey,
    towards: Towards,
) -> Vec<(SymbolKey, SymbolKey)> {
    let mut next: FxHashMap<SymbolKey, Vec<SymbolKey>> = FxHashMap::default();
    for Inheritance { heir, base } in graph.inheritances() {
        let (from, to) = if towards == Towards::Bases { (heir, base) } else { (base, heir) };
        next.entry(from).or_default().push(to);
    }
    let (mut found, mut seen, mut done) = (vec![(start, start)], FxHashSet::from_iter([start]), 0);
    while let Some(&(from, _)) = found.get(done) {
        let new = next.get(&from).into_iter().flatten().filter(|&&it| seen.insert(it));
        found.extend(new.map(|&it| (it, from)));
        done += 1;
    }
    found.split_off(1)
}

/// What `ty` itself declares: its fields, constants and types, and then its methods.
pub fn members(analysis: &Analysis, ty: FunctionId) -> Vec<FunctionId> {
    let (graph, ty) = (analysis.graph(), analysis.function(ty));
    let is_member = |it: &Function<'_>| {
        let rest = it.qualified().strip_prefix(ty.qualified());
        rest.is_some_and(|rest| {
            rest.starts_with(SEPARATORS) && rest.trim_start_matches(SEPARATORS) == it.name()
        }) && analysis.filter.lists(graph, *it)
    };
    let files = ty.location().map(|it| it.file).into_iter();
    let symbols =
        files.flat_map(|it| graph.symbols_in(it)).filter(|it| it.kind() != SymbolKind::Function);
    let symbols = Vec::from_iter(symbols.filter(is_member));
    // A field that holds functions is in the graph as a function too.
    let is_field = |slot: &Function<'_>| {
        slot.is(Tags::ABSTRACT) && symbols.iter().any(|it| it.location() == slot.location())
    };
    let methods =
        all_functions(graph).filter(|it| is_member(it) && !it.is(Tags::CLOSURE) && !is_field(it));
    let methods: Vec<FunctionId> = methods.map(|it| it.id).collect();
    symbols.iter().map(|it| it.id).chain(methods).collect()
}
