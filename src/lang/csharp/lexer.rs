//! Tells code from comments, literals and directives, without parsing.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Span {
    Comment,
    /// A string or a character. An interpolated string is one literal, with its holes.
    Literal,
    /// From its `#` to the end of its line.
    Directive,
}

/// Interpolated strings nest this deep. The quotes of deeper ones are taken as they come.
const MAX_NESTING: u32 = 16;

/// All of `text` that is not plain code, in order.
pub fn spans(text: &str) -> impl Iterator<Item = (Span, Range<usize>)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(|it| b"/\"'#".contains(it))?;
            let (span, end) = match &bytes[start..] {
                [b'/', b'/', ..] => (Span::Comment, line_end(bytes, start)),
                [b'/', b'*', ..] => (Span::Comment, past(bytes, start + 2, b"*/")),
                [b'"' | b'\'', ..] => (Span::Literal, literal_end(bytes, start, 0)),
                [b'#', ..] if starts_line(bytes, start) => {
                    (Span::Directive, line_end(bytes, start))
                }
                _ => {
                    at = start + 1;
                    continue;
                }
            };
            at = end;
            return Some((span, start..end));
        }
    })
}

/// `text` with nothing but code, so that each bracket in it is one. A literal is a run of `0`.
pub fn code_only(text: &str) -> Vec<u8> {
    let mut code = text.as_bytes().to_vec();
    for (span, range) in spans(text) {
        match span {
            Span::Literal => code[range].fill(b'0'),
            _ => blank(&mut code[range]),
        }
    }
    code
}

/// Line breaks stay.
pub fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
}

/// How many brackets `byte` opens.
pub fn nesting(byte: u8) -> i32 {
    i32::from(matches!(byte, b'(' | b'[' | b'{')) - i32::from(matches!(byte, b')' | b']' | b'}'))
}

fn starts_line(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rfind(|it| !b" \t".contains(it)).is_none_or(|it| *it == b'\n')
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |it| from + it)
}

fn past(bytes: &[u8], from: usize, end: &[u8]) -> usize {
    memchr::memmem::find(&bytes[from..], end).map_or(bytes.len(), |it| from + it + end.len())
}

/// The end of the literal whose first quote is at `start`. One that is left open ends with its line.
fn literal_end(bytes: &[u8], start: usize, depth: u32) -> usize {
    let quote = bytes[start];
    let prefix = bytes[..start].iter().rev().take(2).take_while(|it| b"@$".contains(it));
    let has = |mark: u8| quote == b'"' && prefix.clone().any(|it| *it == mark);
    let (is_verbatim, has_holes) = (has(b'@'), has(b'$') && depth < MAX_NESTING);
    let quotes = bytes[start..].iter().take_while(|it| **it == b'"').count();
    if quotes >= 3 && !is_verbatim {
        return past(bytes, start + quotes, &bytes[start..start + quotes]);
    }
    let (mut at, mut open_braces) = (start + 1, 0);
    while at < bytes.len() {
        at = match &bytes[at..] {
            [b'"' | b'\'', ..] if open_braces > 0 => literal_end(bytes, at, depth + 1),
            [b'{', b'{', ..] if open_braces == 0 => at + 2,
            [brace @ (b'{' | b'}'), ..] if has_holes => {
                open_braces = (open_braces + nesting(*brace)).max(0);
                at + 1
            }
            [b'"', b'"', ..] if is_verbatim => at + 2,
            [b'\\', b'"' | b'\'' | b'\\', ..] if !is_verbatim => at + 2,
            [b'\n', ..] if !is_verbatim && open_braces == 0 => return at,
            [byte, ..] if *byte == quote => return at + 1,
            _ => at + 1,
        };
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_literal_hides_what_is_in_it() {
        let literals = [
            r#""a\"//""#,
            "'\"'",
            "\"\"\"\n#if \"\n\"\"\"",
            r#"$"{f("}//")}{{""#,
            "@\"\\\"\"\n#if\"",
        ];
        for literal in literals {
            let code = code_only(&format!("f({literal}); // )"));
            let code = String::from_utf8(code).unwrap().replace(['0', '$', '@'], "");
            assert_eq!(code.trim_end(), "f();", "{literal}");
        }
    }
}
