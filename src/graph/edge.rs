//! The edges of a graph, out of a function or into it.

use std::ops::Range;

use bytemuck::Zeroable;

use super::fragment::{PackedEdge, prefix_sum};
use super::{CallSite, Confidence, Direction, EdgeKind, FileId, FunctionId, Graph};

/// All the sites of one kind that lead from one function to another.
#[derive(Clone, Copy)]
pub struct Edge<'g> {
    pub caller: FunctionId,
    pub callee: FunctionId,
    graph: &'g Graph,
    record: EdgeRecord,
}

impl<'g> Edge<'g> {
    pub fn kind(self) -> EdgeKind {
        self.record.packed.kind()
    }

    /// That of the surest site.
    pub fn confidence(self) -> Confidence {
        self.record.packed.confidence()
    }

    /// Whether it leads from a slot to a function that some code stores in it.
    pub fn is_store(self) -> bool {
        self.kind() == EdgeKind::Dispatch
            && self.sites().any(|site| !site.reason.follows_from_declarations())
    }

    /// The end that one arrives at when walking in `direction`.
    pub fn far_end(self, direction: Direction) -> FunctionId {
        match direction {
            Direction::Callees => self.callee,
            Direction::Callers => self.caller,
        }
    }

    /// Never empty, and in source order.
    pub fn sites(self) -> impl ExactSizeIterator<Item = CallSite> + Clone + use<'g> {
        (self.record.sites_start & !JOINED..self.record.packed.sites_end())
            .map(move |it| self.site(it as usize))
    }

    pub fn first_site(self) -> CallSite {
        self.site((self.record.sites_start & !JOINED) as usize)
    }

    fn site(self, index: usize) -> CallSite {
        if self.record.sites_start & JOINED != 0 {
            return self.graph.joined.sites[index];
        }
        let part = self.graph.part_of(self.caller);
        let file = part.fragment.site_files().get(index).map_or(0, |file| file.0);
        let receiver = part.fragment.site_receivers().get(index).copied().unwrap_or_default();
        part.fragment.sites()[index].unpack(
            FileId(part.before.files + file),
            receiver,
            part.before.texts,
        )
    }
}

#[derive(Clone, Copy, Zeroable)]
struct EdgeRecord {
    packed: PackedEdge,
    /// With [`JOINED`] if its sites are in the graph's table, and not in a fragment.
    sites_start: u32,
}

const JOINED: u32 = 1 << 31;

impl Graph {
    /// Every edge, by caller. The calls inside dependencies are left out, here and in [`Graph::edges`],
    /// so that opening one changes no answer about the tree.
    pub fn all_edges(&self) -> impl Iterator<Item = Edge<'_>> {
        (0..self.function_count() as u32).map(FunctionId).flat_map(move |caller| {
            let records = self.outgoing(caller).filter(|it| !self.is_in_dependency(it.sites_start));
            records.map(move |record| self.edge(caller, record, Direction::Callees))
        })
    }

    fn is_in_dependency(&self, sites_start: u32) -> bool {
        self.opened_count > 0
            && sites_start & JOINED != 0
            && !self.is_in_tree(self.joined.sites[(sites_start & !JOINED) as usize].location.file)
    }

    pub fn is_in_tree(&self, file: FileId) -> bool {
        file.index() < self.files().len()
    }

    /// Counts the joined edges among those that lead to each function.
    pub(super) fn count_joined_edges(&mut self) {
        for record in records(&self.joined.edges, 0..self.joined.edges.len()) {
            if !self.is_in_dependency(record.sites_start | JOINED) {
                self.in_degrees[record.packed.far_end.index()] += 1;
            }
        }
    }

    /// The edges out of or into `function`, in a fixed order that has no meaning.
    pub fn edges(
        &self,
        function: FunctionId,
        direction: Direction,
    ) -> impl Iterator<Item = Edge<'_>> {
        let all = self.edges_into_dependencies(function, direction);
        all.filter(|edge| !self.is_in_dependency(edge.record.sites_start))
    }

    /// Likewise, but the callees of an external function include those in its opened source.
    pub fn edges_into_dependencies(
        &self,
        function: FunctionId,
        direction: Direction,
    ) -> impl Iterator<Item = Edge<'_>> {
        let (outgoing, incoming) = match direction {
            _ if function.is_symbol() => (None, &[][..]),
            Direction::Callees => (Some(self.outgoing(function)), &[][..]),
            Direction::Callers => {
                (None, self.incoming.get_or_init(|| Incoming::new(self)).of(function))
            }
        };
        let records = outgoing.into_iter().flatten().chain(incoming.iter().copied());
        records.map(move |record| self.edge(function, record, direction))
    }

    /// How many edges lead to `function`. It needs no table of callers.
    pub fn in_degree(&self, function: FunctionId) -> u32 {
        self.in_degrees.get(function.index()).copied().unwrap_or(0)
    }

    /// How many dispatch edges lead out of `function`.
    pub fn dispatch_count(&self, function: FunctionId) -> usize {
        let joined = &self.joined.edges[between(&self.joined.bounds, function.index())];
        let end = joined.partition_point(|edge| edge.kind() <= EdgeKind::Dispatch);
        end - joined.partition_point(|edge| edge.kind() < EdgeKind::Dispatch)
    }

    /// Whether the fragment of `caller` has such an edge.
    pub(super) fn is_written(
        &self,
        caller: FunctionId,
        callee: FunctionId,
        kind: EdgeKind,
    ) -> bool {
        self.written(caller).any(|it| it.packed.far_end == callee && it.packed.kind() == kind)
    }

    fn edge(&self, near_end: FunctionId, record: EdgeRecord, direction: Direction) -> Edge<'_> {
        let (caller, callee) = match direction {
            Direction::Callees => (near_end, record.packed.far_end),
            Direction::Callers => (record.packed.far_end, near_end),
        };
        Edge { caller, callee, graph: self, record }
    }

    fn outgoing(&self, caller: FunctionId) -> impl Iterator<Item = EdgeRecord> {
        let joined = records(&self.joined.edges, between(&self.joined.bounds, caller.index()));
        self.written(caller)
            .chain(joined.map(|it| EdgeRecord { sites_start: it.sites_start | JOINED, ..it }))
    }

    /// The calls and references that lie in its fragment.
    fn written(&self, caller: FunctionId) -> impl Iterator<Item = EdgeRecord> {
        let (part, index) = (self.part_of(caller), self.nodes[caller.index()].index as usize);
        let written = records(part.fragment.edges(), between(part.fragment.edge_bounds(), index));
        written.filter_map(|record| {
            let packed = record.packed.with_far_end(part.id(record.packed.far_end)?);
            Some(EdgeRecord { packed, ..record })
        })
    }
}

/// Empty past the last bound, as for a shared function in a fragment.
fn between(bounds: &[u32], index: usize) -> Range<usize> {
    bounds.get(index..index + 2).map_or(0..0, |pair| pair[0] as usize..pair[1] as usize)
}

fn records(edges: &[PackedEdge], range: Range<usize>) -> impl Iterator<Item = EdgeRecord> {
    let before = range.start.checked_sub(1).filter(|_| !range.is_empty());
    let mut start = before.map_or(0, |before| edges[before].sites_end());
    edges[range].iter().map(move |&packed| EdgeRecord {
        packed,
        sites_start: std::mem::replace(&mut start, packed.sites_end()),
    })
}

/// The edges again, laid out by callee.
#[derive(Clone)]
pub(super) struct Incoming {
    /// The edges into function `n` lie between `bounds[n]` and `bounds[n + 1]`.
    bounds: Vec<u32>,
    edges: Vec<EdgeRecord>,
}

impl Incoming {
    fn new(graph: &Graph) -> Incoming {
        // Each count is stored two places on, and filling then moves every bound one place back.
        let mut bounds = [&[0, 0], &graph.in_degrees[..]].concat();
        prefix_sum(&mut bounds);
        let mut edges: Vec<EdgeRecord> = bytemuck::zeroed_vec(bounds[bounds.len() - 1] as usize);
        graph.all_edges().for_each(|Edge { caller, callee, record, .. }| {
            let next = &mut bounds[callee.index() + 1];
            edges[*next as usize] =
                EdgeRecord { packed: record.packed.with_far_end(caller), ..record };
            *next += 1;
        });
        Incoming { bounds, edges }
    }

    fn of(&self, callee: FunctionId) -> &[EdgeRecord] {
        &self.edges[between(&self.bounds, callee.index())]
    }
}
