use callscope::facts::{Expr, SiteKind};
use callscope::semantics::{Evaluator, Program, SourceId};

/// The variable that each argument of the file's last call stands for.
fn variables(path: &str, text: &str) -> Vec<String> {
    let (database, source) = (crate::database(&[(path, text)]), SourceId(0));
    let program = Program::new(&database);
    let (facts, mut evaluator) = (program.facts(source), Evaluator::new(&program, source));
    let call = facts.sites().iter().rfind(|site| site.kind == SiteKind::Call).unwrap();
    let Expr::Call { arguments, .. } = facts.expr(call.expr) else { unreachable!() };
    let found = facts.list(arguments).iter().map(|&it| evaluator.variable(source, it));
    found.map(|it| it.map_or("none".to_owned(), |it| program.qualified(it))).collect()
}

#[test]
fn a_lookup_says_which_field_or_global_it_found() {
    for (path, text, field, global) in [
        (
            "a.c",
            "struct s { int n; }; int g; void f(struct s *p) { use(p->n, g, p); }",
            "s::n",
            "g",
        ),
        ("a.cc", "struct S { int n; }; int g; void f(const S &p) { use(p.n, g, p); }", "S::n", "g"),
        (
            "a.go",
            "package a\ntype S struct{ n int }\nvar g int\nfunc f(p *S) { use(p.n, g, p) }",
            "a.S.n",
            "a.g",
        ),
        (
            "lib.rs",
            "struct S { n: u8 }\nstatic G: u8 = 0;\nfn f(p: &S) { take(p.n, G, p); }",
            "tree::S::n",
            "tree::G",
        ),
        (
            "S.java",
            "class S { int n; static int g; void f(S p) { use(p.n, g, p); } }",
            "S.n",
            "S.g",
        ),
        ("a.kt", "class S(val n: Int)\nval g = 0\nfun f(p: S) { take(p.n, g, p) }", "S.n", "g"),
        ("a.py", "class S:\n    n: int\ng = 0\ndef f(p: S): use(p.n, g, p)", "a.S.n", "a.g"),
        (
            "a.ts",
            "class S { n: number }\nlet g: number;\nfunction f(p: S) { use(p.n, g, p); }",
            "a.S.n",
            "a.g",
        ),
    ] {
        assert_eq!(variables(path, text), [field, global, "none"], "{path}");
    }
}
