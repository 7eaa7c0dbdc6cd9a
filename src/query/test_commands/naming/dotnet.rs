//! `dotnet test`: a project's folder, and a filter on the whole names of its tests.

use std::collections::BTreeSet;

use super::Arguments;
use crate::query::test_commands::classes::Class;
use crate::query::test_commands::selection::{Scope, Selection};
use crate::query::test_commands::suite::Suite;

/// `FullyQualifiedName~Shop.CartTests.Adds`. The `~` takes in the rows of a parametrised test.
pub fn arguments<'g>(suite: &Suite<'g>, selection: &Selection<'g>) -> Option<Arguments> {
    let filter = |it: Class<'_>| {
        format!("FullyQualifiedName~{}{}", it.package_prefix(), it.short.replace('.', "+"))
    };
    let has_cases = |class: Class<'_>| suite.cases_in(class.file).next().is_some();
    let names = match selection.scope {
        Scope::Case(case, class) => {
            vec![format!("{}.{}", filter(class?), suite.graph.function(case).name())]
        }
        // A class with no tests may be a fixture, which serves any of them.
        Scope::Class(class) => vec![Some(class).filter(|&it| has_cases(it)).map(filter)?],
        Scope::File(file) => {
            let classes = suite.cases_in(file).filter_map(Class::of);
            let filters =
                BTreeSet::from_iter(classes.flat_map(|it| suite.classes.family(it)).map(filter));
            Some(Vec::from_iter(filters)).filter(|it| !it.is_empty())?
        }
        Scope::Folder(_) => Vec::new(),
    };
    Some(Arguments { names, ..Arguments::whole(selection) })
}
