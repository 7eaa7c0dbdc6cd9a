//! Who writes, reads, constructs or mentions a symbol.

use std::io::{self, Write};

use super::{Layout, Line, OutputStyle, Page, Role};
use crate::graph::{Confidence, Graph};
use crate::query::{self, Use, Uses};
use crate::text::counted;

pub fn uses(page: &mut Page<'_, impl Write>, uses: &Uses) -> io::Result<()> {
    let (graph, style) = (page.graph, page.style);
    let (symbol, is_listing) = (graph.function(uses.symbol), style.layout == Layout::Quickfix);
    let title =
        Line::default().name_as(Role::Heading, symbol).mark(Role::Faint, symbol.kind().name());
    if !is_listing {
        page.paragraph(|| [title.clone().at(symbol.location())])?;
    }
    let role_of = |it: &Use| query::Role::of(&it.site);
    for group in uses.shown.chunk_by(|a, b| role_of(a) == role_of(b)) {
        // A quickfix list has an entry for each place.
        let are_one_row = |a: &Use, b: &Use| a.user == b.user && !is_listing;
        page.section(&counted(group.len(), noun(role_of(&group[0]))), || {
            group.chunk_by(are_one_row).map(|it| line(graph, style, it))
        })?;
    }
    if uses.shown.is_empty() && uses.hidden == 0 {
        page.note(Role::Faint, &format!("no {}s found", uses.role.map_or("use", noun)))?;
    }
    page.hidden(uses.hidden, "use")?;
    page.blind_spots(&uses.blind_spots)
}

fn noun(role: query::Role) -> &'static str {
    if role == query::Role::Construct { "construction" } else { role.name() }
}

/// `uses` all have one user.
fn line(graph: &Graph, style: OutputStyle, uses: &[Use]) -> Line {
    let mut line = Line::indented().name(graph.function(uses[0].user));
    if uses.len() > 1 {
        line = line.with(Role::Faint, &format!(" {}{}", style.glyphs.times, uses.len()));
    }
    let is_doubtful = uses.iter().all(|it| it.site.confidence != Confidence::Exact);
    let is_listing = style.layout == Layout::Quickfix;
    line.mark_if(is_listing, Role::Faint, query::Role::of(&uses[0].site).name())
        .mark_if(uses.iter().any(Use::may_change), Role::Indirect, "may change it")
        .mark_if(is_doubtful, Role::Doubt, Confidence::Likely.name())
        .at_site(&uses[0].site)
        .quoting(uses.iter().map(|it| it.site.location))
}
