//! Indexing for a command: a progress bar first, and the cache last.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::graph::Graph;
use crate::workspace::{Observer, Progress, Shared, Workspace};

/// A run that ends sooner shows no bar, which would only flicker.
const QUIET_START: Duration = Duration::from_millis(200);

/// Writes the cache when it is dropped, so that the answer does not wait for that.
#[derive(Default)]
pub struct Indexer {
    /// Never freed: the process ends with the command, and the system does it at once.
    workspace: Option<&'static Shared>,
}

impl Indexer {
    pub fn index(&mut self, workspace: &Shared) -> anyhow::Result<Graph> {
        self.workspace = Some(Box::leak(Box::new(workspace.clone())));
        index_showing_progress(&mut workspace.lock())
    }

    pub fn open(&mut self, paths: &[String]) -> anyhow::Result<Graph> {
        self.workspace.expect("the tree is indexed").lock().open(paths)
    }
}

impl Drop for Indexer {
    fn drop(&mut self) {
        self.workspace.iter().for_each(|workspace| workspace.lock().save());
    }
}

/// The bar is on stderr. In a pipe it draws nothing.
fn index_showing_progress(workspace: &mut Workspace) -> anyhow::Result<Graph> {
    let bar = ProgressBar::no_length();
    let plain = ProgressStyle::with_template("{msg}")?;
    let with_bar = ProgressStyle::with_template("{msg} [{bar:30}] {human_pos}/{human_len}")?
        .progress_chars("=> ");
    let on_progress = |progress| {
        if bar.is_hidden() || bar.elapsed() < QUIET_START {
            return;
        }
        let enter = |stage: &'static str, style: &ProgressStyle| {
            if bar.message() != stage {
                bar.set_style(style.clone());
                bar.set_message(stage);
                bar.force_draw();
            }
        };
        match progress {
            Progress::Walking { .. } => enter("Looking for files", &plain),
            Progress::Reading { files_read, files_to_read } => {
                bar.update(|state| {
                    state.set_len(files_to_read as u64);
                    state.set_pos(files_read as u64);
                });
                enter("Reading", &with_bar);
            }
            Progress::Linking { .. } => enter("Linking calls", &plain),
        }
    };
    let graph = workspace.first_graph(&Observer::of_progress(&on_progress));
    bar.finish_and_clear();
    graph
}
