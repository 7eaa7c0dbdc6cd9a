//! Takes the annotations that start a line out of the text, and remembers what they say.
//!
//! The grammar reads `@Suppress("x") private fun f() = 1` as an assignment.

use crate::facts::Flags;
use crate::lang::jvm::conventions;

/// Longer arguments are left to the grammar, so that an unclosed bracket costs little.
const MAX_ARGUMENT_BYTES: usize = 2000;

/// Where each annotated thing starts, in order, with its flags.
#[derive(Default)]
pub struct Annotations(Vec<(usize, Flags)>);

impl Annotations {
    /// Also returns `text` with spaces in their place.
    pub fn take_from(text: &str) -> (Annotations, String) {
        let (mut found, mut blanked) = (Vec::new(), String::with_capacity(text.len()));
        for start in memchr::memchr_iter(b'@', text.as_bytes()) {
            let starts_line = || {
                let before = text[..start].trim_end_matches([' ', '\t']);
                before.is_empty() || before.ends_with('\n')
            };
            if start < blanked.len() || !starts_line() {
                continue;
            }
            let (mut rest, mut flags) = (&text[start..], Flags::empty());
            while let Some((name, after)) = split_annotation(rest) {
                flags |= conventions::flags_of_annotation(name);
                rest = without_leading_comments(after);
            }
            let end = text.len() - rest.len();
            blanked.push_str(&text[blanked.len()..start]);
            let blank = |byte: u8| if byte == b'\n' { '\n' } else { ' ' };
            blanked.extend(text[start..end].bytes().map(blank));
            found.push((end, flags));
        }
        blanked.push_str(&text[blanked.len()..]);
        (Annotations(found), blanked)
    }

    pub fn flags_at(&self, start: usize) -> Flags {
        let index = self.0.binary_search_by_key(&start, |&(at, _)| at);
        index.map_or(Flags::empty(), |index| self.0[index].1)
    }
}

/// The simple name of the annotation that `text` starts with, and the text after it.
fn split_annotation(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('@').filter(|text| !text.starts_with("file:"))?;
    let is_in_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | '.' | ':');
    let (path, rest) = text.split_at(text.find(|it| !is_in_name(it))?);
    let name = path.rsplit(['.', ':']).next().filter(|it| it.starts_with(char::is_uppercase))?;
    match rest.as_bytes()[0] {
        b'(' => Some((name, &rest[bracketed_length(rest)?..])),
        b'<' => None,
        _ => Some((name, rest)),
    }
}

fn bracketed_length(text: &str) -> Option<usize> {
    let (mut depth, mut is_quoted) = (0, false);
    let mut bytes = text.bytes().enumerate().take(MAX_ARGUMENT_BYTES);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' => _ = bytes.next(),
            b'(' if !is_quoted => depth += 1,
            b')' if !is_quoted && depth == 1 => return Some(at + 1),
            b')' if !is_quoted => depth -= 1,
            _ => {}
        }
    }
    None
}

fn without_leading_comments(mut text: &str) -> &str {
    while let Some(comment) = text.trim_start().strip_prefix("//") {
        text = comment.split_once('\n').map_or("", |(_, rest)| rest);
    }
    text.trim_start()
}
