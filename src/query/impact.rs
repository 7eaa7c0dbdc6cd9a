//! What a change to some functions may affect, and which tests would notice.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Analysis, Narrowing, Step};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{Confidence, Direction, EdgeKind, Function, FunctionId, Graph, Reason, Tags};

/// Both lists are ordered by distance, then direct before indirect and exact before doubtful, then
/// the packages of the change before others.
#[derive(Clone, Debug, Default)]
pub struct Impact {
    pub changed: Vec<FunctionId>,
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

/// A breadth-first search of our own, since petgraph's cannot choose the best of several equally
/// short ways to a function.
pub fn impact(
    analysis: &Analysis,
    changed: &[FunctionId],
    cancel: &CancelToken,
) -> Cancellable<Impact> {
    let (graph, filter) = (analysis.graph(), &analysis.filter);
    let mut impact = Impact { changed: changed.to_vec(), ..Impact::default() };
    let area = ChangedArea::of(graph, changed);
    let mut walk = Walk::new(analysis, changed, cancel);
    let mut level: Vec<_> = changed.iter().map(|&function| Affected::changed(function)).collect();
    loop {
        walk.settle(&mut level);
        if level.is_empty() && walk.more_ways.is_empty() {
            break;
        }
        let keyed = level.par_iter().map(|affected| {
            let function = graph.function(affected.function);
            // A test file's top level runs before each of its cases.
            let is_test = function.is(Tags::TEST) && function.is(Tags::ENTRY | Tags::TOP_LEVEL);
            ((affected.rank(), area.is_far_from(function)), is_test, affected)
        });
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_by_key(|&(key, ..)| key);
        for &(_, is_test, &affected) in &keyed {
            if is_test {
                impact.tests.push(affected);
            } else if affected.distance > 0 {
                impact.callers.push(affected);
            }
        }
        level = walk.callers_of(keyed.iter().map(|&(.., affected)| affected))?;
    }

    let placeholders: FxHashSet<_> =
        changed.iter().flat_map(|&id| analysis.snapshot.placeholders(id)).collect();
    let edges = placeholders.into_iter().flat_map(|id| graph.edges(id, Direction::Callers));
    impact.possible_calls =
        edges.flat_map(|edge| edge.sites()).filter(|site| filter.shows_site(site)).count();
    Ok(impact)
}

/// All that [`impact`] comes to, if the walk also starts anew from the functions that `more` gives
/// for each.
pub(super) fn reached_with(
    analysis: &Analysis,
    changed: &[FunctionId],
    cancel: &CancelToken,
    mut more: impl FnMut(FunctionId) -> Vec<FunctionId>,
) -> Cancellable<Vec<FunctionId>> {
    let mut walk = Walk::new(analysis, changed, cancel);
    let mut level: Vec<_> = changed.iter().map(|&function| Affected::changed(function)).collect();
    let mut reached = Vec::new();
    loop {
        walk.settle(&mut level);
        if level.is_empty() && walk.more_ways.is_empty() {
            return Ok(reached);
        }
        reached.extend(level.iter().map(|it| it.function));
        let starts = Vec::from_iter(level.iter().flat_map(|it| more(it.function)));
        level = walk.callers_of(level.iter())?;
        for start in starts.into_iter().map(Affected::changed) {
            walk.note_way(start, Narrowing::default());
            level.push(start);
        }
    }
}

pub(super) fn is_test_case(function: Function<'_>) -> bool {
    function.tags().contains(Tags::TEST | Tags::ENTRY) && !is_route(function)
}

/// Whether it handles a route. A graph that an earlier release saved says so only by an alias such as `GET /items`.
pub fn is_route(function: Function<'_>) -> bool {
    function.is(Tags::ROUTE)
        || function.is(Tags::ENTRY)
            && !function.is(Tags::CLOSURE)
            && function.alias().contains(" /")
}

/// Where the changed functions are.
struct ChangedArea<'g> {
    packages: FxHashSet<&'g str>,
    /// For each file, whether it is in one of their folders. A package's tests may be a package of
    /// their own, in the same folder.
    is_near: Vec<bool>,
}

impl<'g> ChangedArea<'g> {
    fn of(graph: &'g Graph, changed: &[FunctionId]) -> ChangedArea<'g> {
        let folder = |file| graph.path(file).rsplit_once('/').map_or("", |(folder, _)| folder);
        let functions = || changed.iter().map(|&id| graph.function(id));
        let folders: FxHashSet<_> =
            functions().filter_map(|it| Some(folder(it.location()?.file))).collect();
        ChangedArea {
            packages: functions().map(|function| function.package()).collect(),
            is_near: graph.files().map(|file| folders.contains(folder(file))).collect(),
        }
    }

    /// Whether it is outside their packages, and whether it is outside their folders.
    fn is_far_from(&self, function: Function<'_>) -> (bool, bool) {
        let is_near = function.location().is_some_and(|it| self.is_near[it.file.index()]);
        (!self.packages.contains(function.package()), !is_near)
    }
}

/// Goes up from the changed functions, one level at a time.
struct Walk<'a> {
    analysis: &'a Analysis,
    cancel: &'a CancelToken,
    /// For each function, its index in the level that is being gathered, if it is in that one.
    places: Vec<u32>,
    /// For each function, whether it was reached with no limit on the receiver, so that all its
    /// callers are affected.
    is_unrestricted: Vec<bool>,
    /// The functions that were reached with such a limit, by index, each with that limit.
    narrowed: FxHashSet<(usize, Narrowing)>,
    /// Functions to expand again, because a new way allows callers that earlier ways ruled out.
    more_ways: Vec<(Affected, Narrowing)>,
}

impl<'a> Walk<'a> {
    const UNSEEN: u32 = u32::MAX;
    const SETTLED: u32 = u32::MAX - 1;

    fn new(analysis: &'a Analysis, changed: &[FunctionId], cancel: &'a CancelToken) -> Walk<'a> {
        let graph = analysis.graph();
        let places = vec![Walk::UNSEEN; graph.function_count()];
        let mut is_unrestricted = vec![false; graph.function_count()];
        changed.iter().for_each(|&it| is_unrestricted[graph.preferred_variant(it).index()] = true);
        let (narrowed, more_ways) = Default::default();
        Walk { analysis, cancel, places, is_unrestricted, narrowed, more_ways }
    }

    /// The callers that are not settled, each by the first of its best ways.
    fn callers_of<'l>(
        &mut self,
        level: impl Iterator<Item = &'l Affected>,
    ) -> Cancellable<Vec<Affected>> {
        let whole = level.filter(|it| self.is_unrestricted[self.index(it.function)]);
        let mut ways = Vec::from_iter(whole.map(|&it| (it, Narrowing::default())));
        ways.append(&mut self.more_ways);
        let (Analysis { snapshot, filter, .. }, graph) = (self.analysis, self.analysis.graph());
        let mut callers: Vec<Affected> = Vec::new();
        for (affected, narrowing) in ways {
            self.cancel.check()?;
            // Declaring a test case does not run it.
            let is_case = is_test_case(graph.function(affected.function));
            let variants = graph.variants(affected.function);
            for edge in variants.flat_map(|variant| graph.edges(variant, Direction::Callers)) {
                let place = self.places[edge.caller.index()];
                let known = callers.get(place as usize).map(Affected::rank);
                let may_improve =
                    place != Self::SETTLED && known.is_none_or(|it| affected.rank() < it);
                if !may_improve && self.is_unrestricted[self.index(edge.caller)]
                    || !filter.shows(graph.function(edge.caller))
                {
                    continue;
                }
                let sites = edge.sites().filter(|site| {
                    !(is_case && site.reason == Reason::Encloses)
                        && filter.shows_site(site)
                        && narrowing.allows(snapshot, Direction::Callers, site)
                });
                let Some(site) = sites.min_by_key(|site| site.confidence) else { continue };
                let caller =
                    affected.through(Step { caller: edge.caller, callee: edge.callee, site });
                self.note_way(caller, narrowing.beyond(Direction::Callers, &[site]));
                if place == Self::UNSEEN {
                    self.places[edge.caller.index()] = callers.len() as u32;
                    callers.push(caller);
                } else if Some(caller.rank()) < known {
                    callers[place as usize] = caller;
                }
            }
        }
        Ok(callers)
    }

    /// A function is listed once, but each way to it may allow more of its callers.
    fn note_way(&mut self, caller: Affected, narrowing: Narrowing) {
        let index = self.index(caller.function);
        if self.is_unrestricted[index] {
            return;
        }
        self.is_unrestricted[index] = narrowing.is_empty();
        let is_new = match narrowing.is_empty() {
            true => self.places[caller.function.index()] == Self::SETTLED,
            false => self.narrowed.insert((index, narrowing.clone())),
        };
        self.more_ways.extend(is_new.then_some((caller, narrowing)));
    }

    /// The same for all variants.
    fn index(&self, function: FunctionId) -> usize {
        self.analysis.graph().preferred_variant(function).index()
    }

    /// Sorts `level` by rank and function, and keeps only the first of each function's variants.
    fn settle(&mut self, level: &mut Vec<Affected>) {
        level.par_sort_unstable_by_key(|affected| (affected.rank(), affected.function));
        level.retain(|affected| {
            let is_new = self.places[affected.function.index()] != Self::SETTLED;
            for variant in self.analysis.graph().variants(affected.function) {
                self.places[variant.index()] = Self::SETTLED;
            }
            is_new
        });
    }
}

impl Affected {
    /// The start of a list of an [`Impact`], as far as it is within `depth` steps of a change.
    pub fn within(list: &[Affected], depth: u32) -> &[Affected] {
        &list[..list.partition_point(|affected| affected.distance <= depth)]
    }

    fn changed(function: FunctionId) -> Affected {
        Affected { function, distance: 0, step: None, is_indirect: false, is_doubtful: false }
    }

    /// The caller that `step` leads from.
    fn through(&self, step: Step) -> Affected {
        Affected {
            function: step.caller,
            distance: self.distance + 1,
            step: Some(step),
            is_indirect: self.is_indirect || step.site.kind != EdgeKind::Call,
            is_doubtful: self.is_doubtful || step.site.confidence != Confidence::Exact,
        }
    }

    /// Lower for a better way.
    fn rank(&self) -> (bool, bool) {
        (self.is_indirect, self.is_doubtful)
    }
}
