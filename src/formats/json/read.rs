//! Takes JSON, ours or another program's, and yields its graph. All but ids and names may be left
//! out.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::{CallRow, FileRow, FunctionRow, SupertypeRow, Text, VERSION};
use crate::formats::symbol;
use crate::graph::{
    Builder, CallSite, Confidence, Definition, EdgeKind, FileId, FunctionId, Graph, Location,
    NewFunction, Report,
};

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "an object with `functions` and `calls`")]
struct Document<'a> {
    version: Option<u32>,
    #[serde(default)]
    root: Text<'a>,
    #[serde(default)]
    report: Report,
    #[serde(default)]
    files: Vec<FileRow<'a>>,
    functions: Vec<FunctionRow<'a>>,
    #[serde(default)]
    calls: Vec<CallRow<'a>>,
    #[serde(default)]
    supertypes: Vec<SupertypeRow<'a>>,
}

/// `folder` and `file_name` say where the JSON itself lies.
pub(in crate::formats) fn read(text: &str, folder: &Path, file_name: &str) -> Result<Graph> {
    let document: Document = serde_json::from_str(text).context("not a callscope graph")?;
    let version = document.version.unwrap_or(VERSION);
    ensure!(version == VERSION, "expected version {VERSION} of the format, found {version}");
    let root = match &*document.root.0 {
        "" => folder.to_owned(),
        root => folder.join(root),
    };
    let mut reader = Reader { builder: Builder::new(root), ..Reader::default() };
    *reader.builder.report() = document.report;
    for row in &document.files {
        reader.file(&row.path.0, &row.language.0, row.lines);
    }
    for (position, row) in document.functions.iter().enumerate() {
        reader.add_function(row).with_context(|| format!("functions[{position}]"))?;
    }
    for (position, row) in document.functions.iter().enumerate() {
        reader.add_variants(row).with_context(|| format!("functions[{position}]"))?;
    }
    for (position, row) in document.calls.iter().enumerate() {
        reader.add_call(row, file_name).with_context(|| format!("calls[{position}]"))?;
    }
    for row in &document.supertypes {
        reader.builder.add_supertype(&row.r#type.0, &row.supertype.0);
    }
    Ok(reader.builder.finish())
}

#[derive(Default)]
struct Reader<'a> {
    builder: Builder,
    files: FxHashMap<&'a str, FileId>,
    functions: FxHashMap<u64, FunctionId>,
    variants: FxHashSet<FunctionId>,
}

impl<'a> Reader<'a> {
    fn file(&mut self, path: &'a str, language: &str, line_count: u32) -> FileId {
        *self.files.entry(path).or_insert_with(|| self.builder.add_file(path, language, line_count))
    }

    fn function(&self, id: u64) -> Result<FunctionId> {
        self.functions.get(&id).copied().with_context(|| format!("no function has the id {id}"))
    }

    fn add_function(&mut self, row: &'a FunctionRow<'_>) -> Result<()> {
        let Some(Text(qualified)) = row.qualified.as_ref().or(row.name.as_ref()) else {
            bail!("expected `name` or `qualified`");
        };
        let language = row.language.as_ref().map_or("", |language| &language.0);
        let line = row.line.unwrap_or(0);
        let file = row.file.as_ref().map(|path| self.file(&path.0, language, 0));
        let tags: Vec<&str> = row.tags.iter().flat_map(|tag| tag.0.split_whitespace()).collect();
        let definition = row.definition.as_ref().filter(|_| file.is_none());
        let function = self.builder.add_function(NewFunction {
            name: row.name.as_ref().map_or_else(|| symbol::split(qualified).1, |name| &name.0),
            qualified,
            package: &row.package.0,
            parameters: &row.parameters.0,
            alias: &row.alias.0,
            condition: &row.condition.0,
            details: &row.details.0,
            language,
            location: file.map(|file| Location { file, line }),
            end_line: row.end_line.unwrap_or(line),
            named_tags: &tags,
            definition: definition.map(|it| Definition {
                path: &it.file.0,
                line: it.line,
                package: &it.package.0,
            }),
            ..NewFunction::default()
        });
        ensure!(self.functions.insert(row.id, function).is_none(), "id {} is used twice", row.id);
        Ok(())
    }

    fn add_variants(&mut self, row: &FunctionRow<'_>) -> Result<()> {
        if row.variants.is_empty() {
            return Ok(());
        }
        let mut group = Vec::new();
        for &id in std::iter::once(&row.id).chain(&row.variants) {
            let function = self.function(id)?;
            ensure!(self.variants.insert(function), "id {id} is listed as a variant twice");
            group.push(function);
        }
        self.builder.set_variants(&group);
        Ok(())
    }

    fn add_call(&mut self, row: &'a CallRow<'_>, own_name: &'a str) -> Result<()> {
        let (caller, callee) = (self.function(row.caller)?, self.function(row.callee)?);
        let file = match &row.file {
            Some(path) => self.file(&path.0, "", 0),
            None => match self.builder.location(caller) {
                Some(location) => location.file,
                None => self.file(own_name, "", 0),
            },
        };
        let site = CallSite {
            location: Location { file, line: row.line.unwrap_or(0) },
            byte_column: row.column.saturating_sub(1).try_into().unwrap_or(0),
            kind: row.kind.unwrap_or(EdgeKind::Call),
            confidence: row.confidence.unwrap_or(Confidence::Exact),
            timing: row.timing,
            reason: row.reason,
            note: self.builder.text(&row.note.0),
            receiver: self.builder.text(&row.receiver.0),
        };
        self.builder.add_call(caller, callee, site);
        Ok(())
    }
}
