//! `impact`: what changed since a git revision, what calls it, and the tests to run.

mod markdown;

use std::io::Write;

use crate::cli::arguments::{Format, Impact, Shared};
use crate::cli::output::{print_json, stdout};
use crate::cli::session::Session;
use crate::query::{self, json};
use crate::report::{self, tell, tell_blind_spots};

pub fn run(arguments: &Impact, shared: &Shared) -> anyhow::Result<()> {
    let session = Session::open(&arguments.question, shared)?;
    let (analysis, cancel) = (&session.analysis, &session.cancel);
    let mut answer = query::impact_since(analysis, &arguments.since, cancel)?;
    let depth = arguments.depth.unwrap_or(u32::MAX);

    match session.format {
        Format::Json => print_json(&json::impact(session.graph(), &answer, depth)),
        Format::Text | Format::Vimgrep if !arguments.commands => {
            let mut page = session.page();
            report::impact(&mut page, &answer, arguments.depth, &[])?;
            page.finish()
        }
        _ => {
            let tests = query::test_commands(analysis, &answer.changes, cancel)?;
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
                markdown::write(&mut output, session.graph(), &answer, depth, &tests.commands)?;
            }
            Ok(output.flush()?)
        }
    }
}
