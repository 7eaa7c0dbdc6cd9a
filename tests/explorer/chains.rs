//! Avoiding a step of a path, the overrides that a row's call rules out, and crowded slots.

use std::sync::Arc;

use callscope::graph::{Builder, CallSite, Confidence, EdgeKind, Location, NewFunction, Reason};
use callscope::workspace::Update;

use crate::fixture::{Explorer, Tree};

/// Each of `edges` is a caller, a callee, the kind and the receiver. A dispatch with none is a store.
fn explore(tree: &Tree, names: &[&str], edges: &[(usize, usize, EdgeKind, &str)]) -> Explorer {
    let mut builder = Builder::new(tree.folder.path().to_owned());
    let location = Location { file: builder.add_file("main.go", "go", 1), line: 1 };
    let new = NewFunction { location: Some(location), ..NewFunction::default() };
    let add = |&name| builder.add_function(NewFunction { name, qualified: name, ..new });
    let ids = Vec::from_iter(names.iter().map(add));
    for (byte_column, &(caller, callee, kind, receiver)) in (0..).zip(edges) {
        let is_store = kind == EdgeKind::Dispatch && receiver.is_empty();
        let (confidence, reason) =
            (Confidence::Exact, if is_store { Reason::Stored } else { Reason::Stated });
        let (note, receiver) = (Default::default(), builder.text(receiver));
        let site = CallSite {
            location,
            byte_column,
            kind,
            confidence,
            reason,
            note,
            receiver,
            timing: Default::default(),
        };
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
    let jobs = Vec::from_iter((0..1001).map(|it| format!("job{it}")));
    let names = Vec::from_iter(["drain", "crowd"].into_iter().chain(jobs.iter().map(|it| &**it)));
    let stores = (2..names.len()).map(|job| (1, job, EdgeKind::Dispatch, ""));
    let edges = Vec::from_iter([(0, 1, EdgeKind::Call, "")].into_iter().chain(stores));
    let mut explorer = explore(&tree, &names, &edges);
    explorer.press("drain<enter>=").lacks("⇢ job");
    explorer.press("jl").shows("⇢ job0");
    explorer.press("j").shows("stored in it");
}
