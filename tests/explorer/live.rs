//! Graphs that arrive late, in part, or again.

use std::sync::Arc;

use callscope::graph::{Builder, CallSite, NewFunction};
use callscope::tui::{Effect, Headless, Outcome};
use callscope::workspace::{Progress, Update};

use crossterm::event::Event;

use crate::fixture::Tree;

fn partial(names: &[&str]) -> Update {
    let mut builder = Builder::default();
    for &qualified in names {
        builder.add_function(NewFunction { name: qualified, qualified, ..NewFunction::default() });
    }
    Update::Partial(Arc::new(builder.finish()))
}

#[test]
fn keys_typed_before_any_graph_wait_for_the_whole_one() {
    let tree = Tree::new();
    let mut explorer = tree.before_indexing(tree.options());
    explorer.0.update(Update::Progress(Progress::Reading { files_read: 1, files_to_read: 5 }));
    explorer.press("serve<enter>jj").shows("Reading 1/5").shows("your keys are kept");
    explorer.0.update(partial(&["observe"]));
    assert_eq!(explorer.press("<ctrl-c>").effects(), [Effect::Quit(Outcome::Quit)]);
    explorer.0.update(tree.ready());
    explorer.selects("cleanUp");
}

#[test]
fn a_burst_of_keys_acts_on_the_rows_of_its_own_query() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    for key in Headless::keys("route<enter>/serve<down><enter>j").unwrap() {
        explorer.0.send(key);
    }
    explorer.0.settle();
    explorer.shows("Callees of web.TestServe").selects("▸ Serve");
}

#[test]
fn a_function_chosen_from_the_first_files_gains_its_calls() {
    let tree = Tree::new();
    let mut explorer = tree.before_indexing(tree.options());
    explorer.0.update(partial(&["web.Serve"]));
    explorer.press("serve<enter>l").shows("once all files are read");
    explorer.0.update(tree.ready());
    explorer.press("l").selects("Println");
}

#[test]
fn an_edit_leaves_query_rows_selection_and_history_in_place() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer
        .send(Event::Resize(130, 24))
        .press("main<enter>j<enter>jjjllllv")
        .selects("variant 2/2");
    tree.replace("web/server.go", "func cleanUp() {}", "");
    tree.replace("shop/cart.go", "\treturn save(c)", "\t// Edited.\n\treturn save(c)");
    explorer.0.update(tree.ready());
    explorer.selects("variant 2/2").shows("cart.go:6").shows("// Edited.").lacks("cleanUp");
    explorer.shows("❯ main").press("H").shows("Callees of main.main").selects("Serve");
}

#[test]
fn a_tree_that_came_after_the_focus_keeps_its_selection_too() {
    let tree = Tree::new();
    let mut explorer = tree.before_indexing(tree.options());
    explorer.press("<esc>").0.update(tree.ready());
    explorer.press("j").0.update(tree.ready());
    explorer.selects("web.Serve");
}

#[test]
fn a_root_that_is_deleted_is_reported() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("cleanup<enter>");
    tree.replace("web/server.go", "func cleanUp() {}", "");
    explorer.0.update(tree.ready());
    explorer.shows("web.cleanUp is gone");
}

#[test]
fn only_a_first_failure_ends_the_explorer() {
    let tree = Tree::new();
    let failure = || Update::Failed(anyhow::anyhow!("no source files"));
    let mut explorer = tree.before_indexing(tree.options());
    explorer.0.update(failure());
    assert_eq!(explorer.0.effects().unwrap_err().to_string(), "no source files");

    let mut explorer = tree.explore();
    explorer.0.update(failure());
    assert_eq!(explorer.shows("no source files").effects(), []);
}

#[test]
fn very_many_callers_are_found_off_the_frame_and_fold_by_package() {
    let tree = Tree::new();
    let graph = tree.graph();
    let edge = graph.all_edges().next().unwrap();
    let (serve, site): (_, CallSite) = (edge.callee, edge.first_site());
    let mut builder = Builder::from(&graph);
    for number in 0..10_000 {
        let (package, name) = (format!("p{}", number % 3), format!("f{number}"));
        let qualified = &format!("{package}.{name}");
        let new = NewFunction { name: &name, qualified, package: &package, ..Default::default() };
        let caller = builder.add_function(new);
        builder.add_call(caller, serve, site);
    }
    let mut explorer = tree.before_indexing(tree.options());
    explorer.0.update(Update::Ready(Arc::new(builder.finish())));
    explorer.press("serve<enter>cGk").selects("f9999").press("g").shows("10,002 callers");
    explorer.press("M").shows("p0 ▸ 3,332 more").shows(" f3 ─");
}

#[test]
fn the_selection_is_found_again_however_far_its_id_has_moved() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("serve<enter>jjjllllv");
    for added in [3, 1000, 0] {
        explorer.0.update(Update::Ready(Arc::new(tree.graph_after(added))));
        explorer.selects("save  variant 2/2");
    }
}

#[test]
fn the_list_keeps_its_rows_while_the_tree_shows_an_edit() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.send(Event::Resize(130, 24)).press("serve<enter>jj").shows("Functions 2/13");
    tree.replace("web/server.go", "func cleanUp() {}", "");
    assert!(explorer.0.update_until_shown(tree.ready(), "Serve › Handle").is_some());
    explorer.shows("Functions 2/").lacks("Working").0.settle();
    explorer.shows("Functions 2/12");
}
