//! Which sources may declare a name, so that a lookup loads the facts of those alone.

use std::sync::Arc;

use super::{Source, SourceId};
use crate::facts::DeclaredName;

/// An edited source costs each lookup a search of its own. Past this many, a new table is quicker.
const MAX_EDITED: usize = 32;

#[derive(Clone, Default)]
pub(super) struct NameIndex {
    table: Arc<Table>,
    /// The sources whose names have changed since the table was made, in order.
    edited: Vec<SourceId>,
}

/// A hash table in two arrays.
#[derive(Default)]
struct Table {
    /// Bucket `n` lies between `bounds[n]` and `bounds[n + 1]`.
    bounds: Vec<u32>,
    entries: Vec<(DeclaredName, SourceId)>,
}

impl NameIndex {
    /// Of `sources` from the place `first` on.
    pub fn new(sources: &[Arc<Source>], first: usize) -> NameIndex {
        let names = || sources[first..].iter().map(|it| &it.summary.names);
        let count: usize = names().map(Vec::len).sum();
        let mut table =
            Table { bounds: vec![0; count / 8 + 2], entries: vec![Default::default(); count] };
        for &name in names().flatten() {
            let bucket = table.bucket(name);
            table.bounds[bucket] += 1;
        }
        (1..table.bounds.len()).for_each(|index| table.bounds[index] += table.bounds[index - 1]);
        for index in (first..sources.len()).rev() {
            for &name in &sources[index].summary.names {
                let bucket = table.bucket(name);
                table.bounds[bucket] -= 1;
                table.entries[table.bounds[bucket] as usize] = (name, SourceId(index as u32));
            }
        }
        NameIndex { table: Arc::new(table), edited: Vec::new() }
    }

    /// The index of `sources`, which stand in the same places as before `edited` changed.
    pub fn updated(&self, sources: &[Arc<Source>], edited: &[SourceId]) -> NameIndex {
        let mut edited = [&self.edited, edited].concat();
        edited.sort_unstable();
        edited.dedup();
        match edited.len() > MAX_EDITED {
            true => NameIndex::new(sources, 0),
            false => NameIndex { table: self.table.clone(), edited },
        }
    }

    /// In order. It may list a source that has no such name, but leaves none out.
    pub fn sources(&self, all: &[Arc<Source>], wanted: DeclaredName) -> Vec<SourceId> {
        let Table { bounds, entries } = &*self.table;
        let bucket = self.table.bucket(wanted);
        let entries = &entries[bounds[bucket] as usize..bounds[bucket + 1] as usize];
        let listed = entries.iter().filter(|(name, _)| name.satisfies(wanted));
        let edited = self.edited.iter().filter(|source| {
            let names = &all[source.index()].summary.names;
            let next = names.get(names.partition_point(|&name| name < wanted));
            next.is_some_and(|name| name.satisfies(wanted))
        });
        let mut sources: Vec<SourceId> = listed.map(|it| it.1).chain(edited.copied()).collect();
        sources.sort();
        sources.dedup();
        sources
    }
}

impl Table {
    fn bucket(&self, name: DeclaredName) -> usize {
        ((u64::from(name.0 >> 1) * (self.bounds.len() as u64 - 1)) >> 31) as usize
    }
}
