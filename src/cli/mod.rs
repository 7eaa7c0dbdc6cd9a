//! Arguments and the printing commands. Starts the explorer.
//!
//! Answers go to stdout, and everything else to stderr. The exit status is 0 for an answer, 1 when
//! no function matches or no path exists, and 2 for an error or an ambiguous name.

mod arguments;
mod commands;
mod explore;
mod indexer;
mod page;
mod session;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::query::NoAnswer;
use crate::text;
use arguments::Arguments;

pub fn run() -> ExitCode {
    let Arguments { command, explorer, shared } = Arguments::parse();
    let result = match command {
        None => explore::run(explorer, &shared),
        Some(_) if explorer != Default::default() => Err(anyhow::anyhow!(
            "the explorer's arguments do not go with a command; put the command first"
        )),
        Some(command) => commands::run(command, &shared).map(|()| ExitCode::SUCCESS),
    };
    result.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        tell(&format!("{error:#}"));
        ExitCode::from(if error.is::<NoAnswer>() { 1 } else { 2 })
    })
}

/// Writes to stderr. If that is closed there is nobody left to tell.
fn tell(message: &str) {
    let lines: Vec<_> = message.lines().map(text::clean).collect();
    let _ = writeln!(io::stderr(), "callscope: {}", lines.join("\n"));
}

/// Whether the reader of our output has had enough, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
