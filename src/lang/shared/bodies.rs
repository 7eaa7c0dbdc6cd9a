//! Takes the comments and bodies out of a dependency's file, in a language with braces. Every line
//! keeps its number. What is left is far quicker to parse.

use std::ops::Range;

/// How a language writes what may hide a bracket.
pub struct Syntax {
    pub comments_nest: bool,
    /// `r#"…"#` is a string, and a `'` may start a lifetime.
    pub has_raw_strings: bool,
    pub treat: fn(Bracket<'_>) -> Treatment,
}

/// An opening bracket in its place.
#[derive(Clone, Copy)]
pub struct Bracket<'a> {
    /// The `head` of the bracket around it.
    pub outer: &'a str,
    /// The statement up to it.
    pub head: &'a str,
    /// The text from it on.
    pub rest: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    Keep,
    /// Leaves the brackets, with nothing between them.
    Empty,
    /// Takes the brackets too, and this many bytes before them.
    Remove(usize),
}

pub fn without_bodies(text: &str, syntax: &Syntax) -> String {
    let (bytes, mut out) = (text.as_bytes(), String::with_capacity(text.len() / 4));
    // Where the statement in hand starts in `out`, and where the head of each open bracket lies.
    let (mut statement, mut outer) = (0, Vec::<Range<usize>>::new());
    let (mut at, mut is_in_header) = (0, true);
    while at < bytes.len() {
        let mut end = token_end(text, at, syntax);
        let token = &text[at..end];
        match bytes[at] {
            // The comments before the code may say when the file is compiled.
            b'/' if token.len() > 1 && is_in_header && token.contains("build") => {
                out.push_str(token)
            }
            b'/' if token.len() > 1 => push_line_ends(&mut out, token),
            b'{' | b'(' | b'[' => match (syntax.treat)(Bracket {
                outer: &out[outer.last().cloned().unwrap_or_default()],
                head: &out[statement..],
                rest: &text[at..],
            }) {
                Treatment::Keep => {
                    outer.push(statement..out.len());
                    out.push_str(token);
                    statement = out.len();
                }
                treatment => {
                    end = group_end(text, at, syntax);
                    let group = &text[at..end];
                    match treatment {
                        Treatment::Remove(before) => {
                            let removed = out.split_off(out.len() - before);
                            push_line_ends(&mut out, &removed);
                        }
                        _ => out.push_str(token),
                    }
                    push_line_ends(&mut out, group);
                    let closing = group.chars().next_back().filter(|it| ")]}".contains(*it));
                    out.extend(closing.filter(|_| treatment == Treatment::Empty));
                    statement = if token == "{" { out.len() } else { statement.min(out.len()) };
                }
            },
            b')' | b']' => {
                out.push_str(token);
                statement = outer.pop().map_or(statement, |head| head.start);
            }
            b'}' | b';' => {
                out.push_str(token);
                outer.pop_if(|_| token == "}");
                statement = out.len();
            }
            b'"' | b'`' => out.push_str(token),
            _ => push_unindented(&mut out, token),
        }
        is_in_header &= bytes[at] == b'/' || token.trim().is_empty();
        at = end;
    }
    out
}

/// Whether `word` stands in `text` as a word of its own.
pub fn has_word(text: &str, word: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == word)
}

fn push_unindented(out: &mut String, code: &str) {
    for line in code.split_inclusive('\n') {
        out.push_str(if out.ends_with('\n') { line.trim_start_matches([' ', '\t']) } else { line });
    }
}

/// A space if it has none, so that the words around it stay apart.
fn push_line_ends(out: &mut String, dropped: &str) {
    match memchr::memchr_iter(b'\n', dropped.as_bytes()).count() {
        0 => out.push(' '),
        count => out.extend(std::iter::repeat_n('\n', count)),
    }
}

/// Just past the bracket that closes the one at `start`.
fn group_end(text: &str, start: usize, syntax: &Syntax) -> usize {
    let (mut at, mut depth) = (start, 0);
    while at < text.len() {
        match text.as_bytes()[at] {
            b'{' | b'(' | b'[' => depth += 1,
            b'}' | b')' | b']' if depth == 1 => return at + 1,
            b'}' | b')' | b']' => depth -= 1,
            _ => {}
        }
        at = token_end(text, at, syntax);
    }
    at
}

/// A token is a comment, a literal, a bracket, a `;`, or a run of anything else.
fn token_end(text: &str, start: usize, syntax: &Syntax) -> usize {
    let rest = &text.as_bytes()[start..];
    let past = |from: usize, end: &[u8]| {
        memchr::memmem::find(&rest[from..], end).map_or(rest.len(), |it| from + it + end.len())
    };
    let length = match rest {
        [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
        [b'/', b'*', ..] if syntax.comments_nest => nested_comment_length(rest),
        [b'/', b'*', ..] => past(2, b"*/"),
        [b'"', ..]
            if let Some(hashes) = raw_hashes(&text[..start]).filter(|_| syntax.has_raw_strings) =>
        {
            past(1, format!("\"{hashes}").as_bytes())
        }
        [b'"', b'"', b'"', ..] => past(3, b"\"\"\""),
        [b'`', ..] => past(1, b"`"),
        [b'\'', next, ..] if syntax.has_raw_strings && *next != b'\\' => {
            let mut after = text[start + 1..].chars().skip(1);
            if after.next() == Some('\'') { past(2, b"'") } else { 1 }
        }
        [b'"' | b'\'', ..] => quoted_length(rest),
        [first, ..] if is_special(*first) => 1,
        _ => rest.iter().position(|&it| is_special(it)).unwrap_or(rest.len()),
    };
    start + length
}

fn is_special(byte: u8) -> bool {
    matches!(byte, b'/' | b'"' | b'\'' | b'`' | b';' | b'{' | b'}' | b'(' | b')' | b'[' | b']')
}

/// The `#`s of the raw string whose quote follows `before`.
fn raw_hashes(before: &str) -> Option<&str> {
    let start = before.trim_end_matches('#');
    start.ends_with('r').then(|| &before[start.len()..])
}

/// The length of the literal that `rest` starts with.
pub fn quoted_length(rest: &[u8]) -> usize {
    let mut at = 1;
    while let Some(found) = rest.get(at..).and_then(|it| memchr::memchr2(rest[0], b'\\', it)) {
        if rest[at + found] == rest[0] {
            return at + found + 1;
        }
        at += found + 2;
    }
    rest.len()
}

fn nested_comment_length(rest: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0);
    while at < rest.len() {
        (at, depth) = match &rest[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] if depth == 1 => return at + 2,
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    rest.len()
}
