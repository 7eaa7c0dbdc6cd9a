//! Text on its way in and out: decoding users' files, making it safe to show, and counts in words.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

/// Source files are read up to this size. The largest that we know of, generated register tables
/// in Linux, are about half of it.
pub const MAX_SOURCE_BYTES: u64 = 32 << 20;

/// Reads a source file as text. The error's message is the cause alone, without the path.
pub fn read_source(path: &Path) -> io::Result<String> {
    // Opening a named pipe would block, so look first.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if metadata.len() > MAX_SOURCE_BYTES {
        let (size, limit) = (metadata.len().div_ceil(1 << 20), MAX_SOURCE_BYTES >> 20);
        return Err(io::Error::other(format!("{size} MB is over the limit of {limit} MB")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    std::fs::File::open(path)?.take(MAX_SOURCE_BYTES).read_to_end(&mut bytes)?;
    let text = decode(&bytes);
    if text.contains('\0') {
        return Err(io::Error::other("binary, or UTF-16 without a byte-order mark"));
    }
    if !text.contains('\n') && text.trim_end().contains('\r') {
        return Err(io::Error::other("its lines end in CR alone; save it with LF or CRLF"));
    }
    Ok(text.into_owned())
}

/// UTF-8, unless a byte-order mark says otherwise. Stray bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// One line of text with nothing that a terminal would act on: a tab becomes a space, and control
/// and direction-changing characters become visible.
pub fn clean(text: &str) -> Cow<'_, str> {
    if text.chars().all(|character| visible(character) == character) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().map(visible).collect())
}

/// The character to show for `character`.
pub fn visible(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + character as u32).unwrap_or('\u{fffd}'),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => character,
    }
}

/// `9,214`
pub fn grouped(count: usize) -> String {
    indicatif::HumanCount(count as u64).to_string()
}

/// `1 caller`, `1,204 callers`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_visible() {
        assert_eq!(clean("a\x1b[2J\tb\n\u{9b}\u{202e}é"), "a␛[2J b␊��é");
    }

    #[test]
    fn byte_order_marks_decide_the_encoding() {
        assert_eq!(decode(b"\xef\xbb\xbffn"), "fn");
        assert_eq!(decode(b"\xff\xfef\0n\0"), "fn");
        assert_eq!(decode(b"caf\xe9"), "caf\u{fffd}");
    }
}
