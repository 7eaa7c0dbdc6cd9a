//! Reads the project files that the walk does not meet: those above the root, those that are hidden
//! or ignored, and those that another one names.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::walk::Surroundings;
use crate::graph::Skipped;
use crate::lang::{self, FAMILIES};
use crate::platform::files::with_slashes;
use crate::semantics::Manifest;
use crate::text;

pub fn read(path: &Path) -> io::Result<Manifest> {
    Ok(Manifest { path: with_slashes(path), text: text::read_source(path)? })
}

impl Surroundings {
    /// Sets the manifests to those that the walk of `path` has `met`, and the rest.
    pub fn complete_manifests(&mut self, path: &Path, mut met: Vec<Manifest>) {
        // Module names come from manifests above too, and for one file, from those beside it.
        for folder in path.ancestors().skip(1) {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let paths = entries.filter(|it| it.file_name().to_str().is_some_and(lang::is_manifest));
            met.extend(paths.filter_map(|entry| read(&entry.path()).ok()));
        }
        let unlisted = FAMILIES.iter().flat_map(|family| family.manifests.unlisted);
        let mut wanted = Vec::from_iter(unlisted.flat_map(|it| expand(&self.root, it)));
        wanted.extend(met.iter().flat_map(named_by));
        let mut seen: FxHashSet<PathBuf> = met.iter().map(|it| PathBuf::from(&it.path)).collect();
        while let Some(path) = wanted.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            if let Some(manifest) = self.read_if_present(&path) {
                wanted.extend(named_by(&manifest));
                met.push(manifest);
            }
            self.sought.push(path);
        }
        met.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        self.manifests = met.into();
        self.skipped.sort();
        self.skipped.dedup();
    }

    fn read_if_present(&mut self, path: &Path) -> Option<Manifest> {
        if !path.exists() || path.is_dir() {
            return None;
        }
        self.folders.extend(path.parent().map(PathBuf::from));
        let skip = |error: &io::Error| {
            let path = with_slashes(path.strip_prefix(&self.root).unwrap_or(path));
            self.skipped.push(Skipped { path, cause: error.to_string() });
        };
        read(path).inspect_err(skip).ok()
    }
}

fn named_by(manifest: &Manifest) -> impl Iterator<Item = PathBuf> {
    FAMILIES.iter().flat_map(|family| (family.manifests.follow)(manifest)).map(PathBuf::from)
}

/// The paths from `root` that `pattern` could stand for.
fn expand(root: &Path, pattern: &str) -> Vec<PathBuf> {
    pattern.split('/').fold(vec![root.to_owned()], |folders, part| {
        if !part.contains('*') {
            return folders.iter().map(|folder| folder.join(part)).collect();
        }
        let entries = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let matches = |name: &str| lang::matches_name(part, name);
        entries
            .filter(|it| it.file_name().to_str().is_some_and(matches))
            .map(|it| it.path())
            .collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_part_of_one_folders_name() {
        let root = tempfile::tempdir().unwrap();
        for folder in ["out-debug", "out-debug/deep", "src"] {
            std::fs::create_dir(root.path().join(folder)).unwrap();
        }
        assert_eq!(expand(root.path(), "out*/db.json"), [root.path().join("out-debug/db.json")]);
        assert_eq!(expand(root.path(), ".settings"), [root.path().join(".settings")]);
    }
}
