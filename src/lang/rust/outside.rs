//! Methods of outside types, whose declarations we do not have.
//!
//! The only such method that can lie in the tree is that of an extension trait:
//! `impl TableExt for toml::Value`.

use std::sync::Arc;

use super::methods::{self, is_trait_in_scope, takes_self, through_impl};
use crate::facts::{DeclId, DeclKind, Flags, Name};
use crate::name;
use crate::semantics::{
    Call, CycleRank, Evaluator, Head, Member, Memo, NameRef, Subject, Symbol, Type,
};

/// The member of the outside type `ty`, where more is known than that it is outside.
pub fn member(evaluator: &mut Evaluator<'_>, ty: &Type, name_ref: NameRef) -> Option<Type> {
    let Type::External(path, arguments) = ty else { return None };
    // By custom, a crate's `Result` is the standard one with an error type of its own.
    if path.as_str().ends_with("::Result") && !arguments.is_empty() {
        let result = evaluator.builtin(name_ref.source, name!("Result")).meta();
        let result = evaluator.with_type_arguments(result, arguments.clone()).instance();
        return result.symbol().and_then(|_| methods::member(evaluator, &result, name_ref));
    }
    // A crate offers one type under several paths: `toml::Value` is `toml::value::Value`.
    let ends = |path: Name| (path.as_str().split("::").next(), path.as_str().rsplit("::").next());
    let mut added = added_methods(evaluator, name_ref);
    added.retain(|(extended, _)| ends(*extended) == ends(*path));
    let added = evaluator.meaning(added.into_iter().map(|it| it.1), name_ref);
    // Every type is taken to have these, which would name the trait and lose the type.
    let is_constructor = matches!(name_ref.name.as_str(), "default" | "from");
    added.or_else(|| is_constructor.then(|| evaluator.external_member(ty, name_ref))?)
}

/// What `call` runs if it is none of `found`, the tree's `impl From<Own> for Outside` and the like.
/// An outside type has `impl`s of its own, so one of the tree runs only for its very argument.
pub fn own_impl(evaluator: &mut Evaluator<'_>, call: Call, found: &[Member]) -> Option<Type> {
    let (program, ty) = (evaluator.program, &found[0].bindings.this);
    let is_library = |ty: &Type| ty.symbol().is_some_and(|it| program.is_external(it));
    (matches!(ty, Type::External(..)) || is_library(ty)).then_some(())?;
    let is_ruled_out = |member: &Member| {
        let traits = evaluator.bases(program.parent(member.symbol));
        let is_generic =
            matches!(traits.first(), Some(Type::Named(_, arguments)) if !arguments.is_empty());
        let parameters = evaluator.parameters(member.symbol);
        let arguments = evaluator.arguments(call);
        let ([parameter], [argument]) = (&parameters[..], &arguments[..]) else { return false };
        let asked = parameter.ty.symbol().filter(|&it| !program.is_external(it));
        is_generic && is_library(&traits[0]) && asked.is_some() && asked != argument.ty.symbol()
    };
    found.iter().all(is_ruled_out).then_some(())?;
    let name_ref = evaluator.callee_name(call)?;
    member(evaluator, ty, name_ref)
        .or_else(|| methods::last_resort(evaluator, &ty.clone().meta(), name_ref))
}

/// What an outside function gives has no known type. If an extension trait in scope has the method
/// that is called on it, and the standard library has no namesake, it is probably that one.
pub fn guess(evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
    let [(_, only)] = &added_methods(evaluator, name_ref)[..] else { return None };
    let program = evaluator.program;
    let mut namesakes =
        program.declarations_named(program.source(name_ref.source).family, name_ref.name);
    let is_alone = |it: Symbol| {
        let is_method = program.decl(program.parent(it)).kind == DeclKind::Extension;
        !program.is_external(it) && (!is_method || it.source == only.symbol.source)
    };
    namesakes.all(is_alone).then(|| Type::Functions([only.clone()].into()))
}

/// The methods of this name that the traits in scope add to outside types, each with that type.
fn added_methods(evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Vec<(Name, Member)> {
    static ADDED: Memo<Arc<[(Name, Member)]>> = Memo::new(CycleRank::Aggregate);
    let (family, name) = (evaluator.program.source(name_ref.source).family, name_ref.name);
    let all = evaluator.memoized(&ADDED, Subject::Name { family, name }, |evaluator| {
        let program = evaluator.program;
        let traits = program.declarations_named(family, name).map(|it| program.parent(it));
        let traits =
            traits.filter(|&it| program.decl(it).is(Flags::INTERFACE) && !program.is_external(it));
        let mut files = Vec::from_iter(traits.map(|it| it.source.symbol(DeclId::FILE)));
        files.dedup();
        // An extension trait is implemented beside its declaration.
        let items = files.into_iter().flat_map(|file| program.children(file));
        items.flat_map(|item| added_by(evaluator, item, name)).take(MAX_ADDED).collect()
    });
    let all = all.unwrap_or_default();
    all.iter().filter(|it| is_trait_in_scope(evaluator, it.1.symbol, name_ref)).cloned().collect()
}

/// Each use weighs them all. Real code has a few of one name.
const MAX_ADDED: usize = 64;

fn added_by(evaluator: &mut Evaluator<'_>, item: Symbol, name: Name) -> Vec<(Name, Member)> {
    let Some(Head::External(path)) = evaluator.program.extended(item) else { return Vec::new() };
    let ty = Type::external(path);
    let mut methods = through_impl(evaluator, item, &ty, name);
    methods
        .retain(|it| !evaluator.program.is_external(it.symbol) && takes_self(evaluator, it.symbol));
    let bound = methods.into_iter().map(|mut method| {
        (method.bindings.this, method.is_bound) = (ty.clone(), true);
        (path, method)
    });
    bound.collect()
}
