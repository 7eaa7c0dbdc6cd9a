//! Graph files and profiles, in and out.
//!
//! [`open`] takes one file and yields its graph. [`read_embedded`] takes a file met among source and
//! yields a [`Unit`] to add beside it. [`profile`] measures a graph and [`export`] writes one. Every
//! error names the file, the line or offset, and what was expected.

pub mod export;
pub mod profile;
pub(crate) mod symbol;
pub mod trace;

mod dot;
mod input;
mod json;
mod mlir;
mod tensorflow;
mod unit;
mod wire;

use std::path::Path;

use anyhow::Result;

use crate::graph::Graph;
use crate::text;
use profile::Profile;

pub use unit::Unit;

/// The graph of one graph file or profile, or `None` if the file is neither.
pub fn open(path: &Path) -> Result<Option<Graph>> {
    let graph = input::naming(path, || match Format::of_file(path)? {
        Some(format) => format.parse(&input::read(path)?, path),
        None => Ok(None),
    })?;
    match graph {
        Some(graph) => Ok(Some(graph)),
        None => Ok(Profile::open(path, None)?.map(|profile| profile.to_graph().0)),
    }
}

/// Whether a file met in a walk may hold a graph.
pub fn is_embedded(relative_path: &str) -> bool {
    matches!(
        Format::of_name(Path::new(relative_path)),
        Some(Format::Mlir | Format::TensorFlowText | Format::TensorFlowBinary)
    )
}

/// Reads a file for which [`is_embedded`] holds, or yields `None` if it holds some other message.
/// As with [`text::read_source`], the error's message is the cause alone, without the path.
pub fn read_embedded(path: &Path) -> Result<Option<Unit>> {
    let Some(format) = Format::of_name(path) else { return Ok(None) };
    // A tree may hold thousands of other messages, some of them huge.
    if !format.may_start_with(&input::head(path)?, path) {
        return Ok(None);
    }
    format.parse_unit(&input::read(path)?, path)
}

/// The formats of graph files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Mlir,
    TensorFlowText,
    TensorFlowBinary,
    Dot,
    Json,
}

impl Format {
    /// The graph in `bytes`, which came from `path`. `None` stands for some other protobuf message.
    pub fn parse(self, bytes: &[u8], path: &Path) -> Result<Option<Graph>> {
        let (folder, name) = input::folder_and_name(path)?;
        match self {
            Format::Json => json::read(&text::decode(bytes), &folder, &name).map(Some),
            _ => Ok(self.parse_unit(bytes, path)?.map(|unit| unit.to_graph(folder, &name))),
        }
    }

    fn parse_unit(self, bytes: &[u8], path: &Path) -> Result<Option<Unit>> {
        let is_saved_model = tensorflow::is_saved_model(path);
        match self {
            Format::Mlir => mlir::parse(bytes).map(Some),
            Format::TensorFlowText => {
                tensorflow::parse_text(&input::lines_of_text(bytes)?, is_saved_model)
            }
            Format::TensorFlowBinary => tensorflow::parse_binary(bytes, is_saved_model),
            Format::Dot => dot::parse(bytes).map(Some),
            Format::Json => Ok(None),
        }
    }

    fn may_start_with(self, head: &[u8], path: &Path) -> bool {
        match self {
            _ if tensorflow::is_saved_model(path) => true,
            Format::TensorFlowText => tensorflow::may_be_text(&text::decode(head)),
            Format::TensorFlowBinary => tensorflow::may_be_binary(head),
            Format::Mlir | Format::Dot | Format::Json => true,
        }
    }

    fn of_name(path: &Path) -> Option<Format> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "mlir" => Some(Format::Mlir),
            "pbtxt" => Some(Format::TensorFlowText),
            "pb" => Some(Format::TensorFlowBinary),
            "dot" | "gv" => Some(Format::Dot),
            "json" => Some(Format::Json),
            _ => None,
        }
    }

    /// By the name, with or without `.gz`, or else by how the file starts.
    fn of_file(path: &Path) -> Result<Option<Format>> {
        let is_packed = path.extension().is_some_and(|extension| extension == "gz");
        let unpacked_name = if is_packed { path.with_extension("") } else { path.to_owned() };
        if let Some(format) = Format::of_name(&unpacked_name) {
            return Ok(Some(format));
        }
        let head = input::head(path)?;
        let text = text::decode(&head);
        Ok(if head.starts_with(mlir::BYTECODE_MAGIC) {
            Some(Format::Mlir)
        } else if dot::is_dot(&text) {
            Some(Format::Dot)
        } else if text
            .trim_start()
            .strip_prefix('{')
            .is_some_and(|it| it.contains("\"functions\"") || it.starts_with("\"version\""))
        {
            Some(Format::Json)
        } else {
            None
        })
    }
}
