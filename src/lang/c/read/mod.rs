//! Text to tokens, and the shapes that runs of tokens have. Nothing here records a fact.
//!
//! Every branch of a conditional is kept, and no macro is expanded. A position is an index into
//! the tokens.

mod brackets;
mod conditions;
mod directives;
mod head;
mod keywords;
mod lexer;
mod names;
mod tail;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub use directives::{Constant, Macro};
pub use head::{Base, Head, Naming, Record, Reference, Words};
pub use lexer::{Kind, Token, with_plain_blanks};
pub use names::{Angles, Path};
pub use tail::{Body, Tail};

use super::Dialect;
use crate::facts::Name;

/// The end of a declaration's head is looked for over this many tokens, a group counting as one.
/// With no bound, a file that never gets to it would take quadratic time.
const MAX_LOOKAHEAD: usize = 2000;

pub struct Tokens<'t> {
    text: &'t str,
    /// The code, then each macro's parameters and body. [`Kind::End`] follows each of these runs.
    tokens: Vec<Token>,
    pub macros: Vec<Macro<'t>>,
    pub constants: Vec<Constant>,
    /// Each with its opening `"` or `<`.
    pub includes: Vec<&'t str>,
    /// Those of them that are [hosted](super::is_hosted_header) headers and under no condition.
    pub hosted_includes: Vec<&'t str>,
    /// The name in each `#pragma weak`, with the function that it is another name for.
    pub weak_pragmas: Vec<(Token, Option<Token>)>,
    /// The file's own macros for `__attribute__((weak))`.
    pub weak_macros: Vec<&'t str>,
    /// The byte offsets at which each macro is undefined.
    undefs: FxHashMap<&'t str, Vec<usize>>,
    pub is_cpp: bool,
    pub is_balanced: bool,
}

impl<'t> Tokens<'t> {
    /// With no `dialect`, the text decides it.
    pub fn new(text: &'t str, dialect: Option<Dialect>) -> Tokens<'t> {
        let mut tokens = directives::read(text);
        tokens.is_cpp = dialect.map_or_else(|| tokens.looks_like_cpp(), |it| it == Dialect::Cpp);
        for token in tokens.tokens.iter_mut().filter(|token| token.kind == Kind::Word) {
            token.kind = keywords::kind_of(token.text(text), tokens.is_cpp);
        }
        let mut runs = tokens.tokens.split_inclusive_mut(|token| token.kind == Kind::End);
        tokens.is_balanced = runs.next().is_none_or(|code| brackets::pair_code(code, text));
        runs.for_each(brackets::pair_macro);
        tokens
    }

    /// Asked before keywords are told from other words.
    fn looks_like_cpp(&self) -> bool {
        use Kind::*;
        let starts_statement = |at: usize| {
            self.starts_line(at) || matches!(self.kind(at - 1), Semicolon | Brace | BraceEnd)
        };
        let is_sign = |at: usize| match (self.kind(at), self.kind(at + 1)) {
            (Word, Scope) => self.kind(at + 2) == Word && !self.is_in_attribute(at),
            (Word, Less) => self.text(at) == "template" && starts_statement(at),
            (Word, Colon) => self.text(at) == "public" && starts_statement(at),
            (Word, Word | Brace | Tilde) if starts_statement(at) => match self.text(at) {
                "namespace" | "class" | "using" | "virtual" | "explicit" => true,
                word => word == "struct" && self.kind(at + 2) == Colon,
            },
            _ => false,
        };
        // A C header may hold a little C++ for those who include it from there.
        let is_for_all = |&at: &usize| !self.condition(at).as_str().contains("__cplusplus");
        let code = (0..).take_while(|&at| self.kind(at) != Kind::End);
        // In a macro, `::` is as likely to be part of an `asm`, so only this sign counts there.
        let is_method = |&at: &usize| {
            self.kind(at) == ParenEnd
                && matches!(self.text(at + 1), "const" | "noexcept")
                && (matches!(self.kind(at + 2), Brace | Semicolon | Assign)
                    || matches!(self.text(at + 2), "noexcept" | "override"))
        };
        let methods = (0..self.tokens.len()).filter(is_method);
        code.filter(|&at| is_sign(at)).chain(methods).any(|at| is_for_all(&at))
    }

    /// C has `[[gnu::cold]]` too.
    fn is_in_attribute(&self, at: usize) -> bool {
        /// An attribute seldom has more tokens.
        const MAX_TOKENS: usize = 16;
        let mut before = (1..at).rev().take(MAX_TOKENS);
        let bracket = before.find(|&it| matches!(self.kind(it), Kind::Bracket | Kind::BracketEnd));
        bracket.is_some_and(|it| [self.kind(it - 1), self.kind(it)] == [Kind::Bracket; 2])
    }

    /// Whether the token at `at` is `=`, or an operator such as `+=`.
    pub fn is_assignment(&self, at: usize) -> bool {
        match self.kind(at) {
            Kind::Arithmetic => self.text(at).ends_with('='),
            // `>>=` is two tokens, since the first may close a template's arguments.
            Kind::Comparison => self.text(at) == ">=" && self.kind(at - 1) == Kind::Greater,
            kind => kind == Kind::Assign,
        }
    }

    /// How often the macro that is named at `at` has been undefined before that place.
    pub fn generation(&self, at: usize) -> usize {
        let undefs = self.undefs.get(self.text(at));
        undefs.map_or(0, |all| all.partition_point(|&it| it < self.byte_offset(at)))
    }

    /// The bytes from the definition of the macro that is named at `at` to its `#undef`.
    pub fn lifetime(&self, at: usize) -> Range<usize> {
        let end = self.undefs.get(self.text(at)).and_then(|all| all.get(self.generation(at)));
        self.byte_offset(at)..end.copied().unwrap_or(usize::MAX)
    }

    pub fn kind(&self, at: usize) -> Kind {
        self.tokens.get(at).map_or(Kind::End, |token| token.kind)
    }

    pub fn text(&self, at: usize) -> &'t str {
        self.tokens.get(at).map_or("", |token| token.text(self.text))
    }

    pub fn name(&self, at: usize) -> Name {
        Name::new(self.text(at))
    }

    pub fn byte_offset(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(self.text.len(), |token| token.start as usize)
    }

    pub fn condition(&self, at: usize) -> Name {
        self.tokens.get(at).map_or(Name::EMPTY, |token| token.condition)
    }

    pub fn starts_line(&self, at: usize) -> bool {
        self.tokens.get(at).is_none_or(|token| token.starts_line)
    }

    /// Whether nothing stands between a token and the one before it.
    pub fn is_attached(&self, at: usize) -> bool {
        at > 0 && self.tokens.get(at - 1).is_some_and(|it| it.end as usize == self.byte_offset(at))
    }

    /// The bracket that closes the one at `at`. Any other token closes itself.
    pub fn close(&self, at: usize) -> usize {
        at + self.tokens.get(at).map_or(0, |token| token.span as usize)
    }

    /// The position after a token, or after the whole group that it opens.
    pub fn after(&self, at: usize) -> usize {
        let close = self.close(at);
        close + usize::from(self.kind(close) != Kind::End)
    }

    /// The position after the round brackets at `at`, or `at` if there are none.
    pub fn after_arguments(&self, at: usize) -> usize {
        if self.kind(at) == Kind::Paren { self.after(at) } else { at }
    }

    /// The positions from `at` to the end of the group around it, stepping over inner groups.
    pub fn level(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| Some(self.after(at)))
            .take_while(|&at| !self.kind(at).closes())
    }

    /// The parts between the commas of `range`, which holds types rather than comparisons.
    pub fn split(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut at = range.start;
        std::iter::from_fn(move || {
            let start = Some(at).filter(|&at| at < range.end)?;
            while at < range.end && self.kind(at) != Kind::Comma {
                let angles = self.after_angles(at, Angles::InType).filter(|&end| end <= range.end);
                at = angles.unwrap_or(self.close(at) + 1);
            }
            at += 1;
            Some(start..(at - 1).min(range.end))
        })
    }

    /// The first token of one of `kinds` at the level of `start`, if one is near.
    pub fn find(&self, start: usize, kinds: &[Kind]) -> Option<usize> {
        self.level(start).take(MAX_LOOKAHEAD).find(|&at| kinds.contains(&self.kind(at)))
    }

    /// The parameters in the brackets at `open`, of which `void` is none.
    pub fn parameters(&self, open: usize) -> impl Iterator<Item = Range<usize>> {
        self.items(open).filter(|it| it.len() > 1 || self.text(it.start) != "void")
    }

    /// The parts between the commas of the group that opens at `open`.
    pub fn items(&self, open: usize) -> impl Iterator<Item = Range<usize>> {
        self.split(open + 1..self.close(open))
    }
}
