//! `grep`: the lines that match, under the functions that hold them.

use std::iter;

use crate::cli::arguments::{Format, Grep, Shared};
use crate::cli::page::{Line, Role, print_json};
use crate::cli::session::Session;
use crate::query::{self, Hit, MAX_HITS, NoAnswer, TextSearch, json};
use crate::text::counted;

pub fn run(grep: &Grep, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&grep.question, shared)?;
    let search =
        TextSearch { pattern: &grep.regex, ignores_case: grep.ignore_case, limit: MAX_HITS };
    let hits = query::grep(&session.analysis, &search, &session.cancel)?;

    if session.wants_json() {
        print_json(&json::hits(session.graph(), &hits))?;
    } else {
        let mut page = session.page();
        let groups = || hits.lines.chunk_by(|a, b| a.function == b.function);
        page.paragraph(|| groups().flat_map(|group| lines(&session, group)))?;
        if hits.hidden > 0 {
            page.note(Role::Faint, &format!("{} hidden", counted(hits.hidden, "line")))?;
        }
        page.blind_spots(&hits.blind_spots)?;
        page.finish()?;
    }
    if hits.lines.is_empty() {
        let hidden = if hits.hidden > 0 { " that is not hidden" } else { "" };
        return Err(NoAnswer(format!("no line{hidden} matches `{}`", grep.regex)).into());
    }
    Ok(())
}

/// `hits` are all in one function, or all in none.
fn lines(session: &Session, hits: &[Hit]) -> impl Iterator<Item = Line> {
    let heading = match hits[0].function {
        Some(id) => Line::default().name_as(Role::Heading, session.graph().function(id)),
        None => Line::of(Role::Faint, "(outside any function)"),
    };
    let start = match session.style.format {
        Format::Vimgrep => heading.clone().with(Role::Plain, ": "),
        _ => Line::indented(),
    };
    let line = move |hit: &Hit| {
        start
            .clone()
            .with(Role::Plain, &hit.text.replace('\t', " "))
            .at_column(hit.location, hit.byte_column)
    };
    iter::once(heading).chain(hits.iter().map(line))
}
