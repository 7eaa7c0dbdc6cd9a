//! What a step costs, by which chains are ranked.

use crate::graph::{CallSite, Confidence, EdgeKind, FunctionId, Graph};

/// Chains this much longer than the shortest are still of interest; longer ones are noise.
const MAX_EXTRA_STEPS: u32 = 3;

/// Compared field by field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost {
    variant_changes: u32,
    steps: u32,
    doubts: u32,
}

impl Cost {
    pub const STEP: Cost = Cost { variant_changes: 0, steps: 1, doubts: 0 };
    pub const VARIANT_CHANGE: Cost = Cost { variant_changes: 1, steps: 0, doubts: 0 };
    pub const UNREACHED: Cost = Cost { variant_changes: u32::MAX, steps: 0, doubts: 0 };

    /// A variant for another platform counts against a step too.
    pub fn of(graph: &Graph, callee: FunctionId, site: CallSite) -> Cost {
        let doubts = u32::from(site.kind != EdgeKind::Call)
            + u32::from(graph.preferred_variant(callee) != callee)
            + 2 * u32::from(site.confidence != Confidence::Exact);
        Cost { doubts, ..Cost::STEP }
    }

    pub fn plus(self, other: Cost) -> Cost {
        Cost {
            variant_changes: self.variant_changes + other.variant_changes,
            steps: self.steps + other.steps,
            doubts: self.doubts + other.doubts,
        }
    }

    /// The most that a chain may cost, if this is the least that one does.
    pub fn ceiling(self) -> Cost {
        Cost { steps: self.steps + MAX_EXTRA_STEPS, doubts: u32::MAX, ..self }
    }
}
