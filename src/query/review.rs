//! A change as a reviewer reads it: what changed, each file's diff, and the calls that came and went.

use rustc_hash::FxHashMap;

use super::{Analysis, Changes, Child, Link, Node, Snapshot, changed_since};
use crate::cancel::CancelToken;
use crate::graph::{CallSite, Direction, EdgeKind, FileId, Function, Tags};
use crate::workspace::changes::{FileDiff, RemovedCall, diffs};

#[derive(Default)]
pub struct Review {
    pub revision: String,
    pub changes: Changes,
    diffs: FxHashMap<FileId, FileDiff>,
}

pub fn review(snapshot: &Snapshot, revision: &str, cancel: &CancelToken) -> anyhow::Result<Review> {
    let (graph, mut changes) = (&*snapshot.graph, changed_since(snapshot, revision, cancel)?);
    let diffs = diffs(graph, std::mem::take(&mut changes.earlier_texts), cancel);
    cancel.check()?;
    Ok(Review { revision: revision.to_owned(), changes, diffs })
}

impl Analysis {
    /// Empty unless a change is under review.
    pub fn diff(&self, file: FileId) -> &FileDiff {
        self.review.as_ref().and_then(|it| it.diffs.get(&file)).unwrap_or(FileDiff::EMPTY)
    }

    /// Whether the row's caller did not call it before.
    pub fn is_added_call(&self, row: &Child) -> bool {
        let is_added = |site: &CallSite| {
            site.kind != EdgeKind::Dispatch
                && self.diff(site.location.file).is_added_call(site.location.line, site.byte_column)
        };
        !row.sites.is_empty() && row.sites.iter().all(is_added)
    }

    pub fn removed_calls(&self, function: Function<'_>) -> impl Iterator<Item = &RemovedCall> {
        let location = function.location();
        let line = location.filter(|_| !function.is(Tags::TOP_LEVEL)).map(|it| it.line);
        let all = location.into_iter().flat_map(|it| &self.diff(it.file).removed_calls);
        all.filter(move |it| it.function_line == line)
    }

    /// The first line of `function` that was edited.
    pub fn first_change(&self, function: Function<'_>) -> Option<u32> {
        let location = function.location()?;
        self.diff(location.file).first_change(location.line..function.end_line() + 1)
    }

    /// Whether a call was added to `function`, or removed from it.
    pub fn has_changed_calls(&self, function: Function<'_>) -> bool {
        let rows = super::Tree::new(self, Direction::Callees).children(Node::Function(function.id));
        rows.rows.iter().any(|it| matches!(it.link, Link::Removed { .. }) || self.is_added_call(it))
    }

    /// Puts a row for each call that `function` lost among its `rows`, where the call stood.
    pub(super) fn add_removed_calls(&self, function: Function<'_>, rows: &mut Vec<Child>) {
        for (number, &call) in (0..).zip(self.removed_calls(function)) {
            let is_below =
                |row: &Child| row.sites.first().is_some_and(|it| it.location.line >= call.line);
            let place = rows.iter().position(is_below).unwrap_or(rows.len());
            let RemovedCall { name, line, row, .. } = call;
            let link = Link::Removed { name, line, diff_row: row as u32 };
            rows.insert(place, Child::new(Node::RemovedCall(function.id, number), link, []));
        }
    }
}
