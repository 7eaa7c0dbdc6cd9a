//! What earlier runs found, kept in the user's cache folder.
//!
//! Each tree has a folder there with a catalog of its files, packs of their contents, and the
//! linked graph. Every piece is checked when it is read, so whatever goes wrong here, from a full
//! disk to another instance at work, costs time and never changes an answer. No error leaves this
//! module.

mod checksum;
mod eviction;
mod packs;

use std::hash::{Hash, Hasher};
use std::io::{Read, Write};
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::Options;
use super::read::Content;
use crate::facts::{FileFacts, Name};
use crate::graph::Graph;
use crate::platform::files::{self, Stamp};
use packs::{Packs, Place};

/// A record for each file, by its path from the root.
pub type Catalog = FxHashMap<String, Record>;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub stamp: Option<Stamp>,
    pub digest: u64,
    /// Where its content is kept.
    pub place: Option<Place>,
}

/// How much of a source file's facts to read.
#[derive(Clone, Copy)]
pub enum Depth {
    Surface,
    Whole,
}

pub struct Cache {
    folder: PathBuf,
    /// Stands for this build of callscope. It seeds every checksum, so no other build's work passes.
    build: u64,
    packs: Packs,
}

const CATALOG: &str = "catalog";
const GRAPH: &str = "graph";

impl Cache {
    /// The cache for the files that `options` choose, unless there is to be none.
    pub fn open(options: &Options) -> Option<Cache> {
        let Options { no_ignore, excludes, languages, .. } = options;
        let tree = hash((files::absolute(&options.path).ok()?, no_ignore, excludes, languages));
        let folder = options.cache_folder.as_ref()?.join("index").join(format!("{tree:016x}"));
        let build = this_build()?;
        Some(Cache { packs: Packs::new(folder.clone(), build), folder, build })
    }

    pub fn catalog(&self) -> Option<Catalog> {
        let path = self.folder.join(CATALOG);
        let bytes = checksum::read(&path, self.build, |input, _| {
            let mut bytes = Vec::new();
            input.read_to_end(&mut bytes).ok().map(|_| bytes)
        })?;
        eviction::mark_used(&path);
        postcard::from_bytes(&bytes).ok()
    }

    /// The graph that was saved last, and its key.
    pub fn graph(&self) -> Option<(u64, Graph)> {
        checksum::read(&self.folder.join(GRAPH), self.build, |input, length| {
            let mut key = [0; 8];
            input.read_exact(&mut key).ok()?;
            Some((u64::from_le_bytes(key), Graph::read_snapshot(input, length)?))
        })
    }

    pub fn content(&self, place: Place, depth: Depth) -> Option<Content> {
        let bytes = self.packs.read(place)?;
        Name::in_one_record(|| {
            let (mut content, rest) = postcard::take_from_bytes(&bytes).ok()?;
            if let (Content::Source(facts), Depth::Whole) = (&mut content, depth) {
                facts.restore_bodies(postcard::from_bytes(rest).ok()?);
            }
            Some(content)
        })
    }

    /// Says which records the next catalog will take over.
    pub fn plan_reuse<'r>(&self, records: impl Iterator<Item = &'r Record>) {
        self.packs.plan_reuse(records.filter_map(|record| record.place));
    }

    /// Where what is at `place` will be once the cache is saved.
    pub fn carry_over(&self, place: Place) -> Option<Place> {
        let kept = self.packs.will_keep(place).then_some(place);
        kept.or_else(|| self.packs.append(&self.packs.read(place)?))
    }

    /// Where `content` will be once the cache is saved.
    pub fn store(&self, content: &Content) -> Option<Place> {
        let bodies = content.facts().map(FileFacts::bodies).unwrap_or_default();
        self.packs.append(&Name::in_one_record(|| postcard::to_stdvec(&(content, bodies))).ok()?)
    }

    pub fn save_catalog(&self, catalog: &Catalog) {
        checksum::write(&self.folder.join(CATALOG), self.build, |output| {
            output.write_all(&postcard::to_stdvec(catalog).map_err(std::io::Error::other)?)
        });
    }

    pub fn save(self, catalog: &Catalog, key: u64, graph: &Graph) {
        let save_files = || {
            self.packs.finish();
            self.save_catalog(catalog);
            self.packs.remove_all_but(catalog.values().filter_map(|record| record.place));
        };
        let save_graph = || {
            checksum::write(&self.folder.join(GRAPH), self.build, |output| {
                output.write_all(&key.to_le_bytes())?;
                graph.write_snapshot(output)
            })
        };
        rayon::join(save_files, save_graph);
        eviction::make_room(&self.folder, eviction::MAX_CACHE_BYTES);
    }
}

/// Taken once, since the program's file may be replaced while it runs.
fn this_build() -> Option<u64> {
    static BUILD: std::sync::LazyLock<Option<u64>> = std::sync::LazyLock::new(|| {
        let program = std::env::current_exe().ok()?.metadata().ok()?;
        Some(hash((env!("CARGO_PKG_VERSION"), program.len(), program.modified().ok()?)))
    });
    *BUILD
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}
