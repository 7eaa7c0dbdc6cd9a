//! What follows a function's parameters, up to its body.

use super::{Kind, MAX_LOOKAHEAD, Naming, Tokens};
use crate::lang::conventions::{C, Place, Role};

/// This many headers under an `#if` may share a body.
const MAX_HEADERS: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Tail {
    pub is_const: bool,
    /// It is for temporaries alone: `&&`.
    pub is_for_rvalues: bool,
    pub is_override: bool,
    pub is_constrained: bool,
    /// The type after `->`.
    pub result: Option<usize>,
    /// The colon before a constructor's initialisers.
    pub initializers: Option<usize>,
    /// Where the declarations of old-style parameters start.
    pub old_parameters: Option<usize>,
    pub body: Body,
    /// Where the next declaration starts, or the comma or semicolon before it.
    pub end: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Body {
    #[default]
    Elsewhere,
    At(usize),
    /// `= 0`.
    Pure,
    /// `= default` or `= delete`.
    Unwritten,
}

impl Tail {
    /// Where its attributes end.
    pub fn attributes_end(&self) -> usize {
        let body = if let Body::At(body) = self.body { body } else { self.end };
        self.initializers.or(self.old_parameters).unwrap_or(body)
    }
}

impl Tokens<'_> {
    /// The tail at `start` of the function whose parameters open at `parameters`.
    pub fn tail(&self, parameters: usize, start: usize) -> Tail {
        let mut tail = self.own_tail(start);
        if tail.body != Body::Elsewhere
            || matches!(self.kind(tail.end), Kind::Semicolon | Kind::Comma)
        {
            return tail;
        }
        if let Some(body) = self.after_old_parameters(parameters, start) {
            (tail.old_parameters, tail.body, tail.end) =
                (Some(start), Body::At(body), self.after(body));
        } else if self.condition(tail.end) != self.condition(parameters) {
            tail.body = self.shared_body(tail.end).unwrap_or_default();
        }
        tail
    }

    fn own_tail(&self, start: usize) -> Tail {
        let mut tail = Tail { end: start, ..Tail::default() };
        let mut at = start;
        while at < start + MAX_LOOKAHEAD {
            at = match self.kind(at) {
                // It counts only if the tail goes on after it.
                Kind::Word if !self.starts_declaration(at, start) => {
                    let word = self.text(at);
                    tail.is_override |= matches!(word, "final" | "override")
                        || C.has(Place::Annotation, Role::Override, word);
                    at = self.after_arguments(at + 1);
                    continue;
                }
                Kind::Const | Kind::Ampersand | Kind::And => {
                    let is_of_next = self.kind(at + 1).starts_type() || !self.is_cpp;
                    if is_of_next {
                        break;
                    }
                    tail.is_const |= self.kind(at) == Kind::Const;
                    tail.is_for_rvalues |= self.kind(at) == Kind::And;
                    at + 1
                }
                Kind::Specifier
                    if matches!(
                        self.text(at),
                        "volatile" | "mutable" | "constexpr" | "consteval"
                    ) || self.is_cpp
                        && matches!(self.kind(at + 1), Kind::Brace | Kind::Arrow) =>
                {
                    at + 1
                }
                Kind::Requires => {
                    tail.is_constrained = true;
                    self.after_constraint(at)
                }
                Kind::Flow if self.is_cpp => self.after_arguments(at + 1),
                Kind::Arrow => {
                    tail.result = Some(at + 1);
                    let result = self.head(at + 1, Naming::Nameless);
                    tail.is_override |= self.text(result.end - 1) == "override";
                    result.end
                }
                Kind::Colon if self.is_cpp => {
                    tail.initializers = Some(at);
                    let Some(body) = self.after_initializers(at) else { break };
                    body
                }
                Kind::Brace => return Tail { body: Body::At(at), end: self.after(at), ..tail },
                Kind::Assign if self.text(at + 1) == "0" => {
                    return Tail { body: Body::Pure, end: at + 2, ..tail };
                }
                Kind::Assign if matches!(self.text(at + 1), "default" | "delete") => {
                    return Tail {
                        body: Body::Unwritten,
                        end: self.after_arguments(at + 2),
                        ..tail
                    };
                }
                Kind::Semicolon | Kind::Comma | Kind::Assign => return Tail { end: at, ..tail },
                Kind::Stray => at + 1,
                _ => match self.after_attribute(at) {
                    Some(end) => end,
                    None => break,
                },
            };
            tail.end = at;
        }
        tail
    }

    /// Whether the word at `at` is no attribute of the function whose tail is at `start`.
    fn starts_declaration(&self, at: usize, start: usize) -> bool {
        let is_plain = !self.is_macro_like(at) && !matches!(self.text(at), "override" | "final");
        is_plain
            && (matches!(self.kind(at + 1), Kind::Word | Kind::Star)
                || self.condition(at) != self.condition(start - 1))
    }

    fn after_initializers(&self, colon: usize) -> Option<usize> {
        let ends = |&at: &usize| match self.kind(at) {
            Kind::Brace => {
                !matches!(self.kind(self.after(at)), Kind::Comma | Kind::Brace | Kind::Ellipsis)
            }
            kind => kind == Kind::Semicolon,
        };
        self.level(colon).take(MAX_LOOKAHEAD).find(ends)
    }

    /// The body in `f(a, b) int a; char *b; {`.
    fn after_old_parameters(&self, parameters: usize, start: usize) -> Option<usize> {
        let is_name = |at: usize| matches!(self.kind(at), Kind::Word | Kind::Comma);
        let has_names =
            self.kind(parameters + 1) == Kind::Word && self.level(parameters + 1).all(is_name);
        (has_names && !self.is_cpp).then_some(())?;
        self.find(start, &[Kind::Brace]).filter(|&body| self.kind(body - 1) == Kind::Semicolon)
    }

    /// The body after the other headers that start at `at`, each in a branch of its own.
    fn shared_body(&self, mut at: usize) -> Option<Body> {
        for _ in 0..MAX_HEADERS {
            let head = self.head(at, Naming::Named(""));
            let tail = head.is_function().then(|| self.own_tail(head.end))?;
            if tail.body != Body::Elsewhere {
                return Some(tail.body);
            }
            at = tail.end;
        }
        None
    }
}
