//! What Groovy's names, calls and operations mean.
//!
//! Groovy binds at run time. These rules give what it finds for the types that the source shows.

mod lookup;
pub mod overloads;

pub use lookup::{DEFAULT_PACKAGES, Lookup};

use super::vocabulary::Operation;
use crate::facts::{DeclId, DeclKind, Expr, ExprId, Flags, Name, Namespace, Passing};
use crate::lang::jvm::overloads::is_of_unknown_type;
use crate::lang::jvm::packages::Packages;
use crate::lang::jvm::{members, subtypes};
use crate::name;
use crate::semantics::{Call, Evaluator, Member, NameRef, SourceId, Type};

pub fn operation(
    evaluator: &mut Evaluator<'_>,
    packages: &Packages,
    source: SourceId,
    operation: Operation,
    operands: &[ExprId],
) -> Option<Type> {
    match (operation, operands) {
        (Operation::Value, &[named]) => Some(match evaluator.looked_up(source, named) {
            Type::Meta(class) => class_object(evaluator, source, &class),
            class @ Type::External(..) if !is_of_unknown_type(&class) => {
                class_object(evaluator, source, &class)
            }
            Type::Labelled(_, delegate) => (*delegate).clone(),
            value => value.into_value(),
        }),
        (Operation::Branches, _) => {
            let types = Vec::from_iter(operands.iter().map(|&it| evaluator.value(source, it)));
            Some(any_of(evaluator, source, types))
        }
        (Operation::Getter, &[property]) => getter(evaluator, packages, source, property),
        (Operation::Interaction, &[expr]) => overloads::meant_by(evaluator, Call { source, expr }),
        (Operation::MapConstructor, &[expr, meant]) => {
            let constructors = evaluator.selected(Call { source, expr });
            let takes_map = |it: &Member| {
                evaluator
                    .parameters(it.symbol)
                    .first()
                    .is_some_and(|it| it.passing != Passing::Variadic)
            };
            (!constructors.iter().any(takes_map)).then_some(())?;
            match evaluator.program.facts(source).expr(meant) {
                Expr::Call { .. } => {
                    members::functions(evaluator.selected(Call { source, expr: meant }))
                }
                _ => Some(evaluator.looked_up(source, meant)),
            }
        }
        _ => None,
    }
}

/// What a call of an object runs: its `call` method.
pub fn callable(evaluator: &mut Evaluator<'_>, callee: &Type, call: Call) -> Option<Type> {
    callee.symbol().filter(|&it| !evaluator.program.is_external(it))?;
    let name_ref =
        NameRef::at(call.source.symbol(DeclId::FILE), name!("call"), Namespace::Callable);
    evaluator.declared_member(callee, name_ref)
}

/// `Class<T>`.
fn class_object(evaluator: &mut Evaluator<'_>, source: SourceId, class: &Type) -> Type {
    library_type(evaluator, source, name!("Class"), class.clone())
}

fn library_type(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    name: Name,
    argument: Type,
) -> Type {
    let generic = evaluator.builtin(source, name).meta();
    evaluator.with_type_arguments(generic, std::iter::once(argument).collect()).instance()
}

/// One of `types` that all the others are, or else their union.
fn any_of(evaluator: &mut Evaluator<'_>, source: SourceId, types: Vec<Type>) -> Type {
    let program = evaluator.program;
    let is_telling = |it: &Type| !is_of_unknown_type(it) && !members::is_object(program, it);
    let all = Type::union(types.into_iter().filter(is_telling));
    let Type::Union(arms) = &all else { return all };
    let mut classes = arms.iter().filter(|it| it.symbol().is_some());
    let widest =
        classes.find(|wider| arms.iter().all(|it| subtypes::is_a(evaluator, source, it, wider)));
    widest.unwrap_or(&all).clone()
}

/// The written getters that reading `property` may run.
fn getter(
    evaluator: &mut Evaluator<'_>,
    packages: &Packages,
    source: SourceId,
    property: ExprId,
) -> Option<Type> {
    let program = evaluator.program;
    // Most properties are fields, and their values are needed anyway.
    evaluator.variable(source, property).is_none().then_some(())?;
    let mut found = match program.facts(source).expr(property) {
        Expr::Name { scope, name, namespace } => {
            let lookup = Lookup { packages, name_ref: NameRef { source, scope, name, namespace } };
            Vec::from_iter(lookup.bare_property(evaluator))
        }
        Expr::Member { scope, base, name, namespace } => {
            let lookup = Lookup { packages, name_ref: NameRef { source, scope, name, namespace } };
            let receiver = evaluator.value(source, base);
            receiver
                .alternatives()
                .iter()
                .filter_map(|it| Some(lookup.spread_property(evaluator, it)?.0))
                .collect()
        }
        _ => return None,
    };
    found.retain(|it: &Member| {
        let decl = program.decl(it.symbol);
        decl.kind == DeclKind::Function
            && !decl.is(Flags::UNWRITTEN)
            && !program.is_external(it.symbol)
    });
    members::functions(found)
}
