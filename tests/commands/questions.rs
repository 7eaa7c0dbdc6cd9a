//! Paths, reach, cycles, unused functions, impact and the overview.

use callscope::graph::Direction::{Callees, Callers};
use callscope::query::{self, Affected, Exports, Filter, Noise, Recursion};

use crate::sketch::{Sketch, hiding, running};

fn paths(graph: &str, filter: &Filter, limit: usize) -> Vec<String> {
    let sketch = Sketch::new(graph);
    let chains = query::paths(
        &sketch.through(filter),
        Some(sketch.id("a")),
        sketch.id("z"),
        limit,
        &running(),
    )
    .unwrap()
    .chains;
    chains.iter().map(|chain| sketch.chain(chain)).collect()
}

#[test]
fn paths_come_most_believable_first() {
    let graph = "a ~ guess; a > long sure; guess > z; long > sure; sure > z a";
    assert_eq!(paths(graph, &Filter::default(), 9), ["a sure z", "a long sure z", "a guess z"]);
    assert_eq!(paths(graph, &Filter::default(), 1), ["a sure z"]);
    assert_eq!(paths(graph, &hiding(Noise::Doubtful), 9), ["a sure z", "a long sure z"]);
}

#[test]
fn a_path_follows_dispatch_and_references_but_no_guess() {
    assert_eq!(paths("a > i; i : b; b & z", &Filter::default(), 9), ["a i b z"]);
    assert_eq!(paths("a > ?z; z > a", &Filter::default(), 9), [""; 0]);
}

#[test]
fn a_path_may_end_at_a_hidden_function_but_not_pass_one() {
    let graph = "a > t b; t > z; b > c; c > z; t is test; z is test; a is test";
    assert_eq!(paths(graph, &hiding(Noise::Tests), 9), ["a b c z"]);
}

#[test]
fn a_path_changes_variant_only_if_it_must() {
    let graph = "a > f@linux; f@mac > z";
    assert_eq!(paths(graph, &Filter::default(), 9), ["a f@linux z"]);
    assert_eq!(paths(&format!("{graph}; a > b; b > c; c > z"), &Filter::default(), 9), ["a b c z"]);
}

#[test]
fn entry_points_come_before_tests_and_may_be_named() {
    let mut sketch =
        Sketch::new("main is entry; t is test entry; main > a; a > z; t > z y; task > x");
    callscope::graph::mark_entry_points(&mut sketch.graph, &["task".to_owned()]);
    for (to, expected) in [("z", "main a z"), ("y", "t y"), ("x", "task x"), ("main", "main")] {
        let chains =
            query::paths(&sketch.analysis(), None, sketch.id(to), 9, &running()).unwrap().chains;
        assert_eq!(chains.iter().map(|chain| sketch.chain(chain)).collect::<Vec<_>>(), [expected]);
    }
}

#[test]
fn a_library_is_entered_through_its_other_exports() {
    let sketch = Sketch::new("api is exported; z is exported; api > a; a > z");
    let chains =
        query::paths(&sketch.analysis(), None, sketch.id("z"), 9, &running()).unwrap().chains;
    assert_eq!(chains.iter().map(|chain| sketch.chain(chain)).collect::<Vec<_>>(), ["api a z"]);
}

#[test]
fn reach_counts_variants_once_and_placeholders_never() {
    let sketch = Sketch::new("a ~ f@linux f@mac; a > ?x a; f@mac > z; other > f@linux");
    let count = |label, direction| {
        query::reach_count(&sketch.analysis(), sketch.id(label), direction, &running()).unwrap()
    };
    assert_eq!((count("a", Callees), count("z", Callers)), (2, 3));
}

#[test]
fn cycles_come_largest_first_each_with_a_loop() {
    let sketch = Sketch::new("s > s; a > a b; b > c; c > a d; d > a; i : m; m > i; x > a");
    let cycles = |recursion| -> Vec<String> {
        let cycles = query::cycles(&sketch.analysis(), recursion, &running()).unwrap().into_iter();
        cycles.map(|it| sketch.labels(it.functions) + ": " + &sketch.chain(&it.example)).collect()
    };
    assert_eq!(cycles(Recursion::Direct), ["a b c d: a b c a", "s: s s"]);
    assert_eq!(cycles(Recursion::Indirect), ["a b c d: a b c a", "i m: i m i", "s: s s"]);
}

fn unused(graph: &str, filter: &Filter, exports: Exports) -> String {
    let sketch = Sketch::new(graph);
    sketch.labels(
        query::unused(&sketch.through(filter), exports, &running())
            .unwrap()
            .iter()
            .map(|it| it.function),
    )
}

#[test]
fn unused_spares_whatever_may_be_used() {
    let graph = "main is entry; main > ?maybe f@linux; main & callback; x.maybe > helper; \
        f@mac > mac_only; on_load is hook; i is abstract; i : method; Api is exported; \
        Api > inner; dead > deader; loner > loner";
    assert_eq!(unused(graph, &Filter::default(), Exports::Used), "dead deader loner");
    assert_eq!(unused(graph, &Filter::default(), Exports::Ignored), "Api inner dead deader loner");
}

#[test]
fn hidden_tests_still_use_what_they_call() {
    let graph = "t is test entry; t > f; helper is test; dead > f";
    assert_eq!(unused(graph, &hiding(Noise::Tests), Exports::Used), "dead");
}

#[test]
fn unused_tells_which_have_callers() {
    let sketch = Sketch::new("dead > deader dead");
    let unused = query::unused(&sketch.analysis(), Exports::Used, &running()).unwrap();
    assert_eq!(unused.iter().map(|it| it.has_callers).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn impact_is_ordered_by_distance_then_directness_then_package() {
    let sketch = Sketch::new(
        "i : p.f@linux; guess ~ p.f@linux; q.a > p.f@linux; p.b > p.f@linux; far > i; x > ?f; \
         q.t is test entry; q.t > p.b; p.t is test entry; p.t > p.f@linux; p.f@mac > y",
    );
    let impact = query::impact(&sketch.analysis(), &[sketch.id("p.f@mac")], &running()).unwrap();
    let labels = |all: &[Affected]| sketch.labels(all.iter().map(|it| it.function));
    assert_eq!(labels(&impact.callers), "p.b q.a guess i far");
    assert_eq!(labels(&impact.tests), "p.t q.t");
    assert_eq!((impact.callers[4].distance, impact.callers[4].is_indirect), (2, true));
    assert_eq!(impact.possible_calls, 1);
}

#[test]
fn the_overview_counts_sites_and_ranks_by_functions() {
    let sketch = Sketch::new("a > b b c ?x; a & b; b ~ c; i : c; c > out; out is external");
    let overview = query::overview(&sketch.analysis(), 2, &running()).unwrap();
    assert_eq!((overview.exact_calls, overview.likely_calls, overview.unresolved_calls), (4, 1, 1));
    assert_eq!((overview.dispatches, overview.references), (1, 1));
    assert_eq!((overview.languages[0].functions, overview.external_functions), (4, 1));
    assert_eq!(overview.most_called, [(sketch.id("c"), 2), (sketch.id("b"), 1)]);
    assert_eq!(overview.widest[0], (sketch.id("a"), 3));
}

#[test]
fn a_chain_goes_through_the_preferred_variant_if_it_can() {
    let sketch = Sketch::new("f@linux > z; a : f@mac; a : f@linux; f@mac > z");
    let (from, to) = (sketch.id("a"), sketch.id("z"));
    let chains = query::paths(&sketch.analysis(), Some(from), to, 1, &running()).unwrap().chains;
    assert_eq!(chains[0].steps[0].callee, sketch.id("f@linux"));
}
