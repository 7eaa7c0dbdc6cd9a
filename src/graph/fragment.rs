//! One file's share of the graph. It names other files' functions by key and not by id, so it holds
//! while they change.
//!
//! A fragment is one block of plain arrays, which is stored and read back as it is. Only the build
//! that made one may read it.

use bytemuck::{Pod, Zeroable};

use super::function::FunctionRecord;
use super::model::FileRecord;
use super::{
    Builder, CallSite, Confidence, EdgeKind, FileId, FunctionId, Location, NewFunction, Reason,
    Report, Standing, TextId,
};

pub struct Fragment {
    /// The length in bytes of each of the [`Arrays`], then each in turn, padded to a whole word.
    words: Box<[u64]>,
}

/// Function ids count through `functions`, and with [`IMPORTED`] set, through `imports`.
pub(super) struct Arrays<'f> {
    pub text: &'f [u8],
    /// Where each text ends, from the first that is not empty.
    pub text_ends: &'f [u32],
    pub files: &'f [FileRecord],
    /// Its own, then the shared ones.
    pub functions: &'f [FunctionRecord],
    /// For each of its own functions. A graph file has none, since nothing leads into it.
    pub keys: &'f [u64],
    pub namesake_keys: &'f [u64],
    pub standings: &'f [u8],
    pub shared_keys: &'f [u64],
    pub imports: &'f [u64],
    /// For each of its own functions, where its edges end.
    pub edge_ends: &'f [u32],
    pub edges: &'f [PackedEdge],
    /// By edge. All are in its first file.
    pub sites: &'f [PackedSite],
    pub dispatches: &'f [Dispatch],
    pub hooks: &'f [FunctionId],
    report: &'f [u8],
}

const ARRAY_COUNT: usize = 15;

pub(super) const IMPORTED: u32 = 1 << 31;

impl Fragment {
    /// `words` must be those of a fragment.
    pub fn from_words(words: Box<[u64]>) -> Fragment {
        Fragment { words }
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub(super) fn arrays(&self) -> Arrays<'_> {
        let (lengths, rest) = self.words.split_at(ARRAY_COUNT.div_ceil(2));
        let mut reader = Reader { lengths: bytemuck::cast_slice(lengths).iter(), rest };
        Arrays {
            text: reader.next(),
            text_ends: reader.next(),
            files: reader.next(),
            functions: reader.next(),
            keys: reader.next(),
            namesake_keys: reader.next(),
            standings: reader.next(),
            shared_keys: reader.next(),
            imports: reader.next(),
            edge_ends: reader.next(),
            edges: reader.next(),
            sites: reader.next(),
            dispatches: reader.next(),
            hooks: reader.next(),
            report: reader.next(),
        }
    }
}

struct Reader<'f> {
    lengths: std::slice::Iter<'f, u32>,
    rest: &'f [u64],
}

impl<'f> Reader<'f> {
    fn next<T: Pod>(&mut self) -> &'f [T] {
        let length = *self.lengths.next().expect("each array has a length") as usize;
        let (words, rest) = self.rest.split_at(length.div_ceil(8));
        self.rest = rest;
        bytemuck::cast_slice(&bytemuck::cast_slice::<u64, u8>(words)[..length])
    }
}

impl Arrays<'_> {
    pub fn own_functions(&self) -> &[FunctionRecord] {
        &self.functions[..self.edge_ends.len()]
    }

    pub fn report(&self) -> Report {
        postcard::from_bytes(self.report).unwrap_or_default()
    }

    fn to_fragment(&self) -> Fragment {
        use bytemuck::cast_slice as bytes;
        let arrays: [&[u8]; ARRAY_COUNT] = [
            self.text,
            bytes(self.text_ends),
            bytes(self.files),
            bytes(self.functions),
            bytes(self.keys),
            bytes(self.namesake_keys),
            self.standings,
            bytes(self.shared_keys),
            bytes(self.imports),
            bytes(self.edge_ends),
            bytes(self.edges),
            bytes(self.sites),
            bytes(self.dispatches),
            bytes(self.hooks),
            self.report,
        ];
        let lengths = arrays.map(|it| u32::try_from(it.len()).expect("a file gives under 4 GB"));
        let parts = || std::iter::once(bytes::<u32, u8>(&lengths)).chain(arrays);
        let mut words = bytemuck::zeroed_slice_box(parts().map(|it| it.len().div_ceil(8)).sum());
        let mut start = 0;
        for part in parts() {
            bytemuck::cast_slice_mut(&mut words[start..])[..part.len()].copy_from_slice(part);
            start += part.len().div_ceil(8);
        }
        Fragment { words }
    }
}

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

/// Takes a file's own functions first, and then the rest in any order.
#[derive(Default)]
pub struct FragmentBuilder {
    /// Takes its files, texts and report, and the calls and references from its own functions.
    pub graph: Builder,
    identities: Vec<Identity>,
    shared_keys: Vec<u64>,
    imports: Vec<u64>,
    dispatches: Vec<Dispatch>,
    hooks: Vec<FunctionId>,
}

impl FragmentBuilder {
    /// Its parameters are shown only if it turns out to be overloaded.
    pub fn add_function(&mut self, function: NewFunction<'_>, identity: Identity) -> FunctionId {
        debug_assert!(self.shared_keys.is_empty());
        self.identities.push(identity);
        self.graph.add_function(function)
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

    /// Either end may be in any file. A site that follows from declarations moves to its callee.
    pub fn add_dispatch(&mut self, caller: FunctionId, callee: FunctionId, site: CallSite) {
        self.dispatches.push(Dispatch { caller, callee, site: PackedSite::new(site) });
    }

    pub fn add_hook(&mut self, function: FunctionId) {
        self.hooks.push(function);
    }

    pub fn finish(self) -> Fragment {
        let graph = self.graph.finish();
        let edges = graph.edges.iter().map(|edge| PackedEdge {
            callee: edge.far_end,
            kind_and_end: (graph.sites[edge.start as usize].kind as u32) << END_BITS | edge.end,
        });
        let own_count = graph.functions.len() - self.shared_keys.len();
        let report =
            (graph.report != Report::default()).then(|| postcard::to_stdvec(&graph.report));
        let arrays = Arrays {
            text: graph.texts.joined.as_bytes(),
            text_ends: &graph.texts.bounds[2..],
            files: &graph.files,
            functions: &graph.functions,
            keys: &Vec::from_iter(self.identities.iter().map(|it| it.key)),
            namesake_keys: &Vec::from_iter(self.identities.iter().map(|it| it.namesakes)),
            standings: &Vec::from_iter(self.identities.iter().map(|it| it.standing as u8)),
            shared_keys: &self.shared_keys,
            imports: &self.imports,
            edge_ends: &graph.edge_bounds[1..=own_count],
            edges: &Vec::from_iter(edges),
            sites: &Vec::from_iter(graph.sites.iter().copied().map(PackedSite::new)),
            dispatches: &self.dispatches,
            hooks: &self.hooks,
            report: &report.and_then(Result::ok).unwrap_or_default(),
        };
        arrays.to_fragment()
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PackedEdge {
    pub callee: FunctionId,
    /// Its kind, above where its sites end.
    kind_and_end: u32,
}

const END_BITS: u32 = 30;

impl PackedEdge {
    pub fn kind(self) -> EdgeKind {
        EdgeKind::ALL[(self.kind_and_end >> END_BITS) as usize]
    }

    pub fn sites_end(self) -> u32 {
        self.kind_and_end & ((1 << END_BITS) - 1)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Dispatch {
    pub caller: FunctionId,
    pub callee: FunctionId,
    pub site: PackedSite,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PackedSite {
    line: u32,
    note: TextId,
    byte_column: u16,
    kind_and_confidence: u8,
    reason: u8,
}

impl PackedSite {
    fn new(site: CallSite) -> PackedSite {
        PackedSite {
            line: site.location.line,
            note: site.note,
            byte_column: site.byte_column,
            kind_and_confidence: (site.kind as u8) << 4 | site.confidence as u8,
            reason: site.reason as u8,
        }
    }

    /// For a fragment whose texts come after `texts_before` others.
    pub fn unpack(self, file: FileId, texts_before: u32) -> CallSite {
        CallSite {
            location: Location { file, line: self.line },
            byte_column: self.byte_column,
            kind: EdgeKind::ALL[usize::from(self.kind_and_confidence >> 4)],
            confidence: Confidence::ALL[usize::from(self.kind_and_confidence & 0xf)],
            reason: Reason::ALL[usize::from(self.reason)],
            note: self.note.after(texts_before),
        }
    }
}
