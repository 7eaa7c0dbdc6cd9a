//! What is typed into the search: names, text to find, or a place.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::grep::{Hit, Hits, MAX_HITS, TextSearch, grep};
use super::{Analysis, Lookup, find, lookup};
use crate::cancel::CancelToken;
use crate::formats::symbol::{split_file_and_line, split_position};
use crate::graph::Location;
use crate::search::{Matches, Query};

#[derive(Clone, Debug)]
pub enum Start {
    Names(Query),
    /// `text:` and all that follows it, with the terms before it, which narrow the functions.
    Text(Query, String),
    /// `FILE:LINE`, or one frame of a stack trace.
    Place(String, u32),
}

impl Start {
    pub fn parse(typed: &str) -> Result<Start> {
        let starts = typed.match_indices("text:").map(|it| typed.split_at(it.0));
        let mut starts = starts.filter(|(before, _)| before.is_empty() || before.ends_with(' '));
        // `text::wrap` is a name.
        if let Some((terms, text)) = starts.find(|it| !it.1.starts_with("text::")) {
            return Ok(match text["text:".len()..].trim() {
                "" => Start::Names(Query::parse(terms)?),
                pattern => Start::Text(Query::parse(terms)?, pattern.to_owned()),
            });
        }
        let place = typed.trim();
        let in_frame = split_position(place).and_then(|it| Some((it.file, it.line?)));
        // `localhost:8080` and `file:12` are no places.
        let is_file = |path: &str| path.contains('.') && !path.contains("://");
        Ok(match in_frame.or(split_file_and_line(place)).filter(|it| is_file(it.0)) {
            Some((_, line)) => Start::Place(place.to_owned(), line),
            None => Start::Names(Query::parse(typed)?),
        })
    }

    /// What it asks of names.
    pub fn terms(&self) -> Query {
        match self {
            Start::Names(terms) | Start::Text(terms, _) => terms.clone(),
            Start::Place(..) => Query::default(),
        }
    }

    /// The first `limit` of the functions that match, or that hold a line that does.
    pub fn functions(
        &self,
        analysis: &Analysis,
        limit: usize,
        cancel: &CancelToken,
    ) -> Result<Matches> {
        if let Start::Names(query) = self {
            return Ok(find(analysis, query, limit, cancel)?);
        }
        let (hits, mut seen) = (self.lines(analysis, MAX_HITS, cancel)?, FxHashSet::default());
        let all = hits.lines.iter().filter_map(|it| it.function).filter(|&it| seen.insert(it));
        let mut best = Vec::from_iter(all);
        best.truncate(limit);
        Ok(Matches {
            best,
            total: seen.len(),
            hidden: hits.hidden,
            out_of: analysis.graph().function_count(),
        })
    }

    /// The lines that it stands for. Names stand for none.
    pub fn lines(&self, analysis: &Analysis, limit: usize, cancel: &CancelToken) -> Result<Hits> {
        let graph = analysis.graph();
        match self {
            Start::Names(_) => Ok(Hits::default()),
            Start::Text(terms, pattern) => {
                let ignores_case = !pattern.contains(char::is_uppercase);
                // The terms may leave few of many lines.
                let limit = if terms.is_empty() { limit } else { MAX_HITS };
                let mut hits =
                    grep(analysis, &TextSearch { pattern, ignores_case, limit }, cancel)?;
                hits.lines.retain(|hit| {
                    hit.function.map_or(terms.is_empty(), |it| terms.matches(graph, it))
                });
                Ok(hits)
            }
            &Start::Place(ref place, line) => {
                let functions = match lookup(graph, place) {
                    Lookup::Found(function) => vec![function],
                    Lookup::Ambiguous(all) => all,
                    Lookup::Missing { .. } => Vec::new(),
                };
                let hit = |id| {
                    let start = graph.function(id).location()?;
                    let is_inside = graph.function(id).spans(line);
                    let location = if is_inside { Location { line, ..start } } else { start };
                    Some(Hit { function: Some(id), location, byte_column: 0, text: String::new() })
                };
                Ok(Hits {
                    lines: functions.into_iter().filter_map(hit).collect(),
                    ..Hits::default()
                })
            }
        }
    }
}
