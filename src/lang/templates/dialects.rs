//! Which files are templates and where names stand in them, from `assets/conventions/templates.toml`.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex::{Match, Regex};
use serde::Deserialize;

use crate::lang::conventions::FilePatterns;

static DIALECTS: LazyLock<BTreeMap<String, Dialect>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../assets/conventions/templates.toml"))
        .expect("a test parses it")
});

/// The file explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dialect {
    files: FilePatterns,
    pub language: String,
    code: Vec<String>,
    names: Vec<String>,
    #[serde(default)]
    accessors: Vec<String>,
    // Compiled on first use, so that a tree with no templates pays nothing.
    #[serde(skip)]
    regexes: OnceLock<[Regex; 2]>,
}

/// The dialects that the file at `path` may be written in.
pub fn of(path: &str) -> impl Iterator<Item = &'static Dialect> {
    DIALECTS
        .values()
        .filter(move |dialect| dialect.has_extension(path) && dialect.files.matches(path))
}

pub fn is_listed(path: &str) -> bool {
    has_extension(path) && of(path).next().is_some()
}

/// Whether a file called `name` is a template in some folder.
pub fn has_extension(name: &str) -> bool {
    // Every file of a tree is asked about.
    static EXTENSIONS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let patterns = DIALECTS.values().flat_map(|dialect| &dialect.files.written);
        let mut all = Vec::from_iter(patterns.filter_map(|it| extension(it)));
        all.sort_unstable();
        all.dedup();
        all
    });
    extension(name).is_some_and(|it| EXTENSIONS.contains(&it))
}

fn extension(path: &str) -> Option<&str> {
    Some(path.rsplit_once('.')?.1)
}

impl Dialect {
    fn has_extension(&self, path: &str) -> bool {
        self.files.written.iter().any(|pattern| extension(pattern) == extension(path))
    }

    fn regexes(&self) -> &[Regex; 2] {
        self.regexes.get_or_init(|| {
            let any = |patterns: &[String]| Regex::new(&format!("(?s){}", patterns.join("|")));
            [&self.code, &self.names].map(|it| any(it).expect("a test compiles them"))
        })
    }

    /// Each name that a function may have for `text` to use it, with its byte offset.
    pub fn names_in(&self, text: &str) -> Vec<(String, usize)> {
        let ([code, names], mut found) = (self.regexes(), Vec::new());
        for code in captured(code, text) {
            for name in captured(names, code.as_str()) {
                let (at, written) = (code.start() + name.start(), name.as_str());
                found.push((written.to_owned(), at));
                if !code.as_str()[name.end()..].trim_start().starts_with('(') {
                    found.extend(self.accessors.iter().map(|it| (accessor(it, written), at)));
                }
            }
        }
        found
    }
}

/// The group of each match that has one.
fn captured<'t>(regex: &Regex, text: &'t str) -> impl Iterator<Item = Match<'t>> {
    regex.captures_iter(text).filter_map(|groups| groups.iter().skip(1).flatten().next())
}

/// `getTitle` for `get` and `title`.
fn accessor(prefix: &str, property: &str) -> String {
    let mut letters = property.chars();
    let initial = letters.next().into_iter().flat_map(char::to_uppercase);
    prefix.chars().chain(initial).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dialect_is_well_formed() {
        for (name, dialect) in &*DIALECTS {
            assert!(crate::lang::family_of(&dialect.language).is_some(), "{name}");
            assert!(dialect.regexes().iter().all(|it| it.captures_len() > 1), "{name}");
            for pattern in &dialect.files.written {
                assert!(is_listed(&pattern.replace("**", "a").replace('*', "b")), "{pattern}");
            }
        }
    }
}
