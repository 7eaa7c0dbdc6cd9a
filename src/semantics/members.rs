//! The members of types: ancestors, extensions and associated types.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{
    Bindings, CycleRank, Evaluator, Head, Member, Memo, NameRef, Order, Symbol, Type, Types,
};
use crate::facts::{DeclKind, Flags, Label, Name, Namespace};

/// A type keeps this many ancestors. The widest real hierarchies have about fifty.
const MAX_ANCESTORS: usize = 200;

impl Evaluator<'_> {
    /// The member of a value, type or module, by the rules of the language that asks.
    pub fn member(&mut self, receiver: &Type, name_ref: NameRef) -> Option<Type> {
        match receiver {
            Type::Unknown => None,
            Type::Variable(_, held) | Type::Slot(_, held) => self.member(held, name_ref),
            Type::Meta(ty) if self.is_alias(ty) => {
                let expanded = self.expand_alias((**ty).clone()).meta();
                self.member(&expanded, name_ref)
            }
            Type::Union(alternatives) => {
                let found =
                    Vec::from_iter(alternatives.iter().filter_map(|it| self.member(it, name_ref)));
                let variable = found.first()?.variable();
                let variable =
                    variable.filter(|_| found.iter().all(|it| it.variable() == variable));
                let value = Type::union(found.into_iter().map(Type::into_value)).known()?;
                Some(value.found_in(variable))
            }
            _ => self.deeper(|this| {
                this.program.rules(name_ref.source).member(this, receiver, name_ref)
            }),
        }
    }

    /// A member that is declared, or else one that must lie outside the tree.
    pub fn plain_member(&mut self, receiver: &Type, name_ref: NameRef) -> Option<Type> {
        self.declared_member(receiver, name_ref)
            .or_else(|| self.external_member(receiver, name_ref))
    }

    /// The one member lookup. It shows `visit` each ancestor of the receiver in turn, with what that
    /// declares under `name`, until `visit` gives a result. Languages differ only in `visit`: which
    /// declarations count, and when one hides the rest.
    ///
    /// The receiver is a value or a type. For `super`, the search starts past its own type.
    pub fn find_member<T>(
        &mut self,
        receiver: &Type,
        name: Name,
        mut visit: impl FnMut(&mut Self, &Type, Vec<Member>) -> Option<T>,
    ) -> Option<T> {
        let (receiver, skipped) = match receiver {
            Type::Labelled(Label::Super, own) => (&**own, 1),
            _ => (receiver, 0),
        };
        let (this, is_bound) = match receiver {
            Type::Meta(ty) => (&**ty, false),
            _ => (receiver, true),
        };
        let (ancestors, mut is_declared) = (self.ancestors(this), false);
        let mut visit = |evaluator: &mut Self, ancestor: &Type, mut members: Vec<Member>| {
            for member in &mut members {
                (member.bindings.this, member.is_bound) = (this.clone(), is_bound);
            }
            visit(evaluator, ancestor, members)
        };
        let found = ancestors.iter().skip(skipped).find_map(|ancestor| {
            let members = self.direct_members(ancestor, name);
            is_declared |= !members.is_empty();
            visit(self, ancestor, members)
        });
        // The source behind the library's types comes last, since it only fills their gaps.
        found.or_else(|| {
            ancestors.iter().skip(skipped).take_while(|_| !is_declared).find_map(|ancestor| {
                let members =
                    Some(self.installed_members(ancestor, name)).filter(|it| !it.is_empty())?;
                visit(self, ancestor, members)
            })
        })
    }

    /// The member that the nearest ancestor declares, itself or through an extension.
    pub fn declared_member(&mut self, receiver: &Type, name_ref: NameRef) -> Option<Type> {
        if let Type::Module(module) = receiver {
            return self.module_member(*module, name_ref);
        }
        let inherits_overloads = self.program.rules(name_ref.source).options().inherits_overloads;
        let mut overloads: Vec<Member> = Vec::new();
        let found = self.find_member(receiver, name_ref.name, |this, _, members| {
            match this.meaning(members.into_iter(), name_ref)? {
                Type::Functions(found) if inherits_overloads => {
                    overloads.extend(found.iter().cloned());
                    None
                }
                found => overloads.is_empty().then_some(found),
            }
        });
        found.or_else(|| (!overloads.is_empty()).then(|| Type::Functions(overloads.into())))
    }

    /// The member by its whole name, if the receiver or one of its ancestors is outside the tree.
    pub fn external_member(&mut self, receiver: &Type, name_ref: NameRef) -> Option<Type> {
        let program = self.program;
        let options = program.rules(name_ref.source).options();
        let owner = match receiver {
            Type::Module(module) => program
                .is_external_module(*module)
                .then(|| program.modules.qualified(*module).to_string())?,
            Type::Meta(ty) => return self.external_member(ty, name_ref),
            _ => self.ancestors(receiver).iter().enumerate().find_map(|(depth, ty)| match ty {
                Type::External(name, _) => Some(name.to_string()),
                Type::Named(symbol, _) if program.is_external(*symbol) => {
                    let is_root = program.decl(*symbol).name.as_str() == options.root_type;
                    (depth == 0 || !is_root).then(|| program.qualified(*symbol))
                }
                _ => None,
            })?,
        };
        let separator = if owner.is_empty() { "" } else { options.separator };
        Some(Type::external(Name::new(&format!("{owner}{separator}{}", name_ref.name))))
    }

    /// What `ty` itself and its extensions declare under `name`.
    pub fn own_members(&mut self, ty: &Type, name: Name) -> Vec<Member> {
        let members = self.direct_members(ty, name);
        if members.is_empty() { self.installed_members(ty, name) } else { members }
    }

    /// Likewise, but a type of the library has only what the library and extensions give it.
    fn direct_members(&mut self, ty: &Type, name: Name) -> Vec<Member> {
        let program = self.program;
        let mut members = match ty {
            Type::Named(symbol, arguments) => {
                let mut members = self.declared_members(*symbol, arguments, name);
                for part in program.rules(symbol.source).other_parts(self, *symbol) {
                    members.extend(self.declared_members(part, arguments, name));
                }
                members
            }
            _ => Vec::new(),
        };
        let head = program.head(ty).filter(|&head| head != Head::Any);
        let added = head.map_or(&[][..], |head| program.extension_members(head, name));
        for member in self.shortlist(added.iter().copied()) {
            if let Some(bindings) = self.bind_extension(program.parent(member), ty) {
                members.push(Member { bindings, ..member.into() });
            }
        }
        // The library has the last word on what it describes, and on its types' associated types.
        let is_described = members.iter().any(|it| program.is_library(it.symbol));
        members.retain(|it| {
            let is_associated = || {
                program.decl(it.symbol).kind == DeclKind::Alias
                    && ty.symbol().is_some_and(|it| program.is_library(it))
            };
            !program.is_in_dependency(it.symbol) || !is_described && !is_associated()
        });
        members
    }

    /// What the type `owner` itself declares under `name`.
    pub(super) fn declared_members(
        &mut self,
        owner: Symbol,
        arguments: &[Type],
        name: Name,
    ) -> Vec<Member> {
        let mut members = Vec::new();
        for child in self.shortlist(self.program.children_named(owner, name)) {
            let decl = self.program.decl(child);
            if decl.kind != DeclKind::TypeParameter || decl.is(Flags::ASSOCIATED) {
                let bindings = self.bind_generics(owner, arguments);
                members.push(Member { bindings, ..child.into() });
            }
        }
        members
    }

    /// The type parameters of `extension` when it extends `ty`, unless their arguments clash.
    pub fn bind_extension(&mut self, extension: Symbol, ty: &Type) -> Option<Bindings> {
        let mut bindings = self.bind_generics(extension, &[]);
        let extended = self.own_type(extension);
        if !self.may_equal(&extended, ty) {
            return None;
        }
        if !bindings.parameters.is_empty() {
            self.unify(&extended, ty, &mut bindings);
        }
        Some(bindings)
    }

    /// `ty`, then the types whose members it has, in the order of lookup. A type parameter has
    /// only those of its bounds.
    pub fn ancestors(&mut self, ty: &Type) -> Types {
        self.deeper(|this| match ty.bare() {
            Type::Unknown => Types::default(),
            Type::This(symbol) => this.generic_ancestors(*symbol),
            named @ Type::Named(symbol, arguments) => {
                let generic = this.generic_ancestors(*symbol);
                let bindings = this.bind_generics(*symbol, arguments);
                if bindings.is_empty() && arguments.is_empty() {
                    return generic;
                }
                let bases = generic.iter().skip(1).map(|it| this.substitute(it, &bindings));
                std::iter::once(named.clone()).chain(bases).collect()
            }
            Type::Parameter(symbol) => this.generic_ancestors(*symbol),
            Type::Intersection(parts) => this.ancestors_of_all(parts),
            Type::Projection(base, name) => {
                let bounds = this.ancestors(base).iter().find_map(|ancestor| {
                    let associated = this.own_members(ancestor, *name).pop()?;
                    let bounds = this.bases(associated.symbol);
                    Some(this.substitute_all(&bounds, &associated.bindings))
                });
                this.ancestors_of_all(&bounds.unwrap_or_default())
            }
            other => std::iter::once(other.clone()).collect(),
        })
    }

    fn ancestors_of_all(&mut self, types: &[Type]) -> Types {
        types.iter().flat_map(|ty| self.ancestors(ty).to_vec()).collect()
    }

    /// The ancestors of a type or type parameter, in terms of its own type parameters.
    fn generic_ancestors(&mut self, symbol: Symbol) -> Types {
        static ANCESTORS: Memo<Types> = Memo::new(CycleRank::Ancestors);
        self.memoized(&ANCESTORS, symbol, |this| this.find_ancestors(symbol))
            .unwrap_or_else(|| self.first_ancestor(symbol).into_iter().collect())
    }

    fn first_ancestor(&mut self, symbol: Symbol) -> Option<Type> {
        let is_type = self.program.decl(symbol).kind != DeclKind::TypeParameter;
        is_type.then(|| self.own_type(symbol))
    }

    fn find_ancestors(&mut self, symbol: Symbol) -> Types {
        let mut all = Vec::from_iter(self.first_ancestor(symbol));
        let options = self.program.rules(symbol.source).options();
        let bases = self.bases_of_all_parts(symbol);
        let mut inherited = match options.ancestor_order {
            Order::DepthFirst => self.ancestors_of_all(&bases).to_vec(),
            Order::BreadthFirst => self.nearest_first(&bases),
        };
        if !options.root_type.is_empty() {
            inherited.push(self.builtin(symbol.source, Name::new(options.root_type)));
        }
        // Of two mentions the later stays, so that a shared base follows all that extend it.
        let mut seen = FxHashSet::default();
        inherited.reverse();
        inherited.retain(|it| {
            it.symbol() != Some(symbol) && seen.insert(it.symbol().ok_or_else(|| it.clone()))
        });
        all.extend(inherited.into_iter().rev());
        all.into_iter().take(MAX_ANCESTORS).collect()
    }

    fn bases_of_all_parts(&mut self, symbol: Symbol) -> Types {
        let (program, mut bases) = (self.program, self.bases(symbol));
        for part in program.rules(symbol.source).other_parts(self, symbol) {
            let own = Vec::from_iter(program.generics(symbol).map(Type::Parameter));
            let (written, bindings) = (self.bases(part), self.bind_generics(part, &own));
            let more = self.substitute_all(&written, &bindings);
            bases = bases.iter().chain(more.iter()).cloned().collect();
        }
        bases
    }

    fn nearest_first(&mut self, bases: &[Type]) -> Vec<Type> {
        let mut found: Vec<Type> = Vec::new();
        let mut queue: VecDeque<Type> = bases.iter().cloned().collect();
        while let Some(ty) = queue.pop_front().filter(|_| found.len() < MAX_ANCESTORS) {
            if let Type::Named(symbol, arguments) = &ty {
                if found.iter().any(|seen| seen.symbol() == Some(*symbol)) {
                    continue;
                }
                let (bases, bindings) =
                    (self.bases(*symbol), self.bind_generics(*symbol, arguments));
                queue.extend(self.substitute_all(&bases, &bindings).iter().cloned());
            }
            found.push(ty);
        }
        found
    }

    /// `ty` seen as the declared type `ancestor`, if it is one.
    pub fn as_ancestor(&mut self, ty: &Type, ancestor: Symbol) -> Option<Type> {
        if matches!(ty.bare(), Type::Named(symbol, _) if *symbol == ancestor) {
            return Some(ty.bare().clone());
        }
        self.ancestors(ty).iter().find(|it| it.symbol() == Some(ancestor)).cloned()
    }

    /// The associated type `name` of `ty`.
    pub fn project(&mut self, ty: &Type, name: Name) -> Type {
        self.deeper(|this| {
            let mut declaring = None;
            for ancestor in this.ancestors(ty).iter() {
                if let Type::Named(_, arguments) | Type::External(_, arguments) = ancestor {
                    for argument in arguments.iter() {
                        if matches!(argument, Type::Labelled(label, _) if *label == Label::Name(name)) {
                            return argument.bare().clone();
                        }
                    }
                }
                for mut member in this.own_members(ancestor, name) {
                    match this.program.decl(member.symbol).kind {
                        DeclKind::Alias => {
                            member.bindings.this = ty.clone();
                            return this.type_of_member(&member);
                        }
                        DeclKind::Type => {
                            return this
                                .meaning_of(member, Namespace::Type)
                                .unwrap_or_default()
                                .instance();
                        }
                        _ => declaring = Some(member),
                    }
                }
            }
            let is_open =
                matches!(ty.bare(), Type::Parameter(_) | Type::This(_) | Type::Projection(..));
            if is_open || declaring.is_some() {
                Type::Projection(ty.clone().into(), name)
            } else {
                Type::Unknown
            }
        })
    }
}
