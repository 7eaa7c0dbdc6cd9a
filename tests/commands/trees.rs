//! The rows of callees and callers trees.

use callscope::graph::Direction::{self, Callees, Callers};
use callscope::query::{
    self, Child, Depth, Filter, Fold, Hidden, Link, Node, Noise, Outline, Tree,
};

use crate::sketch::{Sketch, running};

fn label(sketch: &Sketch, child: &Child) -> String {
    let name = sketch.label(child.node.function());
    match (child.link, child.sites.len()) {
        (Link::PossibleCallers { count }, _) => format!("{count}-possible"),
        (_, 0 | 1) => name.to_owned(),
        (_, sites) => format!("{name}*{sites}"),
    }
}

/// Each row after one dot for each level below the first.
fn outline(sketch: &Sketch, tree: Tree<'_>, root: &str, depth: Depth) -> String {
    let outline = Outline::new(tree, sketch.id(root), depth, &running()).unwrap();
    let rows = outline.rows().map(|row| {
        let fold = match row.fold {
            Some(Fold::Recursion) => "!",
            Some(Fold::Repeat) => "^",
            Some(Fold::Closed) => "+",
            None => "",
        };
        format!("{}{}{fold}", ".".repeat(row.depth - 1), label(sketch, &row.child))
    });
    rows.collect::<Vec<_>>().join(" ")
}

fn tree(graph: &str, root: &str, direction: Direction, depth: usize) -> String {
    let sketch = Sketch::new(graph);
    outline(&sketch, Tree::new(&sketch.analysis(), direction), root, Depth::AtMost(depth))
}

#[test]
fn callees_come_in_source_order_with_repeats_folded() {
    assert_eq!(tree("z is exported; a : i; a > b z b; a & z", "a", Callees, 1), "b*2 z*2 i");
}

#[test]
fn callers_come_as_dispatch_then_code_then_tests() {
    assert_eq!(tree("t is test; t > f; a > f; i : f", "f", Callers, 1), "i a t");
}

#[test]
fn variants_are_one_row_with_the_callers_of_all() {
    let graph = "a > f@linux; b > f@mac; f@linux > x; f@mac > x y";
    assert_eq!(tree(graph, "f@linux", Callers, 1), "a b");
    assert_eq!(tree(graph, "x", Callers, 2), "f@linux*2 .a .b");
    assert_eq!(tree(graph, "b", Callees, 2), "f@mac .x .y");
}

#[test]
fn guesses_are_listed_and_never_opened() {
    let graph = "main > a; a > ?run; x.run > deep; y.run > deep; b > x.run";
    assert_eq!(tree(graph, "a", Callees, 9), "?run .x.run+ .y.run+");
    assert_eq!(tree(graph, "x.run", Callers, 9), "b 1-possible .a+");
}

#[test]
fn a_subtree_is_open_once_where_it_is_nearest() {
    let graph = "a > b c; b > c a; c > d; d > e";
    assert_eq!(tree(graph, "a", Callees, 2), "b .c^ .a! c .d+");
    assert_eq!(tree(graph, "a", Callees, 0), "");
}

#[test]
fn a_filter_hides_rows_and_counts_them() {
    let sketch = Sketch::new("a > log.put t fmt.Print b; a ~ c; a & d; t is test");
    let kinds = [Noise::Tests, Noise::Doubtful, Noise::References];
    let analysis = sketch.through(&Filter::new(kinds, ["log".to_owned(), "Print".to_owned()]));
    let children = Tree::new(&analysis, Callees).children(Node::Function(sketch.id("a")));
    assert_eq!(sketch.labels(children.rows.iter().map(|row| row.node.function())), "b");
    assert_eq!(children.hidden, 5);
    assert_eq!(query::hidden(&analysis, &running()), Ok(Hidden { functions: 3, sites: 5 }));
}

#[test]
fn a_narrowed_tree_goes_on_to_its_target_by_the_shortest_way() {
    let sketch = Sketch::new("a > dead b; b > long c; long > c; c > write; write > after");
    let analysis = sketch.analysis();
    let leading = query::leading_to(&analysis, "write", Callees, &running()).unwrap();
    let tree = Tree { leading: Some(&leading), ..Tree::new(&analysis, Callees) };
    assert_eq!(outline(&sketch, tree, "a", Depth::ThenShortest(1)), "b .c ..write");
    assert_eq!(outline(&sketch, tree, "a", Depth::AtMost(9)), "b .long ..c^ .c ..write");
}
