//! The runners of `assets/test-runners.toml`, and which of them runs a file.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use globset::GlobSet;
use serde::{Deserialize, Deserializer, de};

use super::files::{Files, relative};
use super::naming::Naming;

static RUNNERS: LazyLock<Vec<Runner>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Table {
        runner: Vec<Runner>,
    }
    let table = toml::from_str::<Table>(include_str!("../../../assets/test-runners.toml"));
    table.expect("the asset is valid").runner
});

/// The asset says what each field means.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Runner {
    pub name: String,
    languages: Vec<String>,
    pub naming: Naming,
    #[serde(default, deserialize_with = "globs")]
    pub files: GlobSet,
    #[serde(default)]
    marks: Vec<String>,
    #[serde(default)]
    weak_marks: Vec<String>,
    #[serde(default)]
    is_default: bool,
    #[serde(default)]
    pub roots: Vec<String>,
    #[serde(default, deserialize_with = "globs")]
    pub set_up: GlobSet,
    #[serde(default, deserialize_with = "globs")]
    pub left_out: GlobSet,
    #[serde(default, deserialize_with = "globs")]
    pub folder_set_up: GlobSet,
    #[serde(default, deserialize_with = "globs")]
    pub project_set_up: GlobSet,
    program: String,
    wrapper: Option<String>,
    pub command: Vec<String>,
}

fn globs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<GlobSet, D::Error> {
    let patterns = Vec::<String>::deserialize(deserializer)?;
    let globs: Result<Vec<_>, _> = patterns.iter().map(|it| globset::Glob::new(it)).collect();
    globs.and_then(GlobSet::new).map_err(de::Error::custom)
}

/// A runner, and the absolute folder that it is set up in.
#[derive(Clone)]
pub struct Project {
    pub runner: &'static Runner,
    pub folder: PathBuf,
}

impl Project {
    /// The project of a file in `folder`.
    pub fn around(files: &Files<'_>, folder: &Path, language: &str) -> Option<Project> {
        let runners = || RUNNERS.iter().filter(|it| it.languages.iter().any(|it| it == language));
        let nearest = |marks: fn(&Runner) -> &[String]| {
            files.folders_up(folder).find_map(|folder| {
                let has = |mark: &String| {
                    let (file, text) = mark.split_once(": ").unwrap_or((mark, ""));
                    match file.strip_prefix('*') {
                        Some(end) => files.has_name_ending(folder, end),
                        None => files.holds(&folder.join(file), text),
                    }
                };
                Some((runners().find(|it| marks(it).iter().any(has))?, folder))
            })
        };
        let (runner, marked) = nearest(|it| &it.marks)
            .or_else(|| nearest(|it| &it.weak_marks))
            .or_else(|| Some((runners().find(|it| it.is_default)?, files.root)))?;
        let is_root = |folder: &&Path| runner.roots.iter().any(|it| folder.join(it).is_file());
        let folder = match runner.roots.is_empty() {
            true => marked,
            false => files.folders_up(folder).find(is_root).unwrap_or(files.root),
        };
        Some(Project { runner, folder: folder.to_owned() })
    }
}

impl Runner {
    /// What starts it in `folder`.
    pub fn program(&self, files: &Files<'_>, folder: &Path) -> String {
        let wrapper = self.wrapper.as_ref().and_then(|name| {
            files.folders_up(folder).map(|it| it.join(name)).find(|it| it.is_file())
        });
        match wrapper.map(|wrapper| relative(folder, &wrapper)) {
            Some(path) if path.contains('/') => path,
            Some(name) => format!("./{name}"),
            None => self.program.clone(),
        }
    }
}
