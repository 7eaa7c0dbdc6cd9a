//! The type of a value that two things are known of, or that is one of several.

use super::members;
use super::overloads::is_of_unknown_type;
use crate::facts::ExprId;
use crate::semantics::{Argument, Evaluator, Fit, SourceId, Type};

/// The type of a value of type `known` that is found to be a `tested` too.
pub fn narrow(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    known: &Type,
    tested: &Type,
) -> Type {
    if is_of_unknown_type(known) {
        tested.clone()
    } else if is_a(evaluator, source, known, tested) {
        known.clone()
    } else if is_a(evaluator, source, tested, known) {
        tested.clone()
    } else {
        Type::Intersection([tested.clone(), known.clone()].into_iter().collect())
    }
}

/// The nearest type that all the known ones of `arms` have.
pub fn common(evaluator: &mut Evaluator<'_>, source: SourceId, arms: &[Type]) -> Type {
    let mut known = arms.iter().filter(|arm| !is_of_unknown_type(arm));
    let Some(first) = known.next() else { return Type::Unknown };
    let ancestors = evaluator.ancestors(first);
    let program = evaluator.program;
    let mut candidates = std::iter::once(first).chain(ancestors.iter());
    let shared = candidates.find(|ty| known.clone().all(|arm| is_a(evaluator, source, arm, ty)));
    // Outside types may share more than is known of them.
    shared.filter(|ty| !members::is_object(program, ty)).unwrap_or(first).clone()
}

pub fn is_a(evaluator: &mut Evaluator<'_>, source: SourceId, ty: &Type, wider: &Type) -> bool {
    let argument = Argument { source, expr: ExprId::UNKNOWN, label: None, ty: ty.clone() };
    match wider {
        Type::Parameter(_) | Type::Intersection(_) => ty == wider,
        _ => evaluator.fit(&argument, wider) == Fit::YES,
    }
}
