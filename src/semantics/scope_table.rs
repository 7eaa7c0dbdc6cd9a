//! Finds one file's declarations by their name or by their scope.

use crate::facts::{DeclId, FileFacts, Name};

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
    pub fn new(facts: &FileFacts) -> ScopeTable {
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
        links.iter_mut().zip(facts.ordinals()).for_each(|(it, ordinal)| it.ordinal = ordinal);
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

    /// What tells it from its namesakes in the file. See [`FileFacts::ordinals`].
    pub fn ordinal(&self, facts: &FileFacts, id: DeclId) -> usize {
        if facts.decl(id).name.is_empty() {
            id.index()
        } else {
            self.links[id.index()].ordinal as usize
        }
    }
}
