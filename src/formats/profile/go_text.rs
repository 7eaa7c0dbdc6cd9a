//! The profiles that Go writes as text: any with `debug=1`, and the dump of all goroutines with
//! `debug=2`. Their stacks come innermost first.

use anyhow::{Context, Result};

use super::{Line, Profile, Recorder, column};
use crate::formats::symbol::{split_file_and_line, split_parameters};

#[derive(Clone, Copy)]
enum Kind<'a> {
    /// `goroutine profile: total 3`, then records `2 @ 0x…`.
    Count(&'a str),
    /// `heap profile: … @ heap/1048576`, then records `1: 480 [3: 1440] @ 0x…`.
    Heap { sampling_bytes: f64 },
    /// `--- mutex:` or `--- contention:`, then records `CYCLES COUNT @ 0x…`.
    Contention { cycles_per_second: f64 },
    /// `goroutine 1 [running]:`, then two lines for each frame.
    Dump,
}

pub(super) fn is_go_text(head: &str) -> bool {
    Kind::of(head).is_some()
}

pub(super) fn parse(text: &str, sample_type: Option<&str>) -> Result<Profile> {
    let kind = Kind::of(text).context("line 1: expected the heading of a Go profile")?;
    let types = kind.sample_types();
    let column = column(&Vec::from_iter(types.iter().map(|it| it.0)), sample_type, "")?;
    let mut recorder = Recorder::new(types[column].0, types[column].1);
    let (mut stack, mut amount, mut previous) = (Vec::new(), None, "");
    // An empty line ends a record.
    for (number, line) in (1..).zip(text.lines().map(str::trim).chain([""])) {
        let is_heading = line.starts_with("heap profile:");
        if let Some((name, position)) = kind.frame(previous, line) {
            let (file, line) = split_file_and_line(position).unwrap_or(("", 0));
            stack.push(recorder.frame_at(name, file, Line::in_file(line)));
        } else if line.is_empty() || kind.starts_record(line) && !is_heading {
            stack.reverse();
            if let Some(amount) = amount.take() {
                recorder.push(&stack)?;
                recorder.end_sample(amount);
            }
            stack.clear();
            if !line.is_empty() {
                let expected =
                    || format!("line {number}: expected this profile's figures before `@`");
                amount = Some(kind.amounts(line).with_context(expected)?[column]);
            }
        }
        previous = line;
    }
    recorder.finish()
}

impl<'a> Kind<'a> {
    fn of(text: &'a str) -> Option<Kind<'a>> {
        let mut lines = text.trim_start().lines().map(str::trim);
        let first = lines.next()?;
        if let Some((name, _)) = first.split_once(" profile: total ") {
            Some(Kind::Count(name))
        } else if first.starts_with("heap profile:") {
            // The heading gives twice the rate.
            let rate: f64 = first.rsplit_once("@ heap/")?.1.parse().ok()?;
            Some(Kind::Heap { sampling_bytes: rate / 2.0 })
        } else if matches!(first, "--- mutex:" | "--- contention:") {
            let cycles: u64 = lines.next()?.strip_prefix("cycles/second=")?.parse().ok()?;
            Some(Kind::Contention { cycles_per_second: cycles.max(1) as f64 })
        } else {
            Kind::Dump.starts_record(first).then_some(Kind::Dump)
        }
    }

    /// Their names and units, as in the binary form of the same profile. The last is the default.
    fn sample_types(self) -> Vec<(&'a str, &'static str)> {
        match self {
            Kind::Count(name) => vec![(name, "count")],
            Kind::Dump => vec![("goroutine", "count")],
            Kind::Contention { .. } => vec![("contentions", "count"), ("delay", "nanoseconds")],
            Kind::Heap { .. } => vec![
                ("alloc_objects", "count"),
                ("alloc_space", "bytes"),
                ("inuse_objects", "count"),
                ("inuse_space", "bytes"),
            ],
        }
    }

    fn starts_record(self, line: &str) -> bool {
        match self {
            Kind::Dump => line.starts_with("goroutine ") && line.ends_with("]:"),
            _ => !line.starts_with('#') && line.contains(" @"),
        }
    }

    /// One for each sample type.
    fn amounts(self, record: &str) -> Option<Vec<f64>> {
        let figures = record.split('@').next()?.split([' ', ':', '[', ']']);
        let figures =
            figures.filter(|it| !it.is_empty()).map(|it| Some(it.parse::<u64>().ok()? as f64));
        Some(match (self, figures.collect::<Option<Vec<f64>>>().as_deref()) {
            (Kind::Dump, _) => vec![1.0],
            (Kind::Count(_), Some(&[count])) => vec![count],
            (Kind::Contention { cycles_per_second }, Some(&[cycles, count])) => {
                vec![count, (cycles / cycles_per_second * 1e9).trunc()]
            }
            (Kind::Heap { sampling_bytes }, Some(&[live, live_bytes, all, all_bytes])) => {
                [(all, all_bytes), (live, live_bytes)]
                    .map(|(count, bytes)| unsampled(count, bytes, sampling_bytes))
                    .concat()
            }
            _ => return None,
        })
    }

    /// The name and `file:line` of the frame that `line` completes.
    fn frame<'t>(self, previous: &'t str, line: &'t str) -> Option<(&'t str, &'t str)> {
        if let Kind::Dump = self {
            let (name, arguments) = split_parameters(previous);
            let is_frame = !arguments.is_empty() && split_file_and_line(line).is_some();
            return is_frame.then_some((name, line));
        }
        // `#  0x46a100  main.spin+0x1f  main.go:2`, or only the address.
        let frame = line.strip_prefix('#')?.trim_start();
        frame.starts_with("0x").then(|| {
            let named = frame.split_once(char::is_whitespace).and_then(|it| it.1.split_once("+0x"));
            let Some((name, rest)) = named else { return (frame, "") };
            (name.trim(), rest.split_once(char::is_whitespace).map_or("", |it| it.1.trim()))
        })
    }
}

/// The objects and bytes that a heap sample stands for. Go samples once in `sampling_bytes` on
/// average, so a small object is less likely to be seen than a large one.
fn unsampled(count: f64, bytes: f64, sampling_bytes: f64) -> [f64; 2] {
    let is_sampled = count > 0.0 && bytes > 0.0 && sampling_bytes > 1.0;
    let chance = if is_sampled { -(-bytes / count / sampling_bytes).exp_m1() } else { 1.0 };
    [count, bytes].map(|amount| (amount / chance).trunc())
}
