//! What Kotlin's names, calls and operations mean, given the levels that it searches.

use super::levels::{self, Level, Search};
use super::properties;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Label, Namespace};
use crate::lang::jvm::members;
use crate::lang::jvm::overloads::is_of_unknown_type;
use crate::lang::jvm::vocabulary::{Attribute, Operation};
use crate::name;
use crate::semantics::{Call, Evaluator, Fit, Member, NameRef, Program, SourceId, Type};

/// What the name of a property, object or class stands for.
pub fn value(
    evaluator: &mut Evaluator<'_>,
    search: &Search,
    receiver: Option<&Type>,
) -> Option<Type> {
    if let Some(property) = properties::find(evaluator, search, receiver) {
        let variable = Some(property.symbol)
            .filter(|&it| evaluator.program.decl(it).kind == DeclKind::Variable);
        return Some(properties::type_of(evaluator, property).found_in(variable));
    }
    let name_ref = search.name_ref;
    let is_capitalised = name_ref.name.as_str().starts_with(char::is_uppercase);
    let as_type = name_ref.about(name_ref.name, Namespace::Type);
    let rules = evaluator.program.rules(name_ref.source);
    let found = match receiver {
        Some(receiver) => evaluator.member(receiver, as_type),
        None if is_capitalised => rules.lookup(evaluator, as_type),
        None => outside_import(evaluator, name_ref),
    };
    Some(match found? {
        Type::Meta(ty)
            if ty.symbol().is_some_and(|it| evaluator.program.decl(it).has(Attribute::Object)) =>
        {
            (*ty).clone()
        }
        other => other,
    })
}

/// The functions that `call` chooses among. `callee` is the class of that name, if there is one.
pub fn callable(
    evaluator: &mut Evaluator<'_>,
    search: &Search,
    callee: &Type,
    call: Call,
) -> Option<Type> {
    let (program, source) = (evaluator.program, call.source);
    let facts = program.facts(source);
    let (written, type_arguments) = match facts.expr(evaluator.call_parts(call).0) {
        Expr::Apply { base, arguments } => (base, evaluator.written_types(source, arguments)),
        _ => (evaluator.call_parts(call).0, Default::default()),
    };
    let receiver = written_receiver(evaluator, source, written);
    let receiver = receiver.as_ref();
    let arguments = evaluator.arguments(call);
    let level = search.first(evaluator, receiver, &mut |evaluator, level| {
        !is_operator_by_chance(program, level)
            && evaluator.best_overload(&arguments, &level.members).is_some()
    });
    let mut found = level.map(|level| level.members).unwrap_or_default();
    if let Type::Meta(class) = callee {
        found.splice(..0, members::constructors(evaluator, class));
        if evaluator.best_overload(&arguments, &found).is_none()
            && let Some(invoke) = invoke_of(evaluator, search, callee, call)
        {
            return Some(Type::Function(evaluator.signature_of_function(&invoke)));
        }
    } else if found.is_empty() {
        if let Some(other) = instead_of_function(evaluator, search, receiver, call) {
            return Some(other);
        }
        // Some type was misjudged, or the code is half written.
        found = search.first(evaluator, receiver, &mut |_, level| !level.is_doubtful)?.members;
    }
    let functions = members::functions(found)?;
    Some(evaluator.with_type_arguments(functions, type_arguments))
}

/// `a[i]` on a value of unknown type says nothing for an operator that happens to be in scope.
fn is_operator_by_chance(program: &Program<'_>, level: &Level) -> bool {
    level.is_doubtful
        && level.members.iter().all(|it| program.decl(it.symbol).has(Attribute::Operator))
}

/// The `invoke` operator that a call of the value `callee` runs.
fn invoke_of(
    evaluator: &mut Evaluator<'_>,
    search: &Search,
    callee: &Type,
    call: Call,
) -> Option<Member> {
    let search =
        Search { name_ref: search.name_ref.about(name!("invoke"), Namespace::Callable), ..*search };
    let level = search.first(evaluator, Some(callee), &mut |_, level| !level.is_doubtful)?;
    let arguments = evaluator.arguments(call);
    evaluator.best_overload(&arguments, &level.members)?.functions.into_iter().next()
}

/// The operator of the tree that `call` runs, if it calls an object rather than a function.
pub fn invoked(evaluator: &mut Evaluator<'_>, search: &Search, call: Call) -> Option<Type> {
    evaluator.selected(call).is_empty().then_some(())?;
    let written = evaluator.call_parts(call).0;
    let callee = match evaluator.value(call.source, written) {
        class @ Type::Meta(_) => class,
        _ => {
            let receiver = written_receiver(evaluator, call.source, written);
            namesake_value(evaluator, search, receiver.as_ref())?
        }
    };
    let invoke = invoke_of(evaluator, search, &callee, call)?;
    (!evaluator.program.is_external(invoke.symbol)).then(|| members::functions(vec![invoke]))?
}

/// The property or local that has the callee's name.
fn namesake_value(
    evaluator: &mut Evaluator<'_>,
    search: &Search,
    receiver: Option<&Type>,
) -> Option<Type> {
    let search = Search {
        name_ref: search.name_ref.about(search.name_ref.name, Namespace::Value),
        ..*search
    };
    let property = properties::find(evaluator, &search, receiver)?;
    Some(properties::type_of(evaluator, property))
}

/// A value that can be called, or else an outside function.
fn instead_of_function(
    evaluator: &mut Evaluator<'_>,
    search: &Search,
    receiver: Option<&Type>,
    call: Call,
) -> Option<Type> {
    let name_ref = search.name_ref;
    let held = namesake_value(evaluator, search, receiver).and_then(|value| match value.bare() {
        Type::Function(_) | Type::Closure(..) => Some(value),
        // Nobody wrote the call of `invoke`, so it gives only its type here.
        _ => {
            let invoke = invoke_of(evaluator, search, &value, call)?;
            Some(Type::Function(evaluator.signature_of_function(&invoke)))
        }
    });
    held.or_else(|| outside_import(evaluator, name_ref)).or_else(|| match receiver {
        Some(receiver) => {
            let class = members::as_class(evaluator, name_ref.source, receiver);
            evaluator.external_member(&class, name_ref)
        }
        None => evaluator.program.outwards(name_ref.place()).find_map(|scope| {
            let receiver = levels::implicit_receivers(evaluator, scope).into_iter().next()?;
            // In a build script, the name may as well be of an unknown receiver or a plugin.
            let is_open =
                scope.decl != DeclId::FILE && members::has_outside_ancestor(evaluator, &receiver);
            let is_class_name = name_ref.name.as_str().starts_with(char::is_uppercase);
            (is_open && !is_class_name).then(|| evaluator.external_member(&receiver, name_ref))?
        }),
    })
}

pub(super) fn outside_import(evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
    let program = evaluator.program;
    let imports = program.children_named(name_ref.source.symbol(DeclId::FILE), name_ref.name);
    let mut imports = imports.filter(|&it| program.decl(it).kind == DeclKind::Import);
    imports.find_map(|import| {
        let decl = program.decl(import);
        let is_declared = match evaluator.import_source(import) {
            Type::Module(package) => !program.module_members(package, decl.label).is_empty(),
            from => matches!(from, Type::Meta(_)),
        };
        let found = evaluator.meaning_of(import.into(), Namespace::Type).filter(|_| !is_declared);
        found.filter(|found| matches!(found, Type::External(..)))
    })
}

/// What stands before the dot of `named`, if it has one.
fn written_receiver(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    named: ExprId,
) -> Option<Type> {
    let Expr::Member { base, .. } = evaluator.program.facts(source).expr(named) else {
        return None;
    };
    Some(match evaluator.value(source, base) {
        // An outside property's type is not known, though its name is.
        ty @ Type::External(..) if is_of_unknown_type(&ty) => Type::Unknown,
        ty => ty,
    })
}

/// The functions that `operation` takes from the name or member `named`.
pub fn referred(
    evaluator: &mut Evaluator<'_>,
    search: &Search,
    operation: Operation,
    named: ExprId,
) -> Option<Type> {
    let (program, name_ref) = (evaluator.program, search.name_ref);
    if operation != Operation::Functions {
        properties::accessors(evaluator, name_ref).may_run_code().then_some(())?;
        let receiver = written_receiver(evaluator, name_ref.source, named);
        let property = properties::find(evaluator, search, receiver.as_ref())?;
        let is_sure =
            levels::receiver_fit(evaluator, name_ref.source, &property) != Some(Fit::Unsure);
        let is_written = program.decl(property.symbol).kind == DeclKind::Function
            && !program.is_external(property.symbol);
        (is_written && (is_sure || program.decl(property.symbol).is(Flags::GETTER)))
            .then_some(())?;
        return match operation == Operation::Setter {
            true => properties::setters(evaluator, &property, name_ref),
            false => members::functions(vec![property]),
        };
    }
    if let Type::Meta(class) = evaluator.value(name_ref.source, named) {
        return members::functions(members::constructors(evaluator, &class));
    }
    // `Type::method` is looked up as on a value of the type.
    let receiver = written_receiver(evaluator, name_ref.source, named);
    let instance = receiver.clone().map(|it| it.clone().instance().known().unwrap_or(it));
    let as_value = Search { name_ref: name_ref.about(name_ref.name, Namespace::Value), ..*search };
    let level = search
        .first(evaluator, instance.as_ref(), &mut |_, _| true)
        .or_else(|| search.first(evaluator, receiver.as_ref(), &mut |_, _| true));
    let Some(level) = level else {
        let property = properties::find(evaluator, &as_value, instance.as_ref())?;
        let is_function = program.decl(property.symbol).kind == DeclKind::Function;
        return is_function.then(|| members::functions(vec![property]))?;
    };
    members::functions(members::without_overridden(evaluator, &level.members))
}

/// How many values a function of the type `ty` takes, its receiver aside.
pub fn arity(evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<usize> {
    let signature = evaluator.call_signature(ty)?;
    let is_receiver = |it: &&Type| matches!(it, Type::Labelled(Label::Receiver, _));
    Some(signature.parameters.iter().filter(|it| !is_receiver(it)).count())
}

/// `it` in a lambda inside another: its own if it takes a value, or else the outer one's.
pub fn it(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    [closure, own, outer]: [ExprId; 3],
) -> Type {
    let Expr::Closure { expected, .. } = evaluator.program.facts(source).expr(closure) else {
        return Type::Unknown;
    };
    let expected = evaluator.written_type(source, expected);
    let takes_nothing = arity(evaluator, &expected) == Some(0);
    evaluator.value(source, if takes_nothing { outer } else { own })
}
