//! Which files each file can see, by including or importing them.

use std::cmp::Reverse;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::architectures::{self, Architecture};
use super::include_search::{Included, find_includes, relative};
use super::namesakes::in_folders_around;
use super::system_headers::SystemHeaders;
use crate::facts::Name;
use crate::lang::c::builds::Builds;
use crate::lang::c::is_header;
use crate::lang::c::vocabulary::Note;
use crate::semantics::{Description, Layout, Program, Read, SourceId, SourceOutline, Symbol};
use crate::text::path::folder_of;

pub struct Includes {
    /// By source.
    files: Vec<File>,
    pub system_headers: SystemHeaders,
}

#[derive(Default)]
struct File {
    is_header: bool,
    /// It or a file that it includes directly has a header of the system's C library.
    is_hosted: bool,
    /// See [`Included::lacks_header`].
    lacks_header: bool,
    architecture: Architecture,
    /// The named module that it is a unit of, without its partition.
    module: Name,
    /// With the module interfaces that it passes on.
    includes: Vec<SourceId>,
    /// The module interfaces that it imports for itself alone.
    imports: Vec<SourceId>,
    /// Those of both that no other leads to. Most files have many includes, but few such.
    roots: OnceLock<Box<[SourceId]>>,
    /// The files that it includes which are no headers. Their statics are its own.
    parts: Vec<SourceId>,
    /// The first few files, other than headers, that include it.
    hosts: Vec<SourceId>,
    /// Worked out only for files that are included.
    reached: OnceLock<Reached>,
}

/// All the files that one leads to.
struct Reached {
    /// In order.
    files: Box<[SourceId]>,
    /// Has the low bits of their ids. Most files that are asked for are not there, and this says so
    /// without a search.
    filter: FixedBitSet,
}

impl Reached {
    fn new(mut files: Vec<SourceId>) -> Reached {
        files.sort_unstable();
        let mut filter = FixedBitSet::with_capacity((8 * files.len()).next_power_of_two());
        files.iter().for_each(|it| filter.insert(it.index() & (filter.len() - 1)));
        Reached { files: files.into(), filter }
    }

    fn contains(&self, file: SourceId) -> bool {
        self.filter.contains(file.index() & (self.filter.len() - 1))
            && self.files.binary_search(&file).is_ok()
    }
}

/// A file that uses its includer's statics has few includers. More would slow each failed lookup.
const MAX_HOSTS: usize = 4;

impl Includes {
    pub fn new(layout: &Layout<'_, '_>, builds: &Builds) -> Includes {
        let sources: Vec<_> = layout.sources().collect();
        let mut files = Vec::new();
        files.resize_with(sources.last().map_or(0, |(id, _)| id.index() + 1), File::default);
        let paths = Vec::from_iter(sources.iter().map(|(_, it)| relative(layout.root, it.path)));
        let target = builds.architecture.unwrap_or(&layout.settings.arch);
        for ((id, source), it) in sources.iter().zip(architectures::of_paths(&paths, target)) {
            let file = &mut files[id.index()];
            (file.architecture, file.is_header) = (it, is_header(source.path));
        }
        let architectures = Vec::from_iter(files.iter().map(|it| it.architecture));
        let (found, included) = find_includes(layout, builds, &architectures);
        let hosted = FxHashSet::from_iter(found.iter().filter(|it| it.1.is_hosted).map(|it| it.0));
        for (id, Included { files: includes, is_hosted, lacks_header }) in found {
            let is_host = !files[id.index()].is_header;
            for &included in &includes {
                if !files[included.index()].is_header {
                    files[id.index()].parts.push(included);
                }
                let hosts = &mut files[included.index()].hosts;
                if is_host && hosts.len() < MAX_HOSTS {
                    hosts.push(id);
                }
            }
            let file = &mut files[id.index()];
            file.is_hosted = is_hosted || includes.iter().any(|it| hosted.contains(it));
            (file.includes, file.lacks_header) = (includes, lacks_header);
        }
        add_imports(&sources, &mut files);
        Includes { files, system_headers: SystemHeaders { included } }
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
        for (id, file) in ids().zip(&self.files) {
            let seen =
                Vec::from_iter([id].iter().chain(&file.imports).map(|it| visible[it.index()]));
            let (parts, hosts) = (hashes(&file.parts), hashes(&file.hosts));
            out.add(
                Read::File(id),
                (seen, parts, hosts, file.module, file.is_hosted, file.lacks_header),
            );
        }
        // A new folder changes what those beside it are for, which is too rare to track by file.
        let mut architectures = Vec::from_iter(
            ids()
                .zip(&self.files)
                .filter(|it| !it.1.architecture.is_any())
                .map(|(id, file)| (folder_of(&program.source(id).path), file.architecture)),
        );
        architectures.dedup();
        out.add(Read::Project, architectures);
        self.system_headers.describe(out);
    }

    /// Whether `from` is `to`, or includes it through any chain.
    pub fn reaches(&self, program: &Program<'_>, from: SourceId, to: SourceId) -> bool {
        program.depend_on(Read::File(from));
        from == to
            || self.is_close(from, to)
            || self.roots(from).iter().any(|&header| self.leads(header, to))
    }

    /// Whether `to` is among the first few files that `from` includes, by breadth. Many names are
    /// found there, which saves listing all that each header of a long chain leads to. Once that is
    /// listed for `from`, this is no quicker, and says no.
    fn is_close(&self, from: SourceId, to: SourceId) -> bool {
        const FILES_TRIED: usize = 32;
        if self.files.get(from.index()).is_none_or(|file| file.roots.get().is_some()) {
            return false;
        }
        let (mut tried, mut next) = (SmallVec::<[SourceId; FILES_TRIED]>::from_slice(&[from]), 0);
        while let Some(file) = tried.get(next).map(|it| &self.files[it.index()]) {
            tried.extend(file.includes.iter().copied().take(FILES_TRIED - tried.len()));
            next += 1;
        }
        tried.contains(&to)
    }

    /// Whether `from` reaches `to`, or is a part of a file that does.
    pub fn reaches_with_hosts(&self, program: &Program<'_>, from: SourceId, to: SourceId) -> bool {
        self.reaches(program, from, to)
            || self.hosts(program, from).iter().any(|&host| self.reaches(program, host, to))
    }

    /// Those of `symbols`, which are in order, that lie in the files that `from` reaches.
    pub fn visible(
        &self,
        program: &Program<'_>,
        from: SourceId,
        symbols: &[Symbol],
    ) -> impl Iterator<Item = Symbol> {
        program.depend_on(Read::File(from));
        let reached = || self.roots(from).iter().map(|&root| &*self.reached(root).files);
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
        self.reached(header).contains(to)
    }

    fn roots(&self, source: SourceId) -> &[SourceId] {
        let Some(file) = self.files.get(source.index()) else { return &[] };
        file.roots.get_or_init(|| {
            let (mut widest_first, mut roots) =
                ([&*file.includes, &file.imports].concat(), Vec::new());
            widest_first.sort_by_key(|&header| Reverse(self.reached(header).files.len()));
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

    /// Whether `source` is compiled against the system's C library.
    pub fn is_hosted(&self, program: &Program<'_>, source: SourceId) -> bool {
        program.depend_on(Read::File(source));
        self.files.get(source.index()).is_some_and(|file| file.is_hosted)
    }

    /// Whether a function that `source` uses, and that no include in the tree declares, is best
    /// taken for the system's. A generated header may lead anywhere. A header goes by its includers.
    pub fn leaves_rest_to_system(&self, program: &Program<'_>, source: SourceId) -> bool {
        let compiled = if self.is_header(source) { self.hosts(program, source) } else { &[source] };
        let lacks_header = |file: SourceId| self.files[file.index()].lacks_header;
        !compiled.is_empty()
            && compiled.iter().all(|&it| self.is_hosted(program, it) && !lacks_header(it))
            && !lacks_header(source)
    }

    pub fn architecture(&self, source: SourceId) -> Architecture {
        self.files.get(source.index()).map(|file| file.architecture).unwrap_or_default()
    }

    /// Whether both are units of one named module.
    pub fn share_module(&self, program: &Program<'_>, sources: [SourceId; 2]) -> bool {
        let [a, b] = sources.map(|source| {
            program.depend_on(Read::File(source));
            self.files.get(source.index()).map(|file| file.module)
        });
        a == b
    }

    fn reached(&self, header: SourceId) -> &Reached {
        self.files[header.index()].reached.get_or_init(|| {
            let (mut reached, mut seen) = (vec![header], FxHashSet::from_iter([header]));
            let mut next = 0;
            while let Some(file) = reached.get(next).map(|it| &self.files[it.index()]) {
                reached.extend(file.includes.iter().filter(|&&it| seen.insert(it)));
                next += 1;
            }
            Reached::new(reached)
        })
    }

    pub fn parts(&self, program: &Program<'_>, source: SourceId) -> &[SourceId] {
        program.depend_on(Read::File(source));
        self.files.get(source.index()).map_or(&[], |file| &file.parts)
    }

    pub fn hosts(&self, program: &Program<'_>, source: SourceId) -> &[SourceId] {
        program.depend_on(Read::File(source));
        self.files.get(source.index()).map_or(&[], |file| &file.hosts)
    }
}

/// Makes each `import` lead to the nearest interface of that name.
fn add_imports(sources: &[(SourceId, SourceOutline<'_>)], files: &mut [File]) {
    let mut interfaces: FxHashMap<Name, Vec<&(SourceId, SourceOutline<'_>)>> = FxHashMap::default();
    for source in sources {
        for name in source.1.outline.noted(Note::Interface) {
            interfaces.entry(name).or_default().push(source);
        }
    }
    let find = |from: &SourceOutline<'_>, name: Name| {
        in_folders_around(from.path, interfaces.get(&name)?, |it| it.1.path)
            .flatten()
            .next()
            .copied()
    };
    for (id, source) in sources.iter().take_while(|_| !interfaces.is_empty()) {
        let found = |from: &SourceOutline<'_>, note| {
            Vec::from_iter(from.outline.noted(note).filter_map(|it| Some(find(from, it)?.0)))
        };
        let file = &mut files[id.index()];
        file.includes.extend(found(source, Note::Reexport));
        file.imports = found(source, Note::Import);
        let Some(name) = source.outline.noted(Note::Module).next() else { continue };
        file.module = Name::new(name.as_str().split(':').next().unwrap_or_default());
        // An implementation unit sees all that its interface does.
        if let Some((interface, outline)) = find(source, name).filter(|it| it.0 != *id) {
            file.imports.push(*interface);
            file.imports.extend(found(outline, Note::Import));
        }
    }
}
