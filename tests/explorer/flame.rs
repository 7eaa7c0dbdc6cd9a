//! The flame view.

use callscope::config::Config;
use callscope::tui::{Headless, Options};
use callscope::workspace::Update;
use crossterm::event::{Event, MouseEventKind};

use crate::fixture::{Explorer, Tree, mouse};

const STACKS: &str = "main.main;web.Serve;shop.Cart.Handle;shop.save;os.WriteFile 500
main.main;web.Serve;shop.Cart.Handle 100
main.main;web.Serve;route (web/server.go:19);route (web/server.go:19) 240
main.main;web.Serve;web.古い 100
main.main;web.Serve;web.cleanUp 1
web.TestServe;web.Serve;route (web/server.go:19) 59
";

const BASE: &str = "main.main;web.Serve;shop.Cart.Handle;shop.save;os.WriteFile 200
main.main;web.Serve;route (web/server.go:19);route (web/server.go:19) 400
main.main;web.Serve;web.古い 100
main.main;web.Serve;web.retired 30
";

fn options(tree: &Tree, profile: &str) -> Options {
    tree.write("profile.txt", profile);
    tree.options_with_profile(Some(tree.folder.path().join("profile.txt")))
}

/// With no colour, and in ASCII.
fn plain_with_base(tree: &Tree) -> Options {
    tree.write("base.txt", BASE);
    let mut options = options(tree, STACKS);
    options.profile.base = Some(tree.folder.path().join("base.txt"));
    options.config = Config::from_text("theme = 'plain'\nascii = true").unwrap();
    options
}

/// The flame of [`STACKS`], with `main` selected.
fn flame(tree: &Tree) -> Explorer {
    let mut explorer = tree.explore_with(options(tree, STACKS));
    explorer.press("main.main<enter>F");
    explorer
}

/// The flame's pane alone.
fn pane(explorer: &Explorer) -> String {
    let text = explorer.text();
    let mut lines = text.lines().skip(1);
    let height = lines.position(|line| line.starts_with(['╰', '+'])).unwrap() + 2;
    Vec::from_iter(text.lines().take(height)).join("\n")
}

#[test]
fn it_opens_on_the_frame_of_the_trees_path() {
    let tree = Tree::new();
    let mut explorer = tree.explore_with(options(&tree, STACKS));
    explorer.press("web.Serve<enter>F").selects("web.Serve 94%");
    insta::assert_snapshot!(pane(&explorer));
    explorer.press("F/TestServe<enter>jF").selects("web.Serve 5.9%").shows("zoomed");
    explorer.press("F/Cart.Flush<enter>F").shows("Flush is not in the profile");
}

#[test]
fn two_keys_find_the_costliest_function_and_its_callers() {
    let tree = Tree::new();
    let mut explorer = flame(&tree);
    explorer.shows("* costliest").press("*").selects("os.WriteFile 50%").shows("top caller save");
    insta::assert_snapshot!(pane(&explorer));
    explorer.press("l").selects("route 30%").shows("#2 of 5 functions");
    explorer.press("jl").shows("leads to 20% of route");
    explorer.press("k<enter>").lacks("Flame").shows("Callers").selects("route");
}

#[test]
fn the_source_follows_and_a_narrow_frame_is_spelled_out() {
    let tree = Tree::new();
    let mut explorer = flame(&tree);
    explorer.press("jjl").selects("route 24%").shows("web/server.go:19");
    explorer.press("ll").selects("▶").shows(" web.cleanUp ").shows("1 0.1%, self 1");
    explorer.press("gG").shows("1 0.1%, self 1");
    explorer.press("<enter>").lacks("Flame").selects("cleanUp");
}

#[test]
fn escape_undoes_the_search_then_the_zoom_then_closes() {
    let tree = Tree::new();
    let mut explorer = flame(&tree);
    explorer.press("jj<space>").shows("zoomed").lacks("route");
    explorer.press("/rout").shows("1 of 3 frames · 299 30%").selects("route 24%");
    explorer.press("<esc>").selects("Cart.Handle 60%").shows("zoomed");
    explorer.press("f^route<enter>,").shows("3 of 3 frames").selects("route 5.9%");
    explorer.press("<esc>").lacks("frames").shows("zoomed");
    explorer.press("<esc>").lacks("zoomed").press("/nothing").shows("no frame matches");
    explorer.press("<esc><esc>").lacks("Flame");
}

#[test]
fn keys_typed_before_the_flame_is_ready_are_kept() {
    let tree = Tree::new();
    let mut explorer = tree.explore_with(options(&tree, STACKS));
    explorer.0.send_together(Headless::keys("<f4>/save<enter>j").unwrap());
    explorer.0.settle();
    explorer.selects("os.WriteFile 50%").shows("Find: save");
}

#[test]
fn flipping_keeps_the_function_and_the_search() {
    let tree = Tree::new();
    let mut explorer = flame(&tree);
    explorer.press("/route<enter>;c").shows("bottom-up").selects("route 30%").shows("2 frames");
    explorer.press("c").shows("top-down").shows("240 24%, self 240");
}

#[test]
fn a_click_selects_a_second_zooms_and_the_wheel_moves() {
    let tree = Tree::new();
    let mut explorer = flame(&tree);
    explorer.click("Cart.Handle").selects("Cart.Handle 60%").lacks("zoomed");
    explorer.click("Cart.Handle").shows("zoomed");
    explorer.send(mouse(MouseEventKind::ScrollDown, 5, 5)).selects("os.WriteFile 50%");
}

#[test]
fn a_comparison_reads_with_no_colour_and_in_ascii() {
    let tree = Tree::new();
    let mut explorer = tree.explore_with(plain_with_base(&tree));
    explorer.press("main.main<enter>F/save<enter>");
    insta::assert_snapshot!(pane(explorer.press("kl")));
    explorer.press("lll").shows(" web.retired ").shows("gone, was 30");
}

#[test]
fn a_base_needs_a_profile() {
    let tree = Tree::new();
    let mut options = plain_with_base(&tree);
    options.profile.file = None;
    let error = Headless::new(options, None).err().unwrap();
    assert_eq!(error.to_string(), "--base needs a profile to compare with; try --profile FILE");
}

#[test]
fn it_says_when_the_profile_has_no_whole_stacks() {
    let tree = Tree::new();
    for (profile, note) in [
        ("events: Ir\nfn=main\ncfn=f\ncalls=1 1\n1 5\nfn=f\n1 5\n", "Estimated from single calls"),
        ("GO PREPROFILE V1\nmain.main\nweb.Serve\n1 5\n", "Weights of single calls"),
        ("GO PREPROFILE V1\n", "the profile has no stacks"),
    ] {
        tree.explore_with(options(&tree, profile)).press("<f4>jl<space>c*/a<enter>").shows(note);
    }
}

#[test]
fn it_keeps_its_place_in_a_newer_graph() {
    let tree = Tree::new();
    let mut explorer = flame(&tree);
    explorer.press("jjj").shows("shop/cart.go:10");
    tree.replace("shop/cart.go", "package shop\n", "package shop\n\n\n");
    explorer.0.update(Update::Ready(tree.graph_after(3).into()));
    explorer.selects("shop.save 50%").shows("shop/cart.go:12");
}

#[test]
fn a_very_deep_stack_and_a_very_long_name_can_be_read() {
    let tree = Tree::new();
    let profile = format!("{}{}End 1", "f;".repeat(20_000), "古".repeat(60));
    let mut explorer = tree.explore_with(options(&tree, &profile));
    explorer.press("<f4>G").shows("古End").press("cG").shows("leads to 100%");
}

#[test]
fn it_draws_at_every_small_size() {
    let tree = Tree::new();
    for (options, keys) in [(options(&tree, STACKS), "jjll/古"), (plain_with_base(&tree), "*j")] {
        let mut explorer = tree.explore_with(options);
        let before = pane(explorer.press("main.main<enter>F").press(keys));
        for (width, height) in (0..24).flat_map(|width| (0..10).map(move |height| (width, height)))
        {
            explorer.send(Event::Resize(width, height));
        }
        assert_eq!(pane(explorer.send(Event::Resize(80, 24))), before);
    }
}

#[test]
fn a_flip_does_not_keep_a_zoom_on_what_the_function_calls() {
    let tree = Tree::new();
    let mut explorer = flame(&tree);
    explorer.press("jj<space>").shows("zoomed").press("cj").selects("Serve").press("c");
    explorer.selects("Serve").lacks("zoomed");
}
