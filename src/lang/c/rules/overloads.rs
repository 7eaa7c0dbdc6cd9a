//! Choosing among overloads and constructors: what each argument costs to convert.

use super::types::{self, has_label, is_builtin, is_const, is_reference};
use super::{is_cpp, prefer};
use crate::facts::{DeclKind, Expr, Flags, Passing};
use crate::lang::c::{CONST, CONSTRAINED, CONVERSION, ENUM, EXPLICIT, FRIEND, SPECIALIZATION};
use crate::name;
use crate::resolve::{Argument, Call, Evaluator, Fit, Member, Selection, Type};

const PROMOTION: Fit = Fit::Costs(4);
const TO_BASE: Fit = Fit::Costs(7);
const STANDARD: Fit = Fit::Costs(8);
const TO_BOOL: Fit = Fit::Costs(9);
const USER_DEFINED: Fit = Fit::Costs(32);

pub fn select(evaluator: &mut Evaluator<'_>, call: Call, mut found: Vec<Member>) -> Selection {
    let program = evaluator.program;
    let decl = |member: &Member| program.decl(member.symbol);
    if found.len() == 1 {
        return Selection { functions: found, ..Selection::default() };
    }
    let specializations: Vec<Member> =
        found.iter().filter(|it| decl(it).is(SPECIALIZATION)).cloned().collect();
    prefer(&mut found, |it| !decl(it).is(SPECIALIZATION));
    if let Expr::Apply { arguments, .. } =
        program.facts(call.source).expr(evaluator.call_parts(call).0)
    {
        let given = program.facts(call.source).list(arguments).len();
        if !found.iter().any(|it| decl(it).is(Flags::CONSTRUCTOR)) {
            prefer(&mut found, |it| program.generics(it.symbol).next().is_some());
            prefer(&mut found, |it| program.generics(it.symbol).count() >= given);
        }
    } else {
        prefer(&mut found, |it| is_deducible(evaluator, it));
    }
    // Of overloads that suit alike, the first wins.
    let is_on_const = is_const(&found[0].bindings.this);
    found.sort_by_key(|it| {
        (
            decl(it).is(CONST) != is_on_const,
            decl(it).label.as_str().ends_with(", &&") || decl(it).label == name!("&&"),
        )
    });
    if is_on_const {
        prefer(&mut found, |it| decl(it).is(CONST | Flags::STATIC));
    }
    let mut selection = evaluator.select_overload(call, &found);
    let Some(best) = selection.functions.first().cloned() else { return selection };
    selection.functions.retain(|it| decl(it).is(CONST) == decl(&best).is(CONST));
    let has_rival = |it: &Member| {
        it.symbol != best.symbol
            && decl(it).is(Flags::FORWARD) == decl(&best).is(Flags::FORWARD)
            && decl(it).is(CONST) == decl(&best).is(CONST)
    };
    if decl(&best).is(CONSTRAINED) {
        let rivals: Vec<Member> = found.iter().filter(|it| has_rival(it)).cloned().collect();
        let arguments = evaluator.arguments(call);
        selection.is_doubtful |= evaluator.best_overload(&arguments, &rivals).is_some();
    }
    let given = types::given_arguments(program, &best);
    match specializations.into_iter().find(|it| types::is_for(evaluator, it.symbol, &given)) {
        Some(specialization) => Selection { functions: vec![specialization], ..selection },
        None => selection,
    }
}

/// Whether a call with no template arguments could tell a function's first template parameter.
fn is_deducible(evaluator: &mut Evaluator<'_>, function: &Member) -> bool {
    let program = evaluator.program;
    let Some(first) = program.generics(function.symbol).next() else { return true };
    program.decl(first).ty.is_known()
        || program.decl(function.symbol).is(CONSTRAINED)
        || !evaluator.parameters(function.symbol).is_empty()
}

/// The constructors that a call of `class` may run. One that the compiler writes is none.
pub fn constructors(evaluator: &mut Evaluator<'_>, class: &Type, call: Call) -> Option<Type> {
    let program = evaluator.program;
    let symbol = class.symbol().filter(|&it| !is_reference(class) && !program.is_library(it))?;
    let found = declared_constructors(evaluator, class.bare());
    let arguments = evaluator.arguments(call);
    let is_copy =
        matches!(&arguments[..], [only] if evaluator.as_ancestor(&only.ty, symbol).is_some());
    let copies = |evaluator: &mut Evaluator<'_>, it: &Member| {
        evaluator
            .parameters(it.symbol)
            .first()
            .is_some_and(|first| first.ty.symbol() == Some(symbol))
    };
    let is_written = match () {
        () if is_copy => found.iter().any(|it| copies(evaluator, it)),
        () if found.len() == 1 => {
            let untyped: Vec<_> =
                arguments.into_iter().map(|it| Argument { ty: Type::Unknown, ..it }).collect();
            evaluator.best_overload(&untyped, &found).is_some()
        }
        () => !found.is_empty(),
    };
    is_written.then(|| Type::Functions(found.into()))
}

/// With those that `using Base::Base` brings in.
fn declared_constructors(evaluator: &mut Evaluator<'_>, class: &Type) -> Vec<Member> {
    let program = evaluator.program;
    let mut found = Vec::new();
    for ancestor in evaluator.ancestors(class).iter() {
        let Some(symbol) = ancestor.symbol() else { break };
        let mut members = evaluator.own_members(ancestor, program.decl(symbol).name);
        let inherits = members.iter().any(|it| program.decl(it.symbol).kind == DeclKind::Import);
        members.retain(|it| {
            program.decl(it.symbol).is(Flags::CONSTRUCTOR) && program.parent(it.symbol) == symbol
        });
        found.extend(members);
        if !inherits {
            break;
        }
    }
    found
}

pub fn fit(evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Fit {
    let from = argument.ty.bare();
    let is_open = |ty: &Type| matches!(ty, Type::Unknown | Type::Projection(..) | Type::Meta(_));
    let is_comparison = !argument.expr.is_known();
    if matches!(to.bare(), Type::Parameter(_))
        && (is_comparison || !is_open(from) && !matches!(from, Type::Parameter(_)))
    {
        let changes = has_label(to, name!("&")) && !is_const(to);
        return Fit::when(!(changes && is_comparison && is_const(&argument.ty)));
    }
    if is_open(from) || is_open(to.bare()) || matches!(from, Type::Parameter(_)) {
        return Fit::Unsure;
    }
    let direct = standard_fit(evaluator, from, to.bare());
    let binds_directly = direct != Fit::No && (direct == Fit::YES || from.symbol().is_some());
    let is_temporary = is_temporary(evaluator, argument);
    if has_label(to, name!("&")) && !is_const(to) {
        return if binds_directly && !is_const(&argument.ty) && !is_temporary {
            direct
        } else {
            Fit::No
        };
    }
    if has_label(to, name!("&&")) && binds_directly && !is_temporary {
        return Fit::No;
    }
    match direct {
        Fit::No if argument.label != name!("converted") => user_fit(evaluator, argument, to.bare()),
        fit => fit,
    }
}

fn is_temporary(evaluator: &Evaluator<'_>, argument: &Argument) -> bool {
    let is_named = has_label(&argument.ty, name!("&")) || is_const(&argument.ty);
    match evaluator.program.facts(argument.source).expr(argument.expr) {
        Expr::Unknown => has_label(&argument.ty, name!("&&")),
        Expr::Call { .. }
        | Expr::Instance(_)
        | Expr::Pointer(_)
        | Expr::Special { .. }
        | Expr::Closure { .. } => {
            !is_named
                || matches!(&argument.ty, Type::Labelled(label, inner) if *label == name!("&&") && !is_const(inner))
        }
        _ => false,
    }
}

/// By the conversions that the language makes itself.
fn standard_fit(evaluator: &mut Evaluator<'_>, from: &Type, to: &Type) -> Fit {
    let program = evaluator.program;
    let is_foreign = |ty: &Type| matches!(ty, Type::Outside(..)) && !types::is_primitive(ty);
    let is_plain_enum =
        from.symbol().is_some_and(|it| program.decl(it).is(ENUM) && !program.decl(it).is(EXPLICIT));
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
            match evaluator.shape(to) {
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
            let is_foreign =
                |ty: &Type| matches!(ty, Type::Outside(..)) && !types::is_primitive(ty);
            if is_foreign(from) || is_foreign(to) { Fit::Unsure } else { Fit::No }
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
    let converted = Argument { label: name!("converted"), ..argument.clone() };
    let mut best = Fit::No;
    if to.symbol().is_some_and(|it| is_cpp(program, it.source)) {
        for constructor in declared_constructors(evaluator, to) {
            let (decl, parameters) =
                (program.decl(constructor.symbol), evaluator.parameters(constructor.symbol));
            if let [first, rest @ ..] = &parameters[..]
                && !decl.is(EXPLICIT)
                && rest.iter().all(|it| it.passing != Passing::Required)
            {
                let asked = evaluator.substitute(&first.ty, &constructor.bindings);
                let fit = evaluator.fit(&converted, &asked);
                best = best.min(if decl.is(CONSTRAINED) { fit.max(Fit::Unsure) } else { fit });
            }
        }
    }
    for class in evaluator.ancestors(&argument.ty).iter().filter_map(Type::symbol) {
        let converts =
            |&it: &_| program.decl(it).is(CONVERSION) && !program.decl(it).is(EXPLICIT | FRIEND);
        for operator in program.children(class).filter(converts) {
            let ty = evaluator.declared_result(operator);
            best = best.min(evaluator.fit(&Argument { ty, ..converted.clone() }, to));
        }
    }
    if let Fit::Costs(_) = best { USER_DEFINED } else { best }
}
