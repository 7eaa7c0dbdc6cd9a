//! Profiles: pprof, Go's text and preprocessed PGO profiles, and folded stacks.
//!
//! Takes a file and yields a [`Profile`], which gives the [`Top`] table, a graph of its own, or
//! costs on the graph of a source tree.

mod folded;
mod go_text;
mod matching;
mod overlay;
mod pgo;
mod pprof;
mod top;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::{input, symbol};
use crate::graph::cost::CostUnit;
use crate::text;

pub use top::{Top, TopOrder, TopRow};

/// Frames in all stacks together, once inlined ones are spelled out. Large real profiles have a
/// few million.
const MAX_FRAMES: usize = 1 << 26;

/// Weighted call stacks of one sample type.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Where the file lies, which stands in for a source position where the profile has none.
    folder: PathBuf,
    file_name: String,
    sample_type: String,
    unit: CostUnit,
    /// Function names and file paths. The first is empty.
    texts: Vec<String>,
    frames: Vec<Frame>,
    /// Indexes of `frames`: every sample's stack, outermost caller first.
    stacks: Vec<u32>,
    samples: Vec<(Range<usize>, f64)>,
    skipped_lines: Vec<usize>,
}

/// A position in a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Frame {
    /// An index of [`Profile::texts`], as is `file`.
    name: u32,
    file: u32,
    line: Line,
    /// Where the function starts; 0 if not known.
    start_line: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Line {
    #[default]
    Unknown,
    InFile(u32),
    /// Lines after the first of the function.
    InFunction(i32),
}

impl Profile {
    /// Reads a file that must be a profile. `sample_type` picks one of a pprof file's, such as
    /// `inuse_space`, in place of its default.
    pub fn read(path: &Path, sample_type: Option<&str>) -> Result<Profile> {
        input::naming(path, || {
            let (folder, file_name) = input::folder_and_name(path)?;
            Ok(Profile { folder, file_name, ..Profile::parse(&input::read(path)?, sample_type)? })
        })
    }

    /// As [`Profile::read`], but `None` if `path` is a folder or some other kind of file.
    pub fn open(path: &Path, sample_type: Option<&str>) -> Result<Option<Profile>> {
        let is_profile = path.is_file() && input::naming(path, || is_profile(path))?;
        is_profile.then(|| Profile::read(path, sample_type)).transpose()
    }

    /// Reads the unpacked bytes of a profile in any of the formats.
    pub fn parse(bytes: &[u8], sample_type: Option<&str>) -> Result<Profile> {
        ensure!(!bytes.is_empty(), "expected a profile, found an empty file");
        if is_binary(bytes) {
            return pprof::parse(bytes, sample_type);
        }
        let text = input::lines_of_text(bytes)?;
        if go_text::is_go_text(&text) {
            return go_text::parse(&text, sample_type);
        }
        let profile = if pgo::is_pgo(&text) { pgo::parse(&text) } else { folded::parse(&text) }?;
        column(&[&profile.sample_type], sample_type, "")?;
        Ok(profile)
    }

    /// What was measured: `cpu`, `alloc_space`.
    pub fn sample_type(&self) -> &str {
        &self.sample_type
    }

    pub fn unit(&self) -> &CostUnit {
        &self.unit
    }

    /// Something to tell the user about the file: that some of its lines were no stacks.
    pub fn warning(&self) -> Option<String> {
        let (first, count) = (self.skipped_lines.first()?, self.skipped_lines.len());
        let lines = if count == 1 { "line" } else { "lines" };
        let name = text::clean(&self.file_name);
        Some(format!("{name}: skipped {count} {lines} with no stack and count, from line {first}"))
    }

    fn text(&self, index: u32) -> &str {
        &self.texts[index as usize]
    }

    /// Without the file that tells it from its namesakes.
    fn name(&self, frame: &Frame) -> &str {
        let text = self.text(frame.name);
        symbol::split_position(text).map_or(text, |it| it.name)
    }

    fn samples(&self) -> impl Iterator<Item = (&[u32], f64)> {
        self.samples.iter().map(|(stack, amount)| (&self.stacks[stack.clone()], *amount))
    }
}

/// Which of the sample types to read: the one that is `wanted`, or the `default`, or else the last.
fn column(names: &[&str], wanted: Option<&str>, default: &str) -> Result<usize> {
    let name = wanted.unwrap_or(default);
    let only = if names.len() == 1 { "only " } else { "" };
    match names.iter().position(|known| *known == name) {
        Some(column) => Ok(column),
        None if wanted.is_none() => Ok(names.len() - 1),
        None => bail!("no sample type `{name}`; this profile has {only}{}", names.join(", ")),
    }
}

fn is_profile(path: &Path) -> Result<bool> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["pprof", "prof", "pgo", "preprofile", "folded", "collapsed"]
        .iter()
        .any(|it| extension == *it)
    {
        return Ok(true);
    }
    let head = input::head(path)?;
    if head.starts_with(input::GZIP_MAGIC) {
        return Ok(true);
    }
    if is_binary(&head) {
        return Ok(pprof::is_pprof(&head));
    }
    let head = text::decode(&head);
    Ok(pgo::is_pgo(&head) || go_text::is_go_text(&head) || folded::is_folded(&head))
}

/// Protobuf cannot do without the bytes 0 to 8, which text never has.
fn is_binary(bytes: &[u8]) -> bool {
    text::decode(&bytes[..bytes.len().min(256)]).contains(|character| character < '\t')
}

/// Gathers a [`Profile`], storing each text and frame once.
struct Recorder {
    profile: Profile,
    texts: FxHashMap<String, u32>,
    frames: FxHashMap<Frame, u32>,
}

impl Recorder {
    fn new(sample_type: &str, unit: &str) -> Recorder {
        let (sample_type, unit) = (sample_type.to_owned(), CostUnit::new(unit));
        let profile = Profile { sample_type, unit, ..Profile::default() };
        let mut recorder =
            Recorder { profile, texts: FxHashMap::default(), frames: FxHashMap::default() };
        recorder.text("");
        recorder
    }

    /// Stores a path or a name, which it demangles.
    fn text(&mut self, text: &str) -> u32 {
        if let Some(&index) = self.texts.get(text) {
            return index;
        }
        let readable = symbol::demangle(text).into_owned();
        let texts = &mut self.profile.texts;
        let index = *self.texts.entry(readable).or_insert_with_key(|readable| {
            texts.push(readable.clone());
            texts.len() as u32 - 1
        });
        self.texts.insert(text.to_owned(), index);
        index
    }

    fn frame(&mut self, frame: Frame) -> u32 {
        *self.frames.entry(frame).or_insert_with(|| {
            self.profile.frames.push(frame);
            self.profile.frames.len() as u32 - 1
        })
    }

    fn named_frame(&mut self, name: &str, line: Line) -> u32 {
        let name = self.text(name);
        self.frame(Frame { name, line, ..Frame::default() })
    }

    /// Adds frames to the stack of the sample that is being recorded.
    fn push(&mut self, frames: &[u32]) -> Result<()> {
        let stacks = &mut self.profile.stacks;
        ensure!(stacks.len() + frames.len() <= MAX_FRAMES, "over the limit of {MAX_FRAMES} frames");
        stacks.extend(frames);
        Ok(())
    }

    fn end_sample(&mut self, amount: f64) {
        let Profile { stacks, samples, .. } = &mut self.profile;
        let start = samples.last().map_or(0, |(stack, _)| stack.end);
        if amount == 0.0 {
            stacks.truncate(start);
        } else {
            samples.push((start..stacks.len(), amount));
        }
    }
}
