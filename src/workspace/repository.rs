//! Where a git repository is, and how git is run in it.
//!
//! A checkout may come from anyone, and its git settings can name commands. So git only lists files
//! and hands over stored bytes, with all such settings switched off.

use std::env;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use crate::platform::files::absolute;
use crate::text;

/// git sets these for a hook. They speak of the hook's repository, and of no other.
const VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

/// git reads the index of Linux in 50 ms, and waits for ever if a named pipe stands in its place.
const PATIENCE: Duration = Duration::from_secs(10);

/// The repository that git would use in the working folder.
static CURRENT: LazyLock<Option<Repository>> = LazyLock::new(|| {
    let variable = |name| absolute(Path::new(&env::var_os(name)?)).ok();
    let folder = absolute(Path::new(".")).ok()?;
    let found = folder.ancestors().find_map(Repository::on_disk);
    match (variable("GIT_DIR"), variable("GIT_WORK_TREE"), found) {
        (Some(git_dir), Some(top), _) => Some(Repository { top, git_dir }),
        // git would take the working folder for the top, even after a hook's `cd src`.
        (Some(git_dir), None, Some(found)) if found.git_dir == git_dir => Some(found),
        (Some(git_dir), None, _) => Some(Repository { top: folder, git_dir }),
        (None, Some(top), Some(found)) => Some(Repository { top, ..found }),
        (None, _, found) => found,
    }
});

#[derive(Clone, PartialEq, Eq)]
pub struct Repository {
    /// The top of its work tree.
    pub top: PathBuf,
    git_dir: PathBuf,
}

impl Repository {
    /// The one whose work tree starts at the absolute path `folder`. `has` says whether the folder
    /// holds something of a given name.
    pub fn at(folder: &Path, has: impl Fn(&str) -> bool) -> Option<Repository> {
        let current = CURRENT.as_ref().filter(|current| current.top == folder).cloned();
        current.or_else(|| (has(".git") || has(".jj")).then(|| Repository::on_disk(folder))?)
    }

    /// The innermost one that the absolute `path` is in.
    pub fn around(path: &Path) -> Option<Repository> {
        path.ancestors().find_map(|folder| Repository::at(folder, |_| true))
    }

    /// Jujutsu's work trees follow `.gitignore` too.
    fn on_disk(folder: &Path) -> Option<Repository> {
        let marker = folder.join(".git");
        (marker.exists() || folder.join(".jj").exists()).then(|| {
            // In a linked work tree or a submodule, `.git` is a file that names the folder.
            let named = path_in(&marker, "gitdir:").unwrap_or(marker);
            Repository { top: folder.to_owned(), git_dir: absolute(&named).unwrap_or(named) }
        })
    }

    /// The ignore files that hold for the whole work tree, the strongest first.
    pub fn exclude_files(&self) -> impl Iterator<Item = PathBuf> {
        let common = path_in(&self.git_dir.join("commondir"), "").unwrap_or(self.git_dir.clone());
        let setting = self.ask(&["config", "-z", "--path", "--get", "core.excludesFile"]);
        let global = match setting.and_then(|it| String::from_utf8(it).ok()) {
            Some(path) => Some(self.top.join(path.trim_end_matches('\0'))),
            None => ignore::gitignore::gitconfig_excludes_path(),
        };
        [common.join("info/exclude")].into_iter().chain(global)
    }

    /// The paths from the top of the files that git tracks, in order. Each ends with a NUL.
    pub fn tracked_paths(&self) -> Option<Vec<u8>> {
        self.ask(&["ls-files", "--cached", "-z"])
    }

    /// What git prints, or `None` if it is not installed, fails or takes too long.
    fn ask(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        let mut command = git(&self.top);
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let (mut stdout, (sender, answer)) = (child.stdout.take()?, mpsc::channel());
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            sender.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
        });
        let answer = answer.recv_timeout(PATIENCE).inspect_err(|_| _ = child.kill());
        child.wait().ok().filter(|status| status.success()).and(answer.ok()?.ok())
    }
}

/// A command that runs git in `folder`, which may lie anywhere in a work tree.
pub fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // An empty value is "off" to every version; older ones would run `false` as a command.
    command.arg("-C").arg(folder).args(["--no-pager", "-c", "core.fsmonitor="]);
    command.args(["-c", "core.hooksPath=/dev/null"]).env("GIT_OPTIONAL_LOCKS", "0");
    // A partial clone would fetch missing objects, by a command that its settings choose.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    let repository = absolute(folder).ok().and_then(|folder| Repository::around(&folder));
    match repository.filter(|it| CURRENT.as_ref() == Some(it)) {
        // They may be relative to the working folder, which `-C` leaves.
        Some(current) if VARIABLES[..2].iter().any(|name| env::var_os(name).is_some()) => {
            command.env("GIT_DIR", current.git_dir).env("GIT_WORK_TREE", current.top);
        }
        Some(_) => {}
        None => VARIABLES.iter().for_each(|name| _ = command.env_remove(name)),
    }
    command
}

/// The path that one of git's small files holds after `prefix`, taken from the file's folder.
fn path_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    Some(file.parent()?.join(text::read_source(file).ok()?.strip_prefix(prefix)?.trim()))
}
