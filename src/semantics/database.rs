//! One version of the whole program, shared by all threads. A [`Program`] reads it.

use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::changes::{self, Changes};
use super::extensions::Extensions;
use super::layout::Arrangement;
use super::memo::SharedMemos;
use super::name_index::NameIndex;
use super::{
    Installation, LoadedUnit, MakeRules, Manifest, ModuleId, Remarks, Settings, Source, SourceId,
    Symbol, Unit, UnitId,
};
use crate::facts::{Decl, DeclaredName, FileFacts, Fingerprints, Name};

/// Everything that linking depends on.
#[derive(Clone)]
pub struct Input {
    /// Absolute, with `/`.
    pub root: String,
    /// In a fixed order, with those of `units` last. What a file embeds comes right after it.
    pub sources: Vec<Arc<Source>>,
    /// In order of id.
    pub units: Vec<LoadedUnit>,
    /// With `None`, no import leads to a dependency.
    pub installation: Option<Arc<dyn Installation>>,
    pub families: Vec<MakeRules>,
    pub manifests: Arc<[Manifest]>,
    pub settings: Settings,
}

impl Input {
    /// Those of the tree and the library.
    pub(super) fn own_sources(&self) -> &[Arc<Source>] {
        &self.sources[..self.units.first().map_or(self.sources.len(), |it| it.sources.start)]
    }
}

pub struct Database {
    pub(super) input: Input,
    /// Without the units.
    pub(super) tree_arrangement: Arc<Arrangement>,
    pub(super) arrangement: Arc<Arrangement>,
    pub(super) names: NameIndex,
    pub(super) dependency_names: NameIndex,
    pub(super) wanted: DashMap<UnitId, Arc<Unit>, FxBuildHasher>,
    /// A unit that is not loaded counts as not installed.
    pub is_closed: bool,
    pub(super) extensions: Arc<Extensions>,
    pub(super) memos: SharedMemos,
    /// For each name that was asked for, its place in `members`.
    member_places: DashMap<Name, usize, FxBuildHasher>,
    members: boxcar::Vec<Members>,
}

/// The members of all modules that bear one name, by module.
struct Members {
    modules: Box<[ModuleId]>,
    symbols: Box<[Symbol]>,
}

impl Database {
    pub fn new(input: Input) -> Database {
        let (arrangement, names) =
            rayon::join(|| Arrangement::new(&input), || NameIndex::new(input.own_sources(), 0));
        Database::without_extensions(input, Arc::new(arrangement), names).with_extensions()
    }

    /// The same program with other units. It can follow imports, but for all else it needs
    /// [`Database::with_extensions`].
    pub fn with_units(&self, input: Input) -> Database {
        Database::without_extensions(input, self.tree_arrangement.clone(), self.names.clone())
    }

    /// The units that linking has asked for and not found loaded.
    pub fn wanted(&self) -> Vec<(UnitId, Arc<Unit>)> {
        self.wanted.iter().map(|it| (*it.key(), it.value().clone())).collect()
    }

    /// The next version, which keeps the tables that still hold, and what differs in it.
    /// `input` has the same root, families, settings and units.
    pub fn update(&self, input: Input) -> (Database, Changes) {
        let (old, new) = (&self.input.sources, &input.sources);
        let has_same_files = old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| {
                Arc::ptr_eq(old, new) || (&old.path, old.language) == (&new.path, new.language)
            });
        if !has_same_files {
            let next = Database::new(input);
            let changes = changes::between(self, &next);
            return (next.wanting_nothing(), changes);
        }
        let pair = |source: &SourceId| (&old[source.index()], &new[source.index()]);
        let is_edited = |source: &SourceId| !Arc::ptr_eq(pair(source).0, pair(source).1);
        let edited: Vec<SourceId> = self.source_ids().filter(is_edited).collect();
        let is_same =
            |old: &FileFacts, new: &FileFacts| Fingerprints::of(old) == Fingerprints::of(new);
        let (next, has_same_declarations) = self.edited(input, &edited, is_same);
        if has_same_declarations {
            let changes = changes::between_bodies(self, &next, &edited);
            return (next, changes);
        }
        let changes = changes::between(self, &next);
        (next.wanting_nothing(), changes)
    }

    /// A copy in which some files have been extracted again, in more detail. It loads no more units.
    pub fn with_sources(&self, sources: Vec<(SourceId, Arc<Source>)>) -> Database {
        let (mut input, mut edited) = (self.input.clone(), Vec::new());
        for (id, source) in sources {
            input.sources[id.index()] = source;
            edited.push(id);
        }
        edited.sort_unstable();
        let is_same = |old: &FileFacts, new: &FileFacts| {
            let head = |(_, it): (_, &Decl)| (it.kind, it.name, it.parent);
            old.decls().map(head).eq(new.decls().map(head))
        };
        Database { is_closed: true, ..self.edited(input, &edited, is_same).0 }
    }

    /// Also returns whether the `edited` sources declare the same as before, as `is_same` judges.
    fn edited(
        &self,
        input: Input,
        edited: &[SourceId],
        is_same: impl Fn(&FileFacts, &FileFacts) -> bool,
    ) -> (Database, bool) {
        let mut pairs = edited.iter().map(|&it| (self.source(it), &input.sources[it.index()]));
        let has_same_layout = self.input.manifests == input.manifests
            && pairs.clone().all(|(old, new)| old.outline() == new.outline());
        let has_same_declarations =
            has_same_layout && pairs.all(|(old, new)| is_same(old.facts(), new.facts()));
        let arrangement = match has_same_layout {
            true => self.tree_arrangement.clone(),
            false => Arc::new(Arrangement::new(&input)),
        };
        let names = self.names.updated(input.own_sources(), edited);
        let next = Database::without_extensions(input, arrangement, names);
        match has_same_declarations {
            true => (Database { extensions: self.extensions.clone(), ..next }, true),
            false => (next.with_extensions(), false),
        }
    }

    pub fn sources(&self) -> impl DoubleEndedIterator<Item = (SourceId, &Source)> {
        self.input.sources.iter().enumerate().map(|(id, it)| (SourceId(id as u32), &**it))
    }

    fn without_extensions(
        input: Input,
        tree_arrangement: Arc<Arrangement>,
        names: NameIndex,
    ) -> Database {
        let (extensions, wanted, memos, member_places, members) = Default::default();
        let (arrangement, dependency_names) = rayon::join(
            || match input.units.is_empty() {
                true => tree_arrangement.clone(),
                false => Arc::new(tree_arrangement.with_units(&input)),
            },
            || NameIndex::new(&input.sources, input.own_sources().len()),
        );
        Database {
            input,
            tree_arrangement,
            arrangement,
            names,
            dependency_names,
            wanted,
            is_closed: false,
            extensions,
            memos,
            member_places,
            members,
        }
    }

    /// Only linking may ask for a unit. Whoever uses a type of one has asked for it by then.
    fn wanting_nothing(mut self) -> Database {
        self.forget_answers();
        self.wanted.clear();
        self
    }

    /// A type that an extension declares may itself be extended, which takes another round.
    pub fn with_extensions(mut self) -> Database {
        /// Real types are not declared apart from each other any deeper.
        const MAX_ROUNDS: usize = 3;
        for _ in 0..MAX_ROUNDS {
            let found = Extensions::find_more(&self);
            let extensions = Arc::get_mut(&mut self.extensions).expect("it is not shared yet");
            let declares_type = extensions.add(&self.input.sources, found);
            self.forget_answers();
            if !declares_type {
                break;
            }
        }
        self.wanting_nothing()
    }

    /// Frees what evaluation has remembered. An update could use none of it.
    pub fn forget_answers(&mut self) {
        (self.memos, self.member_places, self.members) = Default::default();
    }

    pub fn id_of(&self, source: &Arc<Source>) -> Option<SourceId> {
        let place = self.input.sources.iter().rposition(|it| Arc::ptr_eq(it, source))?;
        Some(SourceId(place as u32))
    }

    pub fn remarks(&self) -> &Remarks {
        &self.arrangement.remarks
    }

    pub(super) fn source_ids(&self) -> impl Iterator<Item = SourceId> + use<> {
        (0..self.input.sources.len() as u32).map(SourceId)
    }

    pub(super) fn source(&self, source: SourceId) -> &Source {
        &self.input.sources[source.index()]
    }

    /// What to give [`Database::members_at`]. `None` if no module has a member called `name`.
    pub(super) fn place_of_members(&self, name: Name) -> Option<usize> {
        let known = self.member_places.get(&name).map(|place| *place);
        known.or_else(|| self.find_members(name))
    }

    pub(super) fn members_at(&self, place: usize, module: ModuleId) -> &[Symbol] {
        let Members { modules, symbols } = &self.members[place];
        let start = modules.partition_point(|&it| it < module);
        &symbols[start..modules.partition_point(|&it| it <= module)]
    }

    fn find_members(&self, name: Name) -> Option<usize> {
        let mut found = Vec::new();
        let declaring =
            |it: &NameIndex| it.sources(&self.input.sources, DeclaredName::new(name, true));
        for source in [&self.names, &self.dependency_names].into_iter().flat_map(declaring) {
            let facts = self.source(source).facts();
            for entry in self.source(source).scopes().named_in(None, name) {
                let scope = source.symbol(facts.decl(entry.decl).parent);
                let module = self.arrangement.modules.opened_by(scope);
                found.extend(module.map(|module| (module, source.symbol(entry.decl))));
            }
        }
        if found.is_empty() {
            return None;
        }
        found.sort_unstable();
        let members = Members {
            modules: found.iter().map(|it| it.0).collect(),
            symbols: found.iter().map(|it| it.1).collect(),
        };
        Some(*self.member_places.entry(name).or_insert_with(|| self.members.push(members)))
    }
}
