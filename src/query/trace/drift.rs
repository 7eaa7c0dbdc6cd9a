//! How far a file's lines have moved since a trace was made.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Clue;
use crate::graph::Graph;
use crate::query::places::Places;

/// The number of lines to add that best puts the frames of one file in their functions, and there on
/// their calls of the frames inside them.
pub(super) fn drift(graph: &Graph, places: &Places<'_>, mut clues: Vec<&Clue<'_>>) -> i64 {
    /// Enough to agree on, and a bound on the work for a dump of many threads.
    const MAX_WITNESSES: usize = 40;
    let mut seen = FxHashSet::default();
    clues.retain(|it| seen.len() < MAX_WITNESSES && seen.insert((it.frame.line, &it.callee)));
    let witnesses = Vec::from_iter(clues.iter().map(|clue| {
        let others = clue.file.into_iter().filter(|_| clue.candidates.is_empty());
        let others = others.flat_map(|it| places.in_file(it)).map(|it| it.id);
        let calls = clue.calls(graph, clue.candidates.iter().copied().chain(others));
        let ranges = clue.candidates.iter().map(|&it| graph.function(it).lines());
        (i64::from(clue.frame.line), FxHashSet::from_iter(calls), Vec::from_iter(ranges))
    }));
    let drifts = witnesses.iter().flat_map(|(printed, calls, ranges)| {
        let to_callee = calls.iter().filter(|it| it.1 || !ranges.is_empty()).map(|it| it.0);
        let ends = ranges.iter().flat_map(|&(first, last)| [first, last]);
        to_callee.chain(ends).map(move |line| i64::from(line) - printed)
    });
    let merit = |&drift: &i64| {
        let mut counts = [0; 3];
        for (printed, calls, ranges) in &witnesses {
            let line = (printed + drift).max(0) as u32;
            counts[0] += u32::from(ranges.iter().any(|it| (it.0..=it.1).contains(&line)));
            counts[1] += u32::from(calls.contains(&(line, true)));
            // A frame need not be on a call, so that alone is no reason to doubt its line.
            counts[2] += u32::from(drift == 0 || calls.contains(&(line, false)));
        }
        (counts, Reverse(drift.abs()))
    };
    BTreeSet::from_iter(drifts.chain([0])).into_iter().max_by_key(merit).unwrap_or(0)
}
