//! Pairs brackets, so that a reader can step over a group and never runs out of one.

use super::{Kind, Token};

/// Returns whether they all had partners. `code` ends with [`Kind::End`].
pub fn pair_code(code: &mut [Token], text: &str) -> bool {
    let count = |kind| code.iter().filter(|token| token.kind == kind).count();
    let trusts_layout = count(Kind::Brace) != count(Kind::BraceEnd);
    pair(code, trusts_layout.then_some(text))
}

/// A macro may well open what another closes.
pub fn pair_macro(body: &mut [Token]) {
    pair(body, None);
}

/// With a `layout`, a `}` at the left margin closes only what a line at the margin opened.
fn pair(tokens: &mut [Token], layout: Option<&str>) -> bool {
    let is_at_margin = |token: Token| {
        let before = |text: &str| text.as_bytes()[..token.start as usize].last().copied();
        layout.is_some_and(|text| matches!(before(text), None | Some(b'\n')))
    };
    let mut open: Vec<(usize, bool)> = Vec::new();
    let (mut is_balanced, mut line_is_at_margin) = (true, true);
    for at in 0..tokens.len() {
        let token = tokens[at];
        if token.starts_line && open.last().is_none_or(|&(it, _)| tokens[it].kind == Kind::Brace) {
            line_is_at_margin = is_at_margin(token);
        }
        let wanted = match token.kind {
            Kind::ParenEnd => Kind::Paren,
            Kind::BracketEnd => Kind::Bracket,
            Kind::BraceEnd | Kind::End => Kind::Brace,
            kind if kind.opens() => {
                open.push((at, line_is_at_margin));
                continue;
            }
            _ => continue,
        };
        let mut is_paired = token.kind == Kind::End;
        while let Some(&(opener, opens_at_margin)) = open.last() {
            let kind = tokens[opener].kind;
            if wanted != Kind::Brace && kind != wanted {
                break;
            }
            open.pop();
            if kind != wanted || is_at_margin(token) && !opens_at_margin {
                (tokens[opener].kind, is_balanced) = (Kind::Stray, false);
                continue;
            }
            tokens[opener].span = (at - opener) as u32;
            if token.kind != Kind::End {
                is_paired = true;
                break;
            }
            is_balanced = false;
        }
        if !is_paired {
            (tokens[at].kind, is_balanced) = (Kind::Stray, false);
        }
    }
    is_balanced
}

/// Disarms the brackets of `branch` that have no partner in it.
pub fn drop_unpaired(branch: &mut [Token]) {
    let mut open = Vec::new();
    for token in branch {
        if token.kind.opens() {
            open.push(token);
        } else if token.kind.closes() && open.pop().is_none() {
            token.kind = Kind::Stray;
        }
    }
    open.into_iter().for_each(|token| token.kind = Kind::Stray);
}
