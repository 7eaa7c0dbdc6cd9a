//! Rust's method lookup: inherent methods, then traits in scope, then the same behind `Deref`.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::vocabulary::{Attribute, Qualifier};
use super::{expansions, outside};
use crate::facts::{DeclKind, Flags, Name, Namespace, Passing};
use crate::name;
use crate::semantics::{
    Call, CycleRank, Evaluator, Head, MAX_UNINDEXED, Member, Memo, NameRef, SourceId, Subject,
    Symbol, Type,
};

/// Steps of `Deref` to follow. `Pin<Box<Arc<Guard<T>>>>` takes four.
const MAX_DEREFS: usize = 8;

/// The field, method or associated item of a value or a type.
pub fn member(evaluator: &mut Evaluator<'_>, receiver: &Type, name_ref: NameRef) -> Option<Type> {
    if let Some(whole) = projected(receiver) {
        return projected_field(evaluator, whole, name_ref);
    }
    let found = match receiver {
        Type::Meta(ty) => {
            in_own_impl(evaluator, ty, name_ref).or_else(|| item(evaluator, ty, None, name_ref))
        }
        // An outside name may be a type as well as a value.
        Type::External(..) => item(evaluator, receiver, Some(&[]), name_ref)
            .or_else(|| item(evaluator, receiver, None, name_ref))
            .or_else(|| outside::member(evaluator, receiver, name_ref)),
        _ => {
            let mut wrappers = Vec::new();
            autoderef(evaluator, receiver, |evaluator, ty| {
                let found = member_of_exactly(evaluator, ty, &wrappers, name_ref);
                wrappers.extend(ty.symbol());
                found
            })
        }
    };
    found.or_else(|| last_resort(evaluator, receiver, name_ref))
}

/// The field or method of a value of `ty` that was reached through `wrappers`, with no more `Deref`.
pub fn member_of_exactly(
    evaluator: &mut Evaluator<'_>,
    ty: &Type,
    wrappers: &[Symbol],
    name_ref: NameRef,
) -> Option<Type> {
    match name_ref.namespace {
        Namespace::Value => field(evaluator, ty, name_ref),
        _ => item(evaluator, ty, Some(wrappers), name_ref),
    }
}

/// The first thing that `look` finds in `ty` or in what it dereferences to.
pub fn autoderef<T>(
    evaluator: &mut Evaluator<'_>,
    ty: &Type,
    mut look: impl FnMut(&mut Evaluator<'_>, &Type) -> Option<T>,
) -> Option<T> {
    let mut ty = ty.clone();
    for _ in 0..MAX_DEREFS {
        if let Some(found) = look(evaluator, &ty) {
            return Some(found);
        }
        ty = dereferenced(evaluator, &ty)?;
    }
    None
}

pub fn dereferenced(evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Type> {
    let program = evaluator.program;
    let name = name!("Target");
    let mut ancestors = evaluator.ancestors(ty).to_vec().into_iter();
    let has_target = ancestors.any(|it| {
        program.head(&it).is_some_and(|head| !program.extension_members(head, name).is_empty())
            || it
                .symbol()
                .is_some_and(|symbol| program.children_named(symbol, name).next().is_some())
    });
    has_target.then(|| evaluator.project(ty, name))
}

/// The associated type `name` of `ty`, or of what it points to.
pub fn associated_type(evaluator: &mut Evaluator<'_>, ty: &Type, name: Name) -> Type {
    autoderef(evaluator, ty, |evaluator, ty| evaluator.project(ty, name).known())
        .unwrap_or_default()
}

pub fn indexed(evaluator: &mut Evaluator<'_>, ty: &Type) -> Type {
    let element = autoderef(evaluator, ty, |evaluator, ty| match ty {
        Type::Array(element) => Some((**element).clone()),
        _ => evaluator.project(ty, name!("Output")).known(),
    });
    element.unwrap_or_default()
}

fn field(evaluator: &mut Evaluator<'_>, ty: &Type, name_ref: NameRef) -> Option<Type> {
    if let Type::Tuple(_) = ty {
        return Some(ty.argument(name_ref.name.as_str().parse().ok()?));
    }
    let program = evaluator.program;
    let members = evaluator.own_members(ty, name_ref.name).into_iter();
    let is_field = |it: &Member| {
        program.decl(it.symbol).kind == DeclKind::Variable
            && program.decl(program.parent(it.symbol)).kind == DeclKind::Type
    };
    evaluator.meaning(members.filter(is_field), name_ref)
}

/// The type that `ty` is a projection of, if it is one.
pub fn projected(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Labelled(label, whole) if *label == Qualifier::Projected.into() => Some(whole),
        _ => None,
    }
}

fn projected_field(evaluator: &mut Evaluator<'_>, whole: &Type, name_ref: NameRef) -> Option<Type> {
    let found = field(evaluator, whole, name_ref)?;
    let Some(variable) = found.variable().filter(|&it| is_pinned(evaluator, it)) else {
        return Some(found);
    };
    Some(pinned(evaluator, name_ref.source, found.into_value()).found_in(Some(variable)))
}

pub fn is_pinned(evaluator: &Evaluator<'_>, field: Symbol) -> bool {
    evaluator.program.decl(field).has(Attribute::Pinned)
}

/// `Pin<ty>`.
pub fn pinned(evaluator: &mut Evaluator<'_>, source: SourceId, ty: Type) -> Type {
    let pin = evaluator.builtin(source, name!("Pin")).meta();
    evaluator.with_type_arguments(pin, [ty].into_iter().collect()).instance()
}

/// `Self::Item` inside an `impl` that defines `Item`, whatever other traits call theirs.
fn in_own_impl(evaluator: &mut Evaluator<'_>, ty: &Type, name_ref: NameRef) -> Option<Type> {
    let program = evaluator.program;
    let is_impl = |&scope: &Symbol| program.decl(scope).kind == DeclKind::Extension;
    let own_impl = program
        .outwards(name_ref.place())
        .find(is_impl)
        .filter(|_| name_ref.namespace == Namespace::Type)?;
    let aliases = program
        .children_named(own_impl, name_ref.name)
        .filter(|&it| program.decl(it).kind == DeclKind::Alias);
    (evaluator.own_type(own_impl) == *ty)
        .then(|| evaluator.meaning(aliases.map(Member::from), name_ref))?
}

/// An associated item of exactly `ty`, or a method of a value that was reached through `wrappers`.
fn item(
    evaluator: &mut Evaluator<'_>,
    ty: &Type,
    wrappers: Option<&[Symbol]>,
    name_ref: NameRef,
) -> Option<Type> {
    let (program, is_bound) = (evaluator.program, wrappers.is_some());
    let reach = |evaluator: &mut Evaluator<'_>, mut members: Vec<Member>| {
        members.retain(|it| {
            wrappers.is_none_or(|wrappers| takes_self_from(evaluator, it.symbol, wrappers))
        });
        members.retain(|it| is_bound || !is_struct_field(evaluator, it.symbol));
        let reached = members.into_iter().map(|mut member| {
            member.bindings.this = ty.clone();
            Member { is_bound, ..member }
        });
        evaluator.meaning(reached, name_ref)
    };
    // For a trait or a type parameter, these are the traits that it is known to have.
    let mut from_traits = Vec::new();
    let inherent = evaluator.find_member(ty, name_ref.name, |evaluator, ancestor, mut members| {
        if members.is_empty() {
            members = expansions::methods(evaluator, ancestor, name_ref.name);
        }
        let (inherent, implemented) = members.into_iter().partition(|it| {
            let owner = program.decl(program.parent(it.symbol));
            owner.kind == DeclKind::Type
                || program.facts(it.symbol.source).list(owner.bases).is_empty()
        });
        from_traits.extend::<Vec<Member>>(implemented);
        reach(evaluator, inherent)
    });
    if inherent.is_some() {
        return inherent;
    }
    if from_traits.is_empty() {
        for &extension in own_impls(evaluator, ty, name_ref.name).iter() {
            from_traits.extend(through_impl(evaluator, extension, ty, name_ref.name));
        }
    }
    let (mut visible, hidden): (Vec<Member>, _) =
        from_traits.into_iter().partition(|it| is_trait_in_scope(evaluator, it.symbol, name_ref));
    if visible.is_empty() {
        visible = blanket_members(evaluator, ty, name_ref, true);
    }
    reach(evaluator, visible).or_else(|| {
        // Its trait may have come in under another name.
        let is_final = dereferenced(evaluator, ty).is_none()
            && evaluator.external_member(ty, name_ref).is_none();
        is_final.then(|| reach(evaluator, hidden))?
    })
}

/// The `impl`s of `head` that may give it a member called `name`, or be for a trait of that name.
fn impls<'p>(evaluator: &mut Evaluator<'p>, head: Head, name: Name) -> Cow<'p, [Symbol]> {
    static BY_NAME: Memo<Arc<FxHashMap<Name, Vec<Symbol>>>> = Memo::new(CycleRank::Index);
    let (program, all) = (evaluator.program, evaluator.program.extensions(head));
    let index = |evaluator: &mut Evaluator<'_>| {
        let mut index: FxHashMap<Name, Vec<Symbol>> = FxHashMap::default();
        for &extension in all {
            let traits = Vec::from_iter(evaluator.bases(extension).iter().filter_map(Type::symbol));
            let installed = Vec::from_iter(
                traits.iter().flat_map(|&it| evaluator.installed_declarations(it).to_vec()),
            );
            let owners = traits.iter().chain(&installed).chain([&extension]);
            let members = owners.flat_map(|&it| program.children(it));
            for named in members.chain(traits.iter().copied()) {
                let impls = index.entry(program.decl(named).name).or_default();
                impls.extend((impls.last() != Some(&extension)).then_some(extension));
            }
        }
        Arc::new(index)
    };
    if all.len() > MAX_UNINDEXED
        && let Some(index) = evaluator.memoized(&BY_NAME, Subject::list(all), index)
    {
        return index.get(&name).cloned().unwrap_or_default().into();
    }
    all.into()
}

/// Like [`impls`], for `ty` itself. A type parameter has none of its own.
fn own_impls<'p>(evaluator: &mut Evaluator<'p>, ty: &Type, name: Name) -> Cow<'p, [Symbol]> {
    let head = evaluator.program.head(ty).filter(|&head| head != Head::Any);
    head.map(|head| impls(evaluator, head, name)).unwrap_or_default()
}

/// What `extension`, or else the trait that it implements, gives `ty` under `name`.
pub(super) fn through_impl(
    evaluator: &mut Evaluator<'_>,
    extension: Symbol,
    ty: &Type,
    name: Name,
) -> Vec<Member> {
    let program = evaluator.program;
    let traits = evaluator.bases(extension);
    let declares = |scope: Symbol| program.children_named(scope, name).next().is_some();
    let implemented = traits.iter().find(|it| {
        it.symbol().is_some_and(declares) || !evaluator.installed_members(it, name).is_empty()
    });
    if implemented.is_none() && !declares(extension) {
        return Vec::new();
    }
    let Some(bindings) = evaluator.bind_extension(extension, ty) else { return Vec::new() };
    match implemented.filter(|_| !declares(extension)) {
        Some(implemented) => {
            let implemented = evaluator.substitute(implemented, &bindings);
            evaluator.own_members(&implemented, name)
        }
        None => {
            let own = program.children_named(extension, name);
            own.map(|symbol| Member { bindings: bindings.clone(), ..symbol.into() }).collect()
        }
    }
}

/// What `impl<T: Bound> Trait for T` gives `ty`, among those with bounds or those without.
fn blanket_members(
    evaluator: &mut Evaluator<'_>,
    ty: &Type,
    name_ref: NameRef,
    bounded: bool,
) -> Vec<Member> {
    for &extension in impls(evaluator, Head::Any, name_ref.name).iter() {
        let members = through_impl(evaluator, extension, ty, name_ref.name);
        if members.first().is_some_and(|it| is_trait_in_scope(evaluator, it.symbol, name_ref)) {
            let bounds = bounds_of_blanket(evaluator, extension);
            if bounds.is_empty() != bounded
                && bounds.iter().all(|bound| may_implement(evaluator, ty, bound, true))
            {
                return members;
            }
        }
    }
    Vec::new()
}

/// The bounds that we can check. The tree's types often derive a dependency's traits, unseen by us.
fn bounds_of_blanket(evaluator: &mut Evaluator<'_>, extension: Symbol) -> Vec<Symbol> {
    let blanket = evaluator.own_type(extension);
    let Type::Parameter(generic) = blanket else { return Vec::new() };
    let program = evaluator.program;
    let is_checked = |&it: &Symbol| program.is_external(extension) || !program.is_in_dependency(it);
    evaluator.bases(generic).iter().filter_map(Type::symbol).filter(is_checked).collect()
}

fn may_implement(
    evaluator: &mut Evaluator<'_>,
    ty: &Type,
    wanted: &Symbol,
    through_blankets: bool,
) -> bool {
    let program = evaluator.program;
    let is_for_wanted = |evaluator: &mut Evaluator<'_>, extension: Symbol| {
        evaluator.bases(extension).iter().any(|it| it.symbol() == Some(*wanted))
    };
    let name = program.decl(*wanted).name;
    evaluator.as_ancestor(ty, *wanted).is_some()
        || own_impls(evaluator, ty, name)
            .iter()
            .any(|&it| is_for_wanted(evaluator, it) && evaluator.bind_extension(it, ty).is_some())
        || matches!(ty, Type::External(..)) && program.is_external(*wanted)
        || through_blankets
            && impls(evaluator, Head::Any, name).iter().any(|&it| {
                is_for_wanted(evaluator, it)
                    && bounds_of_blanket(evaluator, it)
                        .iter()
                        .all(|bound| may_implement(evaluator, ty, bound, false))
            })
}

/// What every type has, or else a member of the outside type that the receiver comes down to.
pub(super) fn last_resort(
    evaluator: &mut Evaluator<'_>,
    receiver: &Type,
    name_ref: NameRef,
) -> Option<Type> {
    let is_bound = !matches!(receiver, Type::Meta(_));
    let ty = if is_bound { receiver.clone() } else { receiver.clone().instance() };
    let mut innermost = ty.clone();
    autoderef(evaluator, &ty, |_, ty| -> Option<()> {
        innermost = if is_bound { ty.clone() } else { innermost.clone() };
        None
    });
    if !innermost.is_known() {
        return None;
    }
    let universal =
        blanket_members(evaluator, &ty, name_ref, false).into_iter().map(|mut member| {
            member.bindings.this = ty.clone();
            Member { is_bound, ..member }
        });
    evaluator.meaning(universal, name_ref).or_else(|| match &innermost {
        Type::Array(_) => Some(Type::external(Name::new(&format!("slice::{}", name_ref.name)))),
        Type::Pointer(_) => Some(Type::external(Name::new(&format!("pointer::{}", name_ref.name)))),
        Type::Parameter(_) | Type::This(_) | Type::Projection(..)
            if name_ref.namespace == Namespace::Type =>
        {
            Some(Type::Projection(innermost.clone().into(), name_ref.name).meta())
        }
        _ => evaluator.external_member(&innermost, name_ref),
    })
}

pub(super) fn takes_self(evaluator: &mut Evaluator<'_>, function: Symbol) -> bool {
    evaluator.program.decl(function).kind == DeclKind::Function
        && evaluator.parameters(function).first().is_some_and(|it| it.passing == Passing::Receiver)
}

/// A method that takes `self: Pin<&mut Self>` is for a value that was inside a `Pin`.
fn takes_self_from(evaluator: &mut Evaluator<'_>, function: Symbol, wrappers: &[Symbol]) -> bool {
    if !takes_self(evaluator, function) {
        return false;
    }
    let receiver = evaluator.parameters(function)[0].ty.clone();
    let is_plain = matches!(receiver, Type::This(_))
        || receiver == evaluator.own_type(evaluator.program.parent(function));
    let wrapper = receiver.symbol().filter(|&it| !is_plain && evaluator.program.is_library(it));
    wrapper.is_none_or(|wrapper| wrappers.contains(&wrapper))
}

/// A field has its struct's constructor for a sibling, unlike a constant or a variant.
fn is_struct_field(evaluator: &Evaluator<'_>, symbol: Symbol) -> bool {
    let program = evaluator.program;
    program.decl(symbol).kind == DeclKind::Variable
        && program
            .children_named(program.parent(symbol), super::constructor_name())
            .next()
            .is_some()
}

/// The trait that declares `member`, or that its `impl` is for.
fn trait_of(evaluator: &mut Evaluator<'_>, member: Symbol) -> Option<Symbol> {
    let owner = evaluator.program.parent(member);
    match evaluator.program.decl(owner) {
        decl if decl.is(Flags::INTERFACE) => Some(owner),
        decl if decl.kind == DeclKind::Extension => evaluator.bases(owner).first()?.symbol(),
        _ => None,
    }
}

/// Outside traits get the benefit of the doubt.
pub(super) fn is_trait_in_scope(
    evaluator: &mut Evaluator<'_>,
    member: Symbol,
    name_ref: NameRef,
) -> bool {
    let program = evaluator.program;
    let Some(wanted) = trait_of(evaluator, member) else { return true };
    if name_ref.namespace == Namespace::Type
        || program.is_library(wanted)
        || program.description(wanted).is_some()
    {
        return true;
    }
    let is_wanted = |ty: Option<Type>| {
        ty.and_then(|it| it.instance().symbol())
            .is_some_and(|it| program.canonical(it) == program.canonical(wanted))
    };
    let unnamed =
        program.module_members(program.module_around(name_ref.place()), name!("_")).iter().copied();
    let mut unnamed = unnamed.chain(program.children_named(name_ref.place(), name!("_")));
    is_wanted(evaluator.in_scope(name_ref.about(program.decl(wanted).name, Namespace::Type)))
        || unnamed.any(|import| is_wanted(evaluator.meaning_of(import.into(), Namespace::Type)))
        || program
            .outwards(name_ref.place())
            .any(|scope| trait_of(evaluator, scope) == Some(wanted))
}

/// For `Trait::method(value)` or `Default::default()`, the methods of the type that is meant.
pub fn implementations_for_call(
    evaluator: &mut Evaluator<'_>,
    call: Call,
    method: &Member,
) -> Option<Vec<Member>> {
    let declaring = evaluator.program.parent(method.symbol);
    let is_on_trait = matches!(method.bindings.this, Type::Named(symbol, _) if symbol == declaring);
    if method.is_bound || !is_on_trait || !evaluator.program.decl(declaring).is(Flags::INTERFACE) {
        return None;
    }
    let (_, arguments, expected) = evaluator.call_parts(call);
    let meant = match takes_self(evaluator, method.symbol) {
        true => {
            let receiver = evaluator.value(call.source, *arguments.first()?);
            // With `self: Pin<&mut Self>`, the `Pin` is no part of `Self`.
            let wrapper = evaluator.parameters(method.symbol)[0].ty.symbol();
            let is_wrapped = wrapper.is_some() && wrapper == receiver.symbol();
            if is_wrapped { receiver.argument(0) } else { receiver }
        }
        false => evaluator.written_type(call.source, expected),
    };
    let name = evaluator.program.decl(method.symbol).name;
    let found = autoderef(evaluator, &meant, |evaluator, ty| {
        let impls = own_impls(evaluator, ty, name);
        let mut members: Vec<Member> =
            impls.iter().flat_map(|&it| through_impl(evaluator, it, ty, name)).collect();
        members.retain(|it| trait_of(evaluator, it.symbol) == Some(declaring));
        members.iter_mut().for_each(|member| member.bindings.this = ty.clone());
        (!members.is_empty()).then_some(members)
    });
    found.or_else(|| {
        let mut on_unknown_type = method.clone();
        on_unknown_type.bindings.this = Type::Unknown;
        Some(vec![on_unknown_type])
    })
}
