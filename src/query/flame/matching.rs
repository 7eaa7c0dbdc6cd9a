//! From a flame's frames to the functions of a graph, and back.

use rustc_hash::FxHashMap;

use super::{Flame, FrameId};
use crate::graph::cost::Place;
use crate::graph::{Direction, FunctionId};
use crate::query::Analysis;

impl Flame {
    /// The frame's function, and its costliest line if that is known. `None` while the graph has no
    /// costs, and for a frame that only the base has.
    pub fn place(&self, frame: FrameId, analysis: &Analysis) -> Option<Place> {
        let costs = analysis.costs()?;
        let places =
            |frame: FrameId| self[frame].tally.frame.map_or(&[][..], |it| costs.places(it));
        let overloads = places(frame);
        let is_joined = |place: &&Place| {
            places(self[frame].parent).iter().any(|above| match self.direction {
                Direction::Callees => costs.edge(above.function, place.function) > 0.0,
                Direction::Callers => costs.edge(place.function, above.function) > 0.0,
            })
        };
        let joined = (overloads.len() > 1).then(|| overloads.iter().find(is_joined)).flatten();
        joined.or(overloads.first()).copied()
    }

    /// The frame of a top-down flame for a chain of calls, which starts at the outermost caller. It
    /// is a frame of the last function that the profile saw, under as many of those before it as
    /// any, and then the costliest.
    pub fn find_chain(&self, chain: &[FunctionId], analysis: &Analysis) -> Option<FrameId> {
        let graph = analysis.graph();
        let function = |frame| Some(graph.preferred_variant(self.place(frame, analysis)?.function));
        let steps: FxHashMap<FunctionId, usize> =
            chain.iter().map(|&function| graph.preferred_variant(function)).zip(1..).collect();
        // For each frame, its function's step in the chain, and how many steps lead straight to it.
        let mut fits = vec![(0, 0)];
        let mut best: Option<((usize, usize, f64), FrameId)> = None;
        for frame in self.frames() {
            let step = function(frame).and_then(|it| steps.get(&it)).copied().unwrap_or(0);
            let (step_above, run_above) = fits[self[frame].parent.index()];
            // A step may be missing between the two, since an interface's method has no frame.
            let run = match step_above {
                _ if step == 0 => 0,
                above if above <= step => run_above + usize::from(above < step),
                _ => 1,
            };
            fits.push((step, run));
            let fit = (step, run, self.amount(frame));
            if step > 0 && best.is_none_or(|(best, _)| fit > best) {
                best = Some((fit, frame));
            }
        }
        best.map(|(_, frame)| frame)
    }
}
