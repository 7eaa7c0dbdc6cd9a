//! Numbers, strings, tuples, arrays and collections.

use super::expressions::is_name;
use super::types::simple_name;
use super::{Extractor, identifier, operands};
use crate::facts::{Expr, ExprId, Label};
use crate::lang::csharp::vocabulary::{Form, Operation};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn literal(&mut self, node: Node<'_>) -> Option<ExprId> {
        Some(match node.kind() {
            "null_literal" => self.out.labelled(Form::Null, ExprId::UNKNOWN),
            "boolean_literal" => self.out.literal(name!("Boolean")),
            "character_literal" => self.out.literal(name!("Char")),
            "integer_literal" => self.integer(node.text()),
            "real_literal" => {
                self.out.literal(match node.text().bytes().last()?.to_ascii_lowercase() {
                    b'f' => name!("Single"),
                    b'm' => name!("Decimal"),
                    _ => name!("Double"),
                })
            }
            "string_literal" | "verbatim_string_literal" | "raw_string_literal" => {
                let is_utf8 = node.text().ends_with('8');
                let ty =
                    self.out.builtin(if is_utf8 { name!("Byte") } else { name!("String") }, &[]);
                if is_utf8 {
                    let bytes = self.out.add(Expr::Array(ty));
                    return Some(self.out.instance(bytes));
                }
                self.out.text(ty, node.text().trim_start_matches('@').trim_matches('"'))
            }
            "interpolated_string_expression" => self.interpolated(node),
            _ => return None,
        })
    }

    fn integer(&mut self, text: &str) -> ExprId {
        let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
        let (is_unsigned, is_long) = (text.contains(['u', 'U']), text.contains(['l', 'L']));
        let digits = digits.replace('_', "");
        let value = match digits.split_at_checked(2) {
            Some(("0x" | "0X", rest)) => u64::from_str_radix(rest, 16),
            Some(("0b" | "0B", rest)) => u64::from_str_radix(rest, 2),
            _ => digits.parse(),
        };
        let form = match value.unwrap_or(u64::MAX) {
            value if is_unsigned || is_long || i32::try_from(value).is_err() => {
                return self.out.literal(match value {
                    _ if !is_long && u32::try_from(value).is_ok() => name!("UInt32"),
                    _ if !is_unsigned && i64::try_from(value).is_ok() => name!("Int64"),
                    _ => name!("UInt64"),
                });
            }
            0 => Form::Zero,
            1..=255 => Form::Small,
            _ => Form::Constant,
        };
        let int = self.out.literal(name!("Int32"));
        self.out.labelled(form, int)
    }

    fn interpolated(&mut self, node: Node<'_>) -> ExprId {
        let string = self.out.builtin(name!("String"), &[]);
        let parts = Vec::from_iter(node.children().filter_map(|part| match part.kind() {
            "string_content" => Some(self.out.text(string, part.text())),
            "interpolation" => operands(part).nth(1).map(|it| self.expression(it)),
            _ => None,
        }));
        self.out.concatenation(string, &parts)
    }

    /// `(a, b: 1)` or `new { a, B = 1 }`. A part that is a name keeps it.
    pub(super) fn tuple(&mut self, node: Node<'_>) -> ExprId {
        let (mut parts, mut name) = (Vec::new(), None);
        for part in operands(node) {
            if node.file_text()[part.end()..].trim_start().starts_with('=') {
                name = Some(part);
                continue;
            }
            let is_argument = part.kind() == "argument";
            let source = operands(part).last().filter(|_| is_argument).unwrap_or(part);
            let written = name.take().or(part.field("name").filter(|_| is_argument));
            let value = self.value(source, ExprId::UNKNOWN);
            parts.push(match written.or(is_name(source).then(|| simple_name(source))) {
                Some(name) => self.out.labelled(Label::Name(identifier(name)), value),
                None => value,
            });
        }
        self.out.operation(Operation::Tuple, &parts)
    }

    /// `new T[size] { … }`.
    pub(super) fn array(&mut self, node: Node<'_>) -> ExprId {
        let ty = self.field_type(node, "type");
        for array in std::iter::successors(node.field("type"), |it| it.field("type")) {
            array.fields("rank").for_each(|sizes| self.statements(sizes));
        }
        let items = node.child("initializer_expression").map(|it| self.elements(it, ty));
        self.out.collection(ty, &items.unwrap_or_default())
    }

    /// `new[] { … }`.
    pub(super) fn implicit_array(&mut self, node: Node<'_>) -> ExprId {
        let items =
            node.child("initializer_expression").map(|it| self.elements(it, ExprId::UNKNOWN));
        let items = items.unwrap_or_default();
        let element = self.common(&items);
        let element = self.out.type_of(element);
        let ty = self.out.add(Expr::Array(element));
        self.out.collection(ty, &items)
    }

    /// `[a, .. b]`, or the bare braces that fill an array. Its type is the one that is `expected`.
    pub(super) fn collection(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let items = self.elements(node, expected);
        let items = self.out.gather(Expr::Tuple, &items);
        let items = self.out.operation(Operation::Untyped, &[items]);
        self.out.labelled(Form::Collection, items)
    }

    /// The elements of a collection of the type `ty`.
    fn elements(&mut self, node: Node<'_>, ty: ExprId) -> Vec<ExprId> {
        let collection = self.out.instance(ty);
        let element = self.out.operation(Operation::Iterated, &[collection]);
        let expected = self.out.type_of(element);
        let is_wrapper = |it: Node<'_>| {
            matches!(it.kind(), "collection_element" | "expression_element" | "argument")
        };
        let items = operands(node).map(|mut item| {
            while let Some(inner) = operands(item).last().filter(|_| is_wrapper(item)) {
                item = inner;
            }
            if item.kind() != "spread_element" {
                return self.value(item, expected);
            }
            let spread = self.inner(item, ExprId::UNKNOWN);
            self.out.operation(Operation::Iterated, &[spread])
        });
        items.collect()
    }
}
