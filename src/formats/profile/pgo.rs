//! Go's preprocessed PGO profile. It weighs single calls, so each becomes a stack of two frames.

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashSet;

use super::{Line, Profile, Recorder};
use crate::graph::cost::CostUnit;

const HEADER: &str = "GO PREPROFILE V1";

pub(super) fn is_pgo(head: &str) -> bool {
    head.trim_start().starts_with("GO PREPROFILE")
}

pub(super) fn parse(text: &str) -> Result<Profile> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let (number, header) = lines.next().unwrap_or((1, ""));
    ensure!(header == HEADER, "line {number}: expected `{HEADER}`");
    let mut recorder = Recorder::new("weight", CostUnit::EDGE_WEIGHT);
    let mut seen = FxHashSet::default();
    while let Some((number, caller)) = lines.next() {
        let (number, callee) =
            lines.next().with_context(|| format!("line {}: expected a callee", number + 1))?;
        let (number, figures) = lines.next().unwrap_or((number + 1, ""));
        let (offset, weight) = offset_and_weight(figures)
            .with_context(|| format!("line {number}: expected a line offset and a weight"))?;
        let caller = recorder.named_frame(caller, Line::InFunction(offset));
        let stack = [caller, recorder.named_frame(callee, Line::Unknown)];
        ensure!(seen.insert(stack), "line {number}: expected each call once, found this one again");
        recorder.push(&stack)?;
        recorder.end_sample(weight as f64);
    }
    recorder.finish()
}

fn offset_and_weight(line: &str) -> Option<(i32, i64)> {
    let (offset, weight) = line.split_once(char::is_whitespace)?;
    Some((offset.parse().ok()?, weight.trim_start().parse().ok()?))
}
