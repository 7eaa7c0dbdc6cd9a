//! `impact --format markdown`.

use serde_json::json;

use crate::checkout::Checkout;

#[test]
fn the_summary_has_each_part_and_keeps_the_users_text_in_code() {
    let checkout = Checkout::committed(&[
        ("package.json", r#"{"jest": {}}"#),
        ("app.js", "save(1);\nhandler();\nmain();\n"),
        ("app.test.js", "it\n"),
    ]);
    let function = |id: u32, name: &str, (file, line): (&str, u32), tags: &[&str], alias: &str| json!({"id": id, "name": name, "language": "javascript", "file": file, "line": line, "tags": tags, "alias": alias});
    let functions = [
        function(0, "__save__", ("app.js", 1), &[], ""),
        function(1, "handler", ("app.js", 2), &["entry", "route"], "GET /items/:id"),
        function(2, "main", ("app.js", 3), &["entry"], ""),
        function(3, "case", ("app.test.js", 1), &["closure", "test", "entry"], "<b> @all\n```"),
    ];
    let calls = [(1, 0), (2, 0), (3, 1)].map(|(from, to)| json!({"caller": from, "callee": to}));
    let graph = json!({"root": checkout.path(""), "functions": functions, "calls": calls});
    checkout.write("../graph.json", &graph.to_string());
    checkout.replace("app.js", "1", "2");
    checkout.write("[x](y)`.html", "");
    assert_eq!(
        checkout.answer("impact ../graph.json --since HEAD --format markdown"),
        r"## Impact of the changes since `HEAD`

1 function changed. Affected: 2 callers, 1 test. This may be short: see 2 blind spots below.

### Changed functions (1)

- `__save__` in `app.js:1`

### Affected routes (1)

- `GET /items/:id` in `app.js:2`

### Other affected entry points (1)

- `main` in `app.js:3`

### Affected tests (1)

- ```` <b> @all␊``` ```` in `app.test.js:1`

### Commands

````sh
npx jest --runTestsByPath app.test.js -t '^(<b> @all\u000a```)$'
````

### Blind spots

- 1 changed file is not read as source: ``[x](y)`.html``.
- 1 affected entry point may be started by tests from outside, as a process or by a URL: `main`.
"
    );
}

#[test]
fn a_long_list_is_cut_and_an_empty_summary_is_one_line() {
    let checkout = Checkout::committed(&[("a.py", "def a(): ...\n")]);
    let words = "impact --since HEAD --format markdown";
    assert!(checkout.answer(words).ends_with("`HEAD`\n\nNo function changed.\n"));
    checkout.write("b.py", &String::from_iter((0..53).map(|it| format!("def f{it}(): ...\n"))));
    assert!(checkout.answer(words).ends_with("- `f49` in `b.py:50`\n- and 3 more\n"));
}

#[test]
fn other_commands_refuse_it() {
    for command in ["find a", "callers a", "path a b", "cycles", "unused", "stats", "top", "export"]
    {
        let words = format!("{command} --format markdown");
        Checkout::new(&[]).assert_fails(&words, 2, "invalid value 'markdown' for '--format");
    }
}
