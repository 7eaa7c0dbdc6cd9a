//! What the callers of a function pass to it. Only those in its own file are seen.

use std::collections::BTreeMap;

use super::bodies;
use super::origins::Origin;
use crate::facts::{DeclId, ExprId, Flags};
use crate::link::Linker;
use crate::semantics::Call;

/// Callers are read again for every call through the parameter, so past this many none is used.
const MAX_CALLERS: usize = 64;

impl Linker<'_> {
    /// The slots that each caller of `helper` passes for `parameter`, if its file has all the
    /// callers. An edge to such a slot cannot join one caller to another's callback.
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

    /// Each use of `function` in this file, as the function around it and the argument for
    /// `parameter`. That is unknown for a use that is no call.
    pub(in crate::link) fn passed(
        &mut self,
        function: DeclId,
        parameter: ExprId,
    ) -> Vec<(DeclId, ExprId)> {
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
