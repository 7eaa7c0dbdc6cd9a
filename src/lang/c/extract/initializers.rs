//! Initialisers and assignments, which put functions in the pointers that calls go through.

use super::Extractor;
use crate::facts::{Access, Expr, ExprId, Name, Namespace, SiteKind};
use crate::lang::c::read::{Base, Head, Kind, Reference};
use crate::lang::c::vocabulary::Operation;
use crate::name;

/// The value of an assignment is searched this far for a `?`.
const MAX_TEST_TOKENS: usize = 24;

/// The parameter that takes the rest of a macro's arguments.
pub(super) const REST: &str = "__VA_ARGS__";

/// A macro that is used as an initialiser has two more parameters: what it is the value of, and the
/// struct around that. `{ name, run }` fills the first, and `.suspend = f, .resume = g` the second.
pub(super) fn place_names() -> [Name; 2] {
    [name!("<place>"), name!("<around>")]
}

impl Extractor<'_> {
    /// Reads what follows the head of `target`, a variable of the type `ty`, and returns its value.
    pub(super) fn initializer(&mut self, head: &Head, ty: ExprId, target: ExprId) -> ExprId {
        let is_object = self.is_cpp && head.pointers == 0 && head.reference == Reference::None;
        let class = match head.base {
            Base::Named(class) if is_object && head.dimensions == 0 => Some(class.last),
            _ => None,
        };
        let open = head.parameters.filter(|_| !head.is_indirect);
        let is_designated = self.tokens.kind(self.at + 1) == Kind::Dot;
        if head.pointers == 0
            && [0, 1].iter().any(|it| self.tokens.kind(self.at + it) == Kind::Brace)
        {
            self.out.mark_name(ty, Access::Construct);
        }
        match (self.kind(), open, class) {
            (_, Some(open), _) => {
                let callee = if class.is_some() { ty } else { ExprId::UNKNOWN };
                let arguments =
                    self.visit(open, |this| this.construct(callee, open, class.unwrap_or(open)));
                arguments.first().copied().unwrap_or_default()
            }
            (Kind::Brace, _, Some(class)) if !is_designated => {
                let arguments = self.construct(ty, self.at, class);
                for (index, argument) in arguments.into_iter().enumerate() {
                    let field = self.out.part(target, index);
                    self.store(field, argument, class);
                }
                ExprId::UNKNOWN
            }
            (Kind::Brace, ..) if matches!(head.base, Base::Auto) && self.is_cpp => {
                self.arguments(self.at).first().copied().unwrap_or_default()
            }
            (Kind::Brace, ..) => self.assigned(target),
            (Kind::Assign, ..) => {
                self.at += 1;
                self.assigned(target)
            }
            (Kind::Colon, ..) if self.is_cpp && !self.context.is_in_record => {
                self.at += 1;
                let range = self.expression();
                self.out.operation(Operation::Each, &[range])
            }
            (Kind::Semicolon, _, Some(class)) => {
                let call = self.out.result_of(ty, &[]);
                self.site(SiteKind::Implicit, call, class);
                ExprId::UNKNOWN
            }
            _ => ExprId::UNKNOWN,
        }
    }

    /// Reads the value that is put in `target`.
    pub(super) fn assigned(&mut self, target: ExprId) -> ExprId {
        if self.kind() == Kind::Brace {
            return self.braces(target);
        }
        if self.is_row_macro(self.at) && self.initialised.is_none_or(|it| it.0 != self.at) {
            self.initialised = Some((self.at, [target, ExprId::UNKNOWN]));
        }
        if !self.may_give_function(self.at) || self.out.records_uses() {
            return self.deeper(Self::expression);
        }
        self.at = self.after_cast(self.at);
        let at = self.at;
        let value = self.kept(|this| this.deeper(Self::expression));
        self.store(target, value, at);
        value
    }

    pub(super) fn store(&mut self, target: ExprId, value: ExprId, at: usize) {
        if self.context.is_unevaluated {
            return;
        }
        let values = match self.out.facts().expr(value) {
            Expr::Either(arms) => self.out.facts().list(arms).to_vec(),
            _ => vec![value],
        };
        self.out.set_condition(self.tokens.condition(at));
        for value in values {
            self.out.store(target, value, self.tokens.byte_offset(at));
        }
    }

    /// Reads `{ .read = f, [2] = g, h }` as the value of `whole`.
    pub(super) fn braces(&mut self, whole: ExprId) -> ExprId {
        let (tokens, open) = (self.tokens, self.at);
        if !self.names_anything(open) && !self.out.records_uses() {
            self.at = tokens.after(open);
            return ExprId::UNKNOWN;
        }
        let mut position = 0;
        self.inside(open, |this| this.row(whole, &mut position));
        ExprId::UNKNOWN
    }

    /// Reads the next value, or comma, of those that make up `whole`.
    pub(super) fn row(&mut self, whole: ExprId, position: &mut usize) {
        let tokens = self.tokens;
        if self.eat(Kind::Comma) {
            *position += 1;
            return;
        }
        let start = self.at;
        if tokens.text(start) == REST {
            // Each of them is a row such as `.start = f`.
            let rows = self.out.name(tokens.name(start), Namespace::Value);
            let field = self.out.add(Expr::Pasted { base: whole, name: rows });
            self.at += 1;
            return self.store(field, rows, start);
        }
        let is_key = |&at: &usize| {
            matches!(tokens.kind(at), Kind::Dot | Kind::Bracket) || tokens.kind(at - 1) == Kind::Dot
        };
        let assign = tokens
            .level(start)
            .find(|at| !is_key(at))
            .filter(|&at| at > start && tokens.kind(at) == Kind::Assign);
        self.at = assign.map_or(start, |assign| assign + 1);
        let matters = match self.kind() {
            _ if self.out.records_uses() => {
                self.subscripts(start..assign.unwrap_or(start));
                true
            }
            Kind::Brace => self.names_anything(self.at),
            _ => self.may_give_function(self.at) || self.is_row_macro(self.at),
        };
        let place = match assign {
            _ if !matters || !whole.is_known() => ExprId::UNKNOWN,
            Some(assign) => self.designated(whole, start, assign),
            None => self.out.part(whole, *position),
        };
        if self.is_row_macro(self.at) {
            self.initialised = Some((self.at, [place, whole]));
        }
        self.assigned(place);
    }

    /// Whether a macro is used at `at` with what may be a function.
    pub(super) fn is_row_macro(&self, at: usize) -> bool {
        let tokens = self.tokens;
        !self.is_cpp
            && tokens.is_capitals(at)
            && tokens.kind(at + 1) == Kind::Paren
            && (!self.context.is_in_function || !self.context.macro_name.is_empty())
            && self.names_anything(at + 1)
    }

    fn designated(&mut self, whole: ExprId, start: usize, end: usize) -> ExprId {
        let tokens = self.tokens;
        tokens.level(start).take_while(|&at| at < end).fold(whole, |base, at| {
            match tokens.kind(at) {
                Kind::Bracket => self.out.add(Expr::Element(base)),
                Kind::Word => {
                    let field = self.out.member(base, tokens.name(at), Namespace::Value);
                    let access = if at + 1 == end { Access::Initialise } else { Access::WritePart };
                    self.out.accessed(field, access, tokens.byte_offset(at));
                    field
                }
                _ => base,
            }
        })
    }

    /// Whether a group holds more than constants. Most of a large tree's tables do not.
    fn names_anything(&self, open: usize) -> bool {
        let tokens = self.tokens;
        (open..tokens.close(open)).any(|at| {
            tokens.kind(at) == Kind::Word
                && tokens.kind(at - 1) != Kind::Dot
                && (!tokens.is_capitals(at)
                    || tokens.text(at) == REST
                    || self.context.is_in_function && tokens.kind(at + 1) == Kind::Paren)
        })
    }

    /// Whether the value at `at` is spelled as a function or a pointer to one could be.
    pub(super) fn may_give_function(&self, at: usize) -> bool {
        let tokens = self.tokens;
        let ends =
            |&it: &usize| matches!(tokens.kind(it), Kind::Question | Kind::Comma | Kind::Semicolon);
        let end = || tokens.level(at).take(MAX_TEST_TOKENS).find(ends);
        let is_call = || {
            tokens.kind(at) == Kind::Word
                && tokens.kind(at + 1) == Kind::Paren
                && !tokens.is_capitals(at)
                && ends(&tokens.after(at + 1))
        };
        self.is_cpp
            || self.is_plain_name(at)
            || is_call()
            // A macro puts its parameters in brackets.
            || !self.context.macro_name.is_empty() && tokens.kind(at) == Kind::Paren && self.is_plain_name(at + 1)
            || end()
                .is_some_and(|it| tokens.kind(it) == Kind::Question && self.is_plain_name(it + 1))
    }

    pub(super) fn is_plain_name(&self, at: usize) -> bool {
        use Kind::*;
        let (tokens, at) = (self.tokens, self.after_cast(at));
        let is_address = tokens.kind(at) == Ampersand;
        let first = at + usize::from(is_address);
        let mut last = first;
        while matches!(tokens.kind(last + 1), Scope)
            || !is_address && matches!(tokens.kind(last + 1), Dot | Arrow)
        {
            last += 2;
        }
        tokens.kind(last) == Word
            && matches!(
                tokens.kind(last + 1),
                Semicolon | Comma | Colon | ParenEnd | BraceEnd | End
            )
            && !tokens.is_capitals(last)
            && !matches!(tokens.text(last), "true" | "false" | "nullptr")
            && (last > first
                || self
                    .out
                    .local(tokens.name(first))
                    .is_none_or(|it| self.out.facts().may_give_function(it)))
    }

    pub(super) fn after_cast(&self, at: usize) -> usize {
        let after = self.tokens.after_arguments(at);
        let is_cast = after > at && self.tokens.is_type(at);
        if is_cast && matches!(self.tokens.kind(after), Kind::Word | Kind::Ampersand) {
            after
        } else {
            at
        }
    }
}
