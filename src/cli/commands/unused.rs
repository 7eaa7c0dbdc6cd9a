//! `unused`: the functions that nothing reaches, those with no caller at all first.

use crate::cli::arguments::{Shared, Unused};
use crate::cli::output::print_json;
use crate::cli::session::Session;
use crate::query::{self, Exports, blind_spots, json};
use crate::report::{Line, Role, none_of};
use crate::text::counted;

pub fn run(arguments: &Unused, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let graph = session.graph();
    let exports = if arguments.no_exports { Exports::Ignored } else { Exports::Used };
    let unused = query::unused(&session.analysis, exports, &session.cancel)?;
    let spots = blind_spots::of_unused(&session.analysis, exports, &unused, &session.cancel)?;
    if session.wants_json() {
        return print_json(&json::unused(graph, &unused, &spots));
    }

    let mut page = session.page();
    for (has_callers, words) in [(false, "that nothing uses"), (true, "that only unused code uses")]
    {
        let part = || unused.iter().filter(move |it| it.has_callers == has_callers);
        let lines = || part().map(|it| Line::indented().definition(graph.function(it.function)));
        match part().count() {
            0 => {}
            count => page.section(&format!("{} {words}", counted(count, "function")), lines)?,
        }
    }
    if unused.is_empty() {
        page.note(Role::Plain, &none_of("unused functions", &spots))?;
    }
    page.blind_spots(&spots)?;
    page.finish()
}
