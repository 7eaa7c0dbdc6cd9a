//! From what a person typed to the function that they mean, with no guessing.

use std::cmp::Reverse;
use std::path::Path;

use rayon::prelude::*;

use crate::cancel::CancelToken;
use crate::formats::symbol;
use crate::graph::names::{SEPARATORS, all_named, ends_with_name, is_named, strip_name};
use crate::graph::{Direction, FileId, Function, FunctionId, Graph, Reason, Tags};
use crate::search::{self, Query};

/// As many as can be taken in at a glance.
const MAX_SUGGESTIONS: usize = 5;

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
/// `FILE:LINE` for the innermost function around that line.
///
/// A whole name beats a tail, a function of the tree beats an external one, and any beats a
/// placeholder. A name yields the preferred variant, and a line the variant written there.
pub fn lookup(graph: &Graph, query: &str) -> Lookup {
    let query = query.trim();
    let files = split_file_and_line(query).map(|(path, line)| (files_named(graph, path), line));
    let files = files.filter(|(files, _)| !files.is_empty());
    let mut found = match &files {
        Some((files, line)) => files.iter().flat_map(|&file| around(graph, file, *line)).collect(),
        None => best_named(graph, query),
    };
    found.sort_by_key(|&id| (graph.function(id).is(Tags::TEST), graph.preferred_variant(id)));
    found.dedup_by_key(|&mut id| graph.preferred_variant(id));
    match (&found[..], files) {
        ([function], _) => Lookup::Found(*function),
        ([], Some((files, line))) => Lookup::Missing { nearest: near_line(graph, &files, line) },
        ([], None) => Lookup::Missing { nearest: near_name(graph, query) },
        _ => Lookup::Ambiguous(found),
    }
}

/// Every function that `pattern` selects. If it has terms other than plain words, as in
/// `tag:stateful`, it is a search. Otherwise it is a name or, if it names none, a regular expression.
pub fn select(
    graph: &Graph,
    pattern: &str,
    cancel: &CancelToken,
) -> anyhow::Result<Vec<FunctionId>> {
    let all_that = |matches: &(dyn Fn(Function<'_>) -> bool + Sync)| {
        let found = functions_where(graph, |function| !cancel.is_cancelled() && matches(function));
        cancel.check()?;
        Ok(found)
    };
    let query = Query::parse_literal(pattern)?;
    if !query.is_about_names_only() {
        return all_that(&|function| query.matches(graph, function.id));
    }
    let named = all_named(graph, pattern);
    if !named.is_empty() {
        return Ok(named);
    }
    let regex = regex::Regex::new(pattern).map_err(|error| {
        let cause = search::regex_error_cause(&error);
        anyhow::anyhow!("`{pattern}` is neither a name nor a regular expression: {cause}")
    })?;
    all_that(&|function| regex.is_match(function.qualified()))
}

/// Splits `FILE:LINE`, or `FILE:LINE:COLUMN` as compilers print it.
pub fn split_file_and_line(query: &str) -> Option<(&str, u32)> {
    fn split(text: &str) -> Option<(&str, u32)> {
        let (path, number) = text.rsplit_once(':')?;
        Some((path, number.parse().ok()?)).filter(|_| !path.is_empty())
    }
    let (path, line) = split(query)?;
    split(path).or(Some((path, line)))
}

fn best_named(graph: &Graph, query: &str) -> Vec<FunctionId> {
    // A bracket may be part of the name, as in `operator()`, so the whole query is tried first.
    let splits = query.rmatch_indices('(').map(|(start, _)| query.split_at(start));
    let (written, parameters) = symbol::split_parameters(query);
    let spelling = source_spelling(written);
    let respelled = (spelling != written).then_some((&*spelling, parameters));
    for (name, parameters) in std::iter::once((query, "")).chain(splits).chain(respelled) {
        let name = name.trim_end();
        let found = functions_where(graph, |function| {
            is_named(function, name) && takes_parameters(function, parameters)
        });
        let best = keep_least(found, |&id| {
            let function = graph.function(id);
            (
                function.is(Tags::UNRESOLVED),
                !parameters.is_empty() && function.parameters().is_empty(),
                strip_name(function.qualified(), name) != Some(""),
                function.is(Tags::EXTERNAL),
            )
        });
        if !best.is_empty() {
            let best = without_linked_bodies(graph, best);
            return best.into_iter().map(|id| graph.preferred_variant(id)).collect();
        }
    }
    Vec::new()
}

/// `http.Server.Serve` for `http.(*Server).Serve`, as stack traces and profiles write it. The name
/// of a closure is left alone, since it does not name the function around it.
fn source_spelling(name: &str) -> String {
    let source = symbol::source_name(name);
    if source.is_closure { name.to_owned() } else { source.qualified }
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

/// The graph knows parameters for overloads only, so any others pass.
fn takes_parameters(function: Function<'_>, parameters: &str) -> bool {
    fn squeezed(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|character| !character.is_whitespace())
    }
    parameters.is_empty()
        || (function.parameters().is_empty() && parameters.contains(')'))
        || squeezed(function.parameters()).eq(squeezed(parameters))
}

/// The file with that path from the root, or else those whose path ends with it.
fn files_named(graph: &Graph, path: &str) -> Vec<FileId> {
    let path = Path::new(path.trim_start_matches("./"));
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let files = graph.files().filter(|&file| graph.path(file).ends_with(name));
    let files = files.filter(|&file| graph.absolute_path(file).ends_with(path));
    keep_least(files.collect(), |&file| Path::new(graph.path(file)) != path)
}

fn around(graph: &Graph, file: FileId, line: u32) -> Vec<FunctionId> {
    let first_line = |function: Function<'_>| function.location().map_or(0, |at| at.line);
    let last_line = |function: Function<'_>| function.end_line().max(first_line(function));
    let enclosing = functions_where(graph, |function| {
        function.location().is_some_and(|at| at.file == file)
            && (first_line(function)..=last_line(function)).contains(&line)
    });
    keep_least(enclosing, |&id| {
        let function = graph.function(id);
        (function.is(Tags::TOP_LEVEL), last_line(function) - first_line(function))
    })
}

fn near_line(graph: &Graph, files: &[FileId], line: u32) -> Vec<FunctionId> {
    nearest(graph, |function| {
        let location = function.location().filter(|location| files.contains(&location.file))?;
        Some(location.line.abs_diff(line).min(function.end_line().abs_diff(line)))
    })
}

fn near_name(graph: &Graph, query: &str) -> Vec<FunctionId> {
    let query = source_spelling(query).to_lowercase();
    let query = query.split('(').next().unwrap_or_default();
    let wanted = query.rsplit(SEPARATORS).next().unwrap_or(query);
    // One typo in three letters, and never so many that any name would do.
    let max_typos = wanted.len().div_ceil(3).min(3);
    nearest(graph, |function| {
        let name = function.name();
        let typos = if name.len().abs_diff(wanted.len()) <= max_typos {
            strsim::osa_distance(&name.to_lowercase(), wanted)
        } else {
            usize::MAX
        };
        let start = name.get(..wanted.len()).filter(|_| !wanted.is_empty());
        let is_longer_form = start.is_some_and(|start| start.eq_ignore_ascii_case(wanted));
        (typos <= max_typos || is_longer_form).then(|| {
            let qualified = function.qualified().to_lowercase();
            let start = qualified.floor_char_boundary(qualified.len().saturating_sub(query.len()));
            // `tokio::spawn` may be a re-export of `tokio::task::spawn::spawn`. Functions that are
            // re-exported tend to be much used, so the one with the most callers comes first.
            let mut parts = qualified.split(SEPARATORS);
            let is_shortened = !ends_with_name(&qualified, query)
                && query.split(SEPARATORS).all(|wanted| parts.any(|it| it == wanted));
            let uses = is_shortened.then(|| graph.edges(function.id, Direction::Callers).count());
            (
                typos.min(max_typos + 1),
                if is_shortened { 0 } else { strsim::osa_distance(&qualified[start..], query) },
                Reverse(uses),
                function.is(Tags::TEST | Tags::EXTERNAL),
                name.len(),
            )
        })
    })
}

fn nearest<Distance: Ord + Send>(
    graph: &Graph,
    distance: impl Fn(Function<'_>) -> Option<Distance> + Sync,
) -> Vec<FunctionId> {
    let mut near: Vec<_> = all_functions(graph)
        .filter(|function| !function.is(Tags::UNRESOLVED))
        .filter(|function| graph.preferred_variant(function.id) == function.id)
        .filter_map(|function| Some((distance(function)?, function.id)))
        .collect();
    near.sort_unstable();
    near.into_iter().take(MAX_SUGGESTIONS).map(|(_, id)| id).collect()
}

fn functions_where(
    graph: &Graph,
    is_wanted: impl Fn(Function<'_>) -> bool + Sync,
) -> Vec<FunctionId> {
    all_functions(graph).filter(|&function| is_wanted(function)).map(|found| found.id).collect()
}

fn all_functions(graph: &Graph) -> impl ParallelIterator<Item = Function<'_>> {
    (0..graph.function_count()).into_par_iter().map(|index| graph.function_at(index))
}

fn keep_least<T, Key: Ord>(mut items: Vec<T>, key: impl Fn(&T) -> Key) -> Vec<T> {
    let least = items.iter().map(&key).min();
    items.retain(|item| Some(key(item)) == least);
    items
}
