//! Finds the sites and closures of one function, in any file.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::facts::{Closure, DeclId, ExprId, Name, Site, SiteKind};
use crate::semantics::{CycleRank, Dependency, Evaluator, Memo, SourceId, Symbol};

/// One file's sites and closures, as places in its facts.
#[derive(Default)]
struct Index {
    /// The sites that return a value or use a parameter, by the outermost function around them.
    sites: FxHashMap<DeclId, Vec<u32>>,
    closures: FxHashMap<ExprId, u32>,
}

fn index(evaluator: &mut Evaluator<'_>, source: SourceId) -> Arc<Index> {
    static INDEX: Memo<Arc<Index>> = Memo::new(CycleRank::Aggregate);
    let facts = evaluator.program.facts(source);
    let index = evaluator.memoized(&INDEX, source.symbol(DeclId::FILE), |_| {
        let closures = facts.closures().iter().map(|it| it.expr).zip(0..).collect();
        let mut index = Index { closures, ..Index::default() };
        for (site, place) in facts.sites().iter().zip(0..) {
            if facts.is_read_by_callers(site) {
                index.sites.entry(facts.outermost_function(site.owner)).or_default().push(place);
            }
        }
        Arc::new(index)
    });
    index.unwrap_or_default()
}

/// The sites inside `function` that return a value or use a parameter.
pub(super) fn sites_in<'p>(evaluator: &mut Evaluator<'p>, function: Symbol) -> Vec<&'p Site> {
    let (program, facts) = (evaluator.program, evaluator.program.facts(function.source));
    let outermost = facts.outermost_function(function.decl);
    program.depend_on(Dependency::Body(function.source, facts.decl(outermost).name));
    let index = index(evaluator, function.source);
    let sites = index.sites.get(&outermost).into_iter().flatten();
    let is_inside = |site: &&Site| facts.outwards(site.owner).any(|it| it == function.decl);
    sites.map(|&place| &facts.sites()[place as usize]).filter(is_inside).collect()
}

/// The sites in the file of `function` that call or name anything of its name, unless there are
/// more than `limit`.
pub(super) fn uses_of<'p>(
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
pub(super) fn closure<'p>(
    evaluator: &mut Evaluator<'p>,
    source: SourceId,
    expr: ExprId,
) -> Option<(u32, &'p Closure)> {
    let place = *index(evaluator, source).closures.get(&expr)?;
    Some((place, &evaluator.program.facts(source).closures()[place as usize]))
}
