//! The blind spots of a tree of callers. Finding them reads files, so a job does it.

use std::sync::Arc;

use super::Tree;
use crate::graph::{Direction, FunctionId};
use crate::query::{Analysis, BlindSpot, StableName, blind_spots};
use crate::tui::jobs::{Job, Jobs};

#[derive(Default)]
pub struct UnseenCallers {
    pub blind_spots: Vec<BlindSpot>,
    /// The root that they are of, or are being found for.
    subject: Option<(Arc<Analysis>, FunctionId)>,
    finding: Job<Vec<BlindSpot>>,
}

impl UnseenCallers {
    /// Starts to look again if `tree` has another root or graph than the last.
    pub fn follow(&mut self, tree: Option<&Tree>, jobs: &Jobs) {
        let tree = tree.filter(|it| it.direction() == Direction::Callers);
        let Some(tree) = tree.filter(|it| it.analysis.snapshot.is_complete) else {
            self.finding.cancel();
            (self.blind_spots, self.subject) = Default::default();
            return;
        };
        let (analysis, root) = (tree.analysis.clone(), tree.row(0).function().id);
        match &self.subject {
            Some((old, id)) if Arc::ptr_eq(&old.snapshot, &analysis.snapshot) && *id == root => {
                return;
            }
            // After an edit, the old ones stay until the new ones are known.
            Some((old, id)) if name(old, *id) == name(&analysis, root) => {}
            _ => self.blind_spots.clear(),
        }
        self.subject = Some((analysis.clone(), root));
        self.finding.start(jobs, move |cancel| blind_spots::of_callers(&analysis, root, cancel));
    }

    pub fn poll(&mut self) {
        if let Some(found) = self.finding.take_answer() {
            self.blind_spots = found;
        }
    }
}

fn name(analysis: &Analysis, function: FunctionId) -> StableName {
    analysis.snapshot.name(function)
}
