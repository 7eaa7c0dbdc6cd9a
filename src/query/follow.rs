//! From a place in the source to what is named there.

use std::ops::Range;

use super::lookup::functions_where;
use super::places::Places;
use super::{Snapshot, uses_in};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{
    CallSite, Direction, EdgeKind, Function, FunctionId, Graph, Location, Reason, SymbolKind, Tags,
};
use crate::source::{declared_names, used_name, word_at};
use crate::workspace::Declared;

/// A place in a line of source. Just after a word counts as on it.
#[derive(Clone)]
pub struct Cursor {
    location: Location,
    line: String,
    byte_column: usize,
}

/// What the name at `cursor` means. `None` for a local, and for a type or field outside the tree.
pub fn follow(
    snapshot: &Snapshot,
    cursor: &Cursor,
    cancel: &CancelToken,
) -> Cancellable<Option<FunctionId>> {
    let (graph, file) = (&*snapshot.graph, cursor.location.file);
    let places = Places::new(graph, [file]);
    if let Some(callee) = cursor.named_callee(graph, &places) {
        return Ok(Some(callee));
    }
    Ok(cursor
        .used_symbol(snapshot, cancel)?
        .or_else(|| cursor.other_callee(graph, &places))
        .or_else(|| cursor.declared_among(graph.symbols_in(file).chain(places.in_file(file))))
        .or_else(|| cursor.forwarded(snapshot)))
}

/// The type that is named at `cursor`, also where that calls its constructor.
pub fn type_at(
    snapshot: &Snapshot,
    cursor: &Cursor,
    cancel: &CancelToken,
) -> Cancellable<Option<FunctionId>> {
    let graph = &*snapshot.graph;
    let symbol = cursor
        .used_symbol(snapshot, cancel)?
        .or_else(|| cursor.declared_among(graph.symbols_in(cursor.location.file)))
        .or_else(|| cursor.forwarded(snapshot));
    Ok(symbol.filter(|&it| graph.function(it).kind() == SymbolKind::Type))
}

/// The function that is named at `cursor`, or else the one around it.
pub fn function_at(snapshot: &Snapshot, cursor: &Cursor) -> Option<FunctionId> {
    let (graph, file) = (&*snapshot.graph, cursor.location.file);
    let places = Places::new(graph, [file]);
    cursor
        .named_callee(graph, &places)
        .or_else(|| cursor.declared_among(places.in_file(file)))
        .or_else(|| cursor.other_callee(graph, &places))
        .or_else(|| cursor.forwarded(snapshot).filter(|it| !it.is_symbol()))
        .or_else(|| places.around(cursor.location).first().copied())
}

impl Cursor {
    /// `line` is the text of the line at `location`.
    pub fn new(location: Location, line: &str, byte_column: usize) -> Cursor {
        let is_after_word = word_at(line, byte_column).is_some_and(|it| it.end == byte_column);
        Cursor {
            location,
            line: line.to_owned(),
            byte_column: byte_column - usize::from(is_after_word),
        }
    }

    /// The bytes of the name at `site`, if the cursor is on it.
    fn on(&self, site: &CallSite, target: Function<'_>) -> Option<Range<usize>> {
        (site.location == self.location).then_some(())?;
        let bytes = used_name(&self.line, site.byte_column.into(), target.name());
        (usize::from(site.byte_column)..bytes.end).contains(&self.byte_column).then_some(bytes)
    }

    /// Implicit calls stand on a name too, as that of a loop's iterator does on the list. So the
    /// callee that has this very name comes first.
    fn named_callee(&self, graph: &Graph, places: &Places<'_>) -> Option<FunctionId> {
        self.best_callee(graph, places, |_, written, callee| callee.name() == written)
    }

    /// Such as a constructor, or a function that was imported under another name.
    fn other_callee(&self, graph: &Graph, places: &Places<'_>) -> Option<FunctionId> {
        self.best_callee(graph, places, |site, _, _| {
            site.kind == EdgeKind::Call
                || matches!(site.reason, Reason::NamedAsValue | Reason::NamedInTemplate)
        })
    }

    fn best_callee(
        &self,
        graph: &Graph,
        places: &Places<'_>,
        is_wanted: impl Fn(&CallSite, &str, Function<'_>) -> bool,
    ) -> Option<FunctionId> {
        let callers = places.in_file(self.location.file);
        let edges = callers.flat_map(|it| graph.edges(it.id, Direction::Callees));
        edges
            .flat_map(|edge| edge.sites().map(move |site| (site, graph.function(edge.callee))))
            .filter(|(site, _)| !site.reason.follows_from_declarations())
            .filter(|(site, callee)| {
                self.on(site, *callee).is_some_and(|it| is_wanted(site, &self.line[it], *callee))
            })
            .min_by_key(|(site, _)| (site.kind, site.confidence))
            .map(|(_, callee)| callee.id)
    }

    fn used_symbol(
        &self,
        snapshot: &Snapshot,
        cancel: &CancelToken,
    ) -> Cancellable<Option<FunctionId>> {
        let mut uses = uses_in(snapshot, &[self.location.file], cancel)?.into_iter();
        let used = uses.find(|it| self.on(&it.site, snapshot.graph.function(it.symbol)).is_some());
        Ok(used.map(|it| it.symbol))
    }

    fn declared_among<'g>(
        &self,
        mut all: impl Iterator<Item = Function<'g>>,
    ) -> Option<FunctionId> {
        let is_declared = |it: &Function<'_>| {
            it.location() == Some(self.location)
                && !it.is(Tags::TOP_LEVEL)
                && declared_names(&self.line, it.name()).any(|it| it.contains(&self.byte_column))
        };
        all.find(is_declared).map(|it| it.id)
    }

    /// What the import or the prototype here stands for.
    fn forwarded(&self, snapshot: &Snapshot) -> Option<FunctionId> {
        let (graph, Location { file, line }) = (&*snapshot.graph, self.location);
        let word = &self.line[word_at(&self.line, self.byte_column)?];
        let Declared { path, line, name } =
            snapshot.workspace.as_ref()?.forwarded(graph.path(file), line, word)?;
        let is_it = |it: Function<'_>| {
            it.name() == name.as_str()
                && match it.location() {
                    Some(at) => at.line == line && graph.absolute_path(at.file) == *path,
                    None => it.definition().is_some_and(|it| (it.path, it.line) == (&path, line)),
                }
        };
        let symbol = graph.symbols_named(name.as_str()).into_iter().find(|&it| is_it(it));
        symbol.map(|it| it.id).or_else(|| functions_where(graph, is_it).first().copied())
    }
}
