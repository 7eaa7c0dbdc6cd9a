//! Folded stacks, the input of flame graphs: `main;parse;next 12`, outermost caller first.

use anyhow::{Result, bail};

use super::{Line, Profile, Recorder};

pub(super) fn is_folded(head: &str) -> bool {
    let lines: Vec<&str> = written_lines(head).map(|(_, line)| line).take(8).collect();
    let stacks: Vec<&str> =
        lines.iter().filter_map(|line| Some(stack_and_count(line)?.0)).collect();
    stacks.len() * 2 > lines.len() && stacks.iter().any(|stack| stack.contains(';'))
}

pub(super) fn parse(text: &str) -> Result<Profile> {
    let mut recorder = Recorder::new("samples", "samples");
    let mut stack_count = 0;
    for (number, line) in written_lines(text) {
        let Some((stack, count)) = stack_and_count(line) else {
            recorder.profile.skipped_lines.push(number);
            continue;
        };
        for name in frame_names(stack) {
            let frame = recorder.named_frame(name, Line::Unknown);
            recorder.push(&[frame])?;
        }
        recorder.end_sample(count);
        stack_count += 1;
    }
    let skipped = &recorder.profile.skipped_lines;
    if stack_count == 0 || skipped.len() > stack_count {
        let line = skipped.first().unwrap_or(&1);
        bail!("line {line}: expected a profile: pprof, PGO, or folded stacks like `main;parse 12`");
    }
    Ok(recorder.profile)
}

fn written_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines().map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn stack_and_count(line: &str) -> Option<(&str, f64)> {
    let (stack, count) = line.rsplit_once(char::is_whitespace)?;
    let count = count.parse().ok().filter(|count| (0.0..=u64::MAX as f64).contains(count))?;
    Some((stack, count))
}

/// Nothing is escaped, so a `;` inside balanced brackets, as in `[u8; 4]`, is part of a name.
fn frame_names(stack: &str) -> impl Iterator<Item = &str> {
    let mut separators = Vec::new();
    // For each open bracket, how many separators came before it.
    let mut open = Vec::new();
    for (offset, byte) in stack.bytes().enumerate() {
        match byte {
            b';' => separators.push(offset),
            b'[' => open.push(separators.len()),
            b']' => separators.truncate(open.pop().unwrap_or(usize::MAX)),
            _ => {}
        }
    }
    let mut start = 0;
    let names = separators.into_iter().chain([stack.len()]).map(move |end| {
        let name = stack[start..end].trim();
        start = end + 1;
        // These mark kernel, inlined, just-in-time and waker frames, for colouring.
        ["_[k]", "_[i]", "_[j]", "_[w]"]
            .iter()
            .find_map(|mark| name.strip_suffix(mark))
            .unwrap_or(name)
    });
    names.filter(|name| !name.is_empty())
}
