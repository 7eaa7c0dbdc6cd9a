//! `uses`: who writes, reads, constructs or mentions a symbol.

use crate::cli::arguments::{Format, Shared, Uses};
use crate::cli::page::{Line, Role, print_json};
use crate::cli::session::Session;
use crate::graph::Confidence;
use crate::query::{self, Use, blind_spots, json};
use crate::text::counted;

pub fn run(arguments: &Uses, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let (analysis, cancel) = (&session.analysis, &session.cancel);
    let symbol = session.symbol(&arguments.symbol)?;
    let all = analysis.snapshot.uses(symbol, cancel)?;
    let is_wanted = |it: &&Use| {
        it.is_bound() && (!arguments.writes || query::Role::of(&it.site) == query::Role::Write)
    };
    let (mut uses, hidden): (Vec<Use>, Vec<Use>) = all
        .iter()
        .filter(is_wanted)
        .partition(|it| analysis.shows(it.user) && analysis.filter.shows_site(&it.site));
    uses.sort_by_key(|it| query::Role::of(&it.site));
    let mut spots = blind_spots::of_callers(analysis, symbol, cancel)?;
    spots.extend(blind_spots::of_writes(session.graph(), &all).filter(|_| arguments.writes));

    if session.wants_json() {
        return print_json(&json::uses(session.graph(), symbol, &uses, hidden.len(), &spots));
    }
    let mut page = session.page().with_context(arguments.context.context);
    let symbol = analysis.function(symbol);
    let title =
        Line::default().name_as(Role::Heading, symbol).mark(Role::Faint, symbol.kind().name());
    if session.style.format != Format::Vimgrep {
        page.paragraph(|| [title.clone().at(symbol.location())])?;
    }
    for group in uses.chunk_by(|a, b| query::Role::of(&a.site) == query::Role::of(&b.site)) {
        let noun = match query::Role::of(&group[0].site) {
            query::Role::Construct => "construction",
            role => role.name(),
        };
        // A quickfix list has an entry for each place.
        let are_one_row =
            |a: &Use, b: &Use| a.user == b.user && session.style.format != Format::Vimgrep;
        page.section(&counted(group.len(), noun), || {
            group.chunk_by(are_one_row).map(|it| line(&session, it))
        })?;
    }
    if uses.is_empty() && hidden.is_empty() {
        page.note(Role::Faint, if arguments.writes { "no writes found" } else { "no uses found" })?;
    }
    if !hidden.is_empty() {
        page.note(Role::Faint, &format!("{} hidden", counted(hidden.len(), "use")))?;
    }
    page.blind_spots(&spots)?;
    page.finish()
}

/// `uses` all have one user.
fn line(session: &Session, uses: &[Use]) -> Line {
    let mut line = Line::indented().name(session.graph().function(uses[0].user));
    if uses.len() > 1 {
        line = line.with(Role::Faint, &format!(" {}{}", session.style.glyphs.times, uses.len()));
    }
    let is_doubtful = uses.iter().all(|it| it.site.confidence != Confidence::Exact);
    let is_listing = session.style.format == Format::Vimgrep;
    line.mark_if(is_listing, Role::Faint, query::Role::of(&uses[0].site).name())
        .mark_if(uses.iter().any(Use::may_change), Role::Indirect, "may change it")
        .mark_if(is_doubtful, Role::Doubt, Confidence::Likely.name())
        .at_site(&uses[0].site)
        .quoting(uses.iter().map(|it| it.site.location))
}
