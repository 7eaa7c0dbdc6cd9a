//! speedscope's JSON, as py-spy, rbspy and dotnet-trace write it: a table of frames, and a profile
//! for each thread. The threads are added up.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use serde::Deserialize;

use super::format::is_json_object;
use super::{Line, Profile, ROOT, Recorder, column};
use crate::formats::symbol::regex;

#[derive(Deserialize)]
struct File {
    shared: Shared,
    profiles: Vec<Thread>,
}

#[derive(Deserialize)]
struct Shared {
    frames: Vec<Frame>,
}

#[derive(Deserialize)]
struct Frame {
    name: String,
    file: Option<String>,
    line: Option<i64>,
}

/// It has either samples and their weights, or events.
#[derive(Deserialize)]
struct Thread {
    unit: Unit,
    /// Indexes of frames, outermost caller first.
    #[serde(default)]
    samples: Vec<Vec<usize>>,
    #[serde(default)]
    weights: Vec<f64>,
    #[serde(default)]
    events: Vec<Event>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Unit {
    None,
    Bytes,
    Seconds,
    Milliseconds,
    Microseconds,
    Nanoseconds,
}

#[derive(Deserialize)]
struct Event {
    r#type: EventType,
    frame: usize,
    at: f64,
}

#[derive(Deserialize)]
enum EventType {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}

pub(super) fn is_speedscope(head: &str) -> bool {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#""\$schema"\s*:\s*"[^"]*speedscope|"shared"\s*:\s*\{\s*"frames""#)
    });
    is_json_object(head) && KEY.is_match(head)
}

pub(super) fn parse(text: &str, sample_type: Option<&str>) -> Result<Profile> {
    let file: File = serde_json::from_str(text).context("not a whole speedscope profile")?;
    let mut types = Vec::from_iter(file.profiles.iter().map(|thread| thread.unit.sample_type()));
    let first = *types.first().context("expected a thread in `profiles`")?;
    types.sort_unstable();
    types.dedup();
    let name = types[column(&types, sample_type, first)?];
    let mut recorder = Recorder::new(name, if name == "time" { "nanoseconds" } else { name });
    let frames = Vec::from_iter(file.shared.frames.iter().map(|Frame { name, file, line }| {
        let line = Line::in_file(line.unwrap_or(0));
        recorder.frame_at(name, file.as_deref().unwrap_or(""), line)
    }));
    for (index, thread) in file.profiles.iter().enumerate() {
        if thread.unit.sample_type() == name {
            (thread.record_samples(&frames, &mut recorder))
                .and_then(|()| thread.record_events(&frames, &mut recorder))
                .with_context(|| format!("profiles[{index}]"))?;
        }
    }
    recorder.tell_namesakes_apart();
    recorder.finish()
}

impl Thread {
    fn record_samples(&self, frames: &[u32], recorder: &mut Recorder) -> Result<()> {
        let (samples, weights) = (self.samples.len(), self.weights.len());
        ensure!(samples == weights, "expected {samples} weights, one a sample, found {weights}");
        for (stack, &weight) in self.samples.iter().zip(&self.weights) {
            ensure!(weight >= 0.0, "expected weights of 0 or more, found {weight}");
            for &index in stack {
                recorder.push(&[frame(frames, index)?])?;
            }
            recorder.end_sample(self.unit.amount(weight));
        }
        Ok(())
    }

    /// The time from one event to the next goes to the frames that are open.
    fn record_events(&self, frames: &[u32], recorder: &mut Recorder) -> Result<()> {
        // The index of each open frame, and the stack that ends with it.
        let mut open: Vec<(usize, u32)> = Vec::new();
        let mut previous = f64::MIN;
        for (number, event) in self.events.iter().enumerate() {
            ensure!(event.at >= previous, "events[{number}]: expected events in order of time");
            let stack = open.last().map_or(ROOT, |&(_, stack)| stack);
            if stack != ROOT {
                recorder.add_cost(stack, self.unit.amount(event.at - previous));
            }
            previous = event.at;
            match event.r#type {
                EventType::Open => {
                    open.push((event.frame, recorder.extend(stack, frame(frames, event.frame)?)));
                }
                EventType::Close if open.pop().is_some_and(|it| it.0 == event.frame) => {}
                EventType::Close => {
                    bail!("events[{number}]: expected the innermost frame to close")
                }
            }
        }
        Ok(())
    }
}

impl Unit {
    fn sample_type(self) -> &'static str {
        match self {
            Unit::None => "samples",
            Unit::Bytes => "bytes",
            _ => "time",
        }
    }

    /// Times become whole nanoseconds, as in the other formats, so that any two can be compared.
    fn amount(self, written: f64) -> f64 {
        match self {
            Unit::None | Unit::Bytes => written,
            Unit::Seconds => (written * 1e9).round(),
            Unit::Milliseconds => (written * 1e6).round(),
            Unit::Microseconds => (written * 1e3).round(),
            Unit::Nanoseconds => written.round(),
        }
    }
}

fn frame(frames: &[u32], index: usize) -> Result<u32> {
    let expected = || format!("expected a frame {index} in a table of {}", frames.len());
    frames.get(index).copied().with_context(expected)
}
