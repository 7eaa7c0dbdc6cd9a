//! The graph that a server answers from. It stays in memory and follows edits.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, anyhow, bail, ensure};

use super::Options;
use crate::cancel::CancelToken;
use crate::graph::FunctionId;
use crate::query::{self, Analysis, Input};
use crate::report::tell;
use crate::workspace::{Lifetime, Live, Partials, Update};

pub struct Index {
    pub input: Arc<Input>,
    live: Live,
    /// The outcome of the last update.
    latest: Arc<Mutex<Result<Analysis, String>>>,
}

impl Index {
    /// Returns at once. `observe` hears of each update, on another thread.
    pub fn start(
        Options { index, profile, filter }: Options,
        observe: impl Fn(&Update) + Send + Sync + 'static,
    ) -> Result<Index> {
        // A graph file may name any path as its source, and a request would then read that.
        ensure!(index.path.is_dir(), "{} is no folder; give a tree's root", index.path.display());
        let input = Arc::new(Input::open(index, Lifetime::Long, &profile)?);
        let Input::Tree { workspace, .. } = &*input else { bail!("a profile has no source") };
        let latest = Arc::new(Mutex::new(Err("nothing is indexed yet".to_owned())));
        let (source, outcome) = (input.clone(), latest.clone());
        let live = Live::start(workspace.clone(), Partials::Skipped, move |update| {
            observe(&update);
            let new = match update {
                Update::Ready(graph) => Ok(Analysis::new(source.snapshot(graph), filter.clone())),
                Update::Failed(error) => Err(format!("{error:#}")),
                Update::CannotWatch(cause) => {
                    return tell(&format!("{cause}, so each request checks every file"));
                }
                Update::Progress(_) | Update::Partial(_) => return,
            };
            if let Ok(Analysis { snapshot, .. }) = new.clone() {
                std::thread::spawn(move || snapshot.prepare(&CancelToken::default()));
            }
            *outcome.lock().unwrap_or_else(PoisonError::into_inner) = new;
        });
        Ok(Index { input, live, latest })
    }

    /// Waits until the graph has all that was saved before this call, and the unsaved text of the
    /// files at `edited`.
    pub fn current(&self, edited: Vec<PathBuf>, cancel: &CancelToken) -> Result<Analysis> {
        self.live.catch_up(edited, cancel)?;
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone().map_err(|it| anyhow!(it))
    }

    /// See [`query::open_dependencies`].
    pub fn open_dependencies(
        &self,
        analysis: Analysis,
        root: FunctionId,
        depth: usize,
        cancel: &CancelToken,
    ) -> Result<(Analysis, FunctionId)> {
        let filter = analysis.filter.clone();
        let open = |paths: &[String]| {
            paths.iter().for_each(|path| self.live.open(path.clone()));
            Ok(Analysis { filter: filter.clone(), ..self.current(Vec::new(), cancel)? })
        };
        query::open_dependencies(analysis, root, depth, open, cancel)
    }
}
