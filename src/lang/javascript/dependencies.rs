//! Where TypeScript finds a package's types in `node_modules`, or failing those, Node its code.

use std::sync::Arc;

use oxc_resolver::{ResolveError, ResolveOptions, Resolver};
use serde_json::Value;

use super::modules::split_extension;
use super::packages::split_specifier;
use crate::graph::Dependency;
use crate::lang::installed::{Disk, Finder, Machine, NOTHING, Once, Search, Support};
use crate::lang::paths::at_and_around;
use crate::lang::shared::bodies::{self, Bracket, Syntax, Treatment};
use crate::platform::files::with_slashes;
use crate::semantics::{Importer, Unit};

pub const SUPPORT: Support = Support {
    finder: || Box::new(PackageFinder::new()),
    // Code with no written types needs its bodies.
    without_bodies: |path, text| match is_declaration_file(path) {
        // The grammar lacks the form that `global` has inside `declare module`.
        true => {
            bodies::without_bodies(text, &DECLARATIONS).replace("\nglobal {", "\ndeclare global {")
        }
        false => text.to_owned(),
    },
    without_internals: None,
};

const DECLARATIONS: Syntax = Syntax {
    comments_nest: false,
    has_raw_strings: false,
    treat: |Bracket { outer, rest, .. }| {
        // A schema library's inferred types nest object types in type arguments for megabytes.
        let is_nested = rest.starts_with('{') && outer.trim_end().ends_with(['<', ',']);
        if is_nested { Treatment::Empty } else { Treatment::Keep }
    },
};

/// What to import for the global names of the language, of Node and of browsers. No package can be
/// called so.
pub const GLOBALS: [&str; 3] = [LANGUAGE, NODE, BROWSER];
const LANGUAGE: &str = "<language>";
const NODE: &str = "<node>";
const BROWSER: &str = "<browser>";

/// A lock file, and the command that installs what it lists.
const INSTALLERS: [(&str, &str); 3] = [
    ("pnpm-lock.yaml", "pnpm install"),
    ("yarn.lock", "yarn install"),
    ("bun.lock", "bun install"),
];

struct PackageFinder {
    resolver: Resolver,
    /// By the folder of a package.
    manifests: Once<String, Arc<Value>>,
}

impl Finder for PackageFinder {
    fn find(&self, machine: &Machine, importer: Importer<'_>, specifier: &str) -> Search {
        let (disk, folder) = (&machine.disk, importer.folder);
        match (specifier, importer.unit) {
            (LANGUAGE, _) => {
                return self.globals(disk, folder, "typescript", |it| it.starts_with("lib/lib.es"));
            }
            (BROWSER, _) => {
                return self.globals(disk, folder, "typescript", |it| it == "lib/lib.dom.d.ts");
            }
            (NODE, _) => return self.node(disk, folder),
            (_, Some(unit)) if specifier.starts_with(['.', '#']) && !unit.is_standard => {
                let found = self.unit(disk, folder, specifier, &unit.package, &unit.context);
                let version = unit.version.clone();
                return found.map(|it| Unit { version, ..it }).ok_or(Vec::new());
            }
            _ if specifier.starts_with(['.', '/', '#']) => return NOTHING,
            _ => {}
        }
        let is_built_in =
            || matches!(self.resolver.resolve("/", specifier), Err(ResolveError::Builtin { .. }));
        if specifier.starts_with("node:") || is_built_in() {
            return self.node(disk, folder);
        }
        let name = split_specifier(specifier).0;
        let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
        let homes = [name, &types].map(|it| installed(disk, folder, it));
        // A link to one of the tree's own packages leads to nothing but what was built from it.
        let is_outside =
            |home: &&String| home.contains("/node_modules/") || !home.starts_with(&machine.root);
        let mut units = homes
            .iter()
            .flatten()
            .filter(is_outside)
            .filter_map(|it| self.unit(disk, folder, specifier, name, it));
        let Some(mut unit) = units.next() else {
            let is_own = homes[0].as_ref().is_some_and(|it| !is_outside(&it));
            let is_entry = homes[0].is_none() || specifier == name;
            return Err(if is_entry && !is_own {
                self.missing(disk, folder, name)
            } else {
                vec![]
            });
        };
        // The types may come from `@types`, or from another folder than the code.
        if let Some(home) = &homes[0] {
            unit.version = self.version(disk, home);
            let code = self.resolver.resolve(folder, specifier).map(|it| with_slashes(it.path()));
            let is_code = |it: &String| it.starts_with(&format!("{home}/")) && *it != unit.files[0];
            unit.implementation = unit.implementation.take().or(code.ok().filter(is_code));
        }
        Ok(unit)
    }
}

impl PackageFinder {
    fn new() -> PackageFinder {
        let owned = |texts: &[&str]| Vec::from_iter(texts.iter().map(|&it| it.to_owned()));
        let options = ResolveOptions {
            condition_names: owned(&["node", "import", "require"]),
            extensions: owned(&[".js", ".mjs", ".cjs"]),
            builtin_modules: true,
            node_path: false,
            ..ResolveOptions::default()
        };
        PackageFinder { resolver: Resolver::new(options), manifests: Once::default() }
    }

    fn manifest(&self, disk: &Disk, folder: &str) -> Arc<Value> {
        let read =
            || serde_json::from_str::<Value>(&disk.text(&format!("{folder}/package.json"))?).ok();
        self.manifests.get(folder.to_owned(), || read().unwrap_or_default().into())
    }

    fn version(&self, disk: &Disk, home: &str) -> String {
        self.manifest(disk, home)["version"].as_str().unwrap_or_default().to_owned()
    }

    /// The file that `specifier` means in `folder`, if that lies in the package at `home`.
    fn unit(
        &self,
        disk: &Disk,
        folder: &str,
        specifier: &str,
        package: &str,
        home: &str,
    ) -> Option<Unit> {
        let version = self.version(disk, home);
        let types = self.resolver.resolve_dts(format!("{folder}/index.ts"), specifier);
        let file =
            with_slashes(types.or_else(|_| self.resolver.resolve(folder, specifier)).ok()?.path());
        let (stem, extension) = split_extension(&file);
        let inside =
            stem.strip_prefix(home).filter(|it| it.starts_with('/') && !extension.is_empty())?;
        let code = [".js", ".mjs", ".cjs"].into_iter().map(|it| format!("{stem}{it}"));
        Some(Unit {
            package: package.to_owned(),
            version,
            module: format!("{package}{}", inside.trim_end_matches("/index")),
            implementation: code.filter(|_| is_declaration_file(&file)).find(|it| disk.is_file(it)),
            context: home.to_owned(),
            files: vec![file],
            ..Unit::default()
        })
    }

    fn node(&self, disk: &Disk, folder: &str) -> Search {
        // Its `ts5.6` and the like repeat some files for older compilers.
        self.globals(disk, folder, "@types/node", |it| !(it.starts_with("ts") && it.contains('/')))
    }

    /// The declaration files of `package`, or of its folders, whose paths in it are wanted.
    fn globals(
        &self,
        disk: &Disk,
        folder: &str,
        package: &str,
        is_wanted: fn(&str) -> bool,
    ) -> Search {
        let Some(home) = installed(disk, folder, package) else {
            return Err(self.missing(disk, folder, package));
        };
        let names = disk.list(&home);
        let folders = names.iter().map(String::as_str).filter(|it| it.ends_with('/'));
        let paths = std::iter::once("").chain(folders).flat_map(|folder| {
            Vec::from_iter(
                disk.list(format!("{home}/{folder}").trim_end_matches('/'))
                    .iter()
                    .map(|it| format!("{folder}{it}")),
            )
        });
        let files = paths.filter(|it| is_declaration_file(it) && is_wanted(it));
        Ok(Unit {
            package: package.to_owned(),
            version: self.version(disk, &home),
            is_standard: true,
            files: files.map(|it| format!("{home}/{it}")).collect(),
            context: home,
            ..Unit::default()
        })
    }

    /// What no manifest lists may be a bundler's alias.
    fn missing(&self, disk: &Disk, folder: &str, name: &str) -> Vec<Dependency> {
        let mut versions = at_and_around(folder).filter_map(|it| {
            let manifest = self.manifest(disk, it);
            let mut lists = ["dependencies", "devDependencies", "peerDependencies"].into_iter();
            Some((it, lists.find_map(|list| manifest[list][name].as_str())?.to_owned()))
        });
        let Some((project, version)) = versions.next() else { return Vec::new() };
        let is_used =
            |lock: &str| at_and_around(project).any(|it| disk.is_file(&format!("{it}/{lock}")));
        let install = INSTALLERS.iter().find(|it| is_used(it.0)).map_or("npm install", |it| it.1);
        vec![Dependency::missing(name, &version, install)]
    }
}

/// The real folder of the package that `folder` sees under `name`.
fn installed(disk: &Disk, folder: &str, name: &str) -> Option<String> {
    let stores = at_and_around(folder).map(|it| format!("{it}/node_modules"));
    stores.filter(|it| disk.is_folder(it)).find_map(|it| disk.real_path(&format!("{it}/{name}")))
}

fn is_declaration_file(path: &str) -> bool {
    split_extension(path).1.starts_with(".d.")
}
