//! Written types, and the look ahead that tells one from an expression.

use super::ast::{Generic, Type, Word};
use super::lexer::Kind;
use super::{Parser, is_identifier};

/// The longest run of tokens that is taken for type arguments.
const MAX_ARGUMENT_TOKENS: usize = 256;
/// The most that the JVM allows.
const MAX_DIMENSIONS: usize = 255;

impl<'t> Parser<'t> {
    pub(super) fn ty(&mut self) -> Option<Type<'t>> {
        self.nested(|this| {
            this.annotations()?;
            if this.eat("?") {
                let has_bound = this.eat("extends") || this.eat("super");
                return if has_bound { this.ty() } else { Some(Type::default()) };
            }
            let mut ty = Type { path: this.dotted()?, ..Type::default() };
            if this.arguments_end(this.next).is_some() {
                ty.arguments = this.type_arguments()?;
            }
            ty.dimensions = this.dimensions();
            Some(ty)
        })
    }

    pub(super) fn dotted(&mut self) -> Option<Vec<Word<'t>>> {
        let mut path = vec![self.word()?];
        while self.at(".") && self.token(self.next + 1).kind == Kind::Word {
            self.bump();
            path.push(self.bump());
        }
        Some(path)
    }

    pub(super) fn type_arguments(&mut self) -> Option<Vec<Type<'t>>> {
        self.expect("<")?;
        let arguments = if self.at(">") { Vec::new() } else { self.separated(",", Self::ty)? };
        self.expect(">").map(|()| arguments)
    }

    /// Reads any pairs of empty brackets.
    pub(super) fn dimensions(&mut self) -> usize {
        let mut count = 0;
        while self.at("[") && self.ahead(1) == "]" && self.goes_on() && count < MAX_DIMENSIONS {
            (self.next, count) = (self.next + 2, count + 1);
        }
        count
    }

    pub(super) fn generics(&mut self) -> Option<Vec<Generic<'t>>> {
        if !self.eat("<") {
            return Some(Vec::new());
        }
        let generics = self.separated(",", |this| {
            this.annotations()?;
            let name = this.word()?;
            let bounds = if this.eat("extends") { this.separated("&", Self::ty)? } else { vec![] };
            Some(Generic { name, bounds })
        })?;
        self.expect(">").map(|()| generics)
    }

    /// If a type could start at the token `start`: where it would end, and whether it looks like one.
    /// Groovy reads `Foo bar` as a declaration and `foo bar` as a call.
    pub(super) fn type_end(&self, start: usize) -> Option<(usize, bool)> {
        is_identifier(self.token(start)).then_some(())?;
        let mut at = start;
        while self.token(at + 1).code() == "." && self.token(at + 2).kind == Kind::Word {
            at += 2;
        }
        let (name, name_end) = (self.token(at).text, at + 1);
        at = self.arguments_end(name_end).unwrap_or(name_end);
        while self.token(at).code() == "[" && self.token(at + 1).code() == "]" {
            at += 2;
        }
        Some((at, at > name_end || is_primitive(name) || name.starts_with(char::is_uppercase)))
    }

    /// Just past the type arguments that start at the token `start`, if some do.
    fn arguments_end(&self, start: usize) -> Option<usize> {
        (self.token(start).code() == "<").then_some(())?;
        let mut depth = 0;
        for at in start..start + MAX_ARGUMENT_TOKENS {
            match self.token(at).code() {
                "<" => depth += 1,
                ">" if depth == 1 => return Some(at + 1),
                ">" => depth -= 1,
                "." | "," | "?" | "[" | "]" | "&" | "@" => {}
                "extends" | "super" => {}
                // Two names in a row are of two comparisons, as in `a < b` above `b > a`.
                _ if self.token(at).kind == Kind::Word && !is_identifier(self.token(at + 1)) => {}
                _ if self.token(at - 1).code() == "@" => {}
                _ => return None,
            }
        }
        None
    }
}

pub(super) fn is_primitive(name: &str) -> bool {
    matches!(
        name,
        "void" | "boolean" | "byte" | "char" | "short" | "int" | "long" | "float" | "double"
    )
}
