//! The functions that differ from a git revision, uncommitted edits and untracked files included,
//! or that differ between two revisions.

mod deleted;
mod diff;
mod earlier;
mod git;
mod lines;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::cancel::CancelToken;
use crate::graph::{FileId, Function, FunctionId, Graph, Location};
use crate::source::Source;
use crate::workspace::ignore_rules::UNREAD_RULES;
use crate::workspace::workers;
use crate::{lang, text};
pub use diff::{DiffRow, FileDiff, RemovedCall};
use earlier::Earlier;
pub use git::Commit;
use git::{Git, Versions};
use lines::Edits;

/// What differs. Each list is in order.
#[derive(Clone, Debug, Default)]
pub struct Edited {
    /// The types, fields, variables and constants whose declarations differ.
    pub symbols: Vec<FunctionId>,
    /// A change inside a nested function counts for that function alone. A deleted function is
    /// stood for by whatever the calls to it lead to now.
    pub functions: Vec<FunctionId>,
    /// For each source file whose code changed outside any function, the first such line.
    pub outside_functions: Vec<Location>,
    /// The changed files that the graph does not have, such as templates and settings.
    pub unread_files: Vec<String>,
    /// The source files that are gone.
    pub deleted_files: Vec<String>,
    /// What each changed file of the graph held at the revision, in no order. A new one held nothing.
    pub earlier_texts: Vec<(FileId, String)>,
}

/// Compares each of [`Edited::earlier_texts`] with the file as it is now.
pub fn diffs(
    graph: &Graph,
    earlier_texts: Vec<(FileId, String)>,
    cancel: &CancelToken,
) -> FxHashMap<FileId, FileDiff> {
    let diff = |(file, old): (FileId, String)| {
        cancel.check().ok()?;
        let new = text::read_source(&graph.absolute_path(file)).ok()?;
        Some((file, FileDiff::new(graph.path(file), &old, &new)))
    };
    workers().install(|| earlier_texts.into_par_iter().filter_map(diff).collect())
}

/// The last `count` commits that touched the tree, the newest first.
pub fn latest_commits(graph: &Graph, count: usize) -> anyhow::Result<Vec<Commit>> {
    Git::open(graph.root())?.latest_commits(count)
}

pub fn since(graph: &Graph, revision: &str, cancel: &CancelToken) -> anyhow::Result<Edited> {
    let git = Git::open(graph.root())?;
    // git would wait for ever on an ignore file that is a named pipe.
    let has_unread_rules =
        graph.report().skipped.iter().any(|it| it.cause.starts_with(UNREAD_RULES));
    let suspects = git.files_that_may_differ(&git.comparison(revision)?, !has_unread_rules)?;
    let files = graph.files().map(|file| (graph.path(file), file));
    let files: FxHashMap<&str, FileId> =
        files.filter(|(path, _)| suspects.contains_key(*path)).collect();
    let mut functions: FxHashMap<FileId, Vec<Function<'_>>> =
        files.values().map(|&file| (file, Vec::new())).collect();
    for function in graph.functions() {
        if let Some(in_file) = function.location().and_then(|at| functions.get_mut(&at.file)) {
            in_file.push(function);
        }
    }

    let is_as_on_disk = |path: &str, bytes: &[u8]| {
        text::read_bytes(&graph.root().join(path), text::MAX_SOURCE_BYTES)
            .is_ok_and(|it| it == bytes)
    };
    // A range leaves out the edits made since its end.
    let ends = suspects.iter().filter(|(path, _)| files.contains_key(path.as_str()));
    let ends = ends.filter_map(|(path, it)| Some((it.new.as_deref()?, path.as_str())));
    let mut edited_since = FxHashMap::default();
    git.read_blobs(ends.collect(), |path, bytes| {
        edited_since.extend((!is_as_on_disk(path, bytes)).then(|| (path, decode(bytes))));
    })?;
    let edited = |path: &str, file, old: &str| {
        edited(graph, file, &functions[&file], old, edited_since.get(path).map(String::as_str))
    };

    let (mut changes, mut compared, mut earlier) = (Edited::default(), Vec::new(), Vec::new());
    for (path, Versions { old, new }) in &suspects {
        let file = files.get(path.as_str()).copied();
        changes.earlier_texts.extend(file.filter(|_| old.is_none()).zip(Some(String::new())));
        match (old, file) {
            (None, Some(file)) if edited_since.contains_key(path.as_str()) => {
                changes.functions.extend(edited(path, file, "").functions);
            }
            // No older code uses what a new file declares beside its functions.
            (None, Some(file)) if !functions[&file].is_empty() => {
                changes.functions.extend(functions[&file].iter().map(|it| it.id));
            }
            (None, Some(file)) => {
                let Edits { symbols, added_outside, .. } = edited(path, file, "");
                changes.symbols.extend(symbols);
                changes.outside_functions.extend(added_outside.map(|line| Location { file, line }));
            }
            (None, None) => changes.unread_files.push(path.clone()),
            (Some(_), None) if new.is_some() => changes.unread_files.push(path.clone()),
            (Some(blob), _) => compared.push((blob.as_str(), (path.as_str(), file))),
        }
    }
    git.read_blobs(compared, |(path, file), old_bytes| {
        // git also suspects a file that was only touched.
        if cancel.is_cancelled()
            || !edited_since.contains_key(path) && is_as_on_disk(path, old_bytes)
        {
            return;
        }
        if file.is_none() {
            if lang::language_of(path).is_none() || graph.root().join(path).exists() {
                return changes.unread_files.push(path.to_owned());
            }
            changes.deleted_files.push(path.to_owned());
        }
        let text = decode(old_bytes);
        let edits = file.map(|file| (file, edited(path, file, &text)));
        earlier.push(((path, text), edits));
    })?;
    cancel.check()?;

    let (texts, edits): (Vec<_>, Vec<_>) = earlier.into_iter().unzip();
    let earlier: Vec<_> = workers()
        .install(|| texts.par_iter().map(|(path, text)| Earlier::parse(path, text)).collect());
    for ((earlier, edits), (_, text)) in earlier.iter().zip(edits).zip(texts) {
        let Some((file, Edits { functions, symbols, added_outside, removed })) = edits else {
            continue;
        };
        changes.earlier_texts.push((file, text));
        changes.symbols.extend(symbols);
        changes.functions.extend(functions);
        let was_outside = |line| earlier.as_ref().is_some_and(|it| !it.is_in_function(line));
        let removed_outside = removed.into_iter().find(|it| was_outside(it.0)).map(|it| it.1);
        let first = added_outside.into_iter().chain(removed_outside).min();
        changes.outside_functions.extend(first.map(|line| Location { file, line }));
    }
    let remaining: Vec<Function<'_>> = functions.into_values().flatten().collect();
    changes.functions.extend(deleted::still_called(graph, earlier.iter().flatten(), &remaining));
    changes.functions.sort_unstable();
    changes.functions.dedup();
    changes.symbols.sort_unstable();
    changes.symbols.dedup();
    changes.outside_functions.sort_unstable();
    changes.unread_files.sort_unstable();
    changes.deleted_files.sort_unstable();
    Ok(changes)
}

fn decode(blob: &[u8]) -> String {
    text::decode_source(blob).unwrap_or_default().into_owned()
}

fn edited(
    graph: &Graph,
    file: FileId,
    functions: &[Function<'_>],
    old: &str,
    new: Option<&str>,
) -> Edits {
    let language = graph.file_language(file);
    let appearance = lang::appearance(language, graph.path(file));
    match Source::read(&graph.absolute_path(file), language) {
        Ok(source) => lines::edits(graph, (file, functions), old, new, &source, appearance),
        // A binary graph file has no lines, so it changes as a whole.
        Err(_) => {
            Edits { functions: functions.iter().map(|it| it.id).collect(), ..Edits::default() }
        }
    }
}
