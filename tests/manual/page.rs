//! Finds the manual's pages, and splits each into lines of prose and fenced blocks.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Page {
    /// From the root of the repository.
    pub path: PathBuf,
    pub text: String,
}

pub enum Part<'a> {
    Prose(&'a str),
    Fence {
        /// What follows the opening backticks, such as `go cart/cart.go`.
        info: &'a str,
        /// The bytes of the page between the opening line and the closing one.
        body: Range<usize>,
    },
}

impl Page {
    pub fn read(path: impl Into<PathBuf>) -> Page {
        let path = path.into();
        Page { text: fs::read_to_string(Path::new(ROOT).join(&path)).unwrap(), path }
    }

    /// The README and every page under `docs`.
    pub fn all() -> Vec<Page> {
        let docs = files_under(&Path::new(ROOT).join("docs"));
        let paths = docs.iter().filter(|path| is_markdown(path));
        let pages = paths.map(|path| Page::read(Path::new("docs").join(path)));
        pages.chain([Page::read("README.md")]).collect()
    }

    pub fn parts(&self) -> Vec<Part<'_>> {
        let mut lines = self.text.split_inclusive('\n').scan(0, |offset, line| {
            let bytes = *offset..*offset + line.len();
            *offset = bytes.end;
            Some((bytes, line.trim_end()))
        });
        let mut parts = Vec::new();
        while let Some((opening, line)) = lines.next() {
            if !line.starts_with("```") {
                parts.push(Part::Prose(line));
                continue;
            }
            let info = line.trim_start_matches('`');
            let backticks = &line[..line.len() - info.len()];
            let Some((closing, _)) = lines.find(|(_, line)| *line == backticks) else {
                panic!("{}: `{line}` is never closed", self.path.display());
            };
            parts.push(Part::Fence { info, body: opening.end..closing.start });
        }
        parts
    }

    pub fn prose(&self) -> impl Iterator<Item = &str> {
        self.parts().into_iter().filter_map(|part| match part {
            Part::Prose(line) => Some(line),
            Part::Fence { .. } => None,
        })
    }
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

/// Every file below `folder`, sorted, with its path from there.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_path(Path::cmp);
    let paths = walk.build().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    paths.map(|path| path.strip_prefix(folder).unwrap().to_owned()).collect()
}
