//! How hard a chain is to believe, by which chains are ranked.
//!
//! The weights go by the shape of the graph alone, so they hold for any language or graph file.
//! They rank only chains that change variant, and enter test code, equally often.

use super::Step;
use crate::graph::{Confidence, EdgeKind, Graph};

/// Chains this much longer than the best are still of interest; longer ones are noise.
const MAX_EXTRA_STEPS: u32 = 3;

/// The weight of any step. The other weights are added to it.
const CALL: u32 = 4;
/// Enough to break a tie: for a step that is no call, or leads to another platform's variant.
const INDIRECT: u32 = 1;
/// A guess loses to a way that takes one more call, and beats one that takes two.
const GUESS: u32 = 6;
/// For each doubling of the functions that a dispatch may lead to. One of 256 weighs four calls.
const DOUBLING: u32 = 2;

/// A function with this many callers is taken for a utility, such as logging, panicking or
/// allocation. What it calls in turn seldom runs for any one of them.
const MIN_CALLERS_OF_UTILITY: u32 = 16;
/// Some real chains do pass a utility, such as a scheduler, so its weight has a bound.
const MAX_DETOUR: u32 = 4 * CALL;

/// Compared field by field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost {
    variant_changes: u16,
    /// Steps from production code into test code, as from an interface to a fake.
    test_entries: u16,
    weight: u32,
    steps: u32,
}

impl Cost {
    const ZERO: Cost = Cost { variant_changes: 0, test_entries: 0, weight: 0, steps: 0 };
    /// The least that a step costs.
    pub const STEP: Cost = Cost { weight: CALL, steps: 1, ..Cost::ZERO };
    pub const VARIANT_CHANGE: Cost = Cost { variant_changes: 1, ..Cost::ZERO };
    pub const TEST_ENTRY: Cost = Cost { test_entries: 1, ..Cost::ZERO };
    pub const UNREACHED: Cost = Cost {
        variant_changes: u16::MAX,
        test_entries: u16::MAX,
        weight: u32::MAX,
        steps: u32::MAX,
    };

    pub fn of(graph: &Graph, Step { caller, callee, site }: Step) -> Cost {
        let weight = CALL
            + INDIRECT * u32::from(site.kind != EdgeKind::Call)
            + INDIRECT * u32::from(graph.preferred_variant(callee) != callee)
            + GUESS * u32::from(site.confidence != Confidence::Exact);
        let step = Cost { weight, ..Cost::STEP };
        match site.kind {
            // The choice among overrides depends on the receiver, which the search knows.
            _ if site.is_override() => step,
            EdgeKind::Dispatch => step.plus(Cost::of_choice(graph.dispatch_count(caller))),
            _ => step.plus(Cost::of_detour(graph.in_degree(caller))),
        }
    }

    /// Of a dispatch to one of `count` functions.
    pub fn of_choice(count: usize) -> Cost {
        Cost { weight: DOUBLING * count.max(1).ilog2(), ..Cost::default() }
    }

    /// Of going through the body of a function that has so many `callers`.
    fn of_detour(callers: u32) -> Cost {
        let doublings = (callers / MIN_CALLERS_OF_UTILITY).checked_ilog2();
        let weight = doublings.map_or(0, |it| (CALL + INDIRECT + DOUBLING * it).min(MAX_DETOUR));
        Cost { weight, ..Cost::default() }
    }

    pub fn plus(self, other: Cost) -> Cost {
        Cost {
            variant_changes: self.variant_changes.saturating_add(other.variant_changes),
            test_entries: self.test_entries.saturating_add(other.test_entries),
            weight: self.weight + other.weight,
            steps: self.steps + other.steps,
        }
    }

    /// Whether a chain of this cost is worth giving beside the `best` one.
    pub fn is_near(self, best: Cost) -> bool {
        self.variant_changes <= best.variant_changes
            && self.steps <= best.steps.saturating_add(MAX_EXTRA_STEPS)
    }
}
