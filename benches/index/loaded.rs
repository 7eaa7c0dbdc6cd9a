//! Search and questions on a tree that has been indexed. Each time is a median.

use std::fs::{self, File};
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use callscope::cancel::CancelToken;
use callscope::graph::{Direction, FunctionId, Graph};
use callscope::query::{self, Analysis, Exports, Filter, Recursion, Snapshot};
use callscope::search::{Query, Request, Searcher};

use crate::{keys, process, row};

const ROUNDS: usize = 7;
const QUERIES: [&str; 3] = ["r", "rea", "readconfig"];

/// `graph` is that of the tree at its root, and `cold` is the time that indexing it took.
pub fn measure(graph: Arc<Graph>, cold: Duration, scratch: &Path) -> Result<()> {
    let analysis = &Analysis::new(Snapshot::new(graph.clone()), Filter::default());
    let overview = query::overview(analysis, 1, &CancelToken::default())?;
    let most_called = overview.most_called.first().context("nothing is called")?.0;
    let widest = overview.widest.first().context("nothing calls")?.0;
    compare_with_fzf(&graph, scratch)?;
    search_in_memory(&graph)?;
    ask(analysis, widest, most_called, cold)?;
    keys::measure(graph, most_called, scratch)
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn median(mut time: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    (0..ROUNDS).map(|_| time()).collect::<Result<_>>().map(crate::median)
}

/// Both run as whole processes, and both print every match in order. callscope also checks that its
/// cache is current and loads the graph, while fzf reads the names from a file.
fn compare_with_fzf(graph: &Graph, scratch: &Path) -> Result<()> {
    let names = scratch.join("names");
    fs::write(&names, Vec::from_iter(graph.functions().map(|it| it.qualified())).join("\n"))?;
    for letters in QUERIES {
        let find = || {
            let mut command = Command::new(env!("CARGO_BIN_EXE_callscope"));
            command.args(["find", letters]).arg(graph.root());
            Ok(process::run(command.env("CALLSCOPE_CACHE_DIR", scratch.join("cache")))?.time)
        };
        let fzf = || {
            let mut command = Command::new("fzf");
            Ok(process::run(command.args(["--filter", letters]).stdin(File::open(&names)?))?.time)
        };
        // fzf may not be installed.
        let Ok(fzf) = median(fzf) else { break };
        // The first run fills the cache.
        find()?;
        row(&format!("`callscope find {letters}`, against `fzf --filter`"), median(find)?, fzf);
    }
    Ok(())
}

/// What a key costs the explorer, which keeps its index of names and asks for a few screens only.
fn search_in_memory(graph: &Graph) -> Result<()> {
    for letters in QUERIES {
        let (query, cancel) = (Query::parse(letters)?, CancelToken::default());
        // A new searcher each time, or it would only narrow the matches of the round before.
        let time = median(|| {
            let mut searcher = Searcher::new(graph);
            Ok(timed(|| searcher.search(graph, &Request::new(&query, 200), &cancel)))
        })?;
        println!("| Search for `{letters}` in memory, the best 200 | {time:.2?} | |");
    }
    Ok(())
}

fn ask(analysis: &Analysis, from: FunctionId, to: FunctionId, cold: Duration) -> Result<()> {
    let cancel = &CancelToken::default();
    analysis.snapshot.prepare(cancel)?;
    let questions: [(&str, &dyn Fn() -> Duration); 8] = [
        ("Paths", &|| timed(|| query::paths(analysis, Some(from), to, 10, cancel))),
        ("Reach", &|| timed(|| query::reach_count(analysis, to, Direction::Callers, cancel))),
        ("Impact", &|| timed(|| query::impact(analysis, &[to], cancel))),
        ("Cycles", &|| timed(|| query::cycles(analysis, Recursion::Direct, cancel))),
        ("Unused", &|| timed(|| query::unused(analysis, Exports::Used, cancel))),
        ("Overview", &|| timed(|| query::overview(analysis, 20, cancel))),
        ("Packages", &|| timed(|| query::packages::packages(analysis, cancel))),
        ("The ways in", &|| {
            // A snapshot keeps them, so each round needs a new one.
            let snapshot = Snapshot::new(analysis.snapshot.graph.clone());
            timed(|| snapshot.ways_in(cancel).is_ok())
        }),
    ];
    for (question, time) in questions {
        row(&format!("{question}, against cold"), median(|| Ok(time()))?, cold);
    }
    Ok(())
}
