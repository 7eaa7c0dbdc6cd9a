//! Blind spots under a tree of callers, and under a list.

use crossterm::event::Event;
use insta::assert_snapshot;

use crate::fixture::Tree;

#[test]
fn a_tree_of_callers_has_those_of_its_root() {
    let tree = Tree::new();
    tree.write("jobs.yaml", "on-exit: Flush\n");
    let mut explorer = tree.explore();
    explorer.press("Cart.Flush<enter>").lacks("blind spot");
    assert_snapshot!(explorer.press("c").text());
    explorer.press("/route<enter>c").shows("Callers of web.route").lacks("blind spot");
}

#[test]
fn the_list_of_unused_functions_has_its_own() {
    let tree = Tree::new();
    tree.write("page.html", "{{ 古い }}\n");
    assert_snapshot!(tree.explore().press("<enter>U").text());
}

#[test]
fn a_zoomed_pane_makes_room_for_those_that_did_not_fit() {
    let tree = Tree::new();
    tree.write("jobs.yaml", "on-exit: Flush\n");
    let mut explorer = tree.explore();
    explorer.press("Cart.Flush<enter>c==").send(Event::Resize(80, 14));
    explorer.shows("2 blind spots (+)").lacks("unresolved call may");
    explorer.press("+").shows("Flush in jobs.yaml:1").shows("unresolved call may").lacks("(+)");
}
