//! The functions that the user has singled out: bookmarks, and one end of a path.

use anyhow::Result;

use crate::graph::FunctionId;
use crate::query::{Snapshot, StableName};
use crate::tui::persistence::Storage;

#[derive(Default)]
pub struct Marks {
    /// The function that paths are to start from.
    pub path_start: Option<StableName>,
    pub bookmarks: Vec<StableName>,
}

impl Marks {
    pub fn is_path_start(&self, snapshot: &Snapshot, function: FunctionId) -> bool {
        self.path_start.iter().any(|name| snapshot.is_named(function, name))
    }

    pub fn is_bookmarked(&self, snapshot: &Snapshot, function: FunctionId) -> bool {
        self.bookmarks.iter().any(|name| snapshot.is_named(function, name))
    }

    /// Returns whether `function` is now marked.
    pub fn toggle_path_start(&mut self, snapshot: &Snapshot, function: FunctionId) -> bool {
        let is_new = !self.is_path_start(snapshot, function);
        self.path_start = is_new.then(|| snapshot.name(function));
        is_new
    }

    /// Returns whether `function` is now bookmarked. If saving fails, the change lasts for this run.
    pub fn toggle_bookmark(
        &mut self,
        snapshot: &Snapshot,
        function: FunctionId,
        storage: Option<&Storage>,
    ) -> Result<bool> {
        let is_new = !self.is_bookmarked(snapshot, function);
        let change = |bookmarks: &mut Vec<StableName>| {
            bookmarks.retain(|name| !snapshot.is_named(function, name));
            bookmarks.extend(is_new.then(|| snapshot.name(function)));
        };
        change(&mut self.bookmarks);
        if let Some(storage) = storage {
            self.bookmarks = storage.change_bookmarks(change)?;
        }
        Ok(is_new)
    }
}
