//! What git has stored.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use rustc_hash::FxHashMap;

use crate::text;
use crate::workspace::repository;

/// The ids of what is compared. Later commands see these and never the user's words.
pub struct Comparison {
    old_tree: String,
    /// `None` stands for the work tree.
    new_tree: Option<String>,
}

/// The blobs of a file that may differ.
#[derive(Default)]
pub struct Versions {
    /// `None` if the file is new.
    pub old: Option<String>,
    /// `None` if the file is deleted, or its new version is that of the work tree.
    pub new: Option<String>,
}

pub struct Commit {
    /// The short id of its first parent.
    pub parent: String,
    /// In git's words: `2 days ago`.
    pub age: String,
    pub subject: String,
}

/// Runs git in one folder, which may lie anywhere in a work tree.
pub struct Git<'a> {
    folder: &'a Path,
    /// The keys of the configured content filters, which git would run to compare a fresh file.
    filter_keys: Vec<String>,
}

impl<'a> Git<'a> {
    pub fn open(folder: &'a Path) -> anyhow::Result<Git<'a>> {
        let mut git = Git { folder, filter_keys: Vec::new() };
        let context = || format!("cannot compare {} with a git revision", folder.display());
        let answer = git.output(&["rev-parse", "--is-inside-work-tree"]).with_context(context)?;
        ensure!(answer.starts_with(b"true"), "{}: it is not in a git work tree", context());
        for key in git.output(&["config", "--list", "--name-only", "-z"])?.split(|&byte| byte == 0)
        {
            if key.starts_with(b"filter.") {
                let key = str::from_utf8(key).context("a git filter's name is not UTF-8")?;
                git.filter_keys.push(key.to_owned());
            }
        }
        Ok(git)
    }

    /// `revision` against the work tree, or as `git diff` reads `A..B` and `A...B`.
    pub fn comparison(&self, revision: &str) -> anyhow::Result<Comparison> {
        // A search such as `:/wait...` is no range.
        let range = revision.split_once("..").filter(|_| self.id(revision, "tree").is_none());
        let Some((start, end)) = range else {
            return Ok(Comparison { old_tree: self.resolve(revision, "tree")?, new_tree: None });
        };
        let (end, is_from_fork) = end.strip_prefix('.').map_or((end, false), |end| (end, true));
        let [start, end] = [start, end].map(|name| if name.is_empty() { "HEAD" } else { name });
        let old_tree = if is_from_fork { self.fork(start, end)? } else { start.to_owned() };
        let (old_tree, new_tree) = (self.resolve(&old_tree, "tree")?, self.resolve(end, "tree")?);
        ensure!(
            new_tree == self.resolve("HEAD", "tree")?,
            "`{end}` is not checked out, and callers are found in the files on disk; \
             check it out, or run in a `git worktree` of it"
        );
        Ok(Comparison { old_tree, new_tree: Some(new_tree) })
    }

    /// Of the branch's own commits that touched the folder. The first of all has nothing to be
    /// compared with, and is left out.
    pub fn latest_commits(&self, count: usize) -> anyhow::Result<Vec<Commit>> {
        // Unlike `log`, this reads none of the settings that check signatures.
        let (count, format) = (format!("--max-count={count}"), "--format=%p%x00%cr%x00%s");
        let listing =
            self.output(&["rev-list", "--first-parent", &count, format, "HEAD", "--", "."])?;
        let commit = |line: &str| {
            let mut fields = line.splitn(3, '\0');
            let parent = fields.next()?.split_whitespace().next()?.to_owned();
            Some(Commit {
                parent,
                age: fields.next()?.to_owned(),
                subject: fields.next()?.to_owned(),
            })
        };
        Ok(String::from_utf8_lossy(&listing).lines().filter_map(commit).collect())
    }

    /// The commit at which two branches parted.
    fn fork(&self, one: &str, other: &str) -> anyhow::Result<String> {
        let commits = [self.resolve(one, "commit")?, self.resolve(other, "commit")?];
        let base =
            self.output(&["merge-base", &commits[0], &commits[1]]).ok().with_context(|| {
                format!(
                    "`{one}` and `{other}` share no commit; in a shallow clone, fetch more history"
                )
            })?;
        Ok(String::from_utf8(base)?.trim().to_owned())
    }

    fn resolve(&self, revision: &str, kind: &str) -> anyhow::Result<String> {
        self.id(revision, kind).with_context(|| {
            let is_from_head = revision.starts_with("HEAD") || revision.starts_with('@');
            match self.id("HEAD", "commit") {
                None if is_from_head => {
                    format!("`{revision}` has no commit yet to compare with; make the first commit")
                }
                None => {
                    format!("unknown git revision `{revision}`, and this branch has no commit yet")
                }
                Some(_) if is_from_head && self.id("HEAD~1", "commit").is_none() => {
                    format!(
                        "unknown git revision `{revision}`; there is no commit before HEAD here"
                    )
                }
                Some(_) => {
                    format!("unknown git revision `{revision}`; try a branch, a commit or HEAD~1")
                }
            }
        })
    }

    /// The id of the revision's commit or tree, as `kind` says.
    fn id(&self, revision: &str, kind: &str) -> Option<String> {
        let verify = |name: &str| {
            let id = self.output(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
            let id = String::from_utf8(id.ok()?).ok()?.trim().to_owned();
            id.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(id)
        };
        // In two steps, since a suffix would become part of a search such as `:/fix`.
        verify(&format!("{}^{{{kind}}}", verify(revision)?))
    }

    /// By path from the folder. Unless git `can_read_ignore_files`, ignored files count as new.
    pub fn files_that_may_differ(
        &self,
        Comparison { old_tree, new_tree }: &Comparison,
        can_read_ignore_files: bool,
    ) -> anyhow::Result<FxHashMap<String, Versions>> {
        let mut files = FxHashMap::default();
        if new_tree.is_none() {
            let mut arguments = vec!["ls-files", "--others", "-z"];
            arguments.extend(can_read_ignore_files.then_some("--exclude-standard"));
            let untracked = self.output(&arguments)?;
            let untracked = String::from_utf8_lossy(&untracked);
            files.extend(
                untracked.split_terminator('\0').map(|it| (it.to_owned(), Versions::default())),
            );
        }
        let command: &[&str] = match new_tree {
            Some(new_tree) => &["diff-tree", "-r", old_tree, new_tree],
            None => &["diff-index", old_tree],
        };
        let options = [
            "--raw",
            "-z",
            "--relative",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules",
        ];
        let listing = self.output(&[&command[..1], &options, &command[1..], &["--"]].concat())?;
        let listing = String::from_utf8_lossy(&listing);
        let mut fields = listing.split_terminator('\0');
        // Each record is `:OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS`, then the path.
        while let (Some(record), Some(path)) = (fields.next(), fields.next()) {
            let blob = |place| {
                let id = record.split(' ').nth(place)?;
                id.bytes().any(|digit| digit != b'0').then(|| id.to_owned())
            };
            let new = blob(3).filter(|_| new_tree.is_some());
            files.insert(path.to_owned(), Versions { old: blob(2), new });
        }
        Ok(files)
    }

    /// Hands each blob's bytes to `receive`, with the value that came paired with its id.
    pub fn read_blobs<T>(
        &self,
        blobs: Vec<(&str, T)>,
        mut receive: impl FnMut(T, &[u8]),
    ) -> anyhow::Result<()> {
        let mut command = self.command(&["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context("cannot run git")?;
        let mut requests = child.stdin.take().expect("stdin is piped");
        let mut answers = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let result = blobs.into_iter().try_for_each(|(blob, value)| {
            requests.write_all(format!("{blob}\n").as_bytes())?;
            let mut header = String::new();
            answers.read_line(&mut header)?;
            let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
            let size: u64 = size.with_context(|| {
                format!("git lacks the object {blob}; in a partial clone, fetch the revision first")
            })?;
            // What is too large to be source is compared by its start, and the rest passed over.
            let (mut blob, mut bytes) = (answers.by_ref().take(size), Vec::new());
            blob.by_ref().take(text::MAX_SOURCE_BYTES).read_to_end(&mut bytes)?;
            std::io::copy(&mut blob, &mut std::io::sink())?;
            answers.skip_until(b'\n')?;
            receive(value, &bytes);
            Ok(())
        });
        drop((requests, answers));
        child.wait()?;
        result
    }

    fn output(&self, arguments: &[&str]) -> anyhow::Result<Vec<u8>> {
        let output = self.command(arguments).output().context("cannot run git")?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            let cause = message.lines().next().unwrap_or("git failed");
            bail!("{}", cause.trim_start_matches("fatal: "));
        }
        Ok(output.stdout)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = repository::git(self.folder);
        // Unlike `-c`, this takes a key that holds `=`.
        command
            .args(self.filter_keys.iter().map(|key| format!("--config-env={key}=CALLSCOPE_OFF")));
        command.env("CALLSCOPE_OFF", "").args(arguments);
        command
    }
}
