//! Kotlin's classes and objects, with their constructors.

use super::types::{after, is_type, simple_name};
use super::{Class, Extractor, name_of};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Passing};
use crate::lang::jvm::initialisers::Initialisers;
use crate::lang::jvm::names::{self, has_modifier};
use crate::lang::jvm::vocabulary::{Attribute, Operation};
use crate::lang::shared::syntax::Node;
use crate::name;

/// The most that the JVM allows. Each initialiser binds all those of the primary constructor anew.
const MAX_PARAMETERS: usize = 255;

impl Extractor<'_> {
    /// A class, interface, object or object expression. Returns a value of it.
    pub(super) fn class(&mut self, node: Node<'_>) -> ExprId {
        let is_companion = node.kind() == "companion_object";
        let unnamed = if is_companion { name!("Companion") } else { Name::EMPTY };
        let name = node.child("type_identifier").map_or(unnamed, name_of);
        let start = node.child("type_identifier").unwrap_or(node).start();
        let decl =
            names::declare_without_shadowing(self.out, DeclKind::Type, name, start..node.end());
        self.apply_modifiers(decl, node);
        let mut flags = self.out.decl(decl).flags - Flags::ENTRY;
        flags.set(Flags::INTERFACE, node.has("interface"));
        flags.set(Flags::EXPORTED, flags.contains(Flags::EXPORTED) && !name.is_empty());
        self.out.decl(decl).flags = flags;
        let is_object = node.has("object");
        self.out.attribute(decl, Attribute::Functional, node.has("fun"));
        self.out.attribute(decl, Attribute::Object, is_object);
        self.out.attribute(decl, Attribute::Companion, is_companion);
        if !name.is_empty() {
            // A local class is found from its function.
            self.types.scope = self.out.scope();
        }

        let outside = self.types.mark();
        self.type_parameters(decl, node);
        let own = self.out.add(Expr::Declared(decl));
        let mut bases: Vec<ExprId> = supertypes(node).map(|(ty, _)| self.ty(ty)).collect();
        if node.has("enum") {
            bases.push(self.out.builtin(name!("Enum"), &[own]));
        }
        self.out.add_bases(decl, &bases);
        // The arguments of an object's superclass do not see its own members.
        if is_object {
            self.initialise_supertypes(node, &bases);
        }
        self.inside(decl, |this| {
            if !is_object {
                this.primary_constructor(node, &bases);
            }
            if node.has("enum") {
                names::synthesize_enum_methods(this.out, own);
            }
            this.members(members(node));
        });
        self.types.leave(outside);
        self.out.instance(own)
    }

    fn inside(&mut self, decl: DeclId, record_members: impl FnOnce(&mut Self)) {
        let (outside, types) = (self.out.enter(decl), self.types.mark());
        self.types.scope = decl;
        let class = *self.out.decl(decl);
        let own = self.out.add(Expr::Declared(decl));
        let this = self.out.instance(own);
        self.bind_this(class.name, this, this);
        let (is_exported, is_interface) = (class.is(Flags::EXPORTED), class.is(Flags::INTERFACE));
        self.classes.push(Class { decl, is_exported, is_interface, ..Class::default() });
        record_members(self);
        self.classes.pop();
        self.types.leave(types);
        self.out.leave(outside);
    }

    fn primary_constructor(&mut self, class: Node<'_>, bases: &[ExprId]) {
        let Some(name) = class.child("type_identifier").filter(|_| !class.has("interface")) else {
            return;
        };
        let Some(written) = class.child("primary_constructor") else {
            return self.implicit_construction(class, name, bases);
        };
        let extent = name.start()..written.end();
        let constructor =
            names::declare_without_shadowing(self.out, DeclKind::Function, name_of(name), extent);
        self.apply_modifiers(constructor, written);
        self.out.flag(constructor, Flags::CONSTRUCTOR, true);
        // An annotation is written, not called.
        self.out.flag(constructor, Flags::HOOK, has_modifier(class, "annotation"));
        let outside = self.out.enter(constructor);
        let parameters = self.parameters(constructor, None, Some(written));
        self.out.decl(constructor).ty = self.out.signature(&parameters, ExprId::UNKNOWN);
        self.initialise_supertypes(class, bases);
        self.out.leave(outside);

        let nodes = written.children().filter(|it| it.kind() == "class_parameter");
        for (node, &parameter) in nodes.zip(&parameters) {
            self.constructor_property(node, constructor, parameter);
        }
        if has_modifier(class, "data") {
            self.synthesize_copy(&parameters);
        }
        if let Some(class) = self.classes.last_mut() {
            class.constructor =
                Some((constructor, parameters.into_iter().take(MAX_PARAMETERS).collect()));
        }
    }

    /// For a class with no primary constructor. One that runs no code adds nothing to the graph.
    fn implicit_construction(&mut self, class: Node<'_>, name: Node<'_>, bases: &[ExprId]) {
        let has_constructors = members(class).any(|it| it.kind() == "secondary_constructor");
        let runs_code =
            supertypes(class).any(|(_, it)| !is_type(it)) || members(class).any(is_initialiser);
        if runs_code {
            let initialisers =
                Initialisers::declare(self.out, name.start()..name.end(), !has_constructors);
            self.classes.last_mut().expect("it is being read").initialisers = Some(initialisers);
            self.initialiser(|this| this.initialise_supertypes(class, bases));
        } else if !has_constructors {
            names::synthesize(self.out, name_of(name), Flags::CONSTRUCTOR, &[], ExprId::UNKNOWN);
        }
    }

    fn constructor_property(&mut self, node: Node<'_>, constructor: DeclId, parameter: ExprId) {
        let Expr::Parameter { name, ty, passing } = self.out.facts().expr(parameter) else {
            return;
        };
        if node.has("binding_pattern_kind") {
            let start = node.child("simple_identifier").unwrap_or(node).start();
            let property = self.out.declare(DeclKind::Variable, name, start..node.end());
            self.out.decl(property).flags = self.modifiers(node);
            self.out.decl(property).ty =
                if passing == Passing::Variadic { self.out.add(Expr::Array(ty)) } else { ty };
            let (target, outside) =
                (self.out.add(Expr::Declared(property)), self.out.enter(constructor));
            self.out.store(target, parameter, start);
            self.out.leave(outside);
        }
    }

    fn synthesize_copy(&mut self, parameters: &[ExprId]) {
        let optional = parameters.iter().map(|&parameter| match self.out.facts().expr(parameter) {
            Expr::Parameter { name, ty, .. } => {
                self.out.add(Expr::Parameter { name, ty, passing: Passing::Optional })
            }
            _ => parameter,
        });
        let optional: Vec<ExprId> = optional.collect();
        let own = self.out.add(Expr::Declared(self.out.scope()));
        names::synthesize(self.out, name!("copy"), Flags::empty(), &optional, own);
    }

    /// Records the superclass's constructor call, and what interfaces are delegated to.
    fn initialise_supertypes(&mut self, class: Node<'_>, bases: &[ExprId]) {
        for ((ty, specifier), &base) in supertypes(class).zip(bases) {
            if let Some(list) = specifier.child("value_arguments") {
                let arguments = self.arguments(Some(list));
                self.out.call(base, &arguments, simple_name(ty).start());
            } else if let Some(delegate) = after(specifier, "by") {
                self.expression(delegate);
            }
        }
    }

    /// Records code that runs as part of the class's construction, if it is in a class that has one.
    pub(super) fn initialiser<T>(&mut self, record: impl FnOnce(&mut Self) -> T) -> T {
        let Class { constructor, initialisers, .. } =
            self.classes.last().cloned().unwrap_or_default();
        let (outside, parameters) = match (constructor, initialisers) {
            (Some((constructor, parameters)), _) => (self.out.enter(constructor), parameters),
            (_, Some(initialisers)) => (initialisers.enter(self.out), Vec::new()),
            _ => return record(self),
        };
        for parameter in parameters {
            self.out.bind_as_is(self.out.facts().last_name(parameter), parameter);
        }
        let recorded = record(self);
        self.out.leave(outside);
        recorded
    }

    pub(super) fn secondary_constructor(&mut self, node: Node<'_>) {
        let (Some(class), Some(keyword)) = (self.classes.last(), node.child("constructor")) else {
            return;
        };
        let (class, initialisers, extent) =
            (class.decl, class.initialisers, keyword.start()..node.end());
        let name = self.out.decl(class).name;
        let constructor =
            names::declare_without_shadowing(self.out, DeclKind::Function, name, extent);
        self.apply_modifiers(constructor, node);
        self.out.flag(constructor, Flags::CONSTRUCTOR, true);
        let outside = self.out.enter(constructor);
        let parameters =
            self.parameters(constructor, None, node.child("function_value_parameters"));
        self.out.decl(constructor).ty = self.out.signature(&parameters, ExprId::UNKNOWN);
        let delegation = node.child("constructor_delegation_call");
        if let Some(initialisers) =
            initialisers.filter(|_| !delegation.is_some_and(|it| it.has("this")))
        {
            initialisers.run(self.out, keyword.start());
        }
        if let Some(delegation) = delegation {
            let own = self.out.add(Expr::Declared(class));
            let callee = match delegation.has("this") {
                true => own,
                false => self.out.operation(Operation::Superclass, &[own]),
            };
            let arguments = self.arguments(delegation.child("value_arguments"));
            self.out.call(callee, &arguments, delegation.start());
        }
        self.optional(node.child("statements"));
        self.out.leave(outside);
    }

    pub(super) fn enum_entry(&mut self, node: Node<'_>) {
        let Some(name) = node.child("simple_identifier") else { return };
        let own = self.out.add(Expr::Declared(self.out.scope()));
        let entry = self.out.declare(DeclKind::Variable, name_of(name), name.start()..node.end());
        (self.out.decl(entry).ty, self.out.decl(entry).flags) =
            (own, Flags::STATIC | Flags::CONSTANT);
        let arguments = self.arguments(node.child("value_arguments"));
        self.out.unwritten_call(own, &arguments, name.start());
        if node.has("class_body") {
            let class = self.out.declare(DeclKind::Type, Name::EMPTY, name.start()..node.end());
            self.out.add_bases(class, &[own]);
            self.inside(class, |this| this.members(members(node)));
        }
    }
}

fn members(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let body = class.child("class_body").or(class.child("enum_class_body"));
    body.into_iter().flat_map(Node::children)
}

/// Whether `member` may call something when its class is constructed.
fn is_initialiser(member: Node<'_>) -> bool {
    let value = after(member, "=").or(member.child("property_delegate"));
    let calls = |it: Node<'_>| {
        matches!(it.kind(), "call_expression" | "callable_reference" | "infix_expression")
    };
    match member.kind() {
        "property_declaration" => value.is_some_and(|it| calls(it) || it.descendants().any(calls)),
        kind => kind == "anonymous_initializer",
    }
}

/// Each supertype, with the node that holds its arguments or delegate.
fn supertypes(class: Node<'_>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    let specifiers = class.children().filter(|it| it.kind() == "delegation_specifier");
    specifiers.filter_map(|specifier| specifier.children().last()).filter_map(|specifier| {
        match specifier.kind() {
            "constructor_invocation" | "explicit_delegation" => {
                Some((specifier.first()?, specifier))
            }
            _ => Some((specifier, specifier)),
        }
    })
}
