//! Routes, requests and a project's own rules, as the commands show them.

use crate::checkout::{Checkout, names};

const APP: &str = r#"const app = require("express")();
function find() { return 11; }
function me() {}
app.get("/users/me", me);
app.get("/users/:id", () => find());
app.delete("/users/:id", function remove() {});
module.exports = app;
"#;

const TESTS: &str = r#"const request = require("supertest");
const app = require("./app");
describe("users", () => {
  it('a"; rm x', () => request(app).get("/users/7"));
  it("goes", () => request(app).delete("/users/7"));
  it("follows a link", () => request(app).get(link));
});
"#;

fn application() -> Checkout {
    let manifest = r#"{ "devDependencies": { "jest": "29" } }"#;
    Checkout::committed(&[("package.json", manifest), ("app.js", APP), ("app.test.js", TESTS)])
}

#[test]
fn a_pasted_url_finds_its_handlers_and_the_most_literal_first() {
    let checkout = application();
    let found = |url: &str| checkout.json(&format!("find {url}"));
    assert_eq!(names(&found("/users/me")["functions"])[0], "app.me");
    let mut all = Vec::from_iter(
        names(&found("http://localhost:3000/users/42?full=1")["functions"])
            .into_iter()
            .map(String::from),
    );
    all.sort();
    assert_eq!(all, ["app.<closure>", "app.remove"]);
    let tree = checkout.run(&["callees", "GET /users/42"]).stdout;
    assert!(tree.starts_with("GET /users/:id") && tree.contains("find"), "{tree}");
}

#[test]
fn the_commands_run_the_cases_that_request_a_route_and_those_that_may() {
    let checkout = application();
    checkout.replace("app.js", "11", "12");
    let outcome = checkout.run(&["impact", "--since=HEAD", "--commands"]);
    let words = shell_words::split(outcome.stdout.trim()).unwrap();
    let titles = words.iter().find(|it| it.contains("users a")).unwrap();
    assert!(
        titles.contains(r#"users a"; rm x"#) && titles.contains("follows a link"),
        "{outcome:?}"
    );
    assert!(!titles.contains("goes"), "{outcome:?}");
    assert!(
        outcome.stderr.contains("could not be worked out: users follows a link"),
        "{outcome:?}"
    );
}

const QUEUE: [(&str, &str); 2] = [
    ("jobs.py", "def put(name): ...\ndef on(name, handler): ...\n"),
    (
        "shop.py",
        "import jobs\ndef mail(): ...\ndef order(): jobs.put('mail')\njobs.on('mail', mail)\n",
    ),
];

const RULES: &str = r#"
[[frameworks.jobs.listen]]
call = "jobs.on"
key = "${0}"
handler = "${1}"

[[frameworks.jobs.send]]
call = "jobs.put"
key = "${0}"
"#;

#[test]
fn a_change_to_the_projects_rules_links_a_cached_tree_again() {
    let checkout = Checkout::new(&QUEUE);
    checkout.assert_fails("path order mail", 1, "");
    checkout.write(".callscope.toml", RULES);
    assert_eq!(checkout.chains("path order mail"), ["shop.order shop.mail"]);
    checkout.write(".callscope.toml", &RULES.replace("jobs.put", "jobs.push"));
    checkout.assert_fails("path order mail", 1, "");
}

#[test]
fn a_mistaken_rule_is_refused_with_its_line_and_the_nearest_word() {
    let checkout = Checkout::new(&QUEUE);
    for (old, new, message) in [
        ("jobs.listen", "jobs.lisen", ":2: no kind of rule `lisen`; did you mean `listen`?"),
        ("handler =", "handle =", ":5: no listen key `handle`; did you mean `handler`?"),
        ("${1}", "${@reciever}", ":5: no selector `@reciever`; did you mean `@receiver`?"),
        ("${1}", "${1", ":5: `${1` has a `${` with no `}`"),
        ("jobs.on", "jobs.{on", ":3: `jobs.{on` has a brace that is not paired"),
        (
            "call = \"jobs.put\"\n",
            "",
            ":7: a `send` rule needs `call`, `annotation` or `declaration`",
        ),
        ("\"${1}\"", "1", ":5: `handler` takes text in quotes"),
        ("handler = \"${1}\"", "file = '('", ":5: bad regex `(`"),
        ("handler =", "command =", ":5: no listen key `command`"),
        (
            "jobs.listen]]\ncall = \"jobs.on\"\nkey = \"${0}\"",
            "jobs.schedule]]\ncall = 'jobs.on'",
            ":2: a `schedule` rule needs `timing`",
        ),
        (
            "\"jobs.put\"",
            "'jobs.put'\ntiming = 'defered'",
            ":9: no timing `defered`; did you mean `deferred`?",
        ),
    ] {
        checkout.write(".callscope.toml", &RULES.replace(old, new));
        let outcome = checkout.run(&["find", "mail"]);
        let expected = format!(".callscope.toml{message}");
        assert!(outcome.status == 2 && outcome.stderr.contains(&expected), "{outcome:?}");
    }
}

#[test]
fn routers_and_texts_that_hold_themselves_end() {
    let doubled =
        String::from_iter((1..60).map(|it| format!("const s{it} = s{0} + s{0} + '/';\n", it - 1)));
    let source = format!(
        "const {{ Router }} = require('express');
        const a = Router(), b = Router(), c = d, d = c, s0 = '/x';
        {doubled}
        a.use('/b', b); b.use('/a', a); a.use(c);
        function again(path) {{ fetch(path); return again(path + '/y'); }}
        b.get('/end', function end() {{ fetch(s59); again('/z'); fetch(again('/')); }});"
    );
    let found = Checkout::new(&[("a.js", &source)]).json("find tag:route");
    assert_eq!(names(&found["functions"]), ["a.end"]);
}

#[test]
fn a_url_needs_its_routes_capitals_only_if_the_framework_does() {
    let source = r#"using Microsoft.AspNetCore.Mvc;
[Route("api/[controller]")]
public class OrdersController : ControllerBase {
    [HttpGet("{id}")] public string Show(int id) => "";
}"#;
    let flask =
        "import flask\napp = flask.Flask('a')\n@app.get('/api/Orders/<id>')\ndef show(id): pass\n";
    let checkout = Checkout::new(&[("Orders.cs", source), ("app.py", flask)]);
    let found = |url: &str| checkout.json(&format!("find {url}"));
    assert_eq!(names(&found("/api/orders/42")["functions"]), ["OrdersController.Show"]);
    assert_eq!(found("/api/Orders/42")["total"], 2);
}
