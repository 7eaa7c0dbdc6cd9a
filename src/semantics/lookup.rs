//! From a name to what it means, through scopes and modules.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Evaluator, GlobOwner, MAX_UNINDEXED, Member, ModuleId, SourceId, Symbol, Type};
use crate::facts::{DeclId, DeclKind, Flags, Name, Namespace};

/// A name, and where it is written.
#[derive(Clone, Copy, Debug)]
pub struct NameRef {
    pub source: SourceId,
    pub scope: DeclId,
    pub name: Name,
    pub namespace: Namespace,
}

impl NameRef {
    /// A name as if it were written inside `scope`.
    pub fn at(scope: Symbol, name: Name, namespace: Namespace) -> NameRef {
        NameRef { source: scope.source, scope: scope.decl, name, namespace }
    }

    /// Another name written in the same place.
    pub fn about(self, name: Name, namespace: Namespace) -> NameRef {
        NameRef { name, namespace, ..self }
    }

    pub fn place(self) -> Symbol {
        self.source.symbol(self.scope)
    }
}

impl Evaluator<'_> {
    /// Looks in each scope from the innermost outwards.
    pub fn in_scope(&mut self, name_ref: NameRef) -> Option<Type> {
        let modules_nest = self.program.rules(name_ref.source).options().modules_nest;
        for scope in self.program.outwards(name_ref.place()) {
            if let Some(found) = self.in_one_scope(scope, name_ref) {
                return Some(found);
            }
            if !modules_nest && self.program.decl(scope).kind == DeclKind::Module {
                break;
            }
        }
        None
    }

    /// What `scope` itself adds to the names in scope.
    pub fn in_one_scope(&mut self, scope: Symbol, name_ref: NameRef) -> Option<Type> {
        let program = self.program;
        let decl = program.decl(scope);
        if let DeclKind::Type | DeclKind::Extension = decl.kind {
            // Type parameters are declared before any member.
            let generics =
                program.children_named(scope, name_ref.name).take(MAX_UNINDEXED).filter(|&child| {
                    let child = program.decl(child);
                    child.kind == DeclKind::TypeParameter && !child.is(Flags::ASSOCIATED)
                });
            return self.meaning(generics.map(Member::from), name_ref).or_else(|| {
                program.rules(name_ref.source).options().members_in_scope.then_some(())?;
                let own_type = self.own_type(scope);
                self.implicit_member(&own_type, name_ref)
            });
        }
        let children = self.shortlist(program.children_named(scope, name_ref.name));
        self.meaning(children.into_iter().map(Member::from), name_ref)
            .or_else(|| match decl.kind {
                DeclKind::File | DeclKind::Module => {
                    self.module_member(program.module_around(scope), name_ref)
                }
                DeclKind::Block => {
                    let receiver = self.written_type(scope.source, decl.ty);
                    self.implicit_member(&receiver, name_ref)
                }
                _ => None,
            })
            .or_else(|| {
                let globs = self.globs_for(GlobOwner::Scope(scope), name_ref.name);
                self.through_globs(globs, name_ref)
            })
    }

    /// A member named without its receiver. An outside base might have any member, which is no
    /// reason to stop looking.
    fn implicit_member(&mut self, receiver: &Type, name_ref: NameRef) -> Option<Type> {
        match receiver {
            Type::Module(module) => {
                let mut modules = self.program.modules.outwards(*module);
                modules.find_map(|module| self.module_member(module, name_ref))
            }
            _ => self.declared_member(receiver, name_ref),
        }
    }

    /// What `module` declares, holds as a child or takes in through globs.
    pub fn module_member(&mut self, module: ModuleId, name_ref: NameRef) -> Option<Type> {
        self.own_module_member(module, name_ref).or_else(|| {
            let globs = self.globs_for(GlobOwner::Module(module), name_ref.name);
            self.through_globs(globs, name_ref)
        })
    }

    /// What `module` declares or holds as a child.
    pub(super) fn own_module_member(
        &mut self,
        module: ModuleId,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = self.program;
        let members = self.shortlist(program.module_members(module, name_ref.name).iter().copied());
        self.meaning(members.iter().map(|&symbol| symbol.into()), name_ref)
            .or_else(|| {
                let child = program.child_module(module, name_ref.name);
                let is_declared = |&it: &Symbol| program.decl(it).kind == DeclKind::Module;
                let is_wanted = matches!(name_ref.namespace, Namespace::Type | Namespace::Value);
                child.filter(|_| is_wanted && !members.iter().any(is_declared)).map(Type::Module)
            })
            .or_else(|| {
                members.is_empty().then(|| self.installed_module_member(module, name_ref))?
            })
    }

    /// What the declarations found under one name in one place mean together: all the functions
    /// among them, or else the variant that suits the asking source best.
    pub fn meaning(
        &mut self,
        found: impl Iterator<Item = Member>,
        name_ref: NameRef,
    ) -> Option<Type> {
        let program = self.program;
        let rules = program.rules(name_ref.source);
        let mut found = found.filter(|member| rules.accepts(program, name_ref, member.symbol));
        let first = found.next()?;
        let Some(second) = found.next() else { return self.meaning_of(first, name_ref.namespace) };
        let mut found: Vec<Member> = [first, second].into_iter().chain(found).collect();
        rules.narrow(self, name_ref.source, &mut found);

        let is_function = |member: &Member| {
            let decl = program.decl(member.symbol);
            decl.kind == DeclKind::Function && !decl.is(Flags::GETTER)
        };
        let functions = found.iter().filter(|it| is_function(it)).count();
        if functions > 0 && (functions == found.len() || name_ref.namespace == Namespace::Callable)
        {
            // Each site chooses among variants by its own condition.
            return Some(Type::Functions(found.into_iter().filter(is_function).collect()));
        }
        let meanings =
            found.into_iter().map(|it| Some((it.symbol, self.meaning_of(it, name_ref.namespace)?)));
        let mut meanings: Vec<(Symbol, Type)> = meanings.flatten().collect();
        let condition = program.decl(name_ref.place()).condition;
        self.keep_compiled(name_ref.source, condition, &mut meanings, |(symbol, _)| *symbol);
        self.any_assigned_object(&meanings)
            .or_else(|| merge(meanings.into_iter().map(|(_, meaning)| meaning)))
    }

    /// The objects that a variable with no written type is given, if they are of several of the
    /// tree's types.
    fn any_assigned_object(&self, meanings: &[(Symbol, Type)]) -> Option<Type> {
        let program = self.program;
        meanings.iter().all(|(it, _)| program.decl(*it).is(Flags::ASSIGNED)).then_some(())?;
        let is_ours = |ty: &&Type| matches!(ty, Type::Named(it, _) if !program.is_external(*it));
        let values = Vec::from_iter(meanings.iter().map(|(_, it)| it.clone().into_value()));
        let objects = values.iter().flat_map(Type::alternatives).filter(is_ours);
        let any = Some(Type::union(objects.cloned())).filter(|it| it.alternatives().len() > 1)?;
        Some(any.found_in(meanings[0].1.variable()))
    }

    /// What one declaration means. An import may turn out to hold nothing that is wanted.
    pub fn meaning_of(&mut self, member: Member, namespace: Namespace) -> Option<Type> {
        let (program, symbol) = (self.program, member.symbol);
        let decl = program.decl(symbol);
        Some(match decl.kind {
            DeclKind::File | DeclKind::Module => Type::Module(program.module_around(symbol)),
            DeclKind::Type => {
                Type::Named(program.description(symbol).unwrap_or(symbol), Default::default())
                    .meta()
            }
            DeclKind::TypeParameter if decl.is(Flags::ASSOCIATED) => {
                self.project(&member.bindings.this, decl.name).meta()
            }
            DeclKind::TypeParameter => Type::Parameter(symbol).meta(),
            DeclKind::Alias if program.generics(symbol).next().is_some() => {
                // Left as it is until it has its arguments; see `expand_alias`.
                Type::Named(symbol, Default::default()).meta()
            }
            DeclKind::Alias => self.type_of_member(&member).meta(),
            DeclKind::Import => return self.imported(symbol, namespace),
            DeclKind::Function if decl.is(Flags::GETTER) => {
                let result = self.declared_result(symbol);
                self.substitute(&result, &member.bindings)
            }
            DeclKind::Function => Type::Functions(Arc::new([member])),
            DeclKind::Variable => {
                let declared = self.declared_type(symbol);
                let is_slot = program.rules(symbol.source).is_slot(self, symbol, &declared);
                let ty = self.substitute(&declared, &member.bindings);
                let value = if is_slot { Type::Slot(symbol, ty.into()) } else { ty };
                value.found_in(Some(symbol))
            }
            DeclKind::Glob | DeclKind::Extension | DeclKind::Block => return None,
        })
    }
}

/// The first of `meanings` that is in the tree, with the functions of the others if it is some.
pub(super) fn merge(meanings: impl Iterator<Item = Type>) -> Option<Type> {
    let meanings = meanings.map(|it| (it.variable(), it.into_value()));
    let merged = meanings.reduce(|kept, next| match (&kept.1, &next.1) {
        (Type::Functions(first), Type::Functions(more)) => {
            let known: FxHashSet<Symbol> = first.iter().map(|it| it.symbol).collect();
            let new = more.iter().filter(|it| !known.contains(&it.symbol));
            (kept.0, Type::Functions(first.iter().chain(new).cloned().collect()))
        }
        (Type::Unknown, _) => next,
        (Type::External(..), Type::Unknown | Type::External(..)) => kept,
        (Type::External(..), _) => next,
        _ => kept,
    });
    merged.map(|(variable, value)| value.found_in(variable))
}
