//! The answer to each request. One about a place or a symbol that the graph lacks is empty.

use anyhow::Result;
use gen_lsp_types::{
    BaseSymbolInformation, Location, LogMessageNotification, LogMessageParams, MessageType, Range,
    ReferenceParams, SymbolInformation, TextDocumentPositionParams, WorkspaceSymbolParams,
};
use serde::Serialize;

use super::documents::Documents;
use super::symbols::{Item, ItemParams, Translator};
use super::transport::notify;
use crate::cancel::CancelToken;
use crate::graph::{Confidence, Direction, EdgeKind, FunctionId, Tags, Timing};
use crate::query::{self, Analysis, BlindSpot, Child, Link, Node, Towards, Tree, blind_spots};
use crate::search::Query;
use crate::serve::index::Index;

/// Editors ask again at each key, so the best are enough.
const MAX_WORKSPACE_SYMBOLS: usize = 100;

/// What a request is answered from.
pub struct Question<'a> {
    pub analysis: Analysis,
    pub index: &'a Index,
    pub documents: &'a Documents,
    pub cancel: &'a CancelToken,
}

/// A row of either direction. Its ranges are always in the caller.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HierarchyCall {
    #[serde(flatten)]
    end: FarEnd,
    from_ranges: Vec<Range>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum FarEnd {
    From(Item),
    To(Item),
}

impl Question<'_> {
    pub fn prepare_call_hierarchy(
        self,
        place: TextDocumentPositionParams,
    ) -> Result<Option<[Item; 1]>> {
        let mut translator = self.translator();
        let here = Location::new(
            place.text_document.uri.clone(),
            Range::new(place.position, place.position),
        );
        let item = self.function_at(&place).and_then(|it| translator.item(it, Some(&here)));
        Ok(item.map(|it| [it]))
    }

    pub fn incoming_calls(self, params: ItemParams) -> Result<Vec<HierarchyCall>> {
        let Some(function) = self.function_of(&params) else { return Ok(Vec::new()) };
        self.log(function, &blind_spots::of_callers(&self.analysis, function, self.cancel)?);
        self.calls(function, Direction::Callers)
    }

    pub fn outgoing_calls(mut self, params: ItemParams) -> Result<Vec<HierarchyCall>> {
        let Some(mut function) = self.function_of(&params) else { return Ok(Vec::new()) };
        (self.analysis, function) =
            self.index.open_dependencies(self.analysis, function, 1, self.cancel)?;
        self.calls(function, Direction::Callees)
    }

    pub fn prepare_type_hierarchy(
        self,
        place: TextDocumentPositionParams,
    ) -> Result<Option<[Item; 1]>> {
        Ok(self.type_at(&place)?.and_then(|it| self.translator().item(it, None)).map(|it| [it]))
    }

    pub fn supertypes(self, params: ItemParams) -> Result<Vec<Item>> {
        self.relatives(&params, Towards::Bases)
    }

    pub fn subtypes(self, params: ItemParams) -> Result<Vec<Item>> {
        self.relatives(&params, Towards::Heirs)
    }

    pub fn definition(self, place: TextDocumentPositionParams) -> Result<Vec<Location>> {
        let symbol = self.symbol_at(&place)?;
        Ok(self.declarations(symbol.into_iter().flat_map(|it| self.analysis.graph().variants(it))))
    }

    pub fn implementations(self, place: TextDocumentPositionParams) -> Result<Vec<Location>> {
        let symbol = self.symbol_at(&place)?.into_iter();
        Ok(self.declarations(symbol.flat_map(|it| query::implementations(&self.analysis, it))))
    }

    pub fn references(self, params: ReferenceParams) -> Result<Vec<Location>> {
        let (graph, place) = (self.analysis.graph(), &params.text_document_position_params);
        let Some(symbol) = self.symbol_at(place)? else { return Ok(Vec::new()) };
        let symbol = query::field_of(graph, symbol).unwrap_or(symbol);
        let mut uses = query::uses(&self.analysis, symbol, None, self.cancel)?;
        self.log(symbol, &uses.blind_spots);
        uses.shown.sort_by_key(|it| (it.site.location, it.site.byte_column));

        let mut translator = self.translator();
        let declarations = self.declarations(graph.variants(symbol));
        let mut found =
            if params.context.include_declaration { declarations.clone() } else { Vec::new() };
        for used in &uses.shown {
            self.cancel.check()?;
            found.extend(
                translator.site(&used.site, symbol).filter(|it| !declarations.contains(it)),
            );
        }
        found.dedup();
        Ok(found)
    }

    pub fn workspace_symbols(
        self,
        params: WorkspaceSymbolParams,
    ) -> Result<Vec<SymbolInformation>> {
        // One that is half typed, such as `re:(`, is no error.
        let Ok(query) = Query::parse(&params.query) else { return Ok(Vec::new()) };
        let matches =
            query::find_with_symbols(&self.analysis, &query, MAX_WORKSPACE_SYMBOLS, self.cancel)?;
        let mut translator = self.translator();
        let items = matches.best.iter().filter_map(|&it| translator.item(it, None));
        let information = |Item { name, kind, detail, uri, selection_range, .. }| {
            let base = BaseSymbolInformation::new(name, kind, None, Some(detail));
            SymbolInformation::new(None, Location::new(uri, selection_range), base)
        };
        Ok(items.map(information).collect())
    }

    fn calls(&self, function: FunctionId, direction: Direction) -> Result<Vec<HierarchyCall>> {
        let tree = Tree::new(&self.analysis, direction);
        let (mut translator, mut calls) = (self.translator(), Vec::new());
        let own = translator.declaration(function);
        for row in tree.children(Node::Function(function)).rows {
            self.cancel.check()?;
            let (Node::Function(far_end), Link::Edge { .. }) = (row.node, row.link) else {
                continue;
            };
            let written = row.sites.iter().filter(|it| !it.reason.follows_from_declarations());
            let callee = if direction == Direction::Callees { far_end } else { function };
            let sites = Vec::from_iter(written.filter_map(|it| translator.site(it, callee)));
            let Some(mut item) = translator.item(far_end, sites.first().or(own.as_ref())) else {
                continue;
            };
            mark(&mut item, &row, self.analysis.function(far_end).is(Tags::EXTERNAL));
            let (caller, end) = match direction {
                Direction::Callers => (
                    Some(Location::new(item.uri.clone(), item.selection_range)),
                    FarEnd::From(item),
                ),
                Direction::Callees => (own.clone(), FarEnd::To(item)),
            };
            calls.push(HierarchyCall { end, from_ranges: ranges_in(caller, sites) });
        }
        Ok(calls)
    }

    fn relatives(&self, params: &ItemParams, towards: Towards) -> Result<Vec<Item>> {
        let ty = match params.place() {
            Some(place) => self.type_at(&place)?,
            None => params.symbol(&self.analysis.snapshot),
        };
        let all = ty.into_iter().flat_map(|it| query::hierarchy(&self.analysis, it, towards));
        let mut translator = self.translator();
        // A base from a dependency has no place of its own, so it stands at its heir.
        let own = ty.and_then(|it| translator.declaration(it));
        Ok(all
            .filter(|it| it.depth == 1)
            .filter_map(|it| translator.item(it.symbol, own.as_ref()))
            .collect())
    }

    fn symbol_at(&self, place: &TextDocumentPositionParams) -> Result<Option<FunctionId>> {
        let Some(cursor) = self.translator().cursor(place) else { return Ok(None) };
        Ok(query::follow(&self.analysis.snapshot, &cursor, self.cancel)?)
    }

    fn type_at(&self, place: &TextDocumentPositionParams) -> Result<Option<FunctionId>> {
        let Some(cursor) = self.translator().cursor(place) else { return Ok(None) };
        Ok(query::type_at(&self.analysis.snapshot, &cursor, self.cancel)?)
    }

    fn function_at(&self, place: &TextDocumentPositionParams) -> Option<FunctionId> {
        query::function_at(&self.analysis.snapshot, &self.translator().cursor(place)?)
    }

    fn function_of(&self, params: &ItemParams) -> Option<FunctionId> {
        params.symbol(&self.analysis.snapshot).or_else(|| self.function_at(&params.place()?))
    }

    fn declarations(&self, symbols: impl Iterator<Item = FunctionId>) -> Vec<Location> {
        let mut translator = self.translator();
        symbols.filter_map(|it| translator.declaration(it)).collect()
    }

    /// The protocol's answers have no place for blind spots, so they go to the editor's log.
    fn log(&self, symbol: FunctionId, spots: &[BlindSpot]) {
        for spot in spots {
            let message =
                format!("Blind spot of {}: {spot}", self.analysis.function(symbol).label());
            notify::<LogMessageNotification>(LogMessageParams { kind: MessageType::Info, message });
        }
    }

    fn translator(&self) -> Translator<'_> {
        Translator::new(&self.analysis.snapshot, self.documents, &self.index.input)
    }
}

/// Adds whatever sets a row apart from an exact call. It goes in the name, since many editors show
/// nothing else.
fn mark(item: &mut Item, row: &Child, is_external: bool) {
    let Link::Edge { kind, confidence } = row.link else { return };
    let marks = [
        is_external.then_some("external"),
        (kind != EdgeKind::Call).then(|| kind.name()),
        Timing::label(&row.sites),
        (confidence != Confidence::Exact).then(|| confidence.name()),
    ];
    let marks = Vec::from_iter(marks.into_iter().flatten());
    if !marks.is_empty() {
        item.name += &format!(" [{}]", marks.join(", "));
    }
}

/// The ranges of those `sites` that are in the caller's file. A dispatch is written elsewhere or
/// nowhere, and editors drop a row that has no range, so it gets that of the caller's name.
fn ranges_in(caller: Option<Location>, sites: Vec<Location>) -> Vec<Range> {
    let Some(caller) = caller else { return Vec::new() };
    let ranges =
        Vec::from_iter(sites.into_iter().filter(|it| it.uri == caller.uri).map(|it| it.range));
    if ranges.is_empty() { vec![caller.range] } else { ranges }
}
