//! Extension methods: which are in view, and which of those a call runs.

use super::applicability::{self, Candidate};
use super::namesakes::{InNamespace, namesakes};
use super::overloads::{self, CallShape};
use super::scopes::Level;
use super::{CSharpRules, functions, members, types};
use crate::semantics::{Bindings, Call, Evaluator, Member, NameRef, Selection, Type};

impl CSharpRules {
    /// Those in view, bound to `receiver`, each with how far out it was found.
    pub(super) fn extension_methods(
        &self,
        evaluator: &mut Evaluator<'_>,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Vec<(usize, Member)> {
        let (program, all) =
            (evaluator.program, namesakes(evaluator, name_ref.source, name_ref.name));
        if all.extension_methods.is_empty() {
            return Vec::new();
        }
        let levels = self.levels(evaluator, name_ref.place());
        let mut found = Vec::new();
        for &InNamespace { namespace, symbol, .. } in &all.extension_methods {
            let class = Some(types::first_part(evaluator, program.parent(symbol)));
            let is_imported = |level: &Level| {
                level.imported.contains(&namespace)
                    || level.statics.iter().any(|it| it.clone().instance().symbol() == class)
            };
            let depth = levels.iter().enumerate().find_map(|(depth, level)| {
                match level.namespace == namespace {
                    true => Some(2 * depth),
                    false => is_imported(level).then_some(2 * depth + 1),
                }
            });
            if let Some(depth) = depth.or(program.is_library(symbol).then_some(usize::MAX))
                && self.projects.sees(name_ref.source, symbol.source)
                && members::is_accessible(evaluator, symbol, name_ref)
            {
                let bindings = Bindings { this: receiver.clone(), ..Bindings::default() };
                found.push((depth, Member { symbol, bindings, is_bound: true }));
            }
        }
        found
    }

    /// The tree's extension methods that a call on a value of unknown type may run.
    pub(super) fn extensions_for_unknown(
        &self,
        evaluator: &mut Evaluator<'_>,
        call: Call,
    ) -> Option<Type> {
        let receiver =
            evaluator.program.facts(call.source).receiver(evaluator.call_parts(call).0)?;
        let name_ref = evaluator
            .callee_name(call)
            .filter(|_| !evaluator.value(call.source, receiver).is_known())?;
        let found = self.extension_methods(evaluator, &Type::Unknown, name_ref);
        functions(found.into_iter().map(|it| it.1).collect())
    }

    /// The best that applies in the nearest namespace which has one.
    pub(super) fn among_extensions(
        &self,
        evaluator: &mut Evaluator<'_>,
        shape: &CallShape,
        receiver: &Type,
        name_ref: NameRef,
    ) -> Option<Selection> {
        let program = evaluator.program;
        let in_view = self.extension_methods(evaluator, receiver, name_ref);
        let (_, first) = in_view.first()?;
        let arguments =
            applicability::with_receiver(evaluator, first, shape.source, &shape.arguments);

        // A receiver that is not known to suit may well have a method of a common name itself.
        let is_common = namesakes(evaluator, shape.source, name_ref.name).has_instance_method
            || in_view.iter().any(|it| program.is_library(it.1.symbol));
        let is_typed = receiver.is_known() && types::outside_path(receiver).is_none();
        let may_guess = |method: &Member| match program.is_library(method.symbol) {
            true => receiver.is_known() || !shape.type_arguments.is_empty(),
            false => is_typed || !is_common,
        };
        let applicable = in_view.iter().filter_map(|(depth, method)| {
            let candidate =
                applicability::candidate(evaluator, method, &shape.type_arguments, &arguments)?;
            let is_guess = !candidate.takers[0].conversion.is_sure();
            (!is_guess || may_guess(method)).then_some(((is_guess, *depth), candidate))
        });
        let mut applicable = Vec::from_iter(applicable);
        let symbol = |it: &(_, Candidate)| it.1.member.symbol;
        evaluator.keep_compiled(shape.source, shape.condition, &mut applicable, symbol);

        let nearest @ (is_guess, _) = applicable.iter().map(|it| it.0).min()?;
        let candidates = applicable.into_iter().filter(|it| it.0 == nearest).map(|it| it.1);
        let mut selection = overloads::choose(evaluator, &Vec::from_iter(candidates), shape);
        selection.is_doubtful |= is_guess && !program.is_library(selection.functions[0].symbol);
        Some(selection)
    }
}
