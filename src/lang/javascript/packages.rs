//! The tree's `package.json` files: which packages an install would link, and what sources lie
//! behind the built files that they name.

use globset::{GlobBuilder, GlobSet};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::modules::{EXTENSIONS, split_extension};
use super::tsconfig::{Configurations, strings};
use super::virtual_files::VirtualFiles;
use crate::lang::conventions::{JAVASCRIPT, Place, Role};
use crate::lang::paths::is_fixture;
use crate::semantics::Layout;
use crate::text::path::{folder_of, folders_around, join_path};

pub struct Packages<'p> {
    root: &'p str,
    /// Real ones before fixtures, and then outer ones first.
    all: Vec<Package<'p>>,
    /// By the folder of each workspace.
    workspaces: FxHashMap<&'p str, Workspace>,
}

struct Package<'p> {
    folder: &'p str,
    manifest: Value,
}

/// The folders of a workspace's members, from its own.
struct Workspace {
    included: GlobSet,
    excluded: GlobSet,
}

impl<'p> Packages<'p> {
    pub fn read(layout: &mut Layout<'_, 'p>) -> Packages<'p> {
        let (root, mut all, mut workspaces) = (layout.root, Vec::new(), FxHashMap::default());
        for file in layout.manifests("package.json") {
            match serde_json::from_str::<Map<String, Value>>(&file.text) {
                Ok(fields) => {
                    all.push(Package { folder: folder_of(&file.path), manifest: fields.into() });
                }
                Err(error) => layout.reject(file, error),
            }
        }
        all.sort_by_cached_key(|it| (is_foreign(root, it.folder), it.folder.matches('/').count()));
        for Package { folder, manifest } in &all {
            let listed = &manifest["workspaces"];
            let patterns = strings(listed.get("packages").unwrap_or(listed));
            workspaces.extend(Workspace::of(&patterns).map(|it| (*folder, it)));
        }
        for file in layout.manifests("pnpm-workspace.yaml") {
            let workspace = Workspace::of(&pnpm_patterns(&file.text));
            workspaces.extend(workspace.map(|it| (folder_of(&file.path), it)));
        }
        Packages { root, all, workspaces }
    }

    /// The names of all that they depend on.
    pub fn dependencies(&self) -> FxHashSet<String> {
        self.all.iter().flat_map(Package::dependencies).map(|(name, _)| name.to_owned()).collect()
    }

    /// Links each package where an install would, so that its name leads to it.
    pub fn link(&self, files: &mut VirtualFiles) {
        let mut by_name = FxHashMap::default();
        for package in &self.all {
            if let Some(name) = package.manifest["name"].as_str().filter(|it| is_name(it))
                && let Some(home) = self.installed_in(package.folder)
            {
                files.add_link(&format!("{home}/node_modules/{name}"), package.folder);
                by_name.entry(name).or_insert(package.folder);
            }
        }
        for package in &self.all {
            for (name, version) in package.dependencies().filter(|(name, _)| is_name(name)) {
                let folder = match version.split_once(':').unwrap_or(("file", version)) {
                    ("file" | "link" | "portal" | "workspace", path) if path.starts_with('.') => {
                        Some(join_path(package.folder, path))
                    }
                    ("file" | "link" | "portal", path) if path != version => {
                        Some(join_path(package.folder, path))
                    }
                    // `workspace:other@*` gives a member another name.
                    ("workspace", alias) => alias
                        .rsplit_once('@')
                        .and_then(|(other, _)| Some((*by_name.get(other)?).to_owned())),
                    _ => None,
                };
                if let Some(folder) = folder {
                    files.add_link(&format!("{}/node_modules/{name}", package.folder), &folder);
                }
            }
        }
    }

    /// The folder from below which the package in `folder` can be imported by its name.
    fn installed_in(&self, folder: &'p str) -> Option<&'p str> {
        let around = folders_around(folder).filter_map(|it| Some((it, self.workspaces.get(it)?)));
        let owner = around.clone().find(|(home, it)| it.has(&folder[home.len() + 1..]));
        let is_left_out = around.count() > 0 || is_foreign(self.root, folder);
        // With no workspace, some other tool may link the tree's packages to each other.
        let everywhere = folders_around(self.root).last().unwrap_or_default();
        owner.map(|(home, _)| home).or((!is_left_out).then_some(everywhere))
    }

    /// Adds each manifest to `files`, with sources in place of the built files that it names.
    pub fn add_manifests(self, files: &mut VirtualFiles, configurations: &Configurations) {
        for Package { folder, mut manifest } in self.all {
            let sources = Sources { folder, files, configurations };
            for field in ["main", "module", "exports", "imports"] {
                if let Some(targets) = manifest.get_mut(field) {
                    sources.replace_targets(targets, ".");
                }
            }
            files.add_file(&format!("{folder}/package.json"), manifest.to_string());
        }
    }
}

impl Package<'_> {
    /// Their names and versions.
    fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        let lists = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
        let entries = lists.into_iter().filter_map(|it| self.manifest[it].as_object()).flatten();
        entries.map(|(name, version)| (name.as_str(), version.as_str().unwrap_or_default()))
    }
}

impl Workspace {
    fn of(patterns: &[&str]) -> Option<Workspace> {
        let set = |is_negated: bool| {
            let chosen = patterns.iter().filter(|it| it.starts_with('!') == is_negated);
            let globs = chosen.filter_map(|pattern| {
                let pattern = pattern.trim_start_matches('!').trim_start_matches("./");
                GlobBuilder::new(pattern.trim_end_matches('/')).literal_separator(true).build().ok()
            });
            GlobSet::new(globs).unwrap_or_default()
        };
        (!patterns.is_empty()).then(|| Workspace { included: set(false), excluded: set(true) })
    }

    fn has(&self, folder: &str) -> bool {
        self.included.is_match(folder) && !self.excluded.is_match(folder)
    }
}

/// The list under `packages:`, in either of YAML's styles.
fn pnpm_patterns(text: &str) -> Vec<&str> {
    let mut lines = text.lines().map(|line| line.split('#').next().unwrap_or_default());
    let Some(first) = lines.find_map(|line| line.strip_prefix("packages:")) else {
        return Vec::new();
    };
    let rest = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    let items = std::iter::once(first).chain(rest).flat_map(|line| {
        let item = line.trim().strip_prefix('-');
        item.map_or_else(|| line.split(',').collect(), |item| vec![item])
    });
    let items = items.map(|item| item.trim_matches([' ', '\t', '"', '\'', '[', ']']));
    items.filter(|item| !item.is_empty()).collect()
}

/// Finds the sources of one package's built files.
struct Sources<'a> {
    folder: &'a str,
    files: &'a VirtualFiles,
    configurations: &'a Configurations,
}

impl Sources<'_> {
    /// `subpath` is what the package exports `targets` as.
    fn replace_targets(&self, targets: &mut Value, subpath: &str) {
        match targets {
            Value::Object(fields) => fields.iter_mut().for_each(|(key, inner)| {
                self.replace_targets(
                    inner,
                    if key.starts_with(['.', '#']) { key } else { subpath },
                );
            }),
            Value::Array(items) => {
                items.iter_mut().for_each(|it| self.replace_targets(it, subpath))
            }
            // Under `imports`, a target that is no path names another package.
            Value::String(target) if target.starts_with('.') || !subpath.starts_with('#') => {
                if let Some(source) = self.source_of(target, subpath) {
                    *target = source;
                }
            }
            _ => {}
        }
    }

    /// `./src/parse.ts` for `./dist/esm/parse.mjs`. Nothing, if `target` is a source itself.
    fn source_of(&self, target: &str, subpath: &str) -> Option<String> {
        let built = join_path(self.folder, target);
        let stem = split_extension(&built).0;
        let mut declared = folders_around(stem).filter_map(|output| {
            let sources = self.configurations.sources_of_output.get(output)?;
            self.existing(&format!("{sources}{}", &stem[output.len()..]))
        });
        let inside = stem.strip_prefix(self.folder)?;
        let is_built = inside.split('/').any(|it| JAVASCRIPT.has(Place::Folder, Role::Built, it));
        let is_kept = !is_built && self.existing(stem).is_some();
        let tails = inside.match_indices('/').skip(1).map(|(slash, _)| &inside[slash..]);
        let by_export = subpath.strip_prefix('.').filter(|_| !is_kept);
        let mut usual = tails.chain(by_export).filter_map(|tail| {
            let source = self.existing(&format!("{}/src{tail}", self.folder))?;
            // A `lib` that is checked in is built only if its namesake needs compiling.
            (!is_kept || source.ends_with(".ts") || source.ends_with(".tsx")).then_some(source)
        });
        let source = declared.next().or_else(|| usual.next())?;
        Some(format!(".{}", source.strip_prefix(self.folder)?))
    }

    /// The file that `stem` stands for. For a pattern, only its folder must exist.
    fn existing(&self, stem: &str) -> Option<String> {
        if let Some((start, _)) = stem.split_once('*') {
            return self.files.has_folder(folder_of(start)).then(|| format!("{stem}.js"));
        }
        let stems = [stem.to_owned(), format!("{stem}/index")];
        let mut paths = stems.iter().flat_map(|it| EXTENSIONS.map(|end| format!("{it}{end}")));
        paths.find(|path| self.files.has_file(path))
    }
}

/// `@scope/name` and `/inner`, for `@scope/name/inner`.
pub fn split_specifier(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    specifier.split_at(slash.map_or(specifier.len(), |(at, _)| at))
}

fn is_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && split_specifier(name).1.is_empty()
}

/// Whether the package in `folder` is a fixture, or is installed.
fn is_foreign(root: &str, folder: &str) -> bool {
    let inside = folder.strip_prefix(root).unwrap_or_default();
    is_fixture(root, folder) || inside.split('/').any(|it| it == "node_modules")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pnpm_lists_its_packages_in_either_style() {
        let block = "packages:\n  # ours\n  - 'a/{b,c}'\n- \"!d\" # no\ncatalog:\n  - e\n";
        assert_eq!(pnpm_patterns(block), ["a/{b,c}", "!d"]);
        assert_eq!(pnpm_patterns("packages: [a/*,\n  'b']\n"), ["a/*", "b"]);
    }
}
