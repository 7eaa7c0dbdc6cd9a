//! Text that is given to a parser in place of a file's own, to save it work or to avoid a fault in
//! its grammar. The nodes still point into the original.

use std::borrow::Cow;
use std::ops::Range;

pub struct Rewritten<'t> {
    text: Cow<'t, str>,
    /// An offset in `text` and the one in the original, after each change of length. In order.
    anchors: Vec<(usize, usize)>,
}

impl<'t> Rewritten<'t> {
    /// `patched` has each byte of the original at the same offset, or another in its place.
    pub fn in_place(patched: &'t str) -> Rewritten<'t> {
        Rewritten { text: patched.into(), anchors: Vec::new() }
    }

    /// `original` with `replacement` in place of each of `ranges`, which are in order.
    pub fn replacing(
        original: &str,
        ranges: impl IntoIterator<Item = Range<usize>>,
        replacement: &str,
    ) -> Rewritten<'t> {
        let (mut text, mut anchors, mut copied) =
            (String::with_capacity(original.len()), Vec::new(), 0);
        for range in ranges {
            text.extend([&original[copied..range.start], replacement]);
            copied = range.end;
            anchors.push((text.len(), copied));
        }
        text.push_str(&original[copied..]);
        Rewritten { text: text.into(), anchors }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Turns offsets in [`Self::text`], which must be given in rising order, to those in the original.
    pub(super) fn original_offsets(&self) -> impl FnMut(usize) -> usize {
        let (mut ahead, mut anchor) = (self.anchors.iter().peekable(), (0, 0));
        move |offset| {
            while let Some(&passed) = ahead.next_if(|next| next.0 <= offset) {
                anchor = passed;
            }
            (offset + anchor.1).saturating_sub(anchor.0)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_lead_back_over_cuts_and_insertions() {
        let cut = Rewritten::replacing("a..b.c", [1..3, 4..5], "");
        assert_eq!((cut.text(), [0, 1, 2].map(cut.original_offsets())), ("abc", [0, 3, 5]));
        let spaced = Rewritten::replacing("abc", [1..1, 2..2], " ");
        assert_eq!((spaced.text(), [0, 2, 4].map(spaced.original_offsets())), ("a b c", [0, 1, 2]));
    }
}
