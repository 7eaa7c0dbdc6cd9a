//! Which values and variables may hold functions, judged by their types.

use crate::facts::{DeclKind, Flags};
use crate::lang::{Place, Role, conventions_of};
use crate::semantics::{CycleRank, Evaluator, Memo, SourceId, Symbol, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holding {
    Nothing,
    /// `void *` or `any`. Most hold data, so one is followed only where it is used as a function.
    Anything,
    Functions,
}

/// What a value of type `ty`, which is met in `source`, may be or have inside.
pub(super) fn holding(evaluator: &mut Evaluator<'_>, source: SourceId, ty: &Type) -> Holding {
    let program = evaluator.program;
    let options = program.rules(source).options();
    let most = |evaluator: &mut Evaluator<'_>, types: &[Type]| {
        types.iter().map(|it| holding(evaluator, source, it)).max().unwrap_or(Holding::Nothing)
    };
    match ty.bare() {
        Type::Function(_) | Type::Functions(_) | Type::Closure(..) => Holding::Functions,
        Type::Unknown if options.is_dynamic => Holding::Functions,
        Type::Unknown => Holding::Anything,
        Type::Pointer(inner) | Type::Array(inner) => holding(evaluator, source, inner),
        Type::Tuple(parts) | Type::Union(parts) | Type::Intersection(parts) => {
            most(evaluator, parts)
        }
        Type::External(name, _) if name.as_str() == options.any_type => Holding::Anything,
        // A type of another package may be a function type.
        Type::External(name, arguments) if name.as_str().contains(options.separator) => {
            most(evaluator, arguments).max(Holding::Anything)
        }
        Type::External(_, arguments) => most(evaluator, arguments),
        Type::Named(..) | Type::Parameter(_) if is_function_type(evaluator, ty) => {
            Holding::Functions
        }
        Type::Named(symbol, _) if program.decl(*symbol).is(Flags::COLLECTION) => Holding::Functions,
        Type::Named(symbol, _) | Type::This(symbol) if extends_collection(evaluator, *symbol) => {
            Holding::Functions
        }
        // The tree's other collections have fields, which are the slots.
        Type::Named(symbol, _) if !program.is_external(*symbol) => Holding::Nothing,
        Type::Named(symbol, arguments) if arguments.is_empty() => {
            match program.generics(*symbol).next() {
                Some(_) => holding(evaluator, source, &Type::Unknown),
                None => Holding::Nothing,
            }
        }
        Type::Named(_, arguments) => most(evaluator, arguments),
        _ => Holding::Nothing,
    }
}

fn is_function_type(evaluator: &mut Evaluator<'_>, ty: &Type) -> bool {
    evaluator.holds_functions(ty) || evaluator.call_signature(ty).is_some()
}

/// Whether `ty` is like `class Registry(dict)`. Such a class is the slot for what it holds.
pub(super) fn extends_collection(evaluator: &mut Evaluator<'_>, ty: Symbol) -> bool {
    static EXTENDS: Memo<bool> = Memo::new(CycleRank::Aggregate);
    let (program, decl) = (evaluator.program, evaluator.program.decl(ty));
    if decl.kind != DeclKind::Type
        || program.is_external(ty)
        || !program.rules(ty.source).options().is_dynamic
    {
        return false;
    }
    let conventions = conventions_of(program, ty.source);
    let stores = |it| conventions.has(Place::Method, Role::Stores, program.decl(it).name.as_str());
    let find = |evaluator: &mut Evaluator<'_>| {
        let ancestors = evaluator.ancestors(&Type::This(ty));
        let mut built_in =
            ancestors.iter().filter_map(Type::symbol).filter(|&it| program.is_external(it));
        built_in.any(|it| program.children(it).any(stores))
    };
    evaluator.memoized(&EXTENDS, ty, find) == Some(true)
}

/// What the variable may hold. A named function type is a slot too: it holds what is converted to it
/// or returned as it, which is how `HandlerFunc.ServeHTTP` gets to the handlers.
pub(super) fn held_by(evaluator: &mut Evaluator<'_>, symbol: Symbol) -> Holding {
    let (program, decl) = (evaluator.program, evaluator.program.decl(symbol));
    if program.is_external(symbol) || decl.is(Flags::UNWRITTEN | Flags::PLAIN_DATA) {
        return Holding::Nothing;
    }
    match (decl.kind, evaluator.declared_type(symbol)) {
        (DeclKind::Variable, ty)
            if program.rules(symbol.source).is_slot(evaluator, symbol, &ty) =>
        {
            Holding::Functions
        }
        (DeclKind::Variable, ty) => holding(evaluator, symbol.source, &ty),
        (DeclKind::Type, Type::Function(_)) => Holding::Functions,
        (DeclKind::Type, _) if extends_collection(evaluator, symbol) => Holding::Functions,
        _ => Holding::Nothing,
    }
}

/// `ty`, if it is a function type with a name of its own, and so a slot.
pub(super) fn function_type_slot(evaluator: &mut Evaluator<'_>, ty: &Type) -> Option<Symbol> {
    let Type::Named(symbol, _) = *ty else { return None };
    let is_function = matches!(evaluator.declared_type(symbol), Type::Function(_));
    (is_function && !evaluator.program.is_external(symbol)).then_some(symbol)
}

/// Whether a declaration that is no function of the graph becomes one if functions flow through it.
pub fn is_latent_slot(evaluator: &mut Evaluator<'_>, symbol: Symbol) -> bool {
    matches!(evaluator.program.decl(symbol).kind, DeclKind::Variable | DeclKind::Type)
        && held_by(evaluator, symbol) != Holding::Nothing
}
