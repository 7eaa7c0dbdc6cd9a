//! Names that very many files declare, such as the `setup` of each of a thousand example programs.
//!
//! A use means one that its file can see, or else the nearest. Those are found here without a look
//! at the rest, so the usual rules have only a few to choose from.

use std::sync::Arc;

use super::CRules;
use crate::facts::{DeclKind, Flags, Name};
use crate::lang::c::vocabulary::Attribute;
use crate::semantics::{
    CycleRank, Evaluator, MAX_UNINDEXED, MAX_WEIGHED, Memo, ModuleId, NameRef, Program, Purpose,
    Rules, Shortlist, SourceId, Subject, Symbol,
};

/// What is worked out once for a long list of namesakes. The lists keep its order, that of paths.
#[derive(Default)]
struct Sorted {
    /// All but the specializations of class templates, which only their arguments lead to.
    general: Vec<Symbol>,
    defined: Vec<Symbol>,
    prototype_flags: Flags,
}

fn sorted(evaluator: &mut Evaluator<'_>, all: &[Symbol]) -> Arc<Sorted> {
    static SORTED: Memo<Arc<Sorted>> = Memo::new(CycleRank::Aggregate);
    let program = evaluator.program;
    let is_general = |&it: &Symbol| {
        program.decl(it).kind != DeclKind::Type || !program.decl(it).has(Attribute::Specialization)
    };
    let sort = |_: &mut Evaluator<'_>| {
        let all = || all.iter().copied();
        Arc::new(Sorted {
            general: all().filter(is_general).collect(),
            defined: all().filter(|&it| !program.decl(it).is(Flags::FORWARD)).collect(),
            prototype_flags: all().map(|it| prototype_flags(program, it)).collect(),
        })
    };
    evaluator.memoized(&SORTED, Subject::list(all), sort).unwrap_or_default()
}

impl CRules {
    /// The members of `namespace` that `name_ref` may mean.
    pub(super) fn namesakes(
        &self,
        evaluator: &mut Evaluator<'_>,
        namespace: ModuleId,
        name_ref: NameRef,
    ) -> Shortlist {
        let (program, source) = (evaluator.program, name_ref.source);
        let all = program.module_members(namespace, name_ref.name);
        if all.len() <= MAX_UNINDEXED {
            return all.into();
        }
        evaluator.suited(all.iter().copied()).unwrap_or_else(|| {
            let sorted = sorted(evaluator, all);
            let general = if sorted.general.is_empty() { &all[..1] } else { &sorted.general };
            let is_accepted = |&it: &Symbol| self.accepts(program, name_ref, it);
            let mut viewers =
                [source].into_iter().chain(self.includes.hosts(program, source).to_vec());
            let seen = viewers.find_map(|viewer| {
                let visible = self.includes.visible(program, viewer, general).filter(is_accepted);
                Some(Vec::from_iter(visible.take(MAX_WEIGHED + 1))).filter(|it| !it.is_empty())
            });
            evaluator.within_limit(
                &seen.unwrap_or_else(|| nearest(program, source, general, is_accepted)),
            )
        })
    }
}

/// Those of `all` that may define `forward` for a use in `from`. `is_possible` rules others out.
pub fn definitions(
    evaluator: &mut Evaluator<'_>,
    all: &[Symbol],
    (forward, from): (Symbol, SourceId),
    is_possible: impl Fn(&Symbol) -> bool,
) -> Vec<Symbol> {
    if all.len() <= MAX_UNINDEXED {
        return all.iter().copied().filter(is_possible).collect();
    }
    let suited =
        evaluator.for_purpose(Purpose::Signature(forward), |it| it.suited(all.iter().copied()));
    if let Some(suited) = suited {
        return suited.into_iter().filter(is_possible).collect();
    }
    let defined = &sorted(evaluator, all).defined;
    match defined.len() <= MAX_UNINDEXED {
        true => defined.iter().copied().filter(is_possible).collect(),
        false => nearest(evaluator.program, from, defined, is_possible),
    }
}

/// What the prototypes of `name` in `namespace` say that a definition does not repeat.
pub fn flags_of_prototypes(
    evaluator: &mut Evaluator<'_>,
    namespace: ModuleId,
    name: Name,
) -> Flags {
    let all = evaluator.program.module_members(namespace, name);
    match all.len() <= MAX_UNINDEXED {
        true => all.iter().map(|&it| prototype_flags(evaluator.program, it)).collect(),
        false => sorted(evaluator, all).prototype_flags,
    }
}

pub fn prototype_flags(program: &Program<'_>, symbol: Symbol) -> Flags {
    let decl = program.decl(symbol);
    if decl.is(Flags::FORWARD) {
        decl.flags & (Flags::EXPORTED | Flags::HOOK)
    } else {
        Flags::empty()
    }
}

/// The wanted ones of `all` in the innermost folder around `source` that has any.
fn nearest(
    program: &Program<'_>,
    source: SourceId,
    all: &[Symbol],
    is_wanted: impl Fn(&Symbol) -> bool,
) -> Vec<Symbol> {
    let in_tree = &all[..all.partition_point(|&it| !program.is_external(it))];
    let folders = in_folders_around(&program.source(source).path, in_tree, |it| {
        &program.source(it.source).path
    });
    let mut found = folders.chain([all]).map(|inside| {
        Vec::from_iter(inside.iter().copied().filter(&is_wanted).take(MAX_WEIGHED + 1))
    });
    found.find(|it| !it.is_empty()).unwrap_or_default()
}

/// For each folder around `path`, from the innermost, the `items` that lie in or below it. They are
/// in order of path.
pub fn in_folders_around<'i, 'p, T>(
    path: &str,
    items: &'i [T],
    path_of: impl Fn(&T) -> &'p str,
) -> impl Iterator<Item = &'i [T]> {
    path.rmatch_indices('/').map(move |(slash, _)| {
        let folder = &path[..=slash];
        let rest = &items[items.partition_point(|it| path_of(it) < folder)..];
        &rest[..rest.partition_point(|it| path_of(it).starts_with(folder))]
    })
}
