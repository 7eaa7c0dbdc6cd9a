//! The tree as a file system for the resolver to search, since a layout does no I/O.
//!
//! It has the sources without their text, the manifests, and the links in `node_modules` that a
//! package manager would make to the tree's own packages.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct VirtualFiles(Arc<FxHashMap<PathBuf, Entry>>);

#[derive(Clone)]
enum Entry {
    Folder,
    File(String),
    Link(PathBuf),
}

impl VirtualFiles {
    /// A file in a linked folder is put where the link leads, unless one is there.
    pub fn add_file(&mut self, path: &str, text: String) {
        self.add(self.real_path(path.as_ref()), Entry::File(text));
    }

    /// The first link at a path stays.
    pub fn add_link(&mut self, path: &str, folder: &str) {
        self.add(path.into(), Entry::Link(folder.into()));
    }

    fn add(&mut self, path: PathBuf, entry: Entry) {
        let entries = Arc::make_mut(&mut self.0);
        for folder in path.ancestors().skip(1) {
            if entries.contains_key(folder) {
                break;
            }
            entries.insert(folder.to_owned(), Entry::Folder);
        }
        entries.entry(path).or_insert(entry);
    }

    pub fn has_file(&self, path: &str) -> bool {
        matches!(self.0.get(Path::new(path)), Some(Entry::File(_)))
    }

    pub fn has_folder(&self, path: &str) -> bool {
        matches!(self.0.get(Path::new(path)), Some(Entry::Folder))
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let (mut real, mut is_installed) = (PathBuf::new(), false);
        for part in path {
            real.push(part);
            if is_installed && let Some(Entry::Link(folder)) = self.0.get(&real) {
                real.clone_from(folder);
            }
            is_installed |= part == "node_modules";
        }
        real
    }

    /// What is at `path`, with links followed.
    fn target(&self, path: &Path) -> io::Result<&Entry> {
        self.0.get(&self.real_path(path)).ok_or_else(|| ErrorKind::NotFound.into())
    }

    fn link(&self, path: &Path) -> Option<&PathBuf> {
        match self.0.get(&self.real_path(path.parent()?).join(path.file_name()?))? {
            Entry::Link(folder) => Some(folder),
            _ => None,
        }
    }
}

impl FileSystem for VirtualFiles {
    fn new() -> VirtualFiles {
        VirtualFiles::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        match self.target(path)? {
            Entry::File(text) => Ok(text.clone()),
            _ => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_file = matches!(self.target(path)?, Entry::File(_));
        Ok(FileMetadata::new(is_file, !is_file, false))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        match self.link(path) {
            Some(_) => Ok(FileMetadata::new(false, false, true)),
            None => self.metadata(path),
        }
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        self.link(path).cloned().ok_or_else(|| io::Error::from(ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.target(path).map(|_| self.real_path(path))
    }
}
