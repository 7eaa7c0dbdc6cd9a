//! The text of the files that are open in an editor, which stands in for what is on disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use rustc_hash::FxHashMap;

use crate::text;

type Texts = FxHashMap<PathBuf, Arc<str>>;

/// By absolute path. Clones share the texts.
#[derive(Clone, Debug, Default)]
pub struct Unsaved(Arc<RwLock<Texts>>);

impl Unsaved {
    /// With `None`, the file on disk counts again. The next refresh of `path` sees the change.
    pub fn set(&self, path: PathBuf, text: Option<String>) {
        let mut texts = self.0.write().unwrap_or_else(PoisonError::into_inner);
        match text {
            Some(text) => texts.insert(path, text.into()),
            None => texts.remove(&path),
        };
    }

    pub fn has(&self, path: &Path) -> bool {
        self.texts().contains_key(path)
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.texts().keys().cloned().collect()
    }

    /// As [`text::read_source`], but from the editor if it has the file.
    pub fn read_source(&self, path: &Path) -> io::Result<String> {
        let unsaved = self.texts().get(path).cloned();
        unsaved.map_or_else(|| text::read_source(path), |it| text::source_from(it.as_bytes()))
    }

    fn texts(&self) -> RwLockReadGuard<'_, Texts> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}
