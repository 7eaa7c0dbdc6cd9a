//! Edges between declarations, before they are part of a graph.

use smallvec::SmallVec;

use super::{Evaluator, Program, SourceId, Symbol};
use crate::facts::{Flags, Name, Site};
use crate::graph::{Confidence, EdgeKind, Reason, Timing};

/// An end of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A function, a variable that holds functions, or a file for its top level.
    Declared(Symbol),
    /// A [`Generated`] function, by the source that has it and its name.
    Generated(SourceId, Name),
    /// A closure that is a function of its own, by its place among those of its source.
    Closure(SourceId, u32),
    /// What a dependency or the library declares.
    Outside(Symbol),
    /// Something outside the tree of which only the whole name is known.
    External(Name),
    /// By its bare name.
    Unresolved(Name),
}

/// A function whose name only linking can tell, such as one that a macro of another file defines.
pub struct Generated {
    /// What gives it its place and its condition.
    pub at: Symbol,
    pub name: Name,
    /// `at` is the function itself, under another name.
    pub is_declared: bool,
}

/// One call site of the graph to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub caller: Target,
    pub callee: Target,
    /// In the file that is being linked. A link that follows from declarations needs no position.
    pub line: u32,
    pub byte_column: u16,
    pub kind: EdgeKind,
    pub confidence: Confidence,
    pub timing: Timing,
    pub reason: Reason,
    pub note: Name,
    /// See [`CallSite::receiver`](crate::graph::CallSite::receiver).
    pub receiver: Name,
}

impl Link {
    /// An exact reference from the function around `site`. Its callee is still to be filled in.
    pub fn at(source: SourceId, site: &Site) -> Link {
        let caller = Target::Declared(source.symbol(site.owner));
        Link {
            caller,
            callee: caller,
            line: site.line,
            byte_column: site.byte_column,
            kind: EdgeKind::Reference,
            confidence: Confidence::Exact,
            timing: site.timing,
            reason: Reason::NamedAsValue,
            note: Name::EMPTY,
            receiver: Name::EMPTY,
        }
    }
}

impl Program<'_> {
    /// `symbol` as an end of an edge.
    pub fn target(&self, symbol: Symbol) -> Target {
        if self.is_external(symbol) { Target::Outside(symbol) } else { Target::Declared(symbol) }
    }

    /// A dispatch edge, which the graph shows at the declaration of `implementation`.
    pub fn dispatch(&self, from: Symbol, implementation: Symbol, reason: Reason) -> Link {
        debug_assert!(reason.follows_from_declarations());
        Link {
            caller: self.target(from),
            callee: self.target(implementation),
            line: 0,
            byte_column: 0,
            kind: EdgeKind::Dispatch,
            confidence: Confidence::Exact,
            timing: Timing::Now,
            reason,
            note: Name::EMPTY,
            receiver: Name::EMPTY,
        }
    }
}

impl Evaluator<'_> {
    /// What a use of `function` in `from` leads to: its definitions if it is a prototype that has
    /// some, or else itself.
    pub fn definitions(&mut self, function: Symbol, from: SourceId) -> SmallVec<[Symbol; 2]> {
        if self.program.decl(function).is(Flags::FORWARD) {
            let definitions = self.program.rules(function.source).definitions(self, function, from);
            if !definitions.is_empty() {
                return definitions.into();
            }
        }
        smallvec::smallvec![function]
    }
}
