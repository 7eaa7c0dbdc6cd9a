//! Which files git's rules hide, and what a command says of a file that it did not read.

use crate::checkout::{Checkout, names};

fn read(checkout: &Checkout, path: &str) -> String {
    names(&checkout.json(&format!("export {path}"))["functions"]).join(" ")
}

fn write_functions(checkout: &Checkout, paths: &[&str]) {
    for path in paths {
        let name = path.trim_end_matches(".c").replace(['/', '.'], "_");
        checkout.write(path, &format!("void {name}(void) {{}}\n"));
    }
}

#[test]
fn a_tracked_file_is_read_whatever_git_ignores() {
    let checkout = Checkout::new(&[(".gitignore", "out/\ngen*.c\n"), (".ignore", "big.c\n")]);
    write_functions(&checkout, &["big.c", "gen1.c", "out/deep/kept.c", "out.c"]);
    checkout.git(&["init", "--quiet"]);
    checkout.git(&["add", "--force", "."]);
    write_functions(&checkout, &["gen2.c", "out/deep/made.c", "out/new/made.c"]);
    checkout.write("out/.gitignore", "!*.c\n");
    assert_eq!(read(&checkout, "."), "gen1 out out_deep_kept");
}

#[test]
fn the_repositorys_own_excludes_hold_in_a_linked_work_tree_too() {
    let checkout =
        Checkout::committed(&[("src/a.c", "void a(void) {}"), (".gitignore", "!ours.c")]);
    checkout.write("../mine", "/src/notes.c\r\nours.c\r\n");
    checkout.git(&["config", "core.excludesFile", "../mine"]);
    checkout.write(".git/info/exclude", "local.c\n");
    checkout.git(&["worktree", "add", "--quiet", "../linked"]);
    for top in [".", "../linked"] {
        for name in ["notes", "local", "ours"] {
            checkout.write(&format!("{top}/src/{name}.c"), &format!("void {name}(void) {{}}"));
        }
        assert_eq!([top, &format!("{top}/src")].map(|it| read(&checkout, it)), ["a ours"; 2]);
    }
}

#[test]
fn a_nested_repository_has_rules_of_its_own() {
    let checkout = Checkout::committed(&[(".gitignore", "a.c\n"), ("lib/.gitignore", "b.c\n")]);
    write_functions(&checkout, &["a.c", "lib/a.c", "lib/b.c"]);
    checkout.git(&["init", "--quiet", "lib"]);
    assert_eq!(read(&checkout, "."), "lib_a");
}

#[cfg(unix)]
#[test]
fn an_ignore_file_that_never_ends_is_named_and_not_read() {
    let checkout = Checkout::committed(&[("src/a.c", "void a(void) {}")]);
    std::os::unix::fs::symlink("/dev/zero", checkout.path(".ignore")).unwrap();
    let pipe = checkout.path("src/.gitignore");
    assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
    let skipped = &checkout.json("stats")["skipped"];
    assert_eq!([&skipped[0]["path"], &skipped[1]["path"]], [".ignore", "src/.gitignore"]);
    assert_eq!(skipped[0]["cause"], "its ignore rules are not used: not a regular file");
    write_functions(&checkout, &["src/b.c"]);
    assert_eq!(names(&checkout.json("impact src --since HEAD")["changed"]), ["src_b"]);
}

#[test]
fn a_file_that_is_asked_for_and_not_read_is_explained() {
    let checkout =
        Checkout::committed(&[(".gitignore", "out/\n"), ("x.rb", ""), ("blob.c", "\0\0")]);
    write_functions(&checkout, &["a.c", "out/a.c", ".old/a.c"]);
    checkout.assert_fails("callers out/a.c:1", 1, "out/a.c: it is ignored, by `out/` in");
    checkout.assert_fails("callers .old/a.c:1", 1, "it is hidden");
    checkout.assert_fails("callers x.rb:1", 1, "does not read ruby");
    checkout.assert_fails("callers blob.c:1", 1, "blob.c: binary");
    checkout.assert_fails("callers inside", 1, "skipped blob.c: binary");
    assert!(checkout.run(&["cycles", "blob.c"]).stderr.contains("blob.c: binary"));
}

#[test]
fn a_stray_nul_loses_nothing_and_is_no_change() {
    let text = "void a(void) { /* \0 */ }\nvoid b(void) {}\n";
    let checkout = Checkout::committed(&[("a.c", text)]);
    checkout.write("a.c", &text.replace("{}", "{ a(); }"));
    assert_eq!(names(&checkout.json("impact --since HEAD")["changed"]), ["b"]);
}

#[test]
fn an_extension_may_be_in_upper_case() {
    let checkout =
        Checkout::new(&[("OLD.C", "namespace n { void a() {} }"), ("Tool.Py", "def b(): ...")]);
    assert_eq!(read(&checkout, "."), "n::a Tool.b");
}
