//! Kotlin's calls and lambdas.

use super::control::variables;
use super::types::receiver_type;
use super::{Extractor, name_of};
use crate::facts::{DeclKind, Expr, ExprId, Label, Name, Namespace, RECEIVER_INDEX, SiteKind};
use crate::lang::jvm::vocabulary::Operation;
use crate::lang::jvm::{names, reflection};
use crate::lang::shared::syntax::Node;
use crate::name;

/// What follows a callee.
#[derive(Clone, Copy, Default)]
struct Suffix<'t> {
    types: Option<Node<'t>>,
    /// A type argument that the grammar took for a value.
    only_type: Option<Node<'t>>,
    arguments: Option<Node<'t>>,
    lambda: Option<Node<'t>>,
}

impl Extractor<'_> {
    pub(super) fn call_expression(&mut self, node: Node<'_>) -> ExprId {
        let lambda = node.child("annotated_lambda");
        // The grammar reads `f(x) { }` as a call of the result of `f(x)`.
        let is_split = |inner: &Node<'_>| {
            inner.kind() == "call_expression"
                && !inner.has("annotated_lambda")
                && !node.has("value_arguments")
        };
        let head = node.first().filter(is_split).unwrap_or(node);
        let (types, arguments) = (head.child("type_arguments"), head.child("value_arguments"));
        let suffix = Suffix { types, arguments, lambda, only_type: None };
        head.first().map_or(ExprId::UNKNOWN, |callee| self.call(callee, suffix))
    }

    fn call(&mut self, mut written: Node<'_>, suffix: Suffix<'_>) -> ExprId {
        // The grammar reads `!f(x)` as a call of `!f`.
        while matches!(
            written.kind(),
            "unary_expression" | "annotated_expression" | "labeled_expression"
        ) && let Some(inner) = written.children().last()
        {
            written = inner;
        }
        let (base, name) = match (written.kind(), written.children().nth(1)) {
            ("navigation_expression", Some(name)) => (Some(self.optional(written.first())), name),
            _ => (None, written),
        };
        let called = if name.kind() == "identifier" { name_of(name) } else { Name::EMPTY };
        let local = self.out.local(called);
        let mut callee = match (local.filter(|&it| self.is_invocable(it, base.is_some())), base) {
            _ if called.is_empty() => self.expression(written),
            (Some(local), _) => local,
            (None, Some(base)) => self.out.member(base, called, Namespace::Callable),
            (None, None) => self.bare_callee(name, local),
        };
        callee = self.with_type_arguments(callee, suffix.types);
        if let Some(ty) = suffix.only_type.map(|ty| self.ty(ty)) {
            callee = self.out.apply(callee, &[ty]);
        }

        let first = suffix.arguments.and_then(Node::first).and_then(Node::first);
        if let Some(literal) = first.filter(|it| it.kind() == "string_literal") {
            reflection::note(self.out, name.text(), literal.text(), false);
        }
        let mut arguments = match (base, called.as_str(), suffix.arguments) {
            (None, "require" | "check", Some(list)) => self.assertion(list),
            _ => self.arguments(suffix.arguments),
        };
        if let Some(trailing) = suffix.lambda {
            let own_label = trailing.child("label").map(|it| it.text().trim_end_matches('@'));
            let literal = trailing.child("lambda_literal").unwrap_or(trailing);
            let value = self.lambda(literal, own_label.map_or(called, Name::new));
            arguments.push(self.out.labelled(Label::Trailing, value));
        }
        let call = names::call(self.out, callee, &arguments, name.start());
        let invoke = self.out.operation(Operation::Invoke, &[call]);
        self.out.site(SiteKind::Reference, invoke, name.start());
        call
    }

    /// A callee with no receiver. A `local` of its name may hold a function or have an `invoke`,
    /// which only its type tells, so it is declared where the lookup will meet it.
    fn bare_callee(&mut self, name: Node<'_>, local: Option<ExprId>) -> ExprId {
        let (outside, extent) = (self.out.mark(), name.start()..name.end());
        if let Some(local) = local {
            self.open_receiver(ExprId::UNKNOWN, name.start());
            let variable = self.out.declare(DeclKind::Variable, name_of(name), extent);
            self.out.decl(variable).ty = self.out.type_of(local);
        }
        let callee = self.out.name(name_of(name), Namespace::Callable);
        self.out.leave(outside);
        callee
    }

    /// Whether a local is seen to hold a function, so that it hides the functions of its name.
    fn is_invocable(&self, local: ExprId, has_receiver: bool) -> bool {
        let facts = self.out.facts();
        match facts.expr(local) {
            Expr::Local { value: inner, .. }
            | Expr::Instance(inner)
            | Expr::Parameter { ty: inner, .. } => self.is_invocable(inner, has_receiver),
            Expr::Signature { parameters, .. } => {
                let first = facts.list(parameters).first().map(|&it| facts.expr(it));
                !has_receiver || matches!(first, Some(Expr::Labelled { .. }))
            }
            Expr::Closure { .. } => !has_receiver,
            Expr::Operation { code, .. } => !has_receiver && code.is(Operation::Functions),
            _ => false,
        }
    }

    pub(super) fn arguments(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        list.into_iter().flat_map(Node::children).map(|it| self.argument(it)).collect()
    }

    fn argument(&mut self, node: Node<'_>) -> ExprId {
        let Some(written) = node.children().last().filter(|_| node.kind() == "value_argument")
        else {
            return self.expression(node);
        };
        let is_spread = written.kind() == "spread_expression";
        let value = self.optional(if is_spread { written.first() } else { Some(written) });
        let label = match node.first().filter(|_| node.has("=")) {
            _ if is_spread || node.has("*") => Label::Spread,
            Some(name) => Label::Name(name_of(name)),
            None => return value,
        };
        self.out.labelled(label, value)
    }

    /// The argument of `require` or `check`, which holds from here on.
    fn assertion(&mut self, list: Node<'_>) -> Vec<ExprId> {
        let condition = list.first().and_then(Node::first).filter(|condition| {
            let is_test = condition.kind() == "is_expression" || condition.has("&&");
            is_test && list.children().count() == 1
        });
        let Some(condition) = condition else { return self.arguments(Some(list)) };
        let casts = self.condition(condition);
        self.apply(&casts.if_true);
        vec![self.out.literal(name!("Boolean"))]
    }

    pub(super) fn infix(&mut self, node: Node<'_>) -> ExprId {
        let [left, name, right] = node.children().collect::<Vec<_>>()[..] else {
            return self.block(node);
        };
        let (base, argument) = (self.expression(left), self.expression(right));
        let callee = self.out.member(base, name_of(name), Namespace::Callable);
        self.out.call(callee, &[argument], name.start())
    }

    /// The grammar may read `f<T>(x).g()` and `f<T> { }` as `f < T > …`.
    pub(super) fn call_read_as_comparison(
        &mut self,
        left: Node<'_>,
        operator: Node<'_>,
        right: Node<'_>,
    ) -> Option<ExprId> {
        left.child("<").filter(|_| operator.kind() == ">")?;
        let mut suffix = Suffix { only_type: left.field("right"), ..Suffix::default() };
        let mut head = right;
        loop {
            let first = head.first();
            match head.kind() {
                "lambda_literal" => suffix.lambda = Some(head),
                "parenthesized_expression" => suffix.arguments = Some(head),
                "call_expression" if first?.kind() == "parenthesized_expression" => {
                    (suffix.arguments, suffix.lambda) = (first, head.child("annotated_lambda"));
                }
                _ => {
                    head = first?;
                    continue;
                }
            }
            break;
        }
        // Operators that bind tighter than `<` have taken the callee as their last operand.
        let mut callee = left.first()?;
        while callee.kind() == "binary_expression" {
            self.optional(callee.first());
            callee = callee.children().last()?;
        }
        let call = self.call(callee, suffix);
        self.recorded = Some((head.start()..head.end(), call));
        Some(self.expression(right))
    }

    /// `label` is what follows `this@` for its receiver.
    pub(super) fn lambda(&mut self, node: Node<'_>, label: Name) -> ExprId {
        let (closure, outside) = (self.out.open_closure(), self.out.mark());
        let receiver = self.out.closure_parameter(closure, RECEIVER_INDEX as usize);
        self.open_receiver(receiver, node.start());
        let this = self.out.instance(receiver);
        let ways = [this, self.out.local(name!("this")).unwrap_or_default()];
        let innermost = self.out.either(&ways);
        self.bind_this(label, this, innermost);

        let mut parameters = Vec::new();
        for variable in node.child("lambda_parameters").into_iter().flat_map(variables) {
            let given = self.out.closure_parameter(closure, parameters.len());
            let given = self.out.instance(given);
            self.bind(variable, given);
            parameters.push(self.annotated_type(variable));
        }
        if !node.has("->") {
            let given = self.out.closure_parameter(closure, 0);
            let mut it = self.out.instance(given);
            if let Some(outer) = self.out.local(name!("it")) {
                it = self.out.operation(Operation::It, &[closure, it, outer]);
            }
            self.out.bind(name!("it"), it);
        }
        let statements = node.children().filter(|child| child.kind() != "lambda_parameters");
        let value = self.sequence(statements);
        let result = self.out.type_of(value);
        self.out.close_closure(closure, &parameters, result);
        self.out.leave(outside);
        closure
    }

    pub(super) fn anonymous_function(&mut self, node: Node<'_>) -> ExprId {
        let closure = self.out.open_closure();
        let scope = self.out.declare(DeclKind::Block, Name::EMPTY, node.start()..node.end());
        let outside = self.out.enter(scope);
        let receiver = receiver_type(node, "function_value_parameters");
        let parameters = self.parameters(scope, receiver, node.child("function_value_parameters"));
        let written = self.annotated_type(node);
        let result = self.body(node.child("function_body"), written);
        self.out.close_closure(closure, &parameters[usize::from(receiver.is_some())..], result);
        self.out.leave(outside);
        closure
    }
}
