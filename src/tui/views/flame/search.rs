//! Searching the flame: the text being typed, its hits, and which of them was visited last.

use std::sync::Arc;

use super::viewport::Viewport;
use crate::query::Analysis;
use crate::query::flame::{Flame, FrameId, Hits};
use crate::tui::context::Context;
use crate::tui::jobs::Job;
use crate::tui::widgets::line_input::LineInput;

pub struct Search {
    pub input: LineInput,
    pub is_typing: bool,
    /// Where to go back to if the user gives up typing.
    pub origin: Option<Viewport>,
    /// `None` while there is no text, and until the first answer for this flame.
    pub hits: Option<Hits>,
    /// An index of the hits' frames.
    pub visited: Option<usize>,
    searching: Job<Hits>,
}

impl Search {
    /// Typing replaces the `offered` text.
    pub fn new(origin: Option<Viewport>, offered: &str) -> Search {
        let (input, searching) = (LineInput::offering(offered), Job::default());
        Search { input, is_typing: true, origin, hits: None, visited: None, searching }
    }

    pub fn text(&self) -> &str {
        self.input.text().trim()
    }

    pub fn is_running(&self) -> bool {
        self.searching.is_running()
    }

    /// The old hits stay on the screen until there are new ones.
    pub fn run(&mut self, flame: &Arc<Flame>, analysis: &Arc<Analysis>, cx: &Context) {
        let (flame, analysis, text) = (flame.clone(), analysis.clone(), self.text().to_owned());
        if text.is_empty() {
            self.hits = None;
            self.searching.cancel();
        } else {
            self.searching.start(&cx.jobs, move |cancel| flame.search(&text, &analysis, cancel));
        }
    }

    /// Whether there are new hits.
    pub fn poll(&mut self) -> bool {
        let Some(hits) = self.searching.take_answer() else { return false };
        (self.hits, self.visited) = (Some(hits), None);
        true
    }

    /// The next hit in order of cost or, with a `step` of -1, the one before. They go round.
    pub fn visit(&mut self, step: isize) -> Option<FrameId> {
        let frames = &self.hits.as_ref()?.frames;
        let next = self.visited.map_or(step.min(0), |index| index as isize + step);
        let index = next.checked_rem_euclid(frames.len() as isize)? as usize;
        self.visited = Some(index);
        Some(frames[index])
    }
}
