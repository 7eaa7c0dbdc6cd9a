//! The functions that match a search, best first.

use std::sync::{Mutex, PoisonError};

use super::Analysis;
use crate::cancel::{CancelToken, Cancellable};
use crate::search::{Matches, Query, Request, Searcher};

/// The best `limit` of the matches that the filter shows.
pub fn find(
    analysis: &Analysis,
    query: &Query,
    limit: usize,
    cancel: &CancelToken,
) -> Cancellable<Matches> {
    let (graph, costs) = (analysis.graph(), analysis.sorting_costs());
    let cost = |function| costs.map_or(0, |costs| costs.function(function).cumulative as i64);
    let request = Request {
        keep: &|function| analysis.shows(function),
        weight: costs.is_some().then_some(&cost),
        ..Request::new(query, limit)
    };
    let searcher = analysis.snapshot.searcher.get_or_init(|| Mutex::new(Searcher::new(graph)));
    searcher.lock().unwrap_or_else(PoisonError::into_inner).search(graph, &request, cancel)
}
