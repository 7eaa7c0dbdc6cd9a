//! Namespaces, usings and types, with the modifiers and attributes that any declaration may have.

use super::types::{dotted, simple_name};
use super::{Class, Extractor, has_modifier, initial_value, operands};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Label, Name, Namespace, Passing};
use crate::lang::conventions::{CSHARP, Place, Role};
use crate::lang::csharp::vocabulary::{Attribute, Note};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    /// Anything in a file, a namespace or a type.
    pub(super) fn declaration(&mut self, node: Node<'_>) {
        self.note_condition(node);
        match node.kind() {
            "using_directive" => self.using(node),
            "namespace_declaration" | "file_scoped_namespace_declaration" => self.namespace(node),
            "class_declaration"
            | "struct_declaration"
            | "interface_declaration"
            | "record_declaration"
            | "enum_declaration"
            | "delegate_declaration" => {
                self.type_declaration(node);
            }
            "enum_member_declaration" => self.enum_member(node),
            "field_declaration" | "event_field_declaration" => self.fields(node),
            "property_declaration" | "event_declaration" | "indexer_declaration" => {
                self.property(node)
            }
            "method_declaration"
            | "constructor_declaration"
            | "destructor_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration" => self.function(node),

            "ERROR" | "declaration_list" | "extension_declaration" | "extension_body" => {
                node.children().for_each(|it| self.declaration(it));
            }
            "global_attribute" | "extern_alias_directive" | "receiver_parameter" => {}
            _ => self.statement(node),
        }
    }

    /// They are a program, and the types after them do not see their locals.
    pub(super) fn top_level_statements(&mut self, all: &[Node<'_>]) {
        self.out.flag(DeclId::FILE, Flags::ENTRY, true);
        let (outside, string) = (self.out.mark(), self.out.builtin(name!("String"), &[]));
        let strings = self.out.add(Expr::Array(string));
        self.out.parameter(name!("args"), strings, Passing::Required);
        all.iter().for_each(|&it| self.statements(it));
        self.out.leave(outside);
    }

    fn using(&mut self, node: Node<'_>) {
        let Some(target) = node.children().last() else { return };
        let is_global = node.has("global");
        if let Some(name) = node.field("name") {
            let alias = self.declare(DeclKind::Alias, name, node);
            self.out.flag(alias, Flags::FILE_LOCAL, !is_global);
            let outer = std::mem::replace(&mut self.scope, alias);
            self.out.decl(alias).ty = self.ty(target);
            self.scope = outer;
            return;
        }
        let (path, is_static) = (dotted(target), node.has("static"));
        if is_global {
            let note = if is_static { Note::GlobalStaticUsing } else { Note::GlobalUsing };
            return self.out.note(note, &path);
        }
        self.out.flag(DeclId::FILE, Flags::TEST, CSHARP.has(Place::Import, Role::Test, &path));
        let using = self.out.declare(DeclKind::Glob, Name::EMPTY, node.start()..node.end());
        self.out.decl(using).label = Name::new(&path);
        self.out.flag(using, Flags::FILE_LOCAL, true);
        self.out.flag(using, Flags::STATIC, is_static);
    }

    fn namespace(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let extent = name.start()..node.end();
        let namespace = self.out.declare(DeclKind::Module, Name::new(&dotted(name)), extent);
        self.out.flag(namespace, Flags::FILE_LOCAL, true);
        let (outside, outer) = (self.out.enter(namespace), self.scope);
        self.scope = namespace;
        node.children().skip(1).for_each(|it| self.declaration(it));
        self.scope = outer;
        self.out.leave(outside);
    }

    fn type_declaration(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let decl = self.declare(DeclKind::Type, name, node);
        self.modifiers(decl, node);
        self.attributes(decl, node);
        let is_enum = node.kind() == "enum_declaration";
        self.out.flag(decl, Flags::INTERFACE, node.kind() == "interface_declaration");
        self.out.attribute(decl, Attribute::Enum, is_enum);
        self.out.attribute(decl, Attribute::ValueType, is_enum || node.has("struct"));
        let owners = self.generic_owners.len();
        self.type_parameters(decl, node);
        self.inherit_type_parameters(decl);
        let bases = self.bases(node);
        self.out.add_bases(decl, &bases);

        let (outside, outer) = (self.out.enter(decl), (self.scope, self.class));
        (self.scope, self.class) = (decl, Some(Class { decl, initialiser: None }));
        if node.kind() == "delegate_declaration" {
            self.delegate(decl, node);
        } else {
            self.construction(node, name);
            node.inside("body").for_each(|it| self.declaration(it));
        }
        (self.scope, self.class) = outer;
        self.out.leave(outside);
        self.generic_owners.truncate(owners);
    }

    fn bases(&mut self, node: Node<'_>) -> Vec<ExprId> {
        match node.kind() {
            "enum_declaration" => vec![self.out.builtin(name!("Enum"), &[])],
            "delegate_declaration" => vec![self.out.builtin(name!("Delegate"), &[])],
            _ => written_bases(node).map(|it| self.ty(it)).collect(),
        }
    }

    /// A delegate is a function type, with an `Invoke` that takes and gives the same.
    fn delegate(&mut self, decl: DeclId, node: Node<'_>) {
        let parameters = self.parameters(node.field("parameters"));
        let result = self.field_type(node, "type");
        let signature = self.out.signature(&parameters, result);
        self.out.decl(decl).ty = signature;
        self.synthesize(name!("Invoke"), Flags::ABSTRACT, signature);
    }

    /// Declares a method that the compiler supplies.
    pub(super) fn synthesize(&mut self, name: Name, flags: Flags, signature: ExprId) {
        let method = self.out.declare(DeclKind::Function, name, 0..0);
        (self.out.decl(method).flags, self.out.decl(method).ty) =
            (flags | Flags::UNWRITTEN, signature);
    }

    fn enum_member(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let member = self.declare(DeclKind::Variable, name, node);
        self.out.decl(member).ty = self.own_type();
        self.out.flag(member, Flags::STATIC | Flags::CONSTANT | Flags::PLAIN_DATA, true);
        initial_value(node).into_iter().for_each(|it| _ = self.expression(it));
    }

    pub(super) fn modifiers(&mut self, id: DeclId, node: Node<'_>) {
        let is_in_interface = self.is_in(Flags::INTERFACE);
        // The library leaves out `public`.
        let is_public_by_default = is_in_interface || self.file.is_library;
        let (mut flags, mut has_access) = (Flags::empty(), false);
        for modifier in node.children().filter(|it| it.kind() == "modifier").map(Node::text) {
            has_access |= matches!(modifier, "public" | "protected" | "internal");
            match modifier {
                "static" => flags |= Flags::STATIC,
                "const" => flags |= Flags::STATIC | Flags::CONSTANT,
                "abstract" => flags |= Flags::ABSTRACT,
                "virtual" => flags |= Flags::VIRTUAL,
                "override" => flags |= Flags::OVERRIDE,
                "file" => flags |= Flags::FILE_LOCAL,
                "sealed" => self.out.attribute(id, Attribute::Sealed, true),
                "partial" => self.out.attribute(id, Attribute::Partial, true),
                _ => {}
            }
        }
        let has = |keyword| has_modifier(node, keyword);
        let is_public = has("public") || is_public_by_default && !has_access && !has("private");
        let is_reachable = self.class.is_none() || self.is_in(Flags::EXPORTED);
        flags.set(Flags::PRIVATE, self.class.is_some() && !has_access && !is_public);
        flags.set(
            Flags::EXPORTED,
            is_reachable && (is_public || has("protected") && !has("private")),
        );
        self.out.flag(id, flags, true);
        self.out.attribute(id, Attribute::Public, is_public);
        self.out.attribute(id, Attribute::Protected, has("protected") && !has("internal"));
        if let Some(interface) = node.child("explicit_interface_specifier").and_then(Node::first) {
            self.out.attribute(id, Attribute::Explicit, true);
            let interface = self.ty(interface);
            if self.out.decl(id).kind == DeclKind::Function {
                self.out.add_bases(id, &[interface]);
            }
        }
    }

    /// Records the attributes of `node` as those of `id`, each by its name without `Attribute`.
    pub(super) fn attributes(&mut self, id: DeclId, node: Node<'_>) {
        for attribute in attributes_of(node) {
            let Some(written) = attribute.field("name") else { continue };
            let (name, at) = (attribute_name(written), simple_name(written).start());
            let class = self.name(Name::new(&format!("{name}Attribute")), Namespace::Type);
            let arguments =
                attribute.child("attribute_argument_list").into_iter().flat_map(Node::children);
            let arguments = Vec::from_iter(arguments.map(|it| self.attribute_argument(it)));
            self.out.used(class, at);
            let callee = self.name(Name::new(name), Namespace::Type);
            let call = self.out.result_of(callee, &arguments);
            self.out.annotate(id, call);
            if self.out.decl(id).kind == DeclKind::Function {
                let flags = flags_of_attribute(name);
                self.out.flag(id, flags, true);
                self.out.flag(DeclId::FILE, Flags::TEST, flags.contains(Flags::TEST));
            }
        }
    }

    fn attribute_argument(&mut self, node: Node<'_>) -> ExprId {
        let value = operands(node).last().map_or(ExprId::UNKNOWN, |it| self.expression(it));
        node.field("name").map_or(value, |name| self.out.labelled(Label::Name(name.name()), value))
    }
}

pub(super) fn written_bases(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = node.child("base_list").into_iter().flat_map(Node::children);
    all.filter(|it| it.kind() != "argument_list").filter_map(|it| match it.kind() {
        "primary_constructor_base_type" => it.field("type"),
        _ => Some(it),
    })
}

/// Whether a test runner starts the method `node`.
pub(super) fn is_test_case(node: Node<'_>) -> bool {
    let mut names = attributes_of(node).filter_map(|it| it.field("name")).map(attribute_name);
    names.any(|it| CSHARP.has(Place::Annotation, Role::TestCase, it))
}

fn attributes_of(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let lists = node.children().take_while(|it| it.kind() == "attribute_list");
    lists.flat_map(Node::children).filter(|it| it.kind() == "attribute")
}

fn attribute_name(written: Node<'_>) -> &str {
    let name = simple_name(written).text();
    name.strip_suffix("Attribute").filter(|it| !it.is_empty()).unwrap_or(name)
}

fn flags_of_attribute(name: &str) -> Flags {
    match name {
        _ if CSHARP.has(Place::Annotation, Role::TestCase, name) => Flags::ENTRY | Flags::TEST,
        _ if CSHARP.has(Place::Annotation, Role::Inert, name) => Flags::empty(),
        // Any other may be how a framework finds it.
        _ => Flags::HOOK,
    }
}
