//! Facts to calls: scopes, types, members and overloads.
//!
//! One [`Evaluator`] serves every language, and asks a language's [`Rules`] wherever they differ.
//! This module knows no language and does no I/O.

mod assemble;
mod call;
mod condition;
mod dispatch;
mod dynamic;
mod evaluate;
mod generics;
mod layout;
mod links;
mod lookup;
mod members;
mod members_by_name;
mod namesakes;
mod overload;
mod program;
mod revise;
mod rules;
mod types;

use rayon::prelude::*;

pub use call::{Argument, Call, Parameter, Selection};
pub use condition::{Platform, Settings};
pub use evaluate::Evaluator;
pub use layout::{Layout, Manifest, ModuleId, Modules, folder_of, join_path};
pub use links::{Link, Target};
pub use lookup::NameRef;
pub use members_by_name::MembersByName;
pub use overload::Fit;
pub use program::{Head, Program, Source, SourceId, Symbol};
pub use revise::{Edit, REVISION_REACH, revise};
pub use rules::{LanguageOptions, MakeRules, Order, Rules};
pub use types::{Bindings, CallSignature, Member, Type, Types};

use crate::graph::Builder;

/// Everything that linking depends on.
pub struct Input<'a> {
    /// Absolute, with `/`.
    pub root: &'a str,
    /// In a fixed order, which the graph's follows. What a file embeds comes right after it.
    pub sources: Vec<Source<'a>>,
    /// [`Source::family`] counts into these.
    pub families: &'a [MakeRules],
    pub manifests: &'a [Manifest],
    pub settings: &'a Settings,
}

/// How much of the graph to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The functions alone, which is quick and enough to search.
    Functions,
    Calls,
}

/// Binds the sites of the input, and adds the functions and edges to `graph`.
pub fn link(input: Input<'_>, extent: Extent, graph: &mut Builder) {
    let program = Program::new(input);
    let outputs = program.in_batches(|evaluator, source| evaluator.link_source(source, extent));
    assemble::assemble(&program, outputs, graph);
}

/// Sources that share one evaluator. More would save little work and cost memory.
const BATCH_SIZE: usize = 48;

impl<'p> Program<'p> {
    /// Runs `work` on each source, on every core.
    ///
    /// Where evaluation meets a cycle, the answer may depend on what was asked before. Fixed
    /// batches, each with a fresh evaluator, keep it from depending on threads.
    pub fn in_batches<T: Send>(
        &self,
        work: impl Fn(&mut Evaluator<'_>, SourceId) -> T + Sync,
    ) -> Vec<T> {
        self.in_batches_of(&Vec::from_iter(self.source_ids()), work)
    }

    /// `sources` are whole batches, in order.
    fn in_batches_of<T: Send>(
        &self,
        sources: &[SourceId],
        work: impl Fn(&mut Evaluator<'_>, SourceId) -> T + Sync,
    ) -> Vec<T> {
        let run = |batch: &[SourceId]| {
            let mut evaluator = Evaluator::new(self);
            batch.iter().map(|&source| work(&mut evaluator, source)).collect::<Vec<T>>()
        };
        sources.par_chunks(BATCH_SIZE).with_max_len(1).flat_map_iter(run).collect()
    }
}
