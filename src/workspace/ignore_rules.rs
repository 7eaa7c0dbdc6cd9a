//! Which files the ignore files hide, by git's rules.
//!
//! The `ignore` crate matches the patterns. Its walker is not used, since it knows nothing of tracked
//! files or a repository's own settings, and reads an ignore file even if that is an endless device.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob};

use super::repository::Repository;
use crate::lang;
use crate::platform::files::with_slashes;
use crate::text;

/// Starts the cause of an ignore file that is skipped.
pub const UNREAD_RULES: &str = "its ignore rules are not used";

/// The rules that hold in one folder.
#[derive(Clone, Default)]
pub struct IgnoreRules {
    /// Whether `.ignore` files count, as they do if the walk starts in a repository.
    reads_plain: bool,
    /// Those of `.ignore` files, which come before git's and hide tracked files too. The strongest
    /// is last, as in `git`.
    plain: Vec<Arc<Gitignore>>,
    git: Vec<Arc<Gitignore>>,
    tracked: Option<Arc<Tracked>>,
    /// The rule that hides this folder, which was entered for the sake of its tracked files.
    folder_rule: Option<Glob>,
}

/// Told of each ignore file that cannot be read, and why.
pub type OnFault<'a> = &'a dyn Fn(&Path, String);

impl IgnoreRules {
    /// Those that the folders above the absolute path `root` set for it.
    pub fn above(root: &Path, on_fault: OnFault<'_>) -> IgnoreRules {
        let Some(repository) = Repository::around(root) else { return IgnoreRules::default() };
        let mut rules = IgnoreRules { reads_plain: true, ..IgnoreRules::default() };
        for folder in Vec::from_iter(root.ancestors().skip(1)).into_iter().rev() {
            let is_inside = folder.starts_with(&repository.top);
            rules.enter(folder, |name| is_inside || name == ".ignore", on_fault);
        }
        rules
    }

    /// Adds the rules of `folder`. `has` says whether it may hold something of a given name.
    pub fn enter(&mut self, folder: &Path, has: impl Fn(&str) -> bool, on_fault: OnFault<'_>) {
        let read = |file: PathBuf| read(folder, &file, on_fault);
        if let Some(repository) = Repository::at(folder, &has) {
            self.git = repository.exclude_files().filter_map(read).collect();
            self.git.reverse();
            self.tracked = Some(Arc::new(Tracked { repository, paths: OnceLock::new() }));
            self.folder_rule = None;
        }
        if self.tracked.is_some() && has(".gitignore") {
            self.git.extend(read(folder.join(".gitignore")));
        }
        if self.reads_plain && has(".ignore") {
            self.plain.extend(read(folder.join(".ignore")));
        }
    }

    /// What the rules say of `path`, which is in this folder.
    pub fn matched(&self, path: &Path, is_folder: bool) -> Match<&Glob> {
        let plain = strongest(&self.plain, path, is_folder);
        if !plain.is_none() {
            return plain;
        }
        match self.of_git(path, is_folder) {
            Match::Ignore(_) if self.tracked.as_ref().is_some_and(|it| it.has(path)) => Match::None,
            matched => matched,
        }
    }

    /// Whether `folder` holds dependencies and no code of the tree, even if no rule says so.
    pub fn is_installed(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        lang::holds_dependencies(&name) && !self.tracked.as_ref().is_some_and(|it| it.has(folder))
    }

    /// Those that `folder`, which is in this one and not hidden, starts with.
    pub fn passed_to(&self, folder: &Path) -> IgnoreRules {
        let matched = strongest(&self.plain, folder, true).or(self.of_git(folder, true));
        let folder_rule = matched.inner().filter(|_| matched.is_ignore()).map(|&rule| rule.clone());
        IgnoreRules { folder_rule, ..self.clone() }
    }

    fn of_git(&self, path: &Path, is_folder: bool) -> Match<&Glob> {
        self.folder_rule
            .as_ref()
            .map_or_else(|| strongest(&self.git, path, is_folder), Match::Ignore)
    }
}

/// The rule that hides the file `path` from a walk of `root`, in words.
pub fn hiding_rule(root: &Path, path: &Path) -> Option<String> {
    let (mut rules, mut folder) = (IgnoreRules::above(root, &|_, _| {}), root.to_owned());
    for part in path.strip_prefix(root).ok()? {
        rules.enter(&folder, |_| true, &|_, _| {});
        folder.push(part);
        if let Match::Ignore(rule) = rules.matched(&folder, folder != path) {
            return Some(format!("`{}` in {}", rule.original(), rule.from()?.display()));
        }
        if folder != path && rules.is_installed(&folder) {
            return Some(format!("the rule that `{}` holds dependencies", part.display()));
        }
        rules = rules.passed_to(&folder);
    }
    None
}

fn strongest<'r>(files: &'r [Arc<Gitignore>], path: &Path, is_folder: bool) -> Match<&'r Glob> {
    let mut matches = files.iter().rev().map(|file| file.matched(path, is_folder));
    matches.find(|matched| !matched.is_none()).unwrap_or(Match::None)
}

fn read(folder: &Path, file: &Path, on_fault: OnFault<'_>) -> Option<Arc<Gitignore>> {
    // `/dev/null` is the usual way to say that there are no rules.
    if !file.exists() || file.is_dir() || file == Path::new("/dev/null") {
        return None;
    }
    let build = || -> anyhow::Result<Gitignore> {
        let mut builder = GitignoreBuilder::new(folder);
        for line in text::read_source(file)?.lines() {
            // To git, a malformed pattern matches nothing.
            let _ = builder.add_line(Some(file.to_owned()), line);
        }
        Ok(builder.build()?)
    };
    build()
        .inspect_err(|error| on_fault(file, format!("{UNREAD_RULES}: {error}")))
        .ok()
        .map(Arc::new)
}

/// The files that git tracks. It is asked only once a rule hides a folder or a file of interest.
struct Tracked {
    repository: Repository,
    /// In order.
    paths: OnceLock<Vec<Box<[u8]>>>,
}

impl Tracked {
    /// Whether `path` is a tracked file or submodule, or a folder that holds one.
    fn has(&self, path: &Path) -> bool {
        let paths = self.paths.get_or_init(|| {
            let listing = self.repository.tracked_paths().unwrap_or_default();
            listing.split(|&byte| byte == 0).filter(|it| !it.is_empty()).map(Box::from).collect()
        });
        let first_from =
            |text: &str| paths.get(paths.partition_point(|it| **it < *text.as_bytes()));
        let path = with_slashes(path.strip_prefix(&self.repository.top).unwrap_or(path));
        let folder = format!("{path}/");
        first_from(&path).is_some_and(|it| **it == *path.as_bytes())
            || first_from(&folder).is_some_and(|it| it.starts_with(folder.as_bytes()))
    }
}
