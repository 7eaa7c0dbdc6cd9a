//! Copies, picks, bookmarks and the last position.

use callscope::tui::{Effect, Options, Outcome};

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
    let folder = std::fs::read_dir(tree.folder.path().join(".data/trees")).unwrap().next().unwrap();
    let file = folder.unwrap().path().join("bookmarks.json");
    let newer = r#"{"version": 2, "tree": "", "content": {}}"#;
    std::fs::write(&file, newer).unwrap();
    tree.explore().press("<enter>b").shows("cannot read");
    assert_eq!(std::fs::read_to_string(file).unwrap(), newer);
}
