//! Names with more declarations than are weighed one by one. Each call must still find its own.

use callscope::graph::{Confidence, Direction, EdgeKind, Graph};

use crate::Sandbox;

/// Past the limit on how many functions a call weighs.
const COUNT: usize = 1100;

fn repeat(template: &str) -> String {
    (0..COUNT).map(|it| template.replace('$', &it.to_string()) + "\n").collect()
}

/// The text of the line of each function that `caller` calls, if the call is bound.
fn callees(graph: &Graph, caller: &str) -> Vec<(String, Confidence)> {
    let caller = graph.functions().find(|it| it.qualified().ends_with(caller)).unwrap();
    let calls = graph.edges(caller.id, Direction::Callees).filter(|it| it.kind() == EdgeKind::Call);
    let line = |edge: callscope::graph::Edge<'_>| {
        let place = graph.function(edge.callee).location()?;
        let text = std::fs::read_to_string(graph.absolute_path(place.file)).unwrap();
        Some((text.lines().nth(place.line as usize - 1)?.trim().to_owned(), edge.confidence()))
    };
    calls.filter_map(line).collect()
}

#[test]
fn each_of_very_many_overloads_or_variants_is_found() {
    for (path, text, callee) in [
        (
            "a.cc",
            repeat("struct C$ {};\nvoid put(const C$& c) {}\nvoid use$() { C$ c; put(c); }"),
            "void put(const C1077& c) {}",
        ),
        (
            "b.cc",
            repeat(
                "struct C$ {};\nvoid put(C$ *c);\nvoid use$(C$ *c) { put(c); }\nvoid put(C$ *c) {}",
            ),
            "void put(C1077 *c) {}",
        ),
        (
            "c.cc",
            format!(
                "template <class T> struct Traits;\n{}",
                repeat(
                    "struct C$ {};\ntemplate <> struct Traits<C$> { static void f() {} };\nvoid use$() { Traits<C$>::f(); }"
                )
            ),
            "template <> struct Traits<C1077> { static void f() {} };",
        ),
        (
            "a.c",
            repeat("#ifdef BOARD$\nvoid setup(void) {} // $\nvoid use$(void) { setup(); }\n#endif"),
            "void setup(void) {} // 1077",
        ),
        (
            "A.java",
            format!(
                "interface V {{\n{}}}\n{}",
                repeat("void visit(C$ c);"),
                repeat("class C$ { void use$(V v) { v.visit(this); } }")
            ),
            "void visit(C1077 c);",
        ),
        (
            "a.kt",
            repeat("class C$\nfun C$.toDto() = 1\nfun use$(c: C$) { c.toDto() }"),
            "fun C1077.toDto() = 1",
        ),
        (
            "lib.rs",
            format!(
                "struct E;\n{}",
                repeat(
                    "struct C$;\nimpl From<C$> for E { fn from(c: C$) -> E { E } }\nfn use$(c: C$) -> E { E::from(c) }"
                )
            ),
            "impl From<C1077> for E { fn from(c: C1077) -> E { E } }",
        ),
        (
            "main.rs",
            repeat(
                "struct A$;\ntrait T$ { fn m$(&self) {} }\nimpl<X> T$ for X {}\nfn use$(a: A$) { a.m$(); }",
            ),
            "trait T1077 { fn m1077(&self) {} }",
        ),
        (
            "a.ts",
            format!(
                "class A {{\n{}on(event: string) {{}}\n}}\n{}",
                repeat("on(event: \"e$\"): void;"),
                repeat("function use$(a: A) { a.on(\"e$\"); }")
            ),
            "on(event: string) {}",
        ),
        (
            "a.py",
            format!(
                "class B:\n def run(self): ...\nclass A:\n{}",
                repeat(" def set$(self): self.x = B()\n def use$(self): self.x.run()")
            ),
            "def run(self): ...",
        ),
    ] {
        let sandbox = Sandbox::with(&[(path, &text)]);
        assert_eq!(
            callees(&sandbox.graph(), "use1077"),
            [(callee.to_owned(), Confidence::Exact)],
            "{path}"
        );
    }
}

#[test]
fn a_call_that_could_mean_any_of_them_is_left_unresolved() {
    let text = repeat("struct C$ {};\nvoid put(const C$& c) {}") + "void use() { put(unknown); }";
    let graph = Sandbox::with(&[("a.cc", &text)]).graph();
    let caller = graph.functions().find(|it| it.name() == "use").unwrap();
    let found =
        Vec::from_iter(graph.edges(caller.id, Direction::Callees).map(|it| it.confidence()));
    assert_eq!(found, [Confidence::Unresolved]);
}

#[test]
fn each_of_many_programs_finds_its_own_function() {
    let sandbox = Sandbox::with(&[]);
    for number in 0..150 {
        let write = |name: &str, text: &str| {
            sandbox
                .write(&format!("example{number}/{name}"), text.replace('$', &number.to_string()));
        };
        write(
            "src/main.c",
            "#include \"config.h\"\nvoid setup(void);\nvoid use$(void) { setup(); init(); }",
        );
        write("setup.c", "void setup(void) {} // $");
        write("inc/config.h", "static void init(void) {} // $");
    }
    let lines = callees(&sandbox.graph(), "use77");
    let expected = ["void setup(void) {} // 77", "static void init(void) {} // 77"];
    assert_eq!(lines, expected.map(|line| (line.to_owned(), Confidence::Exact)));
}

#[test]
fn a_name_is_found_among_many_globs() {
    for (index, glob, module, text) in [
        (
            "p/__init__.py",
            "from .m$ import *",
            "p/m$.py",
            "from p import *\ndef f$(): ...\ndef use$(): f7()",
        ),
        (
            "index.ts",
            "export * from './m$';",
            "m$.ts",
            "import { f7 as g } from './index';\nexport function f$() {}\nfunction use$() { g(); }",
        ),
        (
            "lib.rs",
            "mod m$;\npub use m$::*;",
            "m$.rs",
            "use crate::*;\npub fn f$() {}\nfn use$() { f7(); }",
        ),
    ] {
        let numbered = |template: &str, number: usize| template.replace('$', &number.to_string());
        let sandbox = Sandbox::with(&[(
            index,
            &String::from_iter((0..50).map(|it| numbered(glob, it) + "\n")),
        )]);
        (0..50).for_each(|it| sandbox.write(&numbered(module, it), numbered(text, it)));
        let found = callees(&sandbox.graph(), "use42");
        assert!(
            matches!(&found[..], [(line, Confidence::Exact)] if line.contains("f7()")),
            "{index}: {found:?}"
        );
    }
}
