//! From a query to the functions that match it, best first.
//!
//! fuzzy-matcher gives the scores, but it is too slow to run on a million names for each key. So a
//! [`Searcher`] drops most names by their letters, and scores only those that could still reach
//! the rows that were asked for.

mod query;
mod rank;
mod term;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

pub use query::{Query, regex_error_cause};
use rank::{Rank, Ranker};

use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{Direction, Function, FunctionId, Graph, Tags};

/// Names in one piece of parallel work: enough to fill the top rows early, few enough that a
/// cancelled search stops within a few milliseconds.
const NAMES_IN_CHUNK: usize = 1 << 15;

/// What is worth remembering between searches of one graph.
pub struct Searcher {
    /// One for each function, with its variants counted as one.
    entries: Vec<Entry>,
    /// The last query, and the entries that matched it.
    last: Option<(Query, Vec<Entry>)>,
}

pub struct Request<'a> {
    pub query: &'a Query,
    pub limit: usize,
    /// Matches that this refuses are counted as hidden.
    pub keep: &'a (dyn Fn(FunctionId) -> bool + Sync),
    /// After whole names, ranks by this, highest first, ahead of how well names match.
    pub weight: Option<&'a (dyn Fn(FunctionId) -> i64 + Sync)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Matches {
    /// Best first, up to the limit.
    pub best: Vec<FunctionId>,
    /// All that matched and were kept, be they within the limit or not.
    pub total: usize,
    pub hidden: usize,
    /// How many functions there were to search.
    pub out_of: usize,
}

#[derive(Clone, Copy)]
struct Entry {
    function: FunctionId,
    /// Its callers, or for an entry point, its callees.
    prominence: u32,
    letters: u64,
}

impl Searcher {
    pub fn new(graph: &Graph) -> Searcher {
        let functions =
            (0..graph.function_count()).into_par_iter().map(|index| graph.function_at(index));
        Searcher::among(graph, functions.filter(|it| graph.preferred_variant(it.id) == it.id))
    }

    /// Of the tree's types, fields, variables and constants.
    pub fn of_symbols(graph: &Graph) -> Searcher {
        Searcher::among(
            graph,
            graph.symbols().filter(|it| !it.is(Tags::EXTERNAL | Tags::TOP_LEVEL)),
        )
    }

    pub fn among<'g>(
        graph: &Graph,
        functions: impl ParallelIterator<Item = Function<'g>>,
    ) -> Searcher {
        let entries = functions.map(|function| Entry {
            function: function.id,
            prominence: prominence(graph, function),
            letters: function.letters(),
        });
        Searcher { entries: entries.collect(), last: None }
    }

    /// `graph` is the one that the searcher was made from.
    pub fn search(
        &mut self,
        graph: &Graph,
        request: &Request<'_>,
        cancel: &CancelToken,
    ) -> Cancellable<Matches> {
        let entries = match &self.last {
            Some((last, matched)) if request.query.narrows(last) => matched,
            _ => &self.entries,
        };
        let chunks: Vec<ChunkMatches> = entries
            .par_chunks(NAMES_IN_CHUNK)
            .map(|chunk| cancel.check().map(|()| search_chunk(graph, request, chunk)))
            .collect::<Cancellable<_>>()?;

        let hidden = chunks.iter().map(|found| found.hidden).sum();
        let mut best: Vec<_> = chunks.iter().flat_map(|found| &found.best).collect();
        best.par_sort_unstable();
        let best = best.iter().take(request.limit).map(|rank| rank.0.function.0).collect();
        let matched: Vec<Entry> = chunks.into_iter().flat_map(|found| found.matched).collect();
        let total = matched.len() - hidden;
        self.last = Some((request.query.clone(), matched));
        Ok(Matches { best, total, hidden, out_of: self.entries.len() })
    }
}

impl<'a> Request<'a> {
    pub fn new(query: &'a Query, limit: usize) -> Request<'a> {
        Request { query, limit, keep: &|_| true, weight: None }
    }
}

fn prominence(graph: &Graph, function: Function<'_>) -> u32 {
    let callees = || graph.edges(function.id, Direction::Callees).count() as u32;
    graph.in_degree(function.id) + if function.is(Tags::ENTRY) { callees() } else { 0 }
}

/// What one chunk of entries yields.
#[derive(Default)]
struct ChunkMatches {
    matched: Vec<Entry>,
    hidden: usize,
    /// The worst is on top.
    best: BinaryHeap<Reverse<Rank>>,
}

fn search_chunk(graph: &Graph, request: &Request<'_>, entries: &[Entry]) -> ChunkMatches {
    let ranker = Ranker::new(request);
    let letters = request.query.letters();
    let mut found = ChunkMatches::default();
    for entry in entries.iter().filter(|entry| entry.letters & letters == letters) {
        let Some(function) = request.query.matching_variant(graph, entry.function) else {
            continue;
        };
        found.matched.push(*entry);
        if !(request.keep)(function) {
            found.hidden += 1;
            continue;
        }
        let is_full = found.best.len() >= request.limit;
        let to_beat = found.best.peek().filter(|_| is_full).map(|worst| worst.0);
        if let Some(rank) = ranker.rank_above(graph.function(function), entry.prominence, to_beat) {
            found.best.push(Reverse(rank));
            if is_full {
                found.best.pop();
            }
        }
    }
    found
}

#[cfg(test)]
mod tests;
