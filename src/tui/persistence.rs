//! What is kept for each tree between runs: its bookmarks and the last position.
//!
//! Both go by name, so they survive edits. They are the user's data, apart from the cache: bookmarks
//! that cannot be understood are reported and never replaced, nor is a file of another version.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::views::tree::SavedTree;
use crate::query::StableName;
use crate::text;

const VERSION: u32 = 1;
const BOOKMARKS: &str = "bookmarks.json";
const POSITION: &str = "position.json";
/// Room for a million bookmarks.
const MAX_BYTES: u64 = 256 << 20;

pub struct Storage {
    folder: PathBuf,
    /// One for all trees, since two of them may link to one file.
    lock: PathBuf,
    tree: String,
}

/// All that every version has.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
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
        Storage { folder, lock: data_folder.join("lock"), tree: tree.display().to_string() }
    }

    pub fn bookmarks(&self) -> Result<Vec<StableName>> {
        Ok(self.read(BOOKMARKS)?.unwrap_or_default())
    }

    /// Changes the list as it is on disk, where another explorer may have added to it.
    pub fn change_bookmarks(
        &self,
        change: impl FnOnce(&mut Vec<StableName>),
    ) -> Result<Vec<StableName>> {
        let _lock = self.lock();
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
        let bytes = text::read_bytes(&self.folder.join(POSITION), MAX_BYTES).unwrap_or_default();
        if !serde_json::from_slice(&bytes).is_ok_and(|it: Versioned| it.version != VERSION) {
            let _ = self.write(POSITION, saved);
        }
    }

    /// Keeps other explorers waiting until it is dropped. Some file systems have no locks, and a
    /// bookmark is still worth saving there.
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let file = File::options().create(true).append(true).read(true).open(&self.lock)?;
        file.lock().map(|()| file)
    }

    fn read<Content: DeserializeOwned>(&self, name: &str) -> Result<Option<Content>> {
        let path = self.folder.join(name);
        let read = || {
            let bytes = match text::read_bytes(&path, MAX_BYTES) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                bytes => bytes?,
            };
            let version = serde_json::from_slice::<Versioned>(&bytes)?.version;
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
            fs::create_dir_all(&self.folder)?;
            let target = link_target(&path);
            let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
            if let Ok(metadata) = target.metadata() {
                ensure!(metadata.is_file(), "not a regular file");
                file.as_file().set_permissions(metadata.permissions())?;
            }
            let stored = Stored { version: VERSION, tree: self.tree.clone(), content };
            file.write_all(&serde_json::to_vec_pretty(&stored)?)?;
            file.persist(&target)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Where `path` leads through symbolic links, whether or not there is a file there yet.
fn link_target(path: &Path) -> PathBuf {
    /// As many as Linux follows.
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}
