//! Methods, constructors and closures.

use std::mem;

use super::{Extractor, Results, dotted};
use crate::facts::{DeclId, DeclKind, ExprId, Flags, Name, Passing};
use crate::lang::conventions::{JVM, Place, Role};
use crate::lang::jvm::delegates::{self, DelegatesTo};
use crate::lang::jvm::groovy::read::ast::{
    Argument, Closure, Expr, Method, Parameter, Statement, Step, Type,
};
use crate::lang::jvm::groovy::vocabulary::Operation;
use crate::lang::jvm::{names, vocabulary};
use crate::name;

impl Extractor<'_> {
    pub(super) fn method(&mut self, method: &Method<'_>) {
        // A name may be written as a string.
        let name = Name::new(&method.name.text.replace("\\\"", "\"").replace("\\'", "'"));
        let flags = self.method_flags(method);
        let extent = method.name.at..method.end;
        let function = names::declare_without_shadowing(self.out, DeclKind::Function, name, extent);
        self.out.decl(function).flags = flags;
        let types = self.types.mark();
        self.generics(function, &method.generics);
        let outside = self.out.enter(function);
        self.annotate(function, &method.modifiers);
        let parameters = self.parameters(&method.parameters);
        self.out.decl(function).label = label(&method.parameters);
        method.throws.iter().for_each(|it| _ = self.ty(it));
        let mut result = self.optional_type(method.result.as_ref());
        let body = method.body.as_deref().unwrap_or_default();
        if self.is_feature(method) {
            self.feature(function, body);
        } else if flags.contains(Flags::CONSTRUCTOR) {
            self.constructor_body(method, body);
        } else if method.result.as_ref().is_some_and(|it| it.simple_name().text == "void") {
            self.giving(result, |this| this.sequence(body));
        } else {
            let value = self.giving(result, |this| this.returning_last(body, method.end));
            result = result.or(self.out.type_of(value));
        }
        self.out.decl(function).ty = self.out.signature(&parameters, result);
        self.out.leave(outside);
        self.types.leave(types);
    }

    fn method_flags(&self, method: &Method<'_>) -> Flags {
        let (name, owner) = (method.name.text, self.out.facts().decl(self.out.scope()));
        let mut flags = self.flags(DeclKind::Function, &method.modifiers);
        if owner.is(Flags::INTERFACE) && method.body.is_none() {
            flags |= Flags::ABSTRACT;
        }
        let is_in_class = owner.kind == DeclKind::Type;
        flags.set(
            Flags::CONSTRUCTOR,
            is_in_class && owner.name.as_str() == name && method.result.is_none(),
        );
        let may_be_test = self.out.facts().decl(DeclId::FILE).is(Flags::TEST)
            && is_in_class
            && !self.uses_spock
            && method.parameters.is_empty()
            && !flags.intersects(Flags::STATIC | Flags::PRIVATE);
        if name == "main" && flags.contains(Flags::STATIC)
            || may_be_test && JVM.has(Place::Function, Role::TestCase, name)
        {
            flags |= Flags::ENTRY;
        }
        if JVM.has(Place::Function, Role::Hook, name) || self.is_fixture(name) {
            flags |= Flags::HOOK;
        }
        flags
    }

    fn constructor_body(&mut self, method: &Method<'_>, body: &[Statement<'_>]) {
        let delegation = match body.first() {
            Some(Statement::Expression(Expr::Path(head, steps)))
                if matches!(steps[..], [Step::Call(..)]) =>
            {
                head.last_name().map_or("", |it| it.text)
            }
            _ => "",
        };
        if !matches!(delegation, "this" | "super") {
            self.implicit_super(method.name);
        }
        let initialisers = self.classes.last().and_then(|it| it.initialisers);
        if let Some(initialisers) = initialisers.filter(|_| delegation != "this") {
            initialisers.run(self.out, method.name.at);
        }
        self.sequence(body);
    }

    /// Binds the parameters of a method, and returns them. One with no type takes any `Object`.
    fn parameters(&mut self, written: &[Parameter<'_>]) -> Vec<ExprId> {
        let types = written.iter().map(|it| self.optional_type(it.ty.as_ref()).or(self.object()));
        let types = Vec::from_iter(types);
        let is_target = |it: &Parameter<'_>| it.modifiers.annotation("Target").is_some();
        let target = written.iter().position(is_target).map(|index| (index, types[index]));
        let bind = |(parameter, mut ty): (&Parameter<'_>, ExprId)| {
            if let Some(annotation) = parameter.modifiers.annotation("DelegatesTo") {
                ty = self.delegates_to(&annotation.arguments, target).apply(
                    self.out,
                    &self.types,
                    ty,
                );
            }
            if let Some(annotation) = parameter.modifiers.annotation("ClosureParams") {
                let (hint, options) = closure_hint(&annotation.arguments);
                ty = delegates::with_parameters(self.out, &self.types, ty, &hint, &options, &types);
            }
            let passing = match &parameter.default {
                _ if parameter.is_variadic => Passing::Variadic,
                Some(default) => {
                    let value = self.expression(default);
                    self.out.expect(value, ty);
                    Passing::Optional
                }
                None => Passing::Required,
            };
            self.out.parameter(parameter.name.name(), ty, passing)
        };
        written.iter().zip(types.iter().copied()).map(bind).collect()
    }

    fn delegates_to<'t>(
        &mut self,
        arguments: &[Argument<'t>],
        target: Option<(usize, ExprId)>,
    ) -> DelegatesTo<'t> {
        let mut annotation = DelegatesTo { target, ..DelegatesTo::default() };
        for argument in arguments {
            match (argument, argument.value()) {
                (Argument::Named(key, _), value) if key.text != "value" => {
                    let text = match value {
                        Expr::Text(word) => word.text,
                        Expr::Number(text) => text,
                        _ => value.last_name().unwrap_or_default().text,
                    };
                    annotation.set(key.text, text);
                }
                (_, class) => {
                    let value = self.expression(class);
                    annotation.class = self.class_named_by(value);
                }
            }
        }
        annotation
    }

    pub(super) fn closure(&mut self, written: &Closure<'_>) -> ExprId {
        let (closure, extent) = (self.out.open_closure(), &written.body.extent);
        self.out.place_closure(closure, extent.clone(), None);
        let scope = self.out.declare(DeclKind::Block, Name::EMPTY, extent.start..extent.start);
        let delegate = self.out.operation(vocabulary::Operation::Delegate, &[closure]);
        self.out.decl(scope).ty = delegate;
        let outside = self.out.enter(scope);
        let was_in_annotation = mem::take(&mut self.is_in_annotation);
        let delegate = self.out.operation(Operation::Value, &[delegate]);
        self.out.bind_as_is(name!("<delegate>"), delegate);

        if written.parameters.is_none() {
            let given = self.out.closure_parameter(closure, 0);
            self.out.parameter(name!("it"), given, Passing::Required);
        }
        let parameters =
            written.parameters.iter().flatten().enumerate().map(|(index, parameter)| {
                let ty = self.optional_type(parameter.ty.as_ref());
                let given = ty.or(self.out.closure_parameter(closure, index));
                parameter.default.iter().for_each(|it| _ = self.expression(it));
                let passing =
                    if parameter.is_variadic { Passing::Variadic } else { Passing::Required };
                self.out.parameter(parameter.name.name(), given, passing);
                ty
            });
        let parameters = Vec::from_iter(parameters);
        let value = self.giving(ExprId::UNKNOWN, |this| this.sequence(&written.body.statements));
        let result = self.out.type_of(value);
        self.out.close_closure(closure, &parameters, result);
        self.is_in_annotation = was_in_annotation;
        self.out.leave(outside);
        closure
    }

    /// Has `record` record a body and return its last value. Returns all that the body may give.
    fn giving(&mut self, expected: ExprId, record: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let around = mem::replace(&mut self.results, Results { expected, returned: Vec::new() });
        let last = record(self);
        let mut values = mem::replace(&mut self.results, around).returned;
        values.push(last);
        self.branches(&values)
    }

    fn returning_last(&mut self, body: &[Statement<'_>], end: usize) -> ExprId {
        let last = self.sequence(body);
        self.out.expect(last, self.results.expected);
        self.out.returns(last, end + 1);
        last
    }
}

/// The class and the options of a `@ClosureParams`, as they are written.
fn closure_hint<'t>(arguments: &[Argument<'t>]) -> (String, Vec<&'t str>) {
    let (mut class, mut options) = (Vec::new(), Vec::new());
    let text = |it: &Expr<'t>| if let Expr::Text(word) = it { Some(word.text) } else { None };
    for value in arguments.iter().map(Argument::value) {
        match value {
            Expr::Name(name) => class.push(*name),
            Expr::Path(head, steps) => {
                let members = steps.iter().filter_map(|it| {
                    if let Step::Member(_, name) = it { Some(*name) } else { None }
                });
                class.extend(head.last_name().into_iter().chain(members));
            }
            Expr::List(items) => options.extend(items.iter().filter_map(|it| text(it.value()))),
            _ => options.extend(text(value)),
        }
    }
    (dotted(&class), options)
}

/// The parameters' types as the JVM knows them: `Object, Entry[]`.
fn label(parameters: &[Parameter<'_>]) -> Name {
    let erased = |ty: &Type<'_>| format!("{}{}", ty.simple_name().text, "[]".repeat(ty.dimensions));
    let types = parameters.iter().map(|parameter| {
        let dots = if parameter.is_variadic { "..." } else { "" };
        parameter.ty.as_ref().map_or("Object".to_owned(), erased) + dots
    });
    Name::new(&Vec::from_iter(types).join(", "))
}
