//! Marks the links of code that is handed over to run later, or in another thread or task.
//!
//! A keyword or a library's rule says which value is handed over. That value is traced to the
//! [`spans`] of the source that it stands for, and the links that start there are marked.

mod spans;

use std::ops::Range;

use self::spans::{Callees, Index, held};
use super::Linker;
use crate::facts::{DeclId, Expr, ExprId, FileFacts, Position};
use crate::graph::Timing;
use crate::graph::channels::Fact;

/// A `value` that `call` runs with some `timing`.
#[derive(Clone, Copy)]
pub(super) struct Scheduled {
    pub call: ExprId,
    /// Where the call stands.
    pub owner: DeclId,
    pub position: Position,
    pub value: ExprId,
    pub timing: Timing,
}

impl Linker<'_> {
    /// Comes after [`Linker::separate_closures`], since timing is relative to a link's caller.
    pub(super) fn mark_scheduled(&mut self) {
        let mut all = std::mem::take(&mut self.findings.scheduled);
        all.extend(closures_put_off(self.facts()));
        if all.is_empty() {
            return;
        }
        let index = Index::new(self, &all);
        let (links, records) = (
            ByPosition::new(self.links.iter().map(|it| (it.line, it.byte_column))),
            ByPosition::new(self.findings.records.iter().map(|it| (it.line, it.byte_column))),
        );
        for scheduled in &all {
            let caller = self.function_at(scheduled.owner, scheduled.position);
            for (extent, callees) in self.spans(scheduled, &index) {
                for place in links.within(&extent) {
                    let link = &mut self.links[place];
                    if link.caller == caller && callees.include(self.program, link) {
                        link.timing = link.timing.max(scheduled.timing);
                    }
                }
                for place in records.within(&extent).filter(|_| callees == Callees::All) {
                    let record = &mut self.findings.records[place];
                    let is_sender = matches!(record.fact, Fact::Request(_) | Fact::Send { .. });
                    if is_sender && record.function == Some(caller) {
                        record.timing = record.timing.max(scheduled.timing);
                    }
                }
            }
        }
    }
}

/// The closures of `defer func() { … }()` and the like. The calls themselves are marked already.
fn closures_put_off(facts: &FileFacts) -> impl Iterator<Item = Scheduled> {
    facts.sites().iter().filter(|site| site.timing != Timing::Now).filter_map(|site| {
        let Expr::Call { callee, .. } = facts.expr(site.expr) else { return None };
        let value = held(facts, callee);
        matches!(facts.expr(value), Expr::Closure { .. }).then_some(Scheduled {
            call: site.expr,
            owner: site.owner,
            position: site.position(),
            value,
            timing: site.timing,
        })
    })
}

/// The places of a list's items, in the order of their positions.
struct ByPosition(Vec<(Position, usize)>);

impl ByPosition {
    fn new(positions: impl Iterator<Item = Position>) -> ByPosition {
        let mut all = Vec::from_iter(positions.zip(0..));
        all.sort_unstable();
        ByPosition(all)
    }

    fn within(&self, extent: &Range<Position>) -> impl Iterator<Item = usize> {
        let first = self.0.partition_point(|it| it.0 < extent.start);
        self.0[first..].iter().take_while(|it| it.0 < extent.end).map(|it| it.1)
    }
}
