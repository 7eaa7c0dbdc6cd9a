//! Statements.

use super::ast::{Case, Catch, Expr, Statement, Try};
use super::lexer::Kind;
use super::{Context, Parser, is_identifier};

impl<'t> Parser<'t> {
    pub(super) fn block(&mut self) -> Option<Vec<Statement<'t>>> {
        self.enclosed("{", |this, closer| Some(this.statements(closer, Self::statement)))
    }

    pub(super) fn statement(&mut self) -> Option<Statement<'t>> {
        self.nested(|this| match this.ahead(0) {
            "if" => this.branches(),
            "for" => this.for_loop(),
            "try" => this.try_statement(),
            "while" | "synchronized" if this.ahead(1) == "(" => {
                this.bump();
                Some(Statement::Void(vec![Statement::Expression(this.condition()?), this.body()?]))
            }
            "do" => {
                let (_, body) = (this.bump(), this.body()?);
                this.eat(";");
                this.expect("while")?;
                Some(Statement::Void(vec![body, Statement::Expression(this.condition()?)]))
            }
            "assert" => {
                let (_, condition) = (this.bump(), this.expression()?);
                let has_message = this.eat(":") || this.eat(",");
                Some(Statement::Assert(
                    condition,
                    if has_message { Some(this.expression()?) } else { None },
                ))
            }
            "return" | "throw" | "break" | "continue" => this.jump(),
            _ if is_identifier(this.peek()) && this.ahead(1) == ":" => {
                let (label, _) = (this.bump(), this.bump());
                Some(Statement::Label(label))
            }
            _ => this.declaration_or_expression(),
        })
    }

    fn declaration_or_expression(&mut self) -> Option<Statement<'t>> {
        let modifiers = self.modifiers()?;
        match !modifiers.is_empty() || self.is_at_declaration() {
            true => self.declaration(modifiers),
            false => self.command().map(Statement::Expression),
        }
    }

    fn jump(&mut self) -> Option<Statement<'t>> {
        let keyword = self.bump();
        Some(match keyword.text {
            "throw" => Statement::Void(vec![Statement::Expression(self.command()?)]),
            _ if self.is_at_statement_end() => Statement::Void(Vec::new()),
            "return" => Statement::Return(keyword.at, self.command()?),
            _label => self.word().map(|_| Statement::Void(Vec::new()))?,
        })
    }

    /// What an `if` or a loop governs.
    fn body(&mut self) -> Option<Statement<'t>> {
        match self.ahead(0) {
            "{" => self.block().map(Statement::Block),
            ";" => Some(Statement::Void(Vec::new())),
            _ => self.statement(),
        }
    }

    fn condition(&mut self) -> Option<Expr<'t>> {
        self.enclosed("(", |this, _| this.command())
    }

    fn branches(&mut self) -> Option<Statement<'t>> {
        let mut branches = Vec::new();
        loop {
            let condition = if self.eat("if") { Some(self.condition()?) } else { None };
            let is_last = condition.is_none();
            branches.push((condition, self.body()?));
            self.next += usize::from(self.at(";") && self.ahead(1) == "else");
            if is_last || !self.eat("else") {
                return Some(Statement::If(branches));
            }
        }
    }

    fn for_loop(&mut self) -> Option<Statement<'t>> {
        self.bump();
        if self.has_three_clauses() {
            let mut parts = self.clauses()?;
            parts.push(self.body()?);
            return Some(Statement::Void(parts));
        }
        let (variable, iterated) = self.enclosed("(", |this, _| {
            let variable = this.parameter()?;
            (this.eat("in") || this.eat(":")).then_some(())?;
            Some((variable, this.expression()?))
        })?;
        Some(Statement::ForEach((variable, iterated, self.body()?).into()))
    }

    fn has_three_clauses(&self) -> bool {
        let end = self.peek().closer.unwrap_or_default();
        let next = |&at: &usize| Some(self.token(at).closer.unwrap_or(at) + 1);
        let outermost = std::iter::successors(Some(self.next + 1), next);
        outermost.take_while(|&at| at < end).any(|at| self.token(at).code() == ";")
    }

    /// The brackets of a classic `for`, or the resources of a `try`.
    fn clauses(&mut self) -> Option<Vec<Statement<'t>>> {
        self.enclosed("(", |this, closer| {
            let mut clauses = Vec::new();
            while this.next < closer {
                if !this.eat(";") && !this.eat(",") {
                    clauses.push(this.declaration_or_expression()?);
                }
            }
            Some(clauses)
        })
    }

    fn try_statement(&mut self) -> Option<Statement<'t>> {
        self.bump();
        let resources = if self.at("(") { self.clauses()? } else { Vec::new() };
        let (body, mut catches) = (self.block()?, Vec::new());
        while self.eat("catch") {
            let (types, name) = self.enclosed("(", |this, closer| {
                this.modifiers()?;
                let is_typed = this.next + 1 < closer;
                Some((if is_typed { this.separated("|", Self::ty)? } else { vec![] }, this.word()?))
            })?;
            catches.push(Catch { types, name, body: self.block()? });
        }
        let finally = if self.eat("finally") { self.block()? } else { Vec::new() };
        Some(Statement::Try(Try { resources, body, catches, finally }.into()))
    }

    pub(super) fn switch(&mut self) -> Option<Expr<'t>> {
        let (_, subject) = (self.bump(), self.condition()?);
        let cases = self.enclosed("{", |this, closer| {
            let mut cases = Vec::new();
            while this.next < closer {
                cases.push(this.case(closer)?);
            }
            Some(cases)
        })?;
        Some(Expr::Switch(subject.into(), cases))
    }

    fn case(&mut self, closer: usize) -> Option<Case<'t>> {
        let tests = match self.bump().text {
            "case" => self.within(Context::Case, |this| this.separated(",", Self::expression))?,
            "default" => Vec::new(),
            _ => return None,
        };
        (self.eat(":") || self.eat("->")).then_some(())?;
        let starts_case = |at: usize| {
            matches!(self.token(at).code(), "case" | "default") && self.token(at - 1).code() != "."
        };
        let mut end = self.next;
        while end < closer && !starts_case(end) {
            end = self.token(end).closer.unwrap_or(end) + 1;
        }
        let body = self.statements(end, |this| {
            let is_yield = this.at("yield") && this.token(this.next + 1).kind != Kind::Symbol;
            this.next += usize::from(is_yield);
            this.body()
        });
        Some(Case { tests, body })
    }
}
