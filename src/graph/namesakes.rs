//! Functions that bear one name in one place, and so are overloads or variants of each other.

use rayon::prelude::*;

use super::{FunctionId, Graph, TextId};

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

/// `all` with those of one key side by side.
pub(super) fn groups(mut all: Vec<Namesake>) -> Vec<Namesake> {
    all.par_sort_unstable();
    all
}

/// Leaves parameters only on the overloads, which need them, and joins each function's variants.
pub(super) fn tell_apart(graph: &mut Graph, groups: &[Namesake]) {
    let mut uses = vec![0; graph.function_count()];
    graph.edges.iter().for_each(|edge| uses[edge.far_end.index()] += edge.end - edge.start);
    let mut is_plain = vec![false; graph.function_count()];
    for group in groups.chunk_by(|a, b| a.key == b.key) {
        let parameters = |it: &Namesake| graph.function(it.function).parameters();
        if group[1..].iter().all(|it| parameters(it) == parameters(&group[0])) {
            group.iter().for_each(|it| is_plain[it.function.index()] = true);
        }
        if group.len() > 1 {
            variants_among(graph, group)
                .into_iter()
                .for_each(|it| graph.set_variants(&rank(it, &uses)));
        }
    }
    let plain = graph.functions.iter_mut().zip(is_plain).filter(|(_, is_plain)| *is_plain);
    plain.for_each(|(function, _)| function.parameters = TextId::default());
}

/// Each is the definitions of one function under different conditions.
fn variants_among(graph: &Graph, group: &[Namesake]) -> Vec<Vec<Namesake>> {
    let function = |it: &Namesake| graph.function(it.function);
    // A declaration and its body in another language are two functions.
    let signature = |it: &Namesake| (function(it).language(), function(it).parameters());
    let mut group = group.to_vec();
    group.sort_by_key(signature);
    let differ = |alike: &&[Namesake]| {
        alike.iter().any(|it| function(it).condition() != function(&alike[0]).condition())
    };
    group.chunk_by(|a, b| signature(a) == signature(b)).filter(differ).map(Vec::from).collect()
}

/// First the variant that suits the target best. One that few of the uses reach belongs to some
/// other program in the tree, such as a tool with its own copy, and does not stand for the rest.
fn rank(mut variants: Vec<Namesake>, uses: &[u32]) -> Vec<FunctionId> {
    let is_excluded = |it: &Namesake| it.standing == Standing::Excluded as u8;
    let uses = |it: &Namesake| uses[it.function.index()];
    let most_uses = variants.iter().filter(|it| !is_excluded(it)).map(uses).max().unwrap_or(0);
    variants.sort_by_key(|it| (is_excluded(it), uses(it) < most_uses / 2, it.standing));
    variants.into_iter().map(|it| it.function).collect()
}
