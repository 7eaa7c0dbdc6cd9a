//! An index that keeps itself current.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::indexer::{Indexer, Observer};
use super::{Options, Progress};
use crate::graph::Graph;
use crate::{formats, lang};

/// Indexes on its own thread, and again whenever a file changes, until it is dropped.
pub struct Live {
    signals: Sender<Signal>,
}

/// News from a [`Live`] index.
pub enum Update {
    /// Sent during the first run only.
    Progress(Progress),
    /// The functions of the files read so far, with no edges. Sent during the first run only.
    Partial(Arc<Graph>),
    Ready(Arc<Graph>),
    Failed(anyhow::Error),
    /// Changes will go unnoticed, for this reason. Sent once at most.
    CannotWatch(String),
}

#[derive(PartialEq)]
enum Signal {
    Changed,
    Stop,
}

/// A save or a checkout is a burst of events. A run starts after this much quiet, or at the latest
/// after `LONGEST_WAIT`.
const QUIET: Duration = Duration::from_millis(60);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

impl Live {
    pub fn start(options: Options, on_update: impl Fn(Update) + Send + Sync + 'static) -> Live {
        let (signals, received) = mpsc::channel();
        let watches = Mutex::new(Watches::new(signals.clone(), options.path.is_file()));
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
            let mut indexer = Indexer::new(options, true);
            loop {
                match indexer.run(&observer) {
                    Ok(Some(graph)) => {
                        graph.prepare();
                        on_update(Update::Ready(Arc::new(graph)));
                    }
                    Ok(None) => {}
                    Err(error) => on_update(Update::Failed(error)),
                }
                (observer.on_progress, observer.on_partial) = (&|_| {}, None);
                if wait_for_quiet(&received) == Signal::Stop {
                    return;
                }
            }
        });
        Live { signals }
    }

    /// Looks for changes now. [`Update::Ready`] follows only if there are some.
    pub fn reload(&self) {
        _ = self.signals.send(Signal::Changed);
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        _ = self.signals.send(Signal::Stop);
    }
}

fn wait_for_quiet(received: &Receiver<Signal>) -> Signal {
    let mut signal = received.recv().unwrap_or(Signal::Stop);
    let started = Instant::now();
    while signal == Signal::Changed && started.elapsed() < LONGEST_WAIT {
        signal = match received.recv_timeout(QUIET) {
            Err(RecvTimeoutError::Timeout) => break,
            next => next.unwrap_or(Signal::Stop),
        };
    }
    signal
}

/// One watch a folder, since a recursive one would also cover what is ignored.
struct Watches {
    watcher: notify::Result<RecommendedWatcher>,
    is_refused: bool,
}

impl Watches {
    fn new(signals: Sender<Signal>, is_for_one_file: bool) -> Watches {
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let matters = event.map_or(true, |event| match event.kind {
                EventKind::Access(_) => false,
                _ => {
                    is_for_one_file
                        || event.paths.is_empty()
                        || event.paths.iter().any(|path| may_matter(path))
                }
            });
            if matters {
                _ = signals.send(Signal::Changed);
            }
        });
        Watches { watcher, is_refused: false }
    }

    /// Fails once at most. The watches that were granted before that stay.
    fn cover(&mut self, folders: &[PathBuf]) -> Result<(), String> {
        if self.is_refused {
            return Ok(());
        }
        let covered = self.watch_all(folders);
        self.is_refused = covered.is_err();
        covered
    }

    fn watch_all(&mut self, folders: &[PathBuf]) -> Result<(), String> {
        let watcher = self.watcher.as_mut().map_err(|error| error.to_string())?;
        // Asking again costs little, and covers a folder that was deleted and made anew.
        for folder in folders {
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err("the system allows no more watches".to_owned());
                }
                // A folder that is gone or unreadable has no changes to tell of.
                _ => {}
            }
        }
        Ok(())
    }
}

/// A name with no extension may be an ignore file, and whatever is gone may have been a folder.
fn may_matter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.extension().is_none()
        || !path.is_file()
        || lang::language_of(&name).is_some()
        || lang::is_manifest(&name)
        || formats::is_embedded(&name)
}
