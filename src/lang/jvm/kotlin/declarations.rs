//! Kotlin's files, functions and properties.

use std::mem;

use super::types::{after, erased, simple_name};
use super::{Extractor, name_of};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Passing};
use crate::lang::conventions::{JVM, Place, Role};
use crate::lang::jvm::conventions;
use crate::lang::jvm::dsl::DSL;
use crate::lang::jvm::names::{self, Imported};
use crate::lang::jvm::vocabulary::Attribute;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn source_file(&mut self, root: Node<'_>) {
        self.out.attribute(DeclId::FILE, Attribute::Kotlin, true);
        self.out.flag(DeclId::FILE, Flags::TEST, JVM.has(Place::File, Role::Test, self.file.path));
        DSL.script(self.file.path).inspect(|it| it.record(self.out));
        self.members(root.children());
        self.facade(root);
    }

    /// Declares the class through which Java reaches the file's top level.
    fn facade(&mut self, root: Node<'_>) {
        let annotations = root.children().filter(|it| it.kind() == "file_annotation");
        let renaming = annotations.filter(|it| {
            it.descendants().any(|it| it.kind() == "type_identifier" && it.text() == "JvmName")
        });
        let given = renaming.flat_map(Node::descendants).find(|it| it.kind() == "string_content");
        let name = given.map(Node::name).unwrap_or_else(|| {
            let mut stem = self.file.name().rsplit_once('.').map_or("", |(stem, _)| stem).chars();
            let initial: String = stem.next().into_iter().flat_map(char::to_uppercase).collect();
            Name::new(&format!("{initial}{}Kt", stem.as_str()))
        });
        let facade = self.out.declare(DeclKind::Type, name, 0..0);
        self.out.attribute(facade, Attribute::Facade, true);
    }

    /// All that is in a file or the body of a class.
    pub(super) fn members<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) {
        let is_accessor = |it: &Node<'_>| matches!(it.kind(), "getter" | "setter");
        let mut nodes = nodes.peekable();
        while let Some(node) = nodes.next() {
            if node.kind() == "property_declaration" {
                // An accessor on a line of its own is a sibling of its property.
                let following = std::iter::from_fn(|| nodes.next_if(is_accessor));
                self.property(
                    node,
                    &Vec::from_iter(node.children().filter(is_accessor).chain(following)),
                );
            } else {
                self.member(node);
            }
        }
    }

    fn member(&mut self, node: Node<'_>) {
        match node.kind() {
            "package_header" => {
                let name = node.first().map(|path| Name::new(&names::dotted(path)));
                self.out.decl(DeclId::FILE).name = name.unwrap_or_default();
            }
            "import_list" => self.members(node.children()),
            "import_header" => {
                let imported = match node.child("import_alias").and_then(Node::first) {
                    _ if node.has("wildcard_import") => Imported::Everything,
                    Some(alias) => Imported::LastAs(name_of(alias)),
                    None => Imported::Last,
                };
                node.first().into_iter().for_each(|path| names::import(self.out, path, imported));
            }
            "secondary_constructor" => self.secondary_constructor(node),
            "anonymous_initializer" => _ = self.initialiser(|this| this.optional(node.first())),
            "enum_entry" => self.enum_entry(node),
            "ERROR" => self.error_node(node),
            "file_annotation" => {}
            _ => _ = self.expression(node),
        }
    }

    /// The pieces of a declaration that the grammar gave up on. A function's header still opens
    /// it, until the brace that matches its own.
    fn error_node(&mut self, node: Node<'_>) {
        let parts: Vec<Node<'_>> = node.parts().collect();
        let mut at = 0;
        while let Some(&part) = parts.get(at) {
            at += 1;
            let header = parts.get(at).filter(|next| next.kind() == "function_value_parameters");
            let Some(&list) = header.filter(|_| part.kind() == "simple_identifier") else {
                if part.is_named() {
                    self.members(std::iter::once(part));
                }
                continue;
            };
            let mut depth = 0;
            let body = parts[at..].iter().take_while(|it| {
                depth += i32::from(it.kind() == "{") - i32::from(it.kind() == "}");
                !(depth <= 0 && matches!(it.kind(), "}" | "fun" | "function_declaration"))
            });
            let body: Vec<Node<'_>> = body.copied().collect();
            at += body.len();
            let extent = part.start()..body.last().unwrap_or(&list).end();
            let function = self.out.declare(DeclKind::Function, name_of(part), extent);
            let outside = self.out.enter(function);
            let parameters = self.parameters(function, None, Some(list));
            self.out.decl(function).ty = self.out.signature(&parameters, ExprId::UNKNOWN);
            self.sequence(body.into_iter().skip(1));
            self.out.leave(outside);
        }
    }

    /// The flags that the modifiers and annotations of `node` give it.
    pub(super) fn modifiers(&self, node: Node<'_>) -> Flags {
        let scope = self.out.facts().decl(self.out.scope()).kind;
        let mut flags = Flags::empty();
        let mut is_exported = match scope {
            DeclKind::Type => self.classes.last().is_some_and(|class| class.is_exported),
            _ => scope == DeclKind::File,
        };
        for modifier in node.child("modifiers").into_iter().flat_map(Node::children) {
            match modifier.text() {
                "private" if scope == DeclKind::File => flags |= Flags::PRIVATE | Flags::FILE_LOCAL,
                "private" => flags |= Flags::PRIVATE,
                "internal" => is_exported = false,
                "abstract" => flags |= Flags::ABSTRACT,
                "override" => flags |= Flags::OVERRIDE,
                // Not every convention that runs an operator gives an edge.
                "operator" => flags |= Flags::HOOK,
                _ if modifier.kind() != "annotation" => {}
                _ => {
                    let ty = modifier.descendants().find(|it| it.kind() == "user_type");
                    let name = ty.map(|ty| simple_name(ty).text());
                    flags |= name.map(conventions::flags_of_annotation).unwrap_or_default();
                }
            }
        }
        flags.set(Flags::EXPORTED, is_exported && !flags.contains(Flags::PRIVATE));
        flags
    }

    /// Gives `id` what the modifiers and annotations of `node` say of it.
    pub(super) fn apply_modifiers(&mut self, id: DeclId, node: Node<'_>) {
        let is_in_expected = self.out.decl(self.out.scope()).has(Attribute::Expect);
        let is_expected = is_in_expected || names::has_modifier(node, "expect");
        let is_function = self.out.decl(id).kind == DeclKind::Function;
        self.out.decl(id).flags = self.modifiers(node);
        self.out.flag(id, Flags::ABSTRACT, is_expected && is_function);
        self.out.attribute(id, Attribute::Expect, is_expected);
        self.out.attribute(id, Attribute::Actual, names::has_modifier(node, "actual"));
        let modifiers = node.child("modifiers").into_iter().flat_map(Node::children);
        for annotation in modifiers.filter(|it| it.kind() == "annotation") {
            let written = annotation.child("constructor_invocation").unwrap_or(annotation);
            let Some(ty) = written.child("user_type") else { continue };
            let (callee, arguments) =
                (self.ty(ty), self.arguments(written.child("value_arguments")));
            let call = self.out.result_of(callee, &arguments);
            self.out.annotate(id, call);
        }
    }

    pub(super) fn type_alias(&mut self, node: Node<'_>) {
        let Some(name) = node.child("type_identifier") else { return };
        let alias = self.out.declare(DeclKind::Alias, name_of(name), name.start()..node.end());
        self.out.decl(alias).flags = self.modifiers(node);
        let outside = self.types.mark();
        self.type_parameters(alias, node);
        self.out.decl(alias).ty = after(node, "=").map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
        self.types.leave(outside);
    }

    pub(super) fn function(&mut self, node: Node<'_>) {
        let Some(name) = node.child("simple_identifier") else { return };
        let (body, mut flags) = (node.child("function_body"), Flags::empty());
        let is_in_interface = self.classes.last().is_some_and(|class| class.is_interface);
        if body.is_none() && is_in_interface {
            flags |= Flags::ABSTRACT;
        }
        let is_static = self
            .out
            .enclosing(&[DeclKind::Type, DeclKind::Function])
            .is_none_or(|it| self.out.facts().decl(it).has(Attribute::Object));
        if name.text() == "main" && is_static {
            flags |= Flags::ENTRY;
        }
        if JVM.has(Place::Function, Role::Hook, name.text()) {
            flags |= Flags::HOOK;
        }
        let extent = name.start()..node.end();
        let function =
            names::declare_without_shadowing(self.out, DeclKind::Function, name_of(name), extent);
        self.apply_modifiers(function, node);
        self.out.decl(function).flags |= flags;
        self.out.attribute(function, Attribute::Operator, names::has_modifier(node, "operator"));

        let (types, narrowed) = (self.types.mark(), self.narrowed_paths.len());
        self.type_parameters(function, node);
        let outside = self.out.enter(function);
        self.context_parameters(node);
        let receiver = node.field("receiver");
        let parameters =
            self.parameters(function, receiver, node.child("function_value_parameters"));
        let written = self.annotated_type(node);
        let result = self.body(body, written);
        self.out.decl(function).ty = self.out.signature(&parameters, result);
        self.out.leave(outside);
        self.types.leave(types);
        self.narrowed_paths.truncate(narrowed);
    }

    /// Records a function's body, and returns its result type.
    pub(super) fn body(&mut self, body: Option<Node<'_>>, written: ExprId) -> ExprId {
        let around = mem::replace(&mut self.expected, written);
        let value = self.optional(body.and_then(Node::first));
        self.expected = around;
        if !body.is_some_and(|body| body.has("=")) {
            return written;
        }
        self.out.expect(value, written);
        self.out.returns(value, body.map_or(0, Node::start));
        written.or(self.out.type_of(value))
    }

    /// Brings the receiver and the parameters of `function` into scope, and labels it with them.
    pub(super) fn parameters(
        &mut self,
        function: DeclId,
        receiver: Option<Node<'_>>,
        list: Option<Node<'_>>,
    ) -> Vec<ExprId> {
        let (mut parameters, mut labels) = (Vec::new(), Vec::new());
        if let Some(receiver) = receiver {
            let (ty, name) = (self.ty(receiver), self.out.decl(function).name);
            let this = self.out.instance(ty);
            self.open_receiver(ty, receiver.start());
            self.bind_this(name, this, this);
            parameters.push(self.out.parameter(name!("<this>"), ty, Passing::Receiver));
            labels.push(erased(receiver).to_owned());
        }
        let parts: Vec<Node<'_>> = list.into_iter().flat_map(Node::parts).collect();
        for pieces in parts.split(|part| part.kind() == ",") {
            let is_parameter =
                |it: &&Node<'_>| matches!(it.kind(), "parameter" | "class_parameter");
            let Some(&node) = pieces.iter().find(is_parameter) else { continue };
            let beside = pieces.iter().skip_while(|it| it.kind() != "=").nth(1).copied();
            let default = after(node, "=").or(beside);
            let mut modifiers = pieces.iter().filter(|it| it.kind() == "parameter_modifiers");
            let is_variadic = names::has_modifier(node, "vararg")
                || modifiers.any(|all| all.children().any(|it| it.text() == "vararg"));
            let passing = match default {
                _ if is_variadic => Passing::Variadic,
                Some(_) => Passing::Optional,
                None => Passing::Required,
            };
            let (ty, value) = (self.annotated_type(node), self.optional(default));
            self.out.expect(value, ty);
            let name = node.child("simple_identifier").map(name_of).unwrap_or_default();
            parameters.push(self.out.parameter(name, ty, passing));
            let dots = if is_variadic { "..." } else { "" };
            labels.extend(after(node, ":").map(|ty| format!("{}{dots}", erased(ty))));
        }
        self.out.decl(function).label = Name::new(&labels.join(", "));
        parameters
    }

    /// Binds `log` in `context(log: Log)`. In the older form, `context(Log)`, it is a receiver.
    fn context_parameters(&mut self, declaration: Node<'_>) {
        let list = declaration.child("modifiers").and_then(|it| it.child("context_parameters"));
        for written in
            list.into_iter().flat_map(Node::children).filter_map(|it| it.children().last())
        {
            let ty = self.ty(written);
            match written.child("simple_identifier") {
                Some(name) => _ = self.out.parameter(name_of(name), ty, Passing::Required),
                None => self.open_receiver(ty, written.start()),
            }
        }
    }

    /// Puts the members of `ty` in scope until the current block of locals ends.
    pub(super) fn open_receiver(&mut self, ty: ExprId, at: usize) {
        let block = self.out.declare(DeclKind::Block, Name::EMPTY, at..at);
        self.out.decl(block).ty = ty;
        let _ = self.out.enter(block);
    }

    /// Binds `this@label` to `labelled`, and a plain `this` to `plain`.
    pub(super) fn bind_this(&mut self, label: Name, labelled: ExprId, plain: ExprId) {
        self.out.bind_as_is(Name::new(&format!("this@{label}")), labelled);
        self.out.bind_as_is(name!("this"), plain);
    }

    /// A property of a file or class. One with a receiver or written accessors is a function.
    fn property(&mut self, node: Node<'_>, accessors: &[Node<'_>]) {
        let Some(variable) = node.child("variable_declaration") else {
            return self.local(node);
        };
        let Some(name) = variable.child("simple_identifier") else { return };
        let (receiver, end) = (node.field("receiver"), accessors.last().unwrap_or(&node).end());
        let accessors = accessors.iter().filter(|it| it.has("function_body"));
        let has_accessors = accessors.clone().next().is_some();
        let is_function = has_accessors || receiver.is_some();
        let kind = if is_function { DeclKind::Function } else { DeclKind::Variable };
        let property = self.out.declare(kind, name_of(name), name.start()..end);
        self.apply_modifiers(property, node);

        let types = self.types.mark();
        self.type_parameters(property, node);
        let written = self.annotated_type(variable);
        let value = self.initialiser(|this| this.initial_value(node, written));
        let mut ty = written.or(self.out.type_of(value));
        if is_function {
            self.out.flag(property, Flags::GETTER, true);
            self.out.flag(property, Flags::UNWRITTEN, !has_accessors);
            let outside = self.out.enter(property);
            self.context_parameters(node);
            let parameters = self.parameters(property, receiver, None);
            for accessor in accessors {
                self.out.parameter(name!("field"), ty, Passing::Required);
                let written = accessor.child("parameter_with_optional_type");
                let new_value = written
                    .and_then(|it| it.child("simple_identifier"))
                    .map(name_of)
                    .unwrap_or_default();
                self.out.parameter(new_value, ty, Passing::Required);
                ty = self.body(accessor.child("function_body"), ty);
            }
            self.out.decl(property).ty = self.out.signature(&parameters, ty);
            self.out.leave(outside);
        } else {
            self.out.decl(property).ty = ty;
            self.out.flag(property, Flags::CONSTANT, names::has_modifier(node, "const"));
            self.out.initialise(property, value);
            let target = self.out.add(Expr::Declared(property));
            self.out.store(target, value, name.start());
        }
        self.types.leave(types);
    }

    /// What a property or local is given, or what its delegate yields.
    pub(super) fn initial_value(&mut self, node: Node<'_>, written: ExprId) -> ExprId {
        if let Some(delegate) = node.child("property_delegate") {
            let holder = self.optional(delegate.first());
            return self.convention(holder, name!("getValue"), &[ExprId::UNKNOWN; 2], delegate);
        }
        let value = self.optional(after(node.child("backing_field").unwrap_or(node), "="));
        self.out.expect(value, written);
        value
    }
}
