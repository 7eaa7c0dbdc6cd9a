//! One reader's view of the [`Database`]. It notes each name that is looked up through it, which
//! tells when the reader's result is out of date.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    Database, Head, ModuleId, Modules, NameHash, Origin, Read, Rules, Settings, Source, SourceId,
    Symbol, Type, name_index::NameIndex,
};
use crate::facts::{Decl, DeclId, DeclKind, DeclaredName, Expr, FileFacts, Flags, Name};
use crate::graph::Dependency;

pub struct Program<'p> {
    pub root: &'p str,
    pub settings: &'p Settings,
    pub modules: &'p Modules,
    pub(super) database: &'p Database,
    /// In order, with repeats.
    pub(super) reads: RefCell<Vec<Read>>,
    pub(super) dependencies: RefCell<BTreeSet<Dependency>>,
    /// What the database has said of each name. Threads would otherwise fight over its locks.
    member_places: RefCell<FxHashMap<Name, Option<usize>>>,
}

/// What was read.
impl<'p> Program<'p> {
    pub fn new(database: &'p Database) -> Program<'p> {
        Program {
            root: &database.input.root,
            settings: &database.input.settings,
            modules: &database.arrangement.modules,
            database,
            reads: RefCell::default(),
            dependencies: RefCell::default(),
            member_places: RefCell::default(),
        }
    }

    /// A language calls this when it consults a table of its own. [`Rules::describe`] must list
    /// that table under the same name.
    pub fn depend_on(&self, read: Read) {
        let mut reads = self.reads.borrow_mut();
        if reads.last() != Some(&read) {
            reads.push(read);
        }
    }

    /// All that was looked up so far, in order of hash.
    pub fn names_read(&self) -> Vec<NameHash> {
        // `collect` would make room for all the repeats.
        let mut distinct = FxHashSet::default();
        self.reads.borrow().iter().for_each(|&read| _ = distinct.insert(read));
        let all = distinct.into_iter().chain([Read::Project]);
        let mut names: Vec<NameHash> = all.map(|it| self.hash_of(it)).collect();
        names.sort_unstable();
        names
    }

    /// What changes whenever `symbol` or anything around it does.
    pub(super) fn read_of(&self, symbol: Symbol) -> Read {
        let facts = self.facts(symbol.source);
        let item = symbol.source.symbol(facts.item_around(symbol.decl));
        let decl = facts.decl(item.decl);
        let shared = match decl.kind {
            DeclKind::File => None,
            DeclKind::Extension => {
                self.database.extensions.heads.get(&item).map(|it| Read::Extensions(it[0]))
            }
            _ if !facts.is_module_member(item.decl) => None,
            _ => Some(Read::Member(self.module_around(self.parent(item)), decl.name)),
        };
        shared.unwrap_or(Read::File(symbol.source))
    }

    pub(super) fn hash_of(&self, read: Read) -> NameHash {
        let path = |source: SourceId| xxh3_64_with_seed(self.source(source).path.as_bytes(), 0);
        let (kind, scope, name) = match read {
            Read::Member(module, name) => (0, self.modules.identity(module), name),
            Read::Name(name) => (1, 0, name),
            Read::File(source) => (2, path(source), Name::EMPTY),
            Read::Module(module) => (3, self.modules.identity(module), Name::EMPTY),
            Read::Project => (4, 0, Name::EMPTY),
            Read::Everything | Read::Pending => (5, 0, Name::EMPTY),
            Read::Body(source, name) => (13, path(source), name),
            Read::Facts(source) => (14, path(source), Name::EMPTY),
            Read::Extensions(head) => match head {
                Head::Declared(ty) => (6, path(ty.source), self.decl(ty).name),
                Head::External(name) => (7, 0, name),
                Head::Module(module) => (8, self.modules.identity(module), Name::EMPTY),
                Head::Pointer => (9, 0, Name::EMPTY),
                Head::Array => (10, 0, Name::EMPTY),
                Head::Tuple => (11, 0, Name::EMPTY),
                Head::Any => (12, 0, Name::EMPTY),
            },
        };
        name.stable_hash(scope.wrapping_add(kind)) as NameHash
    }

    /// Stands for `symbol` in every version, until a namesake in its file is added, removed or
    /// moved past it.
    pub fn identity(&self, symbol: Symbol) -> u64 {
        let source = self.source(symbol.source);
        let ordinal = source.scopes().ordinal(source.facts(), symbol.decl);
        let seed = (ordinal << 8 | source.family) as u64;
        self.decl(symbol).name.stable_hash(xxh3_64_with_seed(source.path.as_bytes(), seed))
    }
}

/// Sources and their declarations.
impl<'p> Program<'p> {
    pub fn source_ids(&self) -> impl Iterator<Item = SourceId> + use<> {
        self.database.source_ids()
    }

    pub fn source(&self, source: SourceId) -> &'p Source {
        self.database.source(source)
    }

    /// The path from the root, which it may lie above.
    pub fn relative<'a>(&self, path: &'a str) -> &'a str {
        path.strip_prefix(self.root).map_or(path, |inside| inside.trim_start_matches('/'))
    }

    pub fn facts(&self, source: SourceId) -> &'p FileFacts {
        self.source(source).facts()
    }

    /// The first part of `source`'s file that is in another language.
    pub fn embedded_in(&self, source: SourceId) -> Option<SourceId> {
        let next = self.database.input.sources.get(source.index() + 1)?;
        (next.path == self.source(source).path).then_some(SourceId(source.0 + 1))
    }

    pub fn rules(&self, source: SourceId) -> &'p dyn Rules {
        &*self.database.arrangement.rules[self.source(source).family]
    }

    /// Whether a dependency or the library declares it.
    pub fn is_external(&self, symbol: Symbol) -> bool {
        self.source(symbol.source).origin != Origin::Tree
    }

    pub fn is_library(&self, symbol: Symbol) -> bool {
        self.source(symbol.source).origin == Origin::Library
    }

    pub fn is_in_dependency(&self, symbol: Symbol) -> bool {
        self.source(symbol.source).origin == Origin::Dependency
    }

    /// The whole name of a type of a dependency, be that installed or not.
    pub fn dependency_name(&self, ty: &Type) -> Option<Name> {
        match ty {
            Type::External(name, _) => Some(*name),
            Type::Named(it, _) => {
                self.is_in_dependency(*it).then(|| Name::new(&self.qualified(*it)))
            }
            _ => None,
        }
    }

    /// Whether `ty` is one of those.
    pub fn is_of_dependency(&self, ty: &Type) -> bool {
        matches!(ty, Type::External(..)) || ty.symbol().is_some_and(|it| self.is_in_dependency(it))
    }

    /// When the whole source is compiled.
    pub fn condition(&self, source: SourceId) -> Name {
        self.database.arrangement.conditions[source.index()]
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
        let mut scopes = self.outwards(symbol).filter(|&it| self.decl(it).kind.opens_module());
        scopes.find_map(|it| self.modules.opened_by(it)).expect("every file is placed in a module")
    }

    pub fn generics(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> + use<'p> {
        let facts = self.facts(symbol.source);
        facts.list(self.decl(symbol).generics).iter().filter_map(move |&id| match facts.expr(id) {
            Expr::Declared(decl) => Some(symbol.source.symbol(decl)),
            _ => None,
        })
    }

    pub fn qualified(&self, symbol: Symbol) -> String {
        self.qualified_and_package(symbol).0
    }

    /// The whole name, and the module's name that it starts with.
    pub fn qualified_and_package(&self, symbol: Symbol) -> (String, Name) {
        let mut names = SmallVec::<[Name; 4]>::new();
        let mut scope = symbol;
        // A type may be declared inside an extension of itself, so the walk needs a bound.
        let mut jumps_left = 8;
        let package = loop {
            let decl = self.decl(scope);
            match (decl.kind, self.extended(scope)) {
                (DeclKind::File | DeclKind::Module, _) => break self.module_around(scope),
                (_, Some(Head::Module(module))) => break module,
                (_, Some(Head::Declared(ty)))
                    if jumps_left > 0
                        && (!self.is_external(ty) || self.is_in_dependency(scope)) =>
                {
                    jumps_left -= 1;
                    scope = ty;
                    continue;
                }
                (DeclKind::Extension, _) => names.push(decl.label),
                _ => names.push(decl.name),
            }
            scope = self.parent(scope);
        };
        let package = self.modules.qualified(package);
        let separator = self.rules(symbol.source).options().separator;
        let mut qualified = package.as_str().to_owned();
        for name in names.iter().rev().filter(|name| !name.is_empty()) {
            qualified.extend([if qualified.is_empty() { "" } else { separator }, name.as_str()]);
        }
        (qualified, package)
    }
}

/// Lookups. Each notes what it depends on.
impl<'p> Program<'p> {
    /// What is declared directly inside `scope`, in order. Of another file's children, only the
    /// [`Flags::FILE_LOCAL`] ones may be relied on.
    pub fn children(&self, scope: Symbol) -> impl Iterator<Item = Symbol> + use<'p> {
        self.depend_on(self.read_of(scope));
        let children = self.source(scope.source).scopes().children(scope.decl);
        children.map(move |id| scope.source.symbol(id))
    }

    /// The children of `scope` called `name`; with the empty name, its globs. In a file or module
    /// declaration, only those that are [`Flags::FILE_LOCAL`].
    pub fn children_named(
        &self,
        scope: Symbol,
        name: Name,
    ) -> impl ExactSizeIterator<Item = Symbol> + Clone + use<'p> {
        // Any other scope is part of a declaration that was looked up in order to get here.
        if self.decl(scope).kind.opens_module() {
            self.depend_on(Read::File(scope.source));
        }
        let entries = self.source(scope.source).scopes().named_in(Some(scope.decl), name);
        entries.iter().map(move |entry| scope.source.symbol(entry.decl))
    }

    /// The first declaration called `name` that follows `symbol` in its file.
    pub fn next_named(&self, symbol: Symbol, name: Name) -> Option<Symbol> {
        let namesakes = self.source(symbol.source).scopes().named(name).iter();
        let next = namesakes.map(|it| it.decl).filter(|&it| it > symbol.decl).min()?;
        Some(symbol.source.symbol(next))
    }

    /// The members of `module` called `name`; with the empty name, its globs.
    pub fn module_members(&self, module: ModuleId, name: Name) -> &'p [Symbol] {
        self.depend_on(Read::Member(module, name));
        let mut places = self.member_places.borrow_mut();
        let place = places.entry(name).or_insert_with(|| self.database.place_of_members(name));
        place.map_or(&[], |place| self.database.members_at(place, module))
    }

    pub fn child_module(&self, parent: ModuleId, name: Name) -> Option<ModuleId> {
        self.depend_on(Read::Member(parent, name));
        self.modules.child(parent, name)
    }

    /// The files and module declarations that open `module`.
    pub fn scopes(&self, module: ModuleId) -> &'p [Symbol] {
        self.depend_on(Read::Module(module));
        self.modules.scopes(module)
    }

    /// Whether the library opens `module`, which may then hold more than is declared.
    pub fn has_library_part(&self, module: ModuleId) -> bool {
        self.database.arrangement.library_modules.contains(&module)
    }

    /// Whether `module` lies outside the tree, so that it may hold more than we can see.
    pub fn is_external_module(&self, module: ModuleId) -> bool {
        self.has_library_part(module) || !self.database.tree_arrangement.modules.has(module)
    }

    /// The modules that the library opens, by family and qualified name.
    pub(super) fn described_modules(&self) -> &'p FxHashMap<(usize, Name), ModuleId> {
        &self.database.arrangement.described_modules
    }

    /// Every declaration called `name` in the languages of `family`, at any depth, but for those of
    /// dependencies.
    pub fn declarations_named(
        &self,
        family: usize,
        name: Name,
    ) -> impl Iterator<Item = Symbol> + use<'p> {
        self.depend_on(Read::Name(name));
        self.named_in(&self.database.names, name, move |source| source.family == family)
    }

    /// Every declaration called `name` in the units that happen to be loaded. Only those of a unit
    /// that an import has led to may be relied on.
    pub fn dependency_declarations_named(
        &self,
        name: Name,
    ) -> impl Iterator<Item = Symbol> + use<'p> {
        self.named_in(&self.database.dependency_names, name, |_| true)
    }

    fn named_in<F: Fn(&Source) -> bool>(
        &self,
        index: &NameIndex,
        name: Name,
        is_wanted: F,
    ) -> impl Iterator<Item = Symbol> + use<'p, F> {
        let database = self.database;
        let sources = index.sources(&database.input.sources, DeclaredName::new(name, false));
        sources.into_iter().filter(move |&it| is_wanted(database.source(it))).flat_map(move |it| {
            database.source(it).scopes().named(name).iter().map(move |entry| it.symbol(entry.decl))
        })
    }

    pub fn extensions(&self, head: Head) -> &'p [Symbol] {
        self.depend_on(Read::Extensions(head));
        self.database.extensions.by_head.get(&head).map_or(&[], |extensions| extensions)
    }

    /// What the extensions of `head` declare under `name`.
    pub fn extension_members(&self, head: Head, name: Name) -> &'p [Symbol] {
        self.depend_on(Read::Extensions(head));
        self.database.extensions.members.get(&(head, name)).map_or(&[], |members| members)
    }

    /// What `extension` extends, if it is one and that is known.
    pub fn extended(&self, extension: Symbol) -> Option<Head> {
        (self.decl(extension).kind == DeclKind::Extension).then_some(())?;
        let head = if let [only] = self.heads(extension) { Some(*only) } else { None };
        self.depend_on(match head {
            Some(Head::Declared(ty)) => self.read_of(ty),
            _ => Read::File(extension.source),
        });
        head
    }

    /// Each type that `extension` extends. Reading it notes no read.
    pub(super) fn heads(&self, extension: Symbol) -> &[Head] {
        self.database.extensions.heads.get(&extension).map_or(&[], |it| it)
    }

    /// The one symbol that stands for a type and all its variants.
    pub fn canonical(&self, ty: Symbol) -> Symbol {
        let parent = self.parent(ty);
        if !self.decl(parent).kind.opens_module() || self.decl(ty).is(Flags::FILE_LOCAL) {
            return ty;
        }
        let namesakes = self.module_members(self.module_around(parent), self.decl(ty).name);
        let mut types = namesakes.iter().filter(|&&it| self.decl(it).kind == DeclKind::Type);
        types.next().copied().unwrap_or(ty)
    }
}
