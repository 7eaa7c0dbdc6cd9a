//! The rows under one row of a callees or callers tree.

use smallvec::SmallVec;

use super::{Distances, Filter};
use crate::graph::{CallSite, Confidence, Direction, Edge, EdgeKind, FunctionId, Graph, Tags};

/// A way of looking at a graph as a tree, from any root.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    pub graph: &'a Graph,
    pub filter: &'a Filter,
    pub direction: Direction,
    /// Narrows the tree to the branches that [`super::leading_to`] found.
    pub leading: Option<&'a Distances>,
}

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Function(FunctionId),
    /// The folded row of those whose unresolved calls may mean this function.
    PossibleCallers(FunctionId),
}

#[derive(Clone, Debug, Default)]
pub struct Children {
    pub rows: Vec<Child>,
    /// The number of rows that the filter took out.
    pub hidden: usize,
}

#[derive(Clone, Debug)]
pub struct Child {
    pub node: Node,
    pub link: Link,
    /// In source order. Empty unless `link` is an edge.
    pub sites: SmallVec<[CallSite; 1]>,
}

/// How a row is tied to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The most direct kind and the surest confidence among the row's sites.
    Edge {
        kind: EdgeKind,
        confidence: Confidence,
    },
    /// The parent is a placeholder, and this function bears its name.
    Candidate,
    PossibleCallers {
        count: usize,
    },
}

impl Node {
    pub fn function(self) -> FunctionId {
        match self {
            Node::Function(function) | Node::PossibleCallers(function) => function,
        }
    }
}

impl<'a> Tree<'a> {
    pub fn new(graph: &'a Graph, filter: &'a Filter, direction: Direction) -> Tree<'a> {
        Tree { graph, filter, direction, leading: None }
    }

    /// One row for each function, however many sites and variants it has.
    ///
    /// Callees are those of this very variant, in source order, with implementations last.
    /// Callers are those of every variant: what dispatches here, then code, then tests.
    pub fn children(&self, node: Node) -> Children {
        let graph = self.graph;
        match (node, self.direction) {
            (Node::PossibleCallers(function), _) => self.possible_callers(function),
            (Node::Function(function), Direction::Callers) => self.callers(function),
            (Node::Function(function), _) if graph.function(function).is(Tags::UNRESOLVED) => {
                self.candidates(function)
            }
            (Node::Function(function), _) => self.rows_along_edges_of([function]),
        }
    }

    /// Whether [`Tree::children`] has any rows, found without making them.
    pub fn has_children(&self, node: Node) -> bool {
        let (graph, function) = (self.graph, node.function());
        let has_edge = |from| graph.edges(from, self.direction).any(|edge| self.shows(edge));
        let has_possible = || self.leading.is_none() && graph.placeholders(function).any(has_edge);
        match (node, self.direction) {
            (Node::PossibleCallers(_), _) => has_possible(),
            (_, Direction::Callers) => graph.variants(function).any(has_edge) || has_possible(),
            (_, Direction::Callees) => {
                has_edge(function) || graph.candidates(function).any(|other| self.lists(other))
            }
        }
    }

    fn callers(&self, function: FunctionId) -> Children {
        let mut children = self.rows_along_edges_of(self.graph.variants(function));
        if self.leading.is_none() {
            let possible = self.possible_callers(function);
            match possible.rows.len() {
                0 => children.hidden += usize::from(possible.hidden > 0),
                count => children.rows.push(Child {
                    node: Node::PossibleCallers(function),
                    link: Link::PossibleCallers { count },
                    sites: SmallVec::new(),
                }),
            }
        }
        children
    }

    fn possible_callers(&self, function: FunctionId) -> Children {
        self.rows_along_edges_of(self.graph.placeholders(function))
    }

    fn candidates(&self, placeholder: FunctionId) -> Children {
        let graph = self.graph;
        let all = graph.candidates(placeholder).filter(|&id| graph.preferred_variant(id) == id);
        let (mut listed, hidden): (Vec<_>, Vec<_>) = all.partition(|&id| self.lists(id));
        let language = graph.function(placeholder).language();
        listed.sort_by_key(|&id| {
            let candidate = graph.function(id);
            (candidate.language() != language, candidate.is(Tags::TEST))
        });
        let row =
            |id| Child { node: Node::Function(id), link: Link::Candidate, sites: SmallVec::new() };
        Children { rows: listed.into_iter().map(row).collect(), hidden: hidden.len() }
    }

    fn rows_along_edges_of(&self, parents: impl IntoIterator<Item = FunctionId>) -> Children {
        let Tree { graph, direction, .. } = *self;
        let mut edges: Vec<(FunctionId, Edge<'_>)> = parents
            .into_iter()
            .flat_map(|parent| graph.edges(parent, direction))
            .filter(|edge| self.leads_on(edge.far_end(direction)))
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
        children.rows.sort_by_cached_key(|row| self.order(row));
        children
    }

    /// Folds the edges to one function, each paired with that function's preferred variant.
    fn row(&self, edges: &[(FunctionId, Edge<'_>)]) -> Option<Child> {
        let preferred = edges[0].0;
        let shown = edges.iter().map(|&(_, edge)| edge).filter(|&edge| self.shows(edge));
        let ends = shown.clone().map(|edge| edge.far_end(self.direction));
        let function = ends.min_by_key(|&variant| (variant != preferred, variant))?;

        let all_sites = shown.flat_map(|edge| edge.sites);
        let mut sites: SmallVec<[CallSite; 1]> =
            all_sites.filter(|site| self.filter.shows_site(site)).copied().collect();
        // A call that may land on several variants is written once.
        sites.sort_by_key(|site| (site.location, site.byte_column, site.confidence));
        if edges.len() > 1 {
            sites.dedup_by_key(|site| (site.location, site.byte_column));
        }
        let kind = sites.iter().map(|site| site.kind).min()?;
        let confidence = sites.iter().map(|site| site.confidence).min()?;
        Some(Child { node: Node::Function(function), link: Link::Edge { kind, confidence }, sites })
    }

    fn order(&self, row: &Child) -> impl Ord + use<> {
        let is_dispatch = matches!(row.link, Link::Edge { kind: EdgeKind::Dispatch, .. });
        let is_test = || self.graph.function(row.node.function()).is(Tags::TEST);
        let group = match self.direction {
            Direction::Callees => (is_dispatch, is_dispatch && is_test()),
            Direction::Callers => (is_test(), !is_dispatch),
        };
        (group, row.sites[0].location, row.sites[0].byte_column)
    }

    fn shows(&self, edge: Edge<'_>) -> bool {
        self.filter.follows(edge) && self.lists(edge.far_end(self.direction))
    }

    fn lists(&self, function: FunctionId) -> bool {
        match self.leading {
            // The filter had its say in the walk, and spared the targets.
            Some(_) => self.leads_on(function),
            None => self.filter.shows(self.graph.function(function)),
        }
    }

    fn leads_on(&self, function: FunctionId) -> bool {
        self.leading.is_none_or(|leading| leading.contains(function))
    }
}
