//! Which function a line lies in.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::symbol::keep_least;
use crate::graph::{FileId, Function, FunctionId, Graph, Location, Tags};

/// The functions of some files.
pub(super) struct Places<'g> {
    graph: &'g Graph,
    by_file: FxHashMap<FileId, Vec<FunctionId>>,
}

impl<'g> Places<'g> {
    pub(super) fn new(graph: &'g Graph, files: impl IntoIterator<Item = FileId>) -> Places<'g> {
        let mut by_file: FxHashMap<FileId, Vec<FunctionId>> = FxHashMap::default();
        for function in graph.functions_in(&FxHashSet::from_iter(files)) {
            let file = function.location().map(|it| it.file).unwrap_or_default();
            by_file.entry(file).or_default().push(function.id);
        }
        Places { graph, by_file }
    }

    pub(super) fn in_file(&self, file: FileId) -> impl Iterator<Item = Function<'g>> {
        self.by_file.get(&file).into_iter().flatten().map(|&id| self.graph.function(id))
    }

    /// Of a field and the slot that it is too, the field is taken.
    pub(super) fn owners(&self, file: FileId) -> Owners {
        let mut all = Vec::from_iter(self.in_file(file).chain(self.graph.symbols_in(file)));
        all.sort_by_key(|&it| (!it.is(Tags::TOP_LEVEL), Reverse(it.lines().1 - it.lines().0)));
        let mut owners = vec![None; self.graph.line_count(file) as usize + 1];
        for owner in all {
            let (first, last) = owner.lines();
            owners
                .iter_mut()
                .take(last as usize + 1)
                .skip(first as usize)
                .for_each(|it| *it = Some(owner.id));
        }
        Owners(owners)
    }

    /// The innermost functions around a line. There are several if they share all their lines.
    pub(super) fn around(&self, Location { file, line }: Location) -> Vec<FunctionId> {
        let enclosing = self.in_file(file).filter(|&it| it.spans(line)).map(|it| it.id);
        keep_least(enclosing.collect(), |&id| {
            let (first, last) = self.graph.function(id).lines();
            (self.graph.function(id).is(Tags::TOP_LEVEL), last - first)
        })
    }
}

/// For each line of a file, the innermost function or other symbol whose declaration holds it.
pub(super) struct Owners(Vec<Option<FunctionId>>);

impl Owners {
    pub(super) fn at(&self, line: u32) -> Option<FunctionId> {
        *self.0.get(line as usize)?
    }
}
