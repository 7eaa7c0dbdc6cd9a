//! Written types, modifiers and annotations.

use super::Extractor;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Label, Namespace};
use crate::lang::jvm::conventions;
use crate::lang::jvm::groovy::read::ast::{Argument, Generic, Modifiers, Type};
use crate::lang::jvm::primitives::Primitive;
use crate::name;

impl Extractor<'_> {
    pub(super) fn optional_type(&mut self, ty: Option<&Type<'_>>) -> ExprId {
        ty.map_or(ExprId::UNKNOWN, |it| self.ty(it))
    }

    pub(super) fn ty(&mut self, written: &Type<'_>) -> ExprId {
        let Some((first, rest)) = written.path.split_first() else { return self.object() };
        let mut ty = match Primitive::named(first.name()) {
            Some(_) => self.out.builtin(first.name(), &[]),
            None => self.types.name(self.out, first.name()),
        };
        self.out.used(ty, first.at);
        for part in rest {
            ty = self.types.member(self.out, ty, part.name(), Namespace::Type);
            self.out.used(ty, part.at);
        }
        if !written.arguments.is_empty() {
            let arguments = Vec::from_iter(written.arguments.iter().map(|it| self.ty(it)));
            ty = self.out.apply(ty, &arguments);
        }
        (0..written.dimensions).fold(ty, |element, _| self.out.add(Expr::Array(element)))
    }

    pub(super) fn object(&mut self) -> ExprId {
        self.out.builtin(name!("Object"), &[])
    }

    pub(super) fn generics(&mut self, owner: DeclId, generics: &[Generic<'_>]) {
        // A bound may name a later parameter.
        let declare = |it: &Generic<'_>| {
            self.types.declare_named(self.out, owner, it.name.name(), it.name.at)
        };
        for (id, generic) in Vec::from_iter(generics.iter().map(declare)).into_iter().zip(generics)
        {
            let telling = generic.bounds.iter().filter(|it| it.simple_name().text != "Object");
            let bounds = Vec::from_iter(telling.map(|it| self.ty(it)));
            self.out.add_bases(id, &bounds);
        }
    }

    /// The flags that `modifiers` give a declaration of the current scope. It is public by default.
    pub(super) fn flags(&self, kind: DeclKind, modifiers: &Modifiers<'_>) -> Flags {
        let names = modifiers.annotations.iter().map(|it| it.ty.simple_name().text);
        let mut flags: Flags = names.map(conventions::flags_of_annotation).collect();
        flags.set(Flags::PRIVATE, modifiers.has("private"));
        flags.set(Flags::STATIC, modifiers.has("static"));
        flags.set(Flags::ABSTRACT, modifiers.has("abstract"));
        // A script keeps its methods to itself, and a build script its classes too.
        let scope = self.out.facts().decl(self.out.scope());
        let is_shared_class = kind == DeclKind::Type && self.script.is_none();
        let is_reachable = match scope.kind {
            DeclKind::File => is_shared_class,
            _ => scope.kind == DeclKind::Type && scope.is(Flags::EXPORTED),
        };
        flags.set(Flags::FILE_LOCAL, scope.kind == DeclKind::File && !is_shared_class);
        flags.set(Flags::EXPORTED, is_reachable && !modifiers.has("private"));
        flags
    }

    pub(super) fn annotate(&mut self, id: DeclId, modifiers: &Modifiers<'_>) {
        let was_in_annotation = std::mem::replace(&mut self.is_in_annotation, true);
        for annotation in &modifiers.annotations {
            let callee = self.ty(&annotation.ty);
            let arguments = annotation.arguments.iter().map(|argument| {
                let value = self.expression(argument.value());
                match argument {
                    Argument::Named(key, _) => self.out.labelled(Label::Name(key.name()), value),
                    _ => value,
                }
            });
            let arguments = Vec::from_iter(arguments);
            let call = self.out.result_of(callee, &arguments);
            self.out.annotate(id, call);
        }
        self.is_in_annotation = was_in_annotation;
    }
}
