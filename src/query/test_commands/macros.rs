//! Macros that declare test cases. The graph has such a case once, inside the macro, but it runs
//! under other names wherever the macro is used.
//!
//! ```text
//! macro_rules! parses { ($name:ident, $text:expr) => { #[test] fn $name() { parse($text); } } }
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::suite::Suite;
use crate::graph::{Direction, FileId, Function, FunctionId, Tags};

/// For each such macro, and each case in it, the files that use the macro.
pub type MacroUsers = FxHashMap<FunctionId, BTreeSet<FileId>>;

pub fn users(suite: &Suite<'_>) -> MacroUsers {
    let mut users = MacroUsers::default();
    for definition in suite.graph.functions().filter(|it| it.is(Tags::MACRO)) {
        let Some(file) = definition.file() else { continue };
        let is_inside = |case: &Function<'_>| {
            definition.spans(case.lines().0) && case.qualified().starts_with(definition.qualified())
        };
        let cases = Vec::from_iter(suite.cases_in(file).filter(is_inside).map(|it| it.id));
        if !cases.is_empty() {
            let files = files_that_use(suite, definition);
            users.extend(cases.into_iter().chain([definition.id]).map(|it| (it, files.clone())));
        }
    }
    users
}

/// Directly or through other macros. The text is searched, since `cases! { … }` is no call.
fn files_that_use(suite: &Suite<'_>, definition: Function<'_>) -> BTreeSet<FileId> {
    let graph = suite.graph;
    let (mut macros, mut pending) = (BTreeSet::new(), vec![definition.id]);
    while let Some(next) = pending.pop() {
        if macros.insert(next) {
            let callers = graph.edges(next, Direction::Callers).map(|edge| edge.caller);
            pending.extend(callers.filter(|&it| graph.function(it).is(Tags::MACRO)));
        }
    }
    let macros = Vec::from_iter(macros.into_iter().map(|it| graph.function(it)));
    let is_user = |&file: &FileId| {
        let text = suite.files.text(&graph.absolute_path(file)).unwrap_or_default();
        (1..).zip(text.lines()).any(|(number, line)| {
            macros.iter().any(|it| invokes(line, it.name()))
                && !macros.iter().any(|it| it.file() == Some(file) && it.spans(number))
        })
    };
    let files = graph.files().filter(|&it| graph.file_language(it) == definition.language());
    files.filter(is_user).collect()
}

fn invokes(line: &str, name: &str) -> bool {
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
    let mut before_marks = line.match_indices('!').map(|(at, _)| &line[..at]);
    before_marks.any(|it| it.strip_suffix(name).is_some_and(|it| !it.ends_with(is_in_word)))
}
