//! Gathers functions and call sites in any order, and lays them out as a [`Graph`].

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::function::FunctionRecord;
use super::model::{EdgeRecord, FileRecord};
use super::{CallSite, FileId, FunctionId, Graph, Location, Report, Tags, TextId};

#[derive(Default)]
pub struct Builder {
    graph: Graph,
    shared_texts: FxHashMap<Box<str>, TextId>,
    calls: Vec<Call>,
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
        self.graph.functions.push(record);
        id
    }

    /// Makes distinct `functions` the variants of one function, the first of them preferred.
    /// None of them may have other variants.
    pub fn set_variants(&mut self, functions: &[FunctionId]) {
        self.graph.set_variants(functions);
    }

    pub fn add_call(&mut self, caller: FunctionId, callee: FunctionId, site: CallSite) {
        self.calls.push((caller, callee, site));
    }

    pub fn report(&mut self) -> &mut Report {
        &mut self.graph.report
    }

    /// The files and functions added so far. It has no edges until [`Builder::finish`].
    pub fn so_far(&self) -> &Graph {
        &self.graph
    }

    pub fn finish(self) -> Graph {
        let Builder { mut graph, mut calls, .. } = self;
        let ends = |&(caller, callee, site): &Call| (caller, callee, site.kind);
        calls.sort_by_key(|call| (ends(call), call.2.order()));
        graph.edge_bounds = vec![0; graph.function_count() + 1];
        let mut start = 0;
        for edge in calls.chunk_by(|a, b| ends(a) == ends(b)) {
            let ((caller, far_end, _), end) = (edge[0], start + edge.len() as u32);
            graph.edge_bounds[caller.index() + 1] += 1;
            graph.edges.push(EdgeRecord { far_end, start, end });
            start = end;
        }
        let bounds = &mut graph.edge_bounds;
        (1..bounds.len()).for_each(|index| bounds[index] += bounds[index - 1]);
        graph.sites = calls.into_iter().map(|(.., site)| site).collect();
        graph.namesakes.take();
        graph.incoming.take();
        graph.report.skipped.sort();
        graph
    }
}

/// Reopens a graph so that more can be added. Its files and functions keep their ids.
impl From<Graph> for Builder {
    fn from(mut graph: Graph) -> Builder {
        let mut calls = Vec::with_capacity(graph.sites.len());
        for edge in graph.all_edges() {
            calls.extend(edge.sites.iter().map(|&site| (edge.caller, edge.callee, site)));
        }
        (graph.edge_bounds, graph.edges, graph.sites, graph.incoming) = Default::default();
        Builder { graph, calls, shared_texts: FxHashMap::default() }
    }
}
