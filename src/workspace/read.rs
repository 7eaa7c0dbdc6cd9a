//! One file's bytes to what the index keeps of it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::facts::FileFacts;
use crate::lang::{self, File};
use crate::{formats, text};

#[derive(Serialize, Deserialize)]
pub enum Content {
    Source(FileFacts),
    Graph(formats::Unit),
    /// Its name is that of a graph file, but it holds something else.
    Other,
    /// With the cause.
    Skipped(String),
}

impl Content {
    pub fn facts(&self) -> Option<&FileFacts> {
        match self {
            Content::Source(facts) => Some(facts),
            _ => None,
        }
    }
}

/// A file that has been read, but not parsed.
pub struct Unparsed<'a> {
    root: &'a Path,
    path: &'a str,
    /// `None` for a graph file, which its reader opens.
    text: Option<Result<String, String>>,
}

impl<'a> Unparsed<'a> {
    pub fn read(root: &'a Path, path: &'a str) -> Unparsed<'a> {
        let read = |_| text::read_source(&root.join(path)).map_err(|error| error.to_string());
        Unparsed { root, path, text: lang::language_of(path).map(read) }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.text, Some(Err(_)))
    }

    /// Equal for equal content.
    pub fn digest(&self) -> u64 {
        match &self.text {
            Some(Ok(text)) => xxh3_64(text.as_bytes()),
            Some(Err(cause)) => !xxh3_64(cause.as_bytes()),
            None => digest_of_file(&self.root.join(self.path)).unwrap_or_default(),
        }
    }

    pub fn parse(self) -> Content {
        let Unparsed { root, path, text } = self;
        let content = match text.zip(lang::language_of(path)) {
            Some((text, language)) => text.and_then(|text| {
                language.facts(File { path, text: &text, is_library: false }).map(Content::Source)
            }),
            None => formats::read_embedded(&root.join(path))
                .map(|unit| unit.map_or(Content::Other, Content::Graph))
                .map_err(|error| format!("{error:#}")),
        };
        content.unwrap_or_else(Content::Skipped)
    }
}

pub fn digest_of_file(path: &Path) -> Option<u64> {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    std::io::copy(&mut text::open_regular(path).ok()?, &mut hasher).ok()?;
    Some(hasher.digest())
}
