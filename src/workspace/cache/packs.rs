//! Files' contents, stored end to end.
//!
//! A pack never changes. A run puts what is new in a pack of its own, along with what is left in
//! packs that are mostly out of date, so that one edit writes little and waste stays bounded.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::checksum;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pack: u64,
    offset: u64,
    length: u64,
    checksum: u64,
}

pub struct Packs {
    folder: PathBuf,
    seed: u64,
    old: OnceLock<FxHashMap<u64, OldPack>>,
    new_id: u64,
    new: Mutex<NewPack>,
}

struct OldPack {
    file: Mutex<File>,
    stays: bool,
}

enum NewPack {
    NotStarted,
    Open { file: BufWriter<NamedTempFile>, length: u64 },
    Closed,
}

/// Past this many, the smallest are merged into the new one.
const MAX_PACKS: usize = 8;

impl Packs {
    pub fn new(folder: PathBuf, seed: u64) -> Packs {
        let new_id = RandomState::new().hash_one(std::process::id());
        Packs { folder, seed, old: OnceLock::new(), new_id, new: Mutex::new(NewPack::NotStarted) }
    }

    /// Opens the packs that hold `places`, and decides which of them stay.
    pub fn plan_reuse(&self, places: impl Iterator<Item = Place>) {
        let mut live_bytes: FxHashMap<u64, u64> = FxHashMap::default();
        places.for_each(|place| *live_bytes.entry(place.pack).or_default() += place.length);
        let mut packs = Vec::from_iter(live_bytes);
        packs.sort_unstable_by_key(|&(_, live)| std::cmp::Reverse(live));
        let opened = packs.into_iter().enumerate().filter_map(|(rank, (id, live))| {
            let file = File::open(self.path(id)).ok()?;
            let stays = rank + 1 < MAX_PACKS && live * 2 > file.metadata().ok()?.len();
            Some((id, OldPack { file: Mutex::new(file), stays }))
        });
        self.old.get_or_init(|| opened.collect());
    }

    pub fn will_keep(&self, place: Place) -> bool {
        self.old_pack(place).is_some_and(|pack| pack.stays)
    }

    pub fn read(&self, place: Place) -> Option<Vec<u8>> {
        let mut bytes = vec![0; usize::try_from(place.length).ok()?];
        {
            let mut file = self.old_pack(place)?.file.lock().ok()?;
            file.seek(SeekFrom::Start(place.offset)).ok()?;
            file.read_exact(&mut bytes).ok()?;
        }
        (xxh3_64_with_seed(&bytes, self.seed) == place.checksum).then_some(bytes)
    }

    pub fn append(&self, bytes: &[u8]) -> Option<Place> {
        let checksum = xxh3_64_with_seed(bytes, self.seed);
        let mut new = self.new.lock().ok()?;
        if let NewPack::NotStarted = *new {
            let open =
                |file| NewPack::Open { file: BufWriter::with_capacity(1 << 18, file), length: 0 };
            *new = checksum::draft_in(&self.folder).map_or(NewPack::Closed, open);
        }
        let NewPack::Open { file, length } = &mut *new else { return None };
        if file.write_all(bytes).is_err() {
            *new = NewPack::Closed;
            return None;
        }
        let place =
            Place { pack: self.new_id, offset: *length, length: bytes.len() as u64, checksum };
        *length += place.length;
        Some(place)
    }

    /// Gives the new pack its name.
    pub fn finish(&self) -> Option<()> {
        let new = std::mem::replace(&mut *self.new.lock().ok()?, NewPack::Closed);
        let NewPack::Open { file, .. } = new else { return None };
        file.into_inner().ok()?.persist(self.path(self.new_id)).ok().map(drop)
    }

    pub fn remove_all_but(&self, places: impl Iterator<Item = Place>) {
        let ids: FxHashSet<u64> = places.map(|place| place.pack).collect();
        let kept: Vec<PathBuf> = ids.into_iter().map(|id| self.path(id)).collect();
        for path in self.folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()) {
            if path.extension().is_some_and(|it| it == "pack") && !kept.contains(&path) {
                _ = fs::remove_file(path);
            }
        }
    }

    fn old_pack(&self, place: Place) -> Option<&OldPack> {
        self.old.get()?.get(&place.pack)
    }

    fn path(&self, id: u64) -> PathBuf {
        self.folder.join(format!("{id:016x}.pack"))
    }
}
