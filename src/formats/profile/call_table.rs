//! What callgrind and cProfile hold in place of stacks: the cost of each function and of each call.
//!
//! Those figures are exact, but they do not say whose calls of a function led to which of its
//! callees. A tree of stacks is estimated by taking all calls of a function to be alike.

use std::collections::BTreeMap;

use super::{Profile, ROOT, Tally, Trie};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::Direction;
use crate::graph::cost::Cost;

/// The chains through a graph can be exponentially many. One with less of the total than this is
/// followed no further: it is a fiftieth of a cell on a wide screen.
const MIN_FOLLOWED_SHARE: f64 = 1e-4;
/// Ends the estimate for a graph that is both deep and dense, at a few hundred megabytes.
const MAX_NODES: usize = 1 << 21;

#[derive(Clone, Debug, Default)]
pub(super) struct CallTable {
    /// By a frame of each function, with recursion counted once.
    pub(super) cumulative: BTreeMap<u32, f64>,
    pub(super) calls: Vec<Call>,
}

/// All that was spent in the frame `callee` and below, for the frame `caller`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    pub(super) caller: u32,
    pub(super) callee: u32,
    pub(super) amount: f64,
}

/// All the calls between two functions, seen from one of them.
struct Edge {
    /// The name at the far end.
    name: u32,
    tally: Tally,
    is_on_path: bool,
}

/// A step of the depth-first walk. An edge is given by its near end's name and its index there.
enum Visit {
    Enter { node: u32, edge: Option<(usize, usize)> },
    Leave { edge: (usize, usize) },
}

impl CallTable {
    pub(super) fn estimate_tree(
        &self,
        profile: &Profile,
        direction: Direction,
        cancel: &CancelToken,
    ) -> Cancellable<Trie<Tally>> {
        let (costs, mut edges) = (profile.costs_by_name(), self.edges(profile, direction));
        let least = profile.total() * MIN_FOLLOWED_SHARE;
        let mut tree = Trie::<Tally>::default();
        let roots = match direction {
            Direction::Callees => self.outermost(profile, &costs),
            Direction::Callers => profile.samples().map(|(stack, it)| (stack[0], it)).collect(),
        };
        for (frame, amount) in roots {
            let node = tree.child(ROOT, profile.name_index(frame));
            tree[node].add(frame, amount);
        }
        let mut visits =
            Vec::from_iter(tree.nodes().skip(1).map(|node| Visit::Enter { node, edge: None }));
        while let Some(visit) = visits.pop() {
            cancel.check()?;
            let node = match visit {
                Visit::Leave { edge: (name, index) } => {
                    edges[name][index].is_on_path = false;
                    continue;
                }
                Visit::Enter { node, edge: None } => node,
                Visit::Enter { node, edge: Some(edge) } => {
                    edges[edge.0][edge.1].is_on_path = true;
                    visits.push(Visit::Leave { edge });
                    node
                }
            };
            let (name, amount) = (tree.key(node) as usize, tree[node].cost.cumulative);
            // Recursion is shown until it would make the same call again.
            let open = || edges[name].iter().enumerate().filter(|(_, edge)| !edge.is_on_path);
            let Cost { flat, cumulative } = costs[name];
            let (flat, whole) = match direction {
                Direction::Callees => (flat, cumulative),
                Direction::Callers => {
                    (0.0, cumulative.max(open().map(|(_, it)| it.tally.cost.cumulative).sum()))
                }
            };
            let share = amount / whole.max(amount);
            tree[node].cost.flat = flat * share;
            let is_followed = amount >= least || tree.parent(node) == ROOT;
            if !is_followed || tree.nodes().len() > MAX_NODES {
                continue;
            }
            // Calls in a cycle count the same cost again, and so may add up to more than there is.
            let mut left = amount - flat * share;
            for (index, edge) in open() {
                let amount = left.min(edge.tally.cost.cumulative * share);
                let Some(frame) = edge.tally.frame.filter(|_| amount > whole * f64::EPSILON) else {
                    break;
                };
                let child = tree.child(node, edge.name);
                tree[child].add(frame, amount);
                left -= amount;
                visits.push(Visit::Enter { node: child, edge: Some((name, index)) });
            }
        }
        Ok(tree)
    }

    /// For each name, its edges to other functions, costliest first.
    fn edges(&self, profile: &Profile, direction: Direction) -> Vec<Vec<Edge>> {
        let mut tallies = BTreeMap::<[u32; 2], Tally>::new();
        for &Call { caller, callee, amount } in &self.calls {
            let ends =
                if direction == Direction::Callees { [caller, callee] } else { [callee, caller] };
            tallies.entry(ends.map(|it| profile.name_index(it))).or_default().add(ends[1], amount);
        }
        let mut edges = Vec::from_iter(profile.texts.iter().map(|_| Vec::new()));
        for ([near, name], tally) in tallies.into_iter().filter(|([near, far], _)| near != far) {
            edges[near as usize].push(Edge { name, tally, is_on_path: false });
        }
        for edges in &mut edges {
            edges.sort_by(|a, b| b.tally.cost.cumulative.total_cmp(&a.tally.cost.cumulative));
        }
        edges
    }

    /// The frames that stacks start with, and how much of the total starts with each.
    fn outermost(&self, profile: &Profile, costs: &[Cost]) -> Vec<(u32, f64)> {
        let name = |frame| profile.name_index(frame) as usize;
        let mut called = vec![0.0; costs.len()];
        for call in self.calls.iter().filter(|call| name(call.caller) != name(call.callee)) {
            called[name(call.callee)] += call.amount;
        }
        let frames = BTreeMap::from_iter(self.cumulative.keys().map(|&it| (name(it), it)));
        let mut functions = Vec::from_iter(frames);
        functions.sort_by(|a, b| costs[b.0].cumulative.total_cmp(&costs[a.0].cumulative));
        let uncalled = |name: usize| (costs[name].cumulative - called[name]).max(0.0);
        // An outermost function that is also called from below, as Python's `exec` is by `import`,
        // seems to have callers for that part of its cost. It gets the part back here.
        let mut missing = profile.total() - functions.iter().map(|it| uncalled(it.0)).sum::<f64>();
        let amounts = functions.into_iter().map(|(name, frame)| {
            let regained = missing.min(costs[name].cumulative - uncalled(name)).max(0.0);
            missing -= regained;
            (frame, uncalled(name) + regained)
        });
        amounts.filter(|&(_, amount)| amount > 0.0).collect()
    }
}
