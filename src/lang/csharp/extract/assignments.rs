//! Assignments and initialisers, which run setters and store delegates.

use super::expressions::is_name;
use super::types::simple_name;
use super::{Extractor, identifier, initial_value, operands};
use crate::facts::{Access, Expr, ExprId, Namespace, SiteKind};
use crate::lang::csharp::vocabulary::Operation;
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn assignment(&mut self, node: Node<'_>) -> ExprId {
        let Some((target, source)) = node.field("left").zip(node.field("right")) else {
            return ExprId::UNKNOWN;
        };
        if matches!(target.kind(), "tuple_expression" | "declaration_expression") {
            let value = self.expression(source);
            self.deconstruct(target, value);
            return value;
        }
        let sign = node.field("operator").map_or("=", Node::kind);
        self.assign(target, sign, |this, ty| match sign {
            "=" | "??=" => this.converted(source, ty),
            _ => this.value(source, ty),
        })
    }

    /// Assigns what `value` gives for the type of `target`. `sign` is `=`, `+=` or the like.
    pub(super) fn assign(
        &mut self,
        target: Node<'_>,
        sign: &str,
        value: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        let at = simple_name(target).start();
        let (place, value) = match target.kind() {
            "element_access_expression" => {
                let (base, indices) = self.subscript(target);
                self.assign_element(base, indices, sign, value)
            }
            _ if is_name(target) => {
                let named = self.named(target, Namespace::Value);
                (named, self.assign_named(named, sign, at, value))
            }
            _ => {
                let place = self.expression(target);
                let ty = self.out.type_of(place);
                (place, value(self, ty))
            }
        };
        self.out.written(place);
        if let Some(operator) = sign.strip_suffix('=').filter(|it| !matches!(*it, "" | "??")) {
            self.operator(operator, &[place, value], at);
        }
        place
    }

    /// Returns the value.
    fn assign_named(
        &mut self,
        named: ExprId,
        sign: &str,
        at: usize,
        value: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        let ty = self.out.type_of(named);
        let value = value(self, ty);
        self.store(named, sign, value, at);
        if self.is_looked_up(named) {
            let accessor = match sign {
                "+=" => Operation::Adder,
                "-=" => Operation::Remover,
                _ => Operation::Setter,
            };
            let accessor = self.out.operation(accessor, &[named]);
            self.out.unwritten_call(accessor, &[value], at);
            if sign != "=" {
                self.run_getter(named, at);
            }
        }
        value
    }

    /// Returns the element and the value.
    fn assign_element(
        &mut self,
        base: ExprId,
        indices: Option<Node<'_>>,
        sign: &str,
        value: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) -> (ExprId, ExprId) {
        let (at, getters) =
            (indices.map_or(0, Node::start), self.out.operation(Operation::IndexGetters, &[base]));
        let read = self.out.result_of(getters, &[]);
        let mut arguments = self.arguments(read, indices);
        self.out.give_arguments(read, &arguments);
        if sign != "=" {
            self.out.site(SiteKind::Implicit, read, at);
        }
        let element = self.out.operation(Operation::Indexed, &[base, read]);
        let ty = self.out.type_of(element);
        let value = value(self, ty);
        self.store(element, sign, value, at);
        arguments.push(value);
        let setters = self.out.operation(Operation::IndexSetters, &[base]);
        self.out.unwritten_call(setters, &arguments, at);
        (element, value)
    }

    fn store(&mut self, target: ExprId, sign: &str, value: ExprId, at: usize) {
        if sign == "+=" {
            self.out.append_text(target, value);
        }
        if !matches!(sign, "=" | "+=" | "??=") {
            return;
        }
        // Of a method's overloads, only the one that suits the target is stored.
        let is_field = self.is_looked_up(target);
        let value = match is_field && self.is_looked_up(value) {
            true => {
                let ty = self.out.type_of(target);
                self.out.operation(Operation::MethodGroup, &[value, ty])
            }
            false => value,
        };
        self.out.store(target, value, at);
    }

    /// The braces after `new T`. Returns the values that they add to `object`, if it is a collection.
    pub(super) fn initialiser(&mut self, object: ExprId, node: Node<'_>) -> Vec<ExprId> {
        let mut items = Vec::new();
        for entry in operands(node) {
            match entry.field("left").zip(entry.field("right")).filter(|_| entry.has("=")) {
                Some((indices, source)) if indices.kind() == "element_binding_expression" => {
                    let value = |this: &mut Self, ty| this.initial(source, ty);
                    items.push(self.assign_element(object, Some(indices), "=", value).1);
                }
                Some((name, source)) => self.initialise_member(object, name, source),
                None => items.extend(self.add_item(object, entry)),
            }
        }
        items
    }

    fn initialise_member(&mut self, object: ExprId, name: Node<'_>, source: Node<'_>) {
        let member = self.member(object, identifier(name), Namespace::Value);
        if source.kind() == "initializer_expression" {
            // `Items = { a, b }` fills what the member holds already.
            self.out.accessed(member, Access::WritePart, name.start());
            self.run_getter(member, name.start());
            self.initialiser(member, source);
        } else {
            self.out.accessed(member, Access::Write, name.start());
            self.assign_named(member, "=", name.start(), |this, ty| this.converted(source, ty));
        }
    }

    /// What follows the `=` of an index in an initialiser.
    fn initial(&mut self, source: Node<'_>, ty: ExprId) -> ExprId {
        if source.kind() != "initializer_expression" {
            return self.converted(source, ty);
        }
        let object = self.out.instance(ty);
        self.initialiser(object, source);
        ExprId::UNKNOWN
    }

    /// `item` or `{ key, value }`, which goes to the collection's `Add`. Returns the arguments.
    fn add_item(&mut self, collection: ExprId, entry: Node<'_>) -> Vec<ExprId> {
        let call = self.implicit_call(collection, name!("Add"), &[], entry.start());
        let written = match entry.kind() {
            "initializer_expression" => Vec::from_iter(operands(entry)),
            _ => vec![entry],
        };
        let arguments = Vec::from_iter((0..).zip(written).map(|(index, node)| {
            let asked = self.out.add(Expr::Argument { call, index });
            self.value(node, asked)
        }));
        self.out.give_arguments(call, &arguments);
        arguments
    }

    /// `original with { Name = value }`.
    pub(super) fn with(&mut self, node: Node<'_>) -> ExprId {
        let original = operands(node).next().map_or(ExprId::UNKNOWN, |it| self.expression(it));
        let ty = self.out.type_of(original);
        let copy = self.out.instance(ty);
        for entry in node.children().filter(|it| it.kind() == "with_initializer") {
            if let Some((name, source)) = entry.first().zip(initial_value(entry)) {
                self.initialise_member(copy, name, source);
            }
        }
        copy
    }
}
