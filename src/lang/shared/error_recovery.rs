//! Closes the brackets that half-written code leaves open, which would swallow all that follows.

use super::rewritten::Rewritten;
use super::syntax::{Grammar, Node};
use crate::facts::{DeclKind, FileFacts, Recorder};

/// Like [`Grammar::extract`], but a file with errors has its open brackets closed first.
/// `is_recovery_point` picks the tokens before which every bracket must be closed, such as a `func`
/// at the start of a line.
pub fn extract(
    grammar: &'static Grammar,
    text: &str,
    is_recovery_point: fn(Node<'_>) -> bool,
    extract: impl Fn(Node<'_>, &mut Recorder),
) -> Result<FileFacts, String> {
    let facts = grammar.extract(text, &extract)?;
    recover(facts, grammar, text, is_recovery_point, extract)
}

/// Returns `facts`, unless the file has errors and gives better ones with its brackets closed.
pub fn recover(
    facts: FileFacts,
    grammar: &'static Grammar,
    text: &str,
    is_recovery_point: fn(Node<'_>) -> bool,
    extract: impl Fn(Node<'_>, &mut Recorder),
) -> Result<FileFacts, String> {
    if !facts.has_syntax_errors {
        return Ok(facts);
    }
    let Some(patched) = with_brackets_closed(grammar.parse(text)?.root(), is_recovery_point) else {
        return Ok(facts);
    };
    let mut recovered = grammar.extract_rewritten(text, &Rewritten::in_place(&patched), extract)?;
    // Where more than a bracket is missing, the parser's own recovery may do better.
    let functions =
        |it: &FileFacts| it.decls().filter(|it| it.1.kind == DeclKind::Function).count();
    let is_better = !recovered.has_syntax_errors || functions(&recovered) > functions(&facts);
    recovered.has_syntax_errors = true;
    Ok(if is_better { recovered } else { facts })
}

/// Whether `token` is one of `words`, and is not indented.
pub fn starts_line_with(token: Node<'_>, words: &[&str]) -> bool {
    words.contains(&token.text()) && token.file_text()[..token.start()].ends_with('\n')
}

/// The file with each missing bracket written over white space, so that no offset changes.
fn with_brackets_closed(root: Node<'_>, is_recovery_point: fn(Node<'_>) -> bool) -> Option<String> {
    let is_token = |node: &Node<'_>| node.parts().next().is_none() && node.start() < node.end();
    let tokens = || root.descendants().filter(is_token);
    let is_closer = |token: Node<'_>| matches!(token.kind(), ")" | "]" | "}");
    if tokens().filter_map(closer_of).count() <= tokens().filter(|&it| is_closer(it)).count() {
        return None;
    }
    let text = root.file_text();
    let (mut patched, mut open, mut last_token_end) = (text.as_bytes().to_vec(), Vec::new(), 0);
    for token in tokens() {
        if closer_of(token).is_some() {
            open.push(token);
        } else if is_closer(token) {
            let mut nearest = open.iter().rev().take(MAX_LEFT_OPEN);
            if let Some(inner) = nearest.position(|&it| closer_of(it) == Some(token.kind())) {
                let unclosed = open.split_off(open.len() - inner);
                close(&mut patched, &unclosed, last_token_end, token.start());
                open.pop();
            }
        } else if !open.is_empty() && is_recovery_point(token) {
            let line_end = text[..token.start()].rfind('\n').unwrap_or_default();
            close(&mut patched, &std::mem::take(&mut open), last_token_end, line_end);
        }
        last_token_end = token.end();
    }
    String::from_utf8(patched).ok()
}

/// A closing bracket that would skip more open ones than this is taken for a stray.
const MAX_LEFT_OPEN: usize = 8;

/// Writes the closers of `open` before `end`: after the last token if there is room, or else over
/// the contents of the innermost brackets.
fn close(patched: &mut [u8], open: &[Node<'_>], last_token_end: usize, end: usize) {
    let after_openers = (1..=open.len()).rev().map(|count| (open[count - 1].end(), count));
    let mut places = std::iter::once((last_token_end, open.len())).chain(after_openers);
    let Some((start, count)) = places.find(|(start, count)| *count > 0 && start + count <= end)
    else {
        return;
    };
    let closers: String = open[..count].iter().rev().copied().filter_map(closer_of).collect();
    patched[start..end].fill(b' ');
    patched[start..start + count].copy_from_slice(closers.as_bytes());
}

fn closer_of(token: Node<'_>) -> Option<&'static str> {
    match token.kind() {
        "(" => Some(")"),
        "[" => Some("]"),
        "{" | "${" => Some("}"),
        _ => None,
    }
}
