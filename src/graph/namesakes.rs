//! Functions that bear one name in one place, and so are overloads or variants of each other.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::model::Part;
use super::{FunctionId, Graph};

/// How a variant stands in some context, from the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Compiled,
    /// Not decided, but compiled in a usual build.
    Presumed,
    Possible,
    Excluded,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Namesake {
    pub key: u64,
    pub function: FunctionId,
    /// A [`Standing`].
    pub standing: u8,
}

/// The functions that have namesakes and a few that do not, with those of one key side by side.
pub(super) fn candidates(parts: &[Part], function_count: u32) -> Vec<Namesake> {
    // Most have none. A small table of counts by hash shows which, so that few need sorting.
    let slots = (function_count as usize * 8).next_power_of_two();
    let (mut once, mut twice) =
        (FixedBitSet::with_capacity(slots), FixedBitSet::with_capacity(slots));
    for &key in parts.iter().flat_map(|part| part.fragment.namesake_keys()) {
        if once.put(key as usize & (slots - 1)) {
            twice.insert(key as usize & (slots - 1));
        }
    }
    let mut found = Vec::new();
    for part in parts {
        let all =
            part.fragment.namesake_keys().iter().zip(part.fragment.standings()).zip(part.own_ids());
        let all = all.map(|((&key, &standing), function)| Namesake { key, function, standing });
        found.extend(all.filter(|it| twice.contains(it.key as usize & (slots - 1))));
    }
    found.sort_unstable();
    found
}

/// Shows the parameters of overloads, and joins each function's variants.
pub(super) fn tell_apart(graph: &mut Graph, candidates: &[Namesake]) {
    let groups = candidates.par_chunk_by(|a, b| a.key == b.key).filter(|group| group.len() > 1);
    let verdicts = groups.map(|group| {
        let parameters = |it: &Namesake| graph.function(it.function).written_parameters();
        let is_overloaded = group.iter().any(|it| parameters(it) != parameters(&group[0]));
        let variants = variants_among(graph, group).into_iter().map(|it| rank(graph, it));
        (if is_overloaded { group } else { &[] }, Vec::from_iter(variants))
    });
    for (overloads, variants) in verdicts.collect::<Vec<_>>() {
        overloads.iter().for_each(|it| graph.nodes[it.function.index()].shows_parameters = true);
        variants.iter().for_each(|functions| graph.set_variants(functions));
    }
}

/// Each is the definitions of one function under different conditions.
fn variants_among(graph: &Graph, group: &[Namesake]) -> Vec<Vec<Namesake>> {
    let function = |it: &Namesake| graph.function(it.function);
    // A declaration and its body in another language are two functions.
    let signature = |it: &Namesake| (function(it).language(), function(it).written_parameters());
    let mut group = group.to_vec();
    group.sort_by_cached_key(signature);
    let differ = |alike: &&[Namesake]| {
        alike.iter().any(|it| function(it).condition() != function(&alike[0]).condition())
    };
    group.chunk_by(|a, b| signature(a) == signature(b)).filter(differ).map(Vec::from).collect()
}

/// First the variant that suits the target best. One that few of the callers reach belongs to some
/// other program in the tree, such as a tool with its own copy, and does not stand for the rest.
fn rank(graph: &Graph, mut variants: Vec<Namesake>) -> Vec<FunctionId> {
    let is_excluded = |it: &Namesake| it.standing == Standing::Excluded as u8;
    let uses = |it: &Namesake| graph.in_degree(it.function);
    let most_uses = variants.iter().filter(|it| !is_excluded(it)).map(uses).max().unwrap_or(0);
    variants.sort_by_key(|it| (is_excluded(it), uses(it) < most_uses / 2, it.standing));
    variants.into_iter().map(|it| it.function).collect()
}
