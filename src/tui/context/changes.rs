//! The functions that changed since a git revision.

use std::sync::Arc;

use anyhow::Result;

use super::Index;
use crate::graph::FunctionId;
use crate::query::{self, Analysis, Snapshot};
use crate::tui::jobs::{Job, Jobs};

#[derive(Default)]
pub struct Changes {
    pub revision: Option<String>,
    known: Option<Changed>,
    comparing: Job<Result<Changed>>,
}

struct Changed {
    snapshot: Arc<Snapshot>,
    changes: Arc<query::Changes>,
}

impl Changes {
    pub fn since(revision: Option<String>) -> Changes {
        Changes { revision, ..Changes::default() }
    }

    /// The changed functions of `analysis` in order of id, if they are known yet.
    pub fn functions(&self, analysis: &Analysis) -> Option<&[FunctionId]> {
        self.of(analysis).map(|changes| &changes.functions[..])
    }

    pub fn of(&self, analysis: &Analysis) -> Option<&Arc<query::Changes>> {
        let known = self.known.as_ref()?;
        Arc::ptr_eq(&known.snapshot, &analysis.snapshot).then_some(&known.changes)
    }

    /// Compares the current graph with the revision.
    pub fn refresh(&mut self, index: &Index, jobs: &Jobs) {
        self.known = None;
        let (Some(analysis), Some(revision)) = (index.current(), self.revision.clone()) else {
            return self.comparing.cancel();
        };
        let snapshot = analysis.snapshot.clone();
        self.comparing.start(jobs, move |cancel| {
            let changes = query::changed_since(&snapshot, &revision, cancel);
            Ok(changes.map(|it| Changed { snapshot, changes: Arc::new(it) }))
        });
    }

    /// How the comparison ended, if it just has. A revision that fails is forgotten.
    pub fn poll(&mut self) -> Option<Result<()>> {
        let changed = self.comparing.take_answer()?.inspect_err(|_| self.revision = None);
        Some(changed.map(|changed| self.known = Some(changed)))
    }
}
