//! Times callscope on a tree beside a bare parse, cscope and fzf, and prints ratios from one run.
//!
//! ```sh
//! cargo bench --bench index -- TREE [--cold-only]
//! cargo bench --bench index -- TREE --copies WORD
//! ```
//!
//! It works on a copy of the tree. With `--copies` it compares one copy with ten, in each of which
//! WORD, a part of every package's name, is made unique.

mod edits;
mod loaded;
mod process;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use callscope::graph::Graph;
use callscope::workspace::{self, Options};
use callscope::{lang, text};
use clap::Parser;
use edits::Edits;
use process::Cost;
use rayon::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Arguments {
    /// By default, callscope's own source.
    #[arg(default_value = "src")]
    tree: PathBuf,
    /// Stop after the cold index and the bare parse.
    #[arg(long)]
    cold_only: bool,
    #[arg(long, value_name = "WORD")]
    copies: Option<String>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    // SAFETY: nothing has been parsed yet, and there is no other thread.
    unsafe { lang::shared::syntax::use_fast_allocator() };
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    println!("| Measure | Figures | Ratio |\n| --- | --- | --- |");
    match &arguments.copies {
        Some(word) => compare_sizes(&arguments.tree, word, scratch.path()),
        None => measure(&arguments, scratch.path()),
    }
}

fn measure(arguments: &Arguments, scratch: &Path) -> Result<()> {
    let (tree, cache) = (scratch.join("tree"), scratch.join("cache"));
    copy(&arguments.tree, &tree, |text| text)?;
    let graph = workspace::build(&Options { path: tree.clone(), ..Options::default() }, &|_| {})?;
    let mut parse = Duration::MAX;
    // The two take turns, so that a busy spell falls on both.
    let cold = quickest(|| {
        parse = parse.min(bare_parse(&graph));
        answer_anew(&tree, &cache)
    })?;
    row("Cold index, against a bare parse", cold.time, parse);
    println!("| Peak memory | {} | |", cold.memory());
    if arguments.cold_only {
        return Ok(());
    }
    if let Some(cscope) = cscope(&graph, scratch)? {
        row("Cold index, against `cscope -bkq`", cold.time, cscope.time);
    }
    row("Unchanged tree, against cold", quickest(|| answer(&tree, &cache))?.time, cold.time);
    let mut edits = Edits::in_the_middle_of(&graph).context("no call has a line to itself")?;
    for (label, edit) in [
        ("A call added to one file", Edits::add_call as fn(&mut Edits) -> _),
        ("A function renamed in one file", Edits::rename_function),
    ] {
        let edited = quickest(|| edit(&mut edits).map(|()| answer(&tree, &cache))?)?;
        row(&format!("{label}, against cold"), edited.time, cold.time);
    }
    println!("| CPU while idle | {} | |", process::idle_cpu(&tree, &cache)?);
    loaded::measure(graph, cold.time, scratch)
}

fn compare_sizes(original: &Path, word: &str, scratch: &Path) -> Result<()> {
    let [one, ten] = [1, 10].map(|count| {
        let tree = scratch.join(format!("{count} copies"));
        for number in 0..count {
            let rename = |bytes: Vec<u8>| {
                text::decode(&bytes).replace(word, &format!("{word}{number}")).into()
            };
            copy(original, &tree.join(number.to_string()), rename)?;
        }
        anyhow::Ok(tree)
    });
    let (small, large, cache) = (one?, ten?, scratch.join("cache"));
    // One copy is timed over ten runs, since a single short one could fit in a quiet spell.
    let one = quickest(|| {
        let runs: Vec<Cost> =
            (0..10).map(|_| answer_anew(&small, &cache)).collect::<Result<_>>()?;
        let time = runs.iter().map(|run| run.time).sum::<Duration>() / 10;
        Ok(Cost { time, peak_bytes: runs[0].peak_bytes })
    })?;
    let ten = quickest(|| answer_anew(&large, &cache))?;
    row("Ten copies, against one", ten.time, one.time);
    let ratio = ten.peak_bytes as f64 / one.peak_bytes as f64;
    println!("| Their memory | {} against {} | {ratio:.1} |", ten.memory(), one.memory());
    Ok(())
}

fn row(measure: &str, ours: Duration, other: Duration) {
    let ratio = match ours.div_duration_f64(other) {
        ratio if ratio < 0.25 => format!("1/{:.1}", 1.0 / ratio),
        ratio => format!("{ratio:.2}"),
    };
    println!("| {measure} | {ours:.2?} against {other:.2?} | {ratio} |");
}

/// Copies the files that callscope reads.
fn copy(from: &Path, to: &Path, change: impl Fn(Vec<u8>) -> Vec<u8>) -> Result<()> {
    for entry in ignore::Walk::new(from) {
        let path = entry?.into_path();
        let name = path.to_string_lossy();
        if path.is_file() && (lang::language_of(&name).is_some() || lang::is_manifest(&name)) {
            let target = to.join(path.strip_prefix(from)?);
            fs::create_dir_all(target.parent().unwrap_or(to))?;
            fs::write(target, change(fs::read(&path)?))?;
        }
    }
    // The cache reads a file again for as long as it is this new.
    std::thread::sleep(Duration::from_millis(2100));
    Ok(())
}

/// From the start of the program to its answer.
fn answer(tree: &Path, cache: &Path) -> Result<Cost> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_callscope"));
    process::run(command.args(["find", "main"]).arg(tree).env("CALLSCOPE_CACHE_DIR", cache))
}

fn answer_anew(tree: &Path, cache: &Path) -> Result<Cost> {
    _ = fs::remove_dir_all(cache);
    answer(tree, cache)
}

/// Each time is the least of this many or more, since other work on the machine can only add to it.
const ROUNDS: usize = 3;

/// A short run is repeated for this long, so that some of its rounds fall in a quiet spell.
const SPAN: Duration = Duration::from_secs(15);

fn quickest(mut run: impl FnMut() -> Result<Cost>) -> Result<Cost> {
    let start = Instant::now();
    let rounds = (0..).take_while(|&round| round < ROUNDS || start.elapsed() < SPAN);
    let costs: Vec<Cost> = rounds.map(|_| run()).collect::<Result<_>>()?;
    costs.into_iter().min_by_key(|cost| cost.time).context("no rounds")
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
