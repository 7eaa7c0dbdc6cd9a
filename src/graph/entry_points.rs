//! Entry points that no language knows of, named by the user.

use super::names::all_named;
use super::{Graph, Tags};

/// Gives [`Tags::ENTRY`] to every function that has one of `names` as its name or a tail of it.
pub fn mark_entry_points(graph: &mut Graph, names: &[String]) {
    for name in names {
        for function in all_named(graph, name) {
            if graph.function(function).location().is_some() {
                graph.nodes[function.index()].tags |= Tags::ENTRY;
            }
        }
    }
}
