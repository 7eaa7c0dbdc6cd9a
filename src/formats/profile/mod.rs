//! Profiles, with a module for each format.
//!
//! Takes a file and yields a [`Profile`], which gives the [`Top`] table, a tree of its stacks, a graph
//! of its own, or costs on the graph of a source tree.

mod base;
mod call_table;
mod call_tree;
mod format;
mod matching;
mod overlay;
mod recorder;
mod top;
mod trie;

mod callgrind;
mod cprofile;
mod cpuprofile;
mod folded;
mod go_text;
mod marshal;
mod perf_script;
mod pgo;
mod pprof;
mod speedscope;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::{input, symbol};
use crate::graph::cost::CostUnit;
use crate::text;
use base::Base;
use call_table::CallTable;
use recorder::Recorder;

pub use call_tree::Tally;
pub use top::{BaseCost, Top, TopOrder, TopRow};
pub use trie::{ROOT, Trie};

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
    /// For each name that was given a place to tell it from its namesakes, the name alone.
    plain_names: FxHashMap<u32, u32>,
    frames: Vec<Frame>,
    /// What was measured with each stack. The keys are indexes of `frames`, outermost caller first.
    stacks: Trie<f64>,
    /// Of a format that has no whole stacks. `stacks` then holds flat costs, each on a single frame.
    call_table: Option<CallTable>,
    base: Option<Box<Base>>,
    skipped_lines: Vec<usize>,
}

/// A position in a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Frame {
    /// An index of [`Profile::texts`], as are `file` and `binary`.
    name: u32,
    file: u32,
    /// The program or library, if that is all that tells the function from its namesakes.
    binary: u32,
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
    /// Somewhere in the function that starts at [`Frame::start_line`].
    AfterStart,
}

impl Line {
    /// Every format writes 0 for a line that it does not know.
    fn in_file(line: impl TryInto<u32>) -> Line {
        line.try_into().ok().filter(|&line| line > 0).map_or(Line::Unknown, Line::InFile)
    }
}

impl Profile {
    /// Reads a file that must be a profile. `sample_type` picks one of its measures, such as
    /// `inuse_space`, in place of its default.
    pub fn read(path: &Path, sample_type: Option<&str>) -> Result<Profile> {
        input::naming(path, || {
            let (folder, file_name) = input::folder_and_name(path)?;
            // A recording may be far over the limit for a file.
            perf_script::refuse_recording(&input::head(path)?)?;
            Ok(Profile { folder, file_name, ..Profile::parse(&input::read(path)?, sample_type)? })
        })
    }

    /// As [`Profile::read`], but `None` if `path` is a folder or some other kind of file.
    pub fn open(path: &Path, sample_type: Option<&str>) -> Result<Option<Profile>> {
        let is_profile = path.is_file() && input::naming(path, || format::is_profile(path))?;
        is_profile.then(|| Profile::read(path, sample_type)).transpose()
    }

    /// Reads the unpacked bytes of a profile in any of the formats.
    pub fn parse(bytes: &[u8], sample_type: Option<&str>) -> Result<Profile> {
        let profile = format::parse(bytes, sample_type)?;
        // A format with only one measure has not looked at `sample_type`.
        column(&[&profile.sample_type], sample_type, "")?;
        Ok(profile)
    }

    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// What was measured: `cpu`, `alloc_space`.
    pub fn sample_type(&self) -> &str {
        &self.sample_type
    }

    pub fn unit(&self) -> &CostUnit {
        &self.unit
    }

    /// The sum of all samples.
    pub fn total(&self) -> f64 {
        self.stacks.nodes().map(|stack| self.stacks[stack]).sum()
    }

    /// Something to tell the user about the file or its base: that some lines were no stacks.
    pub fn warning(&self) -> Option<String> {
        let Some(first) = self.skipped_lines.first() else { return self.base()?.warning() };
        let lines = text::counted(self.skipped_lines.len(), "line");
        let name = text::clean(&self.file_name);
        Some(format!("{name}: skipped {lines} with no stack and count, from line {first}"))
    }

    /// A function's name or a file's path, by its index.
    pub fn text(&self, index: u32) -> &str {
        &self.texts[index as usize]
    }

    /// Without the place that tells it from its namesakes.
    fn name(&self, frame: &Frame) -> &str {
        let text = self.text(*self.plain_names.get(&frame.name).unwrap_or(&frame.name));
        symbol::split_position(text).map_or(text, |it| it.name)
    }

    /// Each stack that has a cost, once: its frames from the outermost caller, and that cost.
    fn samples(&self) -> impl Iterator<Item = (Vec<u32>, f64)> {
        let sampled = self.stacks.nodes().filter(|&stack| self.stacks[stack] != 0.0);
        sampled.map(|stack| (self.stacks.path(stack), self.stacks[stack]))
    }

    fn name_index(&self, frame: u32) -> u32 {
        self.frames[frame as usize].name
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
