//! The parts of a file that its parser is spared.

use std::ops::Range;

/// The whole lines that `is_gap` picks, with neighbours joined. It is given each line in turn,
/// without its indentation.
pub fn of_lines(text: &str, mut is_gap: impl FnMut(&str) -> bool) -> Vec<Range<usize>> {
    let (mut gaps, mut start) = (Vec::<Range<usize>>::new(), 0);
    for line in text.split_inclusive('\n') {
        let range = start..start + line.len();
        start = range.end;
        if is_gap(line.trim_ascii_start()) {
            match gaps.last_mut().filter(|last| last.end == range.start) {
                Some(last) => last.end = range.end,
                None => gaps.push(range),
            }
        }
    }
    gaps
}
