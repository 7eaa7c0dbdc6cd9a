//! `path` and `why`: the best chains to a function, from another or from the entry points.

use anyhow::{Result, bail};

use crate::cli::arguments::{Format, Shared, Why};
use crate::cli::page::{Role, chain_lines, print_json};
use crate::cli::session::Session;
use crate::cli::tell;
use crate::query::{self, NoAnswer, NoPath, Paths, Route, json};
use crate::text::counted;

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
        for chain in &paths.chains {
            let title = counted(chain.steps.len(), "step");
            page.section(&title, || chain_lines(graph, session.style, chain))?;
        }
        match session.style.format {
            _ if !paths.is_truncated => {}
            Format::Vimgrep => tell(Paths::TRUNCATED),
            _ => page.note(Role::Doubt, Paths::TRUNCATED)?,
        }
        page.finish()?;
    }
    if paths.chains.is_empty() {
        bail!(no_path(&session, &route)?);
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
        let matches = query::select(graph, pattern, &session.cancel)?;
        if matches.is_empty() {
            tell(&format!("nothing to avoid: no function matches `{pattern}`"));
        }
        route.avoided.extend(matches.into_iter().map(|it| graph.preferred_variant(it)));
    }
    Ok(route)
}

fn no_path(session: &Session, route: &Route) -> Result<NoAnswer> {
    let name = |function| format!("`{}`", session.graph().function(function).qualified());
    let from = route.from.map_or("an entry point, test or export".to_owned(), name);
    let hint = match query::why_no_path(&session.analysis, route, &session.cancel)? {
        Some(NoPath::Hidden) => ", except through what is hidden",
        Some(NoPath::OffRoute) => ", except without --via and --avoid",
        Some(NoPath::Reversed) => ", but there is one the other way",
        Some(NoPath::Unresolved) => "; some unresolved calls may mean it, which `callers` lists",
        None => "",
    };
    Ok(NoAnswer(format!("no path from {from} to {}{hint}", name(route.to))))
}
