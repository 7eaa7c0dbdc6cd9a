//! `go test`: a package, and a regular expression of test functions. Subtests run with their test.

use super::Arguments;
use crate::query::test_commands::files::relative;
use crate::query::test_commands::selection::{Scope, Selection};
use crate::query::test_commands::suite::Suite;

pub fn arguments(suite: &Suite<'_>, selection: &Selection<'_>) -> Option<Arguments> {
    let names = match &selection.scope {
        Scope::Case(case, None) => vec![regex::escape(suite.graph.function(*case).name())],
        Scope::Case(..) | Scope::Class(_) | Scope::File(_) => Vec::new(),
        Scope::Folder(_) => return None,
    };
    let package = match relative(&selection.project.folder, &selection.folder) {
        here if here == "." => here,
        folder => format!("./{folder}"),
    };
    Some(Arguments { settings: vec![("path", package)], names, ..Arguments::whole(selection) })
}
