//! The explorer: search, tree and source, on a graph that keeps itself current.
//!
//! Keys become actions, actions change the state (`app`), and the state is drawn (`view`). What has
//! a side effect comes back as an [`Effect`], and what may exceed a frame runs on `workers`. Only
//! `session` touches the terminal, so [`Headless`] can drive the same explorer without one.

mod app;
mod cursor;
mod editor;
mod finder;
mod headless;
mod layout;
mod line_input;
mod map;
mod memory;
mod session;
mod snapshot;
mod sources;
mod tree;
mod view;
mod workers;

use std::path::PathBuf;

pub use app::Effect;
pub use headless::Headless;
pub use session::run;

use crate::config::Config;
use crate::workspace;

#[derive(Default)]
pub struct Options {
    pub index: workspace::Options,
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
