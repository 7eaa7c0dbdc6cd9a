//! What classes offer: constructors, methods by reference, and the method that a lambda implements.

use std::sync::Arc;

use super::primitives::Primitive;
use super::vocabulary::Attribute;
use crate::facts::{DeclKind, Flags, Name};
use crate::name;
use crate::semantics::{
    CallSignature, CycleRank, Evaluator, Member, Memo, Program, SourceId, Symbol, Type,
};
use crate::text::path::nearness;

/// The constructors that a class declares.
pub fn constructors(evaluator: &mut Evaluator<'_>, ty: &Type) -> Vec<Member> {
    let program = evaluator.program;
    let Some(class) = ty.symbol() else { return Vec::new() };
    let mut found = evaluator.own_members(ty, program.decl(class).name);
    found.retain(|member| program.decl(member.symbol).is(Flags::CONSTRUCTOR));
    found
}

pub fn functions(members: Vec<Member>) -> Option<Type> {
    (!members.is_empty()).then(|| Type::Functions(members.into()))
}

/// `found`, which goes from the nearest, without the methods that others of them override.
pub fn without_overridden(evaluator: &mut Evaluator<'_>, found: &[Member]) -> Vec<Member> {
    let mut kept: Vec<Member> = Vec::new();
    for member in found {
        if !kept.iter().any(|nearer| are_one_method(evaluator, nearer, member)) {
            kept.push(member.clone());
        }
    }
    kept
}

/// Whether one overrides, hides or stands in for the other.
pub fn are_one_method(evaluator: &mut Evaluator<'_>, a: &Member, b: &Member) -> bool {
    let program = evaluator.program;
    let owners = [program.parent(a.symbol), program.parent(b.symbol)];
    let is_supplied = |member: &Member| program.decl(member.symbol).is(Flags::UNWRITTEN);
    a.symbol == b.symbol
        || (owners[0] != owners[1] || is_supplied(a) || is_supplied(b))
            && owners.iter().all(|&owner| program.decl(owner).kind == DeclKind::Type)
            && evaluator.has_same_parameters(a, b)
}

/// What the one abstract method of a functional interface takes and gives.
pub fn functional_signature(
    evaluator: &mut Evaluator<'_>,
    ty: &Type,
) -> Option<Arc<CallSignature>> {
    let Type::Named(interface, arguments) = ty else { return None };
    if !evaluator.program.decl(*interface).has(Attribute::Functional) {
        return None;
    }
    static SIGNATURE: Memo<Option<Type>> = Memo::new(CycleRank::Aggregate);
    let generic = evaluator.memoized(&SIGNATURE, *interface, |evaluator| {
        let method = only_abstract_method(evaluator, *interface)?;
        Some(Type::Function(evaluator.signature_of_function(&method)))
    })??;
    let bindings = evaluator.bind_generics(*interface, arguments);
    let function = evaluator.substitute(&generic, &bindings);
    evaluator.call_signature(&function)
}

fn only_abstract_method(evaluator: &mut Evaluator<'_>, interface: Symbol) -> Option<Member> {
    let program = evaluator.program;
    let mut met: Vec<(Name, usize)> = Vec::new();
    let mut only = None;
    for ancestor in evaluator.ancestors(&Type::This(interface)).iter() {
        let Type::Named(owner, arguments) = ancestor else { continue };
        let inherited_from = met.len();
        for method in program.children(*owner) {
            let decl = program.decl(method);
            if decl.kind != DeclKind::Function || decl.is(Flags::STATIC) {
                continue;
            }
            let key = (decl.name, evaluator.parameters(method).len());
            let is_of_object =
                matches!((key.0.as_str(), key.1), ("equals", 1) | ("hashCode" | "toString", 0));
            if decl.is(Flags::ABSTRACT) && !is_of_object && !met[..inherited_from].contains(&key) {
                let bindings = evaluator.bind_generics(*owner, arguments);
                if only.replace(Member { bindings, ..method.into() }).is_some() {
                    return None;
                }
            }
            met.push(key);
        }
    }
    only
}

/// The class that holds the members of a value of type `ty`.
pub fn as_class(evaluator: &mut Evaluator<'_>, source: SourceId, ty: &Type) -> Type {
    match (ty, Primitive::of(ty)) {
        (_, Some(primitive)) => primitive.boxed(evaluator, source),
        (Type::Array(element), _) => {
            let array = evaluator.builtin(source, name!("Array$")).meta();
            let arguments = std::iter::once((**element).clone()).collect();
            evaluator.with_type_arguments(array, arguments).instance()
        }
        _ => with_bounds(evaluator, ty).unwrap_or_else(|| ty.clone()),
    }
}

/// Puts first those that share the most folders with `source`. A tree may hold a package twice, as
/// for two platforms. Of those equally near, an `expect` stands for the rest.
pub fn sort_by_nearness(program: &Program<'_>, source: SourceId, found: &mut [Member]) {
    let path = |source| &program.source(source).path;
    found.sort_by_cached_key(|member| {
        let shared = nearness(path(source), path(member.symbol.source));
        (std::cmp::Reverse(shared), !program.decl(member.symbol).has(Attribute::Expect))
    });
}

/// `ty`, with its bound in place of each type argument that is left out or is a bare wildcard.
fn with_bounds(evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Type> {
    let program = evaluator.program;
    let Type::Named(class, _) = ty else { return None };
    let is_open = |index: usize, generic: Symbol| {
        let argument = ty.argument(index);
        program.decl(generic).bases != Default::default()
            && (!argument.is_known() || is_object(program, &argument))
    };
    program.generics(*class).enumerate().find(|&(index, generic)| is_open(index, generic))?;
    let arguments = program.generics(*class).enumerate().map(|(index, generic)| {
        match is_open(index, generic) {
            true => evaluator.bases(generic)[0].clone(),
            false => ty.argument(index),
        }
    });
    Some(Type::Named(*class, arguments.collect()))
}

pub fn is_object(program: &Program<'_>, ty: &Type) -> bool {
    ty.symbol().is_some_and(|class| program.decl(class).name == name!("Object"))
}

/// Whether `ty` may have methods that neither the tree nor the library lists.
pub fn has_outside_ancestor(evaluator: &mut Evaluator<'_>, ty: &Type) -> bool {
    let ty = ty.symbol().map_or(ty.clone(), Type::This);
    evaluator.ancestors(&ty).iter().any(|ancestor| matches!(ancestor, Type::External(..)))
}

/// Whether an ancestor in the library has a method of the name of `method`, which may then override
/// an overload that the library leaves out.
pub fn is_named_in_library(evaluator: &mut Evaluator<'_>, method: Symbol) -> bool {
    let program = evaluator.program;
    let (decl, owner) = (program.decl(method), program.parent(method));
    if decl.is(Flags::PRIVATE | Flags::STATIC) || program.decl(owner).kind != DeclKind::Type {
        return false;
    }
    let ancestors = evaluator.ancestors(&Type::This(owner));
    let mut classes =
        ancestors.iter().filter(|it| !is_object(program, it)).filter_map(Type::symbol);
    classes
        .any(|it| program.is_external(it) && program.children_named(it, decl.name).next().is_some())
}
