//! The files that one answer has read lately.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::Source;

/// Answers go file by file, so few are needed again later.
const FILES_KEPT: usize = 64;

#[derive(Default)]
pub struct RecentSources(FxHashMap<PathBuf, Source>);

impl RecentSources {
    /// The file at `path`, without colours. One that cannot be read has no lines.
    pub fn get(&mut self, path: PathBuf, read: impl Fn(&Path) -> io::Result<String>) -> &Source {
        if self.0.len() > FILES_KEPT {
            self.0.clear();
        }
        let read = |path: &PathBuf| Source::new(read(path).unwrap_or_default(), None);
        self.0.entry(path).or_insert_with_key(read)
    }
}
