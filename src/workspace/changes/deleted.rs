//! Functions that are gone, as far as calls to them remain.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::facts::{DeclKind, Flags};
use crate::graph::{Function, FunctionId, Graph, Tags};
use crate::lang::{self, File};
use crate::workspace::workers;

/// A file as it was at the revision.
pub struct Earlier<'a> {
    pub path: &'a str,
    pub text: String,
}

/// The placeholders and external functions that such calls lead to now. `remaining` are the
/// functions that the edited and new files have.
pub fn still_called(
    graph: &Graph,
    earlier: &[Earlier<'_>],
    remaining: &[Function<'_>],
) -> Vec<FunctionId> {
    let mut gone: FxHashSet<_> =
        workers().install(|| earlier.par_iter().filter_map(function_names).flatten().collect());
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

fn function_names<'a>(file: &Earlier<'a>) -> Option<Vec<Key<'a>>> {
    let language = lang::language_of(file.path)?;
    let facts =
        language.facts(File { path: file.path, text: &file.text, is_library: false }).ok()?;
    let functions = facts
        .decls()
        .filter(|(_, decl)| decl.kind == DeclKind::Function && !decl.is(Flags::UNWRITTEN));
    Some(functions.map(|(_, decl)| (lang::family_of(language.name), decl.name.as_str())).collect())
}
