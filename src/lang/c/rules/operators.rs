//! What operators and loops give, where a class may define them.

use super::{implicit, types};
use crate::facts::{DeclId, Expr, ExprId, Name, Namespace, Passing};
use crate::lang::c::vocabulary::{Attribute, Operation};
use crate::name;
use crate::semantics::{Call, Evaluator, NameRef, SourceId, Type};

pub fn evaluate(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    operation: Operation,
    operands: &[ExprId],
) -> Type {
    let first = evaluator.value_or_slot(source, operands[0]);
    match (operation, first.bare()) {
        (Operation::Copy, _) if matches!(first, Type::Slot(..)) => first,
        (Operation::Copy, bare) if types::is_builtin(bare, name!("0")) => types::number(types::INT),
        (Operation::Copy, bare) => bare.clone(),
        (Operation::Destroy, _) => match &implicit::destructors(evaluator, &first)[..] {
            [] => Type::Unknown,
            found => Type::Functions(found.iter().map(|&it| it.into()).collect()),
        },
        (Operation::Each, Type::Array(_)) => evaluator.element(&first),
        (Operation::Each, _) => {
            let iterator = result_of(evaluator, &first, name!("begin")).unwrap_or_default();
            pointee(evaluator, &iterator).unwrap_or_else(|| evaluator.element(&iterator))
        }
        (Operation::Arithmetic, left) => {
            let right = evaluator.value(source, operands[1]);
            evaluator
                .value(source, operands[2])
                .known()
                .unwrap_or_else(|| arithmetic(left, right.bare()))
        }
    }
}

fn arithmetic(left: &Type, right: &Type) -> Type {
    match (left, right, types::rank(left), types::rank(right)) {
        (.., Some(left), Some(right)) => types::number(left.max(right).max(types::INT)),
        (Type::Pointer(_), Type::Pointer(_), ..) => Type::external(name!("long")),
        (Type::Array(element), ..) => Type::Pointer(element.clone()),
        // `"a" + text`.
        (Type::Pointer(_), Type::Named(..), ..) => right.clone(),
        (.., Some(_), None) => Type::Unknown,
        _ => left.clone(),
    }
}

/// What `*` and `->` lead to from a smart pointer or an iterator.
pub fn pointee(evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Type> {
    if let Type::External(_, arguments) = ty.bare() {
        // An outside template of one class is a smart pointer or a container, if it has these at all.
        return matches!(&arguments[..], [class] if class.symbol().is_some())
            .then(|| ty.argument(0));
    }
    ty.symbol()?;
    let by_star = result_of(evaluator, ty, name!("operator*")).filter(|it| it.bare().is_known());
    by_star.or_else(|| {
        let pointer = result_of(evaluator, ty, name!("operator->"))?;
        Some(evaluator.element(&pointer))
    })
}

/// What the method `name` of `object` gives when it is called with no arguments.
fn result_of(evaluator: &mut Evaluator<'_>, object: &Type, name: Name) -> Option<Type> {
    let program = evaluator.program;
    let name_ref =
        NameRef::at(object.symbol()?.source.symbol(DeclId::FILE), name, Namespace::Callable);
    let Type::Functions(methods) = evaluator.member(object, name_ref)? else { return None };
    let nullary = methods.iter().filter(|it| {
        evaluator.parameters(it.symbol).iter().all(|it| it.passing == Passing::Receiver)
    });
    let method = nullary.min_by_key(|it| {
        program.decl(it.symbol).has(Attribute::Const) != types::is_const(object)
    })?;
    Some(evaluator.signature_of_function(method).result.clone())
}

/// What runs when an object is called.
pub fn call_operator(evaluator: &mut Evaluator<'_>, object: &Type, call: Call) -> Option<Type> {
    let program = evaluator.program;
    if let Some(function) = types::wrapped_function(program, object) {
        return Some(function);
    }
    let is_held = matches!(
        program.facts(call.source).expr(evaluator.call_parts(call).0),
        Expr::Local { .. } | Expr::Call { .. }
    );
    match object.bare() {
        Type::Named(..) => {
            let name_ref = NameRef::at(
                call.source.symbol(DeclId::FILE),
                name!("operator()"),
                Namespace::Callable,
            );
            evaluator.member(object, name_ref)
        }
        // Its type's name is not that of a function.
        Type::External(..) if is_held => Some(Type::Unknown),
        bare @ Type::Closure(..) => Some(bare.clone()),
        _ => None,
    }
}
