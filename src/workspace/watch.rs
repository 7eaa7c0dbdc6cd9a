//! Hears of changes in the tree's folders.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use rustc_hash::FxHashSet;

use super::Scope;
use crate::platform::files::absolute;

/// A marker comes back within a millisecond on Linux. One that takes this long is taken for lost.
const MARKER_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Watches {
    watcher: notify::Result<RecommendedWatcher>,
    /// Whether the root has one watch for all that is under it, or each folder its own.
    mode: RecursiveMode,
    /// The first folder that was covered.
    root: Option<PathBuf>,
    /// Changes elsewhere, such as in a build's ignored output, are dropped.
    folders: Arc<RwLock<FxHashSet<PathBuf>>>,
    is_refused: bool,
    /// Where [`Watches::flush`] makes its markers, once that folder is watched.
    marker_folder: Option<PathBuf>,
    markers_heard: Receiver<PathBuf>,
}

impl Watches {
    pub fn new(mode: RecursiveMode, on_change: impl Fn(Scope) + Send + 'static) -> Watches {
        let folders = Arc::<RwLock<FxHashSet<PathBuf>>>::default();
        let (covered, prefix) = (folders.clone(), marker_prefix());
        let (on_marker, markers_heard) = mpsc::channel();
        let on_event = move |event: notify::Result<Event>| {
            let Some(Event { mut paths, .. }) =
                event.ok().filter(|it| !it.paths.is_empty() && !it.need_rescan())
            else {
                // Events were lost.
                return on_change(Scope::Everything);
            };
            if paths[0].file_name().is_some_and(|it| it.to_string_lossy().starts_with(&prefix)) {
                return drop(on_marker.send(paths.swap_remove(0)));
            }
            let covered = covered.read().unwrap_or_else(PoisonError::into_inner);
            paths.retain(|path| path.ancestors().take(2).any(|it| covered.contains(it)));
            if !paths.is_empty() {
                on_change(Scope::Paths(paths));
            }
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(on_event, config);
        Watches {
            watcher,
            mode,
            root: None,
            folders,
            is_refused: false,
            marker_folder: None,
            markers_heard,
        }
    }

    /// Tells of the changes in `folder` from now on. It fails once at most, and the watches that were
    /// granted before that stay.
    pub fn cover(&mut self, folder: &Path) -> Result<(), String> {
        if self.is_refused {
            return Ok(());
        }
        self.folders.write().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned());
        let root = self.root.get_or_insert_with(|| folder.to_owned());
        let mode = match self.mode {
            mode if folder == root => mode,
            RecursiveMode::Recursive if folder.starts_with(root) => return Ok(()),
            _ => RecursiveMode::NonRecursive,
        };
        // Asking again costs little, and covers a folder that was deleted and made anew.
        self.watch(folder, mode).inspect_err(|_| self.is_refused = true)
    }

    /// Returns once every change made so far has been told of, or `None` if that cannot be known.
    ///
    /// Events arrive in order, so it makes a temporary file and waits to hear of that. Windows
    /// keeps the order only within one watch, so there a burst of saves may still be on its way.
    pub fn flush(&mut self) -> Option<()> {
        (!self.is_refused).then_some(())?;
        if self.marker_folder.is_none() {
            let folder = absolute(&std::env::temp_dir()).ok()?;
            // A second watch of one folder would replace the first.
            if !self.folders.read().unwrap_or_else(PoisonError::into_inner).contains(&folder) {
                self.watch(&folder, RecursiveMode::NonRecursive).ok()?;
            }
            self.marker_folder = Some(folder);
        }
        let folder = self.marker_folder.as_ref()?;
        let marker = tempfile::Builder::new().prefix(&marker_prefix()).tempfile_in(folder).ok()?;
        while self.markers_heard.recv_timeout(MARKER_TIMEOUT).ok()? != marker.path() {}
        Some(())
    }

    fn watch(&mut self, folder: &Path, mode: RecursiveMode) -> Result<(), String> {
        match self.watcher.as_mut().map_err(|error| error.to_string())?.watch(folder, mode) {
            Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                Err("the system allows no more watches".to_owned())
            }
            // A folder that is gone or unreadable has no changes to tell of.
            _ => Ok(()),
        }
    }
}

fn marker_prefix() -> String {
    format!(".callscope-{}-", std::process::id())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn either_mode_tells_of_the_covered_folders_alone() {
        for mode in [RecursiveMode::Recursive, RecursiveMode::NonRecursive] {
            let scratch = tempfile::tempdir().unwrap();
            let above = absolute(scratch.path()).unwrap();
            let [root, source, ignored] = ["a", "a/src", "a/target"].map(|it| above.join(it));
            [&source, &ignored].iter().for_each(|it| fs::create_dir_all(it).unwrap());
            let (sender, changes) = mpsc::channel();
            let mut watches = Watches::new(mode, move |scope| drop(sender.send(scope)));
            [&root, &source, &above].iter().for_each(|it| watches.cover(it).unwrap());

            let files = [&above, &root, &source, &ignored].map(|it| it.join("file"));
            files.iter().for_each(|it| fs::write(it, "text").unwrap());
            watches.flush().unwrap();
            let paths = changes.try_iter().flat_map(|scope| match scope {
                Scope::Paths(paths) => paths,
                Scope::Everything => panic!("no event was lost"),
            });
            assert_eq!(FxHashSet::from_iter(paths), files[..3].iter().cloned().collect());
        }
    }
}
