//! Where chains start when the question names no start.

use super::remaining::Remaining;
use super::route::Search;
use super::{Chain, Paths, chains};
use crate::cancel::Cancellable;
use crate::graph::{Function, Tags};

type IsStart<'a> = &'a dyn Fn(Function<'_>) -> bool;

/// Who would run a chain, in the order in which chains are listed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Runner {
    Production,
    Test,
    /// It starts in production code and passes test code, such as a fake that only a test puts there.
    Neither,
}

/// Gives `paths` up to `limit` chains, from the kinds of start that say most about the target.
pub(super) fn find(search: Search<'_>, limit: usize, paths: &mut Paths) -> Cancellable<()> {
    let to = search.route.to;
    let is_entry = |it: Function<'_>| it.is(Tags::ENTRY | Tags::TOP_LEVEL);
    let is_other = |it: Function<'_>| !search.is_same(it.id, to);
    let is_api = |it: Function<'_>| {
        it.is(Tags::EXPORTED | Tags::HOOK) && !it.is(Tags::TEST) && !is_entry(it) && is_other(it)
    };
    let in_production = |paths: &Paths| {
        paths.chains.iter().filter(|it| runner(search, it) == Runner::Production).count()
    };
    // Filling a table does not run what is in it, so the code that does is looked for first.
    let running = Search { fills_tables: false, ..search };
    let add = |paths: &mut Paths, is_start: IsStart<'_>| {
        chains::find(&Remaining::new(running, is_start)?, limit, paths)
    };

    add(paths, &|it| is_entry(it) && !it.is(Tags::TEST))?;
    if in_production(paths) == 0 {
        if !search.is_test(to) {
            add(paths, &is_api)?;
        }
        if in_production(paths) < limit {
            add(paths, &|it| is_entry(it) && it.is(Tags::TEST))?;
        }
    }
    if paths.chains.is_empty() {
        add(paths, &|it| it.is(Tags::EXPORTED) && is_other(it))?;
    }
    if paths.chains.is_empty()
        && let filling = Remaining::new(search, &is_entry)?
        && !filling.starts.is_empty()
    {
        let is_uncalled = |it: Function<'_>| search.analysis.graph().in_degree(it.id) == 0;
        add(paths, &|it| is_uncalled(it) && !it.is(Tags::ABSTRACT) && is_other(it))?;
        if paths.chains.is_empty() {
            chains::find(&filling, limit, paths)?;
        }
    }
    paths.chains.sort_by_cached_key(|chain| runner(search, chain));
    paths.chains.truncate(limit);
    Ok(())
}

fn runner(search: Search<'_>, chain: &Chain) -> Runner {
    if search.is_test(chain.start) {
        Runner::Test
    } else if chain.steps.iter().any(|&step| search.strays_into_tests(step)) {
        Runner::Neither
    } else {
        Runner::Production
    }
}
