//! Questions about C++ types: their qualifiers, numbers, and templates' specializations.
//!
//! `const`, `&`, `&&` and `mutable` are labels on a type, and the built-in types are outside ones.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::facts::{DeclKind, Name};
use crate::lang::c::vocabulary::{Attribute, Qualifier};
use crate::name;
use crate::semantics::{
    CycleRank, Evaluator, MAX_UNINDEXED, Member, Memo, Program, Subject, Symbol, Type,
};

/// The built-in numbers, in the order in which arithmetic prefers them. `0` is also a null pointer.
const NUMBERS: [&str; 20] = [
    "bool",
    "char",
    "signed char",
    "unsigned char",
    "char8_t",
    "short",
    "unsigned short",
    "char16_t",
    "wchar_t",
    "0",
    "int",
    "char32_t",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "float",
    "double",
    "long double",
];
/// The place of `int` among them. Those before it are promoted to it.
pub const INT: usize = 10;

/// The place of a built-in number among the others.
pub fn rank(ty: &Type) -> Option<usize> {
    let Type::External(name, _) = ty.bare() else { return None };
    let name = name.as_str();
    NUMBERS.iter().position(|number| *number == name)
}

pub fn number(rank: usize) -> Type {
    Type::external(Name::new(NUMBERS[rank]))
}

pub fn is_builtin(ty: &Type, name: Name) -> bool {
    matches!(ty.bare(), Type::External(it, _) if *it == name)
}

pub fn is_primitive(ty: &Type) -> bool {
    rank(ty).is_some() || is_builtin(ty, name!("void")) || is_builtin(ty, name!("nullptr"))
}

/// Whether it lies outside the tree and the library, and so could be anything.
pub fn is_foreign(ty: &Type) -> bool {
    matches!(ty, Type::External(..)) && !is_primitive(ty)
}

pub fn has_qualifier(ty: &Type, qualifier: Qualifier) -> bool {
    match ty {
        Type::Labelled(label, inner) => {
            *label == qualifier.into() || has_qualifier(inner, qualifier)
        }
        _ => false,
    }
}

pub fn is_const(ty: &Type) -> bool {
    has_qualifier(ty, Qualifier::Const)
}

pub fn is_reference(ty: &Type) -> bool {
    has_qualifier(ty, Qualifier::Reference) || has_qualifier(ty, Qualifier::RvalueReference)
}

pub fn const_if(holds: bool, ty: Type) -> Type {
    if holds && ty.is_known() && !is_const(&ty) {
        Type::Labelled(Qualifier::Const.into(), ty.into())
    } else {
        ty
    }
}

/// A field or a nested type of `class`, as it is reached through `object`.
pub fn as_member_of(program: &Program<'_>, found: Type, object: &Type, class: &Type) -> Type {
    match (&found, class) {
        (Type::Meta(nested), Type::Named(outer, arguments)) => match **nested {
            Type::Named(inner, _)
                if inner.source == outer.source
                    && program.generics(inner).eq(program.generics(*outer))
                    && program.parent(inner) == *outer =>
            {
                Type::Named(inner, arguments.clone()).meta()
            }
            _ => found,
        },
        (&Type::Variable(field, _), _) => {
            as_member_of(program, found.into_value(), object, class).found_in(Some(field))
        }
        (Type::Slot(..), _) => found,
        _ => {
            let is_own = !is_reference(&found) && !has_qualifier(&found, Qualifier::Mutable);
            const_if(is_const(object) && is_own, found)
        }
    }
}

/// The `int(char)` of `std::function<int(char)>`, and of any template like it.
pub fn wrapped_function(program: &Program<'_>, ty: &Type) -> Option<Type> {
    let is_wrapper = ty.symbol().is_none_or(|it| program.generics(it).count() == 1);
    Some(ty.argument(0)).filter(|argument| is_wrapper && matches!(argument, Type::Function(_)))
}

/// Whether two parameters' types could be one. The `const` of a copy is no part of it.
pub fn may_be_one_parameter(evaluator: &Evaluator<'_>, a: &Type, b: &Type) -> bool {
    let has_same = |it| has_qualifier(a, it) == has_qualifier(b, it);

    if !a.is_known() || !b.is_known() {
        return true;
    }
    let are_passed_alike = has_same(Qualifier::Reference)
        && has_same(Qualifier::RvalueReference)
        && (!is_reference(a) || has_same(Qualifier::Const));
    are_passed_alike
        && match (a.bare(), b.bare()) {
            (Type::Pointer(a) | Type::Array(a), Type::Pointer(b) | Type::Array(b)) => {
                is_const(a) == is_const(b) && may_be_one_parameter(evaluator, a, b)
            }
            (a, b) => evaluator.may_equal(a, b) || is_foreign(a) || is_foreign(b),
        }
}

/// The template arguments that a specialization is for.
pub fn pattern(evaluator: &mut Evaluator<'_>, specialization: Symbol) -> Option<Type> {
    let program = evaluator.program;
    program.decl(specialization).has(Attribute::Specialization).then_some(())?;
    let holder =
        program.children(specialization).find(|&it| program.decl(it).kind == DeclKind::Block)?;
    Some(evaluator.written_type(holder.source, program.decl(holder).ty))
}

/// Whether `arguments` are known to be just those that `specialization` is for.
pub fn is_for(evaluator: &mut Evaluator<'_>, specialization: Symbol, arguments: &[Type]) -> bool {
    matches!(pattern(evaluator, specialization), Some(Type::Tuple(pattern))
        if !arguments.is_empty() && pattern.starts_with(arguments) && arguments.iter().all(|it| it.bare().is_known()))
}

/// A class template with its arguments, as the specialization that is for them if there is one.
pub fn specialized(evaluator: &mut Evaluator<'_>, applied: Type) -> Type {
    let program = evaluator.program;
    let Type::Meta(ty) = &applied else { return applied };
    let Type::Named(named, arguments) = &**ty else { return applied };
    let (decl, parent) = (program.decl(*named), program.parent(*named));
    let in_namespace = program.module_members(program.module_around(parent), decl.name);
    let in_scope = Vec::from_iter(program.children_named(parent, decl.name));
    let mut namesakes = templates_for(evaluator, in_namespace, arguments);
    namesakes.extend(templates_for(evaluator, &in_scope, arguments));
    let general = || namesakes.iter().find(|&&it| !program.decl(it).has(Attribute::Specialization));
    let chosen = match namesakes.iter().find(|&&it| is_for(evaluator, it, arguments)) {
        None if !decl.has(Attribute::Specialization) => return applied,
        // The tree may specialize a template that lies outside it.
        None if program.generics(*named).next().is_none() => general(),
        None => general().or(Some(named)),
        special => special,
    };
    let outside = || Type::External(Name::new(&program.qualified(*named)), arguments.clone());
    chosen.map_or_else(outside, |&class| Type::Named(class, arguments.clone())).meta()
}

/// The class templates among `namesakes` that may be for `arguments`.
fn templates_for(
    evaluator: &mut Evaluator<'_>,
    namesakes: &[Symbol],
    arguments: &[Type],
) -> Vec<Symbol> {
    /// Specializations by their first argument, and the general template under none.
    static BY_ARGUMENT: Memo<Arc<FxHashMap<Option<Type>, Vec<Symbol>>>> =
        Memo::new(CycleRank::Index);
    let program = evaluator.program;
    let classes = namesakes.iter().copied().filter(|&it| program.decl(it).kind == DeclKind::Type);
    let index = |evaluator: &mut Evaluator<'_>| {
        let mut index: FxHashMap<_, Vec<Symbol>> = FxHashMap::default();
        for class in classes.clone() {
            index
                .entry(pattern(evaluator, class).map(|it| it.argument(0)))
                .or_default()
                .push(class);
        }
        Arc::new(index)
    };
    if namesakes.len() > MAX_UNINDEXED
        && let Some(index) = evaluator.memoized(&BY_ARGUMENT, Subject::list(namesakes), index)
    {
        let keys = [None, arguments.first().cloned()];
        return keys.iter().filter_map(|key| index.get(key)).flatten().copied().collect();
    }
    classes.collect()
}

/// What a call gives a function template's parameters in so many words.
pub fn given_arguments(program: &Program<'_>, function: &Member) -> Vec<Type> {
    program.generics(function.symbol).map_while(|it| function.bindings.get(it).cloned()).collect()
}
