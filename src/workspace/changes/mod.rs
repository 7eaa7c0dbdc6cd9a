//! The functions that differ from a git revision, uncommitted edits and untracked files included,
//! or that differ between two revisions.

mod deleted;
mod git;
mod lines;

use rustc_hash::FxHashMap;

use crate::cancel::CancelToken;
use crate::graph::{FileId, Function, FunctionId, Graph};
use crate::source::Source;
use crate::workspace::ignore_rules::UNREAD_RULES;
use crate::{lang, text};
use deleted::Earlier;
use git::{Git, Versions};

/// In order of id. A change inside a nested function counts for that function alone. A deleted
/// function is stood for by whatever the calls to it lead to now.
pub fn changed_functions(
    graph: &Graph,
    revision: &str,
    cancel: &CancelToken,
) -> anyhow::Result<Vec<FunctionId>> {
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

    let (mut changed, mut compared, mut earlier) = (Vec::new(), Vec::new(), Vec::new());
    for (path, Versions { old, .. }) in &suspects {
        let file = files.get(path.as_str()).copied();
        let is_deleted = || lang::language_of(path).is_some() && !graph.root().join(path).exists();
        match (old, file) {
            (None, Some(file)) if edited_since.contains_key(path.as_str()) => {
                changed.extend(edited(path, file, ""));
            }
            (None, Some(file)) => changed.extend(functions[&file].iter().map(|it| it.id)),
            (Some(blob), _) if file.is_some() || is_deleted() => {
                compared.push((blob.as_str(), (path.as_str(), file)));
            }
            _ => {}
        }
    }
    git.read_blobs(compared, |(path, file), old_bytes| {
        // git also suspects a file that was only touched.
        if cancel.is_cancelled()
            || !edited_since.contains_key(path) && is_as_on_disk(path, old_bytes)
        {
            return;
        }
        let text = decode(old_bytes);
        if let Some(file) = file {
            changed.extend(edited(path, file, &text));
        }
        earlier.push(Earlier { path, text });
    })?;
    cancel.check()?;
    let remaining: Vec<Function<'_>> = functions.into_values().flatten().collect();
    changed.extend(deleted::still_called(graph, &earlier, &remaining));
    changed.sort_unstable();
    changed.dedup();
    Ok(changed)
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
) -> Vec<FunctionId> {
    match Source::read(&graph.absolute_path(file), graph.file_language(file)) {
        Ok(source) => lines::touched(graph, functions, old, new, &source),
        // A binary graph file has no lines, so it changes as a whole.
        Err(_) => functions.iter().map(|function| function.id).collect(),
    }
}
