//! Which project each file is in, and which others that can see.
//!
//! Each project has its own tree of namespaces, so namesakes in two projects are never one symbol.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::msbuild::{self, SHARED_PROPERTIES, Using};
use super::vocabulary::Note;
use crate::facts::{DeclId, Name};
use crate::lang::conventions::{CSHARP, Place, Role};
use crate::semantics::{Description, Layout, Manifest, ModuleId, Program, Read, SourceId};
use crate::text::path::{file_name, folder_of, folders_around};

pub struct Projects {
    all: Vec<Project>,
    of_source: FxHashMap<SourceId, usize>,
    /// For each whole name, the projects that have such a namespace.
    namespaces: FxHashMap<Name, BTreeMap<usize, ModuleId>>,
}

#[derive(Hash)]
pub struct Project {
    /// Absolute. It also tells the project from all others.
    folder: String,
    pub description: msbuild::Description,
    /// Those of its `.csproj`, and each `global using` in its files.
    pub usings: Vec<Using>,
    pub is_test: bool,
    /// Itself, and all that it refers to, directly or not.
    sees: BTreeSet<usize>,
}

/// The files that lie under no `.csproj`. They see every project, and every project sees them.
const LOOSE: usize = 0;
const LIBRARY: usize = 1;

/// The parts of a namespace's name that are kept. Real ones have about ten at most.
const MAX_PARTS: usize = 64;

impl Projects {
    pub fn new(layout: &mut Layout<'_, '_>) -> Projects {
        let loose = |name: &str| Project::new(name, msbuild::Description::of_loose_files());
        let (all, (of_source, namespaces)) =
            (vec![loose("<loose>"), loose("<library>")], Default::default());
        let mut projects = Projects { all, of_source, namespaces };
        let manifests = project_files(layout);
        for (folder, namesakes) in &manifests {
            projects.all.push(Project::new(folder, read(layout, namesakes[0])));
        }
        let by_folder = FxHashMap::from_iter(manifests.keys().copied().zip(LIBRARY + 1..));
        let around = |path: &str| folders_around(path).find_map(|it| by_folder.get(it).copied());
        projects.follow_references(&manifests, around);
        for (id, source) in layout.sources() {
            let project =
                if source.is_library { LIBRARY } else { around(source.path).unwrap_or(LOOSE) };
            projects.place(layout, id, project);
        }
        projects
    }

    fn follow_references(
        &mut self,
        manifests: &BTreeMap<&str, Vec<&Manifest>>,
        around: impl Fn(&str) -> Option<usize>,
    ) {
        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (namesakes, place) in manifests.values().zip(LIBRARY + 1..) {
            let assembly = self.all[place].description.assembly_name.as_deref();
            let names =
                BTreeSet::from_iter(namesakes.iter().map(|it| stem(&it.path)).chain(assembly));
            names.into_iter().for_each(|name| by_name.entry(name).or_default().push(place));
        }
        let named = |name: &str| by_name.get(name).filter(|it| it.len() == 1).map(|it| it[0]);
        let direct = Vec::from_iter(self.all.iter().map(|Project { description, .. }| {
            // A path that starts from a property is known only by its file's name.
            let by_path =
                |path: &String| if path.contains("$(") { named(stem(path)) } else { around(path) };
            let libraries = description.libraries.iter().filter_map(|it| named(it));
            Vec::from_iter(description.paths.iter().filter_map(by_path).chain(libraries))
        }));
        for (place, project) in self.all.iter_mut().enumerate() {
            let mut open = vec![place];
            while let Some(next) = open.pop() {
                if project.sees.insert(next) {
                    open.extend(&direct[next]);
                }
            }
        }
    }

    fn place(&mut self, layout: &mut Layout<'_, '_>, source: SourceId, project: usize) {
        let outline = layout.source(source).outline;
        self.of_source.insert(source, project);
        let usings = &mut self.all[project].usings;
        usings.extend(outline.noted(Note::GlobalUsing).map(Using::Namespace));
        usings.extend(outline.noted(Note::GlobalStaticUsing).map(Using::Static));
        let root = layout.modules.add_root(&format!("csharp {}", self.all[project].folder));
        self.namespaces.entry(Name::EMPTY).or_default().insert(project, root);
        layout.place(source, root);
        for (id, decl) in &outline.modules {
            let around = |it: DeclId| layout.modules.opened_by(source.symbol(it));
            let mut module = around(decl.parent).unwrap_or(root);
            for part in decl.name.as_str().split('.').take(MAX_PARTS) {
                module = layout.modules.add_child(module, Name::new(part), ".");
                self.namespaces
                    .entry(layout.modules.qualified(module))
                    .or_default()
                    .insert(project, module);
            }
            layout.modules.open(source.symbol(*id), module);
        }
    }

    pub fn number_of(&self, source: SourceId) -> usize {
        self.of_source.get(&source).copied().unwrap_or(LOOSE)
    }

    pub fn get(&self, number: usize) -> &Project {
        &self.all[number]
    }

    pub fn of(&self, source: SourceId) -> &Project {
        self.get(self.number_of(source))
    }

    /// Whether code in `source` can use what `other` declares.
    pub fn sees(&self, source: SourceId, other: SourceId) -> bool {
        self.can_see(self.number_of(source), self.number_of(other))
    }

    fn can_see(&self, project: usize, other: usize) -> bool {
        match project {
            LIBRARY => other == LIBRARY,
            _ => project == LOOSE || other <= LIBRARY || self.all[project].sees.contains(&other),
        }
    }

    /// A module that stands for the namespace `qualified`, if `source` can see one.
    pub fn namespace(
        &self,
        program: &Program<'_>,
        source: SourceId,
        qualified: Name,
    ) -> Option<ModuleId> {
        program.depend_on(Read::Name(qualified));
        let (project, mut parts) =
            (self.number_of(source), self.namespaces.get(&qualified)?.iter());
        parts.find(|it| self.can_see(project, *it.0)).map(|it| *it.1)
    }

    pub fn describe(&self, out: &mut Description<'_>) {
        out.add(Read::Project, &self.all);
        for (&name, parts) in &self.namespaces {
            out.add(Read::Name(name), Vec::from_iter(parts.keys()));
        }
    }
}

impl Project {
    fn new(folder: &str, description: msbuild::Description) -> Project {
        let is_test =
            description.libraries.iter().any(|it| CSHARP.has(Place::Import, Role::Test, it));
        let usings = description.usings();
        Project { folder: folder.to_owned(), description, usings, is_test, sees: BTreeSet::new() }
    }
}

/// By folder. Of several in one, as for several platforms, that with the shortest name comes first.
fn project_files<'p>(layout: &Layout<'_, 'p>) -> BTreeMap<&'p str, Vec<&'p Manifest>> {
    let mut by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for manifest in layout.all_manifests().iter().filter(|it| it.path.ends_with(".csproj")) {
        by_folder.entry(folder_of(&manifest.path)).or_default().push(manifest);
    }
    by_folder.values_mut().for_each(|it| it.sort_by_key(|it| it.path.len()));
    by_folder
}

/// The shared properties above `project`, from the outermost, and then the project itself.
fn read<'p>(layout: &mut Layout<'_, 'p>, project: &'p Manifest) -> msbuild::Description {
    let is_above =
        |it: &&Manifest| folders_around(&project.path).any(|folder| folder == folder_of(&it.path));
    let mut files = Vec::from_iter(layout.manifests(SHARED_PROPERTIES).filter(is_above));
    files.sort_by_key(|it| it.path.len());
    let mut description = msbuild::Description::default();
    for manifest in files.into_iter().chain([project]) {
        if let Err(cause) = description.read(manifest) {
            layout.reject(manifest, cause);
        }
    }
    description
}

fn stem(path: &str) -> &str {
    let name = file_name(path).rsplit(')').next().unwrap_or_default();
    name.trim_end_matches(".csproj")
}
