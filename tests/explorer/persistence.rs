//! Copies, picks, bookmarks and the last position.

use callscope::tui::{Effect, Options, Outcome};
use callscope::workspace;

use crate::fixture::Tree;

#[test]
fn a_row_a_path_and_the_tree_are_copied_as_text() {
    let tree = Tree::new();
    let effects = tree.explore().press("Cart.Handle<enter>llyPY").effects();
    let rows = "shop.Cart.Handle  shop/cart.go:4\n  shop.save  shop/cart.go:5\n";
    let texts = [
        "shop.save\tshop/cart.go:5".to_owned(),
        rows.to_owned(),
        format!("{rows}    os.WriteFile  shop/cart.go:10\n"),
    ];
    assert_eq!(effects, texts.map(Effect::Copy));
}

#[test]
fn enter_in_the_tree_picks_the_line_that_is_shown() {
    let tree = Tree::new();
    let mut explorer = tree.explore_with(Options { pick: true, ..tree.options() });
    let picked = format!("{}:4", tree.folder.path().join("main.go").display());
    assert_eq!(
        explorer.press("main<enter>j<enter>").effects(),
        [Effect::Quit(Outcome::Picked(picked))]
    );
}

#[test]
fn bookmarks_and_the_position_outlast_the_run_and_an_edit() {
    let tree = Tree::new();
    let (mut first, mut second) = (tree.explore(), tree.explore());
    second.press("main<enter>b");
    first.press("serve<enter>jjjllb");
    first.0.close();
    tree.replace("shop/cart.go", "package shop\n", "package shop\n\n\n");

    let mut explorer = tree.explore();
    explorer.shows("as you left it").press("<tab>").selects("Cart.Handle ★").shows("cart.go:6");
    explorer.press("B").shows("Bookmarks 2").press("b").shows("Bookmarks 1");
}

#[test]
fn bookmarks_of_a_newer_version_are_left_alone() {
    let tree = Tree::new();
    tree.explore().press("<enter>b");
    let file = stored(&tree, "bookmarks.json");
    let newer = r#"{"version": 2, "tree": "", "content": {}}"#;
    std::fs::write(&file, newer).unwrap();
    tree.explore().press("<enter>b").shows("cannot read");
    assert_eq!(std::fs::read_to_string(file).unwrap(), newer);
}

fn stored(tree: &Tree, name: &str) -> std::path::PathBuf {
    let folder = std::fs::read_dir(tree.folder.path().join(".data/trees")).unwrap().next().unwrap();
    folder.unwrap().path().join(name)
}

#[test]
fn a_position_of_a_newer_version_is_left_alone_and_a_damaged_one_is_replaced() {
    let tree = Tree::new();
    tree.explore().press("<enter>b");
    for (text, is_kept) in [(r#"{"version": 2}"#, true), ("{", false)] {
        std::fs::write(stored(&tree, "position.json"), text).unwrap();
        let mut explorer = tree.explore();
        explorer.press("serve<enter>j");
        explorer.0.close();
        assert_eq!(
            std::fs::read_to_string(stored(&tree, "position.json")).unwrap() == text,
            is_kept
        );
    }
}

#[cfg(unix)]
#[test]
fn linked_bookmarks_are_written_through_the_link() {
    let tree = Tree::new();
    tree.explore().press("<enter>b");
    let (link, target) = (stored(&tree, "bookmarks.json"), tree.folder.path().join(".dotfile"));
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    tree.explore().press("serve<enter>b");
    assert!(link.is_symlink() && std::fs::read_to_string(target).unwrap().contains("serve"));
}

#[test]
fn explorers_that_bookmark_at_once_lose_nothing() {
    let tree = Tree::new();
    let functions = String::from_iter((100..160).map(|number| format!("func f{number}() {{}}\n")));
    std::fs::write(tree.folder.path().join("many.go"), format!("package main\n{functions}"))
        .unwrap();
    let graph = std::sync::Arc::new(workspace::build(&tree.options().index, &|_| {}).unwrap());
    let explore = || {
        let mut explorer = tree.before_indexing(tree.options());
        explorer.0.update(workspace::Update::Ready(graph.clone()));
        explorer
    };
    let start = std::sync::Barrier::new(2);
    std::thread::scope(|scope| {
        for numbers in [100..130, 130..160] {
            scope.spawn(|| {
                let mut explorer = explore();
                for number in numbers {
                    explorer.press(&format!("<ctrl-u>'f{number}<enter>"));
                    start.wait();
                    explorer.press("b/");
                }
            });
        }
    });
    explore().press("<enter>B").shows("Bookmarks 60");
}
