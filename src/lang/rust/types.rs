//! Rust's paths, written types and generics.

use super::Extractor;
use super::items::identifier;
use super::metavariables::is_metavariable;
use crate::facts::{DeclId, Expr, ExprId, Label, Name, Namespace};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn path(&mut self, node: Node<'_>, namespace: Namespace) -> ExprId {
        match node.kind() {
            "scoped_identifier" | "scoped_type_identifier" => {
                let name = node.field("name").map(identifier).unwrap_or_default();
                match node.field("path").map(|outer| self.ty(outer)) {
                    Some(outer) => {
                        let member = self.member(outer, name, namespace);
                        self.out.used(member, node.field("name").unwrap_or(node).start())
                    }
                    None => {
                        let start = self.out.add(Expr::Import(name));
                        self.path_start(start)
                    }
                }
            }
            _ if node.text() == "$crate" => self.out.name(name!("crate"), namespace),
            _ if is_metavariable(node) => {
                let passed = self.passed_type(node.name()).filter(|_| namespace == Namespace::Type);
                passed.or(self.out.local(node.name())).unwrap_or_default()
            }
            _ if node.text() == "Self" => self.self_type,
            _ => {
                let named = self.out.name(identifier(node), namespace);
                self.out.used(named, node.start())
            }
        }
    }

    /// The member `name` of `base`. In a macro, an argument may spell the name.
    pub(super) fn member(&mut self, base: ExprId, name: Name, namespace: Namespace) -> ExprId {
        if !name.as_str().starts_with('$') {
            return self.out.member(base, name, namespace);
        }
        let pasted = self.out.local(name).map(|name| self.out.add(Expr::Pasted { base, name }));
        pasted.unwrap_or_default()
    }

    pub(super) fn field_type(&mut self, node: Node<'_>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |ty| self.ty(ty))
    }

    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "type_identifier" if node.text() == "_" => ExprId::UNKNOWN,
            "type_identifier"
            | "identifier"
            | "primitive_type"
            | "scoped_type_identifier"
            | "scoped_identifier"
            | "self"
            | "super"
            | "crate"
            | "metavariable" => self.path(node, Namespace::Type),
            "generic_type" | "generic_type_with_turbofish" => {
                let base = self.field_type(node, "type");
                self.with_type_arguments(base, node)
            }
            "reference_type" | "qualified_type" | "higher_ranked_trait_bound" | "parameter" => {
                self.field_type(node, "type")
            }
            "abstract_type" | "dynamic_type" => self.field_type(node, "trait"),
            "bracketed_type" => node.first().map_or(ExprId::UNKNOWN, |inner| self.ty(inner)),
            "pointer_type" => {
                let pointee = self.field_type(node, "type");
                self.out.add(Expr::Pointer(pointee))
            }
            "array_type" => {
                if self.out.records_uses() {
                    node.fields("length").for_each(|it| _ = self.expression(it));
                }
                let element = self.field_type(node, "element");
                self.out.add(Expr::Array(element))
            }
            "tuple_type" | "unit_type" => match self.types(node)[..] {
                [only] if !node.has(",") => only,
                ref parts => self.out.gather(Expr::Tuple, parts),
            },
            "bounded_type" => match self.types(node)[..] {
                [only] => only,
                ref parts => self.out.gather(Expr::Intersection, parts),
            },
            "function_type" => {
                let parameters =
                    node.field("parameters").map(|it| self.types(it)).unwrap_or_default();
                let mut result = self.field_type(node, "return_type");
                let name =
                    node.field("trait").map_or("", |it| it.field("name").unwrap_or(it).text());
                if matches!(name, "AsyncFn" | "AsyncFnMut" | "AsyncFnOnce") {
                    result = self.future_of(result);
                }
                self.out.signature(&parameters, result)
            }
            "type_binding" => {
                let name = node.field("name").map(identifier).unwrap_or_default();
                let value = self.field_type(node, "type");
                self.out.labelled(Label::Name(name), value)
            }
            _ => ExprId::UNKNOWN,
        }
    }

    /// The types among the children of `node`.
    fn types(&mut self, node: Node<'_>) -> Vec<ExprId> {
        let types =
            node.children().filter(|it| !matches!(it.kind(), "lifetime" | "removed_trait_bound"));
        types.map(|ty| self.ty(ty)).collect()
    }

    pub(super) fn with_type_arguments(&mut self, base: ExprId, node: Node<'_>) -> ExprId {
        match node.field("type_arguments").map(|it| self.types(it)) {
            Some(arguments) if !arguments.is_empty() => self.out.apply(base, &arguments),
            _ => base,
        }
    }

    /// `impl Future<Output = output>`.
    pub(super) fn future_of(&mut self, output: ExprId) -> ExprId {
        let binding = self.out.labelled(Label::Name(name!("Output")), output);
        self.out.builtin(name!("Future"), &[binding])
    }

    /// Declares the type parameters of `item` in the current scope, with their bounds.
    pub(super) fn generics(&mut self, item: Node<'_>) {
        for parameter in item.inside("type_parameters") {
            if let Some(name) = parameter.field("name").filter(|it| it.kind() != "lifetime") {
                let generic = self.out.declare_generic(identifier(name), name.start());
                self.out.decl(generic).ty = self.field_type(parameter, "default_type");
                self.add_bounds(generic, parameter);
            }
        }
        for predicate in item.child("where_clause").into_iter().flat_map(Node::children) {
            let bounded =
                predicate.field("left").and_then(|left| self.own_generic(identifier(left)));
            if let Some(generic) = bounded {
                self.add_bounds(generic, predicate);
            }
        }
    }

    pub(super) fn add_bounds(&mut self, bounded: DeclId, node: Node<'_>) {
        if let Some(bounds) = node.field("bounds") {
            let bounds = self.types(bounds);
            self.out.add_bases(bounded, &bounds);
        }
    }

    /// The type parameter `name` of the current item, or of the `impl` or trait around it.
    pub(super) fn own_generic(&self, name: Name) -> Option<DeclId> {
        let (scope, parent) = (self.out.scope(), self.out.facts().decl(self.out.scope()).parent);
        self.out.generic(scope, name).or_else(|| self.out.generic(parent, name))
    }
}
