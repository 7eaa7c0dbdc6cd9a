//! Members by their name alone, for languages in which any object that has a method will do.
//!
//! It guesses at receivers of unknown type, matches classes to the interfaces that they satisfy
//! without saying so, and links the uses of members that are no calls: properties and classes.

use std::sync::Arc;

use super::dynamic;
use super::dynamic::SharedOperation;
use crate::facts::{DeclKind, Expr, ExprId, Flags, Name, Site, SiteKind};
use crate::graph::{Confidence, Reason};
use crate::name;
use crate::semantics::{
    CycleRank, Evaluator, Link, Memo, NameRef, Program, SourceId, Subject, Symbol, Target, Type,
};

/// Whether both are setters, or neither is.
pub fn are_same_half(program: &Program<'_>, one: Symbol, other: Symbol) -> bool {
    program.decl(one).is(Flags::SETTER) == program.decl(other).is(Flags::SETTER)
}

/// What tells the two halves of a property apart. Nothing, for any other function.
pub fn accessor_label(flags: Flags) -> Name {
    match (flags.contains(Flags::GETTER), flags.contains(Flags::SETTER)) {
        (false, _) => Name::EMPTY,
        (true, false) => name!("get"),
        (true, true) => name!("set"),
    }
}

/// The members of all types that bear one name.
#[derive(Default)]
struct MembersByName {
    /// The methods and properties of the tree's types.
    methods: Vec<Symbol>,
    has_property: bool,
    field_count: usize,
    is_built_in: bool,
}

/// Among the languages of the family of `source`.
fn members_named(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    name: Name,
) -> Arc<MembersByName> {
    static MEMBERS: Memo<Arc<MembersByName>> = Memo::new(CycleRank::Aggregate);
    let (program, family) = (evaluator.program, evaluator.program.source(source).family);
    let gather = |_: &mut Evaluator<'_>| {
        let mut members = MembersByName::default();
        let is_member = |&it: &Symbol| program.decl(program.parent(it)).kind == DeclKind::Type;
        for symbol in program.declarations_named(family, name).filter(is_member) {
            let decl = program.decl(symbol);
            if program.is_external(symbol) {
                members.is_built_in = true;
            } else if is_method(program, symbol) && !decl.is(Flags::FORWARD) {
                members.methods.push(symbol);
                members.has_property |= decl.is(Flags::GETTER);
            } else if decl.kind == DeclKind::Variable {
                members.field_count += 1;
            }
        }
        Arc::new(members)
    };
    evaluator.memoized(&MEMBERS, Subject::Name { family, name }, gather).unwrap_or_default()
}

/// The method, if one class in the tree has it and no built-in or outside type is known to.
pub fn guess(evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
    let members = members_named(evaluator, name_ref.source, name_ref.name);
    let &[only] = &members.methods[..] else { return None };
    let program = evaluator.program;
    let is_test = |source| program.source(source).is_test();
    // A test's class only stands in for the one that the program uses.
    let is_mock = is_test(only.source) && !is_test(name_ref.source);
    // What the only method of its name overrides is outside the tree, where any class may have it.
    let is_outside_too = members.is_built_in || program.decl(only).is(Flags::OVERRIDE);
    let is_telling = !is_outside_too && !members.has_property && !is_mock;
    is_telling.then(|| Type::Functions(Arc::new([only.into()])))
}

/// Adds the edges of `source` that only these languages have. `constructor` is what its language
/// calls one.
pub fn link(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    constructor: Name,
    links: &mut Vec<Link>,
) {
    let (program, facts) = (evaluator.program, evaluator.program.facts(source));
    if program.source(source).is_library() {
        return;
    }
    for site in facts.sites() {
        let used = used_at(evaluator, source, site, constructor);
        links.extend(used.into_iter().map(|(callee, reason)| {
            let confidence = match callee {
                Target::Unresolved(_) => Confidence::Unresolved,
                _ => Confidence::Exact,
            };
            Link { callee, confidence, reason, ..Link::at(source, site) }
        }));
    }
    for (id, decl) in facts.decls() {
        if decl.kind == DeclKind::Type && decl.is(Flags::INTERFACE) {
            link_implementations(evaluator, source.symbol(id), links);
        }
    }
}

/// A reference site may hold a read or a write of a member, whose value is then
/// not kept: only a property runs there.
fn used_at(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    site: &Site,
    constructor: Name,
) -> Vec<(Target, Reason)> {
    let facts = evaluator.program.facts(source);
    let (used, is_written, is_kept) = match (site.kind, facts.expr(site.expr)) {
        (SiteKind::Call, Expr::Call { callee, .. }) => (callee, false, false),
        (SiteKind::Reference, Expr::Operation { code, operands }) => {
            (facts.list(operands)[0], code.is(SharedOperation::Write), false)
        }
        (SiteKind::Reference, _) => (site.expr, false, true),
        _ => return Vec::new(),
    };
    if let Expr::Member { base, name, .. } = facts.expr(used)
        && let members = members_named(evaluator, source, name)
        && (members.has_property || is_kept && !members.methods.is_empty())
    {
        let receiver = evaluator.value(source, base);
        // A property counts however rare it is among its namesakes, since reading it is its only use.
        let may_run = members.has_property || members.field_count <= members.methods.len();
        if !receiver.is_known() && site.kind == SiteKind::Reference && may_run {
            return vec![(Target::Unresolved(name), Reason::UnknownReceiver)];
        }
        let run = accessors(evaluator, &receiver, name, is_written);
        if !run.is_empty() {
            let run = run.into_iter().flat_map(|it| evaluator.definitions(it, source));
            return run.map(|it| (Target::Declared(it), Reason::Implicit)).collect();
        }
    }
    let constructor =
        is_kept.then(|| constructor_of(evaluator, source, used, constructor)).flatten();
    Vec::from_iter(constructor.map(|it| (Target::Declared(it), Reason::NamedAsValue)))
}

/// Whoever is handed a class may construct it.
fn constructor_of(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    value: ExprId,
    constructor: Name,
) -> Option<Symbol> {
    let (program, facts) = (evaluator.program, evaluator.program.facts(source));
    let Type::Meta(class) = evaluator.value(source, value) else { return None };
    let Type::Functions(found) = dynamic::method(evaluator, source, &class, constructor)? else {
        return None;
    };
    let is_named = program.decl(class.symbol()?).name == facts.last_name(value)
        || matches!(facts.expr(value), Expr::Name { .. });
    found.last().map(|it| it.symbol).filter(|&it| is_named && !program.is_external(it))
}

/// Dispatch from the methods of `interface` to those of each type that has all its members.
fn link_implementations(evaluator: &mut Evaluator<'_>, interface: Symbol, links: &mut Vec<Link>) {
    /// A name that more types have says nothing about which are meant.
    const MAX_CANDIDATES: usize = 40;
    let program = evaluator.program;
    let is_required = |member: &Symbol| {
        let decl = program.decl(*member);
        matches!(decl.kind, DeclKind::Function | DeclKind::Variable)
            && !decl.is(Flags::OPTIONAL | Flags::UNWRITTEN)
    };
    let lineage = evaluator.ancestors(&Type::This(interface));
    let members = lineage.iter().filter_map(Type::symbol).flat_map(|it| program.children(it));
    let required: Vec<Name> = members.filter(is_required).map(|it| program.decl(it).name).collect();
    for method in program.children(interface).filter(|&it| is_method(program, it)) {
        let namesakes = members_named(evaluator, interface.source, program.decl(method).name);
        if namesakes.methods.len() > MAX_CANDIDATES {
            continue;
        }
        for &candidate in &namesakes.methods {
            let owner = program.parent(candidate);
            let ancestors = evaluator.ancestors(&Type::This(owner));
            let owners = || ancestors.iter().filter_map(Type::symbol);
            let has = |&name| owners().any(|it| program.children_named(it, name).len() > 0);
            if !program.decl(owner).is(Flags::INTERFACE)
                && owners().all(|it| it != interface)
                && required.iter().all(has)
            {
                let link = program.dispatch(method, candidate, Reason::Implements);
                links.push(Link { confidence: Confidence::Likely, ..link });
                links.push(program.dispatch(interface, owner, Reason::Satisfies));
            }
        }
    }
}

fn is_method(program: &Program<'_>, symbol: Symbol) -> bool {
    let decl = program.decl(symbol);
    decl.kind == DeclKind::Function && !decl.is(Flags::CONSTRUCTOR | Flags::UNWRITTEN)
}

/// The getters or setters of the tree that a use of the member `name` runs.
fn accessors(
    evaluator: &mut Evaluator<'_>,
    receiver: &Type,
    name: Name,
    is_written: bool,
) -> Vec<Symbol> {
    let program = evaluator.program;
    let is_wanted_half = |&it: &Symbol| {
        program.decl(it).kind == DeclKind::Function
            && program.decl(it).is(Flags::SETTER) == is_written
    };
    let nearest = receiver.alternatives().iter().filter_map(|alternative| {
        evaluator.find_member(alternative, name, |_, _, members| {
            members.iter().map(|it| it.symbol).find(is_wanted_half)
        })
    });
    let is_accessor = |&it: &Symbol| program.decl(it).is(Flags::GETTER) && !program.is_external(it);
    let mut found: Vec<Symbol> = nearest.filter(is_accessor).collect();
    found.dedup();
    found
}
