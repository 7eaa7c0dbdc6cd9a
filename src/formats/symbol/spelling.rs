//! One way in which the source may name a printed function, and which functions it fits.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::graph::names::{SEPARATORS, ends_with_name, strip_name};
use crate::graph::{Function, Graph};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spelling {
    /// The qualified name, or a tail of it.
    pub(crate) name: String,
    pub(crate) scope: Scope,
    /// What was printed is a closure or a wrapper inside the function.
    pub(crate) is_closure: bool,
}

/// What is known of the part of the qualified name before [`Spelling::name`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Any,
    /// Somewhere inside this: Java's `Cache$1.run` is a `run` inside `Cache`.
    Inside(String),
    /// A Go command, whose package is printed as `main` whatever its path.
    Command,
}

/// How well a spelling fits a function, from the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Whole,
    /// Parts that were not printed lie between the scope and the name.
    Nested,
    Tail,
}

impl Spelling {
    pub(crate) fn fit(&self, function: Function<'_>, commands: &Commands<'_>) -> Option<Fit> {
        let before = strip_name(function.qualified(), &self.name)
            .filter(|before| before.is_empty() || before.ends_with(SEPARATORS))?
            .trim_end_matches(SEPARATORS);
        match &self.scope {
            Scope::Any => Some(if before.is_empty() { Fit::Whole } else { Fit::Tail }),
            Scope::Command => commands.contains(before).then_some(Fit::Tail),
            Scope::Inside(scope) => {
                let mut outer = before.match_indices(SEPARATORS).map(|(end, _)| &before[..end]);
                let is_nested = outer.any(|outer| ends_with_name(outer, scope));
                is_nested
                    .then_some(Fit::Nested)
                    .or(ends_with_name(before, scope).then_some(Fit::Tail))
            }
        }
    }
}

/// What a name ends with. A function and every spelling that fits it have the same.
pub(crate) fn last_part(name: &str) -> &str {
    name.rsplit(SEPARATORS).find(|part| !part.is_empty()).unwrap_or(name)
}

/// The Go packages that have a function `main`. They are found on first need.
pub(crate) struct Commands<'g> {
    graph: &'g Graph,
    packages: OnceLock<FxHashSet<&'g str>>,
}

impl<'g> Commands<'g> {
    pub(crate) fn new(graph: &'g Graph) -> Commands<'g> {
        Commands { graph, packages: OnceLock::new() }
    }

    fn contains(&self, package: &str) -> bool {
        let find = || {
            let mains = self.graph.functions().filter(|it| it.short() == "main");
            mains.filter(|it| it.language() == "go").map(Function::package).collect()
        };
        self.packages.get_or_init(find).contains(package)
    }
}
