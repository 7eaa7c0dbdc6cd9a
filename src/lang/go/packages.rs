//! Files to packages, and the package that an import gives.

use rustc_hash::FxHashMap;

use super::modules::Modules;
use crate::facts::Name;
use crate::name;
use crate::semantics::{Layout, ModuleId, SourceOutline};
use crate::text::path::{file_name, folder_of};

pub struct Packages {
    modules: Modules,
    /// The package that importing a folder gives, with its name.
    by_folder: FxHashMap<String, (ModuleId, Name)>,
    /// The standard packages that the library describes, by import path.
    described: FxHashMap<String, (ModuleId, Name)>,
    /// The predeclared names.
    pub builtin: ModuleId,
    /// The assembly routines that are in no package.
    pub global: ModuleId,
}

impl Packages {
    pub fn new(layout: &mut Layout<'_, '_>) -> Packages {
        let mut packages = Packages {
            modules: Modules::new(layout),
            by_folder: FxHashMap::default(),
            described: FxHashMap::default(),
            builtin: layout.modules.add(""),
            global: layout.modules.add(""),
        };
        let mut placed: FxHashMap<(&str, Name), ModuleId> = FxHashMap::default();
        let (assembly, go): (Vec<_>, _) =
            layout.sources().partition(|(_, it)| it.path.ends_with(".s"));
        for (id, source) in go {
            let place = if stands_alone(source) { source.path } else { folder_of(source.path) };
            let module = match source.is_library {
                true => packages.add_described(layout, source),
                false => *placed
                    .entry((place, source.outline.file.name))
                    .or_insert_with(|| layout.modules.add(&packages.path_of(source))),
            };
            layout.place(id, module);
            packages.offer(source, module);
        }
        for (id, source) in assembly {
            let place = if stands_alone(source) { source.path } else { folder_of(source.path) };
            let package = packages.by_folder.get(place).map(|(module, _)| *module);
            let module = package.unwrap_or_else(|| {
                let add = || layout.modules.add(&packages.modules.import_path(place));
                *placed.entry((place, name!("main"))).or_insert_with(add)
            });
            layout.place(id, module);
        }
        packages
    }

    /// A library file is named for the import path of its package.
    fn add_described(
        &mut self,
        layout: &mut Layout<'_, '_>,
        source: SourceOutline<'_>,
    ) -> ModuleId {
        let path = source.path.trim_end_matches(".go");
        if path == "builtin" {
            return self.builtin;
        }
        let module = layout.modules.add(path);
        self.described.insert(path.to_owned(), (module, source.outline.file.name));
        module
    }

    /// The qualified name of the package of `source`.
    fn path_of(&self, source: SourceOutline<'_>) -> String {
        let name = source.outline.file.name.as_str();
        match self.modules.import_path(folder_of(source.path)) {
            path if path.is_empty() => name.to_owned(),
            path if stands_alone(source) => {
                format!("{path}/{}", file_name(source.path).trim_end_matches(".go"))
            }
            path if name.ends_with("_test") => format!("{path}_test"),
            path => path,
        }
    }

    /// Makes `module` what importing the folder of `source` gives, if it can be imported.
    fn offer(&mut self, source: SourceOutline<'_>, module: ModuleId) {
        let file = source.outline.file;
        let is_apart = source.is_library || stands_alone(source);
        if is_apart || file.name.as_str().ends_with("_test") || file.condition == name!("ignore") {
            return;
        }
        let package = (module, file.name);
        let imported = self.by_folder.entry(folder_of(source.path).to_owned()).or_insert(package);
        // Only its own tests import a program, so a library beside one comes first.
        if imported.1 == name!("main") {
            *imported = package;
        }
    }

    /// Every package that can be imported, with its name, in a fixed order.
    pub fn all(&self) -> Vec<(ModuleId, Name)> {
        let mut all = Vec::from_iter(self.by_folder.values().copied());
        all.sort_unstable_by_key(|(module, _)| *module);
        all
    }

    /// The package of the tree that a file in `folder` gets by importing `path`, with its name.
    pub fn imported(&self, folder: &str, path: &str) -> Option<(ModuleId, Name)> {
        self.modules.find(folder, path, |it| self.by_folder.get(it)).copied()
    }

    /// What stands in for a standard package whose source is not installed.
    pub fn described(&self, path: &str) -> Option<(ModuleId, Name)> {
        self.described.get(path).copied()
    }
}

/// Whether a file is no part of its folder's package: `go` ignores it for its name, or it is a
/// program of its own that `go generate` runs.
fn stands_alone(source: SourceOutline<'_>) -> bool {
    let file = source.outline.file;
    let mut tags = file.condition.as_str().split([' ', '(', ')']);
    file_name(source.path).starts_with(['_', '.'])
        || file.name == name!("main") && tags.any(|tag| tag == "ignore")
}

/// The name that the package at `path` has by custom: `yaml` for `gopkg.in/yaml.v3`.
pub fn usual_name(path: &str) -> &str {
    let is_version = |part: &&str| {
        part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok_and(|n| n > 1))
    };
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}
