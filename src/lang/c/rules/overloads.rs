//! Choosing among overloads, specializations and constructors.

use super::conversions::is_temporary;
use super::types::{self, is_const, is_reference};
use super::{links, prefer};
use crate::facts::{DeclKind, Expr, Flags};
use crate::lang::c::vocabulary::Attribute;
use crate::semantics::{Argument, Call, Evaluator, Fit, Member, Selection, Type};

pub fn select(evaluator: &mut Evaluator<'_>, call: Call, mut found: Vec<Member>) -> Selection {
    let program = evaluator.program;
    let decl = |member: &Member| program.decl(member.symbol);
    let is_unsettled = is_dependent_construction(evaluator, call, &found[0]);
    if found.len() == 1 {
        return Selection { functions: found, is_doubtful: is_unsettled, ..Selection::default() };
    }
    let specializations: Vec<Member> =
        found.iter().filter(|it| decl(it).has(Attribute::Specialization)).cloned().collect();
    prefer(&mut found, |it| !decl(it).has(Attribute::Specialization));
    keep_for_template_arguments(evaluator, call, &mut found);
    keep_for_object(evaluator, call, &mut found);

    let mut selection = evaluator.select_overload(call, &found);
    let Some(best) = selection.functions.first().cloned() else { return selection };
    let arguments = evaluator.arguments(call);
    found.retain(|it| decl(it).has(Attribute::Const) == decl(&best).has(Attribute::Const));
    selection.functions.retain(|it| found.contains(it));
    found.retain(|it| !selection.functions.contains(it));
    selection.is_doubtful |= is_unsettled;
    if decl(&best).has(Attribute::Constrained) {
        // A prototype and its own definition are no rivals.
        let is_rival = |it: &&Member| {
            decl(it).is(Flags::FORWARD) == decl(&best).is(Flags::FORWARD)
                || !evaluator.has_same_parameters(it, &best)
        };
        let rivals: Vec<Member> = found.iter().filter(is_rival).cloned().collect();
        selection.is_doubtful |= evaluator.best_overload(&arguments, &rivals).is_some();
        // A constraint is there to leave some arguments to the plain overloads.
        let plain =
            Vec::from_iter(rivals.into_iter().filter(|it| !decl(it).has(Attribute::Constrained)));
        if let Some(other) = evaluator.best_overload(&arguments, &plain) {
            selection.functions = other.functions;
        }
    }
    if let Some(special) =
        specializations.into_iter().find(|it| is_chosen(evaluator, it, &best, &arguments))
    {
        selection.functions = vec![special];
    }
    selection.functions.extend(in_other_branches(evaluator, &arguments, best, found));
    selection
}

/// The other branches of the `#if` around `best` may declare the function with other parameters.
fn in_other_branches(
    evaluator: &mut Evaluator<'_>,
    arguments: &[Argument],
    mut best: Member,
    mut rest: Vec<Member>,
) -> Vec<Member> {
    /// Few `#if`s have more branches, and each costs a pass over the overloads.
    const MAX_BRANCHES: usize = 4;
    let (program, mut found) = (evaluator.program, Vec::new());
    let is_guarded = |it: &Member| !program.decl(it.symbol).condition.is_empty();
    for _ in 0..MAX_BRANCHES {
        rest.retain(|it| {
            is_guarded(it)
                && is_guarded(&best)
                && !found.contains(it)
                && !evaluator.may_coexist(it.symbol, best.symbol)
        });
        let Some(next) = evaluator.best_overload(arguments, &rest) else { break };
        best = next.functions[0].clone();
        found.extend(next.functions);
    }
    found
}

/// In a template, `Alias(x)` may construct a specialization that only an instantiation tells.
fn is_dependent_construction(evaluator: &Evaluator<'_>, call: Call, function: &Member) -> bool {
    let decl = evaluator.program.decl(function.symbol);
    let written = evaluator.program.facts(call.source).last_name(evaluator.call_parts(call).0);
    decl.is(Flags::CONSTRUCTOR) && written != decl.name && !function.bindings.parameters.is_empty()
}

fn keep_for_template_arguments(evaluator: &mut Evaluator<'_>, call: Call, found: &mut Vec<Member>) {
    let (program, facts) = (evaluator.program, evaluator.program.facts(call.source));
    match facts.expr(evaluator.call_parts(call).0) {
        _ if program.decl(found[0].symbol).is(Flags::CONSTRUCTOR) => false,
        Expr::Apply { arguments, .. } => {
            prefer(found, |it| program.generics(it.symbol).next().is_some());
            prefer(found, |it| program.generics(it.symbol).count() >= facts.list(arguments).len())
        }
        _ => prefer(found, |it| is_deducible(evaluator, it)),
    };
}

/// Keeps the methods that the object may run. Of those that suit alike, the first will win.
fn keep_for_object(evaluator: &mut Evaluator<'_>, call: Call, found: &mut Vec<Member>) {
    let program = evaluator.program;
    let decl = |member: &Member| program.decl(member.symbol);
    let ty = found[0].bindings.this.clone();
    let is_on_const = is_const(&ty);
    let is_on_temporary = match program.facts(call.source).expr(evaluator.call_parts(call).0) {
        Expr::Member { base, .. } => {
            is_temporary(evaluator, &Argument { source: call.source, expr: base, label: None, ty })
        }
        _ => false,
    };
    let is_for_temporaries = |it: &Member| decl(it).label.as_str().rsplit(' ').next() == Some("&&");
    prefer(found, |it| is_on_temporary || !is_for_temporaries(it));
    prefer(found, |it| {
        !is_on_const || decl(it).has(Attribute::Const) || decl(it).is(Flags::STATIC)
    });
    found
        .sort_by_key(|it| (decl(it).has(Attribute::Const) != is_on_const, !is_for_temporaries(it)));
}

/// Whether `special` is the specialization of `template` that a call with `arguments` runs.
fn is_chosen(
    evaluator: &mut Evaluator<'_>,
    special: &Member,
    template: &Member,
    arguments: &[Argument],
) -> bool {
    let given = types::given_arguments(evaluator.program, template);
    let parameters = evaluator.parameters(special.symbol);
    let is_deduced = given.is_empty()
        && !arguments.is_empty()
        && arguments.iter().zip(&*parameters).all(|(it, to)| evaluator.fit(it, &to.ty) == Fit::YES);
    // In `template <> Duration Make()`, only the result shows the argument.
    let result = evaluator.declared_result(template.symbol);
    let is_for_result = matches!(result, Type::Parameter(generic)
        if template.bindings.get(generic).is_some_and(|it| *it == evaluator.declared_result(special.symbol) && it.is_known()));
    evaluator.program.generics(template.symbol).next().is_some()
        && parameters.len() == evaluator.parameters(template.symbol).len()
        && (is_deduced || is_for_result || types::is_for(evaluator, special.symbol, &given))
}

/// Whether a call with no template arguments could tell a function's first template parameter.
fn is_deducible(evaluator: &mut Evaluator<'_>, function: &Member) -> bool {
    let program = evaluator.program;
    let Some(first) = program.generics(function.symbol).next() else { return true };
    program.decl(first).ty.is_known()
        || program.decl(function.symbol).has(Attribute::Constrained)
        || !evaluator.parameters(function.symbol).is_empty()
}

/// The constructors that a call of `class` may run. One that the compiler writes is none.
pub fn constructors(evaluator: &mut Evaluator<'_>, class: &Type, call: Call) -> Option<Type> {
    let program = evaluator.program;
    let symbol = class.symbol().filter(|&it| !is_reference(class) && !program.is_external(it))?;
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
    // One that the compiler writes still runs the initialisers of the fields.
    let is_defaulted = |evaluator: &mut Evaluator<'_>, it: &Member| {
        program.decl(it.symbol).is(Flags::UNWRITTEN) && evaluator.parameters(it.symbol).is_empty()
    };
    let takes_nothing = evaluator.call_parts(call).1.is_empty();
    if !is_copy
        && (!is_written || takes_nothing && found.iter().any(|it| is_defaulted(evaluator, it)))
    {
        let all = links::initializers(evaluator, class.bare());
        // The class's own leads to the others.
        let count = if program.parent(*all.first()?) == symbol { 1 } else { all.len() };
        return Some(Type::Functions(all[..count].iter().map(|&it| it.into()).collect()));
    }
    is_written.then(|| Type::Functions(found.into()))
}

/// With those that `using Base::Base` brings in.
pub fn declared_constructors(evaluator: &mut Evaluator<'_>, class: &Type) -> Vec<Member> {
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
