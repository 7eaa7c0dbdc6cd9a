use callscope::formats::Format::{Dot, Json};
use callscope::formats::export::{self, Format, Part};
use callscope::graph::{Confidence, EdgeKind, Graph};

use crate::{calls, error, function, names, parse};

/// Every field, as the writer spells it.
pub const WHOLE: &str = r#"{"version":1,"root":"/src",
"report":{"skipped":[{"path":"big.c","cause":"too large"}],"unsupported":[["ruby",2]],"files_with_syntax_errors":1},
"files":[
{"path":"empty.c","language":"c","lines":0},
{"path":"a.c","language":"c","lines":9}],
"functions":[
{"id":0,"name":"f","qualified":"p::f","language":"c","file":"a.c","line":1,"end_line":3,"tags":["exported","inline"],"package":"p","parameters":"(int)","alias":"GET /","condition":"unix","details":"a\nb"},
{"id":1,"name":"f","qualified":"p::f","language":"c","file":"a.c","line":5,"end_line":6,"tags":[],"variants":[0]},
{"id":2,"name":"x","qualified":"=\"a\\\"]\n\u001b<b>&","language":"c","file":null,"line":0,"end_line":0,"tags":["external"]}],
"calls":[
{"caller":0,"callee":2,"kind":"call","confidence":"exact","file":"a.c","line":2,"column":5,"reason":"field-type","note":"conn"},
{"caller":1,"callee":0,"kind":"dispatch","confidence":"likely","file":"a.c","line":6}]}
"#;

pub fn written(part: &Part<'_>, format: Format) -> String {
    let mut bytes = Vec::new();
    export::write(part, format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn whole(format: Format) -> String {
    written(&Part::whole(&parse(Json, WHOLE)), format)
}

#[test]
#[cfg(unix)]
fn json_opens_again_whole() {
    assert_eq!(whole(Format::Json), WHOLE);
}

#[test]
fn json_needs_only_ids_and_names() {
    let graph = parse(
        Json,
        r#"{"calls": [{"caller": 70, "callee": 3}], "made_by": "another program",
            "functions": [{"id": 70, "name": "main"}, {"id": 3, "qualified": "a.b"}]}"#,
    );
    assert_eq!(calls(&graph), ["main -> a.b"]);
    assert_eq!(function(&graph, "a.b").name(), "b");
}

#[test]
fn faults_in_json_name_their_row() {
    let with = |rest| error(Json, format!(r#"{{"functions": [{{"id": 1, "name": "f"{rest}}}"#));
    assert_eq!(
        with(r#"}], "calls": [{"caller": 1, "callee": 2}]"#),
        "calls[0]: no function has the id 2"
    );
    assert_eq!(with(r#"}, {"id": 1, "name": "g"}]"#), "functions[1]: id 1 is used twice");
    assert_eq!(with(r#", "variants": [1]}]"#), "functions[0]: id 1 is listed as a variant twice");
    assert_eq!(with(r#"}], "version": 2"#), "expected version 1 of the format, found 2");
    assert!(error(Json, &WHOLE[..40]).contains("line 2"));
}

#[test]
fn a_part_holds_only_what_was_chosen() {
    let graph = parse(Json, WHOLE);
    let root = graph.function_at(0).id;
    let part = Part::of(&graph, [root], move |edge| edge.caller == root);
    let reopened: Graph = parse(Json, written(&part, Format::Json));
    let counts = (reopened.function_count(), reopened.all_edges().count(), reopened.files().len());
    assert_eq!(counts, (2, 1, 1));
}

#[test]
fn odd_names_stay_text_in_dot() {
    let graph = parse(Dot, whole(Format::Dot));
    assert_eq!(names(&graph), ["p::f", "p::f", "=\"a\\\"]␊␛<b>&"]);
    let edges: Vec<_> = graph.all_edges().map(|edge| (edge.kind(), edge.confidence())).collect();
    assert_eq!(
        edges,
        [(EdgeKind::Call, Confidence::Exact), (EdgeKind::Dispatch, Confidence::Likely)]
    );
}

#[test]
fn odd_names_stay_text_in_mermaid() {
    assert_eq!(
        whole(Format::Mermaid),
        r##"flowchart LR
  f0["p#58;#58;f(int)"]
  f1["p#58;#58;f"]
  f2(["#61;#34;a#92;#34;#93;#9226;#9243;#60;b#62;#38;"])
  f0 --> f2
  f1 -.->|likely dispatch| f0
"##
    );
}

#[test]
fn odd_names_stay_text_in_csv() {
    assert_eq!(
        whole(Format::Csv),
        r#"caller,callee,kind,confidence,file,line
p::f(int),"'=""a\""]␊␛<b>&",call,exact,a.c,2
p::f,p::f(int),dispatch,likely,a.c,6
"#
    );
}
