//! What it costs to convert an argument to a parameter's type.

use super::is_cpp;
use super::overloads::declared_constructors;
use super::types::{self, has_qualifier, is_builtin, is_const, is_foreign};
use crate::facts::{Expr, Passing};
use crate::lang::c::vocabulary::{Attribute, Qualifier};
use crate::name;
use crate::semantics::{Argument, Evaluator, Fit, Type};

const PROMOTION: Fit = Fit::Costs(4);
const TO_BASE: Fit = Fit::Costs(7);
const STANDARD: Fit = Fit::Costs(8);
const TO_BOOL: Fit = Fit::Costs(9);
const USER_DEFINED: Fit = Fit::Costs(32);

pub fn fit(evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Fit {
    let from = argument.ty.bare();
    let is_open = |ty: &Type| matches!(ty, Type::Unknown | Type::Projection(..) | Type::Meta(_));
    let is_comparison = !argument.expr.is_known();
    if matches!(to.bare(), Type::Parameter(_))
        && (is_comparison || !is_open(from) && !matches!(from, Type::Parameter(_)))
    {
        let changes = has_qualifier(to, Qualifier::Reference) && !is_const(to);
        return Fit::when(!(changes && is_comparison && is_const(&argument.ty)));
    }
    if is_open(from) || is_open(to.bare()) || matches!(from, Type::Parameter(_)) {
        return Fit::Unsure;
    }
    let direct = standard_fit(evaluator, from, to.bare());
    let binds_directly = direct != Fit::No && (direct == Fit::YES || from.symbol().is_some());
    let is_temporary = is_temporary(evaluator, argument);
    if has_qualifier(to, Qualifier::Reference) && !is_const(to) {
        return if binds_directly && !is_const(&argument.ty) && !is_temporary {
            direct
        } else {
            Fit::No
        };
    }
    if has_qualifier(to, Qualifier::RvalueReference) && binds_directly && !is_temporary {
        return Fit::No;
    }
    match direct {
        Fit::No if argument.label != Some(Qualifier::Converted.into()) => {
            user_fit(evaluator, argument, to.bare())
        }
        fit => fit,
    }
}

pub fn is_temporary(evaluator: &Evaluator<'_>, argument: &Argument) -> bool {
    let is_named = has_qualifier(&argument.ty, Qualifier::Reference) || is_const(&argument.ty);
    match evaluator.program.facts(argument.source).expr(argument.expr) {
        Expr::Unknown => has_qualifier(&argument.ty, Qualifier::RvalueReference),
        Expr::Call { .. }
        | Expr::Instance(_)
        | Expr::Cast { .. }
        | Expr::Pointer(_)
        | Expr::Operation { .. }
        | Expr::Closure { .. } => {
            !is_named
                || matches!(&argument.ty, Type::Labelled(label, inner) if *label == Qualifier::RvalueReference.into() && !is_const(inner))
        }
        _ => false,
    }
}

/// By the conversions that the language makes itself.
fn standard_fit(evaluator: &mut Evaluator<'_>, from: &Type, to: &Type) -> Fit {
    let program = evaluator.program;

    let is_plain_enum = from.symbol().is_some_and(|it| {
        program.decl(it).has(Attribute::Enum) && !program.decl(it).has(Attribute::Explicit)
    });
    let is_zero = is_builtin(from, name!("0"));
    match (from, to, types::rank(from), types::rank(to)) {
        _ if from == to => Fit::YES,
        (.., Some(types::INT)) if is_zero => Fit::YES,
        (.., Some(..types::INT), Some(types::INT)) => PROMOTION,
        (.., Some(_), Some(_))
            if is_builtin(from, name!("float")) && is_builtin(to, name!("double")) =>
        {
            PROMOTION
        }
        (.., Some(_), Some(_)) => STANDARD,
        (.., Some(rank)) if is_plain_enum => {
            if rank == types::INT {
                PROMOTION
            } else {
                STANDARD
            }
        }
        (Type::Pointer(_) | Type::Array(_), ..) if is_builtin(to, name!("bool")) => TO_BOOL,
        (_, Type::Pointer(_), ..) if is_zero || is_builtin(from, name!("nullptr")) => STANDARD,
        (Type::Pointer(from) | Type::Array(from), Type::Pointer(to) | Type::Array(to), ..) => {
            pointer_fit(evaluator, from, to)
        }
        (Type::Functions(_) | Type::Closure(..) | Type::Function(_), ..) => {
            match evaluator.call_signature(to) {
                Some(_) if to.symbol().is_none() => STANDARD,
                Some(_) => USER_DEFINED,
                None if is_foreign(to) => Fit::Unsure,
                None => Fit::No,
            }
        }
        (Type::Named(..), Type::Named(..), ..) => class_fit(evaluator, from, to),
        _ if is_foreign(from) || is_foreign(to) => Fit::Unsure,
        _ => Fit::No,
    }
}

fn pointer_fit(evaluator: &mut Evaluator<'_>, from: &Type, to: &Type) -> Fit {
    if is_const(from) && !is_const(to) && !matches!(to, Type::Parameter(_) | Type::Unknown) {
        return Fit::No;
    }
    let fit = match (from.bare(), to.bare()) {
        (Type::Unknown | Type::Parameter(_) | Type::Projection(..), Type::Parameter(_)) => Fit::YES,
        (Type::Unknown | Type::Parameter(_) | Type::Projection(..), _)
        | (_, Type::Unknown | Type::Projection(..)) => Fit::Unsure,
        (_, Type::Parameter(_)) => Fit::YES,
        (from, to) if from == to => Fit::YES,
        (_, to) if is_builtin(to, name!("void")) => STANDARD,
        (from @ Type::Named(..), to @ Type::Named(..)) => class_fit(evaluator, from, to),
        (Type::Pointer(from), Type::Pointer(to)) => pointer_fit(evaluator, from, to),
        (Type::Function(_), Type::Function(_)) => Fit::YES,
        (from, to) => {
            if is_foreign(from) || is_foreign(to) {
                Fit::Unsure
            } else {
                Fit::No
            }
        }
    };
    match fit {
        Fit::Costs(cost) if is_const(to) && !is_const(from) => Fit::Costs(cost + 1),
        fit => fit,
    }
}

fn class_fit(evaluator: &mut Evaluator<'_>, from: &Type, to: &Type) -> Fit {
    let ancestors = evaluator.ancestors(from);
    match ancestors.iter().position(|it| it.symbol().is_some() && evaluator.may_equal(it, to)) {
        Some(0) => Fit::YES,
        Some(_) => TO_BASE,
        None => Fit::No,
    }
}

/// By a constructor of `to` or a conversion operator of the argument.
fn user_fit(evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Fit {
    let program = evaluator.program;
    // One such conversion may not follow another.
    let converted = Argument { label: Some(Qualifier::Converted.into()), ..argument.clone() };
    let mut best = Fit::No;
    if to.symbol().is_some_and(|it| is_cpp(program, it.source)) {
        for constructor in declared_constructors(evaluator, to) {
            let (decl, parameters) =
                (program.decl(constructor.symbol), evaluator.parameters(constructor.symbol));
            if let [first, rest @ ..] = &parameters[..]
                && !decl.has(Attribute::Explicit)
                && rest.iter().all(|it| it.passing != Passing::Required)
            {
                let asked = evaluator.substitute(&first.ty, &constructor.bindings);
                let fit = evaluator.fit(&converted, &asked);
                best = best.min(if decl.has(Attribute::Constrained) {
                    fit.max(Fit::Unsure)
                } else {
                    fit
                });
            }
        }
    }
    for class in evaluator.ancestors(&argument.ty).iter().filter_map(Type::symbol) {
        let converts = |&it: &_| {
            program.decl(it).has(Attribute::Conversion)
                && !program.decl(it).has(Attribute::Explicit)
                && !program.decl(it).has(Attribute::Friend)
        };
        for operator in program.children(class).filter(converts) {
            let ty = evaluator.declared_result(operator);
            best = best.min(evaluator.fit(&Argument { ty, ..converted.clone() }, to));
        }
    }
    if let Fit::Costs(_) = best { USER_DEFINED } else { best }
}
