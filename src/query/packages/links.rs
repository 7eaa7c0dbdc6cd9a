//! Which call sites make one package depend on another, and how many lie between each two units.

use std::ops::AddAssign;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::membership::Membership;
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::layering::WeightedEdge;
use crate::graph::{CallSite, Confidence, Direction, EdgeKind, FunctionId, Reason};
use crate::query::Analysis;

/// Several files' worth, so that few pairs of units are counted in two batches.
const FUNCTIONS_IN_A_BATCH: usize = 2048;

/// A number of call sites.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    pub exact: u32,
    pub likely: u32,
}

impl Weight {
    pub fn sites(self) -> usize {
        self.exact as usize + self.likely as usize
    }

    /// Whether no site is proven.
    pub fn is_doubtful(self) -> bool {
        self.exact == 0
    }

    pub(super) fn edge(self, from: usize, to: usize) -> WeightedEdge {
        WeightedEdge { from, to, weight: self.sites(), is_doubtful: self.is_doubtful() }
    }
}

impl AddAssign for Weight {
    fn add_assign(&mut self, other: Weight) {
        self.exact += other.exact;
        self.likely += other.likely;
    }
}

/// Calls from one thing to another. A list may have several links for one pair.
#[derive(Clone, Copy)]
pub(super) struct Link<End = usize> {
    pub from: End,
    pub to: End,
    pub weight: Weight,
}

/// A site that counts.
pub(super) struct Dependency {
    pub site: CallSite,
    pub callee: FunctionId,
    pub callee_unit: usize,
}

pub(super) fn between_units(
    analysis: &Analysis,
    membership: &Membership,
    cancel: &CancelToken,
) -> Cancellable<Vec<Link>> {
    let graph = analysis.graph();
    let count_batch = |indexes: Vec<usize>| {
        cancel.check()?;
        let mut weights: FxHashMap<(usize, usize), Weight> = FxHashMap::default();
        for caller in indexes.into_iter().map(|index| graph.function_at(index).id) {
            let Some(from) = membership.unit_of(caller) else { continue };
            for Dependency { site, callee_unit, .. } in dependencies(analysis, membership, caller) {
                let weight = weights.entry((from, callee_unit)).or_default();
                match site.confidence {
                    Confidence::Exact => weight.exact += 1,
                    _ => weight.likely += 1,
                }
            }
        }
        let links = weights.into_iter().map(|((from, to), weight)| Link { from, to, weight });
        Ok(Vec::from_iter(links.filter(|link| link.from != link.to)))
    };
    let batches = (0..graph.function_count()).into_par_iter().chunks(FUNCTIONS_IN_A_BATCH);
    Ok(batches.map(count_batch).collect::<Cancellable<Vec<_>>>()?.concat())
}

/// The sites of `caller` that count, in source order. One written call counts once, though it may
/// lead to several variants, or run initialisers beside a constructor.
pub(super) fn dependencies(
    analysis: &Analysis,
    membership: &Membership,
    caller: FunctionId,
) -> Vec<Dependency> {
    let graph = analysis.graph();
    let mut found = Vec::new();
    for edge in graph.edges(caller, Direction::Callees) {
        let Some(callee_unit) = membership.unit_of(edge.callee) else { continue };
        let sites = edge.sites().filter(|it| is_dependency(it) && analysis.filter.shows_site(it));
        found.extend(sites.map(|site| Dependency { site, callee: edge.callee, callee_unit }));
    }

    let package = |unit: usize| membership.units[unit].package;
    let own_package = membership.unit_of(caller).map(package);
    let position = |it: &Dependency| (it.site.location, it.site.byte_column);
    let name = |it: &Dependency| graph.function(it.callee).name();
    let is_implicit = |it: &Dependency| it.site.reason == Reason::Implicit;
    let preference = |it: &Dependency| {
        let is_foreign = Some(package(it.callee_unit)) != own_package;
        let is_other_variant = graph.preferred_variant(it.callee) != it.callee;
        (is_implicit(it), name(it), is_foreign, is_other_variant, it.callee)
    };
    found.sort_by(|a, b| {
        position(a).cmp(&position(b)).then_with(|| preference(a).cmp(&preference(b)))
    });
    found.dedup_by(|later, kept| {
        position(later) == position(kept)
            && (is_implicit(later)
                || later.site.reason == Reason::Variant && name(later) == name(kept))
    });
    found
}

/// Whether the caller's own code leads to the callee. Dispatch, callbacks, requests and messages do
/// not count, since they are how a package reaches another without depending on it.
fn is_dependency(site: &CallSite) -> bool {
    use Reason::*;
    match site.kind {
        _ if site.confidence == Confidence::Unresolved => false,
        EdgeKind::Call => !matches!(site.reason, ArgumentType | Held | Observed),
        EdgeKind::Reference => {
            matches!(site.reason, NamedAsValue | NamedInTemplate | Implicit | Operation | Stated)
        }
        EdgeKind::Dispatch => false,
    }
}
