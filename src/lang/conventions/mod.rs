//! What the names of libraries and frameworks mean, read from `assets/conventions/`.
//!
//! Each file there has a table for each library. A key joins a [`Place`] to a [`Role`], as in
//! `annotation.test-case = ["Test"]`. A name matches whole, and a pattern must be written as one.

mod keys;
mod names;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::{Result, ensure};
pub use keys::{Place, Role};
pub use names::FilePatterns;
use names::Names;
use rustc_hash::FxHashMap;

pub static COMMON: Conventions =
    Conventions::new(include_str!("../../../assets/conventions/common.toml"));
pub static C: Conventions = Conventions::new(include_str!("../../../assets/conventions/c.toml"));
pub static CSHARP: Conventions =
    Conventions::new(include_str!("../../../assets/conventions/csharp.toml"));
pub static GO: Conventions = Conventions::new(include_str!("../../../assets/conventions/go.toml"));
pub static JAVASCRIPT: Conventions =
    Conventions::new(include_str!("../../../assets/conventions/javascript.toml"));
pub static JVM: Conventions =
    Conventions::new(include_str!("../../../assets/conventions/jvm.toml"));
pub static PYTHON: Conventions =
    Conventions::new(include_str!("../../../assets/conventions/python.toml"));
pub static RUST: Conventions =
    Conventions::new(include_str!("../../../assets/conventions/rust.toml"));

/// One file of conventions. It is parsed when first asked, so a run that reads no source in its
/// language pays nothing for it.
pub struct Conventions {
    toml: &'static str,
    names: OnceLock<NamesByKey>,
}

type NamesByKey = FxHashMap<(Place, Role), Names>;

/// One table of a file, as it is written.
type Library = BTreeMap<Place, BTreeMap<Role, Vec<String>>>;

impl Conventions {
    const fn new(toml: &'static str) -> Conventions {
        Conventions { toml, names: OnceLock::new() }
    }

    /// Whether some library gives `role` to `name` where it stands at `place`.
    pub fn has(&self, place: Place, role: Role, name: &str) -> bool {
        debug_assert!(role.places().contains(&place), "no file can hold {place:?}.{role:?}");
        let names = self.names.get_or_init(|| parse(self.toml).expect("a test parses each file"));
        names.get(&(place, role)).is_some_and(|names| names.contains(name))
    }
}

fn parse(toml: &str) -> Result<NamesByKey> {
    let mut merged: BTreeMap<(Place, Role), Vec<String>> = BTreeMap::new();
    for (library, places) in toml::from_str::<BTreeMap<String, Library>>(toml)? {
        for (place, roles) in places {
            for (role, names) in roles {
                ensure!(role.places().contains(&place), "{library}: no {place:?} can be {role:?}");
                merged.entry((place, role)).or_default().extend(names);
            }
        }
    }
    merged.into_iter().map(|(key, names)| Ok((key, Names::new(key.0, names)?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_parses() {
        for conventions in [&COMMON, &C, &CSHARP, &GO, &JAVASCRIPT, &JVM, &PYTHON, &RUST] {
            parse(conventions.toml).unwrap();
        }
    }

    #[test]
    fn unknown_keys_and_broken_patterns_are_refused() {
        let mistakes =
            ["files.test = []", "file.tests = []", "file.wrapper = []", "file.test = ['[']"];
        for mistake in mistakes {
            assert!(parse(&format!("[library]\n{mistake}")).is_err(), "{mistake}");
        }
    }

    #[test]
    fn a_file_is_matched_by_its_name_in_any_folder() {
        let is_test = |path| PYTHON.has(Place::File, Role::Test, path);
        assert!(is_test("conftest.py") && is_test("a/b/test_c.py"));
        assert!(!is_test("myconftest.py") && !is_test("test_data/c.py"));
    }

    #[test]
    fn a_comment_is_matched_by_whole_words() {
        let is_notice = |comment| COMMON.has(Place::Comment, Role::Generated, comment);
        assert!(is_notice("// Made by a/b. DO NOT EDIT.") && is_notice("#@generated"));
        assert!(!is_notice("// Do not editorialise") && !is_notice("# The Makefile is generated"));
    }
}
