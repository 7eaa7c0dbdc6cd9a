//! The questions against brute force on random graphs, and on graphs too deep for recursion.

use std::collections::BTreeSet;
use std::sync::Arc;

use callscope::cancel::Cancelled;
use callscope::graph::visit::{Subgraph, Variants};
use callscope::graph::{
    Builder, Confidence, Direction, EdgeKind, FunctionId, Location, NewFunction,
};
use callscope::query::{
    self, Analysis, Depth, Exports, Filter, Outline, Recursion, Snapshot, Tree,
};
use callscope::search::Query;

use crate::sketch::{running, site};

const SIZE: usize = 8;

pub fn graph_of(
    size: usize,
    calls: impl IntoIterator<Item = (usize, usize)>,
) -> (Analysis, Vec<FunctionId>) {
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
    (Analysis::new(Snapshot::new(Arc::new(builder.finish())), Filter::default()), ids)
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
        let (analysis, ids) = graph_of(SIZE, calls.clone());
        let mut expected = all_paths(&calls, 0, 1);
        let shortest = expected.iter().map(Vec::len).min().unwrap_or(0);
        expected.retain(|path| path.len() <= shortest + 3);
        expected.sort();

        let chains =
            query::paths(&analysis, Some(ids[0]), ids[1], usize::MAX, &running()).unwrap().chains;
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
        let (analysis, _) = graph_of(SIZE, calls.clone());
        let reaches = |from, to| !all_paths(&calls, from, to).is_empty();
        let expected: BTreeSet<Vec<usize>> = (0..SIZE)
            .map(|a| (0..SIZE).filter(|&b| reaches(a, b) && reaches(b, a)).collect::<Vec<_>>())
            .filter(|group| group.len() > 1 || calls.contains(&(group[0], group[0])))
            .collect();

        let cycles = query::cycles(&analysis, Recursion::Direct, &running()).unwrap();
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
        let (analysis, ids) = graph_of(SIZE, calls.clone());
        let is_open = |function| all_paths(&calls, 0, function).iter().any(|it| it.len() <= depth);
        let expected: Vec<_> = calls.iter().copied().filter(|call| is_open(call.0)).collect();

        let tree = Tree::new(&analysis, Direction::Callees);
        let outline = Outline::new(tree, ids[0], Depth::AtMost(depth), &running()).unwrap();
        let mut found: Vec<_> = outline
            .rows()
            .map(|row| (row.parent.function().index(), row.child.node.function().index()))
            .collect();
        found.sort_unstable();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn a_ring_of_200_000_functions_overflows_no_stack() {
    const LENGTH: usize = 200_000;
    let (analysis, ids) = graph_of(LENGTH, (0..LENGTH).map(|index| (index, (index + 1) % LENGTH)));
    let (first, last) = (ids[0], ids[LENGTH - 1]);
    assert_eq!(
        query::paths(&analysis, Some(first), last, 3, &running()).unwrap().chains[0].steps.len(),
        LENGTH - 1
    );
    assert_eq!(
        query::cycles(&analysis, Recursion::Direct, &running()).unwrap()[0].example.steps.len(),
        LENGTH
    );
    assert_eq!(
        query::reach_count(&analysis, first, Direction::Callers, &running()).unwrap(),
        LENGTH - 1
    );
    assert_eq!(query::impact(&analysis, &[first], &running()).unwrap().callers.len(), LENGTH - 1);
    assert_eq!(query::unused(&analysis, Exports::Used, &running()).unwrap().len(), LENGTH);
    let tree = Tree::new(&analysis, Direction::Callees);
    let outline = Outline::new(tree, first, Depth::AtMost(usize::MAX), &running()).unwrap();
    assert_eq!(outline.rows().count(), LENGTH);
}

/// `size` functions that all call each other, and one more that only the first calls.
pub fn clique_calls(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(move |a| (0..size).map(move |b| (a, b))).chain([(0, size)])
}

#[test]
fn a_search_for_paths_that_reaches_its_limit_says_so() {
    let (analysis, ids) = graph_of(301, clique_calls(300));
    let paths = |to| query::paths(&analysis, Some(ids[0]), ids[to], 3, &running()).unwrap();
    assert_eq!((paths(300).chains.len(), paths(300).is_truncated), (1, true));
    assert_eq!((paths(1).chains.len(), paths(1).is_truncated), (3, false));
}

#[test]
fn every_slow_question_stops_when_it_is_cancelled() {
    let (analysis, ids) = graph_of(SIZE + 1, clique_calls(SIZE));
    let (analysis, first, cancel) = (&analysis, ids[0], &running());
    cancel.cancel();
    let tree = Tree::new(analysis, Direction::Callees);
    let stops = [
        query::paths(analysis, Some(first), ids[1], 3, cancel).err(),
        query::cycles(analysis, Recursion::Direct, cancel).err(),
        query::unused(analysis, Exports::Used, cancel).err(),
        query::impact(analysis, &[first], cancel).err(),
        query::overview(analysis, 1, cancel).err(),
        query::reach_count(analysis, first, Direction::Callers, cancel).err(),
        query::find(analysis, &Query::default(), 1, cancel).err(),
        query::leading_to(analysis, ".*", Direction::Callees, cancel).unwrap_err().downcast().ok(),
        Outline::new(tree, first, Depth::AtMost(9), cancel).err(),
    ];
    assert_eq!(stops, [Some(Cancelled); 9]);
}

#[test]
fn a_search_that_is_cancelled_midway_visits_no_more() {
    let (analysis, ids) = graph_of(100, (0..99).map(|index| (index, index + 1)));
    let (graph, cancel) = (analysis.graph(), &running());
    let subgraph = Subgraph { graph, direction: Direction::Callees, keeps: |_| true, cancel };
    let mut farthest = 0;
    let outcome = subgraph.breadth_first(&ids[..1], Variants::Apart, |_, distance| {
        farthest = distance;
        if distance == 5 {
            cancel.cancel();
        }
    });
    assert_eq!((outcome, farthest), (Err(Cancelled), 6));
}
