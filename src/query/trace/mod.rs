//! Ties the frames of a stack trace to functions and lines.
//!
//! A trace often comes from another machine, and from another version of the source. So a frame goes
//! by its name first. The frames of each file then tell by how many lines it has moved, which
//! chooses among namesakes and places the frames that have no name.

mod drift;
mod files;

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Analysis;
use super::places::Places;
use crate::cancel::{CancelToken, Cancellable};
use crate::formats::symbol::{Commands, FilesByName, Fit, PrintedName, keep_least, last_part};
use crate::formats::trace::{Frame, Stack};
use crate::graph::{Direction, EdgeKind, FileId, Function, FunctionId, Graph, Location, Tags};
use crate::lang::{self, FAMILIES, FrameNames};
use drift::drift;
use files::{Namesake, Root, likeliest_roots, namesakes};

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
    choose_files(graph, &mut clues);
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

fn choose_files(graph: &Graph, clues: &mut [Clue<'_>]) {
    let mut roots = likeliest_roots(clues.iter().filter_map(|it| it.named_file(graph)));
    let qualified = clues.iter().filter(|it| it.is_qualified);
    roots.extend(qualified.filter_map(|it| Some(it.named_file(graph)?.root.clone())));
    roots.dedup();
    let has_positions = clues.iter().any(|it| it.named_file(graph).is_some());
    for clue in clues.iter_mut().filter(|it| !it.is_qualified) {
        let is_elsewhere = match clue.named_file(graph) {
            Some(it) => !it.root.is_relative() && !roots.contains(&it.root),
            // Where the tree's frames have positions, a bare `read` with none is some library's.
            None => has_positions && clue.frame.file.is_empty(),
        };
        clue.candidates.retain(|_| !is_elsewhere);
    }
    for clue in clues {
        let named = clue.named_file(graph).map(|it| it.file);
        clue.file = named.or_else(|| clue.file_by_path(graph, &roots));
    }
}

/// What is known of one frame.
struct Clue<'t> {
    frame: &'t Frame,
    printed: PrintedName,
    /// The bare name in the next frame inwards.
    callee: String,
    namesakes: Vec<Namesake<'t>>,
    file: Option<FileId>,
    /// The functions that its name may mean.
    candidates: Vec<FunctionId>,
    /// It is a closure inside one of the candidates.
    is_closure: bool,
    /// Its name has a package, and is the whole name of the candidates.
    is_qualified: bool,
}

impl<'t> Clue<'t> {
    fn new(
        analysis: &'t Analysis,
        files: &FilesByName<'t>,
        commands: &Commands<'_>,
        frame: &'t Frame,
        callee: String,
    ) -> Clue<'t> {
        let printed = PrintedName::new(&frame.name);
        let namesakes = namesakes(analysis.graph(), files, frame);
        let mut spellings = printed.spellings.iter().filter(|_| !printed.is_anonymous);
        let named = spellings.find_map(|spelling| {
            let rank = |&id: &FunctionId| {
                let function = analysis.function(id);
                let (file, fit) = (function.file()?, spelling.fit(function, commands)?);
                let is_qualified = fit != Fit::Tail && function.name() != function.qualified();
                let namesake = namesakes.iter().find(|it| it.file == file);
                let agreement = match namesake.filter(|it| is_qualified || !it.seems_foreign) {
                    None => frame.file.is_empty().then_some(0)?,
                    Some(it) => it.agreement,
                };
                Some((Reverse(agreement), fit, is_qualified))
            };
            let all = analysis.snapshot.functions_called(last_part(&spelling.name));
            let best = keep_least(all.filter(|it| rank(it).is_some()).collect(), rank);
            let is_qualified = rank(best.first()?)?.2;
            Some((best, spelling.is_closure, is_qualified))
        });
        let (candidates, is_closure, is_qualified) = named.unwrap_or_default();
        Clue { frame, printed, callee, namesakes, file: None, candidates, is_closure, is_qualified }
    }

    /// The file of the candidates, if they agree on one.
    fn named_file(&self, graph: &Graph) -> Option<&Namesake<'t>> {
        let file_of = |&id: &FunctionId| graph.function(id).file();
        let file = file_of(self.candidates.first()?)?;
        let are_agreed = self.candidates.iter().all(|it| file_of(it) == Some(file));
        self.namesakes.iter().find(|it| are_agreed && it.file == file)
    }

    /// With no name to vouch for it, a file must lie under a known root. If none is known, its whole
    /// path must agree.
    fn file_by_path(&self, graph: &Graph, roots: &[Root<'_>]) -> Option<FileId> {
        let is_sure = |it: &&Namesake<'_>| {
            let has_whole_names = frame_names(graph, it.file) == FrameNames::Whole;
            let is_plain = it.root.is_relative() || roots.is_empty() && it.root.is_whole();
            let may_be_renamed = !has_whole_names || self.is_nameless();
            !it.seems_foreign && (roots.contains(&it.root) || is_plain && may_be_renamed)
        };
        let sure = self.namesakes.iter().filter(is_sure).filter(|_| self.candidates.is_empty());
        match keep_least(sure.collect(), |it| Reverse(it.agreement))[..] {
            [only] => Some(only.file),
            _ => None,
        }
    }

    fn is_nameless(&self) -> bool {
        self.frame.name.is_empty()
            || self.printed.is_anonymous
            || self.frame.name.starts_with("operator()")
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
            let (first, last) = graph.function(id).lines();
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
        let line = if named.spans(line) { line } else { nearest_call.unwrap_or(start.line) };
        let inner =
            around(start.file).filter(|&it| self.is_closure && is_inside(graph, it, named.id));
        Some(Placed { function: inner.unwrap_or(named.id), location: Location { line, ..start } })
    }

    /// Another function may have moved to the line of a frame that has a name.
    fn may_go_by_line(&self, graph: &Graph, file: FileId) -> bool {
        self.is_nameless() || frame_names(graph, file) == FrameNames::Loose
    }
}

fn is_inside(graph: &Graph, closure: FunctionId, function: FunctionId) -> bool {
    std::iter::successors(Some(closure), |&it| graph.function(it).parent()).any(|it| it == function)
}

fn frame_names(graph: &Graph, file: FileId) -> FrameNames {
    let family = lang::family_of(graph.file_language(file));
    family.map_or(FrameNames::Partial, |it| FAMILIES[it].frame_names)
}
