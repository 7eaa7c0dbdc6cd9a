//! What changed since a revision, what calls it, and which tests reach it.

use std::io::{self, Write};

use super::{Line, Page, Role, more, none_of};
use crate::graph::{Confidence, EdgeKind, FunctionId, Graph};
use crate::query::{Affected, Changes, Impact, ImpactSince};
use crate::text::{counted, grouped};

/// With no depth given, the two lists together fill two or three screens.
const NEAREST_SHOWN: usize = 30;

/// `commands` are those that run the tests, if they are to be shown.
pub fn impact(
    page: &mut Page<'_, impl Write>,
    answer: &ImpactSince<'_>,
    depth: Option<u32>,
    commands: &[String],
) -> io::Result<()> {
    let ImpactSince { since, impact: Impact { changed, callers, tests, .. }, blind_spots, .. } =
        answer;
    let graph = page.graph;
    // They come first, so that long lists cannot crowd them out of a compact answer.
    if !commands.is_empty() {
        page.section("To run the tests", || {
            commands.iter().map(|it| Line::indented().with(Role::Plain, it))
        })?;
    }
    let symbols = &answer.changes.symbols;
    if !symbols.is_empty() {
        let title = format!("{} changed since {since}", counted(symbols.len(), "declaration"));
        page.section(&title, || {
            let symbols = symbols.iter().map(|&it| graph.function(it));
            symbols.map(|it| Line::indented().definition(it).mark(Role::Faint, it.kind().name()))
        })?;
    }
    if changed.is_empty() {
        page.note(Role::Plain, &format!("no function changed since {since}"))?;
    } else {
        let title = format!("{} changed since {since}", counted(changed.len(), "function"));
        page.section(&title, || {
            changed.iter().map(|&id| changed_line(graph, &answer.changes, id))
        })?;
        for (noun, list) in [("caller", callers), ("test", tests)] {
            match list.is_empty() {
                true if !tests.is_empty() => {
                    page.note(Role::Heading, &none_of("callers but tests", blind_spots))?
                }
                true => page.note(Role::Heading, &none_of(&format!("{noun}s"), blind_spots))?,
                false => write_list(page, noun, list, depth)?,
            }
        }
    }
    page.blind_spots(blind_spots)
}

fn changed_line(graph: &Graph, changes: &Changes, id: FunctionId) -> Line {
    let function = graph.function(id);
    if let Some(cause) = changes.cause(id) {
        let mark = format!("uses {}", graph.function(cause.symbol).label());
        return Line::indented().name(function).mark(Role::Faint, &mark).at_site(&cause.site);
    }
    match function.location() {
        Some(_) => Line::indented().definition(function),
        None => {
            Line::indented().with(Role::Plain, function.qualified()).mark(Role::Doubt, "deleted")
        }
    }
}

fn write_list(
    page: &mut Page<'_, impl Write>,
    noun: &str,
    all: &[Affected],
    depth: Option<u32>,
) -> io::Result<()> {
    let (graph, style) = (page.graph, page.style);
    let shown_count = depth.map_or(NEAREST_SHOWN, |depth| Affected::within(all, depth).len());
    let (shown, rest) = all.split_at(shown_count.min(all.len()));
    let left_out = rest.first().zip(rest.last()).and_then(|(nearest, farthest)| {
        let steps = counted(farthest.distance as usize, "step");
        let range = match nearest.distance {
            distance if distance == farthest.distance => steps,
            distance => format!("{} to {steps}", grouped(distance as usize)),
        };
        more(style, rest.len(), &format!(", {range} away; see --depth"))
    });
    page.section(&format!("{}, by steps from a change", counted(all.len(), noun)), || {
        shown.iter().map(|affected| line(graph, affected)).chain(left_out.clone())
    })
}

fn line(graph: &Graph, affected: &Affected) -> Line {
    let function = graph.function(affected.function);
    let line = Line::of(Role::Faint, &format!("{:>3} ", affected.distance)).name(function);
    let Some(step) = affected.step else {
        return line.mark(Role::Faint, "changed").at(function.location());
    };
    let via = format!("via {}", graph.function(step.callee).label());
    let indirection =
        if step.site.kind == EdgeKind::Call { "indirect" } else { step.site.kind.name() };
    line.mark_if(affected.distance > 1, Role::Faint, &via)
        .mark_if(affected.is_indirect, Role::Indirect, indirection)
        .mark_if(affected.is_doubtful, Role::Doubt, Confidence::Likely.name())
        .at_site(&step.site)
}
