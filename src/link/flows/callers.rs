//! What the callers of a function pass to it. Only those in its own file are seen.

use std::collections::BTreeMap;

use super::bodies;
use super::origins::Origin;
use crate::facts::{DeclId, Expr, ExprId, Flags, Site};
use crate::graph::{Confidence, Reason};
use crate::link::Linker;
use crate::semantics::{Call, Link, NameRef, Type};

/// Each call on the parameter looks at them all.
const MAX_CALLERS: usize = 64;

impl Linker<'_> {
    /// The slots that each caller of `helper` passes for `parameter`, if its file has all the
    /// callers. Leading the helper to these takes no caller to another's callback.
    pub(super) fn always_passed(&mut self, helper: DeclId, parameter: ExprId) -> Vec<Origin> {
        let (source, program) = (self.source, self.program);
        let is_macro = self.facts().decl(helper).is(Flags::MACRO);
        if is_macro || !program.rules(source).is_file_local(program, source.symbol(helper)) {
            return Vec::new();
        }
        let mut by_caller: BTreeMap<DeclId, Vec<Origin>> = BTreeMap::new();
        for (caller, argument) in self.passed(helper, parameter) {
            by_caller.entry(caller).or_default().extend(self.tracer().callees(source, argument));
        }
        let mut common = by_caller.values().next().cloned().unwrap_or_default();
        common.retain(|it| it.slot().is_some() && by_caller.values().all(|all| all.contains(it)));
        common
    }

    /// Links `store.flush()`, where `store` is a parameter with no type, by the classes that the
    /// callers pass. Returns whether they tell any.
    pub(in crate::link) fn link_by_callers(
        &mut self,
        callee: ExprId,
        site: &Site,
        link: Link,
    ) -> bool {
        let (source, facts) = (self.source, self.facts());
        let Expr::Member { scope, base, name, namespace } = facts.expr(callee) else {
            return false;
        };
        if !self.program.rules(source).options().is_dynamic
            || !facts.parameters(site.owner).contains(&base)
            || self.evaluator.value(source, base).is_known()
        {
            return false;
        }
        let mut methods = Vec::new();
        for (_, argument) in self.passed(site.owner, base) {
            let class = self.evaluator.value(source, argument);
            let found = self.evaluator.member(&class, NameRef { source, scope, name, namespace });
            if let Some(Type::Functions(found)) = found {
                methods.extend(
                    found.iter().map(|it| it.symbol).filter(|&it| !self.program.is_library(it)),
                );
            }
        }
        methods.sort_unstable();
        methods.dedup();
        let link = Link { confidence: Confidence::Likely, reason: Reason::ArgumentType, ..link };
        methods.iter().for_each(|&method| self.link_functions([method], site, link));
        !methods.is_empty()
    }

    /// Each use of `function` in this file, as the function around it and the argument for
    /// `parameter`. That is unknown for a use that is no call.
    fn passed(&mut self, function: DeclId, parameter: ExprId) -> Vec<(DeclId, ExprId)> {
        let symbol = self.source.symbol(function);
        let mut passed = Vec::new();
        for site in bodies::uses_of(&mut self.evaluator, symbol, MAX_CALLERS) {
            let call = Call { source: self.source, expr: site.expr };
            let called = self.tracer().runs(call, None).into_iter().find(|it| it.symbol == symbol);
            let pairs = called.map(|it| self.evaluator.parameters_by_argument(call, &it));
            let argument = pairs.into_iter().flatten().find(|it| it.1 == parameter);
            passed.push((site.owner, argument.unwrap_or_default().0));
        }
        passed
    }
}
