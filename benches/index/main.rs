//! Times callscope on a tree beside a bare parse, cscope, fzf and ripgrep, and prints ratios from one run.
//!
//! ```sh
//! cargo bench --bench index -- TREE [--only cold,edits] [--baseline PROGRAM]
//! cargo bench --bench index -- TREE --copies WORD
//! cargo bench --bench index -- TREE --dependencies
//! ```
//!
//! It works on a copy of the tree. With `--copies` it compares one copy with ten, in each of which
//! WORD, a part of every package's name, is made unique.

mod edits;
mod explorer;
mod keys;
mod loaded;
mod process;
mod server;
mod text_search;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use callscope::graph::Graph;
use callscope::query::{Analysis, Filter, Snapshot};
use callscope::workspace::{self, Options};
use callscope::{lang, text};
use clap::{Parser, ValueEnum};
use explorer::Explorer;
use process::Cost;
use rayon::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Arguments {
    /// By default, callscope's own source.
    #[arg(default_value = "src")]
    tree: PathBuf,
    /// What to measure beside the cold index. By default, everything.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Measure>,
    /// Another build of callscope, to compare the cold index with.
    #[arg(long, value_name = "PROGRAM")]
    baseline: Option<PathBuf>,
    /// Chooses the files to edit.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, value_name = "WORD")]
    copies: Option<String>,
    /// Compare the index with and without dependencies, on the tree itself.
    #[arg(long)]
    dependencies: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Measure {
    /// Nothing more.
    Cold,
    Parse,
    Cscope,
    Unchanged,
    Edits,
    Text,
    /// Requests to `callscope mcp`.
    Server,
    /// Search, questions, keys and idling.
    Loaded,
}

fn main() -> Result<()> {
    // SAFETY: nothing has been parsed yet, and there is no other thread.
    unsafe { lang::shared::syntax::use_fast_allocator() };
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    println!("| Measure | Figures | Ratio |\n| --- | --- | --- |");
    match &arguments.copies {
        Some(word) => compare_sizes(&arguments.tree, word, scratch.path()),
        None if arguments.dependencies => compare_dependencies(&arguments.tree, scratch.path()),
        None => measure(&arguments, scratch.path()),
    }
}

fn measure(arguments: &Arguments, scratch: &Path) -> Result<()> {
    let (tree, cache) = (scratch.join("tree"), scratch.join("cache"));
    copy(&arguments.tree, &tree, is_indexed, |text| text)?;
    let graph =
        Arc::new(workspace::build(&Options { path: tree.clone(), ..Options::default() }, &|_| {})?);
    let is_wanted = |measure| arguments.only.is_empty() || arguments.only.contains(&measure);
    let (mut colds, mut baselines, mut parses) = (Vec::new(), Vec::new(), Vec::new());
    // They take turns, so that a busy spell falls on all of them.
    for _ in 0..ROUNDS {
        parses.extend(is_wanted(Measure::Parse).then(|| bare_parse(&graph)));
        if let Some(program) = &arguments.baseline {
            baselines.push(answer_anew(program, &tree, &cache)?);
        }
        colds.push(answer_anew(PROGRAM.as_ref(), &tree, &cache)?);
    }
    let cold = median_cost(&colds);
    println!("| Cold index | {:.2?}, {} | |", cold.time, cold.memory());
    if !baselines.is_empty() {
        compare("Cold index, against the baseline", cold, median_cost(&baselines));
    }
    if !parses.is_empty() {
        row("Cold index, against a bare parse", cold.time, median(parses));
    }
    if is_wanted(Measure::Cscope)
        && let Some(cscope) = cscope(&graph, scratch)?
    {
        row("Cold index, against `cscope -bkq`", cold.time, cscope.time);
    }
    if is_wanted(Measure::Unchanged) {
        let runs = (0..SHORT_ROUNDS).map(|_| answer(&tree, &cache)).collect::<Result<Vec<_>>>()?;
        row("Unchanged tree, against cold", median_cost(&runs).time, cold.time);
    }
    if is_wanted(Measure::Edits) {
        edits::measure(&graph, &cache, cold.time, arguments.seed)?;
    }
    if is_wanted(Measure::Text) {
        text_search::measure(&Analysis::new(Snapshot::new(graph.clone()), Filter::default()))?;
    }
    if is_wanted(Measure::Server) {
        // An answer also searches the files that are not indexed, for its blind spots.
        copy(&arguments.tree, &tree, |name| !is_indexed(name), |text| text)?;
        server::measure(&graph, &cache, cold.time, arguments.seed)?;
    }
    if is_wanted(Measure::Loaded) {
        let explorer = Explorer::start(&tree, &cache, &[])?;
        explorer.wait_until_idle()?;
        if let Some(time) = explorer.cpu_time_in(Duration::from_secs(5)) {
            println!("| CPU while idle | {time:?} in 5 s | |");
        }
        // It starts in the search, where `q` is a letter.
        explorer.press("\x03")?;
        loaded::measure(graph, cold.time, scratch)?;
    }
    Ok(())
}

fn compare_sizes(original: &Path, word: &str, scratch: &Path) -> Result<()> {
    let [one, ten] = [1, 10].map(|count| {
        let tree = scratch.join(format!("{count} copies"));
        for number in 0..count {
            let rename = |bytes: Vec<u8>| {
                text::decode(&bytes).replace(word, &format!("{word}{number}")).into()
            };
            copy(original, &tree.join(number.to_string()), is_indexed, rename)?;
        }
        anyhow::Ok(tree)
    });
    let (small, large, cache) = (one?, ten?, scratch.join("cache"));
    let (mut ones, mut tens) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        ones.push(answer_anew(PROGRAM.as_ref(), &small, &cache)?);
        tens.push(answer_anew(PROGRAM.as_ref(), &large, &cache)?);
    }
    compare("Ten copies, against one", median_cost(&tens), median_cost(&ones));
    Ok(())
}

/// A copy of the tree would lack the dependencies that lie in it.
fn compare_dependencies(tree: &Path, scratch: &Path) -> Result<()> {
    let kinds = [("with", &[][..]), ("without", &["--no-dependencies"])];
    for (measure, is_cold) in [("Cold", true), ("Warm", false)] {
        let mut runs = [Vec::new(), Vec::new()];
        for _ in 0..SHORT_ROUNDS {
            for ((name, flags), runs) in kinds.iter().zip(&mut runs) {
                let cache = scratch.join(name);
                if is_cold {
                    _ = fs::remove_dir_all(&cache);
                }
                let mut command = Command::new(PROGRAM);
                command.arg("stats").arg(tree).args(*flags).env("CALLSCOPE_CACHE_DIR", cache);
                runs.push(process::run(&mut command)?);
            }
        }
        let [with, without] = runs.map(|it| median_cost(&it));
        compare(&format!("{measure}, against `--no-dependencies`"), with, without);
    }
    Ok(())
}

fn compare(measure: &str, ours: Cost, other: Cost) {
    row(measure, ours.time, other.time);
    let ratio = ours.peak_bytes as f64 / other.peak_bytes as f64;
    println!("| Their peak memory | {} against {} | {ratio:.2} |", ours.memory(), other.memory());
}

fn row(measure: &str, ours: Duration, other: Duration) {
    println!("| {measure} | {ours:.2?} against {other:.2?} | {} |", ratio(ours, other));
}

/// The median and the worst of `times`, each against `cold`.
fn spread(measure: &str, times: Vec<Duration>, cold: Duration) {
    let (worst, median) = (times.iter().copied().max().unwrap_or_default(), median(times));
    let ratios = format!("{}; the worst {}", ratio(median, cold), ratio(worst, cold));
    println!("| {measure} | {median:.2?}; the worst {worst:.2?} | {ratios} |");
}

fn ratio(ours: Duration, other: Duration) -> String {
    match ours.div_duration_f64(other) {
        ratio if ratio < 0.25 => format!("1/{:.1}", 1.0 / ratio),
        ratio => format!("{ratio:.2}"),
    }
}

fn is_indexed(path: &str) -> bool {
    lang::language_of(path).is_some() || lang::is_manifest(path)
}

fn copy(
    from: &Path,
    to: &Path,
    is_wanted: fn(&str) -> bool,
    change: impl Fn(Vec<u8>) -> Vec<u8>,
) -> Result<()> {
    for entry in ignore::Walk::new(from) {
        let path = entry?.into_path();
        if path.is_file() && is_wanted(&path.to_string_lossy()) {
            let target = to.join(path.strip_prefix(from)?);
            fs::create_dir_all(target.parent().unwrap_or(to))?;
            fs::write(target, change(fs::read(&path)?))?;
        }
    }
    // The cache reads a file again for as long as it is this new.
    std::thread::sleep(Duration::from_millis(2100));
    Ok(())
}

const PROGRAM: &str = env!("CARGO_BIN_EXE_callscope");

/// From the start of a command to its exit.
fn answer(tree: &Path, cache: &Path) -> Result<Cost> {
    answer_of(PROGRAM.as_ref(), tree, cache)
}

fn answer_anew(program: &Path, tree: &Path, cache: &Path) -> Result<Cost> {
    _ = fs::remove_dir_all(cache);
    answer_of(program, tree, cache)
}

fn answer_of(program: &Path, tree: &Path, cache: &Path) -> Result<Cost> {
    let mut command = Command::new(program);
    process::run(command.args(["find", "main"]).arg(tree).env("CALLSCOPE_CACHE_DIR", cache))
}

/// How often a cold index is timed, and how often a run that takes under a second.
const ROUNDS: usize = 3;
const SHORT_ROUNDS: usize = 15;

/// Of an even number, the greater of the middle two.
fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    values.sort();
    values[values.len() / 2]
}

fn median_cost(costs: &[Cost]) -> Cost {
    Cost {
        time: median(costs.iter().map(|it| it.time).collect()),
        peak_bytes: median(costs.iter().map(|it| it.peak_bytes).collect()),
    }
}

/// Reading and parsing each file, on the same cores and with the same allocator.
fn bare_parse(graph: &Graph) -> Duration {
    let files: Vec<_> = graph.files().collect();
    let start = Instant::now();
    files.par_iter().with_max_len(1).for_each(|&file| {
        let grammar = lang::language_named(graph.file_language(file), graph.path(file))
            .and_then(|it| it.grammar);
        if let Some((grammar, text)) =
            grammar.zip(text::read_source(&graph.absolute_path(file)).ok())
        {
            grammar.bare_parse(&text);
        }
    });
    start.elapsed()
}

/// `None` unless most of the tree is C and cscope is installed.
fn cscope(graph: &Graph, scratch: &Path) -> Result<Option<Cost>> {
    let paths = graph.files().map(|file| graph.path(file));
    let c_files: Vec<&str> =
        paths.filter(|path| path.ends_with(".c") || path.ends_with(".h")).collect();
    if c_files.len() < graph.files().len() / 2 {
        return Ok(None);
    }
    let list = scratch.join("cscope.files");
    fs::write(&list, c_files.join("\n"))?;
    let mut command = Command::new("cscope");
    command.arg("-bkq").arg("-i").arg(list).arg("-f").arg(scratch.join("cscope.out"));
    Ok(process::run(command.current_dir(graph.root())).ok())
}
