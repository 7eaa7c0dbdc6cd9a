//! The files that were shown last. One job reads them and another highlights them, so that text
//! never waits for its colours.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::source::{Highlight, Source};
use crate::tui::jobs::{Job, Jobs};

/// Enough to walk up and down a list of callers without reading a file twice.
const FILES_KEPT: usize = 24;

#[derive(Default)]
pub struct Files {
    /// The newest is first.
    files: VecDeque<File>,
    being_read: Vec<(PathBuf, String)>,
    reading: Job<Vec<File>>,
    being_highlighted: Option<Arc<Source>>,
    highlighting: Job<Option<Highlight>>,
}

pub struct File {
    path: PathBuf,
    /// The text, or why there is none.
    pub source: Result<Arc<Source>, String>,
    pub highlight: Option<Highlight>,
    is_highlighted: bool,
    is_stale: bool,
}

impl Files {
    pub fn get(&self, path: &Path) -> Option<&File> {
        self.files.iter().find(|file| file.path == path)
    }

    pub fn is_reading(&self) -> bool {
        self.reading.is_running()
    }

    /// The files may have changed. Each is shown as it was until it has been read again.
    pub fn expire(&mut self) {
        self.files.iter_mut().for_each(|file| file.is_stale = true);
        self.being_read.clear();
        self.reading.cancel();
    }

    /// Reads what is missing of `wanted`, each a path and a language, and highlights the first.
    pub fn load(&mut self, mut wanted: Vec<(PathBuf, String)>, jobs: &Jobs) {
        if let Some((path, _)) = wanted.first() {
            self.highlight(path, jobs);
        }
        wanted.dedup();
        wanted.retain(|(path, _)| self.get(path).is_none_or(|file| file.is_stale));
        if wanted.is_empty() || wanted == self.being_read {
            return;
        }
        self.being_read = wanted.clone();
        let read = |(path, language): (PathBuf, String)| {
            let source = Source::read(&path, &language).map(Arc::new).map_err(|it| it.to_string());
            File { path, source, highlight: None, is_highlighted: false, is_stale: false }
        };
        self.reading.start(jobs, move |_| Ok(wanted.into_iter().map(read).collect()));
    }

    pub fn poll(&mut self) {
        self.reading.take_answer().into_iter().flatten().for_each(|file| self.keep(file));
        if let Some(highlight) = self.highlighting.take_answer()
            && let Some(source) = self.being_highlighted.take()
            && let Some(file) = self.files.iter_mut().find(|file| file.holds(&source))
        {
            (file.highlight, file.is_highlighted) = (highlight, true);
        }
    }

    /// A file whose text has not changed keeps its colours.
    fn keep(&mut self, file: File) {
        self.being_read.clear();
        let position = self.files.iter().position(|old| old.path == file.path);
        let old = position.and_then(|position| self.files.remove(position));
        let file = old.filter(|old| old.source == file.source).unwrap_or(file);
        self.files.push_front(File { is_stale: false, ..file });
        self.files.truncate(FILES_KEPT);
    }

    fn highlight(&mut self, path: &Path, jobs: &Jobs) {
        let Some(File { source: Ok(source), is_highlighted: false, .. }) = self.get(path) else {
            return;
        };
        if !self.being_highlighted.as_ref().is_some_and(|other| Arc::ptr_eq(other, source)) {
            let source = source.clone();
            self.being_highlighted = Some(source.clone());
            self.highlighting.start(jobs, move |cancel| Ok(Highlight::of(&source, cancel)));
        }
    }
}

impl File {
    fn holds(&self, source: &Arc<Source>) -> bool {
        self.source.as_ref().is_ok_and(|own| Arc::ptr_eq(own, source))
    }
}
