//! Java's statements, and the locals that they bind.

use super::Extractor;
use crate::facts::{Expr, ExprId, Name, Namespace, SiteKind};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "block" | "for_statement" | "try_with_resources_statement" | "catch_clause" => {
                let outside = self.out.mark();
                node.children().for_each(|child| self.statement(child));
                self.out.leave(outside);
            }
            "local_variable_declaration" => {
                let ty = self.field_type(node, "type");
                node.fields("declarator").for_each(|declarator| self.local(ty, declarator));
            }
            "resource" if node.field("name").is_some() => self.resource(node),
            "catch_formal_parameter" => {
                // Of several types, only what they share can be called, so any will do.
                let types = node.child("catch_type").into_iter().flat_map(Node::children);
                let ty = types.map(|ty| self.ty(ty)).fold(ExprId::UNKNOWN, ExprId::or);
                self.local(ty, node);
            }
            "type_pattern" | "record_pattern" => self.pattern(node, ExprId::UNKNOWN),
            "enhanced_for_statement" => self.for_each(node),
            "return_statement" => {
                if let Some(value) = node.first().map(|value| self.expression(value)) {
                    self.out.expect(value, self.results.expected);
                    self.out.returns(value, node.start());
                    self.results.returned.push(value);
                }
            }
            "yield_statement" => {
                let value = node.first().map(|value| self.expression(value));
                self.results.yielded.extend(value);
            }
            "switch_rule" => self.switch_rule(node),
            "explicit_constructor_invocation" => self.delegation(node),
            "method_declaration"
            | "constructor_declaration"
            | "annotation_type_element_declaration" => self.function(node, node),
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration" => self.type_declaration(node),
            "switch_label" => node.children().for_each(|it| self.case(it)),
            "labeled_statement" => node.children().skip(1).for_each(|it| self.statement(it)),
            // The record has recorded its compact constructor.
            "modifiers"
            | "break_statement"
            | "continue_statement"
            | "compact_constructor_declaration" => {}
            _ => {
                self.expression(node);
            }
        }
    }

    /// Binds the name in `declarator`, whose type is `ty` unless that is `var`.
    fn local(&mut self, ty: ExprId, declarator: Node<'_>) {
        let ty = self.with_dimensions(ty, declarator);
        let value = self.operand(declarator, "value");
        self.out.expect(value, ty);
        let name = declarator.field("name").map(Node::name).unwrap_or_default();
        self.bind(name, ty, value);
    }

    pub(super) fn bind(&mut self, name: Name, ty: ExprId, value: ExprId) {
        let value = self.out.cast(ty, value).or(value);
        self.out.bind(name, value);
    }

    fn resource(&mut self, node: Node<'_>) {
        let ty = self.field_type(node, "type");
        self.local(ty, node);
        let Some(name) = node.field("name") else { return };
        let resource = self.out.name(name.name(), Namespace::Value);
        let close = self.out.method_result(resource, name!("close"), &[]);
        self.out.site(SiteKind::Implicit, close, name.start());
    }

    fn pattern(&mut self, node: Node<'_>, matched: ExprId) {
        let parts = Vec::from_iter(node.children().filter(|it| it.kind() != "modifiers"));
        let [ty, rest] = parts[..] else { return };
        let ty = self.ty(ty);
        if node.kind() != "record_pattern" {
            return self.bind(rest.name(), ty, matched);
        }
        let record = self.out.instance(ty);
        for (index, component) in rest.children().enumerate() {
            let part = self.out.part(record, index);
            self.pattern(component, part);
        }
    }

    fn for_each(&mut self, node: Node<'_>) {
        let outside = self.out.mark();
        let (ty, iterated) = (self.field_type(node, "type"), self.operand(node, "value"));
        let ty = self.with_dimensions(ty, node);
        let at = node.field("value").unwrap_or(node).start();
        let iterator = self.out.implicit_call(iterated, name!("iterator"), &[], at);
        for method in [name!("hasNext"), name!("next")] {
            self.out.implicit_call(iterator, method, &[], at);
        }
        let element = self.out.wrap(Expr::Element, iterated);
        self.bind(node.field("name").map(Node::name).unwrap_or_default(), ty, element);
        node.fields("body").for_each(|body| self.statement(body));
        self.out.leave(outside);
    }

    /// In a switch on an enum, a bare name is one of its constants.
    fn case(&mut self, label: Node<'_>) {
        if label.kind() == "identifier" && self.out.records_uses() {
            let constant =
                self.types.member(self.out, self.results.subject, label.name(), Namespace::Value);
            self.out.used(constant, label.start());
        }
        self.statement(label);
    }

    fn switch_rule(&mut self, node: Node<'_>) {
        let outside = self.out.mark();
        for child in node.children() {
            match child.first().filter(|_| child.kind() == "expression_statement") {
                Some(value) => {
                    let value = self.expression(value);
                    self.results.yielded.push(value);
                }
                None => self.statement(child),
            }
        }
        self.out.leave(outside);
    }

    /// `this(…)` or `super(…)`.
    fn delegation(&mut self, node: Node<'_>) {
        let Some(keyword) = node.field("constructor") else { return };
        self.operand(node, "object");
        let callee = match keyword.kind() {
            "this" => self.own_type(),
            _ => self.superclass(),
        };
        let arguments = self.arguments(node);
        self.out.call(callee, &arguments, keyword.start());
    }
}
