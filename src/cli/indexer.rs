//! Indexing for a command: a progress bar first, and the cache last.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::graph::Graph;
use crate::workspace::{Lifetime, Observer, Options, Progress, Workspace};

/// A run that ends sooner shows no bar, which would only flicker.
const QUIET_START: Duration = Duration::from_millis(200);

/// Writes the cache when it is dropped, so that the answer does not wait for that.
#[derive(Default)]
pub struct Indexer {
    /// Never freed: the process ends with the command, and the system does it at once.
    workspace: Option<&'static mut Workspace>,
}

impl Indexer {
    pub fn index(&mut self, options: &Options) -> anyhow::Result<Graph> {
        let workspace = Box::leak(Box::new(Workspace::new(options.clone(), Lifetime::Brief)));
        index_showing_progress(self.workspace.insert(workspace))
    }

    pub fn open(&mut self, paths: &[String]) -> anyhow::Result<Graph> {
        self.workspace.as_mut().expect("the tree is indexed").open(paths)
    }
}

impl Drop for Indexer {
    fn drop(&mut self) {
        self.workspace.iter_mut().for_each(|workspace| workspace.save());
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
