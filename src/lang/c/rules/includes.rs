//! Which files each file includes, found with no build: beside it, in the user's include folders,
//! or else at the nearest path that ends as the include is written.

use std::cmp::Reverse;
use std::sync::OnceLock;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::namesakes::in_folders_around;
use super::platforms;
use crate::facts::Name;
use crate::lang::c::is_header;
use crate::lang::c::vocabulary::Note;
use crate::lang::conventions::{C, Place, Role};
use crate::lang::file_name;
use crate::semantics::{
    Dependency, Description, Layout, MAX_UNINDEXED, Program, Settings, SourceId, SourceOutline,
    Symbol, folder_of, join_path,
};

pub struct Includes {
    /// By source.
    files: Vec<File>,
}

#[derive(Default)]
struct File {
    is_header: bool,
    /// That of the folder that it lies in, if any.
    architecture: Name,
    includes: Vec<SourceId>,
    /// Those of them that no other leads to. Most files have many includes, but few such.
    roots: OnceLock<Box<[SourceId]>>,
    /// The files that it includes which are no headers. Their statics are its own.
    parts: Vec<SourceId>,
    /// The first few files, other than headers, that include it.
    hosts: Vec<SourceId>,
    /// All that it leads to, in order. Worked out only for files that are included.
    reached: OnceLock<Box<[SourceId]>>,
}

/// A file that uses its includer's statics has few includers. More would slow each failed lookup.
const MAX_HOSTS: usize = 4;

impl Includes {
    pub fn new(layout: &Layout<'_, '_>) -> Includes {
        let sources: Vec<_> = layout.sources().collect();
        let mut finder =
            Finder { by_name: FxHashMap::default(), root: layout.root, settings: layout.settings };
        for (id, source) in sources.iter().filter(|(_, source)| !source.is_library) {
            finder.by_name.entry(file_name(source.path)).or_default().push((*id, source.path));
        }
        let find_all = |(_, source): &(SourceId, SourceOutline<'_>)| {
            let architecture = platforms::architecture_of(finder.relative(source.path));
            source
                .outline
                .noted(Note::Include)
                .filter_map(|it| finder.find(source.path, architecture, it.as_str()))
                .collect()
        };
        let found: Vec<Vec<SourceId>> = sources.par_iter().map(find_all).collect();

        let mut files = Vec::new();
        files.resize_with(sources.last().map_or(0, |(id, _)| id.index() + 1), File::default);
        for ((id, source), includes) in sources.iter().zip(found) {
            for &included in &includes {
                if !is_header(layout.source(included).path) {
                    files[id.index()].parts.push(included);
                }
                let hosts = &mut files[included.index()].hosts;
                if !is_header(source.path) && hosts.len() < MAX_HOSTS {
                    hosts.push(*id);
                }
            }
            let file = &mut files[id.index()];
            let architecture = platforms::architecture_of(finder.relative(source.path));
            (file.includes, file.is_header) = (includes, is_header(source.path));
            file.architecture = Name::new(architecture.unwrap_or_default());
        }
        Includes { files }
    }

    /// Says for each file which others it can see, and which it is part of.
    pub fn describe(&self, program: &Program<'_>, out: &mut Description<'_>) {
        let ids = || program.source_ids().take(self.files.len());
        let paths: Vec<u64> = ids().map(|it| xxh3_64(program.source(it).path.as_bytes())).collect();
        let hashes =
            |sources: &[SourceId]| Vec::from_iter(sources.iter().map(|it| paths[it.index()]));
        let mut includes = DiGraph::<(), ()>::with_capacity(self.files.len(), 0);
        self.files.iter().for_each(|_| _ = includes.add_node(()));
        for (id, file) in ids().zip(&self.files) {
            includes.extend_with_edges(file.includes.iter().map(|included| (id.0, included.0)));
        }
        // Files that include each other see the same, and what they include comes before them.
        let mut visible = vec![0; self.files.len()];
        for cycle in kosaraju_scc(&includes) {
            let included = cycle.iter().flat_map(|it| &self.files[it.index()].includes);
            let below = included.map(|it| visible[it.index()]);
            let all =
                cycle.iter().map(|it| paths[it.index()]).chain(below).fold(0, u64::wrapping_add);
            cycle.iter().for_each(|it| visible[it.index()] = xxh3_64(&all.to_le_bytes()));
        }
        for ((id, file), visible) in ids().zip(&self.files).zip(visible) {
            out.add(Dependency::File(id), (visible, hashes(&file.parts), hashes(&file.hosts)));
        }
    }

    /// Whether `from` is `to`, or includes it through any chain.
    pub fn reaches(&self, program: &Program<'_>, from: SourceId, to: SourceId) -> bool {
        program.depend_on(Dependency::File(from));
        from == to || self.roots(from).iter().any(|&header| self.leads(header, to))
    }

    /// Those of `symbols`, which are in order, that lie in the files that `from` reaches.
    pub fn visible(
        &self,
        program: &Program<'_>,
        from: SourceId,
        symbols: &[Symbol],
    ) -> impl Iterator<Item = Symbol> {
        program.depend_on(Dependency::File(from));
        let reached = || self.roots(from).iter().map(|&root| self.reached(root));
        // Whichever are fewer are looked for among the others.
        let mut files: Vec<SourceId> =
            match reached().map(<[_]>::len).sum::<usize>() < symbols.len() {
                true => reached().flatten().copied().chain([from]).collect(),
                false => symbols
                    .iter()
                    .map(|it| it.source)
                    .filter(|&it| self.reaches(program, from, it))
                    .collect(),
            };
        files.sort_unstable();
        files.dedup();
        files.into_iter().flat_map(|file| {
            let rest = &symbols[symbols.partition_point(|it| it.source < file)..];
            rest.iter().copied().take_while(move |it| it.source == file)
        })
    }

    fn leads(&self, header: SourceId, to: SourceId) -> bool {
        self.reached(header).binary_search(&to).is_ok()
    }

    fn roots(&self, source: SourceId) -> &[SourceId] {
        let Some(file) = self.files.get(source.index()) else { return &[] };
        file.roots.get_or_init(|| {
            let (mut widest_first, mut roots) = (file.includes.clone(), Vec::new());
            widest_first.sort_by_key(|&header| Reverse(self.reached(header).len()));
            for header in widest_first {
                if !roots.iter().any(|&root| self.leads(root, header)) {
                    roots.push(header);
                }
            }
            roots.into()
        })
    }

    pub fn is_header(&self, source: SourceId) -> bool {
        self.files.get(source.index()).is_some_and(|file| file.is_header)
    }

    pub fn architecture(&self, source: SourceId) -> Name {
        self.files.get(source.index()).map_or(Name::EMPTY, |file| file.architecture)
    }

    fn reached(&self, header: SourceId) -> &[SourceId] {
        self.files[header.index()].reached.get_or_init(|| {
            let (mut reached, mut seen) = (vec![header], FxHashSet::from_iter([header]));
            let mut next = 0;
            while let Some(file) = reached.get(next).map(|it| &self.files[it.index()]) {
                reached.extend(file.includes.iter().filter(|&&it| seen.insert(it)));
                next += 1;
            }
            reached.sort_unstable();
            reached.into()
        })
    }

    pub fn parts(&self, program: &Program<'_>, source: SourceId) -> &[SourceId] {
        program.depend_on(Dependency::File(source));
        self.files.get(source.index()).map_or(&[], |file| &file.parts)
    }

    pub fn hosts(&self, program: &Program<'_>, source: SourceId) -> &[SourceId] {
        program.depend_on(Dependency::File(source));
        self.files.get(source.index()).map_or(&[], |file| &file.hosts)
    }
}

struct Finder<'p> {
    by_name: FxHashMap<&'p str, Vec<(SourceId, &'p str)>>,
    root: &'p str,
    settings: &'p Settings,
}

impl Finder<'_> {
    /// `include` starts with its `"` or `<`, and `wanted` is the includer's architecture.
    fn find(&self, includer: &str, wanted: Option<&str>, include: &str) -> Option<SourceId> {
        let (is_quoted, written) = (include.starts_with('"'), include.get(1..)?);
        let namesakes = self.by_name.get(file_name(written))?;
        let beside = is_quoted.then(|| folder_of(includer));
        let folders =
            beside.into_iter().chain(self.settings.include_folders.iter().map(String::as_str));
        let exact = folders
            .map(|folder| join_path(folder, written))
            .find_map(|path| namesakes.binary_search_by(|it| it.1.cmp(&path)).ok());
        if let Some(place) = exact {
            return Some(namesakes[place].0);
        }
        if let [(id, path)] = namesakes[..]
            && written.contains('/')
            && path.ends_with(written)
        {
            return Some(id);
        }
        let tail = written.trim_start_matches(['.', '/']);
        let is_standard = !is_quoted && C.has(Place::Import, Role::Standard, tail);
        let rank = |&(id, path): &(SourceId, &str)| {
            (path != includer).then_some(())?;
            let folder = self.relative(path.strip_suffix(tail)?.strip_suffix('/')?);
            // `<time.h>` is in the tree only if a C library is.
            let is_system = is_standard && folder != "/include";
            let architecture = platforms::architecture_of(folder);
            let is_foreign = architecture.is_some_and(|it| match wanted {
                Some(wanted) => it != wanted,
                None => !platforms::is_architecture(it, &self.settings.arch),
            });
            let depth =
                folder.matches('/').count().saturating_sub(2 * usize::from(architecture.is_some()));
            (!is_system).then(|| ((is_foreign, Reverse(shared_folders(path, includer)), depth), id))
        };
        let best = |files: &[(SourceId, &str)]| files.iter().filter_map(rank).min();
        // Each of a thousand boards may have its own `config.h`, so the nearest are tried first.
        let folders = in_folders_around(includer, namesakes, |it| it.1);
        let mut nearby = folders.take_while(|_| namesakes.len() > MAX_UNINDEXED).filter_map(best);
        let own = nearby.find(|((is_foreign, ..), _)| !is_foreign);
        own.or_else(|| best(namesakes)).map(|(_, id)| id)
    }

    fn relative<'a>(&self, path: &'a str) -> &'a str {
        path.strip_prefix(self.root).unwrap_or(path)
    }
}

/// How many folders two paths start with alike.
pub fn shared_folders(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).filter(|(a, _)| *a == b'/').count()
}
