use callscope::formats::Format::Dot;

use crate::{calls, error, function, names, parse, tags};

pub const SYNTAX: &str = r#"/* a -> z */ strict DiGraph "g" {
# 1 "preprocessed"
  NODE [shape=box]; rankdir = LR
  a:p:n -> "b" -> { c; subgraph s { "d" + "\"" } } [color=red][weight=2] // a -> y
  c [label=<<b>bold</b> &amp; plain<br/>second line>]
}"#;

#[test]
fn chains_and_subgraphs_are_edges() {
    let graph = parse(Dot, SYNTAX);
    assert_eq!(calls(&graph), ["a -> b", "b -> bold & plain", "b -> d\""]);
    assert_eq!(function(&graph, "bold & plain").details(), "second line");
}

#[test]
fn llvm_labels_are_demangled() {
    let graph = parse(
        Dot,
        r#"digraph "Call graph: a.ll" {
          Node0x1 [shape=record,label="{_ZN3geo4areaEi}"];
          Node0x1 -> Node0x2; Node0x1 -> Node0x3;
          Node0x2 [shape=record,label="{_ZN3app3run17h0123456789abcdefE}"];
        }"#,
    );
    assert_eq!(calls(&graph), ["geo::area -> <indirect>", "geo::area -> app::run"]);
    let area = function(&graph, "geo::area");
    assert_eq!((area.name(), area.parameters(), area.alias()), ("area", "(int)", "_ZN3geo4areaEi"));
    assert_eq!(tags(&graph, "<indirect>"), ["unresolved"]);
}

#[test]
fn cflow_gives_positions_and_does_not_quote_keywords() {
    let text = "digraph cflow {\n node [shape=box]\n edge [label=\"int edge (void)\r\na.c:7\"]\n edge -> node\n}";
    let graph = parse(Dot, text);
    assert_eq!(names(&graph), ["edge", "node"]);
    let location = function(&graph, "edge").location().unwrap();
    assert_eq!((graph.path(location.file), location.line), ("a.c", 7));
}

#[test]
fn faults_name_their_line() {
    assert_eq!(error(Dot, "graph { a -- b }"), "line 1: expected `digraph`");
    assert_eq!(error(Dot, "digraph {\n a ->"), "line 2: expected a node");
    assert!(error(Dot, format!("digraph {}", "{".repeat(100_000))).contains("limit of 256 levels"));
    let many: String = (0..4000).map(|number| format!("n{number} ")).collect();
    assert!(error(Dot, format!("digraph {{ {{{many}}} -> {{{many}}} }}")).contains("limit of"));
}
