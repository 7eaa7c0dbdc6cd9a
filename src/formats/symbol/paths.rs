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
        let mut files: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
        for file in graph.files() {
            files.entry(parts(graph.path(file)).next().unwrap_or("")).or_default().push(file);
        }
        FilesByName { graph, files }
    }

    /// Two paths agree if one ends with the whole of the other. An equal path wins, and then the
    /// longest agreement.
    pub(crate) fn find(&self, path: &str) -> Vec<FileId> {
        let namesakes = parts(path).next().and_then(|name| self.files.get(name));
        let agreeing = namesakes.into_iter().flatten().filter_map(|&file| {
            let indexed = parts(self.graph.path(file));
            let pairs = parts(path).zip(indexed.clone());
            let agrees = pairs.clone().all(|(printed, indexed)| printed == indexed);
            agrees.then(|| ((pairs.count(), parts(path).eq(indexed)), file))
        });
        let agreeing = Vec::from_iter(agreeing);
        let best = agreeing.iter().map(|&(rank, _)| rank).max();
        agreeing.into_iter().filter(|&(rank, _)| Some(rank) == best).map(|it| it.1).collect()
    }
}

/// From the last.
fn parts(path: &str) -> impl Iterator<Item = &str> + Clone {
    path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}
