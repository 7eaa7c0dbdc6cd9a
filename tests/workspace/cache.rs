use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use callscope::workspace::{self, Options, Progress};
use fastrand::Rng;

use crate::{Sandbox, json};

/// Checks the cached answer against a fresh one, and returns how many files were linked for it.
fn assert_right(sandbox: &Sandbox) -> usize {
    let linked = AtomicUsize::new(0);
    let options = Options { cache_folder: Some(sandbox.cache()), ..sandbox.options() };
    let on_progress = |progress| {
        if let Progress::Linking { files_to_link } = progress {
            linked.store(files_to_link, Ordering::Relaxed);
        }
    };
    assert_eq!(json(&workspace::build(&options, &on_progress).unwrap()), json(&sandbox.graph()));
    linked.into_inner()
}

fn go_file(random: &mut Rng) -> String {
    let mut name = || format!("F{}", random.u8(..6));
    format!(
        "package p\nimport \"m/a\"\ntype T struct{{}}\nfunc {}() {{ {}(); a.{}() }}\nfunc (t T) {}() {{ t.{}() }}\n",
        name(),
        name(),
        name(),
        name(),
        name()
    )
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.flat_map(|it| if it.is_dir() { files_in(&it) } else { vec![it] }).collect();
    files.sort();
    files
}

fn small_tree() -> Sandbox {
    Sandbox::with(&[
        ("go.mod", "module m"),
        ("main.go", "package p\nfunc a() { b() }\nfunc b() {}\nfunc c() {}\n"),
    ])
}

#[test]
fn random_edits_renames_and_deletions_give_the_fresh_answer() {
    for seed in 0..4 {
        let (sandbox, mut random) = (small_tree(), Rng::with_seed(seed));
        fs::create_dir(sandbox.path(".git")).unwrap();
        for _ in 0..40 {
            let mut any_path =
                || format!("{}/f{}.go", ["a", "b"][random.usize(..2)], random.u8(..8));
            let (path, other) = (any_path(), any_path());
            match random.u8(..9) {
                0 => _ = fs::remove_file(sandbox.path(&path)),
                1 => _ = fs::rename(sandbox.path(&path), sandbox.path(&other)),
                2 => sandbox.write("go.mod", ["module m", "module n"][random.usize(..2)]),
                3 => sandbox.write(".gitignore", &path),
                4 => sandbox.write(&path, "\0"),
                _ => sandbox.write(&path, go_file(&mut random)),
            }
            assert_right(&sandbox);
            assert_eq!(assert_right(&sandbox), 0, "an unchanged tree is not linked again");
        }
        assert!(files_in(&sandbox.cache()).len() <= 10, "packs are merged");
    }
}

#[test]
fn an_edit_that_keeps_size_and_date_is_noticed() {
    let sandbox = small_tree();
    // Until a file is this old, its content is compared anyway.
    std::thread::sleep(Duration::from_millis(2100));
    assert_right(&sandbox);
    let path = sandbox.path("main.go");
    let date = path.metadata().unwrap().modified().unwrap();
    sandbox.write("main.go", fs::read_to_string(&path).unwrap().replace("{ b() }", "{ c() }"));
    File::options().write(true).open(&path).unwrap().set_modified(date).unwrap();
    std::thread::sleep(Duration::from_millis(2100));
    assert_right(&sandbox);
}

/// `lib.c`, and a hundred files that call its functions: ten call `tenth`, and all `every`.
fn callers_in_c() -> Sandbox {
    let sandbox =
        Sandbox::with(&[("lib.c", LIBRARY), ("lib.h", "void every(void);\n"), ("x.h", "")]);
    for number in 0..100 {
        let call = if number % 10 == 0 { "tenth(); missing();" } else { "" };
        let text = format!("#include \"lib.h\"\nvoid f{number}(void) {{ every(); {call} }}\n");
        sandbox.write(&format!("f{number}.c"), text);
    }
    assert_right(&sandbox);
    sandbox
}

const LIBRARY: &str = "void every(void) {\n}\nvoid tenth(void) {\n}\n";

#[test]
fn an_edit_links_only_the_files_that_read_a_changed_name() {
    for (what, path, text, linked) in [
        ("a body", "lib.c", LIBRARY.replace("{\n", "{\n\nf7();\n"), 1),
        ("a new function", "lib.c", format!("void first(void) {{}}\n{LIBRARY}"), 1),
        ("a renamed function", "lib.c", LIBRARY.replace("tenth", "other"), 11),
        ("a name that was missing", "lib.c", format!("{LIBRARY}void missing(void) {{}}\n"), 11),
        ("a new file", "a.c", "void missing(void) {}\n".to_owned(), 11),
        ("a new prototype", "lib.h", "void other(void);\nvoid every(void);\n".to_owned(), 1),
        ("a new include", "lib.c", format!("#include \"x.h\"\n{LIBRARY}"), 2),
    ] {
        let sandbox = callers_in_c();
        sandbox.write(path, text);
        assert_eq!(assert_right(&sandbox), linked, "{what}");
    }
}

#[test]
fn an_edit_writes_only_what_changed() {
    let sandbox = callers_in_c();
    let contents = || {
        let files = files_in(&sandbox.cache());
        Vec::from_iter(files.into_iter().map(|path| fs::read(path).unwrap()))
    };
    let before = contents();
    sandbox.write("lib.c", format!("void first(void) {{}}\n{LIBRARY}"));
    assert_right(&sandbox);
    let written: usize = contents().iter().filter(|it| !before.contains(it)).map(Vec::len).sum();
    assert!(written > 0 && written * 20 < before.concat().len(), "{written} bytes were written");
}

#[test]
fn an_edit_that_moves_a_placeholder_past_an_overridden_external_gives_the_fresh_answer() {
    let classes = "class A:\n def foo(s): ...\nclass B:\n def foo(s): ...\n";
    let sandbox = Sandbox::with(&[]);
    for body in ["x.foo()", "[x.foo]"] {
        let rest = format!("class D(dict):\n def get(s): ...\ndef run(x): {body}\n");
        sandbox.write("a.py", format!("{classes}{rest}"));
        assert_right(&sandbox);
    }
}

#[test]
fn a_new_function_does_not_take_the_calls_of_a_method_of_its_name() {
    let method = "package p\ntype S struct{}\nfunc (s *S) Flush() {}\n";
    let caller = "package p\nfunc Stop(s *S) { s.Flush() }\n";
    let sandbox = Sandbox::with(&[("a.go", method), ("b.go", caller)]);
    assert_right(&sandbox);
    sandbox.write("a.go", format!("{method}func Flush() {{}}\n"));
    assert_right(&sandbox);
    sandbox.write("a.go", method);
    assert_right(&sandbox);
}

#[test]
fn other_build_settings_give_their_own_answer() {
    let sandbox = Sandbox::with(&[
        ("p.go", "package p\nfunc a() { b() }\n"),
        ("b_linux.go", "package p\nfunc b() {}\n"),
        ("b_windows.go", "package p\nfunc b() {}\n"),
    ]);
    let [linux, windows] = ["linux/amd64", "windows/amd64"].map(|target| {
        let (target, cache_folder) = (Some(target.to_owned()), Some(sandbox.cache()));
        json(&crate::build(&Options { target, cache_folder, ..sandbox.options() }))
    });
    assert_ne!(linux, windows);
}

#[test]
fn damage_never_changes_the_answer() {
    let (sandbox, mut random) = (small_tree(), Rng::with_seed(7));
    for round in 0..90 {
        assert_right(&sandbox);
        let files = files_in(&sandbox.cache());
        let victim = &files[random.usize(..files.len())];
        let mut bytes = fs::read(victim).unwrap();
        let at = random.usize(..bytes.len().max(1));
        match bytes.get_mut(at).filter(|_| random.bool()) {
            Some(byte) => *byte ^= 1 << random.u8(..8),
            None => bytes.truncate(at),
        }
        fs::write(victim, bytes).unwrap();
        if round % 2 == 0 {
            sandbox.write("more.go", go_file(&mut random));
        }
    }
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_time() {
    let sandbox = small_tree();
    fs::write(sandbox.cache(), "a file where the folder should be").unwrap();
    assert!(assert_right(&sandbox) > 0);
    assert!(assert_right(&sandbox) > 0);
}

#[test]
fn instances_that_share_a_cache_or_are_killed_leave_it_right() {
    let (sandbox, mut random) = (small_tree(), Rng::with_seed(1));
    let export = |flags: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_callscope"));
        command
            .args(["export", "--format", "json", "--no-dependencies"])
            .args(flags)
            .arg(sandbox.path(""));
        command.env("CALLSCOPE_CACHE_DIR", sandbox.cache()).env("XDG_CONFIG_HOME", sandbox.cache());
        command.stdout(Stdio::piped()).spawn().unwrap()
    };
    for _ in 0..20 {
        (0..10).for_each(|_| {
            sandbox.write(&format!("a/f{}.go", random.u8(..40)), go_file(&mut random))
        });
        let (mut killed, survivor) = (export(&[]), export(&[]));
        std::thread::sleep(Duration::from_micros(random.u64(..20_000)));
        killed.kill().unwrap();
        killed.wait().unwrap();
        let survivor = survivor.wait_with_output().unwrap().stdout;
        let [next, fresh] =
            [export(&[]), export(&["--no-cache"])].map(|it| it.wait_with_output().unwrap().stdout);
        assert!(!fresh.is_empty() && survivor == fresh && next == fresh);
    }
}
