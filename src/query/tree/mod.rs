//! The rows under one row of a callees or callers tree.

mod rows;

use smallvec::SmallVec;

pub use self::rows::{Child, Children, Link, Node, Relation};
use super::{Analysis, Distances, Narrowing};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{CallSite, Direction, Edge, FunctionId, Tags};

/// A slot that may hold more functions than this opens only when asked for by itself, or its rows
/// would bury all the others. Linux sets `work_struct::func` in some three thousand places.
const MAX_HELD: usize = 1000;

/// A way of looking at a graph as a tree, from any root.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    pub analysis: &'a Analysis,
    pub direction: Direction,
    /// Narrows the tree to the branches that [`super::leading_to`] found.
    pub leading: Option<&'a Distances>,
    pub order: Order,
    /// That of the row whose children are asked for. See [`Tree::under`].
    pub narrowing: Option<&'a Narrowing>,
}

/// The order of a row's children. If the analysis sorts by cost, that overrides the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Callees as they are written, then implementations. Callers by file: what dispatches here,
    /// then code, then tests.
    Source,
    /// The same, but of several implementations, those that the profile saw come first, then those
    /// in the parent's package.
    NearestImplementation,
    /// In a narrowed tree, by the steps that are left to a target.
    NearestTarget,
}

impl<'a> Tree<'a> {
    pub fn new(analysis: &'a Analysis, direction: Direction) -> Tree<'a> {
        Tree { analysis, direction, leading: None, order: Order::Source, narrowing: None }
    }

    /// The tree as it goes on under a row that has `narrowing`.
    pub fn under(self, narrowing: &'a Narrowing) -> Tree<'a> {
        Tree { narrowing: Some(narrowing).filter(|it| !it.is_empty()), ..self }
    }

    /// One row for each function, however many sites and variants it has. Callees are those of this
    /// very variant, and callers those of every variant.
    pub fn children(&self, node: Node) -> Children {
        if node.function().is_symbol() {
            return self.users(node);
        }
        let mut children = match (node, self.direction) {
            (Node::PossibleCallers(function), _) => self.possible_callers(function),
            (Node::Function(function), Direction::Callers) => self.callers(function),
            (Node::Function(id), _) if self.analysis.function(id).is(Tags::UNRESOLVED) => {
                self.candidates(id)
            }
            (Node::Function(function), _) => self.callees(function),
            (Node::RemovedCall(..), _) => Children::default(),
        };
        self.reorder(node, &mut children.rows);
        children
    }

    /// Whether [`Tree::children`] has any rows, found without making them.
    pub fn has_children(&self, node: Node) -> bool {
        let (snapshot, function) = (&self.analysis.snapshot, node.function());
        if function.is_symbol() {
            let is_top_level = self.analysis.function(function).is(Tags::TOP_LEVEL);
            return self.direction == Direction::Callers
                && !is_top_level
                && snapshot.known_uses(function).is_none_or(|it| !it.is_empty());
        }
        let graph = &snapshot.graph;
        let has_edge = |from| {
            graph
                .edges_into_dependencies(from, self.direction)
                .any(|edge| self.shows(edge) && self.can_take(edge))
        };
        let has_possible =
            || self.leading.is_none() && snapshot.placeholders(function).any(has_edge);
        match (node, self.direction) {
            (Node::PossibleCallers(_), _) => has_possible(),
            (Node::RemovedCall(..), _) => false,
            (_, Direction::Callers) => graph.variants(function).any(has_edge) || has_possible(),
            (_, Direction::Callees) => {
                has_edge(function)
                    || snapshot.candidates(function).any(|other| self.lists(other))
                    || self.analysis.removed_calls(graph.function(function)).next().is_some()
            }
        }
    }

    /// Whether `function` is a slot that stays folded when the rows around it are opened. A tree that
    /// is narrowed to a target has only the rows that were asked for, so there none does.
    pub fn is_crowded_slot(&self, function: FunctionId) -> bool {
        let graph = self.analysis.graph();
        let mut stores = graph.edges(function, Direction::Callees).filter(|&it| it.is_store());
        self.direction == Direction::Callees
            && self.leading.is_none()
            && graph.dispatch_count(function) > MAX_HELD
            && stores.nth(MAX_HELD).is_some()
    }

    /// About how many edges [`Tree::children`] would read, counted no further than `limit`.
    pub fn work_for_children(&self, node: Node, limit: usize) -> usize {
        let (snapshot, function) = (&self.analysis.snapshot, node.function());
        let far_ends =
            |from| snapshot.graph.edges(from, self.direction).map(|it| it.far_end(self.direction));
        match self.direction {
            Direction::Callers if function.is_symbol() => {
                snapshot.known_uses(function).map_or(limit, |it| it.len().min(limit))
            }
            Direction::Callees => {
                far_ends(function).chain(snapshot.candidates(function)).take(limit).count()
            }
            Direction::Callers => {
                let variants = snapshot.graph.variants(function);
                variants
                    .chain(snapshot.placeholders(function))
                    .flat_map(far_ends)
                    .take(limit)
                    .count()
            }
        }
    }

    /// Finds the uses that the rows under `node` are made of, if it is no function. Until then it has none.
    pub fn prepare(&self, node: Node, cancel: &CancelToken) -> Cancellable<()> {
        if node.function().is_symbol() && self.direction == Direction::Callers {
            self.analysis.snapshot.uses(node.function(), cancel)?;
        }
        Ok(())
    }

    /// The row for `child` under any variant of `parent`.
    pub fn row_between(&self, parent: FunctionId, child: FunctionId) -> Option<Child> {
        let graph = self.analysis.graph();
        let is_child = |id| graph.preferred_variant(id) == graph.preferred_variant(child);
        let rows_under = |variant| self.children(Node::Function(variant)).rows;
        graph
            .variants(parent)
            .flat_map(rows_under)
            .find(|row| matches!(row.node, Node::Function(it) if is_child(it)))
    }

    /// What the profile measured for the call between a row and its parent.
    pub fn cost(&self, parent: Node, child: Node) -> f64 {
        let (Some(costs), Node::Function(child)) = (self.analysis.costs(), child) else {
            return 0.0;
        };
        match self.direction {
            Direction::Callees => costs.edge(parent.function(), child),
            Direction::Callers => costs.edge(child, parent.function()),
        }
    }

    /// In a narrowed tree, how far `node` is from the nearest target.
    pub fn steps_left(&self, node: Node) -> Option<u32> {
        self.leading?.get(node.function())
    }

    /// `rows` come in source order.
    fn reorder(&self, parent: Node, rows: &mut [Child]) {
        let costliest_first =
            |a: &Child, b: &Child| self.cost(parent, b.node).total_cmp(&self.cost(parent, a.node));
        match self.order {
            Order::Source => {}
            Order::NearestTarget => return rows.sort_by_key(|row| self.steps_left(row.node)),
            Order::NearestImplementation => {
                let package = self.analysis.function(parent.function()).package();
                for run in rows.chunk_by_mut(|a, b| a.is_dispatch() && b.is_dispatch()) {
                    run.sort_by_cached_key(|row| {
                        let function = self.analysis.function(row.node.function());
                        (function.is(Tags::TEST), function.package() != package)
                    });
                    run.sort_by(costliest_first);
                }
            }
        }
        if self.analysis.sorting_costs().is_some() {
            rows.sort_by(costliest_first);
        }
    }

    fn users(&self, node: Node) -> Children {
        let (symbol, is_callers) = (node.function(), self.direction == Direction::Callers);
        let uses =
            self.analysis.snapshot.known_uses(symbol).filter(|_| is_callers).unwrap_or_default();
        let rows = |is_bound: bool| {
            let uses = uses.iter().copied().filter(|it| it.is_bound() == is_bound);
            let mut rows = Child::of_uses(uses, |it| it.user);
            let count = rows.len();
            rows.retain(|row| {
                self.lists(row.node.function())
                    && row.sites.iter().any(|it| self.analysis.filter.shows_site(it))
            });
            rows.sort_by_key(|row| self.analysis.function(row.node.function()).is(Tags::TEST));
            Children { hidden: count - rows.len(), rows }
        };
        let possible = rows(false);
        if let Node::PossibleCallers(_) = node {
            return possible;
        }
        let (mut children, count) = (rows(true), possible.rows.len());
        let more = Child::new(Node::PossibleCallers(symbol), Link::PossibleCallers { count }, []);
        children.rows.extend((count > 0).then_some(more));
        children
    }

    fn callees(&self, function: FunctionId) -> Children {
        let mut children = self.rows_along_edges_of([function]);
        if self.leading.is_none() {
            self.analysis.add_removed_calls(self.analysis.function(function), &mut children.rows);
        }
        children
    }

    fn callers(&self, function: FunctionId) -> Children {
        let mut children = self.rows_along_edges_of(self.analysis.graph().variants(function));
        if self.leading.is_none() {
            let possible = self.possible_callers(function);
            match possible.rows.len() {
                0 => children.hidden += usize::from(possible.hidden > 0),
                count => children.rows.push(Child::new(
                    Node::PossibleCallers(function),
                    Link::PossibleCallers { count },
                    [],
                )),
            }
        }
        children
    }

    /// A call may be bound to `function` and still have other candidates. It is listed once, as bound.
    fn possible_callers(&self, function: FunctionId) -> Children {
        let mut children = self.rows_along_edges_of(self.analysis.snapshot.placeholders(function));
        let place = |site: &CallSite| (site.location, site.byte_column);
        children.rows.retain_mut(|row| {
            let edges = self.analysis.graph().edges(row.node.function(), Direction::Callees);
            for bound in edges.filter(|it| it.callee == function).flat_map(|it| it.sites()) {
                row.sites.retain(|site| place(site) != place(&bound));
            }
            !row.sites.is_empty()
        });
        children
    }

    fn candidates(&self, placeholder: FunctionId) -> Children {
        let graph = self.analysis.graph();
        let all = self
            .analysis
            .snapshot
            .candidates(placeholder)
            .filter(|&id| graph.preferred_variant(id) == id);
        let (mut listed, hidden): (Vec<_>, Vec<_>) = all.partition(|&id| self.lists(id));
        let language = graph.function(placeholder).language();
        listed.sort_by_key(|&id| {
            let candidate = graph.function(id);
            (candidate.language() != language, candidate.is(Tags::TEST))
        });
        let row = |id| Child::new(Node::Function(id), Link::Candidate, []);
        Children { rows: listed.into_iter().map(row).collect(), hidden: hidden.len() }
    }

    fn rows_along_edges_of(&self, parents: impl IntoIterator<Item = FunctionId>) -> Children {
        let (graph, direction) = (self.analysis.graph(), self.direction);
        let mut edges: Vec<(FunctionId, Edge<'_>)> = parents
            .into_iter()
            .flat_map(|parent| graph.edges_into_dependencies(parent, direction))
            .filter(|&edge| self.leads_on(edge.far_end(direction)) && self.can_take(edge))
            .map(|edge| (graph.preferred_variant(edge.far_end(direction)), edge))
            .collect();
        edges.sort_unstable_by_key(|&(preferred, _)| preferred);

        let mut children = Children::default();
        for same_function in edges.chunk_by(|a, b| a.0 == b.0) {
            match self.row(same_function) {
                Some(row) => children.rows.push(row),
                None => children.hidden += 1,
            }
        }
        children.rows.sort_by_cached_key(|row| self.source_order(row));
        children
    }

    /// Folds the edges to one function, each paired with that function's preferred variant.
    fn row(&self, edges: &[(FunctionId, Edge<'_>)]) -> Option<Child> {
        let preferred = edges[0].0;
        let shown = edges.iter().map(|&(_, edge)| edge).filter(|&edge| self.shows(edge));
        let ends = shown.clone().map(|edge| edge.far_end(self.direction));
        let function = ends.min_by_key(|&variant| (variant != preferred, variant))?;

        let all_sites = shown.flat_map(|edge| edge.sites());
        let mut sites: SmallVec<[CallSite; 1]> = all_sites
            .filter(|site| self.analysis.filter.shows_site(site) && self.allows(site))
            .collect();
        // A call that may land on several variants is written once.
        sites.sort_by_key(|site| (site.location, site.byte_column, site.confidence));
        if edges.len() > 1 {
            sites.dedup_by_key(|site| (site.location, site.byte_column));
        }
        let kind = sites.iter().map(|site| site.kind).min()?;
        let confidence = sites.iter().map(|site| site.confidence).min()?;
        let narrowing = match self.direction {
            Direction::Callees if self.analysis.graph().dispatch_count(function) == 0 => {
                Narrowing::default()
            }
            direction => self.narrowing.unwrap_or(&Narrowing::default()).beyond(direction, &sites),
        };
        let (node, link) = (Node::Function(function), Link::Edge { kind, confidence });
        Some(Child { node, link, sites, narrowing })
    }

    fn can_take(&self, edge: Edge<'_>) -> bool {
        self.narrowing.is_none() || edge.sites().any(|site| self.allows(&site))
    }

    fn allows(&self, site: &CallSite) -> bool {
        self.narrowing.is_none_or(|it| it.allows(&self.analysis.snapshot, self.direction, site))
    }

    fn source_order(&self, row: &Child) -> impl Ord + use<> {
        let is_dispatch = row.is_dispatch();
        let is_test = || self.analysis.function(row.node.function()).is(Tags::TEST);
        let group = match self.direction {
            Direction::Callees => (is_dispatch, is_dispatch && is_test()),
            Direction::Callers => (is_test(), !is_dispatch),
        };
        (group, row.sites[0].location, row.sites[0].byte_column)
    }

    fn shows(&self, edge: Edge<'_>) -> bool {
        self.analysis.filter.follows(edge) && self.lists(edge.far_end(self.direction))
    }

    fn lists(&self, function: FunctionId) -> bool {
        match self.leading {
            // `leading` was found through the filter, and a target is listed even if it is hidden.
            Some(_) => self.leads_on(function),
            None => self.analysis.shows(function),
        }
    }

    fn leads_on(&self, function: FunctionId) -> bool {
        self.leading.is_none_or(|leading| leading.contains(function))
    }
}
