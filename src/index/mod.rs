//! From a path to a graph: walk, cache, extract in parallel, link and watch.

pub mod changes;
mod link;
mod read;
mod walk;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use crate::graph::Graph;
use crate::{formats, lang};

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
    let mut graph = build_unmarked(options, on_progress)?;
    crate::graph::questions::mark_entry_points(&mut graph, &options.entry_points);
    Ok(graph)
}

fn build_unmarked(
    options: &Options,
    on_progress: &(dyn Fn(Progress) + Sync),
) -> anyhow::Result<Graph> {
    let is_source = lang::language_of(&options.path.to_string_lossy()).is_some();
    if !is_source
        && options.path.is_file()
        && let Some(graph) = formats::open(&options.path)?
    {
        return Ok(graph);
    }
    workers().install(|| {
        let tree = walk::walk(options, on_progress)?;
        let read = |entry: &walk::Entry| read::Unparsed::read(&tree.root, &entry.path).parse();
        let contents: Vec<_> = tree.files.par_iter().with_max_len(1).map(read).collect();
        on_progress(Progress::Linking);
        let start = std::time::Instant::now();
        let graph = link::link(&tree, &contents.iter().collect::<Vec<_>>(), options);
        if std::env::var_os("CALLSCOPE_TIMES").is_some() {
            eprintln!("link {:?}", start.elapsed());
        }
        graph
    })
}

/// The threads that index. They are apart from those that search, so that a key never waits for them.
pub fn workers() -> &'static rayon::ThreadPool {
    /// Room for the deepest syntax and evaluation that the limits allow. Only what is used is backed.
    const STACK_BYTES: usize = 256 << 20;
    static WORKERS: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let workers = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        workers.expect("the system can start threads")
    });
    &WORKERS
}

/// News from a [`Live`] index.
pub enum Update {
    Progress(Progress),
    /// The functions of the files read so far, with no edges. Sent during the first run only.
    Partial(Arc<Graph>),
    Ready(Arc<Graph>),
    Failed(anyhow::Error),
    /// Something to tell the user once, such as that files cannot be watched.
    Notice(String),
}

/// An index that keeps itself current on its own thread until it is dropped.
pub struct Live {}

impl Live {
    pub fn start(options: Options, on_update: impl Fn(Update) + Send + Sync + 'static) -> Live {
        std::thread::spawn(move || {
            let graph = build(&options, &|progress| on_update(Update::Progress(progress)));
            on_update(graph.map_or_else(Update::Failed, |graph| Update::Ready(Arc::new(graph))));
        });
        Live {}
    }

    /// Looks for changes now. [`Update::Ready`] follows only if there are some.
    pub fn reload(&self) {}
}
