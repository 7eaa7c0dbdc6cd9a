//! Kotlin's written types.

use super::{Extractor, name_of};
use crate::facts::{DeclId, Expr, ExprId, Label, Namespace};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    /// The type after the colon in `node`.
    pub(super) fn annotated_type(&mut self, node: Node<'_>) -> ExprId {
        after(node, ":").map_or(ExprId::UNKNOWN, |ty| self.ty(ty))
    }

    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            // A function that never returns must not give its type to the `if` around it.
            "user_type" if node.text() == "Nothing" => ExprId::UNKNOWN,
            "user_type" => self.path(node),
            "type_identifier" => {
                let ty = self.types.name(self.out, name_of(node));
                self.out.used(ty, node.start())
            }
            "function_type" => self.function_type(node),
            "type_projection" if node.has("*") => self.out.builtin(name!("Object"), &[]),
            "nullable_type" | "not_nullable_type" | "parenthesized_type" | "receiver_type"
            | "type_projection" => {
                node.children().find(|it| is_type(*it)).map_or(ExprId::UNKNOWN, |it| self.ty(it))
            }
            "parameter" => self.annotated_type(node),
            _ => ExprId::UNKNOWN,
        }
    }

    fn path(&mut self, node: Node<'_>) -> ExprId {
        let mut ty = ExprId::UNKNOWN;
        for part in node.children() {
            ty = match part.kind() {
                "type_arguments" => self.with_type_arguments(ty, Some(part)),
                "type_identifier" if ty.is_known() => {
                    let nested = self.types.member(self.out, ty, name_of(part), Namespace::Type);
                    self.out.used(nested, part.start())
                }
                _ => self.ty(part),
            };
        }
        ty
    }

    pub(super) fn with_type_arguments(&mut self, base: ExprId, list: Option<Node<'_>>) -> ExprId {
        let written = list.into_iter().flat_map(Node::children);
        let arguments: Vec<ExprId> = written.map(|argument| self.ty(argument)).collect();
        match (self.out.facts().expr(base), &arguments[..]) {
            (_, []) => base,
            (Expr::Name { name, namespace: Namespace::Type, .. }, &[element])
                if name == name!("Array") =>
            {
                self.out.add(Expr::Array(element))
            }
            _ => self.out.apply(base, &arguments),
        }
    }

    fn function_type(&mut self, node: Node<'_>) -> ExprId {
        let receiver = node.field("receiver").map(|receiver| {
            let value = self.ty(receiver);
            self.out.labelled(Label::Receiver, value)
        });
        let written = node.child("function_type_parameters").into_iter().flat_map(Node::children);
        let parameters: Vec<ExprId> =
            receiver.into_iter().chain(written.map(|it| self.ty(it))).collect();
        let result = after(node, "->").map_or(ExprId::UNKNOWN, |result| self.ty(result));
        self.out.signature(&parameters, result)
    }

    pub(super) fn type_parameters(&mut self, owner: DeclId, node: Node<'_>) {
        let inside = |kind| node.child(kind).into_iter().flat_map(Node::children);
        // A bound may name a later parameter.
        let declared = inside("type_parameters").filter_map(|parameter| {
            let name = parameter.child("type_identifier")?;
            Some((self.types.declare(self.out, owner, name), parameter))
        });
        let inline: Vec<(DeclId, Node<'_>)> = declared.collect();
        let in_where_clause = inside("type_constraints").filter_map(|constraint| {
            Some((
                self.out.generic(owner, constraint.child("type_identifier")?.name())?,
                constraint,
            ))
        });
        for (generic, node) in inline.into_iter().chain(in_where_clause).collect::<Vec<_>>() {
            if let Some(bound) = after(node, ":").filter(|it| erased(*it) != "Any") {
                let bound = self.ty(bound);
                self.out.add_bases(generic, &[bound]);
            }
        }
    }
}

pub(super) fn is_type(node: Node<'_>) -> bool {
    node.kind().ends_with("_type")
}

/// The named child that follows the token `token`.
pub(super) fn after<'t>(node: Node<'t>, token: &str) -> Option<Node<'t>> {
    let mut rest = node.parts().skip_while(|part| part.kind() != token).skip(1);
    rest.find(|part| part.is_named() && part.kind() != "type_modifiers")
}

/// `Entry` in `Map.Entry<K, V>?`.
pub(super) fn simple_name(ty: Node<'_>) -> Node<'_> {
    let inner = match ty.kind() {
        "user_type" => ty.children().filter(|part| part.kind() == "type_identifier").last(),
        "nullable_type" | "parenthesized_type" | "receiver_type" => {
            ty.children().find(|it| is_type(*it))
        }
        _ => None,
    };
    inner.map_or(ty, simple_name)
}

/// A type as it tells overloads apart.
pub(super) fn erased(ty: Node<'_>) -> &str {
    Some(simple_name(ty)).filter(|it| it.kind() == "type_identifier").map_or("Function", Node::text)
}
