//! Properties across the border: Java's getters as Kotlin reads them, and the reverse.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::levels::{self, Search};
use crate::facts::{DeclKind, Flags, Name, Namespace};
use crate::lang::jvm::{FACADE, OBJECT, is_kotlin, members};
use crate::name;
use crate::semantics::{CallSignature, Evaluator, Layout, Member, NameRef, Symbol, Type};

/// The names under which reading a property may run a function.
#[derive(Default)]
pub struct Accessors {
    /// By property, the name of its Java getter.
    getters: FxHashMap<Name, Name>,
    /// Kotlin's properties with written accessors.
    written: FxHashSet<Name>,
}

impl Accessors {
    pub fn new(layout: &Layout<'_, '_>) -> Accessors {
        let mut accessors = Accessors::default();
        if !layout.sources().any(|(_, it)| it.file.is_some() && is_kotlin(it.facts)) {
            return accessors;
        }
        for (_, source) in layout.sources() {
            for (_, decl) in source.facts.decls().filter(|(_, it)| it.kind == DeclKind::Function) {
                if decl.is(Flags::GETTER) {
                    accessors.written.insert(decl.name);
                } else if !is_kotlin(source.facts) && decl.label.is_empty() {
                    accessors.getters.extend(property_of(decl.name).map(|it| (it, decl.name)));
                }
            }
        }
        accessors
    }

    pub fn getter(&self, name_ref: NameRef) -> Option<Name> {
        self.getters.get(&name_ref.name).copied()
    }

    pub fn may_run_code(&self, property: Name) -> bool {
        self.written.contains(&property) || self.getters.contains_key(&property)
    }
}

/// `url` for `getURL` or `setUrl`, and `isOpen` for itself.
fn property_of(accessor: Name) -> Option<Name> {
    let text = accessor.as_str();
    let capitalised =
        |prefix| text.strip_prefix(prefix).filter(|it| it.starts_with(char::is_uppercase));
    if capitalised("is").is_some() {
        return Some(accessor);
    }
    let rest = capitalised("get").or(capitalised("set"))?;
    let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
    let starts_word = capitals > 1 && rest[capitals..].starts_with(char::is_lowercase);
    let (first, tail) = rest.split_at(capitals - usize::from(starts_word));
    Some(Name::new(&(first.to_ascii_lowercase() + tail)))
}

/// The property that Kotlin code names.
pub fn find(
    evaluator: &mut Evaluator<'_>,
    search: &Search<'_>,
    receiver: Option<&Type>,
) -> Option<Member> {
    let program = evaluator.program;
    // An outside class is likelier to have a `name` of its own than to be an enum.
    let level = search.first(evaluator, receiver, &mut |_, level| {
        !level.is_doubtful || !program.is_library(level.members[0].symbol)
    });
    level?.members.into_iter().next()
}

/// The type of a variable, or the result of a getter.
pub fn type_of(evaluator: &mut Evaluator<'_>, property: Member) -> Type {
    if evaluator.program.decl(property.symbol).kind == DeclKind::Variable {
        return evaluator.meaning_of(property, Namespace::Value).unwrap_or_default();
    }
    let mut bindings = property.bindings.clone();
    for generic in evaluator.program.generics(property.symbol) {
        bindings.set(generic, Type::Unknown);
    }
    if let Some(extended) = levels::extended(evaluator, &property) {
        evaluator.unify(&extended, &property.bindings.this, &mut bindings);
    }
    let result = evaluator.declared_result(property.symbol);
    evaluator.substitute(&result, &bindings)
}

/// The Java setters that go with `getter`.
pub fn setters(evaluator: &mut Evaluator<'_>, getter: &Member, name_ref: NameRef) -> Option<Type> {
    let decl = evaluator.program.decl(getter.symbol);
    (decl.kind == DeclKind::Function && !decl.is(Flags::GETTER)).then_some(())?;
    let rest = ["get", "is"].iter().find_map(|prefix| decl.name.as_str().strip_prefix(prefix))?;
    let name_ref = name_ref.about(Name::new(&format!("set{rest}")), Namespace::Callable);
    let Type::Functions(found) = evaluator.declared_member(&getter.bindings.this, name_ref)? else {
        return None;
    };
    members::functions(members::without_overridden(evaluator, &found))
}

/// A member that Kotlin's compiler generates for Java: `FileKt.f`, `INSTANCE`, a companion's
/// member as a static one, or a property's accessor.
pub fn seen_from_java(
    evaluator: &mut Evaluator<'_>,
    receiver: &Type,
    name_ref: NameRef,
) -> Option<Type> {
    let program = evaluator.program;
    let static_class = if let Type::Meta(class) = receiver { class.symbol() } else { None };
    let holder = match static_class {
        Some(class) if program.decl(class).is(FACADE) => Type::Module(program.module_around(class)),
        Some(class) => levels::object_of(program, class)?,
        None => receiver.clone(),
    };
    if name_ref.name == name!("INSTANCE")
        && static_class.is_some_and(|it| program.decl(it).is(OBJECT))
    {
        return Some(holder);
    }
    match evaluator.declared_member(&holder, name_ref) {
        Some(Type::Functions(found)) => members::functions(of_file(&found, static_class)),
        None => accessor(evaluator, &holder, name_ref),
        other => other,
    }
}

/// Those of `found` that are in the file of `class`, unless none is: files may share a facade.
fn of_file(found: &[Member], class: Option<Symbol>) -> Vec<Member> {
    let is_near = |member: &&Member| class.is_some_and(|it| it.source == member.symbol.source);
    let has_near = found.iter().any(|member| is_near(&member));
    let kept = found.iter().filter(|member| !has_near || is_near(member));
    kept.map(|member| Member { is_bound: false, ..member.clone() }).collect()
}

fn accessor(evaluator: &mut Evaluator<'_>, holder: &Type, name_ref: NameRef) -> Option<Type> {
    let program = evaluator.program;
    let name = property_of(name_ref.name).filter(|_| name_ref.namespace == Namespace::Callable)?;
    let candidates: Vec<Member> = match holder {
        Type::Module(package) => {
            program.module_members(*package, name).iter().map(|&it| it.into()).collect()
        }
        _ => {
            let ancestors = evaluator.ancestors(holder);
            ancestors.iter().flat_map(|it| evaluator.own_members(it, name)).collect()
        }
    };
    let property = candidates.into_iter().find(|member| {
        let decl = program.decl(member.symbol);
        is_kotlin(program.facts(member.symbol.source))
            && (decl.kind == DeclKind::Variable || decl.is(Flags::GETTER))
    })?;
    let symbol = property.symbol;
    let signature =
        CallSignature { parameters: Default::default(), result: type_of(evaluator, property) };
    Some(Type::Slot(symbol, Rc::new(Type::Function(Rc::new(signature)))))
}
