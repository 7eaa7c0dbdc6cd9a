//! Between the editor's URIs and the tree's paths, and the text that the editor has open.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use url::Url;

use super::columns::Columns;
use crate::graph::{FileId, Graph};
use crate::platform::files::{absolute, with_slashes};
use crate::workspace::Unsaved;

pub struct Documents {
    /// The root as the editor spells it, which may be through a symbolic link.
    editors_root: PathBuf,
    root: PathBuf,
    pub columns: Columns,
    pub unsaved: Unsaved,
    /// The graph hears of these at the next request, so typing alone costs nothing.
    edited: Vec<PathBuf>,
}

impl Documents {
    pub fn new(editors_root: PathBuf, columns: Columns, unsaved: Unsaved) -> Result<Documents> {
        let root = absolute(&editors_root)
            .with_context(|| format!("cannot open {}", editors_root.display()))?;
        Ok(Documents { editors_root, root, columns, unsaved, edited: Vec::new() })
    }

    /// `None` for the text says that the editor has closed the file. One outside the tree is ignored.
    pub fn set(&mut self, uri: &Url, text: Option<String>) {
        let Some(path) = self.path_in_tree(uri).map(|it| self.root.join(it)) else { return };
        self.unsaved.set(path.clone(), text);
        if !self.edited.contains(&path) {
            self.edited.push(path);
        }
    }

    pub fn take_edited(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.edited)
    }

    /// No other way leads from a URI to a file, so a request can have no other file read.
    pub fn file(&self, graph: &Graph, uri: &Url) -> Option<FileId> {
        let path = with_slashes(&self.path_in_tree(uri)?);
        graph.files().find(|&file| graph.path(file) == path)
    }

    pub fn uri(&self, absolute: &Path) -> Option<Url> {
        let in_tree = absolute.strip_prefix(&self.root).map(|it| self.editors_root.join(it));
        Url::from_file_path(in_tree.as_deref().unwrap_or(absolute)).ok()
    }

    fn path_in_tree(&self, uri: &Url) -> Option<PathBuf> {
        let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok())??;
        let rest = path.strip_prefix(&self.editors_root).or(path.strip_prefix(&self.root)).ok()?;
        rest.iter().all(|part| part != "..").then(|| rest.to_owned())
    }
}
