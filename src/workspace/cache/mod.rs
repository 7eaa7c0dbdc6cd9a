//! Where saved workspaces are kept, in the user's cache folder.
//!
//! Each tree has a folder there, with a catalog of its files and packs of blobs. Every piece is
//! checked when it is read, so whatever goes wrong here, from a full disk to another run at work,
//! costs time and never changes an answer. A command maps its packs into memory, so it does rely on
//! no other program changing one in place while it runs. callscope itself never does.

mod catalog;
mod checksum;
mod eviction;
mod packs;
mod stored;
mod units;

use std::path::PathBuf;

pub use catalog::{Catalog, Header, Record};
pub use packs::{Blob, PackReader, PackWriter};
pub use stored::{Stored, decode, encode, or_damaged, unless_damaged};

pub use units::UnitStore;

use super::Options;
use crate::facts::hash;
use crate::platform::files;

#[derive(Clone)]
pub struct Location {
    folder: PathBuf,
    /// Stands for this build of callscope. It seeds every checksum, so no other build's work passes.
    build: u64,
}

pub struct Cache {
    pub location: Location,
    pub units: UnitStore,
    base: Option<catalog::Base>,
}

impl Location {
    pub fn reader(&self) -> PackReader {
        PackReader::new(&self.folder, self.build)
    }

    /// `live` are the blobs that are still needed.
    pub fn writer<'b>(&self, live: impl Iterator<Item = &'b Blob>) -> Option<PackWriter<'_>> {
        PackWriter::new(&self.folder, self.build, live)
    }
}

impl Cache {
    /// The cache for the files that `options` choose, unless there is to be none.
    pub fn open(options: &Options) -> Option<Cache> {
        let Options { no_ignore, excludes, languages, .. } = options;
        let tree = hash((files::absolute(&options.path).ok()?, no_ignore, excludes, languages));
        let (all, build) = (options.cache_folder.as_ref()?, this_build()?);
        let location = Location { folder: all.join("index").join(format!("{tree:016x}")), build };
        Some(Cache { location, units: UnitStore::new(all.join("dependencies"), build), base: None })
    }

    pub fn read_catalog(&mut self) -> Option<Catalog> {
        let (catalog, base) = catalog::read(&self.location.folder, self.location.build)?;
        self.base = Some(base);
        Some(catalog)
    }

    /// Makes `catalog` the saved state, and removes what is no longer needed.
    pub fn commit(&mut self, catalog: Catalog, packs_in_use: &[PathBuf]) -> Option<()> {
        let Location { folder, build } = &self.location;
        self.base = Some(catalog::write(folder, *build, catalog, self.base.take())?);
        packs::remove_all_but(folder, packs_in_use);
        if let Some(all_trees) = folder.parent() {
            eviction::make_room(all_trees, Some(folder), eviction::MAX_CACHE_BYTES);
        }
        self.units.tidy();
        Some(())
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
