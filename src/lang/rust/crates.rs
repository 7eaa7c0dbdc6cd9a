//! Packages to crates, and `mod` declarations to files.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::facts::{DeclId, Flags, Name};
use crate::semantics::{
    Dependency, Description, Layout, ModuleId, Modules, SourceId, folder_of, folders_around,
    join_path,
};

pub struct Crates {
    /// The deepest folder first.
    packages: Vec<Package>,
    by_folder: FxHashMap<String, usize>,
    /// Each library by the name that others import it under, with its package's folder.
    libraries: FxHashMap<Name, Vec<(String, ModuleId)>>,
    /// The roots of crates that nothing can import: programs, tests and examples.
    pub programs: FxHashSet<ModuleId>,
    pub standard_library: ModuleId,
}

struct Package {
    folder: String,
    manifest: CargoToml,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct CargoToml {
    package: Target,
    lib: Target,
    bin: Vec<Target>,
    test: Vec<Target>,
    bench: Vec<Target>,
    example: Vec<Target>,
    dependencies: BTreeMap<String, toml::Value>,
    dev_dependencies: BTreeMap<String, toml::Value>,
}

#[derive(Default, Deserialize)]
struct Target {
    name: Option<String>,
    path: Option<String>,
}

impl Crates {
    pub fn new(layout: &mut Layout<'_, '_>) -> Crates {
        let mut packages = Vec::new();
        for manifest in layout.manifests("Cargo.toml") {
            let folder = folder_of(&manifest.path).to_owned();
            match toml::from_str::<CargoToml>(&manifest.text) {
                Ok(manifest) if manifest.package.name.is_none() => {}
                Ok(manifest) => packages.push(Package { folder, manifest }),
                Err(error) => {
                    layout.reject(manifest, error.message());
                    packages.push(Package { folder, manifest: CargoToml::default() });
                }
            }
        }
        packages.sort_by_key(|package| std::cmp::Reverse(package.folder.len()));
        let mut crates = Crates {
            by_folder: packages.iter().map(|it| it.folder.clone()).zip(0..).collect(),
            packages,
            libraries: FxHashMap::default(),
            programs: FxHashSet::default(),
            standard_library: layout.modules.add("std"),
        };
        crates.place_sources(layout);
        crates
    }

    fn place_sources(&mut self, layout: &mut Layout<'_, '_>) {
        let by_path = layout.sources().map(|(id, source)| (source.path, id)).collect();
        let mut placer = Placer { layout, by_path };
        let mut library_roots = FxHashMap::default();
        for package in &self.packages {
            let root = placer.layout.modules.add(&package.library_name());
            library_roots.insert(package.folder.as_str(), root);
            let libraries = self.libraries.entry(Name::new(&package.library_name())).or_default();
            libraries.push((package.folder.clone(), root));
            if let Some(&source) = placer.by_path.get(&*package.library_path()) {
                placer.place(source, root, true);
            }
        }

        // Roots first, then whatever no `mod` leads to, from the top down.
        let mut sources: Vec<_> = placer.layout.sources().collect();
        let is_root = |path: &str| {
            self.package_of(path).map_or(is_usual_root(path), |it| it.is_program(path))
        };
        sources.sort_by_cached_key(|(_, it)| {
            (!is_root(it.path), module_path(it.path).matches('/').count())
        });
        let mut programs = FxHashSet::default();
        for (id, source) in sources {
            if placer.module_of(id).is_some() {
                continue;
            }
            let package = self.package_of(source.path);
            let library_folder = package.map(|it| format!("{}/", folder_of(&it.library_path())));
            let in_library =
                library_folder.and_then(|it| module_path(source.path).strip_prefix(&it));
            let (module, is_crate_root) = match package
                .zip(in_library.filter(|_| !is_root(source.path)))
            {
                _ if source.is_library => (self.standard_library, true),
                Some((package, path)) => {
                    let child =
                        |outer, name| placer.layout.modules.add_child(outer, Name::new(name), "::");
                    (path.split('/').fold(library_roots[&*package.folder], child), false)
                }
                None => {
                    let root = placer.layout.modules.add(&program_name(source.path, package));
                    programs.extend((!source.path.ends_with("/lib.rs")).then_some(root));
                    (root, true)
                }
            };
            placer.place(id, module, is_crate_root);
        }
        self.programs = programs;
    }

    pub fn describe(&self, modules: &Modules, out: &mut Description<'_>) {
        for Package { folder, manifest } in &self.packages {
            let dependencies = manifest.dependencies.iter().chain(&manifest.dev_dependencies);
            let renames =
                dependencies.filter_map(|(key, it)| Some((key, it.get("package")?.as_str()?)));
            out.add(Dependency::Project, (folder, Vec::from_iter(renames)));
        }
        let mut libraries = Vec::from_iter(self.libraries.values().flatten());
        libraries.sort_unstable();
        for (folder, root) in libraries {
            out.add(Dependency::Project, (folder, modules.identity(*root)));
        }
        self.programs.iter().for_each(|&root| out.add(Dependency::Module(root), "a program"));
    }

    fn package_of(&self, path: &str) -> Option<&Package> {
        folders_around(path)
            .find_map(|folder| self.by_folder.get(folder))
            .map(|&it| &self.packages[it])
    }

    /// The library that the file at `path` knows as `name`, if it is in the tree.
    pub fn library(&self, path: &str, name: Name) -> Option<ModuleId> {
        let renamed =
            self.package_of(path).and_then(|package| package.renamed_dependency(name.as_str()));
        let namesakes = self.libraries.get(&renamed.unwrap_or(name))?;
        let shared =
            |folder: &str| folder.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count();
        namesakes.iter().max_by_key(|(folder, _)| shared(folder)).map(|(_, root)| *root)
    }
}

impl Package {
    fn library_name(&self) -> String {
        let name = self.manifest.lib.name.as_ref().or(self.manifest.package.name.as_ref());
        name.map_or(crate::lang::file_name(&self.folder), String::as_str).replace('-', "_")
    }

    fn library_path(&self) -> String {
        join_path(&self.folder, self.manifest.lib.path.as_deref().unwrap_or("src/lib.rs"))
    }

    /// Whether the file at `path` is the root of a program, test, benchmark or example.
    fn is_program(&self, path: &str) -> bool {
        let inside = path[self.folder.len() + 1..].trim_end_matches(".rs");
        let CargoToml { bin, test, bench, example, .. } = &self.manifest;
        let mut stated =
            [bin, test, bench, example].into_iter().flatten().filter_map(|it| it.path.as_ref());
        matches!(inside, "src/main" | "build")
            || matches!(
                folder_of(inside.trim_end_matches("/main")),
                "src/bin" | "tests" | "benches" | "examples"
            )
            || stated.any(|stated| join_path(&self.folder, stated) == path)
    }

    fn renamed_dependency(&self, name: &str) -> Option<Name> {
        let mut dependencies =
            self.manifest.dependencies.iter().chain(&self.manifest.dev_dependencies);
        let (_, dependency) = dependencies.find(|(key, _)| key.replace('-', "_") == name)?;
        Some(Name::new(&dependency.get("package")?.as_str()?.replace('-', "_")))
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
        Some(package) => package.library_name(),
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
    }
}
