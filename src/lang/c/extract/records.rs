//! Structs, classes, unions and enums.

use super::{Context, Extractor};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace};
use crate::lang::c::read::{Angles, Base, Head, Kind, Path, Record};
use crate::lang::c::vocabulary::{Attribute, INITIALIZERS};
use crate::name;

impl Extractor<'_> {
    /// Declares `record`, under the name of its typedef `alias` if it has none, and returns its type.
    pub(super) fn record(
        &mut self,
        record: Record,
        alias: Option<Path>,
        template: Option<usize>,
    ) -> ExprId {
        let tokens = self.tokens;
        let is_enum = tokens.kind(record.keyword) == Kind::Enum;
        if is_enum && !self.is_cpp {
            return self.plain_enum(record);
        }
        if !self.context.macro_name.is_empty() {
            self.visit(record.body, |this| this.block(record.body));
            return ExprId::UNKNOWN;
        }
        let (path, back) = (record.name.or(alias), self.at);
        let ty = self.scoped(|this| {
            let mut templates = template.as_slice();
            if let Some(path) = path {
                this.enter_qualifier(path, &mut templates);
            }
            let name = path.map_or(Name::EMPTY, |path| tokens.name(path.last));
            let at = record.name.map_or(record.keyword, |path| path.last);
            let id = this.declare(DeclKind::Type, name, at, tokens.after(record.body));
            if is_enum {
                this.enumerators(id, record);
            } else {
                this.class_head(id, record, templates.first().copied());
                this.members(id, record);
            }
            this.out.add(Expr::Declared(id))
        });
        self.at = back;
        ty
    }

    /// Its template parameters and bases, which are looked up from outside it.
    fn class_head(&mut self, id: DeclId, record: Record, template: Option<usize>) {
        let (tokens, outer) = (self.tokens, self.out.scope());
        self.enter(id);
        match template {
            Some(open) => self.template_parameters(open),
            // A class in a template depends on the template's arguments.
            None if self.context.is_in_record => {
                self.out.decl(id).generics = self.out.decl(outer).generics
            }
            None => {}
        }
        self.enter(outer);
        if let Some(name) = record.name.filter(|name| name.end > name.last + 1) {
            self.out.attribute(id, Attribute::Specialization, true);
            let arguments = self.template_arguments(name.last + 2..name.end - 1);
            self.specialize(id, &arguments);
        }
        for base in tokens.split(record.bases.map_or(0..0, |colon| colon + 1..record.body)) {
            let is_name = |&at: &usize| matches!(tokens.kind(at), Kind::Word | Kind::Scope);
            let path =
                base.into_iter().find(is_name).and_then(|at| tokens.path(at, Angles::InType));
            if let Some(path) = path {
                let base = self.path(path, Namespace::Type);
                self.out.add_bases(id, &[base]);
            }
        }
    }

    /// Says which template arguments the class or function `id` is for.
    pub(super) fn specialize(&mut self, id: DeclId, arguments: &[ExprId]) {
        let mark = self.out.enter(id);
        let holder = self.out.declare(DeclKind::Block, Name::EMPTY, 0..0);
        self.out.decl(holder).ty = self.out.gather(Expr::Tuple, arguments);
        self.out.leave(mark);
    }

    fn members(&mut self, id: DeclId, record: Record) {
        self.enter(id);
        self.context = Context {
            class: record.name.map_or("<nameless>", |name| self.tokens.text(name.last)),
            is_in_record: true,
            is_private: self.tokens.text(record.keyword) == "class",
            initializers: None,
            ..self.context
        };
        self.inside(record.body, Self::declaration);
    }

    /// What a field's initialiser runs is part of every construction, so a function of the class
    /// holds it, and the constructors lead there.
    pub(super) fn field_initializer(&mut self, head: &Head, ty: ExprId, field: ExprId) -> ExprId {
        let (tokens, at) = (self.tokens, self.at);
        let end = tokens.find(at, &[Kind::Semicolon]).unwrap_or(at);
        let constructs = self.kind() == Kind::Brace && matches!(head.base, Base::Named(_));
        let calls = (at + 1..end).any(|it| {
            matches!(tokens.kind(it), Kind::Paren | Kind::Brace)
                && tokens.kind(it - 1) != Kind::Assign
                || tokens.kind(it) == Kind::New
        });
        if !self.is_cpp || !constructs && !calls {
            return self.initializer(head, ty, field);
        }
        let function = self.context.initializers.unwrap_or_else(|| {
            let id = self.declare(DeclKind::Function, Name::new(INITIALIZERS), at, end);
            self.out.flag(id, Flags::CONSTRUCTOR | Flags::HOOK, true);
            id
        });
        self.context.initializers = Some(function);
        self.out.extend_to(function, tokens.byte_offset(end));
        self.scoped(|this| {
            this.enter_function(function);
            this.initializer(head, ty, field)
        })
    }

    /// In C, an enum's values are numbers, and belong to the file even if it stands in a struct.
    fn plain_enum(&mut self, record: Record) -> ExprId {
        let (tokens, int) = (self.tokens, self.out.add(Expr::Builtin(name!("int"))));
        self.scoped(|this| {
            if !this.context.is_in_function {
                this.context.is_in_record = false;
                this.enter(DeclId::FILE);
            }
            if let Some(Path { last, .. }) = record.name {
                let id = this.declare(
                    DeclKind::Type,
                    tokens.name(last),
                    last,
                    tokens.after(record.body),
                );
                this.keep_in_file(id, true);
            }
            this.enum_values(record, int);
        });
        int
    }

    fn enumerators(&mut self, id: DeclId, record: Record) {
        let tokens = self.tokens;
        let is_scoped = tokens.kind(record.keyword + 1) == Kind::Record;
        self.out.attribute(id, Attribute::Enum, true);
        self.out.attribute(id, Attribute::Explicit, is_scoped);
        let ty = self.out.add(Expr::Declared(id));
        if is_scoped {
            self.context.is_in_record = true;
            self.enter(id);
        }
        self.enum_values(record, ty);
    }

    fn enum_values(&mut self, record: Record, ty: ExprId) {
        let tokens = self.tokens;
        for at in tokens.level(record.body + 1) {
            if tokens.kind(at) == Kind::Word
                && matches!(tokens.kind(at - 1), Kind::Brace | Kind::Comma)
                && tokens.kind(at + 1) != Kind::Paren
            {
                let value = self.declare(DeclKind::Variable, tokens.name(at), at, at);
                self.out.decl(value).ty = ty;
                self.out.flag(value, Flags::STATIC | Flags::CONSTANT | Flags::PLAIN_DATA, true);
                self.keep_in_file(value, true);
                if tokens.kind(at + 1) == Kind::Assign && self.out.records_uses() {
                    self.visit(at + 2, |this| this.deeper(Self::expression));
                }
            }
        }
    }
}
