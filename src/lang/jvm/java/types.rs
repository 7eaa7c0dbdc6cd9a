//! Java's written types.

use super::Extractor;
use crate::facts::{DeclId, Expr, ExprId, Namespace};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn field_type(&mut self, node: Node<'_>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |ty| self.ty(ty))
    }

    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "type_identifier" if node.text() == "var" => ExprId::UNKNOWN,
            "type_identifier" | "identifier" => {
                let ty = self.types.name(self.out, node.name());
                self.out.used(ty, node.start())
            }
            "integral_type" | "floating_point_type" | "boolean_type" | "void_type" => {
                self.out.builtin(node.name(), &[])
            }
            "scoped_type_identifier" => {
                let base = node.first().map_or(ExprId::UNKNOWN, |base| self.ty(base));
                let ty =
                    self.types.member(self.out, base, simple_name(node).name(), Namespace::Type);
                self.out.used(ty, simple_name(node).start())
            }
            "generic_type" => {
                let base = node.first().map_or(ExprId::UNKNOWN, |base| self.ty(base));
                self.with_type_arguments(base, node.child("type_arguments"))
            }
            "array_type" => {
                let element = self.field_type(node, "element");
                self.with_dimensions(element, node)
            }
            "annotated_type" | "superclass" => {
                node.children().last().map_or(ExprId::UNKNOWN, |inner| self.ty(inner))
            }
            "wildcard" => match node.children().last().filter(|it| !is_annotation(*it)) {
                Some(bound) => self.ty(bound),
                None => self.out.builtin(name!("Object"), &[]),
            },
            _ => ExprId::UNKNOWN,
        }
    }

    pub(super) fn with_type_arguments(&mut self, base: ExprId, list: Option<Node<'_>>) -> ExprId {
        let written = list.into_iter().flat_map(Node::children);
        let arguments: Vec<ExprId> = written.map(|argument| self.ty(argument)).collect();
        if arguments.is_empty() { base } else { self.out.apply(base, &arguments) }
    }

    /// `element` inside an array for each pair of brackets that `node` has.
    pub(super) fn with_dimensions(&mut self, element: ExprId, node: Node<'_>) -> ExprId {
        (0..dimensions(node)).fold(element, |inner, _| self.out.add(Expr::Array(inner)))
    }

    pub(super) fn type_parameters(&mut self, owner: DeclId, node: Node<'_>) {
        // A bound may name a later parameter.
        let declared = node.inside("type_parameters").filter_map(|parameter| {
            let generic = self.types.declare(self.out, owner, parameter.child("type_identifier")?);
            Some((generic, parameter.child("type_bound")?))
        });
        for (generic, bounds) in declared.collect::<Vec<_>>() {
            let telling = bounds.children().filter(|it| simple_name(*it).text() != "Object");
            let bounds: Vec<ExprId> = telling.map(|bound| self.ty(bound)).collect();
            self.out.add_bases(generic, &bounds);
        }
    }
}

/// The most that the JVM allows.
const MAX_DIMENSIONS: usize = 255;

fn dimensions(node: Node<'_>) -> usize {
    let brackets = node.fields("dimensions").flat_map(Node::parts);
    brackets.filter(|part| part.kind() == "[").take(MAX_DIMENSIONS).count()
}

pub(super) fn is_annotation(node: Node<'_>) -> bool {
    node.kind().ends_with("annotation")
}

/// `Entry` in `Map.Entry<K, V>`.
pub(super) fn simple_name(ty: Node<'_>) -> Node<'_> {
    let inner = match ty.kind() {
        "generic_type" | "array_type" => ty.first(),
        "scoped_type_identifier" | "scoped_identifier" | "annotated_type" => ty.children().last(),
        _ => None,
    };
    inner.map_or(ty, simple_name)
}

/// Adds a parameter's type to `label`, as the JVM knows it: `Entry[]`.
pub(super) fn push_erased(label: &mut String, ty: Node<'_>, declarator: Node<'_>) {
    label.push_str(simple_name(ty).text());
    label.extend(std::iter::repeat_n("[]", dimensions(ty) + dimensions(declarator)));
}
