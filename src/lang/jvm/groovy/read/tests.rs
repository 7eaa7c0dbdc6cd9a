use fastrand::Rng;

use super::{MAX_DEPTH, parse};
use crate::lang::File;
use crate::lang::jvm::groovy::LANGUAGE;

/// Each is one statement.
const VALID: &[&str] = &[
    "@Grab('a:b:1') import static a.B.*",
    "sealed interface Shape<T extends A & B> permits Circle {}",
    "record Point(int x, int y = 0) { Point { assert x > 0 } }",
    "@interface Tag { String[] value() default ['a'] }",
    "enum Size { @Old SMALL(1) { int rank() { 0 } }, LARGE,\n; int rank() { 1 } }",
    "class A { static { b() }\n <T> T c(T... all) throws E {}\n int d, e = 1\n def 'f g'() {} }",
    "Map<String, List<? extends int[]>> all = [a: [], (b): [:], *: c, 1: 2]",
    "def (int a, b) = [*c, 1..<3]",
    "(a, b) = [b, a]",
    "a { b < c\n c > b\n d [:] }",
    "for (int i = 0, j = 1; i < j; i++, j--) continue",
    "for (final String a : b) { break outer }",
    "do { a >>>= 1 } while (a >> 1 >= 2)",
    "try (def a = b(); C c = d()) {} catch (E | F e) {} catch (any) {} finally {}",
    "def a = switch (b) { case 1, 2 -> c\n case D -> { yield e }\n default -> throw f }",
    "switch (a) { case ~/b/: case { it > 1 }: c(); break\n default: d() }",
    "if (a) b(); else if (c !instanceof D) e()\nelse f !in g",
    "a?.b*.c?[0].@d.&e ?: F::new",
    "a ? [b] : c\n  ? d\n  : -e ** 2",
    "def a = (int b, c) -> { b } as D",
    "a { String b, c = 1 -> } { -> }",
    "a.\"b$c\"(d).'e'.(f).<G>h()",
    "new int[1][] + new String[] { 'a' } + new A<>() { void b() {} } + byte[].class",
    "take 1.5e-3d, of: 0xFFL from b.c[0] by d",
    "assert a ==~ /b\\/${c}$/ : '''d\n'e'''",
    "a = \"${ -> b } ${ if (c) { \"}\" } } \\$ é$d.e.\"",
];

#[test]
fn each_form_is_one_statement() {
    for text in VALID {
        let parsed = parse(text);
        assert!(!parsed.has_errors && parsed.statements.len() == 1, "{text}");
    }
}

#[test]
fn an_error_costs_one_statement() {
    for broken in ["a b c # d", "a(b c d,, { e })", "a = 'b", "a(", ")", "def 1", "\"${a} b"] {
        let text = format!("before()\n{broken}\nafter()");
        let parsed = parse(&text);
        assert!(parsed.has_errors && parsed.statements.len() == 2, "{broken}");
    }
}

#[test]
fn nesting_past_the_limit_is_reported() {
    let nestings = [
        ("(", ")"),
        ("a { ", "}"),
        ("[", "]"),
        ("!", ""),
        ("if (a) ", ""),
        ("a = ", ""),
        ("\"${", "}\""),
        ("class A { ", "}"),
        ("new A() { def b = ", "}"),
        ("a -> ", ""),
    ];
    for (opener, closer) in nestings {
        let text = format!("{}a{}", opener.repeat(20 * MAX_DEPTH), closer.repeat(20 * MAX_DEPTH));
        let facts = stacker::grow(8 << 20, || LANGUAGE.facts(File::new("a.groovy", &text)));
        assert!(facts.unwrap().problem.is_some(), "{opener}");
    }
}

#[test]
fn long_runs_do_not_nest() {
    for (start, repeated) in
        [("a", ".b()"), ("a", " + b"), ("a", " as B + c"), ("if (a) {}", " else if (a) {}")]
    {
        let text = format!("{start}{}", repeated.repeat(20 * MAX_DEPTH));
        let facts = LANGUAGE.facts(File::new("a.groovy", &text)).unwrap();
        assert!(!facts.has_syntax_errors && facts.problem.is_none(), "{repeated}");
    }
}

#[test]
fn shuffled_pieces_give_sites_inside_the_file() {
    let pieces = Vec::from_iter(
        VALID.iter().flat_map(|it| it.split_inclusive(|it: char| !it.is_alphanumeric())),
    );
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let mut text = String::new();
        for _ in 0..random.usize(1..8) {
            text.extend(
                pieces.iter().skip(random.usize(..pieces.len())).take(random.usize(..20)).copied(),
            );
        }
        let facts = LANGUAGE.facts(File::new("build.gradle", &text)).unwrap();
        assert!(facts.sites().iter().all(|it| it.line <= facts.line_count + 1), "{text}");
    }
}
