//! The lines of a Java file that the parser need not see: the insides of licences and Javadoc.

use std::ops::Range;

use crate::lang::shared::skipped_lines;

/// Whole lines, in order, with neighbours joined.
pub fn lines(text: &str) -> Vec<Range<usize>> {
    let mut is_in_comment = false;
    skipped_lines::of_lines(text, |code| {
        let is_inside = is_in_comment && code.starts_with('*');
        // What looks like a comment may be in a text block, and end that.
        is_in_comment = (is_inside || code.starts_with("/*"))
            && !code.contains("*/")
            && !code.contains("\"\"\"");
        is_inside && is_in_comment
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_inside_of_a_comment_is_skipped() {
        assert_eq!(
            lines("/**\n * a\n * b\n */ x\n * y;\n/* c */\n * z;\n/*\n*\n"),
            [4..14, 43..45]
        );
        assert!(lines("\"\"\"\n/*\n* \"\"\"\n* f();").is_empty());
    }
}
