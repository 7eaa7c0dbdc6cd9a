//! Gathers functions and call sites in any order, and lays them out as a [`Graph`].

use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::function::FunctionRecord;
use super::model::{FileRecord, SiteRange};
use super::{CallSite, FileId, FunctionId, Graph, Location, Report, Tags, TextId};

#[derive(Default)]
pub struct Builder {
    pub(super) graph: Graph,
    shared_texts: FxHashMap<Box<str>, TextId>,
    pub(super) calls: Vec<Call>,
}

/// From a caller to a callee.
type Call = (FunctionId, FunctionId, CallSite);

/// A function to add. [`super::Function`] says what each field means.
#[derive(Clone, Copy, Default)]
pub struct NewFunction<'a> {
    pub name: &'a str,
    pub qualified: &'a str,
    /// Ignored unless `qualified` starts with it.
    pub package: &'a str,
    pub parameters: &'a str,
    pub alias: &'a str,
    pub condition: &'a str,
    pub details: &'a str,
    pub language: &'a str,
    pub location: Option<Location>,
    pub end_line: u32,
    pub tags: Tags,
    /// More tags by name, be they among [`Tags`] or not.
    pub named_tags: &'a [&'a str],
}

impl Builder {
    pub fn new(root: PathBuf) -> Builder {
        Builder { graph: Graph { root, ..Graph::default() }, ..Builder::default() }
    }

    /// Makes room at once, which spares a large graph the copies that growing would take.
    pub fn reserve(&mut self, functions: usize, calls: usize) {
        self.graph.calls.reserve_nodes(functions);
        self.calls.reserve_exact(calls);
    }

    /// Stores a string that is likely to recur, such as a call site's note.
    pub fn text(&mut self, text: &str) -> TextId {
        if text.is_empty() {
            return TextId::default();
        }
        if let Some(&id) = self.shared_texts.get(text) {
            return id;
        }
        let id = self.graph.texts.push(text);
        self.shared_texts.insert(text.into(), id);
        id
    }

    pub fn add_file(&mut self, path: &str, language: &str, line_count: u32) -> FileId {
        let (path, language) = (self.graph.texts.push(path), self.text(language));
        self.graph.files.push(FileRecord { path, language, line_count });
        FileId(self.graph.files.len() as u32 - 1)
    }

    /// Functions get their ids in the order in which they are added.
    pub fn add_function(&mut self, new: NewFunction<'_>) -> FunctionId {
        let id = FunctionId(self.graph.function_count() as u32);
        let mut tags = new.tags;
        let mut other_tags = Vec::new();
        for &name in new.named_tags {
            match Tags::named(name) {
                Some(tag) => tags |= tag,
                None => other_tags.push(name),
            }
        }
        let qualified = self.graph.texts.push(new.qualified);
        let package = if new.qualified.starts_with(new.package) { new.package } else { "" };
        let record = FunctionRecord {
            name: if new.name == new.qualified {
                qualified
            } else {
                self.graph.texts.push(new.name)
            },
            qualified,
            package_length: package.len() as u32,
            parameters: self.text(new.parameters),
            alias: self.graph.texts.push(new.alias),
            condition: self.text(new.condition),
            details: self.graph.texts.push(new.details),
            language: self.text(new.language),
            file: new.location.map_or(FileId::NONE, |location| location.file),
            line: new.location.map_or(0, |location| location.line),
            end_line: new.end_line,
            tags: tags.bits(),
            other_tags: self.text(&other_tags.join("\n")),
            next_variant: id,
            preferred_variant: id,
        };
        self.graph.calls.add_node(record);
        id
    }

    pub fn add_tags(&mut self, function: FunctionId, tags: Tags) {
        self.record(function).tags |= tags.bits();
    }

    /// Makes distinct `functions` the variants of one function, the first of them preferred.
    /// None of them may have other variants.
    pub fn set_variants(&mut self, functions: &[FunctionId]) {
        for (position, &function) in functions.iter().enumerate() {
            let record = self.record(function);
            record.next_variant = functions[(position + 1) % functions.len()];
            record.preferred_variant = functions[0];
        }
    }

    pub fn add_call(&mut self, caller: FunctionId, callee: FunctionId, site: CallSite) {
        self.calls.push((caller, callee, site));
    }

    /// For each function, how many of the calls so far lead to it.
    pub fn uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.graph.function_count()];
        self.calls.iter().for_each(|(_, callee, _)| uses[callee.index()] += 1);
        uses
    }

    pub fn report(&mut self) -> &mut Report {
        &mut self.graph.report
    }

    /// The files and functions added so far. It has no edges until [`Builder::finish`].
    pub fn so_far(&self) -> &Graph {
        &self.graph
    }

    pub fn finish(self) -> Graph {
        let Builder { mut graph, calls, .. } = self;
        let order = order_of_edges(&calls, graph.function_count());
        let call = |index: &u32| calls[*index as usize];
        let ends = |index: &u32| (call(index).0, call(index).1, call(index).2.kind);
        let edges = || order.chunk_by(|a, b| ends(a) == ends(b));
        let add_edges = || {
            graph.calls.reserve_exact_edges(edges().count());
            let mut start = 0;
            for edge in edges() {
                let (caller, callee, _) = call(&edge[0]);
                let end = start + edge.len() as u32;
                graph.calls.add_edge(caller.0.into(), callee.0.into(), SiteRange { start, end });
                start = end;
            }
        };
        rayon::join(add_edges, || graph.sites.extend(order.iter().map(|it| call(it).2)));
        graph.namesakes.take();
        graph.incoming.take();
        graph.report.skipped.sort();
        graph
    }

    pub(super) fn record(&mut self, function: FunctionId) -> &mut FunctionRecord {
        &mut self.graph.calls[petgraph::graph::NodeIndex::from(function.0)]
    }
}

/// A capacity that takes a few more without moving. Memory that is never touched costs nothing.
pub(super) fn with_room(count: usize) -> usize {
    count + count / 64
}

/// The indices of `calls` by caller, callee, kind and position. Dealing them out by caller first
/// leaves only short runs to sort, and moves no call.
fn order_of_edges(calls: &[Call], function_count: usize) -> Vec<u32> {
    let mut ends = vec![0u32; function_count];
    calls.iter().for_each(|(caller, ..)| ends[caller.index()] += 1);
    (1..function_count).for_each(|index| ends[index] += ends[index - 1]);
    let mut order = vec![0; calls.len()];
    for (index, (caller, ..)) in calls.iter().enumerate().rev() {
        ends[caller.index()] -= 1;
        order[ends[caller.index()] as usize] = index as u32;
    }
    order.par_chunk_by_mut(|&a, &b| calls[a as usize].0 == calls[b as usize].0).for_each(|run| {
        run.sort_by_key(|&index| {
            let (_, callee, site) = calls[index as usize];
            (
                callee,
                site.kind,
                site.location,
                site.byte_column,
                site.reason.follows_from_declarations(),
            )
        });
    });
    order
}

/// Reopens a graph so that more can be added. Its files and functions keep their ids.
impl From<Graph> for Builder {
    fn from(mut graph: Graph) -> Builder {
        let mut calls = Vec::with_capacity(with_room(graph.sites.len()));
        for edge in graph.all_edges() {
            calls.extend(edge.sites.iter().map(|&site| (edge.caller, edge.callee, site)));
        }
        graph.calls.clear_edges();
        graph.incoming.take();
        graph.sites.clear();
        Builder { graph, calls, shared_texts: FxHashMap::default() }
    }
}
