//! A workspace that keeps itself current.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::watch::Watches;
use super::{Observer, Progress, Scope, Shared};
use crate::graph::Graph;

/// Indexes on its own thread, and updates whenever a file changes, until it is dropped.
pub struct Live {
    signals: Sender<Signal>,
    /// Held while the cache is being written.
    saving: Arc<Mutex<()>>,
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
    Stop,
}

/// A save is a burst of events. An update starts after this much quiet, or at the latest after
/// `LONGEST_WAIT`.
const QUIET: Duration = Duration::from_millis(10);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// The cache is written after this much quiet, so that it does not compete with the next edit or
/// with the screen that shows this one.
const SAVE_DELAY: Duration = Duration::from_millis(500);

impl Live {
    pub fn start(workspace: Shared, on_update: impl Fn(Update) + Send + Sync + 'static) -> Live {
        let (signals, received) = mpsc::channel();
        let live = Live { signals: signals.clone(), saving: Arc::default() };
        let saving = live.saving.clone();
        let watches =
            Mutex::new(Watches::new(move |scope| _ = signals.send(Signal::Changed(scope))));
        std::thread::spawn(move || {
            let on_folders = |folders: &[PathBuf]| {
                if let Err(error) = watches.lock().expect("one thread uses it").cover(folders) {
                    on_update(Update::CannotWatch(error));
                }
            };
            let mut observer = Observer {
                on_progress: &|progress| on_update(Update::Progress(progress)),
                on_folders: &on_folders,
                on_partial: Some(&|graph| on_update(Update::Partial(Arc::new(graph)))),
            };

            let mut next = Some((Scope::Everything, Vec::new()));
            while let Some((scope, to_open)) = next {
                let mut result = workspace.lock().refresh(&scope, &observer);
                if result.is_ok() && !to_open.is_empty() {
                    result = workspace.lock().open(&to_open).map(Some);
                }
                let unsaved = saving.lock();
                match result {
                    Ok(Some(graph)) => on_update(Update::Ready(Arc::new(graph))),
                    Ok(None) => {}
                    Err(error) => on_update(Update::Failed(error)),
                }
                (observer.on_progress, observer.on_partial) = (&|_| {}, None);
                let signal = received.recv_timeout(SAVE_DELAY).ok();
                if !matches!(signal, Some(Signal::Changed(_))) {
                    workspace.lock().save();
                }
                drop(unsaved);
                let signal = signal.or_else(|| {
                    workspace.lock().prepare();
                    received.recv().ok()
                });
                next = signal.and_then(|first| gather(first, &received));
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
}

/// Waits for the cache to be written, so that quitting at once does not lose a finished index.
impl Drop for Live {
    fn drop(&mut self) {
        _ = self.signals.send(Signal::Stop);
        drop(self.saving.lock());
    }
}

/// Where to look once the burst that starts with `signal` is over, and which files to open. `None`
/// if it is time to stop.
fn gather(mut signal: Signal, received: &Receiver<Signal>) -> Option<(Scope, Vec<String>)> {
    let (started, mut paths, mut to_open) = (Instant::now(), Some(Vec::new()), Vec::new());
    loop {
        match signal {
            Signal::Stop => return None,
            Signal::Open(path) => to_open.push(path),
            Signal::Changed(Scope::Everything) => paths = None,
            Signal::Changed(Scope::Paths(more)) => {
                paths.iter_mut().for_each(|it| it.extend_from_slice(&more))
            }
        }
        if started.elapsed() > LONGEST_WAIT {
            break;
        }
        signal = match received.recv_timeout(QUIET) {
            Err(RecvTimeoutError::Timeout) => break,
            next => next.ok()?,
        };
    }
    Some((paths.map_or(Scope::Everything, Scope::Paths), to_open))
}
