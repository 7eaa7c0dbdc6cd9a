//! The shortest chains of calls that lead to a function.
//!
//! A walk back from the target finds what the rest of the way costs from each function. With that
//! known, a best-first search forward yields whole chains in order, and wastes almost no step.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Filter;
use crate::graph::{CallSite, Confidence, Direction, EdgeKind, Function, FunctionId, Graph, Tags};

/// Chains this much longer than the shortest are still of interest; longer ones are noise.
const MAX_EXTRA_STEPS: u32 = 3;

/// Once a chain is found, the search for more ends after trying this many steps, which takes a
/// fraction of a second. Only a thicket of loops gets there.
const MAX_TRAILS: usize = 1 << 20;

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

/// Up to `limit` chains, none of which passes a function twice. The shortest come first, and of
/// those the ones with the fewest doubtful, dispatch and reference steps. A chain that enters one
/// variant of a function and leaves by another is given only if there is no other.
pub fn paths(
    graph: &Graph,
    filter: &Filter,
    from: FunctionId,
    to: FunctionId,
    limit: usize,
) -> Vec<Chain> {
    let origin = graph.preferred_variant(from);
    chains(graph, filter, &|function| graph.preferred_variant(function) == origin, to, limit)
}

/// The [`paths`] from the program's entry points. If none of them leads to `to`, from tests, and
/// failing that, from the other functions that the tree exports.
pub fn paths_from_entries(
    graph: &Graph,
    filter: &Filter,
    to: FunctionId,
    limit: usize,
) -> Vec<Chain> {
    let is_entry = |function: Function<'_>| function.is(Tags::ENTRY | Tags::TOP_LEVEL);
    let is_other = |id| graph.preferred_variant(id) != graph.preferred_variant(to);
    let origins: [&dyn Fn(Function<'_>) -> bool; 3] = [
        &|function| is_entry(function) && !function.is(Tags::TEST),
        &|function| is_entry(function) && function.is(Tags::TEST),
        &|function| function.is(Tags::EXPORTED) && is_other(function.id),
    ];
    let mut found = origins.into_iter().map(|is_origin| {
        let is_start = |id| is_origin(graph.function(id)) && filter.shows(graph.function(id));
        chains(graph, filter, &is_start, to, limit)
    });
    found.find(|chains| !chains.is_empty()).unwrap_or_default()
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

fn remaining_costs(
    graph: &Graph,
    filter: &Filter,
    is_start: &dyn Fn(FunctionId) -> bool,
    to: FunctionId,
) -> Remaining {
    let mut costs = vec![Cost::UNREACHED; graph.function_count()];
    let (mut starts, mut ceiling) = (Vec::new(), Cost::UNREACHED);
    let mut queue = BinaryHeap::new();
    for target in graph.variants(to) {
        costs[target.index()] = Cost::default();
        queue.push(Reverse((Cost::default(), target)));
    }
    while let Some(Reverse((cost, function))) = queue.pop().filter(|next| next.0.0 <= ceiling) {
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
    Remaining { costs, starts, ceiling }
}

/// The beginning of a chain.
#[derive(Clone, Copy)]
struct Trail {
    end: FunctionId,
    /// The trail that this one extends, and by which step.
    previous: Option<(usize, Step)>,
    cost: Cost,
    /// The least remaining cost anywhere on it. A function with less cannot be on it already.
    closest: Cost,
}

fn chains(
    graph: &Graph,
    filter: &Filter,
    is_start: &dyn Fn(FunctionId) -> bool,
    to: FunctionId,
    limit: usize,
) -> Vec<Chain> {
    let Remaining { costs, starts, ceiling } = remaining_costs(graph, filter, is_start, to);
    let mut trails: Vec<Trail> = Vec::new();
    // Among equals the longest trail goes first, so that one chain is finished before the next.
    let mut queue = BinaryHeap::new();
    for end in starts {
        let closest = costs[end.index()];
        queue.push((Reverse(closest), 0, Reverse(trails.len())));
        trails.push(Trail { end, previous: None, cost: Cost::default(), closest });
    }
    let mut chains = Vec::new();
    while chains.len() < limit
        && (chains.is_empty() || trails.len() < MAX_TRAILS)
        && let Some((_, _, Reverse(index))) = queue.pop()
    {
        let trail = trails[index];
        if costs[trail.end.index()] == Cost::default() {
            chains.push(chain_of(&trails, index));
            continue;
        }
        let leads_on = |callee: FunctionId| costs[callee.index()] != Cost::UNREACHED;
        for step in steps_from(graph, filter, trail.end, leads_on) {
            let mut cost = trail.cost.plus(Cost::of(graph, step.callee, step.site));
            cost.variant_changes += u32::from(step.caller != trail.end);
            let rest = costs[step.callee.index()];
            let is_new = || history(&trails, index).all(|earlier| earlier.end != step.callee);
            if cost.plus(rest) <= ceiling && (rest < trail.closest || is_new()) {
                queue.push((Reverse(cost.plus(rest)), cost.steps, Reverse(trails.len())));
                let (previous, closest) = (Some((index, step)), trail.closest.min(rest));
                trails.push(Trail { end: step.callee, previous, cost, closest });
            }
        }
    }
    chains
}

/// The best step from each variant of `function` to each wanted callee, in source order.
fn steps_from(
    graph: &Graph,
    filter: &Filter,
    function: FunctionId,
    is_wanted: impl Fn(FunctionId) -> bool,
) -> Vec<Step> {
    let mut steps: Vec<Step> = graph
        .variants(function)
        .flat_map(|variant| graph.edges(variant, Direction::Callees))
        .filter(|edge| is_wanted(edge.callee))
        .filter_map(|edge| {
            Some(Step { caller: edge.caller, callee: edge.callee, site: filter.best_site(edge)? })
        })
        .collect();
    steps.sort_by_key(|step| (step.caller, step.callee, Cost::of(graph, step.callee, step.site)));
    steps.dedup_by_key(|step| (step.caller, step.callee));
    steps.sort_by_key(|step| (step.site.location, step.site.byte_column));
    steps
}

/// The trail at `index`, then each that it extends.
fn history(trails: &[Trail], index: usize) -> impl Iterator<Item = &Trail> {
    std::iter::successors(Some(&trails[index]), |trail| Some(&trails[trail.previous?.0]))
}

fn chain_of(trails: &[Trail], index: usize) -> Chain {
    let mut steps: Vec<_> = history(trails, index).filter_map(|it| Some(it.previous?.1)).collect();
    steps.reverse();
    Chain { start: steps.first().map_or(trails[index].end, |step| step.caller), steps }
}
