//! Keeps the cache under its size by dropping the trees that were used longest ago.

use std::fs::{self, DirEntry, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Room for several trees the size of Linux.
pub const MAX_CACHE_BYTES: u64 = 4 << 30;

/// A draft this old was left by a run that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

pub fn mark_used(file: &Path) {
    _ = File::options()
        .write(true)
        .open(file)
        .and_then(|file| file.set_modified(SystemTime::now()));
}

/// Removes folders of `parent` until all fit in `limit`. The `current` one stays, whatever its size.
pub fn make_room(parent: &Path, current: Option<&Path>, limit: u64) {
    let is_ours = |entry: &DirEntry| {
        entry
            .file_name()
            .to_str()
            .is_some_and(|it| it.len() == 16 && u64::from_str_radix(it, 16).is_ok())
    };
    let folders = entries(parent).filter(is_ours);
    let mut trees: Vec<Usage> = folders.map(|entry| tidy_and_measure(entry.path())).collect();
    trees.sort_by_key(|tree| std::cmp::Reverse((Some(&*tree.folder) == current, tree.last_used)));
    let mut total = 0;
    for tree in trees {
        total += tree.bytes;
        if total > limit && Some(&*tree.folder) != current {
            _ = fs::remove_dir_all(tree.folder);
        }
    }
}

struct Usage {
    folder: PathBuf,
    bytes: u64,
    last_used: SystemTime,
}

fn tidy_and_measure(folder: PathBuf) -> Usage {
    let (mut bytes, mut last_used) = (0, SystemTime::UNIX_EPOCH);
    for entry in entries(&folder) {
        let Ok((length, modified)) = entry.metadata().and_then(|it| Ok((it.len(), it.modified()?)))
        else {
            continue;
        };
        let is_draft = entry.file_name().to_string_lossy().starts_with(".tmp");
        if is_draft && modified.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
            _ = fs::remove_file(entry.path());
        } else {
            (bytes, last_used) = (bytes + length, last_used.max(modified));
        }
    }
    Usage { folder, bytes, last_used }
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_trees_used_longest_ago_go_first_and_strangers_stay() {
        let cache = tempfile::tempdir().unwrap();
        let names = ["000000000000000a", "000000000000000b", "000000000000000c", "not ours"];
        for (age, name) in [30, 20, 10, 40].into_iter().zip(names) {
            fs::create_dir(cache.path().join(name)).unwrap();
            let file = File::create(cache.path().join(name).join("graph")).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        make_room(cache.path(), Some(&cache.path().join(names[0])), 250);
        assert_eq!(names.map(|name| cache.path().join(name).exists()), [true, false, true, true]);
    }
}
