//! Finds which files may have changed on disk. It reads none of them.

use std::path::{Path, PathBuf};

use super::walk::{Entry, Surroundings, Tree};
use super::{State, Unsaved};
use crate::platform::files::with_slashes;
use crate::{formats, lang};

/// Where to look for changes.
pub enum Scope {
    Everything,
    /// Nothing has changed but at these absolute paths.
    Paths(Vec<PathBuf>),
}

#[derive(Default)]
pub struct FileChanges {
    /// The files that are new or may have been edited, in order of path.
    pub touched: Vec<Entry>,
    /// The indices of the files that are gone, in order.
    pub removed: Vec<usize>,
    /// `None` if they were not looked at.
    pub surroundings: Option<Surroundings>,
}

impl State {
    pub(super) fn index_of(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub(super) fn has_file_at(&self, absolute: &Path) -> bool {
        let path = absolute.strip_prefix(&self.surroundings.root);
        path.is_ok_and(|it| self.index_of(&with_slashes(it)).is_some())
    }

    /// How `tree` differs from what is known.
    pub(super) fn changes_to(&self, tree: Tree) -> FileChanges {
        let mut changes =
            FileChanges { surroundings: Some(tree.surroundings), ..FileChanges::default() };
        let mut known = self.files.iter().enumerate().peekable();
        for entry in tree.files {
            while let Some((place, _)) = known.next_if(|(_, file)| file.path < entry.path) {
                changes.removed.push(place);
            }
            let stamp =
                known.next_if(|(_, file)| file.path == entry.path).and_then(|it| it.1.stamp);
            if stamp.is_none() || stamp != entry.stamp {
                changes.touched.push(entry);
            }
        }
        changes.removed.extend(known.map(|(place, _)| place));
        changes
    }

    /// The changes at `paths`, if they are all edits of known files or of no concern. Anything else
    /// takes a walk, which alone knows what is ignored.
    pub(super) fn edits_at(&self, paths: &[PathBuf], unsaved: &Unsaved) -> Option<FileChanges> {
        let root = &self.surroundings.root;
        let mut touched = Vec::new();
        for absolute in paths {
            let exists = absolute.is_file() || unsaved.has(absolute);
            let path = with_slashes(absolute.strip_prefix(root).unwrap_or(absolute));
            match self.index_of(&path) {
                Some(_) if exists && !absolute.is_symlink() && !lang::is_manifest(&path) => {
                    touched.push(Entry::again(root, &path));
                }
                None if !self.may_matter(absolute, exists) => {}
                _ => return None,
            }
        }
        touched.sort_by(|a, b| a.path.cmp(&b.path));
        touched.dedup_by(|a, b| a.path == b.path);
        Some(FileChanges { touched, ..FileChanges::default() })
    }

    /// Whether a walk could find something else at `path`, which is no known file. Editors make and
    /// remove files of their own as they save.
    fn may_matter(&self, path: &Path, exists: bool) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_source =
            lang::language_of(&with_slashes(path)).is_some() || formats::is_embedded(&name);
        // The folders above the root are watched too, for their manifests.
        let is_in_tree = path.starts_with(&self.surroundings.root);
        matches!(&*name, ".gitignore" | ".ignore" | ".git")
            || lang::is_manifest(&name)
            || is_in_tree && lang::unsupported_language(&name).is_some()
            || is_in_tree && path.is_dir()
            || self.dependencies.rest_on(path)
            || self.surroundings.sought.iter().any(|sought| sought == path)
            || is_in_tree && is_source && exists
            || self.surroundings.folders.iter().any(|folder| folder.as_os_str() == path.as_os_str())
    }
}
