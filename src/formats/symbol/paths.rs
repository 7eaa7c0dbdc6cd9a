//! Which of a graph's files a path means, when it was written on another machine or from another
//! folder.

use rustc_hash::FxHashMap;

use crate::graph::{FileId, Graph};

pub(crate) struct FilesByName<'g> {
    graph: &'g Graph,
    files: FxHashMap<&'g str, Vec<FileId>>,
}

impl<'g> FilesByName<'g> {
    pub(crate) fn new(graph: &'g Graph) -> FilesByName<'g> {
        FilesByName::among(graph, graph.files())
    }

    /// Quicker to make, and good for this one `path` only.
    pub(crate) fn for_path(graph: &'g Graph, path: &str) -> FilesByName<'g> {
        let name = parts(path).next().unwrap_or("");
        FilesByName::among(graph, graph.files().filter(|&it| graph.path(it).ends_with(name)))
    }

    fn among(graph: &'g Graph, all: impl Iterator<Item = FileId>) -> FilesByName<'g> {
        let mut files: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
        for file in all {
            files.entry(parts(graph.path(file)).next().unwrap_or("")).or_default().push(file);
        }
        FilesByName { graph, files }
    }

    /// The files with the name that `path` ends in, each with how many last parts the paths share.
    pub(crate) fn namesakes(&self, path: &str) -> impl Iterator<Item = (usize, FileId)> {
        let files = parts(path).next().and_then(|name| self.files.get(name));
        files.into_iter().flatten().map(move |&file| {
            let pairs = parts(path).zip(parts(self.graph.path(file)));
            (pairs.take_while(|(printed, indexed)| printed == indexed).count(), file)
        })
    }

    /// Two paths agree if one ends with the whole of the other. An equal path wins, and then the
    /// longest agreement.
    pub(crate) fn find(&self, path: &str) -> Vec<FileId> {
        let agreeing = self.namesakes(path).filter_map(|(count, file)| {
            let lengths = [path, self.graph.path(file)].map(|it| parts(it).count());
            lengths.contains(&count).then_some(((count, lengths[0] == lengths[1]), file))
        });
        let agreeing = Vec::from_iter(agreeing);
        let best = agreeing.iter().map(|&(rank, _)| rank).max();
        agreeing.into_iter().filter(|&(rank, _)| Some(rank) == best).map(|it| it.1).collect()
    }
}

/// From the last.
pub(crate) fn parts(path: &str) -> impl Iterator<Item = &str> + Clone {
    path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}
