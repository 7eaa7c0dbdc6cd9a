//! Files that appear whole or not at all, and are believed only if their checksum holds.
//!
//! One starts with its seed, so that a stale file is known at once, and ends with its checksum.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::Xxh3;

/// Passes bytes through, in either direction, and sums them.
pub struct Summed<T> {
    inner: T,
    sum: Xxh3,
}

/// A new file in `folder` that is deleted unless it is given a name.
pub fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    std::fs::create_dir_all(folder)?;
    NamedTempFile::new_in(folder)
}

pub fn write(
    path: &Path,
    seed: u64,
    fill: impl FnOnce(&mut Summed<BufWriter<NamedTempFile>>) -> io::Result<()>,
) -> Option<()> {
    let mut file = BufWriter::with_capacity(1 << 18, draft_in(path.parent()?).ok()?);
    file.write_all(&seed.to_le_bytes()).ok()?;
    let mut output = Summed { inner: file, sum: Xxh3::new() };
    fill(&mut output).ok()?;
    output.inner.write_all(&output.sum.digest().to_le_bytes()).ok()?;
    output.inner.into_inner().ok()?.persist(path).ok().map(drop)
}

/// What `take` makes of the file, which it is given with its length. Nothing that it reads may be
/// trusted until this returns.
pub fn read<T>(
    path: &Path,
    seed: u64,
    take: impl FnOnce(&mut Summed<io::Take<&File>>, u64) -> Option<T>,
) -> Option<T> {
    let file = File::open(path).ok()?;
    let number = || {
        let mut bytes = [0; 8];
        (&file).read_exact(&mut bytes).ok().map(|()| u64::from_le_bytes(bytes))
    };
    let length = file.metadata().ok()?.len().checked_sub(16).filter(|_| number() == Some(seed))?;
    let mut input = Summed { inner: (&file).take(length), sum: Xxh3::new() };
    let taken = take(&mut input, length)?;
    (input.inner.limit() == 0 && number()? == input.sum.digest()).then_some(taken)
}

impl<T: Read> Read for Summed<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.sum.update(&buffer[..count]);
        Ok(count)
    }
}

impl<T: Write> Write for Summed<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.inner.write(bytes)?;
        self.sum.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
