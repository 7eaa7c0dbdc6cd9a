//! What the extractors record beyond what an edge shows: arguments, fields and long lists.

use callscope::facts::{DeclKind, Expr, ExprId, FileFacts, SiteKind};
use callscope::lang::{self, File};

fn facts_of(path: &str, text: &str) -> FileFacts {
    lang::language_of(path).unwrap().facts(File::new(path, text)).unwrap()
}

/// Each call as `callee(argument, _)`, by the last name of each part.
fn calls(facts: &FileFacts) -> Vec<String> {
    let name = |id: ExprId| match facts.last_name(id).as_str() {
        "" => "_",
        name => name,
    };
    let sites = facts.sites().iter().filter(|site| site.kind == SiteKind::Call);
    let spelled = sites.map(|site| {
        let Expr::Call { callee, arguments, .. } = facts.expr(site.expr) else { unreachable!() };
        let arguments: Vec<_> = facts.list(arguments).iter().map(|&it| name(it)).collect();
        format!("{}({})", name(callee), arguments.join(", "))
    });
    spelled.collect()
}

/// The variables that a type declares with a known type.
fn fields(facts: &FileFacts) -> Vec<&str> {
    let variables = facts.decls().map(|(_, decl)| decl).filter(|it| it.kind == DeclKind::Variable);
    let fields = variables.filter(|it| facts.decl(it.parent).kind == DeclKind::Type);
    fields.filter(|it| it.ty.is_known()).map(|it| it.name.as_str()).collect()
}

#[test]
fn c_keeps_each_argument_in_its_position() {
    let text = "void f(struct dev *dev, int n) {
        INIT_WORK(&dev->work, on_work);
        request(3, (handler_t)on_irq, \"irq\", dev->ops.stop, n);
        EACH(struct dev, , { n++; }, table[n]);
    }";
    let expected =
        ["INIT_WORK(work, on_work)", "request(_, on_irq, _, stop, n)", "EACH(_, _, _, table)"];
    assert_eq!(calls(&facts_of("a.c", text)), expected);
}

#[test]
fn equal_calls_in_a_c_file_are_one_expression() {
    let facts =
        facts_of("a.c", "void f(int n) { put(n, 1); } void g(int n) { put(n, 2); put(1, n); }");
    let [first, second, third] = facts.sites() else { panic!("{:?}", facts.sites()) };
    assert!(first.expr == second.expr && second.expr != third.expr);
}

#[test]
fn every_language_records_fields_of_every_type() {
    let in_c = "struct S { unsigned count : 4; union { char name[8]; struct S *next; }; };";
    let files = [
        ("a.c", in_c),
        ("a.cc", in_c),
        ("a.c", "union S { enum { ONE } count; size_t name; void (*next)(void); };"),
        ("a.go", "package p\ntype S struct { count int; name string; next *S }"),
        ("a.rs", "struct S { count: u32, name: String, next: Box<S> }"),
        ("A.java", "class S { int count; String name; S next; }"),
        ("a.kt", "class S(val count: Int) {\n  var name = \"\"\n  val next: S? = null\n}"),
        ("a.py", "class S:\n  count: int\n  name = ''\n  def f(self): self.next = S()"),
        ("a.ts", "class S { count: number; name = ''; constructor(public next: S) {} }"),
        ("a.js", "class S { count = 0; name = ''; constructor() { this.next = new S(); } }"),
    ];
    for (path, text) in files {
        let facts = facts_of(path, text);
        let mut fields = fields(&facts);
        fields.sort();
        assert_eq!(fields, ["count", "name", "next"], "{path}: {text}");
    }
}

#[test]
fn long_lists_of_bases_and_type_parameters_stay_in_order() {
    let numbered =
        |letter: &str| Vec::from_iter((0..100).map(|number| format!("{letter}{number}")));
    let (generics, bases) = (numbered("T"), numbered("B"));
    let bounded = generics.join(" extends Bound, ");
    let facts =
        facts_of("A.java", &format!("class A<{bounded}> implements {} {{}}", bases.join(", ")));
    let (_, class) = facts.decls().find(|(_, decl)| decl.kind == DeclKind::Type).unwrap();
    let names =
        |list| Vec::from_iter(facts.list(list).iter().map(|&it| facts.last_name(it).as_str()));
    assert_eq!(names(class.generics), generics);
    assert_eq!(names(class.bases), bases);
}

#[test]
fn a_condition_stops_growing() {
    let facts = facts_of("a.rs", &("#[cfg(feature = \"a\")]\n".repeat(5000) + "fn f() {}"));
    let (_, function) = facts.decls().next_back().unwrap();
    assert!((1..5000).contains(&function.condition.as_str().len()));
}
