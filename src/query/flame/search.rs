//! The frames of a flame that match a search.

use rustc_hash::FxHashMap;

use super::{Flame, FrameId, Name};
use crate::cancel::{CancelToken, Cancellable};
use crate::query::Analysis;
use crate::search::Query;

#[derive(Default)]
pub struct Hits {
    /// Costliest first.
    pub frames: Vec<FrameId>,
    /// The cost of all of them. One that lies under another adds nothing.
    pub amount: f64,
    names: FxHashMap<Name, bool>,
}

impl Hits {
    pub fn has(&self, name: Name) -> bool {
        self.names.get(&name) == Some(&true)
    }
}

impl Flame {
    /// A frame matches if its name holds `text`, or if `text` as a query matches its function. A
    /// capital letter makes the search case-sensitive.
    pub fn search(
        &self,
        text: &str,
        analysis: &Analysis,
        cancel: &CancelToken,
    ) -> Cancellable<Hits> {
        let query = Query::parse_literal(text).ok().filter(|query| !query.is_empty());
        let matches = |frame| {
            let (name, place) = (self.name(frame), self.place(frame, analysis));
            name.contains(text)
                || name.to_lowercase().contains(text)
                || query
                    .as_ref()
                    .zip(place)
                    .is_some_and(|(query, place)| query.matches(analysis.graph(), place.function))
        };
        let mut hits = Hits::default();
        for (&name, &frame) in &self.main_frames {
            cancel.check()?;
            hits.names.insert(name, matches(frame));
        }
        let mut is_counted = vec![false];
        for frame in self.frames() {
            cancel.check()?;
            let (is_hit, is_under_hit) =
                (hits.has(self[frame].name), is_counted[self[frame].parent.index()]);
            is_counted.push(is_hit || is_under_hit);
            if is_hit {
                hits.frames.push(frame);
                hits.amount += if is_under_hit { 0.0 } else { self.amount(frame) };
            }
        }
        hits.frames.sort_by(|&a, &b| self.amount(b).total_cmp(&self.amount(a)));
        Ok(hits)
    }
}
