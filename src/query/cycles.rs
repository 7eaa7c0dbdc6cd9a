//! Self and mutual recursion.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Analysis, Chain, Step};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::visit::Subgraph;
use crate::graph::{Direction, Edge, EdgeKind, FunctionId};

/// Functions that can each reach all the others, or one that calls itself.
#[derive(Clone, Debug)]
pub struct Cycle {
    /// In order of id.
    pub functions: Vec<FunctionId>,
    /// A shortest loop through the member that most others call. It ends where it starts.
    pub example: Chain,
}

/// Which edges count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recursion {
    Direct,
    /// Dispatch and references too. They tie most of a large program into one group.
    Indirect,
}

/// The largest group first.
pub fn cycles(
    analysis: &Analysis,
    recursion: Recursion,
    cancel: &CancelToken,
) -> Cancellable<Vec<Cycle>> {
    let (graph, filter) = (analysis.graph(), &analysis.filter);
    let shown = filter.shown(graph);
    let keeps = |edge: Edge<'_>| {
        shown[edge.caller.index()]
            && shown[edge.callee.index()]
            && (recursion == Recursion::Indirect || edge.kind() == EdgeKind::Call)
            && filter.follows(edge)
    };
    let mut cycles = Vec::new();
    let calls = Subgraph { graph, direction: Direction::Callees, keeps, cancel };
    for mut functions in calls.cyclic_components()? {
        functions.sort_unstable();
        let example = example(analysis, &functions, keeps, cancel)?;
        cycles.push(Cycle { functions, example });
    }
    cycles.sort_by_key(|cycle| (Reverse(cycle.functions.len()), cycle.functions[0]));
    Ok(cycles)
}

fn example(
    analysis: &Analysis,
    group: &[FunctionId],
    counts: impl Fn(Edge<'_>) -> bool,
    cancel: &CancelToken,
) -> Cancellable<Chain> {
    let graph = analysis.graph();
    let mut caller_counts: FxHashMap<_, u32> = group.iter().map(|&member| (member, 0)).collect();
    // A member that calls itself would be a poor example of a larger group.
    let counts = |edge: Edge<'_>| (edge.caller != edge.callee || group.len() == 1) && counts(edge);
    for &member in group {
        cancel.check()?;
        for edge in graph.edges(member, Direction::Callees).filter(|&edge| counts(edge)) {
            caller_counts.entry(edge.callee).and_modify(|count| *count += 1);
        }
    }
    let most_called = group.iter().min_by_key(|member| Reverse(caller_counts[member]));
    let start = *most_called.expect("a group has a member");

    let keeps = |edge: Edge<'_>| caller_counts.contains_key(&edge.callee) && counts(edge);
    let within_group = Subgraph { graph, direction: Direction::Callees, keeps, cancel };
    let edges = within_group.shortest_loop(start)?.into_iter();
    Ok(Chain {
        start,
        steps: edges.filter_map(|edge| Step::along(edge, &analysis.filter)).collect(),
    })
}
