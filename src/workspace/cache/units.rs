//! The facts of dependencies, which all trees share. Each version of a package has a folder, with a
//! file for each unit that is named after the unit's text.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use super::{checksum, eviction};
use crate::facts::hash;
use crate::facts::{FileFacts, Name};
use crate::semantics::Unit;
use crate::text;

/// Room for the dependencies of some hundred projects.
const MAX_BYTES: u64 = 1 << 30;

pub struct UnitStore {
    folder: PathBuf,
    build: u64,
    has_grown: AtomicBool,
}

/// For each file of a unit, its facts or why it has none.
type UnitFacts = Vec<Result<FileFacts, String>>;

impl UnitStore {
    pub(super) fn new(folder: PathBuf, build: u64) -> UnitStore {
        UnitStore { folder, build, has_grown: AtomicBool::new(false) }
    }

    pub fn read(&self, unit: &Unit, digest: u64) -> Option<UnitFacts> {
        let path = self.path(unit, digest);
        let (facts, _) = Name::in_one_record(|| checksum::read(&path, self.build))?;
        eviction::mark_used(&path);
        Some(facts)
    }

    pub fn write(&self, unit: &Unit, digest: u64, facts: &UnitFacts) {
        Name::in_one_record(|| checksum::write(&self.path(unit, digest), self.build, facts));
        self.has_grown.store(true, Ordering::Relaxed);
    }

    /// Copies a file that lies in an archive, under its own name.
    pub fn copy(&self, file: &Path) -> io::Result<PathBuf> {
        let folder = self.folder.join(format!("{:016x}", hash(file)));
        let copy = folder.join(file.file_name().unwrap_or_default());
        fs::create_dir_all(folder)?;
        fs::write(&copy, text::read_bytes(file, text::MAX_SOURCE_BYTES)?)?;
        Ok(copy)
    }

    /// Drops the packages that were used longest ago, if there are too many.
    pub(super) fn tidy(&self) {
        if self.has_grown.swap(false, Ordering::Relaxed) {
            eviction::make_room(&self.folder, None, MAX_BYTES);
        }
    }

    fn path(&self, unit: &Unit, digest: u64) -> PathBuf {
        let package = hash((unit.family, &unit.package, &unit.version));
        self.folder.join(format!("{package:016x}")).join(format!("{digest:016x}"))
    }
}
