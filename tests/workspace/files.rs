use std::fs;

use callscope::graph::Graph;
use callscope::workspace::{self, Options};

use crate::{Sandbox, build, json, names};

const GOOD: (&str, &str) = ("good.go", "package p\nfunc good() {}\n");

fn skipped(graph: &Graph) -> Vec<String> {
    graph.report().skipped.iter().map(|it| format!("{}: {}", it.path, it.cause)).collect()
}

fn error(options: &Options) -> String {
    workspace::build(options, &|_| {}).err().unwrap().to_string()
}

#[test]
fn files_that_cannot_be_read_are_named_and_the_rest_is_indexed() {
    let sandbox =
        Sandbox::with(&[GOOD, ("binary.go", "\0\u{1}"), ("huge.go", ""), ("script.rb", "")]);
    fs::File::options()
        .write(true)
        .open(sandbox.path("huge.go"))
        .unwrap()
        .set_len(200 << 20)
        .unwrap();
    let graph = sandbox.graph();
    assert_eq!(names(&graph), ["p.good"]);
    assert_eq!(
        skipped(&graph),
        [
            "binary.go: binary, or UTF-16 without a byte-order mark",
            "huge.go: 200 MB is over the limit of 32 MB"
        ]
    );
    assert_eq!(graph.report().unsupported, [("ruby".to_owned(), 1)]);
}

#[test]
fn a_file_whose_lines_end_in_cr_alone_is_refused_with_the_remedy() {
    let graph = Sandbox::with(&[GOOD, ("old.go", "package p\r// Old.\rfunc old() {}\r")]).graph();
    assert_eq!(skipped(&graph), ["old.go: its lines end in CR alone; save it with LF or CRLF"]);
}

#[test]
fn a_file_that_vanishes_during_the_run_is_named() {
    let sandbox = Sandbox::with(&[GOOD]);
    (0..2000).for_each(|number| sandbox.write(&format!("{number}.s"), ""));
    let remove = |progress| {
        if let workspace::Progress::Walking { .. } = progress {
            (0..2000).for_each(|number| _ = fs::remove_file(sandbox.path(&format!("{number}.s"))));
        }
    };
    let graph = workspace::build(&sandbox.options(), &remove).unwrap();
    assert_eq!(names(&graph), ["p.good"]);
    assert!(skipped(&graph)[0].contains("os error 2"));
}

#[cfg(unix)]
#[test]
fn link_loops_and_named_pipes_do_no_harm() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::with(&[GOOD]);
    symlink(".", sandbox.path("loop")).unwrap();
    symlink("good.go", sandbox.path("again.go")).unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(sandbox.path("x.go")).status().unwrap().success()
    );
    let graph = sandbox.graph();
    assert_eq!(names(&graph), ["p.good"]);
    assert_eq!(skipped(&graph), ["x.go: not a regular file"]);
}

#[cfg(unix)]
#[test]
fn a_link_stands_for_a_file_that_is_not_read_itself() {
    let sandbox = Sandbox::with(&[(".made/good.go", GOOD.1)]);
    std::os::unix::fs::symlink(".made/good.go", sandbox.path("link.go")).unwrap();
    assert_eq!(names(&sandbox.graph()), ["p.good"]);
}

#[test]
fn deep_nesting_costs_only_what_is_nested() {
    let brackets = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    let sandbox = Sandbox::with(&[GOOD]);
    sandbox.write("deep.go", format!("package p\nvar x = {brackets}\nfunc after() {{}}\n"));
    sandbox.write("deep/lib.rs", format!("const X: u8 = {brackets};\nfn after() {{}}\n"));
    let graph = sandbox.graph();
    assert_eq!(names(&graph), ["p.after", "deep::after", "p.good"]);
    assert_eq!(skipped(&graph)[0], "deep.go: read in part: nested over 2000 levels deep");
}

#[test]
fn a_file_with_too_many_calls_is_read_in_part() {
    let many = format!("void f() {{ {} }} void last() {{}}", "f();".repeat(1_000_001));
    let graph = Sandbox::with(&[("many.c", &many)]).graph();
    assert_eq!(names(&graph), ["f", "last"]);
    assert_eq!(skipped(&graph), ["many.c: read in part: over a million calls and uses of names"]);
}

#[test]
fn a_latin_1_comment_and_a_cjk_path_change_nothing() {
    let sandbox = Sandbox::with(&[("包/é.go", "package p\n// cafe\nfunc 名前() { 名前() }\n")]);
    let clean = json(&sandbox.graph());
    sandbox.write(
        "包/é.go",
        [b"package p\n// caf\xe9\n", "func 名前() { 名前() }\n".as_bytes()].concat(),
    );
    assert_eq!(json(&sandbox.graph()), clean);
    assert!(clean.contains("包.名前"));
}

#[test]
fn ignore_rules_apply_inside_git_only() {
    let sandbox = Sandbox::with(&[GOOD, (".gitignore", "/*\n")]);
    assert_eq!(names(&sandbox.graph()), ["p.good"]);
    fs::create_dir(sandbox.path(".git")).unwrap();
    let message = error(&sandbox.options());
    assert!(message.contains("`/*` in") && message.ends_with("try --no-ignore"), "{message}");
    assert_eq!(names(&build(&Options { no_ignore: true, ..sandbox.options() })), ["p.good"]);
}

#[test]
fn a_subfolder_or_one_file_takes_its_names_from_above() {
    let sandbox = Sandbox::with(&[
        ("go.mod", "module x.org/m"),
        ("Cargo.toml", "[package]\nname = \"kit\""),
        ("src/net/a.go", "package net\nfunc A() {}\n"),
        ("src/net/tcp.rs", "fn b() {}\n"),
        GOOD,
    ]);
    let at = |path| build(&Options { path: sandbox.path(path), ..Options::default() });
    assert_eq!(names(&at("src/net")), ["x.org/m/src/net.A", "kit::net::tcp::b"]);
    assert_eq!(names(&at("src/net/a.go")), ["x.org/m/src/net.A"]);
}

#[test]
fn a_broken_manifest_is_named_with_its_cause_and_the_code_is_indexed() {
    for (manifest, text, cause) in [
        ("go.mod", "module m\nrequire (", "line 2: `require (` is not closed"),
        ("go.mod", "go 1.26", "no `module` directive"),
        ("go.work", "use", "line 1: `use` has the wrong number of arguments"),
        ("package.json", "{", "EOF while parsing"),
        ("package.json", "[]", "expected a map"),
        ("tsconfig.json", "{ \"include\": ", "EOF while parsing"),
        ("tsconfig.json", "{ \"extends\": \"./tsconfig.json\" }", "it extends itself"),
        ("tsconfig.json", "{ \"extends\": \"./gone.json\" }", "gone.json was not found"),
        ("pyproject.toml", "[project", "unclosed table"),
        ("setup.cfg", "[options]\nstray", "line 2: neither a section nor a setting"),
    ] {
        let sources = [GOOD, ("a.ts", "function typed() {}"), ("b.py", "def plain(): ...")];
        let graph = Sandbox::with(&[&sources[..], &[(manifest, text)]].concat()).graph();
        let [report] = &skipped(&graph)[..] else { panic!("{text}: {:?}", skipped(&graph)) };
        assert!(report.starts_with(manifest) && report.contains(cause), "{report}");
        assert_eq!(names(&graph).len(), sources.len(), "{text}");
    }
}

#[test]
fn excludes_and_languages_narrow_the_tree() {
    let sandbox =
        Sandbox::with(&[GOOD, ("gen/x.go", "package x\nfunc X() {}\n"), ("r/lib.rs", "fn r() {}")]);
    let options =
        Options { excludes: vec!["gen".into()], languages: vec!["go".into()], ..sandbox.options() };
    assert_eq!(names(&build(&options)), ["p.good"]);
    let unknown = Options { languages: vec!["cobol".into()], ..sandbox.options() };
    assert!(error(&unknown).starts_with("no language is called `cobol`; try one of go,"));
}

#[test]
fn a_path_with_nothing_to_read_says_what_to_try() {
    let sandbox = Sandbox::with(&[("script.rb", "")]);
    assert!(error(&sandbox.options()).contains("(only ruby); callscope reads go,"));
    let missing = error(&Options { path: sandbox.path("nowhere"), ..Options::default() });
    assert!(missing.contains("nowhere") && missing.ends_with("give a folder or a source file"));
}
