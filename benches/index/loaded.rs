//! What is measured on a graph that is already in memory: search, keys and questions.

use std::fs::{self, File};
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use callscope::graph::{Direction, FunctionId, Graph};
use callscope::query::{self, Exports, Filter, Recursion};
use callscope::search::{Query, Request, Searcher};
use callscope::tui::{self, Headless};
use callscope::workspace::Update;

use crate::{ROUNDS, process, quickest, row};

pub fn measure(graph: Graph, cold: Duration, scratch: &Path) -> Result<()> {
    graph.prepare();
    let overview = query::overview(&graph, &Filter::default(), 1);
    let most_called = overview.most_called.first().context("nothing is called")?.0;
    let widest = overview.widest.first().context("nothing calls")?.0;
    search(&graph, scratch)?;
    ask(&graph, widest, most_called, cold);
    press_keys(graph, most_called)
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn least(mut time: impl FnMut() -> Duration) -> Duration {
    (0..ROUNDS).map(|_| time()).min().unwrap_or_default()
}

fn search(graph: &Graph, scratch: &Path) -> Result<()> {
    let names = scratch.join("names");
    fs::write(&names, Vec::from_iter(graph.functions().map(|it| it.qualified())).join("\n"))?;
    for letters in ["r", "rea", "readconfig"] {
        let query = Query::parse(letters)?;
        let ours = least(|| {
            let mut searcher = Searcher::new(graph);
            timed(|| searcher.search(graph, &Request::new(&query, 200)))
        });
        let fzf = || {
            process::run(Command::new("fzf").args(["--filter", letters]).stdin(File::open(&names)?))
        };
        if let Ok(fzf) = quickest(fzf) {
            row(&format!("Search for `{letters}`, against `fzf --filter`"), ours, fzf.time);
        }
    }
    Ok(())
}

fn ask(graph: &Graph, from: FunctionId, to: FunctionId, cold: Duration) {
    let filter = &Filter::default();
    let times = [
        ("Paths", least(|| timed(|| query::paths(graph, filter, from, to, 10)))),
        ("Reach", least(|| timed(|| query::reach_count(graph, filter, to, Direction::Callers)))),
        ("Impact", least(|| timed(|| query::impact(graph, filter, &[to])))),
        ("Cycles", least(|| timed(|| query::cycles(graph, filter, Recursion::Direct)))),
        ("Unused", least(|| timed(|| query::unused(graph, filter, Exports::Used)))),
        ("Overview", least(|| timed(|| query::overview(graph, filter, 20)))),
    ];
    for (question, time) in times {
        row(&format!("{question}, against cold"), time, cold);
    }
}

/// Types the name of the most called function, opens its callers and scrolls through them.
fn press_keys(graph: Graph, most_called: FunctionId) -> Result<()> {
    let name = graph.function(most_called).qualified().replace('<', "");
    let mut explorer = Headless::new(tui::Options::default(), None)?;
    explorer.update(Update::Ready(Arc::new(graph)));
    let mut frames = Vec::new();
    for keys in [&name, "<enter>c", &"j".repeat(200), &"<ctrl-d>".repeat(100), "Glkkgc"] {
        frames.extend(Headless::keys(keys)?.into_iter().map(|key| explorer.send(key)));
        frames.push(explorer.settle());
    }
    frames.sort();
    let (percentile, slowest) = (frames[frames.len() * 99 / 100], frames[frames.len() - 1]);
    println!("| Key to frame, 99th percentile | {percentile:.1?}; the slowest {slowest:.1?} | |");
    Ok(())
}
