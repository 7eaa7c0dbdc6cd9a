//! Ties the frames of a stack trace to functions and lines.
//!
//! A trace often comes from another machine, and from another version of the source. So a frame goes
//! by its name first. The frames of each file then tell by how many lines it has moved, which
//! chooses among namesakes and places the frames that have no name.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use super::places::{Places, lines, spans};
use crate::cancel::{CancelToken, Cancellable};
use crate::formats::symbol::{Commands, FilesByName, PrintedName, keep_least, last_part};
use crate::formats::trace::{Frame, Stack};
use crate::graph::{Direction, EdgeKind, FileId, Function, FunctionId, Graph, Location, Tags};
use crate::lang;

/// Where a frame is in the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placed {
    pub function: FunctionId,
    /// As near as can be told, where the frame's line is now.
    pub location: Location,
}

/// A place for each frame of each stack, or `None` if the frame is not of the tree.
pub fn trace(
    analysis: &Analysis,
    stacks: &[Stack],
    cancel: &CancelToken,
) -> Cancellable<Vec<Vec<Option<Placed>>>> {
    let graph = analysis.graph();
    let (files, commands) = (FilesByName::new(graph), Commands::new(graph));
    let mut clues = Vec::new();
    for stack in stacks {
        let mut callee = String::new();
        for frame in &stack.frames {
            cancel.check()?;
            let clue = Clue::new(analysis, &files, &commands, frame, callee);
            callee = last_part(&clue.printed.plain).to_owned();
            clues.push(clue);
        }
    }
    let roots =
        FxHashSet::from_iter(clues.iter().filter_map(|it| it.root(graph, it.named_file(graph)?)));
    let has_positions =
        clues.iter().any(|it| !it.frame.file.is_empty() && !it.candidates.is_empty());
    let known = clues.iter().filter_map(|it| Some((it.frame.file.as_str(), it.named_file(graph)?)));
    let known = FxHashMap::from_iter(known.filter(|it| !it.0.is_empty()));
    for clue in &mut clues {
        // Where the tree's frames have positions, a bare `read` with none is some library's.
        if has_positions && clue.frame.file.is_empty() && !clue.printed.plain.contains('.') {
            clue.candidates.clear();
        }
        let vouched = clue.named_file(graph).or(known.get(clue.frame.file.as_str()).copied());
        clue.file = vouched.or_else(|| clue.file_by_path(graph, &roots));
    }
    let places = Places::new(graph, clues.iter().filter_map(|it| it.file));
    clues.iter_mut().for_each(|clue| clue.add_candidates_in_file(&places));

    let mut by_file: FxHashMap<FileId, Vec<&Clue<'_>>> = FxHashMap::default();
    for clue in clues.iter().filter(|it| it.frame.line > 0) {
        clue.file.inspect(|&file| by_file.entry(file).or_default().push(clue));
    }
    let drifts = by_file.into_iter().map(|(file, clues)| (file, drift(graph, &places, clues)));
    let drifts = FxHashMap::from_iter(drifts);
    let mut placed = clues.iter().map(|clue| {
        clue.place(graph, &places, clue.file.and_then(|it| drifts.get(&it)).copied().unwrap_or(0))
    });
    Ok(stacks.iter().map(|it| placed.by_ref().take(it.frames.len()).collect()).collect())
}

/// What is known of one frame.
struct Clue<'t> {
    frame: &'t Frame,
    printed: PrintedName,
    /// The bare name in the next frame inwards.
    callee: String,
    /// The files that have the name of the frame's, with how many parts of the paths agree.
    namesakes: Vec<(usize, FileId)>,
    file: Option<FileId>,
    /// The functions that its name may mean.
    candidates: Vec<FunctionId>,
    /// It is a closure inside one of the candidates.
    is_closure: bool,
}

impl<'t> Clue<'t> {
    fn new(
        analysis: &Analysis,
        files: &FilesByName<'_>,
        commands: &Commands<'_>,
        frame: &'t Frame,
        callee: String,
    ) -> Clue<'t> {
        let printed = PrintedName::new(&frame.name);
        // An installed package may be the tree itself, but a file's name alone does not show that.
        let least = if is_installed(&frame.file) { 2 } else { 1 };
        let namesakes = Vec::from_iter(files.namesakes(&frame.file).filter(|it| it.0 >= least));
        let agreement = |function: Function<'_>| {
            let file = function.location()?.file;
            let namesake = namesakes.iter().find(|it| it.1 == file).map(|it| it.0);
            namesake.or(frame.file.is_empty().then_some(0))
        };
        let mut named =
            printed.spellings.iter().filter(|_| !printed.is_anonymous).map(|spelling| {
                let all = analysis.snapshot.functions_called(last_part(&spelling.name));
                let rank = |&id: &FunctionId| {
                    let function = analysis.function(id);
                    Some((Reverse(agreement(function)?), spelling.fit(function, commands)?))
                };
                (
                    keep_least(all.filter(|it| rank(it).is_some()).collect(), rank),
                    spelling.is_closure,
                )
            });
        let (candidates, is_closure) = named.find(|it| !it.0.is_empty()).unwrap_or_default();
        Clue { frame, printed, callee, namesakes, file: None, candidates, is_closure }
    }

    /// The file of the candidates, if they agree on one.
    fn named_file(&self, graph: &Graph) -> Option<FileId> {
        let files =
            self.candidates.iter().filter_map(|&it| Some(graph.function(it).location()?.file));
        let mut files = BTreeSet::from_iter(files).into_iter();
        files.next().filter(|_| files.next().is_none())
    }

    /// What stood for the tree's root where the trace was made, if the frame is in `file`.
    fn root(&self, graph: &Graph, file: FileId) -> Option<&'t str> {
        let (printed, path) = (&self.frame.file, graph.path(file));
        let (root, tail) = printed.split_at_checked(printed.len().checked_sub(path.len())?)?;
        (tail.replace('\\', "/") == path).then_some(root)
    }

    /// With no name to vouch for it, a file must agree in a folder too, or lie under a known root.
    fn file_by_path(&self, graph: &Graph, roots: &FxHashSet<&str>) -> Option<FileId> {
        let is_sure = |&&(agreement, file): &&(usize, FileId)| {
            let root = self.root(graph, file);
            agreement > 1 || root.is_some_and(|it| roots.is_empty() || roots.contains(it))
        };
        let sure = self.namesakes.iter().filter(is_sure).filter(|_| self.candidates.is_empty());
        match keep_least(sure.collect(), |it| Reverse(it.0))[..] {
            [&(_, only)] => Some(only),
            _ => None,
        }
    }

    /// Node names a method after its receiver's class, and a crate may be built under another name.
    fn add_candidates_in_file(&mut self, places: &Places<'_>) {
        let Some(file) = self.file.filter(|_| self.candidates.is_empty()) else { return };
        let is_meant = |function: &Function<'_>| match self.frame.name.as_str() {
            "<module>" => function.is(Tags::TOP_LEVEL),
            _ => !self.printed.is_anonymous && function.name() == last_part(&self.printed.plain),
        };
        self.candidates = places.in_file(file).filter(is_meant).map(|it| it.id).collect();
    }

    /// The calls that `functions` make, each by its line and whether it has the callee's name.
    fn calls(
        &self,
        graph: &Graph,
        functions: impl Iterator<Item = FunctionId>,
    ) -> impl Iterator<Item = (u32, bool)> {
        let edges = functions.flat_map(|it| graph.edges(it, Direction::Callees));
        edges.filter(|it| it.kind() == EdgeKind::Call).flat_map(|edge| {
            let is_callee = graph.function(edge.callee).name() == self.callee;
            edge.sites().map(move |site| (site.location.line, is_callee))
        })
    }

    fn place(&self, graph: &Graph, places: &Places<'_>, drift: i64) -> Option<Placed> {
        let line = self.frame.line.saturating_add_signed(drift as i32);
        let around = |file| places.around(Location { file, line }).first().copied();
        let to_callee = |id| self.calls(graph, [id].into_iter()).filter(|it| it.1).map(|it| it.0);
        let named = self.candidates.iter().copied().min_by_key(|&id| {
            let (first, last) = lines(graph.function(id));
            let distance = if line == 0 { 0 } else { line.abs_diff(line.clamp(first, last)) };
            (
                distance,
                to_callee(id).next().is_none(),
                graph.preferred_variant(id) != id,
                last - first,
            )
        });
        let Some(named) = named.map(|it| graph.function(it)) else {
            let file = self.file.filter(|&it| self.may_go_by_line(graph, it))?;
            return Some(Placed { function: around(file)?, location: Location { file, line } });
        };
        let start = named.location()?;
        // The file may have moved by another amount here.
        let nearest_call = to_callee(named.id).min_by_key(|it| it.abs_diff(line));
        let line = if spans(named, line) { line } else { nearest_call.unwrap_or(start.line) };
        let inner =
            around(start.file).filter(|&it| self.is_closure && is_inside(graph, it, named.id));
        Some(Placed { function: inner.unwrap_or(named.id), location: Location { line, ..start } })
    }

    /// Another function may have moved to the line of a frame that has a name. But Node's names are
    /// often those of the property that a function was called through, and a C++ lambda is `operator()`.
    fn may_go_by_line(&self, graph: &Graph, file: FileId) -> bool {
        self.frame.name.is_empty()
            || self.printed.is_anonymous
            || self.frame.name.starts_with("operator()")
            || lang::family_of(graph.file_language(file)) == lang::family_of("javascript")
    }
}

/// The number of lines to add that best puts the frames of one file in their functions, and there on
/// calls of the next frames.
fn drift(graph: &Graph, places: &Places<'_>, mut clues: Vec<&Clue<'_>>) -> i64 {
    /// Enough to agree on, and a bound on the work for a dump of many threads.
    const MAX_WITNESSES: usize = 40;
    let mut seen = FxHashSet::default();
    clues.retain(|it| seen.len() < MAX_WITNESSES && seen.insert((it.frame.line, &it.callee)));
    let witnesses = Vec::from_iter(clues.iter().map(|clue| {
        let others = clue.file.into_iter().filter(|_| clue.candidates.is_empty());
        let others = others.flat_map(|it| places.in_file(it)).map(|it| it.id);
        let calls = clue.calls(graph, clue.candidates.iter().copied().chain(others));
        let ranges = clue.candidates.iter().map(|&it| lines(graph.function(it)));
        (i64::from(clue.frame.line), FxHashSet::from_iter(calls), Vec::from_iter(ranges))
    }));
    let drifts = witnesses.iter().flat_map(|(printed, calls, ranges)| {
        let to_callee = calls.iter().filter(|it| it.1 || !ranges.is_empty()).map(|it| it.0);
        let ends = ranges.iter().flat_map(|&(first, last)| [first, last]);
        to_callee.chain(ends).map(move |line| i64::from(line) - printed)
    });
    let merit = |&drift: &i64| {
        let mut counts = [0; 3];
        for (printed, calls, ranges) in &witnesses {
            let line = (printed + drift).max(0) as u32;
            counts[0] += u32::from(ranges.iter().any(|it| (it.0..=it.1).contains(&line)));
            counts[1] += u32::from(calls.contains(&(line, true)));
            // A frame need not be on a call, so that alone is no reason to doubt its line.
            counts[2] += u32::from(drift == 0 || calls.contains(&(line, false)));
        }
        (counts, Reverse(drift.abs()))
    };
    BTreeSet::from_iter(drifts.chain([0])).into_iter().max_by_key(merit).unwrap_or(0)
}

fn is_inside(graph: &Graph, closure: FunctionId, function: FunctionId) -> bool {
    std::iter::successors(Some(closure), |&it| graph.function(it).parent()).any(|it| it == function)
}

fn is_installed(path: &str) -> bool {
    path.split(['/', '\\']).any(|it| lang::holds_dependencies(it) || it.starts_with("python3"))
}
