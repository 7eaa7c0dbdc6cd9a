//! From what a person typed to the function that they mean, with no guessing.

use std::path::Path;

use rayon::prelude::*;

use super::places::Places;
use super::suggestions::{near_line, near_name};
use super::symbol_lookup;
use crate::formats::symbol::{
    Commands, FilesByName, Fit, Positioned, PrintedName, keep_least, last_part, parameter_distance,
    split_file_and_line, split_position,
};
use crate::graph::names::{self, SEPARATORS, strip_name};
use crate::graph::{Direction, FileId, Function, FunctionId, Graph, Location, Reason, Tags};
use crate::text::counted;
use crate::workspace::why_not_read;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    Found(FunctionId),
    /// Several match equally well. Tests come last.
    Ambiguous(Vec<FunctionId>),
    /// None matches. The nearest come first, and there may be none.
    Missing {
        nearest: Vec<FunctionId>,
    },
}

/// Finds `query`, which is a name, a tail of a qualified name, either with parameter types, or
/// `FILE:LINE` for the innermost function around that line. A name may be as a stack trace or a
/// profile prints it.
///
/// A whole name beats a tail, a function of the tree beats an external one, and any beats a
/// placeholder. A name yields the preferred variant, and a line the variant written there.
pub fn lookup(graph: &Graph, query: &str) -> Lookup {
    let query = query.trim();
    let frame = split_position(query);
    let position = match &frame {
        Some(frame) => frame.line.map(|line| (frame.file, line)),
        None => split_file_and_line(query.trim_start_matches("at ")),
    };
    let files = position.map(|(path, line)| (files_named(graph, path), line));
    let files = files.filter(|(files, _)| !files.is_empty());
    let mut found = match (&frame, &files) {
        (Some(frame), _) => in_frame(graph, frame),
        (None, Some(_)) => Vec::new(),
        (None, None) => best_named(graph, query, |_| true),
    };
    if let Some((files, line)) = files.as_ref().filter(|_| found.is_empty()) {
        let places = Places::new(graph, files.iter().copied());
        found.extend(files.iter().flat_map(|&file| places.around(Location { file, line: *line })));
        // Another function may have moved to the line of a frame that has a name.
        let printed = frame.map(|frame| PrintedName::new(frame.name)).filter(|it| !it.is_anonymous);
        let is_named =
            |id| printed.iter().all(|it| last_part(&it.plain) == graph.function(id).name());
        found.retain(|&id| is_named(id));
    }
    found.sort_by_key(|&id| (graph.function(id).is(Tags::TEST), graph.preferred_variant(id)));
    found.dedup_by_key(|&mut id| graph.preferred_variant(id));
    match (&found[..], files) {
        ([function], _) => Lookup::Found(*function),
        ([], Some((files, line))) => Lookup::Missing { nearest: near_line(graph, &files, line) },
        ([], None) => Lookup::Missing { nearest: near_name(graph, query) },
        _ => Lookup::Ambiguous(found),
    }
}

/// What was not read, and so may hold the function that [`lookup`] did not find.
pub fn why_missing(graph: &Graph, query: &str) -> Option<String> {
    let file = split_file_and_line(query).map(|(path, _)| path);
    let named = file.and_then(|path| Some(format!("{path}: {}", why_not_read(graph, path)?)));
    let of_symbol = || {
        let kind = graph.function(*symbol_lookup::matching(graph, query, |_| true).first()?).kind();
        Some(format!("it is a {}, so ask `uses` about it", kind.name()))
    };
    named.or_else(of_symbol).or_else(|| match &graph.report().skipped[..] {
        [] => None,
        [only] => Some(format!("skipped {}: {}", only.path, only.cause)),
        all => Some(format!("`callscope stats` lists {}", counted(all.len(), "skipped file"))),
    })
}

/// By its name first, since the source may have changed. Its file and line choose among namesakes.
fn in_frame(graph: &Graph, frame: &Positioned<'_>) -> Vec<FunctionId> {
    let files = files_named(graph, frame.file);
    let is_in_file = |function: Function<'_>| match function.location() {
        Some(location) => files.contains(&location.file),
        None => files.is_empty(),
    };
    keep_least(best_named(graph, frame.name, is_in_file), |&id| {
        !graph.variants(id).any(|it| frame.line.is_some_and(|line| graph.function(it).spans(line)))
    })
}

fn best_named(
    graph: &Graph,
    query: &str,
    is_allowed: impl Fn(Function<'_>) -> bool + Sync,
) -> Vec<FunctionId> {
    let best = |parameters: &str, fit: &(dyn Fn(Function<'_>) -> Option<Fit> + Sync)| {
        let distance = |function: Function<'_>| distance_of_parameters(function, parameters);
        let found = functions_where(graph, |it| {
            fit(it).is_some() && is_allowed(it) && distance(it).is_some()
        });
        let best = keep_least(found, |&id| {
            let function = graph.function(id);
            (
                function.is(Tags::UNRESOLVED),
                distance(function),
                // A profile's unmatched frame may be a bare name, which would beat the tree's.
                function.tag_names().any(|tag| tag == "observed"),
                fit(function),
                function.is(Tags::EXTERNAL),
            )
        });
        Some(best).filter(|best| !best.is_empty())
    };
    // A bracket may be part of the name, as in `operator()`, so the whole query is tried first.
    let splits = query.rmatch_indices('(').map(|(start, _)| query.split_at(start));
    let splits = splits.filter(|(name, _)| !name.ends_with(SEPARATORS));
    let as_written = std::iter::once((query, "")).chain(splits).find_map(|(name, parameters)| {
        let name = name.trim_end();
        let is_named = names::matcher(name);
        best(parameters, &|function| {
            let is_whole = || strip_name(function.qualified(), name) == Some("");
            is_named(function).then(|| if is_whole() { Fit::Whole } else { Fit::Tail })
        })
    });
    let found = as_written.or_else(|| {
        let (printed, commands) = (PrintedName::new(query), Commands::new(graph));
        let mut spellings = printed.spellings.iter();
        spellings.find_map(|it| best(&printed.parameters, &|function| it.fit(function, &commands)))
    });
    let found = without_linked_bodies(graph, found.unwrap_or_default());
    found.into_iter().map(|id| graph.preferred_variant(id)).collect()
}

/// Where a declaration gets its body from another language, as a Go function does from assembly,
/// both have the name. Only the declaration is kept.
fn without_linked_bodies(graph: &Graph, mut found: Vec<FunctionId>) -> Vec<FunctionId> {
    let edges = found.iter().flat_map(|&id| graph.edges(id, Direction::Callees));
    let linked = edges.filter(|edge| edge.first_site().reason == Reason::Linked).filter(|edge| {
        let (declaration, body) = (graph.function(edge.caller), graph.function(edge.callee));
        declaration.name() == body.name() && declaration.language() != body.language()
    });
    let bodies: Vec<FunctionId> = linked.map(|edge| graph.preferred_variant(edge.callee)).collect();
    found.retain(|&id| !bodies.contains(&graph.preferred_variant(id)));
    found
}

/// The graph knows parameters for overloads only, so any other function passes, as the last choice.
fn distance_of_parameters(function: Function<'_>, parameters: &str) -> Option<u8> {
    match function.parameters() {
        _ if parameters.is_empty() => Some(0),
        _ if !parameters.contains(')') => None,
        "" => Some(u8::MAX),
        written => parameter_distance(parameters, written),
    }
}

/// The file with that path from the root, or else those that the path ends with or is the end of.
pub(super) fn files_named(graph: &Graph, path: &str) -> Vec<FileId> {
    let absolute = graph.root().join(path);
    // A file of the tree that was not read must not be taken for a namesake.
    let is_own = Path::new(path).starts_with(graph.root()) && graph.root().has_root()
        || absolute.starts_with(graph.root()) && absolute.is_file();
    let mut files = FilesByName::for_path(graph, path).find(path);
    files.retain(|&file| !is_own || graph.absolute_path(file) == absolute);
    files
}

pub(super) fn functions_where(
    graph: &Graph,
    is_wanted: impl Fn(Function<'_>) -> bool + Sync,
) -> Vec<FunctionId> {
    all_functions(graph).filter(|&function| is_wanted(function)).map(|found| found.id).collect()
}

pub(super) fn all_functions(graph: &Graph) -> impl ParallelIterator<Item = Function<'_>> {
    (0..graph.function_count()).into_par_iter().map(|index| graph.function_at(index))
}
