//! Takes a path and yields the file's bytes, unpacked if gzipped, within the limits.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::text;

/// The most that protobuf allows in a message, and room for the JSON of ten million calls.
const MAX_FILE_BYTES: u64 = 2 << 30;

/// Large profiles of whole fleets unpack to tens of megabytes.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;

/// Brackets, regions or messages inside one another. Real files stay under 30.
pub(super) const MAX_NESTING: usize = 256;

/// Enough of a file to tell its format by.
const HEAD_BYTES: u64 = 1 << 16;

pub(super) const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

pub(super) fn head(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    text::open_regular(path)?.take(HEAD_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = text::read_bytes(path, MAX_FILE_BYTES)?;
    if bytes.starts_with(GZIP_MAGIC) { unpack(&bytes) } else { Ok(bytes) }
}

fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut decoder = flate2::bufread::MultiGzDecoder::new(packed).take(MAX_UNPACKED_BYTES + 1);
    decoder.read_to_end(&mut bytes).with_context(|| {
        let offset = packed.len() - decoder.get_ref().get_ref().len();
        format!("offset {offset}: expected more gzip data; the file is cut short or damaged")
    })?;
    let limit = MAX_UNPACKED_BYTES >> 20;
    ensure!(bytes.len() as u64 <= MAX_UNPACKED_BYTES, "unpacks to over the limit of {limit} MB");
    Ok(bytes)
}

/// The text of a format whose records or comments end with the line, and so would be misread whole
/// if its line ends were not seen.
pub(super) fn lines_of_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = text::decode(bytes);
    ensure!(
        !text::has_lone_returns(&text),
        "line 1: expected lines that end in LF or CRLF, found CR alone"
    );
    Ok(text)
}

/// The file's absolute folder, which is the root of its graph, and its name.
pub(super) fn folder_and_name(path: &Path) -> Result<(PathBuf, String)> {
    let path = std::path::absolute(path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok((path.parent().unwrap_or(&path).to_owned(), name))
}

/// Puts the file's name in front of an error, in one message.
pub(super) fn naming<T>(path: &Path, read: impl FnOnce() -> Result<T>) -> Result<T> {
    read().map_err(|error| anyhow::anyhow!("{}: {error:#}", path.display()))
}

pub(super) fn too_deep() -> String {
    format!("nested deeper than the limit of {MAX_NESTING} levels")
}
