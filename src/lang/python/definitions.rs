//! Python's functions, classes and imports.

use super::conventions::{Decoration, is_public, is_stub};
use super::expressions::last_name;
use super::vocabulary::{Attribute, Operation};
use super::{Body, Extractor, stubs};
use crate::facts::{
    Decl, DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, Passing, SiteKind,
};
use crate::lang::conventions::{PYTHON, Place, Role};
use crate::lang::shared::narrowing::any_of;
use crate::lang::shared::structural;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn definition(&mut self, node: Node<'_>) {
        let decorators: Vec<Node<'_>> = node
            .children()
            .filter(|child| child.kind() == "decorator")
            .filter_map(Node::first)
            .collect();
        let definition = node.field("definition").unwrap_or(node);
        let Some(name) = definition.field("name") else { return self.block(definition) };
        let decoration = Decoration::of(&decorators, self.file.is_library);
        let kind = match definition.kind() {
            "function_definition" => DeclKind::Function,
            _ if decoration.is_module => DeclKind::Module,
            _ => DeclKind::Type,
        };
        let around = *self.out.facts().decl(self.out.scope());
        let end = definition.descendants().next_back().unwrap_or(definition).end();
        let id = self.out.declare(kind, name.name(), name.start()..end);
        let is_visible = around.kind == DeclKind::File
            || around.kind == DeclKind::Type && around.is(Flags::EXPORTED);
        self.out.flag(id, Flags::EXPORTED, is_visible && is_public(name.text()));
        // One underscore is only a custom, so such a method may still override an outside one.
        self.out.flag(id, Flags::PRIVATE, name.text().starts_with("__") && !is_public(name.text()));
        self.decorate(id, &decorators);

        let (outside, outer_body) = (self.out.enter(id), std::mem::take(&mut self.body));
        self.type_parameters(definition.inside("type_parameters"));
        if kind == DeclKind::Function {
            self.out.decl(id).flags |= decoration.flags;
            self.out.attribute(id, Attribute::Fixture, decoration.is_fixture);
            self.out.decl(id).label = structural::accessor_label(decoration.flags);
            self.out.flag(id, Flags::ABSTRACT, around.is(Flags::INTERFACE) || is_stub(definition));
            self.out.flag(id, Flags::FORWARD, stubs::is_stub_file(self.file.path));
            self.out.flag(id, Flags::COROUTINE, definition.has("async"));
            self.follow_naming_conventions(id);
            self.body.receiver = outer_body.receiver;
            self.function(id, definition, &decoration);
        } else {
            self.class(id, definition, &decoration);
        }
        self.body = outer_body;
        self.out.leave(outside);
        if self.body.bound.contains(&name.name()) {
            // It is one more value of a local, which another branch may have given something else.
            let defined = self.out.add(Expr::Declared(id));
            self.out.site(SiteKind::Reference, defined, name.start());
            self.bind(name.name(), defined);
        }
    }

    pub(super) fn type_parameters<'t>(&mut self, parameters: impl Iterator<Item = Node<'t>>) {
        for parameter in parameters {
            let mut inside = parameter.descendants();
            let Some(name) = inside.find(|it| it.kind() == "identifier") else { continue };
            let generic = self.out.declare_generic(name.name(), name.start());
            // `T: Bound = Default`. The grammar knows no defaults, so each part is parsed alone.
            let mark =
                |text| parameter.descendants().find(|it| !it.is_named() && it.text() == text);
            let (colon, equals) = (mark(":"), mark("="));
            if let Some(colon) = colon {
                let end = equals.map_or(parameter.end(), Node::start);
                let bound = self.annotation_in(colon.end()..end).unwrap_or_default();
                self.out.add_bases(generic, &[bound]);
            }
            let default = equals.and_then(|it| self.annotation_in(it.end()..parameter.end()));
            self.out.decl(generic).ty = default.unwrap_or_default();
        }
    }

    fn function(&mut self, id: DeclId, node: Node<'_>, decoration: &Decoration) {
        let Decoration { is_static, takes_class, .. } = *decoration;
        let (name, parent) = (self.out.decl(id).name, self.out.decl(id).parent);
        let is_method = self.out.decl(parent).kind == DeclKind::Type;
        self.out.flag(id, Flags::CONSTRUCTOR, is_method && name == name!("__init__"));
        let takes_class = takes_class
            || matches!(name.as_str(), "__new__" | "__init_subclass__" | "__class_getitem__");

        let mut parameters = self.parameters(node.inside("parameters"), ExprId::UNKNOWN);
        if let Some(first) = parameters.first_mut().filter(|_| is_method && !is_static)
            && let Expr::Parameter { name, ty, passing: Passing::Required } =
                self.out.facts().expr(*first)
        {
            let this = self.out.add(Expr::This(parent));
            let ty = if takes_class { self.out.type_of(this) } else { ty.or(this) };
            *first = self.out.add(Expr::Parameter { name, ty, passing: Passing::Receiver });
            self.body.receiver = Some((parent, *first));
        }
        self.bind_parameters(&parameters);
        self.request_fixtures(id, &parameters, node);
        if is_method && takes_class && !parameters.is_empty() {
            // No call passes it, whether it is made on the class or on an instance.
            parameters.remove(0);
        }

        let written = node.field("return_type").map(|ty| self.annotation(ty));
        node.field("body").into_iter().for_each(|body| self.block(body));
        let mut result = written.unwrap_or_else(|| self.inferred_result(id));
        if decoration.is_context_manager {
            let generator = self.out.instance(result);
            let entered = self.out.operation(Operation::Iterate, &[generator]);
            let manager = self.collection(name!("_ContextManager"), &[entered]);
            result = self.out.type_of(manager);
        }
        self.out.decl(id).ty = self.out.signature(&parameters, result);
    }

    fn inferred_result(&mut self, function: DeclId) -> ExprId {
        let value = if self.body.yielded.is_empty() {
            any_of(self.out, &self.body.returned)
        } else {
            let yielded = any_of(self.out, &self.body.yielded);
            self.collection(name!("_Iterator"), &[yielded])
        };
        let function = self.out.add(Expr::Declared(function));
        let result = self.out.operation(Operation::Returned, &[value, function]);
        self.out.type_of(result)
    }

    /// The parameters of a function or of the lambda `closure`. None is bound yet, since a default
    /// does not see the parameters before it.
    pub(super) fn parameters<'t>(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        closure: ExprId,
    ) -> Vec<ExprId> {
        let mut parameters = Vec::new();
        for node in nodes.filter(|node| !node.kind().ends_with("_separator")) {
            let pattern = if node.field("type").or(node.field("value")).is_some() {
                node.first().unwrap_or(node)
            } else {
                node
            };
            let mut ty = node.field("type").map_or(ExprId::UNKNOWN, |it| self.injected(it));
            if closure.is_known() {
                ty = self.out.closure_parameter(closure, parameters.len());
            }
            let default = node.field("value").map(|value| self.value(value));
            let passing = match pattern.kind() {
                "list_splat_pattern" => Passing::Variadic,
                "dictionary_splat_pattern" => {
                    // Its value is a mapping, not an array of its written type.
                    ty = ExprId::UNKNOWN;
                    Passing::Variadic
                }
                _ if default.is_some() => Passing::Optional,
                _ => Passing::Required,
            };
            let name = pattern.first().unwrap_or(pattern).name();
            parameters.push(self.out.add(Expr::Parameter { name, ty, passing }));
            if pattern.kind() == "dictionary_splat_pattern" {
                let mapping = self.out.literal(name!("dict"));
                self.body.declared.insert(name, mapping);
            } else if node.field("type").is_some() {
                self.body.declared.extend(parameters.last().map(|&parameter| (name, parameter)));
            }
        }
        parameters
    }

    pub(super) fn bind_parameters(&mut self, parameters: &[ExprId]) {
        for &parameter in parameters {
            let Expr::Parameter { name, passing, .. } = self.out.facts().expr(parameter) else {
                continue;
            };
            let mapping = self.body.declared.get(&name).filter(|_| passing == Passing::Variadic);
            self.out.bind_as_is(name, mapping.copied().unwrap_or(parameter));
        }
    }

    fn class(&mut self, id: DeclId, node: Node<'_>, decoration: &Decoration) {
        let written = node.inside("superclasses").filter(|base| base.text() != "object");
        let (markers, bases): (Vec<_>, Vec<_>) = written.partition(|&it| self.is_marker(it));
        let is_protocol = markers.iter().any(|&it| last_name(it).text() == "Protocol");
        self.out.flag(id, Flags::INTERFACE, is_protocol);
        // `Generic[K, V]` sets the order of the type parameters, wherever it stands.
        for (group, are_markers) in [(&markers, true), (&bases, false)] {
            for argument in group.iter().flat_map(|base| base.fields("subscript")) {
                self.class_type_variables(id, argument, are_markers);
            }
        }
        for base in bases {
            if base.kind() == "keyword_argument" {
                self.value(base);
            } else {
                let base = self.base_class(id, base);
                self.out.add_bases(id, &[base]);
            }
        }
        self.body = Body::default();
        node.field("body").into_iter().for_each(|body| self.block(body));

        let is_constructor =
            |(_, decl): (_, &Decl)| decl.parent == id && decl.is(Flags::CONSTRUCTOR);
        if decoration.is_dataclass && !self.out.declared_since(id.index()).any(is_constructor) {
            let made = self.out.declare(DeclKind::Function, name!("__init__"), 0..0);
            self.out.decl(made).flags |= Flags::CONSTRUCTOR | Flags::UNWRITTEN;
        }
    }

    /// Whether `base` only says what kind of class this is. `asyncio.Protocol` is an ordinary base.
    fn is_marker(&self, base: Node<'_>) -> bool {
        if !matches!(last_name(base).text(), "Generic" | "Protocol" | "ABC") {
            return false;
        }
        let is_typing = |name: Name| PYTHON.has(Place::Import, Role::Typing, name.last_part());
        let is_standard = |(_, decl): (_, &Decl)| match self.out.facts().expr(decl.ty) {
            Expr::Import(module) => is_typing(module) || is_typing(decl.label),
            _ => false,
        };
        let name = base.field("object").unwrap_or(base).name();
        let mut sources = self.out.declared_since(0).filter(|(_, it)| it.name == name).peekable();
        match sources.peek() {
            _ if base.kind() == "subscript" => true,
            Some(_) => sources.any(is_standard),
            // It comes through `import *`, or by a longer path.
            None => base.kind() == "identifier" || is_typing(name),
        }
    }

    /// In `class Node(Node)`, the base is what the name meant before.
    fn base_class(&mut self, class: DeclId, base: Node<'_>) -> ExprId {
        match self.out.local(base.name()).filter(|_| base.kind() == "identifier") {
            Some(local) => local,
            None if base.name() == self.out.decl(class).name => {
                let class = self.out.add(Expr::Declared(class));
                self.out.operation(Operation::Shadowed, &[class])
            }
            None => self.annotation(base),
        }
    }

    /// Gives `class` a type parameter of its own for each `TypeVar` in the argument of a base.
    fn class_type_variables(&mut self, class: DeclId, argument: Node<'_>, is_variable: bool) {
        for node in std::iter::once(argument).chain(argument.descendants()) {
            let (facts, name) = (self.out.facts(), node.name());
            if node.kind() == "identifier"
                && (is_variable || self.type_variables.contains(&name))
                && self.out.generic(class, name).is_none()
            {
                let scope = facts.decl(class).parent;
                let shared = self.out.add(Expr::Name { scope, name, namespace: Namespace::Type });
                let generic = self.out.declare_generic(name, node.start());
                self.out.add_bases(generic, &[shared]);
            }
        }
    }

    pub(super) fn import(&mut self, node: Node<'_>) {
        let from = node.field("module_name").map(|it| self.out.add(Expr::Import(it.name())));
        if let Some(from) = from.filter(|_| node.has("wildcard_import")) {
            let glob = self.out.declare(DeclKind::Glob, Name::EMPTY, node.start()..node.end());
            self.out.decl(glob).ty = from;
        }
        for item in node.fields("name") {
            let path = item.field("name").unwrap_or(item);
            // `import a.b` binds `a`, but `import a.b as c` binds `a.b`.
            let Some(bound) = item.field("alias").or(path.first()) else { continue };
            let import = self.out.declare(DeclKind::Import, bound.name(), item.start()..item.end());
            let module = if item.kind() == "aliased_import" { path } else { bound };
            self.out.decl(import).ty = from.unwrap_or(self.out.add(Expr::Import(module.name())));
            self.out.decl(import).label = from.map_or(Name::EMPTY, |_| path.name());
        }
    }
}
