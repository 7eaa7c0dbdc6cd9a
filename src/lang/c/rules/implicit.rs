//! The constructors and destructors that C++ runs with nothing written.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::overloads::declared_constructors;
use super::types;
use crate::facts::{DeclKind, Expr, ExprId, Flags, Name, Passing, Site, SiteKind};
use crate::graph::{Reason, Timing};
use crate::lang::c::vocabulary::{Attribute, INITIALIZERS, Qualifier};
use crate::semantics::{
    Argument, Call, CycleRank, Evaluator, Link, Member, Memo, SourceId, Symbol, Target, Type,
};

/// The written functions that destroy an object of type `ty`.
pub fn destructors(evaluator: &mut Evaluator<'_>, ty: &Type) -> Arc<[Symbol]> {
    static DESTRUCTORS: Memo<Arc<[Symbol]>> = Memo::new(CycleRank::Aggregate);
    let program = evaluator.program;
    let Some(class) = class_of(evaluator, ty) else { return Arc::default() };
    let find = |evaluator: &mut Evaluator<'_>| {
        let own =
            program.children_named(class, Name::new(&format!("~{}", program.decl(class).name)));
        let own: Arc<[Symbol]> = own.filter(|&it| !program.decl(it).is(Flags::UNWRITTEN)).collect();
        if own.is_empty() { of_parts(evaluator, class, &[], destructors).into() } else { own }
    };
    evaluator.memoized(&DESTRUCTORS, class, find).unwrap_or_default()
}

/// The written functions that make an object of type `ty` from no arguments.
fn default_constructors(evaluator: &mut Evaluator<'_>, ty: &Type) -> Arc<[Symbol]> {
    static CONSTRUCTORS: Memo<Arc<[Symbol]>> = Memo::new(CycleRank::Aggregate);
    let program = evaluator.program;
    let Some(class) = class_of(evaluator, ty) else { return Arc::default() };
    let find = |evaluator: &mut Evaluator<'_>| {
        let declared = program.children_named(class, program.decl(class).name);
        let mut own = Vec::from_iter(declared.filter(|&it| !program.decl(it).is(Flags::UNWRITTEN)));
        own.retain(|&it| evaluator.parameters(it).iter().all(|it| it.passing != Passing::Required));
        if own.is_empty() { of_parts(evaluator, class, &[], default_constructors) } else { own }
            .into()
    };
    evaluator.memoized(&CONSTRUCTORS, class, find).unwrap_or_default()
}

/// The class of the tree that an object of type `ty`, or each of an array, has.
fn class_of(evaluator: &Evaluator<'_>, ty: &Type) -> Option<Symbol> {
    match ty.bare() {
        _ if types::is_reference(ty) => None,
        Type::Array(element) => class_of(evaluator, element),
        _ => ty.symbol().filter(|&it| !evaluator.program.is_external(it)),
    }
}

/// What `functions` gives for each base and field of `class` that is not among `named`.
fn of_parts(
    evaluator: &mut Evaluator<'_>,
    class: Symbol,
    named: &[Name],
    functions: fn(&mut Evaluator<'_>, &Type) -> Arc<[Symbol]>,
) -> Vec<Symbol> {
    let program = evaluator.program;
    let is_left = |it: Symbol| !named.contains(&program.decl(it).name);
    let mut parts = evaluator.bases(class).to_vec();
    parts.retain(|base| base.symbol().is_some_and(is_left));
    let fields = program.children(class).filter(|&it| {
        let decl = program.decl(it);
        decl.kind == DeclKind::Variable && !decl.is(Flags::STATIC) && is_left(it)
    });
    parts.extend(fields.map(|it| evaluator.declared_type(it)));
    let mut found = Vec::from_iter(parts.iter().flat_map(|it| functions(evaluator, it).to_vec()));
    found.sort_unstable();
    found.dedup();
    found
}

/// Adds the edges of the C++ file `source` that have no site of their own.
pub fn link(evaluator: &mut Evaluator<'_>, source: SourceId, out: &mut Vec<Link>) {
    let (program, facts) = (evaluator.program, evaluator.program.facts(source));
    let mut add = |evaluator: &mut Evaluator<'_>, site: &Site, functions: &[Symbol]| {
        let mut definitions =
            Vec::from_iter(functions.iter().flat_map(|&it| evaluator.definitions(it, source)));
        definitions.retain(|&it| !program.decl(it).is(Flags::UNWRITTEN));
        let link = Link { reason: Reason::Implicit, ..Link::at(source, site) };
        out.extend(definitions.into_iter().map(|it| Link { callee: Target::Declared(it), ..link }));
    };
    // A call whose result is returned makes it in its caller's place.
    let returned = facts.sites().iter().filter(|it| it.kind == SiteKind::Return).map(|it| it.expr);
    let returned = FxHashSet::from_iter(returned);
    for site in facts.sites() {
        let run = match (site.kind, facts.expr(site.expr)) {
            (SiteKind::Call | SiteKind::Implicit, Expr::Call { .. }) => {
                let call = Call { source, expr: site.expr };
                let mut run = around_call(evaluator, call);
                if site.kind == SiteKind::Call && !returned.contains(&site.expr) {
                    run.extend_from_slice(&temporary(evaluator, call));
                }
                run
            }
            (SiteKind::Return, _)
                if facts.closures_around(site.owner, site.position()).next().is_none() =>
            {
                let result = evaluator.declared_result(source.symbol(site.owner));
                conversion(evaluator, source, site.expr, &result)
            }
            _ => continue,
        };
        add(evaluator, site, &run);
    }
    for (id, decl) in facts.decls().filter(|(_, it)| it.kind == DeclKind::Function) {
        let is_destructor = decl.name.as_str().starts_with('~');
        if decl.is(Flags::FORWARD | Flags::UNWRITTEN)
            || !is_destructor && !decl.is(Flags::CONSTRUCTOR)
        {
            continue;
        }
        let Some(class) = evaluator.own_type(source.symbol(decl.parent)).symbol() else { continue };
        let named = Vec::from_iter(facts.list(decl.bases).iter().map(|&it| facts.last_name(it)));
        let run = match is_destructor {
            true => of_parts(evaluator, class, &[], destructors),
            // It leaves all to another constructor.
            false if named.contains(&decl.name) => continue,
            false => of_parts(evaluator, class, &named, default_constructors),
        };
        let (kind, expr, line) = (SiteKind::Implicit, ExprId::UNKNOWN, decl.line);
        let (timing, condition) = (Timing::Now, decl.condition);
        add(
            evaluator,
            &Site { kind, expr, owner: id, line, byte_column: 0, timing, condition },
            &run,
        );
    }
}

/// The constructors that `call` runs besides its callee: those that convert its arguments, and those
/// of what it makes.
fn around_call(evaluator: &mut Evaluator<'_>, call: Call) -> Vec<Symbol> {
    let (program, resolved) = (evaluator.program, evaluator.resolve(call));
    let [callee] = &resolved.callees[..] else { return Vec::new() };
    let function = callee.selection.functions.first().filter(|_| !callee.selection.is_doubtful);
    let is_written = |it: &Member| {
        let decl = program.decl(it.symbol);
        !decl.is(Flags::UNWRITTEN) && decl.name.as_str() != INITIALIZERS
    };
    if let Type::Meta(class) = &callee.written
        && evaluator.call_parts(call).1.is_empty()
        && !callee.selection.functions.iter().any(is_written)
    {
        return default_constructors(evaluator, class).to_vec();
    }
    let Some(function) = function else { return Vec::new() };
    let mut run = Vec::new();
    if program.decl(function.symbol).has(Attribute::Constructs)
        && let Some(class) =
            program.generics(function.symbol).next().and_then(|it| function.bindings.get(it))
    {
        let (found, arguments) =
            (declared_constructors(evaluator, class), evaluator.arguments(call));
        let best = evaluator.best_overload(&arguments, &found).unwrap_or_default();
        run.extend(best.functions.iter().map(|it| it.symbol));
    }
    let parameters = evaluator.parameters(function.symbol);
    let parameters = parameters.iter().filter(|it| it.passing != Passing::Receiver);
    for (&argument, parameter) in evaluator.call_parts(call).1.iter().zip(parameters) {
        run.extend(conversion(evaluator, call.source, argument, &parameter.ty));
    }
    run
}

/// The destructors of what `call` gives, if that is an object and nothing takes it over.
fn temporary(evaluator: &mut Evaluator<'_>, call: Call) -> Arc<[Symbol]> {
    let resolved = evaluator.resolve(call);
    // `new T(…)` and a field's initialiser are recorded as `T(…)` is, and their objects live on.
    if resolved.callees.iter().any(|it| matches!(it.written, Type::Meta(_))) {
        return Arc::default();
    }
    let result = evaluator.value(call.source, call.expr);
    destructors(evaluator, &result)
}

/// The constructor that makes a `to` of `value`, unless that is one already.
fn conversion(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    value: ExprId,
    to: &Type,
) -> Vec<Symbol> {
    let program = evaluator.program;
    let Some(class) = class_of(evaluator, to.bare()) else { return Vec::new() };
    let ty = evaluator.value(source, value);
    if matches!(ty.bare(), Type::Unknown | Type::Parameter(_))
        || evaluator.as_ancestor(&ty, class).is_some()
    {
        return Vec::new();
    }
    let mut found = declared_constructors(evaluator, to.bare());
    found.retain(|it| !program.decl(it.symbol).has(Attribute::Explicit));
    let argument = Argument { source, expr: value, label: Some(Qualifier::Converted.into()), ty };
    let best = evaluator.best_overload(&[argument], &found).filter(|it| !it.is_doubtful);
    best.unwrap_or_default().functions.iter().map(|it| it.symbol).collect()
}
