//! The items that a `macro_rules!` writes under fixed names, as seen where the macro is used.
//!
//! ```text
//! macro_rules! suite { ($($test:tt)*) => { fn fixture() -> Store { … } $($test)* } }
//! suite! { fn saves() { fixture().save() } }
//! ```

use std::sync::Arc;

use crate::facts::{DeclId, DeclKind, Flags, Name};
use crate::name;
use crate::semantics::{
    CycleRank, Evaluator, Member, Memo, ModuleId, NameRef, Program, Subject, Symbol, Type,
};

/// A module that uses the macro `name` for items has a member called this. A type's have the empty
/// name here, and the macro for their type.
pub fn marker(name: Name) -> Name {
    Name::new(&format!("{name}!"))
}

/// Past this many, looking at each for every use would take long and settle nothing.
const MAX_NAMESAKES: usize = 64;

/// What a name that is not in scope means on account of a macro.
pub fn lookup(evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
    module_member(evaluator, evaluator.program.module_around(name_ref.place()), name_ref).or_else(
        || {
            // A module that a macro writes gets imports from the macro's user, who is usually beside it.
            let program = evaluator.program;
            let definition =
                program.outwards(name_ref.place()).find(|&it| program.decl(it).is(Flags::MACRO))?;
            evaluator.in_scope(NameRef { scope: definition.decl, ..name_ref })
        },
    )
}

/// The item that a macro writes into `module`.
pub fn module_member(
    evaluator: &mut Evaluator<'_>,
    module: ModuleId,
    name_ref: NameRef,
) -> Option<Type> {
    /// Each item of one name, with the macro that writes it.
    static WRITTEN: Memo<Arc<[(Symbol, Symbol)]>> = Memo::new(CycleRank::Index);
    let (program, name) = (evaluator.program, name_ref.name);
    let family = program.source(name_ref.source).family;
    let written = evaluator.memoized(&WRITTEN, Subject::Name { family, name }, |_| {
        let namesakes = program.declarations_named(family, name);
        namesakes
            .filter_map(|it| Some((it, macro_around(program, it)?)))
            .take(MAX_NAMESAKES)
            .collect()
    })?;
    let is_seen = |&&(item, definition): &&(Symbol, Symbol)| {
        let marker = marker(program.decl(definition).name);
        // An item in a module of the macro's own is seen only by the code that is put there.
        let is_between_brackets = || {
            let mut conditions =
                program.outwards(name_ref.place()).map(|it| program.decl(it).condition);
            conditions.any(|it| it.as_str().split([' ', '(', ')']).any(|it| it == marker.as_str()))
        };
        !program.module_members(module, marker).is_empty()
            && (program.parent(item) == definition || is_between_brackets())
    };
    let mut seen = Vec::from_iter(written.iter().filter(is_seen).map(|it| it.0));
    // Files may each have a macro of one name.
    let is_at_home = |it: &Symbol| program.module_around(it.source.symbol(DeclId::FILE)) == module;
    if seen.iter().any(is_at_home) {
        seen.retain(is_at_home);
    }
    // It is private to the module that it is written into, which is this one.
    let inside = NameRef::at(program.parent(*seen.first()?), name, name_ref.namespace);
    match evaluator.meaning(seen.iter().map(|&it| it.into()), inside)? {
        Type::Functions(_) => {
            seen.retain(|&it| program.decl(it).kind == DeclKind::Function);
            Some(Type::Functions(seen.into_iter().map(Into::into).collect()))
        }
        other => Some(other),
    }
}

/// The functions called `name` that macros write into the `impl`s of `ty`, or into the trait `ty`.
pub fn methods(evaluator: &mut Evaluator<'_>, ty: &Type, name: Name) -> Vec<Member> {
    let (program, mut methods) = (evaluator.program, Vec::<Member>::new());
    for used in evaluator.own_members(ty, name!("!")) {
        let written = program.decl(used.symbol).ty;
        let Type::Functions(macros) = evaluator.value(used.symbol.source, written) else {
            continue;
        };
        for symbol in macros.iter().flat_map(|it| program.children_named(it.symbol, name)) {
            if methods.iter().all(|it| it.symbol != symbol) {
                methods.push(Member { symbol, ..used.clone() });
            }
        }
    }
    methods
}

/// The macro whose body has `item` at its top, or in modules there.
fn macro_around(program: &Program<'_>, item: Symbol) -> Option<Symbol> {
    let mut scopes = program.outwards(item).skip(1);
    let scope = scopes.find(|&it| program.decl(it).kind != DeclKind::Module)?;
    program.decl(scope).is(Flags::MACRO).then_some(scope)
}
