//! The symbols that are no functions: types, fields, variables and constants.
//!
//! A large tree has millions, and the graph has no edges for them. So they stay in their fragments,
//! and have ids above those of the functions. [`Function`] reads them as it reads functions.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Node, Part};
use super::{FileId, Fragment, Function, FunctionId, Graph, Standing, Tags, TextId, letters};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolKind {
    Function,
    Type,
    Field,
    /// A global.
    Variable,
    /// Or a member of an enum.
    Constant,
}

impl SymbolKind {
    pub const ALL: [SymbolKind; 5] =
        [Self::Function, Self::Type, Self::Field, Self::Variable, Self::Constant];

    pub fn name(self) -> &'static str {
        ["function", "type", "field", "variable", "constant"][self as usize]
    }
}

/// Equal for the declarations of one symbol, such as its variants for several platforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct SymbolKey(pub u64);

/// A type with one of its direct supertypes, or a field with one that it overrides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Inheritance {
    pub heir: SymbolKey,
    pub base: SymbolKey,
}

pub struct NewSymbol<'a> {
    pub key: SymbolKey,
    pub kind: SymbolKind,
    pub name: &'a str,
    /// Starts with `package`.
    pub qualified: &'a str,
    pub package: &'a str,
    /// Both are 0 for a type outside the tree.
    pub line: u32,
    pub end_line: u32,
    pub tags: Tags,
    /// For the target platform.
    pub standing: Standing,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SymbolRecord {
    pub key: SymbolKey,
    pub letters: u64,
    pub name: TextId,
    pub qualified: TextId,
    pub line: u32,
    pub end_line: u32,
    pub package_length: u32,
    pub tags: u16,
    pub kind: u8,
    pub standing: u8,
}

/// The symbols of one file.
#[derive(Clone)]
pub(super) struct SymbolTable {
    pub fragment: Fragment,
    pub file: FileId,
    /// Stands for all its symbols. `part` is the table's own place, and `index` the first one's id.
    pub node: Node,
}

const FIRST_ID: u32 = 1 << 31;

impl FunctionId {
    /// Whether it is that of a type, field, variable or constant, which no edge leads to or from.
    pub fn is_symbol(self) -> bool {
        self.0 >= FIRST_ID
    }
}

impl SymbolTable {
    pub fn of_parts(parts: &[Part]) -> Vec<SymbolTable> {
        let mut next_id = FIRST_ID;
        let tables = parts.iter().filter(|it| !it.fragment.symbols().is_empty()).zip(0..);
        let table = |(Part { fragment, before, .. }, place): (&Part, u32)| {
            let node = Node::of_symbols(place, next_id);
            next_id += fragment.symbols().len() as u32;
            let has_file = !fragment.files().is_empty();
            let file = if has_file { FileId(before.files) } else { FileId::NONE };
            SymbolTable { fragment: fragment.clone(), file, node }
        };
        tables.map(table).collect()
    }

    /// Those whose records pass `test`.
    fn symbols<'g>(
        &'g self,
        graph: &'g Graph,
        test: impl Fn(&SymbolRecord) -> bool,
    ) -> impl Iterator<Item = Function<'g>> {
        let records = self.fragment.symbols().iter().zip(self.node.index..);
        let ids = records.filter(move |(record, _)| test(record)).map(|(_, id)| FunctionId(id));
        ids.map(move |id| Function { graph, node: &self.node, id })
    }
}

impl Graph {
    pub fn symbols(&self) -> impl ParallelIterator<Item = Function<'_>> {
        self.symbols_where(|_| true)
    }

    /// Those called `name`, whatever its case, in the order of their files.
    pub fn symbols_named(&self, name: &str) -> Vec<Function<'_>> {
        let letters = letters(name);
        let likely = self.symbols_where(move |it| it.letters & letters == letters);
        likely.filter(|it| it.name().eq_ignore_ascii_case(name)).collect()
    }

    /// In the order of their declarations.
    pub fn symbols_in(&self, file: FileId) -> impl Iterator<Item = Function<'_>> {
        let place = self.symbol_tables.partition_point(|it| it.file < file);
        let table = self.symbol_tables.get(place).filter(|it| it.file == file);
        table.into_iter().flat_map(|it| it.symbols(self, |record| record.line > 0))
    }

    /// The declaration of each of `keys` that suits the target best.
    pub fn symbols_with(&self, keys: &FxHashSet<SymbolKey>) -> FxHashMap<SymbolKey, FunctionId> {
        let found: Vec<Function<'_>> = self.symbols_where(|it| keys.contains(&it.key)).collect();
        let found = self.without_variants(found.iter().map(|it| it.id).collect());
        found.into_iter().filter_map(|it| Some((self.function(it).key()?, it))).collect()
    }

    /// Of the declarations of each symbol among `ids`, keeps the one that suits the target best.
    pub fn without_variants(&self, mut ids: Vec<FunctionId>) -> Vec<FunctionId> {
        let mut best: FxHashMap<SymbolKey, (u8, FunctionId)> = FxHashMap::default();
        for &id in &ids {
            if let Some((_, it)) = self.function(id).symbol() {
                let own = (it.standing, id);
                best.entry(it.key).and_modify(|it| *it = own.min(*it)).or_insert(own);
            }
        }
        ids.retain(|&id| self.function(id).key().is_none_or(|key| best[&key].1 == id));
        ids
    }

    pub fn inheritances(&self) -> impl Iterator<Item = Inheritance> {
        self.symbol_tables.iter().flat_map(|it| it.fragment.inheritances()).copied()
    }

    /// The symbol that has `id`, which may be from another graph.
    pub fn symbol(&self, id: FunctionId) -> Option<Function<'_>> {
        let after = self.symbol_tables.partition_point(|it| it.node.index <= id.0);
        let SymbolTable { fragment, node, .. } = &self.symbol_tables[after.checked_sub(1)?];
        let is_inside = ((id.0 - node.index) as usize) < fragment.symbols().len();
        is_inside.then_some(Function { graph: self, node, id })
    }

    fn symbols_where(
        &self,
        test: impl Fn(&SymbolRecord) -> bool + Copy + Send + Sync,
    ) -> impl ParallelIterator<Item = Function<'_>> {
        self.symbol_tables.par_iter().flat_map_iter(move |it| it.symbols(self, test))
    }
}
