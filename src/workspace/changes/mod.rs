//! The functions that differ from a git revision, uncommitted edits and untracked files included.

mod deleted;
mod git;
mod lines;

use rustc_hash::FxHashMap;

use crate::cancel::CancelToken;
use crate::graph::{FileId, Function, FunctionId, Graph};
use crate::source::Source;
use crate::{lang, text};
use deleted::Earlier;
use git::Git;

/// In order of id. A change inside a nested function counts for that function alone. A deleted
/// function is stood for by whatever the calls to it lead to now.
pub fn changed_functions(
    graph: &Graph,
    revision: &str,
    cancel: &CancelToken,
) -> anyhow::Result<Vec<FunctionId>> {
    let git = Git::open(graph.root())?;
    let suspects = git.files_that_may_differ(&git.tree_of(revision)?)?;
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

    let (mut changed, mut compared, mut earlier) = (Vec::new(), Vec::new(), Vec::new());
    for (path, blob) in &suspects {
        let file = files.get(path.as_str()).copied();
        let is_deleted = || lang::language_of(path).is_some() && !graph.root().join(path).exists();
        match (blob, file) {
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
            || text::read_bytes(&graph.root().join(path), text::MAX_SOURCE_BYTES)
                .is_ok_and(|new| new == old_bytes)
        {
            return;
        }
        let text = text::decode(old_bytes).into_owned();
        if let Some(file) = file {
            changed.extend(edited(graph, file, &functions[&file], &text));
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

fn edited(graph: &Graph, file: FileId, functions: &[Function<'_>], old: &str) -> Vec<FunctionId> {
    match Source::read(&graph.absolute_path(file), graph.file_language(file)) {
        Ok(new) => lines::touched(graph, functions, old, &new),
        // A binary graph file has no lines, so it changes as a whole.
        Err(_) => functions.iter().map(|function| function.id).collect(),
    }
}
