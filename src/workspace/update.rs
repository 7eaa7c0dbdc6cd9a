//! The one update path. A first index, an edit, a new file and a switch of branches all parse the
//! files that differ, link those and the files that read a changed name, and assemble the graph.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::cache::{UnitStore, unless_damaged};
use super::dependencies::Dependencies;
use super::file::{File, Unparsed, root_text};
use super::linking;
use super::scan::FileChanges;
use super::settings::settings;
use super::walk::{self, Entry};
use super::{Observer, Options, Progress, Scope, State, Workspace, workers};
use crate::graph::{BuildFile, Fragment, Graph, Report, Skipped, mark_entry_points};
use crate::lang::FAMILIES;
use crate::lang::frameworks::Frameworks;
use crate::link::{Extent, link_file};
use crate::semantics::{self, Database, Input, Source, SourceId};

/// A partial graph is offered after this many files, and then each time that there are
/// `PARTIAL_GROWTH` times as many, so that all of them together cost little more than the last.
const FIRST_PARTIAL_FILES: usize = 200;
const PARTIAL_GROWTH: usize = 3;
/// A quicker run is over before anyone has typed.
const PARTIAL_DELAY: Duration = Duration::from_millis(150);

impl Workspace {
    pub(super) fn refresh_tree(
        &mut self,
        scope: &Scope,
        observer: &Observer<'_>,
    ) -> Result<Option<Graph>> {
        // A bad target is reported before the wait for the index.
        settings(&self.options, "")?;
        let update = |workspace: &mut Workspace, scope| {
            let changes = workspace.scan(scope, observer)?;
            let store = workspace.cache.as_ref().map(|it| &it.units);
            let has_changed =
                workspace.state.apply(changes, &workspace.options, store, observer)?;
            let is_news = has_changed || !workspace.is_reported;
            is_news.then(|| workspace.state.graph(&workspace.options)).transpose()
        };
        let graph = unless_damaged(|| update(self, scope)).unwrap_or_else(|| {
            self.start_afresh();
            update(self, &Scope::Everything)
        });
        self.is_reported = graph.is_ok();
        graph
    }

    /// Adds the calls of the external functions that are defined in the files at `paths`.
    pub fn open(&mut self, paths: &[String]) -> Result<Graph> {
        let open = |workspace: &mut Workspace| {
            let store = workspace.cache.as_ref().map(|it| &it.units);
            workspace.state.open(paths, &workspace.options, store)?;
            workspace.state.graph(&workspace.options)
        };
        let mut graph = workers().install(|| {
            unless_damaged(|| open(self)).unwrap_or_else(|| {
                self.start_afresh();
                self.refresh_tree(&Scope::Everything, &Observer::of_progress(&|_| {}))?;
                open(self)
            })
        })?;
        mark_entry_points(&mut graph, &self.options.entry_points);
        Ok(graph)
    }

    /// Does now what the first edit of a restored workspace would otherwise wait for.
    pub fn prepare(&mut self) {
        let store = self.cache.as_ref().map(|it| &it.units);
        let prepare = || self.state.prepare(&self.options, store);
        if workers().install(|| unless_damaged(prepare)).is_none() {
            self.start_afresh();
        }
    }

    /// Forgets all that came from a damaged cache, and does not read it again.
    pub(super) fn start_afresh(&mut self) {
        (self.state, self.is_reported, self.has_walked) = (State::default(), true, false);
    }

    fn scan(&mut self, scope: &Scope, observer: &Observer<'_>) -> Result<FileChanges> {
        if let Scope::Paths(paths) = scope
            && self.has_walked
            && let Some(changes) = self.state.edits_at(paths, &self.options.unsaved)
        {
            return Ok(changes);
        }
        // The saved state is read while the walk finds out how much of it still holds.
        let cache = self.cache.as_mut().filter(|_| !self.is_reported);
        let (tree, saved) = rayon::join(
            || walk::walk(&self.options, observer),
            || cache.and_then(|cache| State::restore(cache, self.lifetime)),
        );
        self.has_walked = tree.is_ok();
        let tree = tree?;

        if let Some((mut saved, dependencies)) = saved {
            let root = root_text(&tree.surroundings.root);
            saved.dependencies = Dependencies::restore(dependencies, &self.options, &root);
            saved.surroundings.root.clone_from(&tree.surroundings.root);
            self.state = saved;
        }
        Ok(self.state.changes_to(tree))
    }
}

impl State {
    fn prepare(&mut self, options: &Options, store: Option<&UnitStore>) {
        self.files.par_iter().flat_map(|it| &it.linked).for_each(|it| _ = it.names_read());
        if self.database.is_some() {
            return;
        }
        let Ok(Some(mut database)) = self.take_database(options, store) else { return };
        // Some files are linked again whenever any declaration changes. They read much, and loading
        // that takes longer than the rest of an update.
        let any_change = semantics::Changes::least(&database);
        let is_affected =
            |file: &File| file.linked.iter().any(|it| any_change.affect(it.names_read()));
        let files = self.files.iter().zip(self.first_sources(self.files.iter()));
        let sources = Vec::from_iter(files.filter(|it| is_affected(it.0)).filter_map(|it| it.1));
        let frameworks = Frameworks::with(&options.rules);
        sources
            .into_par_iter()
            .for_each(|it| _ = link_file(&database, it, Extent::Calls(&frameworks)));
        database.forget_answers();
        self.database = Some(database);
    }

    /// Returns whether the graph may differ.
    fn apply(
        &mut self,
        changes: FileChanges,
        options: &Options,
        store: Option<&UnitStore>,
        observer: &Observer<'_>,
    ) -> Result<bool> {
        let FileChanges { touched, removed, surroundings } = changes;
        let old = &self.surroundings;
        let new = surroundings.as_ref().unwrap_or(old);
        let has_other_report = (&old.skipped, &old.unsupported) != (&new.skipped, &new.unsupported);
        let (has_other_manifests, new_root) = (old.manifests != new.manifests, new.root.clone());
        if self.files.is_empty() {
            self.surroundings = new.clone();
        }
        // Which files a change among dependencies affects is not tracked, so all are linked again.
        let is_outdated = self.files.is_empty()
            || self.settings != settings_key(options)
            || surroundings.is_some() && self.dependencies.have_changed();
        if is_outdated {
            self.dependencies = Dependencies::new(options, &root_text(&new_root));
            (self.explored, self.opened) = Default::default();
        }
        let parsed = self.read(touched, options, observer)?;
        let is_same_program =
            parsed.is_empty() && removed.is_empty() && !has_other_manifests && !is_outdated;

        let previous =
            if is_same_program || is_outdated { None } else { self.take_database(options, store)? };
        if let Some(surroundings) = surroundings {
            self.surroundings = surroundings;
        }
        if !is_same_program {
            self.manifests_blob.take_if(|_| has_other_manifests);
            self.replace_files(parsed, &removed);
            self.link(previous, options, store, observer)?;
        }
        Ok(!is_same_program || has_other_report)
    }

    /// Parses the files whose content is new.
    fn read(
        &mut self,
        touched: Vec<Entry>,
        options: &Options,
        observer: &Observer<'_>,
    ) -> Result<Vec<File>> {
        let (files_to_read, done) = (touched.len(), AtomicUsize::new(0));
        let read = |entry: Entry| {
            let known = self.index_of(&entry.path);
            let unparsed = Unparsed::read(&self.surroundings.root, entry, &options.unsaved);
            let outcome = match known.filter(|&it| self.files[it].digest == unparsed.digest) {
                Some(place) => Err((place, unparsed.entry.stamp)),
                None => Ok(unparsed.parse(&options.languages)),
            };
            let files_read = done.fetch_add(1, Ordering::Relaxed) + 1;
            if files_read.is_multiple_of(files_to_read.div_ceil(200)) {
                (observer.on_progress)(Progress::Reading { files_read, files_to_read });
            }
            outcome
        };
        let on_partial = observer.on_partial.filter(|_| self.files.is_empty());
        let (mut parsed, mut restamped) = (Vec::new(), Vec::new());
        let (mut touched, started) = (touched.into_iter(), Instant::now());
        while touched.len() > 0 {
            let step = (parsed.len() * (PARTIAL_GROWTH - 1)).max(FIRST_PARTIAL_FILES);
            let entries =
                Vec::from_iter(touched.by_ref().take(on_partial.map_or(usize::MAX, |_| step)));
            for outcome in entries.into_par_iter().with_max_len(1).map(read).collect::<Vec<_>>() {
                match outcome {
                    Ok(file) => parsed.push(file),
                    Err(same) => restamped.push(same),
                }
            }
            if let Some(on_partial) = on_partial.filter(|_| started.elapsed() > PARTIAL_DELAY) {
                on_partial(self.functions_of(&parsed, options)?);
            }
        }
        for (place, stamp) in restamped {
            self.is_saved &= std::mem::replace(&mut self.files[place].stamp, stamp) == stamp;
        }
        Ok(parsed)
    }

    /// A graph with no edges, to search while the rest is read.
    fn functions_of(&self, files: &[File], options: &Options) -> Result<Graph> {
        let library = self.library_for(files, Vec::new());
        let database = Database::new(self.input(files.iter().chain(&library), options)?);
        let sources = Vec::from_iter(self.first_sources(files.iter()).flatten());
        let link = |source| link_file(&database, source, Extent::Functions).fragment;
        let fragments: Vec<Fragment> = sources.into_par_iter().map(link).collect();
        let root = self.surroundings.root.clone();
        Ok(Graph::assemble(root, Report::default(), fragments))
    }

    fn replace_files(&mut self, parsed: Vec<File>, removed: &[usize]) {
        let mut places = 0..;
        self.files.retain(|_| places.next().is_some_and(|it| removed.binary_search(&it).is_err()));
        let mut added = Vec::new();
        for file in parsed {
            match self.index_of(&file.path) {
                Some(place) => self.files[place] = file,
                None => added.push(file),
            }
        }
        if !added.is_empty() {
            self.files.append(&mut added);
            self.files.sort_by(|a, b| a.path.cmp(&b.path));
        }
        let known = std::mem::take(&mut self.library);
        self.library = self.library_for(&self.files, known);
        self.is_saved = false;
    }

    /// The library files of the languages of `files`. Those that are `known` are not read again.
    fn library_for(&self, files: &[File], mut known: Vec<File>) -> Vec<File> {
        let mut is_used = vec![false; FAMILIES.len()];
        let sources = files.iter().flat_map(|file| file.sources(&self.surroundings.root));
        sources.for_each(|source| is_used[source.family] = true);
        let used = FAMILIES.iter().zip(is_used).filter(|(_, is_used)| *is_used);
        let files = used.flat_map(|(family, _)| family.library).map(|&(path, text)| {
            let place = known.iter().position(|file| file.path == path);
            place.map_or_else(|| File::of_library(path, text), |place| known.swap_remove(place))
        });
        files.collect()
    }

    /// The program that the files were linked in, if that was with the settings of `options`.
    pub(super) fn take_database(
        &mut self,
        options: &Options,
        store: Option<&UnitStore>,
    ) -> Result<Option<Database>> {
        if self.files.is_empty() || self.settings != settings_key(options) {
            return Ok(None);
        }
        if self.database.is_none() {
            self.load_sources();
            self.dependencies.load_known(store);
            let tree = self.input(self.all_files(), options)?;
            return Ok(Some(Database::new(linking::with(&tree, &self.dependencies))));
        }
        Ok(self.database.take())
    }

    fn load_sources(&self) {
        self.files.par_iter().for_each(|file| _ = file.sources(&self.surroundings.root));
    }

    pub(super) fn all_files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().chain(&self.library)
    }

    pub(super) fn input<'f>(
        &self,
        files: impl Iterator<Item = &'f File>,
        options: &Options,
    ) -> Result<Input> {
        let sources = files.flat_map(|file| file.sources(&self.surroundings.root));
        let root = root_text(&self.surroundings.root);
        Ok(Input {
            sources: sources.cloned().collect::<Vec<Arc<Source>>>(),
            families: FAMILIES.iter().map(|family| family.rules).collect(),
            manifests: self.surroundings.manifests.clone(),
            settings: settings(options, &root)?,
            root,
            units: Vec::new(),
            installation: None,
        })
    }

    /// The id of each file's first source. `files` must be in the order that the [`Input`] has.
    pub(super) fn first_sources<'f>(
        &self,
        files: impl Iterator<Item = &'f File>,
    ) -> impl Iterator<Item = Option<SourceId>> {
        let mut next = 0;
        files.map(move |file| {
            let count = file.sources(&self.surroundings.root).len() as u32;
            next += count;
            (count > 0).then_some(SourceId(next - count))
        })
    }

    pub(super) fn graph(&self, options: &Options) -> Result<Graph> {
        let around = &self.surroundings;
        let root = root_text(&around.root) + "/";
        let from_root = |(path, text): &(String, String)| {
            (path.strip_prefix(&root).unwrap_or(path).to_owned(), text.clone())
        };
        let rejected = self.remarks.rejected.iter().map(from_root);
        let rejected = rejected.map(|(path, cause)| Skipped { path, cause });
        let used = self.remarks.used.iter().map(from_root);
        let report = Report {
            skipped: around
                .skipped
                .iter()
                .cloned()
                .chain(rejected)
                .chain(self.dependencies.skipped())
                .collect(),
            build_files: used.map(|(path, effect)| BuildFile { path, effect }).collect(),
            unsupported: around
                .unsupported
                .iter()
                .map(|(&it, &count)| (it.into(), count))
                .collect(),
            ..Report::default()
        };
        let fragments =
            self.all_files().flat_map(|file| &file.linked).map(|it| it.fragment.clone());
        let opened = Some(&self.opened);
        let graph =
            Graph::assemble_with_opened(around.root.clone(), report, fragments.collect(), opened);
        match (graph.files().len(), graph.report().skipped.first()) {
            (0, Some(Skipped { path, cause })) => bail!("cannot read {path}: {cause}"),
            (0, None) => {
                bail!("no supported source in {}; try another folder", options.path.display())
            }
            _ => Ok(graph),
        }
    }
}

/// Equal for options under which the same files link alike.
pub(super) fn settings_key(options: &Options) -> u64 {
    let Options { target, defined, undefined, include_folders, rules, dependencies, .. } = options;
    crate::facts::hash((target, defined, undefined, include_folders, rules, dependencies.is_some()))
}
