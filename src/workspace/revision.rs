//! The short way to a new graph, when a few files were edited and only inside their bodies.

use std::sync::Arc;

use rayon::prelude::*;

use super::Options;
use super::cache::{Cache, Catalog, Depth, Record};
use super::link::{self, facts_to_link};
use super::read::{Content, Unparsed};
use super::walk::Tree;
use crate::facts::FileFacts;
use crate::graph::Graph;
use crate::semantics::{Edit, REVISION_REACH};

/// More at once is a checkout or a formatter, which is likely to change a surface too.
const MAX_EDITED_FILES: usize = 16;

/// A tree that has the same files as when it was cached.
pub struct Revision<'a> {
    tree: &'a Tree,
    cache: &'a Cache,
    /// For each file, what the cache knows of it.
    pub earlier: Vec<Record>,
    /// The places of the edited files among them.
    edited: Vec<usize>,
}

pub struct Revised {
    pub graph: Graph,
    pub records: Vec<Record>,
    /// Each edited file's place in the tree, and its content.
    pub edited: Vec<(usize, Arc<Content>)>,
}

struct Reread {
    before: FileFacts,
    after: Arc<Content>,
    record: Record,
}

impl<'a> Revision<'a> {
    /// `unchanged` has the record of each file that still holds.
    pub fn of(
        tree: &'a Tree,
        cache: &'a Cache,
        known: &Catalog,
        unchanged: &[Option<Record>],
    ) -> Option<Revision<'a>> {
        let edited: Vec<usize> =
            (0..unchanged.len()).filter(|&it| unchanged[it].is_none()).collect();
        (1..=MAX_EDITED_FILES).contains(&edited.len()).then_some(())?;
        let earlier = tree.files.iter().zip(unchanged);
        let earlier =
            earlier.map(|(entry, record)| record.or_else(|| known.get(&entry.path).copied()));
        Some(Revision { tree, cache, earlier: earlier.collect::<Option<_>>()?, edited })
    }

    /// `saved` gives the graph that the earlier records were linked to.
    pub fn apply(
        self,
        options: &Options,
        saved: impl FnOnce() -> Option<Graph> + Send,
    ) -> Option<Revised> {
        self.cache.plan_reuse(self.earlier.iter());
        let reread: Vec<Reread> =
            self.edited.par_iter().map(|&index| self.reread(index)).collect::<Option<_>>()?;
        let (graph, contents) = rayon::join(saved, || self.contents(&reread, options));
        let edits =
            reread.iter().map(|it| Some(Edit { before: &it.before, after: it.after.facts()? }));
        let edits: Vec<Edit<'_>> = edits.collect::<Option<_>>()?;
        let graph = link::revise(self.tree, &contents?, options, &edits, graph?)?;

        let mut records = self.earlier;
        for (index, record) in records.iter_mut().enumerate() {
            match self.edited.binary_search(&index).map(|place| &reread[place]) {
                Ok(it) => *record = Record { place: self.cache.store(&it.after), ..it.record },
                Err(_) => {
                    record.place = record.place.and_then(|place| self.cache.carry_over(place))
                }
            }
        }
        let edited = self.edited.into_iter().zip(reread.into_iter().map(|it| it.after)).collect();
        Some(Revised { graph, records, edited })
    }

    /// `None` if its surface has changed.
    fn reread(&self, index: usize) -> Option<Reread> {
        let Content::Source(before) = self.recall(index, Depth::Whole)? else { return None };
        let entry = &self.tree.files[index];
        let unparsed = Unparsed::read(&self.tree.root, &entry.path);
        let record = Record { stamp: entry.stamp, digest: unparsed.digest(), place: None };
        let after = Arc::new(unparsed.parse());
        after.facts()?.has_surface_of(&before).then_some(Reread { before, after, record })
    }

    /// Every file's surface, and the bodies of those that are linked along with an edited one.
    fn contents(&self, reread: &[Reread], options: &Options) -> Option<Vec<Arc<Content>>> {
        let content = |index: usize, depth: Depth| match self.edited.binary_search(&index) {
            Ok(place) => Some(reread[place].after.clone()),
            Err(_) => self.recall(index, depth).map(Arc::new),
        };
        let surfaces =
            (0..self.earlier.len()).into_par_iter().map(|it| content(it, Depth::Surface));
        let mut contents: Vec<Arc<Content>> = surfaces.collect::<Option<_>>()?;
        let is_linked = |&index: &usize| {
            facts_to_link(&self.tree.files[index].path, &contents[index], options).is_some()
        };
        let linked: Vec<usize> = (0..contents.len()).filter(is_linked).collect();
        for edited in &self.edited {
            let place = linked.binary_search(edited).ok()?;
            let near =
                place.saturating_sub(REVISION_REACH)..linked.len().min(place + REVISION_REACH);
            for &index in &linked[near] {
                contents[index] = content(index, Depth::Whole)?;
            }
        }
        Some(contents)
    }

    fn recall(&self, index: usize, depth: Depth) -> Option<Content> {
        self.cache.content(self.earlier[index].place?, depth)
    }
}
