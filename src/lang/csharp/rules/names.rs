//! What a name means, alone or after a dot.
//!
//! A name that neither the tree nor the library declares is an outside path, such as
//! `Request.Headers`. Nothing tells whether that is a namespace, a type or a value, so it stays a
//! [`Type::Meta`] until it is written where a type must stand.

use super::namesakes::{InNamespace, Namesakes, namesakes};
use super::scopes::Level;
use super::{CSharpRules, functions, joined, members, types};
use crate::facts::{DeclKind, Flags, Label, Name, Namespace};
use crate::lang::csharp::vocabulary::Attribute;
use crate::semantics::{Evaluator, Member, NameRef, Symbol, Type};
use crate::text::path::nearness;

impl CSharpRules {
    /// `arity` is the number of type arguments, if the name is that of a type.
    pub(super) fn simple_name(
        &self,
        evaluator: &mut Evaluator<'_>,
        name_ref: NameRef,
        arity: usize,
    ) -> Option<Type> {
        let program = evaluator.program;
        let all = namesakes(evaluator, name_ref.source, name_ref.name);
        let may_be_member = name_ref.namespace != Namespace::Type || all.has_nested_type;
        let mut scopes = program.outwards(name_ref.place()).filter(|_| may_be_member);
        let near = scopes.find_map(|scope| match program.decl(scope).kind {
            DeclKind::Type => {
                let own = evaluator.own_type(scope);
                members::declared(evaluator, &own, name_ref, arity)
            }
            _ if name_ref.namespace == Namespace::Type => None,
            _ => {
                let locals = program.children_named(scope, name_ref.name);
                functions(
                    locals
                        .filter(|&it| program.decl(it).kind == DeclKind::Function)
                        .map(Member::from)
                        .collect(),
                )
            }
        });
        near.or_else(|| self.in_namespaces(evaluator, name_ref, arity, &all))
            .or_else(|| self.undeclared(evaluator, name_ref))
    }

    fn in_namespaces(
        &self,
        evaluator: &mut Evaluator<'_>,
        name_ref: NameRef,
        arity: usize,
        all: &Namesakes,
    ) -> Option<Type> {
        let (program, levels) = (evaluator.program, self.levels(evaluator, name_ref.place()));
        // An alias does not see the usings beside it.
        let is_in_alias = program.decl(name_ref.place()).kind == DeclKind::Alias;
        let found = levels.iter().enumerate().find_map(|(depth, level)| {
            let alias = || self.alias(evaluator, level, name_ref, all);
            let sees_usings = !is_in_alias || depth > 0;
            (sees_usings && arity == 0)
                .then(alias)
                .flatten()
                .or_else(|| self.in_namespace(evaluator, level.namespace, name_ref, arity, all))
                .or_else(|| {
                    sees_usings.then(|| self.imported(evaluator, level, name_ref, arity, all))?
                })
        });
        // Code that compiles has the using, in some file that may not be here.
        found.or_else(|| {
            self.type_in(evaluator, name_ref, arity, all, |it| program.is_library(it.symbol))
        })
    }

    fn alias(
        &self,
        evaluator: &mut Evaluator<'_>,
        level: &Level,
        name_ref: NameRef,
        all: &Namesakes,
    ) -> Option<Type> {
        let (program, project) = (evaluator.program, self.projects.number_of(name_ref.source));
        let global = all.types.iter().filter(|it| {
            level.namespace.is_empty() && self.projects.number_of(it.symbol.source) == project
        });
        let own = program.children_named(level.scope?, name_ref.name);
        let is_alias = |&it: &Symbol| program.decl(it).kind == DeclKind::Alias;
        let mut aliases = Vec::from_iter(own.chain(global.map(|it| it.symbol)).filter(is_alias));
        evaluator.keep_compiled(name_ref.source, Name::EMPTY, &mut aliases, |it| *it);
        let written = aliases.first().map(|&it| evaluator.declared_type(it).meta());
        written.or_else(|| {
            level.aliases.iter().find(|it| it.0 == name_ref.name).map(|it| it.1.clone())
        })
    }

    fn imported(
        &self,
        evaluator: &mut Evaluator<'_>,
        level: &Level,
        name_ref: NameRef,
        arity: usize,
        all: &Namesakes,
    ) -> Option<Type> {
        let mut methods = Vec::new();
        for ty in &level.statics {
            match members::declared(evaluator, ty, name_ref, arity) {
                Some(Type::Functions(found)) => methods.extend(found.iter().cloned()),
                Some(found) => return Some(found),
                None => {}
            }
        }
        let program = evaluator.program;
        methods.retain(|it| {
            program.decl(it.symbol).is(Flags::STATIC)
                && !program.decl(it.symbol).has(Attribute::Extension)
        });
        self.type_in(evaluator, name_ref, arity, all, |it| level.imported.contains(&it.namespace))
            .or(functions(methods))
    }

    /// The type or the namespace of that name inside `namespace`.
    fn in_namespace(
        &self,
        evaluator: &mut Evaluator<'_>,
        namespace: Name,
        name_ref: NameRef,
        arity: usize,
        all: &Namesakes,
    ) -> Option<Type> {
        self.type_in(evaluator, name_ref, arity, all, |it| it.namespace == namespace).or_else(
            || {
                (arity == 0 && name_ref.namespace != Namespace::Callable).then_some(())?;
                let qualified = joined(namespace, name_ref.name);
                self.projects
                    .namespace(evaluator.program, name_ref.source, qualified)
                    .map(Type::Module)
            },
        )
    }

    /// Of the types in `all` that `is_in_view`, the one that the name means.
    pub(super) fn type_in(
        &self,
        evaluator: &mut Evaluator<'_>,
        name_ref: NameRef,
        arity: usize,
        all: &Namesakes,
        is_in_view: impl Fn(&InNamespace) -> bool,
    ) -> Option<Type> {
        let (program, source) = (evaluator.program, name_ref.source);
        let is_visible = |&it: &Symbol| match program.decl(it) {
            decl if decl.kind != DeclKind::Type => false,
            decl if decl.is(Flags::FILE_LOCAL) => it.source == source,
            _ => self.projects.sees(source, it.source),
        };
        (name_ref.namespace != Namespace::Callable).then_some(())?;
        let in_view = all.types.iter().filter(|it| it.arity == arity && is_in_view(it));
        let mut found = Vec::from_iter(in_view.map(|it| it.symbol).filter(is_visible));
        if found.len() > 1 {
            found.sort_by_cached_key(|it| {
                let shared =
                    nearness(&program.source(source).path, &program.source(it.source).path);
                let is_foreign =
                    self.projects.number_of(it.source) != self.projects.number_of(source);
                (
                    is_foreign,
                    is_foreign && !program.decl(*it).has(Attribute::Public),
                    program.is_library(*it),
                    std::cmp::Reverse(shared),
                )
            });
            evaluator.keep_compiled(
                source,
                program.decl(name_ref.place()).condition,
                &mut found,
                |it| *it,
            );
        }
        found
            .first()
            .map(|&it| Type::Named(types::first_part(evaluator, it), Default::default()).meta())
    }

    fn undeclared(&self, evaluator: &mut Evaluator<'_>, name_ref: NameRef) -> Option<Type> {
        if name_ref.namespace != Namespace::Callable {
            return Some(Type::external(name_ref.name).meta());
        }
        let program = evaluator.program;
        let mut classes = program
            .outwards(name_ref.place())
            .filter(|&it| program.decl(it).kind == DeclKind::Type);
        classes.find_map(|it| members::outside(evaluator, &Type::This(it), name_ref)).or_else(
            || {
                let levels = self.levels(evaluator, name_ref.place());
                levels
                    .iter()
                    .flat_map(|it| &it.statics)
                    .find_map(|it| members::outside(evaluator, it, name_ref))
            },
        )
    }

    pub(super) fn qualified_name(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
        arity: usize,
    ) -> Option<Type> {
        let program = evaluator.program;
        if let Type::Module(module) = receiver {
            let (namespace, all) = (
                program.modules.qualified(*module),
                namesakes(evaluator, name_ref.source, name_ref.name),
            );
            let found = self.in_namespace(evaluator, namespace, name_ref, arity, &all);
            return found.or_else(|| Some(Type::external(joined(namespace, name_ref.name)).meta()));
        }
        if let (Type::Tuple(parts), Namespace::Value) = (receiver.bare(), name_ref.namespace) {
            return tuple_part(parts, name_ref.name);
        }
        let class = types::as_class(evaluator, name_ref.source, receiver);
        members::declared(evaluator, &class, name_ref, arity).or_else(|| {
            let may_be_extended =
                name_ref.namespace != Namespace::Type && types::is_value(receiver);
            let extensions =
                may_be_extended.then(|| self.extension_methods(evaluator, receiver, name_ref));
            let extensions = extensions.filter(|_| {
                name_ref.namespace == Namespace::Callable
                    || !types::has_outside_ancestor(evaluator, &class)
            });
            extensions
                .and_then(|it| functions(it.into_iter().map(|it| it.1).collect()))
                .or_else(|| members::outside(evaluator, &class, name_ref))
        })
    }
}

/// By its name, or as `Item1`.
fn tuple_part(parts: &[Type], name: Name) -> Option<Type> {
    let named = parts
        .iter()
        .find(|it| matches!(it, Type::Labelled(label, _) if *label == Label::Name(name)));
    let numbered =
        || parts.get(name.as_str().strip_prefix("Item")?.parse::<usize>().ok()?.checked_sub(1)?);
    named.or_else(numbered).map(|it| it.bare().clone())
}
