//! callscope's own JSON, which holds all that a graph does. The rows here are the schema, for
//! writing and reading alike.

mod read;
mod write;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::graph::{Confidence, EdgeKind, Reason, Timing};

pub(super) use read::read;
pub(super) use write::write;

const VERSION: u32 = 1;

/// Borrowed from the graph or the file unless it holds an escape. A bare [`Cow`] inside an
/// `Option` or `Vec` would always be copied.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Text(Cow::Borrowed(text))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "a file")]
struct FileRow<'a> {
    path: Text<'a>,
    #[serde(default)]
    language: Text<'a>,
    #[serde(default)]
    lines: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "a function")]
struct FunctionRow<'a> {
    id: u64,
    name: Option<Text<'a>>,
    qualified: Option<Text<'a>>,
    language: Option<Text<'a>>,
    file: Option<Text<'a>>,
    line: Option<u32>,
    end_line: Option<u32>,
    #[serde(default)]
    tags: Vec<Text<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    package: Text<'a>,
    #[serde(default, skip_serializing_if = "is_default")]
    parameters: Text<'a>,
    #[serde(default, skip_serializing_if = "is_default")]
    alias: Text<'a>,
    #[serde(default, skip_serializing_if = "is_default")]
    condition: Text<'a>,
    #[serde(default, skip_serializing_if = "is_default")]
    details: Text<'a>,
    /// Where the source of an external function was found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    definition: Option<DefinitionRow<'a>>,
    /// On the preferred variant only: the ids of the others.
    #[serde(default, skip_serializing_if = "is_default")]
    variants: Vec<u64>,
    /// Of a closure. It follows from the edges, so it is not read.
    #[serde(default, skip_serializing_if = "is_default")]
    parent: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "a definition")]
struct DefinitionRow<'a> {
    file: Text<'a>,
    line: u32,
    #[serde(default)]
    package: Text<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "a call")]
struct CallRow<'a> {
    caller: u64,
    callee: u64,
    kind: Option<EdgeKind>,
    confidence: Option<Confidence>,
    #[serde(default, skip_serializing_if = "is_default")]
    timing: Timing,
    file: Option<Text<'a>>,
    line: Option<u32>,
    /// In bytes, counted from 1.
    #[serde(default, skip_serializing_if = "is_default")]
    column: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    reason: Reason,
    #[serde(default, skip_serializing_if = "is_default")]
    note: Text<'a>,
    #[serde(default, skip_serializing_if = "is_default")]
    receiver: Text<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "a type and its supertype")]
struct SupertypeRow<'a> {
    r#type: Text<'a>,
    supertype: Text<'a>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
