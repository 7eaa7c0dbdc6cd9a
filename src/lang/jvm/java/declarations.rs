//! Java's classes, fields and methods.

use std::mem;

use super::types::{is_annotation, push_erased, simple_name};
use super::{Class, Extractor, Results};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Passing};
use crate::lang::conventions::{JVM, Place, Role};
use crate::lang::jvm::conventions;
use crate::lang::jvm::delegates::{self, DelegatesTo};
use crate::lang::jvm::initialisers::Initialisers;
use crate::lang::jvm::names::{self, Imported, has_modifier};
use crate::lang::jvm::packages::BASE_MODULE;
use crate::lang::jvm::vocabulary::{Attribute, Note};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn program(&mut self, root: Node<'_>) {
        self.out.flag(DeclId::FILE, Flags::TEST, JVM.has(Place::File, Role::Test, self.file.path));
        // A file with no class around its methods sees the base module without an import.
        if root.has("method_declaration") {
            self.out.note(Note::ImportedModule, BASE_MODULE);
        }
        root.children().for_each(|node| self.member(node));
    }

    /// Anything in a file or the body of a class.
    pub(super) fn member(&mut self, node: Node<'_>) {
        match node.kind() {
            "package_declaration" => self.package(node),
            "import_declaration" => self.import(node),
            "field_declaration" | "constant_declaration" | "local_variable_declaration" => {
                self.fields(node);
            }
            "enum_constant" => self.enum_constant(node),
            "enum_body_declarations" | "ERROR" => node.children().for_each(|it| self.member(it)),
            "module_declaration" => self.module(node),
            "block" => self.initialiser(|this| this.statement(node)),
            _ => self.statement(node),
        }
    }

    fn import(&mut self, node: Node<'_>) {
        let Some(path) = node.first() else { return };
        if node.has("module") {
            return self.out.note(Note::ImportedModule, &names::dotted(path));
        }
        self.uses_generator |= JVM.has(Place::Import, Role::Generator, path.text());
        let imported = if node.has("asterisk") { Imported::Everything } else { Imported::Last };
        names::import(self.out, path, imported);
    }

    fn module(&mut self, node: Node<'_>) {
        let Some(module) = node.field("name").map(names::dotted) else { return };
        let exports = node.inside("body").filter(|it| it.kind() == "exports_module_directive");
        for package in exports.filter_map(Node::first) {
            self.out.note(Note::Export, &format!("{module} {}", names::dotted(package)));
        }
    }

    fn package(&mut self, node: Node<'_>) {
        let Some(path) = node.children().find(|it| !is_annotation(*it)) else { return };
        let name = Name::new(&names::dotted(path));
        if self.file.is_library {
            // The library has many packages in one file.
            let package = self.out.declare(DeclKind::Module, name, path.start()..path.end());
            self.out.decl(package).parent = DeclId::FILE;
            self.out.flag(package, Flags::FILE_LOCAL, true);
            let _ = self.out.enter(package);
            self.types.scope = package;
        } else {
            self.out.decl(DeclId::FILE).name = name;
        }
    }

    pub(super) fn class(&self) -> Class {
        self.classes.last().copied().unwrap_or_default()
    }

    /// The flags that the modifiers and annotations of `node` give it.
    pub(super) fn modifiers(&self, node: Node<'_>) -> Flags {
        let class = self.class();
        let mut is_public = class.is_interface;
        let mut flags = Flags::empty();
        for modifier in node.child("modifiers").into_iter().flat_map(Node::children) {
            match modifier.text() {
                "public" | "protected" => is_public = true,
                "private" => flags |= Flags::PRIVATE,
                "static" => flags |= Flags::STATIC,
                "abstract" => flags |= Flags::ABSTRACT,
                _ => {
                    let name = modifier.field("name").map(|name| simple_name(name).text());
                    flags |= name.map(conventions::flags_of_annotation).unwrap_or_default();
                }
            }
        }
        let is_reachable = self.classes.is_empty() || class.is_exported;
        flags.set(Flags::EXPORTED, is_public && is_reachable && !flags.contains(Flags::PRIVATE));
        flags
    }

    /// Records the annotations of `node` as those of `id`.
    fn annotate(&mut self, id: DeclId, node: Node<'_>) {
        for annotation in node.child("modifiers").into_iter().flat_map(Node::children) {
            let Some(name) = annotation.field("name") else { continue };
            let callee = self.types.dotted(self.out, name.text());
            self.out.used(callee, simple_name(name).start());
            let arguments =
                Vec::from_iter(annotation.inside("arguments").map(|it| self.expression(it)));
            let call = self.out.result_of(callee, &arguments);
            self.out.annotate(id, call);
        }
    }

    pub(super) fn type_declaration(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let mut flags = self.modifiers(node) - Flags::ENTRY;
        let decl = names::declare_without_shadowing(
            self.out,
            DeclKind::Type,
            name.name(),
            name.start()..node.end(),
        );
        // A local class is found from its method.
        self.types.scope = self.out.scope();
        let outside = self.types.mark();
        let is_interface =
            matches!(node.kind(), "interface_declaration" | "annotation_type_declaration");
        flags.set(Flags::INTERFACE, is_interface);
        self.out.attribute(decl, Attribute::Functional, is_interface);
        self.out.decl(decl).flags = flags;
        self.type_parameters(decl, node);
        // Its annotations may name its own constants.
        let around = mem::replace(&mut self.types.scope, decl);
        self.annotate(decl, node);
        self.types.scope = around;

        let superclass = self.field_type(node, "superclass");
        let mut bases = Vec::from_iter(Some(superclass).filter(|it| it.is_known()));
        if node.kind() == "enum_declaration" {
            let own = self.out.add(Expr::Declared(decl));
            bases.push(self.out.builtin(name!("Enum"), &[own]));
        }
        let interfaces = node.field("interfaces").or(node.child("extends_interfaces"));
        let interfaces = interfaces.into_iter().flat_map(Node::children).flat_map(Node::children);
        bases.extend(interfaces.map(|interface| self.ty(interface)));
        self.out.add_bases(decl, &bases);

        let is_exported = flags.contains(Flags::EXPORTED);
        self.inside(
            Class { decl, superclass, is_exported, is_interface, initialisers: None },
            |this| {
                this.implicit_construction(node, name);
                if node.kind() == "record_declaration" {
                    this.record(node);
                }
                node.inside("body").for_each(|member| this.member(member));
                if node.kind() == "enum_declaration" {
                    let own = this.own_type();
                    names::synthesize_enum_methods(this.out, own);
                }
                if this.uses_generator {
                    this.generate_members(node);
                }
            },
        );
        self.types.leave(outside);
    }

    fn inside(&mut self, class: Class, record_members: impl FnOnce(&mut Self)) {
        let (outside, types) = (self.out.enter(class.decl), self.types.mark());
        self.types.scope = class.decl;
        self.classes.push(class);
        record_members(self);
        self.classes.pop();
        self.types.leave(types);
        self.out.leave(outside);
    }

    /// Returns its one instance.
    pub(super) fn anonymous_class(&mut self, base: ExprId, body: Node<'_>) -> ExprId {
        let decl = self.out.declare(DeclKind::Type, Name::EMPTY, body.start()..body.end());
        self.out.add_bases(decl, &[base]);
        self.inside(Class { decl, superclass: base, ..Class::default() }, |this| {
            body.children().for_each(|member| this.member(member));
        });
        names::refer_to_methods(self.out, decl, body.start());
        let ty = self.out.add(Expr::Declared(decl));
        self.out.instance(ty)
    }

    /// Declares what constructing the class runs besides its written constructors, if that is any code.
    fn implicit_construction(&mut self, class: Node<'_>, name: Node<'_>) {
        if self.class().is_interface || self.file.is_library {
            return;
        }
        let has_constructors = members(class).any(|it| it.kind() == "constructor_declaration");
        let runs_super = !has_constructors && self.class().superclass.is_known();
        if runs_super || members(class).any(is_initialiser) {
            let initialisers =
                Initialisers::declare(self.out, name.start()..name.end(), !has_constructors);
            self.classes.last_mut().expect("it is being read").initialisers = Some(initialisers);
        }
        if runs_super {
            self.initialiser(|this| this.implicit_super(name));
        }
    }

    /// Records code that runs as part of the class's construction, if it is in a class that has one.
    fn initialiser(&mut self, record: impl FnOnce(&mut Self)) {
        let outside = self.class().initialisers.map(|it| it.enter(self.out));
        record(self);
        outside.into_iter().for_each(|mark| self.out.leave(mark));
    }

    /// A record's fields, accessors and canonical constructor. Written ones take their place.
    fn record(&mut self, node: Node<'_>) {
        let own_name = node.field("name").map(Node::name).unwrap_or_default();
        let outside = self.out.mark();
        let (components, _) = self.parameters(node);
        self.out.leave(outside);
        for &component in &components {
            let Expr::Parameter { name, .. } = self.out.facts().expr(component) else { continue };
            let ty = self.out.type_of(component);
            let field = self.out.declare(DeclKind::Variable, name, node.start()..node.start());
            (self.out.decl(field).ty, self.out.decl(field).flags) = (ty, Flags::PRIVATE);
            names::synthesize(self.out, name, Flags::empty(), &[], ty);
        }
        let is_compact = |member: &Node<'_>| member.kind() == "compact_constructor_declaration";
        match node.inside("body").find(is_compact) {
            Some(compact) => self.function(compact, node),
            None => names::synthesize(
                self.out,
                own_name,
                Flags::CONSTRUCTOR,
                &components,
                ExprId::UNKNOWN,
            ),
        }
    }

    fn enum_constant(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let own = self.out.add(Expr::Declared(self.class().decl));
        let constant = self.out.declare(DeclKind::Variable, name.name(), name.start()..node.end());
        (self.out.decl(constant).ty, self.out.decl(constant).flags) =
            (own, Flags::STATIC | Flags::CONSTANT);
        let arguments = self.arguments(node);
        self.out.unwritten_call(own, &arguments, name.start());
        if let Some(body) = node.field("body") {
            self.anonymous_class(own, body);
        }
    }

    fn fields(&mut self, node: Node<'_>) {
        let (element, flags) = (self.field_type(node, "type"), self.modifiers(node));
        for declarator in node.fields("declarator") {
            let Some(name) = declarator.field("name") else { continue };
            let ty = self.with_dimensions(element, declarator);
            let field =
                self.out.declare(DeclKind::Variable, name.name(), name.start()..declarator.end());
            (self.out.decl(field).ty, self.out.decl(field).flags) = (ty, flags);
            let is_final = flags.contains(Flags::STATIC) && has_modifier(node, "final");
            self.out.flag(field, Flags::CONSTANT, is_final || self.class().is_interface);
            self.annotate(field, node);
            let initialise = |this: &mut Self| {
                let value = this.operand(declarator, "value");
                this.out.expect(value, ty);
                this.out.initialise(field, value);
                let target = this.out.add(Expr::Declared(field));
                this.out.store(target, value, name.start());
            };
            if flags.contains(Flags::STATIC) {
                initialise(self)
            } else {
                self.initialiser(initialise)
            }
        }
    }

    /// A method or constructor, whose parameters are those of `header`.
    pub(super) fn function(&mut self, node: Node<'_>, header: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let extent = name.start()..node.end();
        let function =
            names::declare_without_shadowing(self.out, DeclKind::Function, name.name(), extent);
        let flags = self.function_flags(node, name.text());
        self.out.decl(function).flags = flags;
        self.annotate(function, node);

        let types = self.types.mark();
        self.type_parameters(function, node);
        let outside = self.out.enter(function);
        let (parameters, label) = self.parameters(header);
        let result = self.field_type(node, "type");
        let result = self.with_dimensions(result, node);
        node.child("throws").into_iter().flat_map(Node::children).for_each(|it| _ = self.ty(it));
        self.out.decl(function).label = label;
        self.out.decl(function).ty = self.out.signature(&parameters, result);

        if flags.contains(Flags::CONSTRUCTOR) {
            let explicit =
                node.inside("body").find(|it| it.kind() == "explicit_constructor_invocation");
            if explicit.is_none() {
                self.implicit_super(name);
            }
            let initialisers =
                self.class().initialisers.filter(|_| !explicit.is_some_and(|it| it.has("this")));
            initialisers.into_iter().for_each(|it| it.run(self.out, name.start()));
        }
        let around =
            mem::replace(&mut self.results, Results { expected: result, ..Results::default() });
        node.inside("body").for_each(|statement| self.statement(statement));
        self.results = around;
        self.out.leave(outside);
        self.types.leave(types);
    }

    fn function_flags(&self, node: Node<'_>, name: &str) -> Flags {
        let mut flags = self.modifiers(node);
        let has = |keyword| has_modifier(node, keyword);
        let is_static = flags.contains(Flags::STATIC);
        if self.class().is_interface && node.field("body").is_none() {
            flags.set(Flags::ABSTRACT, !is_static && !has("default"));
        }
        flags.set(Flags::CONSTRUCTOR, node.kind().ends_with("constructor_declaration"));
        let is_bare = || node.inside("parameters").next().is_none();
        let is_main = name == "main" && (is_static || is_bare() || self.classes.is_empty());
        let may_be_test = || {
            let file = self.out.facts().decl(DeclId::FILE);
            file.is(Flags::TEST) && has("public") && !is_static && is_bare()
        };
        if is_main || may_be_test() && JVM.has(Place::Function, Role::TestCase, name) {
            flags |= Flags::ENTRY;
        }
        if JVM.has(Place::Function, Role::Hook, name) {
            flags |= Flags::HOOK;
        }
        flags
    }

    fn implicit_super(&mut self, name: Node<'_>) {
        let superclass = self.class().superclass;
        if superclass.is_known() {
            self.out.unwritten_call(superclass, &[], name.start());
        }
    }

    /// Binds the parameters of `node`, and returns them with their label.
    fn parameters(&mut self, node: Node<'_>) -> (Vec<ExprId>, Name) {
        let mut label = String::new();
        let mut parameters = Vec::new();
        for parameter in node.inside("parameters") {
            let (written, declarator, passing) = match parameter.kind() {
                "formal_parameter" => (parameter.field("type"), Some(parameter), Passing::Required),
                "spread_parameter" => (
                    parameter.field("type"),
                    parameter.child("variable_declarator"),
                    Passing::Variadic,
                ),
                _ => continue,
            };
            let (Some(written), Some(declarator)) = (written, declarator) else { continue };
            let ty = self.ty(written);
            let ty = self.with_dimensions(ty, declarator);
            let ty = self.with_delegate(ty, parameter, node);
            let ty = self.with_closure_parameters(ty, parameter, node);
            let name = declarator.field("name").map(Node::name).unwrap_or_default();
            parameters.push(self.out.parameter(name, ty, passing));
            label.push_str(if label.is_empty() { "" } else { ", " });
            push_erased(&mut label, written, declarator);
            label.push_str(if passing == Passing::Variadic { "..." } else { "" });
        }
        (parameters, Name::new(&label))
    }

    /// `ty`, with what a `@DelegatesTo` on `parameter` of `method` tells Groovy's closures.
    fn with_delegate(&mut self, ty: ExprId, parameter: Node<'_>, method: Node<'_>) -> ExprId {
        let Some(written) = annotation_named(parameter, "DelegatesTo") else { return ty };
        let mut parameters = method.inside("parameters").enumerate();
        let target = parameters.find(|(_, it)| annotation_named(*it, "Target").is_some());
        let target = target.map(|(place, it)| (place, self.field_type(it, "type")));
        let mut annotation = DelegatesTo { target, ..DelegatesTo::default() };
        for argument in written.inside("arguments") {
            let value = argument.field("value").unwrap_or(argument);
            match value.first().filter(|_| value.kind() == "class_literal") {
                Some(class) => annotation.class = self.ty(class),
                None => annotation.set(argument.field("key").map_or("", Node::text), value.text()),
            }
        }
        annotation.apply(self.out, &self.types, ty)
    }

    /// Likewise, for a `@ClosureParams`.
    fn with_closure_parameters(
        &mut self,
        ty: ExprId,
        parameter: Node<'_>,
        method: Node<'_>,
    ) -> ExprId {
        let Some(written) = annotation_named(parameter, "ClosureParams") else { return ty };
        let of_kind =
            |kind| written.descendants().filter(move |it| it.kind() == kind).map(Node::text);
        let (hint, options) = (
            of_kind("class_literal").next().unwrap_or_default(),
            Vec::from_iter(of_kind("string_literal")),
        );
        let others =
            Vec::from_iter(method.inside("parameters").map(|it| self.field_type(it, "type")));
        delegates::with_parameters(self.out, &self.types, ty, hint, &options, &others)
    }
}

pub(super) fn members(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let of_enum = class.field("body").and_then(|body| body.child("enum_body_declarations"));
    class.inside("body").chain(of_enum.into_iter().flat_map(Node::children))
}

/// Whether `member` may call something when its class is constructed.
fn is_initialiser(member: Node<'_>) -> bool {
    let calls = |it: Node<'_>| matches!(it.kind(), "argument_list" | "method_reference");
    match member.kind() {
        "field_declaration" => !has_modifier(member, "static") && member.descendants().any(calls),
        kind => kind == "block",
    }
}

fn annotation_named<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    let is_it = |it: &Node<'_>| it.field("name").is_some_and(|it| simple_name(it).text() == name);
    node.child("modifiers")?.children().find(is_it)
}
