//! The list of a saved workspace's files, with where the parts of each are kept.
//!
//! A long list is written once, and later saves write only a journal of how they differ from it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::packs::Place;
use super::{checksum, eviction};
use crate::platform::files::Stamp;
use crate::semantics::Remarks;

#[derive(Clone, Serialize, Deserialize)]
pub struct Catalog {
    pub header: Header,
    /// In order of path.
    pub files: Vec<Record>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub settings: u64,
    pub manifests: Place,
    pub dependencies: Place,
    pub remarks: Remarks,
    pub library: Vec<Record>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub path: String,
    pub stamp: Option<Stamp>,
    #[serde(with = "postcard::fixint::le")]
    pub digest: u64,
    pub facts: Place,
    pub summaries: Place,
    pub fragment: Place,
    pub names_read: Place,
}

#[derive(Serialize, Deserialize)]
struct Journal {
    header: Header,
    /// In order of path, as is `removed`.
    changed: Vec<Record>,
    removed: Vec<String>,
}

/// The list as it was last written whole, and its checksum. That seeds the journal's, so a journal
/// passes only with its own list.
pub struct Base {
    files: Vec<Record>,
    checksum: u64,
}

const CATALOG: &str = "catalog";
const JOURNAL: &str = "journal";

/// The list is written whole once the journal would have this share of its length.
const MAX_JOURNAL_SHARE: f32 = 0.1;

pub fn read(folder: &Path, seed: u64) -> Option<(Catalog, Base)> {
    let (mut catalog, checksum): (Catalog, _) = checksum::read(&folder.join(CATALOG), seed)?;
    eviction::mark_used(&folder.join(CATALOG));
    let base = Base { files: catalog.files.clone(), checksum };
    if let Some((journal, _)) = checksum::read::<Journal>(&folder.join(JOURNAL), checksum) {
        catalog.files.retain(|it| {
            journal.removed.binary_search(&it.path).is_err() && find(&journal.changed, it).is_none()
        });
        catalog.files.extend(journal.changed);
        catalog.files.sort_by(|a, b| a.path.cmp(&b.path));
        catalog.header = journal.header;
    }
    Some((catalog, base))
}

/// Returns the base for the next time.
pub fn write(folder: &Path, seed: u64, catalog: Catalog, base: Option<Base>) -> Option<Base> {
    // Another run may have replaced the list since.
    if let Some(base) = base.filter(|it| checksum::peek(&folder.join(CATALOG)) == Some(it.checksum))
    {
        let changed = catalog.files.iter().filter(|&it| find(&base.files, it) != Some(it));
        let removed = base.files.iter().filter(|it| find(&catalog.files, it).is_none());
        let journal = Journal {
            header: catalog.header.clone(),
            changed: changed.cloned().collect(),
            removed: removed.map(|it| it.path.clone()).collect(),
        };
        let length = journal.changed.len() + journal.removed.len();
        if length as f32 <= MAX_JOURNAL_SHARE * base.files.len() as f32 {
            return checksum::write(&folder.join(JOURNAL), base.checksum, &journal).map(|_| base);
        }
    }
    let checksum = checksum::write(&folder.join(CATALOG), seed, &catalog)?;
    _ = std::fs::remove_file(folder.join(JOURNAL));
    Some(Base { files: catalog.files, checksum })
}

/// The record in `records` with the path of `like`.
fn find<'r>(records: &'r [Record], like: &Record) -> Option<&'r Record> {
    records.binary_search_by(|it| it.path.cmp(&like.path)).ok().map(|place| &records[place])
}
