//! The members of types: which a name finds, who may use them, and which override which.

use super::{functions, joined, types};
use crate::facts::{DeclKind, Flags, Name, Namespace, Passing};
use crate::lang::csharp::vocabulary::{Attribute, indexer_name, initialiser_name};
use crate::semantics::{Evaluator, Member, NameRef, Symbol, Type};

/// All the methods of that name, from the nearest, or else the nearest other member.
pub fn declared(
    evaluator: &mut Evaluator<'_>,
    receiver: &Type,
    name_ref: NameRef,
    arity: usize,
) -> Option<Type> {
    // A nested type may be named in the very bases that a full search would need.
    if let (Type::Meta(ty), Namespace::Type) = (receiver, name_ref.namespace)
        && let Some(nested) = nested_type(evaluator, ty, name_ref, arity)
    {
        return Some(nested);
    }
    let (program, mut methods) = (evaluator.program, Vec::new());
    let is_class = receiver
        .clone()
        .instance()
        .symbol()
        .or(receiver.symbol())
        .is_some_and(|it| !program.decl(it).is(Flags::INTERFACE));
    let found = evaluator.find_member(receiver, name_ref.name, |evaluator, _, mut members| {
        // The library lists a member once, in the interface, for all classes that implement it.
        let is_of_interface = |it: Symbol| {
            program.decl(program.parent(it)).is(Flags::INTERFACE) && !program.is_library(it)
        };
        members.retain(|it| {
            !(is_class && is_of_interface(it.symbol))
                && is_wanted(evaluator, it, name_ref, arity)
                && is_accessible(evaluator, it.symbol, name_ref)
        });
        if program.decl(members.first()?.symbol).kind == DeclKind::Function {
            methods.extend(
                members.into_iter().filter(|it| program.decl(it.symbol).kind == DeclKind::Function),
            );
            return None;
        }
        methods.is_empty().then(|| meaning(evaluator, members, name_ref))?
    });
    found.or(functions(methods))
}

pub fn nested_type(
    evaluator: &mut Evaluator<'_>,
    outer: &Type,
    name_ref: NameRef,
    arity: usize,
) -> Option<Type> {
    let mut members = evaluator.own_members(outer, name_ref.name);
    members.retain(|it| is_wanted(evaluator, it, name_ref, arity));
    meaning(evaluator, members, name_ref)
}

/// What the variant that suits the place best stands for.
fn meaning(
    evaluator: &mut Evaluator<'_>,
    mut members: Vec<Member>,
    name_ref: NameRef,
) -> Option<Type> {
    let condition = evaluator.program.decl(name_ref.place()).condition;
    evaluator.keep_compiled(name_ref.source, condition, &mut members, |it| it.symbol);
    let member = members.into_iter().next()?;
    if evaluator.program.decl(member.symbol).kind != DeclKind::Type {
        return evaluator.meaning_of(member, name_ref.namespace);
    }
    let given = |it| member.bindings.get(it).cloned().unwrap_or_default();
    let arguments = evaluator.program.generics(member.symbol).map(given).collect();
    Some(Type::Named(types::first_part(evaluator, member.symbol), arguments).meta())
}

fn is_wanted(
    evaluator: &mut Evaluator<'_>,
    member: &Member,
    name_ref: NameRef,
    arity: usize,
) -> bool {
    let (program, decl) = (evaluator.program, evaluator.program.decl(member.symbol));
    match (decl.kind, name_ref.namespace) {
        _ if decl.has(Attribute::Explicit) => false,
        (DeclKind::Type, namespace) => {
            namespace != Namespace::Callable && types::arity(program, member.symbol) == arity
        }
        // In a pattern, the grammar takes `Colour.Red` for a type.
        (_, Namespace::Type) => decl.is(Flags::CONSTANT) && !member.is_bound,
        (DeclKind::Function, _) if decl.is(Flags::GETTER) => decl.name == indexer_name(),
        // A constructor has the name of its class, be it static or not.
        (DeclKind::Function, _) => decl.name != program.decl(program.parent(member.symbol)).name,
        // `list.Count()` passes over the property.
        (_, Namespace::Callable) => match evaluator.type_of_member(member) {
            Type::Unknown | Type::External(..) => !program.is_library(member.symbol),
            ty => evaluator.call_signature(&ty).is_some(),
        },
        _ => true,
    }
}

pub fn is_accessible(evaluator: &mut Evaluator<'_>, member: Symbol, from: NameRef) -> bool {
    let (program, decl) = (evaluator.program, evaluator.program.decl(member));
    if !decl.is(Flags::PRIVATE) && !decl.has(Attribute::Protected) {
        return true;
    }
    let owner = program.parent(member);
    let mut around =
        program.outwards(from.place()).filter(|&it| program.decl(it).kind == DeclKind::Type);
    around.any(|class| {
        types::is_one_type(evaluator, class, owner)
            || decl.has(Attribute::Protected)
                && types::seen_as(evaluator, &Type::This(class), owner).is_some()
    })
}

/// The member as something outside the tree, if `receiver` may have such.
pub fn outside(evaluator: &mut Evaluator<'_>, receiver: &Type, name_ref: NameRef) -> Option<Type> {
    let (program, ty) =
        (evaluator.program, if let Type::Meta(ty) = receiver { ty } else { receiver });
    let ancestors = evaluator.ancestors(ty);
    let is_of_class =
        |it: &&Type| it.symbol().is_none_or(|it| !program.decl(it).is(Flags::INTERFACE));
    let mut outside = ancestors
        .iter()
        .enumerate()
        .filter(|(depth, it)| {
            types::is_outside(program, it) && (*depth == 0 || !types::is_object(program, it))
        })
        .map(|it| it.1);
    let owner = outside.clone().find(is_of_class).or(outside.next())?;
    let (name, arguments) = match owner {
        Type::Named(symbol, arguments) => (Name::new(&program.qualified(*symbol)), arguments),
        Type::External(name, arguments) => (*name, arguments),
        _ => return None,
    };
    let path = Type::external(joined(name, name_ref.name));
    match name_ref.namespace {
        Namespace::Callable => Some(path),
        // A property of `Box<Order>` may well be an `Order`.
        Namespace::Value if !arguments.is_empty() => None,
        _ => Some(path.meta()),
    }
}

/// What `new` runs for the type `ty`.
pub fn construction(evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Type> {
    let program = evaluator.program;
    let outside = |whole: &str| {
        let name = whole.rsplit('.').next().unwrap_or(whole);
        Some(Type::external(Name::new(&format!("{whole}.{name}"))))
    };
    match ty {
        Type::External(name, _) => outside(name.as_str()),
        _ if types::system_name(program, ty) == Some("Void") => None,
        // `new Handler(Save)` only converts.
        _ if evaluator.call_signature(ty).is_some() => None,
        Type::Named(class, _) => {
            let mut all = constructors(evaluator, ty, program.decl(*class).name);
            let is_written = |it: &Member| !program.decl(it.symbol).has(Attribute::Initialiser);
            if all.iter().any(is_written) {
                all.retain(is_written);
            }
            functions(all).or_else(|| {
                program.is_library(*class).then(|| outside(&program.qualified(*class)))?
            })
        }
        _ => None,
    }
}

/// The functions that hold the field initialisers of `class`, in all of its parts.
pub fn initialisers(evaluator: &mut Evaluator<'_>, class: &Type) -> Option<Type> {
    let (program, name) = (evaluator.program, evaluator.program.decl(class.symbol()?).name);
    let mut all = [initialiser_name(), name].map(|it| constructors(evaluator, class, it)).concat();
    all.retain(|it| program.decl(it.symbol).has(Attribute::Initialiser));
    functions(all)
}

fn constructors(evaluator: &mut Evaluator<'_>, class: &Type, name: Name) -> Vec<Member> {
    let mut all = evaluator.own_members(class, name);
    all.retain(|it| evaluator.program.decl(it.symbol).is(Flags::CONSTRUCTOR));
    all
}

/// The accessors of one `kind` that the property or event `variable` has.
pub fn accessors(evaluator: &mut Evaluator<'_>, variable: Symbol, kind: Attribute) -> Option<Type> {
    let (program, name) = (evaluator.program, evaluator.program.decl(variable).name);
    let is_it = |it: &Member| {
        program.decl(it.symbol).has(kind) && !program.decl(it.symbol).has(Attribute::Explicit)
    };
    let owner = evaluator.own_type(program.parent(variable));
    let mut found = evaluator.own_members(&owner, name);
    found.retain(is_it);
    // An override may leave one of the two to its base.
    if found.is_empty() && program.decl(variable).is(Flags::OVERRIDE) {
        return evaluator.find_member(&owner, name, |_, _, all| {
            functions(all.into_iter().filter(is_it).collect())
        });
    }
    functions(found)
}

/// The bodies of a partial method.
pub fn implementations(evaluator: &mut Evaluator<'_>, declaration: Symbol) -> Vec<Symbol> {
    let (program, owner) =
        (evaluator.program, evaluator.own_type(evaluator.program.parent(declaration)));
    let mut all = evaluator.own_members(&owner, program.decl(declaration).name);
    all.retain(|it| {
        let decl = program.decl(it.symbol);
        decl.has(Attribute::Partial)
            && !decl.is(Flags::FORWARD)
            && have_same_signature(evaluator, &declaration.into(), it)
    });
    all.into_iter().map(|it| it.symbol).collect()
}

pub fn overrides(evaluator: &mut Evaluator<'_>, method: Symbol, base: &Member) -> bool {
    let program = evaluator.program;
    let (ours, theirs, owner) =
        (program.decl(method), program.decl(base.symbol), program.parent(base.symbol));
    let may_replace = match program.decl(owner).is(Flags::INTERFACE) {
        true if ours.has(Attribute::Explicit) => is_for_interface(evaluator, method, owner),
        // A namesake in an interface only hides its base's.
        true => {
            ours.has(Attribute::Public)
                && !program.decl(program.parent(method)).is(Flags::INTERFACE)
                && !program.children_named(program.parent(method), ours.name).any(|other| {
                    program.decl(other).has(Attribute::Explicit)
                        && is_for_interface(evaluator, other, owner)
                        && have_same_signature(evaluator, &other.into(), base)
                })
        }
        false => ours.is(Flags::OVERRIDE),
    };
    may_replace
        && !theirs.has(Attribute::Explicit)
        && have_same_signature(evaluator, &method.into(), base)
}

fn is_for_interface(evaluator: &mut Evaluator<'_>, method: Symbol, interface: Symbol) -> bool {
    let is_function = evaluator.program.decl(method).kind == DeclKind::Function;
    let named =
        is_function.then(|| evaluator.bases(method).first().and_then(Type::symbol)).flatten();
    named.is_some_and(|it| types::is_one_type(evaluator, it, interface))
}

/// Whether two functions take the same types. Their own type parameters match by position.
pub fn have_same_signature(evaluator: &mut Evaluator<'_>, a: &Member, b: &Member) -> bool {
    let program = evaluator.program;
    let (these, those) = (evaluator.parameters(a.symbol), evaluator.parameters(b.symbol));
    let kinds = [Attribute::Get, Attribute::Set, Attribute::Add, Attribute::Remove];
    if these.len() != those.len()
        || program.generics(a.symbol).count() != program.generics(b.symbol).count()
        || kinds.iter().any(|&it| program.decl(a.symbol).has(it) != program.decl(b.symbol).has(it))
    {
        return false;
    }
    let (mut ours, mut theirs) = (a.bindings.clone(), b.bindings.clone());
    for (own, other) in program.generics(a.symbol).zip(program.generics(b.symbol)) {
        ours.set(own, Type::Parameter(own));
        theirs.set(other, Type::Parameter(own));
    }
    these.iter().zip(those.iter()).all(|(this, that)| {
        let (x, y) =
            (evaluator.substitute(&this.ty, &ours), evaluator.substitute(&that.ty, &theirs));
        let is_variadic = |passing| passing == Passing::Variadic;
        is_variadic(this.passing) == is_variadic(that.passing)
            && types::is_by_reference(&x) == types::is_by_reference(&y)
            && types::may_be_same(evaluator, &x, &y)
    })
}
