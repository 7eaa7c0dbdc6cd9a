//! What a change to some functions may affect, and which tests would notice.

use rustc_hash::FxHashSet;

use super::{Filter, Step};
use crate::graph::{Confidence, Direction, EdgeKind, FunctionId, Graph, Tags};

/// Both lists are ordered by distance, then direct before indirect and exact before doubtful, then
/// the packages of the change before others.
#[derive(Clone, Debug, Default)]
pub struct Impact {
    /// All that reach a changed function, but for test cases and the changed ones themselves.
    pub callers: Vec<Affected>,
    /// The test cases that reach one, or are one.
    pub tests: Vec<Affected>,
    /// How many unresolved calls bear the name of a changed function. They are not followed.
    pub possible_calls: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Affected {
    pub function: FunctionId,
    /// The fewest steps to a changed function.
    pub distance: u32,
    /// The first of those steps, unless it changed itself.
    pub step: Option<Step>,
    /// Whether the way has a dispatch or reference step.
    pub is_indirect: bool,
    /// Whether the way has a step that is not exact.
    pub is_doubtful: bool,
}

pub fn impact(graph: &Graph, filter: &Filter, changed: &[FunctionId]) -> Impact {
    let mut impact = Impact::default();
    // A package's tests may be a package of their own, in the same folder.
    let folder = |id: FunctionId| {
        let path = graph.path(graph.function(id).location()?.file);
        Some(path.rsplit_once('/').map_or("", |(folder, _)| folder))
    };
    let packages: FxHashSet<_> = changed.iter().map(|&id| graph.function(id).package()).collect();
    let folders: FxHashSet<_> = changed.iter().map(|&id| folder(id)).collect();
    let mut is_seen = vec![false; graph.function_count()];
    let mut level: Vec<_> = changed.iter().map(|&function| Affected::changed(function)).collect();
    while !level.is_empty() {
        level.sort_by_key(|affected| (affected.is_indirect, affected.is_doubtful));
        level.retain(|affected| {
            let is_new = !is_seen[affected.function.index()];
            graph.variants(affected.function).for_each(|variant| is_seen[variant.index()] = true);
            is_new
        });
        level.sort_by_cached_key(|affected| {
            let function = graph.function(affected.function);
            let is_elsewhere =
                (!packages.contains(function.package()), !folders.contains(&folder(function.id)));
            (affected.is_indirect, affected.is_doubtful, is_elsewhere, function.id)
        });
        for &affected in &level {
            if graph.function(affected.function).tags().contains(Tags::TEST | Tags::ENTRY) {
                impact.tests.push(affected);
            } else if affected.distance > 0 {
                impact.callers.push(affected);
            }
        }
        level = callers_of(graph, filter, &level, &is_seen);
    }

    let placeholders: FxHashSet<_> =
        changed.iter().flat_map(|&id| graph.placeholders(id)).collect();
    let edges = placeholders.into_iter().flat_map(|id| graph.edges(id, Direction::Callers));
    impact.possible_calls =
        edges.flat_map(|edge| edge.sites).filter(|site| filter.shows_site(site)).count();
    impact
}

/// Those not seen yet, once for each edge.
fn callers_of(
    graph: &Graph,
    filter: &Filter,
    level: &[Affected],
    is_seen: &[bool],
) -> Vec<Affected> {
    let mut callers = Vec::new();
    for affected in level {
        let variants = graph.variants(affected.function);
        for edge in variants.flat_map(|variant| graph.edges(variant, Direction::Callers)) {
            if !is_seen[edge.caller.index()]
                && filter.shows(graph.function(edge.caller))
                && let Some(site) = filter.best_site(edge)
            {
                callers.push(Affected {
                    function: edge.caller,
                    distance: affected.distance + 1,
                    step: Some(Step { caller: edge.caller, callee: edge.callee, site }),
                    is_indirect: affected.is_indirect || site.kind != EdgeKind::Call,
                    is_doubtful: affected.is_doubtful || site.confidence != Confidence::Exact,
                });
            }
        }
    }
    callers
}

impl Affected {
    fn changed(function: FunctionId) -> Affected {
        Affected { function, distance: 0, step: None, is_indirect: false, is_doubtful: false }
    }
}
