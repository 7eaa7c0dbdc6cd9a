//! Whatever a C or C++ file holds, reading and linking it ends, and loses no other file.

use std::fs;

use callscope::facts::{DeclKind, FileFacts};
use callscope::lang::{self, File};
use callscope::workspace::{self, Options};

const PIECES: &str = "( ) [ ] { } < > , ; : :: . -> ... ? = * & && ~ ! + # ## \\ \" ' /* */ // \n \n \n \
    0 1 a b T EXPORT TEST_F __init größe int const auto static typedef extern struct class enum \
    union if else for return case new delete this operator template typename using namespace \
    public virtual friend sizeof decltype static_cast __attribute__ requires R\"( make_unique \
    \n#if \n#ifdef \n#elif \n#else \n#endif \n#define \n#include";

const SPECIFICATIONS: [&str; 2] =
    [include_str!("languages/c.md"), include_str!("languages/cpp.md")];

/// The text as C and as C++.
fn read(text: &str) -> impl Iterator<Item = FileFacts> {
    ["file.c", "file.cc"].into_iter().map(move |path| {
        lang::language_of(path).unwrap().facts(File { path, text, is_library: false }).unwrap()
    })
}

fn functions(facts: &FileFacts) -> Vec<&str> {
    let functions = facts.decls().filter(|(_, decl)| decl.kind == DeclKind::Function);
    functions.map(|(_, decl)| decl.name.as_str()).collect()
}

/// Indexes `texts` beside one sound file, whose call must survive them.
fn assert_nothing_else_is_lost(texts: impl Iterator<Item = String>) {
    let folder = tempfile::tempdir().unwrap();
    for (number, text) in texts.enumerate() {
        let extension = ["c", "cc", "h"][number % 3];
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
    for facts in read(&(0..10_000).map(define).collect::<String>()) {
        assert_eq!(functions(&facts).len(), 10_000);
        assert!(facts.decls().len() < 10_010, "a constant leaves no fact");
    }
}
