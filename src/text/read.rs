//! Users' files, as bytes and as text. An error's message is the cause alone, without the path.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::archive;

/// Source files are read up to this size. The largest that we know of, generated register tables
/// in Linux, are about half of it.
pub const MAX_SOURCE_BYTES: u64 = 32 << 20;

pub fn read_source(path: &Path) -> io::Result<String> {
    read_source_up_to(path, MAX_SOURCE_BYTES)
}

pub fn read_source_up_to(path: &Path, limit: u64) -> io::Result<String> {
    source_from(&read_bytes(path, limit)?)
}

/// The text of a source file that holds `bytes`.
pub fn source_from(bytes: &[u8]) -> io::Result<String> {
    refuse_over(bytes.len() as u64, MAX_SOURCE_BYTES)?;
    let text = decode_source(bytes)?;
    if has_lone_returns(&text) {
        return Err(io::Error::other("its lines end in CR alone; save it with LF or CRLF"));
    }
    Ok(text.into_owned())
}

/// Compilers allow a NUL in a comment or a string, so a few are read as spaces.
pub fn decode_source(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    /// Packed data has about half of its characters unreadable, and UTF-16 half of them NUL.
    const MAX_UNREADABLE_PERCENT: usize = 10;
    let text = decode(bytes);
    if !text.contains('\0') {
        return Ok(text);
    }
    let unreadable = text.chars().filter(|&it| it < '\t' || it == '\u{fffd}').count();
    if unreadable * 100 > bytes.len() * MAX_UNREADABLE_PERCENT {
        return Err(io::Error::other("binary, or UTF-16 without a byte-order mark"));
    }
    Ok(text.replace('\0', " ").into())
}

/// `path` may lead into an [archive](super::archive).
pub fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    if let Some((archive, entry)) = path.to_str().and_then(archive::split) {
        return archive::read(Path::new(archive), entry, limit);
    }
    let file = open_regular(path)?;
    let size = file.metadata()?.len();
    refuse_over(size, limit)?;
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn refuse_over(size: u64, limit: u64) -> io::Result<()> {
    if size > limit {
        let (size, limit) = (size.div_ceil(1 << 20), limit >> 20);
        return Err(io::Error::other(format!("{size} MB is over the limit of {limit} MB")));
    }
    Ok(())
}

/// Looks first, since opening a named pipe would block.
pub fn open_regular(path: &Path) -> io::Result<File> {
    if path.metadata()?.is_file() {
        File::open(path)
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

/// UTF-8, unless a byte-order mark says otherwise. Stray bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether its lines end in CR alone, so that it would be misread as one long line.
pub fn has_lone_returns(text: &str) -> bool {
    !text.contains('\n') && text.trim_end().contains('\r')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_decide_the_encoding() {
        assert_eq!(decode(b"\xef\xbb\xbffn"), "fn");
        assert_eq!(decode(b"\xff\xfef\0n\0"), "fn");
        assert_eq!(decode(b"caf\xe9"), "caf\u{fffd}");
    }
}
