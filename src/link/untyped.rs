//! A parameter with no type has the classes that the callers in its own file pass.

use super::Linker;
use crate::facts::{DeclKind, Expr, ExprId, Name, Site};
use crate::graph::{Confidence, Reason};
use crate::semantics::{Link, NameRef, Symbol, Target, Type};

impl Linker<'_> {
    /// Links `store.flush()`, where `store` is such a parameter. Returns whether the callers pass any
    /// class that has the method.
    pub(super) fn link_by_callers(&mut self, callee: ExprId, site: &Site, link: Link) -> bool {
        let (program, source, facts) = (self.program, self.source, self.facts());
        let Expr::Member { scope, base, name, namespace } = facts.expr(callee) else {
            return false;
        };
        if !program.rules(source).options().is_dynamic
            || !facts.parameters(site.owner).contains(&base)
            || self.evaluator.value(source, base).is_known()
        {
            return false;
        }
        let mut are_all_known =
            program.rules(source).is_file_local(program, source.symbol(site.owner));
        let mut methods = Vec::new();
        for (_, argument) in self.passed(site.owner, base) {
            let class = self.evaluator.value(source, argument);
            are_all_known &= class.is_known();
            let found = self.evaluator.member(&class, NameRef { source, scope, name, namespace });
            if let Some(Type::Functions(found)) = found {
                methods.extend(found.iter().map(|it| it.symbol));
            }
        }
        methods.retain(|&it| !program.is_external(it));
        if methods.is_empty() {
            return false;
        }
        methods.sort_unstable();
        methods.dedup();
        let link = Link { confidence: Confidence::Likely, reason: Reason::ArgumentType, ..link };
        methods.iter().for_each(|&method| self.link_functions([method], site, link));
        // A caller that was not seen may pass another class, so its method stays a candidate.
        if !are_all_known && self.has_other_function(name, &methods) {
            let (confidence, reason) = (Confidence::Unresolved, Reason::UnknownReceiver);
            let (callee, note) = (Target::Unresolved(name), Name::EMPTY);
            self.links.push(Link { callee, confidence, reason, note, ..link });
        }
        true
    }

    fn has_other_function(&self, name: Name, known: &[Symbol]) -> bool {
        let program = self.program;
        program.declarations_named(program.source(self.source).family, name).any(|it| {
            program.decl(it).kind == DeclKind::Function
                && !program.is_external(it)
                && !known.contains(&it)
        })
    }
}
