//! `unused`: the functions that nothing reaches, those with no caller at all first.

use serde_json::{Value, json};

use crate::cli::arguments::{self, Shared};
use crate::cli::json;
use crate::cli::page::{Line, Role};
use crate::cli::session::Session;
use crate::query::{self, Exports, Unused};
use crate::text::counted;

pub fn run(arguments: &arguments::Unused, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let graph = session.graph;
    let exports = if arguments.no_exports { Exports::Ignored } else { Exports::Used };
    let unused = query::unused(graph, &session.filter, exports);
    if session.wants_json() {
        let row = |unused: &Unused| {
            json::function_with(graph, unused.function, json!({"has_callers": unused.has_callers}))
        };
        return json::print(&json!({"functions": unused.iter().map(row).collect::<Value>()}));
    }

    let mut page = session.page();
    for (has_callers, words) in [(false, "that nothing uses"), (true, "that only unused code uses")]
    {
        let part: Vec<_> = unused.iter().filter(|it| it.has_callers == has_callers).collect();
        if !part.is_empty() {
            page.heading(&format!("{} {words}", counted(part.len(), "function")));
        }
        part.iter()
            .for_each(|it| page.push(Line::indented().definition(graph.function(it.function))));
    }
    if unused.is_empty() {
        page.push(Line::of(Role::Plain, "no unused functions"));
    }
    page.print()
}
