//! `path` and `why`: the shortest chains to a function, from another or from the entry points.

use serde_json::{Value, json};

use crate::cli::arguments::{Shared, Why};
use crate::cli::session::Session;
use crate::cli::{NoAnswer, json};
use crate::graph::FunctionId;
use crate::query::{self, Filter};
use crate::text::counted;

pub fn run(from: Option<&str>, destination: &Why, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&destination.question, shared)?;
    let Session { graph, ref filter, .. } = session;
    let from = from.map(|from| session.function(from)).transpose()?;
    let to = session.function(&destination.to)?;
    let chains = match from {
        Some(from) => query::paths(graph, filter, from, to, destination.limit.get()),
        None => query::paths_from_entries(graph, filter, to, destination.limit.get()),
    };

    if session.wants_json() {
        let paths: Value = chains.iter().map(|chain| json::chain(graph, chain)).collect();
        let from = from.map(|from| json::function(graph, from));
        json::print(&json!({"from": from, "to": json::function(graph, to), "paths": paths}))?;
    } else {
        let mut page = session.page();
        for chain in &chains {
            page.heading(&counted(chain.steps.len(), "step"));
            page.chain(chain);
        }
        page.print()?;
    }
    anyhow::ensure!(!chains.is_empty(), NoAnswer(why_none(&session, from, to)));
    Ok(())
}

fn why_none(session: &Session, from: Option<FunctionId>, to: FunctionId) -> String {
    let Session { graph, ref filter, .. } = *session;
    let name = |function| graph.function(function).qualified();
    let doubt = match graph.placeholders(to).next() {
        Some(_) => "; some unresolved calls may mean it, which `callers` lists",
        None => "",
    };
    let Some(from) = from else {
        return format!("no path from an entry point, test or export to `{}`{doubt}", name(to));
    };
    let exists = |filter, from, to| !query::paths(graph, filter, from, to, 1).is_empty();
    let no_filter = Filter::default();
    let hint = if !filter.is_empty() && exists(&no_filter, from, to) {
        ", except through what is hidden"
    } else if exists(filter, to, from) {
        ", but there is one the other way"
    } else {
        doubt
    };
    format!("no path from `{}` to `{}`{hint}", name(from), name(to))
}
