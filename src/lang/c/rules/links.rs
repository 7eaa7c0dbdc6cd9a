//! The edges that no site gives: from an alias to its function, and from a constructor to the
//! initialisers of its class's fields.

use std::sync::Arc;

use super::{CRules, types};
use crate::facts::{DeclKind, Flags, Name, Namespace};
use crate::graph::{Confidence, EdgeKind, Reason};
use crate::lang::c::vocabulary::{Attribute, INITIALIZERS};
use crate::semantics::{CycleRank, Evaluator, Link, Memo, NameRef, SourceId, Symbol, Target, Type};

impl CRules {
    pub(super) fn link_declarations(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        out: &mut Vec<Link>,
    ) {
        let (program, facts) = (evaluator.program, evaluator.program.facts(source));
        for (id, decl) in facts.decls().filter(|(_, it)| it.kind == DeclKind::Function) {
            let function = source.symbol(id);
            let link = || program.dispatch(function, function, Reason::Linked);
            if decl.has(Attribute::Alias) {
                let callees = self.aliased(evaluator, function).into_iter();
                let others = callees.filter(|&it| it != Target::Declared(function));
                out.extend(others.map(|callee| Link { callee, ..link() }));
            } else if decl.is(Flags::CONSTRUCTOR) && !decl.is(Flags::FORWARD | Flags::UNWRITTEN) {
                let class = evaluator.own_type(program.parent(function));
                let (kind, reason, confidence) =
                    (EdgeKind::Reference, Reason::Implicit, Confidence::Exact);
                let all = initializers(evaluator, &class);
                let others = all.iter().copied().filter(|&it| it != function);
                out.extend(others.map(|it| Link {
                    callee: Target::Declared(it),
                    line: decl.line,
                    kind,
                    reason,
                    confidence,
                    ..link()
                }));
            }
        }
    }

    /// An alias is the symbol that its own file defines, whatever macro or stronger definition has
    /// that name. Only a `weakref` may lead to another file.
    fn aliased(&self, evaluator: &mut Evaluator<'_>, alias: Symbol) -> Vec<Target> {
        let (program, facts) = (evaluator.program, evaluator.program.facts(alias.source));
        let (decl, parent) = (program.decl(alias), program.parent(alias));
        let name = facts.last_name(facts.list(decl.bases)[0]);
        let mut own =
            self.declared_in(evaluator, alias.source, program.module_around(parent), name);
        own.retain(|&it| {
            let other = program.decl(it);
            other.kind == DeclKind::Function
                && !other.is(Flags::FORWARD | Flags::MACRO)
                && !other.has(Attribute::Headed)
        });
        if own.is_empty() {
            let name_ref = NameRef::at(parent, name, Namespace::Callable);
            let mut found = self.targets_named(evaluator, name_ref, decl.condition);
            found.retain(
                |it| !matches!(*it, Target::Declared(it) if program.decl(it).is(Flags::MACRO)),
            );
            return found;
        }
        evaluator.keep_compiled(alias.source, decl.condition, &mut own, |it| *it);
        own.into_iter().map(|it| program.target(it)).collect()
    }
}

/// The functions that hold the initialisers of the fields of `class`, of its bases, and of the
/// objects inside it. Its own comes first.
pub fn initializers(evaluator: &mut Evaluator<'_>, class: &Type) -> Arc<[Symbol]> {
    /// The objects inside an object are followed through this many classes.
    const MAX_CLASSES: usize = 64;
    static OF_CLASS: Memo<Arc<[Symbol]>> = Memo::new(CycleRank::Aggregate);
    let (program, Some(class)) = (evaluator.program, class.symbol()) else { return Arc::default() };
    let find = |evaluator: &mut Evaluator<'_>| {
        let (mut classes, mut next) = (vec![class], 0);
        while let Some(&class) = classes.get(next) {
            let is_field = |it: &Symbol| {
                program.decl(*it).kind == DeclKind::Variable && !program.decl(*it).is(Flags::STATIC)
            };
            let mut parts = evaluator.bases(class).to_vec();
            parts.extend(
                program.children(class).filter(is_field).map(|it| evaluator.declared_type(it)),
            );
            for part in parts.iter().filter(|it| !types::is_reference(it)).filter_map(Type::symbol)
            {
                if classes.len() < MAX_CLASSES
                    && !classes.contains(&part)
                    && !program.is_external(part)
                {
                    classes.push(part);
                }
            }
            next += 1;
        }
        classes
            .into_iter()
            .flat_map(|it| program.children_named(it, Name::new(INITIALIZERS)))
            .collect()
    };
    evaluator.memoized(&OF_CLASS, class, find).unwrap_or_default()
}
