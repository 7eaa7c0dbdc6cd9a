//! Which module each Python file is, and which one an import means.
//!
//! Nothing says what is on `sys.path`, so an import is tried from each folder above the file that
//! is no package, from the `src` in it, and then among all the tree's top-level packages.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::Name;
use crate::semantics::{Layout, ModuleId, Modules, folder_of};

pub struct Packages {
    /// The built-in names, with the modules that the library describes as its children.
    pub builtins: ModuleId,
    root: String,
    /// The folders that hold an `__init__.py`.
    marked: FxHashSet<String>,
    /// Folders, and files without their extension, by absolute path.
    by_path: FxHashMap<String, ModuleId>,
    /// The path of the first top-level package of each name.
    top_level: FxHashMap<String, String>,
    /// The qualified names of the functions that `pyproject.toml` installs as commands or plugins.
    pub scripts: BTreeSet<String>,
}

impl Packages {
    pub fn new(layout: &mut Layout<'_, '_>) -> Packages {
        let marked = layout.manifests("__init__.py").map(|it| folder_of(&it.path).to_owned());
        let mut packages = Packages {
            builtins: layout.modules.add(""),
            root: layout.root.to_owned(),
            marked: marked.collect(),
            by_path: FxHashMap::default(),
            top_level: FxHashMap::default(),
            scripts: BTreeSet::new(),
        };
        for (id, source) in layout.sources() {
            let stem = source.path.rsplit_once('.').map_or(source.path, |(stem, _)| stem);
            let path = stem.strip_suffix("/__init__").unwrap_or(stem);
            let module = match source.is_library {
                true => packages.builtins,
                false => packages.add(layout.modules, path),
            };
            layout.place(id, module);
        }
        if !packages.by_path.is_empty() {
            packages.read_scripts(layout);
        }
        packages
    }

    fn add(&mut self, modules: &mut Modules, path: &str) -> ModuleId {
        if let Some(&module) = self.by_path.get(path) {
            return module;
        }
        let top = self.top_package(path);
        let start = top.map_or_else(|| self.source_root(path), folder_of);
        let dotted = path.strip_prefix(start).unwrap_or_default().trim_start_matches('/');
        let module = modules.add(&dotted.replace('/', "."));
        self.by_path.insert(path.to_owned(), module);
        if let Some((folder, name)) = path.rsplit_once('/') {
            let parent = self.add(modules, folder);
            modules.link(parent, Name::new(name), module);
            if top == Some(path) {
                self.top_level.entry(name.to_owned()).or_insert_with(|| path.to_owned());
            }
        }
        module
    }

    /// The outermost package that `path` is or lies in. A `src` folder starts afresh.
    fn top_package<'a>(&self, path: &'a str) -> Option<&'a str> {
        let is_marked = |folder: &&str| self.marked.contains(*folder);
        let inside = outwards(path).take_while(|it| is_marked(it) || !it.ends_with("/src"));
        inside.filter(is_marked).last()
    }

    /// Where the name of a module that is in no package starts.
    fn source_root<'a>(&self, path: &'a str) -> &'a str {
        let is_start = |folder: &&str| folder.ends_with("/src") || folder.len() <= self.root.len();
        outwards(path).skip(1).find(is_start).unwrap_or_default()
    }

    fn read_scripts(&mut self, layout: &mut Layout<'_, '_>) {
        for manifest in layout.manifests("pyproject.toml") {
            match manifest.text.parse::<toml::Table>() {
                Ok(table) => table.values().for_each(|value| self.find_scripts(value, false)),
                Err(error) => layout.reject(manifest, error.message()),
            }
        }
    }

    fn find_scripts(&mut self, value: &toml::Value, is_listed: bool) {
        if let Some(script) = value.as_str().filter(|_| is_listed) {
            self.scripts.insert(script.replace(':', "."));
        }
        for (key, inner) in value.as_table().into_iter().flatten() {
            self.find_scripts(
                inner,
                is_listed || key.ends_with("scripts") || key == "entry-points",
            );
        }
    }

    /// The paths of all the modules called `name`, in order.
    pub fn all_named(&self, name: &str) -> BTreeSet<&str> {
        self.by_path
            .keys()
            .map(String::as_str)
            .filter(|it| crate::lang::file_name(it) == name)
            .collect()
    }

    /// The modules called `name` in the folders around the file at `path`, nearest first.
    pub fn named_above(&self, path: &str, name: &str) -> impl Iterator<Item = ModuleId> {
        let inside = move |folder| self.by_path.get(&format!("{folder}/{name}")).copied();
        outwards(path).skip(1).filter_map(inside)
    }

    /// The module of the tree that the file at `importer` imports as `dotted`.
    pub fn imported(&self, importer: &str, dotted: &str) -> Option<ModuleId> {
        let name = dotted.trim_start_matches('.');
        let relative = name.replace('.', "/");
        let inside = |folder: &str| match name {
            "" => self.by_path.get(folder).copied(),
            _ => self.by_path.get(&format!("{folder}/{relative}")).copied(),
        };
        if name.len() < dotted.len() {
            return inside(outwards(importer).nth(dotted.len() - name.len())?);
        }
        let outermost = self.top_package(folder_of(importer)).unwrap_or(importer);
        let mut folders = outwards(outermost).skip(1);
        let nearby = folders.find_map(|folder| {
            let found = inside(folder).or_else(|| inside(&format!("{folder}/src")))?;
            // The folders above the root are here only to hold it.
            let is_holder = self.root.starts_with(&format!("{folder}/{relative}"))
                && !self.marked.contains(&format!("{folder}/{relative}"));
            (!is_holder).then_some(found)
        });
        nearby.or_else(|| inside(folder_of(self.top_level.get(name.split('.').next()?)?)))
    }
}

/// `path`, then each folder around it.
fn outwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| path.rsplit_once('/').map(|(folder, _)| folder))
}
