//! Which package and file each function counts for.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::naming::{Naming, PackageName, file_of};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{FileId, FunctionId, Tags};
use crate::query::Analysis;

pub(super) struct Membership {
    /// In order of name.
    pub packages: Vec<PackageName<String>>,
    pub units: Vec<Unit>,
    /// How many of the tree's functions the filter left out.
    pub hidden: usize,
    /// By function.
    unit_indexes: Vec<Option<u32>>,
}

/// The smallest thing that calls are counted for: what one file holds of one package, with its test
/// code apart from the rest.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub package: usize,
    pub file: Option<FileId>,
    pub is_test: bool,
}

impl Membership {
    pub fn new(analysis: &Analysis, cancel: &CancelToken) -> Cancellable<Membership> {
        let (graph, filter) = (analysis.graph(), &analysis.filter);
        let (naming, shown) = (Naming::new(graph), filter.shown(graph));
        let (mut keys, mut index_of_key) = (Vec::new(), FxHashMap::default());
        let (mut unit_indexes, mut hidden) = (vec![None; graph.function_count()], 0);
        for function in graph.functions().filter(|it| !it.is(Tags::EXTERNAL | Tags::UNRESOLVED)) {
            cancel.check()?;
            let package = naming.package_of(function);
            // The filter does not know which package a file's top level counts for.
            let is_muted = filter.muted_packages.iter().any(|name| name == package.name);
            if is_muted || !shown[function.id.index()] {
                hidden += 1;
                continue;
            }
            let key = (package, file_of(graph, function), function.is(Tags::TEST));
            unit_indexes[function.id.index()] =
                Some(*index_of_key.entry(key).or_insert_with(|| {
                    keys.push(key);
                    keys.len() as u32 - 1
                }));
        }

        let separators = BTreeMap::from_iter(keys.iter().map(|(it, ..)| (it.name, it.separator)));
        let owned = |(name, separator): (&str, _)| PackageName { name: name.to_owned(), separator };
        let packages = Vec::from_iter(separators.into_iter().map(owned));
        let units = Vec::from_iter(keys.iter().map(|&(package, file, is_test)| {
            let package = packages.partition_point(|it| it.name.as_str() < package.name);
            Unit { package, file, is_test }
        }));
        Ok(Membership { packages, units, hidden, unit_indexes })
    }

    /// Its index in `units`. `None` for a function that is hidden, or outside the tree.
    pub fn unit_of(&self, function: FunctionId) -> Option<usize> {
        Some((*self.unit_indexes.get(function.index())?)? as usize)
    }
}
