use callscope::graph::{Direction, FunctionId, Graph};
use callscope::query::{self, Lookup};
use callscope::workspace::Options;

use crate::{Sandbox, build};

fn named(graph: &Graph, name: &str) -> FunctionId {
    let Lookup::Found(function) = query::lookup(graph, name) else { panic!("no one {name}") };
    function
}

fn place(graph: &Graph, function: FunctionId) -> String {
    let location = graph.function(function).location().unwrap();
    format!("{}:{}", graph.path(location.file), location.line)
}

fn callees_of_main(options: Options) -> Vec<String> {
    let graph = build(&options);
    let edges = graph.edges(named(&graph, "main"), Direction::Callees);
    let mut callees: Vec<_> = edges
        .map(|it| format!("{} {}", place(&graph, it.callee), it.confidence().name()))
        .collect();
    callees.sort();
    callees
}

#[test]
fn defining_or_undefining_a_macro_settles_its_variants() {
    let text = "#if LEVEL > 1\nvoid f() {}\n#else\nvoid f() {}\n#endif\nint main() { f(); }";
    let sandbox = Sandbox::with(&[("a.c", text), ("b.c", "")]);
    let defining = |it: &str| Options { defined: vec![it.into()], ..sandbox.options() };
    assert_eq!(callees_of_main(sandbox.options()), ["a.c:2 likely", "a.c:4 likely"]);
    assert_eq!(callees_of_main(defining("LEVEL=2")), ["a.c:2 exact"]);
    assert_eq!(callees_of_main(defining("LEVEL=1")), ["a.c:4 exact"]);

    sandbox.write("a.c", text.replace("#if LEVEL > 1", "#ifdef FAST"));
    let undefining = Options { undefined: vec!["FAST".into()], ..sandbox.options() };
    assert_eq!(callees_of_main(defining("FAST")), ["a.c:2 exact"]);
    assert_eq!(callees_of_main(undefining), ["a.c:4 exact"]);
}

#[test]
fn an_include_folder_chooses_among_headers_of_one_name() {
    let sandbox = Sandbox::with(&[
        ("main.c", "#include <port.h>\nint main() { f(); }"),
        ("one/port.h", "static void f() {}"),
        ("two/port.h", "static void f() {}"),
    ]);
    for folder in ["one", "two"] {
        let options = Options { include_folders: vec![folder.into()], ..sandbox.options() };
        assert_eq!(callees_of_main(options), [format!("{folder}/port.h:1 exact")]);
    }
}

#[test]
fn a_tool_s_own_copy_does_not_stand_for_a_function() {
    let graph = Sandbox::with(&[
        ("a_tool/main.c", "void lock() {}\nint main() { lock(); }"),
        ("core/lock.c", "#ifndef DEBUG\nvoid lock() {}\n#endif"),
        ("core/files.c", "void lock();\nvoid read() { lock(); }\nvoid write() { lock(); }"),
        ("core/queue.c", "void lock();\nvoid push() { lock(); }\nvoid pop() { lock(); }"),
    ])
    .graph();
    assert_eq!(place(&graph, named(&graph, "lock")), "core/lock.c:2");
}
