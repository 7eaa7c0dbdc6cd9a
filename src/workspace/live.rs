//! A workspace that keeps itself current.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::watch::Watches;
use super::{Observer, Progress, Scope, Shared};
use crate::cancel::CancelToken;
use crate::graph::Graph;
use crate::platform::files::WATCH_MODE;

/// Indexes on its own thread, and updates whenever a file changes, until it is dropped.
pub struct Live {
    signals: Sender<Signal>,
    watches: Arc<Mutex<Watches>>,
    /// Held while the cache is being written.
    saving: Arc<Mutex<()>>,
}

/// Whether the first run sends [`Update::Partial`], which takes time to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Partials {
    Sent,
    Skipped,
}

/// News from a [`Live`] index.
pub enum Update {
    /// Sent during the first run only.
    Progress(Progress),
    /// The functions of the files read so far, with no edges, and then the graph without
    /// dependencies. Sent during the first run only.
    Partial(Arc<Graph>),
    Ready(Arc<Graph>),
    Failed(anyhow::Error),
    /// Changes will go unnoticed, for this reason. Sent once at most.
    CannotWatch(String),
}

enum Signal {
    Changed(Scope),
    /// The file of a dependency whose calls are wanted.
    Open(String),
    /// Someone waits to hear that all earlier signals have been acted on.
    Waiting(Sender<()>),
    Stop,
}

/// What a burst of signals asks for.
struct Work {
    scope: Scope,
    to_open: Vec<String>,
    waiting: Vec<Sender<()>>,
}

/// A save is a burst of events. An update starts after this much quiet, or at the latest after
/// `LONGEST_WAIT`.
const QUIET: Duration = Duration::from_millis(10);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// The cache is written after this much quiet, so that it does not compete with the next edit or
/// with the screen that shows this one.
const SAVE_DELAY: Duration = Duration::from_millis(500);

/// How soon someone who waits for an update notices that their question was cancelled.
const CANCEL_CHECK: Duration = Duration::from_millis(20);

impl Live {
    pub fn start(
        workspace: Shared,
        partials: Partials,
        on_update: impl Fn(Update) + Send + Sync + 'static,
    ) -> Live {
        let (signals, received) = mpsc::channel();
        let changes = signals.clone();
        let on_change = move |scope| _ = changes.send(Signal::Changed(scope));
        let watches = Arc::new(Mutex::new(Watches::new(WATCH_MODE, on_change)));
        let saving = Arc::<Mutex<()>>::default();
        let live = Live { signals, watches: watches.clone(), saving: saving.clone() };
        std::thread::spawn(move || {
            let on_folder = |folder: &Path| {
                if let Err(cause) = lock(&watches).cover(folder) {
                    on_update(Update::CannotWatch(cause));
                }
            };
            let on_partial: &(dyn Fn(Graph) + Sync) =
                &|graph| on_update(Update::Partial(Arc::new(graph)));
            let mut observer = Observer {
                on_progress: &|progress| on_update(Update::Progress(progress)),
                on_folder: &on_folder,
                on_partial: (partials == Partials::Sent).then_some(on_partial),
            };

            let mut next = Some(Work::on(Scope::Everything));
            while let Some(Work { scope, to_open, waiting }) = next {
                let mut result = workspace.lock().refresh(&scope, &observer);
                if result.is_ok() && !to_open.is_empty() {
                    result = workspace.lock().open(&to_open).map(Some);
                }
                let until_saved = saving.lock();
                match result {
                    Ok(Some(graph)) => on_update(Update::Ready(Arc::new(graph))),
                    Ok(None) => {}
                    Err(error) => on_update(Update::Failed(error)),
                }
                waiting.iter().for_each(|it| _ = it.send(()));
                (observer.on_progress, observer.on_partial) = (&|_| {}, None);
                let signal = received.recv_timeout(SAVE_DELAY).ok();
                if matches!(signal, None | Some(Signal::Stop)) {
                    workspace.lock().save();
                }
                drop(until_saved);
                let signal = signal.or_else(|| {
                    workspace.lock().prepare();
                    received.recv().ok()
                });
                next = signal.and_then(|first| Work::gather(first, &received));
            }
            // The process is about to end, and frees it far sooner.
            std::mem::forget(workspace);
        });
        live
    }

    /// Asks for the calls of the external functions that are defined in the file at `path`.
    pub fn open(&self, path: String) {
        _ = self.signals.send(Signal::Open(path));
    }

    /// Looks for changes now. [`Update::Ready`] follows only if there are some.
    pub fn reload(&self) {
        _ = self.signals.send(Signal::Changed(Scope::Everything));
    }

    /// Returns once the last update has all that was saved or opened before this call, and the
    /// [unsaved text](super::Unsaved) of the files at `edited`.
    pub fn catch_up(&self, edited: Vec<PathBuf>, cancel: &CancelToken) -> Result<()> {
        let scope =
            lock(&self.watches).flush().map_or(Scope::Everything, |()| Scope::Paths(edited));
        let (waiting, done) = mpsc::channel();
        _ = self.signals.send(Signal::Changed(scope));
        _ = self.signals.send(Signal::Waiting(waiting));
        loop {
            match done.recv_timeout(CANCEL_CHECK) {
                Ok(()) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => cancel.check()?,
                Err(RecvTimeoutError::Disconnected) => {
                    bail!("indexing met a bug; restart callscope")
                }
            }
        }
    }
}

/// Waits for the cache to be written, so that quitting at once does not lose a finished index.
impl Drop for Live {
    fn drop(&mut self) {
        _ = self.signals.send(Signal::Stop);
        drop(self.saving.lock());
    }
}

impl Work {
    fn on(scope: Scope) -> Work {
        Work { scope, to_open: Vec::new(), waiting: Vec::new() }
    }

    /// That of the burst that starts with `signal`. `None` if it is time to stop.
    fn gather(mut signal: Signal, received: &Receiver<Signal>) -> Option<Work> {
        let (started, mut work) = (Instant::now(), Work::on(Scope::Paths(Vec::new())));
        loop {
            match (signal, &mut work.scope) {
                (Signal::Stop, _) => return None,
                (Signal::Open(path), _) => work.to_open.push(path),
                (Signal::Waiting(waiting), _) => work.waiting.push(waiting),
                (Signal::Changed(Scope::Paths(more)), Scope::Paths(paths)) => paths.extend(more),
                (Signal::Changed(_), scope) => *scope = Scope::Everything,
            }
            if started.elapsed() > LONGEST_WAIT {
                return Some(work);
            }
            let quiet = if work.waiting.is_empty() { QUIET } else { Duration::ZERO };
            signal = match received.recv_timeout(quiet) {
                Err(RecvTimeoutError::Timeout) => return Some(work),
                next => next.ok()?,
            };
        }
    }
}

fn lock(watches: &Mutex<Watches>) -> MutexGuard<'_, Watches> {
    watches.lock().unwrap_or_else(PoisonError::into_inner)
}
