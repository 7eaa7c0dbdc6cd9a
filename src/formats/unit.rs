//! What one graph file says, in a form that is the same for every format and can be cached.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::graph::{
    Builder, CallSite, Confidence, EdgeKind, FunctionId, Graph, Location, NewFunction, Reason,
};
use crate::text::on_one_line;

/// The size that graphs are planned for. A small file can state far more, through an MLIR alias or
/// DOT's `{a b} -> {c d}`.
const MAX_CALLS: usize = 10_000_000;

pub(super) const TOP_LEVEL: &str = "<top level>";

/// The placeholder for calls through a function value.
pub(super) const INDIRECT: &str = "<indirect>";

/// The functions and calls of one file, which is a namespace of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub(super) language: String,
    /// 0 for a binary file.
    pub(super) line_count: u32,
    pub(super) functions: Vec<UnitFunction>,
    pub(super) calls: Vec<UnitCall>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct UnitFunction {
    pub(super) name: String,
    pub(super) qualified: String,
    pub(super) package: String,
    pub(super) parameters: String,
    pub(super) alias: String,
    pub(super) place: Place,
    pub(super) line: u32,
    pub(super) end_line: u32,
    pub(super) tags: Vec<String>,
    pub(super) details: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Place {
    #[default]
    ThisFile,
    OtherFile(String),
    Nowhere,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct UnitCall {
    /// An index of [`Unit::functions`], as is `callee`.
    pub(super) caller: usize,
    pub(super) callee: usize,
    pub(super) line: u32,
    pub(super) byte_column: u16,
    pub(super) kind: EdgeKind,
    pub(super) confidence: Confidence,
    /// What made the call: `tf.If then_branch`.
    pub(super) note: String,
}

impl Unit {
    /// Adds the unit to the graph of a tree. Its names start with `relative_path`.
    pub fn add_to(&self, relative_path: &str, builder: &mut Builder) {
        self.add_in_namespace(relative_path, relative_path, builder);
    }

    pub(super) fn to_graph(&self, folder: PathBuf, file_name: &str) -> Graph {
        let mut builder = Builder::new(folder);
        self.add_in_namespace("", file_name, &mut builder);
        builder.finish()
    }

    fn add_in_namespace(&self, namespace: &str, path: &str, builder: &mut Builder) {
        let language = self.language.as_str();
        let file = builder.add_file(path, language, self.line_count);
        let mut other_files = FxHashMap::default();
        let mut ids: Vec<FunctionId> = Vec::with_capacity(self.functions.len());
        for function in &self.functions {
            let home = match &function.place {
                Place::ThisFile => Some(file),
                Place::OtherFile(path) => Some(
                    *other_files.entry(path).or_insert_with(|| builder.add_file(path, language, 0)),
                ),
                Place::Nowhere => None,
            };
            let tags: Vec<&str> = function.tags.iter().map(String::as_str).collect();
            ids.push(builder.add_function(NewFunction {
                name: &function.name,
                qualified: &joined(namespace, &function.qualified),
                package: &joined(namespace, &function.package),
                parameters: &function.parameters,
                alias: &function.alias,
                details: &function.details,
                language,
                location: home.map(|file| Location { file, line: function.line }),
                end_line: function.end_line,
                named_tags: &tags,
                ..NewFunction::default()
            }));
        }
        for call in &self.calls {
            let site = CallSite {
                location: Location { file, line: call.line },
                byte_column: call.byte_column,
                kind: call.kind,
                confidence: call.confidence,
                reason: if call.note.is_empty() { Reason::Stated } else { Reason::Operation },
                note: builder.text(&call.note),
                receiver: Default::default(),
                timing: Default::default(),
            };
            builder.add_call(ids[call.caller], ids[call.callee], site);
        }
    }

    pub(super) fn new(language: &str, text: &str) -> Unit {
        let line_count = text.lines().count() as u32;
        Unit { language: language.to_owned(), line_count, ..Unit::default() }
    }

    pub(super) fn add_function(&mut self, function: UnitFunction) -> usize {
        self.functions.push(function);
        self.functions.len() - 1
    }
}

impl UnitFunction {
    pub(super) fn named(name: &str, tags: &[&str]) -> UnitFunction {
        UnitFunction {
            name: name.to_owned(),
            qualified: name.to_owned(),
            tags: tags.iter().map(|&tag| tag.to_owned()).collect(),
            ..UnitFunction::default()
        }
    }

    /// Stands for a callee that the file does not define.
    pub(super) fn placeholder(name: &str) -> UnitFunction {
        UnitFunction { place: Place::Nowhere, ..UnitFunction::named(name, &["unresolved"]) }
    }

    pub(super) fn tag(&mut self, tag: &str) {
        if !self.tags.iter().any(|known| known == tag) {
            self.tags.push(tag.to_owned());
        }
    }
}

pub(super) fn ensure_call_limit(call_count: usize, line: u32) -> Result<()> {
    ensure!(call_count <= MAX_CALLS, "line {line}: over the limit of {MAX_CALLS} calls");
    Ok(())
}

/// Two parts of a qualified name, either of which may be empty.
pub(super) fn joined(outer: &str, inner: &str) -> String {
    let separator = if outer.is_empty() || inner.is_empty() { "" } else { "::" };
    [outer, separator, inner].concat()
}

/// `text` on one line, and cut to what fits a pane: an attribute may hold a whole tensor.
pub(super) fn abridged(text: &str) -> String {
    const MAX_BYTES: usize = 200;
    let start = &text[..text.floor_char_boundary(MAX_BYTES)];
    let ellipsis = if start.len() < text.len() { "…" } else { "" };
    on_one_line(start) + ellipsis
}
