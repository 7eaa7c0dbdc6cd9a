//! The finished graph, and the steps of one edge that every question is built from.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use petgraph::graph::{DiGraph, Edge as RawEdge, NodeIndex};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::function::FunctionRecord;
use super::texts::Texts;
use super::{CallSite, Confidence, EdgeKind, Function, FunctionId, Tags, TextId};

#[derive(Clone, Default)]
pub struct Graph {
    pub(super) root: PathBuf,
    pub(super) texts: Texts,
    pub(super) files: Vec<FileRecord>,
    /// One edge for each caller, callee and kind.
    pub(super) calls: DiGraph<FunctionRecord, SiteRange>,
    /// Grouped by edge, in the order of the edges.
    pub(super) sites: Vec<CallSite>,
    pub(super) report: Report,
    pub(super) incoming: OnceLock<Incoming>,
    /// Each placeholder's name, with the placeholders and the candidates that bear it.
    pub(super) namesakes: OnceLock<FxHashMap<String, Vec<FunctionId>>>,
}

impl Graph {
    /// The absolute folder that file paths are relative to.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    pub fn text(&self, text: TextId) -> &str {
        self.texts.get(text)
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// The path from the root, with `/`.
    pub fn path(&self, file: FileId) -> &str {
        self.text(self.files[file.index()].path)
    }

    pub fn absolute_path(&self, file: FileId) -> PathBuf {
        self.root.join(self.path(file))
    }

    pub fn file_language(&self, file: FileId) -> &str {
        self.text(self.files[file.index()].language)
    }

    /// 0 for a file that is not text, or was not read.
    pub fn line_count(&self, file: FileId) -> u32 {
        self.files[file.index()].line_count
    }

    pub fn function_count(&self) -> usize {
        self.calls.node_count()
    }

    pub fn function(&self, id: FunctionId) -> Function<'_> {
        Function { graph: self, record: &self.calls[NodeIndex::from(id.0)], id }
    }

    /// The function whose [`FunctionId::index`] is `index`.
    pub fn function_at(&self, index: usize) -> Function<'_> {
        self.function(FunctionId(index as u32))
    }

    pub fn functions(&self) -> impl ExactSizeIterator<Item = Function<'_>> {
        (0..self.function_count()).map(|index| self.function_at(index))
    }

    /// Every edge, by caller, then callee, then kind.
    pub fn all_edges(&self) -> impl ExactSizeIterator<Item = Edge<'_>> {
        self.calls.raw_edges().iter().map(|edge| self.edge(edge))
    }

    /// The edges out of or into `function`, in a fixed order that has no meaning.
    pub fn edges(
        &self,
        function: FunctionId,
        direction: Direction,
    ) -> impl Iterator<Item = Edge<'_>> {
        let (outgoing, incoming) = match direction {
            Direction::Callees => (self.edges_up_to(function), &[][..]),
            Direction::Callers => (&[][..], self.incoming().of(function)),
        };
        let outgoing = outgoing.iter().rev().map(|edge| self.edge(edge));
        let incoming = incoming.iter().map(move |&(caller, range)| Edge {
            caller,
            callee: function,
            sites: &self.sites[range.start as usize..range.end as usize],
        });
        outgoing.take_while(move |edge| edge.caller == function).chain(incoming)
    }

    /// The edges as far as the last one out of `function`. Its own lie together, and are read far
    /// sooner from the array than along petgraph's list.
    fn edges_up_to(&self, function: FunctionId) -> &[RawEdge<SiteRange>] {
        let last = self.calls.first_edge(function.0.into(), petgraph::Outgoing);
        &self.calls.raw_edges()[..last.map_or(0, |last| last.index() + 1)]
    }

    /// Builds now the tables that the first question about callers would otherwise wait for.
    pub fn prepare(&self) {
        self.incoming();
        self.namesake_table();
    }

    fn incoming(&self) -> &Incoming {
        self.incoming.get_or_init(|| Incoming::new(&self.calls))
    }

    fn edge(&self, edge: &RawEdge<SiteRange>) -> Edge<'_> {
        let range = edge.weight;
        Edge {
            caller: FunctionId(edge.source().index() as u32),
            callee: FunctionId(edge.target().index() as u32),
            sites: &self.sites[range.start as usize..range.end as usize],
        }
    }

    /// `function` itself, then its other definitions for other platforms or features.
    pub fn variants(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(function), move |&current| {
            Some(self.function(current).record.next_variant).filter(|&next| next != function)
        })
    }

    /// The variant that stands for them all: the one that suits the target platform best.
    pub fn preferred_variant(&self, function: FunctionId) -> FunctionId {
        self.function(function).record.preferred_variant
    }

    /// The functions that the calls to `placeholder` may mean. Empty for any other function.
    pub fn candidates(&self, placeholder: FunctionId) -> impl Iterator<Item = FunctionId> {
        let is_placeholder = self.function(placeholder).is(Tags::UNRESOLVED);
        self.namesakes(placeholder)
            .filter(move |other| is_placeholder && !other.is(Tags::UNRESOLVED))
            .map(|other| other.id)
    }

    /// The placeholders whose callers may be calling `function`.
    pub fn placeholders(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        let is_candidate = !self.function(function).is(Tags::UNRESOLVED | Tags::EXTERNAL);
        self.namesakes(function)
            .filter(move |other| is_candidate && other.is(Tags::UNRESOLVED))
            .map(|other| other.id)
    }

    fn namesakes(&self, function: FunctionId) -> impl Iterator<Item = Function<'_>> {
        let ids = self.namesake_table().get(self.function(function).name());
        ids.into_iter().flatten().map(|&id| self.function(id))
    }

    fn namesake_table(&self) -> &FxHashMap<String, Vec<FunctionId>> {
        self.namesakes.get_or_init(|| {
            let placeholders = self.functions().filter(|function| function.is(Tags::UNRESOLVED));
            let mut table: FxHashMap<String, Vec<FunctionId>> =
                placeholders.map(|function| (function.name().to_owned(), Vec::new())).collect();
            for function in self.functions().filter(|function| !function.is(Tags::EXTERNAL)) {
                if let Some(namesakes) = table.get_mut(function.name()) {
                    namesakes.push(function.id);
                }
            }
            table
        })
    }
}

/// All the sites of one kind that lead from one function to another.
#[derive(Clone, Copy, Debug)]
pub struct Edge<'g> {
    pub caller: FunctionId,
    pub callee: FunctionId,
    /// Never empty, and in source order.
    pub sites: &'g [CallSite],
}

impl Edge<'_> {
    pub fn kind(self) -> EdgeKind {
        self.sites[0].kind
    }

    /// That of the surest site.
    pub fn confidence(self) -> Confidence {
        self.sites.iter().map(|site| site.confidence).min().unwrap_or(Confidence::Unresolved)
    }

    /// The end that one arrives at when walking in `direction`.
    pub fn far_end(self, direction: Direction) -> FunctionId {
        match direction {
            Direction::Callees => self.callee,
            Direction::Callers => self.caller,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Callees,
    Callers,
}

impl Direction {
    pub fn flipped(self) -> Direction {
        match self {
            Direction::Callees => Direction::Callers,
            Direction::Callers => Direction::Callees,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct FileId(pub(super) u32);

impl FileId {
    /// Stands in the record of a function that has no file.
    pub(super) const NONE: FileId = FileId(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub file: FileId,
    /// Counted from 1; 0 in a file that has no lines.
    pub line: u32,
}

/// What the graph leaves out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// Files that were not read, or not whole, in order of path.
    pub skipped: Vec<Skipped>,
    /// Each language that callscope does not read, with its number of files.
    pub unsupported: Vec<(String, u32)>,
    /// Files that were read around syntax errors.
    pub files_with_syntax_errors: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FileRecord {
    pub(super) path: TextId,
    pub(super) language: TextId,
    pub(super) line_count: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SiteRange {
    pub(super) start: u32,
    pub(super) end: u32,
}

/// The edges again, laid out by callee. petgraph links a function's callers in a list that is
/// strewn over all edges, so each step along it waits for memory.
#[derive(Clone)]
pub(super) struct Incoming {
    /// The edges into function `n` lie between `bounds[n]` and `bounds[n + 1]`.
    bounds: Vec<u32>,
    edges: Vec<(FunctionId, SiteRange)>,
}

impl Incoming {
    fn new(calls: &DiGraph<FunctionRecord, SiteRange>) -> Incoming {
        let mut bounds = vec![0u32; calls.node_count() + 1];
        calls.raw_edges().iter().for_each(|edge| bounds[edge.target().index()] += 1);
        (1..bounds.len()).for_each(|index| bounds[index] += bounds[index - 1]);
        let mut edges = vec![(FunctionId(0), SiteRange { start: 0, end: 0 }); calls.edge_count()];
        for edge in calls.raw_edges().iter().rev() {
            let bound = &mut bounds[edge.target().index()];
            *bound -= 1;
            edges[*bound as usize] = (FunctionId(edge.source().index() as u32), edge.weight);
        }
        Incoming { bounds, edges }
    }

    fn of(&self, callee: FunctionId) -> &[(FunctionId, SiteRange)] {
        &self.edges[self.bounds[callee.index()] as usize..self.bounds[callee.index() + 1] as usize]
    }
}
