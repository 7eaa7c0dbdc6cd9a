//! `trace`: the frames of a stack trace, each at its place in the tree.

use crate::cli::arguments::{Shared, Trace};
use crate::cli::output::print_json;
use crate::cli::session::{Session, read_trace};
use crate::query::{self, NoAnswer, json};
use crate::report;

pub fn run(trace: &Trace, shared: &Shared) -> anyhow::Result<()> {
    let stacks = read_trace(&trace.file)?;
    let session = Session::open(&trace.question, shared)?;
    let graph = session.graph();
    let places = query::trace(&session.analysis, &stacks, &session.cancel)?;

    if session.wants_json() {
        print_json(&json::trace(graph, &stacks, &places))?;
    } else {
        let mut page = session.page().with_context(trace.context.context);
        report::trace(&mut page, &stacks, &places)?;
        page.finish()?;
    }
    if places.iter().flatten().all(Option::is_none) {
        return Err(NoAnswer("no frame is of this tree".to_owned()).into());
    }
    Ok(())
}
