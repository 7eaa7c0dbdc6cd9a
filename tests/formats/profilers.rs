//! The formats of perf, V8, speedscope, callgrind and cProfile.

use callscope::formats::Format::Json;
use callscope::formats::profile::Profile;
use callscope::graph::cost::Cost;
use callscope::graph::{Graph, Location};

use crate::profile::{error, landed, top};
use crate::{function, parse};

pub const PERF_SCRIPT: &str = "# captured on : today
Web Content 2 71/72 [001]  9.000250:     250 cpu-clock:u:
\t    11e5 geo::área(int)+0x3e (/opt/my app (old)/work)
  /src/work.c:6
\t    11f0 helper+0x2 (inlined)
\t    12fb main+0x6b (/opt/work)
  ??:0

work    71  9.000300:     7 page-faults:
\t    12fb main+0x6b (/opt/work)

work    71  9.000500:     100 cpu-clock:u:
\tffffffff816d92ca [unknown] ([kernel.kallsyms])
\t    7f54 [unknown] (/usr/lib/libc.so.6)
\t    12fb main+0x6b (/opt/work)
";

pub const CPUPROFILE: &str = r#"{"nodes": [
  {"id": 1, "callFrame": {"functionName": "(root)", "url": "", "lineNumber": -1}, "children": [2]},
  {"id": 2, "callFrame": {"functionName": "", "url": "file:///srv/caf%C3%A9.js", "lineNumber": 0, "columnNumber": 0},
   "children": [3, 4]},
  {"id": 3, "callFrame": {"functionName": "Cart", "url": "file:///srv/caf%C3%A9.js", "lineNumber": 1, "columnNumber": 2}},
  {"id": 4, "callFrame": {"functionName": "get size", "url": "file:///srv/caf%C3%A9.js", "lineNumber": 4, "columnNumber": 2}},
  {"id": 5, "callFrame": {"functionName": "", "url": "file:///srv/caf%C3%A9.js", "lineNumber": 9, "columnNumber": 8}, "parent": 2}],
 "samples": [3, 4, 4, 5, 3], "timeDeltas": [5, 2, 2, 1, -1]}"#;

pub const SPEEDSCOPE: &str = r#"{"$schema": "https://www.speedscope.app/file-format-schema.json",
 "shared": {"frames": [{"name": "main"}, {"name": "run", "file": "a.py", "line": 3, "col": null}]},
 "profiles": [
  {"type": "sampled", "unit": "seconds", "samples": [[0, 1], [0]], "weights": [3e-6, 1e-6]},
  {"type": "evented", "unit": "microseconds", "events": [
    {"type": "O", "frame": 0, "at": 10}, {"type": "O", "frame": 1, "at": 11},
    {"type": "C", "frame": 1, "at": 15}, {"type": "C", "frame": 0, "at": 16}]},
  {"type": "sampled", "unit": "bytes", "samples": [[1]], "weights": [64]}]}"#;

/// `main` and `sort` both call `compare`, and `fib` recurses.
pub const CALLGRIND: &str = "# callgrind format
creator: callgrind-3.19.0
positions: instr line
events: Ir Dr

fl=(1) work.c
fn=(1) main
0x10 16 10 1
cfn=(2) fib
calls=1 0x40 4
+2 +2 100
cfn=(3) compare
calls=1 0x50 9
* * 10
cfi=(2) lib.c
cfn=(4) sort
calls=1 0x60 1
+1 +1 80

fn=(2)
0x40 4 20
cfn=(5) fib'2
calls=2 0x40 4
* +1 80
fn=(5)
0x40 4 80 2
jcnd=1/3 +4 +1
* *
cfn=(5)
calls=9 0x40 4
* +1 700
fn=(3)
0x50 9 30
fi=(3) inline.h
+1 900 10

fl=(2)
fn=(4)
0x60 1 50
cfi=(1)
cfn=(3)
calls=3 0x50 9
* * 30

totals: 200 3
";

/// `<module>` calls two methods `run` and a built-in. Its key is written once and then referred to.
pub fn cprofile() -> Vec<u8> {
    let int = |number: i32| [&b"i"[..], &number.to_le_bytes()].concat();
    let micros = |number: f64| [&b"g"[..], &(number / 1e6).to_le_bytes()].concat();
    let text =
        |text: &str| [b"u", &(text.len() as u32).to_le_bytes()[..], text.as_bytes()].concat();
    let key = |file, line, name| [b")\x03".to_vec(), text(file), int(line), text(name)].concat();
    let times =
        |flat, all| [int(1), b"l\x01\0\0\0\x01\0".to_vec(), micros(flat), micros(all)].concat();
    let called = |key: Vec<u8>, time| {
        let figures = times(time, time);
        [&key[..], b")\x05", &figures, b"{r\x01\0\0\0)\x04", &figures, b"0"].concat()
    };
    [
        [b"\xfb\xa9", &key("café.py", 1, "<module>")[1..], b")\x05", &times(1.0, 10.0), b"{0"]
            .concat(),
        called(key("café.py", 3, "run"), 4.0),
        called(key("café.py", 8, "run"), 3.0),
        called(key("~", 0, "<method 'split' of 'str' objects>"), 2.0),
        b"0".to_vec(),
    ]
    .concat()
}

/// Each function is a qualified name, its first line and its last.
fn source(file: &str, functions: &[(&str, u32, u32)]) -> Graph {
    let rows = functions.iter().enumerate().map(|(id, (qualified, line, end_line))| {
        let tags = Vec::from_iter(qualified.starts_with('<').then_some("top-level"));
        serde_json::json!({"id": id, "qualified": qualified, "file": file, "line": line,
                           "end_line": end_line, "tags": tags})
    });
    parse(Json, serde_json::json!({"functions": Vec::from_iter(rows), "calls": []}).to_string())
}

#[test]
fn perf_script_weighs_the_samples_of_one_event_by_their_periods() {
    assert_eq!(
        top(PERF_SCRIPT, None),
        [
            "250 250 geo::área(int)",
            "100 100 [unknown]",
            "0 100 [libc.so.6]",
            "0 250 helper",
            "0 350 main"
        ]
    );
    assert_eq!(top(PERF_SCRIPT, Some("page-faults")), ["7 7 main"]);
    assert_eq!(top(PERF_SCRIPT, Some("samples"))[4], "0 2 main");
    assert!(error(PERF_SCRIPT, Some("x")).ends_with("has cpu-clock:u, page-faults, samples"));
    let graph = source("work.c", &[("geo::área", 5, 7)]);
    assert_eq!(landed(PERF_SCRIPT.as_bytes(), &graph), "geo::área:6");
}

#[test]
fn perf_script_may_lack_stacks_or_fields() {
    let flat = "    cc1 71  9.25:   5 cycles:  11e5 fib+0x3e (/work)\n";
    assert_eq!(top(flat.repeat(2), None), ["10 10 fib"]);
    assert_eq!(top("work 71  9.25: \n\t11e5 fib (/work)\n", None), ["1 1 fib"]);
    assert_eq!(top("work 71 cycles:\n\t11e5 fib\n", None), ["1 1 fib"]);
    assert_eq!(
        top("node 7 9.2: 1 cycles:\n\t1f JS:*fib /a.js:4:1+0x2 (/tmp/7.map)\n", None),
        ["1 1 fib"]
    );
}

#[test]
fn a_cpuprofile_finds_constructors_accessors_and_callbacks() {
    assert_eq!(
        top(CPUPROFILE, None),
        ["5000 5000 Cart", "4000 4000 size", "1000 1000 <anonymous>", "0 10000 <module>"]
    );
    assert_eq!(top(CPUPROFILE, Some("samples"))[3], "0 5 <module>");
    let functions = [("Cart.constructor", 2, 4), ("Cart.size", 5, 6), ("main", 8, 12)];
    let graph = source("café.js", &functions);
    assert_eq!(landed(CPUPROFILE.as_bytes(), &graph), "Cart.constructor Cart.size main");

    let broken = |old, new| error(CPUPROFILE.replace(old, new), None);
    assert_eq!(broken("\"parent\": 2", "\"parent\": 5"), "expected a node 5 under the root");
    assert_eq!(broken(", -1]", "]"), "expected 5 timeDeltas, one a sample, found 4");
    assert!(error(&CPUPROFILE[..200], None).contains("line 3"));
}

#[test]
fn speedscope_adds_up_the_threads_that_measure_the_same() {
    assert_eq!(top(SPEEDSCOPE, None), ["7000 7000 run", "3000 10000 main"]);
    assert_eq!(top(SPEEDSCOPE, Some("bytes")), ["64 64 run"]);
    assert_eq!(landed(SPEEDSCOPE.as_bytes(), &source("a.py", &[("a.run", 2, 4)])), "a.run:3");

    let broken = |old, new| error(SPEEDSCOPE.replace(old, new), None);
    assert_eq!(broken("[0, 1]", "[0, 2]"), "profiles[0]: expected a frame 2 in a table of 2");
    assert_eq!(broken("15}", "9}"), "profiles[1]: events[2]: expected events in order of time");
}

#[test]
fn callgrind_counts_recursion_once() {
    assert_eq!(top(CALLGRIND, None), ["100 100 fib", "50 80 sort", "40 40 compare", "10 200 main"]);
    assert_eq!(top(CALLGRIND, Some("Dr")), ["2 2 fib", "1 1 main"]);

    let graph = source("work.c", &[("fib", 4, 6), ("compare", 9, 9), ("main", 16, 20)]);
    let (graph, costs) = Profile::parse(CALLGRIND.as_bytes(), None).unwrap().lay_over(&graph);
    let [main, fib, sort, compare] =
        ["main", "fib", "sort", "compare"].map(|it| function(&graph, it));
    assert_eq!((costs.total(), costs.matched_share()), (200.0, 0.75));
    assert_eq!(costs.function(sort.id), Cost { flat: 50.0, cumulative: 80.0 });
    let edges = [(main, fib), (fib, fib), (main, compare), (sort, compare)];
    assert_eq!(edges.map(|(a, b)| costs.edge(a.id, b.id)), [100.0, 80.0, 10.0, 30.0]);
    assert_eq!(costs.line(Location { line: 18, ..main.location().unwrap() }).cumulative, 110.0);
}

#[test]
fn a_damaged_callgrind_file_is_refused_with_its_line() {
    let broken = |old, new| error(CALLGRIND.replace(old, new), None);
    assert_eq!(broken("totals: 200 3\n", ""), "line 44: expected more; the file is cut short");
    assert_eq!(broken("(2) fib", "(2)"), "line 9: expected a name for (2) before its use");
    assert_eq!(broken("16 10 1", "16 ten"), "line 8: expected a number");
}

#[test]
fn cprofile_tells_methods_apart_by_their_first_lines() {
    assert_eq!(
        top(cprofile(), None),
        [
            "4000 4000 run (café.py:3)",
            "3000 3000 run (café.py:8)",
            "2000 2000 str.split",
            "1000 10000 <module>"
        ]
    );
    // The second has a decorator, on line 8.
    let graph = source("café.py", &[("<top level>", 1, 12), ("A.run", 3, 5), ("B.run", 9, 10)]);
    let (graph, costs) = Profile::parse(&cprofile(), None).unwrap().lay_over(&graph);
    let [module, a, b] = ["<top level>", "A.run", "B.run"].map(|it| function(&graph, it).id);
    assert_eq!([costs.edge(module, a), costs.edge(module, b)], [4000.0, 3000.0]);
    assert_eq!(costs.function(module).cumulative, 10_000.0);
    assert!(error(&cprofile()[..40], None).ends_with("expected more; the file is cut short"));
}

#[test]
fn an_unknown_form_is_refused_with_the_known_ones() {
    for bytes in [&b""[..], b"Dear reader", b"\x7fELF\x02\x01\0", b"{\n\"a\": 1\n,\"b\": 2\n}"] {
        let message = error(bytes, None);
        for form in ["pprof", "perf script", ".cpuprofile", "speedscope", "callgrind", "cProfile"] {
            assert!(message.contains(form), "{message}");
        }
    }
}

#[test]
fn deep_input_is_read_or_refused_without_recursion() {
    const DEPTH: usize = 20_000;
    let node =
        |id| format!(r#"{{"id":{id},"callFrame":{{"functionName":"f"}},"children":[{}]}}"#, id + 1);
    let nodes = Vec::from_iter((0..DEPTH).map(node)).join(",");
    let with_samples = |ids: Vec<usize>| format!(r#"{{"nodes":[{nodes}],"samples":{ids:?}}}"#);
    assert_eq!(top(with_samples(vec![DEPTH - 1]), None), ["1 1 f"]);
    assert!(error(with_samples((0..DEPTH).collect()), None).starts_with("over the limit of"));
    assert!(error([&b"{"[..], &b")\x03".repeat(DEPTH)].concat(), None).contains("nested deeper"));
}
