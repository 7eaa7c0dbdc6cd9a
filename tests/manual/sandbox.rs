//! A temporary folder in which commands print the same on every machine.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::page::files_under;

/// Follows each command. It ends that command's output with a NUL, and keeps `$?` for the next.
const END_OF_COMMAND: &str = r#"last_status=$?; printf '\0'; (exit "$last_status")"#;

pub struct Sandbox {
    /// Holds `app`, where commands run, beside their `home` and the folders of their programs.
    folder: TempDir,
}

impl Sandbox {
    /// The folder is empty, or a copy of `original`.
    pub fn new(original: Option<&Path>) -> Sandbox {
        let sandbox = Sandbox { folder: TempDir::new().unwrap() };
        for name in ["app", "home", "bin", "git-only"] {
            fs::create_dir(sandbox.path(name)).unwrap();
        }
        sandbox.install_callscope();
        if let Some(original) = original {
            for path in files_under(original) {
                sandbox.write(&path, fs::read(original.join(&path)).unwrap());
            }
        }
        sandbox
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path("app").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Runs the commands in one shell, and gives what each printed. If the shell stops early, as
    /// it does at a syntax error, its message is the last output and the rest are missing.
    pub fn run(&self, commands: &[&str]) -> Vec<String> {
        let lines = commands.iter().flat_map(|command| [command, END_OF_COMMAND]);
        let script = format!("exec 2>&1\n{}", Vec::from_iter(lines).join("\n"));
        let programs = env::join_paths([self.path("bin")].into_iter().chain(system_path()));
        let output = Command::new("sh")
            .args(["-c", &script])
            .current_dir(self.path("app"))
            .env_clear()
            .env("PATH", programs.unwrap())
            .env("HOME", self.path("home"))
            .env("GIT_CEILING_DIRECTORIES", self.folder.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "Reader")))
            .env("EMAIL", "reader@example.com")
            .output()
            .unwrap();
        String::from_utf8_lossy(&output.stdout).split('\0').map(str::to_owned).collect()
    }

    /// callscope finds standard libraries beside the compilers on its `PATH`. The examples need
    /// the usual programs, so a script gives callscope a `PATH` of its own that holds only git.
    fn install_callscope(&self) {
        let git = system_path().into_iter().map(|it| it.join("git")).find(|it| it.is_file());
        symlink(git.expect("git is not on PATH"), self.path("git-only/git")).unwrap();
        let script = format!(
            "#!/bin/sh\nPATH={} exec {} \"$@\"\n",
            shell_words::quote(self.path("git-only").to_str().unwrap()),
            shell_words::quote(env!("CARGO_BIN_EXE_callscope")),
        );
        let path = self.path("bin/callscope");
        fs::write(&path, script).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

fn system_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap()).collect()
}
