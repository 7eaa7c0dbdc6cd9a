//! `grep`, `text:` and `--context`.

use serde_json::Value;

use crate::checkout::{Checkout, names};

const USERS: &str = "package users
const missing = \"no such user\"
func Load(id int) error {
	return fmt.Errorf(\"user %d not found\", id)
}
func Open(id int) error {
	Load(id)
	return fmt.Errorf(\"cannot open account: %w\", Load(id))
}
func Other() { log(\"%s not found\"); log(\"file %s not found\"); get(\"example.com\") }
";

fn checkout() -> Checkout {
    let test = "package users\nfunc TestLoad() { want(\"user 42 not found\") }";
    Checkout::new(&[("users.go", USERS), ("users_test.go", test)])
}

/// Each as `function:line`.
fn found(checkout: &Checkout, pattern: &str) -> Vec<String> {
    let answer: Value =
        serde_json::from_str(&checkout.run(&["grep", pattern, "--format", "json"]).stdout).unwrap();
    let row =
        |it: &Value| format!("{}:{}", it["function"]["name"].as_str().unwrap_or("-"), it["line"]);
    answer["matches"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn each_line_has_the_function_around_it_or_none() {
    let checkout = checkout();
    assert_eq!(found(&checkout, r#"such|\(id\)$"#), ["-:2", "Open:7"]);
    assert_eq!(
        checkout.json("grep such")["matches"][0]["text"],
        "const missing = \"no such user\""
    );
    assert_eq!(checkout.json("grep WANT|such -i --hide tests")["hidden"], 1);
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_lines() {
    let checkout = checkout();
    let clean = checkout.answer(r"grep ^package|id\)$");
    checkout.write("users.go", &format!("\u{feff}{}", USERS.replace('\n', "\r\n")));
    assert_eq!(checkout.answer(r"grep ^package|id\)$"), clean);
}

#[test]
fn a_line_of_a_log_finds_the_formats_that_made_it() {
    let checkout = checkout();
    assert_eq!(found(&checkout, "user 42 not found"), ["Load:4", "TestLoad:2"]);
    assert_eq!(found(&checkout, "api | func || user 7 not found"), ["Load:4"]);
    let wrapped = "12:00 [ERROR] (example.com cannot open account: user 7 not found";
    assert_eq!(found(&checkout, wrapped), ["Open:8", "Load:4"]);
}

#[test]
fn a_bad_regex_is_explained_and_no_match_is_no_answer() {
    let checkout = checkout();
    checkout.assert_fails("grep Load(", 2, "bad regex `Load(`: unclosed group");
    checkout.assert_fails("grep nowhere", 1, "no line matches `nowhere`");
}

#[test]
fn find_takes_text_and_places() {
    let checkout = checkout();
    assert_eq!(
        names(&checkout.json("find text:errorf")["functions"]),
        ["users.Load", "users.Open"]
    );
    assert_eq!(names(&checkout.json("find users.go:7")["functions"]), ["users.Open"]);
    assert!(checkout.run(&["find", "!Load text:errorf"]).stdout.starts_with("users.Open"));
}

#[test]
fn context_prints_every_site_under_its_row() {
    let checkout = checkout();
    let callers = checkout.answer("callers Load --context");
    assert!(callers.contains("\n    7: Load(id)\n    8: return fmt.Errorf("), "{callers}");
    assert!(checkout.answer("path Open Load --context").contains("  7: Load(id)\n"));
    assert!(!checkout.answer("callers Load").contains("7: "));
}
