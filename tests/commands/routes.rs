//! Steering and ranking the chains of `path` and `why`.

use crate::checkout::Checkout;

const GRAPH: &str = "a is entry; a > b c hub; b > z; c > d; d > z; hub > side z; side > hub";

/// Each chain that the command finds in the sketched `graph`, as the names along it.
fn chains(graph: &str, words: &str) -> Vec<String> {
    Checkout::sketched(graph).chains(&format!("{words} graph.json --limit 9"))
}

#[test]
fn a_chain_passes_each_via_in_order() {
    assert_eq!(chains(GRAPH, "path a z --via d"), ["a c d z"]);
    assert_eq!(chains(GRAPH, "why z --via a --via c --via d --via z"), ["a c d z"]);
    assert_eq!(chains(GRAPH, "path a z --via side"), ["a hub side hub z"]);
    let checkout = Checkout::sketched(GRAPH);
    checkout.assert_fails("path a z graph.json --via d --via c", 1, "except without --via");
    checkout.assert_fails("path a z graph.json --via nowhere", 1, "no function matches");
}

#[test]
fn a_chain_avoids_what_matches_but_not_what_is_named() {
    assert_eq!(chains(GRAPH, "path a z --avoid b --avoid ^h"), ["a c d z"]);
    assert_eq!(chains(GRAPH, "path a z --avoid . --via b"), ["a b z"]);
    assert_eq!(chains("a is entry; b is entry; a > z; b > z", "why z --avoid a"), ["b z"]);
    let checkout = Checkout::sketched(GRAPH);
    checkout.assert_fails("path a z graph.json --avoid (", 2, "regular expression");
    let outcome = checkout.run(&["path", "a", "z", "graph.json", "--avoid", "typo"]);
    assert!(outcome.status == 0 && outcome.stderr.contains("nothing to avoid"), "{outcome:?}");
}

fn numbered(count: usize, pattern: &str) -> String {
    (0..count).map(|number| pattern.replace('#', &number.to_string())).collect()
}

#[test]
fn a_dispatch_to_one_of_hundreds_loses_to_a_longer_chain_of_calls() {
    let graph = "a > i b; b > c; c > d; d > z; i : z";
    assert_eq!(chains(graph, "path a z"), ["a i z", "a b c d z"]);
    let wide = format!("{graph}{}", numbered(300, " other#"));
    assert_eq!(chains(&wide, "path a z"), ["a b c d z", "a i z"]);
}

#[test]
fn a_detour_through_what_everything_calls_loses_too() {
    let graph = "a > log b; b > c; c > z; log > z";
    assert_eq!(chains(graph, "path a z"), ["a log z", "a b c z"]);
    let busy = format!("{graph}{}", numbered(20, "; user# > log"));
    assert_eq!(chains(&busy, "path a z"), ["a b c z", "a log z"]);
}

#[test]
fn why_goes_through_a_table_to_the_code_that_runs_it() {
    let table = "top is top-level; top & z; table is abstract; table : z";
    assert_eq!(chains(table, "why z"), ["top z"]);
    let run = format!("{table}; run > table");
    assert_eq!(chains(&run, "why z"), ["run table z"]);
    assert_eq!(chains(&format!("{run}; main is entry; main > run"), "why z"), ["main run table z"]);
    assert_eq!(chains(&run, "path top z"), ["top z"]);
}

#[test]
fn a_chain_through_a_fake_comes_after_any_in_production_code() {
    let graph = "a is entry; fake is test; a > i b; i : fake; fake > z; b > c; c > d; d > e; e > z";
    assert_eq!(chains(graph, "path a z"), ["a b c d e z", "a i fake z"]);
    assert_eq!(chains(graph, "why z"), ["a b c d e z", "a i fake z"]);
    assert_eq!(chains(graph, "why fake"), ["a i fake"]);
}

#[test]
fn a_test_keeps_its_shortest_chain_through_its_helpers() {
    let graph = "t is test entry; helper is test; t > helper a; helper > z; a > b; b > z";
    assert_eq!(chains(graph, "path t z"), ["t helper z", "t a b z"]);
}

#[test]
fn exports_and_hooks_come_before_tests_and_their_top_level() {
    let tests = "t is test entry exported; top is test top-level; t > z; top > t";
    assert_eq!(chains(tests, "why z"), ["t z", "top t z"]);
    for tag in ["exported", "hook"] {
        let graph = format!("{tests}; api is {tag}; api > a; a > b; b > z");
        assert_eq!(chains(&graph, "why z"), ["api a b z", "t z", "top t z"]);
        let first = Checkout::sketched(&graph).chains("why z graph.json --limit 1");
        assert_eq!(first, ["api a b z"]);
    }
}

#[test]
fn an_entry_point_that_needs_a_fake_comes_after_the_tests() {
    let graph = "main is entry; fake is test; t is test entry; api is exported; \
                 main > i; i : fake; fake > z; t > fake; api > a; a > z";
    assert_eq!(chains(graph, "why z"), ["api a z", "t fake z", "main i fake z"]);
}
