//! `packages`: what a package is in each language, which calls count, and the three ways to print.

use serde_json::{Value, json};

use crate::checkout::Checkout;

/// Each package in order of name, as `name > callee:sites callee:sites`.
fn calls(answer: &Value) -> Vec<String> {
    let line = |package: &Value| {
        let arrows = package["calls"].as_array().unwrap().iter();
        let arrows = arrows.map(|it| format!(" {}:{}", it["to"].as_str().unwrap(), it["sites"]));
        format!("{} >{}", package["name"].as_str().unwrap(), String::from_iter(arrows))
    };
    let mut lines = Vec::from_iter(answer["packages"].as_array().unwrap().iter().map(line));
    lines.sort();
    lines
}

#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    assert_eq!(calls(&Checkout::new(files).json("packages")), expected);
}

fn sketched(sketch: &str, flags: &str) -> Value {
    Checkout::sketched(sketch).json(format!("packages graph.json {flags}").trim_end())
}

#[test]
fn go_has_import_paths_and_an_interface_does_not_depend_on_what_implements_it() {
    let main = "package main\nimport (\"x.org/m/disk\"; \"x.org/m/store\")\n\
                func main() { store.Put(disk.File{}); store.Put(disk.File{}) }";
    let store = "package store\nimport \"fmt\"\ntype Sink interface { Write() }\n\
                 func Put(s Sink) { s.Write(); fmt.Println() }\nfunc Limit() int { return 1 }";
    let files = [
        ("go.mod", "module x.org/m\n"),
        ("main.go", main),
        ("store/store.go", store),
        ("disk/disk.go", "package disk\ntype File struct{}\nfunc (File) Write() {}"),
        ("disk/size.go", "package disk\nimport \"x.org/m/store\"\nvar _ = store.Limit()"),
    ];
    check(
        &files,
        &["x.org/m > x.org/m/store:2", "x.org/m/disk > x.org/m/store:1", "x.org/m/store >"],
    );
}

#[test]
fn java_has_declared_packages_wherever_their_files_are() {
    let files = [
        ("a/Api.java", "package org.web; class Api { void get() { org.db.Db.open(); } }"),
        ("b/Admin.java", "package org.web; class Admin { void get() { org.db.Db.open(); } }"),
        ("b/Db.java", "package org.db; public class Db { public static void open() {} }"),
    ];
    check(&files, &["org.db >", "org.web > org.db:2"]);
}

#[test]
fn python_has_modules_with_their_top_level_code() {
    let files = [
        ("src/app/__init__.py", "from app import db\ndb.connect()\n"),
        ("src/app/__main__.py", "from app.web import serve\nserve()\n"),
        ("src/app/web.py", "from app import db\ndb.connect()\ndef serve(): db.Row()\n"),
        (
            "src/app/db.py",
            "def connect(): pass\nclass Row:\n  n = int()\n  def __init__(s): pass\n",
        ),
    ];
    check(
        &files,
        &["app > app.db:1", "app.__main__ > app.web:1", "app.db >", "app.web > app.db:2"],
    );
}

#[test]
fn rust_has_the_module_that_code_is_written_in() {
    let files = [
        ("Cargo.toml", "[package]\nname = \"shop\"\n"),
        ("src/lib.rs", "mod cart; mod print; mod text;"),
        ("src/cart.rs", "pub struct Cart; mod sum { fn all() { crate::text::pad() } }"),
        ("src/print.rs", "impl crate::cart::Cart { fn print(&self) { crate::text::pad() } }"),
        ("src/text.rs", "pub fn pad() {}"),
    ];
    let expected = ["shop::cart::sum > shop::text:1", "shop::print > shop::text:1", "shop::text >"];
    check(&files, &expected);
}

#[test]
fn c_and_javascript_have_folders_which_can_be_muted() {
    let checkout = Checkout::new(&[
        ("main.c", "void put(void);\nint main(void) { put(); put(); }"),
        ("lib/io/put.c", "void put(void) {}"),
        ("web/page.js", "import { pad } from './util/text.js';\nexport function show() { pad() }"),
        ("web/util/text.js", "export function pad() {}"),
    ]);
    let expected = [". > lib/io:2", "lib/io >", "web > web/util:1", "web/util >"];
    assert_eq!(calls(&checkout.json("packages")), expected);
    assert_eq!(calls(&checkout.json("packages --mute lib/io --mute web")), [". >", "web/util >"]);
}

#[test]
fn a_build_script_goes_by_its_folder() {
    let files = [
        (
            "src/main/java/shop/Cart.java",
            "package shop; public class Cart { public static void add() {} }",
        ),
        ("samples/Demo.groovy", "class Demo { def run() { shop.Cart.add() } }"),
        ("samples/web/build.gradle", "shop.Cart.add()"),
    ];
    check(&files, &["samples > shop:1", "samples/web > shop:1", "shop >"]);
}

#[test]
fn a_call_of_several_variants_is_one_site() {
    let files = [
        ("app/main.c", "void lock(void);\nint main(void) { lock(); }"),
        ("os/lock.c", "#ifdef FAST\nvoid lock(void) {}\n#else\nvoid lock(void) {}\n#endif\n"),
    ];
    check(&files, &["app > os:1", "os >"]);
}

#[test]
fn the_lightest_arrow_closes_a_cycle() {
    let answer = sketched("m.f > a.f; a.f > b.f b.g; b.f > c.f c.g; c.f > a.g z.f", "");
    assert_eq!(answer["cycles"], json!([["a", "b", "c"]]));
    let packages = answer["packages"].as_array().unwrap();
    let layers = Value::from_iter(packages.iter().map(|it| json!([it["name"], it["layer"]])));
    assert_eq!(layers, json!([["m", 1], ["a", 2], ["b", 3], ["c", 4], ["z", 5]]));
    let arrows = packages.iter().flat_map(|it| it["calls"].as_array().unwrap());
    let closing =
        Vec::from_iter(arrows.filter(|it| it["closes_cycle"] == true).map(|it| &it["to"]));
    assert_eq!(closing, ["a"]);
}

#[test]
fn tests_and_likely_calls_are_listed_but_make_no_cycle() {
    let sketch = "a.f > b.f c.f ?g x.f; x.f is external; b.t > a.f; b.t is test; c.f ~ a.f; \
                  t.t > a.f; t.t is test; a.f & d.f; d.f : a.f";
    let all = sketched(sketch, "");
    assert_eq!(calls(&all), ["a > b:1 c:1 d:1", "b > a:1", "c > a:1", "d >", "t > a:1"]);
    assert_eq!(all["cycles"], json!([]));
    assert_eq!(all["packages"][4]["layer"], Value::Null);
    let less = sketched(sketch, "--exact --hide tests,references");
    assert_eq!(calls(&less), ["a > b:1 c:1", "b >", "c >", "d >"]);
}

#[test]
fn text_dot_and_mermaid_say_the_same() {
    let sketch = "a.f > b.f b.g; b.f > a.g; b.g ~ <\"c.f; t.t > a.f; t.t is test";
    let print =
        |it| Checkout::sketched(sketch).answer(&format!("packages graph.json --format {it}"));
    let text = "\
4 packages, 1 cycle
Most depended on: <\"c (by 1), b (by 1), a (by 1)

Layer 1
  a [in a cycle]
    -> b x2

Layer 2
  b [in a cycle]
    -> <\"c x1 [likely]
    -> a x1 [closes a cycle]

Layer 3
  <\"c

Tests
  t
    -> a x1 [tests]

A cycle of 2 packages, closed by
  b -> a x1
";
    assert_eq!(print("text"), text);
    let dot = print("dot");
    for line in
        [r#"p0 [label="<\"c"];"#, r#"p1 -> p2 [label="2"];"#, r#"p2 -> p1 [label="1 cycle""#]
    {
        assert!(dot.contains(line), "{dot}");
    }
    let mermaid = print("mermaid");
    for line in
        [r##"p0["#60;#34;c"]"##, "p1 -->|2| p2", "p2 ==>|1 cycle| p1", "p3 -.->|1 tests| p1"]
    {
        assert!(mermaid.contains(line), "{mermaid}");
    }
}

#[test]
fn a_chart_too_large_for_mermaid_comes_with_a_warning() {
    let callees = String::from_iter((0..501).map(|index| format!(" p{index}.f")));
    let checkout = Checkout::sketched(&format!("a.f >{callees}"));
    let outcome = checkout.run(&["packages", "graph.json", "--format", "mermaid"]);
    assert!(outcome.status == 0 && outcome.stderr.contains("500 edges"), "{outcome:?}");
}
