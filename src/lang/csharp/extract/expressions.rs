//! Expressions, and the names and members among them.

use std::mem;

use super::types::simple_name;
use super::{Extractor, identifier, operands};
use crate::facts::{Expr, ExprId, Label, Namespace, SiteKind};
use crate::lang::csharp::vocabulary::{Form, Operation};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn operand(&mut self, node: Node<'_>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |it| self.expression(it))
    }

    /// An expression of which no type is asked.
    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        self.expression_for(node, ExprId::UNKNOWN)
    }

    /// An expression that is handed on as the type `expected`, and so may name a method.
    pub(super) fn value(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let value = self.expression_for(node, expected);
        if is_name(node) && self.is_looked_up(value) {
            let method = self.out.operation(Operation::MethodGroup, &[value, expected]);
            self.out.site(SiteKind::Reference, method, simple_name(node).start());
        }
        value
    }

    /// Like [`Self::value`], with the user-defined conversion that it may go through.
    pub(super) fn converted(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let value = self.value(node, expected);
        if value.is_known() && expected.is_known() {
            let conversion = self.out.operation(Operation::ImplicitConversion, &[value, expected]);
            self.out.site(SiteKind::Implicit, conversion, node.start());
        }
        value
    }

    fn expression_for(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        match node.kind() {
            _ if is_name(node) => {
                let named = self.named(node, Namespace::Value);
                self.run_getter(named, simple_name(node).start());
                named
            }
            "invocation_expression" => self.invocation(node),
            "this" => {
                let own = self.own_type();
                self.out.instance(own)
            }
            "base" => {
                let own = self.own_type();
                let past_own = self.out.labelled(Label::Super, own);
                self.out.instance(past_own)
            }
            "object_creation_expression" | "implicit_object_creation_expression" => {
                self.creation(node, expected)
            }
            "lambda_expression" | "anonymous_method_expression" => self.lambda(node, expected),
            "assignment_expression" => self.assignment(node),
            "binary_expression" => self.binary(node, expected),
            "prefix_unary_expression" | "postfix_unary_expression" => self.unary(node, expected),
            "parenthesized_expression" | "checked_expression" | "ref_expression" => {
                self.inner(node, expected)
            }
            "element_binding_expression" if !self.conditional_receiver.is_known() => {
                self.collection(node, expected)
            }
            "element_access_expression" | "element_binding_expression" => {
                let (base, arguments) = self.subscript(node);
                self.indexed(base, arguments, node.start())
            }
            "conditional_access_expression" => {
                let receiver = self.operand(node, "condition");
                self.conditional_receiver = self.out.operation(Operation::NotNull, &[receiver]);
                let value = self.inner(node, ExprId::UNKNOWN);
                self.out.operation(Operation::Lifted, &[value])
            }
            "conditional_expression" => {
                self.operand(node, "condition");
                let arms =
                    Vec::from_iter(operands(node).skip(1).map(|it| self.value(it, expected)));
                self.common(&arms)
            }
            "switch_expression" => self.switch_expression(node, expected),
            "cast_expression" => self.cast(node.field("type"), node.field("value")),
            "as_expression" => {
                let (value, ty) = (self.operand(node, "left"), self.field_type(node, "right"));
                self.out.cast(ty, value)
            }
            "is_expression" | "is_pattern_expression" => {
                let subject =
                    operands(node).next().map_or(ExprId::UNKNOWN, |it| self.expression(it));
                self.field_type(node, "right");
                node.fields("pattern").for_each(|it| self.pattern(it, subject));
                self.out.literal(name!("Boolean"))
            }
            "await_expression" => {
                let task = self.inner(node, ExprId::UNKNOWN);
                self.out.operation(Operation::Await, &[task])
            }
            "with_expression" => self.with(node),
            "query_expression" => self.query(node),
            "tuple_expression" | "anonymous_object_creation_expression" => self.tuple(node),
            "array_creation_expression" | "stackalloc_expression" => self.array(node),
            "implicit_array_creation_expression" | "implicit_stackalloc_expression" => {
                self.implicit_array(node)
            }
            "collection_expression" | "initializer_expression" => self.collection(node, expected),
            "declaration_expression" => {
                self.deconstruct(node, ExprId::UNKNOWN);
                ExprId::UNKNOWN
            }
            "default_expression" => match node.field("type").map(|it| self.ty(it)) {
                Some(ty) => self.out.instance(ty),
                None => self.out.labelled(Form::TargetTyped, ExprId::UNKNOWN),
            },
            "typeof_expression" | "sizeof_expression" => {
                self.field_type(node, "type");
                self.out.literal(if node.has("typeof") { name!("Type") } else { name!("Int32") })
            }
            "range_expression" => {
                self.statements(node);
                self.out.literal(name!("Range"))
            }
            "predefined_type" | "qualified_name" | "alias_qualified_name" => self.ty(node),
            _ => self.literal(node).unwrap_or_else(|| {
                self.statements(node);
                ExprId::UNKNOWN
            }),
        }
    }

    /// The value of the last operand of `node`.
    pub(super) fn inner(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        operands(node).last().map_or(ExprId::UNKNOWN, |it| self.expression_for(it, expected))
    }

    /// What a node for which [`is_name`] holds stands for. It is not read yet.
    pub(super) fn named(&mut self, node: Node<'_>, namespace: Namespace) -> ExprId {
        let (named, name) = self.without_type_arguments(node, namespace);
        let arguments = self.type_arguments(name);
        if arguments.is_empty() {
            self.out.used(named, name.start())
        } else {
            self.out.apply(named, &arguments)
        }
    }

    /// With the node of its last name.
    fn without_type_arguments<'t>(
        &mut self,
        node: Node<'t>,
        namespace: Namespace,
    ) -> (ExprId, Node<'t>) {
        let written = node.field("name").unwrap_or(node);
        let name = identifier(simple_name(written));
        let base = match node.field("expression") {
            _ if node.kind() == "member_binding_expression" => {
                mem::take(&mut self.conditional_receiver)
            }
            Some(base)
                if is_name(base) && base.field("name").unwrap_or(base).kind() == "generic_name" =>
            {
                let (named, name) = self.without_type_arguments(base, Namespace::Type);
                self.constructed(named, name)
            }
            Some(base) => self.expression(base),
            None => {
                let local = self.out.local(name).filter(|_| written.kind() == "identifier");
                let known = local.or_else(|| self.type_parameter(name));
                return (known.unwrap_or_else(|| self.name(name, namespace)), written);
            }
        };
        (self.member(base, name, namespace), written)
    }

    /// Whether `value` is a name that is no local.
    pub(super) fn is_looked_up(&self, value: ExprId) -> bool {
        matches!(
            self.out.facts().expr(value),
            Expr::Name { .. } | Expr::Member { .. } | Expr::Apply { .. }
        )
    }

    /// Notes that `named` is read, in case it is a property.
    pub(super) fn run_getter(&mut self, named: ExprId, at: usize) {
        if self.is_looked_up(named) {
            let getter = self.out.operation(Operation::Getter, &[named]);
            self.out.site(SiteKind::Implicit, getter, at);
        }
    }

    /// A value that is one of `values`.
    pub(super) fn common(&mut self, values: &[ExprId]) -> ExprId {
        match values {
            [] => ExprId::UNKNOWN,
            [only] => *only,
            _ => self.out.operation(Operation::Common, values),
        }
    }

    fn cast(&mut self, ty: Option<Node<'_>>, node: Option<Node<'_>>) -> ExprId {
        let Some((written, node)) = ty.zip(node) else { return ExprId::UNKNOWN };
        let ty = self.ty(written);
        let value = self.value(node, ty);
        let conversion = self.out.operation(Operation::ExplicitConversion, &[value, ty]);
        self.out.site(SiteKind::Implicit, conversion, written.start());
        self.out.cast(ty, value)
    }
}

pub(super) fn is_name(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "identifier" | "generic_name" | "member_access_expression" | "member_binding_expression"
    )
}
