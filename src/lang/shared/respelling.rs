//! Respells valid code that a grammar misreads as something that it reads well.
//!
//! No offset changes, and a node's text is still that of the original. So an extractor can tell a
//! `using` that was parsed as `const`, and a match in a string or a comment does no harm.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexSet};

use crate::facts::FileFacts;

/// What is written over the groups of a match.
#[derive(Clone, Copy)]
pub enum Patch {
    /// This text, padded with spaces. Line breaks stay.
    Text(&'static str),
    /// An identifier of the same length.
    Identifier,
    /// The second character in place of each of the first.
    Swap(u8, u8),
}

/// Regular expressions over bytes, each with its patch. A later one overwrites an earlier one.
pub struct Respellings {
    table: &'static [(&'static str, Patch)],
    compiled: OnceLock<(RegexSet, Vec<Regex>)>,
}

impl Respellings {
    pub const fn new(table: &'static [(&'static str, Patch)]) -> Respellings {
        Respellings { table, compiled: OnceLock::new() }
    }

    /// The facts that `extract` finds in the respelled text, unless only the original parses.
    pub fn extract(
        &self,
        text: &str,
        extract: impl Fn(&str) -> Result<FileFacts, String>,
    ) -> Result<FileFacts, String> {
        let respelled = self.apply(text);
        let facts = extract(&respelled)?;
        if !facts.has_syntax_errors || respelled == text {
            return Ok(facts);
        }
        Ok(extract(text).ok().filter(|original| !original.has_syntax_errors).unwrap_or(facts))
    }

    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let (any, each) = self.compiled.get_or_init(|| {
            let patterns = self.table.iter().map(|(pattern, _)| format!("(?mx-u){pattern}"));
            let each = patterns.clone().map(|it| Regex::new(&it).expect("it is valid")).collect();
            (RegexSet::new(patterns).expect("they are valid"), each)
        });
        let matched = any.matches(text.as_bytes());
        if !matched.matched_any() {
            return text.into();
        }
        let mut respelled = text.as_bytes().to_vec();
        for index in matched {
            for found in each[index].captures_iter(text.as_bytes()) {
                for group in found.iter().skip(1).flatten() {
                    self.table[index].1.write(&mut respelled[group.range()]);
                }
            }
        }
        String::from_utf8(respelled).map_or(text.into(), Cow::Owned)
    }
}

impl Patch {
    fn write(self, place: &mut [u8]) {
        match self {
            Patch::Text(text) => {
                place.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
                place[..text.len()].copy_from_slice(text.as_bytes());
            }
            Patch::Identifier => place.fill(b'x'),
            Patch::Swap(old, new) => {
                place.iter_mut().filter(|byte| **byte == old).for_each(|byte| *byte = new);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patches_keep_offsets_and_lines() {
        static TABLE: Respellings = Respellings::new(&[
            (r"(when [^;]*) ;", Patch::Text("if")),
            (r"\b (new) \(", Patch::Identifier),
            (r"\[ (.*) \]", Patch::Swap(b'=', b'|')),
        ]);
        assert_eq!(TABLE.apply("when é\nb; new(a = [b = c])"), "if     \n ; xxx(a = [b | c])");
    }
}
