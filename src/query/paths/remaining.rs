//! The walk back from the target, which finds what the rest of the way costs from each function.
//!
//! A way that starts with a dispatch to an override is open only to calls whose receiver admits the
//! overriding class. So a function has one cost for any call, and may have lower ones for some classes.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cost::Cost;
use super::route::Search;
use crate::cancel::Cancellable;
use crate::graph::{CallSite, Direction, EdgeKind, Function, FunctionId, TextId};
use crate::query::narrowing;

pub(super) struct Remaining<'a> {
    pub search: Search<'a>,
    /// The starts that lead to the target.
    pub starts: Vec<FunctionId>,
    /// What the best chain costs.
    pub best: Cost,
    /// For any call: by leg, then by function.
    costs: Vec<Vec<Cost>>,
    /// By leg and function: the classes whose overrides lead on, the cheapest first.
    overrides: FxHashMap<(usize, FunctionId), Vec<(TextId, Cost)>>,
    /// [`Remaining::choice`], by method and receiver.
    choices: RefCell<FxHashMap<(FunctionId, &'a str), Cost>>,
    queue: BinaryHeap<Reverse<(Cost, Place)>>,
}

/// How a chain has come to a function.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub function: FunctionId,
    pub leg: usize,
    /// That of the last call. Empty if it makes no difference to the way on.
    pub receiver: TextId,
    /// It has dispatched to an override since that call, so the choice among them is paid for.
    pub has_chosen: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    function: FunctionId,
    leg: usize,
    /// The class whose override the way goes on to, if it does.
    class: TextId,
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
        let (starts, overrides, choices, queue) = Default::default();
        let best = Cost::UNREACHED;
        let mut this = Remaining { search, starts, best, costs, overrides, choices, queue };
        for function in graph.variants(search.route.to) {
            let place = Place { function, leg: search.last_leg(), class: TextId::default() };
            this.offer(place, Cost::default());
        }
        let (mut settled_overrides, mut started) = (FxHashSet::default(), FxHashSet::default());
        while let Some(Reverse((cost, place))) = this.queue.pop() {
            search.cancel.check()?;
            let Place { function, leg, class } = place;
            if cost > this.costs[leg][function.index()] || !cost.is_near(this.best) {
                continue;
            }
            if !class.is_empty() {
                if !settled_overrides.insert(place) {
                    continue;
                }
                this.overrides.entry((leg, function)).or_default().push((class, cost));
            }
            if leg == 0 && is_start(graph.function(function)) && search.may_pass(function) {
                this.starts.extend(started.insert(function).then_some(function));
                this.best = this.best.min(this.at(Arrival::at(function, leg)));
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

    /// What the rest of the way costs.
    pub fn at(&self, Arrival { function, leg, receiver, has_chosen }: Arrival) -> Cost {
        let for_any = self.costs[leg][function.index()];
        let mut overrides = self.overrides.get(&(leg, function)).into_iter().flatten();
        match overrides.find(|it| self.search.analysis.snapshot.admits(receiver, it.0)) {
            Some(&(_, cost)) if has_chosen => cost.min(for_any),
            Some(&(_, cost)) => cost.plus(self.choice(function, receiver)).min(for_any),
            None => for_any,
        }
    }

    /// The most that the rest of the way costs, however a chain has come to `function`.
    pub fn at_most(&self, function: FunctionId, leg: usize) -> Cost {
        self.costs[leg][function.index()]
    }

    /// The least that it does.
    pub fn at_least(&self, function: FunctionId, leg: usize) -> Cost {
        self.at(Arrival { has_chosen: true, ..Arrival::at(function, leg) })
    }

    /// The cost of choosing one of the overrides of `method` that `receiver` admits, at any depth.
    pub fn choice(&self, method: FunctionId, receiver: TextId) -> Cost {
        let (snapshot, graph) = (&self.search.analysis.snapshot, self.search.analysis.graph());
        let is_open =
            |site: CallSite| site.is_override() && snapshot.admits(receiver, site.receiver);
        *self.choices.borrow_mut().entry((method, graph.text(receiver))).or_insert_with(|| {
            let (mut found, mut stack) = (FxHashSet::default(), vec![method]);
            while let Some(function) = stack.pop() {
                let edges = graph.edges(function, Direction::Callees);
                let open =
                    edges.filter(|it| it.kind() == EdgeKind::Dispatch && it.sites().any(is_open));
                stack.extend(open.map(|it| it.callee).filter(|&it| found.insert(it)));
            }
            Cost::of_choice(found.len())
        })
    }

    fn offer_callers(&mut self, Place { function, leg, class }: Place, cost: Cost) {
        let search = self.search;
        let graph = search.analysis.graph();
        for edge in graph.edges(function, Direction::Callers) {
            // Most edges fail the first test, which saves fetching their sites.
            if cost.plus(Cost::STEP) >= self.costs[leg][edge.caller.index()]
                || !search.may_pass(edge.caller)
                || !search.may_take(edge)
            {
                continue;
            }
            for step in search.steps(edge) {
                let (site, mut cost) = (&step.site, cost.plus(search.cost(step)));
                if !narrowing::allows(&search.analysis.snapshot, Direction::Callers, class, site) {
                    continue;
                }
                if !class.is_empty() && !site.is_override() {
                    cost = cost.plus(self.choice(function, site.receiver));
                }
                let class = narrowing::beyond(Direction::Callers, class, site);
                self.offer(Place { function: edge.caller, leg, class }, cost);
            }
        }
    }

    fn offer(&mut self, place: Place, cost: Cost) {
        let for_any = &mut self.costs[place.leg][place.function.index()];
        if cost < *for_any {
            if place.class.is_empty() {
                *for_any = cost;
            }
            self.queue.push(Reverse((cost, place)));
        }
    }
}

impl Arrival {
    /// At the start of a chain.
    pub fn at(function: FunctionId, leg: usize) -> Arrival {
        Arrival { function, leg, receiver: TextId::default(), has_chosen: false }
    }
}
