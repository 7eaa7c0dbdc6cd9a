//! Functions that are gone, as far as calls to them remain.

use rustc_hash::FxHashSet;

use super::earlier::Earlier;
use crate::graph::{Function, FunctionId, Graph, Tags};
use crate::lang;

/// The placeholders and external functions that such calls lead to now. `remaining` are the
/// functions that the edited and new files have.
pub fn still_called<'a>(
    graph: &Graph,
    earlier: impl Iterator<Item = &'a Earlier>,
    remaining: &[Function<'_>],
) -> Vec<FunctionId> {
    let mut gone: FxHashSet<Key<'_>> =
        earlier.flat_map(|file| file.function_names().map(|name| (file.family, name))).collect();
    for function in remaining {
        gone.remove(&key(*function));
    }
    if gone.is_empty() {
        return Vec::new();
    }
    let in_tree = graph.functions().filter(|function| function.location().is_some());
    let packages: FxHashSet<&str> = in_tree.map(|function| function.package()).collect();
    let may_have_been_ours = |function: &Function<'_>| {
        let owner = function.qualified().trim_end_matches(function.name());
        owner.is_empty() || packages.contains(owner.trim_end_matches(['.', ':']))
    };
    let unbound = graph.functions().filter(|it| it.is(Tags::EXTERNAL | Tags::UNRESOLVED));
    unbound
        .filter(|&it| gone.contains(&key(it)))
        .filter(may_have_been_ours)
        .map(|it| it.id)
        .collect()
}

/// A name, with the family of languages in which it is called.
type Key<'a> = (Option<usize>, &'a str);

fn key(function: Function<'_>) -> Key<'_> {
    (lang::family_of(function.language()), function.name())
}
