//! A progress bar on stderr while a command indexes. In a pipe it draws nothing.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::graph::Graph;
use crate::workspace::{self, Progress};

/// A run that ends sooner shows no bar, which would only flicker.
const QUIET_START: Duration = Duration::from_millis(200);

pub fn build_showing_progress(options: &workspace::Options) -> anyhow::Result<Graph> {
    let bar = ProgressBar::no_length();
    let plain = ProgressStyle::with_template("{msg}")?;
    let with_bar = ProgressStyle::with_template("{msg} [{bar:30}] {human_pos}/{human_len}")?
        .progress_chars("=> ");
    let graph = workspace::build(options, &|progress| {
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
    });
    bar.finish_and_clear();
    graph
}
