//! Targets to crates, and `mod` declarations to files.

use rustc_hash::FxHashMap;

use super::cargo::{self, Package, TargetKind};
use super::vocabulary::Note;
use crate::facts::{DeclId, Flags, Name};
use crate::name;
use crate::semantics::{Description, Layout, ModuleId, Program, Read, SourceId, Unit};
use crate::text::path::{file_name, folder_of, folders_around, join_path};

pub struct Crates {
    packages: Vec<Package>,
    /// By package, the root of its library.
    libraries: Vec<ModuleId>,
    /// The packages that are no fixtures, by the names of their libraries.
    by_name: FxHashMap<Name, Vec<usize>>,
    /// By their roots.
    crates: FxHashMap<ModuleId, Crate>,
    /// The built-in description of it.
    pub standard_library: ModuleId,
}

#[derive(Clone, Copy, Hash)]
struct Crate {
    package: Option<usize>,
    kind: TargetKind,
}

pub const STANDARD_CRATES: [&str; 3] = ["std", "core", "alloc"];

impl Crates {
    pub fn new(layout: &mut Layout<'_, '_>) -> Crates {
        let mut crates = Crates {
            packages: cargo::packages(layout),
            libraries: Vec::new(),
            by_name: FxHashMap::default(),
            crates: FxHashMap::default(),
            standard_library: layout.modules.add("std"),
        };
        let by_path = layout.sources().map(|(id, source)| (source.path, id)).collect();
        let mut placer = Placer { layout, by_path };
        crates.place_libraries(&mut placer);
        crates.place_the_rest(&mut placer);
        crates
    }

    fn place_libraries(&mut self, placer: &mut Placer<'_, '_, '_>) {
        for (place, package) in self.packages.iter().enumerate() {
            let root = placer.layout.modules.add(package.library_name.as_str());
            self.libraries.push(root);
            self.crates.insert(root, Crate { package: Some(place), kind: TargetKind::Library });
            let source = package.library_path.as_deref().and_then(|it| placer.by_path.get(it));
            let Some(&source) = source else { continue };
            if !package.is_fixture {
                self.by_name.entry(package.library_name).or_default().push(place);
            }
            if placer.module_of(source).is_none() {
                placer.place(source, root, true);
            }
        }
    }

    /// The roots of the other targets first, then whatever no `mod` leads to, from the top down.
    fn place_the_rest(&mut self, placer: &mut Placer<'_, '_, '_>) {
        let by_folder: FxHashMap<&str, usize> =
            self.packages.iter().map(|it| it.folder.as_str()).zip(0..).collect();
        let mut sources = Vec::from_iter(placer.layout.sources().map(|(id, source)| {
            let mut around =
                folders_around(source.path).filter_map(|it| by_folder.get(it).copied());
            let nearest = around.clone().next();
            // A package may list a target that lies in the folder of another.
            let target =
                around.find_map(|it| Some((it, self.packages[it].target_at(source.path)?)));
            let is_root = nearest.map_or(is_usual_root(source.path), |_| target.is_some());
            (id, source, target.map(|it| it.0).or(nearest), target.map(|it| it.1), is_root)
        }));
        sources.sort_by_cached_key(|&(_, source, .., is_root)| {
            (!is_root, module_path(source.path).matches('/').count())
        });
        for (id, source, place, kind, is_root) in sources {
            if placer.module_of(id).is_some() {
                continue;
            }
            let package = place.map(|it| &self.packages[it]);
            let in_library = package.filter(|_| !is_root).and_then(|package| {
                let folder = folder_of(package.library_path.as_deref()?);
                module_path(source.path).strip_prefix(folder)?.strip_prefix('/')
            });
            let modules = &mut *placer.layout.modules;
            let (module, is_crate_root) = match place.zip(in_library) {
                _ if source.is_library => (self.standard_library, true),
                Some((place, path)) => {
                    let child = |outer, name| modules.add_child(outer, Name::new(name), "::");
                    (path.split('/').fold(self.libraries[place], child), false)
                }
                None => {
                    let root = modules.add(&program_name(source.path, package));
                    let is_library = source.path.ends_with("/lib.rs");
                    let usual = if is_library { TargetKind::Library } else { TargetKind::Program };
                    self.crates.insert(root, Crate { package: place, kind: kind.unwrap_or(usual) });
                    (root, true)
                }
            };
            placer.place(id, module, is_crate_root);
        }
    }

    pub fn describe(&self, program: &Program<'_>, out: &mut Description<'_>) {
        for (package, &root) in self.packages.iter().zip(&self.libraries) {
            let has_source = !program.scopes(root).is_empty();
            out.add(Read::Project, (package, program.modules.identity(root), has_source));
        }
        self.crates.iter().for_each(|(&root, it)| out.add(Read::Module(root), it));
    }

    fn crate_at(&self, program: &Program<'_>, root: ModuleId) -> Option<Crate> {
        program.depend_on(Read::Module(root));
        self.crates.get(&root).copied()
    }

    /// Whether no other crate can import the one at `root`.
    pub fn is_program(&self, program: &Program<'_>, root: ModuleId) -> bool {
        self.crate_at(program, root).is_some_and(|it| it.kind != TargetKind::Library)
    }

    pub fn is_edition_2015(&self, program: &Program<'_>, root: ModuleId) -> bool {
        let package = self.crate_at(program, root).and_then(|it| it.package);
        package.is_some_and(|it| self.packages[it].is_edition_2015)
    }

    /// The library that the crate at `root` knows as `name`, if it is in the tree or built in.
    pub fn library(&self, program: &Program<'_>, root: ModuleId, name: Name) -> Option<ModuleId> {
        let own = self.crate_at(program, root);
        let package = own.and_then(|it| it.package).map(|it| &self.packages[it]);
        let listed = package.and_then(|package| match own?.kind {
            TargetKind::BuildScript => package.build_dependencies.get(name.as_str()).copied(),
            TargetKind::Program if package.library_name == name => Some(own?.package),
            _ => package.dependencies.get(name.as_str()).copied(),
        });
        let is_standard = STANDARD_CRATES.contains(&name.as_str());
        // A manifest may be broken or missing, or another build system may supply the crate.
        let unlisted = || match self.by_name.get(&name)?[..] {
            [only] if !is_standard || self.own_standard_library().is_some() => Some(only),
            _ => None,
        };
        let found = listed.unwrap_or_else(unlisted).map(|it| self.libraries[it]);
        found.or(is_standard.then_some(self.standard_library))
    }

    /// The root of `std`, if the tree is the standard library.
    pub fn own_standard_library(&self) -> Option<ModuleId> {
        let std = self.by_name.get(&name!("std"))?;
        self.by_name.contains_key(&name!("core")).then(|| self.libraries[std[0]])
    }
}

/// Lays out an installed crate, whose first file is its root. Those of the standard library are all
/// called `std`, as their users know them, and are children of the first.
pub fn place_unit(layout: &mut Layout<'_, '_>, unit: &Unit, module: ModuleId) {
    let by_path = layout.sources().map(|(id, source)| (source.path, id)).collect();
    let (mut placer, mut root) = (Placer { layout, by_path }, (module, ""));
    for (id, source) in placer.layout.sources() {
        if unit.files.first().is_some_and(|it| it == source.path)
            || unit.is_standard && is_usual_root(source.path)
        {
            if !root.1.is_empty() {
                root.0 = placer.layout.modules.add(&unit.module);
            }
            root.1 = folder_of(source.path);
            if unit.is_standard {
                placer.layout.modules.link(module, Name::new(file_name(folder_of(root.1))), root.0);
            }
            placer.place(id, root.0, true);
        } else if let Some(path) =
            module_path(source.path).strip_prefix(root.1).filter(|_| placer.module_of(id).is_none())
        {
            // A macro may hold its `mod` declaration.
            let child = |outer, name| placer.layout.modules.add_child(outer, Name::new(name), "::");
            let module = path.split('/').skip(1).fold(root.0, child);
            placer.place(id, module, false);
        }
    }
}

fn is_usual_root(path: &str) -> bool {
    path.ends_with("/lib.rs") || path.ends_with("/main.rs")
}

/// `path` without `.rs` or `/mod.rs`, which is also the folder of its child modules.
fn module_path(path: &str) -> &str {
    path.trim_end_matches(".rs").trim_end_matches("/mod")
}

fn program_name(path: &str, package: Option<&Package>) -> String {
    let mut parts =
        module_path(path).rsplit('/').filter(|it| !matches!(*it, "main" | "lib" | "src"));
    match package.filter(|package| path == format!("{}/src/main.rs", package.folder)) {
        Some(package) => package.library_name.to_string(),
        None => parts.next().unwrap_or("main").replace('-', "_"),
    }
}

struct Placer<'a, 'l, 'p> {
    layout: &'a mut Layout<'l, 'p>,
    by_path: FxHashMap<&'p str, SourceId>,
}

impl Placer<'_, '_, '_> {
    fn module_of(&self, source: SourceId) -> Option<ModuleId> {
        self.layout.modules.opened_by(source.symbol(DeclId::FILE))
    }

    /// Places `source` in `module`, and the files that its `mod` declarations lead to below it.
    fn place(&mut self, source: SourceId, module: ModuleId, owns_its_folder: bool) {
        self.layout.place(source, module);
        let (path, outline) = (self.layout.source(source).path, self.layout.source(source).outline);
        let folder = if owns_its_folder { folder_of(path) } else { module_path(path) };
        let mut scopes = FxHashMap::from_iter([(DeclId::FILE, (module, folder.to_owned()))]);
        for &(id, ref decl) in &outline.modules {
            let Some((outer, folder)) = scopes.get(&decl.parent).cloned() else { continue };
            let base = if decl.parent == DeclId::FILE { folder_of(path) } else { &folder };
            let stated = (!decl.label.is_empty()).then(|| join_path(base, decl.label.as_str()));
            let usual = format!("{folder}/{}", decl.name);
            let paths =
                stated.clone().map_or([format!("{usual}.rs"), format!("{usual}/mod.rs")], |it| {
                    [it, String::new()]
                });
            let file = paths
                .iter()
                .find_map(|it| self.by_path.get(&**it).copied())
                .filter(|_| decl.is(Flags::FORWARD));
            // Several test programs may share one helper module.
            if let Some(shared) = file.and_then(|file| self.module_of(file)) {
                self.layout.modules.link(outer, decl.name, shared);
            }
            let child = self.layout.modules.add_child(outer, decl.name, "::");
            self.layout.modules.open(source.symbol(id), child);
            if let Some(file) = file.filter(|&file| self.module_of(file).is_none()) {
                self.layout
                    .require(file, self.layout.condition(source).and(decl.condition.as_str()));
                self.place(file, child, stated.is_some());
            }
            scopes.insert(id, (child, stated.unwrap_or(usual)));
        }
        for included in outline.noted(Note::Include) {
            let file = self.by_path.get(&*join_path(folder_of(path), included.as_str())).copied();
            if let Some(file) = file.filter(|&file| self.module_of(file).is_none()) {
                self.layout.require(file, self.layout.condition(source));
                self.place(file, module, true);
            }
        }
    }
}
