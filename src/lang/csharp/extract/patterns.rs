//! Patterns and deconstruction, which give names to the parts of a value.

use super::{Extractor, identifier, operands};
use crate::facts::{ExprId, Namespace};
use crate::lang::csharp::vocabulary::{Form, Operation};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    /// Matches `subject` against `node`. What is no pattern is read as code.
    pub(super) fn pattern(&mut self, node: Node<'_>, subject: ExprId) {
        match node.kind() {
            "declaration_pattern" | "recursive_pattern" | "var_pattern" | "type_pattern" => {
                let ty = self.field_type(node, "type");
                let subject = match ty.is_known() {
                    true => self.out.cast(ty, subject),
                    false if node.kind() == "recursive_pattern" => {
                        self.out.operation(Operation::NotNull, &[subject])
                    }
                    false => subject,
                };
                node.children()
                    .filter(|it| it.role() != "type")
                    .for_each(|it| self.clause(it, subject));
            }
            "list_pattern" => {
                let element = self.out.operation(Operation::Iterated, &[subject]);
                for part in node.children() {
                    let is_whole = part.role() == "name" || part.kind() == "slice_pattern";
                    self.clause(part, if is_whole { subject } else { element });
                }
            }
            "negated_pattern"
            | "and_pattern"
            | "or_pattern"
            | "parenthesized_pattern"
            | "slice_pattern" => {
                node.children().for_each(|it| self.pattern(it, subject));
            }
            "discard" => {}
            _ => self.statement(node),
        }
    }

    /// What follows the type of a pattern.
    fn clause(&mut self, node: Node<'_>, subject: ExprId) {
        match node.kind() {
            "identifier" | "parenthesized_variable_designation" => self.designation(node, subject),
            "positional_pattern_clause" => self.each_part(node, subject, |this, part, value| {
                part.children().last().into_iter().for_each(|it| this.pattern(it, value));
            }),
            "property_pattern_clause" => {
                for part in node.children() {
                    if let Some((path, pattern)) = part.first().zip(part.children().nth(1)) {
                        let value = self.property_path(path, subject);
                        self.pattern(pattern, value);
                    }
                }
            }
            _ => self.pattern(node, subject),
        }
    }

    /// `Address.City` in `{ Address.City: "Oslo" }`.
    fn property_path(&mut self, path: Node<'_>, subject: ExprId) -> ExprId {
        let base = path.field("expression").map_or(subject, |it| self.property_path(it, subject));
        let name = path.field("name").unwrap_or(path);
        let property = self.member(base, identifier(name), Namespace::Value);
        self.run_getter(property, name.start());
        self.out.used(property, name.start())
    }

    fn designation(&mut self, node: Node<'_>, value: ExprId) {
        match node.kind() {
            "identifier" => _ = self.bind(node, ExprId::UNKNOWN, value),
            "parenthesized_variable_designation" => self.each_part(node, value, Self::designation),
            _ => {}
        }
    }

    /// `var (a, b)`, `(int a, this.b)` or one of their parts, which is given `value`.
    pub(super) fn deconstruct(&mut self, target: Node<'_>, value: ExprId) {
        match target.kind() {
            "declaration_expression" => match target.field("name") {
                Some(name) => {
                    let ty = self.field_type(target, "type");
                    self.bind(name, ty, value);
                }
                None => target.children().skip(1).for_each(|it| self.designation(it, value)),
            },
            "tuple_expression" => self.each_part(target, value, |this, part, value| {
                operands(part).last().into_iter().for_each(|it| this.deconstruct(it, value));
            }),
            _ => _ = self.assign(target, "=", |_, _| value),
        }
    }

    /// Shows `visit` each child of `node` with the part of `whole` that it stands for.
    fn each_part(
        &mut self,
        node: Node<'_>,
        whole: ExprId,
        visit: impl Fn(&mut Self, Node<'_>, ExprId),
    ) {
        let out = self.out.labelled(Form::ByReference, ExprId::UNKNOWN);
        let arguments = vec![out; node.children().count()];
        let call = self.implicit_call(whole, name!("Deconstruct"), &arguments, node.start());
        let parts = self.out.operation(Operation::Deconstructed, &[whole, call]);
        for (index, child) in node.children().enumerate() {
            let part = self.out.part(parts, index);
            visit(self, child, part);
        }
    }

    pub(super) fn switch_expression(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let subject = operands(node).next().map_or(ExprId::UNKNOWN, |it| self.expression(it));
        let arms =
            node.children().filter(|it| it.kind() == "switch_expression_arm").filter_map(|arm| {
                let (result, outside) = (operands(arm).last()?, self.out.mark());
                let tests = arm.children().take_while(|it| it.start() < result.start());
                tests.for_each(|it| self.pattern(it, subject));
                let value = self.value(result, expected);
                self.out.leave(outside);
                Some(value)
            });
        let arms = Vec::from_iter(arms);
        self.common(&arms)
    }
}
