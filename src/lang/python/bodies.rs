//! Takes out of a dependency's file what says nothing of types: comments, docstrings and most
//! bodies. Every line keeps its number.

use crate::lang::shared::bodies::{has_word, quoted_length};

pub fn without_bodies(text: &str) -> String {
    let (lines, mut out) = (logical_lines(text), String::with_capacity(text.len() / 4));
    let mut next = 0;
    while let Some(&line) = lines.get(next) {
        next += 1;
        let code = line.trim_start();
        if is_blank(line) {
            out.extend(line.matches('\n'));
        } else if code.starts_with("\"\"\"") && code.trim_end().ends_with("\"\"\"") {
            replace(&mut out, &[line]);
        } else {
            out.push_str(line);
        }
        if let Some(head) = code.trim_start_matches("async ").strip_prefix("def ") {
            let is_inside =
                |it: &&&str| is_blank(it) || indentation(it).len() > indentation(line).len();
            let body = &lines[next..][..lines[next..].iter().take_while(is_inside).count()];
            let body = &body[..body.iter().rposition(|it| !is_blank(it)).map_or(0, |it| it + 1)];
            if !tells_types(head, body) {
                replace(&mut out, body);
                next += body.len();
            }
        }
    }
    out
}

/// A constructor declares fields, and a result that is not written is inferred. What a subscript or
/// an attribute gives depends on the key, so inferring that would mislead.
fn tells_types(head: &str, body: &[&str]) -> bool {
    let gives = |line: &&str| line.trim_start().starts_with("return ") || has_word(line, "yield");
    head.starts_with("__init__(")
        || !head.contains("->") && !head.starts_with("__get") && body.iter().any(gives)
}

/// Writes `...` on the last of the lines that `statements` take.
fn replace(out: &mut String, statements: &[&str]) {
    let Some(first) = statements.iter().find(|it| !is_blank(it)) else { return };
    let line_ends: usize = statements.iter().map(|it| it.matches('\n').count()).sum();
    let is_ended = statements.last().is_some_and(|it| it.ends_with('\n'));
    out.extend(std::iter::repeat_n('\n', line_ends - usize::from(is_ended)));
    out.extend([indentation(first), "...\n"]);
}

fn is_blank(line: &str) -> bool {
    line.trim_start().chars().next().is_none_or(|it| it == '#')
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Each goes on through brackets, strings and backslashes, and includes its line end.
fn logical_lines(text: &str) -> Vec<&str> {
    let (bytes, mut lines) = (text.as_bytes(), Vec::new());
    let (mut start, mut at, mut depth) = (0, 0, 0usize);
    while at < bytes.len() {
        let rest = &bytes[at..];
        at += match rest {
            [b'#', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => {
                memchr::memmem::find(&rest[3..], &rest[..3]).map_or(rest.len(), |it| it + 6)
            }
            [b'"' | b'\'', ..] => quoted_length(rest),
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', b'\n', ..] => 2,
            _ => 1,
        };
        match rest[0] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'\n' if depth == 0 => lines.push(&text[std::mem::replace(&mut start, at)..at]),
            _ => {}
        }
    }
    lines.push(&text[start..]);
    lines
}
