//! Leads each message to the functions that listen for it.

use rustc_hash::FxHashMap;

use super::{Fact, Joined, Placed};
use crate::graph::{FunctionId, Graph, Tags};

/// Past this many listeners for one key, edges to them all would say nothing. TensorFlow's busiest
/// op has a few dozen kernels.
const MAX_LISTENERS: usize = 200;

pub(super) fn join(graph: &Graph, records: &[Placed<'_>]) -> Vec<Joined> {
    let mut listeners: FxHashMap<(u64, Option<u64>), Vec<FunctionId>> = FxHashMap::default();
    let mut types_heard: FxHashMap<u64, Vec<u64>> = FxHashMap::default();
    for record in records {
        if let (Some(listener), &Fact::Listen { key, ty }) = (record.function, &record.fact) {
            let known = listeners.entry((key, ty)).or_default();
            types_heard.entry(key).or_default().extend(ty.filter(|_| known.is_empty()));
            if known.len() <= MAX_LISTENERS && !known.contains(&listener) {
                known.push(listener);
            }
        }
    }
    listeners.retain(|_, all| all.len() <= MAX_LISTENERS);

    let mut edges = Vec::new();
    for record in records {
        let (Some(sender), Fact::Send { key, types, .. }) = (record.function, &record.fact) else {
            continue;
        };
        // A sender that says nothing of types reaches every listener for its key.
        let types = types.as_ref().or(types_heard.get(key)).into_iter().flatten();
        let wanted = types.map(|&ty| Some(ty)).chain([None]);
        let reached = wanted.filter_map(|ty| listeners.get(&(*key, ty))).flatten();
        // What a test puts in place is no listener of the program's own.
        let is_test = |function| graph.function(function).is(Tags::TEST);
        let reached = reached.filter(|&&it| is_test(sender) || !is_test(it));
        edges.extend(reached.map(|&listener| (sender, listener, record.site)));
    }
    edges
}
