//! Joins fragments into a graph. It is the same work after one edit as after all, so an updated
//! graph is the one that a fresh index gives.
//!
//! The fragments are shared and not copied. What is made here is what no one fragment can know: the
//! ids, the dispatch edges, what frameworks connect, and which functions are overloads or variants of each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fragment::{Dispatch, PackedEdge, prefix_sum};
use super::model::{Counts, JoinedEdges, Node, Part};
use super::symbols::SymbolTable;
use super::{
    CallSite, FileId, Fragment, FunctionId, Graph, Reason, Report, Tags, channels, latent,
    namesakes, report::Problems,
};

impl Graph {
    /// Files and functions come in the order of `fragments`. The shared functions follow, in the
    /// order of their first use, and then the latent slots that are needed. `report` says what the fragments do not.
    pub fn assemble(root: PathBuf, report: Report, fragments: Vec<Fragment>) -> Graph {
        Graph::assemble_with_opened(root, report, fragments, None)
    }

    /// `opened` has the calls inside dependencies, by the file of definitions that each is for.
    pub fn assemble_with_opened(
        root: PathBuf,
        report: Report,
        mut fragments: Vec<Fragment>,
        opened: Option<&BTreeMap<String, Fragment>>,
    ) -> Graph {
        let mut graph = Graph { root, report, ..Graph::default() };
        graph.opened = opened.map(|it| it.keys().cloned().collect());
        for fragment in opened.into_iter().flat_map(BTreeMap::values) {
            graph.opened_count += fragment.files().len();
            fragments.push(fragment.clone());
        }
        let totals = graph.add_parts(fragments);
        graph.symbol_tables = SymbolTable::of_parts(&graph.parts);
        let ((mut nodes, namesakes), by_key) = rayon::join(
            || {
                (
                    own_nodes(&graph.parts, totals),
                    namesakes::candidates(&graph.parts, totals.functions),
                )
            },
            || ids_by_key(&graph.parts, totals),
        );
        graph.joined_aliases = add_shared(&mut graph.parts, &mut nodes);
        graph.parts.par_iter_mut().for_each(|Part { fragment, other_ids, .. }| {
            let found = fragment.imports().iter().map(|key| by_key.get(key).copied());
            other_ids.extend(found.map(|id| id.unwrap_or(FunctionId::NONE)));
        });
        latent::admit(&mut graph.parts, &mut nodes);
        graph.nodes = nodes;
        for part in &graph.parts {
            for hook in part.fragment.hooks().iter().filter_map(|&it| part.id(it)) {
                graph.nodes[hook.index()].tags |= Tags::HOOK;
            }
        }
        let through_channels = channels::join(&mut graph);
        (graph.joined, graph.in_degrees) =
            rayon::join(|| graph.join_edges(through_channels), || graph.written_in_degrees());
        graph.count_joined_edges();
        namesakes::tell_apart(&mut graph, &namesakes);
        graph
    }

    fn add_parts(&mut self, fragments: Vec<Fragment>) -> Counts {
        let mut before = Counts::default();
        let mut all_dependencies = BTreeSet::from_iter(self.report.dependencies.drain(..));
        self.parts.reserve_exact(fragments.len());
        for fragment in fragments {
            if !fragment.encoded_problems().is_empty() {
                let Problems { skipped, files_with_syntax_errors, cut_flows, dependencies } =
                    fragment.problems();
                all_dependencies.extend(dependencies);
                self.report.skipped.extend(skipped);
                self.report.cut_flows.extend(cut_flows);
                self.report.files_with_syntax_errors += files_with_syntax_errors;
            }
            self.file_parts.extend(fragment.files().iter().map(|_| self.parts.len() as u32));
            let own_count = fragment.own_count() as u32;
            let after = Counts {
                texts: before.texts + fragment.text_bounds().len() as u32 - 2,
                files: before.files + fragment.files().len() as u32,
                functions: before.functions + own_count,
            };
            self.parts.push(Part { fragment, before, own_count, other_ids: Vec::new() });
            before = after;
        }
        self.report.skipped.sort();
        self.report.dependencies.extend(all_dependencies);
        before
    }

    fn join_edges(
        &self,
        mut through_channels: Vec<(FunctionId, FunctionId, CallSite)>,
    ) -> JoinedEdges {
        let in_part = |part: &Part, dispatch: &Dispatch| {
            let (caller, callee) = (part.id(dispatch.caller)?, part.id(dispatch.callee)?);
            let is_implied = dispatch.file == FileId::NONE;
            let mut site = dispatch.site.unpack(
                part.file(dispatch.file).unwrap_or_default(),
                dispatch.receiver,
                part.before.texts,
            );
            if is_implied {
                site.location = self.function(callee).location()?;
            }
            Some((caller, callee, site, is_implied))
        };
        let all = self.parts.par_iter().flat_map_iter(|part| {
            part.fragment.dispatches().iter().filter_map(move |dispatch| in_part(part, dispatch))
        });
        let mut all: Vec<(FunctionId, FunctionId, CallSite, bool)> = all.collect();
        through_channels.sort_by_key(|&(caller, callee, site)| {
            (caller, callee, site.location, site.byte_column)
        });
        through_channels.dedup();
        // There is one edge for each caller, callee and kind.
        through_channels
            .retain(|&(caller, callee, site)| !self.is_written(caller, callee, site.kind));
        all.extend(
            through_channels
                .into_iter()
                .map(|(caller, callee, site)| (caller, callee, site, false)),
        );
        all.par_sort_by_key(|&(caller, callee, site, is_implied)| {
            (caller, site.kind, callee, site.location, site.byte_column, is_implied)
        });
        // Each class that inherits an implementation finds it again.
        let implementation = |&(caller, callee, site, is_implied): &(_, _, CallSite, bool)| {
            (is_implied && site.reason == Reason::Implements).then_some((caller, callee))
        };
        all.dedup_by(|a, b| implementation(a).is_some() && implementation(a) == implementation(b));

        let mut joined =
            JoinedEdges { bounds: vec![0; self.function_count() + 1], ..JoinedEdges::default() };
        for edge in all.chunk_by(|a, b| (a.0, a.1, a.2.kind) == (b.0, b.1, b.2.kind)) {
            let (caller, callee, ..) = edge[0];
            joined.sites.extend(edge.iter().map(|it| it.2));
            joined.edges.push(PackedEdge::new(
                callee,
                edge.iter().map(|it| it.2),
                joined.sites.len(),
            ));
            joined.bounds[caller.index() + 1] += 1;
        }
        prefix_sum(&mut joined.bounds);
        joined
    }

    /// For each function, how many calls and references lead to it.
    fn written_in_degrees(&self) -> Vec<u32> {
        let mut in_degrees = vec![0; self.function_count()];
        for part in &self.parts {
            for (local, count) in (0..).map(FunctionId).zip(part.fragment.in_degrees()) {
                part.id(local).inspect(|function| in_degrees[function.index()] += count);
            }
        }
        in_degrees
    }
}

fn own_nodes(parts: &[Part], totals: Counts) -> Vec<Node> {
    // A few more in a hundred are shared.
    let mut nodes = Vec::with_capacity(totals.functions as usize * 9 / 8);
    for (number, part) in parts.iter().enumerate() {
        for index in 0..part.fragment.own_count() {
            nodes.push(Node::new(FunctionId(nodes.len() as u32), (number, part), index));
        }
    }
    nodes
}

fn ids_by_key(parts: &[Part], totals: Counts) -> FxHashMap<u64, FunctionId> {
    let is_needed = parts.iter().any(|part| !part.fragment.imports().is_empty());
    let count = if is_needed { totals.functions as usize } else { 0 };
    let mut by_key = FxHashMap::with_capacity_and_hasher(count, FxBuildHasher);
    for part in parts.iter().filter(|_| is_needed) {
        by_key.extend(part.fragment.keys().iter().copied().zip(part.own_ids()));
    }
    by_key
}

/// The first fragment that has a shared function describes it for all. Returns the aliases that any
/// of them gives it.
fn add_shared(parts: &mut [Part], nodes: &mut Vec<Node>) -> FxHashMap<FunctionId, String> {
    let mut aliases: FxHashMap<FunctionId, BTreeSet<String>> = FxHashMap::default();
    let mut by_key: FxHashMap<u64, FunctionId> = FxHashMap::default();
    for (number, part) in parts.iter_mut().enumerate() {
        let Part { fragment, .. } = &*part;
        let mut ids = Vec::with_capacity(fragment.in_degrees().len() - fragment.own_count());
        ids.resize(fragment.latent_keys().len(), FunctionId::NONE);
        for (&key, index) in fragment.shared_keys().iter().zip(fragment.own_count() + ids.len()..) {
            let id = *by_key.entry(key).or_insert_with(|| {
                let id = FunctionId(nodes.len() as u32);
                nodes.push(Node::new(id, (number, part), index));
                id
            });
            ids.push(id);
            for alias in fragment.text_of(fragment.functions()[index].alias).split_terminator(", ")
            {
                nodes[id.index()].has_joined_alias = true;
                aliases.entry(id).or_default().insert(alias.to_owned());
            }
        }
        part.other_ids = ids;
    }
    aliases.into_iter().map(|(id, all)| (id, Vec::from_iter(all).join(", "))).collect()
}
