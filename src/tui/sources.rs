//! The files that were shown last. They are read on one worker and coloured on another, so that
//! text never waits for its colours.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::workers::{Lane, Workers};
use crate::source::{Highlight, Source};

/// Enough to walk up and down a list of callers without reading a file twice.
const FILES_KEPT: usize = 24;

#[derive(Default)]
pub struct Sources {
    /// The newest is first.
    files: VecDeque<File>,
    being_read: Vec<(PathBuf, String)>,
    being_coloured: Option<Arc<Source>>,
}

pub struct File {
    path: PathBuf,
    /// The text, or why there is none.
    pub source: Result<Arc<Source>, String>,
    pub highlight: Option<Highlight>,
    is_coloured: bool,
    is_stale: bool,
}

impl Sources {
    pub fn get(&self, path: &Path) -> Option<&File> {
        self.files.iter().find(|file| file.path == path)
    }

    /// The files may have changed. Each is shown as it was until it has been read again.
    pub fn expire(&mut self) {
        self.files.iter_mut().for_each(|file| file.is_stale = true);
        self.being_read.clear();
    }

    /// Reads what is missing of `wanted`, each a path and a language, and colours the first.
    pub fn want(&mut self, mut wanted: Vec<(PathBuf, String)>, workers: &mut Workers) {
        if let Some((path, _)) = wanted.first() {
            self.colour(path, workers);
        }
        wanted.dedup();
        wanted.retain(|(path, _)| self.get(path).is_none_or(|file| file.is_stale));
        if wanted.is_empty() || wanted == self.being_read {
            return;
        }
        self.being_read = wanted.clone();
        let read = |(path, language): (PathBuf, String)| {
            let source = Source::read(&path, &language).map(Arc::new).map_err(|it| it.to_string());
            File { path, source, highlight: None, is_coloured: false, is_stale: false }
        };
        workers.run(
            Lane::Source,
            move || wanted.into_iter().map(read).collect::<Vec<_>>(),
            |app, files| files.into_iter().for_each(|file| app.sources.keep(file)),
        );
    }

    fn keep(&mut self, file: File) {
        self.being_read.clear();
        let position = self.files.iter().position(|old| old.path == file.path);
        let old = position.and_then(|position| self.files.remove(position));
        let file = old.filter(|old| old.source == file.source).unwrap_or(file);
        self.files.push_front(File { is_stale: false, ..file });
        self.files.truncate(FILES_KEPT);
    }

    fn colour(&mut self, path: &Path, workers: &mut Workers) {
        let Some(File { source: Ok(source), is_coloured: false, .. }) = self.get(path) else {
            return;
        };
        if self.being_coloured.as_ref().is_some_and(|other| Arc::ptr_eq(other, source)) {
            return;
        }
        let source = source.clone();
        self.being_coloured = Some(source.clone());
        workers.run_cancellable(
            Lane::Highlight,
            move |is_cancelled| Highlight::of(&source, is_cancelled),
            |app, highlight| app.sources.keep_colours(highlight),
        );
    }

    fn keep_colours(&mut self, highlight: Option<Highlight>) {
        let Some(source) = self.being_coloured.take() else { return };
        let is_coloured =
            |file: &File| file.source.as_ref().is_ok_and(|it| Arc::ptr_eq(it, &source));
        if let Some(file) = self.files.iter_mut().find(|file| is_coloured(file)) {
            (file.highlight, file.is_coloured) = (highlight, true);
        }
    }
}
