//! Where an edge to a declared function ends: at that function, at one that a macro makes from it,
//! or nowhere if it is another architecture's.

use smallvec::{SmallVec, smallvec};

use super::CRules;
use crate::facts::Name;
use crate::graph::Standing;
use crate::lang::c::vocabulary::Attribute;
use crate::semantics::{Evaluator, NameRef, Rules, SourceId, Symbol, Target, Type};

impl CRules {
    /// What `function` is in the graph, for a use in `source` under `condition` that spells `name`.
    pub(super) fn targets_of(
        &self,
        evaluator: &mut Evaluator<'_>,
        (source, condition): (SourceId, Name),
        function: Symbol,
        name: impl FnOnce() -> Name,
    ) -> SmallVec<[Target; 2]> {
        let program = evaluator.program;
        let [own, other] = [source, function.source].map(|it| self.includes.architecture(it));
        let is_foreign = match own.is_any() {
            true => {
                other.is_replaced
                    && evaluator.standing_for(source, condition, function) == Standing::Excluded
            }
            false => own.excludes(other),
        };
        match () {
            () if is_foreign => SmallVec::new(),
            () if program.decl(function).has(Attribute::Template) => {
                let mut targets = self.instances(program, (source, name()), function);
                let is_foreign = |at| own.excludes(self.includes.architecture(at));
                targets.retain(|it| !matches!(*it, Target::Generated(at, _) if is_foreign(at)));
                targets
            }
            () => smallvec![program.target(function)],
        }
    }

    /// What a call of a bare name would lead to under `condition`, whatever its arguments.
    pub(super) fn targets_named(
        &self,
        evaluator: &mut Evaluator<'_>,
        name_ref: NameRef,
        condition: Name,
    ) -> Vec<Target> {
        let NameRef { source, name, .. } = name_ref;
        let Some(Type::Functions(found)) = self.lookup(evaluator, name_ref) else {
            return Vec::new();
        };
        let mut functions =
            Vec::from_iter(found.iter().flat_map(|it| evaluator.definitions(it.symbol, source)));
        functions.sort_unstable();
        functions.dedup();
        evaluator.keep_compiled(source, condition, &mut functions, |it| *it);
        let targets = |function| self.targets_of(evaluator, (source, condition), function, || name);
        functions.into_iter().flat_map(targets).collect()
    }
}
