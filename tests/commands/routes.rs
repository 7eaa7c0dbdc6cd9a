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
