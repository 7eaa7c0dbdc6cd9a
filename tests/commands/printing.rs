//! What each command prints, and its exit status.

use std::io::Read;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::checkout::{Checkout, names};

/// Line 1 of `src/a.x` holds the first statement, and so on.
const SHOP: &str = "app.main > app.run app.run; app.run > db.Store.save ?flush; \
    db.Store.save : db.Disk.save; db.Disk.save ~ db.retry; db.retry > db.Disk.save os.Write; \
    app.TestRun > app.run; app.old > app.older; db.flush > db.flush; \
    app.main is entry; app.TestRun is test entry; os.Write is external";

#[track_caller]
fn assert_prints(words: &str, expected: &str) {
    let printed = Checkout::sketched(SHOP).answer(&format!("{words} graph.json"));
    assert_eq!(printed, expected.trim_start_matches('\n'), "\n{printed}");
}

#[test]
fn find_prints_a_name_a_tab_and_a_position() {
    assert_prints("find retry", "db.retry\tsrc/a.x:6\n");
    assert_prints("find Write", "os.Write\texternal\n");
    assert_prints("find run --limit 1", "app.run\tsrc/a.x:2\n");
}

#[test]
fn callees_marks_all_that_is_not_a_plain_call() {
    assert_prints(
        "callees main --depth 9",
        "
app.main                            src/a.x:1
  app.run x2                        src/a.x:1
    db.Store.save                   src/a.x:2
      db.Disk.save [dispatch]       src/a.x:3
        db.retry [likely]           src/a.x:4
          db.Disk.save [recursive]  src/a.x:5
          os.Write [external]       src/a.x:5
    flush [unresolved]              src/a.x:2
      db.flush ... [candidate]      src/a.x:11
",
    );
}

#[test]
fn callers_says_what_is_absent_hidden_or_possible() {
    assert_prints("callers main", "app.main  src/a.x:1\n  no callers\n");
    assert_prints(
        "callers run --hide tests",
        "app.run        src/a.x:2\n  app.main x2  src/a.x:1\n\n1 row hidden\n",
    );
    let checkout = Checkout::sketched(SHOP);
    assert!(checkout.answer("callers db.flush graph.json").contains("  1 possible caller\n\n"));
    assert!(checkout.answer("callers db.flush graph.json --possible").contains("    app.run"));
}

#[test]
fn a_long_list_of_candidates_is_counted() {
    let checkout = Checkout::sketched("main > ?f; other > a.f b.f c.f d.f e.f");
    assert!(checkout.answer("callees main graph.json").ends_with("    ... 2 more candidates\n"));
    assert!(checkout.answer("callees main graph.json --possible").contains("e.f"));
}

#[test]
fn reaching_opens_the_way_to_a_name_a_pattern_or_a_query() {
    let checkout = Checkout::sketched(SHOP);
    for pattern in ["os.Write", "Wr.te$", "tag:external"] {
        let tree = checkout.json(&format!("callees main graph.json --reaching {pattern}"));
        let expected = ["app.run", "db.Store.save", "db.Disk.save", "db.retry", "os.Write"];
        assert_eq!(names(&tree["rows"]), expected);
    }
    checkout.assert_fails("callees main graph.json --reaching (", 2, "regular expression");
    checkout.assert_fails("callees main graph.json --reaching zzz", 1, "no function matches");
    assert_eq!(checkout.run(&["callees", "main", "graph.json", "--reaching=old"]).status, 1);
}

#[test]
fn vimgrep_has_a_line_for_each_site() {
    assert_prints(
        "callers run --format vimgrep --hide tests",
        "
/project/src/a.x:2:1:app.run
/project/src/a.x:1:1:  app.main
/project/src/a.x:1:2:  app.main
",
    );
}

#[test]
fn path_prints_each_call_site() {
    let expected = "
4 steps
  app.main                    src/a.x:1
  -> app.run                  src/a.x:1
  -> db.Store.save            src/a.x:2
  -> db.Disk.save [dispatch]  src/a.x:3
  -> db.retry [likely]        src/a.x:4
";
    assert_prints("path main retry", expected);
    assert_prints("why retry", expected);
}

#[test]
fn no_path_is_status_1_with_a_hint() {
    let checkout = Checkout::sketched(SHOP);
    checkout.assert_fails("path retry main graph.json", 1, "there is one the other way");
    checkout.assert_fails("path main retry graph.json --exact", 1, "through what is hidden");
    checkout.assert_fails("why older graph.json", 1, "no path from an entry point");
}

#[test]
fn cycles_prints_a_loop_for_each_group() {
    assert_prints(
        "cycles",
        "
2 functions that call each other
  db.Disk.save          src/a.x:5
  -> db.retry [likely]  src/a.x:4
  -> db.Disk.save       src/a.x:5

1 self-recursive function
  db.flush  src/a.x:8
",
    );
    assert_prints("cycles --exact --mute db.flush", "no cycles\n");
}

#[test]
fn unused_heeds_the_entry_points_of_the_config() {
    let checkout = Checkout::sketched(SHOP);
    assert_eq!(names(&checkout.json("unused graph.json")["functions"]), ["app.old", "app.older"]);
    checkout.write(".callscope.toml", "entry-points = ['old']");
    assert_eq!(checkout.answer("unused graph.json"), "no unused functions\n");
}

#[test]
fn stats_gives_the_share_of_calls_bound() {
    let checkout = Checkout::sketched(SHOP);
    assert!(checkout.answer("stats graph.json").contains("10 calls, 90.0% bound"));
    let stats = checkout.json("stats graph.json");
    assert_eq!((&stats["functions"], &stats["calls"]["likely"]), (&json!(9), &json!(1)));
}

#[test]
fn export_takes_a_root_a_depth_and_filters() {
    let checkout = Checkout::sketched(SHOP);
    let exported = |flags: &str| {
        names(&checkout.json(&format!("export graph.json {flags}"))["functions"]).join(" ")
    };
    assert_eq!(exported("--root run --depth 1"), "app.run db.Store.save flush");
    assert_eq!(exported("--root run --callers --hide tests"), "app.main app.run");
    assert_eq!(exported("--mute app --mute db --exact"), "os.Write");
}

#[test]
fn top_and_trees_show_a_profiles_costs() {
    let checkout = Checkout::new(&[("cpu.folded", "main;cold 1\nmain;hot 7\nmain 2\n")]);
    let top = checkout.json("top --profile cpu.folded --cum --limit 1");
    assert_eq!(top["total"], 10);
    assert_eq!(top["functions"], json!([{"qualified": "main", "flat": 2, "cumulative": 10}]));
    assert!(checkout.answer("top cpu.folded").contains("7   70.0%           7   70.0%  hot\n"));
    assert_eq!(names(&checkout.json("callees main cpu.folded")["rows"]), ["hot", "cold"]);
    checkout.assert_fails("top", 2, "--profile");
    checkout.assert_fails("top --profile gone.prof", 2, "gone.prof");
}

#[test]
fn a_name_that_is_not_one_function_gets_no_answer() {
    let checkout = Checkout::sketched(SHOP);
    checkout.assert_fails("callees save graph.json", 2, "  db.Disk.save   src/a.x:5\n");
    checkout.assert_fails("callees retyr graph.json", 1, "The nearest:\n  db.retry  src/a.x:6\n");
    checkout.assert_fails("find zzz graph.json", 1, "no function matches `zzz`");
    checkout.assert_fails("find re:( graph.json", 2, "(");

    let outcome = checkout.run(&["callers", "save", "graph.json", "--format=json"]);
    let refusal: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((outcome.status, &refusal["error"]), (2, &json!("ambiguous")));
    assert_eq!(names(&refusal["candidates"]), ["db.Store.save", "db.Disk.save"]);
}

#[test]
fn escape_bytes_in_a_name_stay_text() {
    let checkout = Checkout::sketched("main > a.\x1b[2Jf b.\x1b[2Jf; a.\x1b[2Jf > main");
    for words in ["find 2J", "callees main", "cycles", "unused", "stats", "callers \x1b[2Jf"] {
        for format in ["text", "vimgrep"] {
            let words = format!("{words} graph.json --format {format}");
            let outcome = checkout.run(&words.split(' ').collect::<Vec<_>>());
            let output = outcome.stdout + &outcome.stderr;
            assert!(output.contains("␛[2Jf") && !output.contains('\x1b'), "{words}: {output}");
        }
    }
    assert!(checkout.answer("callees main graph.json --color always").contains("\x1b[0m"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let callees: String =
        (0..5000).map(|index| format!("main;function_number_{index} 1\n")).collect();
    let checkout = Checkout::new(&[("wide.folded", &callees)]);
    for words in [
        "callees main",
        "callees main --format json",
        "callees main --format vimgrep",
        "unused",
        "find f",
        "export",
        "top",
    ] {
        let mut command = checkout.callscope();
        command.args(words.split(' ')).arg("wide.folded");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{words}");
    }
}

#[test]
fn json_escapes_what_a_terminal_would_act_on() {
    let name = "a\u{7f}\u{9b}\u{202e}\u{2066}\u{200f}é";
    let graph = serde_json::json!({"functions": [{"id": 0, "name": name}]});
    let checkout = Checkout::new(&[("graph.json", &graph.to_string())]);
    for words in ["export graph.json", "find a graph.json"] {
        let text = checkout.answer(&format!("{words} --format json"));
        assert!(
            text.contains(r"a\u007f\u009b\u202e\u2066\u200fé") && !text.contains(name),
            "{text}"
        );
    }
}

#[test]
fn a_chart_that_mermaid_would_refuse_comes_with_a_warning() {
    let warning = |edge_count, name: &str| {
        let edges = (0..edge_count).map(|number| format!("a -> {name}{number};"));
        let checkout =
            Checkout::new(&[("g.dot", &format!("digraph {{ {} }}", String::from_iter(edges)))]);
        let outcome = checkout.run(&["export", "g.dot", "--format", "mermaid"]);
        assert!(outcome.status == 0 && outcome.stdout.starts_with("flowchart"));
        outcome.stderr
    };
    assert_eq!(warning(500, "f"), "");
    assert!(warning(501, "f").contains("500 edges (maxEdges);"));
    assert_eq!(warning(1, &"é".repeat(49_000)), "");
    assert!(warning(1, &"é".repeat(50_000)).contains("of 50,000 characters (maxTextSize)"));
}

#[test]
fn hiding_implicit_calls_keeps_the_written_sites_of_the_same_function() {
    let source = "class File implements AutoCloseable {
        public void close() {}
        void unwritten() { try (File file = new File()) {} }
        void both() { try (File file = new File()) { Runnable later = this::close; } }
    }";
    let checkout = Checkout::new(&[("File.java", source)]);
    let all = checkout.answer("callers close");
    assert!(all.contains("unwritten") && all.contains("both x2"), "{all}");
    let written = checkout.answer("callers close --hide implicit");
    assert!(!written.contains("unwritten") && !written.contains("x2"), "{written}");
    assert!(written.contains("both") && written.contains("\n1 row hidden\n"), "{written}");
    checkout.assert_fails("path unwritten close --hide implicit", 1, "through what is hidden");
}

#[test]
fn a_slot_that_holds_thousands_is_one_folded_row() {
    let held: String = (0..2000).map(|number| format!(" job{number}")).collect();
    let checkout = Checkout::sketched(&format!("run > slot; slot :{held}"));
    assert_eq!(
        checkout.answer("callees run graph.json"),
        "run         src/a.x:1\n  slot ...  src/a.x:1\n"
    );
    assert_eq!(checkout.answer("callees slot graph.json").lines().count(), 2001);
    assert_eq!(checkout.answer("callees run graph.json --reaching job7").lines().count(), 3);
}

#[test]
fn stats_names_a_csharp_file_with_unknown_syntax_and_a_broken_project() {
    let checkout = Checkout::new(&[
        ("App.csproj", "<Project><PropertyGroup></Project>"),
        ("Odd.cs", "class Odd { void Run() { unless @@ => ~> 3; Run(); } }"),
        ("Split.cs", "#if A\nclass Split : B {\n#else\nclass Split {\n#endif\n}"),
    ]);
    let stats = checkout.answer("stats");
    assert!(stats.contains("App.csproj") && stats.contains("1 file read around syntax"), "{stats}");
}

#[test]
fn find_tells_overloads_on_one_line_apart() {
    let source = "class Cart { int Total { get { return 1; } set {} } }";
    assert_eq!(
        Checkout::new(&[("a.cs", source)]).answer("find Total"),
        "Cart.Total(get)\ta.cs:1\nCart.Total(set)\ta.cs:1\n"
    );
}
