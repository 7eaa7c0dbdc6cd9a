//! An export that the first release wrote opens whole.

use callscope::formats::Format::Json;
use callscope::formats::export::{Format, Part};
use callscope::graph::Tags;
use serde_json::Value;

use crate::export::written;
use crate::parse;

const EXPORT: &str = include_str!("../released/export.json");
/// Only a graph file gives `details`, and a call with no reason.
const EXPORT_OF_DOT: &str = include_str!("../released/export-of-dot.json");

/// `new` may have more fields than `old`, but no more rows.
#[track_caller]
fn assert_keeps(new: &Value, old: &Value, place: &str) {
    match (new, old) {
        (Value::Object(_), Value::Object(old)) => {
            for (field, old) in old {
                let place = format!("{place}.{field}");
                assert_keeps(new.get(field).unwrap_or_else(|| panic!("no {place}")), old, &place);
            }
        }
        (Value::Array(new), Value::Array(old)) => {
            assert_eq!(new.len(), old.len(), "{place}");
            for (index, (new, old)) in new.iter().zip(old).enumerate() {
                assert_keeps(new, old, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}

#[test]
fn every_row_and_field_survives_a_new_export() {
    for export in [EXPORT, EXPORT_OF_DOT] {
        let again = written(&Part::whole(&parse(Json, export)), Format::Json);
        let [new, old] = [&again, export].map(|text| serde_json::from_str(text).unwrap());
        assert_keeps(&new, &old, "export");
    }
}

/// A tag that lost its meaning would still be copied, as free text.
#[test]
fn every_tag_keeps_its_meaning() {
    let graph = parse(Json, EXPORT);
    let export: Value = serde_json::from_str(EXPORT).unwrap();
    for (name, tag) in [
        ("external", Tags::EXTERNAL),
        ("unresolved", Tags::UNRESOLVED),
        ("abstract", Tags::ABSTRACT),
        ("exported", Tags::EXPORTED),
        ("entry", Tags::ENTRY),
        ("test", Tags::TEST),
        ("generated", Tags::GENERATED),
        ("vendored", Tags::VENDORED),
        ("macro", Tags::MACRO),
        ("top-level", Tags::TOP_LEVEL),
        ("hook", Tags::HOOK),
    ] {
        let rows = export["functions"].as_array().unwrap().iter();
        let tagged = rows.filter(|row| row["tags"].as_array().unwrap().contains(&name.into()));
        let expected = Vec::from_iter(tagged.map(|row| row["qualified"].as_str().unwrap()));
        let found = graph.functions().filter(|it| it.is(tag)).map(|it| it.qualified());
        assert!(!expected.is_empty(), "{name}");
        assert_eq!(Vec::from_iter(found), expected, "{name}");
    }
}
