//! FUNCTION as stack traces, profilers and debuggers print it.

use crate::checkout::Checkout;

/// Each row is a query and the line of the function that it names, or 0 for none.
#[track_caller]
fn check(files: &[(&str, &str)], rows: &[(&str, u64)]) {
    let checkout = Checkout::new(files);
    for &(query, line) in rows {
        let outcome = checkout.run(&["callees", "--format", "json", "--", query]);
        let answer: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
        assert_eq!(answer["function"]["line"].as_u64().unwrap_or(0), line, "{query}: {outcome:?}");
    }
}

#[test]
fn go() {
    let command = "package main\nfunc main() {}\nfunc start() {}\n";
    let pool = "package pool\n\n\nfunc start() {}\ntype Set[T any] struct{}\n\
                func (s *Set[T]) Each() {\n}\nfunc func1() {}\n";
    check(
        &[("go.mod", "module x.org/m"), ("cmd/app/app.go", command), ("pool/pool.go", pool)],
        &[
            ("main.main()", 2),
            ("main.start.gowrap1", 3),
            ("main.Set.Each", 0),
            ("x.org/m/pool.(*Set[go.shape.struct { a/b.c []int }]).Each.func1.2", 6),
            ("pool.(*Set[...]).Each-range1(0xc000, {0x1, 0x2})", 6),
            ("pool.Set.Each-fm", 6),
            ("(*x.org/m/pool.Set).Each$1", 6),
            ("x.org/m/pool.start.(*Set[...]).Each.func3", 6),
            ("created by x.org/m/pool.start in goroutine 1", 4),
            ("x.org/m/pool.func1+0x1d", 8),
            ("\t/ci/build/pool/pool.go:7 +0x1d", 6),
            (r"C:\ci\pool\pool.go:4", 4),
            ("/ci/build/other/pool.go:7", 0),
        ],
    );
}

#[test]
fn java_and_kotlin() {
    let java = "package p.q;\nclass Tree {\nstatic class Leaf {\nLeaf() {}\nvoid add(int n) {}\n\
                void add(java.util.List<String> all) {}\n}\nvoid run() {\n\
                new Runnable() { public void run() {} };\n}\n}\n";
    let kotlin =
        "package p.q\nfun tidy() {}\nclass Box {\ncompanion object {\nfun make() {}\n}\n}\n";
    check(
        &[("Tree.java", java), ("Util.kt", kotlin)],
        &[
            ("p.q.Tree$Leaf.<init>", 4),
            ("Tree$Leaf.lambda$new$0", 4),
            ("lambda$tidy$0", 2),
            ("p/q/Tree$Leaf.add(I)V", 5),
            ("Tree$Leaf.add(java.util.List)", 6),
            ("at app//p.q.Tree$Leaf.add(Tree.java:6)", 6),
            ("at p.q.Tree.run(Tree.java:5)", 8),
            ("at p.q.Tree.gone(Tree.java:5)", 0),
            ("p.q.Tree$1.run", 9),
            ("p.q.UtilKt.tidy$default", 2),
            ("p/q/UtilKt$tidy$1.invokeSuspend", 2),
            ("p.q.Box$Companion.make", 5),
        ],
    );
}

#[test]
fn cpp() {
    let text = "namespace geo {\ntemplate <class T> T half(T x) { return x; }\n\
                namespace { void hidden() {} }\ntemplate <class T> struct Vec {\n\
                void at(const char *key) const {}\nvoid at(const std::string &key) {}\n\
                int operator()(int) { return 0; }\nbool operator<(Vec) { return 0; }\n};\n}\n";
    check(
        &[("geo.cc", text)],
        &[
            ("geo::half<std::pair<int, int> >", 2),
            ("unsigned long geo::half<unsigned long>(unsigned long)", 2),
            ("_ZN3geo4halfIdEET_S1_", 2),
            ("geo::(anonymous namespace)::hidden() [clone .isra.0]", 3),
            ("geo::hidden()::{lambda(int)#1}::operator()(int) const", 3),
            ("libgeo.so`geo::hidden()::$_0::operator()() const", 3),
            ("geo::Vec<int>::at(char const*) const", 5),
            (
                "geo::Vec<int>::at(std::__cxx11::basic_string<char, std::allocator<char> > const&)",
                6,
            ),
            ("geo::Vec<int>::at(char const*) const::{lambda(int)#2}::operator()(int)", 5),
            ("geo::Vec<int>::operator()(int)", 7),
            ("geo::Vec<int>::operator<(geo::Vec<int>)", 8),
            ("not hidden", 0),
        ],
    );
}

#[test]
fn rust() {
    let text = "pub struct Id<T>(T);\nimpl<T> std::fmt::Debug for Id<T> { fn fmt(&self) {} }\n\
                impl<T> std::fmt::Display for Id<T> { fn fmt(&self) {} }\n\
                trait Show { fn show(&self) {} }\nimpl Show for String { fn show(&self) {} }\n\
                impl<T> Id<T> { fn new() {} }\n";
    check(
        &[("Cargo.toml", "[package]\nname = \"kit\""), ("src/lib.rs", text)],
        &[
            ("<kit::Id<T> as core::fmt::Debug>::fmt", 2),
            ("kit::<impl core::fmt::Display for kit::Id<T>>::fmt::{{closure}}", 3),
            ("<kit::Id<fn() -> u8> as kit::Show>::show", 4),
            ("<alloc::string::String as kit::Show>::show", 5),
            ("<kit::Id<u8>>::new::{closure#0}", 6),
            ("kit::Id::<u8>::new::h0123456789abcdef", 6),
            ("kit::{impl#3}::new", 6),
        ],
    );
}

#[test]
fn python_and_javascript() {
    check(
        &[
            ("jobs.py", "def outer():\n  def inner(): ...\n  return lambda: 1\n"),
            ("cart.js", "class Cart {\nconstructor() {}\n$add() {}\n}\n"),
        ],
        &[
            ("outer.<locals>.inner", 2),
            ("outer.<locals>.<lambda>", 1),
            ("<lambda> (/srv/jobs.py:3)", 3),
            ("at new Cart (/srv/cart.js:2:5)", 2),
            ("at async Cart.$add (file:///srv/cart.js:3:5)", 3),
            ("at /srv/cart.js:3:5", 3),
        ],
    );
}

#[test]
fn a_frame_from_outside_does_not_take_the_name_of_a_function() {
    let checkout = Checkout::new(&[
        ("app.py", "def main(): ..."),
        ("cpu.txt", "go (b.py:1);main (site.py:9) 1"),
    ]);
    assert_eq!(checkout.json("callees main --profile cpu.txt")["function"]["file"], "app.py");
}
