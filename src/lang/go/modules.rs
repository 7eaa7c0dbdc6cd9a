//! Modules and workspaces: which folder an import path leads to, as the `go` command finds it.

use rustc_hash::FxHashMap;

use super::modfile::ModFile;
use crate::lang::paths::{at_and_around, is_fixture};
use crate::semantics::Layout;
use crate::text::path::{folder_of, join_path};

pub struct Modules {
    root: String,
    by_folder: FxHashMap<String, Module>,
    builds: Vec<Build>,
    /// For an import that no manifest explains: the likeliest folder of each module path.
    by_path: FxHashMap<String, String>,
}

struct Module {
    /// What its import paths start with. Those of the standard library start with nothing.
    path: String,
    /// Its own or its workspace's, as a place among [`Modules::builds`].
    build: usize,
}

/// Where the modules are when `go` runs in one module or workspace. Both go by module path.
#[derive(Default)]
struct Build {
    main: FxHashMap<String, String>,
    /// With no folder, another module from outside the tree replaces it.
    replaced: FxHashMap<String, Option<String>>,
}

impl Modules {
    pub fn new(layout: &mut Layout<'_, '_>) -> Modules {
        let (by_folder, builds, by_path) = Default::default();
        let mut modules = Modules { root: layout.root.to_owned(), by_folder, builds, by_path };
        let mut files = read(layout, "go.mod");
        files.retain(|(_, file)| file.module.is_some());
        files.sort_by_key(|(folder, _)| folder.matches('/').count());
        for (folder, file) in &files {
            modules.add_module(folder, file);
        }
        let files = FxHashMap::from_iter(files);
        // In order of path, which need not put an outer workspace before one inside it.
        let mut workspaces = read(layout, "go.work");
        workspaces.sort_by_key(|(folder, _)| folder.len());
        for (folder, workspace) in &workspaces {
            modules.add_workspace(folder, workspace, &files);
        }
        modules
    }

    fn add_module(&mut self, folder: &str, file: &ModFile<'_>) {
        let path = file.module.filter(|&it| it != "std").unwrap_or_default();
        let mut build = Build::default();
        build.main.insert(path.to_owned(), folder.to_owned());
        build.replace(folder, file, &file.versions);
        let module = Module { path: path.to_owned(), build: self.builds.len() };
        self.builds.push(build);
        self.by_folder.insert(folder.to_owned(), module);
        if !self.is_left_out(folder) {
            self.by_path.entry(path.to_owned()).or_insert_with(|| folder.to_owned());
        }
    }

    fn add_workspace(
        &mut self,
        folder: &str,
        workspace: &ModFile<'_>,
        files: &FxHashMap<&str, ModFile<'_>>,
    ) {
        let (mut build, mut versions) = (Build::default(), FxHashMap::default());
        for used in workspace.uses.iter().map(|it| join_path(folder, it)) {
            let (Some(module), Some(file)) = (self.by_folder.get_mut(&used), files.get(&*used))
            else {
                continue;
            };
            // `go` looks for a workspace only above the folder that it runs in.
            if at_and_around(&used).any(|it| it == folder) {
                module.build = self.builds.len();
            }
            versions.extend(&file.versions);
            build.replace(&used, file, &file.versions);
            build.main.insert(module.path.clone(), used);
        }
        build.replace(folder, workspace, &versions);
        self.builds.push(build);
    }

    /// Whether `folder` is test data, or is otherwise left out of `./...`.
    fn is_left_out(&self, folder: &str) -> bool {
        let inside = folder.strip_prefix(&self.root).unwrap_or_default();
        inside.contains("/_") || is_fixture(&self.root, folder)
    }

    /// What `package_in` gives for the folder that a file in `folder` means by importing `path`.
    pub fn find<T>(
        &self,
        folder: &str,
        path: &str,
        package_in: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        if path.starts_with('.') {
            return package_in(&join_path(folder, path));
        }
        // The module with the longest path comes first.
        let prefixes = || at_and_around(path).chain([""]);
        let inside = |root: &str, prefix: &str| {
            package_in(&join_path(root, path[prefix.len()..].trim_start_matches('/')))
        };
        let among = |roots: &FxHashMap<String, String>| {
            prefixes().find_map(|prefix| inside(roots.get(prefix)?, prefix))
        };
        let below_any = |between: &str| {
            at_and_around(folder).find_map(|it| package_in(&format!("{it}{between}/{path}")))
        };
        let Some((_, module)) = self.around(folder) else {
            // With no `go.mod`, any folder above may be GOPATH's `src`.
            return below_any("/vendor").or_else(|| among(&self.by_path)).or_else(|| below_any(""));
        };
        let build = &self.builds[module.build];
        among(&build.main).or_else(|| below_any("/vendor")).or_else(|| {
            let replaced = prefixes().find_map(|it| Some((it, build.replaced.get(it)?)));
            match replaced {
                Some((prefix, root)) => {
                    inside(root.as_ref()?, prefix).or_else(|| among(&self.by_path))
                }
                None => among(&self.by_path),
            }
        })
    }

    /// The path by which the package in `folder` is imported.
    pub fn import_path(&self, folder: &str) -> String {
        let (root, prefix) =
            self.around(folder).map_or((&*self.root, ""), |(root, it)| (root, &it.path));
        let inside = folder.get(root.len()..).unwrap_or_default();
        match inside.rsplit_once("/vendor/") {
            // The toolchain vendors some packages twice, and keeps the folder in their paths.
            Some((_, vendored)) if !matches!(prefix, "" | "cmd") => vendored.to_owned(),
            _ => format!("{prefix}{inside}").trim_start_matches('/').to_owned(),
        }
    }

    /// The module that `folder` belongs to, with its own folder.
    fn around<'f>(&self, folder: &'f str) -> Option<(&'f str, &Module)> {
        at_and_around(folder).find_map(|it| Some((it, self.by_folder.get(it)?)))
    }
}

impl Build {
    /// Applies the `replace` directives of the file in `folder`, over any earlier ones.
    fn replace(&mut self, folder: &str, file: &ModFile<'_>, versions: &FxHashMap<&str, &str>) {
        for &(old, _) in file.replacements.keys() {
            if let Some((new, _)) = file.replacement(old, versions.get(old).unwrap_or(&"")) {
                let root = new.starts_with(['.', '/']).then(|| join_path(folder, new));
                self.replaced.insert(old.to_owned(), root);
            }
        }
    }
}

/// The manifests called `name`, each with its folder.
fn read<'p>(layout: &mut Layout<'_, 'p>, name: &'p str) -> Vec<(&'p str, ModFile<'p>)> {
    let files = layout.manifests(name).map(|manifest| {
        let (file, fault) = ModFile::parse(&manifest.text);
        let mut lines = manifest.text.lines().map(str::trim);
        let has_directives = lines.any(|line| !line.is_empty() && !line.starts_with("//"));
        // An empty `go.mod` is the usual way to leave a folder out of a module.
        if let Some(cause) = fault {
            layout.reject(manifest, cause);
        } else if name == "go.mod" && file.module.is_none() && has_directives {
            layout.reject(manifest, "no `module` directive");
        }
        (folder_of(&manifest.path), file)
    });
    files.collect()
}
