//! `path` and `why`: the shortest chains to a function, from another or from the entry points.

use anyhow::{Result, bail};

use crate::cli::arguments::{Format, Shared, Why};
use crate::cli::page::{Role, chain_lines, print_json};
use crate::cli::session::Session;
use crate::cli::tell;
use crate::query::{self, NoAnswer, NoPath, Paths, json};
use crate::text::counted;

pub fn run(from: Option<&str>, destination: &Why, shared: &Shared) -> Result<()> {
    let session = Session::open(&destination.question, shared)?;
    let graph = session.graph();
    let from = from.map(|from| session.function(from)).transpose()?;
    let to = session.function(&destination.to)?;
    let limit = destination.limit.get();
    let paths = query::paths(&session.analysis, from, to, limit, &session.cancel)?;

    if session.wants_json() {
        print_json(&json::paths(graph, &paths))?;
    } else {
        let mut page = session.page();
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
        bail!(no_path(&session, &paths)?);
    }
    Ok(())
}

fn no_path(session: &Session, paths: &Paths) -> Result<NoAnswer> {
    let name = |function| format!("`{}`", session.graph().function(function).qualified());
    let from = paths.from.map_or("an entry point, test or export".to_owned(), name);
    let hint = match query::why_no_path(&session.analysis, paths, &session.cancel)? {
        Some(NoPath::Hidden) => ", except through what is hidden",
        Some(NoPath::Reversed) => ", but there is one the other way",
        Some(NoPath::Unresolved) => "; some unresolved calls may mean it, which `callers` lists",
        None => "",
    };
    Ok(NoAnswer(format!("no path from {from} to {}{hint}", name(paths.to))))
}
