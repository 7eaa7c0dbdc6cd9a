//! Chains of calls, and why there is none.

use std::io::{self, Write};
use std::iter;

use super::{Layout, Line, OutputStyle, Page, Role, tell};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::Graph;
use crate::query::{self, Analysis, Chain, NoAnswer, NoPath, Paths, Route};
use crate::text::counted;

pub fn paths(page: &mut Page<'_, impl Write>, paths: &Paths) -> io::Result<()> {
    let (graph, style) = (page.graph, page.style);
    for chain in &paths.chains {
        page.section(&counted(chain.steps.len(), "step"), || chain_lines(graph, style, chain))?;
    }
    match style.layout {
        _ if !paths.is_truncated => {}
        Layout::Quickfix => tell(Paths::TRUNCATED),
        _ => page.note(Role::Doubt, Paths::TRUNCATED)?,
    }
    Ok(())
}

/// The start where it is defined, then each callee where it is called.
pub fn chain_lines(graph: &Graph, style: OutputStyle, chain: &Chain) -> impl Iterator<Item = Line> {
    let arrivals = iter::once(chain.start).chain(chain.steps.iter().map(|step| step.callee));
    let steps = chain.steps.iter().zip(arrivals).map(move |(step, arrival)| {
        let callee = graph.function(step.callee);
        let line = Line::indented().with(Role::Guide, style.glyphs.arrow).name(callee);
        let switch = format!("from another variant {}", graph.function(step.caller).condition());
        line.edge_marks(graph, step.site.kind, step.site.confidence, &step.site)
            .mark_if(step.caller != arrival, Role::Doubt, switch.trim_end())
            .at_site(&step.site)
            .quoting([step.site.location])
    });
    iter::once(Line::indented().definition(graph.function(chain.start))).chain(steps)
}

pub fn no_path(
    analysis: &Analysis,
    route: &Route,
    style: OutputStyle,
    cancel: &CancelToken,
) -> Cancellable<NoAnswer> {
    let name = |function| format!("`{}`", analysis.function(function).qualified());
    let from = route.from.map_or("an entry point, test or export".to_owned(), name);
    let hint = match query::why_no_path(analysis, route, cancel)? {
        Some(NoPath::Hidden) => NoPath::HIDDEN,
        Some(NoPath::OffRoute) => {
            &format!(", except without {} and {}", style.option("via"), style.option("avoid"))
        }
        Some(NoPath::Reversed) => ", but there is one the other way",
        Some(NoPath::Unresolved) => "; some unresolved calls may mean it, which `callers` lists",
        None => "",
    };
    Ok(NoAnswer(format!("no path from {from} to {}{hint}", name(route.to))))
}
