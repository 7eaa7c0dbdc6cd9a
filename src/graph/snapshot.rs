//! A graph as raw arrays, which is the quickest way to store one. Only the build that wrote a
//! snapshot may read it.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use bytemuck::{Pod, Zeroable};
use petgraph::graph::DiGraph;

use super::function::FunctionRecord;
use super::model::{FileRecord, SiteRange};
use super::texts::Texts;
use super::{CallSite, Confidence, EdgeKind, FileId, Graph, Location, Reason, Report, TextId};

/// A snapshot that has been read, but not yet believed.
pub struct Snapshot {
    header: Vec<u8>,
    text: Vec<u8>,
    text_bounds: Vec<u32>,
    files: Vec<FileRecord>,
    functions: Vec<FunctionRecord>,
    /// Caller, callee, and the end of the edge's sites.
    edges: Vec<[u32; 3]>,
    sites: Vec<SiteRecord>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SiteRecord {
    file: FileId,
    line: u32,
    note: TextId,
    byte_column: u16,
    kind_and_confidence: u8,
    reason: u8,
}

impl Graph {
    pub fn write_snapshot(&self, output: &mut impl Write) -> io::Result<()> {
        let header = postcard::to_stdvec(&(&self.root, &self.report)).map_err(io::Error::other)?;
        write_slice(output, &header)?;
        write_slice(output, self.texts.joined.as_bytes())?;
        write_slice(output, &self.texts.bounds)?;
        write_slice(output, &self.files)?;
        write_each(output, self.calls.raw_nodes(), |node| node.weight)?;
        write_each(output, self.calls.raw_edges(), |edge| {
            [edge.source().index() as u32, edge.target().index() as u32, edge.weight.end]
        })?;
        write_each(output, &self.sites, |site| SiteRecord {
            file: site.location.file,
            line: site.location.line,
            note: site.note,
            byte_column: site.byte_column,
            kind_and_confidence: (site.kind as u8) << 4 | site.confidence as u8,
            reason: site.reason as u8,
        })
    }

    /// Reads `length` bytes. They may be anything, so this only copies them.
    pub fn read_snapshot(input: &mut impl Read, length: u64) -> io::Result<Snapshot> {
        Ok(Snapshot {
            header: read_array(input, length)?,
            text: read_array(input, length)?,
            text_bounds: read_array(input, length)?,
            files: read_array(input, length)?,
            functions: read_array(input, length)?,
            edges: read_array(input, length)?,
            sites: read_array(input, length)?,
        })
    }
}

impl Snapshot {
    /// To be called only once the bytes are known to be those that were written.
    pub fn into_graph(self) -> Option<Graph> {
        let (root, report): (PathBuf, Report) = postcard::from_bytes(&self.header).ok()?;
        let link = || {
            let mut calls = DiGraph::with_capacity(self.functions.len(), self.edges.len());
            self.functions.iter().for_each(|&function| _ = calls.add_node(function));
            let mut start = 0;
            for &[caller, callee, end] in &self.edges {
                calls.add_edge(caller.into(), callee.into(), SiteRange { start, end });
                start = end;
            }
            calls
        };
        let unpack = || {
            let sites = self.sites.into_iter().map(|site| CallSite {
                location: Location { file: site.file, line: site.line },
                byte_column: site.byte_column,
                kind: EdgeKind::ALL[usize::from(site.kind_and_confidence >> 4)],
                confidence: Confidence::ALL[usize::from(site.kind_and_confidence & 0xf)],
                reason: Reason::ALL[usize::from(site.reason)],
                note: site.note,
            });
            (sites.collect(), String::from_utf8(self.text))
        };
        let (calls, (sites, joined)) = rayon::join(link, unpack);
        let texts = Texts { joined: joined.ok()?, bounds: self.text_bounds };
        Some(Graph { root, texts, files: self.files, calls, sites, report, ..Graph::default() })
    }
}

fn write_slice<T: Pod>(output: &mut impl Write, items: &[T]) -> io::Result<()> {
    output.write_all(&(items.len() as u64).to_le_bytes())?;
    output.write_all(bytemuck::cast_slice(items))
}

fn write_each<T, R: Pod>(
    output: &mut impl Write,
    items: &[T],
    record: impl Fn(&T) -> R,
) -> io::Result<()> {
    output.write_all(&(items.len() as u64).to_le_bytes())?;
    items.chunks(1 << 15).try_for_each(|chunk| {
        output.write_all(bytemuck::cast_slice(&Vec::from_iter(chunk.iter().map(&record))))
    })
}

fn read_array<T: Pod>(input: &mut impl Read, most_bytes: u64) -> io::Result<Vec<T>> {
    let mut count = [0; 8];
    input.read_exact(&mut count)?;
    let count = u64::from_le_bytes(count);
    if count > most_bytes / size_of::<T>() as u64 {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut items = bytemuck::zeroed_vec(count as usize);
    input.read_exact(bytemuck::cast_slice_mut(&mut items))?;
    Ok(items)
}
