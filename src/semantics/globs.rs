//! Names that come in through globs, which bring in every member of a module or type.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::lookup::merge;
use super::{CycleRank, Evaluator, Head, Memo, ModuleId, NameRef, Program, Subject, Symbol, Type};
use crate::facts::{DeclKind, Name};

/// What holds some globs.
#[derive(Clone, Copy)]
pub enum GlobOwner {
    /// They hold in one file or block only.
    Scope(Symbol),
    Module(ModuleId),
}

/// With more globs than this in one place, trying each for each name costs more than an index.
const MAX_UNINDEXED_GLOBS: usize = 24;

/// How many indirect ways to one module the index keeps, in case the first do not let a name through.
const MAX_WAYS: usize = 4;

/// For each module or type, the globs of one owner that lead to it through any chain. Those that
/// lead outside the tree are under [`Head::Any`], since no index lists the names there.
type GlobIndex = FxHashMap<Head, SmallVec<[Symbol; 2]>>;

impl Evaluator<'_> {
    /// The globs of `owner` that may bring `name` in, in order.
    pub fn globs_for(&mut self, owner: GlobOwner, name: Name) -> Vec<Symbol> {
        static INDEX: Memo<Arc<GlobIndex>> = Memo::new(CycleRank::Index);
        let program = self.program;
        let (count, first, subject) = match owner {
            GlobOwner::Scope(scope) => {
                let mut globs = program.children_named(scope, Name::EMPTY);
                (globs.len(), globs.next(), Subject::Symbol(scope))
            }
            GlobOwner::Module(module) => {
                let globs = program.module_members(module, Name::EMPTY);
                (globs.len(), globs.first().copied(), Subject::Module(module))
            }
        };
        let Some(first) = first else { return Vec::new() };
        if count > MAX_UNINDEXED_GLOBS {
            let holders = holders_of(program, program.source(first.source).family, name);
            let holders: Vec<Head> = holders.take(count).collect();
            if holders.len() < count
                && let Some(index) = self.memoized(&INDEX, subject, |it| Arc::new(index(it, owner)))
            {
                let mut globs: Vec<Symbol> = holders
                    .iter()
                    .chain([&Head::Any])
                    .filter_map(|it| index.get(it))
                    .flatten()
                    .copied()
                    .collect();
                globs.sort_unstable();
                globs.dedup();
                return globs;
            }
        }
        all_globs(program, owner)
    }

    /// What `globs` bring in under a name.
    pub fn through_globs(&mut self, globs: Vec<Symbol>, name_ref: NameRef) -> Option<Type> {
        self.follow_globs(globs, name_ref, &mut FxHashSet::default())
    }

    /// Modules may take in each other's names, so each glob is followed once.
    fn follow_globs(
        &mut self,
        globs: Vec<Symbol>,
        name_ref: NameRef,
        followed: &mut FxHashSet<Symbol>,
    ) -> Option<Type> {
        let program = self.program;
        let rules = program.rules(name_ref.source);
        let mut found = Vec::new();
        for glob in globs {
            if !rules.accepts(program, name_ref, glob) || !followed.insert(glob) {
                continue;
            }
            let from_glob = NameRef::at(program.parent(glob), name_ref.name, name_ref.namespace);
            let meaning = match self.import_source(glob) {
                Type::Module(module) => self.own_module_member(module, from_glob).or_else(|| {
                    let globs = self.globs_for(GlobOwner::Module(module), name_ref.name);
                    self.deeper(|this| this.follow_globs(globs, from_glob, followed))
                }),
                Type::Unknown | Type::External(..) => None,
                ty => self.deeper(|this| this.declared_member(&ty, from_glob)),
            };
            found.extend(meaning.map(|meaning| (glob, meaning)));
        }
        self.keep_compiled(name_ref.source, Name::EMPTY, &mut found, |(glob, _)| *glob);
        merge(found.into_iter().map(|(_, meaning)| meaning))
    }
}

fn all_globs(program: &Program<'_>, owner: GlobOwner) -> Vec<Symbol> {
    match owner {
        GlobOwner::Scope(scope) => program.children_named(scope, Name::EMPTY).collect(),
        GlobOwner::Module(module) => program.module_members(module, Name::EMPTY).to_vec(),
    }
}

/// The modules and types that have something called `name`.
fn holders_of(program: &Program<'_>, family: usize, name: Name) -> impl Iterator<Item = Head> {
    let declared = program.declarations_named(family, name).filter_map(|symbol| {
        let parent = program.parent(symbol);
        match program.decl(parent).kind {
            DeclKind::Type => Some(Head::Declared(program.canonical(parent))),
            _ if program.facts(symbol.source).is_module_member(symbol.decl) => {
                Some(Head::Module(program.module_around(parent)))
            }
            _ => program.extended(parent),
        }
    });
    declared.chain(program.modules.parents_of(name).iter().map(|&parent| Head::Module(parent)))
}

fn index(evaluator: &mut Evaluator<'_>, owner: GlobOwner) -> GlobIndex {
    let (program, mut index) = (evaluator.program, GlobIndex::default());
    for glob in all_globs(program, owner) {
        let mut pending = vec![glob];
        while let Some(next) = pending.pop() {
            let heads: Vec<Head> = match evaluator.import_source(next) {
                Type::Module(it) if matches!(owner, GlobOwner::Module(own) if own == it) => {
                    continue;
                }
                Type::Module(module) if program.is_external_module(module) => {
                    index.entry(Head::Any).or_default().push(glob);
                    vec![Head::Module(module)]
                }
                Type::Module(module) => vec![Head::Module(module)],
                ty => {
                    let ancestors =
                        evaluator.ancestors(&ty.clone().instance().known().unwrap_or(ty));
                    ancestors.iter().filter_map(|it| program.head(it)).collect()
                }
            };
            for head in heads {
                let ways = index.entry(head).or_default();
                let has_room = ways.len() < MAX_WAYS;
                if ways.last() != Some(&glob) && (has_room || next == glob) {
                    ways.push(glob);
                    if let (Head::Module(module), true) = (head, has_room) {
                        pending.extend(program.module_members(module, Name::EMPTY));
                    }
                }
            }
        }
    }
    index
}
