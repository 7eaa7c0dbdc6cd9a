//! A second try at a file that does not parse, so that a fault costs only its own statement.
//!
//! The parser's own recovery may give up a whole class. Here the brackets that are left open are
//! closed first, and then each statement that does not parse by itself is blanked.

use std::ops::Range;

use super::{GRAMMAR, lexer};

/// Statements of one file that are parsed by themselves, which bounds the work on one that is no C#.
const MAX_STATEMENTS: usize = 5000;

/// `text` after repairs that move nothing, if it needs any. It has no comments or directives.
pub fn repair(text: &str) -> Option<String> {
    let (mut code, mut repaired) = (lexer::code_only(text), text.as_bytes().to_vec());
    for range in unfinished_statements(&code) {
        lexer::blank(&mut code[range.clone()]);
        lexer::blank(&mut repaired[range]);
    }
    for at in missing_braces(&code) {
        (code[at], repaired[at]) = (b'}', b'}');
    }
    let faults = faults(str::from_utf8(&repaired).ok()?);
    let is_suspect =
        |it: &Range<usize>| faults.iter().any(|f| f.start <= it.end && it.start <= f.end);
    for range in statements(&code).into_iter().filter(is_suspect).take(MAX_STATEMENTS) {
        if !parses_alone(str::from_utf8(&repaired[range.clone()]).ok()?) {
            // Its `;` stays, since an `if` needs a statement.
            let is_member = starts_member(&code[range.clone()]);
            lexer::blank(&mut repaired[range.start..range.end - usize::from(!is_member)]);
        }
    }
    String::from_utf8(repaired).ok().filter(|it| it != text)
}

/// The outermost places where the parser skipped or supplied something.
fn faults(text: &str) -> Vec<Range<usize>> {
    let Ok(syntax) = GRAMMAR.parse(text) else { return Vec::new() };
    let mut faults: Vec<Range<usize>> = Vec::new();
    for node in std::iter::once(syntax.root()).chain(syntax.root().descendants()) {
        let is_fault = node.kind() == "ERROR" || node.start() == node.end();
        if is_fault && faults.last().is_none_or(|it| it.end <= node.start()) {
            faults.push(node.start()..node.end());
        }
    }
    faults
}

fn parses_alone(statement: &str) -> bool {
    let parses =
        |text: &str| GRAMMAR.bare_parse(text).is_some_and(|it| !it.root_node().has_error());
    let statement = statement.trim();
    // The end of a longer statement, such as `else f();` or the `.ToList();` after an initialiser.
    let surroundings = [("", ""), ("class C{", "}"), ("if(c);", ""), ("do{}", ""), ("x=y ", "")];
    let in_bodies = [("switch(x){", "}"), ("class C{int P{", "}}"), ("class C{int P{get;}", "}")];
    let mut all = surroundings.iter().chain(&in_bodies);
    all.any(|(before, after)| parses(&[before, statement, after].concat()))
}

/// The runs that end in `;` and start after a `;` or a brace. Brackets are passed over whole.
fn statements(code: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut start, mut depth, mut outer) = (Vec::new(), 0, 0, Vec::new());
    for (at, &byte) in code.iter().enumerate() {
        match byte {
            b'{' => {
                outer.push((start, depth, found.len()));
                (start, depth) = (at + 1, 0);
            }
            b'}' => {
                let (before, around, count) = outer.pop().unwrap_or_default();
                let next = code[at + 1..].trim_ascii_start().first();
                let goes_on = around > 0 || found.len() == count && next == Some(&b';');
                (start, depth) = (if goes_on { before } else { at + 1 }, around);
            }
            b';' if depth <= 0 => {
                // One that holds others is judged by them.
                if found.last().is_none_or(|it: &Range<usize>| it.end <= start) {
                    found.push(start..at + 1);
                }
                (start, depth) = (at + 1, 0);
            }
            _ => depth += lexer::nesting(byte),
        }
    }
    found
}

/// The lines that open a `(` or a `[` which the block around them never closes.
fn unfinished_statements(code: &[u8]) -> Vec<Range<usize>> {
    let (mut open, mut unfinished) = (Vec::<usize>::new(), Vec::new());
    for (at, &byte) in code.iter().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => open.push(at),
            b')' | b']' => _ = open.pop_if(|it| code[*it] != b'{'),
            b'}' => {
                while let Some(bracket) = open.pop().filter(|it| code[*it] != b'{') {
                    let is_boundary = |it: &u8| b"\n;{}".contains(it);
                    let start =
                        code[..bracket].iter().rposition(is_boundary).map_or(0, |it| it + 1);
                    let length = code[bracket..].iter().position(is_boundary).unwrap_or(0);
                    unfinished.push(start..bracket + length);
                }
            }
            _ => {}
        }
    }
    unfinished
}

/// Where to write the `}` of each block that is left open: in the indentation of the next line that
/// lies no deeper than the block's own.
fn missing_braces(code: &[u8]) -> Vec<usize> {
    let count = |brace: u8| code.iter().filter(|it| **it == brace).count();
    let missing = count(b'{').saturating_sub(count(b'}'));
    let (mut places, mut open, mut line_start) = (Vec::new(), Vec::<usize>::new(), 0);
    for line in code.split_inclusive(|it| *it == b'\n') {
        let words = line.trim_ascii_start();
        let indent = line.len() - words.len();
        let own = indent + usize::from(words.starts_with(b"}"));
        for place in line_start..line_start + if words.is_empty() { 0 } else { indent } {
            if places.len() < missing && open.pop_if(|opener| *opener >= own).is_some() {
                places.push(place);
            }
        }
        for byte in words {
            match byte {
                b'{' => open.push(indent),
                b'}' => _ = open.pop(),
                _ => {}
            }
        }
        line_start += line.len();
    }
    places
}

fn starts_member(code: &[u8]) -> bool {
    let code = code.trim_ascii_start();
    ["public", "private", "protected", "internal", "static", "["]
        .iter()
        .any(|it| code.starts_with(it.as_bytes()))
}
