//! Lays out what a [`Builder`] has gathered as a [`Fragment`], with its ties to other fragments.

use super::builder::Call;
use super::channels::{Record, StoredRecord};
use super::fragment::{Arrays, Dispatch, PackedEdge, PackedSite, prefix_sum};
use super::symbols::{Inheritance, NewSymbol, SymbolRecord};
use super::{
    Builder, CallSite, EdgeKind, FileId, Fragment, FunctionId, NewFunction, Report, Standing,
    letters, report::Problems,
};

/// What other fragments know a function by, and what tells it from its namesakes.
#[derive(Clone, Copy)]
pub struct Identity {
    /// Unique in the graph.
    pub key: u64,
    /// Equal for the overloads and variants of one name.
    pub namesakes: u64,
    /// How it stands for the target platform.
    pub standing: Standing,
}

/// Takes a file's own functions first, then the latent ones, and then the rest in any order.
#[derive(Default)]
pub struct FragmentBuilder {
    /// Takes its files, texts, report and sites. A call or reference is from one of its own or
    /// shared functions, while either end of a dispatch may be in any file.
    pub graph: Builder,
    identities: Vec<Identity>,
    latent_keys: Vec<u64>,
    shared_keys: Vec<u64>,
    imports: Vec<u64>,
    implied: Vec<Call>,
    hooks: Vec<FunctionId>,
    records: Vec<StoredRecord>,
    symbols: Vec<SymbolRecord>,
    inheritances: Vec<Inheritance>,
}

/// Marks the id of an import, until it is known how many functions come before the imports.
const IMPORTED: u32 = 1 << 31;

impl FragmentBuilder {
    /// Its parameters are shown only if it turns out to be overloaded.
    pub fn add_function(&mut self, function: NewFunction<'_>, identity: Identity) -> FunctionId {
        debug_assert!(self.latent_keys.is_empty() && self.shared_keys.is_empty());
        self.identities.push(identity);
        self.graph.add_function(function)
    }

    /// A slot that the graph has only if it is called, or functions flow through it. Even its own
    /// fragment reaches it by [`Self::import`].
    pub fn add_latent(&mut self, function: NewFunction<'_>, key: u64) {
        debug_assert!(self.shared_keys.is_empty());
        self.latent_keys.push(key);
        self.graph.add_function(function);
    }

    /// A function that no file declares. The graph has one for all the fragments that add `key`.
    pub fn add_shared(&mut self, function: NewFunction<'_>, key: u64) -> FunctionId {
        self.shared_keys.push(key);
        self.graph.add_function(function)
    }

    /// Another file's function. If no file has `key`, the edges that it is an end of are left out.
    pub fn import(&mut self, key: u64) -> FunctionId {
        self.imports.push(key);
        FunctionId(IMPORTED | (self.imports.len() as u32 - 1))
    }

    /// A dispatch that follows from declarations. It stands at the callee, wherever that moves.
    pub fn add_implied_dispatch(
        &mut self,
        caller: FunctionId,
        callee: FunctionId,
        mut site: CallSite,
    ) {
        site.location.file = FileId::NONE;
        self.implied.push((caller, callee, site));
    }

    pub fn add_symbol(&mut self, new: NewSymbol<'_>) {
        let qualified = self.graph.texts.push(new.qualified);
        self.symbols.push(SymbolRecord {
            key: new.key,
            letters: letters(new.qualified),
            name: if new.name == new.qualified {
                qualified
            } else {
                self.graph.texts.push(new.name)
            },
            qualified,
            line: new.line,
            end_line: new.end_line,
            package_length: new.package.len() as u32,
            tags: new.tags.bits(),
            kind: new.kind as u8,
            standing: new.standing as u8,
        });
    }

    pub fn add_inheritance(&mut self, inheritance: Inheritance) {
        self.inheritances.push(inheritance);
    }

    pub fn add_hook(&mut self, function: FunctionId) {
        self.hooks.push(function);
    }

    pub fn add_record(&mut self, record: Record<FunctionId>) {
        let Record { function, line, byte_column, timing, fact } = record;
        let note = self.graph.text(&fact.note());
        let function = function.map(|it| it.0);
        self.records.push((Record { function, line, byte_column, timing, fact }, note.0));
    }

    pub fn finish(mut self) -> Fragment {
        let Builder {
            texts,
            files,
            functions,
            name_hashes,
            tags,
            mut calls,
            supertypes,
            report,
            ..
        } = self.graph;
        let own_count = functions.len() - self.latent_keys.len() - self.shared_keys.len();
        let local = |FunctionId(id)| match id & IMPORTED {
            0 => FunctionId(id),
            _ => FunctionId(functions.len() as u32 + (id & !IMPORTED)),
        };
        let dispatches = calls.extract_if(.., |call| {
            call.2.kind == EdgeKind::Dispatch || call.0.index() >= own_count
        });
        let dispatches = dispatches.chain(self.implied).map(|(caller, callee, site)| Dispatch {
            caller: local(caller),
            callee: local(callee),
            file: site.location.file,
            site: PackedSite::new(site),
            receiver: site.receiver,
        });
        let dispatches = Vec::from_iter(dispatches);

        let ends = |&(caller, callee, site): &Call| (caller, callee, site.kind);
        calls.sort_by_key(|call| (ends(call), call.2.location, call.2.byte_column));
        let mut edge_bounds = vec![0; own_count + 1];
        let mut in_degrees = vec![0; functions.len() + self.imports.len()];
        let (mut edges, mut end) = (Vec::with_capacity(calls.len()), 0);
        for edge in calls.chunk_by(|a, b| ends(a) == ends(b)) {
            let (caller, callee) = (edge[0].0, local(edge[0].1));
            end += edge.len();
            edge_bounds[caller.index() + 1] += 1;
            in_degrees[callee.index()] += 1;
            edges.push(PackedEdge::new(callee, edge.iter().map(|call| call.2), end));
        }
        prefix_sum(&mut edge_bounds);

        let site_files = calls.iter().map(|call| call.2.location.file).filter(|_| files.len() > 1);
        let has_receivers = calls.iter().any(|call| !call.2.receiver.is_empty());
        let site_receivers = calls.iter().map(|call| call.2.receiver).filter(|_| has_receivers);
        let Report { skipped, files_with_syntax_errors, cut_flows, dependencies, .. } = report;
        let problems = Problems { skipped, files_with_syntax_errors, cut_flows, dependencies };
        let problems = (problems != Default::default()).then(|| postcard::to_stdvec(&problems));
        for function in self.records.iter_mut().filter_map(|it| it.0.function.as_mut()) {
            *function = local(FunctionId(*function)).0;
        }
        let records = (!self.records.is_empty()).then(|| postcard::to_stdvec(&self.records));
        Fragment::new(&Arrays {
            keys: &Vec::from_iter(self.identities.iter().map(|it| it.key)),
            namesake_keys: &Vec::from_iter(self.identities.iter().map(|it| it.namesakes)),
            latent_keys: &self.latent_keys,
            shared_keys: &self.shared_keys,
            imports: &self.imports,
            symbols: &self.symbols,
            inheritances: &self.inheritances,
            name_hashes: &name_hashes,
            files: &files,
            functions: &functions,
            edge_bounds: &edge_bounds,
            edges: &edges,
            sites: &Vec::from_iter(calls.iter().map(|call| PackedSite::new(call.2))),
            site_files: &Vec::from_iter(site_files),
            site_receivers: &Vec::from_iter(site_receivers),
            supertypes: &supertypes,
            in_degrees: &in_degrees,
            dispatches: &dispatches,
            hooks: &Vec::from_iter(self.hooks.into_iter().map(local)),
            text_bounds: &texts.bounds,
            tags: &tags,
            text: texts.joined.as_bytes(),
            standings: &Vec::from_iter(self.identities.iter().map(|it| it.standing as u8)),
            encoded_problems: &problems.and_then(Result::ok).unwrap_or_default(),
            encoded_records: &records.and_then(Result::ok).unwrap_or_default(),
        })
    }
}

impl From<Builder> for FragmentBuilder {
    fn from(graph: Builder) -> FragmentBuilder {
        FragmentBuilder { graph, ..FragmentBuilder::default() }
    }
}
