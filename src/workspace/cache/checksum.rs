//! Files that appear whole or not at all, and are believed only if their checksum holds.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A new file in `folder` that is deleted unless it is given a name.
pub fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    std::fs::create_dir_all(folder)?;
    NamedTempFile::new_in(folder)
}

/// Returns the checksum, which the file starts with.
pub fn write(path: &Path, seed: u64, value: &impl Serialize) -> Option<u64> {
    let bytes = postcard::to_stdvec(value).ok()?;
    let (checksum, mut file) = (xxh3_64_with_seed(&bytes, seed), draft_in(path.parent()?).ok()?);
    file.write_all(&checksum.to_le_bytes()).and_then(|()| file.write_all(&bytes)).ok()?;
    file.persist(path).ok().map(|_| checksum)
}

/// The value and its checksum.
pub fn read<T: DeserializeOwned>(path: &Path, seed: u64) -> Option<(T, u64)> {
    let bytes = std::fs::read(path).ok()?;
    let (&checksum, bytes) = bytes.split_first_chunk()?;
    let checksum = u64::from_le_bytes(checksum);
    (xxh3_64_with_seed(bytes, seed) == checksum).then_some(())?;
    Some((postcard::from_bytes(bytes).ok()?, checksum))
}

/// The checksum that a file claims to have.
pub fn peek(path: &Path) -> Option<u64> {
    let mut checksum = [0; 8];
    crate::platform::files::read_exact_at(&std::fs::File::open(path).ok()?, &mut checksum, 0)
        .ok()?;
    Some(u64::from_le_bytes(checksum))
}
