//! What `callers`, `impact` and `unused` say that they cannot see.

use crate::checkout::{Checkout, names};

fn blind_spots(checkout: &Checkout, words: &str) -> Vec<String> {
    serde_json::from_value(checkout.json(words)["blind_spots"].clone()).unwrap()
}

const APP: &str = "LIMIT = 1\n\n# A note.\ndef _save():\n    return 2\n\ndef main():\n    pass\n";

#[test]
fn a_sure_answer_has_an_empty_list() {
    let checkout = Checkout::committed(&[("app.py", APP)]);
    for words in ["callers _save", "unused", "impact --since HEAD"] {
        assert_eq!(blind_spots(&checkout, words), [""; 0]);
    }
    assert!(checkout.answer("callers _save").ends_with("  no callers\n"));
}

#[test]
fn unread_files_that_hold_the_name_as_a_word_are_named() {
    let checkout = Checkout::committed(&[
        ("app.py", APP),
        ("jobs.yaml", "a: 1\nrun: app._save\nagain: _save\n"),
        ("page.html", "{{ _save_all }} {{ auto_save }}"),
        ("task.rb", "_save"),
        ("old.py", "_save()\r_save()\r"),
        ("README.md", "_save"),
        ("data.bin", "\0 _save"),
        (".gitignore", "out/"),
        ("out/a.xml", "_save"),
    ]);
    let files = "_save in old.py:1, _save in task.rb:1, _save in jobs.yaml:2.";
    assert_eq!(
        checkout.answer("callers _save"),
        format!(
            "app._save  app.py:4\n  no callers found\n\n1 blind spot\n  3 unread files hold its name: {files}\n"
        )
    );
    assert_eq!(
        blind_spots(&checkout, "unused"),
        [format!("3 unread files hold a listed name: {files}")]
    );
    assert!(blind_spots(&checkout, "callers _save --no-ignore")[0].ends_with(":2 and 1 more."));
    assert!(blind_spots(&checkout, "callers _save --exclude *.yaml")[0].starts_with("2 unread"));
    assert!(checkout.json("callees _save").get("blind_spots").is_none());
    let quickfix = checkout.run(&["callers", "_save", "--format=vimgrep"]);
    assert!(
        quickfix.stdout.lines().count() == 1 && quickfix.stderr.contains(files),
        "{quickfix:?}"
    );

    checkout.replace("app.py", "2", "3");
    let expected = format!("3 unread files hold a changed function's name: {files}");
    assert_eq!(blind_spots(&checkout, "impact --since HEAD"), [expected]);
    assert!(
        checkout.answer("impact --since HEAD").contains("no callers found\n\nno tests found\n")
    );
}

#[test]
fn a_constructor_goes_by_its_class_and_a_hook_has_unseen_callers() {
    let class = "class Job:\n    def __init__(self): ...\n    def __len__(self): ...\n";
    let checkout = Checkout::new(&[("app.py", class), ("beans.xml", "<bean class='app.Job'/>")]);
    assert_eq!(
        blind_spots(&checkout, "callers __init__"),
        ["1 unread file holds its name: Job in beans.xml:1."]
    );
    assert_eq!(
        blind_spots(&checkout, "callers __len__"),
        ["A framework or the runtime may call it."]
    );
    assert!(
        blind_spots(&checkout, "callers __init__ app.py")[0].starts_with("Only one file is read")
    );
}

#[test]
fn a_file_that_is_too_large_to_search_is_named() {
    let checkout =
        Checkout::new(&[("app.py", APP), ("dump.sql", &"x".repeat(9000)), ("a.bin", "")]);
    for name in ["dump.sql", "a.bin"] {
        let file = std::fs::File::options().write(true).open(checkout.path(name)).unwrap();
        file.set_len(65 << 20).unwrap();
    }
    let expected = "1 unread file is over the limits of the search for names: dump.sql.";
    assert_eq!(blind_spots(&checkout, "callers _save"), [expected]);
}

#[test]
fn unresolved_calls_count_even_when_hidden() {
    let checkout = Checkout::sketched("main is entry; main > ?f; p.f > p.g");
    for (words, what) in [
        ("callers p.f", "it"),
        ("callers p.f --exact", "it"),
        ("unused --exact", "a listed function"),
    ] {
        let expected = format!("1 unresolved call may mean {what}: f in src/a.x:2.");
        assert_eq!(blind_spots(&checkout, &format!("{words} graph.json")), [expected]);
    }
}

#[test]
fn impact_counts_unresolved_calls_of_changed_functions_and_of_their_callers() {
    let text = "class A:\n  def f(self): return 1\n  def g(self): self.f()
class B:\n  def f(self): ...\n  def g(self): ...\ndef run(x):\n  x.f()\n  x.g()\n";
    let checkout = Checkout::committed(&[("m.py", text)]);
    checkout.replace("m.py", "1", "2");
    assert_eq!(
        blind_spots(&checkout, "impact --since HEAD"),
        [
            "1 unresolved call may mean a changed function: f in m.py:8.",
            "1 unresolved call may mean one of the callers: g in m.py:9."
        ]
    );
}

#[test]
fn changed_code_outside_functions_is_a_blind_spot() {
    let checkout = Checkout::committed(&[("app.py", APP)]);
    for (old, new, line) in [
        ("LIMIT = 1", "LIMIT = 5", Some(1)),
        ("LIMIT = 1\n", "", Some(1)),
        ("def main", "import os\ndef main", Some(7)),
        ("A note", "Another note", None),
        ("return 2", "return 3", None),
        ("def _save():\n    return 2\n", "", None),
    ] {
        checkout.write("app.py", &APP.replace(old, new));
        let expected =
            line.map(|it| format!("1 file has changes outside any function: app.py:{it}."));
        assert_eq!(
            blind_spots(&checkout, "impact --since HEAD"),
            Vec::from_iter(expected),
            "{old}"
        );
    }
}

#[test]
fn changed_files_that_are_no_source_or_are_gone_are_blind_spots() {
    let files =
        [("app.py", APP), ("b.py", "X = 1"), ("a.sql", "1"), ("gone.toml", ""), ("same.xml", "")];
    let checkout = Checkout::committed(&files);
    checkout.write("a.sql", "2");
    checkout.write("same.xml", "");
    checkout.write("new.html", "");
    checkout.git(&["rm", "--quiet", "b.py", "gone.toml"]);
    let expected = "\n\n2 blind spots
  3 changed files are not read as source: a.sql, gone.toml, new.html.
  1 source file is deleted, and may still be imported: b.py.\n";
    assert_eq!(
        checkout.answer("impact --since HEAD"),
        format!("no function changed since HEAD{expected}")
    );
    checkout.commit();
    checkout.write("later.html", "");
    assert!(checkout.answer("impact --since HEAD~1...HEAD").ends_with(expected));
}

#[test]
fn unused_counts_the_methods_that_only_an_unknown_base_excuses() {
    let graph = "main is entry; main > called; called is hook maybe-hook; kept is hook maybe-hook; \
                 kept > helper; known is hook";
    let checkout = Checkout::sketched(graph);
    assert_eq!(names(&checkout.json("unused graph.json")["functions"]), [""; 0]);
    assert_eq!(
        checkout.answer("unused graph.json"),
        "no unused functions found\n\n1 blind spot\n  The list leaves out 1 method only because its \
         class has an outside base that callscope has no table for.\n"
    );
}

#[test]
fn a_number_is_no_name_to_search_for() {
    let checkout = Checkout::new(&[("lib.rs", "struct Filter(fn());\n"), ("a.yaml", "a: 0\n")]);
    assert_eq!(blind_spots(&checkout, "callers Filter::0"), [""; 0]);
}

#[test]
fn a_line_with_two_calls_is_listed_once() {
    let source = "class A:\n  def size(self): pass\nclass B:\n  def size(self): pass\n\
                  def sum(a, b): return a.size() + b.size()\n";
    assert_eq!(
        blind_spots(&Checkout::new(&[("app.py", source)]), "callers A.size"),
        ["2 unresolved calls may mean it: size in app.py:5."]
    );
}
