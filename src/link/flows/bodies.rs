//! Finds the sites and closures of one function, in any file.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{Closure, DeclId, ExprId, FileFacts, Name, Position, Site, SiteKind};
use crate::semantics::{CycleRank, Evaluator, Memo, Read, SourceId, Symbol};

/// Which sites of a function are wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::link) enum Wanted {
    /// Its own, not those of the closures and functions inside it.
    Returns,
    /// Those that may call, pass on or store this parameter, or a closure that uses it.
    Using(ExprId),
}

/// One file's sites and closures, as places in its facts.
#[derive(Default)]
struct Index {
    /// By function, and in source order.
    sites: FxHashMap<(DeclId, Wanted), Vec<u32>>,
    closures: FxHashMap<ExprId, u32>,
}

impl Index {
    fn new(facts: &FileFacts) -> Index {
        let closures = facts.closures().iter().map(|it| it.expr).zip(0..).collect();
        let mut index = Index { closures, ..Index::default() };
        let mut captured: FxHashMap<u32, FxHashSet<ExprId>> = FxHashMap::default();
        let mut with_closures = Vec::new();
        for (site, place) in facts.sites().iter().zip(0..) {
            let around = || facts.closures_around(site.owner, site.position());
            if site.kind == SiteKind::Return {
                let is_own = around().next().is_none();
                index
                    .sites
                    .entry((site.owner, Wanted::Returns))
                    .or_default()
                    .extend(is_own.then_some(place));
                continue;
            }
            for input in facts.inputs(site) {
                match index.closures.get(&input) {
                    Some(&closure) => with_closures.push((place, closure)),
                    None => {
                        around().for_each(|it| _ = captured.entry(it).or_default().insert(input));
                        index.add_use(facts, place, input);
                    }
                }
            }
        }
        for (place, closure) in with_closures {
            captured
                .get(&closure)
                .into_iter()
                .flatten()
                .for_each(|&it| index.add_use(facts, place, it));
        }
        for places in index.sites.values_mut() {
            places.sort_unstable_by_key(|&it| (facts.sites()[it as usize].position(), it));
            places.dedup();
        }
        index
    }

    fn add_use(&mut self, facts: &FileFacts, place: u32, parameter: ExprId) {
        let mut around = facts.outwards(facts.sites()[place as usize].owner);
        if let Some(function) = around.find(|&it| facts.parameters(it).contains(&parameter)) {
            self.sites.entry((function, Wanted::Using(parameter))).or_default().push(place);
        }
    }
}

fn index(evaluator: &mut Evaluator<'_>, source: SourceId) -> Arc<Index> {
    static INDEX: Memo<Arc<Index>> = Memo::new(CycleRank::Aggregate);
    let facts = evaluator.program.facts(source);
    let index =
        evaluator.memoized(&INDEX, source.symbol(DeclId::FILE), |_| Arc::new(Index::new(facts)));
    index.unwrap_or_default()
}

/// Every position.
pub(in crate::link) const WHOLE: Range<Position> = (0, 0)..(u32::MAX, 0);

/// The `wanted` sites of `function` that lie `within` some part of its file.
pub(in crate::link) fn sites_in<'p>(
    evaluator: &mut Evaluator<'p>,
    function: Symbol,
    wanted: Wanted,
    within: Range<Position>,
) -> impl Iterator<Item = &'p Site> + use<'p> {
    let (program, facts) = (evaluator.program, evaluator.program.facts(function.source));
    let outermost = facts.decl(facts.outermost_function(function.decl));
    program.depend_on(Read::Body(function.source, outermost.name));
    let (index, key) = (index(evaluator, function.source), (function.decl, wanted));
    let places = index.sites.get(&key).map_or(&[][..], |it| it);
    let before =
        |position| places.partition_point(|&it| facts.sites()[it as usize].position() < position);
    (before(within.start)..before(within.end))
        .map(move |it| &facts.sites()[index.sites[&key][it] as usize])
}

/// The sites in the file of `function` that call or name anything of its name, unless there are
/// more than `limit`.
pub(in crate::link) fn uses_of<'p>(
    evaluator: &mut Evaluator<'p>,
    function: Symbol,
    limit: usize,
) -> Vec<&'p Site> {
    static USES: Memo<Arc<FxHashMap<Name, Vec<u32>>>> = Memo::new(CycleRank::Aggregate);
    let facts = evaluator.program.facts(function.source);
    let uses = evaluator.memoized(&USES, function.source.symbol(DeclId::FILE), |_| {
        let mut uses: FxHashMap<Name, Vec<u32>> = FxHashMap::default();
        for (site, place) in facts.sites().iter().zip(0..) {
            if matches!(site.kind, SiteKind::Call | SiteKind::Reference) {
                uses.entry(facts.name_at(site)).or_default().push(place);
            }
        }
        Arc::new(uses)
    });
    let places = uses.as_ref().and_then(|it| it.get(&facts.decl(function.decl).name));
    let places = places.filter(|it| it.len() <= limit);
    places.into_iter().flatten().map(|&place| &facts.sites()[place as usize]).collect()
}

/// The closure `expr`, with its place among those of `source`.
pub(in crate::link) fn closure<'p>(
    evaluator: &mut Evaluator<'p>,
    source: SourceId,
    expr: ExprId,
) -> Option<(u32, &'p Closure)> {
    let place = *index(evaluator, source).closures.get(&expr)?;
    Some((place, &evaluator.program.facts(source).closures()[place as usize]))
}
