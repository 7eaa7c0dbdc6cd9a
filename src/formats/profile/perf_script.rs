//! What Linux's `perf script` prints: a heading for each sample, then its stack, innermost first.
//!
//! ```text
//! work 13480  2179.027125:     250000 cpu-clock:
//!             11e5 fib+0x3e (/home/me/work)
//!   work.c:6
//!             12fb main+0x6b (/home/me/work)
//! ```
//!
//! Source lines are there with `-F +srcline`. A sample with no stack has its frame in its heading.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::{Line, Profile, Recorder, column};
use crate::formats::symbol::{path_parts, regex, split_file_and_line};

/// The sample type that counts the samples of the first event.
const SAMPLES: &str = "samples";

pub(super) fn is_recording(head: &[u8]) -> bool {
    head.starts_with(b"PERFILE2") || head.starts_with(b"2ELIFREP")
}

/// A `perf.data` has addresses only. Its names are in the programs of the machine that recorded it.
pub(super) fn refuse_recording(head: &[u8]) -> Result<()> {
    ensure!(
        !is_recording(head),
        "this is a recording by perf; convert it with `perf script -i perf.data > perf.txt`, and \
         open perf.txt"
    );
    Ok(())
}

pub(super) fn is_perf_script(head: &str) -> bool {
    let mut lines = written_lines(head).map(|(_, line)| line);
    let Some(heading) = lines.next().and_then(Heading::of) else { return false };
    let mut first_lines = lines.take(64).filter(|line| line.starts_with(char::is_whitespace));
    symbol_of(heading.rest).is_some() || first_lines.any(|line| symbol_of(line).is_some())
}

pub(super) fn parse(text: &str, sample_type: Option<&str>) -> Result<Profile> {
    let (event, mut recorder) = choose_event(text, sample_type)?;
    let mut sample = Sample::default();
    for (number, line) in written_lines(text) {
        let is_indented = line.starts_with(char::is_whitespace);
        if let Some(heading) = Heading::of(line) {
            sample.record(&mut recorder)?;
            let period = heading.period.filter(|_| sample_type != Some(SAMPLES));
            sample.amount = if heading.event == event { period.unwrap_or(1) as f64 } else { 0.0 };
            sample.frames.extend(symbol_of(heading.rest).map(|symbol| (symbol, None)));
            sample.has_stack = false;
        } else if let Some(symbol) = symbol_of(line).filter(|_| is_indented) {
            // The fields of a tracepoint, at the end of its heading, may have looked like a frame.
            if !std::mem::replace(&mut sample.has_stack, true) {
                sample.frames.clear();
            }
            sample.frames.push((symbol, None));
        } else if let Some((_, position)) = sample.frames.last_mut().filter(|_| is_indented) {
            let line = line.trim_start().trim_end_matches(" (inlined)");
            *position = split_file_and_line(line).filter(|&(_, line)| line > 0);
        } else {
            recorder.skip_line(number);
        }
    }
    sample.record(&mut recorder)?;
    recorder.finish()
}

/// Each event in the file is a sample type, and the first is the default.
fn choose_event<'a>(text: &'a str, sample_type: Option<&str>) -> Result<(&'a str, Recorder)> {
    /// More than a processor can count at once, or than anyone would read in a list.
    const MAX_EVENTS: usize = 256;
    let mut firsts: Vec<Heading<'_>> = Vec::new();
    for heading in written_lines(text).filter_map(|(_, line)| Heading::of(line)) {
        if firsts.len() < MAX_EVENTS && firsts.iter().all(|it| it.event != heading.event) {
            firsts.push(heading);
        }
    }
    let mut names = Vec::from_iter(firsts.iter().map(|it| it.event));
    names.extend((!names.contains(&SAMPLES)).then_some(SAMPLES));
    let name = names[column(&names, sample_type, names[0])?];
    let first = firsts.iter().find(|it| it.event == name);
    let unit = match first.and_then(|it| it.period).and(name.split(':').next()) {
        Some("cpu-clock" | "task-clock") => "nanoseconds",
        Some(counted) => counted,
        None => SAMPLES,
    };
    Ok((first.map_or(names[0], |it| it.event), Recorder::new(name, unit)))
}

struct Heading<'a> {
    /// How many events the sample stands for.
    period: Option<u64>,
    event: &'a str,
    rest: &'a str,
}

impl<'a> Heading<'a> {
    /// `COMMAND PID [CPU] TIME: PERIOD EVENT: REST`, of which `-F` can leave out any but the time or
    /// the event. A command may hold spaces and digits, so the time or the event is found first.
    fn of(line: &'a str) -> Option<Heading<'a>> {
        static HEADING: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?x) [0-9\]] \ + (?: [0-9]+\.[0-9]+: (?:\ +([0-9]+))? (?:\ +([a-zA-Z][^\ ]*):)?
                                     | ([a-zA-Z][^\ ]*): ) (?:\ |$)",
            )
        });
        let found = HEADING.captures(Some(line).filter(|line| !line.starts_with('\t'))?)?;
        let event = found.get(2).or(found.get(3));
        // With no event after it, a number may as well be the frame's address.
        let period = found.get(1).filter(|_| event.is_some());
        let end =
            found.get(1).filter(|_| event.is_none()).map_or(found.get(0)?.end(), |it| it.start());
        Some(Heading {
            period: period.and_then(|it| it.as_str().parse().ok()),
            event: event.map_or(SAMPLES, |it| it.as_str()),
            rest: &line[end..],
        })
    }
}

#[derive(Default)]
struct Sample<'a> {
    amount: f64,
    /// Each as [`symbol_of`] gives it, with its file and line. The innermost is first.
    frames: Vec<(&'a str, Option<(&'a str, u32)>)>,
    /// Whether there have been lines of frames under the heading.
    has_stack: bool,
}

impl Sample<'_> {
    fn record(&mut self, recorder: &mut Recorder) -> Result<()> {
        for (symbol, position) in self.frames.drain(..).rev().filter(|_| self.amount > 0.0) {
            let frame = record_frame(recorder, symbol, position);
            recorder.push(&[frame])?;
        }
        recorder.end_sample(self.amount);
        Ok(())
    }
}

fn record_frame(recorder: &mut Recorder, symbol: &str, position: Option<(&str, u32)>) -> u32 {
    // What `node --perf-basic-prof` calls compiled code: `JS:*parse /srv/app.js:4:11`.
    static COMPILED: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^(?:JS|LazyCompile|Function):[*~^+]*(?:[gs]et )?(.*?) (?:file://)?(\S+):(\d+):\d+$")
    });
    let starts = [" (/", " ([", " (inlined)"].iter().filter_map(|start| symbol.rfind(start));
    let (name, binary) = symbol.split_at(starts.max().unwrap_or(symbol.len()));
    let name = name.rsplit_once("+0x").map_or(name, |(name, _offset)| name);
    if let Some((_, [name, file, line])) = COMPILED.captures(name).map(|it| it.extract()) {
        let name = if name.is_empty() { "<anonymous>" } else { name };
        return recorder.function_frame(name, file, line.parse().unwrap_or(0));
    }
    match path_parts(binary.trim_end_matches(')')).next() {
        Some(library) if name == "[unknown]" && binary.starts_with(" (/") => {
            recorder.named_frame(&format!("[{library}]"), Line::Unknown)
        }
        _ => {
            let (file, line) = position.unwrap_or_default();
            recorder.frame_at(name, file, Line::in_file(line))
        }
    }
}

/// What follows the address in `11e5 fib+0x3e (/home/me/work)`.
fn symbol_of(line: &str) -> Option<&str> {
    let (address, symbol) = line.trim_start().split_once(' ')?;
    address.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| symbol.trim_start())
}

fn written_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines().map(str::trim_end));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}
