//! Names: qualified ones, template arguments, operators, and what a spelling suggests.

use super::{Kind, Tokens};
use crate::facts::Name;
use crate::lang::conventions::{C, Place, Role};

/// A `<` with no `>` within this many tokens is a comparison. Without a bound, a long run of
/// comparisons would take quadratic time.
const MAX_TEMPLATE_TOKENS: usize = 400;

/// `a::b<T>::c`.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    pub start: usize,
    /// Where its last name starts.
    pub last: usize,
    pub end: usize,
}

impl Path {
    pub fn word(at: usize) -> Path {
        Path { start: at, last: at, end: at + 1 }
    }

    pub fn is_one_word(self) -> bool {
        self.end == self.start + 1
    }

    pub fn is_qualified(self) -> bool {
        self.last > self.start
    }
}

/// Where a `<` stands, which decides how much proof it takes to be a bracket.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Angles {
    InType,
    InExpression,
}

impl Tokens<'_> {
    pub fn path(&self, start: usize, angles: Angles) -> Option<Path> {
        let mut at = start + usize::from(self.kind(start) == Kind::Scope);
        loop {
            at += usize::from(self.kind(at) == Kind::Template && at > start);
            let last = at;
            at = self.after_name(at)?;
            if !self.is_cpp {
                return Some(Path { start, last, end: at });
            }
            at = self.after_angles(at, angles).unwrap_or(at);
            let goes_on = self.kind(at) == Kind::Scope
                && matches!(self.kind(at + 1), Kind::Word | Kind::Tilde | Kind::Operator | Kind::Template)
                // In `EXPORT ::size_t`, a new name starts.
                && (self.is_attached(at) || !self.is_attached(at + 1) || !self.is_macro_like(last));
            if !goes_on {
                return Some(Path { start, last, end: at });
            }
            at += 1;
        }
    }

    /// The position after a word, a destructor's name or an operator's.
    pub fn after_name(&self, at: usize) -> Option<usize> {
        match self.kind(at) {
            Kind::Word => Some(at + 1),
            Kind::Tilde if self.is_cpp && self.kind(at + 1) == Kind::Word => Some(at + 2),
            Kind::Operator => {
                let ends = |&it: &usize| {
                    matches!(self.kind(it), Kind::Paren | Kind::Semicolon | Kind::Comma)
                };
                let rest = self.level(self.after(at + 1)).take(MAX_TEMPLATE_TOKENS).find(ends);
                rest.or(Some(self.after(at + 1)))
            }
            _ => None,
        }
    }

    /// The name that starts at `at`, spelled one way: `operator bool`, `operator[]`, `~Base`.
    pub fn whole_name(&self, at: usize) -> Name {
        match self.after_name(at) {
            Some(end) if end > at + 1 => Name::new(&self.spelled(at..end)),
            _ => self.name(at),
        }
    }

    /// Tokens as one line of text, without qualifying names, so that equal types read alike.
    pub fn spelled(&self, positions: impl Iterator<Item = usize>) -> String {
        let mut spelled = String::new();
        let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
        for at in positions {
            let text = self.text(at);
            let qualifies = self.kind(at) == Kind::Word && self.kind(at + 1) == Kind::Scope;
            if qualifies || matches!(text, "::" | "typename" | "struct" | "class" | "enum") {
                continue;
            }
            if spelled.ends_with(',')
                || spelled.ends_with(is_in_word) && text.starts_with(is_in_word)
            {
                spelled.push(' ');
            }
            spelled.push_str(text);
        }
        spelled
    }

    /// The position after the template arguments that open at `open`, if some do.
    pub fn after_angles(&self, open: usize, angles: Angles) -> Option<usize> {
        use Kind::*;
        if self.kind(open) != Less || !self.is_cpp {
            return None;
        }
        let (mut depth, is_expression) = (0, angles == Angles::InExpression);
        for at in self.level(open).take(MAX_TEMPLATE_TOKENS) {
            match self.kind(at) {
                Less if at == open || matches!(self.kind(at - 1), Word | Template | Cast) => {
                    depth += 1;
                }
                Greater if depth > 1 => depth -= 1,
                Greater => {
                    let next = self.kind(at + 1);
                    let is_whole = matches!(
                        next,
                        Paren | Scope | Brace | Comma | Semicolon | ParenEnd | BraceEnd
                    );
                    return (is_whole || !is_expression).then_some(at + 1);
                }
                Semicolon => return None,
                And if matches!(self.kind(at + 1), Greater | Comma | Ellipsis) => {}
                And | Or | Question | Assign if is_expression && depth == 1 => return None,
                _ => {}
            }
        }
        None
    }

    /// Whether the word at `at` is spelled as macros and constants are.
    pub fn is_capitals(&self, at: usize) -> bool {
        let text = self.text(at);
        self.kind(at) == Kind::Word
            && text.len() > 1
            && text.bytes().all(|it| it.is_ascii() && !it.is_ascii_lowercase())
    }

    /// Whether the word at `at` is spelled as attribute macros are: `EXPORT`, `__init`, `_In_`.
    pub fn is_macro_like(&self, at: usize) -> bool {
        let is_annotation = |text: &str| {
            text.starts_with("__")
                || text.starts_with('_')
                    && text[1..].starts_with(char::is_uppercase)
                    && (text.ends_with('_') || matches!(text, "_Nullable" | "_Nonnull" | "_Atomic"))
                || C.has(Place::Annotation, Role::Inert, text)
        };
        self.is_capitals(at) || self.kind(at) == Kind::Word && is_annotation(self.text(at))
    }

    /// Whether the word at `at` has `role`, as an attribute or a macro for one.
    pub fn is_annotation(&self, at: usize, role: Role) -> bool {
        // Most words beside a function's name are types, which are not worth the lookup.
        let is_in_list = || matches!(self.kind(at - 1), Kind::Paren | Kind::Comma | Kind::Scope);
        self.kind(at) == Kind::Word
            && (self.text(at).starts_with('_') || self.is_capitals(at) || at > 0 && is_in_list())
            && C.has(Place::Annotation, role, self.text(at))
    }

    /// The position after the constraint that follows the `requires` at `at`.
    pub fn after_constraint(&self, mut at: usize) -> usize {
        loop {
            at += 1 + usize::from(self.kind(at + 1) == Kind::Not);
            at = match self.path(at, Angles::InType) {
                Some(test) => test.end,
                None if self.kind(at) == Kind::Requires => self.after_requirements(at),
                None if self.kind(at) == Kind::Paren => self.after(at),
                None => at,
            };
            if !matches!(self.kind(at), Kind::And | Kind::Or) {
                return at;
            }
        }
    }

    /// The position after the `requires (T x) { … }` at `at`, which runs nothing.
    pub fn after_requirements(&self, at: usize) -> usize {
        let body = self.after_arguments(at + 1);
        if self.kind(body) == Kind::Brace { self.after(body) } else { body }
    }

    /// The position after the attribute at `at`, if the language's own syntax shows one there.
    pub fn after_attribute(&self, at: usize) -> Option<usize> {
        match (self.kind(at), self.kind(at + 1)) {
            (Kind::Attribute, _) => Some(self.after_arguments(at + 1)),
            (Kind::Bracket, Kind::Bracket) => Some(self.after(at)),
            _ => None,
        }
    }
}
