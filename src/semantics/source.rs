//! One file in one language, with its facts loaded on first use.

use std::sync::OnceLock;

use crate::facts::{DeclId, FileFacts, Flags, Name, Outline, Summary};

/// A file has one source, and one more for each part that it embeds in another language.
pub struct Source {
    /// Absolute, with `/`. A library source has a made-up name instead.
    pub path: String,
    pub language: &'static str,
    /// Which rules it follows, as a place in [`super::Input::families`].
    pub family: usize,
    pub origin: Origin,
    /// What its path says of it, such as [`Flags::VENDORED`].
    pub flags: Flags,
    pub summary: Summary,
    pub facts: LazyFacts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Tree,
    /// It is one of `assets/library`, which describe well-known types outside the tree.
    Library,
    /// It is installed, as part of a package or of a standard library.
    Dependency,
}

impl Source {
    pub fn is_library(&self) -> bool {
        self.origin == Origin::Library
    }

    pub fn outline(&self) -> &Outline {
        &self.summary.outline
    }

    pub fn facts(&self) -> &FileFacts {
        &self.facts.get().0
    }

    pub(super) fn scopes(&self) -> &ScopeTable {
        &self.facts.get().1
    }
}

pub struct LazyFacts {
    loaded: OnceLock<(FileFacts, ScopeTable)>,
    load: Option<Box<dyn Fn() -> FileFacts + Send + Sync>>,
}

impl LazyFacts {
    pub fn ready(facts: FileFacts) -> LazyFacts {
        LazyFacts { loaded: with_scopes(facts).into(), load: None }
    }

    pub fn deferred(load: impl Fn() -> FileFacts + Send + Sync + 'static) -> LazyFacts {
        LazyFacts { loaded: OnceLock::new(), load: Some(Box::new(load)) }
    }

    fn get(&self) -> &(FileFacts, ScopeTable) {
        self.loaded.get_or_init(|| with_scopes(self.load.as_ref().expect("it is deferred")()))
    }
}

fn with_scopes(facts: FileFacts) -> (FileFacts, ScopeTable) {
    let scopes = ScopeTable::new(&facts);
    (facts, scopes)
}

/// A source's place in the program. It means nothing after an update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(pub u32);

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

/// Finds one file's declarations by their name or by their scope.
pub(super) struct ScopeTable {
    /// In order, so that namesakes lie together, and among them those of one scope.
    by_name: Box<[Entry]>,
    links: Box<[Links]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    name: u32,
    /// A module's members come first, since no one scope holds them.
    scope: Option<DeclId>,
    pub decl: DeclId,
}

/// No link leads to the file, so that id ends a chain.
#[derive(Clone, Copy, Default)]
struct Links {
    first_child: DeclId,
    next_sibling: DeclId,
    ordinal: u32,
}

impl ScopeTable {
    fn new(facts: &FileFacts) -> ScopeTable {
        let mut by_name = Vec::with_capacity(facts.decls().len());
        let mut links = vec![Links::default(); facts.decls().len()];
        for (id, decl) in facts.decls().skip(1).rev() {
            links[id.index()].next_sibling =
                std::mem::replace(&mut links[decl.parent.index()].first_child, id);
            if decl.is_named() {
                let scope = (!facts.is_module_member(id)).then_some(decl.parent);
                by_name.push(Entry { name: decl.name.number(), scope, decl: id });
            }
        }
        by_name.sort_unstable();
        for namesakes in by_name.chunk_by(|a, b| a.name == b.name).filter(|it| it.len() > 1) {
            let mut ids = Vec::from_iter(namesakes.iter().map(|it| it.decl));
            ids.sort_unstable();
            ids.iter().zip(0..).for_each(|(id, ordinal)| links[id.index()].ordinal = ordinal);
        }
        ScopeTable { by_name: by_name.into(), links: links.into() }
    }

    pub fn children(&self, scope: DeclId) -> impl Iterator<Item = DeclId> {
        let some = |id: DeclId| (id != DeclId::FILE).then_some(id);
        let first = some(self.links[scope.index()].first_child);
        std::iter::successors(first, move |id| some(self.links[id.index()].next_sibling))
    }

    /// What `scope` alone holds under `name`; with no scope, the members of modules.
    pub fn named_in(&self, scope: Option<DeclId>, name: Name) -> &[Entry] {
        if scope.is_some_and(|it| self.links[it.index()].first_child == DeclId::FILE) {
            return &[];
        }
        self.run(|entry| (entry.name, entry.scope), (name.number(), scope))
    }

    pub fn named(&self, name: Name) -> &[Entry] {
        self.run(|entry| entry.name, name.number())
    }

    fn run<K: Ord>(&self, key: impl Fn(&Entry) -> K, wanted: K) -> &[Entry] {
        let rest = &self.by_name[self.by_name.partition_point(|it| key(it) < wanted)..];
        match rest {
            [first, second, ..] if key(first) == wanted && key(second) != wanted => &rest[..1],
            [first, ..] if key(first) == wanted => {
                &rest[..rest.partition_point(|it| key(it) == wanted)]
            }
            _ => &[],
        }
    }

    /// How many of its namesakes come before it in the file. Fingerprints count in the same way, so
    /// those who hold a declaration's key learn when the key changes.
    pub fn ordinal(&self, facts: &FileFacts, id: DeclId) -> usize {
        if facts.decl(id).is_named() { self.links[id.index()].ordinal as usize } else { id.index() }
    }
}
