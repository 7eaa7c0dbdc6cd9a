//! The explorer.

use std::path::PathBuf;

use crate::config::Config;
use crate::index;

#[derive(Default)]
pub struct Options {
    pub index: index::Options,
    pub config: Config,
    /// The function to start on, as a command would name it.
    pub at: Option<String>,
    /// End as soon as a row is chosen, with [`Outcome::Picked`].
    pub pick: bool,
    pub profile: Option<PathBuf>,
    pub sample_type: Option<String>,
    /// The git revision to mark changes since.
    pub since: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The user left, having picked nothing.
    Quit,
    /// The `file:line` to print.
    Picked(String),
}

/// Takes over the terminal until the user leaves.
pub fn run(_options: Options) -> anyhow::Result<Outcome> {
    anyhow::bail!("the explorer is not built yet")
}
