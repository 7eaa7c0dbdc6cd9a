//! Kotlin's calls and lambdas.

use super::control::variables;
use super::{Extractor, name_of};
use crate::facts::{
    DeclId, DeclKind, Expr, ExprId, Label, Name, Namespace, RECEIVER_INDEX, SiteKind,
};
use crate::lang::jvm::vocabulary::Operation;
use crate::lang::jvm::{names, reflection};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn call_expression(&mut self, node: Node<'_>) -> ExprId {
        let (Some(written), Some(suffix)) = (node.first(), node.child("call_suffix")) else {
            return self.block(node);
        };
        let trailing = suffix.child("annotated_lambda");
        // The grammar may read `f(x) { }` as a call of the result of `f(x)`.
        let is_split =
            |inner: &Node<'_>| !inner.has("annotated_lambda") && !suffix.has("value_arguments");
        match written.first().zip(written.child("call_suffix").filter(is_split)) {
            Some((written, suffix)) => self.call(written, suffix, trailing),
            None => self.call(written, suffix, trailing),
        }
    }

    fn call(&mut self, written: Node<'_>, suffix: Node<'_>, trailing: Option<Node<'_>>) -> ExprId {
        let member =
            written.child("navigation_suffix").and_then(|it| it.child("simple_identifier"));
        let (base, name) =
            (member.map(|_| self.optional(written.first())), member.unwrap_or(written));
        let called = if name.kind() == "simple_identifier" { name_of(name) } else { Name::EMPTY };
        let local = self.out.local(called);
        let mut callee = match (local.filter(|&it| self.is_invocable(it, base.is_some())), base) {
            _ if called.is_empty() => self.expression(written),
            (Some(local), _) => local,
            (None, Some(base)) => self.out.member(base, called, Namespace::Callable),
            (None, None) => self.bare_callee(name, local),
        };
        if !called.is_empty() {
            self.out.used(callee, name.start());
        }
        callee = self.with_type_arguments(callee, suffix.child("type_arguments"));

        let list = suffix.child("value_arguments");
        let first = list.and_then(Node::first).and_then(Node::first);
        if let Some(literal) = first.filter(|it| it.kind() == "string_literal") {
            reflection::note(self.out, name.text(), literal.text(), false);
        }
        let mut arguments = match (base, called.as_str(), list) {
            (None, "require" | "check", Some(list)) => self.assertion(list),
            _ => self.arguments(list),
        };
        if let Some(trailing) = trailing {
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
            | Expr::Cast { ty: inner, .. }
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
        let label = match node.child("simple_identifier").filter(|_| node.has("=")) {
            _ if is_spread || node.has("*") => Label::Spread,
            Some(name) => Label::Name(name_of(name)),
            None => return value,
        };
        self.out.labelled(label, value)
    }

    /// The argument of `require` or `check`, which holds from here on.
    fn assertion(&mut self, list: Node<'_>) -> Vec<ExprId> {
        let condition = list.first().and_then(Node::first).filter(|condition| {
            let is_test = condition.has("is") || condition.has("&&");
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

    /// `label` is what follows `this@` for its receiver.
    pub(super) fn lambda(&mut self, node: Node<'_>, label: Name) -> ExprId {
        let (closure, outside) = (self.out.open_closure(), self.out.mark());
        self.out.place_closure(closure, node.start()..node.end(), None);
        let receiver = self.lambda_receiver(closure);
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
        let value = self.sequence(node.children().filter(|it| it.kind() != "lambda_parameters"));
        let result = self.out.type_of(value);
        self.out.close_closure(closure, &parameters, result);
        self.out.leave(outside);
        closure
    }

    /// The type of a lambda's receiver. In a build script, one for an `Action<T>` has a `T`.
    fn lambda_receiver(&mut self, closure: ExprId) -> ExprId {
        let declared = self.out.closure_parameter(closure, RECEIVER_INDEX as usize);
        if !self.out.facts().decl(DeclId::FILE).ty.is_known() {
            return declared;
        }
        let ways = [
            self.out.instance(declared),
            self.out.operation(Operation::ActionReceiver, &[closure]),
        ];
        let receiver = self.out.either(&ways);
        self.out.type_of(receiver)
    }

    pub(super) fn anonymous_function(&mut self, node: Node<'_>) -> ExprId {
        let closure = self.out.open_closure();
        self.out.place_closure(closure, node.start()..node.end(), None);
        let scope = self.out.declare(DeclKind::Block, Name::EMPTY, node.start()..node.end());
        let outside = self.out.enter(scope);
        let receiver = node.children().filter(|it| it.kind() == "type_identifier").last();
        let parameters = self.parameters(scope, receiver, node.child("function_value_parameters"));
        let written = self.annotated_type(node);
        let result = self.body(node.child("function_body"), written);
        self.out.close_closure(closure, &parameters[usize::from(receiver.is_some())..], result);
        self.out.leave(outside);
        closure
    }
}
