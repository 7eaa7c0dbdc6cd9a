//! Written types, qualified names and template parameters.

use std::ops::Range;

use super::Extractor;
use crate::facts::{DeclKind, Expr, ExprId, Name, Namespace};
use crate::lang::c::read::{Angles, Base, Head, Kind, Naming, Path, Reference, Words};
use crate::lang::c::vocabulary::Qualifier;

impl Extractor<'_> {
    /// The type that `head` gives its name, or for a function, its result.
    pub(super) fn type_of_head(&mut self, head: &Head) -> ExprId {
        let base = self.base_type(head.base);
        self.derived_type(head, base)
    }

    pub(super) fn base_type(&mut self, base: Base) -> ExprId {
        self.deeper(|this| match base {
            Base::Missing | Base::Auto => ExprId::UNKNOWN,
            Base::Primitive(name) => this.out.add(Expr::Builtin(Name::new(name))),
            Base::Named(path) => this.path(path, Namespace::Type),
            Base::Wrapped(open) => this.type_at(open + 1),
            Base::Of(open) => this.type_of_operand(open),
            Base::Defined(record) => this.record(record, None, None),
        })
    }

    /// The type in `typeof(…)`, whose operand opens at `open` and is a value or a type.
    fn type_of_operand(&mut self, open: usize) -> ExprId {
        let tokens = self.tokens;
        if tokens.kind(open) != Kind::Paren {
            return ExprId::UNKNOWN;
        }
        if tokens.kind(open + 1).starts_type() {
            return self.type_at(open + 1);
        }
        let value = self.scoped(|this| {
            this.context.is_unevaluated = true;
            this.visit(open + 1, |this| this.kept(Self::expression))
        });
        let of_value = self.out.type_of(value);
        if self.is_cpp || self.is_local(open + 1) || !tokens.is_type(open) {
            return of_value;
        }
        let named = self.type_at(open + 1);
        self.out.either(&[of_value, named])
    }

    /// `base` with the qualifiers, pointers and dimensions of `head`.
    pub(super) fn derived_type(&mut self, head: &Head, base: ExprId) -> ExprId {
        self.dimensions(head);
        let mut ty = base;
        if self.is_cpp && head.words.contains(Words::CONST) {
            ty = self.qualified(Qualifier::Const, ty);
        }
        for _ in 0..head.pointers {
            ty = self.out.add(Expr::Pointer(ty));
        }
        ty = match head.reference {
            Reference::None => ty,
            Reference::Lvalue => self.qualified(Qualifier::Reference, ty),
            Reference::Rvalue => self.qualified(Qualifier::RvalueReference, ty),
        };
        if head.is_indirect {
            let function = self.function_type(ty);
            ty = self.out.add(Expr::Pointer(function));
        }
        for _ in 0..head.dimensions {
            ty = self.out.add(Expr::Array(ty));
        }
        ty
    }

    /// The parameters of a function type never decide a call, so they are left out.
    pub(super) fn function_type(&mut self, result: ExprId) -> ExprId {
        self.out.add(Expr::Signature { parameters: Default::default(), result })
    }

    pub(super) fn qualified(&mut self, qualifier: Qualifier, value: ExprId) -> ExprId {
        if value.is_known() { self.out.labelled(qualifier, value) } else { value }
    }

    /// The type, with no name, that starts at `at`.
    pub(super) fn type_at(&mut self, at: usize) -> ExprId {
        let head = self.tokens.head(at, Naming::Nameless);
        let ty = self.type_of_head(&head);
        if head.is_function() { self.function_type(ty) } else { ty }
    }

    pub(super) fn path(&mut self, path: Path, namespace: Namespace) -> ExprId {
        if path.is_one_word() {
            let named = self.word(self.tokens.name(path.start), namespace);
            return self.used(named, path.start);
        }
        let tokens = self.tokens;
        let (mut at, mut found) = (path.start, None);
        if tokens.kind(at) == Kind::Scope {
            (at, found) = (at + 1, Some(self.global_namespace()));
        }
        while at < path.end {
            at += usize::from(tokens.kind(at) == Kind::Template);
            let (name, namespace) =
                (tokens.whole_name(at), if at < path.last { Namespace::Type } else { namespace });
            let mut named = match found {
                Some(outer) => self.out.member(outer, name, namespace),
                None => self.word(name, namespace),
            };
            self.used(named, at);
            at = tokens.after_name(at).unwrap_or(path.end);
            if let Some(end) = tokens.after_angles(at, Angles::InType).filter(|&it| it <= path.end)
            {
                let arguments = self.template_arguments(at + 1..end - 1);
                (named, at) = (self.out.apply(named, &arguments), end);
            }
            (at, found) = (at + 1, Some(named));
        }
        found.unwrap_or_default()
    }

    pub(super) fn global_namespace(&mut self) -> ExprId {
        self.out.add(Expr::Import(Name::EMPTY))
    }

    /// Template parameters are bound like locals, which types are not otherwise.
    fn word(&mut self, name: Name, namespace: Namespace) -> ExprId {
        let local = self.out.local(name).filter(|_| self.is_cpp && namespace == Namespace::Type);
        let generic = local.filter(|&it| matches!(self.out.facts().expr(it), Expr::Declared(_)));
        generic.unwrap_or_else(|| self.out.name(name, namespace))
    }

    pub(super) fn template_arguments(&mut self, arguments: Range<usize>) -> Vec<ExprId> {
        let tokens = self.tokens;
        tokens.split(arguments).map(|argument| self.type_at(argument.start)).collect()
    }

    /// Declares, in the current scope, the template parameters that open at `open`.
    pub(super) fn template_parameters(&mut self, open: usize) {
        let tokens = self.tokens;
        let Some(end) = tokens.after_angles(open, Angles::InType) else { return };
        for parameter in tokens.split(open + 1..end - 1) {
            let default = parameter.clone().find(|&at| tokens.kind(at) == Kind::Assign);
            let last = default.unwrap_or(parameter.end).saturating_sub(1);
            let is_named = last > parameter.start
                && tokens.kind(last) == Kind::Word
                && tokens.kind(last - 1) != Kind::Scope;
            let name = if is_named { tokens.name(last) } else { Name::EMPTY };
            let generic = self.out.declare_generic(name, tokens.byte_offset(last));
            if let Some(default) = default {
                self.out.decl(generic).ty = self.type_at(default + 1);
            }
            let declared = self.out.add(Expr::Declared(generic));
            self.out.bind_as_is(name, declared);
        }
    }

    /// Enters the class or namespace that qualifies a name which is defined outside it. Takes the
    /// class's template parameters from the front of `templates`.
    pub(super) fn enter_qualifier(&mut self, path: Path, templates: &mut &[usize]) {
        let tokens = self.tokens;
        if path.last < path.start + 2 {
            return;
        }
        let (outer, end) = (self.out.scope(), path.last - 1);
        let extension = self.declare(DeclKind::Extension, Name::EMPTY, path.start, end);
        self.enter(extension);
        let is_template =
            |&at: &usize| tokens.kind(at) == Kind::Greater && tokens.kind(at + 1) == Kind::Scope;
        let (of_class, own) =
            templates.split_at((path.start..end).filter(is_template).count().min(templates.len()));
        of_class.iter().for_each(|&open| self.template_parameters(open));
        *templates = own;
        self.enter(outer);
        let ty = self.path(Path { start: path.start, last: end, end }, Namespace::Type);
        let names = (path.start..end).take_while(|&at| tokens.kind(at) != Kind::Less);
        let label = Name::new(&names.map(|at| tokens.text(at)).collect::<String>());
        let decl = self.out.decl(extension);
        (decl.ty, decl.label) = (ty, label);
        self.enter(extension);
    }
}
