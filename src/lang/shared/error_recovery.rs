//! Closes the brackets that half-written code leaves open, which would swallow all that follows.

use super::syntax::{Grammar, Node};
use crate::facts::{DeclKind, FileFacts, Recorder};

/// Like [`Grammar::extract`], but a file with errors has its open brackets closed first.
/// `starts_afresh` knows the tokens that stand inside no bracket.
pub fn extract(
    grammar: &'static Grammar,
    text: &str,
    starts_afresh: fn(Node<'_>) -> bool,
    extract: impl Fn(Node<'_>, &mut Recorder),
) -> Result<FileFacts, String> {
    let facts = grammar.extract(text, &extract)?;
    extract_again(facts, grammar, text, starts_afresh, extract)
}

/// `facts`, unless the file has errors and closing its brackets gives others.
pub fn extract_again(
    facts: FileFacts,
    grammar: &'static Grammar,
    text: &str,
    starts_afresh: fn(Node<'_>) -> bool,
    extract: impl Fn(Node<'_>, &mut Recorder),
) -> Result<FileFacts, String> {
    if !facts.has_syntax_errors {
        return Ok(facts);
    }
    let Some(stand_in) = mended(grammar.parse(text)?.root(), starts_afresh) else {
        return Ok(facts);
    };
    let mut mended = grammar.extract_in_place_of(text, &stand_in, extract)?;
    // Where more than a bracket is missing, the parser's own recovery may do better.
    let functions =
        |it: &FileFacts| it.decls().filter(|it| it.1.kind == DeclKind::Function).count();
    let is_better = !mended.has_syntax_errors || functions(&mended) > functions(&facts);
    mended.has_syntax_errors = true;
    Ok(if is_better { mended } else { facts })
}

/// Whether `token` is one of `words`, and is not indented.
pub fn starts_line_with(token: Node<'_>, words: &[&str]) -> bool {
    words.contains(&token.text()) && token.file_text()[..token.start()].ends_with('\n')
}

fn mended(root: Node<'_>, starts_afresh: fn(Node<'_>) -> bool) -> Option<String> {
    let is_token = |node: &Node<'_>| node.parts().next().is_none() && node.start() < node.end();
    let tokens = || root.descendants().filter(is_token);
    let is_closer = |token: Node<'_>| matches!(token.kind(), ")" | "]" | "}");
    if tokens().filter_map(closer_of).count() <= tokens().filter(|&it| is_closer(it)).count() {
        return None;
    }
    let text = root.file_text();
    let (mut stand_in, mut open, mut gap_start) = (text.as_bytes().to_vec(), Vec::new(), 0);
    for token in tokens() {
        if closer_of(token).is_some() {
            open.push(token);
        } else if is_closer(token) {
            let mut nearest = open.iter().rev().take(MAX_LEFT_OPEN);
            if let Some(inner) = nearest.position(|&it| closer_of(it) == Some(token.kind())) {
                let unclosed = open.split_off(open.len() - inner);
                close(&mut stand_in, &unclosed, gap_start, token.start());
                open.pop();
            }
        } else if !open.is_empty() && starts_afresh(token) {
            let line_end = text[..token.start()].rfind('\n').unwrap_or_default();
            close(&mut stand_in, &std::mem::take(&mut open), gap_start, line_end);
        }
        gap_start = token.end();
    }
    String::from_utf8(stand_in).ok()
}

/// A closing bracket that would skip more open ones than this is taken for a stray.
const MAX_LEFT_OPEN: usize = 8;

/// Writes the closers of `open` before `end`: after the last token if there is room, or else over
/// the contents of the innermost brackets.
fn close(stand_in: &mut [u8], open: &[Node<'_>], gap_start: usize, end: usize) {
    let after_openers = (1..=open.len()).rev().map(|count| (open[count - 1].end(), count));
    let mut places = std::iter::once((gap_start, open.len())).chain(after_openers);
    let Some((start, count)) = places.find(|(start, count)| *count > 0 && start + count <= end)
    else {
        return;
    };
    let closers: String = open[..count].iter().rev().copied().filter_map(closer_of).collect();
    stand_in[start..end].fill(b' ');
    stand_in[start..start + count].copy_from_slice(closers.as_bytes());
}

fn closer_of(token: Node<'_>) -> Option<&'static str> {
    match token.kind() {
        "(" => Some(")"),
        "[" => Some("]"),
        "{" | "${" => Some("}"),
        _ => None,
    }
}
