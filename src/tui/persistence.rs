//! What is kept for each tree between runs: its bookmarks and the last position.
//!
//! Both go by name, so they survive edits. They are the user's data, apart from the cache: a file
//! that cannot be understood is reported and never replaced.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::views::tree::SavedTree;
use crate::query::StableName;

const VERSION: u32 = 1;
const BOOKMARKS: &str = "bookmarks.json";
const POSITION: &str = "position.json";

pub struct Storage {
    folder: PathBuf,
    tree: String,
}

#[derive(Serialize, Deserialize)]
struct Stored<Content> {
    version: u32,
    /// For a person who looks through the folder.
    tree: String,
    content: Content,
}

impl Storage {
    pub fn new(data_folder: &Path, tree: &Path) -> Storage {
        let tree = crate::platform::files::absolute(tree).unwrap_or_else(|_| tree.to_owned());
        let hash = xxh3_64(tree.as_os_str().as_encoded_bytes());
        let folder = data_folder.join("trees").join(format!("{hash:016x}"));
        Storage { folder, tree: tree.display().to_string() }
    }

    pub fn bookmarks(&self) -> Result<Vec<StableName>> {
        Ok(self.read(BOOKMARKS)?.unwrap_or_default())
    }

    /// Changes the list as it is on disk, where another explorer may have added to it.
    pub fn change_bookmarks(
        &self,
        change: impl FnOnce(&mut Vec<StableName>),
    ) -> Result<Vec<StableName>> {
        let mut bookmarks = self.bookmarks()?;
        change(&mut bookmarks);
        self.write(BOOKMARKS, &bookmarks)?;
        Ok(bookmarks)
    }

    /// Losing a position is not worth a message.
    pub fn position(&self) -> Option<SavedTree> {
        self.read(POSITION).ok()?
    }

    pub fn save_position(&self, saved: &SavedTree) {
        let _ = self.write(POSITION, saved);
    }

    fn read<Content: DeserializeOwned>(&self, name: &str) -> Result<Option<Content>> {
        let path = self.folder.join(name);
        let read = || {
            let bytes = match std::fs::read(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                bytes => bytes?,
            };
            let version = serde_json::from_slice::<Stored<IgnoredAny>>(&bytes)?.version;
            ensure!(
                version == VERSION,
                "it has version {version}, and this callscope reads {VERSION}"
            );
            Ok(Some(serde_json::from_slice::<Stored<Content>>(&bytes)?.content))
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    fn write(&self, name: &str, content: &impl Serialize) -> Result<()> {
        let path = self.folder.join(name);
        let write = || -> Result<()> {
            std::fs::create_dir_all(&self.folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            let stored = Stored { version: VERSION, tree: self.tree.clone(), content };
            file.write_all(&serde_json::to_vec_pretty(&stored)?)?;
            file.persist(&path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
