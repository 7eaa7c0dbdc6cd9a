//! Where the system's headers declare the functions that the tree does not.
//!
//! They give a function its source, and no types. What a name means there depends on more macros
//! than can be followed without a compiler.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::facts::{DeclId, DeclKind, Flags, Name};
use crate::lang::c::vocabulary::Note;
use crate::name;
use crate::semantics::{CycleRank, Description, Evaluator, Memo, Read, SourceId, Subject, Symbol};

pub struct SystemHeaders {
    /// What the tree includes and does not have, each with its `<`.
    pub included: BTreeSet<&'static str>,
}

impl SystemHeaders {
    pub fn describe(&self, out: &mut Description<'_>) {
        out.add(Self::read(), &self.included);
    }

    fn read() -> Read {
        Read::Name(name!("<system headers>"))
    }

    /// `qualified` is how the tree names it. A function comes before a macro of its name.
    pub fn declaration(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
        qualified: Name,
    ) -> Option<Symbol> {
        let (program, headers) = (evaluator.program, self.reached(evaluator, source));
        let mut parts = qualified.as_str().rsplit("::");
        let (name, owner) = (Name::new(parts.next()?), parts.next());
        let is_meant = |&it: &Symbol| {
            let mut around = program.outwards(it).skip(1).map(|it| program.decl(it).name.as_str());
            headers.contains(&it.source)
                && program.decl(it).kind == DeclKind::Function
                && match owner {
                    Some("std") if program.decl(it).parent == DeclId::FILE => true,
                    // `std::string` is a `basic_string`.
                    Some(owner) => {
                        around.next().is_some_and(|it| it.trim_start_matches("basic_") == owner)
                    }
                    None => around.all(str::is_empty),
                }
        };
        let found = program.dependency_declarations_named(name).filter(is_meant);
        // A template has more parameters than its specialisations.
        let generality = |it| Reverse(program.generics(program.parent(it)).count());
        found.min_by_key(|&it| {
            (program.decl(it).is(Flags::MACRO), generality(it), &program.source(it.source).path)
        })
    }

    /// The headers that the tree's includes lead to, directly or not.
    pub fn reached(
        &self,
        evaluator: &mut Evaluator<'_>,
        source: SourceId,
    ) -> Arc<FxHashSet<SourceId>> {
        static REACHED: Memo<Arc<FxHashSet<SourceId>>> = Memo::new(CycleRank::Aggregate);
        let program = evaluator.program;
        let family = program.source(source).family;
        let find = |evaluator: &mut Evaluator<'_>| {
            program.depend_on(Self::read());
            let from_root = self
                .included
                .iter()
                .filter_map(|it| evaluator.dependency_of_root(family, Name::new(it)));
            let (mut open, mut reached) = (Vec::from_iter(from_root), FxHashSet::default());
            while let Some(module) = open.pop() {
                for header in program.sources_of_unit(module).filter(|&it| reached.insert(it)) {
                    let includes = program.source(header).outline().noted(Note::Include);
                    open.extend(includes.filter_map(|it| evaluator.dependency(header, it)));
                }
            }
            Arc::new(reached)
        };
        evaluator.memoized(&REACHED, Subject::Program, find).unwrap_or_default()
    }
}
