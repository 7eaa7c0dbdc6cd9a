//! Limits dispatch during a walk: after `left.init()`, only overrides that a `Left` can run are followed.
//!
//! A call and the dispatches to overrides that follow it are one event at run time. So whoever
//! walks over them carries the receiver forward, or the overriding class backward. [`allows`] and
//! [`beyond`] are the rule for one site. A row of a tree has many, and carries a [`Narrowing`].

use smallvec::SmallVec;

use super::Snapshot;
use crate::graph::{CallSite, Direction, TextId};

/// Whether a walk in `direction` that has `carried` can go on over `site`.
pub(super) fn allows(
    snapshot: &Snapshot,
    direction: Direction,
    carried: TextId,
    site: &CallSite,
) -> bool {
    match (direction, site.is_override()) {
        (Direction::Callees, true) => snapshot.admits(carried, site.receiver),
        (Direction::Callers, false) => snapshot.admits(site.receiver, carried),
        _ => true,
    }
}

/// What it carries after that. An empty text rules nothing out.
pub(super) fn beyond(direction: Direction, carried: TextId, site: &CallSite) -> TextId {
    match (direction, site.is_override()) {
        (Direction::Callers, false) => TextId::default(),
        (Direction::Callees, true) => carried,
        (Direction::Callers, true) if !carried.is_empty() => carried,
        _ => site.receiver,
    }
}

/// Towards callees, the receivers of the calls that led here. Towards callers, the classes whose
/// overrides did. The default rules nothing out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Narrowing(SmallVec<[TextId; 2]>);

impl Narrowing {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a walk in `direction` can go on over `site`.
    pub(super) fn allows(
        &self,
        snapshot: &Snapshot,
        direction: Direction,
        site: &CallSite,
    ) -> bool {
        self.is_empty() || self.0.iter().any(|&it| allows(snapshot, direction, it, site))
    }

    /// What holds once a walk in `direction` has gone over any one of `sites`.
    pub(super) fn beyond(&self, direction: Direction, sites: &[CallSite]) -> Narrowing {
        let before = if self.is_empty() { &[TextId::default()][..] } else { &self.0 };
        let mut after = SmallVec::new();
        for site in sites {
            after.extend(before.iter().map(|&it| beyond(direction, it, site)));
            if after.last().is_some_and(|it: &TextId| it.is_empty()) {
                return Narrowing::default();
            }
        }
        after.sort_unstable();
        after.dedup();
        Narrowing(after)
    }
}
