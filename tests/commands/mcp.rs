//! `callscope mcp`, as an agent's client sees it.

use serde_json::{Value, json};

use crate::checkout::Checkout;
use crate::client::{Client, Framing, slow_to_index};

const STORE: &str = "package shop

type Saver interface{ Save() }

type Disk struct{ writes int }

func (d *Disk) Save() {
	d.writes++
	flush()
}

func flush() { panic(\"disk is full today\") }

func Checkout(s Saver) { s.Save() }
";
const STORE_TEST: &str =
    "package shop\n\nimport \"testing\"\n\nfunc TestFlush(t *testing.T) { flush() }\n";

fn shop() -> Checkout {
    Checkout::committed(&[
        ("go.mod", "module shop\n"),
        ("store.go", STORE),
        ("store_test.go", STORE_TEST),
    ])
}

fn connect(checkout: &Checkout) -> Client {
    let mut client = Client::start(checkout.callscope().arg("mcp"), Framing::Lines);
    let about = json!({ "name": "test", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about });
    assert_eq!(client.result("initialize", hello)["serverInfo"]["name"], "callscope");
    client.notify("notifications/initialized", json!({}));
    client
}

/// The text of a result, after `error: ` if it is one.
#[track_caller]
fn call(client: &mut Client, tool: &str, arguments: Value) -> String {
    let result = client.result("tools/call", json!({ "name": tool, "arguments": arguments }));
    let start = if result["isError"] == true { "error: " } else { "" };
    format!("{start}{}", result["content"][0]["text"].as_str().unwrap())
}

#[test]
fn each_tool_and_argument_is_described_and_in_the_manual() {
    let checkout = shop();
    let listed = connect(&checkout).result("tools/list", json!({}));
    let (tools, manual) =
        (listed["tools"].as_array().unwrap(), include_str!("../../docs/servers.md"));
    assert_eq!(tools.len(), 7);
    for tool in tools {
        assert!(tool["description"].as_str().unwrap().len() > 100, "{tool}");
        assert_eq!(tool["annotations"]["readOnlyHint"], true);
        let start = format!("| `{}` |", tool["name"].as_str().unwrap());
        let row = manual.lines().find(|it| it.starts_with(&start)).expect(&start);
        for (name, argument) in tool["inputSchema"]["properties"].as_object().unwrap() {
            assert!(argument["description"].is_string(), "{name}: {argument}");
            assert!(row.contains(&format!("`{name}`")), "{row} lacks {name}");
        }
    }
}

#[test]
fn each_tool_answers_with_source() {
    let checkout = shop();
    checkout.write("deploy.sh", "shopctl flush\n");
    checkout.replace("store.go", "d.writes++", "d.writes += 2");
    checkout.replace("store.go", "panic(", "print(");
    let trace = "panic: full\n\ngoroutine 1 [running]:\nshop.flush()\n\t/ci/store.go:12 +0x1d\n\
                 shop.(*Disk).Save(0x0)\n\t/ci/store.go:9 +0x25\n";
    let mut client = connect(&checkout);
    let answers = [
        ("search", json!({ "query": "dsk sav" })),
        ("search", json!({ "query": "writes" })),
        ("search", json!({ "query": "text:disk is full" })),
        ("search", json!({ "query": "zzz" })),
        ("callers", json!({ "function": "flush", "depth": 3 })),
        ("callers", json!({ "function": "flush", "hide_tests": true })),
        ("callers", json!({ "function": "Save" })),
        ("callers", json!({ "function": "flsh" })),
        ("callees", json!({ "function": "Checkout", "depth": 2 })),
        ("paths", json!({ "from": "Checkout", "to": "flush" })),
        ("paths", json!({ "from": "Checkout", "to": "flush", "avoid": ["Disk.Save"] })),
        ("uses", json!({ "symbol": "Disk.writes", "writes": true })),
        ("impact", json!({})),
        ("trace", json!({ "text": trace })),
    ];
    let answers = answers.map(|(tool, arguments)| {
        format!("# {tool} {arguments}\n{}", call(&mut client, tool, arguments.clone()).trim_end())
    });
    insta::assert_snapshot!(answers.join("\n\n"));
    assert_eq!(client.finish(), 0);
}

#[test]
fn each_answer_sees_what_was_saved_just_before() {
    let checkout = shop();
    let mut client = connect(&checkout);
    for round in 0..20 {
        let name = format!("caller{round}");
        let (path, text) = match round % 4 {
            0 => ("store.go".to_owned(), format!("{STORE}func {name}() {{ flush() }}\n")),
            1 => (format!("{name}.go"), format!("package shop\nfunc {name}() {{ flush() }}\n")),
            2 => (format!("{name}/deep/a.c"), format!("void {name}(void) {{ flush(); }}\n")),
            _ => ("deploy.sh".to_owned(), format!("{}flush\n", "\n".repeat(round))),
        };
        checkout.write(&path, &text);
        let (answer, wanted) = match round % 4 {
            2 => (call(&mut client, "search", json!({ "query": name })), path),
            3 => (
                call(&mut client, "callers", json!({ "function": "shop.flush" })),
                format!("deploy.sh:{}", round + 1),
            ),
            _ => (call(&mut client, "callers", json!({ "function": "shop.flush" })), name),
        };
        assert!(answer.contains(&wanted), "no {wanted} in {answer}");
    }
}

#[test]
fn a_tree_with_no_source_yet_is_served_once_it_has_some() {
    let checkout = Checkout::new(&[]);
    let mut client = connect(&checkout);
    let search = json!({ "query": "first" });
    assert!(call(&mut client, "search", search.clone()).starts_with("error: no supported source"));
    checkout.write("a.py", "def first(): pass\n");
    assert_eq!(call(&mut client, "search", search), "a.first  a.py:1\n");
}

#[test]
fn a_long_answer_is_cut_and_keeps_its_blind_spots() {
    let calls = "\thub()\n".repeat(5);
    let callers = (0..2000).map(|it| format!("func caller{it}() {{\n{calls}}}\n"));
    let text = format!("package p\nfunc hub() {{}}\n{}", callers.collect::<String>());
    let checkout = Checkout::new(&[("a.go", &text), ("run.sh", "hub\n")]);
    let mut client = connect(&checkout);

    let short = call(&mut client, "callers", json!({ "function": "hub", "limit": 2 }));
    assert_eq!(short.matches("p.caller").count(), 2, "{short}");
    assert!(
        short.contains("and 2 more lines") && short.contains("... 1,998 more; see `limit`"),
        "{short}"
    );
    let long = call(&mut client, "callers", json!({ "function": "hub", "limit": 1000 }));
    let cut = callscope::text::grouped(2000 - long.matches("p.caller").count());
    assert!(
        long.len() < 26_000 && long.contains(&format!("{cut} more lines did not fit")),
        "{long}"
    );
    assert!(short.contains("run.sh:1") && long.contains("run.sh:1"));
}

#[test]
fn a_tree_that_is_cut_keeps_its_nearest_rows() {
    let text = "def top():\n    a()\n    b()\ndef a():\n    a1()\n    a2()\ndef b():\n    b1()\n\
                def a1(): pass\ndef a2(): pass\ndef b1(): pass\n";
    let checkout = Checkout::new(&[("m.py", text)]);
    let arguments = json!({ "function": "top", "depth": 2, "limit": 3 });
    let answer = call(&mut connect(&checkout), "callees", arguments);
    assert_eq!(
        Vec::from_iter(answer.lines().filter(|it| !it.ends_with("()"))),
        [
            "m.top  m.py:1",
            "  m.a  m.py:2",
            "    m.a1  m.py:5",
            "  m.b ...  m.py:3",
            "  ... 2 more; see `limit`"
        ]
    );
}

#[test]
fn saves_during_the_first_walk_and_behind_links_are_seen() {
    let checkout = Checkout::new(&[("../shared/linked.py", "")]);
    std::os::unix::fs::symlink("../shared/linked.py", checkout.path("linked.py")).unwrap();
    (0..300).for_each(|it| checkout.write(&format!("f{it}/a.py"), ""));
    let mut client = connect(&checkout);
    (0..300).for_each(|it| checkout.write(&format!("f{it}/late.py"), "def late(): pass\n"));
    let mut count =
        || call(&mut client, "search", json!({ "query": "late$", "limit": 1000 })).lines().count();
    assert_eq!(count(), 300);
    checkout.write("../shared/linked.py", "def late(): pass\n");
    assert_eq!(count(), 301);
}

#[test]
fn bad_requests_get_errors_and_the_server_goes_on() {
    let checkout = shop();
    let mut client = connect(&checkout);
    client.check_malformed_messages();
    client.write(b"\xff\xfe\n");
    assert_eq!(client.response()["error"]["code"], -32700);
    client.send(&"x".repeat(65 << 20));
    assert!(client.response()["error"]["message"].as_str().unwrap().contains("64 MB"));
    assert_eq!(client.error_code("no/such/method", json!({})), -32601);
    assert_eq!(client.error_code("tools/call", json!({ "name": "nothing" })), -32602);
    assert_eq!(client.error_code("tools/call", json!({ "name": 1 })), -32602);
    for (tool, arguments, cause) in [
        ("callers", json!({}), "missing field `function`"),
        ("callers", json!({ "function": "flush", "deep": 1 }), "unknown field `deep`"),
        ("callers", json!({ "function": "flush", "depth": 99 }), "`depth` must be from 1 to 5"),
        ("search", json!({ "query": "re:(" }), "regex"),
        ("impact", json!({ "since": "--output=x" }), "--output=x"),
        ("trace", json!({ "text": "store.go" }), "no stack trace"),
    ] {
        let answer = call(&mut client, tool, arguments);
        assert!(answer.starts_with("error: ") && answer.contains(cause), "{answer}");
    }
    assert!(call(&mut client, "search", json!({ "query": "flush" })).starts_with("shop.flush"));
}

#[test]
fn nothing_outside_the_tree_is_read_or_told_of() {
    let checkout = shop();
    checkout.write("../outside.go", "package out\nfunc hidden() {}\n");
    let mut client = connect(&checkout);
    for folder in
        ["..".to_owned(), checkout.path("..").canonicalize().unwrap().display().to_string()]
    {
        let [there, missing] = ["outside.go", "missing.go"].map(|file| {
            let function = format!("{folder}/{file}:2");
            let trace = format!("goroutine 1 [running]:\nout.f()\n\t{function} +0x1\n");
            let answers = call(&mut client, "callers", json!({ "function": function }))
                + &call(&mut client, "trace", json!({ "text": trace }));
            answers.replace(file, "")
        });
        assert_eq!(there, missing);
    }
    checkout.assert_fails("mcp store.go", 2, "store.go is no folder");
}

#[test]
fn a_cancelled_request_gets_no_answer() {
    let checkout = shop();
    checkout.write("slow.go", &slow_to_index("shop"));
    checkout.commit();
    let mut client = connect(&checkout);
    // In one write, so that the cancellation is there long before the first index.
    let request = json!({ "jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": { "name": "impact" } });
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": "a" } });
    client.send(&format!("{request}\n{cancel}"));
    assert!(call(&mut client, "search", json!({ "query": "flush" })).starts_with("shop.flush"));
    assert!(call(&mut client, "impact", json!({})).starts_with("no function changed"));
}
