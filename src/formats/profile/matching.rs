//! Takes a profile's frames and a graph, and yields the function that each frame was in: by name,
//! then by file suffix and line.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Frame, Line, Profile};
use crate::formats::symbol::{self, SourceName};
use crate::graph::{FileId, Function, FunctionId, Graph, Location, Tags};

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub(super) function: FunctionId,
    /// The line that was running, if it is in the graph's files.
    pub(super) location: Option<Location>,
    /// The frame is a closure or wrapper inside the function.
    pub(super) is_closure: bool,
}

/// One entry for each of the profile's frames.
pub(super) fn match_frames(profile: &Profile, graph: &Graph) -> Vec<Option<Match>> {
    let names: Vec<SourceName> = profile.texts.iter().map(|it| symbol::source_name(it)).collect();
    let matcher = Matcher::new(profile, graph, &names);
    profile.frames.iter().map(|frame| matcher.find(frame)).collect()
}

/// The few of a graph's functions that the profile may mean.
struct Matcher<'a> {
    profile: &'a Profile,
    /// For each of the profile's texts, as is `files`.
    names: &'a [SourceName],
    /// The file of the graph that a path means, and how many of its parts say so.
    files: Vec<Option<(FileId, usize)>>,
    by_name: FxHashMap<&'a str, Vec<Function<'a>>>,
    by_bare_name: FxHashMap<&'a str, Vec<Function<'a>>>,
    by_file: FxHashMap<FileId, Vec<Function<'a>>>,
}

impl<'a> Matcher<'a> {
    fn new(profile: &'a Profile, graph: &'a Graph, names: &'a [SourceName]) -> Matcher<'a> {
        let files = match_files(profile, graph);
        let source_names = names.iter().map(|name| name.qualified.as_str());
        let compiled_names = profile.texts.iter().map(|name| symbol::split_parameters(name).0);
        let mut by_name = empty_lists(source_names.clone().chain(compiled_names));
        let mut by_bare_name = empty_lists(source_names.map(|name| symbol::split(name).1));
        let mut by_file = empty_lists(files.iter().flatten().map(|&(file, _)| file));
        for function in graph.functions().filter(|function| !function.is(Tags::UNRESOLVED)) {
            let lists = [
                by_name.get_mut(function.qualified()),
                by_bare_name.get_mut(function.name()),
                function.location().and_then(|location| by_file.get_mut(&location.file)),
            ];
            lists.into_iter().flatten().for_each(|list| list.push(function));
        }
        for functions in by_name.values_mut() {
            functions.sort_by_key(|function| graph.preferred_variant(function.id) != function.id);
        }
        by_bare_name.values_mut().for_each(|list| {
            list.retain(|function| {
                graph.preferred_variant(function.id) == function.id && !function.is(Tags::EXTERNAL)
            })
        });
        Matcher { profile, names, files, by_name, by_bare_name, by_file }
    }

    fn find(&self, frame: &Frame) -> Option<Match> {
        let source = &self.names[frame.name as usize];
        let file = self.files[frame.file as usize].map(|(file, _)| file);
        let position = match frame.line {
            Line::InFile(line) => file.map(|file| Location { file, line }),
            _ => None,
        };
        let (compiled, parameters) = symbol::split_parameters(self.profile.text(frame.name));
        let named = |name: &str| {
            self.by_name[name].iter().copied().min_by_key(|function| {
                let is_in_file = function.location().map(|location| location.file) == file;
                let is_around = position.is_some_and(|position| is_around(*function, position));
                let has_parameters = function.parameters() == parameters;
                let has_body = !function.is(Tags::ABSTRACT | Tags::EXTERNAL);
                Reverse((is_around, is_in_file && file.is_some(), has_parameters, has_body))
            })
        };
        let exact = named(compiled);
        let is_closure = exact.is_none() && source.is_closure;
        let by_name = exact.or_else(|| named(&source.qualified));
        let by_position = || self.by_position(frame, position?);
        // A name is not enough where the body is elsewhere: in assembly, behind a link name, or in
        // a closure that was inlined into another function.
        let function = match by_name {
            Some(function) if !is_closure && !function.is(Tags::ABSTRACT | Tags::EXTERNAL) => {
                function
            }
            _ => by_position().or(by_name).or_else(|| self.by_tail(frame))?,
        };
        let location = match frame.line {
            Line::InFunction(offset) if !is_closure => function.location().and_then(|start| {
                Some(Location { line: start.line.checked_add_signed(offset)?, ..start })
            }),
            _ => position,
        };
        Some(Match { function: function.id, location, is_closure })
    }

    /// The innermost function around the line. A file name alone is weak evidence, as every
    /// library has a `util.go`, so then the function's name must agree.
    fn by_position(&self, frame: &Frame, position: Location) -> Option<Function<'a>> {
        let functions = self.by_file[&position.file].iter().copied();
        let function = functions
            .filter(|function| is_around(*function, position))
            .min_by_key(|function| (function.is(Tags::TOP_LEVEL), Reverse(function.location())))?;
        let (_, shared_parts) = self.files[frame.file as usize]?;
        let mut words = self.names[frame.name as usize].qualified.split(['.', ':']);
        (shared_parts > 1 || words.any(|word| word == function.name())).then_some(function)
    }

    /// The only function whose name ends as the frame's does. A command's package is compiled as
    /// `main`, and a profiler may leave out namespaces.
    fn by_tail(&self, frame: &Frame) -> Option<Function<'a>> {
        let name = self.names[frame.name as usize].qualified.as_str();
        let file = self.files[frame.file as usize].map(|(file, _)| file);
        let in_command = name.strip_prefix("main.");
        let mut functions = self.by_bare_name[symbol::split(name).1].iter().filter(|function| {
            let is_in_file = frame.file == 0 || function.location().map(|it| it.file) == file;
            let head = function.qualified().strip_suffix(name);
            is_in_file
                && (head.is_some_and(|head| head.ends_with(['.', ':', '/']))
                    || in_command == Some(function.short()))
        });
        functions.next().copied().filter(|_| functions.next().is_none())
    }
}

fn empty_lists<'a, K: std::hash::Hash + Eq>(
    keys: impl Iterator<Item = K>,
) -> FxHashMap<K, Vec<Function<'a>>> {
    keys.map(|key| (key, Vec::new())).collect()
}

fn is_around(function: Function<'_>, position: Location) -> bool {
    function.location().is_some_and(|start| {
        start.file == position.file && (start.line..=function.end_line()).contains(&position.line)
    })
}

/// Pairs two paths when one ends with the whole of the other. The longest such pairing wins, and a
/// tie is none.
fn match_files(profile: &Profile, graph: &Graph) -> Vec<Option<(FileId, usize)>> {
    let parts = |path| str::rsplit(path, ['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let mut by_file_name: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
    for file in graph.files() {
        by_file_name.entry(parts(graph.path(file)).next().unwrap_or("")).or_default().push(file);
    }
    let match_file = |path| {
        let mut matches = Vec::new();
        for &file in by_file_name.get(parts(path).next()?)? {
            let pairs = parts(path).zip(parts(graph.path(file)));
            if pairs.clone().all(|(measured, indexed)| measured == indexed) {
                matches.push((file, pairs.count()));
            }
        }
        matches.sort_by_key(|&(file, shared)| (Reverse(shared), graph.path(file).len()));
        match matches[..] {
            [first, second, ..] if first.1 == second.1 && graph.path(first.0) != path => None,
            _ => matches.first().copied(),
        }
    };
    profile.texts.iter().map(|path| match_file(path.as_str())).collect()
}
