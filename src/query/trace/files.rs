//! Which files of the tree a frame's path may mean.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::formats::symbol::{FilesByName, path_parts};
use crate::formats::trace::Frame;
use crate::graph::{FileId, Graph};
use crate::lang;

/// A file of the tree that has the name of a frame's file.
pub(super) struct Namesake<'a> {
    pub file: FileId,
    /// How many last parts the two paths share.
    pub agreement: usize,
    pub root: Root<'a>,
    /// Only a whole qualified name can outweigh this: the frame's path leads into a package that is
    /// installed, or its line is far past the file's end.
    pub seems_foreign: bool,
}

/// What is left of two paths without the end that they share, each from its last part. Where the
/// trace was made, the first stood for the second.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Root<'a> {
    printed: Vec<&'a str>,
    in_tree: Vec<&'a str>,
}

impl Root<'_> {
    /// Whether one path is the end of the other.
    pub fn is_whole(&self) -> bool {
        self.in_tree.is_empty() || self.is_relative()
    }

    /// Such a path tells nothing of where it was.
    pub fn is_relative(&self) -> bool {
        self.printed.iter().all(|it| *it == "..")
    }
}

pub(super) fn namesakes<'a>(
    graph: &'a Graph,
    files: &FilesByName<'a>,
    frame: &'a Frame,
) -> Vec<Namesake<'a>> {
    let is_store = |part: &str| {
        lang::holds_dependencies(part) || part.starts_with("python3") || part == "registry"
    };
    let installed_length = path_parts(&frame.file).position(is_store);
    let own_name = graph.root().file_name().and_then(|it| it.to_str());
    let namesake = |(agreement, file)| {
        let rest = |path| Vec::from_iter(path_parts(path).skip(agreement));
        let root = Root { printed: rest(&frame.file), in_tree: rest(graph.path(file)) };
        // The installed package may be the tree itself.
        let is_own = root.in_tree.is_empty() && root.printed.first().copied() == own_name;
        let is_installed = installed_length.is_some_and(|it| agreement < it.max(2) && !is_own);
        let seems_foreign = is_installed || frame.line > 2 * graph.line_count(file) + 100;
        Namesake { file, agreement, root, seems_foreign }
    };
    files.namesakes(&frame.file).map(namesake).collect()
}

/// The roots that the most files lie under. A library's file may have the name of one of the tree's,
/// and a function of the same name too, but seldom do several.
pub(super) fn likeliest_roots<'n, 'a: 'n>(
    matched: impl Iterator<Item = &'n Namesake<'a>>,
) -> Vec<Root<'a>> {
    let mut votes: BTreeMap<&Root<'a>, (FxHashSet<FileId>, usize)> = BTreeMap::new();
    for it in matched.filter(|it| !it.root.is_relative()) {
        let (files, agreement) = votes.entry(&it.root).or_default();
        files.insert(it.file);
        *agreement = it.agreement.max(*agreement);
    }
    let ranks = votes.into_iter().map(|(root, it)| ((it.0.len(), root.is_whole(), it.1), root));
    let ranks = Vec::from_iter(ranks);
    let best = ranks.iter().map(|it| it.0).max();
    ranks.into_iter().filter(|it| Some(it.0) == best).map(|it| it.1.clone()).collect()
}
