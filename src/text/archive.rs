//! Files inside zip archives, such as a JDK's `src.zip`. The path of one is `ARCHIVE!/ENTRY`.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use zip::ZipArchive;

use super::read::{open_regular, refuse_over};

/// Ten times a JDK's sources.
const MAX_ARCHIVE_BYTES: u64 = 512 << 20;

/// Listing an archive takes far longer than reading an entry, so the latest few stay open.
const MAX_OPEN: usize = 16;

type Archive = ZipArchive<BufReader<File>>;

/// The archive and the entry, if `path` leads into one.
pub fn split(path: &str) -> Option<(&str, &str)> {
    let at = [".zip!/", ".jar!/"].iter().find_map(|mark| path.find(mark))? + ".zip".len();
    Some((&path[..at], &path[at + "!/".len()..]))
}

/// Those of its files that stay inside it.
pub fn names(path: &Path) -> io::Result<Vec<String>> {
    let is_plain = |name: &String| name.split(['/', '\\']).all(|it| !matches!(it, "" | ".."));
    with_open(path, |archive| {
        Ok(archive.file_names().flatten().map(String::from).filter(is_plain).collect())
    })
}

pub(super) fn read(path: &Path, entry: &str, limit: u64) -> io::Result<Vec<u8>> {
    with_open(path, |archive| {
        let entry = archive.by_name(entry)?;
        refuse_over(entry.size(), limit)?;
        let mut bytes = Vec::with_capacity(entry.size() as usize + 1);
        // The size that it states may be false.
        entry.take(limit + 1).read_to_end(&mut bytes)?;
        refuse_over(bytes.len() as u64, limit).map(|()| bytes)
    })
}

fn with_open<T>(path: &Path, work: impl FnOnce(&mut Archive) -> io::Result<T>) -> io::Result<T> {
    static OPEN: Mutex<Vec<((PathBuf, SystemTime), Archive)>> = Mutex::new(Vec::new());
    let metadata = path.metadata()?;
    refuse_over(metadata.len(), MAX_ARCHIVE_BYTES)?;
    let key = (path.to_owned(), metadata.modified()?);
    let mut open = OPEN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let mut archive = match open.iter().position(|it| it.0 == key) {
        Some(place) => open.remove(place).1,
        None => ZipArchive::new(BufReader::new(open_regular(path)?))?,
    };
    let result = work(&mut archive);
    open.insert(0, (key, archive));
    open.truncate(MAX_OPEN);
    result
}
