//! Finds the lines of a file that are cut out before parsing, because they hold no calls.

use std::ops::Range;

/// The whole lines that `is_skipped` picks, with neighbours joined. It is given each line in turn,
/// without its indentation.
pub fn of_lines(text: &str, mut is_skipped: impl FnMut(&str) -> bool) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::<Range<usize>>::new(), 0);
    for line in text.split_inclusive('\n') {
        let range = start..start + line.len();
        start = range.end;
        if is_skipped(line.trim_ascii_start()) {
            match ranges.last_mut().filter(|last| last.end == range.start) {
                Some(last) => last.end = range.end,
                None => ranges.push(range),
            }
        }
    }
    ranges
}
