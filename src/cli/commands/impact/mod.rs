//! `impact`: what changed since a git revision, what calls it, and the tests to run.

mod markdown;
mod text;

use std::io::Write;

use crate::cli::arguments::{Format, Impact, Shared};
use crate::cli::page::{print_json, stdout, tell_blind_spots};
use crate::cli::session::Session;
use crate::cli::tell;
use crate::query::{self, BlindSpot, blind_spots, json};

/// What each format prints.
struct Answer<'a> {
    since: &'a str,
    depth: Option<u32>,
    changes: &'a query::Changes,
    impact: query::Impact,
    blind_spots: Vec<BlindSpot>,
}

pub fn run(arguments: &Impact, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let (analysis, cancel, since) = (&session.analysis, &session.cancel, &arguments.since);
    let changes = query::changed_since(&analysis.snapshot, since, cancel)?;
    let mut changed = changes.functions.clone();
    changed.retain(|&function| analysis.shows(function));
    let impact = query::impact(analysis, &changed, cancel)?;
    let blind_spots = blind_spots::of_impact(analysis, &changes, &impact, cancel)?;
    let mut answer =
        Answer { since, depth: arguments.depth, changes: &changes, impact, blind_spots };

    match session.style.format {
        Format::Json => {
            let depth = arguments.depth.unwrap_or(u32::MAX);
            print_json(&json::impact(
                session.graph(),
                since,
                &changes.symbols,
                &answer.impact,
                depth,
                &answer.blind_spots,
            ))
        }
        Format::Text | Format::Vimgrep if !arguments.commands => text::print(&session, &answer),
        _ => {
            let tests = query::test_commands(analysis, &changes, cancel)?;
            answer.blind_spots.extend(tests.blind_spots);
            let mut output = stdout();
            if arguments.commands {
                tests.commands.iter().try_for_each(|command| writeln!(output, "{command}"))?;
                output.flush()?;
                if tests.commands.is_empty() && !answer.blind_spots.is_empty() {
                    tell("no tests to run were found, but some may be affected");
                }
                tell_blind_spots(&answer.blind_spots);
            } else {
                markdown::write(&mut output, session.graph(), &answer, &tests.commands)?;
            }
            Ok(output.flush()?)
        }
    }
}
