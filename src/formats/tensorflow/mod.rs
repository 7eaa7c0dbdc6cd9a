//! TensorFlow's GraphDef and SavedModel, as text or binary. Takes a file and yields its functions
//! and calls, or nothing if it holds some other protobuf message.
//!
//! Both encodings are read into one [`tree`] of the few fields that the [`schema`] lists.

mod binary;
mod library;
mod schema;
mod textual;
mod tree;

use std::path::Path;

use anyhow::{Result, bail};

use super::Unit;
use super::wire::{FieldCount, Message};
use tree::Entry;

const LANGUAGE: &str = "graphdef";

/// A file of this name can be nothing else, so a fault in it is always reported.
pub(super) fn is_saved_model(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem == "saved_model")
}

pub(super) fn may_be_text(head: &str) -> bool {
    const FIELDS: [&str; 7] = [
        "node",
        "library",
        "versions",
        "version",
        "debug_info",
        "meta_graphs",
        "saved_model_schema_version",
    ];
    // A licence may fill the whole head.
    textual::first_field_name(head).is_none_or(|name| FIELDS.contains(&name))
}

pub(super) fn may_be_binary(head: &[u8]) -> bool {
    matches!(Message::new(head).next_field(), Ok(Some(field)) if field.number <= 5)
}

pub(super) fn parse_text(text: &str, is_saved_model: bool) -> Result<Option<Unit>> {
    let mut root = Entry::default();
    let outcome = textual::read(text, schema::Kind::TextFile, &mut root);
    conclude(&root, outcome, is_saved_model, Unit::new(LANGUAGE, text))
}

pub(super) fn parse_binary(bytes: &[u8], is_saved_model: bool) -> Result<Option<Unit>> {
    // Field 1 is the schema's version in a SavedModel, and a node in a GraphDef.
    let is_versioned = bytes.first() == Some(&0x08);
    let kind =
        if is_saved_model || is_versioned { schema::Kind::SavedModel } else { schema::Kind::Graph };
    let mut root = Entry::default();
    let outcome = binary::read(Message::new(bytes), kind, &mut root, 0, &mut FieldCount::default());
    conclude(&root, outcome, is_saved_model, Unit::new(LANGUAGE, ""))
}

/// Protobuf has no magic number. What was read before any fault decides whether this is a damaged
/// graph or some other message.
fn conclude(
    root: &Entry<'_>,
    outcome: Result<()>,
    is_saved_model: bool,
    mut unit: Unit,
) -> Result<Option<Unit>> {
    let is_graph = library::graphs(root).any(|(graph, _)| library::is_graph(graph));
    if !is_graph && !is_saved_model {
        return Ok(None);
    }
    outcome?;
    if root.first("meta_graphs").is_none() && !is_graph {
        bail!("offset 0: expected a SavedModel with a graph");
    }
    library::add_graphs(root, &mut unit);
    Ok(Some(unit))
}
