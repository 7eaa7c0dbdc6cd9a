//! Takes a profile and a graph, and yields the graph with what was only observed added to it, and
//! its costs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::call_table::CallTable;
use super::matching::{Match, match_frames};
use super::{Frame, Line, Profile};
use crate::formats::symbol;
use crate::graph::cost::{Costs, Place, Step};
use crate::graph::{
    Builder, CallSite, Confidence, Direction, EdgeKind, FileId, FunctionId, Graph, Location,
    NewFunction, Reason, Tags, TextId,
};

impl Profile {
    /// Lays the profile over `graph`, whose functions and files keep their ids. A frame that
    /// matches nothing becomes an external function with the tag `observed`, and a call that the
    /// graph lacks an edge with [`Reason::Observed`].
    pub fn lay_over(&self, graph: &Graph) -> (Graph, Costs) {
        let matches = match_frames(self, graph);
        let mut overlay = Overlay::new(self, graph, Builder::from(graph));
        let mut unmatched = FxHashMap::default();
        let frames = self.frames.iter().zip(matches).zip(self.used_frames());
        let frames = frames.map(|((frame, mut found), is_used)| {
            if is_used && found.is_empty() {
                let function = *unmatched.entry(frame.name).or_insert_with(|| {
                    let new = NewFunction { tags: Tags::EXTERNAL, ..self.new_function(frame) };
                    overlay.builder.add_function(NewFunction { named_tags: &["observed"], ..new })
                });
                found.push(Match { function, location: None, is_closure: false });
            }
            found
        });
        let frames: Vec<Vec<Match>> = frames.collect();
        overlay.finish(&frames)
    }

    /// The graph of the profile alone, with the names, files and lines that it states.
    pub fn to_graph(&self) -> (Graph, Costs) {
        let mut builder = Builder::new(self.folder.clone());
        let (mut files, mut functions) = (FxHashMap::default(), FxHashMap::default());
        let frames = self.frames.iter().zip(self.used_frames()).map(|(frame, is_used)| {
            let name = is_used.then_some(frame.name)?;
            let path = if frame.file == 0 { &self.file_name } else { self.text(frame.file) };
            let file = *files.entry(path).or_insert_with(|| builder.add_file(path, "profile", 0));
            let function = *functions.entry(name).or_insert_with(|| {
                builder.add_function(NewFunction {
                    location: Some(Location { file, line: frame.start_line }),
                    end_line: frame.start_line,
                    ..self.new_function(frame)
                })
            });
            let location = match frame.line {
                Line::InFile(line) => Some(Location { file, line }),
                _ => None,
            };
            Some(Match { function, location, is_closure: false })
        });
        let frames: Vec<Vec<Match>> = frames.map(Vec::from_iter).collect();
        Overlay::new(self, &Graph::default(), builder).finish(&frames)
    }

    /// Which frames are in some sample of this sample type.
    fn used_frames(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.frames.len()];
        let mut mark = |frame: u32| is_used[frame as usize] = true;
        self.samples().flat_map(|(stack, _)| stack).for_each(&mut mark);
        if let Some(CallTable { cumulative, calls }) = &self.call_table {
            let ends = calls.iter().flat_map(|call| [call.caller, call.callee]);
            cumulative.keys().copied().chain(ends).for_each(mark);
        }
        is_used
    }

    fn new_function(&self, frame: &Frame) -> NewFunction<'_> {
        let (text, name) = (self.text(frame.name), self.name(frame));
        let qualified = symbol::split_parameters(name).0;
        let parameters = &text[qualified.len()..];
        let (package, name) = symbol::split(qualified);
        let language = "profile";
        NewFunction { name, qualified, package, parameters, language, ..NewFunction::default() }
    }
}

struct Overlay<'a> {
    profile: &'a Profile,
    /// The graph before anything was added.
    known: &'a Graph,
    builder: Builder,
    /// For each measured caller and callee, what [`route`] says.
    routes: FxHashMap<(FunctionId, FunctionId), Option<Vec<FunctionId>>>,
    /// The calls that the graph lacks.
    observed: FxHashSet<(FunctionId, FunctionId, Option<Location>)>,
}

impl<'a> Overlay<'a> {
    fn new(profile: &'a Profile, known: &'a Graph, builder: Builder) -> Overlay<'a> {
        Overlay {
            profile,
            known,
            builder,
            routes: Default::default(),
            observed: Default::default(),
        }
    }

    /// `frames` has a match for every frame that is used.
    fn finish(mut self, frames: &[Vec<Match>]) -> (Graph, Costs) {
        let mut costs = Costs::new(self.profile.unit.clone());
        for (stack, amount) in self.profile.samples() {
            let steps = self.steps(&stack, frames);
            let leaf = steps.last().map(|step| self.builder.tags(step.function));
            costs.add_sample(&steps, amount, leaf.is_some_and(|it| !it.contains(Tags::EXTERNAL)));
        }
        if let Some(table) = &self.profile.call_table {
            self.add_call_table(table, frames, &mut costs);
        }
        let place = |found: &Match| Place { function: found.function, location: found.location };
        costs.set_places(frames.iter().map(|found| found.iter().map(place).collect()).collect());
        self.add_observed_calls();
        (self.builder.finish(), costs)
    }

    fn add_call_table(&mut self, table: &CallTable, frames: &[Vec<Match>], costs: &mut Costs) {
        let mut sums = FxHashMap::<FunctionId, f64>::default();
        for (&frame, &amount) in &table.cumulative {
            let Match { function, is_closure, .. } = frames[frame as usize][0];
            // The instances of a template add up. A closure most often runs inside its function,
            // whose cost then holds it already.
            let sum = sums.entry(function).or_default();
            *sum += if is_closure { 0.0 } else { amount };
            costs.raise_cumulative(function, sum.max(amount));
        }
        for call in &table.calls {
            costs.add_call(&self.steps(&[call.caller, call.callee], frames), call.amount);
        }
    }

    fn steps(&mut self, stack: &[u32], frames: &[Vec<Match>]) -> Vec<Step> {
        let (mut steps, mut previous) = (Vec::with_capacity(stack.len()), None);
        for &frame in stack {
            let frame = self.called_overload(previous, &frames[frame as usize]);
            self.step_to(frame, previous.replace(frame), &mut steps);
        }
        steps
    }

    /// The first of `overloads` that the graph has `caller` call, or else the first.
    fn called_overload(&mut self, caller: Option<Match>, overloads: &[Match]) -> Match {
        let called = caller.filter(|_| overloads.len() > 1).and_then(|caller| {
            overloads.iter().find(|it| self.route(caller.function, it.function).is_some())
        });
        *called.unwrap_or(&overloads[0])
    }

    /// Extends a stack to `frame`, through the abstract functions that the graph has on the way.
    fn step_to(&mut self, frame: Match, previous: Option<Match>, steps: &mut Vec<Step>) {
        let Match { function, location, is_closure } = frame;
        let caller = previous.filter(|it| !is_closure || it.function != function);
        if let Some(caller) = caller {
            match self.route(caller.function, function) {
                Some(between) => steps.extend(between.iter().map(|&function| Step {
                    function,
                    location: None,
                    is_called: true,
                })),
                // A wrapper that the compiler made calls its function, which is no recursion.
                None if caller.is_closure && caller.function == function => {}
                None => _ = self.observed.insert((caller.function, function, caller.location)),
            }
        }
        steps.push(Step { function, location, is_called: caller.is_some() });
    }

    fn route(&mut self, caller: FunctionId, callee: FunctionId) -> Option<&[FunctionId]> {
        let find = || route(self.known, caller, callee);
        self.routes.entry((caller, callee)).or_insert_with(find).as_deref()
    }

    fn add_observed_calls(&mut self) {
        let mut own_file: Option<FileId> = None;
        for &(caller, callee, location) in &self.observed {
            let location = location.or(self.builder.location(caller));
            let location = location.unwrap_or_else(|| {
                let path = self.profile.folder.join(&self.profile.file_name);
                let path = path.strip_prefix(self.known.root()).unwrap_or(&path).to_string_lossy();
                let add_file = || self.builder.add_file(&path, "profile", 0);
                Location { file: *own_file.get_or_insert_with(add_file), line: 0 }
            });
            let site = CallSite {
                location,
                byte_column: 0,
                kind: EdgeKind::Call,
                confidence: Confidence::Exact,
                reason: Reason::Observed,
                note: TextId::default(),
                receiver: TextId::default(),
                timing: Default::default(),
            };
            self.builder.add_call(caller, callee, site);
        }
    }
}

/// The functions between `caller` and `callee` on the shortest way of one edge and then dispatch
/// edges only, or `None` if the graph has no such way.
fn route(graph: &Graph, caller: FunctionId, callee: FunctionId) -> Option<Vec<FunctionId>> {
    if caller.max(callee).index() >= graph.function_count() {
        return None;
    }
    let callees: FxHashSet<FunctionId> =
        graph.edges(caller, Direction::Callees).map(|edge| edge.callee).collect();
    let mut leads_to = FxHashMap::from_iter([(callee, callee)]);
    let mut queue = std::collections::VecDeque::from([callee]);
    while let Some(current) = queue.pop_front() {
        if callees.contains(&current) {
            let way = std::iter::successors(Some(current), |step| Some(leads_to[step]));
            return Some(way.take_while(|&step| step != callee).collect());
        }
        for edge in graph.edges(current, Direction::Callers) {
            if edge.kind() == EdgeKind::Dispatch && !leads_to.contains_key(&edge.caller) {
                leads_to.insert(edge.caller, current);
                queue.push_back(edge.caller);
            }
        }
    }
    None
}
