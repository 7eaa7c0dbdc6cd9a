//! A recursive-descent parser for Groovy 2 to 4.
//!
//! The tree-sitter grammars reject a quarter or more of real files; see `docs/languages/groovy.md`.
//! This parser decides by looking ahead, and never reads a token twice. A statement that it cannot
//! read is left out, and the next is read as usual.

pub mod ast;
mod declarations;
mod expressions;
mod lexer;
mod paths;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use ast::{Statement, Word};
use lexer::{Kind, Token};

/// Statements, expressions and types that nest deeper are left out.
pub const MAX_DEPTH: usize = 256;

pub struct Parsed<'t> {
    pub statements: Vec<Statement<'t>>,
    pub has_errors: bool,
    /// Something lay deeper than [`MAX_DEPTH`].
    pub is_cut: bool,
}

pub fn parse(text: &str) -> Parsed<'_> {
    let mut parser = Parser {
        text,
        tokens: lexer::tokens(text),
        next: 0,
        context: Context::Statement,
        depth: 0,
        has_errors: false,
        is_cut: false,
    };
    let statements = parser.statements(parser.tokens.len() - 1, Parser::script_member);
    Parsed { statements, has_errors: parser.has_errors, is_cut: parser.is_cut }
}

/// Its methods give `None` for a syntax error.
struct Parser<'t> {
    text: &'t str,
    tokens: Vec<Token<'t>>,
    next: usize,
    context: Context,
    depth: usize,
    has_errors: bool,
    is_cut: bool,
}

/// What may end an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    /// A line break does.
    Statement,
    /// Inside `(…)` or `[…]`, where a line break means nothing.
    Brackets,
    /// After `case`, where `->` does and starts no lambda.
    Case,
}

impl<'t> Parser<'t> {
    fn token(&self, index: usize) -> Token<'t> {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token<'t> {
        self.token(self.next)
    }

    /// The word or symbol that lies `distance` tokens ahead.
    fn ahead(&self, distance: usize) -> &'t str {
        self.token(self.next + distance).code()
    }

    fn at(&self, code: &str) -> bool {
        self.ahead(0) == code
    }

    fn bump(&mut self) -> Word<'t> {
        let Token { text, at, kind, .. } = self.peek();
        self.next += usize::from(kind != Kind::End);
        Word { text, at }
    }

    fn eat(&mut self, code: &str) -> bool {
        let is_there = self.at(code);
        self.next += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, code: &str) -> Option<()> {
        self.eat(code).then_some(())
    }

    fn word(&mut self) -> Option<Word<'t>> {
        (self.peek().kind == Kind::Word).then(|| self.bump())
    }

    /// Where the last token that was read ends.
    fn end(&self) -> usize {
        self.token(self.next.saturating_sub(1)).end()
    }

    /// Whether no line break ends the expression before the next token.
    fn goes_on(&self) -> bool {
        !self.peek().starts_line || self.context == Context::Brackets
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_DEPTH {
            self.is_cut = true;
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn within<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = read(self);
        self.context = outer;
        result
    }

    /// Reads all that lies in the bracket `opener`. `read` is given the index of its closer.
    fn enclosed<T>(
        &mut self,
        opener: &str,
        read: impl FnOnce(&mut Self, usize) -> Option<T>,
    ) -> Option<T> {
        let closer = self.peek().closer.filter(|_| self.at(opener))?;
        self.next += 1;
        let context = if opener == "{" { Context::Statement } else { Context::Brackets };
        let inside = self.within(context, |this| read(this, closer))?;
        (self.next == closer).then_some(())?;
        self.next += 1;
        Some(inside)
    }

    /// One item or more.
    fn separated<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Some(items)
    }

    /// Any number of items in the bracket `opener`. A comma may follow the last.
    fn list<T>(
        &mut self,
        opener: &str,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        self.enclosed(opener, |this, closer| {
            let mut items = Vec::new();
            while this.next < closer {
                items.push(item(this)?);
                if !this.eat(",") {
                    break;
                }
            }
            Some(items)
        })
    }

    /// The statements before the token `end`, without those that have an error.
    fn statements(
        &mut self,
        end: usize,
        read: impl Fn(&mut Self) -> Option<Statement<'t>>,
    ) -> Vec<Statement<'t>> {
        let mut statements = Vec::new();
        while self.next < end {
            if self.eat(";") {
                continue;
            }
            let start = self.next;
            match read(self).filter(|it| self.next <= end && self.is_whole(it)) {
                Some(statement) => statements.push(statement),
                None => self.skip_statement(start, end),
            }
        }
        statements
    }

    /// Whether `statement`, which has just been read, may end here.
    fn is_whole(&self, statement: &Statement<'t>) -> bool {
        let is_closed = || self.token(self.next - 1).code() == "}";
        self.is_at_statement_end() || matches!(statement, Statement::Label(_)) || is_closed()
    }

    fn is_at_statement_end(&self) -> bool {
        let next = self.peek();
        next.starts_line
            || next.kind == Kind::End
            || matches!(next.code(), ";" | "}" | "else" | "case" | "default")
    }

    /// Goes on to the first line after the error that is outside the statement's brackets.
    fn skip_statement(&mut self, start: usize, end: usize) {
        self.has_errors = true;
        let (error, mut at) = (self.next, start);
        let is_boundary = |token: Token<'_>| token.starts_line || token.code() == ";";
        while at == start || at < end && (at < error || !is_boundary(self.token(at))) {
            at = self.token(at).closer.unwrap_or(at) + 1;
        }
        self.next = at.min(end);
    }
}

/// Whether `token` may name a variable.
fn is_identifier(token: Token<'_>) -> bool {
    token.kind == Kind::Word
        && !matches!(
            token.text,
            "as" | "assert"
                | "break"
                | "case"
                | "catch"
                | "class"
                | "continue"
                | "def"
                | "default"
                | "do"
                | "else"
                | "enum"
                | "extends"
                | "finally"
                | "for"
                | "if"
                | "implements"
                | "import"
                | "in"
                | "instanceof"
                | "interface"
                | "new"
                | "package"
                | "return"
                | "switch"
                | "throw"
                | "throws"
                | "try"
                | "while"
        )
}
