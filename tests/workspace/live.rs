use std::sync::mpsc;
use std::time::Duration;

use callscope::workspace::{Lifetime, Live, Observer, Partials, Scope, Shared, Update, Workspace};

use crate::{Sandbox, names};

#[test]
fn saved_new_and_deleted_files_update_the_graph() {
    let sandbox = Sandbox::with(&[("a.go", "package p\nfunc a() {}\n")]);
    let (sender, updates) = mpsc::channel();
    let _live = Live::start(
        Shared::new(sandbox.options(), Lifetime::Long),
        Partials::Sent,
        move |update| _ = sender.send(update),
    );
    let wait_for = |wanted: &[&str]| loop {
        let update = updates.recv_timeout(Duration::from_secs(30)).expect("the change is noticed");
        if matches!(update, Update::Ready(graph) if names(&graph) == wanted) {
            break;
        }
    };
    wait_for(&["p.a"]);
    sandbox.write("a.go", "package p\nfunc renamed() {}\n");
    wait_for(&["p.renamed"]);
    sandbox.write("new/b.go", "package b\nfunc b() {}\n");
    wait_for(&["p.renamed", "new.b"]);
    std::fs::remove_file(sandbox.path("new/b.go")).unwrap();
    wait_for(&["p.renamed"]);
    sandbox.write("old.v1/c.go", "package c\nfunc c() {}\n");
    wait_for(&["p.renamed", "old.v1.c"]);
    std::fs::rename(sandbox.path("old.v1"), sandbox.cache()).unwrap();
    wait_for(&["p.renamed"]);
}

#[test]
fn files_that_went_while_the_tree_was_empty_stay_gone() {
    let sandbox = Sandbox::with(&[("a.c", "void a(void) {}"), ("b.c", "void b(void) {}")]);
    let observer = Observer::of_progress(&|_| {});
    let mut workspace = Workspace::new(sandbox.options(), Lifetime::Long);
    let root = workspace.first_graph(&observer).unwrap().root().to_owned();
    ["a.c", "b.c"].iter().for_each(|it| std::fs::remove_file(sandbox.path(it)).unwrap());
    assert!(workspace.refresh(&Scope::Everything, &observer).is_err());
    sandbox.write("a.c", "void c(void) {}");
    let graph = workspace.refresh(&Scope::Paths(vec![root.join("a.c")]), &observer).unwrap();
    assert_eq!(names(&graph.unwrap()), ["c"]);
}
