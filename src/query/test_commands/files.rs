//! The manifests and test files on disk, each read once.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::text;

pub struct Files<'a> {
    /// The folder that commands are run from.
    pub root: &'a Path,
    /// The top of its git work tree. Nothing above that is part of the project.
    top: &'a Path,
    texts: RefCell<FxHashMap<PathBuf, Option<Rc<str>>>>,
}

impl<'a> Files<'a> {
    pub fn new(root: &'a Path) -> Files<'a> {
        let top = root.ancestors().find(|it| it.join(".git").exists()).unwrap_or(root);
        Files { root, top, texts: RefCell::default() }
    }

    pub fn text(&self, path: &Path) -> Option<Rc<str>> {
        let mut texts = self.texts.borrow_mut();
        let read = || text::read_source(path).ok().map(Rc::from);
        texts.entry(path.to_owned()).or_insert_with(read).clone()
    }

    pub fn holds(&self, path: &Path, wanted: &str) -> bool {
        self.text(path).is_some_and(|text| text.contains(wanted))
    }

    /// Whether the name of something in `folder` ends in `end`.
    pub fn has_name_ending(&self, folder: &Path, end: &str) -> bool {
        let mut entries = folder.read_dir().into_iter().flatten().flatten();
        entries.any(|it| it.file_name().to_string_lossy().ends_with(end))
    }

    /// `folder`, then those above it.
    pub fn folders_up<'p>(&self, folder: &'p Path) -> impl Iterator<Item = &'p Path> {
        folder.ancestors().take_while(|it| it.starts_with(self.top))
    }
}

/// The way from the folder `from` to `to`, with `/`. It is `.` if they are the same.
pub fn relative(from: &Path, to: &Path) -> String {
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(shared).map(|_| "..".into());
    let parts = Vec::from_iter(up.chain(to.iter().skip(shared).map(|it| it.to_string_lossy())));
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

/// [`relative`], such that no program takes it for an option, a file of options or a negation.
pub fn argument(from: &Path, to: &Path) -> String {
    let path = relative(from, to);
    if path.starts_with(['-', '@', '+', '!', ':']) { format!("./{path}") } else { path }
}
