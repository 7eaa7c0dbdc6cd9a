//! The packages view.

use std::collections::HashMap;
use std::sync::Arc;

use callscope::graph::{Builder, CallSite, Confidence, EdgeKind, Location, NewFunction, Reason};
use callscope::tui::Options;
use callscope::workspace::Update;
use crossterm::event::{Event, MouseButton, MouseEventKind};
use insta::assert_snapshot;

use crate::fixture::{Explorer, Tree, mouse};

/// A caller, a callee and a number of sites. A function is `package/file.name`.
type Calls<'a> = [(&'a str, &'a str, u32)];

const SHOP: &Calls<'_> = &[
    ("cmd/main.main", "web/server.Serve", 1),
    ("cmd/main.main", "log/log.Print", 1),
    ("web/server.Serve", "web/routes.route", 1),
    ("web/server.Serve", "log/log.Print", 3),
    ("web/routes.route", "store/store.Load", 4),
    ("web/routes.route", "store/store.Save", 2),
    ("store/store.Save", "web/server.Notify", 1),
    ("store/store.Save", "log/log.Print", 2),
    ("store/store.Save", "古い名前の長いパッケージの名前/file.書く", 1),
    ("log/log_test.TestPrint", "web/server.Serve", 1),
];

/// A Go graph with each site on a line of its own, in files that are written to `tree`.
fn graph(tree: &Tree, calls: &Calls<'_>) -> Update {
    let mut builder = Builder::new(tree.folder.path().to_owned());
    let (mut files, mut functions) = (HashMap::new(), HashMap::new());
    for &(caller, callee, count) in calls {
        let [caller, callee] = [caller, callee].map(|function| {
            let (stem, name) = function.rsplit_once('.').unwrap();
            let (path, package) = (format!("{stem}.go"), stem.rsplit_once('/').unwrap().0);
            let (file, _) = *files
                .entry(path.clone())
                .or_insert_with(|| (builder.add_file(&path, "go", 100), String::new()));
            let package = format!("x.org/shop/{package}");
            let new = NewFunction {
                name,
                qualified: &format!("{package}.{name}"),
                package: &package,
                language: "go",
                location: Some(Location { file, line: 1 }),
                named_tags: if stem.ends_with("_test") { &["test"] } else { &[] },
                ..NewFunction::default()
            };
            (*functions.entry(function).or_insert_with(|| builder.add_function(new)), path, name)
        });
        let (file, text) = files.get_mut(&caller.1).unwrap();
        for index in 0..count {
            *text += &format!("{}({index})\n", callee.2);
            let site = CallSite {
                location: Location { file: *file, line: text.lines().count() as u32 },
                byte_column: 0,
                kind: EdgeKind::Call,
                confidence: Confidence::Exact,
                reason: Reason::InScope,
                note: Default::default(),
                receiver: Default::default(),
                timing: Default::default(),
            };
            builder.add_call(caller.0, callee.0, site);
        }
    }
    files.iter().for_each(|(path, (_, text))| tree.write(path, text));
    Update::Ready(Arc::new(builder.finish()))
}

fn explore_with(tree: &Tree, options: Options, calls: &Calls<'_>) -> Explorer {
    let mut explorer = tree.before_indexing(options);
    explorer.0.update(graph(tree, calls));
    explorer.press("<f3>g");
    explorer
}

fn explore(tree: &Tree, calls: &Calls<'_>) -> Explorer {
    explore_with(tree, tree.options(), calls)
}

fn click(column: u16, row: u16) -> Event {
    mouse(MouseEventKind::Down(MouseButton::Left), column, row)
}

/// Thirty packages that `app` calls, each more than the last, and two groups of ten under them.
fn large(tree: &Tree) -> Explorer {
    let mut calls = Vec::new();
    calls.extend((1..=30).map(|it| ("app/a.main".to_owned(), format!("p{it}/a.f"), it)));
    calls.extend((0..10).map(|it| (format!("net/n{it}/a.f"), format!("os/o{it}/a.f"), 9)));
    calls.push(("os/o0/a.f".to_owned(), "net/n9/a.f".to_owned(), 1));
    explore(tree, &Vec::from_iter(calls.iter().map(|(a, b, count)| (&**a, &**b, *count))))
}

#[test]
fn packages_lie_in_layers_beside_the_arrows_of_the_selected_one() {
    let tree = Tree::new();
    let mut explorer = explore(&tree, SHOP);
    assert_snapshot!("layers", explorer.press("j").selects("web").text());
    assert_snapshot!("matrix", explorer.send(Event::Resize(140, 14)).text());
}

#[test]
fn it_opens_on_the_package_of_the_selected_function() {
    let tree = Tree::new();
    explore(&tree, SHOP).press("<esc>/Load<enter>A").selects("store").press("A").lacks("layer");
}

#[test]
fn a_package_opens_into_files_and_an_arrow_into_calls() {
    let tree = Tree::new();
    let mut explorer = explore(&tree, SHOP);
    explorer.press("j<enter>").shows("Files in x.org/shop/web").selects("server.go");
    explorer.press("j<enter>").selects("store").press("<enter>").selects("Load ×4");
    explorer.shows("Calls from web/routes.go to store").shows("6 sites").shows("routes.go:1");
    explorer.press("jn").selects("Save ×2").shows("2/2 web/routes.go:6").shows("Save(1)");
    explorer.press("<esc>").selects("store").press("<esc>").selects("routes.go");
    explorer.press("<esc>").selects("web").press("c<enter>").shows("Calls from cmd to web");
    explorer.press("<enter>").shows("Callees of x.org/shop/cmd.main");
}

#[test]
fn what_does_not_fit_is_folded_and_can_still_be_found() {
    let tree = Tree::new();
    let mut explorer = large(&tree);
    explorer.press("G").selects("15 more").shows("net/*").lacks("▸ p1 ");
    explorer.press("<enter>").lacks("15 more").press("-g").shows("more, with fewer calls");
    explorer.press("fp1").selects("p1 ").shows("1 of 11").press("<down>").selects("p10");
    explorer.press("<esc>").selects("net/*").press("/o7<enter>").shows("Packages in x.org/shop/os");
    explorer.selects("os/o7").press("c.").selects("net/n7").press("h").selects("net/*");
}

#[test]
fn groups_that_call_each_other_are_no_cycle() {
    let tree = Tree::new();
    large(&tree).press("fnet<enter>").shows("no cycles").shows("↑ os/*").lacks("↺");
}

#[test]
fn a_prefix_that_nearly_all_packages_share_is_skipped() {
    let calls =
        [("tool/a.f", "long/prefix/tool/a.f", 1), ("long/prefix/web/a.f", "long/prefix/db/a.f", 1)];
    let tree = Tree::new();
    explore(&tree, &calls).shows("Packages, most in").shows(" …tool ").shows(" x.org/shop/tool ");
}

#[test]
fn it_keeps_its_place_in_a_newer_graph_or_filter() {
    let tree = Tree::new();
    let mut explorer = explore(&tree, SHOP);
    explorer.press("j").shows("(tests)").press("t").lacks("(tests)").shows("1 hidden");
    explorer.press("<tab><enter>j").selects("Save ×2");
    let more = [&[("api/api.Get", "cmd/main.main", 1), (SHOP[5].0, SHOP[5].1, 5)], SHOP].concat();
    explorer.0.update(graph(&tree, &more));
    explorer.selects("Save ×7").press("<esc><esc>").selects("web").shows("api");
    explorer.press("<tab><enter>").0.update(graph(&tree, &SHOP[..2]));
    explorer.selects("web").shows("no cycles");
    explorer.0.update(graph(&tree, &[]));
    explorer.shows("No code outside tests");
}

#[test]
fn a_click_selects_and_a_second_one_opens() {
    let tree = Tree::new();
    let mut explorer = explore(&tree, SHOP);
    explorer.send(mouse(MouseEventKind::ScrollDown, 5, 5)).selects("log");
    explorer.click("▸ web").selects("web");
    explorer
        .send(click(50, 7))
        .selects("store")
        .send(click(50, 7))
        .shows("Calls from web to store");
    explorer
        .click("Save")
        .selects("Save")
        .click("─▶ Save")
        .shows("Callees of x.org/shop/web.route");
}

#[test]
fn ascii_has_a_sign_for_every_mark() {
    let tree = Tree::new();
    let mut options = tree.options();
    options.config.ascii = true;
    let mut explorer = explore_with(&tree, options, &SHOP[..8]);
    explorer.send(Event::Resize(140, 24)).press("j").shows("^@ store");
    assert!(explorer.text().is_ascii() && explorer.press("<tab><enter>").text().is_ascii());
}

#[test]
fn every_state_draws_at_every_small_size() {
    let tree = Tree::new();
    for keys in ["G", "jjc", "jj<tab>G<enter>", "f古"] {
        let mut explorer = explore(&tree, SHOP);
        let before = explorer.press(keys).text();
        for width in (0..24).chain([63, 64, 100]) {
            (0..10).for_each(|height| _ = explorer.send(Event::Resize(width, height)));
        }
        let after = explorer.send(Event::Resize(80, 24)).text();
        assert!(after.lines().take(2).eq(before.lines().take(2)), "{before}{after}");
    }
}

#[test]
fn random_input_leaves_the_view_able_to_close() {
    const KEYS: [&str; 16] = [
        "j",
        "k",
        "G",
        "l",
        "l",
        "h",
        "c",
        "<tab>",
        ".",
        "=",
        "-",
        "t",
        "n",
        "fo<enter>",
        ";",
        "<f3><f3>",
    ];
    let tree = Tree::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut explorer = large(&tree);
    for _ in 0..400 {
        let (column, row) = (random.u16(..150), random.u16(..30));
        match random.u8(..20) {
            0 => _ = explorer.send(Event::Resize(column, row)),
            1 => _ = explorer.send(click(column, row)),
            _ => _ = explorer.press(KEYS[random.usize(..KEYS.len())]),
        }
    }
    explorer.send(Event::Resize(80, 24)).press("<f1><f3>").shows("Most depended on");
    explorer.press("<esc>").lacks("Most depended on");
}
