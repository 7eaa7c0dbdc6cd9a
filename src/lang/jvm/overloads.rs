//! Which overload a call runs: boxing, widening, `null`, lambdas, and methods that are inherited twice.

use std::borrow::Cow;

use super::kotlin::{self, levels};
use super::members::{are_one_method, has_outside_ancestor};
use super::primitives::Primitive;
use super::vocabulary::Attribute;
use super::{groovy, is_groovy, is_kotlin};
use crate::facts::{DeclKind, Expr, Flags, Name, Passing};
use crate::lang::conventions::{JVM, Place, Role};
use crate::name;
use crate::semantics::{Argument, Call, Evaluator, Fit, Member, Program, Selection, Symbol, Type};

const WIDENING: Fit = Fit::Costs(1);
/// An overload that boxes or unboxes is tried only after all that do not.
const BOXING: Fit = Fit::Costs(8);

pub fn select(evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Selection {
    let program = evaluator.program;
    let found = &*without_replaced_stubs(program, found);
    if is_groovy(program.facts(call.source)) {
        return groovy::rules::overloads::select(evaluator, call, found);
    }
    let is_member = program.decl(program.parent(found[0].symbol)).kind == DeclKind::Type
        && levels::extended(evaluator, &found[0]).is_none();
    let may_be_outside = is_member && has_outside_ancestor(evaluator, &found[0].bindings.this);
    let is_external = |member: &Member| program.is_external(member.symbol);
    let mut selection = match found {
        [only] if !may_be_outside && has_room(evaluator, call, only) => {
            Selection { functions: vec![only.clone()], ..Selection::default() }
        }
        _ if may_be_outside || found.len() == 1 => {
            let arguments = evaluator.arguments(call);
            evaluator.best_overload(&arguments, found).unwrap_or_default()
        }
        _ => evaluator.select_overload(call, found),
    };
    if selection.is_doubtful
        && let Some(other) = other_than_caller(evaluator, call, found, &selection)
    {
        selection.functions = other.functions;
    }
    // All overloads outside the tree are one function, and the library lists only some.
    selection.is_doubtful &= !found.iter().all(is_external);
    if let Some(chosen) = selection.functions.first() {
        // An outside overload that needs no varargs would come first.
        let parameters = evaluator.parameters(chosen.symbol);
        let is_variadic = parameters.iter().any(|it| it.passing == Passing::Variadic);
        selection.is_doubtful |= may_be_outside && is_variadic
            || levels::receiver_fit(evaluator, call.source, chosen) == Some(Fit::Unsure);
    }
    let chosen = match selection.functions.first() {
        Some(chosen) => Some(as_inherited(evaluator, found, chosen)),
        None => found.iter().find(|member| is_external(member)).cloned(),
    };
    Selection { functions: Vec::from_iter(chosen), ..selection }
}

/// A tree that is itself a library declares all the overloads of a name in their package or class.
fn without_replaced_stubs<'m>(program: &Program<'_>, found: &'m [Member]) -> Cow<'m, [Member]> {
    let is_stub = |member: &&Member| program.is_library(member.symbol);
    if found.iter().all(|it| is_stub(&it) == is_stub(&&found[0])) {
        return found.into();
    }
    let owner = |member: &Member| program.qualified(program.parent(member.symbol));
    let own_owners = Vec::from_iter(found.iter().filter(|it| !is_stub(it)).map(owner));
    found.iter().filter(|it| !is_stub(it) || !own_owners.contains(&owner(it))).cloned().collect()
}

/// In doubt, an overload passes the work on to another rather than to itself.
pub fn other_than_caller(
    evaluator: &mut Evaluator<'_>,
    call: Call,
    found: &[Member],
    selection: &Selection,
) -> Option<Selection> {
    let chosen = selection.functions.first().filter(|it| it.symbol.source == call.source)?;
    (evaluator.program.facts(call.source).site_of(call.expr)?.owner == chosen.symbol.decl)
        .then_some(())?;
    let others: Vec<Member> =
        found.iter().filter(|it| !are_one_method(evaluator, it, chosen)).cloned().collect();
    let arguments = evaluator.arguments(call);
    evaluator.best_overload(&arguments, &others)
}

/// Whether the number of arguments suits `function`.
fn has_room(evaluator: &mut Evaluator<'_>, call: Call, function: &Member) -> bool {
    let parameters = evaluator.parameters(function.symbol);
    let count = evaluator.call_parts(call).1.len();
    count == parameters.len() || parameters.iter().any(|it| it.passing != Passing::Required)
}

/// Of the declarations of the method `chosen` among `found`, the one that the receiver inherits.
pub fn as_inherited(evaluator: &mut Evaluator<'_>, found: &[Member], chosen: &Member) -> Member {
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
    // A Groovy trait's method is copied into the class that takes it on, so it beats a superclass's.
    let is_of_trait =
        |it: &&&Member| program.decl(owner(it)).has(Attribute::Trait) && !is_abstract(it);
    if let Some(&in_trait) = twins.iter().find(is_of_trait)
        && let Some(in_class) = twins.iter().find(|it| is_class(owner(it)))
        && evaluator.as_ancestor(&Type::This(owner(in_class)), owner(in_trait)).is_none()
    {
        return in_trait.clone();
    }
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
    if let Some(&concrete) = twins.iter().find(|twin| !is_abstract(twin)) {
        return concrete.clone();
    }
    // Of equal abstract methods javac takes the one with the narrowest result, or else the last.
    let narrowest = twins.into_iter().max_by_key(|twin| {
        let result = evaluator.signature_of_function(twin).result.clone();
        evaluator.ancestors(&result).len()
    });
    narrowest.unwrap_or(chosen).clone()
}

pub fn fit(evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
    let program = evaluator.program;
    let from = &argument.ty;
    if is_literal(program, argument, name!("null")) && !from.is_known() {
        return Some(Fit::when(Primitive::of(to).is_none()));
    }
    if is_kotlin(program.facts(argument.source))
        && let Some(fit) = kotlin_fit(evaluator, argument, to)
    {
        return Some(fit);
    }
    if is_groovy(program.facts(argument.source))
        && let Some(fit) = groovy::rules::overloads::fit(evaluator, argument, to)
    {
        return Some(fit);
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
            // An outside field may be of any type but one of the tree.
            Type::External(..)
                if is_of_unknown_type(from)
                    && to.symbol().is_none_or(|it| program.is_external(it)) =>
            {
                Some(evaluator.plain_fit(&Argument { ty: Type::Unknown, ..argument.clone() }, to))
            }
            _ => fit_by_custom(evaluator, from, to),
        },
    }
}

/// What is known of a class with outside ancestors all the same.
fn fit_by_custom(evaluator: &mut Evaluator<'_>, from: &Type, to: &Type) -> Option<Fit> {
    let program = evaluator.program;
    let class = to.symbol().filter(|&class| program.is_library(class))?;
    match (program.decl(class).name.as_str(), from) {
        ("Throwable", Type::External(..) | Type::Named(..)) => {
            let is_thrown = |ancestor: &Type| match ancestor {
                Type::External(name, _) => JVM.has(Place::Type, Role::Exception, name.as_str()),
                _ => ancestor.symbol() == Some(class),
            };
            Some(Fit::when(evaluator.ancestors(from).iter().any(is_thrown)))
        }
        // Nothing extends these.
        (name, Type::External(..) | Type::Named(..))
            if matches!(name, "String" | "Class") || Primitive::in_box(program, to).is_some() =>
        {
            Some(Fit::when(from.symbol() == Some(class)))
        }
        _ => None,
    }
}

/// Kotlin knows no boxing and widens only literals, and a lambda may leave out its one parameter.
fn kotlin_fit(evaluator: &mut Evaluator<'_>, argument: &Argument, to: &Type) -> Option<Fit> {
    let program = evaluator.program;
    let primitive = |ty| Primitive::of(ty).or(Primitive::in_box(program, ty));
    match (&argument.ty, primitive(&argument.ty), primitive(to)) {
        (_, Some(from), Some(to)) if from == to => Some(Fit::YES),
        (_, Some(from), Some(to)) => {
            let is_integer =
                from == Primitive::Int && to <= Primitive::Long && to != Primitive::Char;
            let is_literal = is_literal(program, argument, name!("Integer"));
            Some(if is_integer && is_literal { WIDENING } else { Fit::No })
        }
        (&Type::Closure(source, closure), ..) => {
            let facts = program.facts(source);
            let Expr::Closure { signature, .. } = facts.expr(closure) else { return None };
            let Expr::Signature { parameters, .. } = facts.expr(signature) else { return None };
            let (written, asked) =
                (facts.list(parameters).len(), kotlin::rules::arity(evaluator, to)?);
            Some(Fit::when(written == asked || (written, asked) == (0, 1)))
        }
        (Type::Meta(class), ..) => {
            let ty =
                class.symbol().and_then(|it| levels::object_of(program, it)).unwrap_or_default();
            Some(evaluator.fit(&Argument { ty, ..argument.clone() }, to))
        }
        _ => None,
    }
}

fn is_literal(program: &Program<'_>, argument: &Argument, of_type: Name) -> bool {
    let facts = program.facts(argument.source);
    matches!(facts.expr(argument.expr), Expr::Instance(ty) if facts.expr(ty) == Expr::Builtin(of_type))
}

/// An outside name is a class by custom if it is in mixed case with a capital; else it is a field.
pub fn is_of_unknown_type(ty: &Type) -> bool {
    match ty {
        Type::External(name, _) => {
            let last = name.last_part();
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
    let wants_nothing =
        Primitive::of(&evaluator.call_signature(to)?.result) == Some(Primitive::Void);
    let gives_nothing = facts.expr(result) == Expr::Builtin(name!("void"));
    let by_count = evaluator.plain_fit(argument, to);
    Some(if wants_nothing == gives_nothing { by_count } else { by_count.max(WIDENING) })
}
