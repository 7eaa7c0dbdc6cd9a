//! Gathers a [`Profile`] for the reader of a format, storing each text, frame and stack once.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::call_table::{Call, CallTable};
use super::{Frame, Line, Profile, ROOT};
use crate::formats::symbol;
use crate::graph::cost::CostUnit;

/// Frames in all stacks together, once inlined ones are spelled out. Large real profiles have a
/// few million.
const MAX_FRAMES: usize = 1 << 26;

pub(super) struct Recorder {
    profile: Profile,
    texts: FxHashMap<String, u32>,
    frames: FxHashMap<Frame, u32>,
    /// The stack of the sample that is being recorded.
    stack: u32,
    frames_read: usize,
}

impl Recorder {
    pub(super) fn new(sample_type: &str, unit: &str) -> Recorder {
        let (sample_type, unit) = (sample_type.to_owned(), CostUnit::new(unit));
        let profile = Profile { sample_type, unit, ..Profile::default() };
        let (texts, frames) = Default::default();
        let mut recorder = Recorder { profile, texts, frames, stack: ROOT, frames_read: 0 };
        recorder.text("");
        recorder
    }

    /// Stores a path or a name, which it demangles.
    pub(super) fn text(&mut self, text: &str) -> u32 {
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

    pub(super) fn frame(&mut self, frame: Frame) -> u32 {
        *self.frames.entry(frame).or_insert_with(|| {
            self.profile.frames.push(frame);
            self.profile.frames.len() as u32 - 1
        })
    }

    pub(super) fn named_frame(&mut self, name: &str, line: Line) -> u32 {
        self.frame_at(name, "", line)
    }

    pub(super) fn frame_at(&mut self, name: &str, file: &str, line: Line) -> u32 {
        let (name, file) = (self.text(name), self.text(file));
        self.frame(Frame { name, file, line, ..Frame::default() })
    }

    /// For a format that knows where a function starts, but not which of its lines was running.
    pub(super) fn function_frame(&mut self, name: &str, file: &str, start_line: u32) -> u32 {
        let (name, file) = (self.text(name), self.text(file));
        let line = if start_line > 0 { Line::AfterStart } else { Line::Unknown };
        self.frame(Frame { name, file, line, start_line, ..Frame::default() })
    }

    /// Adds frames to the stack of the sample that is being recorded.
    pub(super) fn push(&mut self, frames: &[u32]) -> Result<()> {
        self.count_frames(frames.len())?;
        self.stack = frames.iter().fold(self.stack, |stack, &frame| self.extend(stack, frame));
        Ok(())
    }

    pub(super) fn end_sample(&mut self, amount: f64) {
        self.add_cost(self.stack, amount);
        self.stack = ROOT;
    }

    /// `stack` with one more frame, for a format that writes a tree. The empty stack is [`ROOT`].
    pub(super) fn extend(&mut self, stack: u32, frame: u32) -> u32 {
        self.profile.stacks.child(stack, frame)
    }

    pub(super) fn add_cost(&mut self, stack: u32, amount: f64) {
        self.profile.stacks[stack] += amount;
    }

    /// For a format with no whole stacks, as are the next two.
    pub(super) fn add_flat(&mut self, frame: u32, amount: f64) {
        let stack = self.extend(ROOT, frame);
        self.add_cost(stack, amount);
    }

    pub(super) fn add_cumulative(&mut self, frame: u32, amount: f64) {
        if amount > 0.0 {
            *self.call_table().cumulative.entry(frame).or_default() += amount;
        }
    }

    pub(super) fn add_call(&mut self, call: Call) -> Result<()> {
        self.call_table().calls.extend((call.amount > 0.0).then_some(call));
        self.count_frames(2)
    }

    pub(super) fn skip_line(&mut self, number: usize) {
        self.profile.skipped_lines.push(number);
    }

    pub(super) fn skipped_lines(&self) -> &[usize] {
        &self.profile.skipped_lines
    }

    /// A name that is met in several places is several functions: `main (app.py)` and
    /// `main (site.py)`, or in one file, `__init__ (app.py:3)` and `__init__ (app.py:9)`.
    pub(super) fn tell_namesakes_apart(&mut self) {
        let place = |frame: &Frame| if frame.file == 0 { frame.binary } else { frame.file };
        let (mut only_places, mut only_starts) = (FxHashMap::default(), FxHashMap::default());
        for frame in &self.profile.frames {
            let (name, place, start) = (frame.name, place(frame), frame.start_line);
            only_places.entry(name).or_insert(Some(place)).take_if(|it| *it != place);
            only_starts.entry((name, place)).or_insert(Some(start)).take_if(|it| *it != start);
        }
        for index in 0..self.profile.frames.len() {
            let frame = self.profile.frames[index];
            let [name, path] = [frame.name, place(&frame)].map(|it| self.profile.text(it));
            let label = match only_starts[&(frame.name, place(&frame))] {
                _ if path.is_empty() => continue,
                None => format!("{name} ({path}:{})", frame.start_line),
                Some(_) if only_places[&frame.name].is_none() => format!("{name} ({path})"),
                Some(_) => continue,
            };
            let label = self.text(&label);
            self.profile.plain_names.insert(label, frame.name);
            self.profile.frames[index].name = label;
        }
    }

    pub(super) fn finish(self) -> Result<Profile> {
        // A small tree can stand for very many frames, and each stack is spelled out when it is used.
        let (stacks, mut depths) = (&self.profile.stacks, vec![0]);
        for stack in stacks.nodes().skip(1) {
            depths.push(depths[stacks.parent(stack) as usize] + 1);
        }
        let sampled = stacks.nodes().filter(|&stack| stacks[stack] != 0.0);
        check_frame_count(sampled.map(|stack| depths[stack as usize]).sum())?;
        ensure!(self.profile.total().is_finite(), "its costs are too large to add up");
        Ok(self.profile)
    }

    fn call_table(&mut self) -> &mut CallTable {
        self.profile.call_table.get_or_insert_default()
    }

    fn count_frames(&mut self, count: usize) -> Result<()> {
        self.frames_read += count;
        check_frame_count(self.frames_read)
    }
}

fn check_frame_count(count: usize) -> Result<()> {
    ensure!(count <= MAX_FRAMES, "over the limit of {MAX_FRAMES} frames");
    Ok(())
}
