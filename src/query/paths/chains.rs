//! The search forward from the starts, which yields whole chains, the cheapest first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cost::Cost;
use super::remaining::Remaining;
use super::route::Search;
use super::{Chain, Paths, Step};
use crate::cancel::Cancellable;
use crate::graph::{Direction, FunctionId};

/// Once a chain is found, the search for more stops after looking at this many edges. That takes
/// tens of milliseconds, and only functions that nearly all call each other get there.
const MAX_EDGES_TRIED: usize = 1 << 22;

/// It also stops once it holds this many unfinished chains, which take about 100 MB.
const MAX_PREFIXES: usize = 1 << 20;

/// The beginning of a chain.
#[derive(Clone, Copy)]
struct Prefix {
    end: FunctionId,
    leg: usize,
    /// The index of the prefix that this one extends, and by which step.
    previous: Option<(usize, Step)>,
    length: u32,
    cost: Cost,
    /// The least remaining cost of any function on it. A function with less cannot be on it.
    closest: Cost,
}

/// Adds up to `limit` chains to `paths`.
pub(super) fn find(remaining: &Remaining<'_>, limit: usize, paths: &mut Paths) -> Cancellable<()> {
    let (search, best) = (remaining.search, remaining.best);
    let mut prefixes: Vec<Prefix> = Vec::new();
    // Among equals the longest prefix goes first, so that one chain is finished before the next.
    let mut queue = BinaryHeap::new();
    for &end in &remaining.starts {
        let (leg, cost) = (search.leg_at(0, end), Cost::default());
        let closest = remaining.at(end, leg);
        queue.push((Reverse(closest), 0, Reverse(prefixes.len())));
        prefixes.push(Prefix { end, leg, previous: None, length: 0, cost, closest });
    }
    let mut edges_tried = 0;
    while paths.chains.len() < limit
        && let Some((_, _, Reverse(index))) = queue.pop()
    {
        search.cancel.check()?;
        let prefix = prefixes[index];
        if prefix.leg == search.last_leg() && search.is_same(prefix.end, search.route.to) {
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
            let rest = remaining.at(callee, search.leg_at(prefix.leg, callee));
            rest != Cost::UNREACHED && prefix.cost.plus(Cost::STEP).plus(rest).is_near(best)
        };
        for step in steps_from(search, prefix.end, may_lead_on) {
            let (end, leg) = (step.callee, search.leg_at(prefix.leg, step.callee));
            let mut cost = prefix.cost.plus(Cost::of(search.analysis.graph(), step));
            if step.caller != prefix.end {
                cost = cost.plus(Cost::VARIANT_CHANGE);
            }
            let rest = remaining.at(end, leg);
            let is_new = history(&prefixes, index)
                .take_while(|earlier| earlier.closest <= rest && earlier.leg == leg)
                .all(|earlier| earlier.end != end);
            if is_new && cost.plus(rest).is_near(best) {
                let (previous, length) = (Some((index, step)), prefix.length + 1);
                queue.push((Reverse(cost.plus(rest)), length, Reverse(prefixes.len())));
                let closest = prefix.closest.min(rest);
                prefixes.push(Prefix { end, leg, previous, length, cost, closest });
            }
        }
    }
    Ok(())
}

/// The best step from each variant of `function` to each wanted callee, in source order.
fn steps_from(
    search: Search<'_>,
    function: FunctionId,
    mut is_wanted: impl FnMut(FunctionId) -> bool,
) -> Vec<Step> {
    let graph = search.analysis.graph();
    let mut steps: Vec<Step> = graph
        .variants(function)
        .flat_map(|variant| graph.edges(variant, Direction::Callees))
        .filter(|&edge| is_wanted(edge.callee) && search.may_take(edge))
        .filter_map(|edge| Step::along(edge, &search.analysis.filter))
        .collect();
    steps.sort_by_key(|step| (step.caller, step.callee, Cost::of(graph, *step)));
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
