//! Members, calls and subscripts, with and without brackets.

use super::ast::{Argument, Expr, Step};
use super::lexer::Kind;
use super::{Parser, is_identifier};

impl<'t> Parser<'t> {
    /// An expression that may be a call without brackets, or a chain of them:
    /// `move 10 to north` is `move(10).to(north)`.
    pub(super) fn command(&mut self) -> Option<Expr<'t>> {
        let expression = self.expression()?;
        if !self.is_at_command_argument() {
            return Some(expression);
        }
        let (head, mut steps) = match expression {
            Expr::Path(head, steps) => (head, steps),
            Expr::Name(_) | Expr::Text(_) | Expr::Template(_) | Expr::New(_) => {
                (expression.into(), Vec::new())
            }
            _ => return Some(expression),
        };
        while self.is_at_command_argument() {
            if let Some(Step::Call(..)) = steps.last() {
                steps.push(self.member(".")?);
                self.steps(&mut steps)?;
            } else {
                steps.push(Step::Call(self.peek().at, self.separated(",", Self::argument)?));
            }
        }
        Some(Expr::Path(head, steps))
    }

    fn is_at_command_argument(&self) -> bool {
        let is_key = self.peek().kind == Kind::Word && self.ahead(1) == ":" && !self.at("default");
        !self.peek().starts_line && (is_key || self.at("[") || self.starts_argument(self.next))
    }

    /// Whether the token `index` starts an operand, and cannot continue the one before it.
    pub(super) fn starts_argument(&self, index: usize) -> bool {
        let token = self.token(index);
        matches!(token.kind, Kind::Number | Kind::Text | Kind::StringStart)
            || matches!(token.code(), "new" | "switch" | "!" | "~")
            || is_identifier(token)
    }

    pub(super) fn path(&mut self) -> Option<Expr<'t>> {
        let (head, mut steps) = (self.primary()?, Vec::new());
        self.steps(&mut steps)?;
        Some(if steps.is_empty() { head } else { Expr::Path(head.into(), steps) })
    }

    fn steps(&mut self, steps: &mut Vec<Step<'t>>) -> Option<()> {
        loop {
            let next = self.peek();
            match next.code() {
                "." | "?." | "??." | "*." | ".&" | ".@" | "::" => {
                    self.bump();
                    steps.push(self.member(next.text)?);
                }
                "(" if self.goes_on() => {
                    steps.push(Step::Call(next.at, self.list("(", Self::argument)?))
                }
                "[" if self.goes_on() && self.ahead(1) != ":" => {
                    steps.push(Step::Index(next.at, self.list("[", Self::argument)?))
                }
                "?" if self.is_at_safe_index() => self.next += 1,
                "{" if self.goes_on() || self.is_at_closure_below(steps) => {
                    let closure = Argument::Trailing(self.closure()?);
                    match steps.last_mut() {
                        Some(Step::Call(_, arguments)) => arguments.push(closure),
                        _ => steps.push(Step::Call(next.at, vec![closure])),
                    }
                }
                _ => return Some(()),
            }
        }
    }

    /// `list?[0]`, and not `ready ?[0] : []`.
    fn is_at_safe_index(&self) -> bool {
        let (mark, bracket) = (self.peek(), self.token(self.next + 1));
        bracket.code() == "[" && mark.end() == bracket.at && self.end() == mark.at
    }

    /// A call's closure may start on the next line. One that an operator follows starts a
    /// statement, as in a row of a data table.
    fn is_at_closure_below(&self, steps: &[Step<'t>]) -> bool {
        let after = self.token(self.peek().closer.unwrap_or(self.next) + 1);
        let last = self.token(self.next - 1);
        let is_callee = last.code() == ")" && !steps.is_empty() || last.kind == Kind::Word;
        is_callee && !matches!(after.code(), "|" | "||")
    }

    fn member(&mut self, mut operator: &'t str) -> Option<Step<'t>> {
        if self.eat("@") {
            operator = ".@";
        }
        if self.at("<") {
            self.type_arguments()?;
        }
        match self.peek().kind {
            Kind::Word | Kind::Text => Some(Step::Member(operator, self.bump())),
            Kind::StringStart => self.template().map(Step::Computed),
            _ => self.enclosed("(", |this, _| this.expression()).map(Step::Computed),
        }
    }

    pub(super) fn argument(&mut self) -> Option<Argument<'t>> {
        if self.eat("*") {
            return Some(match self.eat(":") {
                true => Argument::Keyed(None, self.expression()?),
                false => Argument::Spread(self.expression()?),
            });
        }
        if matches!(self.peek().kind, Kind::Word | Kind::Text) && self.ahead(1) == ":" {
            let (key, _) = (self.bump(), self.bump());
            return Some(Argument::Named(key, self.expression()?));
        }
        let first = self.expression()?;
        Some(match self.goes_on() && self.eat(":") {
            true => Argument::Keyed(Some(first), self.expression()?),
            false => Argument::Positional(first),
        })
    }

    pub(super) fn annotation_argument(&mut self) -> Option<Argument<'t>> {
        if self.ahead(1) != "=" {
            return self.expression().map(Argument::Positional);
        }
        let (key, _) = (self.word()?, self.bump());
        Some(Argument::Named(key, self.expression()?))
    }
}
