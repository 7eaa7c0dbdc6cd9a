//! Search, tree and source.

use std::sync::Arc;

use callscope::config::Config;
use callscope::graph::{Builder, NewFunction};
use callscope::tui::{Effect, Options, Outcome};
use callscope::workspace::Update;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEventKind};
use insta::assert_snapshot;
use ratatui::style::{Color, Modifier};

use crate::fixture::{Tree, mouse};

#[test]
fn the_tree_marks_each_kind_of_row() {
    let tree = Tree::new();
    assert_snapshot!(tree.explore().press("serve<enter>=jjj").selects("Handler.Handle").text());
}

#[test]
fn a_wide_screen_has_the_list_beside_both_panes() {
    let tree = Tree::new();
    assert_snapshot!(tree.explore().send(Event::Resize(130, 30)).press("serve<enter>===j").text());
}

#[test]
fn help_lists_the_keys_as_they_are_bound() {
    let tree = Tree::new();
    let config = Config::from_text("[keys]\nflip = 'F'").unwrap();
    let mut explorer = tree.explore_with(Options { config, ..tree.options() });
    assert_snapshot!(explorer.press("<f1>").text());
    explorer.press("G").shows("Delete to the end").press("q<enter>F").shows("Callers of main.main");
    assert_eq!(explorer.effects(), []);
}

#[test]
fn matched_letters_are_marked_without_colour_too() {
    let tree = Tree::new();
    let config = Config::from_text("theme = 'plain'\nascii = true").unwrap();
    let mut explorer = tree.explore_with(Options { config, ..tree.options() });
    explorer.press("clup");
    let cells = &explorer.0.buffer().content;
    let marked = cells.iter().filter(|cell| cell.modifier.contains(Modifier::UNDERLINED));
    assert_eq!(marked.map(|cell| cell.symbol()).collect::<String>(), "clUp");
    assert!(cells.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    for keys in ["<ctrl-u>main<enter>===jbm", "M", "<esc>?<ctrl-d><ctrl-d><ctrl-d>"] {
        assert!(explorer.press(keys).text().is_ascii(), "{}", explorer.text());
    }
}

#[test]
fn it_walks_through_an_interface_and_back_up_the_callers() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("main<enter>llljjllll").selects("save");
    explorer.shows("Serve › Handle › Handle › save").press("h").selects("Cart.Handle");
    explorer.press("c").shows("Callers of shop.Cart.Handle").press("l").selects("⇠ web.Handler");
    explorer.press("H").shows("Callees of main.main").selects("Cart.Handle");
    explorer.press("L").selects("⇠ web.Handler").press("ll<enter>").shows("Callers of web.Serve");
}

#[test]
fn recursion_leads_back_to_the_row_above() {
    let tree = Tree::new();
    tree.explore().press("route<enter>l").selects("↺ route").press("l").selects("▾ route");
}

#[test]
fn call_sites_and_the_definition_take_turns_in_the_editor() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("serve<enter>je").shows("Call site 1/2").press("ne").shows("done ␛[2J");
    explorer.press("jde").shows("Definition web/server.go:22");
    let file = tree.folder.path().join("web/server.go");
    let edits = [11, 14, 22].map(|line| Effect::Edit { file: file.clone(), line });
    assert_eq!(explorer.effects(), edits);
}

#[test]
fn variants_share_a_row_and_each_has_its_own_callees() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("save<enter>").shows("variant 1/2").shows("os.WriteFile");
    explorer.press("v").shows("only when windows").shows("~ Cart.Flush").lacks("WriteFile");
}

#[test]
fn an_unresolved_call_and_its_candidates_lead_to_each_other() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("serve<enter>G").shows("1 candidate").press("ll").selects("? shop.Cart.Flush");
    explorer.press("cG").selects("1 possible caller").press("ll").selects("? web.Serve");
}

#[test]
fn escape_gives_up_a_search_and_never_quits() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.press("serve<enter>jj/route").shows("Callees of web.route");
    explorer.press("<esc>").selects("cleanUp").press("<esc><esc>");
    assert_eq!(explorer.effects(), []);
    assert_eq!(explorer.press("q").effects(), [Effect::Quit(Outcome::Quit)]);
}

#[test]
fn a_released_key_types_nothing_and_a_paste_is_only_text() {
    let tree = Tree::new();
    let release =
        KeyEvent::new_with_kind(KeyCode::Char('z'), KeyModifiers::NONE, KeyEventKind::Release);
    let mut explorer = tree.explore();
    explorer.send(Event::Key(release)).send(Event::Paste("route\nq".into())).shows("❯ route ");
    assert_eq!(explorer.press("<enter>").send(Event::Paste("q".into())).effects(), []);
}

#[test]
fn the_mouse_selects_opens_and_scrolls() {
    let tree = Tree::new();
    let mut explorer = tree.explore();
    explorer.send(Event::Resize(130, 24));
    explorer.click("route").shows("Callers of web.route").click("main   ").click("▸ web.Serve");
    explorer.shows("cleanUp").click("Println ×2").selects("Println");
    explorer.send(mouse(MouseEventKind::ScrollDown, 90, 3)).selects("route");
    explorer.lacks("func route(path string) string {").send(mouse(
        MouseEventKind::ScrollDown,
        90,
        18,
    ));
    explorer.shows("func route");
}

#[test]
fn at_starts_on_a_function_or_lists_what_it_may_mean() {
    let tree = Tree::new();
    let at = |name: &str| tree.explore_with(Options { at: Some(name.into()), ..tree.options() });
    at("web/server.go:19").selects("▾ route");
    at("Handle").shows("several functions match").press("j<enter>").shows("of shop.Cart.Handle");
    at("ruote").shows("no function matches `ruote`").selects("route");
}

#[test]
fn a_graph_without_source_shows_details_and_tells_overloads_apart() {
    let tree = Tree::new();
    let mut builder = Builder::default();
    for parameters in ["(int)", "(String)"] {
        let details = "x: f32 -> f32\nnode \x1b[31mMul";
        let new =
            NewFunction { name: "f", qualified: "f", parameters, details, ..Default::default() };
        builder.add_function(new);
    }
    let mut explorer = tree.before_indexing(tree.options());
    explorer.0.update(Update::Ready(Arc::new(builder.finish())));
    explorer.selects("f(int)").shows("f(String)").shows("node ␛[31mMul");
}
