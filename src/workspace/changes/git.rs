//! What git has stored.
//!
//! A checkout may come from anyone, and its git settings can name commands. So git only lists files
//! and hands over stored bytes, with all such settings switched off.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use rustc_hash::FxHashMap;

use crate::text;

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

    /// The id of the revision's tree. Later commands see this and never the user's words.
    pub fn tree_of(&self, revision: &str) -> anyhow::Result<String> {
        let resolve = |name: &str| {
            let id = self.output(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
            let id = String::from_utf8(id.ok()?).ok()?.trim().to_owned();
            id.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(id)
        };
        // In two steps, since a suffix would become part of a search such as `:/fix`.
        resolve(revision).and_then(|id| resolve(&format!("{id}^{{tree}}"))).with_context(|| {
            format!("unknown git revision `{revision}`; try a branch, a commit or HEAD~1")
        })
    }

    /// By path from the folder, the blob that the file had in `tree`, or `None` if it is new.
    pub fn files_that_may_differ(
        &self,
        tree: &str,
    ) -> anyhow::Result<FxHashMap<String, Option<String>>> {
        let untracked = self.output(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        let untracked = String::from_utf8_lossy(&untracked);
        let mut files: FxHashMap<_, _> =
            untracked.split_terminator('\0').map(|path| (path.to_owned(), None)).collect();

        let listing = self.output(&[
            "diff-index",
            "--raw",
            "-z",
            "--relative",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules",
            tree,
            "--",
        ])?;
        let listing = String::from_utf8_lossy(&listing);
        let mut fields = listing.split_terminator('\0');
        // Each record is `:OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS`, then the path.
        while let (Some(record), Some(path)) = (fields.next(), fields.next()) {
            let blob = record.split(' ').nth(2).filter(|_| !record.starts_with(":000000"));
            files.insert(path.to_owned(), blob.map(str::to_owned));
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
        let mut command = Command::new("git");
        // An empty value is "off" to every version; older ones would run `false` as a command.
        command.arg("-C").arg(self.folder).args(["--no-pager", "-c", "core.fsmonitor="]);
        command.args(["-c", "core.hooksPath=/dev/null"]);
        // Unlike `-c`, this takes a key that holds `=`.
        command
            .args(self.filter_keys.iter().map(|key| format!("--config-env={key}=CALLSCOPE_OFF")));
        command.env("CALLSCOPE_OFF", "").env("GIT_OPTIONAL_LOCKS", "0");
        // A partial clone would fetch missing objects, by a command that its settings choose.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        command.args(arguments);
        command
    }
}
