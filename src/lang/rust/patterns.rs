//! Rust's patterns, and the locals that they bind.

use super::Extractor;
use super::items::identifier;
use super::vocabulary::Operation;
use crate::facts::{ExprId, Label, Name, Namespace, Passing};
use crate::lang::shared::syntax::Node;

impl Extractor<'_> {
    pub(super) fn let_declaration(&mut self, node: Node<'_>) {
        let value = node.field("value").map_or(ExprId::UNKNOWN, |value| self.value(value));
        node.fields("alternative").for_each(|block| _ = self.expression(block));
        let written = self.field_type(node, "type");
        self.out.expect(value, written);
        let declared = self.out.cast(written, value);
        let has_holes =
            node.field("type").is_some_and(|ty| ty.descendants().any(|it| it.text() == "_"));
        let value = if has_holes {
            let either = self.out.either(&[value, declared]);
            self.collected(value, either)
        } else {
            declared.or(value)
        };
        let Some(pattern) = node.field("pattern") else { return };
        self.bind(pattern, value);
        node.field("value").into_iter().for_each(|value| self.note_owner(pattern, value));
    }

    /// Binds a function's or closure's parameter, and returns it for the signature.
    pub(super) fn bind_parameter(
        &mut self,
        pattern: Node<'_>,
        ty: ExprId,
        passing: Passing,
    ) -> ExprId {
        if matches!(pattern.kind(), "identifier" | "self") {
            return self.out.parameter(identifier(pattern), ty, passing);
        }
        let parameter = self.out.parameter(Name::EMPTY, ty, passing);
        self.bind(pattern, parameter);
        parameter
    }

    pub(super) fn bind(&mut self, pattern: Node<'_>, value: ExprId) {
        match pattern.kind() {
            // By custom, a capital starts a constant or a variant.
            "identifier" if pattern.text().starts_with(char::is_uppercase) => {
                self.path(pattern, Namespace::Value);
            }
            "scoped_identifier" => _ = self.path(pattern, Namespace::Value),
            "identifier" | "shorthand_field_identifier" => {
                self.out.bind(identifier(pattern), value)
            }
            "tuple_pattern" if !pattern.has(",") => {
                pattern.children().for_each(|it| self.bind(it, value))
            }
            "tuple_pattern" => self.bind_in_order(pattern, value),
            "tuple_struct_pattern" => {
                let (_, fields) = self.unpacked(pattern, value);
                self.bind_in_order(pattern, fields);
            }
            "struct_pattern" => {
                let (constructor, fields) = self.unpacked(pattern, value);
                for field in pattern.children() {
                    let Some(name) = field.field("name").filter(|_| field.role().is_empty()) else {
                        continue;
                    };
                    let label = self.out.labelled(Label::Name(identifier(name)), fields);
                    let value = self.out.operation(Operation::Field, &[label]);
                    if self.out.records_uses() {
                        let whole = self.out.instance(constructor);
                        let read = self.out.member(whole, identifier(name), Namespace::Value);
                        self.out.used(read, name.start());
                    }
                    self.bind(field.field("pattern").unwrap_or(name), value);
                }
            }
            "slice_pattern" => {
                let element = self.out.operation(Operation::Index, &[value]);
                for part in pattern.children() {
                    self.bind(part, if part.text().ends_with("..") { value } else { element });
                }
            }
            // All alternatives bind the same names, and the first has the last word.
            "or_pattern" | "range_pattern" => {
                let parts = Vec::from_iter(pattern.children());
                parts.into_iter().rev().for_each(|part| self.bind(part, value));
            }
            "reference_pattern" | "ref_pattern" | "mut_pattern" | "captured_pattern" => {
                pattern.children().for_each(|inner| self.bind(inner, value));
            }
            _ => {}
        }
    }

    /// The struct or variant that `pattern` names, and the fields of `value` taken as that.
    fn unpacked(&mut self, pattern: Node<'_>, value: ExprId) -> (ExprId, ExprId) {
        let constructor = pattern.field("type").map_or(ExprId::UNKNOWN, |it| self.constructor(it));
        (constructor, self.out.operation(Operation::Unpack, &[value, constructor]))
    }

    pub(super) fn constructor(&mut self, path: Node<'_>) -> ExprId {
        match path.field("type") {
            Some(base) => self.constructor(base),
            None => self.path(path, Namespace::Callable),
        }
    }

    fn bind_in_order(&mut self, pattern: Node<'_>, tuple: ExprId) {
        let parts = pattern
            .parts()
            .filter(|it| it.role().is_empty() && (it.is_named() || it.kind() == "_"));
        let mut is_past_rest = false;
        for (index, part) in parts.enumerate() {
            is_past_rest |= part.kind() == "remaining_field_pattern";
            let value = if is_past_rest { ExprId::UNKNOWN } else { self.out.part(tuple, index) };
            self.bind(part, value);
        }
    }
}
