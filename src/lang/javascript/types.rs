//! TypeScript's written types.

use super::Extractor;
use super::expressions::{key_name, string_text};
use super::vocabulary::Attribute;
use crate::facts::{DeclKind, Expr, ExprId, Flags, Name, Namespace};
use crate::lang::shared::dynamic::SharedLabel;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        let first = |this: &mut Self| node.first().map_or(ExprId::UNKNOWN, |it| this.ty(it));
        let all = |this: &mut Self| node.children().map(|it| this.ty(it)).collect::<Vec<_>>();
        match node.kind() {
            // In JSDoc, `Object` is any value, and `Object<string, T>` a record.
            "type_identifier" if !self.is_typed && node.text() == "Object" => ExprId::UNKNOWN,
            "generic_type"
                if !self.is_typed && node.first().is_some_and(|it| it.text() == "Object") =>
            {
                let record = self.out.builtin(name!("Record"), &[]);
                self.with_type_arguments(record, node)
            }
            "type_identifier" if !self.is_typed && node.text() == "Function" => {
                self.out.signature(&[], ExprId::UNKNOWN)
            }
            "type_identifier" | "identifier" => self.identifier(node, Namespace::Type),
            "nested_type_identifier" | "nested_identifier" | "member_expression" => {
                let base = first(self);
                let name = node.children().last().unwrap_or(node);
                let ty = self.out.member(base, name.name(), Namespace::Type);
                self.out.used(ty, name.start())
            }
            "generic_type" => {
                let base = first(self);
                self.with_type_arguments(base, node)
            }
            "predefined_type" => match node.text() {
                "string" => self.out.builtin(name!("String"), &[]),
                "number" => self.out.builtin(name!("Number"), &[]),
                "boolean" => self.out.builtin(name!("Boolean"), &[]),
                _ => ExprId::UNKNOWN,
            },
            "literal_type" => {
                let value = node.first().map_or(ExprId::UNKNOWN, |it| self.expression(it));
                self.out.type_of(value)
            }
            "this_type" | "this" => self.out.type_of(self.body.this),
            "array_type" => {
                let element = first(self);
                self.out.add(Expr::Array(element))
            }
            "tuple_type" => {
                let parts = all(self);
                self.out.gather(Expr::Tuple, &parts)
            }
            "union_type" => {
                let parts = all(self);
                self.out.gather(Expr::Union, &parts)
            }
            "intersection_type" => {
                let parts = all(self);
                self.out.gather(Expr::Intersection, &parts)
            }
            "conditional_type" => {
                let branches: Vec<_> = node.children().skip(2).map(|it| self.ty(it)).collect();
                self.out.gather(Expr::Union, &branches)
            }
            "function_type" | "constructor_type" => self.function_type(node, ExprId::UNKNOWN),
            "object_type" => {
                let declared = Expr::Declared(self.interface(Name::EMPTY, node, node));
                self.out.add(declared)
            }
            "type_query" => {
                let value = node.first().map_or(ExprId::UNKNOWN, |it| self.expression(it));
                self.out.type_of(value)
            }
            "lookup_type" => {
                let whole = first(self);
                let whole = self.out.instance(whole);
                let key = node.children().nth(1).and_then(Node::first).map_or("", string_text);
                let part = match key {
                    "" => self.out.wrap(Expr::Element, whole),
                    _ => self.out.member(whole, Name::new(key), Namespace::Value),
                };
                self.out.type_of(part)
            }
            "type_predicate" => {
                let value = node.field("type").map_or(ExprId::UNKNOWN, |it| self.ty(it));
                self.out.labelled(SharedLabel::Guarded, value)
            }
            "required_parameter" | "optional_parameter" => {
                node.field("type").map_or(ExprId::UNKNOWN, |it| self.ty(it))
            }
            "parenthesized_type" | "readonly_type" | "optional_type" | "default_type"
            | "constraint" | "flow_maybe_type" => first(self),
            kind if kind.ends_with("_annotation") => first(self),
            _ => ExprId::UNKNOWN,
        }
    }

    /// The type that a variable or field is declared with.
    pub(super) fn written_type(&mut self, node: Node<'_>) -> Option<ExprId> {
        node.field("type").map(|ty| self.ty(ty)).or_else(|| self.documented_type(node))
    }

    /// `base`, with the type arguments of `node` if it has any.
    pub(super) fn with_type_arguments(&mut self, base: ExprId, node: Node<'_>) -> ExprId {
        let arguments: Vec<ExprId> = node.inside("type_arguments").map(|it| self.ty(it)).collect();
        if arguments.is_empty() { base } else { self.out.apply(base, &arguments) }
    }

    pub(super) fn type_parameters(&mut self, node: Node<'_>) {
        let declared = node.inside("type_parameters").filter_map(|parameter| {
            let name = parameter.field("name")?;
            Some((self.out.declare_generic(name.name(), name.start()), parameter))
        });
        for (generic, parameter) in declared.collect::<Vec<_>>() {
            let bound = parameter.inside("constraint").next().map(|bound| match bound.kind() {
                // What `F extends () => any` gives is a parameter too, for `ReturnType<F>` to name.
                "function_type" | "constructor_type" => {
                    let result = self.out.declare_generic(Name::EMPTY, bound.start());
                    let result = self.out.add(Expr::Declared(result));
                    self.function_type(bound, result)
                }
                _ => self.ty(bound),
            });
            self.out.add_bases(generic, bound.as_slice());
            let default = parameter.field("value").map(|default| self.ty(default));
            self.out.decl(generic).ty = default.unwrap_or_default();
        }
    }

    /// An interface, alias or enum.
    pub(super) fn type_declaration(&mut self, node: Node<'_>) {
        let (Some(name), Some(body)) = (node.field("name"), node.children().last()) else { return };
        if matches!(body.kind(), "interface_body" | "object_type") {
            self.interface(name.name(), node, body);
            return;
        }
        let kind = if body.kind() == "enum_body" { DeclKind::Type } else { DeclKind::Alias };
        let id = self.out.declare(kind, name.name(), name.start()..node.end());
        self.out.flag(id, Flags::FILE_LOCAL, true);
        let outside = self.out.enter(id);
        self.type_parameters(node);
        self.out.decl(id).ty = self.ty(body);
        for member in body.children().filter(|_| kind == DeclKind::Type) {
            let name = key_name(member.field("name").unwrap_or(member));
            let constant = self.out.declare(DeclKind::Variable, name, member.start()..member.end());
            self.out.decl(constant).flags = Flags::STATIC | Flags::CONSTANT | Flags::PLAIN_DATA;
        }
        self.out.leave(outside);
        body.children()
            .flat_map(|member| member.fields("value"))
            .filter(|_| kind == DeclKind::Type)
            .for_each(|it| self.statement(it));
    }

    /// `namespace A.B {}`, `declare module "name" {}` or `declare global {}`.
    pub(super) fn namespace(&mut self, node: Node<'_>) {
        let written = node.field("name");
        let is_ambient = written.is_none_or(|name| name.kind() == "string");
        let names: Vec<&str> = match written {
            Some(name) if is_ambient => vec![string_text(name)],
            Some(name) => name.text().split('.').collect(),
            None => vec!["global"],
        };
        let outside = self.out.mark();
        for (depth, name) in names.into_iter().enumerate() {
            let id = self.out.declare(DeclKind::Module, Name::new(name), node.start()..node.end());
            self.out.flag(id, Flags::FILE_LOCAL, depth == 0);
            self.out.attribute(id, Attribute::Ambient, is_ambient);
            let _ = self.out.enter(id);
        }
        let body = node.child("statement_block").into_iter().flat_map(Node::children);
        body.for_each(|statement| self.statement(statement));
        self.out.leave(outside);
    }
}
