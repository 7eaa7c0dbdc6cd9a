//! Where Groovy looks for a method or a property.
//!
//! A name with no receiver is tried on each implicit one: the delegates of the closures around it, the
//! classes around it, and the script. A method that does not suit the arguments is passed over, so a
//! lookup gives the methods of all of them, from the nearest, and [`super::overloads`] chooses.

use smallvec::{SmallVec, smallvec};

use super::{class_object, library_type};
use crate::facts::{DeclId, DeclKind, Expr, Flags, Name, Namespace, Passing};
use crate::lang::jvm::delegates::is_closure_class;
use crate::lang::jvm::kotlin::{levels, properties};
use crate::lang::jvm::members;
use crate::lang::jvm::names::with_prefix;
use crate::lang::jvm::overloads::{as_inherited, is_of_unknown_type};
use crate::lang::jvm::packages::Packages;
use crate::lang::jvm::primitives::Primitive;
use crate::lang::jvm::vocabulary::{Attribute, Strategy};
use crate::name;
use crate::semantics::{
    CycleRank, Evaluator, Fit, Member, Memo, NameRef, Program, Subject, Symbol, Type,
};

/// What every file imports, besides `java.lang`. Of `java.math` that is only the two big numbers,
/// which are all that the library lists.
pub const DEFAULT_PACKAGES: [&str; 6] =
    ["java.util", "java.io", "groovy.lang", "java.net", "groovy.util", "java.math"];

#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub packages: &'a Packages,
    pub name_ref: NameRef,
}

/// The implicit receivers at one place, from the nearest.
#[derive(Default)]
struct Receivers {
    /// Those that come before the file's own methods and its static imports.
    inner: Vec<Type>,
    outer: Vec<Type>,
    /// What a name must be a member of if it is found nowhere. In a closure, that is not known.
    owner: Option<Type>,
}

impl Lookup<'_> {
    /// What a name with no receiver means, unless it is a package, an import or outside the tree.
    pub fn bare(self, evaluator: &mut Evaluator<'_>) -> Option<Type> {
        if self.name_ref.namespace == Namespace::Value {
            return self
                .class(evaluator)
                .or_else(|| self.bare_property(evaluator).map(|it| value_of(evaluator, it)));
        }
        let Receivers { inner, outer, owner } = self.receivers(evaluator);
        let mut found = Vec::from_iter(inner.iter().flat_map(|it| self.methods(evaluator, it)));
        let file = self.name_ref.source.symbol(DeclId::FILE);
        match evaluator.in_one_scope(file, self.name_ref) {
            Some(Type::Functions(functions)) => found.extend(functions.iter().cloned()),
            outside @ Some(Type::External(..)) if found.is_empty() => return outside,
            _ => {}
        }
        found.extend(outer.iter().flat_map(|it| self.methods(evaluator, it)));
        members::functions(found).or_else(|| {
            let property = self.in_namespace(Namespace::Value).bare_property(evaluator);
            property.and_then(|it| callable_value(evaluator, it)).or_else(|| {
                let owner = owner.filter(|it| members::has_outside_ancestor(evaluator, it))?;
                evaluator.external_member(&owner, self.name_ref)
            })
        })
    }

    /// The compiler binds a class's name, so no property can hide one.
    fn class(self, evaluator: &mut Evaluator<'_>) -> Option<Type> {
        self.name_ref.name.as_str().starts_with(char::is_uppercase).then_some(())?;
        let found = evaluator.in_scope(self.in_namespace(Namespace::Type).name_ref);
        found.filter(|it| matches!(it, Type::Meta(_)))
    }

    pub(super) fn bare_property(self, evaluator: &mut Evaluator<'_>) -> Option<Member> {
        let (program, Receivers { inner, outer, .. }) =
            (evaluator.program, self.receivers(evaluator));
        let file = self.name_ref.source.symbol(DeclId::FILE);
        let getter_names = self.getter_names(evaluator);
        let in_script = || {
            let named = |name| program.children_named(file, name);
            let field =
                named(self.name_ref.name).find(|&it| program.decl(it).kind == DeclKind::Variable);
            let getters = getter_names.into_iter().flatten().flat_map(named);
            field
                .into_iter()
                .chain(getters.filter(|&it| is_getter(program, it)))
                .next()
                .map(Member::from)
        };
        let found = inner.iter().find_map(|it| self.property(evaluator, it)).or_else(in_script);
        found.or_else(|| outer.iter().find_map(|it| self.property(evaluator, it)))
    }

    /// The method or property of `receiver`.
    pub fn member(self, evaluator: &mut Evaluator<'_>, receiver: &Type) -> Option<Type> {
        let (receiver, name_ref) = (receiver.bare(), self.name_ref);
        let found = match name_ref.namespace {
            // An outside property's type is not known, though its name is.
            Namespace::Callable
                if is_of_unknown_type(receiver) && Primitive::of(receiver).is_none() =>
            {
                return None;
            }
            Namespace::Callable => {
                members::functions(self.methods(evaluator, receiver)).or_else(|| {
                    let property =
                        self.in_namespace(Namespace::Value).property(evaluator, receiver);
                    property.and_then(|it| callable_value(evaluator, it))
                })
            }
            _ => self.entry_or_property(evaluator, receiver),
        };
        found.or_else(|| {
            let class = members::as_class(evaluator, name_ref.source, receiver);
            // Nested classes, and instance methods for `Type.&method`.
            let declared = evaluator.declared_member(&class, name_ref);
            let declared =
                declared.or_else(|| properties::seen_from_java(evaluator, &class, name_ref));
            declared.or_else(|| {
                is_open(evaluator, &class).then(|| evaluator.external_member(&class, name_ref))?
            })
        })
    }

    /// `map.key` is an entry, and `people.name` is a list of each one's name.
    fn entry_or_property(self, evaluator: &mut Evaluator<'_>, receiver: &Type) -> Option<Type> {
        let source = self.name_ref.source;
        if let Some((property, is_spread)) = self.spread_property(evaluator, receiver) {
            let value = value_of(evaluator, property);
            let list = |evaluator, value: Type| {
                library_type(evaluator, source, name!("ArrayList"), value.into_value())
            };
            return Some(if is_spread { list(evaluator, value) } else { value });
        }
        let map = evaluator.builtin(source, name!("Map")).symbol()?;
        Some(evaluator.as_ancestor(receiver, map)?.argument(1))
    }

    /// The property of `receiver` or else of its elements, and whether it is the latter.
    pub(super) fn spread_property(
        self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
    ) -> Option<(Member, bool)> {
        self.property(evaluator, receiver).map(|it| (it, false)).or_else(|| {
            let collection =
                evaluator.builtin(self.name_ref.source, name!("Collection")).symbol()?;
            let element = evaluator.as_ancestor(receiver, collection)?.argument(0);
            Some((self.property(evaluator, &element)?, true))
        })
    }

    fn in_namespace(self, namespace: Namespace) -> Self {
        Lookup { name_ref: NameRef { namespace, ..self.name_ref }, ..self }
    }

    fn receivers(self, evaluator: &mut Evaluator<'_>) -> Receivers {
        let (program, source) = (evaluator.program, self.name_ref.source);
        let (mut receivers, mut last_resorts) = (Receivers::default(), Vec::new());
        let (mut is_in_closure, mut is_in_script) = (false, true);
        for scope in program.outwards(self.name_ref.place()) {
            let decl = program.decl(scope);
            let own = match decl.kind {
                DeclKind::Block => {
                    is_in_closure = true;
                    match Strategy::of(evaluator.value(source, decl.ty)) {
                        Some((Strategy::DelegateFirst, delegate)) => receivers.inner.push(delegate),
                        Some((Strategy::OwnerFirst, delegate)) => receivers.outer.push(delegate),
                        Some((Strategy::LastResort, delegate)) => last_resorts.push(delegate),
                        None => {}
                    }
                    continue;
                }
                DeclKind::Type => {
                    is_in_script &= decl.name.is_empty();
                    receivers.inner.push(evaluator.own_type(scope));
                    receivers.inner.last()
                }
                DeclKind::File if is_in_script => {
                    let script = evaluator.written_type(source, decl.ty).known();
                    receivers
                        .outer
                        .push(script.unwrap_or_else(|| evaluator.builtin(source, name!("Object"))));
                    receivers.outer.last()
                }
                _ => continue,
            };
            if !is_in_closure && receivers.owner.is_none() {
                receivers.owner = own.cloned();
            }
        }
        // A closure asks its owner first, and that may be another closure.
        receivers.outer.reverse();
        receivers.outer.extend(last_resorts);
        receivers
    }

    /// The types whose members a value has. A class has its static members and those of `Class`.
    fn views(self, evaluator: &mut Evaluator<'_>, receiver: &Type) -> SmallVec<[Type; 2]> {
        let (program, source) = (evaluator.program, self.name_ref.source);
        match receiver.bare() {
            Type::Unknown => SmallVec::new(),
            Type::Union(alternatives) => {
                alternatives.iter().flat_map(|it| self.views(evaluator, it)).collect()
            }
            Type::Meta(class) => {
                smallvec![receiver.clone(), class_object(evaluator, source, class)]
            }
            Type::Named(class, _) if program.decl(*class).name == name!("Class") => {
                smallvec![receiver.argument(0).meta(), receiver.clone()]
            }
            Type::Closure(..) | Type::Functions(_) => {
                let result = evaluator.call_signature(receiver).map(|it| it.result.clone());
                smallvec![library_type(
                    evaluator,
                    source,
                    name!("Closure"),
                    result.unwrap_or_default()
                )]
            }
            other => smallvec![members::as_class(evaluator, source, other)],
        }
    }

    /// What `receiver` declares or inherits, and what Groovy adds to it.
    fn methods(self, evaluator: &mut Evaluator<'_>, receiver: &Type) -> Vec<Member> {
        let (program, name) = (evaluator.program, self.name_ref.name);
        let mut found = Vec::new();
        for view in self.views(evaluator, receiver) {
            let mut declared = self.declared_methods(evaluator, &view, name);
            if declared.is_empty() {
                declared = self.delegated_methods(evaluator, &view);
            }
            let added = self.extensions(evaluator, &view, name);
            // Groovy's own `sort` takes a closure that the JDK's would misread.
            let is_library = declared.iter().all(|it| program.is_library(it.symbol));
            found.extend(
                if is_library { [added, declared] } else { [declared, added] }
                    .into_iter()
                    .flatten(),
            );
        }
        found
    }

    fn declared_methods(
        self,
        evaluator: &mut Evaluator<'_>,
        view: &Type,
        name: Name,
    ) -> Vec<Member> {
        let mut found = self.declared(evaluator, view, name);
        found.retain(|member| {
            let decl = evaluator.program.decl(member.symbol);
            decl.kind == DeclKind::Function && !decl.is(Flags::CONSTRUCTOR | Flags::GETTER)
        });
        found
    }

    /// From the nearest. Groovy reaches a private member from anywhere, but does not inherit one.
    fn declared(self, evaluator: &mut Evaluator<'_>, view: &Type, name: Name) -> Vec<Member> {
        let (program, mut found, mut is_inherited) = (evaluator.program, Vec::new(), false);
        let is_class = matches!(view, Type::Meta(_));
        evaluator.find_member(view, name, |_, _, members| {
            found.extend(members.into_iter().filter(|member| {
                let decl = program.decl(member.symbol);
                let is_hidden = is_inherited
                    && decl.is(Flags::PRIVATE)
                    && member.symbol.source != self.name_ref.source;
                !is_hidden && (!is_class || decl.is(Flags::STATIC | Flags::CONSTANT))
            }));
            is_inherited = true;
            None::<()>
        });
        found
    }

    /// The methods that a class has through a field with `@Delegate`.
    fn delegated_methods(self, evaluator: &mut Evaluator<'_>, view: &Type) -> Vec<Member> {
        let (program, ancestors) = (evaluator.program, evaluator.ancestors(view));
        let classes = ancestors
            .iter()
            .filter_map(Type::symbol)
            .filter(|&it| program.decl(it).has(Attribute::Delegate));
        let fields = classes.flat_map(|it| program.children(it)).filter(|&it| {
            program.decl(it).kind == DeclKind::Variable && program.decl(it).has(Attribute::Delegate)
        });
        let of_field = |field| {
            let ty = evaluator.declared_type(field);
            self.declared_methods(evaluator, &ty, self.name_ref.name)
        };
        fields.flat_map(of_field).collect()
    }

    /// The methods that Groovy adds to the JDK's types, such as `each`.
    fn extensions(self, evaluator: &mut Evaluator<'_>, view: &Type, name: Name) -> Vec<Member> {
        let program = evaluator.program;
        let package =
            self.packages.get(program, name!("groovy")).filter(|_| !matches!(view, Type::Meta(_)));
        let declared = package.map_or(&[][..], |it| program.module_members(it, name));
        let bound = declared.iter().filter(|&&it| program.is_library(it)).map(|&symbol| {
            let mut member = Member { is_bound: true, ..symbol.into() };
            member.bindings.this = view.clone();
            member
        });
        let suits = |it: &Member| {
            matches!(levels::receiver_fit(evaluator, self.name_ref.source, it), Some(Fit::Costs(_)))
        };
        bound.filter(suits).collect()
    }

    /// A getter or a field. The getter comes first, except in the class that declares the field.
    fn property(self, evaluator: &mut Evaluator<'_>, receiver: &Type) -> Option<Member> {
        let (program, name) = (evaluator.program, self.name_ref.name);
        let getter_names = self.getter_names(evaluator);
        self.views(evaluator, receiver).iter().find_map(|view| {
            let field = self.declared(evaluator, view, name).into_iter().find(|member| {
                let decl = program.decl(member.symbol);
                decl.kind == DeclKind::Variable || decl.is(Flags::GETTER)
            });
            let is_own = |field: &Member| {
                program.outwards(self.name_ref.place()).any(|it| it == program.parent(field.symbol))
            };
            if field.as_ref().is_some_and(is_own) {
                return field;
            }
            let mut names = getter_names.into_iter().flatten();
            match names.clone().find_map(|it| self.getter(evaluator, view, it)) {
                Some(getter)
                    if field.is_none() || !program.decl(getter.symbol).is(Flags::UNWRITTEN) =>
                {
                    Some(getter)
                }
                _ => field
                    .or_else(|| names.find_map(|it| self.extensions(evaluator, view, it).pop())),
            }
        })
    }

    /// `getOpen` and `isOpen` for `open`, without those that no class has. That spares most searches.
    fn getter_names(self, evaluator: &mut Evaluator<'_>) -> [Option<Name>; 2] {
        static DECLARED: Memo<[Option<Name>; 2]> = Memo::new(CycleRank::Aggregate);
        let (program, name) = (evaluator.program, self.name_ref.name);
        let family = program.source(self.name_ref.source).family;
        // `getURL` makes a property `URL`, but `getFile` makes no `File`.
        let mut capitals = name.as_str().chars().map(char::is_uppercase);
        if (capitals.next(), capitals.next()) == (Some(true), Some(false)) {
            return [None; 2];
        }
        let both = || ["get", "is"].map(|prefix| Some(with_prefix(prefix, name.as_str())));
        if program.has_units() {
            // No index lists the names in dependencies.
            return both();
        }
        let is_declared = |&name: &Name| program.declarations_named(family, name).next().is_some();
        let declared = |_: &mut Evaluator<'_>| both().map(|it| it.filter(is_declared));
        evaluator.memoized(&DECLARED, Subject::Name { family, name }, declared).unwrap_or_default()
    }

    fn getter(self, evaluator: &mut Evaluator<'_>, view: &Type, name: Name) -> Option<Member> {
        let program = evaluator.program;
        let mut found = self.declared_methods(evaluator, view, name);
        found.retain(|it| is_getter(program, it.symbol));
        // A property that a class declares overrides the getters of its bases.
        let nearest = found.first()?.clone();
        if program.decl(nearest.symbol).is(Flags::UNWRITTEN) {
            found.retain(|it| program.parent(it.symbol) == program.parent(nearest.symbol));
        }
        Some(as_inherited(evaluator, &found, &nearest))
    }
}

fn is_getter(program: &Program<'_>, function: Symbol) -> bool {
    let facts = program.facts(function.source);
    let is_optional =
        |&it| matches!(facts.expr(it), Expr::Parameter { passing: Passing::Optional, .. });
    program.decl(function).kind == DeclKind::Function
        && facts.parameters(function.decl).iter().all(is_optional)
}

fn value_of(evaluator: &mut Evaluator<'_>, property: Member) -> Type {
    let variable =
        Some(property.symbol).filter(|&it| evaluator.program.decl(it).kind == DeclKind::Variable);
    properties::type_of(evaluator, property).found_in(variable)
}

/// The value of `property`, if that may be a closure, which is then called like a method.
fn callable_value(evaluator: &mut Evaluator<'_>, property: Member) -> Option<Type> {
    let (program, found) = (evaluator.program, value_of(evaluator, property));
    let may_be_closure = |ty: &Type| {
        matches!(
            ty.bare(),
            Type::Unknown | Type::Closure(..) | Type::Function(_) | Type::Functions(_)
        ) || is_closure_class(program, ty)
            || members::is_object(program, ty)
    };
    found.clone().into_value().alternatives().iter().any(may_be_closure).then_some(found)
}

/// Whether a member that was not found may be one that is declared outside the tree. If not, it is
/// one of the value's own class, which is narrower than is known.
fn is_open(evaluator: &mut Evaluator<'_>, class: &Type) -> bool {
    let program = evaluator.program;
    let class = if let Type::Meta(class) = class { class } else { class };
    evaluator.ancestors(class).iter().enumerate().any(|(depth, ancestor)| match ancestor.symbol() {
        Some(it) => {
            let is_described = depth == 0 || !program.decl(it).is(Flags::INTERFACE);
            program.is_external(it) && is_described && !members::is_object(program, ancestor)
        }
        None => matches!(ancestor, Type::External(..)),
    })
}
