//! What stands in a file, a namespace or a class: namespaces, `using`, typedefs and variables.

use smallvec::SmallVec;

use super::Extractor;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace};
use crate::lang::c::read::{Angles, Base, Head, Kind, Naming, Path, Words};
use crate::lang::c::vocabulary::Qualifier;

impl Extractor<'_> {
    pub(super) fn declaration(&mut self) {
        let (tokens, at) = (self.tokens, self.at);
        if !self.context.is_in_function {
            self.define_macros_before(tokens.byte_offset(at));
        }
        match (self.kind(), tokens.kind(at + 1)) {
            (Kind::Semicolon, _) => self.at += 1,
            (Kind::Namespace, _) | (Kind::Specifier, Kind::Namespace) => self.namespace(),
            (Kind::Specifier, Kind::Text) if tokens.kind(at + 2) == Kind::Brace => {
                self.inside(at + 2, Self::declaration);
            }
            (Kind::Access, next) => {
                self.context.is_private = tokens.text(at) == "private";
                // Qt has `public slots:`.
                self.at += if next == Kind::Word { 3 } else { 2 };
            }
            (Kind::Word, Kind::Colon) if self.context.is_in_record => self.at += 2,
            (Kind::Word, Kind::Semicolon) if self.context.is_in_record && !self.is_cpp => {
                self.field_list()
            }
            // The body of something that was not understood, or that a macro starts.
            (Kind::Brace, _) if !self.context.is_in_record => self.scoped(|this| {
                this.context.is_in_function = true;
                this.block(at);
            }),
            (Kind::Export, _) => self.export(),
            (Kind::Word, _) if self.is_cpp && self.module_line(false) || self.lone_macro() => {}
            _ => {
                let templates = self.template_heads();
                match self.kind() {
                    Kind::Using => self.using(&templates),
                    // A concept runs nothing.
                    Kind::Flow if tokens.text(self.at) == "concept" => {
                        self.at = tokens.find(self.at, &[Kind::Semicolon]).unwrap_or(self.at);
                    }
                    _ => self.declarators(
                        tokens.head(self.at, Naming::Named(self.context.class)),
                        &templates,
                    ),
                }
            }
        }
    }

    /// Steps over each `template <…>`, and returns where their parameters open.
    fn template_heads(&mut self) -> SmallVec<[usize; 2]> {
        let mut templates = SmallVec::new();
        while self.eat(Kind::Template) {
            if let Some(end) = self.tokens.after_angles(self.at, Angles::InType) {
                templates.push(std::mem::replace(&mut self.at, end));
            }
            if self.kind() == Kind::Requires {
                self.at = self.tokens.after_constraint(self.at);
            }
        }
        templates
    }

    fn namespace(&mut self) {
        let tokens = self.tokens;
        let is_inline = self.eat(Kind::Specifier);
        let start = self.at + 1;
        let end =
            tokens.find(start, &[Kind::Brace, Kind::Assign, Kind::Semicolon]).unwrap_or(start);
        self.at = end;
        if tokens.kind(end) != Kind::Brace {
            return self.namespace_alias(start);
        }
        self.scoped(|this| {
            this.context.is_local |= start == end;
            let is_name = |&at: &usize| {
                tokens.kind(at) == Kind::Word && (at == start || !tokens.is_macro_like(at))
            };
            for at in (start..end).filter(is_name) {
                let namespace = this.open_namespace(at, is_inline);
                this.enter(namespace);
            }
            this.inside(end, Self::declaration);
        });
    }

    fn open_namespace(&mut self, at: usize, is_inline: bool) -> DeclId {
        let key = (self.out.scope(), self.tokens.name(at));
        if let Some(&namespace) = self.namespaces.get(&key) {
            return namespace;
        }
        let namespace = self.declare(DeclKind::Module, key.1, at, at);
        self.out.decl(namespace).attributes = Default::default();
        self.namespaces.insert(key, namespace);
        if is_inline {
            let glob = self.declare(DeclKind::Glob, Name::EMPTY, at, at);
            self.out.decl(glob).ty = self.out.add(Expr::Declared(namespace));
        }
        namespace
    }

    pub(super) fn namespace_alias(&mut self, name: usize) {
        let Some(target) = self.tokens.path(name + 2, Angles::InType) else { return };
        let ty = self.path(target, Namespace::Type);
        let alias = self.declare(DeclKind::Alias, self.tokens.name(name), name, target.end);
        self.out.decl(alias).ty = ty;
        self.keep_in_file(alias, true);
        self.at = target.end;
    }

    pub(super) fn using(&mut self, templates: &[usize]) {
        let (tokens, start) = (self.tokens, self.at + 1);
        let end = tokens.find(start, &[Kind::Semicolon, Kind::Assign]).unwrap_or(start);
        self.at = tokens.find(end, &[Kind::Semicolon]).unwrap_or(end);
        let id = if tokens.kind(end) == Kind::Assign {
            let alias = self.declare(DeclKind::Alias, tokens.name(start), start, end);
            self.scoped(|this| {
                let outer = this.out.scope();
                this.enter(alias);
                templates.iter().for_each(|&open| this.template_parameters(open));
                this.enter(outer);
                this.out.decl(alias).ty = this.type_at(end + 1);
            });
            alias
        } else {
            let has_keyword =
                matches!(tokens.kind(start), Kind::Namespace | Kind::Specifier | Kind::Enum);
            let Some(path) = tokens.path(start + usize::from(has_keyword), Angles::InType) else {
                return;
            };
            self.import(path, matches!(tokens.kind(start), Kind::Namespace | Kind::Enum))
        };
        self.keep_in_file(id, true);
    }

    /// In a class, `using Base::f` only keeps the class's own `f` from hiding that of the base.
    fn import(&mut self, path: Path, is_glob: bool) -> DeclId {
        let label = self.tokens.whole_name(path.last);
        let end = if is_glob { path.end } else { path.last.saturating_sub(1) };
        let from = if end > path.start {
            self.path(Path { start: path.start, last: end, end }, Namespace::Type)
        } else {
            self.global_namespace()
        };
        let is_constructor = self.context.is_in_record && self.out.facts().last_name(from) == label;
        let (kind, name) = match () {
            () if is_glob => (DeclKind::Glob, Name::EMPTY),
            () if is_constructor => (DeclKind::Import, Name::new(self.context.class)),
            () => (DeclKind::Import, label),
        };
        let id = self.declare(kind, name, path.last, path.end);
        let decl = self.out.decl(id);
        (decl.ty, decl.label) = (from, label);
        id
    }

    /// Reads the declaration that starts with `first`, with each name after a comma.
    pub(super) fn declarators(&mut self, first: Head, templates: &[usize]) {
        let is_typedef = first.words.contains(Words::TYPEDEF);
        let mut base = match first.base {
            Base::Defined(record) => {
                let alias = first.name.filter(|_| is_typedef && first.pointers == 0);
                let is_nameless = record.name.is_none() && first.name.is_none();
                if is_nameless && self.tokens.kind(record.keyword) == Kind::Record {
                    // Its members are those of the struct around it.
                    self.inside(record.body, Self::declaration);
                    None
                } else {
                    Some(self.record(record, alias, templates.last().copied()))
                }
            }
            _ => None,
        };
        let mut head = first;
        loop {
            self.at = head.end;
            match head.name {
                Some(name) if !is_typedef && self.declares_function(&head) => {
                    self.function(&head, name, templates);
                }
                Some(_) if head.words.contains(Words::FRIEND) => {}
                // `extern typeof(crc) checksum __attribute__((alias("crc")));`
                Some(name)
                    if matches!(head.base, Base::Of(_))
                        && self.alias_target(head.start..head.end).is_some() =>
                {
                    self.alias(&head, name, head.end);
                }
                Some(name) => {
                    let base = *base.get_or_insert_with(|| self.base_type(head.base));
                    match () {
                        () if is_typedef => self.typedef(&head, name, base),
                        () if self.context.is_in_function && !self.context.is_in_record => {
                            self.local(&head, name, base);
                        }
                        () => self.variable(&head, name, base),
                    }
                }
                None => {}
            }
            if self.context.is_in_record && head.has_type() && self.eat(Kind::Colon) {
                self.expression();
            }
            if !head.has_type() || !self.eat(Kind::Comma) {
                return;
            }
            head = self.tokens.next_head(&first, self.at);
        }
    }

    /// In C++, `Lock lock(mutex);` looks much like a prototype.
    fn declares_function(&self, head: &Head) -> bool {
        let Some(open) = head.parameters.filter(|_| !head.is_indirect) else { return false };
        let tokens = self.tokens;
        if !self.is_cpp || self.context.is_in_record || !head.has_type() {
            return true;
        }
        if self.context.is_in_function {
            let is_empty = tokens.close(open) == open + 1;
            return is_empty || tokens.kind(head.end) == Kind::Brace;
        }
        let first = tokens.head(open + 1, Naming::Named(""));
        let is_parameter = first.has_type() || first.end == tokens.close(open);
        tokens.kind(head.end) != Kind::Semicolon
            || is_parameter
                && matches!(tokens.kind(first.end), Kind::Comma | Kind::ParenEnd | Kind::Assign)
    }

    fn typedef(&mut self, head: &Head, name: Path, base: ExprId) {
        let mut ty = self.derived_type(head, base);
        if head.is_function() {
            ty = self.function_type(ty);
        }
        let alias = self.tokens.name(name.last);
        let is_tagged = match head.base {
            Base::Named(tag) => tag.is_one_word(),
            base => matches!(base, Base::Defined(_)),
        };
        // `typedef struct list list` says nothing new, since tags and types share their names here.
        if !(is_tagged && ty == base && self.out.facts().last_name(base) == alias) {
            let id = self.declare(DeclKind::Alias, alias, name.last, head.end);
            self.out.decl(id).ty = ty;
            self.keep_in_file(id, true);
        }
    }

    /// A field or a global.
    fn variable(&mut self, head: &Head, path: Path, base: ExprId) {
        let mut ty = self.derived_type(head, base);
        if head.words.contains(Words::MUTABLE) {
            ty = self.qualified(Qualifier::Mutable, ty);
        }
        if path.is_qualified() {
            return self.scoped(|this| {
                this.enter_qualifier(path, &mut &[][..]);
                let target = this.out.name(this.tokens.name(path.last), Namespace::Value);
                this.initializer(head, ty, target);
            });
        }
        let name = self.tokens.name(path.last);
        let variable = self.declare(DeclKind::Variable, name, path.last, head.end);
        let is_static = head.words.contains(Words::STATIC);
        let is_data = self.tokens.level(head.start).take_while(|&at| at < path.start).any(|at| {
            match self.tokens.kind(at) {
                Kind::Record | Kind::Enum => true,
                kind => kind == Kind::Primitive && self.tokens.text(at) != "void",
            }
        });
        self.out.flag(variable, Flags::PLAIN_DATA, is_data && !head.is_indirect && !self.is_cpp);
        self.out.flag(variable, Flags::STATIC, is_static);
        self.out.flag(variable, Flags::FORWARD, head.words.contains(Words::EXTERN));
        self.keep_in_file(variable, is_static);
        if matches!(self.kind(), Kind::Assign | Kind::Brace) || head.is_function() {
            let target = self.out.add(Expr::Declared(variable));
            let value = match self.context.is_in_record && !is_static {
                true => self.field_initializer(head, ty, target),
                false => self.initializer(head, ty, target),
            };
            self.out.extend_to(variable, self.tokens.byte_offset(self.at - 1));
            if let Base::Auto = head.base {
                ty = self.out.type_of(value);
            }
        }
        self.out.decl(variable).ty = ty;
    }
}
