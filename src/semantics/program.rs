//! Every file's facts, with the tables that find a declaration by name. Shared by all threads.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Input, Layout, ModuleId, Modules, Rules, Settings};
use crate::facts::{Decl, DeclId, DeclKind, Expr, FileFacts, Flags, Name};
use crate::graph::FileId;

/// One file's facts in one language.
#[derive(Clone, Copy)]
pub struct Source<'p> {
    /// Absolute, with `/`. A library source has a made-up name instead.
    pub path: &'p str,
    pub facts: &'p FileFacts,
    pub language: &'p str,
    /// Which rules it follows.
    pub family: usize,
    /// `None` for a library source, which describes well-known types outside the tree.
    pub file: Option<FileId>,
    /// What its path says of it, such as [`Flags::VENDORED`].
    pub flags: Flags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub(super) u32);

impl SourceId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn symbol(self, decl: DeclId) -> Symbol {
        Symbol { source: self, decl }
    }
}

/// A declaration anywhere in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    pub source: SourceId,
    pub decl: DeclId,
}

/// A type without its arguments: what extensions are filed under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Declared(Symbol),
    External(Name),
    Module(ModuleId),
    Pointer,
    Array,
    Tuple,
    /// A type parameter, which stands for any type within its bounds.
    Any,
}

pub(super) type Symbols = SmallVec<[Symbol; 2]>;

pub struct Program<'p> {
    pub root: &'p str,
    pub settings: &'p Settings,
    pub modules: Modules,
    /// Manifests that could not be used, and why.
    pub(super) problems: Vec<(String, String)>,
    sources: Vec<Source<'p>>,
    rules: Vec<Box<dyn Rules>>,
    conditions: Vec<Name>,
    scopes: Vec<ScopeTable>,
    /// Globs are under the empty name.
    module_members: FxHashMap<(ModuleId, Name), Symbols>,
    library_modules: FxHashSet<ModuleId>,
    extension_heads: FxHashMap<Symbol, Head>,
    extension_members: FxHashMap<(Head, Name), Symbols>,
    extensions: FxHashMap<Head, Vec<Symbol>>,
}

impl<'p> Program<'p> {
    pub(super) fn new(input: Input<'p>) -> Program<'p> {
        let Input { root, sources, families, manifests, settings } = input;
        let mut modules = Modules::default();
        let mut problems = Vec::new();
        let mut conditions: Vec<Name> =
            sources.iter().map(|source| source.facts.decl(DeclId::FILE).condition).collect();
        let rules = families.iter().enumerate().map(|(family, make_rules)| {
            make_rules(&mut Layout {
                root,
                settings,
                modules: &mut modules,
                manifests,
                sources: &sources,
                family,
                conditions: &mut conditions,
                problems: &mut problems,
            })
        });
        let mut program = Program {
            root,
            settings,
            rules: rules.collect(),
            modules,
            problems,
            conditions,
            scopes: sources.par_iter().map(|source| ScopeTable::new(source.facts)).collect(),
            sources,
            module_members: FxHashMap::default(),
            library_modules: FxHashSet::default(),
            extension_heads: FxHashMap::default(),
            extension_members: FxHashMap::default(),
            extensions: FxHashMap::default(),
        };
        program.fill_modules();
        let opened = program.modules.all_opened().filter(|(scope, _)| program.is_library(*scope));
        program.library_modules = opened.map(|(_, module)| module).collect();
        program.attach_extensions();
        program.rules.iter().for_each(|rules| rules.prepare(&program));
        program
    }

    fn fill_modules(&mut self) {
        for source in self.source_ids() {
            let file = source.symbol(DeclId::FILE);
            let file_module = self.modules.opened_by(file).unwrap_or_else(|| {
                let module = self.modules.add("");
                self.modules.open(file, module);
                module
            });
            let facts = self.facts(source);
            for (id, decl) in facts.decls().skip(1) {
                let symbol = source.symbol(id);
                let outer = match facts.decl(decl.parent).kind {
                    DeclKind::File => Some(file_module),
                    DeclKind::Module => self.modules.opened_by(source.symbol(decl.parent)),
                    _ => None,
                };
                if decl.kind == DeclKind::Module && self.modules.opened_by(symbol).is_none() {
                    let separator = self.rules(source).options().separator;
                    let module = match outer {
                        Some(outer) => self.modules.add_child(outer, decl.name, separator),
                        None => self.modules.add(&self.qualified(symbol)),
                    };
                    self.modules.open(symbol, module);
                }
                if let Some(module) =
                    outer.filter(|_| is_named(decl) && !decl.is(Flags::FILE_LOCAL))
                {
                    self.module_members.entry((module, decl.name)).or_default().push(symbol);
                }
            }
        }
    }

    /// A type that an extension declares may itself be extended, which takes another round.
    fn attach_extensions(&mut self) {
        /// Real types are not declared apart from each other any deeper.
        const MAX_ROUNDS: usize = 3;
        for _ in 0..MAX_ROUNDS {
            if !self.attach_known_extensions() {
                break;
            }
        }
    }

    /// Returns whether any of them declares a type.
    fn attach_known_extensions(&mut self) -> bool {
        let found = self.in_batches(|evaluator, source| {
            let program = evaluator.program;
            let extensions = program.facts(source).decls().filter(|&(id, decl)| {
                decl.kind == DeclKind::Extension && program.extended(source.symbol(id)).is_none()
            });
            let headed = extensions.filter_map(|(id, decl)| {
                let extended = evaluator.written_type(source, decl.ty);
                Some((source.symbol(id), evaluator.program.head(&extended)?))
            });
            headed.collect::<Vec<_>>()
        });
        let mut declares_type = false;
        for (extension, head) in found.into_iter().flatten() {
            self.extension_heads.insert(extension, head);
            self.extensions.entry(head).or_default().push(extension);
            for member in self.children(extension).collect::<Symbols>() {
                let decl = self.decl(member);
                declares_type |= decl.kind == DeclKind::Type;
                if is_named(decl) && decl.kind != DeclKind::TypeParameter {
                    self.extension_members.entry((head, decl.name)).or_default().push(member);
                }
            }
        }
        declares_type
    }

    pub fn source_ids(&self) -> impl Iterator<Item = SourceId> + use<> {
        (0..self.sources.len() as u32).map(SourceId)
    }

    pub fn source(&self, source: SourceId) -> &Source<'p> {
        &self.sources[source.index()]
    }

    pub fn facts(&self, source: SourceId) -> &'p FileFacts {
        self.source(source).facts
    }

    /// `facts` must have the same surface, which the tables were made from.
    pub(super) fn replace_facts(&mut self, source: SourceId, facts: &'p FileFacts) {
        self.sources[source.index()].facts = facts;
    }

    /// The family of each language that is in use.
    pub(super) fn families(&self) -> FxHashMap<&'p str, usize> {
        self.sources.iter().map(|source| (source.language, source.family)).collect()
    }

    /// The first part of `source`'s file that is in another language.
    pub fn embedded_in(&self, source: SourceId) -> Option<SourceId> {
        (!self.facts(source).embedded.is_empty()).then_some(SourceId(source.0 + 1))
    }

    pub fn rules(&self, source: SourceId) -> &dyn Rules {
        &*self.rules[self.source(source).family]
    }

    /// Whether it describes something outside the tree.
    pub fn is_library(&self, symbol: Symbol) -> bool {
        self.source(symbol.source).file.is_none()
    }

    /// Whether the library opens `module`, which may then hold more than is declared.
    pub fn has_library_part(&self, module: ModuleId) -> bool {
        self.library_modules.contains(&module)
    }

    /// When the whole source is compiled.
    pub fn condition(&self, source: SourceId) -> Name {
        self.conditions[source.index()]
    }

    pub fn decl(&self, symbol: Symbol) -> &'p Decl {
        self.facts(symbol.source).decl(symbol.decl)
    }

    /// A file is its own parent.
    pub fn parent(&self, symbol: Symbol) -> Symbol {
        symbol.source.symbol(self.decl(symbol).parent)
    }

    /// `symbol`, then each scope around it, ending with its file.
    pub fn outwards(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> {
        let parent = |&inner: &Symbol| (inner.decl != DeclId::FILE).then(|| self.parent(inner));
        std::iter::successors(Some(symbol), parent)
    }

    /// The innermost module that is open at `symbol`.
    pub fn module_around(&self, symbol: Symbol) -> ModuleId {
        let mut opened = self.outwards(symbol).filter_map(|scope| self.modules.opened_by(scope));
        opened.next().expect("every file is placed in a module")
    }

    pub fn generics(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> + use<'p> {
        let facts = self.facts(symbol.source);
        facts.list(self.decl(symbol).generics).iter().filter_map(move |&id| match facts.expr(id) {
            Expr::Declared(decl) => Some(symbol.source.symbol(decl)),
            _ => None,
        })
    }

    /// What is declared directly inside `scope`, in order.
    pub fn children(&self, scope: Symbol) -> impl Iterator<Item = Symbol> {
        let links = &self.scopes[scope.source.index()].links;
        chain(scope.source, links[scope.decl.index()].first_child, |id| links[id.index()].sibling)
    }

    /// The children of `scope` called `name`; with the empty name, its globs. In a file or module
    /// declaration, only those that are [`Flags::FILE_LOCAL`].
    pub fn children_named(&self, scope: Symbol, name: Name) -> impl Iterator<Item = Symbol> {
        let table = &self.scopes[scope.source.index()];
        let first = table.first_named.get(&(scope.decl, name)).copied().unwrap_or_default();
        chain(scope.source, first, |id| table.links[id.index()].namesake)
    }

    /// The members of `module` called `name`; with the empty name, its globs.
    pub fn module_members(&self, module: ModuleId, name: Name) -> &[Symbol] {
        self.module_members.get(&(module, name)).map_or(&[], |members| members)
    }

    pub fn extensions(&self, head: Head) -> &[Symbol] {
        self.extensions.get(&head).map_or(&[], |extensions| extensions)
    }

    /// What the extensions of `head` declare under `name`.
    pub fn extension_members(&self, head: Head, name: Name) -> &[Symbol] {
        self.extension_members.get(&(head, name)).map_or(&[], |members| members)
    }

    /// What `extension` extends, if that is known.
    pub fn extended(&self, extension: Symbol) -> Option<Head> {
        self.extension_heads.get(&extension).copied()
    }

    /// The one symbol that stands for a type and all its variants.
    pub fn canonical(&self, ty: Symbol) -> Symbol {
        let parent = self.parent(ty);
        let in_module = matches!(self.decl(parent).kind, DeclKind::File | DeclKind::Module);
        if !in_module || self.decl(ty).is(Flags::FILE_LOCAL) {
            return ty;
        }
        let namesakes = self.module_members(self.module_around(parent), self.decl(ty).name);
        let mut types = namesakes.iter().filter(|&&it| self.decl(it).kind == DeclKind::Type);
        types.next().copied().unwrap_or(ty)
    }

    pub fn qualified(&self, symbol: Symbol) -> String {
        self.qualified_and_package(symbol).0
    }

    /// The whole name, and the module's name that it starts with.
    pub(super) fn qualified_and_package(&self, symbol: Symbol) -> (String, Name) {
        let mut names = SmallVec::<[Name; 4]>::new();
        let mut scope = symbol;
        // A type may be declared inside an extension of itself, so the walk needs a bound.
        let mut jumps_left = 8;
        let package = loop {
            let decl = self.decl(scope);
            match (decl.kind, self.modules.opened_by(scope), self.extended(scope)) {
                (_, Some(module), _) | (_, _, Some(Head::Module(module))) => {
                    break self.modules.qualified(module);
                }
                (_, _, Some(Head::Declared(ty))) if jumps_left > 0 && !self.is_library(ty) => {
                    jumps_left -= 1;
                    scope = ty;
                    continue;
                }
                (DeclKind::Extension, ..) => names.push(decl.label),
                _ => names.push(decl.name),
            }
            scope = self.parent(scope);
        };
        let separator = self.rules(symbol.source).options().separator;
        let mut qualified = package.as_str().to_owned();
        for name in names.iter().rev().filter(|name| !name.is_empty()) {
            qualified.extend([if qualified.is_empty() { "" } else { separator }, name.as_str()]);
        }
        (qualified, package)
    }
}

fn is_named(decl: &Decl) -> bool {
    decl.kind == DeclKind::Glob || !decl.name.is_empty()
}

/// Follows links from `first`. No link leads to the file, so that id ends a chain.
fn chain(
    source: SourceId,
    first: DeclId,
    next: impl Fn(DeclId) -> DeclId,
) -> impl Iterator<Item = Symbol> {
    let some = |id: DeclId| (id != DeclId::FILE).then_some(id);
    std::iter::successors(some(first), move |&id| some(next(id))).map(move |id| source.symbol(id))
}

/// Finds the children of one file's scopes.
struct ScopeTable {
    first_named: FxHashMap<(DeclId, Name), DeclId>,
    links: Vec<Links>,
}

#[derive(Clone, Copy, Default)]
struct Links {
    first_child: DeclId,
    sibling: DeclId,
    namesake: DeclId,
}

impl ScopeTable {
    fn new(facts: &FileFacts) -> ScopeTable {
        let mut first_named = FxHashMap::default();
        let mut links = vec![Links::default(); facts.decls().len()];
        for (id, decl) in facts.decls().skip(1).rev() {
            links[id.index()].sibling =
                std::mem::replace(&mut links[decl.parent.index()].first_child, id);
            let in_module =
                matches!(facts.decl(decl.parent).kind, DeclKind::File | DeclKind::Module);
            if is_named(decl) && (!in_module || decl.is(Flags::FILE_LOCAL)) {
                let next = first_named.insert((decl.parent, decl.name), id);
                links[id.index()].namesake = next.unwrap_or_default();
            }
        }
        ScopeTable { first_named, links }
    }
}
