//! The search forward from the starts, which yields whole chains, the cheapest first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::cost::Cost;
use super::remaining::{Arrival, Remaining};
use super::route::Search;
use super::{Chain, Paths, Step};
use crate::cancel::Cancellable;
use crate::graph::{Direction, FunctionId, TextId};
use crate::query::narrowing;

/// The search stops after looking at this many edges. That takes
/// tens of milliseconds, and only functions that nearly all call each other get there.
const MAX_EDGES_TRIED: usize = 1 << 22;

/// It also stops once it holds this many unfinished chains, which take about 100 MB.
const MAX_PREFIXES: usize = 1 << 20;

/// The beginning of a chain.
#[derive(Clone, Copy)]
struct Prefix {
    end: Arrival,
    /// The index of the prefix that this one extends, and by which step.
    previous: Option<(usize, Step)>,
    length: u32,
    cost: Cost,
    /// The least remaining cost along it, which lets the check for a repeated function stop early.
    closest: Cost,
}

/// Adds up to `limit` chains to `paths`.
pub(super) fn find(remaining: &Remaining<'_>, limit: usize, paths: &mut Paths) -> Cancellable<()> {
    let (search, best) = (remaining.search, remaining.best);
    let mut prefixes: Vec<Prefix> = Vec::new();
    // Among equals the longest prefix goes first, so that one chain is finished before the next.
    let mut queue = BinaryHeap::new();
    for &start in &remaining.starts {
        let end = Arrival::at(start, search.leg_at(0, start));
        let closest = remaining.at(end);
        queue.push((Reverse(closest), 0, Reverse(prefixes.len())));
        prefixes.push(Prefix { end, previous: None, length: 0, cost: Cost::default(), closest });
    }
    // Two calls of a method on different receivers may give the same functions twice.
    let (mut found, mut edges_tried) = (FxHashSet::default(), 0);
    while found.len() < limit
        && let Some((_, _, Reverse(index))) = queue.pop()
    {
        search.cancel.check()?;
        let prefix = prefixes[index];
        let Arrival { function, leg, .. } = prefix.end;
        if leg == search.last_leg() && search.is_same(function, search.route.to) {
            let chain = chain_of(&prefixes, index);
            if found.insert(Vec::from_iter(chain.steps.iter().map(|it| (it.caller, it.callee)))) {
                paths.chains.push(chain);
            }
            continue;
        }
        if edges_tried > MAX_EDGES_TRIED || prefixes.len() > MAX_PREFIXES {
            paths.is_truncated = true;
            break;
        }
        let may_lead_on = |callee: FunctionId| {
            edges_tried += 1;
            let rest = remaining.at_least(callee, search.leg_at(leg, callee));
            rest != Cost::UNREACHED && prefix.cost.plus(Cost::STEP).plus(rest).is_near(best)
        };
        let has_run = has_run(remaining, &prefixes, index);
        for (step, end, cost) in steps_from(remaining, prefix.end, may_lead_on) {
            let (cost, rest) = (prefix.cost.plus(cost), remaining.at(end));
            if rest != Cost::UNREACHED
                && cost.plus(rest).is_near(best)
                && (!has_run || step.site.is_override())
                && is_new(
                    search,
                    history(&prefixes, index),
                    end,
                    remaining.at_most(end.function, end.leg),
                )
            {
                let (previous, length) = (Some((index, step)), prefix.length + 1);
                queue.push((Reverse(cost.plus(rest)), length, Reverse(prefixes.len())));
                let closest = prefix.closest.min(rest);
                prefixes.push(Prefix { end, previous, length, cost, closest });
            }
        }
    }
    Ok(())
}

/// A chain may come to a method again on another receiver, as it does when a wrapper's `run` calls
/// the `run` of what it wraps.
fn is_new<'p>(
    search: Search<'_>,
    history: impl Iterator<Item = &'p Prefix>,
    end: Arrival,
    at_most: Cost,
) -> bool {
    let text = |receiver| search.analysis.graph().text(receiver);
    history
        .take_while(|earlier| earlier.closest <= at_most && earlier.end.leg == end.leg)
        .all(|it| it.end.function != end.function || text(it.end.receiver) != text(end.receiver))
}

/// Whether the prefix at `index` has been through the body of the function that it ends at.
fn has_run(remaining: &Remaining<'_>, prefixes: &[Prefix], index: usize) -> bool {
    let Arrival { function, leg, .. } = prefixes[index].end;
    let at_most = remaining.at_most(function, leg);
    let steps = history(prefixes, index)
        .take_while(|it| it.closest <= at_most)
        .filter_map(|it| it.previous);
    steps
        .take_while(|&(from, _)| prefixes[from].end.leg == leg)
        .any(|(_, step)| step.caller == function && !step.site.is_override())
}

/// The best step from each variant of a function to each wanted callee and receiver, in source order.
/// Each comes with where it arrives and what it costs.
fn steps_from(
    remaining: &Remaining<'_>,
    from: Arrival,
    mut is_wanted: impl FnMut(FunctionId) -> bool,
) -> Vec<(Step, Arrival, Cost)> {
    let search = remaining.search;
    let (snapshot, graph) = (&search.analysis.snapshot, search.analysis.graph());
    let take = |step: Step| {
        let (mut cost, has_chosen) = (search.cost(step), step.site.is_override());
        if step.caller != from.function {
            cost = cost.plus(Cost::VARIANT_CHANGE);
        }
        if has_chosen && !from.has_chosen {
            cost = cost.plus(remaining.choice(from.function, from.receiver));
        }
        let receiver = match graph.variants(step.callee).any(|it| graph.dispatch_count(it) > 0) {
            true => narrowing::beyond(Direction::Callees, from.receiver, &step.site),
            false => TextId::default(),
        };
        let leg = search.leg_at(from.leg, step.callee);
        (step, Arrival { function: step.callee, leg, receiver, has_chosen }, cost)
    };
    let mut steps: Vec<_> = graph
        .variants(from.function)
        .flat_map(|variant| graph.edges(variant, Direction::Callees))
        .filter(|&edge| is_wanted(edge.callee) && search.may_take(edge))
        .flat_map(|edge| search.steps(edge))
        .filter(|it| narrowing::allows(snapshot, Direction::Callees, from.receiver, &it.site))
        .map(take)
        .collect();
    let ends = |(step, end, _): &(Step, Arrival, Cost)| {
        (step.caller, step.callee, end.receiver, end.has_chosen)
    };
    steps.sort_by_key(|it| (ends(it), it.2));
    steps.dedup_by_key(|it| ends(it));
    steps.sort_by_key(|(step, ..)| (step.site.location, step.site.byte_column));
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
    Chain { start: steps.first().map_or(prefixes[index].end.function, |step| step.caller), steps }
}
