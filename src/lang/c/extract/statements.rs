//! Statements and locals. No semicolon is ever required, since a macro may hold it.

use super::Extractor;
use crate::facts::{Expr, ExprId, SiteKind};
use crate::lang::c::read::{Base, Body, Head, Kind, Naming, Path, Reference, Words};
use crate::lang::c::vocabulary::Operation;

impl Extractor<'_> {
    pub(super) fn block(&mut self, open: usize) {
        let mark = self.out.mark();
        self.inside(open, Self::statement);
        self.out.leave(mark);
    }

    pub(super) fn statement(&mut self) {
        let (tokens, at) = (self.tokens, self.at);
        match (self.kind(), tokens.kind(at + 1)) {
            (Kind::Semicolon | Kind::Else | Kind::Flow | Kind::Comma, _) => self.at += 1,
            (Kind::Brace, _) => self.block(at),
            (Kind::Control, _) => self.control(),
            (Kind::Goto, Kind::Word) | (Kind::Word, Kind::Colon) => self.at += 2,
            (Kind::Case, _) => {
                self.at += 1;
                self.expression();
            }
            (Kind::Return, _) => {
                self.at += 1;
                let keeps = self.context.may_return_function && self.may_give_function(self.at);
                let value = self.keeping(keeps, Self::expression);
                match self.context.may_return_function && value.is_known() {
                    // Any value may be converted to a class.
                    true if self.is_cpp => self.site(SiteKind::Return, value, at),
                    true => self.out.returns(value, tokens.byte_offset(at)),
                    false => {}
                }
                self.context.returned = self.context.returned.or(value);
            }
            (Kind::Using, _) => self.using(&[]),
            (Kind::Namespace, Kind::Word) if tokens.kind(at + 2) == Kind::Assign => {
                self.namespace_alias(at + 1)
            }
            // What `asm volatile (…)` is given may be calls.
            (Kind::Attribute, Kind::Specifier | Kind::Goto) => self.at += 2,
            _ => match self.local_declaration() {
                Some(head) => self.declarators(head, &[]),
                None => _ = self.expression(),
            },
        }
    }

    pub(super) fn statement_or_skip(&mut self) {
        let before = self.at;
        self.statement();
        self.at = self.at.max(before + 1);
    }

    /// `if`, `for` and the like, with each `else`. What their brackets declare lasts that long.
    fn control(&mut self) {
        let mark = self.out.mark();
        loop {
            // `if !consteval`.
            while self.eat(Kind::Control) || self.eat(Kind::Not) || self.eat(Kind::Specifier) {}
            if self.kind() == Kind::Paren {
                let is_test = matches!(self.tokens.text(self.at - 1), "if" | "while");
                self.inside(self.at, |this| this.clause(is_test));
            }
            self.deeper(Self::statement);
            self.eat(Kind::Semicolon);
            if !self.eat(Kind::Else) {
                break;
            }
            if self.kind() != Kind::Control {
                self.deeper(Self::statement);
                break;
            }
        }
        self.out.leave(mark);
    }

    /// In a test, `a && b` declares nothing.
    fn clause(&mut self, is_test: bool) {
        let is_first = self.tokens.kind(self.at - 1) == Kind::Paren;
        let is_initialized =
            |it: &Head| matches!(self.tokens.kind(it.end), Kind::Assign | Kind::Brace);
        let head =
            (is_first && (self.is_cpp || !is_test)).then(|| self.local_declaration()).flatten();
        match head.filter(|head| !is_test || is_initialized(head)) {
            Some(head) => self.declarators(head, &[]),
            None => _ = self.expression(),
        }
    }

    /// The head of the declaration that starts here, if it is no expression.
    pub(super) fn local_declaration(&mut self) -> Option<Head> {
        let (tokens, at) = (self.tokens, self.at);
        use Kind::*;
        match (self.kind(), tokens.kind(at + 1)) {
            (Word, Arrow | Dot | Assign | Arithmetic | Comparison | Step | Comma | ParenEnd) => {
                return None;
            }
            (Word, Paren) if !tokens.is_macro_like(at) => return None,
            (Word | Scope, _) | (Bracket, Bracket) | (Attribute, _) => {}
            (kind, _) if kind.starts_type() => {}
            _ => return None,
        }
        let head = tokens.head(at, Naming::Named(""));
        if let Base::Auto = head.base
            && head.name.is_none()
            && head.dimensions == 1
        {
            self.structured_binding(&head);
            return Some(Head { end: self.at, ..Head::default() });
        }
        let Some(name) = head.name.filter(|_| head.has_type()) else {
            return matches!(head.base, Base::Defined(_)).then_some(head);
        };
        let is_doubtful = match head.base {
            Base::Wrapped(_) => {
                head.is_function()
                    || self.is_local(name.start)
                    || head.pointers == 0 && tokens.kind(head.end) != Semicolon
            }
            // A macro that is a statement of its own, or an operand.
            Base::Named(ty) if ty.is_one_word() && !self.kind().starts_type() => {
                tokens.starts_line(ty.end) && tokens.is_macro_like(ty.start)
                    || head.is_function()
                        && (!self.is_cpp || head.pointers > 0 || head.reference != Reference::None)
                        && tokens.kind(head.end) != Brace
                    || self.context.macro_name.is_empty() && self.is_local(ty.start)
            }
            _ => false,
        };
        let ends_well = matches!(
            tokens.kind(head.end),
            Semicolon | Assign | Comma | Brace | Colon | ParenEnd | End
        ) || self.is_function_of_macro(&head);
        (!is_doubtful && ends_well && !name.is_qualified()).then_some(head)
    }

    /// Whether `head` starts a function in a macro, with words such as `const` before its body.
    fn is_function_of_macro(&self, head: &Head) -> bool {
        let tail = |open| self.tokens.tail(open, head.end);
        self.is_cpp
            && self.context.macro_level.is_some_and(|(_, depth)| depth == self.depth)
            && head.parameters.map(tail).is_some_and(|it| matches!(it.body, Body::At(_)))
    }

    pub(super) fn local(&mut self, head: &Head, name: Path, base: ExprId) {
        let ty = self.derived_type(head, base);
        let declared = self.out.instance(ty);
        let value = match (head.base, self.is_cpp) {
            (Base::Auto, false) => self.kept(|this| this.initializer(head, ty, declared)),
            _ => self.initializer(head, ty, declared),
        };
        let is_object = head.pointers == 0 && matches!(head.base, Base::Named(_));
        if is_object && !head.words.contains(Words::STATIC) {
            self.destroy(declared, name.last);
        }
        let value = match head.base {
            Base::Auto => self.deduced(head, value),
            // A function pointer most likely still holds its initial value.
            _ if head.is_indirect => self.out.either(&[value, declared]),
            Base::Named(_) if head.pointers == 0 => self.out.cast(ty, value),
            _ => declared,
        };
        self.bind(name.last, value);
    }

    /// Equal locals of a file's functions are one expression.
    pub(super) fn bind(&mut self, name: usize, value: ExprId) {
        let name = self.tokens.name(name);
        let local = self.out.add(Expr::Local { name, value });
        self.out.bind_as_is(name, local);
    }

    /// The value of an `auto` variable that is given `value`.
    pub(super) fn deduced(&mut self, head: &Head, value: ExprId) -> ExprId {
        if head.words.contains(Words::CONST) {
            let mut inner = value;
            for _ in 0..head.pointers {
                inner = self.out.wrap(Expr::Element, inner);
            }
            let base = self.out.type_of(inner);
            let ty = self.derived_type(head, base);
            self.out.instance(ty)
        } else if head.reference == Reference::None && value.is_known() {
            self.out.operation(Operation::Copy, &[value])
        } else {
            value
        }
    }

    /// `auto& [key, value] = pair`.
    fn structured_binding(&mut self, head: &Head) {
        let tokens = self.tokens;
        self.at = head.end;
        let whole = self.initializer(head, ExprId::UNKNOWN, ExprId::UNKNOWN);
        let names = (head.start..head.end).filter(|&at| tokens.kind(at) == Kind::Word);
        for (index, name) in names.enumerate() {
            let part = self.out.part(whole, index);
            self.bind(name, part);
        }
    }
}
