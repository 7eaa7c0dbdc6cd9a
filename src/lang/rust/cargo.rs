//! What the tree's `Cargo.toml` files say: the packages, their targets, and which package each
//! dependency means.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use toml::Value;

use crate::facts::{Flags, Name};
use crate::lang::conventions::{COMMON, Place, Role};
use crate::lang::flags_of_path;
use crate::lang::paths::is_fixture;
use crate::semantics::{Layout, Manifest};
use crate::text::path::{file_name, folder_of, folders_around, join_path};

#[derive(Hash)]
pub struct Package {
    pub folder: String,
    pub library_name: Name,
    pub library_path: Option<String>,
    pub is_edition_2015: bool,
    /// It lies among test data, so only a dependency's `path` leads to it.
    pub is_fixture: bool,
    /// The programs, tests, benchmarks and examples that are listed, by the paths of their roots.
    listed: BTreeMap<String, TargetKind>,
    /// The folders in which every file is the root of a target.
    searched: Vec<String>,
    /// By the name that the code uses. Each is a place among the packages, unless it is outside.
    pub dependencies: BTreeMap<&'static str, Option<usize>>,
    pub build_dependencies: BTreeMap<&'static str, Option<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TargetKind {
    Library,
    /// A program, test, benchmark or example.
    Program,
    BuildScript,
}

impl Package {
    /// Which target has its root at `path`, the library aside.
    pub fn target_at(&self, path: &str) -> Option<TargetKind> {
        let folders = [Some(path), path.strip_suffix("/main.rs")].into_iter().flatten();
        let is_found = folders.map(folder_of).any(|it| self.searched.iter().any(|own| own == it));
        self.listed.get(path).copied().or(is_found.then_some(TargetKind::Program))
    }
}

/// The packages in order of path. One whose manifest is broken is taken to have the usual layout.
pub fn packages(layout: &mut Layout<'_, '_>) -> Vec<Package> {
    let mut files = Vec::new();
    for manifest in layout.manifests("Cargo.toml") {
        let content = toml::from_str(&manifest.text).unwrap_or_else(|error: toml::de::Error| {
            layout.reject(manifest, error.message());
            CargoToml::default_package()
        });
        files.push(File::new(layout.root, manifest, content));
    }
    files.sort_by_key(|file| file.content.package.is_none());
    let tree = Tree::new(&files);
    files
        .iter()
        .filter_map(|file| Some(tree.package(file, file.content.package.as_ref()?)))
        .collect()
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CargoToml {
    #[serde(alias = "project")]
    package: Option<PackageTable>,
    workspace: Option<WorkspaceTable>,
    lib: Option<Target>,
    bin: Vec<Target>,
    test: Vec<Target>,
    bench: Vec<Target>,
    example: Vec<Target>,
    #[serde(flatten)]
    dependencies: DependencyTables,
    /// By platform.
    target: BTreeMap<String, DependencyTables>,
    /// By registry.
    patch: BTreeMap<String, Dependencies>,
    /// By `name:version`.
    replace: Dependencies,
}

impl CargoToml {
    fn default_package() -> CargoToml {
        let package = PackageTable { edition: Some("2024".into()), ..PackageTable::default() };
        CargoToml { package: Some(package), ..CargoToml::default() }
    }
}

/// A [`Value`] may also be `{ workspace = true }`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PackageTable {
    name: Option<String>,
    version: Option<Value>,
    edition: Option<Value>,
    workspace: Option<String>,
    /// A path, or whether there is one.
    build: Option<Value>,
    autolib: Option<bool>,
    autobins: Option<bool>,
    autotests: Option<bool>,
    autobenches: Option<bool>,
    autoexamples: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WorkspaceTable {
    package: PackageTable,
    dependencies: Dependencies,
}

#[derive(Default, Deserialize)]
struct Target {
    name: Option<String>,
    path: Option<String>,
}

type Dependencies = BTreeMap<String, Value>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct DependencyTables {
    dependencies: Dependencies,
    #[serde(alias = "dev_dependencies")]
    dev_dependencies: Dependencies,
    #[serde(alias = "build_dependencies")]
    build_dependencies: Dependencies,
}

struct File<'p> {
    folder: &'p str,
    content: CargoToml,
    is_fixture: bool,
    /// It was taken from a registry, as `cargo vendor` does, and stands for that release.
    is_release: bool,
}

impl<'p> File<'p> {
    fn new(root: &str, manifest: &'p Manifest, content: CargoToml) -> File<'p> {
        let flags = flags_of_path(manifest.path.strip_prefix(root).unwrap_or_default());
        let first_line = manifest.text.lines().next().unwrap_or_default();
        let is_published = COMMON.has(Place::Comment, Role::Generated, first_line);
        let is_fixture = is_fixture(root, folder_of(&manifest.path));
        let is_release = !is_fixture && (is_published || flags.contains(Flags::VENDORED));
        File { folder: folder_of(&manifest.path), content, is_fixture, is_release }
    }

    fn package_name(&self) -> &str {
        let stated = self.content.package.as_ref().and_then(|it| it.name.as_deref());
        stated.unwrap_or(file_name(self.folder))
    }

    fn library_name(&self) -> Name {
        let stated = self.content.lib.as_ref().and_then(|it| it.name.as_deref());
        crate_name(stated.unwrap_or(self.package_name()))
    }
}

fn crate_name(name: &str) -> Name {
    Name::new(&name.replace('-', "_"))
}

/// All the manifests. Those of packages come first, so a file's place is also its package's.
struct Tree<'f> {
    files: &'f [File<'f>],
    by_folder: FxHashMap<&'f str, usize>,
    releases: FxHashMap<&'f str, Vec<usize>>,
}

impl<'f> Tree<'f> {
    fn new(files: &'f [File<'f>]) -> Tree<'f> {
        let mut releases: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (place, file) in files.iter().enumerate() {
            if file.is_release && file.content.package.is_some() {
                releases.entry(file.package_name()).or_default().push(place);
            }
        }
        Tree { files, by_folder: files.iter().map(|it| it.folder).zip(0..).collect(), releases }
    }

    fn package(&self, file: &'f File<'f>, table: &PackageTable) -> Package {
        let (content, folder) = (&file.content, file.folder);
        let root = self.workspace_root(file, table);
        let inherited = root.content.workspace.as_ref().and_then(|it| it.package.edition.as_ref());
        let edition = table.edition.as_ref().map(|it| it.as_str().or_else(|| inherited?.as_str()));
        let is_edition_2015 = matches!(edition, None | Some(Some("2015")));

        let has_library = content.lib.is_some() || table.autolib != Some(false);
        let library_path = content.lib.as_ref().and_then(|it| it.path.as_deref());
        let mut package = Package {
            folder: folder.to_owned(),
            library_name: file.library_name(),
            library_path: has_library
                .then(|| join_path(folder, library_path.unwrap_or("src/lib.rs"))),
            is_edition_2015,
            is_fixture: file.is_fixture,
            listed: BTreeMap::new(),
            searched: Vec::new(),
            dependencies: BTreeMap::new(),
            build_dependencies: BTreeMap::new(),
        };
        add_targets(&mut package, file, table);
        for tables in std::iter::once(&content.dependencies).chain(content.target.values()) {
            let find =
                |(key, written): (&String, &Value)| self.dependency(file, root, key, written);
            let for_code = tables.dependencies.iter().chain(&tables.dev_dependencies);
            package.dependencies.extend(for_code.map(find));
            package.build_dependencies.extend(tables.build_dependencies.iter().map(find));
        }
        package
    }

    /// A package that is in no workspace is its own root.
    fn workspace_root(&self, file: &'f File<'f>, table: &PackageTable) -> &'f File<'f> {
        let stated = table.workspace.as_ref().map(|it| join_path(file.folder, it));
        let around = std::iter::once(file.folder).chain(folders_around(file.folder));
        let folders = stated.as_deref().into_iter().chain(around.map(|it| -> &str { it }));
        let mut files = folders.filter_map(|it| Some(&self.files[*self.by_folder.get(it)?]));
        files.find(|it| it.content.workspace.is_some()).unwrap_or(file)
    }

    /// The name that code uses for a dependency of `file`, and its package if that is in the tree.
    fn dependency(
        &self,
        file: &File<'_>,
        root: &File<'_>,
        key: &str,
        written: &Value,
    ) -> (&'static str, Option<usize>) {
        let shared = root.content.workspace.as_ref().and_then(|it| it.dependencies.get(key));
        let (from, written) = match shared.filter(|_| written.get("workspace").is_some()) {
            Some(shared) => (root, shared),
            None => (file, written),
        };
        let renamed = text(written, "package");
        let name = renamed.unwrap_or(key);
        let found = match text(written, "path") {
            Some(path) => self.package_at(from, path),
            None => self.patch(root, name).or_else(|| self.release(name, written)),
        };
        let own_name = found.filter(|_| renamed.is_none()).map(|it| self.files[it].library_name());
        (own_name.unwrap_or(crate_name(key)).as_str(), found)
    }

    fn package_at(&self, from: &File<'_>, path: &str) -> Option<usize> {
        let place = *self.by_folder.get(&*join_path(from.folder, path))?;
        self.files[place].content.package.is_some().then_some(place)
    }

    /// The local package that `[patch]` or `[replace]` puts in the place of a registry's.
    fn patch(&self, root: &File<'_>, name: &str) -> Option<usize> {
        let mut patches = root.content.patch.values().chain([&root.content.replace]).flatten();
        patches.find_map(|(key, patch)| {
            let patched = text(patch, "package").or(key.split([':', '@']).next());
            self.package_at(root, text(patch, "path").filter(|_| patched == Some(name))?)
        })
    }

    /// The tree's copy of a release of the package `name`, in a version that suits `written`.
    fn release(&self, name: &str, written: &Value) -> Option<usize> {
        let wanted = written.as_str().or(text(written, "version")).unwrap_or("*");
        let wanted = semver::VersionReq::parse(wanted).ok()?;
        let version = |place: usize| {
            let written = self.files[place].content.package.as_ref()?.version.as_ref()?;
            semver::Version::parse(written.as_str()?).ok().filter(|it| wanted.matches(it))
        };
        let suitable = self.releases.get(name)?.iter().filter_map(|&it| Some((version(it)?, it)));
        suitable.max().map(|(_, place)| place)
    }
}

pub fn text<'v>(table: &'v Value, key: &str) -> Option<&'v str> {
    table.get(key)?.as_str()
}

fn add_targets(package: &mut Package, file: &File<'_>, table: &PackageTable) {
    let (content, at) = (&file.content, |path: &str| join_path(file.folder, path));
    let kinds = [
        ("src/bin", &content.bin, table.autobins),
        ("tests", &content.test, table.autotests),
        ("benches", &content.bench, table.autobenches),
        ("examples", &content.example, table.autoexamples),
    ];
    let mut programs = Vec::new();
    for (usual_folder, targets, is_searched) in kinds {
        // In the first edition, listing one target of a kind turns the search for the rest off.
        let is_searched = is_searched.unwrap_or(!package.is_edition_2015 || targets.is_empty());
        package.searched.extend(is_searched.then(|| at(usual_folder)));
        let has_default_path = targets.iter().any(|it| it.path.is_none());
        if usual_folder == "src/bin" && (is_searched || has_default_path) {
            programs.push(at("src/main.rs"));
        }
        for Target { name, path } in targets {
            let usual = |end| at(&format!("{usual_folder}/{}{end}", name.as_deref().unwrap_or("")));
            match path {
                Some(path) => programs.push(at(path)),
                None => programs.extend([".rs", "/main.rs"].map(usual)),
            }
        }
    }
    package.listed.extend(programs.into_iter().map(|path| (path, TargetKind::Program)));
    if table.build != Some(Value::Boolean(false)) {
        let path = table.build.as_ref().and_then(Value::as_str).unwrap_or("build.rs");
        package.listed.insert(at(path), TargetKind::BuildScript);
    }
}
