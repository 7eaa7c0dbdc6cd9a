//! The first screen, on trees that are really indexed.

use crossterm::event::Event;
use insta::assert_snapshot;

use crate::fixture::{Explorer, Tree};

const SHOP: [(&str, &str); 8] = [
    ("go.mod", "module shop\n"),
    ("cmd/admin/main.go", "package main\n\nfunc main() {}\n"),
    (
        "cmd/serve/main.go",
        "package main\n\nimport (\n\t\"net/http\"\n\n\t\"shop/cart\"\n)\n\n\
         func main() { http.HandleFunc(\"POST /cart/{id}\", add) }\n\n\
         func add(w http.ResponseWriter, r *http.Request) { cart.Add() }\n",
    ),
    (
        "cart/cart.go",
        "package cart\n\nfunc Add() { check(); save() }\nfunc Clear() { save() }\n\
         func check() { save() }\nfunc save() { check() }\n",
    ),
    (
        "cart/cart_test.go",
        "package cart\n\nimport \"testing\"\n\nfunc TestClear(t *testing.T) { Clear() }\n",
    ),
    (
        "cart/gen.go",
        "//go:build ignore\n\npackage main\n\nimport \"shop/cart\"\n\nfunc main() { cart.Add() }\n",
    ),
    (
        "examples/fill/main.go",
        "package main\n\nimport \"shop/cart\"\n\nfunc main() { cart.Add(); a() }\nfunc a() {}\n",
    ),
    ("internal/log/log.go", "package log\n\nfunc Print() {}\n"),
];

/// The screen, without the temporary folder's name.
fn text(tree: &Tree, explorer: &Explorer) -> String {
    let name = tree.folder.path().file_name().unwrap().to_str().unwrap();
    explorer.text().replace(name, &"x".repeat(name.len()))
}

#[test]
fn the_ways_in_are_ranked_by_reach_with_scripts_examples_and_tests_last() {
    let tree = Tree::of(&SHOP);
    let mut explorer = tree.index(tree.options());
    assert_snapshot!(text(&tree, explorer.selects("shop/cmd/serve")));
    explorer.press("<down><down>").selects("POST   /cart/{id}");
    explorer.press("<enter>").shows("Callees of shop/cmd/serve.add");
}

#[test]
fn each_language_says_where_its_programs_start() {
    let programs = [
        ("Till.cs", "class Till { static void Main() {} }\n", "Till"),
        ("Program.cs", "System.Console.WriteLine(1);\n", "Program.cs"),
        ("window.c", "int WinMain(void) { return 0; }\n", "window.c"),
    ];
    for (path, text, name) in programs {
        let tree = Tree::of(&[(path, text)]);
        tree.index(tree.options()).shows("Programs").lacks("Commands and other").selects(name);
    }
}

#[test]
fn typing_searches_at_once_and_an_empty_query_brings_it_back() {
    let tree = Tree::of(&SHOP);
    let mut explorer = tree.index(tree.options());
    explorer.press("cle").selects("Clear").lacks("Programs").shows("Callees of shop/cart.Clear");
    explorer.press("<ctrl-u>").selects("shop/cmd/serve");
}

#[test]
fn a_heading_opens_the_rows_that_did_not_fit_and_the_summary_opens_its_view() {
    let tree = Tree::of(&SHOP);
    let mut explorer = tree.index(tree.options());
    explorer.send(Event::Resize(80, 16)).lacks("shop/cmd/admin").press("<up>").selects("1 of 2");
    explorer.press("<enter>").shows("Programs 2").shows("shop/cmd/admin");
    explorer.press("<esc>/<pageup><enter>").shows("Size");
}

#[test]
fn bookmarks_and_the_latest_changes_have_rows() {
    let tree = Tree::of(&SHOP);
    tree.write(".gitignore", ".data\n");
    tree.commit("Start");
    tree.replace("cart/cart.go", "func Clear() { save() }", "func Clear() {}");
    tree.commit("Clear \x1b[2J nothing");
    tree.replace("cmd/admin/main.go", "main() {}", "main() { println() }");
    let mut explorer = tree.index(tree.options());
    explorer.send(Event::Resize(80, 30)).press("check<enter>b/<ctrl-u>");
    explorer.shows("Bookmarks").shows("check ★").shows("uncommitted    main");
    explorer.click("Clear ␛[2J nothing").press("<enter>").shows("Impact").selects("Clear ±");
}

#[test]
fn a_returning_user_has_both_the_first_screen_and_the_last_tree() {
    let tree = Tree::of(&SHOP);
    let mut explorer = tree.index(tree.options());
    explorer.press("Clear<enter>j");
    explorer.0.close();
    let mut explorer = tree.index(tree.options());
    explorer.shows("Programs").shows("Callees of shop/cart.Clear").shows("esc goes to it");
    explorer.press("<esc>").selects("save");
}

#[test]
fn with_a_profile_it_starts_on_the_function_that_costs_most_itself_and_leads_to_its_callers() {
    let tree = Tree::new();
    tree.write(
        "cpu.folded",
        "main.main;web.Serve;web.route 60\nmain.main;web.Serve 10\nmain.main;os.Exit 30\n",
    );
    let mut explorer =
        tree.explore_with(tree.options_with_profile(Some(tree.folder.path().join("cpu.folded"))));
    explorer
        .shows("100, 70% of it in this tree's own code")
        .shows("100% main")
        .selects("60% route");
    explorer.press("<enter>").shows("Callers of web.route");
}

#[test]
fn the_start_that_all_platforms_share_comes_before_their_own() {
    let tree = Tree::of(&[
        ("init/main.c", "void start_kernel(void) {}\n"),
        (
            "boot/head.c",
            "void start_kernel(void);\n#ifdef BOARD\nint main(void) { start_kernel(); }\n#endif\n",
        ),
    ]);
    tree.index(tree.options()).shows("boot/head.c").selects("start_kernel");
}

#[test]
fn a_program_goes_by_its_class_its_package_or_its_file() {
    let tree = Tree::of(&[
        (
            "src/com/example/App.java",
            "package com.example;\nclass App { public static void main(String[] a) {} }\n",
        ),
        ("tool/__main__.py", "print()\n"),
        ("cli/run.c", "int main(void) { return 0; }\n"),
    ]);
    let mut explorer = tree.index(tree.options());
    explorer.shows("  App  ").shows("  tool/__main__.py").shows("  cli/run.c").lacks("Scripts");
}
