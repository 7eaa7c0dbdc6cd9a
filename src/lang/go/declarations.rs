//! Go's declarations and written types.

use super::vocabulary::Attribute;
use super::{Extractor, cgo, constraints, linkage, packages};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, Passing};
use crate::lang::conventions::{GO, Place, Role};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn source_file(&mut self, root: Node<'_>) {
        self.out.decl(DeclId::FILE).condition = constraints::of_file(self.file);
        self.out.flag(DeclId::FILE, Flags::TEST, GO.has(Place::File, Role::Test, self.file.path));
        root.children().for_each(|node| self.top_level(node));
        linkage::record_linknames(self.file.text, self.out);
        cgo::record_static_imports(self.file.text, self.out);
    }

    fn top_level(&mut self, node: Node<'_>) {
        match node.kind() {
            "package_clause" => {
                self.out.decl(DeclId::FILE).name = node.first().map(Node::name).unwrap_or_default();
            }
            "import_spec" => self.import(node),
            "var_spec" | "const_spec" => self.globals(node, ExprId::UNKNOWN),
            "const_declaration" => {
                // A constant with no value repeats the one before it.
                let mut repeated = ExprId::UNKNOWN;
                for spec in node.children() {
                    self.globals(spec, repeated);
                    repeated =
                        self.out.facts().decls().next_back().map_or(repeated, |(_, last)| last.ty);
                }
            }
            "import_declaration" | "import_spec_list" | "var_declaration" | "var_spec_list"
            | "ERROR" => node.children().for_each(|child| self.top_level(child)),
            _ => self.statement(node),
        }
    }

    fn import(&mut self, spec: Node<'_>) {
        let Some(path) = spec.field("path") else { return };
        let path = path.text().trim_matches(['"', '`']);
        let (kind, name) = match spec.field("name").map(Node::text) {
            Some("_") => return,
            Some(".") => (DeclKind::Glob, ""),
            Some(name) => (DeclKind::Import, name),
            None => (DeclKind::Import, packages::usual_name(path)),
        };
        let import = self.out.declare(kind, Name::new(name), spec.start()..spec.end());
        self.out.decl(import).ty = self.out.add(Expr::Import(Name::new(path)));
        self.out.flag(import, Flags::FILE_LOCAL, true);
        self.out.attribute(import, Attribute::UnnamedImport, spec.field("name").is_none());
    }

    /// Declares `name`, whose first letter says who sees it.
    fn declare(&mut self, kind: DeclKind, name: Node<'_>, whole: Node<'_>) -> DeclId {
        let id = self.out.declare(kind, name.name(), name.start()..whole.end());
        let is_exported = name.text().starts_with(char::is_uppercase);
        self.out.decl(id).flags = if is_exported { Flags::EXPORTED } else { Flags::PRIVATE };
        id
    }

    fn globals(&mut self, spec: Node<'_>, repeated: ExprId) {
        let names: Vec<Node<'_>> = spec.fields("name").collect();
        let written = self.field_type(spec, "type");
        let nodes: Vec<Node<'_>> = spec.inside("value").collect();
        if let ([name], [literal]) = (&names[..], &nodes[..])
            && literal.kind() == "func_literal"
        {
            // Its calls would otherwise be lost among the file's top level.
            let function = self.declare(DeclKind::Function, *name, spec);
            return self.function_body(function, *literal);
        }
        if let ([name], [literal]) = (&names[..], &nodes[..])
            && literal.kind() == "composite_literal"
        {
            let variable = self.declare(DeclKind::Variable, *name, spec);
            let holder = self.out.add(Expr::Declared(variable));
            let value = self.composite(*literal, holder);
            self.out.decl(variable).ty = written.or(self.out.type_of(value));
            return;
        }
        let values = self.values(&nodes, names.len());
        for (index, &name) in names.iter().enumerate() {
            let variable = self.declare(DeclKind::Variable, name, spec);
            self.out.flag(variable, Flags::CONSTANT, spec.kind() == "const_spec");
            let inferred = values.get(index).map_or(repeated, |&value| self.out.type_of(value));
            self.out.decl(variable).ty = written.or(inferred);
            if let (Some(&value), Some(node)) = (values.get(index), nodes.get(index)) {
                self.out.initialise(variable, value);
                let target = self.out.add(Expr::Declared(variable));
                self.out.store(target, value, node.start());
            }
        }
    }

    pub(super) fn function(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let outside = self.out.mark();
        let receiver = node.inside("receiver").next();
        if let Some(receiver) = receiver {
            self.open_receiver(receiver);
        }
        let function = self.declare(DeclKind::Function, name, node);
        let package = self.out.decl(DeclId::FILE).name.as_str();
        let is_entry = match name.text() {
            "main" => package == "main",
            name => {
                self.out.decl(DeclId::FILE).is(Flags::TEST)
                    && GO.has(Place::Function, Role::TestCase, name)
            }
        };
        self.out.flag(function, Flags::ENTRY, is_entry && receiver.is_none());
        let is_unnameable = name.text() == "_" || name.text() == "init" && receiver.is_none();
        self.out.flag(function, Flags::HOOK, is_unnameable);
        self.out.flag(function, Flags::FILE_LOCAL, is_unnameable && receiver.is_none());
        if node.field("body").is_none() {
            // The compiler expands these in place, but one does ask who panics and who recovers.
            let is_builtin = package == "unsafe"
                || package == "builtin"
                    && self.file.is_library
                    && !matches!(name.text(), "panic" | "recover");
            self.out.decl(function).flags |=
                if is_builtin { Flags::UNWRITTEN } else { Flags::ABSTRACT };
        }
        self.directives(function, node);
        self.function_body(function, node);
        self.out.leave(outside);
    }

    /// Tags `function` with the `//go:` directives in the comment above it.
    fn directives(&mut self, function: DeclId, node: Node<'_>) {
        let Some(above) = self.file.text[..node.start()].strip_suffix('\n') else { return };
        for comment in above.rsplit('\n').take_while(|line| line.starts_with("//")) {
            let directive =
                comment.strip_prefix("//go:").and_then(|it| it.split_whitespace().next());
            if let Some(directive) = directive {
                self.out.tag(function, directive);
                self.out.flag(function, Flags::HOOK, directive == "wasmexport");
            } else if comment.starts_with("//export ") {
                self.out.tag(function, cgo::EXPORT_TAG);
                self.out.flag(function, Flags::HOOK, true);
            }
        }
    }

    /// Enters an extension of a method's receiver type, and binds the receiver.
    fn open_receiver(&mut self, receiver: Node<'_>) {
        let mut names = receiver.descendants().filter(|node| node.kind() == "type_identifier");
        let Some(type_name) = names.next() else { return };
        let mut ty = self.out.name(type_name.name(), Namespace::Type);
        let extension =
            self.out.declare(DeclKind::Extension, Name::EMPTY, receiver.start()..receiver.end());
        let _ = self.out.enter(extension);
        let generics = names.map(|name| {
            let generic = self.out.declare_generic(name.name(), name.start());
            self.out.add(Expr::Declared(generic))
        });
        let generics: Vec<ExprId> = generics.collect();
        if !generics.is_empty() {
            ty = self.out.apply(ty, &generics);
        }
        self.out.decl(extension).ty = ty;
        self.out.decl(extension).label = type_name.name();
        if receiver.has("pointer_type") {
            ty = self.out.add(Expr::Pointer(ty));
        }
        if let Some(name) = receiver.field("name") {
            self.out.parameter(name.name(), ty, Passing::Receiver);
        }
    }

    fn function_body(&mut self, function: DeclId, node: Node<'_>) {
        let outside = self.out.enter(function);
        self.type_parameters(node);
        let (parameters, result) = self.bind_signature(node);
        self.out.decl(function).ty = self.out.signature(&parameters, result);
        node.inside("body").for_each(|statement| self.statement(statement));
        self.out.leave(outside);
    }

    fn type_parameters(&mut self, node: Node<'_>) {
        for declaration in node.inside("type_parameters") {
            let names = declaration.fields("name");
            let generics: Vec<DeclId> =
                names.map(|name| self.out.declare_generic(name.name(), name.start())).collect();
            let bound = self.field_type(declaration, "type");
            generics.into_iter().for_each(|generic| self.out.add_bases(generic, &[bound]));
        }
    }

    /// The parameters and the result of `node`, with their names bound as locals.
    pub(super) fn bind_signature(&mut self, node: Node<'_>) -> (Vec<ExprId>, ExprId) {
        let parameters = self.bind_parameters(node.field("parameters"));
        let result = match node.field("result") {
            Some(list) if list.kind() == "parameter_list" => {
                match self.bind_parameters(Some(list))[..] {
                    [only] => only,
                    ref several => self.out.gather(Expr::Tuple, several),
                }
            }
            _ => self.field_type(node, "result"),
        };
        (parameters, result)
    }

    fn bind_parameters(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        let mut parameters = Vec::new();
        for declaration in list.into_iter().flat_map(Node::children) {
            let ty = self.field_type(declaration, "type");
            let is_variadic = declaration.kind() == "variadic_parameter_declaration";
            let passing = if is_variadic { Passing::Variadic } else { Passing::Required };
            let before = parameters.len();
            for name in declaration.fields("name") {
                parameters.push(self.out.parameter(name.name(), ty, passing));
            }
            if parameters.len() == before {
                parameters.push(self.out.parameter(Name::EMPTY, ty, passing));
            }
        }
        parameters
    }

    fn function_type(&mut self, node: Node<'_>) -> ExprId {
        let outside = self.out.mark();
        let (parameters, result) = self.bind_signature(node);
        self.out.leave(outside);
        self.out.signature(&parameters, result)
    }

    pub(super) fn type_declaration(&mut self, spec: Node<'_>) {
        let (Some(name), Some(body)) = (spec.field("name"), spec.field("type")) else { return };
        let kind = if spec.kind() == "type_alias" { DeclKind::Alias } else { DeclKind::Type };
        let id = self.declare(kind, name, spec);
        let outside = self.out.enter(id);
        self.type_parameters(spec);
        if kind == DeclKind::Type && matches!(body.kind(), "struct_type" | "interface_type") {
            self.members(id, body);
        } else {
            self.out.decl(id).ty = self.ty(body);
        }
        self.out.leave(outside);
    }

    fn members(&mut self, owner: DeclId, body: Node<'_>) {
        self.out.flag(owner, Flags::INTERFACE, body.kind() == "interface_type");
        for member in body.child("field_declaration_list").unwrap_or(body).children() {
            match (member.kind(), member.field("name")) {
                ("method_elem", Some(name)) => {
                    let method = self.declare(DeclKind::Function, name, member);
                    self.out.flag(method, Flags::ABSTRACT, true);
                    self.out.decl(method).ty = self.function_type(member);
                }
                ("type_elem", _) => {
                    let embedded = self.ty(member);
                    self.out.add_bases(owner, &[embedded]);
                }
                ("field_declaration", Some(_)) => {
                    let ty = self.field_type(member, "type");
                    for name in member.fields("name") {
                        let field = self.declare(DeclKind::Variable, name, member);
                        self.out.decl(field).ty = ty;
                    }
                }
                ("field_declaration", None) => self.embedded_field(owner, member),
                _ => {}
            }
        }
    }

    fn embedded_field(&mut self, owner: DeclId, member: Node<'_>) {
        let Some(name) = member.descendants().find(|it| it.kind() == "type_identifier") else {
            return;
        };
        let ty = self.field_type(member, "type");
        self.out.add_bases(owner, &[ty]);
        let field = self.declare(DeclKind::Variable, name, member);
        self.out.decl(field).ty =
            if member.has("*") { self.out.add(Expr::Pointer(ty)) } else { ty };
    }

    pub(super) fn field_type(&mut self, node: Node<'_>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |ty| self.ty(ty))
    }

    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "type_identifier" if node.text() == "_" => ExprId::UNKNOWN,
            "type_identifier" => self.named(node, Namespace::Type),
            "qualified_type" => match (node.field("package"), node.field("name")) {
                (Some(package), Some(name)) => {
                    let package = self.out.name(package.name(), Namespace::Type);
                    let ty = self.out.member(package, name.name(), Namespace::Type);
                    self.out.used(ty, name.start())
                }
                _ => ExprId::UNKNOWN,
            },
            "generic_type" => {
                let base = self.field_type(node, "type");
                let arguments: Vec<_> =
                    node.inside("type_arguments").map(|it| self.ty(it)).collect();
                self.out.apply(base, &arguments)
            }
            "pointer_type" => {
                let pointee = node.first().map_or(ExprId::UNKNOWN, |it| self.ty(it));
                self.out.add(Expr::Pointer(pointee))
            }
            "slice_type" | "array_type" | "implicit_length_array_type" => {
                if self.out.records_uses() {
                    self.operand(node, "length");
                }
                let element = self.field_type(node, "element");
                self.out.add(Expr::Array(element))
            }
            "map_type" => {
                let arguments = [self.field_type(node, "key"), self.field_type(node, "value")];
                self.out.builtin(name!("map"), &arguments)
            }
            "channel_type" => {
                let element = self.field_type(node, "value");
                self.out.builtin(name!("chan"), &[element])
            }
            "function_type" => self.function_type(node),
            "interface_type" if node.first().is_none() => self.out.builtin(name!("any"), &[]),
            "struct_type" | "interface_type" => {
                let id = self.out.declare(DeclKind::Type, Name::EMPTY, node.start()..node.end());
                let outside = self.out.enter(id);
                self.members(id, node);
                self.out.leave(outside);
                self.out.add(Expr::Declared(id))
            }
            // A union of several types has no methods, and no one element type.
            "type_elem" | "type_constraint" if node.has("|") => ExprId::UNKNOWN,
            "type_elem" | "type_constraint" | "parenthesized_type" | "negated_type" => {
                node.first().map_or(ExprId::UNKNOWN, |inner| self.ty(inner))
            }
            _ => ExprId::UNKNOWN,
        }
    }
}
