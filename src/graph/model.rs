//! The finished graph: its files and functions, in the fragments that it is assembled from.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::edge::Incoming;
use super::fragment::{FileRecord, PackedEdge};
use super::symbols::SymbolTable;
use super::{CallSite, Fragment, Function, FunctionId, Report, Tags, TextId};

#[derive(Clone, Default)]
pub struct Graph {
    pub(super) root: PathBuf,
    pub(super) report: Report,
    pub(super) parts: Vec<Part>,
    /// By function.
    pub(super) nodes: Vec<Node>,
    /// In the order of their files.
    pub(super) symbol_tables: Vec<SymbolTable>,
    /// For each file, the part that has it.
    pub(super) file_parts: Vec<u32>,
    /// How many of the files are those of dependencies. They come last.
    pub(super) opened_count: usize,
    /// The files of definitions whose calls the graph has. `None` if no workspace could add any.
    pub(super) opened: Option<Vec<String>>,
    pub(super) joined: JoinedEdges,
    /// The aliases of the functions that got some from other files' records.
    pub(super) joined_aliases: FxHashMap<FunctionId, String>,
    /// For each function, how many edges lead to it.
    pub(super) in_degrees: Vec<u32>,
    /// Built when callers are first asked for.
    pub(super) incoming: OnceLock<Incoming>,
}

impl Graph {
    /// The absolute folder that file paths are relative to.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The note of a call site.
    pub fn text(&self, TextId(text): TextId) -> &str {
        let Some(last) = self.parts.partition_point(|it| it.before.texts < text).checked_sub(1)
        else {
            return "";
        };
        self.parts[last].fragment.text_of(TextId(text - self.parts[last].before.texts))
    }

    /// Each type with each of its supertypes, direct or not, as [receivers](super::receiver) are spelled.
    pub fn supertypes(&self) -> impl Iterator<Item = [TextId; 2]> {
        self.parts.iter().flat_map(|part| {
            part.fragment.supertypes().iter().map(|pair| pair.map(|it| it.after(part.before.texts)))
        })
    }

    /// Those of the tree.
    pub fn files(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..(self.file_parts.len() - self.opened_count) as u32).map(FileId)
    }

    /// Whether the graph has all the calls that can be had of the dependency's file at `path`.
    pub fn is_opened(&self, path: &str) -> bool {
        self.opened.as_ref().is_none_or(|all| all.iter().any(|it| it == path))
    }

    /// The path from the root, with `/`. That of a dependency's file is absolute.
    pub fn path(&self, file: FileId) -> &str {
        let (fragment, record) = self.file(file);
        fragment.text_of(record.path)
    }

    pub fn absolute_path(&self, file: FileId) -> PathBuf {
        self.root.join(self.path(file))
    }

    pub fn file_language(&self, file: FileId) -> &str {
        let (fragment, record) = self.file(file);
        fragment.text_of(record.language)
    }

    /// 0 for a file that is not text, or was not read.
    pub fn line_count(&self, file: FileId) -> u32 {
        self.file(file).1.line_count
    }

    fn file(&self, file: FileId) -> (&Fragment, FileRecord) {
        let part = &self.parts[self.file_parts[file.index()] as usize];
        (&part.fragment, part.fragment.files()[file.index() - part.before.files as usize])
    }

    pub fn function_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn function(&self, id: FunctionId) -> Function<'_> {
        match self.nodes.get(id.index()) {
            Some(node) => Function { graph: self, node, id },
            None => self.symbol(id).expect("the id is one of this graph"),
        }
    }

    /// The function whose [`FunctionId::index`] is `index`.
    pub fn function_at(&self, index: usize) -> Function<'_> {
        self.function(FunctionId(index as u32))
    }

    pub fn functions(&self) -> impl ExactSizeIterator<Item = Function<'_>> + DoubleEndedIterator {
        (0..self.function_count()).map(|index| self.function_at(index))
    }

    /// Those that are written in any of `files`, in order of id.
    pub fn functions_in(&self, files: &FxHashSet<FileId>) -> Vec<Function<'_>> {
        // Asking a node for its part is far quicker than asking a function for its file.
        let mut is_wanted = vec![false; self.parts.len()];
        files.iter().for_each(|it| is_wanted[self.file_parts[it.index()] as usize] = true);
        let near = self.nodes.par_iter().positions(|it| is_wanted[it.part as usize]);
        let near = near.map(|index| self.function_at(index));
        near.filter(|it| it.location().is_some_and(|it| files.contains(&it.file))).collect()
    }

    pub(super) fn part_of(&self, function: FunctionId) -> &Part {
        &self.parts[self.nodes[function.index()].part as usize]
    }

    /// Makes distinct `functions` the variants of one function, the first of them preferred.
    pub(super) fn set_variants(&mut self, functions: &[FunctionId]) {
        for (position, &function) in functions.iter().enumerate() {
            let node = &mut self.nodes[function.index()];
            node.next_variant = functions[(position + 1) % functions.len()];
            node.preferred_variant = functions[0];
        }
    }

    /// `function` itself, then its other definitions for other platforms or features.
    pub fn variants(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(function), move |&current| {
            Some(self.nodes.get(current.index())?.next_variant).filter(|&next| next != function)
        })
    }

    /// The variant that stands for them all: the one that suits the target platform best.
    pub fn preferred_variant(&self, function: FunctionId) -> FunctionId {
        self.nodes.get(function.index()).map_or(function, |it| it.preferred_variant)
    }
}

/// A fragment in its place in a graph.
#[derive(Clone)]
pub(super) struct Part {
    pub fragment: Fragment,
    /// How much the parts before it hold.
    pub before: Counts,
    /// How many functions are its own.
    pub own_count: u32,
    /// The ids of its other functions and its imports.
    pub other_ids: Vec<FunctionId>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub texts: u32,
    pub files: u32,
    pub functions: u32,
}

impl Part {
    /// What an id within the fragment is in the graph. `None` for an import that no part has.
    pub fn id(&self, local: FunctionId) -> Option<FunctionId> {
        match local.0.checked_sub(self.own_count) {
            Some(other) => {
                Some(self.other_ids[other as usize]).filter(|&id| id != FunctionId::NONE)
            }
            None => Some(FunctionId(self.before.functions + local.0)),
        }
    }

    pub fn own_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (self.before.functions..).map(FunctionId)
    }

    pub fn file(&self, local: FileId) -> Option<FileId> {
        (local != FileId::NONE).then(|| FileId(self.before.files + local.0))
    }
}

/// Where a function is described, and what only the whole graph knows of it.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub part: u32,
    /// Its place among the functions of that part.
    pub index: u32,
    /// Variants form a ring. A function with none points at itself.
    pub next_variant: FunctionId,
    /// The variant to show first.
    pub preferred_variant: FunctionId,
    pub tags: Tags,
    pub shows_parameters: bool,
    pub has_joined_alias: bool,
}

impl Node {
    /// See [`SymbolTable::node`].
    pub fn of_symbols(table: u32, first_id: u32) -> Node {
        Node {
            part: table,
            index: first_id,
            next_variant: FunctionId::NONE,
            preferred_variant: FunctionId::NONE,
            tags: Tags::empty(),
            shows_parameters: false,
            has_joined_alias: false,
        }
    }
    pub fn new(id: FunctionId, (number, part): (usize, &Part), index: usize) -> Node {
        Node {
            part: number as u32,
            index: index as u32,
            next_variant: id,
            preferred_variant: id,
            tags: Tags::from_bits_retain(part.fragment.tags()[index]),
            // A graph file says itself which functions need them.
            shows_parameters: part.fragment.keys().is_empty(),
            has_joined_alias: false,
        }
    }
}

/// The edges that no one part holds: each function's dispatch edges, its references through
/// [channels](super::channels), and the calls of external functions.
#[derive(Clone, Default)]
pub(super) struct JoinedEdges {
    /// The edges out of function `n` lie between `bounds[n]` and `bounds[n + 1]`.
    pub bounds: Vec<u32>,
    pub edges: Vec<PackedEdge>,
    pub sites: Vec<CallSite>,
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
