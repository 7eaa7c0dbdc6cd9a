//! The machine, as finders see it. Each question is kept with a hash of its answer, so a later run
//! can tell that nothing has been installed or removed without searching again.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::Once;
use crate::facts::hash;
use crate::platform::files::{self, Stamp, with_slashes};
use crate::text::{self, archive};

/// The environment's variables. All places to look in follow from them and from the tree.
pub type Environment = Arc<BTreeMap<String, String>>;

pub type Observations = Vec<(Question, u64)>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Question {
    Variable(String),
    Programs(String),
    Kind(String),
    RealPath(String),
    /// Of a file, or the names in a folder.
    Content(String),
}

/// All paths are absolute, with `/`.
pub struct Disk {
    environment: Environment,
    observations: DashMap<Question, u64, FxBuildHasher>,
    /// `Some(true)` for a folder, and `Some(false)` for a regular file.
    kinds: Once<String, Option<bool>>,
    listings: Once<String, Arc<[String]>>,
}

impl Disk {
    pub fn new(environment: Environment, observations: Observations) -> Disk {
        let (kinds, listings) = Default::default();
        Disk { environment, observations: observations.into_iter().collect(), kinds, listings }
    }

    pub fn observations(&self) -> Observations {
        self.observations.iter().map(|it| (it.key().clone(), *it.value())).collect()
    }

    /// Whether any question has another answer now.
    pub fn has_changed(&self) -> bool {
        self.observations().par_iter().any(|(question, answer)| self.answer(question) != *answer)
    }

    pub fn has_seen(&self, path: &str) -> bool {
        let questions = [Question::Kind, Question::Content].map(|it| it(path.to_owned()));
        questions.iter().any(|it| self.observations.contains_key(it))
    }

    /// It comes before the look itself, so that a change between the two is noticed later.
    fn observe(&self, question: Question) {
        if !self.observations.contains_key(&question) {
            let answer = self.answer(&question);
            self.observations.insert(question, answer);
        }
    }

    fn answer(&self, question: &Question) -> u64 {
        match question {
            Question::Variable(name) => hash(self.environment.get(name)),
            Question::Programs(name) => hash(self.find_programs(name)),
            Question::Kind(path) => hash(kind(path)),
            Question::RealPath(path) => hash(real_path(Path::new(path))),
            Question::Content(path) => hash(Stamp::however_new(Path::new(path))),
        }
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.observe(Question::Variable(name.to_owned()));
        self.environment.get(name).map(String::as_str).filter(|it| !it.is_empty())
    }

    /// The folders that a variable lists, as far as they exist.
    pub fn folders_in(&self, variable: &str) -> Vec<String> {
        let listed = self.variable(variable).into_iter().flat_map(std::env::split_paths);
        listed.filter_map(|it| self.real_path(&with_slashes(&it))).collect()
    }

    /// The folder that a variable names, or else `usual` in the user's home.
    pub fn folder_or(&self, variable: &str, usual: &str) -> Option<String> {
        self.folders_in(variable).into_iter().next().or_else(|| self.in_home(usual))
    }

    pub fn in_home(&self, path: &str) -> Option<String> {
        let home = self.variable("HOME").or_else(|| self.variable("USERPROFILE"))?;
        self.real_path(&format!("{home}/{path}"))
    }

    /// For each program of this name on `PATH`, the folder that it is installed under: `/usr` for
    /// `/usr/bin/cc`. Links are followed.
    pub fn prefixes_of(&self, program: &str) -> Vec<String> {
        self.observe(Question::Programs(program.to_owned()));
        self.find_programs(program)
    }

    fn find_programs(&self, name: &str) -> Vec<String> {
        let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        let folders = self.environment.get("PATH").into_iter().flat_map(std::env::split_paths);
        let programs = folders.filter_map(|it| files::absolute(&it.join(&name)).ok());
        let mut prefixes =
            Vec::from_iter(programs.filter_map(|it| Some(with_slashes(it.parent()?.parent()?))));
        prefixes.dedup();
        prefixes
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.kind(path) == Some(true)
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.kind(path) == Some(false)
    }

    fn kind(&self, path: &str) -> Option<bool> {
        self.kinds.get(path.to_owned(), || {
            self.observe(Question::Kind(path.to_owned()));
            kind(path)
        })
    }

    /// With links followed. `None` if nothing is there.
    pub fn real_path(&self, path: &str) -> Option<String> {
        self.observe(Question::RealPath(path.to_owned()));
        real_path(Path::new(path))
    }

    /// The names in a folder, in order. A folder's ends in `/`, unless it is a link.
    pub fn list(&self, folder: &str) -> Arc<[String]> {
        self.listings.get(folder.to_owned(), || {
            self.observe(Question::Content(folder.to_owned()));
            let entries = Path::new(folder).read_dir().into_iter().flatten().flatten();
            let mut names = Vec::from_iter(entries.filter_map(|entry| {
                let end = if entry.file_type().ok()?.is_dir() { "/" } else { "" };
                Some(entry.file_name().into_string().ok()? + end)
            }));
            names.sort_unstable();
            names.into()
        })
    }

    /// The paths of the folders in `folder` whose names start with `start`, in order.
    pub fn folders_starting(&self, folder: &str, start: &str) -> Vec<String> {
        let names = self.list(folder);
        let names = names.iter().filter(|it| it.starts_with(start));
        names.filter_map(|it| Some(format!("{folder}/{}", it.strip_suffix('/')?))).collect()
    }

    /// The names of the entries of a zip file.
    pub fn entries(&self, path: &str) -> io::Result<Vec<String>> {
        self.observe(Question::Content(path.to_owned()));
        archive::names(Path::new(path))
    }

    /// The text of a manifest or a lock file. It is never shown.
    pub fn text(&self, path: &str) -> Option<String> {
        self.observe(Question::Content(path.to_owned()));
        text::read_source(Path::new(path)).ok()
    }

    /// The text of a file that may be shown, so a link in its place must lead to source too.
    pub fn read_source(&self, path: &str, limit: u64) -> io::Result<String> {
        let file = archive::split(path).map_or(path, |(archive, _)| archive);
        self.observe(Question::Content(file.to_owned()));
        let target = with_slashes(&files::absolute(Path::new(file))?);
        if file == path && crate::lang::language_of_dependency(&target).is_none() {
            return Err(io::Error::other("it is a link to a file that is no source"));
        }
        text::read_source_up_to(Path::new(path), limit)
    }
}

fn kind(path: &str) -> Option<bool> {
    let metadata = Path::new(path).metadata().ok()?;
    (metadata.is_dir() || metadata.is_file()).then_some(metadata.is_dir())
}

fn real_path(path: &Path) -> Option<String> {
    files::absolute(path).ok().as_deref().map(with_slashes)
}
