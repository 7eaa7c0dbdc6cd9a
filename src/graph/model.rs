//! The finished graph, and the steps of one edge that every question is built from.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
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
    pub(super) functions: Vec<FunctionRecord>,
    /// The edges out of function `n` lie between `edge_bounds[n]` and `edge_bounds[n + 1]`.
    pub(super) edge_bounds: Vec<u32>,
    /// One for each caller, callee and kind, in that order.
    pub(super) edges: Vec<EdgeRecord>,
    /// Grouped by edge.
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
        self.functions.len()
    }

    pub fn function(&self, id: FunctionId) -> Function<'_> {
        Function { graph: self, record: &self.functions[id.index()], id }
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
        let mut caller = 0;
        self.edges.iter().enumerate().map(move |(index, edge)| {
            while self.edge_bounds[caller + 1] as usize <= index {
                caller += 1;
            }
            self.edge(FunctionId(caller as u32), edge, Direction::Callees)
        })
    }

    /// The edges out of or into `function`, in a fixed order that has no meaning.
    pub fn edges(
        &self,
        function: FunctionId,
        direction: Direction,
    ) -> impl ExactSizeIterator<Item = Edge<'_>> {
        let (bounds, edges) = match direction {
            Direction::Callees => (&self.edge_bounds, &self.edges),
            Direction::Callers => (&self.incoming().bounds, &self.incoming().edges),
        };
        let own = match bounds.get(function.index()..function.index() + 2) {
            Some(&[start, end]) => &edges[start as usize..end as usize],
            // A graph that is still being built has no edges.
            _ => &[],
        };
        own.iter().map(move |edge| self.edge(function, edge, direction))
    }

    /// Builds now the tables that the first question about callers would otherwise wait for.
    pub fn prepare(&self) {
        self.incoming();
        self.namesake_table();
    }

    fn incoming(&self) -> &Incoming {
        self.incoming.get_or_init(|| Incoming::new(self))
    }

    fn edge(&self, near_end: FunctionId, edge: &EdgeRecord, direction: Direction) -> Edge<'_> {
        let (caller, callee) = match direction {
            Direction::Callees => (near_end, edge.far_end),
            Direction::Callers => (edge.far_end, near_end),
        };
        Edge { caller, callee, sites: &self.sites[edge.start as usize..edge.end as usize] }
    }

    /// Makes distinct `functions` the variants of one function, the first of them preferred.
    pub(super) fn set_variants(&mut self, functions: &[FunctionId]) {
        for (position, &function) in functions.iter().enumerate() {
            let record = &mut self.functions[function.index()];
            record.next_variant = functions[(position + 1) % functions.len()];
            record.preferred_variant = functions[0];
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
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

/// An edge as one of its ends holds it.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct EdgeRecord {
    pub(super) far_end: FunctionId,
    /// Where its sites lie.
    pub(super) start: u32,
    pub(super) end: u32,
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
        let mut bounds = vec![0u32; graph.function_count() + 1];
        graph.edges.iter().for_each(|edge| bounds[edge.far_end.index()] += 1);
        (1..bounds.len()).for_each(|index| bounds[index] += bounds[index - 1]);
        let mut edges: Vec<EdgeRecord> = bytemuck::zeroed_vec(graph.edges.len());
        for (caller, own) in graph.edge_bounds.windows(2).enumerate().rev() {
            for edge in graph.edges[own[0] as usize..own[1] as usize].iter().rev() {
                let bound = &mut bounds[edge.far_end.index()];
                *bound -= 1;
                edges[*bound as usize] = EdgeRecord { far_end: FunctionId(caller as u32), ..*edge };
            }
        }
        Incoming { bounds, edges }
    }
}
