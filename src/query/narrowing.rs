//! Limits dispatch during a walk: after `left.init()`, only overrides that a `Left` can run are followed.
//!
//! A call and the dispatches to overrides that follow it are one event at run time. So whoever
//! walks over them carries the receiver forward, or the overriding class backward. The search
//! for paths carries one receiver by the same rule, in `paths/chains.rs`, since it takes one site a step.

use smallvec::SmallVec;

use super::Snapshot;
use crate::graph::{CallSite, Direction, TextId};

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
        self.is_empty()
            || self.0.iter().any(|&carried| match (direction, site.is_override()) {
                (Direction::Callees, true) => snapshot.admits(carried, site.receiver),
                (Direction::Callers, false) => snapshot.admits(site.receiver, carried),
                _ => true,
            })
    }

    /// What holds once a walk in `direction` has gone over any one of `sites`.
    pub(super) fn beyond(&self, direction: Direction, sites: &[CallSite]) -> Narrowing {
        let mut beyond = SmallVec::new();
        for site in sites {
            let carried = match (direction, site.is_override()) {
                (Direction::Callers, false) => &[][..],
                (Direction::Callees, true) => &self.0,
                (Direction::Callers, true) if !self.is_empty() => &self.0,
                _ => std::slice::from_ref(&site.receiver),
            };
            if carried.first().is_none_or(|it| it.is_empty()) {
                return Narrowing::default();
            }
            beyond.extend_from_slice(carried);
        }
        beyond.sort_unstable();
        beyond.dedup();
        Narrowing(beyond)
    }
}
