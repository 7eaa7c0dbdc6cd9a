//! The lines of a Go file that the parser need not see: comments, and rows of constant tables.
//! They are about a third of the standard library.

use std::cmp::Ordering;
use std::ops::Range;

use crate::lang::shared::skipped_lines;

/// A table is cut after this many rows. Few of the shorter ones are worth looking ahead for.
const ROWS_KEPT: usize = 12;

/// Whole lines, in order, with neighbours joined.
pub fn lines(text: &str) -> Vec<Range<usize>> {
    let (mut rows, mut is_cut) = (0, false);
    let mut following = text.split_inclusive('\n').map(str::trim_ascii_start);
    skipped_lines::of_lines(text, |code| {
        following.next();
        if is_code(code) {
            rows = if is_constant_row(code.as_bytes()) { rows + 1 } else { 0 };
            is_cut = match rows.cmp(&(ROWS_KEPT + 1)) {
                Ordering::Less => false,
                Ordering::Equal => is_constant_to_the_end(following.clone()),
                Ordering::Greater => is_cut,
            };
        }
        // What looks like either may be the end of a raw string or of a block comment.
        (code.starts_with("//") || is_cut) && !code.contains('`') && !code.contains("*/")
    })
}

fn is_code(line: &str) -> bool {
    !line.is_empty() && !line.starts_with("//")
}

/// Whether the literal closes after its constant rows. Any other element must keep its position,
/// which says what field of a struct it fills.
fn is_constant_to_the_end<'t>(mut lines: impl Iterator<Item = &'t str>) -> bool {
    let other = lines.find(|line| is_code(line) && !is_constant_row(line.as_bytes()));
    other.is_none_or(|line| line.starts_with('}'))
}

/// Whether `line` is whole elements made of literals alone: `{0x41, 'a'}, "b": 2, // note`.
fn is_constant_row(line: &[u8]) -> bool {
    let (mut bytes, mut depth, mut last) = (line.iter().copied(), 0_u32, b' ');
    while let Some(byte) = bytes.next() {
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => continue,
            b'/' if bytes.next() == Some(b'/') => break,
            b'"' | b'\'' => {
                while let Some(inside) = bytes.next().filter(|&inside| inside != byte) {
                    if inside == b'\\' {
                        bytes.next();
                    }
                }
            }
            b'{' => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            b',' | b':' | b'-' | b'0'..=b'9' => {}
            b'a'..=b'z' | b'A'..=b'Z' | b'.' if last.is_ascii_alphanumeric() => {}
            _ => return false,
        }
        last = byte;
    }
    depth == 0 && last == b','
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_elements_of_literals_are_rows() {
        for row in ["0x1F, 2,", "{1, 'x', \"a\\\"}\"}, // f()", "3: -1.5,\r\n"] {
            assert!(is_constant_row(row.as_bytes()), "{row}");
        }
        for row in ["1, f,", "{1,", "1},", "1, 2", "1 / 2,", "\"a\": g,", "case 1,"] {
            assert!(!is_constant_row(row.as_bytes()), "{row}");
        }
    }

    #[test]
    fn a_line_that_may_close_a_raw_string_stays() {
        assert_eq!(lines("// a\n// b\nx := `\n// c`\n// d"), [0..10, 23..27]);
    }
}
