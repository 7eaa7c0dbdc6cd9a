//! Which delegates a lambda suits.
//!
//! A body is evaluated only if its parameters have written types. Otherwise they would come from the
//! very overload that is being chosen, and only the body's form counts.

use std::cmp::Ordering;

use super::applicability::Given;
use super::conversions::{self, Conversion};
use super::types::{self, system_name};
use crate::facts::{Expr, ExprId, Passing};
use crate::lang::csharp::vocabulary::Operation;
use crate::name;
use crate::semantics::{CallSignature, Evaluator, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Gives {
    Nothing,
    Value,
    /// A call or an assignment, whose value may be dropped, or a `throw`.
    Either,
}

struct Lambda<'p> {
    /// The written type of each.
    parameters: &'p [ExprId],
    takes_any: bool,
    result: ExprId,
    is_async: bool,
    gives: Gives,
}

fn lambda<'p>(evaluator: &Evaluator<'p>, argument: &Given) -> Option<Lambda<'p>> {
    let Type::Closure(source, closure) = argument.ty else { return None };
    let facts = evaluator.program.facts(source);
    let Expr::Closure { signature, .. } = facts.expr(closure) else { return None };
    let Expr::Signature { parameters, result } = facts.expr(signature) else { return None };
    let inside = |expr, operation: Operation| match facts.expr(expr) {
        Expr::Operation { code, operands } if code.is(operation) => Some(facts.list(operands)[0]),
        _ => None,
    };
    let (parameters, awaited) = (facts.list(parameters), inside(result, Operation::Task));
    let gives = match awaited.unwrap_or(result) {
        body if inside(body, Operation::Discardable).is_some() => Gives::Either,
        body if facts.expr(body) == Expr::Builtin(name!("Void")) => Gives::Nothing,
        _ => Gives::Value,
    };
    let takes_any = parameters
        .iter()
        .any(|&it| matches!(facts.expr(it), Expr::Parameter { passing: Passing::Variadic, .. }));
    Some(Lambda { parameters, takes_any, result, is_async: awaited.is_some(), gives })
}

impl Lambda<'_> {
    /// What it gives, if that does not depend on the overload.
    fn own_result(&self, evaluator: &mut Evaluator<'_>, argument: &Given) -> Type {
        match self.parameters.iter().all(|it| it.is_known()) {
            true => evaluator.written_type(argument.source, self.result),
            false => Type::Unknown,
        }
    }
}

pub fn conversion(
    evaluator: &mut Evaluator<'_>,
    argument: &Given,
    to: &CallSignature,
) -> Conversion {
    let Some(lambda) = lambda(evaluator, argument) else { return Conversion::Unsure };
    let (program, source) = (evaluator.program, argument.source);
    let has_same_parameters = lambda.parameters.len() == to.parameters.len()
        && lambda.parameters.iter().zip(to.parameters.iter()).all(|(&written, asked)| {
            let written = evaluator.written_type(source, written);
            types::may_be_same(evaluator, &written, asked)
        });
    let wants_value = match system_name(program, &to.result) {
        Some("Void") => false,
        Some("Task" | "ValueTask") if lambda.is_async => {
            matches!(&to.result, Type::Named(_, all) if !all.is_empty())
        }
        _ if lambda.is_async && to.result.symbol().is_some() => return Conversion::None,
        _ if lambda.is_async => return Conversion::when(has_same_parameters || lambda.takes_any),
        _ => true,
    };
    let has_right_form =
        lambda.gives == Gives::Either || wants_value == (lambda.gives == Gives::Value);
    if !has_right_form || !has_same_parameters && !lambda.takes_any {
        return Conversion::None;
    }
    let result = if wants_value && !lambda.is_async {
        lambda.own_result(evaluator, argument)
    } else {
        Type::Unknown
    };
    // A literal or a lambda converts in more ways than its type shows.
    let is_plain = result.symbol().is_some() && conversions::numeric(program, &result).is_none();
    let is_void = system_name(program, &result) == Some("Void");
    let is_wrong = is_plain
        && conversions::implicit(evaluator, source, &result, &to.result) == Conversion::None;
    Conversion::when(!is_void && !is_wrong)
}

/// Which of two delegates a lambda suits better, and whether that is certain.
pub fn compare(
    evaluator: &mut Evaluator<'_>,
    argument: &Given,
    a: &CallSignature,
    b: &CallSignature,
) -> (Ordering, bool) {
    let (program, Some(lambda)) = (evaluator.program, lambda(evaluator, argument)) else {
        return (Ordering::Equal, true);
    };
    let result = lambda.own_result(evaluator, argument);
    let is_task = |ty: &Type| matches!(system_name(program, ty), Some("Task" | "ValueTask"));
    let mut rank = |asked: &Type| match system_name(program, asked) {
        Some("Void") => 3,
        _ if lambda.is_async && is_task(asked) => {
            u8::from(!matches!(asked, Type::Named(_, all) if !all.is_empty()))
        }
        _ if result.is_known() => 2 * u8::from(!types::may_be_same(evaluator, &result, asked)),
        // A lambda that is not `async` seldom gives a task.
        _ if is_task(asked) => 4,
        _ => 2,
    };
    let is_sure = result.is_known() || lambda.is_async || a.result == b.result;
    (rank(&a.result).cmp(&rank(&b.result)), is_sure)
}
