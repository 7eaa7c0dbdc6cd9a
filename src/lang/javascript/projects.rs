//! What `tsconfig.json` and `package.json` say of where an import leads.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use crate::lang::conventions::{JAVASCRIPT, Place, Role};
use crate::semantics::{Layout, folder_of, join_path};

/// A configuration extends others this deep, which also ends a cycle of them.
const MAX_EXTENSIONS: usize = 8;

#[derive(Default)]
pub struct Projects {
    root: String,
    /// By the folder that each governs.
    aliases: FxHashMap<String, Aliases>,
    /// Each `package.json`, by its folder.
    packages: FxHashMap<String, Value>,
    folders_of_packages: FxHashMap<String, String>,
    dependencies: FxHashSet<String>,
}

/// With absolute paths.
#[derive(Default)]
struct Aliases {
    base: Option<String>,
    /// Those of the configurations that it extends come first.
    paths: Vec<Arc<Paths>>,
}

/// One configuration's patterns with their targets, by the text before the pattern's `*`.
type Paths = FxHashMap<String, Vec<(String, Vec<String>)>>;

/// The configurations by path. Many may extend one, so its patterns are read once for each base.
struct Configurations<'m> {
    all: &'m BTreeMap<&'m str, Configuration>,
    paths: FxHashMap<(String, String), Arc<Paths>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Configuration {
    extends: Value,
    compiler_options: CompilerOptions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CompilerOptions {
    base_url: Option<String>,
    paths: BTreeMap<String, Vec<String>>,
}

impl Projects {
    pub fn new(layout: &mut Layout<'_, '_>) -> Projects {
        let mut projects = Projects { root: layout.root.to_owned(), ..Projects::default() };
        let mut configurations = BTreeMap::new();
        for manifest in layout.all_manifests() {
            let (folder, name) = manifest.path.rsplit_once('/').unwrap_or_default();
            if name == "package.json" {
                match serde_json::from_str(&manifest.text) {
                    Ok(package) => projects.add_package(folder, package),
                    Err(error) => layout.reject(manifest, error),
                }
            } else if name.starts_with("tsconfig") || name == "jsconfig.json" {
                match json5::from_str::<Configuration>(&manifest.text) {
                    Ok(read) => _ = configurations.insert(manifest.path.as_str(), read),
                    Err(error) => layout.reject(manifest, error),
                }
            }
        }
        // Those of one folder add up, since the main one often only refers to the others.
        let mut paths: Vec<&str> = configurations.keys().copied().collect();
        paths.sort_by_key(|path| std::cmp::Reverse(path.len()));
        let mut configurations =
            Configurations { all: &configurations, paths: FxHashMap::default() };
        for path in paths {
            let aliases = projects.aliases.entry(folder_of(path).to_owned()).or_default();
            aliases.read(path, &mut configurations, MAX_EXTENSIONS);
        }
        projects
    }

    fn add_package(&mut self, folder: &str, package: Value) {
        for list in ["dependencies", "devDependencies", "peerDependencies"] {
            self.dependencies
                .extend(package[list].as_object().into_iter().flat_map(|it| it.keys().cloned()));
        }
        if let Some(name) = package["name"].as_str() {
            self.folders_of_packages.entry(name.to_owned()).or_insert_with(|| folder.to_owned());
        }
        self.packages.insert(folder.to_owned(), package);
    }

    /// The paths that `specifier` may mean in the file at `importer`, the likeliest first. Each may
    /// lack its extension or be a folder.
    pub fn candidates(&self, importer: &str, specifier: &str) -> Vec<String> {
        if specifier.starts_with('.') {
            let path = join_path(folder_of(importer), specifier);
            return [vec![path.clone()], self.entry_points(&path, "")].concat();
        }
        let mut folders = std::iter::successors(Some(importer), |it| Some(it.rsplit_once('/')?.0));
        let aliases = folders.find_map(|folder| self.aliases.get(folder));
        let mut found = aliases.map(|it| it.candidates(specifier)).unwrap_or_default();

        let name_parts = 1 + usize::from(specifier.starts_with('@'));
        let slash = specifier.match_indices('/').nth(name_parts - 1);
        let (package, subpath) = specifier.split_at(slash.map_or(specifier.len(), |(at, _)| at));
        if let Some(folder) = self.folders_of_packages.get(package) {
            found.extend(self.entry_points(folder, subpath));
        } else if aliases.is_none()
            && !self.dependencies.contains(package)
            && !JAVASCRIPT.has(Place::Import, Role::Standard, specifier)
        {
            found.push(join_path(&self.root, specifier));
        }
        found
    }

    /// Where the package in `folder` may keep `subpath`. Its manifest tends to name built files,
    /// so their sources come first.
    fn entry_points(&self, folder: &str, subpath: &str) -> Vec<String> {
        let Some(package) = self.packages.get(folder) else { return Vec::new() };
        let mut named = Vec::new();
        for (pattern, targets) in package["exports"].as_object().into_iter().flatten() {
            let pattern = pattern.strip_prefix('.').unwrap_or_default();
            if let Some(star) = matched(pattern, subpath) {
                named.extend(strings(targets).iter().map(|it| it.replace('*', star)));
            }
        }
        if subpath.is_empty() {
            let fields = ["source", "exports", "module", "main", "types"];
            named.extend(fields.iter().filter_map(|it| package[it].as_str()).map(str::to_owned));
        }
        let sources = named.iter().filter_map(|built| {
            let (_, inside) = built.trim_start_matches("./").split_once('/')?;
            Some(format!("src/{inside}"))
        });
        let usual = [format!("src{subpath}"), format!(".{subpath}")];
        sources.chain(named.clone()).chain(usual).map(|it| join_path(folder, &it)).collect()
    }
}

impl Aliases {
    fn read(&mut self, path: &str, known: &mut Configurations<'_>, depth_left: usize) {
        let Some(configuration) = known.all.get(path).filter(|_| depth_left > 0) else { return };
        let (folder, options) = (folder_of(path), &configuration.compiler_options);
        for extended in strings(&configuration.extends) {
            let extended = join_path(folder, extended.trim_end_matches(".json")) + ".json";
            self.read(&extended, known, depth_left - 1);
        }
        if let Some(base) = &options.base_url {
            self.base = Some(join_path(folder, base));
        }
        let base = self.base.as_deref().unwrap_or(folder);
        let paths = known.paths.entry((path.to_owned(), base.to_owned())).or_insert_with(|| {
            let mut paths = Paths::default();
            for (pattern, targets) in &options.paths {
                let targets = targets.iter().map(|target| join_path(base, target)).collect();
                let start = pattern.split('*').next().unwrap_or_default();
                paths.entry(start.to_owned()).or_default().push((pattern.clone(), targets));
            }
            Arc::new(paths)
        });
        self.paths.push(paths.clone());
    }

    fn candidates(&self, specifier: &str) -> Vec<String> {
        let starts = || (0..=specifier.len()).filter_map(|end| specifier.get(..end));
        let patterns =
            self.paths.iter().rev().flat_map(|paths| starts().filter_map(|it| paths.get(it)));
        let matches = patterns.flatten().filter_map(|(it, to)| Some((matched(it, specifier)?, to)));
        let closest = matches.min_by_key(|(star, _)| star.len());
        let aliased =
            closest.iter().flat_map(|(star, to)| to.iter().map(|it| it.replace('*', star)));
        aliased.chain(self.base.iter().map(|base| join_path(base, specifier))).collect()
    }
}

/// What the `*` of `pattern` stands for, if `text` matches it.
fn matched<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((start, end)) => text.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == text).then_some(""),
    }
}

/// Every string in `value`.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::from_iter(value.as_str()),
    }
}
