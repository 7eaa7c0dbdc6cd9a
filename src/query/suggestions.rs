//! The functions that a person may have meant, when none matches what they typed.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::lookup::all_functions;
use crate::formats::symbol::{PrintedName, split_position};
use crate::graph::names::{SEPARATORS, ends_with_name};
use crate::graph::{Direction, FileId, Function, FunctionId, Graph, Tags};

/// As many as can be taken in at a glance.
const MAX_SUGGESTIONS: usize = 5;

pub fn near_line(graph: &Graph, files: &[FileId], line: u32) -> Vec<FunctionId> {
    nearest(graph, |function| {
        let location = function.location().filter(|location| files.contains(&location.file))?;
        Some(location.line.abs_diff(line).min(function.end_line().abs_diff(line)))
    })
}

pub fn near_name(graph: &Graph, query: &str) -> Vec<FunctionId> {
    let printed = PrintedName::new(split_position(query).map_or(query, |frame| frame.name));
    let query = printed.plain.to_lowercase();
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
