//! Finds where a piece of script ends inside markup, without parsing it.
//!
//! Pieces are slices of the file's text, so each knows its own position.

use std::ops::Range;

/// Where `part`, which is a slice of `text`, lies in it.
pub fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// `text` with spaces in place of all but `parts` and its line breaks. A `;` ends each part.
pub fn keep_only<'t>(text: &'t str, parts: impl Iterator<Item = &'t str>) -> String {
    let mut kept = Vec::from_iter(text.bytes().map(|it| if it == b'\n' { it } else { b' ' }));
    for part in parts {
        let range = range_in(text, part);
        kept.get_mut(range.end).filter(|it| **it == b' ').into_iter().for_each(|it| *it = b';');
        kept[range].copy_from_slice(part.as_bytes());
    }
    String::from_utf8(kept).expect("whole characters were copied")
}

pub fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// The word that `text` starts with, which may be empty, and the rest. Neither starts with a space.
pub fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(text.find(|it| !is_word_part(it)).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// `UserCard` for `user-card`.
pub fn pascal_case(name: &str) -> String {
    let words = name.split(['-', '_']).map(str::chars);
    words
        .flat_map(|mut it| it.next().map(|it| it.to_ascii_uppercase()).into_iter().chain(it))
        .collect()
}

/// A byte of code that lies in no string, comment or regular expression.
#[derive(Clone, Copy)]
pub struct Sign {
    pub at: usize,
    pub byte: u8,
    /// How many brackets are open before it.
    pub depth: usize,
}

pub fn signs(code: &str) -> impl Iterator<Item = Sign> {
    let (mut at, mut depth, mut previous) = (0, 0_usize, b' ');
    std::iter::from_fn(move || {
        while let Some(length) = literal_length(&code.as_bytes()[at..], previous) {
            (at, previous) = (at + length, b'"');
        }
        let sign = Sign { at, byte: *code.as_bytes().get(at)?, depth };
        match sign.byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = if sign.byte.is_ascii_whitespace() { previous } else { sign.byte };
        at += 1;
        Some(sign)
    })
}

/// The length of the string, comment or regular expression that `code` starts with. One that is
/// never closed is none. `previous` tells a regular expression from a division.
fn literal_length(code: &[u8], previous: u8) -> Option<usize> {
    /// Bounds the search for the end of one that is left open.
    const MAX_BYTES: usize = 8192;
    let code = &code[..code.len().min(MAX_BYTES)];
    let closer = match code {
        [b'\\', escaped, ..] if escaped.is_ascii() => return Some(2),
        [b'/', b'*', rest @ ..] => return Some(memchr::memmem::find(rest, b"*/")? + 4),
        [b'/', b'/', ..] => return memchr::memchr(b'\n', code),
        [b'/', ..] if b"(,=:!&|?".contains(&previous) => b'/',
        [quote @ (b'"' | b'\'' | b'`'), ..] => *quote,
        _ => return None,
    };
    let (mut at, mut substitutions) = (1, 0_usize);
    loop {
        match code.get(at..)? {
            [] => return None,
            [b'\\', ..] => at += 1,
            [b'\n', ..] if closer != b'`' => return None,
            [b'$', b'{', ..] if closer == b'`' && substitutions == 0 => {
                (at, substitutions) = (at + 1, 1)
            }
            [b'{', ..] if substitutions > 0 => substitutions += 1,
            [b'}', ..] if substitutions > 0 => substitutions -= 1,
            rest @ [b'"' | b'\'' | b'`', ..] if substitutions > 0 => {
                at += literal_length(rest, b' ')? - 1
            }
            rest @ [b'/', ..] if substitutions > 0 && code[at - 1] == b'(' => {
                at += literal_length(rest, b'(')? - 1
            }
            [byte, ..] if *byte == closer && substitutions == 0 => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}

/// The code that `text` starts with, and what follows its `closer`. Code that is left open ends
/// where markup plainly goes on.
pub fn until<'t>(text: &'t str, closer: &str) -> (&'t str, &'t str) {
    for Sign { at, byte, depth } in signs(text).filter(|it| it.byte.is_ascii()) {
        let (code, rest) = text.split_at(at);
        if depth == 0 && rest.starts_with(closer) {
            return (code, &rest[closer.len()..]);
        }
        if byte == b'<' && starts_tag(code, &rest[1..]) {
            return (code, rest);
        }
    }
    text.split_at(text.len())
}

/// Whether a `<` between these two can be no comparison and no type argument.
fn starts_tag(before: &str, after: &str) -> bool {
    let starts_line = || before.trim_end_matches([' ', '\t']).ends_with('\n');
    after.starts_with('/') || after.starts_with(char::is_alphabetic) && starts_line()
}

/// Splits `code` around the first `word` that stands alone outside brackets.
pub fn split_at_word<'t>(code: &'t str, word: &str) -> Option<(&'t str, &'t str)> {
    words_at(code, word).next()
}

/// Each way to split `code` around `word`.
pub fn words_at<'t>(code: &'t str, word: &str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let spaces = signs(code).filter(|it| it.depth == 0 && it.byte.is_ascii_whitespace());
    spaces.filter_map(move |space| {
        let rest = code[space.at + 1..].strip_prefix(word)?;
        (!rest.starts_with(is_word_part)).then(|| (&code[..space.at], rest))
    })
}

/// Splits `code` around the first `byte` outside brackets.
pub fn split_at_sign(code: &str, byte: u8) -> Option<(&str, &str)> {
    let at = signs(code).find(|it| it.depth == 0 && it.byte == byte)?.at;
    Some((&code[..at], &code[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closer_inside_a_literal_or_brackets_ends_nothing() {
        for code in ["f('}')", "{ a: { b } }", "`${`}`}`", "s.replace(/[}'<]/, '')", "a /* } */"] {
            assert_eq!(until(&format!("{code}}} é"), "}"), (code, " é"));
        }
    }

    #[test]
    fn code_that_is_left_open_ends_at_the_next_tag() {
        assert_eq!(until("f(a <b </p>}", "}"), ("f(a <b ", "</p>}"));
        assert_eq!(until("it's\n <p>}", "}"), ("it's\n ", "<p>}"));
    }
}
