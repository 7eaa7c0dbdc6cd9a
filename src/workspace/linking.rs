//! Links files, and loads the dependencies that they ask for as it goes.

use anyhow::Result;
use rayon::prelude::*;

use super::cache::UnitStore;
use super::dependencies::Dependencies;
use super::file::File;
use super::update::settings_key;
use super::{Observer, Options, Progress, State};
use crate::graph::FragmentBuilder;
use crate::lang::frameworks::Frameworks;
use crate::link::{Extent, LinkedFile, imports_are_pending, link_file, link_opened};
use crate::semantics::{Changes, Database, Input, SourceId};

/// Each round loads what the last has led to. Real projects need about ten, and this bounds the
/// wait for one whose imports go on for ever.
const MAX_ROUNDS: usize = 100;

/// A small tree is linked once without its dependencies, for the explorer to show while they are read.
/// A larger one takes longer to link than they take to read, and its functions are on show already.
const MAX_LINKED_TWICE: usize = 1000;

impl State {
    /// Links the files that have no fragment, or one that the change from `previous` may outdate.
    pub(super) fn link(
        &mut self,
        previous: Option<Database>,
        options: &Options,
        store: Option<&UnitStore>,
        observer: &Observer<'_>,
    ) -> Result<()> {
        let tree = self.input(self.all_files(), options)?;
        let input = with(&tree, &self.dependencies);
        let (mut database, changes) = match previous {
            Some(previous) => {
                let (database, changes) = previous.update(input);
                (database, Some(changes))
            }
            None => (Database::new(input), None),
        };
        let mut stale = self.stale_files(changes.as_ref());
        (observer.on_progress)(Progress::Linking { files_to_link: stale.len() });
        let frameworks = Frameworks::with(&options.rules);
        let link = |database: &Database, &(_, source): &(usize, SourceId)| {
            link_file(database, source, Extent::Calls(&frameworks))
        };
        if let Some(on_partial) = observer.on_partial
            && changes.is_none()
            && stale.len() <= MAX_LINKED_TWICE
        {
            let linked: Vec<_> =
                stale.par_iter().with_max_len(1).map(|it| (*it, link(&database, it))).collect();
            stale = linked.iter().filter(|it| it.1.is_pending).map(|it| it.0).collect();
            linked.into_iter().for_each(|((place, _), linked)| self.keep(place, linked));
            if !stale.is_empty() {
                on_partial(self.graph(options)?);
            }
        }
        let mut rounds = Rounds { tree: &tree, dependencies: &mut self.dependencies, store };
        if rounds.dependencies.are_read() {
            rounds.follow_imports(&mut database, stale.iter().map(|it| it.1).collect());
        }
        for (&(place, _), linked) in rounds.link(&mut database, &stale, link) {
            self.keep(place, linked);
        }
        database.forget_answers();
        self.remarks = database.remarks().clone();
        (self.database, self.settings) = (Some(database), settings_key(options));
        Ok(())
    }

    /// Each by its place among all files, with its source.
    fn stale_files(&self, changes: Option<&Changes>) -> Vec<(usize, SourceId)> {
        let holds = |file: &File| {
            let known = file.linked.as_ref().zip(changes);
            known
                .is_some_and(|(it, changes)| changes.is_empty() || !changes.affect(it.names_read()))
        };
        let sources: Vec<Option<SourceId>> = self.first_sources(self.all_files()).collect();
        let files = self.files.par_iter().chain(&self.library).zip(sources).enumerate();
        let stale = files.filter(|(_, (file, source))| source.is_some() && !holds(file));
        stale.filter_map(|(place, (_, source))| Some((place, source?))).collect()
    }

    fn keep(&mut self, place: usize, linked: LinkedFile) {
        let file = match place.checked_sub(self.files.len()) {
            Some(place) => &mut self.library[place],
            None => &mut self.files[place],
        };
        file.linked = Some(linked.into());
    }

    /// Links the calls of the functions that dependencies define at `paths`. What that loads is kept
    /// apart, so that the tree's own program stays as it is.
    pub(super) fn open(
        &mut self,
        paths: &[String],
        options: &Options,
        store: Option<&UnitStore>,
    ) -> Result<()> {
        self.database = self.take_database(options, store)?;
        let (Some(database), tree) = (&self.database, self.input(self.all_files(), options)?)
        else {
            return Ok(());
        };
        let known = self.explored.get_or_insert_with(|| self.dependencies.clone());
        known.take_in(&self.dependencies);
        paths.iter().for_each(|path| known.add_internals(path, store));
        let (mut whole, mut sources) = (known.clone(), Vec::new());
        for path in paths {
            // One that cannot be read is opened all the same, and has no calls.
            self.opened.insert(path.clone(), FragmentBuilder::default().finish());
            sources.extend(whole.add_bodies(path).map(|source| (path, source)));
        }
        // A declaration file and its code are both opened by linking the code, which is done once.
        sources.retain(|(path, source)| {
            let is_new = **path == source.path || !self.opened.contains_key(&source.path);
            self.opened
                .entry(source.path.clone())
                .or_insert_with(|| FragmentBuilder::default().finish());
            is_new
        });
        let mut database = database.with_units(with(&tree, &whole)).with_extensions();
        let mut rounds = Rounds { tree: &tree, dependencies: &mut whole, store };
        let linked = rounds.link(&mut database, &sources, |database, (_, source)| {
            link_opened(database, database.id_of(source).expect("it was added"))
        });
        known.take_in(&whole);
        self.opened.extend(linked.into_iter().map(|(&(path, _), it)| (path.clone(), it.fragment)));
        Ok(())
    }
}

struct Rounds<'a> {
    /// The program without dependencies.
    tree: &'a Input,
    dependencies: &'a mut Dependencies,
    store: Option<&'a UnitStore>,
}

impl Rounds<'_> {
    /// Loads what the imports of `sources` lead to.
    fn follow_imports(&mut self, database: &mut Database, mut sources: Vec<SourceId>) {
        let mut has_loaded = false;
        for _ in 0..MAX_ROUNDS {
            sources =
                sources.into_par_iter().filter(|&it| imports_are_pending(database, it)).collect();
            if sources.is_empty() {
                break;
            }
            (*database, has_loaded) = (self.with_wanted(database), true);
        }
        if has_loaded {
            *database = self.with_wanted(database).with_extensions();
        }
    }

    /// Links each item, and again those that wait for a unit.
    fn link<'i, I: Sync>(
        &mut self,
        database: &mut Database,
        items: &'i [I],
        link: impl Fn(&Database, &I) -> LinkedFile + Sync,
    ) -> Vec<(&'i I, LinkedFile)> {
        let (mut pending, mut done) = (Vec::from_iter(items), Vec::new());
        for round in 1.. {
            let linked = pending.into_par_iter().with_max_len(1).map(|it| (it, link(database, it)));
            let mut linked: Vec<_> = linked.collect();
            pending = linked.extract_if(.., |it| it.1.is_pending).map(|it| it.0).collect();
            done.append(&mut linked);
            if pending.is_empty() {
                break;
            }
            *database = self.with_wanted(database).with_extensions();
            database.is_closed = round == MAX_ROUNDS;
        }
        done
    }

    fn with_wanted(&mut self, database: &Database) -> Database {
        self.dependencies.load(database.wanted(), self.store);
        database.with_units(with(self.tree, self.dependencies))
    }
}

pub(super) fn with(tree: &Input, dependencies: &Dependencies) -> Input {
    let mut input = tree.clone();
    dependencies.add_to(&mut input);
    input
}
