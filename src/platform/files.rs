//! What each system knows of a file.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use notify::RecursiveMode;
use serde::{Deserialize, Serialize};

/// How to watch a tree. On Linux each folder takes a watch either way, so only those that are not
/// ignored get one. macOS allows a process as few as 21 watches, and on Windows a watched folder
/// keeps those above it from being renamed. Both can watch a whole tree at the cost of one.
pub const WATCH_MODE: RecursiveMode = if cfg!(any(target_os = "macos", windows)) {
    RecursiveMode::Recursive
} else {
    RecursiveMode::NonRecursive
};

/// Differs whenever a file's content may, even after an edit that keeps its size and date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    inode: u64,
    modified: Duration,
    /// When the content or the metadata last changed. No program can set it back.
    changed: Duration,
}

/// The coarsest clock among file systems in use, FAT's.
const CLOCK_TICK: Duration = Duration::from_secs(2);

impl Stamp {
    /// `None` where only the content can tell: the system has no change time, or the file is so new
    /// that it could change again within one tick of the clock.
    pub fn of(path: &Path) -> Option<Stamp> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).ok()?;
        Stamp::read(&path.metadata().ok()?).filter(|stamp| stamp.changed + CLOCK_TICK < now)
    }

    /// The best that the system has, for files that nobody edits by hand.
    pub fn however_new(path: &Path) -> Option<impl std::hash::Hash> {
        let metadata = path.metadata().ok()?;
        Some((Stamp::read(&metadata), metadata.len(), metadata.modified().ok()))
    }

    #[cfg(unix)]
    fn read(metadata: &std::fs::Metadata) -> Option<Stamp> {
        use std::os::unix::fs::MetadataExt;
        Some(Stamp {
            size: metadata.len(),
            inode: metadata.ino(),
            modified: metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default(),
            changed: Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32),
        })
    }

    #[cfg(not(unix))]
    fn read(_: &std::fs::Metadata) -> Option<Stamp> {
        None
    }
}

/// Fills `buffer` from `offset` on. Several threads may do so with one file at once.
pub fn read_exact_at(file: &std::fs::File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset);
    #[cfg(windows)]
    match std::os::windows::fs::FileExt::seek_read(file, buffer, offset)? == buffer.len() {
        true => Ok(()),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The absolute path of something that exists, with links followed.
pub fn absolute(path: &Path) -> io::Result<PathBuf> {
    let path = path.canonicalize()?;
    Ok(path.to_str().and_then(without_verbatim_prefix).map_or(path, PathBuf::from))
}

/// Windows answers `\\?\C:\src` or `\\?\UNC\host\src`, which editors and git do not take.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => rest.contains(':').then(|| rest.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_drives_and_shares_lose_the_verbatim_prefix() {
        let paths = [r"\\?\C:\src", r"\\?\UNC\host\src", r"\\?\Volume{1}\src", "/src"];
        let plain = paths.map(without_verbatim_prefix);
        assert_eq!(plain, [Some(r"C:\src".into()), Some(r"\\host\src".into()), None, None]);
    }
}
