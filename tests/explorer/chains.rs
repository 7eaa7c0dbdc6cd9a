//! Avoiding a step of a path, and the overrides that a row's call rules out.

use std::sync::Arc;

use callscope::graph::{Builder, CallSite, Confidence, EdgeKind, Location, NewFunction, Reason};
use callscope::workspace::Update;

use crate::fixture::{Explorer, Tree};

/// Each of `edges` is a caller, a callee, the kind and the receiver.
fn explore(tree: &Tree, names: &[&str], edges: &[(usize, usize, EdgeKind, &str)]) -> Explorer {
    let mut builder = Builder::new(tree.folder.path().to_owned());
    let location = Location { file: builder.add_file("main.go", "go", 1), line: 1 };
    let new = NewFunction { location: Some(location), ..NewFunction::default() };
    let add = |&name| builder.add_function(NewFunction { name, qualified: name, ..new });
    let ids = Vec::from_iter(names.iter().map(add));
    for (byte_column, &(caller, callee, kind, receiver)) in (0..).zip(edges) {
        let (confidence, reason) = (Confidence::Exact, Reason::Stated);
        let (note, receiver) = (Default::default(), builder.text(receiver));
        let site = CallSite { location, byte_column, kind, confidence, reason, note, receiver };
        builder.add_call(ids[caller], ids[callee], site);
    }
    let mut explorer = tree.before_indexing(tree.options());
    explorer.0.update(Update::Ready(Arc::new(builder.finish())));
    explorer
}

#[test]
fn avoided_steps_add_up_and_are_taken_back() {
    let tree = Tree::new();
    let edges = [(0, 1), (0, 2), (1, 3), (2, 3)].map(|(a, b)| (a, b, EdgeKind::Call, ""));
    let mut explorer = explore(&tree, &["start", "upper", "lower", "goal"], &edges);
    // The mark is on the far end, so the paths are found the other way round.
    explorer.press("goal<enter>m/start<enter>p").shows("▾ upper").shows("▾ lower");
    explorer.press("gj!").shows("Paths avoiding 1 step").shows("▾ lower").lacks("▾ upper");
    explorer.press("G!").shows("no path is left").shows("▾ lower");
    explorer.press("<esc>").shows("▾ upper");
}

#[test]
fn a_row_opens_to_the_overrides_that_its_call_admits() {
    use EdgeKind::{Call, Dispatch};
    let tree = Tree::new();
    let edges = [(0, 1, Call, "Left"), (1, 2, Dispatch, "Left"), (1, 3, Dispatch, "Right")];
    let mut explorer = explore(&tree, &["start", "init", "left", "right"], &edges);
    explorer.press("start<enter>jl").shows("⇢ left").lacks("⇢ right");
    explorer.press(".").shows("⇢ left").shows("⇢ right");
    explorer.press("Gcjl").shows("⇠ init").lacks("  start");
}

#[test]
fn opening_a_level_leaves_a_crowded_slot_folded() {
    let tree = Tree::new();
    let jobs = (0..1001).map(|it| format!("void job{it}(void) {{ crowd = job{it}; }}\n"));
    let head = "void (*crowd)(void);\nvoid drain(void) { crowd(); }\n";
    std::fs::write(tree.folder.path().join("a.c"), head.to_owned() + &String::from_iter(jobs))
        .unwrap();
    let mut explorer = tree.explore();
    explorer.press("drain<enter>=").shows("▸ crowd");
    explorer.press("jl").shows("▾ crowd");
    explorer.press("j").shows("stored in it");
}
