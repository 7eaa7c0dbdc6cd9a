//! The names and patterns that are listed under one key.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::Place;

pub struct Names {
    whole: FxHashSet<String>,
    patterns: GlobSet,
}

impl Names {
    pub fn new(place: Place, listed: Vec<String>) -> Result<Names, globset::Error> {
        let (mut whole, mut patterns) = (FxHashSet::default(), GlobSet::builder());
        for name in listed {
            let pattern = match place {
                Place::File => format!("**/{name}"),
                // The phrase, with no letter on either side.
                Place::Comment => format!("*[!a-z]{name}{{,[!a-z]*}}"),
                _ if name.contains(['*', '?', '[', '{']) => name,
                _ => {
                    whole.insert(name);
                    continue;
                }
            };
            let glob = GlobBuilder::new(&pattern)
                .literal_separator(place == Place::File)
                .case_insensitive(place == Place::Comment)
                .empty_alternates(true)
                .build()?;
            patterns.add(glob);
        }
        Ok(Names { whole, patterns: patterns.build()? })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.whole.contains(name) || !self.patterns.is_empty() && self.patterns.is_match(name)
    }
}

/// A list in a built-in table that is matched as those at [`Place::File`] are. It is compiled on
/// first use.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct FilePatterns {
    pub written: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Names>,
}

impl FilePatterns {
    pub fn matches(&self, path: &str) -> bool {
        let compile =
            || Names::new(Place::File, self.written.clone()).expect("the tests use each table");
        self.compiled.get_or_init(compile).contains(path)
    }
}
