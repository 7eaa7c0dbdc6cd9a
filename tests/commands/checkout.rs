//! A temporary folder to run callscope and git in, with a home of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use callscope::formats::export::{self, Format, Part};
use serde_json::Value;
use tempfile::TempDir;

use crate::sketch::Sketch;

pub struct Checkout {
    folder: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Checkout {
    pub fn new(files: &[(&str, &str)]) -> Checkout {
        let checkout = Checkout { folder: TempDir::new().unwrap() };
        fs::create_dir(checkout.path("")).unwrap();
        files.iter().for_each(|(path, text)| checkout.write(path, text));
        checkout
    }

    /// Holds the graph of a [`Sketch`] as `graph.json`.
    pub fn sketched(text: &str) -> Checkout {
        let checkout = Checkout::new(&[]);
        let mut file = fs::File::create(checkout.path("graph.json")).unwrap();
        export::write(&Part::whole(&Sketch::new(text).graph), Format::Json, &mut file).unwrap();
        checkout
    }

    pub fn committed(files: &[(&str, &str)]) -> Checkout {
        let checkout = Checkout::new(files);
        checkout.git(&["init", "--quiet"]);
        checkout.commit();
        checkout
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join("tree").join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(path)).unwrap();
        assert!(text.contains(old), "no `{old}` in {path}");
        self.write(path, &text.replace(old, new));
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&[
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "commit",
            "-qm",
            "a",
        ]);
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.command("git").args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// It sees no program but git, and so none of this machine's toolchains.
    pub fn callscope(&self) -> Command {
        let programs = self.folder.path().join("programs");
        if fs::create_dir(&programs).is_ok() {
            let all = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
            let git = all.iter().map(|it| it.join("git")).find(|it| it.is_file()).unwrap();
            std::os::unix::fs::symlink(git, programs.join("git")).unwrap();
        }
        let mut command = self.command(env!("CARGO_BIN_EXE_callscope"));
        command.env("PATH", programs);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        let output = self.callscope().args(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap();
        Outcome { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// What a command prints, which must succeed with nothing to say on stderr.
    pub fn answer(&self, words: &str) -> String {
        let outcome = self.run(&words.split(' ').collect::<Vec<_>>());
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{words}");
        outcome.stdout
    }

    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.answer(&format!("{words} --format json"))).unwrap()
    }

    /// The chains of a `path` or `why`, each as the qualified names along it.
    pub fn chains(&self, words: &str) -> Vec<String> {
        let names_along = |chain: &Value| {
            let callees = chain["steps"].as_array().unwrap().iter().map(|step| &step["callee"]);
            names(&[&chain["start"]].into_iter().chain(callees).cloned().collect()).join(" ")
        };
        self.json(words)["paths"].as_array().unwrap().iter().map(names_along).collect()
    }

    /// Checks the status and a part of the message of a command that prints no answer.
    #[track_caller]
    pub fn assert_fails(&self, words: &str, status: i32, message: &str) {
        let outcome = self.run(&words.split(' ').collect::<Vec<_>>());
        assert!(outcome.status == status && outcome.stderr.contains(message), "{outcome:?}");
        assert_eq!(outcome.stdout, "");
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.folder.path().join("home")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CEILING_DIRECTORIES", self.folder.path()).current_dir(self.path(""));
        command
    }
}

/// The `qualified` of each function in a JSON list.
pub fn names(functions: &Value) -> Vec<&str> {
    functions.as_array().unwrap().iter().map(|it| it["qualified"].as_str().unwrap()).collect()
}
