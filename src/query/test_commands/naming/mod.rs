//! What each kind of runner calls a case, a class, a file or a folder.

mod cargo;
mod dotnet;
mod go;
mod jvm;
pub mod python;
mod titles;

use std::path::PathBuf;

use serde::Deserialize;

use super::classes::Class;
use super::selection::Selection;
use super::suite::Suite;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Naming {
    Go,
    Cargo,
    Pytest,
    Unittest,
    Titles,
    Gradle,
    Maven,
    Dotnet,
}

/// The values for the placeholders of a runner's command.
pub struct Arguments {
    /// Where to run it.
    pub folder: PathBuf,
    /// Only selections that agree on these can share a command.
    pub settings: Vec<(&'static str, String)>,
    pub path: Option<String>,
    /// With none, all tests run.
    pub names: Vec<String>,
}

impl Arguments {
    /// Those that run all of the project's tests.
    fn whole(selection: &Selection<'_>) -> Arguments {
        let folder = selection.project.folder.clone();
        Arguments { folder, settings: Vec::new(), path: None, names: Vec::new() }
    }

    pub fn values(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let settings = self.settings.iter().map(|(key, value)| (*key, value.as_str()));
        let names = self.names.iter().map(|name| ("name", name.as_str()));
        settings.chain(self.path.as_deref().map(|path| ("path", path))).chain(names)
    }
}

/// `None` if the runner has no sure way to name just that. It may have one for a wider scope.
pub fn arguments<'g>(suite: &Suite<'g>, selection: &Selection<'g>) -> Option<Arguments> {
    match selection.project.runner.naming {
        Naming::Go => go::arguments(suite, selection),
        Naming::Cargo => cargo::arguments(suite, selection),
        Naming::Pytest => python::node_id(suite, selection),
        Naming::Unittest => python::label(suite, selection),
        Naming::Titles => titles::arguments(suite, selection),
        Naming::Gradle => jvm::gradle(suite, selection),
        Naming::Maven => jvm::maven(suite, selection),
        Naming::Dotnet => dotnet::arguments(suite, selection),
    }
}

impl Naming {
    /// Whether the tests of `class` run only in its subclasses.
    pub fn is_abstract(self, suite: &Suite<'_>, class: Class<'_>) -> bool {
        match self {
            Naming::Pytest | Naming::Unittest => python::is_mixin(suite, class, self),
            Naming::Gradle | Naming::Maven | Naming::Dotnet => jvm::is_abstract(suite, class),
            Naming::Go | Naming::Cargo | Naming::Titles => false,
        }
    }
}
