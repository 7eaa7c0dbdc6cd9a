//! The test of an `#if`, as the text of a condition.

use super::{Kind, Token};
use crate::lang::conventions::{C, Place, Role};

/// `defined(A) && !defined B` becomes `A && !B`.
pub fn spell(mut test: &[Token], file: &str) -> String {
    let mut spelled = String::new();
    while let [first, rest @ ..] = test {
        let (token, rest) = match rest {
            _ if !is_like_defined(first.text(file)) => (first, rest),
            [open, name, _, rest @ ..] if open.kind == Kind::Paren => (name, rest),
            [name, rest @ ..] => (name, rest),
            [] => (first, rest),
        };
        use Kind::*;
        let space =
            if matches!(token.kind, And | Or | Comparison | Less | Greater) { " " } else { "" };
        spelled.extend([space, token.text(file), space]);
        test = rest;
    }
    spelled
}

fn is_like_defined(word: &str) -> bool {
    word == "defined" || C.has(Place::Macro, Role::Condition, word)
}

pub fn negate(test: &str) -> String {
    let is_one_name = !test.contains([' ', '(']);
    match test.strip_prefix('!') {
        Some(name) if is_one_name => name.to_owned(),
        _ if is_one_name => format!("!{test}"),
        _ => format!("!({test})"),
    }
}
