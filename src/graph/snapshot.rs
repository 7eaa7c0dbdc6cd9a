//! A graph as raw arrays, which is the quickest way to store one. Only the build that wrote a
//! snapshot may read it.

use std::io::{self, Read, Write};

use bytemuck::{Pod, Zeroable};

use super::builder::with_room;
use super::function::FunctionRecord;
use super::model::SiteRange;
use super::texts::Texts;
use super::{CallSite, Confidence, EdgeKind, FileId, Graph, Location, Reason, TextId};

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

    /// Reads `length` bytes. Any bytes are safe to read, but the graph is safe to use only once they
    /// are known to be those that were written.
    pub fn read_snapshot(input: &mut impl Read, length: u64) -> Option<Graph> {
        let mut reader = Reader { input, length };
        let (root, report) = postcard::from_bytes(&reader.array::<u8>()?).ok()?;
        let texts =
            Texts { joined: String::from_utf8(reader.array()?).ok()?, bounds: reader.array()? };
        let mut graph = Graph { root, report, texts, files: reader.array()?, ..Graph::default() };

        let count = reader.count::<FunctionRecord>()?;
        graph.calls.reserve_exact_nodes(count);
        reader.each(count, |function| graph.calls.try_add_node(function).ok().map(drop))?;

        let (count, mut start) = (reader.count::<[u32; 3]>()?, 0);
        graph.calls.reserve_exact_edges(with_room(count));
        reader.each(count, |[caller, callee, end]: [u32; 3]| {
            let sites = SiteRange { start: std::mem::replace(&mut start, end), end };
            graph.calls.try_add_edge(caller.into(), callee.into(), sites).ok().map(drop)
        })?;

        let count = reader.count::<SiteRecord>()?;
        graph.sites.reserve_exact(with_room(count));
        reader.each(count, |site: SiteRecord| {
            graph.sites.push(CallSite {
                location: Location { file: site.file, line: site.line },
                byte_column: site.byte_column,
                kind: *EdgeKind::ALL.get(usize::from(site.kind_and_confidence >> 4))?,
                confidence: *Confidence::ALL.get(usize::from(site.kind_and_confidence & 0xf))?,
                reason: *Reason::ALL.get(usize::from(site.reason))?,
                note: site.note,
            });
            Some(())
        })?;
        Some(graph)
    }
}

/// Records are converted this many at a time, so that no second copy of an array is ever held.
const CHUNK: usize = 1 << 13;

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
    items.chunks(CHUNK).try_for_each(|chunk| {
        output.write_all(bytemuck::cast_slice(&Vec::from_iter(chunk.iter().map(&record))))
    })
}

struct Reader<'a, R> {
    input: &'a mut R,
    length: u64,
}

impl<R: Read> Reader<'_, R> {
    fn count<T>(&mut self) -> Option<usize> {
        let mut count = [0; 8];
        self.input.read_exact(&mut count).ok()?;
        let count = u64::from_le_bytes(count);
        (count <= self.length / size_of::<T>() as u64).then_some(count as usize)
    }

    fn array<T: Pod>(&mut self) -> Option<Vec<T>> {
        let mut items = bytemuck::zeroed_vec(self.count::<T>()?);
        self.input.read_exact(bytemuck::cast_slice_mut(&mut items)).ok()?;
        Some(items)
    }

    fn each<T: Pod>(&mut self, count: usize, mut take: impl FnMut(T) -> Option<()>) -> Option<()> {
        let mut buffer: Vec<T> = bytemuck::zeroed_vec(CHUNK);
        (0..count).step_by(CHUNK).try_for_each(|start| {
            let chunk = &mut buffer[..CHUNK.min(count - start)];
            self.input.read_exact(bytemuck::cast_slice_mut(chunk)).ok()?;
            chunk.iter().try_for_each(|&item| take(item))
        })
    }
}
