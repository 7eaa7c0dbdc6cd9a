//! The names that Groovy's and Spock's compilers give to closures, scripts and features.

use std::sync::LazyLock;

use regex::Regex;

use crate::formats::symbol::regex;

/// Says that only the line can place a frame.
const NAMELESS: &str = "<anonymous>";

/// The name of a frame in a Groovy file, as Java would print one for the same source.
pub(super) fn as_in_java(printed: &str) -> String {
    // A feature's title may hold dots, so the class ends with the first part that has a capital.
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^(?<class>(?:[^\s.]+[./])*?\p{Lu}[^\s.]*|\S+)\.(?<method>.+)$"));
    // `Cart$_total_closure1$_closure2.doCall`, or Spock's `CartSpec.adds up_closure1`.
    static CLOSURE: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^(?<method>.*?)_?closure\d+(?:\$_closure\d+)*$"));
    let Some(found) = NAME.captures(printed) else { return printed.to_owned() };
    let (class, method) =
        found["class"].split_once("$_").unwrap_or((&found["class"], &found["method"]));
    let (method, suffix) = match CLOSURE.captures(method).and_then(|it| it.name("method")) {
        Some(outer) => (outer.as_str(), "$closure"),
        None => (method, ""),
    };
    let class = class.trim_end_matches("$Trait$Helper");
    let is_spelled_otherwise =
        method.starts_with("_spock_") || method.contains(|it| ".:<>()[]{}$/`".contains(it));
    match method {
        "<init>" | "$spock_initializeFields" => format!("{class}.<init>"),
        // A script's own code is its `run`.
        _ if is_spelled_otherwise || matches!(method, "" | "run") => format!("{class}.{NAMELESS}"),
        _ => format!("{class}.{method}{suffix}"),
    }
}
