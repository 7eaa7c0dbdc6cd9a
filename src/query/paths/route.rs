//! Where a chain must go, and where it may not.

use rustc_hash::FxHashSet;

use super::Step;
use super::cost::Cost;
use crate::cancel::CancelToken;
use crate::graph::{Direction, Edge, EdgeKind, FunctionId, Graph, Tags};
use crate::query::{Analysis, select};

/// A function stands for all its variants here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// `None` stands for the entry points.
    pub from: Option<FunctionId>,
    pub to: FunctionId,
    /// To be passed in this order. They cut a chain into legs, which are counted from 0.
    pub via: Vec<FunctionId>,
    /// Preferred variants. What the route itself names is passed all the same.
    pub avoided: FxHashSet<FunctionId>,
    /// Each is a caller and its callee.
    pub avoided_steps: Vec<(FunctionId, FunctionId)>,
}

impl Route {
    pub fn new(from: Option<FunctionId>, to: FunctionId) -> Route {
        let (via, avoided, avoided_steps) = Default::default();
        Route { from, to, via, avoided, avoided_steps }
    }

    /// Keeps chains away from what `pattern` [selects](select). Returns whether that is anything.
    pub fn avoid(
        &mut self,
        graph: &Graph,
        pattern: &str,
        cancel: &CancelToken,
    ) -> anyhow::Result<bool> {
        let matches = select(graph, pattern, cancel)?;
        self.avoided.extend(matches.iter().map(|&it| graph.preferred_variant(it)));
        Ok(!matches.is_empty())
    }
}

/// A route through one analysis: what both halves of the search go by.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub analysis: &'a Analysis,
    pub route: &'a Route,
    pub cancel: &'a CancelToken,
    /// Whether top-level code leads to a function by putting it in a table.
    pub fills_tables: bool,
}

impl<'a> Search<'a> {
    pub fn new(analysis: &'a Analysis, route: &'a Route, cancel: &'a CancelToken) -> Search<'a> {
        Search { analysis, route, cancel, fills_tables: true }
    }

    pub fn is_same(self, a: FunctionId, b: FunctionId) -> bool {
        let graph = self.analysis.graph();
        graph.preferred_variant(a) == graph.preferred_variant(b)
    }

    pub fn may_pass(self, function: FunctionId) -> bool {
        let preferred = self.analysis.graph().preferred_variant(function);
        let mut named = self.route.from.iter().chain(&self.route.via);
        self.analysis.shows(function) && !self.route.avoided.contains(&preferred)
            || named.any(|&it| self.is_same(it, function))
    }

    pub fn may_take(self, edge: Edge<'_>) -> bool {
        let is_avoided = self.route.avoided_steps.iter().any(|&(caller, callee)| {
            self.is_same(caller, edge.caller) && self.is_same(callee, edge.callee)
        });
        !is_avoided && (self.fills_tables || !self.fills_table(edge))
    }

    /// Whether `edge` is top-level code naming a function that is stored, as in `ops = { read }`.
    fn fills_table(self, edge: Edge<'_>) -> bool {
        let graph = self.analysis.graph();
        edge.kind() == EdgeKind::Reference
            && graph.function(edge.caller).is(Tags::TOP_LEVEL)
            && graph.edges(edge.callee, Direction::Callers).any(Edge::is_store)
    }

    /// A step along `edge` for each of its sites that is shown.
    pub fn steps(self, edge: Edge<'a>) -> impl Iterator<Item = Step> {
        let sites = edge.sites().filter(move |site| self.analysis.filter.shows_site(site));
        sites.map(move |site| Step { caller: edge.caller, callee: edge.callee, site })
    }

    pub fn cost(self, step: Step) -> Cost {
        let cost = Cost::of(self.analysis.graph(), step);
        if self.strays_into_tests(step) { cost.plus(Cost::TEST_ENTRY) } else { cost }
    }

    /// Whether `step` leads from production code into test code, though the target is not there.
    pub fn strays_into_tests(self, step: Step) -> bool {
        self.is_test(step.callee) && !self.is_test(step.caller) && !self.is_test(self.route.to)
    }

    pub fn is_test(self, function: FunctionId) -> bool {
        self.analysis.function(function).is(Tags::TEST)
    }

    pub fn last_leg(self) -> usize {
        self.route.via.len()
    }

    /// The leg that a chain is on once `leg` has brought it to `function`.
    pub fn leg_at(self, leg: usize, function: FunctionId) -> usize {
        leg + self.route.via[leg..].iter().take_while(|&&it| self.is_same(it, function)).count()
    }
}
