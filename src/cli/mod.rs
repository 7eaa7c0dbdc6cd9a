//! Arguments and the printing commands. Starts the explorer and the servers.
//!
//! Answers go to stdout, and everything else to stderr. The exit status is 0 for an answer, 1 when
//! no function matches or no path exists, and 2 for an error or an ambiguous name.

mod arguments;
mod commands;
mod explore;
mod indexer;
mod output;
mod session;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::query::NoAnswer;
use crate::report::tell;
use arguments::Arguments;

pub fn run() -> ExitCode {
    let Arguments { command, explorer, shared } = Arguments::parse();
    let result = match command {
        None => explore::run(explorer, &shared),
        Some(_) if explorer != Default::default() => Err(anyhow::anyhow!(
            "the explorer's arguments do not go with a command; put the command first"
        )),
        Some(command) => commands::run(command, &shared),
    };
    result.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        tell(&format!("{error:#}"));
        ExitCode::from(if error.is::<NoAnswer>() { 1 } else { 2 })
    })
}

/// Whether the reader of our output has had enough, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
