//! What has changed lately, as git knows it.

use super::Snapshot;
use crate::cancel::{CancelToken, Cancellable};
use crate::workspace::changes;

const COMMITS: usize = 5;
/// More than a row has room for.
const NAMES: usize = 12;

/// A commit, or the edits that are not committed yet.
#[derive(Clone, Debug)]
pub struct RecentChange {
    /// The revision just before it.
    pub since: String,
    pub when: String,
    pub what: String,
}

/// The newest first. There are none where git cannot say, such as outside a repository.
pub fn recent_changes(snapshot: &Snapshot, cancel: &CancelToken) -> Cancellable<Vec<RecentChange>> {
    // A profile that is opened alone has no folder.
    if snapshot.options.is_none() {
        return Ok(Vec::new());
    }
    let graph = &*snapshot.graph;
    let edited = changes::since(graph, "HEAD", cancel).unwrap_or_default();
    cancel.check()?;
    let names = edited.functions.iter().chain(&edited.symbols).take(NAMES);
    let what = Vec::from_iter(names.map(|&it| graph.function(it).label())).join(", ");
    let uncommitted = Some(RecentChange { since: "HEAD".into(), when: "uncommitted".into(), what });
    let commits = changes::latest_commits(graph, COMMITS).unwrap_or_default().into_iter();
    let commits =
        commits.map(|it| RecentChange { since: it.parent, when: it.age, what: it.subject });
    Ok(uncommitted.filter(|it| !it.what.is_empty()).into_iter().chain(commits).collect())
}
