//! Whatever a C or C++ file holds, reading and linking it ends, and loses no other file.

use std::fs;

use callscope::facts::{DeclKind, FileFacts, SiteKind};
use callscope::graph::Graph;
use callscope::lang::{self, File};
use callscope::workspace::{self, Options};

const PIECES: &str = "( ) [ ] { } < > , ; : :: . -> ... ? = * & && ~ ! + # ## \\ \" ' /* */ // \n \n \n \
    0 1 a b T EXPORT TEST_F __init größe int const auto static typedef extern struct class enum \
    union if else for return case new delete this operator template typename using namespace \
    public virtual friend sizeof decltype static_cast __attribute__ requires R\"( make_unique \
    export module import concept typeof alias weak_alias call jmp .globl .macro .set .popsection ENTRY \
    \n#if \n#ifdef \n#elif \n#else \n#endif \n#define \n#include";

const SPECIFICATIONS: [&str; 2] =
    [include_str!("languages/c.md"), include_str!("languages/cpp.md")];

/// The text as C and as C++.
fn read(text: &str) -> impl Iterator<Item = FileFacts> {
    ["file.c", "file.cc"]
        .into_iter()
        .map(move |path| lang::language_of(path).unwrap().facts(File::new(path, text)).unwrap())
}

fn functions(facts: &FileFacts) -> Vec<&str> {
    let functions = facts.decls().filter(|(_, decl)| decl.kind == DeclKind::Function);
    functions.map(|(_, decl)| decl.name.as_str()).collect()
}

/// Indexes `texts` beside one sound file, whose call must survive them.
fn assert_nothing_else_is_lost(texts: impl Iterator<Item = String>) {
    let folder = tempfile::tempdir().unwrap();
    for (number, text) in texts.enumerate() {
        let extension = ["c", "cc", "h", "S"][number % 4];
        fs::write(folder.path().join(format!("{number}.{extension}")), text).unwrap();
    }
    fs::write(folder.path().join("sound.c"), "static void sound(void) { sound(); }").unwrap();
    let options = Options { path: folder.path().into(), ..Options::default() };
    let graph = workspace::build(&options, &|_| {}).unwrap();
    let sound = graph.functions().find(|function| function.name() == "sound").unwrap().id;
    assert!(graph.all_edges().any(|edge| edge.caller == sound && edge.callee == sound));
}

#[test]
fn random_tokens_lose_nothing_else() {
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(3);
    assert_nothing_else_is_lost((0..1500).map(|_| {
        (0..random.usize(..300)).flat_map(|_| [pieces[random.usize(..pieces.len())], " "]).collect()
    }));
}

#[test]
fn code_with_a_part_cut_out_loses_nothing_else() {
    let blocks = SPECIFICATIONS.iter().flat_map(|text| text.split("```").skip(1).step_by(2));
    let blocks: Vec<Vec<char>> = blocks.map(|block| block.chars().collect()).collect();
    let mut random = fastrand::Rng::with_seed(5);
    assert_nothing_else_is_lost((0..600).map(|_| {
        let block = &blocks[random.usize(..blocks.len())];
        let start = random.usize(..block.len());
        let end = if random.bool() { block.len() } else { block.len().min(start + 12) };
        block[..start].iter().chain(&block[end..]).collect()
    }));
}

#[test]
fn deep_nesting_is_cut_with_a_note_and_the_rest_is_read() {
    for (open, close) in [("(", ")"), ("{", "}"), ("f(", ")"), ("a[", "]"), ("struct s {", "};")] {
        let nest = open.repeat(100_000) + "a" + &close.repeat(100_000);
        for facts in read(&format!("void deep() {{ {nest}; }} void after() {{}}")) {
            assert!(facts.problem.as_ref().unwrap().contains("nested over"), "{open}");
            assert_eq!(functions(&facts), ["deep", "after"]);
        }
    }
}

#[test]
fn endless_runs_are_read_to_their_end() {
    let runs = [
        "a < ",
        "*",
        "a = ",
        "a ? b : ",
        "if (a) ",
        "a ",
        "A(a) ",
        "a::",
        "a.b().",
        "using ",
        "\n#if a\n",
    ];
    for run in runs {
        let run = run.repeat(20_000);
        for facts in read(&format!("void first() {{ {run} }} {run}; void after() {{}}")) {
            assert_eq!(functions(&facts).last(), Some(&"after"));
        }
    }
}

#[test]
fn a_header_of_many_definitions_is_read_whole() {
    let define = |number| format!("#define N{number} {number}\nstatic int f{number}(void) {{}}\n");
    for facts in read(&(0..10_001).map(define).collect::<String>()) {
        assert_eq!(functions(&facts).len(), 10_001);
        assert!(facts.decls().len() < 10_010, "so many constants leave no fact");
    }
}

#[test]
fn blanks_beyond_ascii_part_words() {
    for blank in ['\u{a0}', '\u{2003}', '\u{3000}', '\u{feff}', '\u{b}'] {
        for facts in
            read(&"static int größe(void) { return größe(); }".replace(' ', &blank.to_string()))
        {
            assert_eq!(functions(&facts), ["größe"]);
        }
    }
}

#[test]
fn a_chain_that_a_macro_starts_is_read_once() {
    for start in ["DECLARE(\"a\")\n", "DECLARE(\"a\")", "static DECLARE(a)"] {
        for facts in read(&format!("{start}.First(1).Then(Inner(2));")) {
            let calls = facts.sites().iter().filter(|it| it.kind == SiteKind::Call);
            let mut places = Vec::from_iter(calls.map(|it| (it.line, it.byte_column)));
            places.sort_unstable();
            assert!(places.len() >= 3 && places.is_sorted_by(|a, b| a < b), "{start}: {places:?}");
        }
    }
}

#[test]
fn an_inc_file_of_another_language_is_left_out() {
    let (path, text) = ("menu.inc", "<?php\nfunction menu() { draw(); }");
    assert!(lang::language_of(path).unwrap().facts(File::new(path, text)).is_err());
}

/// Two architectures, and twins under each of two macros.
const CONFIGURABLE: [(&str, &str); 4] = [
    ("arch/arm64/cpu.c", "void relax(void) {}"),
    ("arch/riscv/cpu.c", "void relax(void) {}"),
    (
        "twins.h",
        "#if CONFIG_A\nvoid a(void) {}\n#else\nvoid a(void) {}\n#endif\n\
         #if B > 1\nvoid b(void) {}\n#else\nvoid b(void) {}\n#endif",
    ),
    ("main.c", "#include \"twins.h\"\nint main(void) { relax(); a(); b(); }"),
];

fn index(build_files: &[(&str, &str)], options: Options) -> Graph {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in CONFIGURABLE.iter().chain(build_files) {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
    }
    workspace::build(&Options { path: folder.path().into(), ..options }, &|_| {}).unwrap()
}

fn conditions_of_callees(graph: &Graph) -> Vec<String> {
    let callees = graph.all_edges().map(|edge| graph.function(edge.callee).condition().to_owned());
    let mut conditions = Vec::from_iter(callees);
    conditions.sort();
    conditions
}

#[test]
fn a_build_is_reported_and_the_users_options_win() {
    let database = r#"[{"directory": "C:\\src\\out", "file": "..\\main.c", "command": "cl.exe /DB=2 ..\\main.c"}]"#;
    let files =
        [(".config", "CONFIG_ARM64=y\nCONFIG_A=y\n"), ("out/compile_commands.json", database)];
    let graph = index(&files, Options::default());
    assert_eq!(conditions_of_callees(&graph), ["B > 1", "CONFIG_A", "arch/arm64"]);
    assert_eq!(graph.report().build_files.len(), 2);

    let (defined, undefined) = (vec!["B=1".to_owned()], vec!["CONFIG_A".to_owned()]);
    let options =
        Options { target: Some("linux/riscv64".into()), defined, undefined, ..Options::default() };
    assert_eq!(
        conditions_of_callees(&index(&files, options)),
        ["!(B > 1)", "!CONFIG_A", "arch/riscv"]
    );
}

#[test]
fn a_broken_build_file_is_named_with_its_cause() {
    let broken = [
        ("compile_commands.json", "[{\"file\": ", "line 1"),
        ("compile_commands.json", "[{\"file\": \"gone.c\"}]", "none of the tree's files"),
        (".config", "CONFIG_A=y\n<<<<<<< ours\n", "line 2"),
    ];
    for (path, text, cause) in broken {
        let graph = index(&[(path, text)], Options::default());
        let [skipped] = &graph.report().skipped[..] else { panic!("{text}") };
        assert!(skipped.path == path && skipped.cause.contains(cause), "{}", skipped.cause);
    }
}
