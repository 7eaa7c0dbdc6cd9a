//! Gathers functions and call sites in any order, and lays them out as a [`Graph`].

use std::path::PathBuf;

use super::fragment::{FileRecord, FunctionRecord};
use super::symbols::SymbolTable;
use super::texts::Texts;
use super::{
    CallSite, Definition, FileId, FragmentBuilder, FunctionId, Graph, Location, NameHashes, Report,
    Tags, TextId,
};

#[derive(Default)]
pub struct Builder {
    root: PathBuf,
    pub(super) texts: Texts,
    pub(super) files: Vec<FileRecord>,
    pub(super) functions: Vec<FunctionRecord>,
    pub(super) name_hashes: Vec<NameHashes>,
    pub(super) tags: Vec<u16>,
    pub(super) calls: Vec<Call>,
    pub(super) supertypes: Vec<[TextId; 2]>,
    pub(super) report: Report,
    variants: Vec<Vec<FunctionId>>,
    /// Those of the graph that it has reopened.
    symbol_tables: Vec<SymbolTable>,
}

/// From a caller to a callee.
pub(super) type Call = (FunctionId, FunctionId, CallSite);

/// A function to add. [`super::Function`] says what each field means.
#[derive(Clone, Copy, Default)]
pub struct NewFunction<'a> {
    pub name: &'a str,
    pub qualified: &'a str,
    /// Ignored unless `qualified` starts with it.
    pub package: &'a str,
    pub parameters: &'a str,
    pub alias: &'a str,
    pub condition: &'a str,
    pub details: &'a str,
    pub language: &'a str,
    pub location: Option<Location>,
    pub end_line: u32,
    pub tags: Tags,
    /// More tags by name, be they among [`Tags`] or not.
    pub named_tags: &'a [&'a str],
    pub definition: Option<Definition<'a>>,
}

impl Builder {
    pub fn new(root: PathBuf) -> Builder {
        Builder { root, ..Builder::default() }
    }

    /// Stores a string that is likely to recur, such as a call site's note.
    pub fn text(&mut self, text: &str) -> TextId {
        self.texts.share(text)
    }

    pub fn add_file(&mut self, path: &str, language: &str, line_count: u32) -> FileId {
        let (path, language) = (self.texts.push(path), self.text(language));
        self.files.push(FileRecord { path, language, line_count });
        FileId(self.files.len() as u32 - 1)
    }

    /// Functions get their ids in the order in which they are added.
    pub fn add_function(&mut self, new: NewFunction<'_>) -> FunctionId {
        let id = FunctionId(self.functions.len() as u32);
        let mut tags = new.tags;
        let mut other_tags = Vec::new();
        for &name in new.named_tags {
            match Tags::named(name) {
                Some(tag) => tags |= tag,
                None => other_tags.push(name),
            }
        }
        let qualified = self.texts.push(new.qualified);
        let package = if new.qualified.starts_with(new.package) { new.package } else { "" };
        let record = FunctionRecord {
            name: if new.name == new.qualified { qualified } else { self.texts.push(new.name) },
            qualified,
            package_length: package.len() as u32,
            parameters: self.text(new.parameters),
            alias: self.texts.push(new.alias),
            condition: self.text(new.condition),
            details: self.texts.push(new.details),
            language: self.text(new.language),
            file: new.location.map_or(FileId::NONE, |location| location.file),
            line: new.location.map(|it| it.line).or(new.definition.map(|it| it.line)).unwrap_or(0),
            definition: self.text(new.definition.map_or("", |it| it.path)),
            dependency: self.text(new.definition.map_or("", |it| it.package)),
            end_line: new.end_line,
            other_tags: self.text(&other_tags.join("\n")),
        };
        self.functions.push(record);
        self.name_hashes.push(NameHashes::new(new.name, new.qualified, new.alias));
        self.tags.push(tags.bits());
        id
    }

    /// Makes distinct `functions` the variants of one function, the first of them preferred.
    /// None of them may have other variants.
    pub fn set_variants(&mut self, functions: &[FunctionId]) {
        self.variants.push(functions.to_vec());
    }

    pub fn add_call(&mut self, caller: FunctionId, callee: FunctionId, site: CallSite) {
        self.calls.push((caller, callee, site));
    }

    pub fn add_supertype(&mut self, ty: &str, supertype: &str) {
        let pair = [self.text(ty), self.text(supertype)];
        self.supertypes.push(pair);
    }

    pub fn report(&mut self) -> &mut Report {
        &mut self.report
    }

    pub fn location(&self, function: FunctionId) -> Option<Location> {
        let FunctionRecord { file, line, .. } = self.functions[function.index()];
        (file != FileId::NONE).then_some(Location { file, line })
    }

    pub fn tags(&self, function: FunctionId) -> Tags {
        Tags::from_bits_retain(self.tags[function.index()])
    }

    pub fn finish(mut self) -> Graph {
        let (root, report) = (std::mem::take(&mut self.root), std::mem::take(&mut self.report));
        let variants = std::mem::take(&mut self.variants);
        let symbol_tables = std::mem::take(&mut self.symbol_tables);
        let mut graph = Graph::assemble(root, report, vec![FragmentBuilder::from(self).finish()]);
        variants.iter().for_each(|functions| graph.set_variants(functions));
        graph.symbol_tables = symbol_tables;
        graph
    }
}

/// Reopens a graph so that more can be added. Its files and functions keep their ids.
impl From<&Graph> for Builder {
    fn from(graph: &Graph) -> Builder {
        let mut builder =
            Builder { report: graph.report.clone(), ..Builder::new(graph.root.clone()) };
        builder.symbol_tables.clone_from(&graph.symbol_tables);
        for file in graph.files() {
            builder.add_file(graph.path(file), graph.file_language(file), graph.line_count(file));
        }
        for function in graph.functions() {
            builder.add_function(NewFunction {
                name: function.name(),
                qualified: function.qualified(),
                package: function.package(),
                parameters: function.parameters(),
                alias: function.alias(),
                condition: function.condition(),
                details: function.details(),
                language: function.language(),
                location: function.location(),
                end_line: function.end_line(),
                tags: function.tags(),
                definition: function.definition(),
                named_tags: &Vec::from_iter(function.tag_names()),
            });
            if graph.preferred_variant(function.id) == function.id
                && function.node.next_variant != function.id
            {
                builder.variants.push(graph.variants(function.id).collect());
            }
        }
        for edge in graph.all_edges() {
            for site in edge.sites() {
                let note = builder.text(graph.text(site.note));
                let receiver = builder.text(graph.text(site.receiver));
                builder.add_call(edge.caller, edge.callee, CallSite { note, receiver, ..site });
            }
        }
        for [ty, supertype] in graph.supertypes() {
            builder.add_supertype(graph.text(ty), graph.text(supertype));
        }
        builder
    }
}
