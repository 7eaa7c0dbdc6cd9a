//! Naming a function.

use callscope::graph::{Builder, Location, NewFunction, Tags};
use callscope::query::{Lookup, lookup, select};

use crate::checkout::Checkout;
use crate::sketch::{Sketch, running};

fn answer(graph: &str, query: &str) -> String {
    let sketch = Sketch::new(graph);
    match lookup(&sketch.graph, query) {
        Lookup::Found(function) => sketch.labels([function]),
        Lookup::Ambiguous(candidates) => format!("any of {}", sketch.labels(candidates)),
        Lookup::Missing { nearest } => format!("near {}", sketch.labels(nearest)),
    }
}

#[test]
fn any_tail_names_a_function_with_any_separator() {
    let graph = "net/http.Server.Serve > tokio::task::spawn";
    for query in ["Serve", "Server.Serve", "http::Server::Serve", "net.http/Server.Serve"] {
        assert_eq!(answer(graph, query), "net/http.Server.Serve");
    }
    assert_eq!(answer(graph, "net/http.(*Server).Serve"), "net/http.Server.Serve");
    assert_eq!(answer(graph, "http.(*Server[...]).Serve(0xc000)"), "net/http.Server.Serve");
    assert_eq!(answer(graph, "task.spawn"), "tokio::task::spawn");
}

#[test]
fn part_of_a_word_is_only_a_suggestion() {
    let graph = "a.Server.Serve > a.listen a.listenAndServe";
    assert_eq!(answer(graph, "erver.Serve"), "near a.Server.Serve");
    assert_eq!(answer(graph, "lisetn"), "near a.listen");
    assert_eq!(answer(graph, "Listen"), "near a.listen a.listenAndServe");
    for query in ["", ".", "(", "zzzzzz", "é(", "::"] {
        assert_eq!(answer(graph, query), "near ");
    }
}

#[test]
fn a_whole_name_beats_a_tail_and_the_tree_beats_the_outside() {
    assert_eq!(answer("log.Print > x/log.Print", "log.Print"), "log.Print");
    assert_eq!(answer("a.Print > fmt.Print; fmt.Print is external", "Print"), "a.Print");
    assert_eq!(answer("a.free > free; free is external", "free"), "free");
    assert_eq!(answer("a.run > ?run", "run"), "a.run");
    assert_eq!(answer("main > ?run", "run"), "?run");
}

#[test]
fn variants_are_one_match_and_overloads_several() {
    assert_eq!(answer("open@linux > close; open@windows > close", "open"), "open@linux");
    let graph = "A.put(int,String) > A.put(int) B.put";
    assert_eq!(answer(graph, "A.put"), "any of A.put(int,String) A.put(int)");
    assert_eq!(answer(graph, "put(int, String)"), "A.put(int,String)");
    assert_eq!(answer(graph, "B.put()"), "B.put");
    assert_eq!(answer(graph, "A.put(long)"), "near A.put(int,String) A.put(int) B.put");
}

#[test]
fn a_line_names_the_innermost_function_around_it() {
    let mut builder = Builder::new("/project".into());
    let [file, deeper] = ["a.py", "lib/a.py"].map(|path| builder.add_file(path, "python", 30));
    let mut add = |name, file, line, end_line, tags| {
        let location = Some(Location { file, line });
        let function =
            NewFunction { name, qualified: name, location, end_line, tags, ..Default::default() };
        builder.add_function(function)
    };
    let top = add("<top level>", file, 1, 30, Tags::TOP_LEVEL);
    let outer = add("outer", file, 3, 20, Tags::empty());
    let inner = add("inner", file, 5, 8, Tags::empty());
    let other = add("other", deeper, 5, 8, Tags::empty());
    let graph = builder.finish();
    for (query, function) in [
        ("a.py:6", inner),
        ("./a.py:6:14", inner),
        ("a.py:9", outer),
        ("a.py:25", top),
        ("lib/a.py:8", other),
        ("/project/lib/a.py:5", other),
    ] {
        assert_eq!(lookup(&graph, query), Lookup::Found(function), "{query}");
    }
    assert_eq!(lookup(&graph, "lib/a.py:12"), Lookup::Missing { nearest: vec![other] });
}

#[test]
fn a_shortened_path_suggests_the_most_used_function_first() {
    let graph = "a > lib::task::deep::run lib::x::run lob::run; b > lib::task::deep::run";
    assert_eq!(answer(graph, "lib::run"), "near lib::task::deep::run lib::x::run lob::run");
}

#[test]
fn a_pattern_is_a_name_or_else_a_regular_expression() {
    let sketch = Sketch::new("os.Write > sys.Write sys.WriteAt");
    let found = |pattern| sketch.labels(select(&sketch.graph, pattern, &running()).unwrap());
    assert_eq!(found("Write"), "os.Write sys.Write");
    assert_eq!(found(r"^sys\."), "sys.Write sys.WriteAt");
    assert!(select(&sketch.graph, "(", &running()).is_err());
}

#[test]
fn each_route_names_its_handler_and_each_program_has_its_own_main() {
    let main = "int main(void) {}";
    let checkout = Checkout::new(&[
        ("m.py", "@app.get('/a')\n@app.post('/b')\ndef handle(): ...\n"),
        ("client.c", main),
        ("server.c", main),
        ("tool_windows.c", main),
    ]);
    assert_eq!(checkout.run(&["callees", "POST /b"]).status, 0);
    checkout.assert_fails("callees main", 2, "server.c:1");
}
