//! Macros: their definitions, their uses outside functions, and the functions that they declare.

use super::initializers::{REST, place_names};
use super::{Context, Extractor};
use crate::facts::{DeclId, DeclKind, ExprId, Flags, Name, Namespace, Passing};
use crate::lang::c::is_header;
use crate::lang::c::read::{Head, Kind, Macro, Naming, Path};
use crate::lang::c::vocabulary::Attribute;
use crate::lang::conventions::{C, Place, Role};

impl Extractor<'_> {
    /// Records the macros that are defined before `byte_offset`. Each belongs to the file, but the
    /// names in its body are those of the namespace or class that it stands in.
    pub(super) fn define_macros_before(&mut self, byte_offset: usize) {
        let tokens = self.tokens;
        let is_due = |it: &&Macro<'_>| tokens.byte_offset(it.name) < byte_offset;
        while let Some(&definition) = tokens.macros.get(self.macros_defined).filter(is_due) {
            self.macros_defined += 1;
            self.visit(definition.name, |this| this.scoped(|this| this.define_macro(definition)));
        }
    }

    fn define_macro(&mut self, Macro { name: at, alias_of, is_declaration_list }: Macro<'_>) {
        let (tokens, scope) = (self.tokens, self.out.scope());
        if is_declaration_list {
            return self.define_declaration_list(at);
        }
        let is_renaming = tokens.kind(at + 1) == Kind::Word
            && !(tokens.is_capitals(at) && tokens.is_capitals(at + 1));
        if tokens.kind(at) != Kind::Word || !is_renaming && tokens.kind(at + 1) != Kind::Paren {
            return;
        }
        self.context = Context::default();
        self.enter(DeclId::FILE);
        let end = tokens.level(at).last().map_or(at, |last| tokens.after(last));
        let kind = if alias_of.is_some() { DeclKind::Import } else { DeclKind::Function };
        let id = self.declare(kind, tokens.name(at), at, end);
        // Go code calls the macros of its C preamble.
        let is_shared = is_header(self.file.path) || self.file.path.ends_with(".go");
        self.out.decl(id).flags =
            if is_shared { Flags::MACRO } else { Flags::MACRO | Flags::FILE_LOCAL };
        if let Some(target) = alias_of {
            let global = self.global_namespace();
            let decl = self.out.decl(id);
            (decl.ty, decl.label) = (global, Name::new(target));
            return;
        }
        self.out.flag(id, Flags::EXPORTED, self.is_in_public_header());
        self.enter_function(id);
        self.enter(if self.is_cpp && scope != DeclId::FILE { scope } else { self.bodies });
        (self.context.macro_name, self.context.macro_at) = (tokens.text(at), at);
        self.context.macro_level = Some((id, self.depth));
        let names = tokens.level(at + 2).filter(|&it| tokens.kind(it) == Kind::Word);
        let mut parameters = Vec::from_iter(
            names.map(|it| self.out.parameter(tokens.name(it), ExprId::UNKNOWN, Passing::Required)),
        );
        if !is_renaming && tokens.kind(tokens.close(at + 1) - 1) == Kind::Ellipsis {
            parameters.push(self.out.parameter(
                Name::new(REST),
                ExprId::UNKNOWN,
                Passing::Variadic,
            ));
        }
        self.at = tokens.after(at + 1);
        self.open_head(self.at, end);
        if !self.is_cpp {
            parameters.extend(self.initializer_macro());
        }
        let is_value = tokens.level(self.at).nth(2).is_none();
        self.note_assigned_parameters(at, end);
        let value = if is_value && self.kind() != Kind::Brace {
            self.kept(Self::expression)
        } else {
            ExprId::UNKNOWN
        };
        self.out.returns(value, tokens.byte_offset(at));
        self.until_closed(Self::statement);
        let result = self.out.type_of(value);
        self.out.decl(id).ty = self.out.signature(&parameters, result);
    }

    /// Reads a macro's body if it is made like an initialiser, and returns the parameters that this adds.
    fn initializer_macro(&mut self) -> Vec<ExprId> {
        let is_rows = self.kind() == Kind::Dot;
        let is_braced = self.kind() == Kind::Brace && !self.is_block(self.at);
        if !is_rows && !is_braced && !self.is_row_macro(self.at) {
            return Vec::new();
        }
        let places =
            place_names().map(|it| self.out.parameter(it, ExprId::UNKNOWN, Passing::Optional));
        if is_rows {
            let mut position = 0;
            self.until_closed(|this| this.row(places[1], &mut position));
        } else if is_braced {
            self.braces(places[0]);
        } else {
            self.initialised = Some((self.at, places));
        }
        places.to_vec()
    }

    /// `#define ARGS Parser *parser, int depth` is recorded as a struct with those fields.
    fn define_declaration_list(&mut self, at: usize) {
        let tokens = self.tokens;
        self.context = Context::default();
        self.enter(DeclId::FILE);
        let end = tokens.level(at).last().map_or(at, |last| last + 1);
        let list = self.declare(DeclKind::Type, declaration_list_name(tokens.text(at)), at, end);
        self.keep_in_file(list, true);
        self.enter(list);
        let follows_separator = |&it: &usize| {
            it == at + 1 || matches!(tokens.kind(it - 1), Kind::Comma | Kind::Semicolon)
        };
        for start in tokens.level(at + 1).filter(follows_separator) {
            let head = tokens.head(start, Naming::Named(""));
            if let Some(name) = head.name {
                let id = self.declare(DeclKind::Variable, tokens.name(name.last), name.last, end);
                self.out.decl(id).ty = self.type_of_head(&head);
            }
        }
    }

    /// Brings into scope the parameters that the macro at `at` stands for.
    pub(super) fn enter_parameter_list(&mut self, at: usize) {
        let list = self.out.name(declaration_list_name(self.tokens.text(at)), Namespace::Type);
        let block = self.declare(DeclKind::Block, Name::EMPTY, at, at);
        self.out.decl(block).ty = list;
        self.enter(block);
    }

    /// Reads `HEADER;` in a struct. The fields that the macro stands for are those of a base.
    pub(super) fn field_list(&mut self) {
        let list = self.out.name(declaration_list_name(self.tokens.text(self.at)), Namespace::Type);
        self.out.add_bases(self.out.scope(), &[list]);
        self.at += 2;
    }

    pub(super) fn is_in_public_header(&self) -> bool {
        self.is_header && self.file.path.split('/').any(|folder| folder == "include")
    }

    /// Reads a macro that stands for whole declarations, if one is here: `EXPORT_SYMBOL(open)`.
    pub(super) fn lone_macro(&mut self) -> bool {
        let (tokens, at) = (self.tokens, self.at);
        let after = tokens.after_arguments(at + 1);
        let is_macro = if after > at + 1 {
            !self.is_cpp || !self.context.is_in_record || tokens.is_macro_like(at)
        } else {
            tokens.is_macro_like(at)
        };
        if !is_macro || tokens.text(at) == self.context.class {
            return false;
        }
        let is_lone = match tokens.kind(after) {
            Kind::Semicolon => true,
            _ if !tokens.starts_line(after) => false,
            Kind::Brace | Kind::Colon | Kind::Star | Kind::Paren => false,
            // It may be the type on the line above a function's name.
            Kind::Word if tokens.kind(after + 1) == Kind::Paren => {
                tokens.is_capitals(after)
                    || !tokens.is_macro_like(at)
                    || !tokens.is_surely_parameters(after + 1)
            }
            _ => tokens.is_macro_like(at) || tokens.tail(at + 1, after).old_parameters.is_none(),
        };
        if is_lone {
            self.at = self.macro_use(at).max(after);
        }
        is_lone
    }

    /// Outside a class, what a macro is given may be functions to register. Returns where the chain
    /// of calls that it starts ends.
    pub(super) fn macro_use(&mut self, at: usize) -> usize {
        if self.tokens.kind(at + 1) != Kind::Paren || self.alias_macro(at) {
            return at;
        }
        self.note_macro_use(at, None);
        self.variable_of_macro(at);
        if self.context.is_in_record {
            return at;
        }
        self.visit(at, |this| {
            this.scoped(Self::operand);
            this.at
        })
    }

    /// Whether what looks like a function's name is a macro's: `static DEFINE_LOCK(lock);`.
    pub(super) fn is_made_by_macro(&self, head: &Head, name: Path) -> bool {
        let tokens = self.tokens;
        let has_parameters = head.parameters.is_some_and(|it| tokens.is_surely_parameters(it));
        name.is_one_word()
            && tokens.text(name.last) != self.context.class
            && match head.has_type() {
                true => tokens.is_capitals(name.last) && !has_parameters && !self.is_cpp,
                false => {
                    tokens.is_capitals(name.last)
                        || !has_parameters
                            && matches!(tokens.kind(head.end), Kind::Semicolon | Kind::Brace)
                }
            }
    }

    /// `TEST_F(Suite, Name) {` and `SYSCALL_DEFINE1(close, int, fd) {`, named for their arguments.
    pub(super) fn made_by_macro(&mut self, maker: usize, body: usize) {
        let (tokens, open) = (self.tokens, maker + 1);
        let maker_name = tokens.text(maker);
        let is_test = C.has(Place::Macro, Role::TestCase, maker_name);
        let is_lone = |it: &std::ops::Range<usize>| {
            it.len() == 1 && matches!(tokens.kind(it.start), Kind::Word | Kind::Text)
        };
        let mut names = tokens.items(open).filter(is_lone).map(|it| it.start);
        let (first, second) = (names.next().unwrap_or(maker), names.next());
        self.scoped(|this| {
            let case = second.filter(|&it| {
                is_test && tokens.kind(first) == Kind::Word && tokens.kind(it) == Kind::Word
            });
            if case.is_some() {
                this.enter_suite(first, !C.has(Place::Macro, Role::WithoutFixture, maker_name));
            }
            let given = tokens.text(case.unwrap_or(first)).trim_matches('"');
            let system_call = C
                .has(Place::Macro, Role::SystemCall, maker_name)
                .then(|| system_call_name(maker_name, given));
            let name = Name::new(system_call.as_deref().unwrap_or(given));
            let id = this.declare(DeclKind::Function, name, maker, tokens.after(body));
            this.out.decl(id).flags |= match () {
                () if system_call.is_some() => Flags::ENTRY,
                () if is_test => Flags::ENTRY | Flags::TEST,
                () => Flags::HOOK,
            };
            this.out.attribute(id, Attribute::Unnameable, system_call.is_none());
            if system_call.is_some() {
                this.out.alias(id, given);
            } else if !is_test {
                this.note_macro_use(maker, Some(id));
                let macro_name = this.out.name(tokens.name(maker), Namespace::Macro);
                this.out.annotate(id, macro_name);
            }
            this.enter_function(id);
            this.macro_parameters(open, system_call.is_some());
            this.block(body);
        });
    }

    /// A test is a method of its fixture, if it has one.
    fn enter_suite(&mut self, at: usize, has_fixture: bool) {
        let name = self.tokens.name(at);
        let fixture =
            if has_fixture { self.out.name(name, Namespace::Type) } else { ExprId::UNKNOWN };
        let suite = self.declare(DeclKind::Extension, Name::EMPTY, at, at);
        let decl = self.out.decl(suite);
        (decl.ty, decl.label) = (fixture, name);
        self.enter(suite);
    }

    /// Binds what a macro's arguments declare, or with `are_paired`, each type and the name after.
    fn macro_parameters(&mut self, open: usize, are_paired: bool) {
        let tokens = self.tokens;
        if !are_paired {
            self.parameters(open);
            return;
        }
        let items: Vec<_> = tokens.items(open).skip(1).collect();
        for pair in items.chunks_exact(2) {
            let ty = self.type_of_head(&tokens.head(pair[0].start, Naming::Nameless));
            self.out.parameter(tokens.name(pair[1].start), ty, Passing::Required);
        }
    }
}

/// One that no type has.
fn declaration_list_name(maker: &str) -> Name {
    Name::new(&format!("({maker})"))
}

/// `compat_sys_read` for `COMPAT_SYSCALL_DEFINE3(read, …)`: `sys_` replaces the macro's last two words.
fn system_call_name(maker: &str, given: &str) -> String {
    match maker.rsplitn(3, '_').nth(2) {
        Some(prefix) => format!("{}_sys_{given}", prefix.to_lowercase()),
        None => format!("sys_{given}"),
    }
}
