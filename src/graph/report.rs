//! What a graph leaves out, and what it was made with.

use serde::{Deserialize, Serialize};

/// What the graph leaves out, and which build it describes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// Files that were not read, or not whole, in order of path.
    pub skipped: Vec<Skipped>,
    /// Each language that callscope does not read, with its number of files.
    pub unsupported: Vec<(String, u32)>,
    /// Files that were read around syntax errors.
    pub files_with_syntax_errors: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub build_files: Vec<BuildFile>,
    /// One for each file that has any, in order of path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cut_flows: Vec<CutFlow>,
    /// In order of name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<Dependency>,
}

/// A line at which a value came or went too far to follow to its end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CutFlow {
    pub path: String,
    pub line: u32,
}

/// A file that a build left, such as `compile_commands.json`, which the tree was read by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BuildFile {
    pub path: String,
    /// What was taken from it, in words.
    pub effect: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub cause: String,
}

/// A package that the tree imports.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Dependency {
    pub name: String,
    /// Empty if it is not known.
    pub version: String,
    /// If its source was not found, the usual command that installs it.
    pub install: Option<String>,
}

impl Dependency {
    pub fn installed(name: &str, version: &str) -> Dependency {
        Dependency { name: name.to_owned(), version: version.to_owned(), install: None }
    }

    pub fn missing(name: &str, version: &str, install: &str) -> Dependency {
        Dependency { install: Some(install.to_owned()), ..Dependency::installed(name, version) }
    }

    /// `serde 1.0.200`
    pub fn label(&self) -> String {
        format!("{} {}", self.name, self.version).trim_end().to_owned()
    }
}

/// What one fragment adds to the report.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Problems {
    pub skipped: Vec<Skipped>,
    pub files_with_syntax_errors: u32,
    pub cut_flows: Vec<CutFlow>,
    pub dependencies: Vec<Dependency>,
}
