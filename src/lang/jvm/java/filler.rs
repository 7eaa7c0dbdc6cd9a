//! The lines of a Java file that the parser need not see: the insides of licences and Javadoc.

use std::ops::Range;

/// Whole lines, in order, with neighbours joined.
pub fn lines(text: &str) -> Vec<Range<usize>> {
    let mut filler: Vec<Range<usize>> = Vec::new();
    let (mut start, mut is_in_comment) = (0, false);
    for line in text.split_inclusive('\n') {
        let (range, code) = (start..start + line.len(), line.trim_ascii_start());
        start = range.end;
        // What looks like a comment may be in a text block, and end that.
        let goes_on = || !code.contains("*/") && !code.contains("\"\"\"");
        if is_in_comment && code.starts_with('*') && goes_on() {
            match filler.last_mut().filter(|last| last.end == range.start) {
                Some(last) => last.end = range.end,
                None => filler.push(range),
            }
        } else {
            is_in_comment = code.starts_with("/*") && goes_on();
        }
    }
    filler
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_inside_of_a_comment_is_filler() {
        assert_eq!(
            lines("/**\n * a\n * b\n */ x\n * y;\n/* c */\n * z;\n/*\n*\n"),
            [4..14, 43..45]
        );
        assert!(lines("\"\"\"\n/*\n* \"\"\"\n* f();").is_empty());
    }
}
