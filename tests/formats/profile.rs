use callscope::formats::Format::Json;
use callscope::formats::profile::{Profile, TopOrder};
use callscope::graph::cost::Cost;
use callscope::graph::{Direction, Graph, Location, Reason};

use crate::protobuf::{bytes, message, number};
use crate::{calls, function, parse, tags};

pub const FOLDED: &str = "main;walk;walk;size<[u8; 4]>_[k] 3\nmain;walk 1.5\nmain;a[b;c 1\n";
pub const PGO: &str =
    "GO PREPROFILE V1\napp.Run\napp.Shape.Area\n1 5\napp.Run\napp.Shape.Area\n-2 1\n";

/// A frame's function, file and line.
type Frame = (&'static str, &'static str, u64);

/// A sample's frames but the first are inlined into that. Its `cpu` is ten times its `samples`.
fn pprof(samples: &[(&[Frame], u64)]) -> Vec<u8> {
    let mut strings = vec!["", "samples", "count", "cpu", "nanoseconds"];
    let mut fields = [1, 3].map(|at| message(1, &[number(1, at), number(2, at + 1)])).to_vec();
    for (id, (stack, count)) in (100..).zip(samples) {
        let mut location = vec![number(1, id)];
        for &(name, file, line) in stack.iter().rev() {
            let at = strings.len() as u64;
            strings.extend([name, file]);
            fields.push(message(5, &[number(1, at), number(2, at), number(4, at + 1)]));
            location.push(message(4, &[number(1, at), number(2, line)]));
        }
        fields.push(message(4, &location));
        fields.push(message(2, &[number(1, id), bytes(2, [*count as u8, *count as u8 * 10])]));
    }
    fields.extend(strings.iter().map(|string| bytes(6, string)));
    fields.concat()
}

pub fn measured() -> Vec<u8> {
    let main = ("main.main", "example.com/m/cmd/main.go", 2);
    let run = |line| ("app.Run[go.shape.interface { Area() int }]", "/build/app/app.go", line);
    pprof(&[
        (&[main, run(11), ("app.(*Square).Area", "/build/app/app.go", 31)], 6),
        (&[main, run(12), ("main.main.Run.func1", "/build/app/app.go", 13)], 2),
        (&[main, run(14), ("app.hidden", "/build/app/app.go", 41)], 1),
        (&[main, ("other.work", "/elsewhere/app.go", 31)], 1),
    ])
}

fn source() -> Graph {
    parse(
        Json,
        r#"{"functions": [
          {"id": 0, "qualified": "example.com/m/cmd.main", "file": "cmd/main.go", "line": 1, "end_line": 3},
          {"id": 1, "qualified": "app.Run", "file": "app/app.go", "line": 10, "end_line": 19},
          {"id": 2, "qualified": "app.Shape.Area", "file": "app/app.go", "line": 5, "tags": ["abstract"]},
          {"id": 3, "qualified": "app.Circle.Area", "file": "app/app.go", "line": 20, "end_line": 22},
          {"id": 4, "qualified": "app.Square.Area", "file": "app/app.go", "line": 30, "end_line": 32},
          {"id": 5, "qualified": "app.hidden", "file": "app/app.go", "line": 40, "end_line": 42}],
        "calls": [{"caller": 0, "callee": 1}, {"caller": 1, "callee": 2},
          {"caller": 2, "callee": 3, "kind": "dispatch"}, {"caller": 2, "callee": 4, "kind": "dispatch"}]}"#,
    )
}

pub fn top(bytes: impl AsRef<[u8]>, sample_type: Option<&str>) -> Vec<String> {
    let rows = Profile::parse(bytes.as_ref(), sample_type).unwrap().top(TopOrder::Flat).functions;
    rows.iter().map(|row| format!("{} {} {}", row.flat, row.cumulative, row.qualified)).collect()
}

pub fn error(bytes: impl AsRef<[u8]>, sample_type: Option<&str>) -> String {
    format!("{:#}", Profile::parse(bytes.as_ref(), sample_type).unwrap_err())
}

#[test]
fn pprof_defaults_to_its_last_sample_type() {
    assert_eq!(top(measured(), None)[0], "60 60 app.(*Square).Area");
    assert_eq!(
        top(measured(), Some("samples"))[4..],
        ["0 9 app.Run[go.shape.interface { Area int }]", "0 10 main.main"]
    );
    assert_eq!(top([measured(), number(14, 1)].concat(), None)[0], "6 6 app.(*Square).Area");
    assert_eq!(
        error(measured(), Some("heap")),
        "no sample type `heap`; this profile has samples, cpu"
    );
}

#[test]
fn folded_recursion_counts_once() {
    assert_eq!(
        top(FOLDED, None),
        ["3 3 size<[u8; 4]>", "1.5 4.5 walk", "1 1 c", "0 1 a[b", "0 5.5 main"]
    );
}

#[test]
fn top_writes_whole_amounts_as_integers() {
    let top = Profile::parse(b"a;b 2", None).unwrap().top(TopOrder::Cumulative);
    assert_eq!(
        serde_json::to_string(&top).unwrap(),
        r#"{"unit":"samples","total":2,"functions":[{"qualified":"a","flat":0,"cumulative":2},{"qualified":"b","flat":2,"cumulative":2}]}"#
    );
}

#[test]
fn a_base_adds_its_figures_and_the_functions_that_are_gone() {
    let mut profile = Profile::parse(b"run (a.py:1) 2\nrun (b.py:1) 1", None).unwrap();
    profile.set_base(Profile::parse(b"run (a.py:7);old 3", None).unwrap()).unwrap();
    let row = |name, [flat, base_flat, base_cumulative]: [u8; 3]| {
        serde_json::json!({"qualified": name, "flat": flat, "cumulative": flat,
                           "base_flat": base_flat, "base_cumulative": base_cumulative})
    };
    let rows = [row("run (a.py)", [2, 0, 3]), row("run (b.py)", [1, 0, 0]), row("old", [0, 3, 3])];
    assert_eq!(
        serde_json::to_value(profile.top(TopOrder::Flat)).unwrap(),
        serde_json::json!({"unit": "samples", "total": 3, "base_total": 3, "functions": rows})
    );
    assert_eq!(
        profile.set_base(Profile::parse(&measured(), None).unwrap()).unwrap_err().to_string(),
        "the base is in nanoseconds and the profile in samples, so they cannot be compared"
    );
}

#[test]
fn bad_lines_are_counted_or_refused() {
    let warning = Profile::parse(b"a;b 1\na;b\n", None).unwrap().warning().unwrap();
    assert!(warning.ends_with("skipped 1 line with no stack and count, from line 2"));
    assert!(error("Dear reader", None).starts_with("line 1: expected a profile"));
    assert_eq!(
        error("GO PREPROFILE V1\na\nb\n", None),
        "line 4: expected a line offset and a weight"
    );
    assert!(error("GO PREPROFILE V1\na\nb\n1 1\na\nb\n1 2", None).starts_with("line 7: "));
    assert!(error(&measured()[..30], None).contains("offset 30: expected"));
}

#[test]
fn frames_land_on_source_functions() {
    let (graph, costs) = Profile::parse(&measured(), None).unwrap().lay_over(&source());
    let id = |name| function(&graph, name).id;
    assert_eq!(costs.matched_share(), 0.9);
    assert_eq!(costs.function(id("app.Run")), Cost { flat: 20.0, cumulative: 90.0 });
    assert_eq!(tags(&graph, "other.work"), ["external", "observed"]);
    let file = function(&graph, "app.Run").location().unwrap().file;
    assert_eq!(costs.line(Location { file, line: 11 }), Cost { flat: 0.0, cumulative: 60.0 });
    assert_eq!(costs.line(Location { file, line: 13 }).flat, 20.0);
}

#[test]
fn the_hottest_path_goes_through_the_interface() {
    let (graph, costs) = Profile::parse(&measured(), None).unwrap().lay_over(&source());
    let path = costs.hottest_path(&graph, costs.hottest_function().unwrap(), Direction::Callees);
    let path: Vec<&str> = path.iter().map(|&id| graph.function(id).qualified()).collect();
    assert_eq!(path, ["example.com/m/cmd.main", "app.Run", "app.Shape.Area", "app.Square.Area"]);
}

#[test]
fn only_calls_that_the_graph_lacks_are_observed() {
    let (graph, _) = Profile::parse(&measured(), None).unwrap().lay_over(&source());
    let observed: Vec<(&str, u32)> = (graph.all_edges())
        .filter(|edge| edge.first_site().reason == Reason::Observed)
        .map(|edge| (graph.function(edge.callee).qualified(), edge.first_site().location.line))
        .collect();
    assert_eq!(observed, [("other.work", 2), ("app.hidden", 14)]);
}

#[test]
fn pgo_weighs_edges_at_their_lines() {
    let (graph, costs) = Profile::parse(PGO.as_bytes(), None).unwrap().lay_over(&source());
    let (run, area) = (function(&graph, "app.Run"), function(&graph, "app.Shape.Area"));
    assert!(costs.unit().is_edge_weight());
    assert_eq!(costs.edge(run.id, area.id), 6.0);
    assert_eq!(costs.line(Location { line: 11, ..run.location().unwrap() }).cumulative, 5.0);
}

#[test]
fn a_profile_alone_is_a_graph() {
    let (graph, costs) = Profile::parse(b"a;b;b 2\na;c 1", None).unwrap().to_graph();
    assert_eq!(calls(&graph), ["a -> b", "a -> c", "b -> b"]);
    assert_eq!((costs.total(), costs.matched_share()), (3.0, 1.0));
}

/// The functions of `graph` that have a flat cost, each with its line if that has the cost too.
pub fn landed(profile: &[u8], graph: &Graph) -> String {
    let (graph, costs) = Profile::parse(profile, None).unwrap().lay_over(graph);
    let costly = graph.functions().filter(|it| costs.function(it.id).flat > 0.0);
    let labels = costly.filter_map(|function| {
        let start = function.location()?;
        let mut lines = start.line..=function.end_line();
        let line = lines.find(|&line| costs.line(Location { line, ..start }).flat > 0.0);
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        Some(format!("{}{}{line}", function.qualified(), function.parameters()))
    });
    Vec::from_iter(labels).join(" ")
}

#[test]
fn an_old_frame_goes_by_its_name_and_never_to_what_has_taken_its_line() {
    let at = |name, line| landed(&pprof(&[(&[(name, "/build/app/app.go", line)], 1)]), &source());
    assert_eq!(at("app.Run.func2", 41), "app.Run");
    assert_eq!(at("app.(*Square).Area", 21), "app.Square.Area");
    assert_eq!(at("app.removed", 41), "");
    assert_eq!(at("renamed.hidden", 41), "app.hidden:41");
}

#[test]
fn py_spy_frames_have_a_file_and_no_module() {
    let graph = parse(
        Json,
        r#"{"functions": [
          {"id": 0, "qualified": "web.Job.run", "file": "web.py", "line": 2, "end_line": 5},
          {"id": 1, "qualified": "web.run", "file": "web.py", "line": 7, "end_line": 9},
          {"id": 2, "qualified": "cli.run", "file": "cli.py", "line": 1, "end_line": 9},
          {"id": 3, "qualified": "<top level>", "file": "cli.py", "line": 1, "end_line": 20,
           "tags": ["top-level"]}]}"#,
    );
    for (frame, expected) in [
        ("run (web.py:3)", "web.Job.run:3"),
        ("run (/srv (old)/web.py:8)", "web.run:8"),
        ("Job.run.<locals>.<genexpr> (web.py:8)", "web.Job.run"),
        ("<listcomp> (web.py:8)", "web.run:8"),
        ("run (cli.py)", "cli.run"),
        ("<module> (cli.py:12)", "<top level>:12"),
        ("run (<frozen runpy>:3)", ""),
    ] {
        assert_eq!(landed(format!("thread (7);{frame} 1").as_bytes(), &graph), expected, "{frame}");
    }
    let stacks = "go (a.py:1);run (a.py:2) 1\ngo (a.py:2);run (b.py:2) 2\n 4\n";
    assert_eq!(top(stacks, None), ["2 2 run (b.py)", "1 1 run (a.py)", "0 3 go"]);
    assert_eq!(Profile::parse(stacks.as_bytes(), None).unwrap().warning(), None);
}

#[test]
fn jvm_frames_find_nested_classes_lambdas_and_overloads() {
    let graph = parse(
        Json,
        r#"{"functions": [
          {"id": 0, "qualified": "a.b.Map.Node.Node", "file": "Map.java", "line": 2},
          {"id": 1, "qualified": "a.b.Map.put", "parameters": "(int)", "file": "Map.java", "line": 3},
          {"id": 2, "qualified": "a.b.Map.put", "parameters": "(String, long[])", "file": "Map.java", "line": 4},
          {"id": 3, "qualified": "a.b.Map.fill", "file": "Map.java", "line": 5}],
        "calls": [{"caller": 3, "callee": 2}]}"#,
    );
    for (stack, expected) in [
        ("a/b/Map$Node.<init>_[0]", "a.b.Map.Node.Node"),
        ("a.b.Map.lambda$fill$0_[1]", "a.b.Map.fill"),
        ("Map.fill:5_[j]", "a.b.Map.fill"),
        ("a/b/Map.put(Ljava/lang/String;[J)V", "a.b.Map.put(String, long[])"),
        ("a/b/Map.put(Ljava/lang/String|[J)V_[i]", "a.b.Map.put(String, long[])"),
        ("a/b/Map.fill;a/b/Map.put", "a.b.Map.put(String, long[])"),
        ("a/b/Map$$Lambda$7/0x0008.fill", ""),
    ] {
        assert_eq!(
            landed(format!("[main tid=1];{stack} 1").as_bytes(), &graph),
            expected,
            "{stack}"
        );
    }
}

#[test]
fn go_writes_profiles_as_text_too() {
    let stack = "@ 0x2 0x1\n# labels: {\"a\":\"b @\"}\n#\t0x2\tdb.(*T[...]).Get+0x1f\t\t/my src/db.go:9\n#\t0x1\n";
    let rows = |heading: &str, figures: &str, sample_type| {
        top(
            format!("{heading}\n{figures} {stack}\n# Alloc = 1\n").replace('\n', "\r\n"),
            sample_type,
        )
    };
    assert_eq!(rows("goroutine profile: total 4", "4", None), ["4 4 db.(*T[...]).Get", "0 4 0x1"]);
    let mutex = "--- mutex:\ncycles/second=2000000000\nsampling period=1";
    assert_eq!(rows(mutex, "64 3", None)[1], "0 32 0x1");
    assert_eq!(rows(mutex, "64 3", Some("contentions"))[1], "0 3 0x1");
    let heap = "heap profile: 1: 100 [2: 200] @ heap/200";
    assert_eq!(rows(heap, "1: 100 [2: 200]", None)[1], "0 158 0x1");
    assert_eq!(rows(heap, "1: 100 [2: 200]", Some("alloc_objects"))[1], "0 3 0x1");
    assert!(error(format!("{heap}\nmany {stack}"), None).starts_with("line 2: expected"));

    let dump = "goroutine 7 [select]:\ndb.wait({0x1, 0x2})\n\t/db.go:3 +0x1d\ndb.Run(...)\n\t/db.go:8\n\
                created by db.Open in goroutine 1\n\t/db.go:20 +0x2\n";
    assert_eq!(top(dump, None), ["1 1 db.wait", "0 1 db.Run"]);
}
