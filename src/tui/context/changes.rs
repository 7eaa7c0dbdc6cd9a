//! Compares the graph with a git revision.

use std::sync::Arc;

use anyhow::Result;

use super::Index;
use crate::query::{self, Review, Snapshot};
use crate::tui::jobs::{Job, Jobs};

#[derive(Default)]
pub struct Changes {
    pub revision: Option<String>,
    comparing: Job<Result<(Arc<Snapshot>, Review)>>,
}

impl Changes {
    pub fn since(revision: Option<String>) -> Changes {
        Changes { revision, ..Changes::default() }
    }

    /// Compares the current graph with the revision, unless that has been done.
    pub fn refresh(&mut self, index: &mut Index, jobs: &Jobs) {
        let reviewed = index.current().and_then(|it| Some(&it.review.as_ref()?.revision));
        if reviewed == self.revision.as_ref() {
            return self.comparing.cancel();
        }
        self.compare_anew(index, jobs);
    }

    /// For when the revision may name another commit than before.
    pub fn compare_anew(&mut self, index: &mut Index, jobs: &Jobs) {
        index.end_review();
        let (Some(analysis), Some(revision)) = (index.current(), self.revision.clone()) else {
            return self.comparing.cancel();
        };
        let snapshot = analysis.snapshot.clone();
        self.comparing.start(jobs, move |cancel| {
            Ok(query::review(&snapshot, &revision, cancel).map(|review| (snapshot, review)))
        });
    }

    /// How the comparison ended, if it just has. A revision that fails is forgotten.
    pub fn poll(&mut self, index: &mut Index) -> Option<Result<()>> {
        let answer = self.comparing.take_answer()?.inspect_err(|_| self.revision = None);
        Some(answer.map(|(snapshot, review)| index.set_review(&snapshot, review)))
    }
}
