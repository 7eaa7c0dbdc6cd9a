//! The shortest chains of calls that lead to a function.
//!
//! A walk back from the target finds what the rest of the way costs from each function. With that
//! known, an A* search forward yields whole chains in order, and wastes almost no step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Analysis, Filter};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{
    CallSite, Confidence, Direction, Edge, EdgeKind, Function, FunctionId, Graph, Tags,
};

/// Chains this much longer than the shortest are still of interest; longer ones are noise.
const MAX_EXTRA_STEPS: u32 = 3;

/// Once a chain is found, the search for more stops after looking at this many edges. That takes
/// tens of milliseconds, and only functions that nearly all call each other get there.
const MAX_EDGES_TRIED: usize = 1 << 22;

/// It also stops once it holds this many unfinished chains, which take about 100 MB.
const MAX_PREFIXES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paths {
    /// `None` stands for the entry points.
    pub from: Option<FunctionId>,
    pub to: FunctionId,
    /// The shortest first, and of those the ones with the fewest doubtful, dispatch and reference
    /// steps. None passes a function twice. A chain that enters one variant of a function and leaves
    /// by another is given only if there is no other.
    pub chains: Vec<Chain>,
    /// The search stopped at its limit before it had as many chains as were asked for. Those given
    /// are still the best, but there may be more.
    pub is_truncated: bool,
}

/// What is worth knowing when there is no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoPath {
    /// There is one through what the filter hides.
    Hidden,
    /// There is one the other way.
    Reversed,
    /// Some unresolved calls have the target's name.
    Unresolved,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    pub start: FunctionId,
    /// Empty if the start is the target.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The function that the chain has come to, or another variant of it.
    pub caller: FunctionId,
    pub callee: FunctionId,
    pub site: CallSite,
}

impl Paths {
    /// What to tell the user if [`Paths::is_truncated`].
    pub const TRUNCATED: &str = "search limit reached; there may be more paths, but none shorter";
}

impl Step {
    /// Along `edge`, by the first of its surest sites that `filter` shows.
    pub(super) fn along(edge: Edge<'_>, filter: &Filter) -> Option<Step> {
        Some(Step { caller: edge.caller, callee: edge.callee, site: filter.best_site(edge)? })
    }
}

/// Up to `limit` chains that lead to `to`. With no `from` they start at the program's entry points.
/// If none of those leads to `to`, they start at tests, and failing that, at exported functions.
pub fn paths(
    analysis: &Analysis,
    from: Option<FunctionId>,
    to: FunctionId,
    limit: usize,
    cancel: &CancelToken,
) -> Cancellable<Paths> {
    let graph = analysis.graph();
    let is_same = |a, b| graph.preferred_variant(a) == graph.preferred_variant(b);
    let is_entry = |function: Function<'_>| function.is(Tags::ENTRY | Tags::TOP_LEVEL);
    let kinds_of_start: &[&dyn Fn(Function<'_>) -> bool] = match from {
        Some(from) => &[&move |it| is_same(it.id, from)],
        None => &[
            &|it| is_entry(it) && !it.is(Tags::TEST) && analysis.shows(it.id),
            &|it| is_entry(it) && it.is(Tags::TEST) && analysis.shows(it.id),
            &|it| it.is(Tags::EXPORTED) && !is_same(it.id, to) && analysis.shows(it.id),
        ],
    };
    let mut paths = Paths { from, to, chains: Vec::new(), is_truncated: false };
    for is_start in kinds_of_start {
        let remaining = remaining_costs(analysis, &|id| is_start(graph.function(id)), to, cancel)?;
        if !remaining.starts.is_empty() {
            find_chains(analysis, remaining, limit, &mut paths, cancel)?;
            break;
        }
    }
    Ok(paths)
}

/// The most useful thing to say about `empty`, which has no chains.
pub fn why_no_path(
    analysis: &Analysis,
    empty: &Paths,
    cancel: &CancelToken,
) -> Cancellable<Option<NoPath>> {
    let exists = |analysis, from, to| {
        paths(analysis, Some(from), to, 1, cancel).map(|paths| !paths.chains.is_empty())
    };
    let unfiltered = Analysis { filter: Filter::default(), ..analysis.clone() };
    Ok(match empty.from {
        Some(from) if !analysis.filter.is_empty() && exists(&unfiltered, from, empty.to)? => {
            Some(NoPath::Hidden)
        }
        Some(from) if exists(analysis, empty.to, from)? => Some(NoPath::Reversed),
        _ => analysis.snapshot.placeholders(empty.to).next().map(|_| NoPath::Unresolved),
    })
}

/// Compared field by field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    variant_changes: u32,
    steps: u32,
    doubts: u32,
}

impl Cost {
    const STEP: Cost = Cost { variant_changes: 0, steps: 1, doubts: 0 };
    const VARIANT_CHANGE: Cost = Cost { variant_changes: 1, steps: 0, doubts: 0 };
    const UNREACHED: Cost = Cost { variant_changes: u32::MAX, steps: 0, doubts: 0 };

    /// A variant for another platform counts against a step too.
    fn of(graph: &Graph, callee: FunctionId, site: CallSite) -> Cost {
        let doubts = u32::from(site.kind != EdgeKind::Call)
            + u32::from(graph.preferred_variant(callee) != callee)
            + 2 * u32::from(site.confidence != Confidence::Exact);
        Cost { doubts, ..Cost::STEP }
    }

    fn plus(self, other: Cost) -> Cost {
        Cost {
            variant_changes: self.variant_changes + other.variant_changes,
            steps: self.steps + other.steps,
            doubts: self.doubts + other.doubts,
        }
    }

    /// The most that a chain may cost, if this is the least that one does.
    fn ceiling(self) -> Cost {
        Cost { steps: self.steps + MAX_EXTRA_STEPS, doubts: u32::MAX, ..self }
    }
}

/// What the rest of the way to a target costs.
struct Remaining {
    /// By function.
    costs: Vec<Cost>,
    /// The starts that lead to the target, the cheapest first.
    starts: Vec<FunctionId>,
    ceiling: Cost,
}

/// Dijkstra's algorithm, backwards from `to`. petgraph's is as quick, but it has one source and
/// cannot stop at a cost, so it would visit the whole graph for a start that is one call away.
fn remaining_costs(
    analysis: &Analysis,
    is_start: &dyn Fn(FunctionId) -> bool,
    to: FunctionId,
    cancel: &CancelToken,
) -> Cancellable<Remaining> {
    let (graph, filter) = (analysis.graph(), &analysis.filter);
    let mut costs = vec![Cost::UNREACHED; graph.function_count()];
    let (mut starts, mut ceiling) = (Vec::new(), Cost::UNREACHED);
    let mut queue = BinaryHeap::new();
    for target in graph.variants(to) {
        costs[target.index()] = Cost::default();
        queue.push(Reverse((Cost::default(), target)));
    }
    while let Some(Reverse((cost, function))) = queue.pop().filter(|next| next.0.0 <= ceiling) {
        cancel.check()?;
        if cost > costs[function.index()] {
            continue;
        }
        if is_start(function) {
            starts.push(function);
            ceiling = ceiling.min(cost.ceiling());
        }
        let mut offer = |costs: &mut [Cost], other: FunctionId, cost: Cost| {
            if cost < costs[other.index()] {
                costs[other.index()] = cost;
                queue.push(Reverse((cost, other)));
            }
        };
        for variant in graph.variants(function).skip(1) {
            offer(&mut costs, variant, cost.plus(Cost::VARIANT_CHANGE));
        }
        for edge in graph.edges(function, Direction::Callers) {
            // Most edges fail the first test, which saves fetching their sites.
            if cost.plus(Cost::STEP) < costs[edge.caller.index()]
                && (filter.shows(graph.function(edge.caller)) || is_start(edge.caller))
                && let Some(site) = filter.best_site(edge)
            {
                offer(&mut costs, edge.caller, cost.plus(Cost::of(graph, function, site)));
            }
        }
    }
    Ok(Remaining { costs, starts, ceiling })
}

/// The beginning of a chain.
#[derive(Clone, Copy)]
struct Prefix {
    end: FunctionId,
    /// The index of the prefix that this one extends, and by which step.
    previous: Option<(usize, Step)>,
    cost: Cost,
    /// The least remaining cost of any function on it. A function with less cannot be on it.
    closest: Cost,
}

/// Adds up to `limit` chains to `paths`, the cheapest first.
fn find_chains(
    analysis: &Analysis,
    Remaining { costs, starts, ceiling }: Remaining,
    limit: usize,
    paths: &mut Paths,
    cancel: &CancelToken,
) -> Cancellable<()> {
    let mut prefixes: Vec<Prefix> = Vec::new();
    // Among equals the longest prefix goes first, so that one chain is finished before the next.
    let mut queue = BinaryHeap::new();
    for end in starts {
        let closest = costs[end.index()];
        queue.push((Reverse(closest), 0, Reverse(prefixes.len())));
        prefixes.push(Prefix { end, previous: None, cost: Cost::default(), closest });
    }
    let mut edges_tried = 0;
    while paths.chains.len() < limit
        && let Some((_, _, Reverse(index))) = queue.pop()
    {
        cancel.check()?;
        let prefix = prefixes[index];
        if costs[prefix.end.index()] == Cost::default() {
            paths.chains.push(chain_of(&prefixes, index));
            continue;
        }
        if !paths.chains.is_empty()
            && (edges_tried > MAX_EDGES_TRIED || prefixes.len() > MAX_PREFIXES)
        {
            paths.is_truncated = true;
            break;
        }
        let may_lead_on = |callee: FunctionId| {
            edges_tried += 1;
            let rest = costs[callee.index()];
            rest != Cost::UNREACHED && prefix.cost.plus(Cost::STEP).plus(rest) <= ceiling
        };
        for step in steps_from(analysis, prefix.end, may_lead_on) {
            let mut cost = prefix.cost.plus(Cost::of(analysis.graph(), step.callee, step.site));
            cost.variant_changes += u32::from(step.caller != prefix.end);
            let rest = costs[step.callee.index()];
            let is_new = history(&prefixes, index)
                .take_while(|earlier| earlier.closest <= rest)
                .all(|earlier| earlier.end != step.callee);
            if is_new && cost.plus(rest) <= ceiling {
                queue.push((Reverse(cost.plus(rest)), cost.steps, Reverse(prefixes.len())));
                let (previous, closest) = (Some((index, step)), prefix.closest.min(rest));
                prefixes.push(Prefix { end: step.callee, previous, cost, closest });
            }
        }
    }
    Ok(())
}

/// The best step from each variant of `function` to each wanted callee, in source order.
fn steps_from(
    analysis: &Analysis,
    function: FunctionId,
    mut is_wanted: impl FnMut(FunctionId) -> bool,
) -> Vec<Step> {
    let graph = analysis.graph();
    let mut steps: Vec<Step> = graph
        .variants(function)
        .flat_map(|variant| graph.edges(variant, Direction::Callees))
        .filter(|edge| is_wanted(edge.callee))
        .filter_map(|edge| Step::along(edge, &analysis.filter))
        .collect();
    steps.sort_by_key(|step| (step.caller, step.callee, Cost::of(graph, step.callee, step.site)));
    steps.dedup_by_key(|step| (step.caller, step.callee));
    steps.sort_by_key(|step| (step.site.location, step.site.byte_column));
    steps
}

/// The prefix at `index`, then each that it extends.
fn history(prefixes: &[Prefix], index: usize) -> impl Iterator<Item = &Prefix> {
    std::iter::successors(Some(&prefixes[index]), |prefix| Some(&prefixes[prefix.previous?.0]))
}

fn chain_of(prefixes: &[Prefix], index: usize) -> Chain {
    let mut steps: Vec<_> =
        history(prefixes, index).filter_map(|it| Some(it.previous?.1)).collect();
    steps.reverse();
    Chain { start: steps.first().map_or(prefixes[index].end, |step| step.caller), steps }
}
