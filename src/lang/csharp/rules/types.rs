//! Questions about types: which are one, which are the platform's, and what a value of one yields.

use super::members;
use super::namesakes::namesakes;
use crate::facts::{DeclId, DeclKind, Flags, Label, Name, Namespace};
use crate::lang::csharp::vocabulary::{Attribute, Form, is_named_as_interface};
use crate::name;
use crate::semantics::{CycleRank, Evaluator, Memo, NameRef, Program, SourceId, Symbol, Type};

/// The library's type `name`, with `arguments`.
pub fn system(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    name: Name,
    arguments: &[Type],
) -> Type {
    let (program, all) = (evaluator.program, namesakes(evaluator, source, name));
    let found =
        all.types.iter().find(|it| it.arity == arguments.len() && program.is_library(it.symbol));
    found.map_or(Type::Unknown, |it| Type::Named(it.symbol, arguments.iter().cloned().collect()))
}

/// How many type parameters `ty` declares itself.
pub fn arity(program: &Program<'_>, ty: Symbol) -> usize {
    program.generics(ty).filter(|&it| program.parent(it) == ty).count()
}

/// The name of `ty`, if it is one of the library's.
pub fn system_name(program: &Program<'_>, ty: &Type) -> Option<&'static str> {
    ty.symbol().filter(|&it| program.is_library(it)).map(|it| program.decl(it).name.as_str())
}

pub fn is_object(program: &Program<'_>, ty: &Type) -> bool {
    system_name(program, ty) == Some("Object")
}

pub fn is_outside(program: &Program<'_>, ty: &Type) -> bool {
    matches!(ty.bare(), Type::External(..)) || system_name(program, ty).is_some()
}

/// The name of an outside path, which may be a value of any type that is not the tree's.
pub fn outside_path(ty: &Type) -> Option<Name> {
    let Type::Meta(inner) = ty else { return None };
    if let Type::External(path, _) = **inner { Some(path) } else { None }
}

/// Whether `ty` is, or may be, that of a value.
pub fn is_value(ty: &Type) -> bool {
    !matches!(ty, Type::Meta(_) | Type::Module(_) | Type::Labelled(Label::Super, _))
        || outside_path(ty).is_some()
}

pub fn is_value_type(program: &Program<'_>, ty: &Type) -> bool {
    match ty.bare() {
        Type::Named(it, _) | Type::Parameter(it) => program.decl(*it).has(Attribute::ValueType),
        other => matches!(other, Type::Tuple(_)),
    }
}

pub fn is_by_reference(ty: &Type) -> bool {
    matches!(ty, Type::Labelled(label, _) if *label == Form::ByReference.into())
}

/// Whether `ty` may have methods that neither the tree nor the library lists.
pub fn has_outside_ancestor(evaluator: &mut Evaluator<'_>, ty: &Type) -> bool {
    let (program, ty) = (evaluator.program, if let Type::Meta(ty) = ty { ty } else { ty });
    evaluator.ancestors(ty).iter().any(|it| is_outside(program, it) && !is_object(program, it))
}

/// `T?`, which for a reference type is `T` itself.
pub fn nullable(evaluator: &mut Evaluator<'_>, source: SourceId, ty: Type) -> Type {
    match is_value_type(evaluator.program, &ty) && inside_nullable(evaluator.program, &ty).is_none()
    {
        true => system(evaluator, source, name!("Nullable"), &[ty]),
        false => ty,
    }
}

pub fn inside_nullable(program: &Program<'_>, ty: &Type) -> Option<Type> {
    (system_name(program, ty) == Some("Nullable")).then(|| ty.argument(0))
}

pub fn not_null(program: &Program<'_>, ty: Type) -> Type {
    inside_nullable(program, &ty).unwrap_or(ty)
}

/// The class that has the members of a value of type `ty`.
pub fn as_class(evaluator: &mut Evaluator<'_>, source: SourceId, ty: &Type) -> Type {
    match ty {
        Type::Labelled(Label::Super, _) => ty.clone(),
        _ => match ty.bare() {
            Type::Array(element) => {
                system(evaluator, source, name!("Array"), &[(**element).clone()])
            }
            Type::Pointer(pointee) => (**pointee).clone(),
            Type::Tuple(_) => system(evaluator, source, name!("Object"), &[]),
            bare => bare.clone(),
        },
    }
}

/// `ty` as its ancestor, with the type arguments that it gives that.
pub fn seen_as(evaluator: &mut Evaluator<'_>, ty: &Type, ancestor: Symbol) -> Option<Type> {
    let class = as_class(evaluator, ancestor.source, ty);
    let all = evaluator.ancestors(&class);
    all.iter()
        .find(|it| it.symbol().is_some_and(|it| is_one_type(evaluator, it, ancestor)))
        .cloned()
}

/// The declarations of a partial type, in the program's order. Any other type has none.
pub fn parts(evaluator: &mut Evaluator<'_>, ty: Symbol) -> Vec<Symbol> {
    static PARTS: Memo<Vec<Symbol>> = Memo::new(CycleRank::Aggregate);
    let (program, decl) = (evaluator.program, evaluator.program.decl(ty));
    if decl.kind != DeclKind::Type || !decl.has(Attribute::Partial) || decl.is(Flags::FILE_LOCAL) {
        return Vec::new();
    }
    let gather = |evaluator: &mut Evaluator<'_>| {
        let parent = program.parent(ty);
        let mut all = match parts(evaluator, parent) {
            _ if program.decl(parent).kind.opens_module() => {
                program.module_members(program.module_around(parent), decl.name).to_vec()
            }
            outer if outer.is_empty() => program.children_named(parent, decl.name).collect(),
            outer => outer.iter().flat_map(|&it| program.children_named(it, decl.name)).collect(),
        };
        let arity = |it| program.generics(it).count();
        all.retain(|&it| {
            program.decl(it).kind == DeclKind::Type
                && program.decl(it).has(Attribute::Partial)
                && arity(it) == arity(ty)
        });
        all
    };
    evaluator.memoized(&PARTS, ty, gather).unwrap_or_default()
}

/// The declaration that stands for all the parts of a type.
pub fn first_part(evaluator: &mut Evaluator<'_>, ty: Symbol) -> Symbol {
    parts(evaluator, ty).first().copied().unwrap_or(ty)
}

/// Whether two declarations are parts or variants of one type. A tree may have its own copy of one of
/// the library's, for platforms that lack it.
pub fn is_one_type(evaluator: &mut Evaluator<'_>, a: Symbol, b: Symbol) -> bool {
    let program = evaluator.program;
    let are_variants = || {
        (program.guard(a) != program.guard(b) || program.is_library(a) != program.is_library(b))
            && program.generics(a).count() == program.generics(b).count()
            && program.qualified(a) == program.qualified(b)
    };
    a == b
        || program.decl(a).name == program.decl(b).name
            && (parts(evaluator, a).contains(&b) || are_variants())
}

/// Whether two types are the same, as far as they are known.
pub fn may_be_same(evaluator: &mut Evaluator<'_>, a: &Type, b: &Type) -> bool {
    let program = evaluator.program;
    let (these, those): (&[Type], &[Type]) = match (a.bare(), b.bare()) {
        (Type::Unknown, _) | (_, Type::Unknown) => return true,
        (Type::Named(a, these), Type::Named(b, those)) if is_one_type(evaluator, *a, *b) => {
            (these, those)
        }
        // One file may write `IO.Stream`, and another `Stream`.
        (Type::External(a, these), Type::External(b, those)) if a.last_part() == b.last_part() => {
            (these, those)
        }
        (Type::Tuple(these), Type::Tuple(those)) if these.len() == those.len() => (these, those),
        (Type::Array(a), Type::Array(b)) | (Type::Pointer(a), Type::Pointer(b)) => {
            (std::slice::from_ref(a), std::slice::from_ref(b))
        }
        // Each part of a partial type declares its type parameters again.
        (&Type::Parameter(a), &Type::Parameter(b)) => {
            return a == b
                || program.decl(a).name == program.decl(b).name
                    && parts(evaluator, program.parent(a)).contains(&program.parent(b));
        }
        (a, b) => return a == b || outside_path(a).or(outside_path(b)).is_some(),
    };
    these.iter().zip(those).all(|(a, b)| evaluator.deeper(|it| may_be_same(it, a, b)))
}

/// The class that `class` extends.
pub fn base_class(evaluator: &mut Evaluator<'_>, class: &Type) -> Option<Type> {
    let (program, ancestors) = (evaluator.program, evaluator.ancestors(class));
    let is_class = |it: &&Type| match it {
        Type::External(name, _) => !is_outside_interface(*name),
        _ => {
            it.symbol().is_some_and(|it| !program.decl(it).is(Flags::INTERFACE))
                && !is_object(program, it)
        }
    };
    ancestors.iter().skip(1).find(is_class).cloned()
}

pub fn is_outside_interface(path: Name) -> bool {
    is_named_as_interface(path.last_part())
}

/// What a `foreach` over `ty` yields.
pub fn element(evaluator: &mut Evaluator<'_>, source: SourceId, ty: &Type) -> Option<Type> {
    if let Type::Array(element) = ty.bare() {
        return Some((**element).clone());
    }
    let (program, ancestors) = (evaluator.program, evaluator.ancestors(ty));
    let by_interface = ancestors.iter().find(|it| {
        matches!(
            system_name(program, it),
            Some("IEnumerable" | "IAsyncEnumerable" | "Span" | "ReadOnlySpan")
        ) && matches!(it, Type::Named(_, arguments) if !arguments.is_empty())
    });
    // A class's own enumerator comes first.
    let by_pattern = |evaluator: &mut Evaluator<'_>| {
        let enumerator = member_type(evaluator, source, ty, name!("GetEnumerator"))?;
        member_type(evaluator, source, &enumerator, name!("Current"))
    };
    let own = (!is_outside(program, ty)).then(|| by_pattern(evaluator)).flatten();
    own.filter(|it| !is_object(program, it))
        .or(by_interface.map(|it| it.argument(0)))
        .or_else(|| by_pattern(evaluator))
}

/// What `await` gives for `ty`.
pub fn awaited(evaluator: &mut Evaluator<'_>, source: SourceId, ty: &Type) -> Option<Type> {
    let awaiter = member_type(evaluator, source, ty, name!("GetAwaiter"))?;
    member_type(evaluator, source, &awaiter, name!("GetResult"))
}

/// The type of a property of `ty`, or the result of its nearest method of that name.
pub fn member_type(
    evaluator: &mut Evaluator<'_>,
    source: SourceId,
    ty: &Type,
    name: Name,
) -> Option<Type> {
    let name_ref = NameRef { source, scope: DeclId::FILE, name, namespace: Namespace::Value };
    match members::declared(evaluator, ty.bare(), name_ref, 0)?.into_value() {
        Type::Functions(methods) => {
            evaluator.signature_of_function(&methods[0]).result.clone().known()
        }
        value => value.known(),
    }
}
