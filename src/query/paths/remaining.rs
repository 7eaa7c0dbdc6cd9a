//! The walk back from the target, which finds what the rest of the way costs from each function.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Step;
use super::cost::Cost;
use super::route::Search;
use crate::cancel::Cancellable;
use crate::graph::{Direction, Function, FunctionId};

pub(super) struct Remaining<'a> {
    pub search: Search<'a>,
    /// The starts that lead to the target, the cheapest first.
    pub starts: Vec<FunctionId>,
    /// What the best chain costs.
    pub best: Cost,
    /// By leg, then by function.
    costs: Vec<Vec<Cost>>,
    queue: BinaryHeap<Reverse<(Cost, Place)>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    function: FunctionId,
    leg: usize,
}

impl<'a> Remaining<'a> {
    /// Dijkstra's algorithm, backwards. petgraph's is as quick, but it has one source and cannot stop
    /// at a cost, so it would visit the whole graph for a start that is one call away.
    pub fn new(
        search: Search<'a>,
        is_start: &dyn Fn(Function<'_>) -> bool,
    ) -> Cancellable<Remaining<'a>> {
        let graph = search.analysis.graph();
        let costs = vec![vec![Cost::UNREACHED; graph.function_count()]; search.last_leg() + 1];
        let (starts, queue) = Default::default();
        let mut this = Remaining { search, starts, best: Cost::UNREACHED, costs, queue };
        for function in graph.variants(search.route.to) {
            this.offer(Place { function, leg: search.last_leg() }, Cost::default());
        }
        while let Some(Reverse((cost, place))) = this.queue.pop() {
            search.cancel.check()?;
            let Place { function, leg } = place;
            if cost > this.costs[leg][function.index()] || !cost.is_near(this.best) {
                continue;
            }
            if leg == 0 && is_start(graph.function(function)) && search.may_pass(function) {
                this.starts.push(function);
                this.best = this.best.min(cost);
            }
            if leg > 0 && search.leg_at(leg - 1, function) >= leg {
                this.offer(Place { leg: leg - 1, ..place }, cost);
            }
            for function in graph.variants(function).skip(1) {
                this.offer(Place { function, ..place }, cost.plus(Cost::VARIANT_CHANGE));
            }
            this.offer_callers(place, cost);
        }
        Ok(this)
    }

    pub fn at(&self, function: FunctionId, leg: usize) -> Cost {
        self.costs[leg][function.index()]
    }

    fn offer_callers(&mut self, Place { function, leg }: Place, cost: Cost) {
        let search = self.search;
        let (graph, filter) = (search.analysis.graph(), &search.analysis.filter);
        for edge in graph.edges(function, Direction::Callers) {
            // Most edges fail the first test, which saves fetching their sites.
            if cost.plus(Cost::STEP) < self.costs[leg][edge.caller.index()]
                && search.may_pass(edge.caller)
                && search.may_take(edge)
                && let Some(step) = Step::along(edge, filter)
            {
                let cost = cost.plus(Cost::of(graph, step));
                self.offer(Place { function: edge.caller, leg }, cost);
            }
        }
    }

    fn offer(&mut self, place: Place, cost: Cost) {
        let known = &mut self.costs[place.leg][place.function.index()];
        if cost < *known {
            *known = cost;
            self.queue.push(Reverse((cost, place)));
        }
    }
}
