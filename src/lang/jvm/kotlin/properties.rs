//! Properties across the border: Java's getters as Kotlin reads them, and the reverse.

use std::sync::Arc;

use super::levels::{self, Search};
use crate::facts::{DeclKind, Flags, Name, Namespace};
use crate::lang::jvm::vocabulary::Attribute;
use crate::lang::jvm::{is_kotlin, members};
use crate::name;
use crate::semantics::{
    CallSignature, CycleRank, Evaluator, Member, Memo, NameRef, Subject, Symbol, Type,
};

/// The functions that reading a property of one name may run.
#[derive(Clone, Copy, Default)]
pub struct Accessors {
    /// The name of its Java getter.
    pub getter: Option<Name>,
    /// Some Kotlin property of that name has a written accessor.
    is_written: bool,
}

impl Accessors {
    pub fn may_run_code(self) -> bool {
        self.is_written || self.getter.is_some()
    }
}

pub fn accessors(
    evaluator: &mut Evaluator<'_>,
    NameRef { source, name, .. }: NameRef,
) -> Accessors {
    static ACCESSORS: Memo<Accessors> = Memo::new(CycleRank::Aggregate);
    let (program, family) = (evaluator.program, evaluator.program.source(source).family);
    let functions = |name| {
        let namesakes = program.declarations_named(family, name);
        namesakes.filter(|&it| program.decl(it).kind == DeclKind::Function)
    };
    let is_java_getter =
        |it: Symbol| !is_kotlin(program.facts(it.source)) && program.decl(it).label.is_empty();
    let find = |_: &mut Evaluator<'_>| Accessors {
        getter: getter_names(name).find(|&getter| functions(getter).any(is_java_getter)),
        is_written: functions(name).any(|it| program.decl(it).is(Flags::GETTER)),
    };
    evaluator.memoized(&ACCESSORS, Subject::Name { family, name }, find).unwrap_or_default()
}

/// `getUrlPath` and `getURLPath` for `urlPath`, and `isOpen` for itself.
fn getter_names(property: Name) -> impl Iterator<Item = Name> {
    let text = property.as_str();
    let first_word = text.bytes().take_while(u8::is_ascii_lowercase).count();
    let with_capitals = move |count: usize| {
        let (first, rest) = text.split_at_checked(count)?;
        Some(Name::new(&format!("get{}{rest}", first.to_ascii_uppercase())))
    };
    let candidates = [Some(property), with_capitals(1), with_capitals(first_word)];
    candidates.into_iter().flatten().filter(move |&getter| property_of(getter) == Some(property))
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
    search: &Search,
    receiver: Option<&Type>,
) -> Option<Member> {
    let program = evaluator.program;
    // An outside class is likelier to have a `name` of its own than to be an enum.
    let level = search.first(evaluator, receiver, &mut |_, level| {
        !level.is_doubtful || !program.is_external(level.members[0].symbol)
    });
    level?.members.into_iter().next()
}

/// The type of a variable, or the result of a getter.
pub fn type_of(evaluator: &mut Evaluator<'_>, property: Member) -> Type {
    if evaluator.program.decl(property.symbol).kind == DeclKind::Variable {
        return evaluator.meaning_of(property, Namespace::Value).unwrap_or_default().into_value();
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

/// The Java setter that goes with `getter`.
pub fn setters(evaluator: &mut Evaluator<'_>, getter: &Member, name_ref: NameRef) -> Option<Type> {
    let decl = evaluator.program.decl(getter.symbol);
    (decl.kind == DeclKind::Function && !decl.is(Flags::GETTER)).then_some(())?;
    let rest = ["get", "is"].iter().find_map(|prefix| decl.name.as_str().strip_prefix(prefix))?;
    let name_ref = name_ref.about(Name::new(&format!("set{rest}")), Namespace::Callable);
    let Type::Functions(found) = evaluator.declared_member(&getter.bindings.this, name_ref)? else {
        return None;
    };
    let (mut setters, ty) =
        (members::without_overridden(evaluator, &found), type_of(evaluator, getter.clone()));
    if setters.len() > 1 {
        // Of several, the property has the one that takes what the getter gives.
        let program = evaluator.program;
        setters.retain(|it| {
            let taken = evaluator.signature_of_function(it).parameters.clone();
            matches!(&taken[..], [only] if program.head(only) == program.head(&ty))
        });
    }
    members::functions(setters)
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
        Some(class) if program.decl(class).has(Attribute::Facade) => {
            Type::Module(program.module_around(class))
        }
        Some(class) => levels::object_of(program, class)?,
        None => receiver.clone(),
    };
    if name_ref.name == name!("INSTANCE")
        && static_class.is_some_and(|it| program.decl(it).has(Attribute::Object))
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
    let is_property = |member: &Member| {
        let decl = program.decl(member.symbol);
        is_kotlin(program.facts(member.symbol.source))
            && (decl.kind == DeclKind::Variable || decl.is(Flags::GETTER))
    };
    let property = match holder {
        Type::Module(package) => {
            program.module_members(*package, name).iter().map(|&it| it.into()).find(is_property)
        }
        _ => evaluator
            .find_member(holder, name, |_, _, members| members.into_iter().find(is_property)),
    }?;
    let symbol = property.symbol;
    let signature =
        CallSignature { parameters: Default::default(), result: type_of(evaluator, property) };
    Some(Type::Slot(symbol, Arc::new(Type::Function(Arc::new(signature)))))
}
