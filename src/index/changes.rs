//! The functions that differ from a git revision, uncommitted edits and untracked files included.
//!
//! A checkout may come from anyone, and its git settings can name commands. So git only lists files
//! and hands over stored bytes, with all such settings switched off, and the comparing is done here.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use crate::graph::{Direction, FileId, Function, FunctionId, Graph, Tags};
use crate::text;

/// After this long on one file the diff turns coarse, and may mark more functions than changed.
const DIFF_TIME_LIMIT: Duration = Duration::from_secs(2);

/// In order of id. A change inside a nested function counts for that function alone.
pub fn changed_functions(graph: &Graph, revision: &str) -> anyhow::Result<Vec<FunctionId>> {
    let git = Git::open(graph.root())?;
    let suspects = git.files_that_may_differ(&git.tree_of(revision)?)?;

    let mut functions: FxHashMap<FileId, Vec<Function<'_>>> = graph
        .files()
        .filter(|&file| suspects.contains_key(graph.path(file)))
        .map(|file| (file, Vec::new()))
        .collect();
    for function in graph.functions() {
        if let Some(in_file) = function.location().and_then(|at| functions.get_mut(&at.file)) {
            in_file.push(function);
        }
    }

    let mut changed = Vec::new();
    let mut compared = Vec::new();
    for (file, in_file) in functions {
        match &suspects[graph.path(file)] {
            Some(blob) => compared.push((blob.as_str(), (file, in_file))),
            None => changed.extend(in_file.iter().map(|function| function.id)),
        }
    }
    git.read_blobs(compared, |(file, in_file), old_bytes| {
        match text::read_source(&graph.absolute_path(file)) {
            Ok(new) => changed.extend(touched(graph, &in_file, &text::decode(old_bytes), &new)),
            // A binary graph file has no lines, so it changes as a whole.
            Err(_)
                if std::fs::read(graph.absolute_path(file)).is_ok_and(|new| new == old_bytes) => {}
            Err(_) => changed.extend(in_file.iter().map(|function| function.id)),
        }
    })?;
    changed.sort_unstable();
    changed.dedup();
    Ok(changed)
}

/// Those of one file's `functions` that an edit from `old` to `new` falls in. Line endings and
/// blank lines do not count.
fn touched(graph: &Graph, functions: &[Function<'_>], old: &str, new: &str) -> Vec<FunctionId> {
    if old == new {
        return Vec::new();
    }
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let owners = owners_of_lines(graph, functions, new.len());
    let deadline = Some(Instant::now() + DIFF_TIME_LIMIT);
    let is_written = |line: &str| !line.trim().is_empty();
    let mut touched = Vec::new();
    for edit in similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline) {
        let (tag, removed, added) = edit.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let written = added.clone().filter(|&index| is_written(new[index]));
        touched.extend(written.flat_map(|index| &owners[index]).map(|function| function.id));

        // Removed lines belonged to the function above them if it goes on below, or if they were
        // indented under it, as in a language where nothing closes a body.
        let Some(removed) = old[removed].iter().find(|line| is_written(line)) else { continue };
        let Some(above) = (0..added.start).rfind(|&index| is_written(new[index])) else { continue };
        let lost_lines = owners[above].iter().filter(|function| {
            let (first, last) = line_indexes(**function);
            !function.is(Tags::TOP_LEVEL)
                && (last >= added.start || indentation(removed) > indentation(new[first]))
        });
        touched.extend(lost_lines.map(|function| function.id));
    }
    touched
}

/// For each line, the innermost functions around it: several if they share their lines. The top
/// level owns only the lines of its own calls, so that a new comment or import is no change to it.
fn owners_of_lines<'g>(
    graph: &Graph,
    functions: &[Function<'g>],
    line_count: usize,
) -> Vec<Vec<Function<'g>>> {
    let mut owners = vec![Vec::new(); line_count];
    let (top_levels, mut functions): (Vec<Function<'g>>, Vec<_>) =
        functions.iter().partition(|function| function.is(Tags::TOP_LEVEL));
    functions.sort_by_key(|&function| line_indexes(function).0);
    for function in functions {
        let (first, last) = line_indexes(function);
        for (index, owners) in owners.iter_mut().enumerate().take(last + 1).skip(first) {
            owners.retain(|&outer| [line_indexes(outer).0, line_indexes(outer).1].contains(&index));
            owners.push(function);
        }
    }
    for top_level in top_levels {
        for site in graph.edges(top_level.id, Direction::Callees).flat_map(|edge| edge.sites) {
            if let Some(owners) = owners.get_mut((site.location.line as usize).wrapping_sub(1)) {
                owners.push(top_level);
            }
        }
    }
    owners
}

/// Of the first and last line, counted from 0.
fn line_indexes(function: Function<'_>) -> (usize, usize) {
    let first = function.location().map_or(1, |location| location.line).max(1);
    (first as usize - 1, function.end_line().max(first) as usize - 1)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Runs git in one folder, which may lie anywhere in a work tree.
struct Git<'a> {
    folder: &'a Path,
    /// The keys of the configured content filters, which git would run to compare a fresh file.
    filter_keys: Vec<String>,
}

impl<'a> Git<'a> {
    fn open(folder: &'a Path) -> anyhow::Result<Git<'a>> {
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
    fn tree_of(&self, revision: &str) -> anyhow::Result<String> {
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
    fn files_that_may_differ(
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
    fn read_blobs<T>(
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
