//! The most believable chains of calls that lead to a function.
//!
//! A walk back from the target finds what the rest of the way costs from each function. With that
//! known, an A* search forward yields whole chains in order, and wastes almost no step.

mod chains;
mod cost;
mod remaining;
mod route;
mod starts;

pub use route::Route;

use super::{Analysis, Filter};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{CallSite, Edge, FunctionId};
use remaining::Remaining;
use route::Search;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paths {
    /// `None` stands for the entry points.
    pub from: Option<FunctionId>,
    pub to: FunctionId,
    /// Those that stay in production code come first, and then the most believable. None passes the
    /// body of a function twice on one leg. A chain that enters one variant of a function and leaves
    /// by another is given only if there is no other.
    pub chains: Vec<Chain>,
    /// The search stopped at its limit before it had as many chains as were asked for. Those given
    /// are still the best, but there may be more.
    pub is_truncated: bool,
}

/// What is worth knowing when there is no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoPath {
    /// There is one through what the filter hides.
    Hidden,
    /// There is one that does not keep to the route.
    OffRoute,
    /// There is one the other way.
    Reversed,
    /// Some unresolved calls have the target's name.
    Unresolved,
}

impl NoPath {
    /// Ends the sentence for [`NoPath::Hidden`].
    pub const HIDDEN: &str = ", except through what is hidden";
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    pub start: FunctionId,
    /// Empty if the start is the target.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The function that the chain has come to, or another variant of it.
    pub caller: FunctionId,
    pub callee: FunctionId,
    pub site: CallSite,
}

impl Paths {
    /// What to tell the user if [`Paths::is_truncated`].
    pub const TRUNCATED: &str = "search limit reached; there may be more paths, but none better";
}

impl Step {
    /// Along `edge`, by the first of its surest sites that `filter` shows.
    pub(super) fn along(edge: Edge<'_>, filter: &Filter) -> Option<Step> {
        Some(Step { caller: edge.caller, callee: edge.callee, site: filter.best_site(edge)? })
    }
}

/// [`paths_along`] a route that has only its two ends.
pub fn paths(
    analysis: &Analysis,
    from: Option<FunctionId>,
    to: FunctionId,
    limit: usize,
    cancel: &CancelToken,
) -> Cancellable<Paths> {
    paths_along(analysis, &Route::new(from, to), limit, cancel)
}

/// Up to `limit` chains that keep to `route`. With no `from` they start at the program's entry points.
/// If none of those leads to `to`, they start at exported functions and hooks, and then at tests.
pub fn paths_along(
    analysis: &Analysis,
    route: &Route,
    limit: usize,
    cancel: &CancelToken,
) -> Cancellable<Paths> {
    let (search, &Route { from, to, .. }) = (Search::new(analysis, route, cancel), route);
    let mut paths = Paths { from, to, chains: Vec::new(), is_truncated: false };
    match from {
        Some(from) => {
            let remaining = Remaining::new(search, &|it| search.is_same(it.id, from))?;
            chains::find(&remaining, limit, &mut paths)?;
        }
        None => starts::find(search, limit, &mut paths)?,
    }
    Ok(paths)
}

/// The most useful thing to say about `route`, which has no chains.
pub fn why_no_path(
    analysis: &Analysis,
    route: &Route,
    cancel: &CancelToken,
) -> Cancellable<Option<NoPath>> {
    let exists = |analysis, route: &Route| {
        paths_along(analysis, route, 1, cancel).map(|paths| !paths.chains.is_empty())
    };
    let unfiltered = Analysis { filter: Filter::default(), ..analysis.clone() };
    let unsteered = Route::new(route.from, route.to);
    Ok(match route.from {
        Some(_) if !analysis.filter.is_empty() && exists(&unfiltered, route)? => {
            Some(NoPath::Hidden)
        }
        _ if *route != unsteered && exists(analysis, &unsteered)? => Some(NoPath::OffRoute),
        Some(from) if exists(analysis, &Route::new(Some(route.to), from))? => {
            Some(NoPath::Reversed)
        }
        _ => analysis.snapshot.placeholders(route.to).next().map(|_| NoPath::Unresolved),
    })
}
