//! `uses`, `types`, `kind:` and what `impact` makes of data.

use serde_json::Value;

use crate::checkout::Checkout;

const INLINE: &str = "package inl

const budget = 80
const large = budget * 2

var names = []string{
	\"a\",
	\"b\",
	\"c\",
}

type Sizer interface{ Size() int }

type Func struct {
	Cost int
	Note string
}

func (f *Func) Size() int { return f.Cost }
func set(f *Func)         { f.Cost = budget }
func lend(f *Func)        { take(&f.Cost) }
func isLarge(n int) bool  { return n > large }
func first() string       { return names[0] }
func Run()                { set(&Func{}) }
";

fn checkout() -> Checkout {
    let test = "package inl\nfunc TestLarge() { isLarge(1) }";
    Checkout::committed(&[("inl.go", INLINE), ("inl_test.go", test)])
}

fn names(symbols: &Value) -> Vec<&str> {
    symbols.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

/// Each as `role function:line`.
fn uses(answer: &Value) -> Vec<String> {
    let row = |it: &Value| {
        format!("{} {}:{}", it["role"], it["function"]["name"], it["line"]).replace('"', "")
    };
    answer["uses"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn writes_come_first_and_can_be_had_alone() {
    let checkout = checkout();
    assert_eq!(
        uses(&checkout.json("uses Func.Cost")),
        ["write set:20", "read Size:19", "read lend:21"]
    );
    let writes = checkout.json("uses inl.go:15 --writes");
    assert_eq!(uses(&writes), ["write set:20"]);
    assert_eq!(
        writes["blind_spots"][0],
        "1 other use takes its address or writes a part of it: inl.go:21."
    );
    assert!(
        checkout.answer("uses inl.go:Cost --writes --context").contains("20: func set(f *Func)")
    );
}

#[test]
fn outside_any_function_the_user_is_the_declaration_or_the_top_level() {
    assert_eq!(uses(&checkout().json("uses budget")), ["read large:4", "read set:20"]);
    let script = Checkout::new(&[("a.py", "n = 1\n"), ("b.py", "import a\na.n = 2\n")]);
    assert_eq!(uses(&script.json("uses n")), ["write <top level>:2"]);
}

#[test]
fn the_uses_of_a_function_are_its_calls() {
    assert_eq!(uses(&checkout().json("uses set")), ["call Run:24"]);
}

#[test]
fn a_use_on_an_unknown_receiver_is_only_a_blind_spot() {
    let source = "class A:\n    n = 1\nclass B:\n    n = 2\ndef f(x):\n    return x.n\n";
    let checkout = Checkout::new(&[("a.py", source)]);
    let answer = checkout.json("uses A.n");
    assert!(uses(&answer).is_empty());
    assert_eq!(
        answer["blind_spots"][0],
        "1 use on a receiver of unknown type may mean it: n in a.py:6."
    );
    checkout.assert_fails("uses n", 2, "it matches 2 symbols");
    checkout.assert_fails("uses m", 1, "no symbol matches `m`");
}

#[test]
fn types_lists_all_levels_and_the_members() {
    let source = "interface A {}\nclass B implements A { int n; void f() {} }\nclass C extends B implements Runnable {}";
    let checkout = Checkout::new(&[("A.java", source)]);
    assert_eq!(names(&checkout.json("types A")["subtypes"]), ["B", "C"]);
    assert_eq!(names(&checkout.json("types C")["supertypes"]), ["B", "A", "Runnable"]);
    assert_eq!(names(&checkout.json("types Runnable")["subtypes"]), ["C"]);
    let members = &checkout.json("types B")["members"];
    assert_eq!([&members[0]["kind"], &members[1]["kind"]], ["field", "function"]);
    checkout.assert_fails("types n", 1, "no type matches `n`");
}

#[test]
fn other_commands_hold_functions_only_unless_a_kind_is_asked_for() {
    let checkout = checkout();
    checkout.assert_fails("find budget", 1, "no function matches");
    checkout.assert_fails("callers Func.Cost", 1, "it is a field, so ask `uses` about it");
    assert_eq!(names(&checkout.json("find kind:const")["functions"]), ["budget", "large"]);
    assert_eq!(checkout.json("find kind:var")["functions"][0]["kind"], "variable");
    checkout.assert_fails("find kind:thing", 2, "the kinds are function, type, field");
}

#[test]
fn an_edited_constant_changes_those_who_use_it_or_a_value_made_from_it() {
    let checkout = checkout();
    checkout.replace("inl.go", "= 80", "= 160");
    let impact = checkout.json("impact --since HEAD");
    assert_eq!(names(&impact["changed_symbols"]), ["budget", "large"]);
    assert_eq!(names(&impact["changed"]), ["set", "isLarge"]);
    assert_eq!(names(&impact["tests"]), ["TestLarge"]);
    assert_eq!(impact["blind_spots"], Value::Array(Vec::new()));
    assert!(checkout.answer("impact --since HEAD").contains("inl.set [uses budget]"));
}

#[test]
fn an_edit_counts_for_the_innermost_declaration() {
    for (old, new, changed) in [
        ("Cost int", "Cost int64", &["Size", "set", "lend"][..]),
        ("\t\"b\",\n", "", &["first"]),
        ("Func struct {", "Func[T any] struct {", &["set", "lend", "Run"]),
        ("\tNote", "\t// Why.\n\tNote", &[]),
    ] {
        let checkout = checkout();
        checkout.replace("inl.go", old, new);
        assert_eq!(names(&checkout.json("impact --since HEAD")["changed"]), changed, "{new}");
    }
}

#[test]
fn an_edited_field_that_nothing_is_seen_to_use_is_a_blind_spot() {
    let checkout = checkout();
    checkout.replace("inl.go", "Note string", "Note string `json:\"note\"`");
    let spots = &checkout.json("impact --since HEAD")["blind_spots"];
    assert_eq!(spots[0], "1 file has changes outside any function: inl.go:16.");
}

#[test]
fn the_cache_changes_no_use() {
    let checkout = checkout();
    let clean = checkout.answer("uses Func.Cost");
    checkout.write("other.go", "package inl\n");
    assert_eq!(checkout.answer("uses Func.Cost"), clean);
    assert_eq!(checkout.answer("uses Func.Cost --no-cache"), clean);
}
