//! `path` and `why`: the best chains to a function, from another or from the entry points.

use anyhow::{Result, bail};

use crate::cli::arguments::{Shared, Why};
use crate::cli::output::print_json;
use crate::cli::session::Session;
use crate::query::{self, Route, json};
use crate::report::{self, tell};

pub fn run(from: Option<&str>, destination: &Why, shared: &Shared) -> Result<()> {
    let session = Session::open(&destination.question, shared)?;
    let graph = session.graph();
    let route = route(&session, from, destination)?;
    let limit = destination.limit.get();
    let paths = query::paths_along(&session.analysis, &route, limit, &session.cancel)?;

    if session.wants_json() {
        print_json(&json::paths(graph, &paths))?;
    } else {
        let mut page = session.page().with_context(destination.context.context);
        report::paths(&mut page, &paths)?;
        page.finish()?;
    }
    if paths.chains.is_empty() {
        bail!(report::no_path(&session.analysis, &route, session.style, &session.cancel)?);
    }
    Ok(())
}

fn route(session: &Session, from: Option<&str>, destination: &Why) -> Result<Route> {
    let graph = session.graph();
    let from = from.map(|from| session.function(from)).transpose()?;
    let mut route = Route::new(from, session.function(&destination.to)?);
    for name in &destination.via {
        route.via.push(session.function(name)?);
    }
    for pattern in &destination.avoid {
        if !route.avoid(graph, pattern, &session.cancel)? {
            tell(&format!("nothing to avoid: no function matches `{pattern}`"));
        }
    }
    Ok(route)
}
