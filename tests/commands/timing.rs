//! How the commands show that a call is deferred or concurrent.

use serde_json::Value;

use crate::checkout::Checkout;

const SOURCE: &str = "package p
func open()  {}
func shut()  {}
func serve() {}
func flush() {}
func run() {
	open()
	defer shut()
	go serve()
	flush()
	defer flush()
}
";

fn checkout() -> Checkout {
    Checkout::new(&[("p.go", SOURCE)])
}

/// Each line of `text`, without what is not in brackets.
fn marks(text: &str) -> Vec<&str> {
    let lines = text.lines().map(|it| it.split_once('[').and_then(|it| it.1.split_once(']')));
    lines.map(|it| it.map_or("", |it| it.0)).collect()
}

fn timings(sites: &Value) -> Vec<&str> {
    sites.as_array().unwrap().iter().map(|it| it["timing"].as_str().unwrap_or("")).collect()
}

#[test]
fn a_row_says_when_its_calls_run() {
    let checkout = checkout();
    let tree = checkout.answer("callees run");
    assert_eq!(marks(&tree), ["", "", "deferred", "concurrent", "partly deferred"]);
    let by_site = checkout.answer("callers flush --format vimgrep");
    assert_eq!(marks(&by_site), ["", "", "deferred"]);
    assert_eq!(marks(&checkout.answer("path run serve")), ["", "", "concurrent"]);
}

#[test]
fn every_site_in_json_has_a_timing() {
    let checkout = checkout();
    assert_eq!(timings(&checkout.json("callers flush")["rows"][0]["sites"]), ["now", "deferred"]);
    assert_eq!(timings(&checkout.json("path run serve")["paths"][0]["steps"]), ["concurrent"]);
}

#[test]
fn an_export_keeps_the_timings_and_opens_without_them() {
    let checkout = checkout();
    let export = checkout.answer("export");
    let calls = &checkout.json("export")["calls"];
    assert_eq!(timings(calls), ["", "deferred", "concurrent", "", "deferred"]);
    checkout.write("graph.json", &export);
    assert_eq!(checkout.answer("export graph.json"), export);

    let earlier = export.replace(r#""timing":"deferred","#, "");
    checkout.write("graph.json", &earlier.replace(r#""timing":"concurrent","#, ""));
    assert_eq!(marks(&checkout.answer("callees run graph.json")), [""; 5]);
}
