//! Whether a line of source has a format string that may have made a line of a log.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Hit;
use crate::formats::symbol::regex;

/// Shorter words, such as `of`, are in too many strings to lead anywhere.
const MIN_WORD_LETTERS: usize = 3;
/// A format must explain this many words, since any one word is in some string.
const MIN_WORDS: usize = 2;
const MAX_WORDS: usize = 64;

pub(super) struct LogLine<'a>(&'a str);

/// The parts of the log line that a line of source spells out, in order.
type Parts = Vec<Range<usize>>;

impl<'a> LogLine<'a> {
    /// `None` if `text` has too few words to be one.
    pub(super) fn new(text: &'a str) -> Option<LogLine<'a>> {
        (text.contains(' ') && words(text).count() >= MIN_WORDS).then_some(LogLine(text))
    }

    /// A regular expression for the lines that have one of its words after a quote.
    pub(super) fn words_pattern(&self) -> String {
        let words = BTreeSet::from_iter(words(self.0).take(MAX_WORDS));
        format!(r#"["'`].*(?:{})"#, Vec::from_iter(words).join("|"))
    }

    pub(super) fn may_come_from(&self, source: &str) -> bool {
        let parts = self.parts_in(source).into_iter();
        // A path or a host's name is a value, however many words it is made of.
        let tokens = parts.flat_map(|it| self.0[it].split(' '));
        tokens.filter(|it| words(it).next().is_some()).count() >= MIN_WORDS
    }

    /// Of the lines that explain the same words, those that explain most. A wrapped error is made by
    /// several, each with words of its own.
    pub(super) fn best(&self, hits: Vec<Hit>, is_test: impl Fn(&Hit) -> bool) -> Vec<Hit> {
        let mut all = Vec::from_iter(hits.into_iter().map(|hit| (self.parts_in(&hit.text), hit)));
        all.sort_by_key(|(parts, hit)| {
            (is_test(hit), Reverse(parts.iter().map(Range::len).sum::<usize>()))
        });
        let overlap = |a: &Range<usize>, b: &Range<usize>| {
            words(self.0.get(a.start.max(b.start)..a.end.min(b.end)).unwrap_or("")).next().is_some()
        };
        let mut taken: Vec<Parts> = Vec::new();
        all.retain(|(parts, _)| {
            let is_new = !taken.iter().flatten().any(|a| parts.iter().any(|b| overlap(a, b)));
            taken.extend(is_new.then(|| parts.clone()));
            taken.contains(parts)
        });
        all.into_iter().map(|it| it.1).collect()
    }

    /// A line's strings are taken in turn, as they are in `"user " + id + " not found"`.
    fn parts_in(&self, source: &str) -> Parts {
        static STRING: LazyLock<Regex> =
            LazyLock::new(|| regex(r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`"#));
        let mut parts = Parts::new();
        for string in STRING.find_iter(source).map(|it| &source[it.start() + 1..it.end() - 1]) {
            let start = parts.last().map_or(0, |it| it.end);
            parts.extend(self.parts_of_format(string, start).into_iter().flatten());
        }
        parts
    }

    /// `None` unless all the fixed text of `format` is in the log line from `start` on, in order.
    fn parts_of_format(&self, format: &str, mut start: usize) -> Option<Parts> {
        static GAP: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?x) % (?:\(\w+\)|\[\d+\])? [-+\#\d.*$]* (?:hh|h|ll|l|z|j)? (?:p\w*|[a-zA-Z%])
                     | \$?\{[^{}]*\} | [{}] | \$\w+ | \\.",
            )
        });
        let is_boundary = |at: usize| {
            !(self.0[..at].ends_with(char::is_alphabetic)
                && self.0[at..].starts_with(char::is_alphabetic))
        };
        let pieces = GAP.split(format).map(str::trim).filter(|it| !it.is_empty());
        let find = |piece: &str| {
            let mut places = self.0[start..].match_indices(piece).map(|it| start + it.0);
            // Only `file%s` goes on into a value, and one letter more is allowed for that.
            let at = places.find(|&at| {
                let end = at + piece.len();
                is_boundary(at)
                    && (is_boundary(end) || is_boundary(self.0.ceil_char_boundary(end + 1)))
            })?;
            start = at + piece.len();
            Some(at..start)
        };
        pieces.map(find).collect()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphabetic()).filter(|it| it.chars().count() >= MIN_WORD_LETTERS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_s_placeholders_stand_for_values() {
        let log = LogLine::new("12:00:01 WARN user 42 not found").unwrap();
        for source in [
            r#"Errorf("user %-3d not found\n", id)"#,
            r#"warn!("user {id:?} not found")"#,
            "log('user %(id)s not found')",
            "throw `user ${user.id} not found`",
            r#"error("user $id not found")"#,
            r#"fail("other", "user " + id + " not found");"#,
        ] {
            assert!(log.may_come_from(source), "{source}");
        }
        for source in
            [r#""file %d not found""#, r#""not found: user %d""#, r#""found""#, "user not found"]
        {
            assert!(!log.may_come_from(source), "{source}");
        }
    }
}
