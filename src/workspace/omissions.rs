//! Says why a file was not read, or why a tree has none to read.

use std::path::Path;

use super::walk::{Surroundings, first_source_file};
use super::{Options, ignore_rules};
use crate::graph::{Graph, Skipped};
use crate::lang;

pub fn why_empty(path: &Path, root: &Path, tree: &Surroundings, options: &Options) -> String {
    let given = options.path.display();
    if let Some(rule) = rule_that_hides_all(path, root, options) {
        return format!("every source file in {given} is ignored, by {rule}; try --no-ignore");
    }
    if let Some(Skipped { path, cause }) = tree.skipped.first() {
        return format!("nothing to read in {given}: {path}: {cause}");
    }
    if !options.languages.is_empty() || !options.excludes.is_empty() {
        return format!("no source files are left in {given}; try without --lang and the excludes");
    }
    let found: Vec<&str> = tree.unsupported.keys().copied().collect();
    let found =
        if found.is_empty() { String::new() } else { format!(" (only {})", found.join(", ")) };
    format!(
        "no supported source in {given}{found}; callscope reads {}, so try another folder",
        language_names()
    )
}

pub fn language_names() -> String {
    let mut names: Vec<&str> = lang::languages().map(|language| language.name).collect();
    names.dedup();
    names.join(", ")
}

/// The ignore rule that hides the first source file in `path`.
fn rule_that_hides_all(path: &Path, root: &Path, options: &Options) -> Option<String> {
    let first = (!options.no_ignore).then(|| first_source_file(path, root, options))??;
    ignore_rules::hiding_rule(root, &root.join(first))
}

/// Why the file at `path` from the graph's root gave no functions, or not all of them. `None` if it
/// was read whole, or there is no such file.
pub fn why_not_read(graph: &Graph, path: &str) -> Option<String> {
    if let Some(skipped) = graph.report().skipped.iter().find(|skipped| skipped.path == path) {
        return Some(skipped.cause.clone());
    }
    let absolute = graph.root().join(path);
    // What lies outside the tree is not looked at.
    let is_inside = absolute.starts_with(graph.root()) && !absolute.iter().any(|it| it == "..");
    if !is_inside || !absolute.is_file() || graph.files().any(|file| graph.path(file) == path) {
        return None;
    }
    Some(if lang::language_of(path).is_none() {
        format!(
            "callscope does not read {}",
            lang::unsupported_language(path).unwrap_or("such files")
        )
    } else if let Some(rule) = ignore_rules::hiding_rule(graph.root(), &absolute) {
        format!("it is ignored, by {rule}; try --no-ignore")
    } else if path.split('/').any(|part| part.starts_with('.')) {
        "it is hidden; give it or its folder as PATH".to_owned()
    } else if lang::is_markup(path) {
        "it is no template that uses the tree's code".to_owned()
    } else {
        "it is left out by PATH, --lang or the excludes".to_owned()
    })
}
