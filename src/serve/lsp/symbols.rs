//! The graph's symbols and sites in the protocol's terms, and back.
//!
//! The graph counts lines from 1, and the protocol from 0. Their [`Columns`] may differ too, so each
//! position needs the text of its line.

use std::ops;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, Position, Range, TextDocumentPositionParams};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::columns::Columns;
use super::documents::Documents;
use crate::graph::{CallSite, Function, FunctionId, Location, SymbolKind, Tags};
use crate::query::{Cursor, Input, Snapshot, StableName};
use crate::source::{RecentSources, declared_names, used_name};

/// A row of a call hierarchy or of a type hierarchy, which have the same fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub name: String,
    pub kind: lsp::SymbolKind,
    pub detail: String,
    pub uri: Url,
    pub range: Range,
    pub selection_range: Range,
    data: StableName,
}

/// The parameters of a request for the rows under an [`Item`].
#[derive(Deserialize)]
pub struct ItemParams {
    item: ReturnedItem,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReturnedItem {
    uri: Url,
    selection_range: Range,
    #[serde(default)]
    data: Value,
}

impl ItemParams {
    /// What the item stands for, if the graph still has it.
    pub fn symbol(&self, snapshot: &Snapshot) -> Option<FunctionId> {
        snapshot.find(&StableName::deserialize(&self.item.data).ok()?)
    }

    /// For a client that does not hand the item's data back.
    pub fn place(&self) -> Option<TextDocumentPositionParams> {
        let ReturnedItem { uri, selection_range, data } = &self.item;
        let text_document = lsp::TextDocumentIdentifier { uri: uri.clone() };
        let place = TextDocumentPositionParams { text_document, position: selection_range.start };
        data.is_null().then_some(place)
    }
}

pub struct Translator<'a> {
    snapshot: &'a Snapshot,
    documents: &'a Documents,
    input: &'a Input,
    sources: RecentSources,
}

impl<'a> Translator<'a> {
    pub fn new(snapshot: &'a Snapshot, documents: &'a Documents, input: &'a Input) -> Self {
        Translator { snapshot, documents, input, sources: RecentSources::default() }
    }

    /// `None` unless the graph has the file.
    pub fn cursor(&mut self, place: &TextDocumentPositionParams) -> Option<Cursor> {
        let graph = &self.snapshot.graph;
        let file = self.documents.file(graph, &place.text_document.uri)?;
        let location = Location { file, line: place.position.line.checked_add(1)? };
        let (columns, line) = self.line(graph.absolute_path(file), location.line);
        Some(Cursor::new(location, line, columns.to_byte(line, place.position.character)))
    }

    /// The name at a call or a use of `target`.
    pub fn site(&mut self, site: &CallSite, target: FunctionId) -> Option<lsp::Location> {
        let path = self.snapshot.graph.absolute_path(site.location.file);
        let (uri, number) = (self.uri(&path)?, site.location.line);
        let name = self.snapshot.graph.function(target).name();
        let (columns, line) = self.line(path, number);
        let bytes = used_name(line, site.byte_column.into(), name);
        Some(lsp::Location { uri, range: range(columns, line, number, bytes) })
    }

    /// The name where it is declared. `None` for an external symbol whose source was not found.
    pub fn declaration(&mut self, symbol: FunctionId) -> Option<lsp::Location> {
        let symbol = self.snapshot.graph.function(symbol);
        let (path, number) = self.place_of(symbol)?;
        let (uri, (columns, line)) = (self.uri(&path)?, self.line(path, number));
        let indent = line.len() - line.trim_start().len();
        let bytes = declared_names(line, symbol.name()).next().unwrap_or(indent..indent);
        Some(lsp::Location { uri, range: range(columns, line, number, bytes) })
    }

    /// A symbol that is declared nowhere, such as an unresolved one, stands at `fallback`.
    pub fn item(&mut self, id: FunctionId, fallback: Option<&lsp::Location>) -> Option<Item> {
        let symbol = self.snapshot.graph.function(id);
        let lsp::Location { uri, range: selection_range } =
            self.declaration(id).or_else(|| fallback.cloned())?;
        let mut whole =
            Range::new(Position::new(selection_range.start.line, 0), selection_range.end);
        if let Some(Location { file, .. }) = symbol.location() {
            let (columns, last) =
                self.line(self.snapshot.graph.absolute_path(file), symbol.end_line());
            whole.end = whole.end.max(range(columns, last, symbol.end_line(), 0..last.len()).end);
        }
        Some(Item {
            name: format!("{}{}", symbol.label(), symbol.parameters()),
            kind: kind(symbol),
            detail: symbol.package().to_owned(),
            uri,
            range: whole,
            selection_range,
            data: self.snapshot.name(id),
        })
    }

    fn place_of(&self, symbol: Function<'_>) -> Option<(PathBuf, u32)> {
        let own = symbol.location().map(|it| (self.snapshot.graph.absolute_path(it.file), it.line));
        own.or_else(|| symbol.definition().map(|it| (it.path.into(), it.line)))
    }

    fn uri(&self, path: &Path) -> Option<Url> {
        self.documents.uri(&self.input.plain_file(path.to_owned()).ok()?)
    }

    /// The text of a line, with how the editor counts in it.
    fn line(&mut self, path: PathBuf, number: u32) -> (Columns, &str) {
        let Documents { columns, unsaved, .. } = self.documents;
        (*columns, self.sources.get(path, |path| unsaved.read_source(path)).line(number))
    }
}

fn kind(symbol: Function<'_>) -> lsp::SymbolKind {
    match symbol.kind() {
        SymbolKind::Function if symbol.is(Tags::TOP_LEVEL) => lsp::SymbolKind::File,
        SymbolKind::Function if symbol.is(Tags::CLOSURE) || symbol.short() == symbol.name() => {
            lsp::SymbolKind::Function
        }
        SymbolKind::Function => lsp::SymbolKind::Method,
        SymbolKind::Type => lsp::SymbolKind::Class,
        SymbolKind::Field => lsp::SymbolKind::Field,
        SymbolKind::Variable => lsp::SymbolKind::Variable,
        SymbolKind::Constant => lsp::SymbolKind::Constant,
    }
}

/// Some bytes of `line`, whose `number` is counted from 1.
fn range(columns: Columns, line: &str, number: u32, bytes: ops::Range<usize>) -> Range {
    let position = |byte| Position::new(number.saturating_sub(1), columns.of_byte(line, byte));
    Range::new(position(bytes.start), position(bytes.end))
}
