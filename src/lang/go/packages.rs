//! Folders to packages, and import paths to folders.

use rustc_hash::FxHashMap;

use crate::facts::Name;
use crate::semantics::{Layout, ModuleId, folder_of, folders_around};

pub struct Packages {
    /// The folder of each `go.mod` and the prefix of its import paths, the deepest folder first.
    modules: Vec<(String, String)>,
    /// Places among `modules`.
    module_by_folder: FxHashMap<String, usize>,
    modules_by_prefix: FxHashMap<String, Vec<usize>>,
    /// The package that importing a folder gives, with its name.
    by_folder: FxHashMap<String, (ModuleId, Name)>,
    /// The predeclared names.
    pub builtin: ModuleId,
    /// The assembly routines that are in no package.
    pub global: ModuleId,
    root: String,
}

impl Packages {
    pub fn new(layout: &mut Layout<'_, '_>) -> Packages {
        let modules = layout.manifests("go.mod").filter_map(|manifest| {
            let path = manifest.text.lines().find_map(|line| line.trim().strip_prefix("module"))?;
            let path = path.split_whitespace().next()?.trim_matches('"');
            // The standard library's packages go by their folders alone.
            Some((
                folder_of(&manifest.path).to_owned(),
                if path == "std" { "" } else { path }.to_owned(),
            ))
        });
        let mut modules: Vec<(String, String)> = modules.collect();
        modules.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        let mut modules_by_prefix: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (place, (_, prefix)) in modules.iter().enumerate() {
            modules_by_prefix.entry(prefix.clone()).or_default().push(place);
        }
        let mut packages = Packages {
            module_by_folder: modules.iter().map(|(folder, _)| folder.clone()).zip(0..).collect(),
            modules_by_prefix,
            modules,
            by_folder: FxHashMap::default(),
            builtin: layout.modules.add(""),
            global: layout.modules.add(""),
            root: layout.root.to_owned(),
        };

        let mut placed: FxHashMap<(&str, Name), ModuleId> = FxHashMap::default();
        let (assembly, go): (Vec<_>, _) =
            layout.sources().partition(|(_, it)| it.path.ends_with(".s"));
        for (id, source) in go {
            let file = source.outline.file;
            let (folder, name) = (folder_of(source.path), file.name.as_str());
            // Such a file is a program of its own, run by `go generate`.
            let stands_alone = name == "main"
                && file.condition.as_str().split([' ', '(', ')']).any(|tag| tag == "ignore");
            let key = (if stands_alone { source.path } else { folder }, file.name);
            let module = *placed.entry(key).or_insert_with(|| {
                if source.is_library {
                    return packages.builtin;
                }
                let path = match packages.import_path(folder) {
                    path if path.is_empty() => name.to_owned(),
                    path if stands_alone => format!(
                        "{path}/{}",
                        crate::lang::file_name(source.path).trim_end_matches(".go")
                    ),
                    path if name.ends_with("_test") => format!("{path}_test"),
                    path => path,
                };
                layout.modules.add(&path)
            });
            layout.place(id, module);
            if !stands_alone && !name.ends_with("_test") && file.condition.as_str() != "ignore" {
                let package = (module, file.name);
                let imported = packages.by_folder.entry(folder.to_owned()).or_insert(package);
                // Only its own tests import a program, so a library beside one comes first.
                if imported.1 == crate::name!("main") {
                    *imported = package;
                }
            }
        }
        for (id, source) in assembly {
            let folder = folder_of(source.path);
            let package = packages.by_folder.get(folder).map(|(module, _)| *module);
            let module = package.unwrap_or_else(|| {
                let add = || layout.modules.add(&packages.import_path(folder));
                *placed.entry((folder, crate::name!("main"))).or_insert_with(add)
            });
            layout.place(id, module);
        }
        packages
    }

    /// Every package that can be imported, with its name, in a fixed order.
    pub fn all(&self) -> Vec<(ModuleId, Name)> {
        let mut all = Vec::from_iter(self.by_folder.values().copied());
        all.sort_unstable_by_key(|(module, _)| *module);
        all
    }

    /// The package that a file in `folder` gets by importing `path`, with its name.
    pub fn imported(&self, folder: &str, path: &str) -> Option<(ModuleId, Name)> {
        let package_in = |folder: &str| self.by_folder.get(folder).copied();
        let in_module = |(root, prefix): &(String, String)| match path.strip_prefix(prefix)? {
            rest if prefix.is_empty() => package_in(&format!("{root}/{rest}")),
            rest if rest.is_empty() || rest.starts_with('/') => {
                package_in(&format!("{root}{rest}"))
            }
            _ => None,
        };
        if path.starts_with('.') {
            return package_in(&crate::semantics::join_path(folder, path));
        }
        // A workspace's vendor folder lies above its modules.
        let above = [folder].into_iter().chain(folders_around(folder));
        (self.module_of(folder).and_then(in_module))
            .or_else(|| {
                above.clone().find_map(|folder| package_in(&format!("{folder}/vendor/{path}")))
            })
            .or_else(|| {
                let prefixes = [path].into_iter().chain(folders_around(path)).chain([""]);
                let places = prefixes.filter_map(|it| self.modules_by_prefix.get(it)).flatten();
                places
                    .filter_map(|&it| Some((it, in_module(&self.modules[it])?)))
                    .min_by_key(|it| it.0)
                    .map(|it| it.1)
            })
            .or_else(|| {
                // With no `go.mod`, any folder above may be GOPATH's `src`.
                let mut roots = above.filter(|_| self.module_of(folder).is_none());
                roots.find_map(|folder| package_in(&format!("{folder}/{path}")))
            })
    }

    fn module_of(&self, folder: &str) -> Option<&(String, String)> {
        let mut above = [folder].into_iter().chain(folders_around(folder));
        above.find_map(|it| self.module_by_folder.get(it)).map(|&it| &self.modules[it])
    }

    fn import_path(&self, folder: &str) -> String {
        let (root, prefix) =
            self.module_of(folder).map_or((&*self.root, ""), |(root, prefix)| (root, prefix));
        let inside = folder.get(root.len()..).unwrap_or_default();
        match inside.rsplit_once("/vendor/") {
            // The toolchain vendors some packages twice, and keeps the folder in their paths.
            Some((_, vendored)) if !matches!(prefix, "" | "cmd") => vendored.to_owned(),
            _ => format!("{prefix}{inside}").trim_start_matches('/').to_owned(),
        }
    }
}

/// The name that the package at `path` has by custom: `yaml` for `gopkg.in/yaml.v3`.
pub fn usual_name(path: &str) -> &str {
    let is_version = |part: &&str| {
        part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok_and(|n| n > 1))
    };
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}
