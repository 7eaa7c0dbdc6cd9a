//! Operators, and the operands that are no paths.

use super::ast::{Argument, Body, Closure, Expr, New, Parameter, Statement, Step, Word};
use super::lexer::Kind;
use super::types::is_primitive;
use super::{Context, Parser, is_identifier};

/// How tightly a binary operator binds. `None` for any other token.
fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "=~" | "==~" => 6,
        "==" | "!=" | "<=>" | "===" | "!==" => 7,
        "<" | "<=" | ">" | ">=" | "in" | "!in" | "instanceof" | "!instanceof" | "as" => 8,
        "<<" | ">>" | ">>>" | ".." | "..<" | "<.." | "<..<" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        "**" => 12,
        _ => return None,
    })
}

fn is_assignment(operator: &str) -> bool {
    operator.ends_with('=') && precedence(operator).is_none()
}

impl<'t> Parser<'t> {
    pub(super) fn expression(&mut self) -> Option<Expr<'t>> {
        self.nested(|this| {
            let left = this.binary(0)?;
            let (operator, length) = this.operator();
            if operator.text == "?" {
                let (_, then) = (this.bump(), this.expression()?);
                this.expect(":")?;
                Some(Expr::Conditional([left, then, this.expression()?].into()))
            } else if operator.text == "?:" {
                this.bump();
                Some(Expr::Binary(left.into(), vec![(operator, this.expression()?)]))
            } else if is_assignment(operator.text) {
                this.next += length;
                Some(Expr::Assignment(operator, [left, this.command()?].into()))
            } else {
                Some(left)
            }
        })
    }

    /// The next operator, and how many tokens it has: `>>` and `!in` have two.
    fn operator(&self) -> (Word<'t>, usize) {
        let first = self.peek();
        let mut length = 1;
        while length < 3 {
            let (last, next) = (self.token(self.next + length - 1), self.token(self.next + length));
            let joins = matches!(
                (last.code(), next.code()),
                (">", ">" | ">=") | ("!", "in" | "instanceof")
            );
            if !joins || last.end() != next.at {
                break;
            }
            length += 1;
        }
        let end = self.token(self.next + length - 1).end();
        let text = if length == 1 { first.code() } else { &self.text[first.at..end] };
        (Word { text, at: first.at }, length)
    }

    /// An expression whose operators bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Option<Expr<'t>> {
        let (mut first, mut rest, mut level) = (self.unary()?, Vec::new(), u8::MAX);
        loop {
            let (operator, length) = self.operator();
            // At the start of a line, these three start a statement or a generic method.
            let is_binary = self.goes_on() || !matches!(operator.text, "+" | "-" | "<");
            let next = precedence(operator.text).filter(|&it| it > floor && is_binary);
            if !rest.is_empty() && next.is_none_or(|it| it < level) {
                first = Expr::Binary(first.into(), std::mem::take(&mut rest));
            }
            let Some(next) = next else { return Some(first) };
            (level, self.next) = (next.min(level), self.next + length);
            let operand = match operator.text {
                "as" | "instanceof" | "!instanceof" => Expr::Type(self.ty()?.into()),
                _ => self.nested(|this| this.binary(next))?,
            };
            rest.push((operator, operand));
        }
    }

    fn unary(&mut self) -> Option<Expr<'t>> {
        if matches!(self.ahead(0), "!" | "~" | "-" | "+" | "++" | "--") {
            return Some(Expr::Unary(self.bump(), self.nested(Self::unary)?.into()));
        }
        if self.is_at_cast() {
            let ty = self.enclosed("(", |this, _| this.ty())?;
            return Some(Expr::Cast((ty, self.nested(Self::unary)?).into()));
        }
        let operand = self.path()?;
        Some(match self.ahead(0) {
            "++" | "--" if self.goes_on() => Expr::Unary(self.bump(), operand.into()),
            _ => operand,
        })
    }

    fn is_at_cast(&self) -> bool {
        let Some(closer) = self.peek().closer.filter(|_| self.at("(")) else { return false };
        let operand = self.token(closer + 1);
        let is_signed = matches!(operand.code(), "-" | "+") && is_primitive(self.ahead(1));
        let is_operand =
            self.starts_argument(closer + 1) || matches!(operand.code(), "(" | "[" | "{");
        (is_operand || is_signed) && self.type_end(self.next + 1) == Some((closer, true))
    }

    pub(super) fn primary(&mut self) -> Option<Expr<'t>> {
        let token = self.peek();
        let after = self.token(token.closer.unwrap_or(self.next) + 1).code();
        let is_lambda = after == "->" && self.context != Context::Case;
        match (token.kind, token.code()) {
            (Kind::Number, _) => Some(Expr::Number(self.bump().text)),
            (Kind::Text, _) => Some(Expr::Text(self.bump())),
            (Kind::StringStart, _) => self.template(),
            (Kind::Word, _) | (_, "(") if is_lambda => self.lambda(),
            (_, "new") => self.creation(),
            (_, "switch") => self.switch(),
            (_, "{") => self.closure(),
            (_, "[") => self.collection(),
            (_, "(") => {
                let mut items = self.list("(", Self::command)?;
                if items.len() == 1 { items.pop() } else { Some(Expr::Tuple(items)) }
            }
            // An annotation among the values of another says nothing of calls.
            (_, "@") => self.annotation().map(|it| Expr::Type(it.ty.into())),
            (Kind::Word, _) if after == "[" && self.ahead(2) == "]" => {
                Some(Expr::Type(self.ty()?.into()))
            }
            _ => is_identifier(token).then(|| Expr::Name(self.bump())),
        }
    }

    fn collection(&mut self) -> Option<Expr<'t>> {
        if self.ahead(1) == ":" {
            return self.enclosed("[", |this, _| this.expect(":").map(|()| Expr::Map(Vec::new())));
        }
        let items = self.list("[", Self::argument)?;
        Some(if items.iter().any(Argument::is_entry) {
            Expr::Map(items)
        } else {
            Expr::List(items)
        })
    }

    pub(super) fn template(&mut self) -> Option<Expr<'t>> {
        let (closer, mut parts) = (self.peek().closer?, Vec::new());
        self.bump();
        while self.next < closer {
            parts.push(match self.peek().kind {
                Kind::Text => Expr::Text(self.bump()),
                Kind::Word => {
                    let path = self.dotted()?;
                    let steps = path[1..].iter().map(|&name| Step::Member(".", name));
                    Expr::Path(Expr::Name(path[0]).into(), steps.collect())
                }
                _ => Expr::Block(self.enclosed("{", |this, closer| {
                    this.eat("->");
                    Some(this.statements(closer, Self::statement))
                })?),
            });
        }
        self.bump();
        Some(Expr::Template(parts))
    }

    pub(super) fn closure(&mut self) -> Option<Expr<'t>> {
        let start = self.peek().at;
        let (parameters, statements) = self.enclosed("{", |this, closer| {
            let parameters = match this.has_parameters() {
                true if this.at("->") => Some(Vec::new()),
                true => Some(this.separated(",", Self::parameter)?),
                false => None,
            };
            if parameters.is_some() {
                this.expect("->")?;
            }
            Some((parameters, this.statements(closer, Self::statement)))
        })?;
        let body = Body { statements, extent: start..self.end() };
        Some(Expr::Closure(Closure { parameters, body }.into()))
    }

    /// Whether the closure that has just been opened has a `->` before its first statement.
    fn has_parameters(&self) -> bool {
        let (mut at, mut is_in_default) = (self.next, false);
        loop {
            let (token, before) = (self.token(at), self.token(at - 1).code());
            let is_annotation = || self.token(at.saturating_sub(2)).code() == "@";
            match token.code() {
                "->" => return true,
                _ if token.starts_line && !matches!(before, "{" | ",") => return false,
                "=" => is_in_default = true,
                "," | "." | "..." | "<" | ">" | "?" | "&" | "@" | "[" => {}
                "(" if is_annotation() => {}
                "}" | ";" => return false,
                _ if token.kind == Kind::Word || is_in_default && token.kind != Kind::End => {}
                _ => return false,
            }
            at = token.closer.unwrap_or(at) + 1;
        }
    }

    fn lambda(&mut self) -> Option<Expr<'t>> {
        let start = self.peek().at;
        let parameters = match self.word() {
            Some(name) => vec![Parameter { name, ..Parameter::default() }],
            None => self.list("(", Self::parameter)?,
        };
        self.expect("->")?;
        let statements = match self.at("{") {
            true => self.block()?,
            false => vec![Statement::Expression(self.expression()?)],
        };
        let body = Body { statements, extent: start..self.end() };
        Some(Expr::Closure(Closure { parameters: Some(parameters), body }.into()))
    }

    fn creation(&mut self) -> Option<Expr<'t>> {
        let (_, mut ty) = (self.bump(), self.ty()?);
        let mut arguments = Vec::new();
        while self.at("[") && self.goes_on() && ty.dimensions < super::MAX_DEPTH {
            arguments.extend(self.list("[", Self::argument)?);
            ty.dimensions += 1;
        }
        let mut body = None;
        if ty.dimensions == 0 {
            arguments = self.list("(", Self::argument)?;
            body = if self.at("{") { Some(self.class_body(false)?) } else { None };
        } else if self.at("{") && self.goes_on() {
            arguments.extend(self.list("{", Self::argument)?);
        }
        Some(Expr::New(New { ty, arguments, body }.into()))
    }
}
