//! `--mute` and the config's `muted`.

use crate::checkout::{Checkout, names};

/// The qualified names of the tree's functions that are left.
fn left(checkout: &Checkout, flags: &str) -> String {
    let graph = checkout.json(format!("export --hide externals {flags}").trim_end());
    let mut all = names(&graph["functions"]);
    all.sort_unstable();
    all.join(" ")
}

#[test]
fn a_class_is_muted_with_its_constructors_in_every_language() {
    for (path, text, expected) in [
        (
            "app.py",
            "class Logger:\n def __init__(self): ...\n def log(self): ...\n\
             class MyLogger:\n def log(self): ...\n",
            "app.MyLogger.log",
        ),
        (
            "app.go",
            "package app\ntype Logger struct{}\nfunc (*Logger) Log() {}\nfunc NewLogger() {}\n",
            "app.NewLogger",
        ),
        (
            "app.rs",
            "struct Logger;\nimpl Logger { fn new() {} }\n\
             impl Drop for Logger { fn drop(&mut self) {} }\nfn run() {}\n",
            "app::run",
        ),
        (
            "app.cc",
            "namespace app {\nstruct Logger { Logger(); ~Logger() {} void operator<<(int) {} };\n\
             Logger::Logger() {}\nvoid run() {}\n}\n",
            "app::run",
        ),
        (
            "Logger.java",
            "package app;\nclass Logger { Logger() {} void log() {} class Sink { void put() {} } }\n\
             class Loggers { void log() {} }\n",
            "app.Loggers.log",
        ),
        (
            "app.kt",
            "package app\nclass Logger(val level: Int) {\n  fun log() {}\n\
             companion object {\n    fun of() {}\n  }\n}\nfun run() {}\n",
            "app.run",
        ),
        ("app.ts", "class Logger { constructor() {} log() {} }\nfunction run() {}\n", "app.run"),
    ] {
        let checkout = Checkout::new(&[(path, text)]);
        assert!(left(&checkout, "").contains("Logger"), "{path}");
        for name in ["Logger", "app.Logger", "app::Logger"] {
            assert_eq!(left(&checkout, &format!("--mute {name}")), expected, "{path}: {name}");
        }
    }
}

#[test]
fn a_package_is_muted_by_its_whole_name_and_a_function_without_its_closures() {
    let source = "package log\nvar hook func()\nfunc Set() { hook = func() {} }\n";
    let checkout = Checkout::new(&[("go.mod", "module app\n"), ("log/log.go", source)]);
    assert_eq!(left(&checkout, "--mute app/log"), "");
    assert_eq!(left(&checkout, "--mute Set"), "app/log.Set.<closure> app/log.hook");
    assert!(checkout.run(&["find", "Set", "--mute", "log"]).stdout.contains("app/log.Set"));
}

#[test]
fn a_mute_that_matches_nothing_is_reported_and_changes_no_answer() {
    let checkout = Checkout::new(&[("app.py", "class Point:\n x = 0\ndef run(): ...\n")]);
    let answer = checkout.answer("find run --mute Point");
    checkout.write(".callscope.toml", "muted = ['Pint', 'Point']");
    let outcome = checkout.run(&["find", "run", "--mute", "oint", "--mute", "Pint"]);
    assert_eq!((outcome.status, outcome.stdout), (0, answer));
    assert_eq!(
        outcome.stderr,
        "callscope: nothing to mute: no function, class or package matches `Pint` or `oint`\n"
    );
}
