//! Leads a function that one language only declares or names to its body in another.

use rustc_hash::FxHashMap;

use super::{Fact, Joined, Placed, Prefixes};
use crate::graph::names::ends_with_name;
use crate::graph::{CallSite, EdgeKind, FunctionId, Graph, Reason, hash_name};

pub(super) fn join(graph: &Graph, records: &[Placed<'_>]) -> Vec<Joined> {
    let prefixes = Prefixes::of(records);
    let mut by_last_name: FxHashMap<u32, Vec<(String, FunctionId, CallSite)>> =
        FxHashMap::default();
    for record in records {
        let (Some(body), Fact::Export { channel, name, needs_prefix }) =
            (record.function, &record.fact)
        else {
            continue;
        };
        let site = CallSite { kind: EdgeKind::Dispatch, reason: Reason::Exported, ..record.site };
        let modules = if *needs_prefix { prefixes.at(channel, record.path) } else { vec![""] };
        let namesakes =
            by_last_name.entry(hash_name(name.rsplit('.').next().unwrap_or(name))).or_default();
        namesakes.extend(modules.iter().map(|module| (format!("{module}.{name}"), body, site)));
    }
    if by_last_name.is_empty() {
        return Vec::new();
    }
    let mut edges = Vec::new();
    for function in graph.functions() {
        for (name, body, site) in
            by_last_name.get(&function.name_hashes().name).into_iter().flatten()
        {
            if function.language() != graph.function(*body).language()
                && ends_with_name(function.qualified(), name)
            {
                edges.push((function.id, *body, *site));
            }
        }
    }
    edges
}
