//! The explorer: search, tree and source, on a graph that keeps itself current.
//!
//! A key becomes an action, `app` routes the action to one of the `views`, and each view draws its
//! own state. A side effect comes back as an [`Effect`], and what may take longer than a frame runs
//! as one of the `jobs`. Only `session` touches the terminal, so [`Headless`] can drive the same
//! explorer without one.

mod app;
mod context;
mod editor;
mod events;
mod headless;
mod jobs;
mod layout;
mod persistence;
mod session;
mod views;
mod widgets;

use std::path::PathBuf;

pub use headless::Headless;
pub use session::run;

use crate::config::Config;
use crate::formats::trace::Stack;
use crate::query::ProfileOptions;
use crate::workspace;

#[derive(Default)]
pub struct Options {
    pub index: workspace::Options,
    pub config: Config,
    /// The function to start on, as a command would name it.
    pub at: Option<String>,
    /// The stack trace to start on.
    pub trace: Option<Vec<Stack>>,
    /// End as soon as a row is chosen, with [`Outcome::Picked`].
    pub pick: bool,
    pub profile: ProfileOptions,
    /// The git revision to mark changes since.
    pub since: Option<String>,
}

/// Something for the terminal's owner to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Quit(Outcome),
    Edit { file: PathBuf, line: u32 },
    Copy(String),
    Suspend,
    Repaint,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The user left, having picked nothing.
    Quit,
    /// The `file:line` to print.
    Picked(String),
}
