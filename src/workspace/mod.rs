//! From a path to a graph: walk, cache, extract in parallel, link and watch.

mod cache;
pub mod changes;
mod indexer;
mod link;
mod live;
mod read;
mod revision;
mod walk;

use std::path::PathBuf;
use std::sync::LazyLock;

pub use live::{Live, Update};

use crate::graph::Graph;
use indexer::{Indexer, Observer};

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
    /// The only languages to read; all if empty.
    pub languages: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Walking { files_found: usize },
    Reading { files_read: usize, files_to_read: usize },
    Linking,
}

/// Indexes once.
pub fn build(options: &Options, on_progress: &(dyn Fn(Progress) + Sync)) -> anyhow::Result<Graph> {
    let observer = Observer { on_progress, on_folders: &|_| {}, on_partial: None };
    let graph = Indexer::new(options.clone(), false).run(&observer)?;
    Ok(graph.expect("a first run has no graph before it to equal"))
}

/// The threads that index. They are apart from those that search, so that no key waits for them.
fn workers() -> &'static rayon::ThreadPool {
    /// Room for the deepest syntax and evaluation that the limits allow. Only what is used counts.
    const STACK_BYTES: usize = 256 << 20;
    static WORKERS: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let workers = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        workers.expect("the system can start threads")
    });
    &WORKERS
}
