//! Text on its way out: safe to show, and with counts in words. `read` has the way in.

pub mod archive;
mod json;
pub mod mistake;
pub mod path;
mod read;

use std::borrow::Cow;

pub use json::write_json;
pub use read::{
    MAX_SOURCE_BYTES, decode, decode_source, has_lone_returns, open_regular, read_bytes,
    read_source, read_source_up_to, source_from,
};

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
        '\u{61c}' | '\u{200e}' | '\u{200f}' => '\u{fffd}',
        _ => character,
    }
}

/// `text` with one space for each run of white space, and none at its ends.
pub fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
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
}
