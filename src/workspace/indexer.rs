//! One run of the index, which does only the work that the changes since the last one call for.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use super::cache::{Cache, Catalog, Depth, Record};
use super::read::{Content, Unparsed, digest_of_file};
use super::revision::{Revised, Revision};
use super::walk::{self, Entry, Tree};
use super::{Options, Progress, link, workers};
use crate::graph::Graph;
use crate::graph::mark_entry_points;
use crate::semantics::Extent;
use crate::{formats, lang};

pub struct Indexer {
    options: Options,
    /// What the last run, of this process or another, found in each file.
    catalog: Option<Catalog>,
    /// The last run's contents by path, if they are worth keeping for the next.
    contents: Option<FxHashMap<String, Arc<Content>>>,
    /// Stands for all that the last graph was made from.
    key: Option<u64>,
}

pub struct Observer<'a> {
    pub on_progress: &'a (dyn Fn(Progress) + Sync),
    /// Told which folders matter, before any file in them is read.
    pub on_folders: &'a (dyn Fn(&[PathBuf]) + Sync),
    /// Given the functions of the files read so far.
    pub on_partial: Option<&'a (dyn Fn(Graph) + Sync)>,
}

/// A partial graph is offered after this many files, and then each time that there are
/// `PARTIAL_GROWTH` times as many, so that all of them together cost little more than the last.
const FIRST_PARTIAL_FILES: usize = 200;
const PARTIAL_GROWTH: usize = 3;
/// A quicker run is over before anyone has typed.
const PARTIAL_DELAY: Duration = Duration::from_millis(150);

impl Indexer {
    pub fn new(options: Options, runs_again: bool) -> Indexer {
        Indexer { options, catalog: None, contents: runs_again.then(FxHashMap::default), key: None }
    }

    /// The graph, or `None` if nothing has changed since the last run.
    pub fn run(&mut self, observer: &Observer<'_>) -> Result<Option<Graph>> {
        let path = &self.options.path;
        let is_graph_file = path.is_file() && lang::language_of(&path.to_string_lossy()).is_none();
        let mut graph = match is_graph_file {
            true => self.open_graph_file(observer)?,
            false => workers().install(|| self.index_tree(observer))?,
        };
        if let Some(graph) = &mut graph {
            mark_entry_points(graph, &self.options.entry_points);
        }
        Ok(graph)
    }

    fn open_graph_file(&mut self, observer: &Observer<'_>) -> Result<Option<Graph>> {
        let path = &self.options.path;
        let folder = crate::platform::files::absolute(path)?.parent().map(PathBuf::from);
        (observer.on_folders)(folder.as_slice());
        let key = self.contents.as_ref().and_then(|_| digest_of_file(path));
        if key.is_some() && key == self.key {
            return Ok(None);
        }
        let Some(graph) = formats::open(path)? else {
            bail!(
                "{} is not a source file, graph or profile that callscope reads; try its folder",
                path.display()
            );
        };
        self.key = key;
        Ok(Some(graph))
    }

    fn index_tree(&mut self, observer: &Observer<'_>) -> Result<Option<Graph>> {
        link::settings(&self.options, "")?;
        let cache = Cache::open(&self.options);
        // Most trees have not changed, so the saved graph is read while the walk finds that out.
        let at_first = cache.as_ref().filter(|_| self.key.is_none());
        let (tree, (saved, saved_catalog)) = rayon::join(
            || walk::walk(&self.options, observer.on_progress),
            || (at_first.and_then(Cache::graph), at_first.and_then(Cache::catalog)),
        );
        let tree = tree?;
        (observer.on_folders)(&tree.folders);
        let known = self.catalog.take().or(saved_catalog).unwrap_or_default();
        let unchanged: Vec<Option<Record>> =
            tree.files.par_iter().map(|entry| still_valid(&tree, entry, &known)).collect();

        if let Some(records) = unchanged.iter().copied().collect::<Option<Vec<Record>>>()
            && let key = Some(key_of(&tree, &records, &self.options))
            && key == self.key.or(saved.as_ref().map(|(key, _)| *key))
        {
            // A file that was only touched has a new stamp.
            let is_known = |(entry, record): (&Entry, _)| known.get(&entry.path) == Some(record);
            let is_current =
                known.len() == records.len() && tree.files.par_iter().zip(&records).all(is_known);
            let catalog = if is_current { known } else { catalog_of(&tree, records) };
            if let Some(cache) = cache.filter(|_| !is_current) {
                cache.save_catalog(&catalog);
            }
            (self.catalog, self.key) = (Some(catalog), key);
            return Ok(saved.map(|(_, graph)| graph));
        }

        let revision = cache.as_ref().and_then(|it| Revision::of(&tree, it, &known, &unchanged));
        let (records, graph) = match self.revise(&tree, revision.zip(cache.as_ref()), saved) {
            Some(revised) => revised,
            None => self.link_all(&tree, &unchanged, cache.as_ref(), observer)?,
        };
        let key = key_of(&tree, &records, &self.options);
        let catalog = catalog_of(&tree, records);
        if let Some(cache) = cache {
            cache.save(&catalog, key, &graph);
        }
        (self.catalog, self.key) = (Some(catalog), Some(key));
        Ok(Some(graph))
    }

    /// `saved` is the cache's graph with its key, if it has been read already.
    fn revise(
        &mut self,
        tree: &Tree,
        revision: Option<(Revision<'_>, &Cache)>,
        saved: Option<(u64, Graph)>,
    ) -> Option<(Vec<Record>, Graph)> {
        let (revision, cache) = revision?;
        let earlier_key = key_of(tree, &revision.earlier, &self.options);
        let saved =
            || saved.or_else(|| cache.graph()).filter(|it| it.0 == earlier_key).map(|it| it.1);
        let Revised { graph, records, edited } = revision.apply(&self.options, saved)?;
        if let Some(kept) = &mut self.contents {
            kept.extend(edited.into_iter().map(|(index, it)| (tree.files[index].path.clone(), it)));
        }
        Some((records, graph))
    }

    fn link_all(
        &mut self,
        tree: &Tree,
        unchanged: &[Option<Record>],
        cache: Option<&Cache>,
        observer: &Observer<'_>,
    ) -> Result<(Vec<Record>, Graph)> {
        if let Some(cache) = cache {
            cache.plan_reuse(unchanged.iter().flatten());
        }
        let (records, contents) = self.read_all(tree, unchanged, cache, observer);
        (observer.on_progress)(Progress::Linking);
        let graph = link::link(tree, &contents, &self.options, Extent::Calls)?;
        if let Some(kept) = &mut self.contents {
            *kept = tree.files.iter().map(|entry| entry.path.clone()).zip(contents).collect();
        }
        Ok((records, graph))
    }

    fn read_all(
        &self,
        tree: &Tree,
        unchanged: &[Option<Record>],
        cache: Option<&Cache>,
        observer: &Observer<'_>,
    ) -> (Vec<Record>, Vec<Arc<Content>>) {
        let (files_to_read, done) = (tree.files.len(), AtomicUsize::new(0));
        let read = |index: usize| {
            let found = self.read_one(tree, &tree.files[index], unchanged[index], cache);
            let files_read = done.fetch_add(1, Ordering::Relaxed) + 1;
            if files_read.is_multiple_of(files_to_read.div_ceil(200)) {
                (observer.on_progress)(Progress::Reading { files_read, files_to_read });
            }
            found
        };
        let is_mostly_new = unchanged.iter().flatten().count() < files_to_read / 2;
        let on_partial = observer.on_partial.filter(|_| is_mostly_new && self.key.is_none());
        let started = Instant::now();
        let mut found: (Vec<Record>, Vec<Arc<Content>>) = Default::default();
        while found.0.len() < files_to_read {
            let next = (found.0.len() * PARTIAL_GROWTH).max(FIRST_PARTIAL_FILES);
            let end = on_partial.map_or(files_to_read, |_| next.min(files_to_read));
            found.par_extend((found.0.len()..end).into_par_iter().with_max_len(1).map(read));
            if let Some(on_partial) = on_partial.filter(|_| started.elapsed() > PARTIAL_DELAY)
                && let Ok(graph) = link::link(tree, &found.1, &self.options, Extent::Functions)
            {
                on_partial(graph);
            }
        }
        found
    }

    /// A file's content from memory, from the cache or from the file, whichever comes first.
    fn read_one(
        &self,
        tree: &Tree,
        entry: &Entry,
        unchanged: Option<Record>,
        cache: Option<&Cache>,
    ) -> (Record, Arc<Content>) {
        let recalled = unchanged.and_then(|record| {
            let in_memory = self.contents.as_ref().and_then(|kept| kept.get(&entry.path)).cloned();
            let in_cache = || cache?.content(record.place?, Depth::Whole).map(Arc::new);
            Some((record, in_memory.or_else(in_cache)?))
        });
        let (mut record, content) = recalled.unwrap_or_else(|| {
            let unparsed = Unparsed::read(&tree.root, &entry.path);
            // A failure to read may pass while the file stays as it is.
            let stamp = entry.stamp.filter(|_| !unparsed.has_failed());
            (Record { stamp, digest: unparsed.digest(), place: None }, Arc::new(unparsed.parse()))
        });
        record.place = cache.and_then(|cache| {
            record.place.and_then(|place| cache.carry_over(place)).or_else(|| cache.store(&content))
        });
        (record, content)
    }
}

/// What is known of a file, if it still holds.
fn still_valid(tree: &Tree, entry: &Entry, known: &Catalog) -> Option<Record> {
    let record = known.get(&entry.path)?;
    if entry.stamp.is_some() && entry.stamp == record.stamp {
        return Some(*record);
    }
    let unparsed = Unparsed::read(&tree.root, &entry.path);
    let stamp = entry.stamp.filter(|_| !unparsed.has_failed());
    (unparsed.digest() == record.digest).then_some(Record { stamp, ..*record })
}

fn catalog_of(tree: &Tree, records: Vec<Record>) -> Catalog {
    tree.files.iter().map(|entry| entry.path.clone()).zip(records).collect()
}

/// Equal for any two runs that give the same graph.
fn key_of(tree: &Tree, records: &[Record], options: &Options) -> u64 {
    let mut hasher = Xxh3::new();
    let Options { target, defined, undefined, include_folders, languages, .. } = options;
    (target, defined, undefined, include_folders, languages).hash(&mut hasher);
    (&tree.root, &tree.manifests, &tree.skipped, &tree.unsupported).hash(&mut hasher);
    for (entry, record) in tree.files.iter().zip(records) {
        (&entry.path, record.digest).hash(&mut hasher);
    }
    hasher.finish()
}
