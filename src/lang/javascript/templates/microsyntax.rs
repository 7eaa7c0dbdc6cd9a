//! What Angular's expressions have beyond TypeScript's: clauses, as in
//! `let item of items; trackBy: byId`, and pipes.

use super::code::{Sign, is_word_part, signs, split_word};
use super::steps::{Bound, Step, Template};

/// Reads the clauses of a structural directive or a block. `item` is a loop's variable, if that was
/// written before `clauses`.
pub fn read<'t>(template: &mut Template<'t>, mut clauses: &'t str, mut item: Option<&'t str>) {
    let mut is_first = item.is_none();
    loop {
        clauses = clauses.trim_start_matches(is_separator);
        let (mut key, mut rest) = split_word(clauses);
        if key == "let" {
            (key, rest) = split_word(rest);
            if !rest.starts_with('=') {
                item.replace(key).into_iter().for_each(|it| bind_unknown(template, it));
                (clauses, is_first) = (rest, false);
                continue;
            }
        } else if is_first {
            rest = clauses;
        } else if key.is_empty() {
            break;
        }
        clauses = match (rest.strip_prefix('='), split_word(rest)) {
            // `let i = index`
            (Some(source), _) => {
                bind_unknown(template, key);
                split_word(source).1
            }
            // `index as i`
            (_, ("as", rest)) => {
                let (name, rest) = split_word(rest);
                bind_unknown(template, name);
                rest
            }
            _ => {
                let item = item.take_if(|_| key == "of");
                read_expression(template, rest.strip_prefix(':').unwrap_or(rest), item)
            }
        };
        is_first = false;
    }
    item.into_iter().for_each(|it| bind_unknown(template, it));
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ';' | ',')
}

fn bind_unknown<'t>(template: &mut Template<'t>, name: &'t str) {
    template.push(Step::Bind(name, Bound::Unknown));
}

/// Reads `expression` or `expression as name`, and returns what follows.
fn read_expression<'t>(
    template: &mut Template<'t>,
    text: &'t str,
    item: Option<&'t str>,
) -> &'t str {
    let text = text.trim_start();
    let (code, mut rest) = text.split_at(expression_length(text));
    let mut alias = None;
    if let ("as", named) = split_word(rest.trim_start_matches(is_separator)) {
        let name;
        (name, rest) = split_word(named);
        alias = Some(name);
    }
    template.push(match (item, alias) {
        (Some(item), _) => Step::Bind(item, Bound::ItemOf(code)),
        (None, Some(alias)) => Step::Bind(alias, Bound::Value(code)),
        (None, None) => Step::Value(code),
    });
    item.and(alias).into_iter().for_each(|it| bind_unknown(template, it));
    rest
}

/// An expression ends at a separator, or where a word follows an operand: `ready else waiting`.
fn expression_length(text: &str) -> usize {
    let is_operator = |word| matches!(word, "typeof" | "void" | "in" | "instanceof");
    let starts_clause = |at: usize| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        if !after.starts_with(char::is_alphabetic) {
            return false;
        }
        let before = before.trim_end();
        before.ends_with(|it| is_word_part(it) || ")]}'\"".contains(it))
            && !before.rsplit(|it| !is_word_part(it)).next().is_some_and(is_operator)
            && !is_operator(split_word(after).0)
    };
    let ends = |it: &Sign| {
        matches!(it.byte, b';' | b',') || it.byte.is_ascii_whitespace() && starts_clause(it.at)
    };
    signs(text).filter(|it| it.depth == 0).find(ends).map_or(text.len(), |it| it.at)
}

/// `code` as TypeScript of the same length, and the names of its pipes. `a | date:b` becomes
/// `a | 0000|b`, which evaluates the same operands and has no type.
pub fn without_pipes(code: &str) -> (String, Vec<&str>) {
    let (mut respelled, mut pipes) = (code.to_owned(), Vec::new());
    // The depths at which a colon would start a pipe's argument.
    let mut open: Vec<usize> = Vec::new();
    for Sign { at, byte, depth } in signs(code) {
        let is_in_pipe = open.last() == Some(&depth);
        match byte {
            b'|' if !code[..at].ends_with('|') && !code[at + 1..].starts_with('|') => {
                let name = split_word(&code[at + 1..]).0;
                let range = super::code::range_in(code, name);
                respelled.replace_range(range, &"0".repeat(name.len()));
                pipes.push(name);
                open.extend((!is_in_pipe).then_some(depth));
            }
            b':' if is_in_pipe => respelled.replace_range(at..=at, "|"),
            b'?' if code[at + 1..].starts_with(['.', '?']) || code[..at].ends_with('?') => {}
            b',' | b'?' | b')' | b']' | b'}' if is_in_pipe => _ = open.pop(),
            _ => {}
        }
    }
    (respelled, pipes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pipes_become_operators() {
        let (code, pipes) = without_pipes("{ a: x || y | cut:1:'|', b: (z | up) ? c : d }");
        assert_eq!(code, "{ a: x || y | 000|1|'|', b: (z | 00) ? c : d }");
        assert_eq!(pipes, ["cut", "up"]);
    }
}
