//! Dispatch edges from a method to those that override or implement it.

use super::Linker;
use crate::facts::{DeclKind, Flags, Namespace};
use crate::graph::Reason;
use crate::lang::frameworks::RuleSet;
use crate::semantics::{Evaluator, Link, Member, Purpose, Symbol, Type, Types};

/// The ancestors of a type, or the traits that an extension implements.
pub(super) fn inherited(evaluator: &mut Evaluator<'_>, owner: Symbol) -> Types {
    match evaluator.program.decl(owner).kind {
        DeclKind::Type => {
            let own_type = evaluator.own_type(owner);
            evaluator.ancestors(&own_type).iter().skip(1).cloned().collect()
        }
        DeclKind::Extension => {
            let traits = Type::Intersection(evaluator.bases(owner));
            evaluator.ancestors(&traits)
        }
        _ => Types::default(),
    }
}

impl<'p> Linker<'p> {
    pub(super) fn link_overrides(&mut self, frameworks: &'p RuleSet) {
        let source = self.source;
        let program = self.program;
        if !program.rules(source).options().overrides_by_name {
            return;
        }
        for (id, decl) in program.facts(source).decls() {
            let owner = source.symbol(id);
            let inherited = inherited(&mut self.evaluator, owner);
            if inherited.is_empty() {
                continue;
            }
            self.note_supertypes(owner, &inherited);
            // In a dynamic language, even a base whose source is known may look methods up by name.
            let is_dynamic = program.rules(source).options().is_dynamic;
            let is_opaque = |base: &Type| {
                matches!(base, Type::External(..)) || is_dynamic && program.is_of_dependency(base)
            };
            let has_unknown_base =
                inherited.iter().any(is_opaque) && self.has_base_without_rules(owner, frameworks);
            // Where a class marks its overrides, its other methods are none.
            let marks_overrides = !is_dynamic
                && program.children(owner).any(|it| program.decl(it).is(Flags::OVERRIDE));
            for method in program.children(owner) {
                if !self.may_override(method) {
                    continue;
                }
                let (is_hook, own) = (self.link_override(method, &inherited), program.decl(method));
                let may_be_hook = has_unknown_base
                    && !own.is(Flags::PRIVATE)
                    && (!marks_overrides || own.is(Flags::VIRTUAL | Flags::OVERRIDE));
                if is_hook || may_be_hook {
                    self.hooks.extend(self.evaluator.definitions(method, source));
                }
                // All that an extension holds belongs to the trait that it implements.
                if may_be_hook
                    && !is_hook
                    && decl.kind == DeclKind::Type
                    && !own.is(Flags::HOOK | Flags::ENTRY | Flags::OVERRIDE)
                {
                    self.doubtful_hooks.insert(method);
                }
            }
            if decl.kind == DeclKind::Type && !decl.is(Flags::INTERFACE) {
                self.link_inherited_implementations(owner);
            }
        }
    }

    pub(super) fn may_override(&self, symbol: Symbol) -> bool {
        let decl = self.program.decl(symbol);
        decl.kind == DeclKind::Function
            && !decl.is(Flags::STATIC | Flags::CONSTRUCTOR | Flags::UNWRITTEN | Flags::MACRO)
    }

    /// Links from the nearest overridden methods only: dispatch goes on from theirs. Returns whether
    /// it overrides one outside the tree.
    fn link_override(&mut self, method: Symbol, inherited: &[Type]) -> bool {
        let program = self.program;
        let mut covered: Vec<Symbol> = Vec::new();
        let mut is_hook = false;
        for ancestor in inherited {
            if ancestor.symbol().is_some_and(|symbol| covered.contains(&symbol)) {
                continue;
            }
            for base in self.members_like(ancestor, method) {
                if self.is_overridden_by(&base, method) {
                    is_hook |= program.is_external(base.symbol);
                    self.link_dispatch(base.symbol, method);
                    // Outside code has no edges of its own for dispatch to go on by.
                    if !program.is_external(base.symbol) {
                        covered.extend(
                            self.evaluator.ancestors(ancestor).iter().filter_map(Type::symbol),
                        );
                    }
                }
            }
        }
        // What it says it overrides is then outside the tree.
        is_hook || covered.is_empty() && program.decl(method).is(Flags::OVERRIDE)
    }

    /// The members of `ty` that bear the name of `method`, and may take the same parameters.
    fn members_like(&mut self, ty: &Type, method: Symbol) -> Vec<Member> {
        let name = self.program.decl(method).name;
        self.evaluator.for_purpose(Purpose::Signature(method), |it| it.own_members(ty, name))
    }

    fn is_overridden_by(&mut self, base: &Member, method: Symbol) -> bool {
        let program = self.program;
        let is_member = program.decl(program.parent(base.symbol)).kind == DeclKind::Type;
        let is_function_field = program.decl(base.symbol).kind == DeclKind::Variable
            && matches!(
                self.evaluator.meaning_of(base.clone(), Namespace::Value).map(Type::into_value),
                Some(Type::Slot(..))
            );
        is_member
            && (is_function_field
                || self.may_override(base.symbol)
                    && program.rules(method.source).overrides(&mut self.evaluator, method, base))
    }

    /// In `class C extends B implements I`, a method of B may implement one of I.
    fn link_inherited_implementations(&mut self, class: Symbol) {
        let program = self.program;
        let bases = self.evaluator.bases(class);
        let is_interface =
            |ty: &Type| ty.symbol().is_some_and(|it| program.decl(it).is(Flags::INTERFACE));
        let Some(superclass) = bases.iter().find(|base| !is_interface(base)) else { return };
        let lineage = self.evaluator.ancestors(superclass);
        let interfaces =
            Type::Intersection(bases.iter().filter(|it| is_interface(it)).cloned().collect());
        for interface in self.evaluator.ancestors(&interfaces).iter() {
            let Some(symbol) = interface.symbol() else { continue };
            if lineage.iter().any(|ancestor| ancestor.symbol() == Some(symbol)) {
                continue;
            }
            for required in program.children(symbol) {
                let members = self.members_like(interface, required);
                let Some(required) = members.iter().find(|it| it.symbol == required) else {
                    continue;
                };
                let classes =
                    lineage.iter().filter(|it| !is_interface(it)).filter_map(Type::symbol);
                let mut methods = std::iter::once(class).chain(classes);
                let found = methods.find_map(|owner| {
                    let like =
                        self.members_like(&Type::Named(owner, Types::default()), required.symbol);
                    let mut own =
                        like.iter().map(|it| it.symbol).filter(|&it| program.parent(it) == owner);
                    own.find(|&it| self.may_override(it) && self.is_overridden_by(required, it))
                });
                if let Some(method) = found.filter(|&it| program.parent(it) != class) {
                    self.link_dispatch(required.symbol, method);
                }
            }
        }
    }

    fn link_dispatch(&mut self, base: Symbol, method: Symbol) {
        if self.program.is_external(method) {
            return;
        }
        let receiver = self.class_of(method);
        for from in self.evaluator.definitions(base, base.source) {
            for to in self.evaluator.definitions(method, method.source) {
                let link = self.program.dispatch(from, to, Reason::Implements);
                self.links.push(Link { receiver, ..link });
            }
        }
    }
}
