//! Joins fragments into a graph. It is the same work after one edit as after all, so an updated
//! graph is the one that a fresh index gives.

use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fragment::{Arrays, IMPORTED};
use super::function::FunctionRecord;
use super::model::{EdgeRecord, FileRecord};
use super::namesakes::{self, Namesake};
use super::texts::Texts;
use super::{CallSite, EdgeKind, FileId, Fragment, FunctionId, Graph, Reason, Report, Tags};

impl Graph {
    /// Files and functions come in the order of `fragments`. The shared functions follow, in the
    /// order of their first use. `report` says what the fragments do not.
    pub fn assemble(root: PathBuf, mut report: Report, fragments: &[&Fragment]) -> Graph {
        let parts = Part::all(fragments);
        for part in parts.iter().map(|part| part.arrays.report()) {
            report.skipped.extend(part.skipped);
            report.files_with_syntax_errors += part.files_with_syntax_errors;
        }
        report.skipped.sort();

        let copy = || (texts(&parts), sites(&parts), namesakes::groups(all_namesakes(&parts)));
        let connect = || {
            let ids = Ids::new(&parts);
            let mut functions = functions(&parts, &ids);
            for (part, own) in parts.iter().zip(&ids.by_part) {
                for hook in part.arrays.hooks.iter().filter_map(|&it| own.get(part, it)) {
                    functions[hook.index()].tags |= Tags::HOOK.bits();
                }
            }
            let dispatches = dispatches(&parts, &ids, &functions);
            (edges(&parts, &ids, &dispatches, functions.len()), functions, dispatches)
        };
        let ((texts, mut sites, groups), ((edge_bounds, edges), functions, dispatches)) =
            rayon::join(copy, connect);
        sites.extend(dispatches.iter().map(|dispatch| dispatch.site));

        let files = parts.iter().flat_map(Part::files).collect();
        let mut graph = Graph {
            root,
            texts,
            files,
            functions,
            edge_bounds,
            edges,
            sites,
            report,
            ..Graph::default()
        };
        namesakes::tell_apart(&mut graph, &groups);
        graph
    }
}

/// A fragment, with how much of each kind the fragments before it hold.
struct Part<'f> {
    arrays: Arrays<'f>,
    before: Counts,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    texts: u32,
    files: u32,
    functions: u32,
    sites: u32,
}

impl<'f> Part<'f> {
    fn all(fragments: &[&'f Fragment]) -> Vec<Part<'f>> {
        let mut counts = Counts::default();
        let part = |fragment: &&'f Fragment| {
            let part = Part { arrays: fragment.arrays(), before: counts };
            counts = part.after();
            part
        };
        fragments.iter().map(part).collect()
    }

    fn after(&self) -> Counts {
        Counts {
            texts: self.before.texts + self.arrays.text_ends.len() as u32,
            files: self.before.files + self.arrays.files.len() as u32,
            functions: self.before.functions + self.arrays.own_functions().len() as u32,
            sites: self.before.sites + self.arrays.sites.len() as u32,
        }
    }

    fn files(&self) -> impl Iterator<Item = FileRecord> {
        self.arrays.files.iter().map(|&file| FileRecord {
            path: file.path.after(self.before.texts),
            language: file.language.after(self.before.texts),
            ..file
        })
    }

    fn own_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (self.before.functions..).map(FunctionId)
    }

    fn place(&self, function: &FunctionRecord, id: FunctionId) -> FunctionRecord {
        let texts = self.before.texts;
        FunctionRecord {
            name: function.name.after(texts),
            qualified: function.qualified.after(texts),
            parameters: function.parameters.after(texts),
            alias: function.alias.after(texts),
            condition: function.condition.after(texts),
            details: function.details.after(texts),
            language: function.language.after(texts),
            other_tags: function.other_tags.after(texts),
            file: match function.file {
                FileId::NONE => FileId::NONE,
                FileId(file) => FileId(self.before.files + file),
            },
            next_variant: id,
            preferred_variant: id,
            ..*function
        }
    }
}

fn totals(parts: &[Part<'_>]) -> Counts {
    parts.last().map(Part::after).unwrap_or_default()
}

fn texts(parts: &[Part<'_>]) -> Texts {
    let mut joined = Vec::with_capacity(parts.iter().map(|it| it.arrays.text.len()).sum());
    let mut bounds = Texts::default().bounds;
    bounds.reserve_exact(totals(parts).texts as usize);
    for Arrays { text, text_ends, .. } in parts.iter().map(|part| &part.arrays) {
        joined.extend_from_slice(text);
        let end = u32::try_from(joined.len()).expect("a graph's names fit in 4 GB");
        bounds.extend(text_ends.iter().map(|it| end - text.len() as u32 + it));
    }
    Texts { joined: String::from_utf8(joined).expect("fragments hold text"), bounds }
}

/// Those of the dispatch edges go after these.
fn sites(parts: &[Part<'_>]) -> Vec<CallSite> {
    let dispatches: usize = parts.iter().map(|part| part.arrays.dispatches.len()).sum();
    let mut sites = Vec::with_capacity(totals(parts).sites as usize + dispatches);
    for Part { arrays, before } in parts {
        sites.extend(arrays.sites.iter().map(|it| it.unpack(FileId(before.files), before.texts)));
    }
    sites
}

fn all_namesakes(parts: &[Part<'_>]) -> Vec<Namesake> {
    let mut all = Vec::with_capacity(totals(parts).functions as usize);
    for part in parts {
        let keyed = part.arrays.namesake_keys.iter().zip(part.arrays.standings);
        let namesake = |((&key, &standing), function)| Namesake { key, function, standing };
        all.extend(keyed.zip(part.own_ids()).map(namesake));
    }
    all
}

/// What the ids within each fragment are in the graph.
struct Ids {
    by_part: Vec<PartIds>,
    /// For each shared function, the first part that has it and its place there.
    shared: Vec<(usize, usize)>,
}

struct PartIds {
    shared: Vec<FunctionId>,
    imports: Vec<Option<FunctionId>>,
}

impl Ids {
    fn new(parts: &[Part<'_>]) -> Ids {
        let own_count = totals(parts).functions;
        let mut by_key = FxHashMap::with_capacity_and_hasher(own_count as usize, FxBuildHasher);
        for part in parts {
            by_key.extend(part.arrays.keys.iter().copied().zip(part.own_ids()));
        }
        let (mut shared_by_key, mut shared) = (FxHashMap::default(), Vec::new());
        let by_part = parts.iter().enumerate().map(|(number, Part { arrays, .. })| {
            let keys = arrays.shared_keys.iter().zip(arrays.own_functions().len()..);
            let ids = keys.map(|(&key, place)| {
                *shared_by_key.entry(key).or_insert_with(|| {
                    shared.push((number, place));
                    FunctionId(own_count + shared.len() as u32 - 1)
                })
            });
            PartIds { shared: ids.collect(), imports: Vec::new() }
        });
        let mut by_part: Vec<PartIds> = by_part.collect();
        by_part.par_iter_mut().zip(parts).for_each(|(ids, part)| {
            ids.imports = part.arrays.imports.iter().map(|key| by_key.get(key).copied()).collect();
        });
        Ids { by_part, shared }
    }
}

impl PartIds {
    fn get(&self, part: &Part<'_>, FunctionId(local): FunctionId) -> Option<FunctionId> {
        if local & IMPORTED != 0 {
            return self.imports[(local & !IMPORTED) as usize];
        }
        Some(match (local as usize).checked_sub(part.arrays.edge_ends.len()) {
            Some(place) => self.shared[place],
            None => FunctionId(part.before.functions + local),
        })
    }
}

fn functions(parts: &[Part<'_>], ids: &Ids) -> Vec<FunctionRecord> {
    let mut functions = Vec::with_capacity(totals(parts).functions as usize + ids.shared.len());
    for part in parts {
        let own = part.arrays.own_functions().iter().zip(part.own_ids());
        functions.extend(own.map(|(function, id)| part.place(function, id)));
    }
    for &(number, place) in &ids.shared {
        let (part, id) = (&parts[number], FunctionId(functions.len() as u32));
        functions.push(part.place(&part.arrays.functions[place], id));
    }
    functions
}

#[derive(Clone, Copy)]
struct Dispatch {
    caller: FunctionId,
    callee: FunctionId,
    site: CallSite,
}

/// By caller, callee and position.
fn dispatches(parts: &[Part<'_>], ids: &Ids, functions: &[FunctionRecord]) -> Vec<Dispatch> {
    let mut all = Vec::new();
    for (part, ids) in parts.iter().zip(&ids.by_part) {
        all.extend(part.arrays.dispatches.iter().filter_map(|dispatch| {
            let (caller, callee) =
                (ids.get(part, dispatch.caller)?, ids.get(part, dispatch.callee)?);
            let mut site = dispatch.site.unpack(FileId(part.before.files), part.before.texts);
            if site.reason.follows_from_declarations() {
                site.location = functions[callee.index()].location()?;
            }
            Some(Dispatch { caller, callee, site })
        }));
    }
    all.par_sort_by_key(|it| (it.caller, it.callee, it.site.order()));
    // Each class that inherits an implementation finds it again.
    all.dedup_by(|a, b| {
        (a.caller, a.callee) == (b.caller, b.callee)
            && [a.site.reason, b.site.reason] == [Reason::Implements; 2]
    });
    all
}

/// Each function's edges, and where they start and end.
fn edges(
    parts: &[Part<'_>],
    ids: &Ids,
    dispatches: &[Dispatch],
    function_count: usize,
) -> (Vec<u32>, Vec<EdgeRecord>) {
    let written: usize = parts.iter().map(|part| part.arrays.edges.len()).sum();
    let mut table = EdgeTable {
        bounds: Vec::with_capacity(function_count + 1),
        edges: Vec::with_capacity(written + dispatches.len()),
        pending: Vec::new(),
        dispatches,
        next_dispatch_site: totals(parts).sites,
    };
    table.bounds.push(0);
    for (part, ids) in parts.iter().zip(&ids.by_part) {
        let (mut first_edge, mut start) = (0, part.before.sites);
        for &edge_end in part.arrays.edge_ends {
            for edge in &part.arrays.edges[first_edge..edge_end as usize] {
                let end = part.before.sites + edge.sites_end();
                if let Some(far_end) = ids.get(part, edge.callee) {
                    table.pending.push((edge.kind(), EdgeRecord { far_end, start, end }));
                }
                start = end;
            }
            first_edge = edge_end as usize;
            table.end_function();
        }
    }
    ids.shared.iter().for_each(|_| table.end_function());
    (table.bounds, table.edges)
}

struct EdgeTable<'d> {
    bounds: Vec<u32>,
    edges: Vec<EdgeRecord>,
    /// The edges of the function in hand.
    pending: Vec<(EdgeKind, EdgeRecord)>,
    /// Those of the function in hand and the ones after it.
    dispatches: &'d [Dispatch],
    next_dispatch_site: u32,
}

impl EdgeTable<'_> {
    fn end_function(&mut self) {
        let caller = FunctionId(self.bounds.len() as u32 - 1);
        let count = self.dispatches.iter().take_while(|it| it.caller == caller).count();
        let (own, rest) = self.dispatches.split_at(count);
        for sites in own.chunk_by(|a, b| a.callee == b.callee) {
            let (far_end, start) = (sites[0].callee, self.next_dispatch_site);
            self.next_dispatch_site += sites.len() as u32;
            let edge = EdgeRecord { far_end, start, end: self.next_dispatch_site };
            self.pending.push((EdgeKind::Dispatch, edge));
        }
        self.dispatches = rest;
        self.pending.sort_unstable_by_key(|(kind, edge)| (edge.far_end, *kind));
        self.edges.extend(self.pending.drain(..).map(|(_, edge)| edge));
        self.bounds.push(self.edges.len() as u32);
    }
}
