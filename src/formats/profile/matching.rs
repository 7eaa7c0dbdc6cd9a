//! Takes a profile's frames and a graph, and yields the function that each frame was in.
//!
//! A profile is usually older than the source, so a frame goes by its name. Its file and line choose
//! among the functions of that name, and place only what has no name of its own.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Frame, Line, Profile};
use crate::formats::symbol::{
    Commands, FilesByName, Fit, PrintedName, Spelling, keep_least, last_part, parameter_distance,
};
use crate::graph::names::{SEPARATORS, ends_with_name};
use crate::graph::{Direction, FileId, Function, FunctionId, Graph, Location, Reason, Tags};

/// Python starts a function at its first decorator, and the graph at its name. With more lines than
/// this between the two, the function has more likely moved.
const MAX_DECORATOR_LINES: u32 = 5;

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) function: FunctionId,
    /// The line that was running, if it is in the graph's files.
    pub(super) location: Option<Location>,
    /// The frame is a closure or wrapper inside the function.
    pub(super) is_closure: bool,
}

/// For each of the profile's frames, its function. There are several if the frame does not say which
/// overload it is.
pub(super) fn match_frames(profile: &Profile, graph: &Graph) -> Vec<Vec<Match>> {
    let mut names = FxHashMap::default();
    for frame in &profile.frames {
        names.entry(frame.name).or_insert_with(|| PrintedName::new(profile.name(frame)));
    }
    let matcher = Matcher::new(profile, graph, &names);
    let named = Vec::from_iter(profile.frames.iter().map(|frame| matcher.by_name(frame)));
    let frames = || profile.frames.iter().zip(&named);
    let edited: FxHashSet<u32> = frames()
        .filter(|(frame, named)| named.first().is_some_and(|&it| matcher.has_moved(frame, it)))
        .map(|(frame, _)| frame.file)
        .collect();
    let matches = frames().map(|(frame, named)| {
        let is_edited = edited.contains(&frame.file);
        let placed = named.is_empty().then(|| matcher.by_position(frame, is_edited)).flatten();
        let found = named.iter().copied().chain(placed);
        found.map(|found| matcher.to_match(frame, found, is_edited)).collect()
    });
    matches.collect()
}

#[derive(Clone, Copy)]
struct Found<'a> {
    function: Function<'a>,
    is_closure: bool,
}

/// The few of a graph's functions that the profile may mean.
struct Matcher<'a> {
    graph: &'a Graph,
    profile: &'a Profile,
    /// By the index of a text, as is `files`.
    names: &'a FxHashMap<u32, PrintedName>,
    files: FxHashMap<u32, Vec<FileId>>,
    commands: Commands<'a>,
    by_parts: FxHashMap<Vec<&'a str>, Vec<Function<'a>>>,
    by_last_part: FxHashMap<&'a str, Vec<Function<'a>>>,
    by_file_and_last_part: FxHashMap<(FileId, &'a str), Vec<Function<'a>>>,
    by_file: FxHashMap<FileId, Vec<Function<'a>>>,
}

impl<'a> Matcher<'a> {
    fn new(
        profile: &'a Profile,
        graph: &'a Graph,
        names: &'a FxHashMap<u32, PrintedName>,
    ) -> Matcher<'a> {
        let (all_files, mut files) = (FilesByName::new(graph), FxHashMap::default());
        for frame in &profile.frames {
            files.entry(frame.file).or_insert_with(|| all_files.find(profile.text(frame.file)));
        }
        let spellings = names.values().flat_map(|name| &name.spellings);
        let mut this = Matcher {
            by_last_part: spellings.map(|it| (last_part(&it.name), Vec::new())).collect(),
            by_file: files.values().flatten().map(|&file| (file, Vec::new())).collect(),
            by_parts: FxHashMap::default(),
            by_file_and_last_part: FxHashMap::default(),
            commands: Commands::new(graph),
            graph,
            profile,
            names,
            files,
        };
        for function in graph.functions().filter(|function| !function.is(Tags::UNRESOLVED)) {
            let (file, name) = (function.file(), last_part(function.qualified()));
            if let Some(in_file) = file.and_then(|file| this.by_file.get_mut(&file)) {
                in_file.push(function);
            }
            if let Some(namesakes) = this.by_last_part.get_mut(name) {
                namesakes.push(function);
                this.by_parts.entry(parts(function.qualified())).or_default().push(function);
                if let Some(file) = file {
                    this.by_file_and_last_part.entry((file, name)).or_default().push(function);
                }
            }
        }
        this
    }

    fn by_name(&self, frame: &Frame) -> Vec<Found<'a>> {
        let name = &self.names[&frame.name];
        let first = |find: &dyn Fn(&Spelling) -> Vec<Function<'a>>| {
            name.spellings.iter().find_map(|spelling| {
                let is_closure = spelling.is_closure;
                let found =
                    find(spelling).into_iter().map(|function| Found { function, is_closure });
                Some(Vec::from_iter(found)).filter(|found| !found.is_empty())
            })
        };
        let found = first(&|spelling| self.in_its_file(frame, spelling))
            .or_else(|| first(&|spelling| self.by_whole_name(frame, spelling)))
            .or_else(|| first(&|spelling| self.by_tail(frame, spelling)));
        keep_least(found.unwrap_or_default(), |&Found { function, .. }| {
            (
                self.distance(function, frame),
                parameter_distance(&name.parameters, function.parameters())
                    .filter(|_| !name.parameters.is_empty())
                    .unwrap_or(u8::MAX),
                !has_body(function),
                self.graph.preferred_variant(function.id) != function.id,
            )
        })
    }

    /// Here the package need not agree: py-spy prints none, and a module may have been renamed.
    fn in_its_file(&self, frame: &Frame, spelling: &Spelling) -> Vec<Function<'a>> {
        let key = |&file| (file, last_part(&spelling.name));
        let lists = self.files[&frame.file].iter().map(key);
        let namesakes = lists.filter_map(|key| self.by_file_and_last_part.get(&key)).flatten();
        let fits = namesakes.filter(|&&it| has_body(it)).filter_map(|&function| {
            let is_its_own = ends_with_name(&spelling.name, function.short());
            let fit = spelling.fit(function, &self.commands);
            (is_its_own || fit.is_some()).then(|| {
                let length = Reverse(if is_its_own { function.short().len() } else { 0 });
                (function, (fit != Some(Fit::Whole), self.distance(function, frame), length))
            })
        });
        keep_least(fits.collect(), |it| it.1).into_iter().map(|it| it.0).collect()
    }

    /// A declaration leads on to its body in the frame's file, as behind a Go link name.
    fn by_whole_name(&self, frame: &Frame, spelling: &Spelling) -> Vec<Function<'a>> {
        let parts = parts(&spelling.name);
        let extension = |path: &'a str| path.rsplit('.').next();
        let named = self.by_parts.get(&parts).into_iter().flatten().copied().filter(|&function| {
            // Python's `main` is not C's.
            let is_foreign = parts.len() == 1
                && frame.file != 0
                && function.file().is_some_and(|file| {
                    extension(self.graph.path(file)) != extension(self.profile.text(frame.file))
                });
            !is_foreign && spelling.fit(function, &self.commands) == Some(Fit::Whole)
        });
        let body = |function: Function<'a>| {
            let edges = self.graph.edges(function.id, Direction::Callees);
            let linked = edges.filter(|edge| edge.first_site().reason == Reason::Linked);
            let mut bodies = linked.map(|edge| self.graph.function(edge.callee));
            bodies.find(|&body| !has_body(function) && self.is_in_file(body, frame))
        };
        named.map(|function| body(function).unwrap_or(function)).collect()
    }

    /// For a frame with no file, the only name that ends as the frame's does.
    fn by_tail(&self, frame: &Frame, spelling: &Spelling) -> Vec<Function<'a>> {
        if frame.file != 0 {
            return Vec::new();
        }
        let namesakes = self.by_last_part[last_part(&spelling.name)].iter();
        let fits = namesakes
            .filter(|function| !function.is(Tags::EXTERNAL))
            .filter_map(|&function| Some((function, spelling.fit(function, &self.commands)?)));
        let best = Vec::from_iter(keep_least(fits.collect(), |it| it.1).into_iter().map(|it| it.0));
        let is_one_name = best.iter().all(|it| it.qualified() == best[0].qualified());
        if is_one_name { best } else { Vec::new() }
    }

    /// The innermost function around the line, unless another may have moved there since.
    fn by_position(&self, frame: &Frame, is_edited: bool) -> Option<Found<'a>> {
        let &[file] = &self.files[&frame.file][..] else { return None };
        let (name, functions) = (&self.names[&frame.name], self.by_file[&file].iter().copied());
        let is_top_level = |function: &Function<'_>| function.is(Tags::TOP_LEVEL);
        if self.profile.name(frame) == "<module>" {
            let function = functions.clone().find(is_top_level)?;
            return Some(Found { function, is_closure: false });
        }
        let function = functions
            .filter(|&function| self.is_around(function, frame))
            .min_by_key(|function| (is_top_level(function), Reverse(function.location())))?;
        // A link name or a macro adds to the name: `time_now` is compiled as `time.now`.
        let extends =
            |long: &str, short| long.strip_suffix(short).is_some_and(|it| it.ends_with('_'));
        let alike = name.spellings.iter().find(|spelling| {
            let (printed, written) = (last_part(&spelling.name), function.name());
            // V8 names a constructor after its class.
            let class = function.qualified().strip_suffix(".constructor").map(last_part);
            printed == written
                || extends(written, printed)
                || extends(printed, written)
                || class == Some(printed)
        });
        let is_closure = alike.is_none_or(|spelling| spelling.is_closure);
        (alike.is_some() || name.is_anonymous && !is_edited)
            .then_some(Found { function, is_closure })
    }

    /// Whether the function is no longer where the profile saw it.
    fn has_moved(&self, frame: &Frame, Found { function, is_closure }: Found<'_>) -> bool {
        if frame.line == Line::AfterStart {
            return self.is_in_file(function, frame)
                && self.distance(function, frame) > MAX_DECORATOR_LINES;
        }
        // Only Go is known to start a function on the line of its name.
        let has_start = frame.start_line > 0 && !is_closure && function.language() == "go";
        matches!(frame.line, Line::InFile(_))
            && self.is_in_file(function, frame)
            && (!self.is_around(function, frame)
                || has_start && function.location().is_some_and(|it| it.line != frame.start_line))
    }

    fn to_match(&self, frame: &Frame, found: Found<'_>, is_edited: bool) -> Match {
        let Found { function, is_closure } = found;
        let location = function.location().and_then(|start| {
            let line = match frame.line {
                Line::InFunction(offset) if !is_closure => start.line.checked_add_signed(offset)?,
                Line::InFile(line) if self.is_in_file(function, frame) => {
                    let is_shifted = is_edited && frame.start_line > 0 && !is_closure;
                    let line = match is_shifted {
                        true => start.line.checked_add(line.checked_sub(frame.start_line)?)?,
                        false => line,
                    };
                    Some(line)
                        .filter(|&line| function.is(Tags::TOP_LEVEL) || function.spans(line))?
                }
                _ => return None,
            };
            Some(Location { line, ..start })
        });
        Match { function: function.id, location, is_closure }
    }

    fn is_in_file(&self, function: Function<'_>, frame: &Frame) -> bool {
        function.file().is_some_and(|file| self.files[&frame.file].contains(&file))
    }

    fn is_around(&self, function: Function<'_>, frame: &Frame) -> bool {
        self.distance(function, frame) == 0
    }

    /// 0 if the frame is in the function. If it is known only by a start that lies above the
    /// function, the lines between them. Otherwise the most there is.
    fn distance(&self, function: Function<'_>, frame: &Frame) -> u32 {
        let lines = match frame.line {
            _ if !self.is_in_file(function, frame) => None,
            Line::InFile(line) if function.spans(line) => Some(0),
            Line::AfterStart if frame.start_line <= function.end_line() => {
                function.location().map(|start| start.line.saturating_sub(frame.start_line))
            }
            _ => None,
        };
        lines.unwrap_or(u32::MAX)
    }
}

fn parts(name: &str) -> Vec<&str> {
    name.split(SEPARATORS).filter(|part| !part.is_empty()).collect()
}

fn has_body(function: Function<'_>) -> bool {
    !function.is(Tags::ABSTRACT | Tags::EXTERNAL)
}
