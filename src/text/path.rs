//! Paths as text, with `/` on every system. Nothing here looks at the disk.

use std::path::{Component, Path, is_separator};

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `path` without its last part.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders that hold `path`, from the innermost. The last is the empty one above them all.
pub fn folders_around(path: &str) -> impl Iterator<Item = &str> + Clone {
    path.rmatch_indices('/').map(|(slash, _)| &path[..slash])
}

/// `relative` taken from `folder`, with `.` and `..` worked out.
pub fn join_path(folder: &str, relative: &str) -> String {
    let (drive, relative) = match Path::new(relative).components().next() {
        Some(Component::Prefix(drive)) => relative.split_at(drive.as_os_str().len()),
        _ => ("", relative),
    };
    let mut path = if relative.starts_with(is_separator) { drive } else { folder }.to_owned();
    for part in relative.split(is_separator) {
        match part {
            "" | "." => {}
            ".." => path.truncate(folder_of(&path).len()),
            _ => path.extend(["/", part]),
        }
    }
    path
}

/// How many folders two paths start with alike.
pub fn shared_folders(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).filter(|(a, _)| *a == b'/').count()
}

/// Higher for files that share more folders, and highest for a file and itself.
pub fn nearness(a: &str, b: &str) -> usize {
    shared_folders(a, b) + usize::from(a == b)
}
