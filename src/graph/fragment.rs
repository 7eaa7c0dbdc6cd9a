//! One file's share of the graph. It names other files' functions by key and not by id, so it holds
//! while they change.
//!
//! A fragment is one block of plain arrays. The cache stores it as it is, and a graph reads it in
//! place. Only the build that made one may read it.

use bytemuck::{Pod, Zeroable};
use bytes::Bytes;

use super::channels::StoredRecord;
use super::symbols::{Inheritance, SymbolRecord};
use super::{
    CallSite, Confidence, EdgeKind, FileId, FunctionId, Location, NameHashes, Reason, TextId,
    Timing, report::Problems,
};

/// Cheap to clone.
#[derive(Clone)]
pub struct Fragment {
    /// Where each array starts, and where the last ends. The bytes start with these too.
    bounds: [u32; ARRAY_COUNT + 1],
    bytes: Bytes,
}

/// Declares the arrays, each with a method that reads it. They are listed from the most strictly
/// aligned, so that none needs padding.
macro_rules! arrays {
    ($($(#[$doc:meta])* $name:ident: $element:ty,)*) => {
        pub(super) struct Arrays<'a> { $(pub $name: &'a [$element],)* }

        #[allow(non_camel_case_types)]
        enum Array { $($name,)* }

        const ARRAY_COUNT: usize = [$(Array::$name),*].len();

        impl Arrays<'_> {
            fn as_bytes(&self) -> [&[u8]; ARRAY_COUNT] {
                [$(bytemuck::cast_slice(self.$name)),*]
            }
        }

        impl Fragment {
            $($(#[$doc])* pub(super) fn $name(&self) -> &[$element] {
                let (start, end) = (self.bounds[Array::$name as usize], self.bounds[Array::$name as usize + 1]);
                bytemuck::cast_slice(&self.bytes[start as usize..end as usize])
            })*
        }
    };
}

// Within a fragment, function ids count through its own functions, the latent ones, the shared ones and
// the imports.
arrays! {
    /// For each of its own functions. A graph file has none, since nothing leads into it.
    keys: u64,
    namesake_keys: u64,
    latent_keys: u64,
    shared_keys: u64,
    imports: u64,
    symbols: SymbolRecord,
    inheritances: Inheritance,
    /// By function, as are `functions` and `tags`.
    name_hashes: NameHashes,
    files: FileRecord,
    /// Its own, the latent ones, then the shared ones.
    functions: FunctionRecord,
    /// The edges out of its own function `n` lie between `edge_bounds[n]` and `edge_bounds[n + 1]`.
    edge_bounds: u32,
    /// Its calls and references.
    edges: PackedEdge,
    /// By edge.
    sites: PackedSite,
    /// The file of each site. Empty if all are in the first.
    site_files: FileId,
    /// The receiver of each site. Empty if none has one.
    site_receivers: TextId,
    /// Each is a type and one of its supertypes.
    supertypes: [TextId; 2],
    /// For each function id, how many of the edges lead to it.
    in_degrees: u32,
    /// With the calls of shared functions, which have no edges of their own here.
    dispatches: Dispatch,
    hooks: FunctionId,
    /// Text `n` lies between `text_bounds[n]` and `text_bounds[n + 1]`.
    text_bounds: u32,
    /// Apart from the records, since assembly reads these and none of the rest.
    tags: u16,
    /// UTF-8.
    text: u8,
    standings: u8,
    encoded_problems: u8,
    encoded_records: u8,
}

const HEADER_BYTES: usize = size_of::<[u32; ARRAY_COUNT + 1]>();

impl Fragment {
    /// A fragment's bytes must start at a multiple of this.
    pub const ALIGNMENT: usize = align_of::<u64>();

    /// `bytes` must be those of a fragment.
    pub fn from_bytes(bytes: Bytes) -> Fragment {
        let bounds = bytemuck::pod_read_unaligned(&bytes[..HEADER_BYTES]);
        let fragment = Fragment { bounds, bytes };
        assert!(str::from_utf8(fragment.text()).is_ok(), "a fragment's text is UTF-8");
        fragment
    }

    /// Its bytes as words, which are aligned.
    pub fn from_words(words: Vec<u64>) -> Fragment {
        struct Words(Vec<u64>);
        impl AsRef<[u8]> for Words {
            fn as_ref(&self) -> &[u8] {
                bytemuck::cast_slice(&self.0)
            }
        }
        Fragment::from_bytes(Bytes::from_owner(Words(words)))
    }

    pub(super) fn new(arrays: &Arrays<'_>) -> Fragment {
        let mut bounds =
            [HEADER_BYTES.next_multiple_of(Fragment::ALIGNMENT) as u32; ARRAY_COUNT + 1];
        for (index, array) in arrays.as_bytes().iter().enumerate() {
            let end = bounds[index] as usize + array.len();
            bounds[index + 1] = u32::try_from(end).expect("a fragment is under 4 GB");
        }
        let mut words = vec![0u64; (bounds[ARRAY_COUNT] as usize).div_ceil(Fragment::ALIGNMENT)];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
        bytes[..HEADER_BYTES].copy_from_slice(bytemuck::bytes_of(&bounds));
        for (start, array) in bounds.iter().zip(arrays.as_bytes()) {
            bytes[*start as usize..][..array.len()].copy_from_slice(array);
        }
        Fragment::from_words(words)
    }

    /// A whole number of words.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn own_count(&self) -> usize {
        self.edge_bounds().len() - 1
    }

    pub(super) fn text_of(&self, TextId(index): TextId) -> &str {
        if index == 0 {
            return "";
        }
        let bounds = &self.text_bounds()[index as usize..];
        // SAFETY: `from_bytes` has checked it. Checking at each use took a sixth of a search.
        let text = unsafe { str::from_utf8_unchecked(self.text()) };
        &text[bounds[0] as usize..bounds[1] as usize]
    }

    pub(super) fn records(&self) -> Vec<StoredRecord> {
        postcard::from_bytes(self.encoded_records()).unwrap_or_default()
    }

    pub(super) fn problems(&self) -> Problems {
        postcard::from_bytes(self.encoded_problems()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FileRecord {
    pub path: TextId,
    pub language: TextId,
    pub line_count: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FunctionRecord {
    pub name: TextId,
    pub qualified: TextId,
    pub package_length: u32,
    pub parameters: TextId,
    pub alias: TextId,
    pub condition: TextId,
    pub details: TextId,
    pub language: TextId,
    pub file: FileId,
    pub line: u32,
    pub end_line: u32,
    /// One a line.
    pub other_tags: TextId,
    /// For an external function, the file that its lines are in, and the package that has it.
    pub definition: TextId,
    pub dependency: TextId,
}

/// Turns the lengths of runs into the places where they end.
pub(super) fn prefix_sum(counts: &mut [u32]) {
    (1..counts.len()).for_each(|index| counts[index] += counts[index - 1]);
}

/// An edge as one of its ends holds it. Its sites start where those of the edge before it end.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PackedEdge {
    pub far_end: FunctionId,
    /// Its kind and its surest confidence, two bits each, above where its sites end.
    bits: u32,
}

const END_BITS: u32 = 28;

impl PackedEdge {
    pub fn new(
        far_end: FunctionId,
        sites: impl Iterator<Item = CallSite>,
        end: usize,
    ) -> PackedEdge {
        assert!(end < 1 << END_BITS, "a graph has under 268 million sites");
        let traits = sites.map(|site| (site.kind as u32) << 2 | site.confidence as u32).min();
        PackedEdge { far_end, bits: traits.expect("an edge has a site") << END_BITS | end as u32 }
    }

    pub fn with_far_end(self, far_end: FunctionId) -> PackedEdge {
        PackedEdge { far_end, ..self }
    }

    pub fn kind(self) -> EdgeKind {
        EdgeKind::ALL[(self.bits >> (END_BITS + 2)) as usize]
    }

    pub fn confidence(self) -> Confidence {
        Confidence::ALL[(self.bits >> END_BITS & 0b11) as usize]
    }

    pub fn sites_end(self) -> u32 {
        self.bits & ((1 << END_BITS) - 1)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Dispatch {
    pub caller: FunctionId,
    pub callee: FunctionId,
    /// [`FileId::NONE`] for a site that stands at the callee's declaration, wherever that is.
    pub file: FileId,
    pub site: PackedSite,
    pub receiver: TextId,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PackedSite {
    line: u32,
    note: TextId,
    byte_column: u16,
    /// Its timing, its kind and its confidence, two bits each.
    bits: u8,
    reason: u8,
}

impl PackedSite {
    pub fn new(site: CallSite) -> PackedSite {
        PackedSite {
            line: site.location.line,
            note: site.note,
            byte_column: site.byte_column,
            bits: (site.timing as u8) << 4 | (site.kind as u8) << 2 | site.confidence as u8,
            reason: site.reason as u8,
        }
    }

    /// For a fragment whose texts come after `texts_before` others.
    pub fn unpack(self, file: FileId, receiver: TextId, texts_before: u32) -> CallSite {
        CallSite {
            location: Location { file, line: self.line },
            byte_column: self.byte_column,
            kind: EdgeKind::ALL[usize::from(self.bits >> 2 & 0b11)],
            confidence: Confidence::ALL[usize::from(self.bits & 0b11)],
            timing: Timing::ALL[usize::from(self.bits >> 4)],
            reason: Reason::ALL[usize::from(self.reason)],
            note: self.note.after(texts_before),
            receiver: receiver.after(texts_before),
        }
    }
}
