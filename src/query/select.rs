//! From a pattern, such as `--avoid` takes, to all the functions that it means.

use super::lookup::functions_where;
use crate::cancel::CancelToken;
use crate::graph::names::all_named;
use crate::graph::{Function, FunctionId, Graph};
use crate::search::{self, Query};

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
