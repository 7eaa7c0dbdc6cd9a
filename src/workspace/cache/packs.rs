//! Blobs, stored end to end in packs.
//!
//! A pack never changes. A save puts what is new in a pack of its own, along with what is left in
//! packs that are mostly out of date, so that one edit writes little and waste stays bounded.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::checksum;
use crate::graph::Fragment;
use crate::platform::files;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    #[serde(with = "postcard::fixint::le")]
    pack: u32,
    offset: u64,
    length: usize,
    #[serde(with = "postcard::fixint::le")]
    checksum: u64,
}

/// A blob's place in a pack that is open, so it can be read even if another run deletes the pack.
#[derive(Clone)]
pub struct Blob {
    pub place: Place,
    pack: Arc<Pack>,
}

struct Pack {
    file: File,
    seed: u64,
    mapped: OnceLock<Option<Bytes>>,
}

impl Pack {
    fn new(file: File, seed: u64) -> Arc<Pack> {
        Arc::new(Pack { file, seed, mapped: OnceLock::new() })
    }
}

/// Each blob starts at a multiple of this, so that a fragment can be read in place.
const ALIGNMENT: usize = Fragment::ALIGNMENT;

impl Blob {
    /// Its bytes, as any type of word. `None` if they are not those that were written.
    pub fn read<T: bytemuck::Pod>(&self) -> Option<Vec<T>> {
        let mut words = bytemuck::zeroed_vec(self.place.length / size_of::<T>());
        let bytes = bytemuck::cast_slice_mut(&mut words);
        files::read_exact_at(&self.pack.file, bytes, self.place.offset).ok()?;
        (xxh3_64_with_seed(bytes, self.pack.seed) == self.place.checksum).then_some(words)
    }

    /// Like [`Blob::read`], but the bytes are the file's own and not a copy.
    pub fn map(&self) -> Option<Bytes> {
        // SAFETY: no run changes a pack once it has a name, and deleting one leaves a map intact.
        let map = || unsafe { memmap2::Mmap::map(&self.pack.file) }.ok().map(Bytes::from_owner);
        let (pack, start) =
            (self.pack.mapped.get_or_init(map).as_ref()?, self.place.offset as usize);
        let bytes = pack.get(start..start + self.place.length)?;
        (xxh3_64_with_seed(bytes, self.pack.seed) == self.place.checksum)
            .then(|| pack.slice_ref(bytes))
    }
}

/// The packs of a folder.
pub struct PackReader {
    open: FxHashMap<u32, Arc<Pack>>,
}

impl PackReader {
    pub fn new(folder: &Path, seed: u64) -> PackReader {
        let open = |path: PathBuf| {
            let id = u32::from_str_radix(path.file_stem()?.to_str()?, 16).ok()?;
            Some((id, Pack::new(File::open(path).ok()?, seed)))
        };
        PackReader { open: paths_of_packs(folder).filter_map(open).collect() }
    }

    pub fn blob(&self, place: Place) -> Option<Blob> {
        Some(Blob { place, pack: self.open.get(&place.pack)?.clone() })
    }
}

/// Past this many, the smallest are merged into the new one.
const MAX_PACKS: usize = 8;

/// Writes one new pack, from any thread.
pub struct PackWriter<'f> {
    folder: &'f Path,
    id: u32,
    pack: Arc<Pack>,
    /// The draft, and its length so far.
    output: Mutex<(BufWriter<NamedTempFile>, u64)>,
    /// The older packs that stay as they are.
    kept: FxHashSet<u32>,
}

impl<'f> PackWriter<'f> {
    /// `live` are the blobs that are still needed.
    pub fn new<'b>(
        folder: &'f Path,
        seed: u64,
        live: impl Iterator<Item = &'b Blob>,
    ) -> Option<PackWriter<'f>> {
        let mut live_bytes: FxHashMap<u32, u64> = FxHashMap::default();
        live.for_each(|it| *live_bytes.entry(it.place.pack).or_default() += it.place.length as u64);
        let mut packs = Vec::from_iter(live_bytes);
        packs.sort_unstable_by_key(|&(_, live)| std::cmp::Reverse(live));
        packs.retain(|&(id, live)| path(folder, id).metadata().is_ok_and(|it| live * 2 > it.len()));
        let draft = checksum::draft_in(folder).ok()?;
        Some(PackWriter {
            folder,
            id: RandomState::new().hash_one(std::process::id()) as u32,
            pack: Pack::new(draft.reopen().ok()?, seed),
            output: Mutex::new((BufWriter::with_capacity(1 << 18, draft), 0)),
            kept: packs.into_iter().take(MAX_PACKS - 1).map(|(id, _)| id).collect(),
        })
    }

    /// The blob can be read once the pack is finished.
    pub fn append(&self, bytes: &[u8]) -> Option<Blob> {
        let checksum = xxh3_64_with_seed(bytes, self.pack.seed);
        let (file, length) = &mut *self.output.lock().ok()?;
        let padding = &[0; ALIGNMENT][..bytes.len().next_multiple_of(ALIGNMENT) - bytes.len()];
        file.write_all(bytes).and_then(|()| file.write_all(padding)).ok()?;
        let place = Place { pack: self.id, offset: *length, length: bytes.len(), checksum };
        *length += (bytes.len() + padding.len()) as u64;
        Some(Blob { place, pack: self.pack.clone() })
    }

    /// `blob` itself if its pack stays, or else a copy in the new one.
    pub fn carry_over(&self, blob: &Blob) -> Option<Blob> {
        match self.kept.contains(&blob.place.pack) {
            true => Some(blob.clone()),
            false => self.append(&blob.read::<u8>()?),
        }
    }

    /// Gives the new pack its name. Returns the packs that are in use.
    pub fn finish(self) -> Option<Vec<PathBuf>> {
        let (file, _) = self.output.into_inner().ok()?;
        file.into_inner().ok()?.persist(path(self.folder, self.id)).ok()?;
        Some(self.kept.into_iter().chain([self.id]).map(|id| path(self.folder, id)).collect())
    }
}

pub fn remove_all_but(folder: &Path, in_use: &[PathBuf]) {
    for path in paths_of_packs(folder).filter(|path| !in_use.contains(path)) {
        _ = fs::remove_file(path);
    }
}

fn paths_of_packs(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "pack"))
}

fn path(folder: &Path, id: u32) -> PathBuf {
    folder.join(format!("{id:08x}.pack"))
}
