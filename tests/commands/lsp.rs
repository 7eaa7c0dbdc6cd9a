//! `callscope lsp`, as an editor sees it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use url::Url;

use crate::checkout::Checkout;
use crate::client::{Client, Framing, slow_to_index};

const SHAPES: &str = r#"package shapes

type Shape interface{ Area() int }

type Square struct{ side int }

func (s Square) Area() int { return s.side * s.side }

type Hooks struct{ onDraw func() }

func blink() {}
"#;
const DRAW: &str = r#"package shapes

import "fmt"

/* 🎨 */ func draw(s Shape, h Hooks) {
	fmt.Println("😀é", s.Area(), "👩‍👩‍👧", s.Area())
	h.onDraw()
}

func main() { _ = "😀"; draw(Square{side: 1}, Hooks{onDraw: blink}) }
"#;

fn shapes() -> Checkout {
    Checkout::new(&[("go.mod", "module shapes\n"), ("shapes.go", SHAPES), ("dé jà.go", DRAW)])
}

struct Editor {
    client: Client,
    root: PathBuf,
    open: HashMap<PathBuf, String>,
}

impl Editor {
    fn new(checkout: &Checkout) -> Editor {
        Editor::at(checkout, &checkout.path(""))
    }

    fn at(checkout: &Checkout, root: &Path) -> Editor {
        let mut client = Client::start(checkout.callscope().arg("lsp"), Framing::Headers);
        let capabilities = json!({ "window": { "workDoneProgress": true } });
        let root_uri = Url::from_file_path(root).unwrap();
        client.result("initialize", json!({ "rootUri": root_uri, "capabilities": capabilities }));
        client.notify("initialized", json!({}));
        Editor { client, root: root.to_owned(), open: HashMap::new() }
    }

    fn uri(&self, file: &str) -> Url {
        Url::from_file_path(self.root.join(file)).unwrap()
    }

    fn text(&self, path: &Path) -> String {
        let read = || callscope::text::read_source(path).unwrap();
        self.open.get(path).cloned().unwrap_or_else(read)
    }

    fn edit(&mut self, file: &str, text: &str) {
        let uri = self.uri(file);
        if self.open.insert(self.root.join(file), text.to_owned()).is_none() {
            let document = json!({ "uri": uri, "languageId": "go", "version": 1, "text": text });
            return self.client.notify("textDocument/didOpen", json!({ "textDocument": document }));
        }
        let change = json!({ "textDocument": { "uri": uri, "version": 2 }, "contentChanges": [{ "text": text }] });
        self.client.notify("textDocument/didChange", change);
    }

    fn close(&mut self, file: &str) {
        self.open.remove(&self.root.join(file));
        let document = json!({ "textDocument": { "uri": self.uri(file) } });
        self.client.notify("textDocument/didClose", document);
    }

    /// Asks `textDocument/METHOD` at the `|` in the first place where `file` has `around`.
    #[track_caller]
    fn ask(&mut self, method: &str, file: &str, around: &str) -> Value {
        let text = self.text(&self.root.join(file));
        let before =
            &text[..text.find(&around.replace('|', "")).unwrap() + around.find('|').unwrap()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let params = json!({
            "textDocument": { "uri": self.uri(file) },
            "position": { "line": before.matches('\n').count(), "character": character },
            "context": { "includeDeclaration": true },
        });
        self.client.result(&format!("textDocument/{method}"), params)
    }

    #[track_caller]
    fn places(&mut self, method: &str, file: &str, around: &str) -> Vec<String> {
        let places = self.ask(method, file, around);
        places.as_array().unwrap().iter().map(|it| self.spell(&it["uri"], &it["range"])).collect()
    }

    /// Each row under `item` as `name at place: call, call`.
    fn calls(&mut self, direction: &str, item: &Value) -> Vec<String> {
        let rows =
            self.client.result(&format!("callHierarchy/{direction}Calls"), json!({ "item": item }));
        let row = |row: &Value| {
            let (end, caller) =
                (row.get("from").unwrap_or(&row["to"]), row.get("from").unwrap_or(item));
            let ranges = row["fromRanges"].as_array().unwrap().iter();
            let calls = Vec::from_iter(ranges.map(|it| self.spell(&caller["uri"], it)));
            let place = self.spell(&end["uri"], &end["selectionRange"]);
            format!("{} at {place}: {}", end["name"].as_str().unwrap(), calls.join(", "))
        };
        rows.as_array().unwrap().iter().map(row).collect()
    }

    /// `file:line text`, with the text that an editor would find in the range.
    fn spell(&self, uri: &Value, range: &Value) -> String {
        let path = Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
        let number = |end: &str, field: &str| range[end][field].as_u64().unwrap() as usize;
        let text = self.text(&path);
        let line =
            Vec::from_iter(text.lines().nth(number("start", "line")).unwrap().encode_utf16());
        let words =
            String::from_utf16(&line[number("start", "character")..number("end", "character")]);
        let file = path.strip_prefix(&self.root).unwrap_or(Path::new(path.file_name().unwrap()));
        format!("{}:{} {}", file.display(), number("start", "line") + 1, words.unwrap())
    }
}

#[test]
fn calls_are_walked_both_ways_on_lines_with_emoji() {
    for saved_as in [DRAW.to_owned(), format!("\u{feff}{}", DRAW.replace('\n', "\r\n"))] {
        let checkout = shapes();
        checkout.write("dé jà.go", &saved_as);
        let mut editor = Editor::new(&checkout);
        let draw = editor.ask("prepareCallHierarchy", "dé jà.go", "; dr|aw(")[0].take();
        assert_eq!(editor.spell(&draw["uri"], &draw["selectionRange"]), "dé jà.go:5 draw");
        assert_eq!(draw["range"]["end"], json!({ "line": 7, "character": 1 }));
        assert_eq!(editor.calls("incoming", &draw), ["main at dé jà.go:10 main: dé jà.go:10 draw"]);
        assert_eq!(
            editor.calls("outgoing", &draw),
            [
                "fmt.Println [external] at dé jà.go:6 Println: dé jà.go:6 Println",
                "Shape.Area at shapes.go:3 Area: dé jà.go:6 Area, dé jà.go:6 Area",
                "Hooks.onDraw at shapes.go:9 onDraw: dé jà.go:7 onDraw",
            ]
        );
    }
}

#[test]
fn columns_are_bytes_for_a_client_that_offers_them() {
    let checkout = shapes();
    let mut client = Client::start(checkout.callscope().arg("lsp"), Framing::Headers);
    let capabilities = json!({ "general": { "positionEncodings": ["utf-16", "utf-8"] } });
    let agreed = client.result("initialize", json!({ "capabilities": capabilities }));
    assert_eq!(agreed["capabilities"]["positionEncoding"], "utf-8");
    let position = |line: usize| json!({ "line": line, "character": DRAW.lines().nth(line).unwrap().find("draw(") });
    let uri = Url::from_file_path(checkout.path("dé jà.go").canonicalize().unwrap()).unwrap();
    let call = json!({ "textDocument": { "uri": uri }, "position": position(9) });
    assert_eq!(client.result("textDocument/definition", call)[0]["range"]["start"], position(4));
}

#[test]
fn a_hierarchy_goes_through_an_interface_with_or_without_its_data() {
    let checkout = shapes();
    let mut editor = Editor::new(&checkout);
    let mut area = editor.ask("prepareCallHierarchy", "shapes.go", ") |Area")[0].take();
    let wanted = ["Shape.Area [dispatch] at shapes.go:3 Area: shapes.go:3 Area"];
    assert_eq!(editor.calls("incoming", &area), wanted);
    area["data"].take();
    assert_eq!(editor.calls("incoming", &area), wanted);
    assert_eq!(
        editor.ask("prepareCallHierarchy", "shapes.go", "|return")[0]["name"],
        "Square.Area"
    );
}

#[test]
fn names_lead_to_definitions_references_and_implementations() {
    let checkout = shapes();
    let mut editor = Editor::new(&checkout);
    let mut places = |method, around| editor.places(method, "dé jà.go", around);
    assert_eq!(places("definition", "👧\", s.Area|()"), ["shapes.go:3 Area"]);
    assert_eq!(places("definition", "{si|de"), ["shapes.go:5 side"]);
    assert_eq!(places("definition", "(|Square"), ["shapes.go:5 Square"]);
    assert_eq!(places("definition", "|h.onDraw"), [""; 0]);
    assert_eq!(places("implementation", "s.|Area"), ["shapes.go:7 Area"]);
    assert_eq!(places("implementation", "s |Shape"), ["shapes.go:5 Square"]);
    assert_eq!(places("implementation", "h.|onDraw"), ["shapes.go:11 blink"]);
    assert_eq!(places("implementation", "{|onDraw"), ["shapes.go:11 blink"]);
    assert_eq!(places("references", "|draw(s"), ["dé jà.go:5 draw", "dé jà.go:10 draw"]);
    assert_eq!(
        places("references", "{|side"),
        ["shapes.go:5 side", "dé jà.go:10 side", "shapes.go:7 side", "shapes.go:7 side"]
    );
    assert_eq!(
        places("references", "h.|onDraw"),
        ["shapes.go:9 onDraw", "dé jà.go:7 onDraw", "dé jà.go:10 onDraw"]
    );

    let found = editor.client.result("workspace/symbol", json!({ "query": "Square" }));
    let (best, place) = (&found[0], &found[0]["location"]);
    assert_eq!((&best["name"], &best["kind"]), (&json!("Square"), &json!(5)));
    assert_eq!(editor.spell(&place["uri"], &place["range"]), "shapes.go:5 Square");
}

#[test]
fn prototypes_imports_and_odd_names_lead_to_their_definitions() {
    let checkout = Checkout::new(&[
        ("w.h", "int proto(int);\nclass W {\n  void run();\n};\n"),
        ("w.cc", "#include \"w.h\"\nint proto(int) { return 0; }\nvoid W::run() { proto(1); }\n"),
        ("a.py", "def café(): pass\nclass Cup: pass\n"),
        ("b.py", "from a import café as cf, Cup\nx = cf\n"),
        ("k.ts", "class K {\n  #p() {}\n  run() { this.#p(); }\n}\n"),
        ("lib.rs", "fn r#match() {}\nfn run() { r#match(); }\n"),
    ]);
    let mut editor = Editor::new(&checkout);
    for (file, around, definition) in [
        ("w.h", "|proto", "w.cc:2 proto"),
        ("w.h", "|run", "w.cc:3 run"),
        ("b.py", "|café", "a.py:1 café"),
        ("b.py", "as |cf", "a.py:1 café"),
        ("b.py", "|Cup", "a.py:2 Cup"),
        ("b.py", "= |cf", "a.py:1 café"),
        ("k.ts", "this.#|p", "k.ts:2 #p"),
        ("k.ts", "this.|#p", "k.ts:2 #p"),
        ("lib.rs", "{ r#|match", "lib.rs:1 match"),
    ] {
        assert_eq!(editor.places("definition", file, around), [definition], "{around}");
    }
    assert_eq!(editor.places("references", "w.h", "|proto"), ["w.cc:2 proto", "w.cc:3 proto"]);
    assert_eq!(editor.ask("prepareCallHierarchy", "w.h", "|run")[0]["name"], "W::run");
}

#[test]
fn a_type_hierarchy_has_one_level_at_a_time() {
    let text = "class A {}\nclass B extends A { B() {} }\nclass C extends B { B b = new B(); }\n";
    let checkout = Checkout::new(&[("A.java", text)]);
    let mut editor = Editor::new(&checkout);
    let [a, b] =
        ["class |A", "new |B"].map(|it| editor.ask("prepareTypeHierarchy", "A.java", it)[0].take());
    let mut names = |method: &str, item: &Value| {
        let rows =
            editor.client.result(&format!("typeHierarchy/{method}"), json!({ "item": item }));
        Vec::from_iter(
            rows.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().to_owned()),
        )
    };
    assert_eq!(names("subtypes", &a), ["B"]);
    assert_eq!(names("subtypes", &b), ["C"]);
    assert_eq!(names("supertypes", &b), ["A"]);
}

#[test]
fn unsaved_text_counts_until_its_file_is_closed() {
    let checkout = shapes();
    let mut editor = Editor::new(&checkout);
    let blink = editor.ask("prepareCallHierarchy", "shapes.go", "|blink")[0].take();
    let saved = editor.calls("incoming", &blink);

    editor.edit("dé jà.go", "package shapes\n");
    editor.edit("dé jà.go", "package shapes\n\n\nfunc typed(s Square) { blink(); s.side++ }\n");
    editor.edit("new.go", "package shapes\nfunc fresh() { blink() }\n");
    let unsaved =
        ["typed at dé jà.go:4 typed: dé jà.go:4 blink", "fresh at new.go:2 fresh: new.go:2 blink"];
    assert_eq!(editor.calls("incoming", &blink), unsaved);
    assert_eq!(editor.places("references", "shapes.go", "{ |side")[1], "dé jà.go:4 side");
    // A save of the file, and a walk of the whole tree, leave the editor's text in force.
    checkout.write("dé jà.go", DRAW);
    checkout.write("more/other.go", "package other\n");
    assert_eq!(editor.calls("incoming", &blink), unsaved);

    editor.edit("not/yet/there.go", "package there\nfunc unborn() {}\n");
    assert_eq!(
        editor.places("definition", "not/yet/there.go", "|unborn"),
        ["not/yet/there.go:2 unborn"]
    );

    editor.close("dé jà.go");
    editor.close("new.go");
    assert_eq!(editor.calls("incoming", &blink), saved);
}

#[test]
fn unsaved_text_does_not_outlast_the_server_in_the_cache() {
    let checkout = shapes();
    // Only a file that is some seconds old is trusted by its stamp.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    let mut editor = Editor::new(&checkout);
    editor.ask("definition", "shapes.go", "|blink");
    editor.edit("shapes.go", &SHAPES.replace("blink", "flash"));
    assert_eq!(editor.places("definition", "shapes.go", "|flash"), ["shapes.go:11 flash"]);
    editor.client.result("shutdown", Value::Null);
    editor.client.notify("exit", Value::Null);
    assert_eq!(editor.client.finish(), 0);
    assert_eq!(checkout.answer("find blink"), "shapes.blink\tshapes.go:11\n");
}

#[test]
fn definitions_and_calls_go_on_into_a_dependency() {
    let checkout = Checkout::new(&[
        ("app.js", "import { pad } from 'pads';\nfunction run() { pad(); }\n"),
        ("node_modules/pads/package.json", r#"{ "name": "pads", "main": "index.js" }"#),
        ("node_modules/pads/index.js", "function fill() {}\nexport function pad() { fill(); }\n"),
    ]);
    let mut editor = Editor::new(&checkout);
    assert_eq!(
        editor.places("definition", "app.js", "|pad()"),
        ["node_modules/pads/index.js:2 pad"]
    );
    let pad = editor.ask("prepareCallHierarchy", "app.js", "|pad()")[0].take();
    assert_eq!(
        editor.calls("outgoing", &pad),
        [
            "pads.fill [external] at node_modules/pads/index.js:1 fill: node_modules/pads/index.js:2 fill"
        ]
    );
}

#[test]
fn paths_keep_the_editors_spelling_of_a_linked_root() {
    let checkout = shapes();
    let link = checkout.path("").with_file_name("link");
    std::os::unix::fs::symlink(checkout.path(""), &link).unwrap();
    let mut editor = Editor::at(&checkout, &link);
    assert_eq!(
        editor.ask("definition", "dé jà.go", "|blink")[0]["uri"],
        editor.uri("shapes.go").as_str()
    );
}

#[test]
fn nothing_outside_the_tree_is_answered_for() {
    let checkout = shapes();
    checkout.write("../outside.go", "package shapes\nfunc hidden() { blink() }\n");
    let mut editor = Editor::new(&checkout);
    editor.edit("../outside.go", "package shapes\nfunc hidden() { blink() }\n");
    assert_eq!(editor.ask("prepareCallHierarchy", "../outside.go", "|hidden"), Value::Null);
    assert_eq!(editor.ask("references", "../outside.go", "|blink"), json!([]));
    assert_eq!(editor.client.result("workspace/symbol", json!({ "query": "hidden" })), json!([]));
}

#[test]
fn bad_requests_get_errors_and_the_server_goes_on() {
    let checkout = shapes();
    let mut early = Client::start(checkout.callscope().args(["lsp", "--stdio"]), Framing::Headers);
    assert_eq!(early.error_code("workspace/symbol", json!({ "query": "" })), -32002);
    assert_eq!(early.error_code("initialize", json!({ "rootUri": 1 })), -32602);
    assert_eq!(
        early.error_code("initialize", json!({ "rootUri": "file:///no/such/folder" })),
        -32803
    );
    assert_eq!(early.finish(), 1);

    let mut editor = Editor::new(&checkout);
    let uri = editor.uri("shapes.go");
    let client = &mut editor.client;
    client.check_malformed_messages();
    for (header, code) in
        [("Content-Length: many", -32700), ("Content-Length: 99999999999999", -32600)]
    {
        client.write(format!("{header}\r\n\r\n{{}}").as_bytes());
        assert_eq!(client.response()["error"]["code"], code);
    }
    client.notify("textDocument/didOpen", json!({ "textDocument": 1 }));
    assert_eq!(client.error_code("textDocument/hover", json!({})), -32601);
    assert_eq!(client.error_code("textDocument/definition", json!({ "position": "here" })), -32602);
    assert_eq!(client.error_code("initialize", json!({})), -32600);
    for far in [1000, u32::MAX] {
        let place = json!({ "textDocument": { "uri": uri }, "position": { "line": far, "character": far } });
        assert_eq!(client.result("textDocument/definition", place), json!([]));
    }
    assert_eq!(editor.places("definition", "dé jà.go", "|blink"), ["shapes.go:11 blink"]);
    editor.client.result("shutdown", Value::Null);
    assert_eq!(editor.client.error_code("workspace/symbol", json!({ "query": "" })), -32600);
}

#[test]
fn a_request_that_waits_for_the_index_can_be_cancelled() {
    let checkout = shapes();
    checkout.write("slow.go", &slow_to_index("shapes"));
    checkout.write("run.sh", "blink\n");
    let mut editor = Editor::new(&checkout);
    let id = editor.client.ask("workspace/symbol", json!({ "query": "blink" }));
    editor.client.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(editor.client.response()["error"]["code"], -32800);
    let stages = |it: &Editor| {
        Vec::from_iter(
            it.client
                .notes
                .iter()
                .filter_map(|it| it["params"]["value"]["kind"].as_str().map(String::from)),
        )
    };
    assert!(stages(&editor)[0] == "begin" && !stages(&editor).contains(&"end".into()));

    editor.ask("references", "shapes.go", "|blink");
    assert_eq!(stages(&editor).last().unwrap(), "end");
    let logged = &editor.client.notes.last().unwrap()["params"]["message"];
    assert_eq!(logged, "Blind spot of blink: 1 unread file holds its name: blink in run.sh:1.");
}
