//! Folded stacks, the input of flame graphs: `main;parse;next 12`, outermost caller first.

use super::{Line, Profile, Recorder};
use crate::formats::symbol::{Positioned, split_position};
use anyhow::{Result, bail};

pub(super) fn is_folded(head: &str) -> bool {
    let lines: Vec<&str> = written_lines(head).map(|(_, line)| line).take(8).collect();
    let stacks: Vec<&str> =
        lines.iter().filter_map(|line| Some(stack_and_count(line)?.0)).collect();
    stacks.len() * 2 > lines.len() && stacks.iter().any(|stack| stack.contains(';'))
}

/// Text that is mostly no stacks is refused, with what was `expected`.
pub(super) fn parse(text: &str, expected: &str) -> Result<Profile> {
    let mut recorder = Recorder::new("samples", "samples");
    let mut stack_count = 0;
    for (number, line) in written_lines(text) {
        let Some((stack, count)) = stack_and_count(line) else {
            recorder.skip_line(number);
            continue;
        };
        for name in frame_names(stack) {
            let frame = record_frame(&mut recorder, name);
            recorder.push(&[frame])?;
        }
        recorder.end_sample(count);
        stack_count += 1;
    }
    let skipped = recorder.skipped_lines();
    if stack_count == 0 || skipped.len() > stack_count {
        let line = skipped.first().unwrap_or(&1);
        bail!("line {line}: {expected}");
    }
    recorder.tell_namesakes_apart();
    recorder.finish()
}

fn record_frame(recorder: &mut Recorder, frame: &str) -> u32 {
    let Some(Positioned { name, file, line }) = split_position(frame) else {
        // A JVM frame may have a line and no file: `App.run:12`.
        let name =
            frame.rsplit_once(':').filter(|it| it.0.contains('.') && it.1.parse::<u32>().is_ok());
        return recorder.named_frame(name.map_or(frame, |it| it.0), Line::Unknown);
    };
    recorder.frame_at(name, file, Line::in_file(line.unwrap_or(0)))
}

fn written_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // A line of a space and a count is a sample with an empty stack.
    let lines = (1..).zip(text.lines().map(str::trim_end));
    lines.filter(|(_, line)| !line.is_empty() && !line.trim_start().starts_with('#'))
}

fn stack_and_count(line: &str) -> Option<(&str, f64)> {
    let (stack, count) = line.rsplit_once(char::is_whitespace)?;
    let count = count.parse().ok().filter(|count| (0.0..=u64::MAX as f64).contains(count))?;
    Some((stack, count))
}

/// Nothing is escaped, so a `;` inside balanced brackets, as in `[u8; 4]` or
/// `(Ljava/io/File;)V`, is part of a name.
fn frame_names(stack: &str) -> impl Iterator<Item = &str> {
    let mut separators = Vec::new();
    // For each open bracket, how many separators came before it.
    let (mut square, mut round) = (Vec::new(), Vec::new());
    for (offset, byte) in stack.bytes().enumerate() {
        match byte {
            b';' => separators.push(offset),
            b'[' => square.push(separators.len()),
            b'(' => round.push(separators.len()),
            b']' => separators.truncate(square.pop().unwrap_or(usize::MAX)),
            b')' => separators.truncate(round.pop().unwrap_or(usize::MAX)),
            _ => {}
        }
    }
    let mut start = 0;
    let names = separators.into_iter().chain([stack.len()]).map(move |end| {
        let name = stack[start..end].trim();
        start = end + 1;
        // These mark kernel, inlined, waker, compiled and interpreted frames, for colouring.
        ["_[k]", "_[i]", "_[w]", "_[j]", "_[1]", "_[0]"]
            .iter()
            .find_map(|mark| name.strip_suffix(mark))
            .unwrap_or(name)
    });
    names.filter(|name| !name.is_empty())
}
