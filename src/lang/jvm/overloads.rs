//! Which overload a call runs: boxing, widening, `null`, lambdas, and methods that are inherited twice.

use super::members::{are_one_method, has_outside_ancestor};
use super::primitives::Primitive;
use crate::facts::{Expr, Flags, Passing};
use crate::name;
use crate::resolve::{Argument, Call, Evaluator, Fit, Member, Program, Selection, Symbol, Type};

const WIDENING: Fit = Fit::Costs(1);
/// An overload that boxes or unboxes is tried only after all that do not.
const BOXING: Fit = Fit::Costs(8);

pub fn select(evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
    let program = evaluator.program;
    let may_be_outside = has_outside_ancestor(evaluator, &found[0].bindings.this);
    let is_in_library = |member: &Member| program.is_library(member.symbol);
    let mut selection = match found {
        [only] if !may_be_outside && has_room(evaluator, call, only) => {
            return Selection { functions: vec![only.clone()], ..Selection::default() };
        }
        _ if may_be_outside || found.len() == 1 => {
            let arguments = evaluator.arguments(call);
            evaluator.best_overload(&arguments, found).unwrap_or_default()
        }
        _ => evaluator.select_overload(call, found),
    };
    if found.iter().all(is_in_library) {
        // The library lists only some overloads, and all are one external function.
        selection.is_doubtful = false;
    }
    let chosen = match selection.functions.first() {
        Some(chosen) => Some(as_inherited(evaluator, found, chosen)),
        None => found.iter().find(|member| is_in_library(member)).cloned(),
    };
    Selection { functions: Vec::from_iter(chosen), ..selection }
}

/// Whether the number of arguments suits `function`.
fn has_room(evaluator: &mut Evaluator<'_>, call: Call, function: &Member) -> bool {
    let parameters = evaluator.parameters(function.symbol);
    let count = evaluator.call_parts(call).1.len();
    count == parameters.len() || parameters.iter().any(|it| it.passing != Passing::Required)
}

/// Of the declarations of the method `chosen` among `found`, the one that the receiver inherits.
fn as_inherited(evaluator: &mut Evaluator<'_>, found: &[Member], chosen: &Member) -> Member {
    let program = evaluator.program;
    let mut twins: Vec<&Member> =
        found.iter().filter(|it| are_one_method(evaluator, it, chosen)).collect();
    if twins.len() <= 1 {
        return chosen.clone();
    }
    let owner = |member: &Member| program.parent(member.symbol);
    let is_class = |ty: Symbol| !program.decl(ty).is(Flags::INTERFACE);
    let is_abstract = |member: &Member| program.decl(member.symbol).is(Flags::ABSTRACT);
    twins.sort_by_key(|twin| program.decl(twin.symbol).is(Flags::UNWRITTEN));
    // A class's own lineage comes before its interfaces.
    if chosen.bindings.this.symbol().is_some_and(is_class)
        && let Some(&in_class) = twins.iter().find(|it| is_class(owner(it)))
        && !is_abstract(in_class)
    {
        return in_class.clone();
    }
    let mut overridden = Vec::new();
    for twin in &twins {
        let ancestors = evaluator.ancestors(&Type::This(owner(twin)));
        overridden.extend(ancestors.iter().skip(1).filter_map(Type::symbol));
    }
    twins.retain(|twin| !overridden.contains(&owner(twin)));
    twins.into_iter().min_by_key(|twin| is_abstract(twin)).unwrap_or(chosen).clone()
}

pub fn fit(evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
    let program = evaluator.program;
    let from = &argument.ty;
    if is_null(program, argument) && !from.is_known() {
        return Some(Fit::when(Primitive::of(to).is_none()));
    }
    match (Primitive::of(from), Primitive::of(to)) {
        (Some(from), Some(to)) if from == to => Some(Fit::YES),
        (Some(from), Some(to)) => Some(if from.widens_to(to) { WIDENING } else { Fit::No }),
        (Some(from), None) => {
            let ty = from.boxed(evaluator, argument.source);
            Some(evaluator.plain_fit(&Argument { ty, ..argument.clone() }, to).max(BOXING))
        }
        (None, Some(to)) => Some(match Primitive::in_box(program, from) {
            Some(from) if from == to || from.widens_to(to) => BOXING,
            None if is_of_unknown_type(from) => Fit::Unsure,
            _ => Fit::No,
        }),
        (None, None) => match from {
            Type::Closure(..) => fit_of_lambda(evaluator, argument, to),
            // Only a class of the tree is known not to be the type of an outside field.
            Type::Outside(..) if is_of_unknown_type(from) && matches!(to, Type::Array(_)) => {
                Some(Fit::Unsure)
            }
            _ => None,
        },
    }
}

fn is_null(program: &Program<'_>, argument: &Argument) -> bool {
    let facts = program.facts(argument.source);
    matches!(facts.expr(argument.expr), Expr::Instance(ty) if facts.expr(ty) == Expr::Builtin(name!("null")))
}

/// An outside name is a class by custom if it is in mixed case with a capital; else it is a field.
pub fn is_of_unknown_type(ty: &Type) -> bool {
    match ty {
        Type::Outside(name, _) => {
            let last = name.as_str().rsplit('.').next().unwrap_or_default();
            !last.starts_with(char::is_uppercase) || !last.contains(char::is_lowercase)
        }
        _ => !ty.is_known(),
    }
}

/// Tells `Runnable` from `Callable` by whether the lambda gives a value.
fn fit_of_lambda(evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
    let Type::Closure(source, closure) = argument.ty else { return None };
    let facts = evaluator.program.facts(source);
    let Expr::Closure { signature, .. } = facts.expr(closure) else { return None };
    let Expr::Signature { result, .. } = facts.expr(signature) else { return None };
    let wants_nothing = Primitive::of(&evaluator.shape(to)?.result) == Some(Primitive::Void);
    let gives_nothing = facts.expr(result) == Expr::Builtin(name!("void"));
    let by_count = evaluator.plain_fit(argument, to);
    Some(if wants_nothing == gives_nothing { by_count } else { by_count.max(WIDENING) })
}
