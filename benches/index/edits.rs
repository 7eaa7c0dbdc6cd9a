//! How long an edit takes to show, in files chosen at random: in a command, and in the explorer.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use callscope::graph::{Direction, EdgeKind, Function, FunctionId, Graph, Tags};
use fastrand::Rng;
use regex::Regex;

use crate::explorer::Explorer;
use crate::{answer, spread};

const FILE_COUNT: usize = 10;
const KINDS: [&str; 3] = ["A call added inside a body", "A function renamed", "A function added"];

pub fn measure(graph: &Graph, cache: &Path, cold: Duration, seed: u64) -> Result<()> {
    let (tree, mut targets) = (graph.root(), Target::choose(graph, seed));
    ensure!(!targets.is_empty(), "no function has a call on a line of its own");
    let (mut commands, mut screens) = (Vec::new(), Vec::new());
    for (number, target) in targets.iter_mut().enumerate() {
        // Each edit brings in a word that is nowhere else, so the screen tells when it shows.
        let word = |kind: &str| format!("probe{kind}{number}x");
        let edits = [Target::add_call, Target::rename, Target::add_function];
        let (mut times, original) = (Vec::new(), target.clone());
        for (edit, kind) in edits.iter().zip(["a", "b", "c"]) {
            edit(target, &word(kind))?;
            times.push(answer(tree, cache)?.time);
        }
        commands.push(times);
        // Its callers get it back, so that renaming it again is as much work.
        *target = original;
        target.add_call(&word("a"))?;
        answer(tree, cache)?;

        let mut timed = |explorer: &Explorer, edit: Edit, word: &str| -> Result<Duration> {
            explorer.wait_until_idle()?;
            let saved = Instant::now();
            edit(target, word)?;
            // In a row of the tree, perhaps a folded one. In the source pane a bracket follows it.
            explorer.wait_for(&Regex::new(&format!("{word}[ ,]"))?)?;
            Ok(saved.elapsed())
        };
        // The function's callees show the new call, and that one's callers show the other edits.
        // It has no body, so its tree opens on its callers.
        let callers = Explorer::start(tree, cache, &["--at", &word("a")])?;
        let renamed = timed(&callers, Target::rename, &word("d"))?;
        let added = timed(&callers, Target::add_function, &word("e"))?;
        callers.quit()?;
        let callees = Explorer::start(tree, cache, &["--at", &word("d")])?;
        screens.push(vec![timed(&callees, Target::add_call, &word("f"))?, renamed, added]);
        callees.quit()?;
        eprintln!("{}: {:.2?}, {:.2?}", target.path.display(), commands[number], screens[number]);
    }
    for (place, all) in [("a command", commands), ("the explorer", screens)] {
        for (index, kind) in KINDS.iter().enumerate() {
            let times = Vec::from_iter(all.iter().map(|times| times[index]));
            spread(&format!("{kind}, in {place}"), times, cold);
        }
    }
    Ok(())
}

type Edit = fn(&mut Target, &str) -> std::io::Result<()>;

/// A function to edit.
#[derive(Clone)]
pub struct Target {
    path: PathBuf,
    lines: Vec<String>,
    name: String,
    /// Places among the lines: its name, a statement of it that is just a call, and its end.
    declaration: usize,
    call: usize,
    end: usize,
}

impl Target {
    /// One function from each of some files. Every file that has a suitable one is as likely.
    pub fn choose(graph: &Graph, seed: u64) -> Vec<Target> {
        let mut random = Rng::with_seed(seed);
        let mut by_file: Vec<Vec<FunctionId>> = vec![Vec::new(); graph.files().len()];
        for function in graph.functions().filter(|it| !it.is(Tags::MACRO | Tags::TOP_LEVEL)) {
            function.location().inspect(|it| by_file[it.file.index()].push(function.id));
        }
        random.shuffle(&mut by_file);
        let targets = by_file.into_iter().filter_map(|mut functions| {
            random.shuffle(&mut functions);
            functions.into_iter().find_map(|it| Target::at(graph, graph.function(it)))
        });
        targets.take(FILE_COUNT).collect()
    }

    fn at(graph: &Graph, function: Function<'_>) -> Option<Target> {
        let declared = function.location()?;
        let path = graph.absolute_path(declared.file);
        let text = fs::read_to_string(&path).ok()?;
        let lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
        let (declaration, end) = (declared.line as usize - 1, function.end_line() as usize - 1);
        let calls =
            graph.edges(function.id, Direction::Callees).filter(|it| it.kind() == EdgeKind::Call);
        let statements = calls.filter_map(|edge| {
            let call = edge.first_site().location.line as usize - 1;
            let statement = lines.get(call)?.trim().trim_end_matches(';');
            let is_alone = statement.starts_with(graph.function(edge.callee).name());
            (is_alone && statement.ends_with(')') && call > declaration).then_some(call)
        });
        let (call, name) = (statements.min()?, function.name().to_owned());
        let is_named = lines[declaration].contains(&format!(" {name}("));
        is_named.then_some(Target { path, lines, name, declaration, call, end })
    }

    pub fn add_call(&mut self, callee: &str) -> std::io::Result<()> {
        let model = &self.lines[self.call];
        let indent = &model[..model.len() - model.trim_start().len()];
        let ending = if model.trim_end().ends_with(';') { ";" } else { "" };
        self.lines.insert(self.call, format!("{indent}{callee}(){ending}\n"));
        self.end += 1;
        self.save()
    }

    fn rename(&mut self, name: &str) -> std::io::Result<()> {
        self.lines[self.declaration] = self.declaration_as(name);
        name.clone_into(&mut self.name);
        self.save()
    }

    /// Adds a copy of it after it.
    fn add_function(&mut self, name: &str) -> std::io::Result<()> {
        let mut copy = self.lines[self.declaration..=self.end].to_vec();
        copy[0] = self.declaration_as(name);
        self.lines.splice(self.end + 1..self.end + 1, copy);
        self.save()
    }

    fn declaration_as(&self, name: &str) -> String {
        self.lines[self.declaration].replacen(&format!(" {}(", self.name), &format!(" {name}("), 1)
    }

    fn save(&self) -> std::io::Result<()> {
        fs::write(&self.path, self.lines.concat())
    }
}
