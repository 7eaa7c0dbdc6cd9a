//! Settings: the defaults in `assets/`, then the user's file, then the project's.
//!
//! A project's file comes with a checkout, so it can never name a command to run.

mod action;
mod keymap;
mod layer;
mod theme;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use etcetera::BaseStrategy;

pub use action::{Action, Group};
pub use keymap::{Key, Keymap};
use layer::Trust;
pub use theme::Theme;

use crate::lang::frameworks::Rule;
use crate::query::Noise;
use crate::text;

const DEFAULTS: &str = include_str!("../../assets/config.toml");
const PROJECT_FILE: &str = ".callscope.toml";

#[derive(Clone, Debug)]
pub struct Config {
    pub keymap: Keymap,
    pub theme: Theme,
    /// Draw with ASCII characters alone.
    pub ascii: bool,
    pub mouse: bool,
    /// A command line, which may hold `{file}` and `{line}`. Without it, the environment decides.
    pub editor: Option<String>,
    /// Read the installed source of dependencies and standard libraries.
    pub dependencies: bool,
    /// Globs of files to leave out, in the syntax of `.gitignore`.
    pub excludes: Vec<String>,
    /// More folders to look for included files in, relative to the root.
    pub include_folders: Vec<String>,
    /// What the explorer hides at the start.
    pub hidden: Vec<Noise>,
    /// The names of functions and packages to hide everywhere.
    pub muted: Vec<String>,
    /// The names of more functions that are started from outside.
    pub entry_points: Vec<String>,
    /// Rules for frameworks that callscope has no table for.
    pub rules: Vec<Arc<Rule>>,
}

/// The settings for exploring `path`, which is a folder or a file.
pub fn load(path: &Path) -> anyhow::Result<Config> {
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let user_file = user_folders().map(|it| it.config_dir().join("callscope/config.toml"));
    let mut config = Config::from_files(user_file.as_deref(), &folder.join(PROJECT_FILE))?;
    if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        config.apply("NO_COLOR", "theme = 'plain'", Trust::User)?;
    }
    Ok(config)
}

/// Where bookmarks and the like are kept. Unlike the cache, it is never cleared.
pub fn data_folder() -> Option<PathBuf> {
    user_folders().map(|folders| folders.data_dir().join("callscope"))
}

fn user_folders() -> Option<impl BaseStrategy> {
    etcetera::choose_base_strategy().ok()
}

impl Config {
    /// The defaults, under the text of a user's file.
    pub fn from_text(text: &str) -> anyhow::Result<Config> {
        let mut config = Config::default();
        config.apply("config.toml", text, Trust::User)?;
        Ok(config)
    }

    fn from_files(user_file: Option<&Path>, project_file: &Path) -> anyhow::Result<Config> {
        let mut config = Config::default();
        let files = user_file.map(|file| (file, Trust::User));
        for (file, trust) in files.into_iter().chain([(project_file, Trust::Project)]) {
            use io::ErrorKind::{NotADirectory, NotFound};
            match text::read_source(file) {
                Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {}
                read => {
                    let name = file.display().to_string();
                    config.apply(&name, &read.context(name.clone())?, trust)?;
                }
            }
        }
        Ok(config)
    }

    fn apply(&mut self, file_name: &str, text: &str, trust: Trust) -> anyhow::Result<()> {
        let Err(mistake) = layer::apply(self, text, trust) else { return Ok(()) };
        let line = 1 + text.bytes().take(mistake.byte_offset).filter(|&it| it == b'\n').count();
        bail!("{file_name}:{line}: {}", text::clean(&mistake.message))
    }
}

impl Default for Config {
    fn default() -> Config {
        let mut config = Config {
            keymap: Keymap::default(),
            theme: Theme::default(),
            ascii: false,
            mouse: false,
            dependencies: true,
            editor: None,
            excludes: Vec::new(),
            include_folders: Vec::new(),
            hidden: Vec::new(),
            muted: Vec::new(),
            entry_points: Vec::new(),
            rules: Vec::new(),
        };
        config.apply("defaults", DEFAULTS, Trust::User).expect("the defaults are valid");
        config
    }
}

#[cfg(test)]
mod tests;
