//! The one owner of a tree's files, their facts, their fragments of the graph, and the cache.
//!
//! A [`Workspace`] stays in memory. [`Workspace::refresh`] finds what has changed on disk and applies
//! it, and a first index is the same update from nothing. The cache is its saved form.

mod cache;
pub mod changes;
mod dependencies;
mod file;
mod ignore_rules;
mod linking;
mod live;
mod manifests;
mod omissions;
mod persistence;
mod repository;
mod scan;
mod settings;
mod unread;
mod unsaved;
mod update;
mod uses;
mod walk;
mod watch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail};

pub use dependencies::plain_file;
pub use live::{Live, Partials, Update};
pub use omissions::why_not_read;
pub use scan::Scope;
pub use unsaved::Unsaved;
pub use uses::{Declared, FileUses, Use};

use crate::graph::{Fragment, Graph, mark_entry_points};
use crate::lang::frameworks::Rule;
use crate::lang::installed::Environment;
use crate::semantics::{Database, Remarks};
use crate::{formats, lang};
use cache::{Blob, Cache};
use dependencies::Dependencies;
use file::File;
use unread::UnreadCache;
use walk::Surroundings;

pub struct Workspace {
    options: Options,
    lifetime: Lifetime,
    cache: Option<Cache>,
    state: State,
    /// Whether the graph of `state` has been handed out.
    is_reported: bool,
    /// Whether the last walk succeeded, so that `state` lists the files that are there.
    has_walked: bool,
    /// A hash of the graph file's content, if the path is one.
    graph_file: Option<u64>,
    unread: UnreadCache,
}

/// A workspace that one thread keeps current, while others ask it what its graphs do not hold.
#[derive(Clone)]
pub struct Shared {
    workspace: Arc<Mutex<Workspace>>,
    /// The workspace's own, which can be asked during an update.
    unread: UnreadCache,
}

impl Shared {
    pub fn new(options: Options, lifetime: Lifetime) -> Shared {
        let workspace = Workspace::new(options, lifetime);
        Shared { unread: workspace.unread.clone(), workspace: Arc::new(Mutex::new(workspace)) }
    }

    pub fn lock(&self) -> MutexGuard<'_, Workspace> {
        self.workspace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How long a workspace and its graphs will be in use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// For one answer. The graph is read straight from the cache's files, which is quickest.
    Brief,
    /// The graph is copied to memory, so that nothing that is done to those files later can harm it.
    Long,
}

/// What is known of the tree. Each fragment is what linking would give for these very files.
#[derive(Default)]
struct State {
    surroundings: Surroundings,
    /// Where the cache holds the manifests.
    manifests_blob: Option<Blob>,
    /// In order of path.
    files: Vec<File>,
    /// The built-in descriptions of well-known types, for the languages in use.
    library: Vec<File>,
    dependencies: Dependencies,
    /// Those, and all that opened files have led to.
    explored: Option<Dependencies>,
    /// The calls inside dependencies, by the file of definitions that was opened.
    opened: BTreeMap<String, Fragment>,
    /// Made on first need, so a tree that has not changed since it was saved opens without it.
    database: Option<Database>,
    remarks: Remarks,
    /// A hash of the settings that the files were linked with.
    settings: u64,
    is_saved: bool,
}

/// Hears how a refresh is getting on.
pub struct Observer<'a> {
    pub on_progress: &'a (dyn Fn(Progress) + Sync),
    /// Told of each folder that matters before it is listed or read, and of the root first.
    pub on_folder: &'a (dyn Fn(&Path) + Sync),
    /// During a first index, given the functions of the files read so far, and then the graph
    /// without dependencies.
    pub on_partial: Option<&'a (dyn Fn(Graph) + Sync)>,
}

impl<'a> Observer<'a> {
    pub fn of_progress(on_progress: &'a (dyn Fn(Progress) + Sync)) -> Observer<'a> {
        Observer { on_progress, on_folder: &|_| {}, on_partial: None }
    }
}

impl Workspace {
    /// Reads nothing yet.
    pub fn new(options: Options, lifetime: Lifetime) -> Workspace {
        let (cache, state) = (Cache::open(&options), State::default());
        Workspace {
            options,
            lifetime,
            cache,
            state,
            is_reported: false,
            has_walked: false,
            graph_file: None,
            unread: UnreadCache::default(),
        }
    }

    /// Brings it up to date with the files in `scope`. Returns the graph, unless that is the same as
    /// the last time.
    pub fn refresh(&mut self, scope: &Scope, observer: &Observer<'_>) -> Result<Option<Graph>> {
        let path = &self.options.path;
        let is_graph_file = path.is_file() && lang::language_of(&path.to_string_lossy()).is_none();
        self.unread.forget_if_touched(scope, |path| self.state.has_file_at(path));
        let mut graph = match is_graph_file {
            true => self.refresh_graph_file(observer)?,
            false => workers().install(|| self.refresh_tree(scope, observer))?,
        };
        if let Some(graph) = &mut graph {
            mark_entry_points(graph, &self.options.entry_points);
        }
        Ok(graph)
    }

    /// The graph of a workspace that is new.
    pub fn first_graph(&mut self, observer: &Observer<'_>) -> Result<Graph> {
        let graph = self.refresh(&Scope::Everything, observer)?;
        Ok(graph.expect("there is no graph before it to equal"))
    }

    fn refresh_graph_file(&mut self, observer: &Observer<'_>) -> Result<Option<Graph>> {
        let path = &self.options.path;
        crate::platform::files::absolute(path)?.parent().map(observer.on_folder);
        let digest = file::digest_of_file(path);
        if digest.is_some() && digest == self.graph_file {
            return Ok(None);
        }
        let Some(graph) = formats::open(path)? else {
            bail!(
                "{} is not a source file, graph or profile that callscope reads; try its folder",
                path.display()
            );
        };
        self.graph_file = digest;
        Ok(Some(graph))
    }
}

/// What to index, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A folder or one file.
    pub path: PathBuf,
    pub no_ignore: bool,
    /// Where the cache lives. With `None` it is neither read nor written.
    pub cache_folder: Option<PathBuf>,
    /// `OS/ARCH`; the host if `None`.
    pub target: Option<String>,
    /// Build macros, tags and features known to be set, as `NAME` or `NAME=VALUE`.
    pub defined: Vec<String>,
    /// Those known not to be set.
    pub undefined: Vec<String>,
    /// More folders to look for included files in, relative to the root.
    pub include_folders: Vec<String>,
    /// Globs of files to leave out, in the syntax of `.gitignore`.
    pub excludes: Vec<String>,
    /// Names of more functions that are started from outside.
    pub entry_points: Vec<String>,
    /// Rules for frameworks, beside the built-in ones.
    pub rules: Vec<Arc<Rule>>,
    /// The only languages to read; all if empty.
    pub languages: Vec<String>,
    /// Says where to look for dependencies. With `None`, nothing is read but the tree and manifests.
    pub dependencies: Option<Environment>,
    /// What an editor has in place of some files.
    pub unsaved: Unsaved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Walking { files_found: usize },
    Reading { files_read: usize, files_to_read: usize },
    Linking { files_to_link: usize },
}

/// Indexes once, and saves the cache. For tests and benchmarks, which need no workspace afterwards.
pub fn build(options: &Options, on_progress: &(dyn Fn(Progress) + Sync)) -> Result<Graph> {
    let mut workspace = Workspace::new(options.clone(), Lifetime::Long);
    let graph = workspace.first_graph(&Observer::of_progress(on_progress))?;
    workspace.save();
    Ok(graph)
}

/// The threads that index. They are apart from those that search, so that no key waits for them.
fn workers() -> &'static rayon::ThreadPool {
    /// Room for the deepest syntax that the limits allow. Only what is used counts.
    const STACK_BYTES: usize = 256 << 20;
    static WORKERS: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let workers = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        workers.expect("the system can start threads")
    });
    &WORKERS
}
