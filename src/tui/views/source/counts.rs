//! How many functions surround the selected one. The slow counts come from a job.

use std::sync::{Arc, Weak};
use std::time::Duration;

use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{Direction, FunctionId};
use crate::query::{self, Analysis};
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::views::Selection;

/// Within a frame, direct counts stop after about this many edges.
const EDGES_IN_A_FRAME: usize = 2000;
/// Walking a graph of more functions than this would take a core from the search, so it starts only
/// once the selection has stayed for [`DEBOUNCE`].
const LARGE_GRAPH: usize = 200_000;
const DEBOUNCE: Duration = Duration::from_millis(120);
const DIRECTIONS: [Direction; 2] = [Direction::Callers, Direction::Callees];

#[derive(Default)]
pub struct Counter {
    pub counts: Option<Counts>,
    counted: Option<(Weak<Analysis>, FunctionId)>,
    counting: Job<Option<Counts>>,
}

/// Each pair is of callers, then callees.
#[derive(Clone, Copy)]
pub struct Counts {
    pub direct: [usize; 2],
    /// All that reach it, and all that it reaches.
    pub reach: Option<[usize; 2]>,
}

impl Counter {
    /// Does nothing if `selection` has been counted already.
    pub fn count(&mut self, selection: &Selection, cx: &Context) {
        let (analysis, function) = (selection.analysis.clone(), selection.id);
        let weak = Arc::downgrade(&analysis);
        // An upcoming graph has no table of callers yet, so the old counts stay until it is current.
        if cx.index.is_upcoming(&analysis)
            || self.counted.as_ref().is_some_and(|it| it.0.ptr_eq(&weak) && it.1 == function)
        {
            return;
        }
        self.counted = Some((weak, function));
        if function.is_symbol() {
            self.counts = None;
            return self.counting.cancel();
        }
        let direct = direct_counts(&analysis, function, EDGES_IN_A_FRAME);
        self.counts = direct.map(|direct| Counts { direct, reach: None });
        self.counting.start(&cx.jobs, move |cancel| all_counts(&analysis, function, cancel));
    }

    pub fn poll(&mut self) {
        self.counts = self.counting.take_answer().unwrap_or(self.counts);
    }
}

fn direct_counts(
    analysis: &Analysis,
    function: FunctionId,
    max_edges: usize,
) -> Option<[usize; 2]> {
    let count = |direction| query::neighbour_count(analysis, function, direction, max_edges);
    let [callers, callees] = DIRECTIONS.map(count);
    Some([callers?, callees?])
}

fn all_counts(
    analysis: &Analysis,
    function: FunctionId,
    cancel: &CancelToken,
) -> Cancellable<Option<Counts>> {
    if analysis.graph().function_count() > LARGE_GRAPH {
        std::thread::sleep(DEBOUNCE);
    }
    cancel.check()?;
    let [above, below] = DIRECTIONS.map(|it| query::reach_count(analysis, function, it, cancel));
    let reach = Some([above?, below?]);
    Ok(direct_counts(analysis, function, usize::MAX).map(|direct| Counts { direct, reach }))
}
