//! Functions, closures and their parameters, and the variables and fields that hold them.

use std::ops::Range;

use super::expressions::{last_name, unwrapped};
use super::jsdoc::Tag;
use super::vocabulary::Operation;
use super::{Body, Extractor};
use crate::facts::{
    DeclId, DeclKind, Expr, ExprId, Flags, Label, Name, Namespace, Passing, RECEIVER_INDEX,
};
use crate::lang::conventions::{JAVASCRIPT, Place, Role};
use crate::lang::shared::narrowing::any_of;
use crate::lang::shared::syntax::Node;
use crate::name;
use crate::text::on_one_line;

impl Extractor<'_> {
    /// Declares the function `node` under `name`, which is written at `at`. `expected` is the type
    /// that its context gives it.
    pub(super) fn function(
        &mut self,
        name: Name,
        at: Node<'_>,
        node: Node<'_>,
        flags: Flags,
        expected: ExprId,
    ) -> DeclId {
        let id = self.declare(DeclKind::Function, name, at.start()..node.end());
        self.out.decl(id).flags = flags;
        if node.field("body").is_none() {
            self.out.decl(id).flags |= Flags::FORWARD;
            self.out.decl(id).label = overload_label(node);
        }
        let mut context = ExprId::UNKNOWN;
        if expected.is_known() {
            context = self.out.open_closure();
            self.out.expect(context, expected);
        }
        let outside = self.out.enter(id);
        let (parameters, result) = self.signature_and_body(node, context);
        self.out.decl(id).ty = self.out.signature(&parameters, result);
        self.out.leave(outside);
        id
    }

    /// No bare name means a member, so unlike other declarations, one hides no local:
    /// `{ user: user, id: user.id() }`.
    fn declare(&mut self, kind: DeclKind, name: Name, extent: Range<usize>) -> DeclId {
        let is_member = self.out.facts().decl(self.out.scope()).kind == DeclKind::Type;
        let id = self.out.declare(kind, if is_member { Name::EMPTY } else { name }, extent);
        self.out.decl(id).name = name;
        id
    }

    /// A function that is written as an expression. If it has a name, it is a function of the graph.
    pub(super) fn closure(&mut self, node: Node<'_>) -> ExprId {
        let closure = self.out.open_closure();
        let (outside, named) = match node.field("name") {
            Some(name) => {
                let outside = self.enter_block(node);
                let id =
                    self.out.declare(DeclKind::Function, name.name(), name.start()..node.end());
                self.refer_to(id, name);
                let _ = self.out.enter(id);
                (outside, Some(id))
            }
            None if node.field("type_parameters").is_some() => (self.enter_block(node), None),
            None => (self.out.mark(), None),
        };
        self.out.place_closure(closure, node.start()..node.end(), named);
        let outer = (self.body.this, self.body.class);
        if node.kind() != "arrow_function" {
            let receiver = self.out.closure_parameter(closure, RECEIVER_INDEX as usize);
            (self.body.this, self.body.class) = (self.out.instance(receiver), None);
        }
        let (parameters, result) = self.signature_and_body(node, closure);
        (self.body.this, self.body.class) = outer;
        self.out.close_closure(closure, &parameters, result);
        if let Some(id) = named {
            self.out.decl(id).ty = self.out.signature(&parameters, result);
        }
        self.out.leave(outside);
        closure
    }

    pub(super) fn signature_and_body(
        &mut self,
        node: Node<'_>,
        context: ExprId,
    ) -> (Vec<ExprId>, ExprId) {
        let Body { this, class, .. } = self.body;
        let outer_body = std::mem::replace(&mut self.body, Body { this, class, ..Body::default() });
        self.type_parameters(node);
        let (tags, mut parameters) = (self.tags_of(node), Vec::new());
        for parameter in node.inside("parameters").chain(node.fields("parameter")) {
            if let Some(this) = parameter.field("type").filter(|_| parameter.has("this")) {
                // It says what the receiver is, and takes no argument.
                let value = self.ty(this);
                self.body.this = self.out.instance(value);
                let receiver = self.out.labelled(Label::Receiver, value);
                parameters.extend((node.kind() == "function_type").then_some(receiver));
            } else {
                parameters.push(self.parameter(parameter, &tags, context, parameters.len()));
            }
        }
        let written = node.field("return_type").or(node.field("type")).map(|ty| self.ty(ty));
        let written = written.or_else(|| self.documented_result(&tags));
        self.body.result = written.unwrap_or_else(|| self.contextual_result(node, context));
        match node.field("body") {
            Some(body) if body.kind() == "statement_block" => self.statement(body),
            Some(body) => self.returned(body),
            None => {}
        }
        let result = written.filter(|_| self.is_typed).unwrap_or_else(|| {
            let value = any_of(self.out, &self.body.returned);
            let value = if node.has("async") { self.promise_of(value) } else { value };
            self.type_or_inferred(written, value)
        });
        self.body = outer_body;
        (parameters, result)
    }

    pub(super) fn returned(&mut self, node: Node<'_>) {
        let value = self.value(node);
        self.expect(value, self.body.result);
        self.out.returns(value, node.start());
        self.body.returned.push(value);
    }

    pub(super) fn promise_of(&mut self, value: ExprId) -> ExprId {
        let settled = self.out.operation(Operation::Await, &[value]);
        let settled = self.out.type_of(settled);
        let promise = self.out.builtin(name!("Promise"), &[settled]);
        self.out.instance(promise)
    }

    fn parameter(
        &mut self,
        node: Node<'_>,
        tags: &[Tag<'_>],
        context: ExprId,
        index: usize,
    ) -> ExprId {
        let pattern = node.field("pattern").or(node.field("left")).unwrap_or(node);
        let written = node.field("type").map(|ty| self.ty(ty));
        let name = pattern.text().trim_start_matches("...");
        let written = written.or_else(|| self.documented_parameter(tags, name));
        self.decorate(self.out.scope(), node.children());
        let default = node.field("value").or(node.field("right")).map(|it| self.value(it));
        let mut ty = written.unwrap_or_else(|| match context.is_known() {
            true => self.out.closure_parameter(context, index),
            false => self.out.type_of(default.unwrap_or_default()),
        });
        let (pattern, passing) = match pattern.first().filter(|_| pattern.kind() == "rest_pattern")
        {
            Some(rest) => {
                let all = self.out.instance(written.unwrap_or_default());
                let one = self.out.wrap(Expr::Element, all);
                ty = self.out.type_of(one);
                (rest, Passing::Variadic)
            }
            None if default.is_some() || node.has("?") => (pattern, Passing::Optional),
            None => (pattern, Passing::Required),
        };
        if pattern.kind() != "identifier" {
            let whole = self.out.parameter(Name::EMPTY, ty, passing);
            self.destructure(pattern, whole, &mut |this, name, part| {
                this.out.bind(name.name(), part)
            });
            return whole;
        }
        let parameter = self.out.parameter(pattern.name(), ty, passing);
        if let Some(class) = self.body.class
            && (node.has("accessibility_modifier") || node.has("readonly"))
        {
            let field = Expr::Declared(self.field(class, pattern, ty));
            let field = self.out.add(field);
            self.out.bind_as_is(pattern.name(), parameter);
            self.out.store(field, parameter, pattern.start());
        }
        parameter
    }

    /// Declares a variable or field: as a function, class or object, if it is set to one.
    pub(super) fn holder(
        &mut self,
        name: Name,
        at: Node<'_>,
        value: Option<Node<'_>>,
        written: Option<ExprId>,
        flags: Flags,
    ) -> DeclId {
        if let Some(function) = value.and_then(held_function) {
            let id = self.function(name, at, function, flags, written.unwrap_or_default());
            self.wrapper_calls(value);
            return id;
        }
        if let Some(class) = value.map(unwrapped).filter(|it| it.kind() == "class") {
            return self.class(name, at, class, flags);
        }
        let held = value.map_or(ExprId::UNKNOWN, |value| self.held(name, value, flags));
        let id = self.declare(DeclKind::Variable, name, at.start()..value.unwrap_or(at).end());
        self.out.decl(id).flags = flags;
        self.out.decl(id).ty = self.type_or_inferred(written, held);
        if let Some(written) = written {
            self.expect(held, written);
            self.out.initialise(id, held);
        }
        let variable = self.out.add(Expr::Declared(id));
        self.out.store(variable, held, at.start());
        id
    }

    /// The value that is given to `name`. An object literal takes that name.
    pub(super) fn held(&mut self, name: Name, value: Node<'_>, flags: Flags) -> ExprId {
        let is_cast = value.kind() == "as_expression" && !value.has("const");
        match unwrapped(value) {
            object if object.kind() == "object" && !is_cast => self.object(name, object, flags),
            _ => self.value(value),
        }
    }

    /// Records the call of `memo` in `const Row = memo(() => …)`.
    fn wrapper_calls(&mut self, value: Option<Node<'_>>) {
        let Some(call) = value.map(unwrapped) else { return };
        let Some(wrapper) = call.field("function") else { return };
        let callee = self.callee(wrapper);
        self.out.call(callee, &[], last_name(wrapper).start());
        self.wrapper_calls(call.inside("arguments").next());
        call.inside("arguments").skip(1).for_each(|argument| _ = self.value(argument));
    }

    pub(super) fn function_declaration(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        // A capital marks a constructor, whose methods may be put on its `prototype`.
        let mut this = ExprId::UNKNOWN;
        if !self.is_typed && name.text().starts_with(char::is_uppercase) {
            let ty = self.out.name(name.name(), Namespace::Type);
            this = self.out.instance(ty);
        }
        let outer = std::mem::replace(&mut self.body, Body { this, ..Body::default() });
        self.function(name.name(), name, node, Flags::FILE_LOCAL, ExprId::UNKNOWN);
        self.body = outer;
    }

    /// A function type. `any_result` stands in for a result that says nothing.
    pub(super) fn function_type(&mut self, node: Node<'_>, any_result: ExprId) -> ExprId {
        let is_generic = node.field("type_parameters").is_some();
        let outside = if is_generic { self.enter_block(node) } else { self.out.mark() };
        let (parameters, result) = self.signature_and_body(node, ExprId::UNKNOWN);
        self.out.leave(outside);
        self.out.signature(&parameters, result.or(any_result))
    }
}

/// The function that an initialiser is, or that it passes through a wrapper which keeps its meaning.
pub fn held_function(value: Node<'_>) -> Option<Node<'_>> {
    let value = unwrapped(value);
    match value.kind() {
        "arrow_function" | "function_expression" | "generator_function" => Some(value),
        "call_expression" => {
            let wrapper = last_name(value.field("function")?).text();
            JAVASCRIPT.has(Place::Call, Role::Wrapper, wrapper).then_some(())?;
            held_function(value.inside("arguments").next()?)
        }
        _ => None,
    }
}

fn overload_label(signature: Node<'_>) -> Name {
    let types = signature
        .inside("parameters")
        .map(|parameter| on_one_line(parameter.inside("type").next().map_or("any", Node::text)));
    Name::new(&types.collect::<Vec<_>>().join(", "))
}
