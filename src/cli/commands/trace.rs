//! `trace`: the frames of a stack trace, each at its place in the tree.

use crate::cli::arguments::{Shared, Trace};
use crate::cli::page::{Line, Role, print_json};
use crate::cli::session::{Session, read_trace};
use crate::formats::trace::Frame;
use crate::graph::Graph;
use crate::query::{self, NoAnswer, Placed, json};

pub fn run(trace: &Trace, shared: &Shared) -> anyhow::Result<()> {
    let stacks = read_trace(&trace.file)?;
    let session = Session::open(&trace.question, shared)?;
    let graph = session.graph();
    let places = query::trace(&session.analysis, &stacks, &session.cancel)?;

    if session.wants_json() {
        print_json(&json::trace(graph, &stacks, &places))?;
    } else {
        let mut page = session.page().with_context(trace.context.context);
        for (stack, places) in stacks.iter().zip(&places) {
            let title = if stack.title.is_empty() { "Stack" } else { &stack.title };
            page.section(title, || {
                stack.frames.iter().zip(places).map(|(it, &at)| line(graph, it, at))
            })?;
        }
        page.finish()?;
    }
    if places.iter().flatten().all(Option::is_none) {
        return Err(NoAnswer("no frame is of this tree".to_owned()).into());
    }
    Ok(())
}

fn line(graph: &Graph, frame: &Frame, placed: Option<Placed>) -> Line {
    let Some(Placed { function, location }) = placed else {
        return Line::indented()
            .with(Role::Faint, &frame.text)
            .mark(Role::Faint, "not in the tree");
    };
    let has_moved = frame.line > 0 && frame.line != location.line;
    let line = Line::indented().name(graph.function(function)).at(Some(location));
    line.mark_if(frame.is_doubtful(), Role::Doubt, "may be stale")
        .mark_if(has_moved, Role::Doubt, &format!("was line {}", frame.line))
        .quoting([location])
}
