//! The test of an `#if`, as the text of a condition.

use super::{Kind, Token};

/// Macros that do as `defined` does.
const TESTS: [&str; 4] = ["defined", "IS_ENABLED", "IS_BUILTIN", "IS_REACHABLE"];

/// `defined(A) && !defined B` becomes `A && !B`.
pub fn spell(mut test: &[Token], file: &str) -> String {
    let mut spelled = String::new();
    while let [first, rest @ ..] = test {
        let (token, rest) = match rest {
            _ if !TESTS.contains(&first.text(file)) => (first, rest),
            [open, name, _, rest @ ..] if open.kind == Kind::Paren => (name, rest),
            [name, rest @ ..] => (name, rest),
            [] => (first, rest),
        };
        use Kind::*;
        let gap =
            if matches!(token.kind, And | Or | Comparison | Less | Greater) { " " } else { "" };
        spelled.extend([gap, token.text(file), gap]);
        test = rest;
    }
    spelled
}

pub fn negate(test: &str) -> String {
    let is_one_name = !test.contains([' ', '(']);
    match test.strip_prefix('!') {
        Some(name) if is_one_name => name.to_owned(),
        _ if is_one_name => format!("!{test}"),
        _ => format!("!({test})"),
    }
}
