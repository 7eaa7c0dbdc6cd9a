//! Paths, reach, lists, noise, the map, and profiles.

use std::sync::Arc;

use callscope::graph::{Builder, NewFunction};
use callscope::tui::{Headless, Options};
use callscope::workspace::Update;
use crossterm::event::Event;
use insta::assert_snapshot;

use crate::fixture::Tree;

#[test]
fn paths_run_from_the_mark_or_from_entry_points() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    assert_snapshot!(explorer.press("WriteFile<enter>pG").text());
    explorer.press("<esc>").shows("Callers of os.WriteFile");
    explorer.press("m/Cart.Handle<enter>p").shows("Paths from shop.Cart.Handle");
    explorer.press("/route<enter>p").shows("no path between WriteFile and route");
}

#[test]
fn a_step_of_a_path_can_be_avoided() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("WriteFile<enter>!").shows("only a step of a path");
    explorer.press("pg!").shows("no step leads to this row");
    explorer.press("G").shows("avoid step").press("!").shows("no path is left");
}

#[test]
fn reach_keeps_and_opens_the_branches_that_lead_to_a_pattern() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("main<enter>rtag:stateful<enter>").shows("leading to tag:stateful");
    explorer.press("G").selects("save").lacks("▸ route");
    explorer.press("r(<enter>").shows("nor a regular expression: unclosed group");
    explorer.press("rTestServe<enter>").shows("no callee of main leads to `TestServe`");
}

#[test]
fn cycles_and_unused_are_lists_that_give_the_search_back() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("serve<enter>C").selects("itself").shows("Loop through web.route");
    explorer.press("U").shows("Unused 1").shows("Callees of web.古い");
    explorer.press("/zz").shows("Nothing matches").press("<esc><esc>");
    explorer.shows("Callees of web.Serve").press("/").shows("❯ serve");
}

#[test]
fn impact_lists_and_marks_what_changed() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("<enter>I<enter>").shows("git").shows("Programs");
    tree.commit("first");
    tree.replace("web/server.go", "path[1:]", "path[2:]");
    let mut explorer = tree.explore_with(Options { since: Some("HEAD".into()), ..tree.options() });
    assert_snapshot!(explorer.press("G").text());
}

#[test]
fn what_is_hidden_is_counted() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("serve<enter>x&~").shows("3 hidden: externals, references, doubtful");
    explorer.lacks("Println ×2").press("0Gkz").shows("1 hidden: 1 muted").selects("? Flush");
    explorer.press("0gct").lacks("TestServe").shows("1 hidden: tests");
    explorer.press("0jZ").shows("muted main").selects("TestServe");
}

#[test]
fn find_moves_among_the_open_rows() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("serve<enter>=fhandle<enter>").selects("Handler.Handle");
    explorer.press(";").selects("Cart.Handle").press(";").selects("Handler.Handle");
    explorer.press("froute<esc>").selects("Handler.Handle");
}

#[test]
fn the_map_is_walked_with_arrows() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    assert_snapshot!(explorer.press("serve<enter>M<right><down>").text());
    explorer.press("<right>").shows("Map of web.Handler.Handle").press("<left><left>");
    explorer.shows("Map of web.Serve").press("x").shows("1 hidden").press("l<space>");
    explorer.selects("web ▸ 3 more").press("h<enter>").shows("Callees of web.Serve");
}

#[test]
fn the_overview_leads_to_the_busiest_functions() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    assert_snapshot!(explorer.press("<enter>O").text());
    explorer.click("web.Serve").shows("Callers of web.Serve");
}

#[test]
fn the_palette_finds_an_action_and_shows_its_key() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("<enter>:list recurs").selects("List recursion").selects(" C");
    explorer.press("<enter>").shows("Cycles");
}

#[test]
fn a_profile_puts_cost_on_rows_and_opens_its_hottest_path() {
    let tree = Tree::new();
    let stacks = "main.main;web.Serve;shop.Cart.Handle;shop.save 70\n\
                  main.main;web.Serve;web.route 20\nmain.main;web.cleanUp 10\n";
    tree.write("cpu.folded", stacks);
    let profile = Some(tree.folder.path().join("cpu.folded"));
    let mut explorer = tree.explore_with(tree.options_with_profile(profile));
    explorer.shows("100.0% matched").send(Event::Resize(110, 30));
    assert_snapshot!(explorer.press("main<enter>*llll").selects("save").text());
    explorer.press("sgjjj").selects("Println");
}

#[test]
fn escape_stops_any_question() {
    let tree = Tree::new();
    for keys in ["p", "rsave<enter>", "C", "U<tab>", "U/", "Ojj", "M"] {
        let mut explorer = tree.explore();
        let before = explorer.press("serve<enter>").text();
        // No answer is taken in between, so the question is still running when `esc` comes.
        explorer.0.send_together(Headless::keys(&format!("{keys}<esc>")).unwrap());
        explorer.0.settle();
        assert_eq!(explorer.text(), before, "{keys}");
    }
}

#[test]
fn a_search_for_paths_that_reaches_its_limit_says_so() {
    let tree = Tree::new();
    let graph = tree.graph();
    let edge = graph.all_edges().next().unwrap();
    let (main, site) = (edge.caller, edge.first_site());
    let mut builder = Builder::from(&graph);
    let mut clique = vec![main];
    clique.extend((0..200).map(|_| builder.add_function(NewFunction::default())));
    for (&caller, &callee) in clique.iter().flat_map(|a| clique.iter().map(move |b| (a, b))) {
        builder.add_call(caller, callee, site);
    }
    let mut explorer = tree.before_indexing(tree.options());
    explorer.0.update(Update::Ready(Arc::new(builder.finish())));
    explorer.press("serve<enter>p").shows("Paths from entry points").shows("search limit reached");
}
