//! The file that an `#include` means: beside the includer, in the user's include folders, in the
//! build's, or else at the nearest path that ends as the include is written.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use dashmap::DashSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::architectures::Architecture;
use super::namesakes::in_folders_around;
use crate::facts::Name;
use crate::lang::c::builds::{Build, Builds};
use crate::lang::c::vocabulary::Note;
use crate::lang::conventions::{C, Place, Role};
use crate::semantics::{Layout, MAX_UNINDEXED, Settings, SourceId};
use crate::text::path::{file_name, folder_of, join_path, shared_folders};

/// What the `#include` lines of one file come to.
pub struct Included {
    pub files: Vec<SourceId>,
    /// One of them is always a header of the system's C library.
    pub is_hosted: bool,
    /// One in quotes is not in the tree, so a build may generate it.
    pub lacks_header: bool,
}

/// What each source includes, in order of source, and the includes in `<>` that the tree does not
/// have. `architectures` are by source.
pub fn find_includes(
    layout: &Layout<'_, '_>,
    builds: &Builds,
    architectures: &[Architecture],
) -> (Vec<(SourceId, Included)>, BTreeSet<&'static str>) {
    let outside: DashSet<&'static str, FxBuildHasher> = DashSet::default();
    let outlines: FxHashMap<_, _> = layout.sources().collect();
    let (root, settings) = (layout.root, layout.settings);
    let mut finder = Finder { by_name: FxHashMap::default(), root, settings, architectures };
    for (id, source) in layout.sources().filter(|(_, source)| !source.is_library) {
        finder.by_name.entry(file_name(source.path)).or_default().push((id, source.path));
    }
    let includes = |&(id, place): &(SourceId, usize)| {
        let (source, build) = (outlines[&id], builds.at(place));
        let find = |include: &str| finder.find((id, source.path), build, include);
        let forced = build.forced_includes.iter().filter(|_| builds.place_of(id).is_some());
        let forced = forced.filter_map(|(path, written)| {
            finder.at(path).or_else(|| find(&format!("\"{written}")))
        });
        let noted = |note| source.outline.noted(note).map(Name::as_str);
        let (mut files, mut lacks_header) = (Vec::from_iter(forced), false);
        for include in noted(Note::Include) {
            match find(include) {
                Some(file) => files.push(file),
                None if include.starts_with('"') => lacks_header = true,
                None if include.starts_with('<') && !outside.contains(include) => {
                    outside.insert(include);
                }
                None => {}
            }
        }
        let is_hosted = noted(Note::HostedInclude).any(|it| find(it).is_none());
        (id, Included { files, is_hosted, lacks_header })
    };
    // A header is searched from with the folders of the first listed file that leads to it.
    let ids = || layout.sources().map(|(id, _)| id);
    let mut round = Vec::from_iter(ids().filter_map(|id| Some((id, builds.place_of(id)?))));
    let mut met: FxHashSet<SourceId> = round.iter().map(|it| it.0).collect();
    let mut all = Vec::new();
    while !round.is_empty() {
        let found: Vec<_> = round.par_iter().map(includes).collect();
        let next = round.iter().zip(&found).flat_map(|(&(_, place), (_, includes))| {
            includes.files.iter().map(move |&included| (included, place))
        });
        round = next.filter(|it| met.insert(it.0)).collect();
        all.extend(found);
    }
    let rest = Vec::from_iter(ids().filter(|id| !met.contains(id)).map(|id| (id, 0)));
    all.par_extend(rest.par_iter().map(includes));
    all.sort_unstable_by_key(|it| it.0);
    (all, outside.into_iter().collect())
}

struct Finder<'p> {
    by_name: FxHashMap<&'p str, Vec<(SourceId, &'p str)>>,
    root: &'p str,
    settings: &'p Settings,
    architectures: &'p [Architecture],
}

impl Finder<'_> {
    fn at(&self, path: &str) -> Option<SourceId> {
        let namesakes = self.by_name.get(file_name(path))?;
        Some(namesakes[namesakes.binary_search_by(|it| it.1.cmp(path)).ok()?].0)
    }

    /// `include` starts with its `"` or `<`.
    fn find(
        &self,
        (from, includer): (SourceId, &str),
        build: &Build,
        include: &str,
    ) -> Option<SourceId> {
        let (is_quoted, written) = (include.starts_with('"'), include.get(1..)?);
        let namesakes = self.by_name.get(file_name(written))?;
        let beside = is_quoted.then(|| folder_of(includer));
        let quote_folders = build.quote_folders.iter().filter(|_| is_quoted);
        let listed =
            self.settings.include_folders.iter().chain(quote_folders).chain(&build.folders);
        let folders = beside.into_iter().chain(listed.map(String::as_str));
        // A header that includes its own name is after the next one, as with `#include_next`.
        let exact =
            folders.filter_map(|it| self.at(&join_path(it, written))).find(|&it| it != from);
        if exact.is_some() {
            return exact;
        }
        if let [(id, path)] = namesakes[..]
            && written.contains('/')
            && path.ends_with(written)
        {
            return Some(id);
        }
        let tail = written.trim_start_matches(['.', '/']);
        let is_standard = !is_quoted && C.has(Place::Import, Role::Standard, tail);
        let wanted = self.architectures[from.index()];
        let rank = |&(id, path): &(SourceId, &str)| {
            (path != includer).then_some(())?;
            let folder = relative(self.root, path.strip_suffix(tail)?.strip_suffix('/')?);
            // `<time.h>` is in the tree only if a C library is.
            let is_system = is_standard && folder != "/include";
            let architecture = self.architectures[id.index()];
            let is_implied = !architecture.is_any() && folder.contains(architecture.name.as_str());
            let is_foreign = is_implied
                && if wanted.is_any() {
                    !architecture.is_target
                } else {
                    wanted.name != architecture.name
                };
            let depth = folder.matches('/').count().saturating_sub(2 * usize::from(is_implied));
            let is_ruled_out = is_implied
                && (wanted.excludes(architecture) || wanted.is_any() && architecture.is_replaced);
            (!is_system && !is_ruled_out)
                .then(|| ((is_foreign, Reverse(shared_folders(path, includer)), depth), id))
        };
        let best = |files: &[(SourceId, &str)]| files.iter().filter_map(rank).min();
        // Each of a thousand boards may have its own `config.h`, so the nearest are tried first.
        let folders = in_folders_around(includer, namesakes, |it| it.1);
        let mut nearby = folders.take_while(|_| namesakes.len() > MAX_UNINDEXED).filter_map(best);
        let own = nearby.find(|((is_foreign, ..), _)| !is_foreign);
        own.or_else(|| best(namesakes)).map(|(_, id)| id)
    }
}

/// `path` from `root`, with its first `/`.
pub fn relative<'a>(root: &str, path: &'a str) -> &'a str {
    path.strip_prefix(root).unwrap_or(path)
}
