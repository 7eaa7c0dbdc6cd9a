//! A change under review: its diff in the source, and its calls in the tree.

use callscope::tui::Options;
use insta::assert_snapshot;

use crate::fixture::{Explorer, Tree};

const BEFORE: &str = "def pay(order):
    check(order)
    log(order)
    charge(order)

def check(order): pass
def log(order): pass
def charge(order): pass
def notify(order): pass
";

fn review(edit: impl Fn(&str) -> String) -> (Tree, Explorer) {
    let tree = Tree::of(&[("pay.py", BEFORE), (".gitignore", ".data\n")]);
    tree.commit("Start");
    tree.write("pay.py", &edit(BEFORE));
    let explorer = tree.index(Options { since: Some("HEAD".into()), ..tree.options() });
    (tree, explorer)
}

fn edit(text: &str) -> String {
    text.replace("    check(order)\n", "")
        .replace("    charge(order)\n", "    charge(order, 1)\n    notify(order)\n")
}

#[test]
fn the_source_shows_the_diff_and_the_tree_marks_calls_that_came_and_went() {
    let (_tree, mut explorer) = review(edit);
    explorer.selects("pay ±").shows("-     check(order)");
    assert_snapshot!(explorer.press("<enter>j").selects("removed check").text());
    explorer.press("G").selects("added notify").shows("4 ▶ +     notify(order)");
    explorer.press("c").shows("added pay ±");
}

#[test]
fn a_save_keeps_the_marks_and_a_selected_removed_call() {
    let (tree, mut explorer) = review(edit);
    explorer.press("<enter>j");
    tree.replace("pay.py", "def log(order): pass", "def log(order): return");
    explorer.0.index().unwrap();
    explorer.selects("removed check").shows("log ±");
}

#[test]
fn line_endings_are_no_change() {
    let (_tree, mut explorer) =
        review(|text| format!("\u{feff}{}", edit(text).replace('\n', "\r\n")));
    let (_tree, mut clean) = review(edit);
    assert_eq!(explorer.press("<enter>jj").text(), clean.press("<enter>jj").text());
}

#[test]
fn a_call_that_moved_is_neither_added_nor_removed() {
    let (_tree, mut explorer) = review(|text| {
        text.replace("    check(order)\n", "")
            .replace("    charge(order)\n", "    charge(order)\n    check(order)\n")
    });
    explorer.press("<enter>c").shows("Callees of").lacks("added").lacks("removed");
}

#[test]
fn the_cursor_passes_over_removed_lines_and_the_marks_end_with_the_review() {
    let (_tree, mut explorer) = review(edit);
    explorer.press("<enter><tab>gj<enter>").shows("of pay.log");
    explorer
        .press("<esc>HI<ctrl-u><enter>")
        .shows("▾ pay")
        .lacks("removed")
        .lacks("check(order)\n");
}
