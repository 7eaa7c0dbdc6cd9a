//! What the graph knows of one function.

use bytemuck::{Pod, Zeroable};

use super::fragment::FunctionRecord;
use super::model::{Node, Part};
use super::symbols::{SymbolRecord, SymbolTable};
use super::{
    Direction, FileId, Graph, Location, NameHashes, Reason, SymbolKey, SymbolKind, TextId,
};
use crate::text::path;

/// A function's place in one graph. Ids are dense, and mean nothing in another graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct FunctionId(pub(super) u32);

impl FunctionId {
    pub(super) const NONE: FunctionId = FunctionId(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A borrowed view of one function, or of [another symbol](FunctionId::is_symbol).
#[derive(Clone, Copy)]
pub struct Function<'g> {
    pub(super) graph: &'g Graph,
    pub(super) node: &'g Node,
    pub id: FunctionId,
}

/// Where the source of an external function was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Definition<'a> {
    /// Absolute, with `/`. An entry of an archive is `/lib/src.zip!/java/util/List.java`.
    pub path: &'a str,
    pub line: u32,
    /// The name that the dependency is installed by.
    pub package: &'a str,
}

impl<'g> Function<'g> {
    pub fn kind(self) -> SymbolKind {
        self.symbol().map_or(SymbolKind::Function, |it| SymbolKind::ALL[usize::from(it.1.kind)])
    }

    /// A function has none.
    pub fn key(self) -> Option<SymbolKey> {
        self.symbol().map(|it| it.1.key)
    }

    /// The bare name: `Serve`.
    pub fn name(self) -> &'g str {
        self.text(self.record().name)
    }

    /// The whole name: `net/http.Server.Serve`.
    pub fn qualified(self) -> &'g str {
        self.text(self.record().qualified)
    }

    /// The name within its package, `Server.Serve`, which is a tail of the whole name.
    pub fn short(self) -> &'g str {
        let qualified = self.qualified();
        let start = self.package().len();
        match &qualified[start..] {
            "" => qualified,
            _ if start == 0 => qualified,
            tail => tail.trim_start_matches(['.', ':', '/']),
        }
    }

    /// The package, module or namespace, `net/http`, which starts the whole name. May be empty.
    pub fn package(self) -> &'g str {
        &self.qualified()[..self.record().package_length as usize]
    }

    /// The parameter types that tell overloads apart, `(int, String)`. Empty unless overloaded.
    pub fn parameters(self) -> &'g str {
        if self.node.shows_parameters { self.written_parameters() } else { "" }
    }

    pub(super) fn written_parameters(self) -> &'g str {
        self.text(self.record().parameters)
    }

    /// Other names that a person might search for, such as `GET /items, POST /items`. May be empty.
    pub fn alias(self) -> &'g str {
        match self.node.has_joined_alias {
            true => &self.graph.joined_aliases[&self.id],
            false => self.text(self.record().alias),
        }
    }

    /// What a closure is known by, such as its route or its title as a test. Others have names.
    pub fn title(self) -> Option<&'g str> {
        Some(self.alias()).filter(|alias| self.is(Tags::CLOSURE) && !alias.is_empty())
    }

    /// What to call it in a sentence: its title, or else its name within its package. Top-level code
    /// goes by its file's name.
    pub fn label(self) -> &'g str {
        let file_name =
            self.is(Tags::TOP_LEVEL).then(|| self.path().map(path::file_name)).flatten();
        file_name.or(self.title()).unwrap_or(self.short())
    }

    /// The names that [`Function::alias`] lists.
    pub fn aliases(self) -> impl Iterator<Item = &'g str> {
        // A title may have commas of its own.
        let whole = self.title().filter(|title| title.contains(", "));
        self.alias().split_terminator(", ").chain(whole)
    }

    /// Its qualified name and, if it is external, the names that the tree imports it by.
    pub fn whole_names(self) -> impl Iterator<Item = &'g str> {
        let imported = self.is(Tags::EXTERNAL).then(|| self.aliases());
        std::iter::once(self.qualified()).chain(imported.into_iter().flatten())
    }

    /// When this variant is compiled: `linux && amd64`. Empty if always.
    pub fn condition(self) -> &'g str {
        self.text(self.record().condition)
    }

    /// Lines of text that come with the function, for graphs that have no source to show.
    pub fn details(self) -> &'g str {
        self.text(self.record().details)
    }

    /// The language in lower case: `go`.
    pub fn language(self) -> &'g str {
        self.text(self.record().language)
    }

    /// Where the name is written. External functions and placeholders are nowhere.
    pub fn location(self) -> Option<Location> {
        let record = self.record();
        let file = match self.symbol() {
            Some((table, _)) => Some(table.file).filter(|_| record.line > 0),
            None => self.part().file(record.file),
        };
        file.map(|file| Location { file, line: record.line })
    }

    pub fn file(self) -> Option<FileId> {
        self.location().map(|it| it.file)
    }

    /// That of its file, from the root.
    pub fn path(self) -> Option<&'g str> {
        self.file().map(|it| self.graph.path(it))
    }

    pub fn definition(self) -> Option<Definition<'g>> {
        let record = self.record();
        (!record.definition.is_empty()).then(|| Definition {
            path: self.text(record.definition),
            line: record.line,
            package: self.text(record.dependency),
        })
    }

    /// Whether it is in the graph only because a dependency was opened. The tree does not call it,
    /// name it or implement it.
    pub fn is_internal_to_dependency(self) -> bool {
        // A shared function belongs to the first fragment that has it, and opened files come last.
        !self.id.is_symbol()
            && !self.graph.is_in_tree(FileId(self.part().before.files))
            && !self.part().fragment.files().is_empty()
    }

    /// For a closure, the function around it.
    pub fn parent(self) -> Option<FunctionId> {
        self.is(Tags::CLOSURE).then_some(())?;
        let mut edges = self.graph.edges(self.id, Direction::Callers);
        edges.find(|edge| edge.sites().any(|it| it.reason == Reason::Encloses)).map(|it| it.caller)
    }

    /// The [letters](super::letters) of its qualified name and its alias.
    pub fn letters(self) -> u64 {
        self.symbol().map_or_else(|| self.name_hashes().letters, |it| it.1.letters)
    }

    /// Only a function has them.
    pub fn name_hashes(self) -> NameHashes {
        let mut hashes = self.part().fragment.name_hashes()[self.node.index as usize];
        if self.node.has_joined_alias {
            hashes.letters |= super::letters(self.alias());
        }
        hashes
    }

    pub fn end_line(self) -> u32 {
        self.record().end_line
    }

    /// Its first line and its last.
    pub fn lines(self) -> (u32, u32) {
        let first = self.location().map_or(0, |at| at.line);
        (first, self.end_line().max(first))
    }

    pub fn spans(self, line: u32) -> bool {
        let (first, last) = self.lines();
        first > 0 && (first..=last).contains(&line)
    }

    pub fn tags(self) -> Tags {
        self.symbol().map_or(self.node.tags, |it| Tags::from_bits_retain(it.1.tags))
    }

    /// Whether it has any of `tags`.
    pub fn is(self, tags: Tags) -> bool {
        self.tags().intersects(tags)
    }

    /// The names of its [`Tags`], then its language's own (`nosplit`, `stateful`).
    pub fn tag_names(self) -> impl Iterator<Item = &'g str> {
        let known = self.tags().names().map(|name| -> &'g str { name });
        known.chain(self.text(self.record().other_tags).lines())
    }

    fn part(self) -> &'g Part {
        &self.graph.parts[self.node.part as usize]
    }

    pub(super) fn symbol(self) -> Option<(&'g SymbolTable, &'g SymbolRecord)> {
        self.id.is_symbol().then(|| {
            let table = &self.graph.symbol_tables[self.node.part as usize];
            (table, &table.fragment.symbols()[(self.id.0 - self.node.index) as usize])
        })
    }

    #[inline(always)]
    fn record(self) -> FunctionRecord {
        let Some((table, symbol)) = self.symbol() else {
            return self.part().fragment.functions()[self.node.index as usize];
        };
        let &SymbolRecord { name, qualified, package_length, line, end_line, .. } = symbol;
        let language = table.fragment.files().first().map(|it| it.language).unwrap_or_default();
        FunctionRecord {
            name,
            qualified,
            package_length,
            language,
            line,
            end_line,
            ..Zeroable::zeroed()
        }
    }

    fn text(self, text: TextId) -> &'g str {
        self.symbol().map_or_else(|| &self.part().fragment, |it| &it.0.fragment).text_of(text)
    }
}

bitflags::bitflags! {
    /// The tags that the graph itself acts on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Tags: u16 {
        /// Defined outside the tree.
        const EXTERNAL = 1;
        /// A placeholder for calls that could not be bound.
        const UNRESOLVED = 1 << 1;
        /// Has no body of its own: dispatch edges lead on from it.
        const ABSTRACT = 1 << 2;
        /// Visible outside the tree.
        const EXPORTED = 1 << 3;
        /// Started from outside: `main`, a route handler, or with `TEST`, a test case.
        const ENTRY = 1 << 4;
        /// Test code, be it a test case or a helper.
        const TEST = 1 << 5;
        const GENERATED = 1 << 6;
        const VENDORED = 1 << 7;
        const MACRO = 1 << 8;
        /// Stands for a file's code outside any function.
        const TOP_LEVEL = 1 << 9;
        /// May be called by code that the graph cannot see: a framework, a runtime, an outside
        /// interface.
        const HOOK = 1 << 10;
        /// An anonymous function that is stored or returned, so that other code can run it later.
        const CLOSURE = 1 << 11;
        /// Handles HTTP requests. Its alias holds their method and path.
        const ROUTE = 1 << 12;
        /// Makes a request of which too little is known to tell its route.
        const UNKNOWN_REQUEST = 1 << 13;
        /// Its route serves a URL whatever its capitals.
        const IGNORES_CASE = 1 << 14;
    }
}

impl Tags {
    const NAMES: [(Tags, &'static str); 15] = [
        (Tags::EXTERNAL, "external"),
        (Tags::UNRESOLVED, "unresolved"),
        (Tags::ABSTRACT, "abstract"),
        (Tags::EXPORTED, "exported"),
        (Tags::ENTRY, "entry"),
        (Tags::TEST, "test"),
        (Tags::GENERATED, "generated"),
        (Tags::VENDORED, "vendored"),
        (Tags::MACRO, "macro"),
        (Tags::TOP_LEVEL, "top-level"),
        (Tags::HOOK, "hook"),
        (Tags::CLOSURE, "closure"),
        (Tags::ROUTE, "route"),
        (Tags::UNKNOWN_REQUEST, "unknown-request"),
        (Tags::IGNORES_CASE, "ignores-case"),
    ];

    pub fn named(name: &str) -> Option<Tags> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(tag, _)| *tag)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMES.into_iter().filter(move |(tag, _)| self.contains(*tag)).map(|(_, name)| name)
    }
}
