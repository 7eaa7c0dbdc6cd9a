//! The rules of the architecture, checked on the source.

use std::fs;
use std::path::Path;

use regex::Regex;

/// From the top. A module may use only those that come after it.
const LAYERS: [&str; 18] = [
    "cli",
    "tui",
    "serve",
    "report",
    "config",
    "query",
    "workspace",
    "source",
    "link",
    "lang",
    "semantics",
    "formats",
    "search",
    "facts",
    "graph",
    "platform",
    "text",
    "cancel",
];

#[test]
fn no_module_uses_one_above_it() {
    let depth = |module: &str| LAYERS.iter().position(|&layer| layer == module);
    let mut faults = Vec::new();
    for (path, text) in sources("src") {
        let module = path.split(['/', '.']).nth(1).unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let own_depth = depth(module).unwrap_or_else(|| panic!("give `{module}` a layer"));
        let above = modules_used(&path, &text).into_iter();
        let above = above.filter(|used| depth(used).is_some_and(|depth| depth < own_depth));
        faults.extend(above.map(|used| format!("{path} uses `{used}`")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_view_names_the_app() {
    for folder in ["src/tui/views", "src/tui/widgets", "src/tui/context"] {
        assert_no_line_matches(folder, r"\bApp\b|\bapp::");
    }
}

#[test]
fn semantics_names_no_language() {
    let names = r"\b(Python|Java|Kotlin|Rust|Go|JavaScript|TypeScript|JVM)\b|\bC(\+\+|'s)";
    assert_no_line_matches("src/semantics", names);
}

#[test]
fn every_way_to_name_a_module_is_seen() {
    let text = "use crate::{a::{x, y}, b};\nuse super::super::c;\nuse super::own;\n\
                fn f() { crate::d::g() } // [`crate::link`]";
    assert_eq!(modules_used("src/graph/model.rs", text), ["a", "b", "c", "d"]);
    assert_eq!(modules_used("src/graph/mod.rs", "use super::a;"), ["a"]);
}

/// The top-level modules that the code of the file at `path` names, by `crate::` or by `super::`.
fn modules_used(path: &str, text: &str) -> Vec<String> {
    let code = Regex::new("//.*").unwrap().replace_all(text, "");
    let steps_to_root = path.matches('/').count() - usize::from(path.ends_with("/mod.rs"));
    let root = Regex::new(&format!(r"(?:\bcrate::|[^:](?:super::){{{steps_to_root}}})")).unwrap();
    root.find_iter(&code).flat_map(|found| first_segments(&code[found.end()..])).collect()
}

/// `a` for `a::b`, and `a` and `c` for `{a::{b}, c}`.
fn first_segments(use_tree: &str) -> Vec<String> {
    let word = |text: &str| -> String {
        text.trim_start().chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect()
    };
    if !use_tree.starts_with('{') {
        return vec![word(use_tree)];
    }
    let (mut segments, mut depth) = (Vec::new(), 0);
    for (offset, character) in use_tree.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (0, _) => break,
            (1, '{' | ',') => segments.push(word(&use_tree[offset + 1..])),
            _ => {}
        }
    }
    segments
}

#[track_caller]
fn assert_no_line_matches(folder: &str, pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    let mut faults = Vec::new();
    for (path, text) in sources(folder) {
        let lines = text.lines().zip(1..).filter(|(line, _)| pattern.is_match(line));
        faults.extend(lines.map(|(line, number)| format!("{path}:{number}: {}", line.trim())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The path from the package's root and the text of each Rust file under `folder`.
fn sources(folder: &str) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
        let entry = entry.unwrap();
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            files.extend(sources(&path));
        } else if path.ends_with(".rs") {
            files.push((path, fs::read_to_string(entry.path()).unwrap()));
        }
    }
    files
}
