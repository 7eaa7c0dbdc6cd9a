//! From a name in the source to what it names.

use super::places::Places;
use super::{Snapshot, uses_in};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{CallSite, Direction, EdgeKind, Function, FunctionId, Location, Tags};

/// What `name` means where it is written, `byte_column` bytes into a line. `None` for a local, and
/// for a symbol outside the tree.
pub fn follow(
    snapshot: &Snapshot,
    (location, byte_column): (Location, u16),
    name: &str,
    cancel: &CancelToken,
) -> Cancellable<Option<FunctionId>> {
    let graph = &*snapshot.graph;
    let places = Places::new(graph, [location.file]);
    let edges = places.in_file(location.file).flat_map(|it| graph.edges(it.id, Direction::Callees));
    let sites = edges.flat_map(|edge| edge.sites().map(move |site| (site, edge.callee)));
    let here =
        sites.filter(|(site, _)| (site.location, site.byte_column) == (location, byte_column));
    // Implicit calls stand on a name too, as that of a loop's iterator does on the list.
    let is_named = |it: FunctionId| graph.function(it).name() == name;
    let (named, other): (Vec<_>, Vec<_>) = here.partition(|it| is_named(it.1));
    let best = |sites: Vec<(CallSite, FunctionId)>| {
        sites.into_iter().min_by_key(|(site, _)| (site.kind, site.confidence)).map(|it| it.1)
    };
    if let Some(callee) = best(named) {
        return Ok(Some(callee));
    }
    let uses = uses_in(snapshot, &[location.file], cancel)?.into_iter();
    let mut used =
        uses.filter(|it| (it.site.location, it.site.byte_column) == (location, byte_column));
    let is_declared = |it: &Function<'_>| {
        it.location() == Some(location) && it.name() == name && !it.is(Tags::TOP_LEVEL)
    };
    let declared =
        || graph.symbols_in(location.file).chain(places.in_file(location.file)).find(is_declared);
    let calls = other.into_iter().filter(|it| it.0.kind == EdgeKind::Call);
    Ok(used
        .next()
        .map(|it| it.symbol)
        .or_else(|| best(calls.collect()))
        .or_else(|| Some(declared()?.id)))
}
