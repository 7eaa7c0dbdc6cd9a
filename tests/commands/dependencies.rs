//! The commands on a tree whose dependencies are installed in its `node_modules`.

use serde_json::{Value, json};

use crate::checkout::{Checkout, names};

const APP: &str = r#"import { open } from "ink";
import { pad } from "left-pad";
export function draw() {
  open().paint();
  pad();
}
function idle() {}
"#;

const INK: &str = "export class Pen {
  paint() { dip(); }
}
export function open() { return new Pen(); }
function dip() { stir(); }
function stir() {}
";

fn checkout() -> Checkout {
    Checkout::committed(&[
        (".gitignore", "node_modules"),
        ("package.json", r#"{"dependencies": {"ink": "^2", "left-pad": "^1"}}"#),
        ("yarn.lock", ""),
        ("app.js", APP),
        ("node_modules/ink/package.json", r#"{"version": "2.1.0", "main": "lib/pen.js"}"#),
        ("node_modules/ink/lib/pen.js", INK),
    ])
}

fn rows(answer: &Value) -> Vec<&str> {
    names(&answer["rows"])
}

#[test]
fn an_external_function_has_a_definition_and_no_file() {
    let checkout = checkout();
    let paint = &checkout.json("find Pen.paint")["functions"][0];
    let file = checkout.path("node_modules/ink/lib/pen.js").canonicalize().unwrap();
    assert_eq!(paint["definition"], json!({"file": file, "line": 2, "package": "ink"}));
    assert_eq!((&paint["file"], &paint["tags"]), (&Value::Null, &json!(["external"])));
}

#[test]
fn callees_go_into_dependencies_only_when_asked_and_only_so_deep() {
    let checkout = checkout();
    let own = ["ink/lib/pen.open", "ink/lib/pen.Pen.paint", "left-pad.pad"];
    assert_eq!(rows(&checkout.json("callees draw")), own);
    let inside = checkout.json("callees Pen.paint --into-dependencies");
    assert_eq!(rows(&inside), ["ink/lib/pen.dip", "ink/lib/pen.stir"]);
    assert_eq!(inside["rows"][1]["sites"][0]["line"], 5);
    let near = checkout.json("callees draw --into-dependencies --depth 2");
    assert!(rows(&near).contains(&"ink/lib/pen.dip") && !rows(&near).contains(&"ink/lib/pen.stir"));
}

#[test]
fn other_answers_stay_about_the_tree() {
    let checkout = checkout();
    checkout.answer("callees draw --into-dependencies");
    assert_eq!(names(&checkout.json("unused")["functions"]), ["app.idle"]);
    let export = checkout.json("export");
    assert_eq!(export["files"].as_array().unwrap().len(), 1);
    assert!(!names(&export["functions"]).contains(&"ink/lib/pen.dip"));
}

#[test]
fn a_function_answers_to_the_name_that_it_is_imported_by() {
    let checkout = checkout();
    assert_eq!(rows(&checkout.json("callers ink.open")), ["app.draw"]);
    assert!(!checkout.answer("callees draw --mute ink.open").contains("open"));
}

#[test]
fn one_term_lists_what_the_tree_uses_of_a_package() {
    let checkout = checkout();
    let used = checkout.json("find dep:ink");
    assert_eq!(names(&used["functions"]), ["ink/lib/pen.open", "ink/lib/pen.Pen.paint"]);
    assert_eq!(names(&checkout.json("find dep:left-pad")["functions"]), ["left-pad.pad"]);
    assert_eq!(checkout.run(&["find", "dep:in"]).status, 1);
}

#[test]
fn stats_says_what_was_found_and_how_to_install_the_rest() {
    let checkout = checkout();
    let expected = json!([
        {"name": "ink", "version": "2.1.0", "found": true},
        {"name": "left-pad", "version": "^1", "found": false, "install": "yarn install"},
    ]);
    assert_eq!(checkout.json("stats")["dependencies"], expected);
    let text = checkout.answer("stats");
    assert!(
        text.contains("  ink 2.1.0\n") && text.contains("  left-pad ^1: yarn install\n"),
        "{text}"
    );
}

#[test]
fn the_flag_and_the_setting_give_the_graph_of_the_tree_alone() {
    let checkout = checkout();
    let alone = checkout.answer("export --no-dependencies");
    assert_ne!(checkout.answer("export"), alone);
    checkout.write(".callscope.toml", "dependencies = false");
    assert_eq!(checkout.answer("export"), alone);
    std::fs::remove_dir_all(checkout.path("node_modules")).unwrap();
    assert_eq!(checkout.answer("export"), alone);
}

#[test]
fn a_project_cannot_switch_on_what_the_user_has_switched_off() {
    let checkout = checkout();
    checkout.write("../home/.config/callscope/config.toml", "dependencies = false");
    checkout.write(".callscope.toml", "dependencies = true");
    assert_eq!(checkout.json("stats")["dependencies"], json!([]));
}

#[test]
fn a_saved_graph_keeps_its_definitions() {
    let checkout = checkout();
    checkout.write("../graph.json", &checkout.answer("export"));
    let [saved, fresh] =
        ["find Pen.paint ../graph.json", "find Pen.paint"].map(|it| checkout.json(it));
    assert_eq!(saved["functions"], fresh["functions"]);
    assert_eq!(
        rows(&checkout.json("callees Pen.paint ../graph.json --into-dependencies")),
        [""; 0]
    );
}
