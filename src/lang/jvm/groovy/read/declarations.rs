//! Imports, classes, methods and variables.

use super::ast::{
    Annotation, Body, Class, Declarator, Method, Modifiers, New, Parameter, Statement, Type,
    Variables, Word,
};
use super::lexer::Kind;
use super::{Parser, is_identifier};

impl<'t> Parser<'t> {
    /// Anything at the top of a file.
    pub(super) fn script_member(&mut self) -> Option<Statement<'t>> {
        let modifiers = self.modifiers()?;
        if self.eat("package") {
            Some(Statement::Package(self.dotted()?))
        } else if self.eat("import") {
            self.import()
        } else if !modifiers.is_empty() || self.is_at_script_method() {
            self.declaration(modifiers)
        } else {
            self.statement()
        }
    }

    fn import(&mut self) -> Option<Statement<'t>> {
        self.eat("static");
        let path = self.dotted()?;
        let is_glob = self.eat(".") && self.eat("*");
        let alias = if self.eat("as") { Some(self.word()?) } else { None };
        Some(Statement::Import { path, is_glob, alias })
    }

    /// `File find(name) {`. Without its body, that would be a call of `File`.
    fn is_at_script_method(&self) -> bool {
        let Some((name, true)) = self.type_end(self.next) else { return self.at("<") };
        let list = self.token(name + 1);
        let after = list.closer.filter(|_| list.code() == "(").map(|it| self.token(it + 1).code());
        self.is_declared_name(name) && matches!(after, Some("{" | "throws"))
    }

    /// Whether a local or a class with no modifiers starts here.
    pub(super) fn is_at_declaration(&self) -> bool {
        let is_variable = |(name, looks_like_type)| {
            let (name, after) = (self.token(name), self.token(name + 1).code());
            is_identifier(name)
                && !name.starts_line
                && (after == "=" || looks_like_type && after != "(")
        };
        self.is_at_class() || self.type_end(self.next).is_some_and(is_variable)
    }

    fn is_at_class(&self) -> bool {
        let name = self.token(self.next + 1);
        match self.ahead(0) {
            "@" => name.code() == "interface",
            "class" | "interface" | "enum" => name.kind == Kind::Word,
            "trait" | "record" => name.code().starts_with(char::is_uppercase) && !name.starts_line,
            _ => false,
        }
    }

    fn is_declared_name(&self, index: usize) -> bool {
        let token = self.token(index);
        is_identifier(token) || token.kind == Kind::Text
    }

    pub(super) fn modifiers(&mut self) -> Option<Modifiers<'t>> {
        let mut modifiers = Modifiers::default();
        loop {
            modifiers.annotations.extend(self.annotations()?);
            let next = self.token(self.next + 1);
            let is_modifier = match self.ahead(0) {
                "def" | "public" | "protected" | "private" | "static" | "final" | "abstract"
                | "transient" | "volatile" | "strictfp" => next.code() != ":",
                "var" if next.code() == "(" => true,
                "var" | "default" | "native" | "sealed" | "synchronized" => {
                    next.code() == "<" || next.kind == Kind::Word && !next.starts_line
                }
                "non" if next.code() == "-" && self.ahead(2) == "sealed" => {
                    self.next += 2;
                    true
                }
                _ => false,
            };
            if !is_modifier {
                return Some(modifiers);
            }
            modifiers.keywords.push(self.bump().text);
        }
    }

    pub(super) fn annotations(&mut self) -> Option<Vec<Annotation<'t>>> {
        let mut annotations = Vec::new();
        while self.at("@") && self.ahead(1) != "interface" {
            annotations.push(self.annotation()?);
        }
        Some(annotations)
    }

    pub(super) fn annotation(&mut self) -> Option<Annotation<'t>> {
        self.expect("@")?;
        let ty = Type { path: self.dotted()?, ..Type::default() };
        let has_arguments = self.at("(") && self.goes_on();
        let arguments =
            if has_arguments { self.list("(", Self::annotation_argument)? } else { vec![] };
        Some(Annotation { ty, arguments })
    }

    /// What follows `modifiers`: a class, a method or variables.
    pub(super) fn declaration(&mut self, modifiers: Modifiers<'t>) -> Option<Statement<'t>> {
        if self.is_at_class() {
            return self.nested(|this| this.class(modifiers));
        }
        if self.at("(") {
            let parts = self.list("(", Self::parameter)?;
            self.expect("=")?;
            return Some(Statement::Destructuring(parts, self.command()?));
        }
        let generics = self.generics()?;
        let is_typed = self.type_end(self.next).is_some_and(|(name, looks_like_type)| {
            let is_method = looks_like_type && self.token(name + 1).code() == "(";
            self.is_declared_name(name) && (is_method || !self.token(name).starts_line)
        });
        let ty = if is_typed { Some(self.ty()?) } else { None };
        if self.ahead(1) != "(" || self.token(self.next + 1).starts_line {
            let declarators = self.separated(",", Self::declarator)?;
            return Some(Statement::Variables(Variables { modifiers, ty, declarators }.into()));
        }
        let name = self.is_declared_name(self.next).then(|| self.bump())?;
        let parameters = self.list("(", Self::parameter)?;
        let throws = self.types_after("throws")?;
        if self.at("default") && self.goes_on() {
            self.bump();
            self.expression()?;
        }
        let body = if self.at("{") { Some(self.block()?) } else { None };
        let end = self.end();
        let method =
            Method { modifiers, generics, result: ty, name, parameters, throws, body, end };
        Some(Statement::Method(method.into()))
    }

    fn declarator(&mut self) -> Option<Declarator<'t>> {
        let name = self.word()?;
        self.dimensions();
        let value = if self.eat("=") { Some(self.command()?) } else { None };
        Some(Declarator { name, value, end: self.end() })
    }

    pub(super) fn parameter(&mut self) -> Option<Parameter<'t>> {
        let modifiers = self.modifiers()?;
        let is_typed = self.type_end(self.next).is_some_and(|(end, _)| {
            is_identifier(self.token(end)) || self.token(end).code() == "..."
        });
        let mut ty = if is_typed { Some(self.ty()?) } else { None };
        let (is_variadic, name, dimensions) = (self.eat("..."), self.word()?, self.dimensions());
        ty.iter_mut().for_each(|it| it.dimensions += dimensions);
        let default = match self.eat("=") {
            true => Some(self.within(super::Context::Case, Self::expression)?),
            false => None,
        };
        Some(Parameter { modifiers, ty, is_variadic, name, default })
    }

    fn types_after(&mut self, keyword: &str) -> Option<Vec<Type<'t>>> {
        if self.eat(keyword) { self.separated(",", Self::ty) } else { Some(Vec::new()) }
    }

    fn class(&mut self, modifiers: Modifiers<'t>) -> Option<Statement<'t>> {
        self.eat("@");
        let (keyword, name, generics) = (self.bump().text, self.word()?, self.generics()?);
        let components = if self.at("(") { self.list("(", Self::parameter)? } else { Vec::new() };
        let (extends, implements) = (self.types_after("extends")?, self.types_after("implements")?);
        self.types_after("permits")?;
        let body = self.class_body(keyword == "enum")?;
        let class =
            Class { modifiers, keyword, name, generics, components, extends, implements, body };
        Some(Statement::Class(class.into()))
    }

    pub(super) fn class_body(&mut self, is_enum: bool) -> Option<Body<'t>> {
        let start = self.peek().at;
        let statements = self.enclosed("{", |this, closer| {
            let mut members = if is_enum { this.enum_constants()? } else { Vec::new() };
            members.extend(this.statements(closer, Self::class_member));
            Some(members)
        })?;
        Some(Body { statements, extent: start..self.end() })
    }

    fn class_member(&mut self) -> Option<Statement<'t>> {
        let modifiers = self.modifiers()?;
        match self.ahead(0) {
            "{" if modifiers.has("static") => Some(Statement::StaticBlock(self.block()?)),
            "{" => Some(Statement::Block(self.block()?)),
            // A record's compact constructor runs as an initialiser does.
            _ if self.ahead(1) == "{" && self.word().is_some() => {
                Some(Statement::Block(self.block()?))
            }
            _ => self.declaration(modifiers),
        }
    }

    fn enum_constants(&mut self) -> Option<Vec<Statement<'t>>> {
        let mut constants = Vec::new();
        while let Some(name) = self.enum_constant_name() {
            let arguments = if self.at("(") { self.list("(", Self::argument)? } else { Vec::new() };
            let body =
                if self.at("{") { Some(self.nested(|it| it.class_body(false))?) } else { None };
            let ty = Type { path: vec![name], ..Type::default() };
            constants.push(Statement::EnumConstant(New { ty, arguments, body }.into()));
            if !self.eat(",") {
                break;
            }
        }
        Some(constants)
    }

    /// Reads the name of the next constant, if one follows. Its annotations are passed over.
    fn enum_constant_name(&mut self) -> Option<Word<'t>> {
        let mut at = self.next;
        while self.token(at).code() == "@" {
            at = self.type_end(at + 1)?.0;
            at = self.token(at).closer.map_or(at, |closer| closer + 1);
        }
        let after = self.token(at + 1);
        let is_alone = after.starts_line || matches!(after.code(), "," | ";" | "(" | "{" | "}");
        (is_alone && self.token(at).kind == Kind::Word).then_some(())?;
        self.next = at;
        Some(self.bump())
    }
}
