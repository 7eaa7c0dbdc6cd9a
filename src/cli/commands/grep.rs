//! `grep`: the lines that match, under the functions that hold them.

use crate::cli::arguments::{Grep, Shared};
use crate::cli::output::print_json;
use crate::cli::session::Session;
use crate::query::{self, MAX_HITS, NoAnswer, TextSearch, json};
use crate::report;

pub fn run(grep: &Grep, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&grep.question, shared)?;
    let search =
        TextSearch { pattern: &grep.regex, ignores_case: grep.ignore_case, limit: MAX_HITS };
    let hits = query::grep(&session.analysis, &search, &session.cancel)?;

    if session.wants_json() {
        print_json(&json::hits(session.graph(), &hits))?;
    } else {
        let mut page = session.page();
        report::hits(&mut page, &hits)?;
        page.finish()?;
    }
    if hits.lines.is_empty() {
        let hidden = if hits.hidden > 0 { " that is not hidden" } else { "" };
        return Err(NoAnswer(format!("no line{hidden} matches `{}`", grep.regex)).into());
    }
    Ok(())
}
