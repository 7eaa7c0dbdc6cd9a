//! Which module each Python file is, and which one an import means.
//!
//! Nothing says what is on `sys.path`. So an import is tried from each folder above the file that is
//! no package, with the source roots there, and then among all that the tree could install.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::projects::Projects;
use super::stubs::is_stub_file;
use crate::facts::Name;
use crate::lang::paths::{at_and_around, is_fixture};
use crate::semantics::{Layout, ModuleId, Modules, SourceId};
use crate::text::path::{file_name, folder_of, folders_around};

pub struct Packages {
    /// The built-in names, with the modules that the library describes as its children.
    pub builtins: ModuleId,
    pub projects: Projects,
    /// A module's stub, and a stub's module.
    pub twins: FxHashMap<ModuleId, ModuleId>,
    root: String,
    /// The folders that hold an `__init__.py`.
    marked: FxHashSet<String>,
    /// The folders below a project's own at which its modules' names start.
    source_roots: FxHashSet<String>,
    /// Folders, and files without their extension, by absolute path.
    by_path: FxHashMap<String, ModuleId>,
    /// The modules that have code, unlike a folder with no `__init__.py`.
    files: FxHashSet<ModuleId>,
    /// What an import gives from anywhere in the tree, by its dotted name, and whether that is
    /// a test's fixture, which only tests see.
    installed: FxHashMap<String, (ModuleId, bool)>,
    /// The dotted name of each folder that may be a portion of a namespace package.
    portions: FxHashMap<ModuleId, String>,
}

impl Packages {
    pub fn new(layout: &mut Layout<'_, '_>) -> Packages {
        let is_used = layout.sources().any(|(_, source)| !source.is_library);
        let projects = if is_used { Projects::read(layout) } else { Projects::default() };
        let source_roots = projects.roots.iter().flat_map(|(folder, declared)| {
            let inner = declared.iter().filter(move |it| !folder.starts_with(*it));
            inner.cloned().chain([format!("{folder}/src")])
        });
        let marked = layout.manifests("__init__.py").map(|it| folder_of(&it.path).to_owned());
        let marked: FxHashSet<String> = marked.collect();
        let (twins, by_path, files, installed, portions) = Default::default();
        let mut packages = Packages {
            builtins: layout.modules.add(""),
            root: layout.root.to_owned(),
            source_roots: source_roots.filter(|it| !marked.contains(it)).collect(),
            marked,
            projects,
            twins,
            by_path,
            files,
            installed,
            portions,
        };
        // Of the files that could be one module, the first is: a package's, and then any but a stub.
        let mut sources = Vec::from_iter(layout.sources());
        sources.sort_by_key(|(_, it)| (is_stub_file(it.path), !it.path.contains("/__init__.")));
        for (id, source) in sources {
            match source.is_library {
                true => layout.place(id, packages.builtins),
                false => packages.place(layout, id, source.path),
            }
        }
        packages.install();
        packages
    }

    fn place(&mut self, layout: &mut Layout<'_, '_>, source: SourceId, file: &str) {
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let mut module = self.add(layout.modules, stem.strip_suffix("/__init__").unwrap_or(stem));
        if !self.files.insert(module) {
            let hidden = layout.modules.add(layout.modules.qualified(module).as_str());
            if is_stub_file(file) {
                self.twins.extend([(module, hidden), (hidden, module)]);
            }
            module = hidden;
        }
        layout.place(source, module);
    }

    fn add(&mut self, modules: &mut Modules, path: &str) -> ModuleId {
        if let Some(&module) = self.by_path.get(path) {
            return module;
        }
        let module = modules.add(&self.qualified(path));
        self.by_path.insert(path.to_owned(), module);
        if let Some((folder, name)) = path.rsplit_once('/') {
            let parent = self.add(modules, folder);
            modules.link(parent, Name::new(name), module);
        }
        module
    }

    fn qualified(&self, path: &str) -> String {
        self.declared_name(path).unwrap_or_else(|| {
            let is_start = |it: &&str| it.ends_with("/src") || it.len() <= self.root.len();
            let loose = || folders_around(path).find(is_start).unwrap_or_default();
            dotted(path, self.top_package(path).map_or_else(loose, folder_of))
        })
    }

    /// The name that a project's configuration gives the module at `path`.
    fn declared_name(&self, path: &str) -> Option<String> {
        at_and_around(path).find_map(|folder| match self.projects.renamed.get(folder) {
            Some(package) => Some(format!("{package}{}", path[folder.len()..].replace('/', "."))),
            None if folder != path && self.source_roots.contains(folder) => {
                Some(dotted(path, folder))
            }
            None => None,
        })
    }

    /// The outermost package that `path` is or lies in. A source root starts afresh.
    fn top_package<'a>(&self, path: &'a str) -> Option<&'a str> {
        let is_marked = |folder: &&str| self.marked.contains(*folder);
        let is_root = |folder: &str| folder.ends_with("/src") || self.source_roots.contains(folder);
        at_and_around(path).take_while(|it| is_marked(it) || !is_root(it)).filter(is_marked).last()
    }

    /// Files each module under the names that it would have once installed.
    fn install(&mut self) {
        let mut offers = Vec::new();
        for (path, &module) in &self.by_path {
            let is_file = self.files.contains(&module);
            let project = folders_around(path).find(|it| self.projects.roots.contains_key(*it));
            // The scripts beside a project's manifest are not installed.
            let in_project = project
                .filter(|&it| it != folder_of(path) || !is_file || self.marked.contains(path))
                .map(|it| dotted(path, it));
            let declared = self.declared_name(path).or(in_project);
            if let Some(name) = declared.clone().filter(|_| !is_file) {
                self.portions.insert(module, name);
            }
            let by_project = declared.map(|name| (false, name, project.unwrap_or_default()));
            let beside_top = self.top_package(path).map(folder_of);
            let by_package = beside_top.map(|home| (true, dotted(path, home), home));
            for (is_guess, name, home) in by_project.into_iter().chain(by_package) {
                let rank =
                    (!is_file, is_fixture(&self.root, home), is_guess, home.matches('/').count());
                offers.push((rank, path, name, module));
            }
        }
        offers.sort_unstable();
        for ((_, is_for_tests, ..), _, name, module) in offers {
            self.installed.entry(name).or_insert((module, is_for_tests));
        }
    }

    /// The module `name` of the namespace package that the folder `module` is one portion of.
    pub fn in_other_portion(&self, module: ModuleId, name: Name) -> Option<ModuleId> {
        Some(self.installed.get(&format!("{}.{name}", self.portions.get(&module)?))?.0)
    }

    /// The paths of all the modules called `name`, in order.
    pub fn all_named(&self, name: &str) -> BTreeSet<&str> {
        self.by_path.keys().map(String::as_str).filter(|it| file_name(it) == name).collect()
    }

    /// The modules called `name` in the folders around the file at `path`, nearest first.
    pub fn named_above(&self, path: &str, name: &str) -> impl Iterator<Item = ModuleId> {
        let inside = move |folder| self.by_path.get(&format!("{folder}/{name}")).copied();
        folders_around(path).filter_map(inside)
    }

    /// The module of the tree that the file at `importer` imports as `dotted`.
    pub fn imported(&self, importer: &str, dotted: &str) -> Option<ModuleId> {
        let name = dotted.trim_start_matches('.');
        let relative = name.replace('.', "/");
        if name.len() < dotted.len() {
            let folder = at_and_around(importer).nth(dotted.len() - name.len())?;
            let package = self.by_path.get(folder).copied();
            let inner = self.by_path.get(&format!("{folder}/{relative}")).copied();
            return match name {
                "" => package,
                _ => inner.or_else(|| self.in_other_portion(package?, Name::new(name))),
            };
        }
        let inside = |root: &str| {
            let path = format!("{root}/{relative}");
            // The folders above the root are here only to hold it.
            let is_holder = self.root.starts_with(&path) && !self.marked.contains(&path);
            self.by_path.get(&path).copied().filter(|_| !is_holder)
        };
        let outermost = self.top_package(folder_of(importer)).unwrap_or(importer);
        let nearby = folders_around(outermost).flat_map(|folder| {
            let declared = self.projects.roots.get(folder).into_iter().flatten();
            let usual = [inside(folder), inside(&format!("{folder}/src"))];
            declared.map(|root| inside(root)).chain(usual).flatten()
        });
        let installed = self.installed.get(name);
        let installed = installed.filter(|(_, is_for_tests)| {
            !is_for_tests || is_fixture(&self.root, folder_of(importer))
        });
        // A folder that is no package yields to a module of its name anywhere on the path.
        let mut found = nearby.chain(installed.map(|(module, _)| *module));
        let first = found.next()?;
        std::iter::once(first).chain(found).find(|it| self.files.contains(it)).or(Some(first))
    }
}

/// The name of the module at `path`, when names start inside `root`.
fn dotted(path: &str, root: &str) -> String {
    path.strip_prefix(root).unwrap_or_default().trim_start_matches('/').replace('/', ".")
}
