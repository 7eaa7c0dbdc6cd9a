//! The lines of a Go file that the parser need not see: comments, and rows of constant tables.
//! They are about a third of the standard library.

use std::ops::Range;

use crate::lang::shared::skipped_lines;

/// So many rows of a table stay, so that the fields of a struct literal keep their positions.
const ROWS_KEPT: usize = 12;

/// Whole lines, in order, with neighbours joined.
pub fn lines(text: &str) -> Vec<Range<usize>> {
    let mut rows = 0;
    skipped_lines::of_lines(text, |code| {
        let is_comment = code.starts_with("//");
        if !is_comment && !code.is_empty() {
            rows = if is_constant_row(code.as_bytes()) { rows + 1 } else { 0 };
        }
        // What looks like either may be the end of a raw string or of a block comment.
        (is_comment || rows > ROWS_KEPT) && !code.contains('`') && !code.contains("*/")
    })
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
