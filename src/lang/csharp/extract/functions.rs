//! Methods, constructors, operators, local functions and lambdas.

use std::mem;

use super::declarations::{is_test_case, written_bases};
use super::types::simple_name;
use super::{Body, Class, Extractor, has_modifier, identifier, initial_value, operands};
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Passing, SiteKind};
use crate::lang::conventions::{CSHARP, Place, Role};
use crate::lang::csharp::vocabulary::{
    Attribute, Form, Operation, conversion_name, initialiser_name, is_named_as_interface,
    operator_name,
};
use crate::lang::shared::syntax::Node;
use crate::name;
use crate::text::on_one_line;

/// A parameter as it is written. The grammar gives `params` no node of its own.
struct WrittenParameter<'t> {
    name: Node<'t>,
    ty: Option<Node<'t>>,
    passing: Passing,
    /// `ref` or `out`.
    by_reference: Option<&'static str>,
}

impl Extractor<'_> {
    pub(super) fn function(&mut self, node: Node<'_>) {
        let Some((name, at)) = function_name(node) else { return };
        let function = self.out.declare(DeclKind::Function, name, at..node.end());
        self.function_flags(function, node);
        self.attributes(function, node);
        let owners = self.generic_owners.len();
        self.type_parameters(function, node);
        self.inside(function, node, |this| {
            let list = node.field("parameters");
            let parameters = this.parameters(list);
            let result = this.field_type(node, "returns").or(this.field_type(node, "type"));
            this.out.decl(function).ty = this.out.signature(&parameters, result);
            this.out.decl(function).label = Name::new(&label(node));
            let is_extension =
                written_parameters(list).next().is_some_and(|it| it.passing == Passing::Receiver);
            this.out.attribute(function, Attribute::Extension, is_extension);
            if this.out.decl(function).is(Flags::CONSTRUCTOR) {
                this.constructor_initialiser(node.child("constructor_initializer"), at);
            }
            let expected =
                if has_modifier(node, "async") { this.awaited_type(result) } else { result };
            this.body(node.field("body"), expected);
        });
        self.generic_owners.truncate(owners);
    }

    fn function_flags(&mut self, function: DeclId, node: Node<'_>) {
        let (name, is_static) = (self.out.decl(function).name, has_modifier(node, "static"));
        if node.kind() == "local_function_statement" {
            return self.out.flag(
                function,
                Flags::FILE_LOCAL | Flags::STATIC,
                self.class.is_none(),
            );
        }
        self.modifiers(function, node);
        let has_body = node.field("body").is_some();
        let flags = match node.kind() {
            "constructor_declaration" if !is_static => self.constructor_flags(),
            // Most conversions run where nothing is written.
            "constructor_declaration"
            | "destructor_declaration"
            | "conversion_operator_declaration" => Flags::HOOK,
            _ if !has_body && has_modifier(node, "partial") => Flags::FORWARD,
            _ if !has_body && self.is_in(Flags::INTERFACE) => Flags::ABSTRACT,
            _ if is_static && name == name!("Main") => Flags::ENTRY | Flags::STARTS_PROGRAM,
            _ if CSHARP.has(Place::Function, Role::Hook, name.as_str()) => Flags::HOOK,
            _ => Flags::empty(),
        };
        self.out.flag(function, flags, true);
    }

    /// A runner constructs a class that has tests.
    fn constructor_flags(&self) -> Flags {
        Flags::CONSTRUCTOR | if self.is_in(Flags::TEST) { Flags::HOOK } else { Flags::empty() }
    }

    /// Records the inside of `function`, which is written as `node`.
    pub(super) fn inside(
        &mut self,
        function: DeclId,
        node: Node<'_>,
        record: impl FnOnce(&mut Self),
    ) {
        let (outside, outer) = (self.out.enter(function), self.scope);
        let has_local_functions =
            || node.descendants().any(|it| it.kind() == "local_function_statement");
        if !self.out.decl(function).condition.is_empty() || has_local_functions() {
            self.scope = function;
        }
        record(self);
        self.scope = outer;
        self.out.leave(outside);
    }

    /// A block or an expression. Returns the values that it gives.
    pub(super) fn body(&mut self, node: Option<Node<'_>>, expected: ExprId) -> Vec<ExprId> {
        let outer = mem::replace(&mut self.body, Body { expected, returned: Vec::new() });
        match node {
            Some(node) if node.kind() == "block" => self.statement(node),
            Some(node) if node.kind() == "arrow_expression_clause" => {
                operands(node).for_each(|it| self.returned(it));
            }
            Some(node) => self.returned(node),
            None => {}
        }
        mem::replace(&mut self.body, outer).returned
    }

    pub(super) fn returned(&mut self, node: Node<'_>) {
        let value = self.converted(node, self.body.expected);
        self.out.returns(value, node.start());
        self.body.returned.push(value);
    }

    /// `T` for `Task<T>`.
    fn awaited_type(&mut self, task: ExprId) -> ExprId {
        let task = self.out.instance(task);
        let awaited = self.out.operation(Operation::Await, &[task]);
        self.out.type_of(awaited)
    }

    /// Binds the parameters in `list`, and returns them for a signature.
    pub(super) fn parameters(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        let parameters = written_parameters(list).map(|written| {
            let (name, passing) = (identifier(written.name), written.passing);
            let mut ty = written.ty.map_or(ExprId::UNKNOWN, |it| self.ty(it));
            if passing == Passing::Variadic {
                let all = self.out.instance(ty);
                let element = self.out.operation(Operation::Iterated, &[all]);
                ty = self.out.type_of(element);
            }
            let parameter = self.out.parameter(name, ty, passing);
            if written.by_reference.is_none() || passing == Passing::Receiver {
                return parameter;
            }
            let ty = self.out.labelled(Form::ByReference, ty);
            self.out.add(Expr::Parameter { name, ty, passing })
        });
        parameters.collect()
    }

    /// Declares what runs when the class `node` is constructed, beside its written constructors.
    pub(super) fn construction(&mut self, node: Node<'_>, name: Node<'_>) {
        let Some(Class { decl, .. }) = self.class else { return };
        let members = || node.inside("body");
        self.out.flag(decl, Flags::TEST, members().any(is_test_case));
        if node.has("parameter_list") {
            return self.primary_constructor(node, name);
        }
        let is_constructor =
            |it: Node<'_>| it.kind() == "constructor_declaration" && !has_modifier(it, "static");
        let has_constructors = members().any(is_constructor);
        let may_have_base_class = matches!(node.kind(), "class_declaration" | "record_declaration")
            && written_bases(node)
                .next()
                .is_some_and(|it| !is_named_as_interface(simple_name(it).text()));
        let runs_base = may_have_base_class && !has_constructors;
        if self.file.is_library || !runs_base && !members().any(has_instance_initialiser) {
            return;
        }
        let own_name = if has_constructors { initialiser_name() } else { identifier(name) };
        let initialiser = self.out.declare(DeclKind::Function, own_name, name.start()..name.end());
        // Nobody can delete it, and frameworks construct classes unseen.
        self.out.flag(initialiser, Flags::CONSTRUCTOR | Flags::HOOK, true);
        self.out.attribute(initialiser, Attribute::Initialiser, true);
        self.out.decl(initialiser).ty = self.out.signature(&[], ExprId::UNKNOWN);
        self.class = Some(Class { decl, initialiser: Some(initialiser) });
        if runs_base {
            let outside = self.out.enter(initialiser);
            self.implicit_base_call(name.start());
            self.out.leave(outside);
        }
    }

    /// Each parameter is a field too, or in a record a property, unless a member has its name.
    fn primary_constructor(&mut self, node: Node<'_>, name: Node<'_>) {
        let (Some(class), Some(list)) = (self.class, node.child("parameter_list")) else { return };
        let is_record = node.kind() == "record_declaration";
        let constructor =
            self.declare(DeclKind::Function, name, node.child("base_list").unwrap_or(list));
        self.out.flag(constructor, Flags::CONSTRUCTOR | Flags::HOOK, true);
        self.out.flag(constructor, Flags::EXPORTED, self.is_in(Flags::EXPORTED));
        self.class = Some(Class { initialiser: Some(constructor), ..class });

        let outside = self.out.enter(constructor);
        let parameters = self.parameters(Some(list));
        let signature = self.out.signature(&parameters, ExprId::UNKNOWN);
        self.out.decl(constructor).ty = signature;
        self.out.decl(constructor).label = Name::new(&parameters_label(Some(list)));
        let bases = node.child("base_list");
        let call = bases.and_then(|it| it.child("primary_constructor_base_type")).or(bases);
        match call.and_then(|it| Some((it.first()?, it.child("argument_list")?))) {
            Some((base, arguments)) => {
                let callee = self.base_class();
                self.call(callee, Some(arguments), SiteKind::Call, simple_name(base).start());
            }
            None => self.implicit_base_call(name.start()),
        }
        self.out.leave(outside);

        let declared = Vec::from_iter(node.inside("body").flat_map(variable_names));
        for (written, &parameter) in written_parameters(Some(list)).zip(&parameters) {
            if declared.contains(&identifier(written.name)) {
                continue;
            }
            let field = self.declare(DeclKind::Variable, written.name, written.name);
            self.out.decl(field).ty = match self.out.facts().expr(parameter) {
                Expr::Parameter { ty, passing: Passing::Variadic, .. } => {
                    self.out.add(Expr::Array(ty))
                }
                Expr::Parameter { ty, .. } => ty,
                _ => ExprId::UNKNOWN,
            };
            self.out.flag(field, Flags::PRIVATE, !is_record);
            let (outside, target) =
                (self.out.enter(constructor), self.out.add(Expr::Declared(field)));
            self.out.store(target, parameter, written.name.start());
            self.out.leave(outside);
        }
        if is_record {
            let outputs = Vec::from_iter(
                parameters.iter().map(|&it| self.out.labelled(Form::ByReference, it)),
            );
            let signature = self.out.signature(&outputs, ExprId::UNKNOWN);
            self.synthesize(name!("Deconstruct"), Flags::empty(), signature);
        }
    }

    /// `: this(…)`, `: base(…)`, or what runs when neither is written.
    fn constructor_initialiser(&mut self, node: Option<Node<'_>>, at: usize) {
        let (own, keyword) = (self.own_type(), node.and_then(|it| operands(it).next()));
        let is_delegating = keyword.is_some_and(|it| it.kind() == "this");
        match node.zip(keyword) {
            Some((node, keyword)) => {
                let callee = if is_delegating { own } else { self.base_class() };
                self.call(callee, node.child("argument_list"), SiteKind::Call, keyword.start());
            }
            None => self.implicit_base_call(at),
        }
        if !is_delegating {
            let initialisers = self.out.operation(Operation::Initialisers, &[own]);
            self.out.site(SiteKind::Implicit, initialisers, at);
        }
    }

    fn implicit_base_call(&mut self, at: usize) {
        let base = self.base_class();
        self.call(base, None, SiteKind::Implicit, at);
    }

    fn base_class(&mut self) -> ExprId {
        let own = self.own_type();
        self.out.operation(Operation::BaseClass, &[own])
    }

    /// A lambda or an anonymous method, where the type `expected` is asked for.
    pub(super) fn lambda(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let (closure, outside) = (self.out.open_closure(), self.out.mark());
        self.out.place_closure(closure, node.start()..node.end(), None);
        self.out.expect(closure, expected);
        let parameters = self.lambda_parameters(closure, node);
        let (written, is_async) = (self.field_type(node, "type"), has_modifier(node, "async"));
        let asked = written.or(self.out.operation(Operation::DelegateResult, &[expected]));
        let asked = if is_async { self.awaited_type(asked) } else { asked };
        let body = node.field("body").or(node.child("block"));
        let returned = self.body(body, asked);
        let value = self.common(&returned);
        let mut result = self.out.type_of(value);
        let ends_in_throw =
            |it: Node<'_>| it.children().last().is_some_and(|it| it.kind() == "throw_statement");
        match body {
            Some(body) if is_statement(body) || returned.is_empty() && ends_in_throw(body) => {
                result = self.out.operation(Operation::Discardable, &[result]);
            }
            _ if returned.is_empty() => result = self.out.builtin(name!("Void"), &[]),
            _ => {}
        }
        if is_async {
            result = self.out.operation(Operation::Task, &[result]);
        }
        self.out.close_closure(closure, &parameters, written.or(result));
        self.out.leave(outside);
        closure
    }

    /// Binds them, and returns their written types.
    fn lambda_parameters(&mut self, closure: ExprId, node: Node<'_>) -> Vec<ExprId> {
        let implicit =
            node.children().filter(|it| it.kind() == "implicit_parameter").map(|it| (it, None));
        let listed = written_parameters(node.child("parameter_list")).map(|it| (it.name, it.ty));
        if node.kind() == "anonymous_method_expression" && !node.has("parameter_list") {
            // `delegate { … }` suits any parameters.
            return vec![self.out.parameter(Name::EMPTY, ExprId::UNKNOWN, Passing::Variadic)];
        }
        let types = implicit.chain(listed).enumerate().map(|(index, (name, ty))| {
            let written = ty.map_or(ExprId::UNKNOWN, |it| self.ty(it));
            let given = written.or(self.out.closure_parameter(closure, index));
            let parameter = self.out.parameter(identifier(name), given, Passing::Required);
            if written.is_known() { parameter } else { written }
        });
        types.collect()
    }
}

/// With the offset at which it is written.
fn function_name(node: Node<'_>) -> Option<(Name, usize)> {
    Some(match node.kind() {
        "operator_declaration" => {
            (operator_name(node.field("operator")?.text()), node.child("operator")?.start())
        }
        "conversion_operator_declaration" => {
            (conversion_name(node.has("implicit")), node.child("operator")?.start())
        }
        "destructor_declaration" => {
            (Name::new(&format!("~{}", node.field("name")?.text())), node.field("name")?.start())
        }
        _ => (identifier(node.field("name")?), node.field("name")?.start()),
    })
}

fn written_parameters(list: Option<Node<'_>>) -> impl Iterator<Item = WrittenParameter<'_>> {
    list.into_iter().flat_map(|list| {
        list.children().filter_map(move |node| {
            if node.role() == "name" {
                let (ty, passing) = (list.field("type"), Passing::Variadic);
                return Some(WrittenParameter { name: node, ty, passing, by_reference: None });
            }
            let passing = match initial_value(node) {
                _ if has_modifier(node, "this") => Passing::Receiver,
                Some(_) => Passing::Optional,
                None => Passing::Required,
            };
            let mut by_reference = ["ref", "out"].into_iter().find(|it| has_modifier(node, it));
            by_reference.take_if(|_| has_modifier(node, "readonly"));
            let name = node.field("name").filter(|_| node.kind() == "parameter")?;
            Some(WrittenParameter { name, ty: node.field("type"), passing, by_reference })
        })
    })
}

/// What tells a function from its overloads.
fn label(function: Node<'_>) -> String {
    let parameters = parameters_label(function.field("parameters"));
    let interface = function.child("explicit_interface_specifier").and_then(Node::first);
    let remark = match function.kind() {
        "constructor_declaration" if has_modifier(function, "static") => Some("static".to_owned()),
        "conversion_operator_declaration" => {
            function.field("type").map(|it| format!("to {}", on_one_line(it.text())))
        }
        _ => interface.map(|it| format!("for {}", on_one_line(it.text()))),
    };
    let generics = function.child("type_parameter_list").map(|it| on_one_line(it.text()));
    let words =
        [generics, Some(parameters), remark].into_iter().flatten().filter(|it| !it.is_empty());
    Vec::from_iter(words).join(" ")
}

/// `string, out int`.
pub(super) fn parameters_label(list: Option<Node<'_>>) -> String {
    let types = written_parameters(list).map(|it| {
        let ty = it.ty.map(|it| on_one_line(it.text())).unwrap_or_default();
        it.by_reference.map_or_else(|| ty.clone(), |keyword| format!("{keyword} {ty}"))
    });
    Vec::from_iter(types).join(", ")
}

/// Whether `member` is a field or a property that may call something when its class is constructed.
fn has_instance_initialiser(member: Node<'_>) -> bool {
    let value = member.child("variable_declaration").or_else(|| initial_value(member));
    let calls = |it: Node<'_>| matches!(it.kind(), "argument_list" | "new");
    value.is_some_and(|it| it.descendants().any(calls)) && !has_modifier(member, "static")
}

fn variable_names(member: Node<'_>) -> impl Iterator<Item = Name> {
    let declarators = member.child("variable_declaration").into_iter().flat_map(Node::children);
    let property = Some(member).filter(|it| it.kind() == "property_declaration");
    let declarators = declarators.filter(|it| it.kind() == "variable_declarator");
    declarators.chain(property).filter_map(|it| it.field("name")).map(identifier)
}

/// Whether a lambda with this body may drop its value.
fn is_statement(body: Node<'_>) -> bool {
    matches!(
        body.kind(),
        "invocation_expression"
            | "assignment_expression"
            | "await_expression"
            | "throw_expression"
            | "object_creation_expression"
            | "conditional_access_expression"
    ) || body.has("++")
        || body.has("--")
}
