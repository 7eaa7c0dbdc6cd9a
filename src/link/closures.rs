//! A closure that other code can run later is a function of its own. Any other closure's calls
//! belong to the function around it.

use super::Linker;
use crate::facts::Name;
use crate::facts::{Closure, DeclId, FileFacts, Position};
use crate::graph::channels::Fact;
use crate::graph::{Confidence, EdgeKind, Reason, Timing};
use crate::semantics::{Link, Program, SourceId, Target};

pub(super) const NAME: &str = "<closure>";

impl Linker<'_> {
    /// Moves the links that start inside escaped closures to those, and links each from its parent.
    pub(super) fn separate_closures(&mut self) {
        let (source, facts) = (self.source, self.facts());
        if self.escaped.is_empty() {
            return;
        }
        let mut links = std::mem::take(&mut self.links);
        for link in links.iter_mut().filter(|it| it.kind != EdgeKind::Dispatch) {
            if let Target::Declared(owner) = link.caller {
                link.caller = self
                    .innermost(owner.decl, (link.line, link.byte_column), None)
                    .unwrap_or(link.caller);
            }
        }
        let mut records = std::mem::take(&mut self.findings.records);
        for record in
            records.iter_mut().filter(|it| matches!(it.fact, Fact::Request(_) | Fact::Send { .. }))
        {
            if let Some(Target::Declared(owner)) = record.function {
                record.function = self
                    .innermost(owner.decl, (record.line, record.byte_column), None)
                    .or(record.function);
            }
        }
        self.findings.records = records;
        for &place in &self.escaped {
            let Closure { owner, start, .. } = facts.closures()[place as usize];
            links.push(Link {
                caller: self
                    .innermost(owner, start, Some(place))
                    .unwrap_or(Target::Declared(source.symbol(owner))),
                callee: Target::Closure(source, place),
                line: start.0,
                byte_column: start.1,
                kind: EdgeKind::Reference,
                confidence: Confidence::Exact,
                timing: Timing::Now,
                reason: Reason::Encloses,
                note: Name::EMPTY,
                receiver: Name::EMPTY,
            });
        }
        self.links = links;
    }

    /// The function of the graph that the code of `owner` at `position` belongs to.
    pub(super) fn function_at(&self, owner: DeclId, position: Position) -> Target {
        self.innermost(owner, position, None).unwrap_or(Target::Declared(self.source.symbol(owner)))
    }

    /// The escaped closure of `owner` around `position`, other than `but`.
    fn innermost(&self, owner: DeclId, position: Position, but: Option<u32>) -> Option<Target> {
        let mut around = self.facts().closures_around(owner, position);
        let place = around.find(|&it| Some(it) != but && self.escaped.contains(&it))?;
        Some(Target::Closure(self.source, place))
    }
}

/// Like [`Program::identity`]. It holds until the closures of the function around it change.
pub(super) fn key(program: &Program<'_>, source: SourceId, place: u32) -> u64 {
    let facts: &FileFacts = program.facts(source);
    let Closure { owner, ordinal, .. } = facts.closures()[place as usize];
    let seed = program.identity(source.symbol(owner)).wrapping_add(u64::from(ordinal));
    Name::new(NAME).stable_hash(seed)
}
