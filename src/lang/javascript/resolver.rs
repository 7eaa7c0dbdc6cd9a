//! Which file an import means, by the rules of Node and TypeScript as `oxc_resolver` has them.

use std::path::{Path, PathBuf};

use oxc_resolver::{ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use rustc_hash::{FxHashMap, FxHashSet};

use super::frameworks::FRAMEWORKS;
use super::modules::EXTENSIONS;
use super::packages::{Packages, split_specifier};
use super::tsconfig::Configurations;
use super::virtual_files::VirtualFiles;
use crate::lang::conventions::{JAVASCRIPT, Place, Role};
use crate::semantics::{Layout, Manifest};
use crate::text::path::{folder_of, folders_around, join_path};

/// How a module is loaded, which is a condition in `exports`.
#[derive(Clone, Copy)]
pub enum Loader {
    Import,
    Require,
}

pub struct Resolver {
    root: String,
    for_import: ResolverGeneric<VirtualFiles>,
    for_require: ResolverGeneric<VirtualFiles>,
    /// For a package that has no code under the condition that applies.
    for_types: ResolverGeneric<VirtualFiles>,
    dependencies: FxHashSet<String>,
    package_folders: FxHashSet<String>,
}

impl Resolver {
    pub fn new(layout: &mut Layout<'_, '_>) -> Resolver {
        let (packages, mut files) = (Packages::read(layout), VirtualFiles::default());
        let dependencies = packages.dependencies();
        packages.link(&mut files);
        for (_, source) in layout.sources().filter(|(_, it)| !it.is_library) {
            files.add_file(source.path, String::new());
        }
        let configurations = Configurations::read(layout, &mut files);
        packages.add_manifests(&mut files, &configurations);

        let options = |conditions: &[&str]| options(conditions, &configurations);
        let for_import = ResolverGeneric::new_with_file_system(files, options(&["import"]));
        let resolver = Resolver {
            root: layout.root.to_owned(),
            for_require: for_import.clone_with_options(options(&["require"])),
            for_types: for_import.clone_with_options(options(&["types", "import", "require"])),
            for_import,
            dependencies,
            package_folders: layout
                .manifests("package.json")
                .map(|it| folder_of(&it.path).to_owned())
                .collect(),
        };
        resolver.report_broken_extends(layout);
        resolver
    }

    /// Also loads the configurations in a fixed order, before any thread asks for one.
    fn report_broken_extends(&self, layout: &mut Layout<'_, '_>) {
        let manifests = layout.all_manifests().iter();
        let by_path: FxHashMap<&Path, &Manifest> =
            manifests.map(|it| (it.path.as_ref(), it)).collect();
        let mut reported = FxHashSet::default();
        for manifest in layout.manifests("tsconfig.json").chain(layout.manifests("jsconfig.json")) {
            let Ok(configuration) = self.for_import.resolve_tsconfig(&manifest.path) else {
                continue;
            };
            for diagnostic in configuration.diagnostics() {
                let (path, cause) = match &diagnostic.error {
                    ResolveError::TsconfigCircularExtend(_) => {
                        (&diagnostic.path, "it extends itself".to_owned())
                    }
                    ResolveError::TsconfigLoadFailed { path, source } => match &**source {
                        ResolveError::Json(error) => (path, error.message.clone()),
                        other => (path, other.to_string()),
                    },
                    // A package that is not installed is no fault of the file.
                    ResolveError::TsconfigNotFound(path)
                        if path.has_root() && !by_path.contains_key(&**path) =>
                    {
                        let path = path.strip_prefix(layout.root).unwrap_or(path).display();
                        (&diagnostic.path, format!("read in part: {path} was not found"))
                    }
                    _ => continue,
                };
                if let Some(broken) = by_path.get(&**path)
                    && reported.insert(&broken.path)
                {
                    layout.reject(broken, cause);
                }
            }
        }
    }

    /// The file that the one at `importer` loads as `specifier`.
    pub fn resolve(&self, importer: &str, specifier: &str, loader: Loader) -> Option<PathBuf> {
        let resolver = match loader {
            Loader::Import => &self.for_import,
            Loader::Require => &self.for_require,
        };
        let found = resolver.resolve_file(importer, specifier).or_else(|error| match error {
            ResolveError::Builtin { .. } => Err(error),
            _ if specifier.starts_with('.') => Err(error),
            _ => self.for_types.resolve_file(importer, specifier).or_else(|error| {
                let mut others = self.other_spellings(importer, specifier).into_iter();
                others.find_map(|it| resolver.resolve_file(importer, &it).ok()).ok_or(error)
            }),
        });
        Some(found.ok()?.into_path_buf())
    }

    /// What a bare specifier may mean when the manifests do not say.
    fn other_spellings(&self, importer: &str, specifier: &str) -> Vec<String> {
        if let Some((alias, rest)) = specifier.split_once('/')
            && let Some(folders) = FRAMEWORKS.aliases.get(alias)
        {
            let package = folders_around(importer).find(|&it| self.package_folders.contains(it));
            let in_package = |it| join_path(package.unwrap_or(&self.root), &format!("{it}/{rest}"));
            return folders.iter().map(in_package).collect();
        }
        let (package, subpath) = split_specifier(specifier);
        let is_built =
            |part: &&str| part.is_empty() || JAVASCRIPT.has(Place::Folder, Role::Built, part);
        let in_sources = Vec::from_iter(subpath.split('/').skip_while(is_built)).join("/");
        let mut spellings = vec![format!("{package}/src/{in_sources}")];
        // A bundler's own configuration tends to make the root a base.
        let is_configured = self.for_import.find_tsconfig(importer).is_ok_and(|it| it.is_some());
        if !is_configured && !self.dependencies.contains(package) {
            spellings.push(join_path(&self.root, specifier));
        }
        spellings
    }
}

fn options(conditions: &[&str], configurations: &Configurations) -> ResolveOptions {
    let owned = |texts: &[&str]| Vec::from_iter(texts.iter().map(|&it| it.to_owned()));
    let mut condition_names = owned(&[conditions, &["node", "source", "development"]].concat());
    condition_names.extend(configurations.conditions.iter().cloned());
    // TypeScript imports `./a.ts` as `./a.js`.
    let aliases: [(&str, &[&str]); 4] = [
        (".js", &[".ts", ".tsx", ".js", ".jsx", ".d.ts"]),
        (".jsx", &[".tsx", ".jsx"]),
        (".mjs", &[".mts", ".mjs", ".d.mts"]),
        (".cjs", &[".cts", ".cjs", ".d.cts"]),
    ];
    let is_for_import = conditions.contains(&"import");
    let main_fields = if is_for_import { ["module", "main"] } else { ["main", "module"] };
    ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        condition_names,
        extensions: owned(&EXTENSIONS),
        extension_alias: aliases.map(|(written, meant)| (written.to_owned(), owned(meant))).into(),
        main_fields: owned(&[&["source"], &main_fields[..], &["types", "typings"]].concat()),
        builtin_modules: true,
        node_path: false,
        ..ResolveOptions::default()
    }
}
