//! Calls, constructions and subscripts, with their arguments.

use std::mem;

use super::expressions::is_name;
use super::types::simple_name;
use super::{Extractor, identifier, operands};
use crate::facts::{Access, Expr, ExprId, Label, Namespace, SiteKind};
use crate::lang::conventions::{CSHARP, Place, Role};
use crate::lang::csharp::vocabulary::{Form, Operation};
use crate::lang::shared::syntax::Node;
use crate::name;

impl Extractor<'_> {
    pub(super) fn invocation(&mut self, node: Node<'_>) -> ExprId {
        // In a pattern, the grammar leaves its parts without roles.
        let Some(function) = operands(node).next() else { return ExprId::UNKNOWN };
        let arguments = node.child("argument_list");
        if function.text() == "nameof" {
            return self.nameof(arguments.and_then(Node::first).and_then(Node::first));
        }
        let callee = match is_name(function) {
            true => self.named(function, Namespace::Callable),
            false => self.expression(function),
        };
        let name = simple_name(function);
        let named_type = arguments.and_then(last_typeof);
        if let Some(class) =
            named_type.filter(|_| CSHARP.has(Place::Call, Role::Constructs, name.text()))
        {
            let ty = self.ty(class);
            let constructors = self.out.operation(Operation::Constructors, &[ty]);
            self.out.site(SiteKind::Implicit, constructors, class.start());
        }
        self.call(callee, arguments, SiteKind::Call, name.start())
    }

    /// It runs nothing, not even a getter.
    fn nameof(&mut self, named: Option<Node<'_>>) -> ExprId {
        if let Some(named) = named.filter(|it| is_name(*it) && self.out.records_uses()) {
            self.named(named, Namespace::Value);
        }
        let string = self.out.builtin(name!("String"), &[]);
        self.out.text(string, named.map_or("", |it| simple_name(it).text()))
    }

    pub(super) fn call(
        &mut self,
        callee: ExprId,
        list: Option<Node<'_>>,
        kind: SiteKind,
        at: usize,
    ) -> ExprId {
        let call = self.out.result_of(callee, &[]);
        let arguments = self.arguments(call, list);
        self.out.give_arguments(call, &arguments);
        self.out.site(kind, call, at);
        call
    }

    /// The call comes first, so that a lambda, a `new()` or an `out var` can ask it for a type.
    pub(super) fn arguments(&mut self, call: ExprId, list: Option<Node<'_>>) -> Vec<ExprId> {
        let all = (0..).zip(list.into_iter().flat_map(Node::children)).map(|(index, argument)| {
            let asked = self.out.add(Expr::Argument { call, index });
            let value = match operands(argument).last() {
                Some(node) if argument.has("out") || argument.has("ref") => {
                    let variable = self.by_reference(node, asked, argument.has("out"));
                    self.out.labelled(Form::ByReference, variable)
                }
                Some(node) => self.value(node, asked),
                None => ExprId::UNKNOWN,
            };
            argument
                .field("name")
                .map_or(value, |name| self.out.labelled(Label::Name(identifier(name)), value))
        });
        all.collect()
    }

    fn by_reference(&mut self, node: Node<'_>, asked: ExprId, is_out: bool) -> ExprId {
        if let Some(name) = node.field("name").filter(|_| node.kind() == "declaration_expression") {
            let written = self.field_type(node, "type");
            let inferred = self.out.operation(Operation::Declared, &[asked]);
            self.bind(name, written.or(inferred), ExprId::UNKNOWN);
            return self.out.instance(written);
        }
        if node.text() == "_" {
            return ExprId::UNKNOWN;
        }
        let variable = self.expression(node);
        self.out.mark_name(variable, if is_out { Access::Write } else { Access::Address });
        variable
    }

    /// `new T(…) { … }`, or `new(…) { … }` where the type `expected` is asked for.
    pub(super) fn creation(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let written = node.field("type");
        let ty = match written {
            Some(written) => self.ty(written),
            None => self.out.operation(Operation::Target, &[expected]),
        };
        let at = written.map_or(node, simple_name).start();
        let object = self.call(ty, node.child("argument_list"), SiteKind::Call, at);
        let instance = self.out.instance(ty);
        let items = node.child("initializer_expression").map(|it| self.initialiser(instance, it));
        let has_functions = items.iter().flatten().any(|&it| self.out.facts().names_function(it));
        match (written, items) {
            (_, Some(items)) if has_functions => {
                let collection = self.out.collection(ty, &items);
                if written.is_some() {
                    collection
                } else {
                    self.out.operation(Operation::Untyped, &[collection])
                }
            }
            (Some(_), _) => object,
            (None, _) => self.out.labelled(Form::TargetTyped, ExprId::UNKNOWN),
        }
    }

    /// What is indexed, and the list of its indices.
    pub(super) fn subscript<'t>(&mut self, node: Node<'t>) -> (ExprId, Option<Node<'t>>) {
        match node.kind() {
            "element_binding_expression" => (mem::take(&mut self.conditional_receiver), Some(node)),
            _ => (self.operand(node, "expression"), node.field("subscript")),
        }
    }

    pub(super) fn indexed(&mut self, base: ExprId, indices: Option<Node<'_>>, at: usize) -> ExprId {
        let getters = self.out.operation(Operation::IndexGetters, &[base]);
        let call = self.call(getters, indices, SiteKind::Implicit, indices.map_or(at, Node::start));
        self.out.operation(Operation::Indexed, &[base, call])
    }
}

/// `Store` in `AddScoped(typeof(IStore), typeof(Store))`.
fn last_typeof(arguments: Node<'_>) -> Option<Node<'_>> {
    arguments.children().filter_map(|it| it.child("typeof_expression")).last()?.field("type")
}
