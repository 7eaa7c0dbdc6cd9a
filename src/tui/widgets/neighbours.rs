//! Shortens the texts in a column of rows, so that each keeps what tells it from the others.

use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::canvas::{Spans, head_within, span, tail_within, width};

/// The texts of one column, as far as it is in sight.
#[derive(Default)]
pub struct Neighbours(Vec<String>);

impl Neighbours {
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a Spans>) -> Neighbours {
        Neighbours(texts.into_iter().map(|spans| text_of(spans)).collect())
    }

    /// Whether another row has the same text.
    pub fn has_twin(&self, spans: &[Span<'_>]) -> bool {
        let text = text_of(spans);
        self.0.iter().filter(|other| **other == text).nth(1).is_some()
    }

    /// Keeps the end of `spans`, unless the most similar neighbour has much the same end. Then it
    /// keeps the words in which the two differ.
    pub fn shorten(&self, spans: Spans, room: usize) -> Spans {
        if width(&spans) <= room {
            return spans;
        }
        let text = text_of(&spans);
        let others = self.0.iter().filter(|other| !other.starts_with(&text));
        let ends = others.map(|other| shared_ends(&text, other));
        let (prefix, suffix) = ends.max_by_key(|it| it.0 + it.1).unwrap_or_default();
        let (start, end) = (word_start(&text, prefix), word_end(&text, text.len() - suffix));
        if text[start..].width() < room || text[end..].width() <= room / 3 {
            return tail_within(spans, room);
        }
        let fitting = head_within(&text[start..], room.saturating_sub(usize::from(start > 0) + 1));
        tail_within(head(spans, end.max(start + fitting.len())), room)
    }
}

fn text_of(spans: &[Span<'_>]) -> String {
    spans.iter().map(|span| &*span.content).collect()
}

/// The bytes at the start and at the end that two texts share. They do not overlap.
fn shared_ends(text: &str, other: &str) -> (usize, usize) {
    let length = |(own, other): (char, char)| (own == other).then(|| own.len_utf8());
    let prefix: usize = text.chars().zip(other.chars()).map_while(length).sum();
    let backwards = text[prefix..].chars().rev().zip(other[prefix..].chars().rev());
    (prefix, backwards.map_while(length).sum())
}

/// Whether a word starts at `at`: after a separator, or at a capital in camel case.
fn is_boundary(text: &str, at: usize) -> bool {
    match (text[..at].chars().next_back(), text[at..].chars().next()) {
        (Some(before), Some(after)) => {
            before.is_alphanumeric() != after.is_alphanumeric()
                || before.is_lowercase() && after.is_uppercase()
        }
        _ => true,
    }
}

fn word_start(text: &str, at: usize) -> usize {
    (0..=at).rfind(|&it| text.is_char_boundary(it) && is_boundary(text, it)).unwrap_or(0)
}

fn word_end(text: &str, at: usize) -> usize {
    (at..).find(|&it| text.is_char_boundary(it) && is_boundary(text, it)).unwrap_or(text.len())
}

/// The first `bytes` of `spans`, and an ellipsis.
fn head(spans: Spans, mut bytes: usize) -> Spans {
    let mut head = Spans::new();
    for whole in spans {
        if whole.content.len() > bytes {
            head.push(span(format!("{}…", &whole.content[..bytes]), whole.style));
            break;
        }
        bytes -= whole.content.len();
        head.push(whole);
    }
    head
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::widgets::canvas::plain;

    fn shortened<const N: usize>(texts: [&str; N], room: usize) -> [String; N] {
        let rows = texts.map(|text| vec![plain(text)]);
        let neighbours = Neighbours::new(&rows);
        rows.map(|row| text_of(&neighbours.shorten(row, room)))
    }

    #[test]
    fn what_rows_share_is_cut_first() {
        assert_eq!(
            shortened(["org.shop.api.cart", "org.shop.api.pay"], 9),
            ["…api.cart", "….api.pay"]
        );
        assert_eq!(
            shortened(
                ["DefaultFileResolverFactory.create", "DefaultTaskResolverFactory.create"],
                16
            ),
            ["…FileResolverFa…", "…TaskResolverFa…"]
        );
        assert_eq!(
            shortened(["古い/一つの/関数", "新しい/一つの/関数"], 9),
            ["古い/一…", "新しい/…"]
        );
    }

    #[test]
    fn any_text_fits_any_room() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut text = || {
                let parts = ["a", "Ab", "/", "古", "é", "e\u{301}", "_"];
                String::from_iter(
                    (0..random.usize(..12)).map(|_| parts[random.usize(..parts.len())]),
                )
            };
            let (texts, room) = ([text(), text(), text()], random.usize(1..12));
            for short in shortened(texts.each_ref().map(String::as_str), room) {
                assert!(short.width() <= room, "{texts:?} in {room}: {short}");
            }
        }
    }
}
