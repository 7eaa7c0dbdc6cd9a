//! Each language's Markdown file is both its specification and its tests.
//!
//! A `##` heading starts a case, and each fenced block in it is a file whose path follows the
//! fence's language. After `=>` in a comment, a line lists every edge at that line, `;` between:
//!
//! | Written | Means |
//! | --- | --- |
//! | `pkg.F` | an exact call; an overload adds its parameters, and a variant `[its condition]` |
//! | `~pkg.F` | a likely one |
//! | `?name` | an unresolved one |
//! | `&pkg.F` | a reference |
//! | `pkg.I.M -> pkg.T.M` | dispatch |
//! | `is pkg.F: entry test` | no edge: a function is declared here, with just these tags |
//!
//! An edge that is not listed fails the case too. The target is `linux/amd64`. To run one
//! file, name it: `SPEC=go cargo test --test languages`.

mod edited;
mod mangled;
mod spec;

use std::path::{Path, PathBuf};

fn specifications() -> Vec<PathBuf> {
    let only = std::env::var("SPEC").ok();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/languages");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let specifications: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .filter(|path| only.as_ref().is_none_or(|only| path.file_stem().unwrap() == &**only))
        .collect();
    assert!(!specifications.is_empty());
    specifications
}

#[test]
fn every_language_does_as_its_specification_says() {
    let failures: Vec<String> = specifications().iter().flat_map(|it| spec::failures(it)).collect();
    assert!(failures.is_empty(), "\n{}\n", failures.join("\n\n"));
}

#[test]
fn mangled_source_gives_a_sound_graph() {
    specifications().iter().for_each(|path| mangled::check(path));
}

#[test]
fn edited_source_gives_the_same_graph_with_the_cache_as_without() {
    specifications().iter().for_each(|path| edited::check(path));
}
