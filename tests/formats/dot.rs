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

fn calls_in(statements: &str) -> String {
    calls(&parse(Dot, format!("digraph {{ {statements} }}"))).join(", ")
}

#[test]
fn the_arrowhead_points_at_the_callee() {
    assert_eq!(calls_in("a -> b [dir=back]; c -> d [dir=none]"), "b -> a, c -> d");
    assert_eq!(calls_in("a -> b [dir=both]; c -> d [style=invis]"), "a -> b, b -> a");
    assert_eq!(calls_in("edge [dir=back]; a -> b; c -> d [dir=forward]"), "b -> a, c -> d");
    assert_eq!(calls(&parse(Dot, "strict digraph { a -> b; a -> b [dir=back] }")), ["b -> a"]);
}

#[test]
fn a_default_holds_for_what_is_made_after_it_in_its_subgraph() {
    assert_eq!(calls_in(r#"a; node [label="\N!"]; a -> b"#), "a -> b!");
    assert_eq!(
        calls_in("{ node [label=x] edge [dir=back] a -> b [dir=forward] b [label=y] } c -> a"),
        "c -> x, x -> y"
    );
    assert_eq!(
        calls_in("subgraph s { edge [dir=back] } a -> b subgraph s { { c -> d } }"),
        "a -> b, d -> c"
    );
}

#[test]
fn either_end_may_be_a_list_or_a_subgraph_named_before() {
    assert_eq!(calls_in("a:p, b -> c, d; c, d [label=e]"), "a -> e, a -> e, b -> e, b -> e");
    let subgraphs = "subgraph s { a { b } } subgraph t { subgraph s { c } }";
    assert_eq!(calls_in(&format!("{subgraphs} z -> subgraph s {{ a }}")), "z -> a, z -> b");
}

#[test]
fn labels_read_as_graphviz_shows_them() {
    let graph = parse(
        Dot,
        r#"digraph { a [label="na&iuml;ve&#x28;&#41;x &amp;lt;"]
           b [label=<<table><tr><td>\N\n</td><td>cell</td></tr></table>>]
           node [shape=Mrecord] c [label="{<in> x\|y|z}"] }"#,
    );
    assert_eq!(names(&graph), ["naïve()x &lt;", r"b\n", "x|y"]);
    assert_eq!(names(&parse(Dot, b"digraph { charset=latin1; \xe9t\xe9 }")), ["été"]);
}

#[test]
fn doxygen_wraps_names_and_numbers_each_graph_afresh() {
    let graph = parse(
        Dot,
        r#"digraph "a" { node [shape=record]; Node1 [label="geo::Long\lName::operator\<"];
             Node1 -> Node2 [dir="back"]; Node2 [label="sort"]; }
           digraph "b" { Node1 [label="sort"]; Node1 -> Node2; Node2 [label="geo::V::operator()"]; }"#,
    );
    assert_eq!(calls(&graph), ["sort -> geo::LongName::operator<", "sort -> geo::V::operator()"]);
    assert_eq!(graph.function_count(), 3);
}

#[test]
fn pprof_has_names_in_tooltips_and_nodes_that_are_no_functions() {
    let graph = parse(
        Dot,
        r#"digraph "srv" { subgraph cluster_L { "File: srv" [label="File: srv\l" tooltip="srv"] }
          N1 [label="db\n(*Tx)\nSave\n1MB (50%)" id="node1" tooltip="x.org/db.(*Tx).Save (2MB)"]
          NN1_0 [label = "4kB" id="NN1_0" tooltip="1MB"] N1 -> NN1_0
          N2 [label="os\nRead\n1MB (50%)" id="node2" tooltip="os.Read os/file.go:9 (1MB)"]
          N1 -> N2 [label=" 1MB" tooltip="x.org/db.(*Tx).Save ... os.Read (1MB)" style="dotted"] }"#,
    );
    assert_eq!(names(&graph), ["x.org/db.(*Tx).Save", "os.Read"]);
    assert_eq!(function(&graph, "os.Read").details(), "1MB (50%)");
    assert_eq!(Vec::from_iter(graph.all_edges().map(|it| it.confidence().name())), ["likely"]);
}
