//! The questions against brute force on random graphs, and on graphs too deep for recursion.

use std::collections::BTreeSet;

use callscope::graph::{
    Builder, Confidence, Direction, EdgeKind, FunctionId, Graph, Location, NewFunction,
};
use callscope::query::{self, Depth, Exports, Filter, Recursion, Tree};

use crate::sketch::site;

const SIZE: usize = 8;

fn graph_of(
    size: usize,
    calls: impl IntoIterator<Item = (usize, usize)>,
) -> (Graph, Vec<FunctionId>) {
    let mut builder = Builder::new("/project".into());
    let location = Location { file: builder.add_file("a.x", "x", 1), line: 1 };
    let function = NewFunction { location: Some(location), ..NewFunction::default() };
    let ids: Vec<_> = (0..size).map(|_| builder.add_function(function)).collect();
    for (caller, callee) in calls {
        builder.add_call(
            ids[caller],
            ids[callee],
            site(location, 0, EdgeKind::Call, Confidence::Exact),
        );
    }
    (builder.finish(), ids)
}

fn random_calls(seed: u64) -> BTreeSet<(usize, usize)> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..random.usize(..24)).map(|_| (random.usize(..SIZE), random.usize(..SIZE))).collect()
}

/// Every path from `from` to `to` that passes no function twice.
fn all_paths(calls: &BTreeSet<(usize, usize)>, from: usize, to: usize) -> Vec<Vec<usize>> {
    let (mut open, mut found) = (vec![vec![from]], Vec::new());
    while let Some(path) = open.pop() {
        let end = path[path.len() - 1];
        if end == to {
            found.push(path);
            continue;
        }
        let next = (0..SIZE).filter(|next| calls.contains(&(end, *next)) && !path.contains(next));
        open.extend(next.map(|next| [&path[..], &[next]].concat()));
    }
    found
}

#[test]
fn paths_are_all_those_within_three_steps_of_the_shortest() {
    for seed in 0..300 {
        let calls = random_calls(seed);
        let (graph, ids) = graph_of(SIZE, calls.clone());
        let mut expected = all_paths(&calls, 0, 1);
        let shortest = expected.iter().map(Vec::len).min().unwrap_or(0);
        expected.retain(|path| path.len() <= shortest + 3);
        expected.sort();

        let chains = query::paths(&graph, &Filter::default(), ids[0], ids[1], usize::MAX);
        assert!(chains.is_sorted_by_key(|chain| chain.steps.len()), "seed {seed}");
        let callees = |steps: &[query::Step]| -> Vec<usize> {
            [0].into_iter().chain(steps.iter().map(|step| step.callee.index())).collect()
        };
        let mut found: Vec<_> = chains.iter().map(|chain| callees(&chain.steps)).collect();
        found.sort();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn cycles_are_the_groups_that_reach_each_other() {
    for seed in 0..300 {
        let calls = random_calls(seed);
        let (graph, _) = graph_of(SIZE, calls.clone());
        let reaches = |from, to| !all_paths(&calls, from, to).is_empty();
        let expected: BTreeSet<Vec<usize>> = (0..SIZE)
            .map(|a| (0..SIZE).filter(|&b| reaches(a, b) && reaches(b, a)).collect::<Vec<_>>())
            .filter(|group| group.len() > 1 || calls.contains(&(group[0], group[0])))
            .collect();

        let cycles = query::cycles(&graph, &Filter::default(), Recursion::Direct);
        let groups = cycles.iter().map(|it| it.functions.iter().map(|id| id.index()).collect());
        assert_eq!(groups.collect::<BTreeSet<_>>(), expected, "seed {seed}");
        for cycle in cycles {
            let end = cycle.example.steps.iter().fold(cycle.example.start, |at, step| {
                assert!(calls.contains(&(at.index(), step.callee.index())), "seed {seed}");
                step.callee
            });
            assert_eq!(end, cycle.example.start, "seed {seed}");
        }
    }
}

#[test]
fn an_outline_has_each_call_within_its_depth_once() {
    for seed in 0..300 {
        let (calls, depth) = (random_calls(seed), seed as usize % 5);
        let (graph, ids) = graph_of(SIZE, calls.clone());
        let is_open = |function| all_paths(&calls, 0, function).iter().any(|it| it.len() <= depth);
        let expected: Vec<_> = calls.iter().copied().filter(|call| is_open(call.0)).collect();

        let filter = Filter::default();
        let tree = Tree::new(&graph, &filter, Direction::Callees);
        let (rows, _) = tree.outline(ids[0], Depth::AtMost(depth), |_, _| ());
        let mut found: Vec<_> = rows
            .iter()
            .map(|row| (row.parent.function().index(), row.child.node.function().index()))
            .collect();
        found.sort_unstable();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn a_ring_of_200_000_functions_overflows_no_stack() {
    const LENGTH: usize = 200_000;
    let (graph, ids) = graph_of(LENGTH, (0..LENGTH).map(|index| (index, (index + 1) % LENGTH)));
    let (filter, first, last) = (Filter::default(), ids[0], ids[LENGTH - 1]);
    assert_eq!(query::paths(&graph, &filter, first, last, 3)[0].steps.len(), LENGTH - 1);
    assert_eq!(query::cycles(&graph, &filter, Recursion::Direct)[0].example.steps.len(), LENGTH);
    assert_eq!(query::reach_count(&graph, &filter, first, Direction::Callers), LENGTH - 1);
    assert_eq!(query::impact(&graph, &filter, &[first]).callers.len(), LENGTH - 1);
    assert_eq!(query::unused(&graph, &filter, Exports::Used).len(), LENGTH);
    let tree = Tree::new(&graph, &filter, Direction::Callees);
    assert_eq!(tree.outline(first, Depth::AtMost(usize::MAX), |_, _| ()).0.len(), LENGTH);
}
