//! Starts the explorer, and prints what was picked in it.

use std::io::{self, Write};
use std::process::ExitCode;

use super::arguments::{Explorer, Shared};
use super::session::{anchor_file, index_options, read_trace};
use crate::tui::{self, Outcome};
use crate::{config, text};

/// What a shell reports for a command ended by `C-c`, and what fzf exits with.
const CANCELLED: u8 = 130;

pub fn run(explorer: Explorer, shared: &Shared) -> anyhow::Result<ExitCode> {
    let Explorer { path, at, trace, pick, since, hiding } = explorer;
    let path = path.unwrap_or_else(|| ".".into());
    let mut config = config::load(&path)?;
    config.hidden.extend(hiding.kinds());
    config.muted.extend(hiding.mute);
    let options = tui::Options {
        index: index_options(&path, shared, &config),
        config,
        at: at.map(|function| anchor_file(&function, &path)),
        trace: trace.as_deref().map(read_trace).transpose()?,
        pick,
        profile: shared.profile_options(),
        since,
    };
    match tui::run(options)? {
        Outcome::Picked(position) => writeln!(io::stdout(), "{}", text::clean(&position))?,
        Outcome::Quit if pick => return Ok(ExitCode::from(CANCELLED)),
        Outcome::Quit => {}
    }
    Ok(ExitCode::SUCCESS)
}
