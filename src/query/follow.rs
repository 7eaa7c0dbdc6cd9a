//! From a name in the source to what it names.

use super::places::Places;
use super::{Snapshot, uses_in};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{CallSite, Direction, EdgeKind, Function, FunctionId, Graph, Location, Tags};

/// A name, and where it starts.
#[derive(Clone, Copy)]
pub struct WrittenName<'a> {
    pub name: &'a str,
    pub location: Location,
    pub byte_column: usize,
}

/// What a name means where it is written. `None` for a local, and for a symbol outside the tree.
pub fn follow(
    snapshot: &Snapshot,
    written: WrittenName<'_>,
    cancel: &CancelToken,
) -> Cancellable<Option<FunctionId>> {
    let (graph, file) = (&*snapshot.graph, written.location.file);
    let places = Places::new(graph, [file]);
    if let Some(callee) = written.named_callee(graph, &places) {
        return Ok(Some(callee));
    }
    Ok(symbol_at(snapshot, written, cancel)?
        .or_else(|| written.other_callee(graph, &places))
        .or_else(|| written.declared_among(places.in_file(file))))
}

/// The type, field, variable or constant that a name uses or declares.
pub fn symbol_at(
    snapshot: &Snapshot,
    written: WrittenName<'_>,
    cancel: &CancelToken,
) -> Cancellable<Option<FunctionId>> {
    let file = written.location.file;
    let used = uses_in(snapshot, &[file], cancel)?.into_iter().find(|it| written.is_at(&it.site));
    Ok(used.map(|it| it.symbol).or_else(|| written.declared_among(snapshot.graph.symbols_in(file))))
}

/// The function that a name calls or declares. For any other name, the function around it.
pub fn function_at(graph: &Graph, written: WrittenName<'_>) -> Option<FunctionId> {
    let places = Places::new(graph, [written.location.file]);
    written
        .named_callee(graph, &places)
        .or_else(|| written.declared_among(places.in_file(written.location.file)))
        .or_else(|| written.other_callee(graph, &places))
        .or_else(|| places.around(written.location).first().copied())
}

impl WrittenName<'_> {
    fn is_at(self, site: &CallSite) -> bool {
        site.location == self.location && usize::from(site.byte_column) == self.byte_column
    }

    /// Implicit calls stand on a name too, as that of a loop's iterator does on the list. So the
    /// callee that has this very name comes first.
    fn named_callee(self, graph: &Graph, places: &Places<'_>) -> Option<FunctionId> {
        self.best_callee(graph, places, |_, callee| callee.name() == self.name)
    }

    /// Such as a constructor, or a function that was imported under another name.
    fn other_callee(self, graph: &Graph, places: &Places<'_>) -> Option<FunctionId> {
        self.best_callee(graph, places, |site, _| site.kind == EdgeKind::Call)
    }

    fn best_callee(
        self,
        graph: &Graph,
        places: &Places<'_>,
        is_wanted: impl Fn(&CallSite, Function<'_>) -> bool,
    ) -> Option<FunctionId> {
        let callers = places.in_file(self.location.file);
        let edges = callers.flat_map(|it| graph.edges(it.id, Direction::Callees));
        edges
            .flat_map(|edge| edge.sites().map(move |site| (site, edge.callee)))
            .filter(|(site, callee)| self.is_at(site) && is_wanted(site, graph.function(*callee)))
            .min_by_key(|(site, _)| (site.kind, site.confidence))
            .map(|(_, callee)| callee)
    }

    fn declared_among<'g>(self, mut all: impl Iterator<Item = Function<'g>>) -> Option<FunctionId> {
        let is_declared = |it: &Function<'_>| {
            it.location() == Some(self.location)
                && it.name() == self.name
                && !it.is(Tags::TOP_LEVEL)
        };
        all.find(is_declared).map(|it| it.id)
    }
}
