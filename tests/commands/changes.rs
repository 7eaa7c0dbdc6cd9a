//! Which functions an edit touches, and what a checkout's git settings can make us run.

use serde_json::{Value, json};

use crate::checkout::{Checkout, names};

const OUTLINE: &str =
    "import os\n\ndef a():\n  one\n  def inner():\n    two\n  three\n\ndef b():\n  four\n  five\n";

/// The functions of `src/a.x` that `impact` calls changed. So that no language is involved, the
/// graph is a file in which a function runs from `def` to the last line indented under it.
fn changed(checkout: &Checkout, revision: &str) -> Vec<String> {
    let text = std::fs::read_to_string(checkout.path("src/a.x")).unwrap();
    let lines: Vec<&str> = text.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let function = |(index, line): (usize, &&str)| -> Option<Value> {
        let name = line.trim().strip_prefix("def ")?.split('(').next()?;
        let body = (index + 1..lines.len()).filter(|&next| !lines[next].is_empty());
        let end = body.take_while(|&next| indent(lines[next]) > indent(line)).last()?;
        Some(json!({"id": index, "name": name, "qualified": name, "language": "x",
                    "file": "a.x", "line": index + 1, "end_line": end + 1, "tags": []}))
    };
    let functions: Vec<_> = lines.iter().enumerate().filter_map(function).collect();
    let graph =
        json!({"version": 1, "root": checkout.path("src"), "functions": functions, "calls": []});
    checkout.write("../graph.json", &graph.to_string());
    let impact = checkout.json(&format!("impact ../graph.json --since {revision}"));
    names(&impact["changed"]).into_iter().map(str::to_owned).collect()
}

#[test]
fn an_edit_counts_for_the_innermost_function_around_it() {
    let checkout = Checkout::committed(&[("src/a.x", OUTLINE)]);
    for (old, new, expected) in [
        ("one", "one", ""),
        ("one", "1", "a"),
        ("two", "2", "inner"),
        ("  four\n", "", "b"),
        ("  five\n", "", "b"),
        ("def b()", "def b(x)", "b"),
        ("def b()", "def new():\n  three\n\ndef b()", "new"),
        ("def b():\n  four\n  five\n", "", ""),
        ("import os", "import os\nimport sys", ""),
        ("  four", "\n  four", ""),
        ("\n", "\r\n", ""),
        ("import", "\u{feff}import", ""),
    ] {
        checkout.write("src/a.x", &OUTLINE.replace(old, new));
        assert_eq!(changed(&checkout, "HEAD").join(" "), expected, "{old:?} to {new:?}");
    }
}

fn impact_of(checkout: &Checkout, list: &str) -> String {
    names(&checkout.json("impact --since HEAD")[list]).join(" ")
}

#[test]
fn a_result_type_or_an_attribute_above_the_name_is_part_of_a_function() {
    let (c, python) =
        ("int a(void) {}\nstatic int\nb(void) {}\n", "def a(): ...\n@x\ndef b(): ...\n");
    let checkout = Checkout::committed(&[("a.c", c), ("m.py", python)]);
    checkout.write("a.c", &c.replace("static int", "long"));
    assert_eq!(impact_of(&checkout, "changed"), "b");
    checkout.write("a.c", c);
    for decorators in ["@x\n@staticmethod\n", ""] {
        checkout.write("m.py", &python.replace("@x\n", decorators));
        assert_eq!(impact_of(&checkout, "changed"), "m.b", "{decorators}");
    }
}

#[test]
fn a_deleted_function_affects_those_that_still_call_it() {
    let main = "package p\nimport \"os\"\nfunc a() { Exit() }\nfunc b() { os.Exit(kept()) }\n";
    let rest = "package p\nfunc kept() int { return 0 }\n";
    let checkout =
        Checkout::committed(&[("a.go", main), ("b.go", &format!("{rest}func Exit() {{}}\n"))]);
    checkout.write("b.go", rest);
    assert_eq!([impact_of(&checkout, "changed"), impact_of(&checkout, "callers")], ["Exit", "p.a"]);
    std::fs::remove_file(checkout.path("b.go")).unwrap();
    assert_eq!(impact_of(&checkout, "callers"), "p.a p.b");
}

#[test]
fn a_test_case_is_a_test_to_run_and_a_files_set_up_is_another() {
    let test = "import { add } from './add';\nit('adds', () => { add(); });\n";
    let checkout =
        Checkout::committed(&[("add.ts", "export function add() {}"), ("add.test.ts", test)]);
    checkout.write("add.ts", "export function add() { return 1; }");
    assert_eq!(impact_of(&checkout, "tests"), "add.test.<closure>");
    checkout.write("add.test.ts", "import { add } from './add';\nbeforeEach(() => { add(); });\n");
    assert_eq!(impact_of(&checkout, "tests"), "add.test.ts:<top level>");
}

#[test]
fn committed_staged_and_untracked_changes_all_count() {
    let checkout = Checkout::committed(&[("README", "")]);
    checkout.write("src/a.x", OUTLINE);
    assert_eq!(changed(&checkout, "HEAD"), ["a", "inner", "b"]);
    checkout.git(&["add", "--all"]);
    assert_eq!(changed(&checkout, "HEAD"), ["a", "inner", "b"]);
    checkout.commit();
    checkout.write("src/a.x", &OUTLINE.replace("four", "4"));
    checkout.commit();
    assert_eq!(changed(&checkout, "HEAD~1"), ["b"]);
    assert_eq!(changed(&checkout, "HEAD"), [""; 0]);
}

#[test]
fn a_revision_is_never_an_option() {
    let checkout = Checkout::committed(&[("src/a.x", OUTLINE)]);
    changed(&checkout, "HEAD");
    for revision in ["nowhere", "--output=written", "--all", "^HEAD", ""] {
        let words = format!("impact ../graph.json --since={revision}");
        checkout.assert_fails(&words, 2, &format!("unknown git revision `{revision}`"));
    }
    assert!(!checkout.path("src/written").exists());
}

#[cfg(unix)]
#[test]
fn a_checkouts_settings_run_no_command() {
    let attributes = (".gitattributes", "*.x filter=a=b diff=d\n");
    let checkout = Checkout::committed(&[("src/a.x", OUTLINE), attributes]);
    let marker = checkout.path("../ran");
    let command = format!("touch '{}'; cat", marker.display());
    for key in [
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.d.command",
        "diff.d.textconv",
        "filter.a=b.clean",
        "filter.a=b.smudge",
    ] {
        checkout.git(&["config", key, &command]);
    }
    checkout.git(&["config", "filter.a=b.required", "true"]);
    // Git reads a file, through its filter, when the index is no newer than the file.
    let index = std::fs::File::options().write(true).open(checkout.path(".git/index")).unwrap();
    index.set_modified(checkout.path("src/a.x").metadata().unwrap().modified().unwrap()).unwrap();
    assert_eq!(changed(&checkout, "HEAD"), [""; 0]);
    checkout.write("src/a.x", &OUTLINE.replace("one", "two"));
    assert_eq!(changed(&checkout, "HEAD"), ["a"]);
    assert!(!marker.exists());

    checkout.git(&["-c", "core.fsmonitor=", "diff-index", "--patch", "HEAD"]);
    assert!(marker.exists(), "the filter is one that git would run");
}

#[cfg(unix)]
#[test]
fn a_missing_object_is_not_fetched() {
    let checkout = Checkout::committed(&[("src/a.x", OUTLINE)]);
    checkout.write("src/a.x", &OUTLINE.replace("one", "1"));
    changed(&checkout, "HEAD");
    let marker = checkout.path("../ran");
    checkout.git(&["config", "remote.origin.url", checkout.path("").to_str().unwrap()]);
    checkout.git(&["config", "remote.origin.promisor", "true"]);
    checkout.git(&[
        "config",
        "remote.origin.uploadpack",
        &format!("touch '{}';", marker.display()),
    ]);
    let blob = checkout.git(&["rev-parse", "HEAD:src/a.x"]);
    let (folder, name) = blob.trim().split_at(2);
    std::fs::remove_file(checkout.path(&format!(".git/objects/{folder}/{name}"))).unwrap();
    checkout.assert_fails("impact ../graph.json --since HEAD", 2, "git lacks the object");
    assert!(!marker.exists());
}

#[test]
fn a_range_has_its_commits_and_no_later_edit() {
    let checkout = Checkout::committed(&[("src/a.x", OUTLINE)]);
    checkout.git(&["branch", "topic"]);
    checkout.git(&["checkout", "--quiet", "-b", "trunk"]);
    checkout.write("src/a.x", &OUTLINE.replace("two", "2"));
    checkout.commit();
    checkout.git(&["checkout", "--quiet", "topic"]);
    let text = OUTLINE.replace("four", "4");
    checkout.write("src/a.x", &text);
    checkout.commit();
    for uncommitted in ["one", "one\n  more\n  and\n  more"] {
        checkout.write("src/a.x", &text.replace("one", uncommitted));
        assert_eq!(changed(&checkout, "trunk..topic"), ["inner", "b"]);
        assert_eq!(changed(&checkout, "trunk..."), ["b"]);
        assert_eq!(changed(&checkout, "HEAD..HEAD"), [""; 0]);
    }
    checkout.assert_fails(
        "impact ../graph.json --since topic...trunk",
        2,
        "`trunk` is not checked out",
    );
    checkout.assert_fails("impact ../graph.json --since no..HEAD", 2, "unknown git revision `no`");
}

#[test]
fn a_repository_with_no_commit_says_so() {
    let checkout = Checkout::new(&[("a.c", "void a(void) {}")]);
    checkout.git(&["init", "--quiet"]);
    checkout.assert_fails("impact --since HEAD", 2, "no commit yet");
}

#[test]
fn the_variables_of_a_hook_hold_for_its_repository_alone() {
    let checkout = Checkout::committed(&[("src/a.c", "void a(void) {}\nvoid b(void) {}\n")]);
    checkout.git(&["worktree", "add", "--quiet", "../linked"]);
    let other = Checkout::committed(&[("a.c", "void a(void) {}\n")]);
    for tree in ["src", "../linked/src"] {
        checkout.write(&format!("{tree}/a.c"), "void a(void) {}\nvoid b(void) { a(); }\n");
    }
    let changed = |folder: &str, path: &str, variables: &[(&str, &str)]| {
        let mut command = checkout.callscope();
        command.current_dir(checkout.path(folder)).envs(variables.iter().copied());
        let output =
            command.args(["impact", path, "--since=HEAD", "--format=json"]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        names(&serde_json::from_slice::<Value>(&output.stdout).unwrap()["changed"]).join(" ")
    };
    let relative = [("GIT_DIR", ".git"), ("GIT_INDEX_FILE", ".git/index")];
    assert_eq!(changed("", "src", &relative), "b");
    assert_eq!(changed("", other.path("").to_str().unwrap(), &relative), "");
    let linked = checkout.path(".git/worktrees/linked");
    assert_eq!(changed("../linked/src", ".", &[("GIT_DIR", linked.to_str().unwrap())]), "b");
    std::fs::rename(checkout.path(".git"), checkout.path("../apart")).unwrap();
    assert_eq!(changed("..", "tree/src", &[("GIT_DIR", "apart"), ("GIT_WORK_TREE", "tree")]), "b");
}

#[test]
fn a_function_that_was_never_written_is_not_deleted() {
    let text = "from dataclasses import dataclass\n@dataclass\nclass P:\n  x: int\ndef f(p): p.__init__()\n";
    let checkout = Checkout::committed(&[("m.py", text)]);
    checkout.write("m.py", &format!("{text}def g(): ...\n"));
    assert_eq!(impact_of(&checkout, "changed"), "m.g");
}
