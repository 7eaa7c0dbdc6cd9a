//! Takes a profile and yields its stacks merged by function, which is what a flame graph draws.

use super::{Profile, ROOT, Trie};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::Direction;
use crate::graph::cost::Cost;

/// What was measured for a function at the end of one chain of calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// The flat part is that of the stacks which go no further.
    pub cost: Cost,
    /// The cumulative cost of the same chain in the base.
    pub base: f64,
    /// The profile's frame, and so the line, with most of the cost. `None` if only the base has any.
    pub frame: Option<u32>,
    /// By how much `frame` leads the others.
    lead: f64,
}

impl Tally {
    /// Chooses the frame by Boyer and Moore's majority vote, which needs no count for each.
    pub(super) fn add(&mut self, frame: u32, amount: f64) {
        self.cost.cumulative += amount;
        self.lead += if self.frame == Some(frame) { amount.abs() } else { -amount.abs() };
        if self.lead < 0.0 {
            (self.frame, self.lead) = (Some(frame), -self.lead);
        }
    }
}

impl Profile {
    /// The keys are indexes for [`Profile::text`]. Towards the callees, stacks start at their
    /// outermost caller. Towards the callers, they start at the function that was running.
    pub fn call_tree(
        &self,
        direction: Direction,
        cancel: &CancelToken,
    ) -> Cancellable<Trie<Tally>> {
        let mut tree = match &self.call_table {
            Some(table) => table.estimate_tree(self, direction, cancel)?,
            None => self.merge_stacks(direction, cancel)?,
        };
        tree[ROOT].cost.cumulative = self.total();
        if let Some(base) = &self.base {
            let (base_tree, mut merged) = (base.profile.call_tree(direction, cancel)?, vec![ROOT]);
            for node in base_tree.nodes().skip(1) {
                let parent = merged[base_tree.parent(node) as usize];
                merged.push(tree.child(parent, base.names[&base_tree.key(node)]));
            }
            for (node, merged) in base_tree.nodes().zip(merged) {
                tree[merged].base += base_tree[node].cost.cumulative;
            }
        }
        Ok(tree)
    }

    /// Whether the chains of [`Profile::call_tree`] are put together from single calls.
    pub fn has_estimated_stacks(&self) -> bool {
        self.call_table.is_some() || self.base().is_some_and(Profile::has_estimated_stacks)
    }

    fn merge_stacks(&self, direction: Direction, cancel: &CancelToken) -> Cancellable<Trie<Tally>> {
        let mut tree = Trie::<Tally>::default();
        for (mut stack, amount) in self.samples() {
            cancel.check()?;
            if direction == Direction::Callers {
                stack.reverse();
            }
            let mut node = ROOT;
            for frame in stack {
                node = tree.child(node, self.name_index(frame));
                tree[node].add(frame, amount);
            }
            tree[node].cost.flat += amount;
        }
        Ok(tree)
    }
}
