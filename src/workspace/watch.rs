//! Hears of changes in the tree's folders.

use std::path::PathBuf;

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::Scope;

/// One watch a folder, since a recursive one would also cover what is ignored.
pub struct Watches {
    watcher: notify::Result<RecommendedWatcher>,
    is_refused: bool,
}

impl Watches {
    pub fn new(on_change: impl Fn(Scope) + Send + 'static) -> Watches {
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            match event {
                Ok(event) if matches!(event.kind, EventKind::Access(_)) => {}
                Ok(event) if !event.paths.is_empty() && !event.need_rescan() => {
                    on_change(Scope::Paths(event.paths));
                }
                // Events were lost.
                _ => on_change(Scope::Everything),
            }
        });
        Watches { watcher, is_refused: false }
    }

    /// Fails once at most. The watches that were granted before that stay.
    pub fn cover(&mut self, folders: &[PathBuf]) -> Result<(), String> {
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
