//! Finds what a call hands to a thread, a task or a timer. [`crate::link::timing`] marks its links.

use super::matching::Match;
use super::values::{Found, Value};
use super::{Applier, Reader};
use crate::facts::Flags;
use crate::lang::frameworks::Key;
use crate::link::timing::Scheduled;

impl Applier<'_, '_> {
    pub(super) fn apply_schedule(&mut self, matched: &Match<'_>) {
        let reader = &mut self.reader;
        let Some(call) = &matched.call else { return };
        if reader.runs_override(call, &matched.name) || reader.is_excepted(call, matched) {
            return;
        }
        for found in reader.select(matched, Key::Handler) {
            if let Found::Value(value) = found
                && (value.source, value.owner) == (call.source, call.owner)
            {
                self.findings.scheduled.push(Scheduled {
                    call: call.expr,
                    owner: call.owner,
                    position: call.position,
                    value: value.expr,
                    timing: matched.rule.timing,
                });
            }
        }
    }
}

impl Reader<'_, '_> {
    /// Whether `call` runs a body that the tree has put in the place of `name`. An executor of a
    /// project's own may well run its task at once.
    fn runs_override(&mut self, call: &Value, name: &str) -> bool {
        let program = self.program;
        self.callees(call).iter().any(|callee| {
            !program.decl(callee.symbol).is(Flags::ABSTRACT | Flags::UNWRITTEN)
                && !program.qualified(callee.symbol).starts_with(name)
        })
    }

    fn is_excepted(&mut self, call: &Value, matched: &Match<'_>) -> bool {
        let rule = matched.rule;
        rule.has(Key::UnlessPassed)
            && self
                .arguments(call)
                .iter()
                .any(|argument| rule.lists(Key::UnlessPassed, &self.object_names(argument)))
    }
}
