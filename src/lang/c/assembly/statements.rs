//! Text to statements. C's reader has taken out the comments and the preprocessor's lines.

use std::ops::Range;

use crate::facts::Name;
use crate::lang::c::read::{Kind, Tokens};

/// A whole symbol such as `.Lloop.2`, a number, a string or one sign.
#[derive(Clone, Copy)]
pub struct Word<'t> {
    pub text: &'t str,
    pub at: usize,
    pub condition: Name,
}

#[derive(Clone, Copy)]
pub enum Statement<'s, 't> {
    Label(Word<'t>),
    /// An instruction, a directive or the use of a macro, with its operands.
    Operation(Word<'t>, &'s [Word<'t>]),
}

pub struct Statements<'t> {
    words: Vec<Word<'t>>,
    /// What lies between line ends and semicolons.
    runs: Vec<Range<usize>>,
}

impl<'t> Statements<'t> {
    pub fn new(text: &'t str, tokens: &Tokens<'t>) -> Statements<'t> {
        let (mut words, mut runs) = (Vec::<Word<'t>>::new(), Vec::new());
        let (mut start, mut is_in_comment) = (0, false);
        for at in (0..).take_while(|&at| tokens.kind(at) != Kind::End) {
            let (mut offset, word) = (tokens.byte_offset(at), tokens.text(at));
            is_in_comment &= !tokens.starts_line(at);
            if tokens.starts_line(at) || word == ";" {
                runs.push(std::mem::replace(&mut start, words.len())..words.len());
            }
            // `#4` is a number and `@function` a type.
            is_in_comment |= matches!(word, "#" | "##" | "@" | "!") && !tokens.is_attached(at + 1);
            // On m68k it starts a comment, and elsewhere no function's name follows it.
            is_in_comment |= word == "|";
            if is_in_comment || word == ";" {
                continue;
            }
            // `\parameter` and `loop\@` keep their backslashes, so that they are no symbols.
            let end =
                offset + word.len() + usize::from(text[offset + word.len()..].starts_with("\\@"));
            offset -= usize::from(text[..offset].ends_with('\\'));
            match words.last_mut() {
                Some(last)
                    if last.at + last.text.len() == offset
                        && is_wordlike(last.text)
                        && is_wordlike(&text[offset..]) =>
                {
                    last.text = &text[last.at..end];
                }
                _ => words.push(Word {
                    text: &text[offset..end],
                    at: offset,
                    condition: tokens.condition(at),
                }),
            }
        }
        runs.push(start..words.len());
        Statements { words, runs }
    }

    pub fn iter(&self) -> impl Iterator<Item = Statement<'_, 't>> {
        self.runs.iter().flat_map(|run| {
            let mut rest = &self.words[run.clone()];
            std::iter::from_fn(move || {
                let (statement, after) = match rest {
                    [] => return None,
                    [label, colon, after @ ..] if colon.text == ":" => {
                        (Statement::Label(*label), after)
                    }
                    // `SYMBOL(name):`
                    [_, open, label, _, colon, after @ ..]
                        if (open.text, colon.text) == ("(", ":") =>
                    {
                        (Statement::Label(*label), after)
                    }
                    [name, operands @ ..] => (Statement::Operation(*name, operands), &[][..]),
                };
                rest = after;
                Some(statement)
            })
        })
    }
}

fn is_wordlike(text: &str) -> bool {
    text.starts_with(|it: char| it.is_alphanumeric() || matches!(it, '_' | '.' | '$' | '\\'))
}
