//! One file in one language, with its facts loaded on first use.

use std::sync::OnceLock;

use super::scope_table::ScopeTable;
use crate::facts::{DeclId, FileFacts, Flags, Outline, Summary};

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

    /// By its path or by its content.
    pub fn is_test(&self) -> bool {
        (self.flags | self.outline().file.flags).contains(Flags::TEST)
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
