//! Decides which latent slots the graph has.
//!
//! Any field with no type could hold a function, and its own file cannot know whether one is ever
//! stored there. So each is latent. It becomes a function of the graph if it is called, or if
//! functions flow through it to somewhere that it is used.

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Reversed, Walker};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::model::{Node, Part};
use super::{EdgeKind, FunctionId};

/// A latent slot by its part and its place there, or all the functions that the graph has anyway.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum End {
    Slot(usize, usize),
    Functions,
    /// Whatever calls or refers to a slot.
    Users,
}

/// Gives ids to the latent slots that are needed. All other imports have theirs.
pub(super) fn admit(parts: &mut [Part], nodes: &mut Vec<Node>) {
    let wanted = FxHashSet::from_iter(parts.iter().flat_map(missing_imports).map(|it| it.1));
    let mut slots: FxHashMap<u64, End> = FxHashMap::default();
    for (number, part) in parts.iter().enumerate() {
        let latent = part.fragment.latent_keys().iter().zip(part.fragment.own_count()..);
        let latent = latent.filter(|(key, _)| wanted.contains(key));
        slots.extend(latent.map(|(&key, index)| (key, End::Slot(number, index))));
    }
    let mut ids = FxHashMap::default();
    for slot in needed(parts, &slots) {
        if let End::Slot(number, index) = slot {
            let id = FunctionId(nodes.len() as u32);
            nodes.push(Node::new(id, (number, &parts[number]), index));
            ids.insert(slot, id);
        }
    }
    for part in parts {
        for (place, key) in Vec::from_iter(missing_imports(part)) {
            if let Some(&id) = slots.get(&key).and_then(|slot| ids.get(slot)) {
                part.other_ids[place] = id;
            }
        }
    }
}

/// The keys that no function has, each with its place among the part's other ids.
fn missing_imports(part: &Part) -> impl Iterator<Item = (usize, u64)> {
    let imports = part.fragment.imports();
    let places = part.other_ids.len() - imports.len()..;
    places
        .zip(imports.iter().copied())
        .filter(|&(place, _)| part.other_ids[place] == FunctionId::NONE)
}

/// In order.
fn needed(parts: &[Part], slots: &FxHashMap<u64, End>) -> Vec<End> {
    let mut flows: DiGraphMap<End, (), FxBuildHasher> = DiGraphMap::default();
    let mut needed = Vec::new();
    for part in parts {
        let local = |place: usize| FunctionId(part.own_count + place as u32);
        let imported = missing_imports(part)
            .filter_map(|(place, key)| Some((local(place), *slots.get(&key)?)));
        let imported = FxHashMap::from_iter(imported);
        if imported.is_empty() {
            continue;
        }
        for edge in part.fragment.edges() {
            if let Some(&slot) = imported.get(&edge.far_end) {
                flows.add_edge(End::Users, slot, ());
                needed.extend((edge.kind() == EdgeKind::Call).then_some(slot));
            }
        }
        for dispatch in part.fragment.dispatches() {
            let end = |id, otherwise| imported.get(&id).copied().or(part.id(id).map(|_| otherwise));
            if let Some((from, to)) =
                end(dispatch.caller, End::Users).zip(end(dispatch.callee, End::Functions))
            {
                flows.add_edge(from, to, ());
            }
        }
    }
    let (users, functions) = (flows.add_node(End::Users), flows.add_node(End::Functions));
    let filled = Dfs::new(Reversed(&flows), functions).iter(Reversed(&flows));
    let filled = FxHashSet::from_iter(filled);
    needed.extend(Dfs::new(&flows, users).iter(&flows).filter(|it| filled.contains(it)));
    needed.sort_unstable();
    needed.dedup();
    needed
}
