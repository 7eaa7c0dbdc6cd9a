//! Rust's items.

use super::attributes::Attributes;
use super::vocabulary::{Attribute, Operation, Qualifier};
use super::{Extractor, constructor_name};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, Passing};
use crate::lang::conventions::Role;
use crate::lang::shared::syntax::Node;
use crate::name;
use crate::text::on_one_line;

/// The name that `node` spells, without the `r#` of a raw identifier.
pub fn identifier(node: Node<'_>) -> Name {
    Name::new(node.text().trim_start_matches("r#"))
}

impl Extractor<'_> {
    /// The items and statements in `parent`. Gives the value of the last, if it has one.
    pub(super) fn sequence(&mut self, parent: Node<'_>) -> ExprId {
        let mut last = ExprId::UNKNOWN;
        self.each_attributed(parent, |this, node, attributes| {
            last = this.item(node, parent, attributes)
        });
        last
    }

    /// Visits the children of `parent`, each with its attributes and under its `cfg`.
    pub(super) fn each_attributed<'t>(
        &mut self,
        parent: Node<'t>,
        mut visit: impl FnMut(&mut Self, Node<'t>, &Attributes<'t>),
    ) {
        let mut attributes = Attributes::default();
        for node in parent.children() {
            if node.kind() == "attribute_item" {
                attributes.push(node);
                continue;
            }
            let outer = self.out.require("");
            for condition in attributes.conditions() {
                self.out.require(&condition);
            }
            visit(self, node, &std::mem::take(&mut attributes));
            self.out.set_condition(outer);
        }
    }

    fn item(&mut self, node: Node<'_>, parent: Node<'_>, attributes: &Attributes<'_>) -> ExprId {
        match node.kind() {
            "function_item" | "function_signature_item" => self.function(node, attributes),
            "struct_item" | "union_item" | "enum_item" => self.data_types(node, attributes),
            "trait_item" => self.trait_item(node),
            "impl_item" => {
                let count = self.out.facts().decls().len();
                self.impl_item(node);
                let block = self.out.declared_since(count).next().map(|(id, _)| id);
                block.into_iter().for_each(|id| self.annotate(id, attributes));
            }
            "mod_item" => self.module(node, attributes),
            "type_item" | "associated_type" => self.alias(node),
            "const_item" | "static_item" => self.constant(node),
            "use_declaration" => {
                node.fields("argument").for_each(|tree| self.use_tree(tree, ExprId::UNKNOWN, node));
            }
            "extern_crate_declaration" => {
                if let Some(name) = node.field("name") {
                    let from = self.out.add(Expr::Import(name.name()));
                    self.import(
                        identifier(node.field("alias").unwrap_or(name)),
                        from,
                        Name::EMPTY,
                        node,
                    );
                }
            }
            "foreign_mod_item" => {
                node.fields("body").for_each(|body| _ = self.sequence(body));
            }
            "macro_definition" => self.macro_definition(node, parent, attributes),
            "let_declaration" => self.let_declaration(node),
            "expression_statement" if node.has(";") => _ = self.sequence(node),
            "expression_statement" | "ERROR" => return self.sequence(node),
            "inner_attribute_item" | "label" => {}
            _ => return self.value(node),
        }
        ExprId::UNKNOWN
    }

    /// Declares what `item` names, with its visibility.
    pub(super) fn declare(&mut self, kind: DeclKind, item: Node<'_>) -> DeclId {
        let name = item.field("name");
        let start = name.unwrap_or(item).start();
        let id =
            self.out.declare(kind, name.map(identifier).unwrap_or_default(), start..item.end());
        self.out.decl(id).flags = visibility(item);
        id
    }

    /// Declares it once for each path that it may have, under that path's condition.
    fn module(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(body) = node.field("body") else {
            for (condition, path) in attributes.paths() {
                let outer = self.out.require(condition.as_str());
                let module = self.declare(DeclKind::Module, node);
                self.out.decl(module).label = Name::new(path);
                self.out.flag(module, Flags::FORWARD, true);
                self.out.set_condition(outer);
            }
            return;
        };
        let module = self.declare(DeclKind::Module, node);
        self.out.decl(module).label = Name::new(attributes.paths()[0].1);
        let outside = self.out.enter(module);
        self.inner_attributes(body, module);
        self.sequence(body);
        self.out.leave(outside);
    }

    fn use_tree(&mut self, tree: Node<'_>, prefix: ExprId, item: Node<'_>) {
        match tree.kind() {
            "use_list" => tree.children().for_each(|branch| self.use_tree(branch, prefix, item)),
            "scoped_use_list" => {
                let prefix =
                    tree.field("path").map_or(prefix, |path| self.use_prefix(path, prefix));
                tree.fields("list").for_each(|list| self.use_tree(list, prefix, item));
            }
            "use_wildcard" => {
                let from = tree.first().map_or(prefix, |path| self.use_prefix(path, prefix));
                let glob = self.out.declare(DeclKind::Glob, Name::EMPTY, tree.start()..tree.end());
                self.out.decl(glob).ty = from;
                self.out.decl(glob).flags = visibility(item);
            }
            _ => {
                let path =
                    if tree.kind() == "use_as_clause" { tree.field("path") } else { Some(tree) };
                let Some(path) = path else { return };
                let last = identifier(path.field("name").unwrap_or(path));
                let from =
                    path.field("path").map_or(prefix, |outer| self.use_prefix(outer, prefix));
                let alias = tree.field("alias").map(identifier);
                if last == name!("self") && from.is_known() {
                    self.import(alias.unwrap_or(self.last_name(from)), from, Name::EMPTY, item);
                } else if from.is_known() {
                    self.import(alias.unwrap_or(last), from, last, item);
                } else if let Some(alias) = alias {
                    let target = self.out.name(last, Namespace::Type);
                    let target = self.path_start(target);
                    self.import(alias, target, Name::EMPTY, item);
                    // It may also be a function of this module.
                    let module = self.out.name(name!("self"), Namespace::Type);
                    self.import(alias, module, last, item);
                } else if self.file.is_library || !last.as_str().starts_with(char::is_uppercase) {
                    // `pub use other_crate;`, or `pub(crate) use a_macro;` for one that is here already.
                    let target = self.out.add(Expr::Import(last));
                    let target = self.path_start(target);
                    self.import(last, target, Name::EMPTY, item);
                } else {
                    // In the first edition, `use Name;` takes a type from the crate's root.
                    let root = self.out.name(name!("crate"), Namespace::Type);
                    self.import(last, root, last, item);
                }
            }
        }
    }

    fn use_prefix(&mut self, path: Node<'_>, prefix: ExprId) -> ExprId {
        let outer = path.field("path").map_or(prefix, |outer| self.use_prefix(outer, prefix));
        let name = identifier(path.field("name").unwrap_or(path));
        if outer.is_known() {
            self.out.member(outer, name, Namespace::Type)
        } else {
            let start = match path.kind() {
                "scoped_identifier" => self.out.add(Expr::Import(name)),
                _ => self.out.name(name, Namespace::Type),
            };
            self.path_start(start)
        }
    }

    pub(super) fn path_start(&mut self, start: ExprId) -> ExprId {
        self.out.operation(Operation::PathStart, &[start])
    }

    fn last_name(&self, path: ExprId) -> Name {
        let facts = self.out.facts();
        match facts.expr(path) {
            Expr::Operation { operands, .. } => self.last_name(facts.list(operands)[0]),
            Expr::Import(name) => name,
            _ => facts.last_name(path),
        }
    }

    fn import(&mut self, name: Name, from: ExprId, member: Name, item: Node<'_>) {
        let import = self.out.declare(DeclKind::Import, name, item.start()..item.end());
        let decl = self.out.decl(import);
        (decl.ty, decl.label, decl.flags) = (from, member, visibility(item));
    }

    fn function(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let function = self.declare(DeclKind::Function, node);
        self.annotate(function, attributes);
        let owner = *self.out.decl(self.out.scope());
        let mut flags = attributes.function_flags();
        if owner.is(Flags::INTERFACE) {
            flags |= owner.flags & Flags::EXPORTED;
            flags.set(Flags::ABSTRACT, node.field("body").is_none());
        }
        if owner.kind == DeclKind::Extension && !self.out.facts().list(owner.bases).is_empty() {
            // Tells `Debug`'s `fmt` from `Display`'s.
            self.out.decl(function).label = owner.tags;
            self.out.decl(function).flags.remove(Flags::PRIVATE);
        }
        let is_main = owner.kind == DeclKind::File && self.out.decl(function).name == name!("main");
        flags.set(Flags::ENTRY, is_main || flags.contains(Flags::ENTRY));
        // Each use of the macro makes one, under a name that we do not see.
        let is_made_by_macro = self.out.is_inside(Flags::MACRO);
        self.out.decl(function).flags |= flags;
        self.out.flag(function, Flags::HOOK, is_made_by_macro);

        let outer_self = self.self_type;
        if owner.is(Flags::MACRO) {
            // It is a method of whichever type uses the macro.
            self.self_type = self.out.add(Expr::This(self.out.scope()));
        }
        let outside = self.out.enter(function);
        self.generics(node);
        let parameters: Vec<ExprId> =
            node.inside("parameters").filter_map(|it| self.parameter(it)).collect();
        let result = self.field_type(node, "return_type");
        let is_async = node.child("function_modifiers").is_some_and(|it| it.has("async"));
        self.out.flag(function, Flags::COROUTINE, is_async);
        let returned = if is_async { self.future_of(result) } else { result };
        self.out.decl(function).ty = self.out.signature(&parameters, returned);
        if let Some(body) = node.field("body") {
            let outer_result = std::mem::replace(&mut self.result, result);
            let outer_owners = std::mem::take(&mut self.owners);
            let value = self.sequence(body);
            self.drop_owners();
            self.owners = outer_owners;
            self.out.expect(value, result);
            self.out.returns(value, body.start());
            self.result = outer_result;
        }
        self.self_type = outer_self;
        self.out.leave(outside);
    }

    fn parameter(&mut self, node: Node<'_>) -> Option<ExprId> {
        let pattern = node.field("pattern");
        match (node.kind(), pattern.map(Node::kind)) {
            ("self_parameter", _) => {
                Some(self.out.parameter(name!("self"), self.self_type, Passing::Receiver))
            }
            ("parameter", kind) => {
                let ty = node.field("type").map_or(ExprId::UNKNOWN, |it| self.any_passed_type(it));
                let (ty, passing) = match kind {
                    Some("self") => (ty.or(self.self_type), Passing::Receiver),
                    _ => (ty, Passing::Required),
                };
                Some(self.bind_parameter(pattern?, ty, passing))
            }
            _ => None,
        }
    }

    /// A macro's `struct $name` is declared beside the macro, under each name that it is given.
    fn data_types(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let name = node.field("name").map(identifier).unwrap_or_default();
        let Some(types) = self.passed.get(&name).cloned() else {
            let id = self.declare(DeclKind::Type, node);
            return self.data_type(id, node, attributes);
        };
        let beside = self.out.decl(self.out.scope()).parent;
        let outside = self.out.enter(beside);
        for ty in types {
            let id = self.declare(DeclKind::Type, node);
            self.out.decl(id).name = self.out.facts().last_name(ty);
            // The use may give the visibility too.
            self.out.decl(id).flags.remove(Flags::PRIVATE);
            self.data_type(id, node, attributes);
        }
        self.out.leave(outside);
    }

    fn data_type(&mut self, id: DeclId, node: Node<'_>, attributes: &Attributes<'_>) {
        self.annotate(id, attributes);
        let own_type = self.out.add(Expr::Declared(id));
        let is_projected =
            attributes.has_role(Role::Projection) || self.is_inside_macro(id, Role::Projection);
        self.within(id, own_type, node, |this, body| {
            if node.kind() == "enum_item" {
                this.each_attributed(body, |this, variant, _| this.variant(variant, is_projected));
            } else {
                let (name, fields) = (constructor_name(), this.fields(body, true));
                this.synthesize_function(name, &fields, own_type, Flags::CONSTRUCTOR, node);
            }
            if is_projected {
                let receiver = this.out.parameter(Name::EMPTY, own_type, Passing::Receiver);
                let projected = this.out.labelled(Qualifier::Projected, own_type);
                for name in [name!("project"), name!("project_ref")] {
                    this.synthesize_function(name, &[receiver], projected, Flags::empty(), node);
                }
            }
        });
        // `#[project = Name]` names the projection, whose variants are the enum's.
        for name in attributes.projection_names().filter(|_| is_projected) {
            let alias = self.out.declare(DeclKind::Alias, name.name(), name.start()..name.end());
            (self.out.decl(alias).ty, self.out.decl(alias).flags) = (own_type, visibility(node));
        }
        let derived = attributes.derives().filter(|it| matches!(it.text(), "Clone" | "Default"));
        let derived: Vec<ExprId> = derived.map(|it| self.out.builtin(it.name(), &[])).collect();
        if !derived.is_empty() {
            let extension =
                self.out.declare(DeclKind::Extension, Name::EMPTY, node.start()..node.end());
            self.out.decl(extension).ty = own_type;
            self.out.add_bases(extension, &derived);
        }
    }

    fn variant(&mut self, variant: Node<'_>, is_projected: bool) {
        let Some(name) = variant.field("name") else { return };
        if let Some(body) = variant.field("body") {
            let (name, fields) = (identifier(name), self.fields(body, false));
            let id =
                self.synthesize_function(name, &fields, self.self_type, Flags::CONSTANT, variant);
            if is_projected {
                // A pattern on the projection asks which of them are pinned.
                let outside = self.out.enter(id);
                self.fields(body, true);
                self.out.leave(outside);
            }
        } else {
            let constant =
                self.out.declare(DeclKind::Variable, identifier(name), name.start()..name.end());
            self.out.decl(constant).ty = self.self_type;
            self.out.flag(constant, Flags::CONSTANT, true);
        }
    }

    /// The fields in `body`, as the parameters of a constructor.
    fn fields(&mut self, body: Node<'_>, declares: bool) -> Vec<ExprId> {
        let mut parameters = Vec::new();
        self.each_attributed(body, |this, field, attributes| {
            let (name, ty) = match (field.kind(), field.field("name")) {
                ("visibility_modifier", _) => return,
                ("field_declaration", Some(name)) => {
                    (identifier(name), this.field_type(field, "type"))
                }
                _ => (Name::new(&parameters.len().to_string()), this.ty(field)),
            };
            if declares {
                let variable =
                    this.out.declare(DeclKind::Variable, name, field.start()..field.end());
                this.out.decl(variable).ty = ty;
                this.annotate(variable, attributes);
                this.out.decl(variable).flags = visibility(field);
                this.out.attribute(variable, Attribute::Pinned, attributes.has_role(Role::Pins));
            }
            parameters.push(this.out.add(Expr::Parameter { name, ty, passing: Passing::Optional }));
        });
        parameters
    }

    /// Declares a function that is not in the source.
    fn synthesize_function(
        &mut self,
        name: Name,
        parameters: &[ExprId],
        result: ExprId,
        flags: Flags,
        at: Node<'_>,
    ) -> DeclId {
        let function = self.out.declare(DeclKind::Function, name, at.start()..at.end());
        self.out.decl(function).ty = self.out.signature(parameters, result);
        self.out.decl(function).flags = flags | Flags::UNWRITTEN;
        function
    }

    fn trait_item(&mut self, node: Node<'_>) {
        let id = self.declare(DeclKind::Type, node);
        self.out.flag(id, Flags::INTERFACE, true);
        let this = self.out.add(Expr::This(id));
        self.within(id, this, node, |this, body| {
            this.add_bounds(id, node);
            this.sequence(body);
        });
    }

    fn impl_item(&mut self, node: Node<'_>) {
        let id = self.declare(DeclKind::Extension, node);
        let own_type = self.out.add(Expr::Declared(id));
        self.within(id, own_type, node, |this, body| {
            let Some(written) = node.field("type") else { return };
            // `impl dyn Trait + Send` is for the trait's objects.
            let principal = written.first().filter(|_| written.kind() == "bounded_type");
            let mut ty = this.any_passed_type(principal.unwrap_or(written));
            let name = this.out.facts().last_name(ty);
            // `impl<T> Trait for &T` is for references alone, not for every type.
            if written.kind() == "reference_type" && this.own_generic(name).is_some() {
                ty = this.out.add(Expr::Pointer(ty));
            }
            this.out.decl(id).ty = ty;
            this.out.decl(id).label = if name.is_empty() { compact(written.text()) } else { name };
            if let Some(implemented) = node.field("trait") {
                let base = this.ty(implemented);
                this.out.add_bases(id, &[base]);
                let target = if written.text() == name.as_str() {
                    String::new()
                } else {
                    format!("{} ", written.text())
                };
                this.out.decl(id).tags = compact(&format!("{target}as {}", implemented.text()));
            }
            let is_for_several = matches!(this.out.facts().expr(ty), Expr::Union(_));
            let outer = is_for_several.then(|| {
                // In each use of the macro, `Self` and `$t` are just the type that is called on.
                this.self_type = this.out.add(Expr::This(id));
                let outer = this.passed.clone();
                this.passed.insert(written.name(), vec![this.self_type]);
                outer
            });
            this.sequence(body);
            outer.into_iter().for_each(|outer| this.passed = outer);
        });
    }

    /// Reads the generics and the body of `item` inside `scope`, where `Self` is `self_type`.
    fn within<'t>(
        &mut self,
        scope: DeclId,
        self_type: ExprId,
        item: Node<'t>,
        read_body: impl FnOnce(&mut Self, Node<'t>),
    ) {
        let outside = self.out.enter(scope);
        let outer_self = std::mem::replace(&mut self.self_type, self_type);
        self.generics(item);
        if let Some(body) = item.field("body") {
            read_body(self, body);
        }
        self.self_type = outer_self;
        self.out.leave(outside);
    }

    fn alias(&mut self, node: Node<'_>) {
        let is_associated = node.kind() == "associated_type";
        let id = self
            .declare(if is_associated { DeclKind::TypeParameter } else { DeclKind::Alias }, node);
        self.out.flag(id, Flags::ASSOCIATED, is_associated);
        let outside = self.out.enter(id);
        self.generics(node);
        self.add_bounds(id, node);
        self.out.decl(id).ty = self.field_type(node, "type");
        self.out.leave(outside);
    }

    fn constant(&mut self, node: Node<'_>) {
        let id = self.declare(DeclKind::Variable, node);
        self.out.flag(id, Flags::CONSTANT, node.kind() == "const_item");
        let mut ty = self.field_type(node, "type");
        if self.is_inside_macro(id, Role::ThreadLocal) {
            ty = self.out.builtin(name!("LocalKey"), &[ty]);
        }
        self.out.decl(id).ty = ty;
        if let Some(node) = node.field("value") {
            let (target, value) = (self.out.add(Expr::Declared(id)), self.value(node));
            self.out.expect(value, ty);
            self.out.initialise(id, value);
            self.out.store(target, value, node.start());
        }
    }
}

fn visibility(item: Node<'_>) -> Flags {
    match item.child("visibility_modifier").map(Node::text) {
        None => Flags::PRIVATE,
        Some("pub") => Flags::EXPORTED,
        Some(_) => Flags::empty(),
    }
}

fn compact(text: &str) -> Name {
    Name::new(&on_one_line(text))
}
