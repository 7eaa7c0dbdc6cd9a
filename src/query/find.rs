//! The functions that match a search, best first.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::Analysis;
use crate::cancel::{CancelToken, Cancellable};
use crate::search::{Matches, Query, Request, Searcher};

/// The best `limit` of the matches that the filter shows. They are functions, unless the query asks
/// for a kind.
pub fn find(
    analysis: &Analysis,
    query: &Query,
    limit: usize,
    cancel: &CancelToken,
) -> Cancellable<Matches> {
    if query.asks_for_kind() {
        return find_with_symbols(analysis, query, limit, cancel);
    }
    let searcher =
        analysis.snapshot.searcher.get_or_init(|| Searcher::new(analysis.graph()).into());
    search(analysis, searcher, query, limit, cancel)
}

/// Likewise, with the other symbols after the functions. Only one that the query names in full
/// comes before the functions that merely have its letters.
pub fn find_with_symbols(
    analysis: &Analysis,
    query: &Query,
    limit: usize,
    cancel: &CancelToken,
) -> Cancellable<Matches> {
    let (graph, snapshot) = (analysis.graph(), &analysis.snapshot);
    let searcher = snapshot.searcher.get_or_init(|| Searcher::new(graph).into());
    let functions = search(analysis, searcher, query, limit, cancel)?;
    // Symbols far outnumber functions, so they are all searched only if there is room to show them.
    let symbols = match query.last_name() {
        _ if query.asks_for_kind() || functions.total < limit && query.last_name().is_some() => {
            let searcher =
                snapshot.symbol_searcher.get_or_init(|| Searcher::of_symbols(graph).into());
            search(analysis, searcher, query, limit, cancel)?
        }
        Some(name) => {
            let named = graph.symbols_named(name).into_par_iter().filter(|&it| query.names(it));
            search(analysis, &Searcher::among(graph, named).into(), query, limit, cancel)?
        }
        None => return Ok(functions),
    };
    let mut best = graph.without_variants([&functions.best[..], &symbols.best].concat());
    // C's `task.pid` is declared as `task::pid`.
    if functions.total + symbols.total + functions.hidden + symbols.hidden == 0
        && let Some(query) = query.with_double_colons()
    {
        return find_with_symbols(analysis, &query, limit, cancel);
    }
    let repeats = functions.best.len() + symbols.best.len() - best.len();
    best.sort_by_key(|&it| !query.names(graph.function(it)));
    best.truncate(limit);
    Ok(Matches {
        best,
        total: functions.total + symbols.total - repeats,
        hidden: functions.hidden + symbols.hidden,
        out_of: functions.out_of + symbols.out_of,
    })
}

fn search(
    analysis: &Analysis,
    searcher: &Mutex<Searcher>,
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

    searcher.lock().unwrap_or_else(PoisonError::into_inner).search(graph, &request, cancel)
}
