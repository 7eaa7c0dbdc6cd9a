//! Where Python finds a module that is not in the tree: its standard library, and the packages of a
//! virtual environment or of the interpreter. A stub is read in the place of its module.

use std::sync::Arc;

use super::bodies;
use crate::graph::Dependency;
use crate::lang::conventions::{PYTHON, Place, Role};
use crate::lang::installed::{
    Disk, Finder, Machine, NOTHING, Once, Search, Support, version_order,
};
use crate::lang::paths::at_and_around;
use crate::semantics::{Importer, Unit};
use crate::text::path::{file_name, folder_of, join_path};

pub const SUPPORT: Support = Support {
    finder: || Box::<ModuleFinder>::default(),
    without_bodies: |_, text| bodies::without_bodies(text),
    without_internals: None,
};

/// A file of the project, and the command that installs what it lists.
const INSTALLERS: [(&str, &str); 5] = [
    ("uv.lock", "uv sync"),
    ("poetry.lock", "poetry install"),
    ("Pipfile.lock", "pipenv sync"),
    ("requirements.txt", "pip install -r requirements.txt"),
    ("pyproject.toml", "pip install -e ."),
];

#[derive(Default)]
struct ModuleFinder {
    /// By the folder of a virtual environment, or with "", for the interpreter on `PATH`.
    paths: Once<String, Arc<SearchPath>>,
    /// The name and version of what installed a package, by its site and its path there.
    distributions: Once<(String, String), (String, String)>,
}

struct SearchPath {
    standard: Option<String>,
    sites: Vec<String>,
}

impl Finder for ModuleFinder {
    fn find(&self, machine: &Machine, importer: Importer<'_>, path: &str) -> Search {
        let disk = &machine.disk;
        let context = importer
            .unit
            .map_or_else(|| environment(disk, importer.folder), |it| it.context.clone());
        let search_path = self.paths.get(context.clone(), || SearchPath::of(disk, &context).into());
        let Some(module) = search_path.absolute_name(importer, path) else { return NOTHING };
        let (top, inside) =
            module.split_once('.').map_or((&*module, String::new()), |(top, rest)| {
                (top, format!("/{}", rest.replace('.', "/")))
            });
        let is_standard = PYTHON.has(Place::Import, Role::Standard, top);
        let roots = if is_standard { search_path.standard.as_slice() } else { &search_path.sites };
        let find = |suffix: &str, extension| {
            roots.iter().find_map(|root| {
                Some((
                    root,
                    module_file(disk, &format!("{root}/{top}{suffix}{inside}"), extension)?,
                ))
            })
        };
        let (stub, code) = (find("-stubs", "pyi").or_else(|| find("", "pyi")), find("", "py"));
        let is_namespace = |root: &&String| disk.is_folder(&format!("{root}/{top}{inside}"));
        let Some(root) = code
            .as_ref()
            .or(stub.as_ref())
            .map(|it| it.0)
            .or_else(|| roots.iter().find(is_namespace))
        else {
            return missing(machine, importer, top, roots);
        };
        let (package, version) = match is_standard {
            true => (
                "python".to_owned(),
                file_name(root).trim_start_matches(char::is_alphabetic).to_owned(),
            ),
            // Many distributions may share a namespace.
            false if stub.is_none() && code.is_none() => Default::default(),
            false => {
                let path = outermost_package(disk, root, &module);
                self.distributions
                    .get((root.clone(), path.clone()), || distribution(disk, root, &path))
            }
        };
        let mut files = stub.into_iter().chain(code).map(|it| it.1);
        let (files, implementation) = (Vec::from_iter(files.next()), files.next());
        Ok(Unit {
            package,
            version,
            is_standard,
            module,
            files,
            implementation,
            context,
            family: 0,
        })
    }
}

/// A module with no source is compiled, unless nothing of its package is there.
fn missing(machine: &Machine, importer: Importer<'_>, top: &str, roots: &[String]) -> Search {
    let disk = &machine.disk;
    if PYTHON.has(Place::Import, Role::Standard, top) {
        return Err(Vec::from_iter(
            roots.is_empty().then(|| Dependency::missing("python", "", "install Python")),
        ));
    }
    let is_it = |name: &String| name.split(['.', '/']).next() == Some(top);
    if importer.unit.is_some() || roots.iter().any(|root| disk.list(root).iter().any(is_it)) {
        return NOTHING;
    }
    let mut installers = at_and_around(&machine.root)
        .flat_map(|folder| INSTALLERS.iter().map(move |it| (folder, it)));
    let installer =
        installers.find(|(folder, (file, _))| disk.is_file(&format!("{folder}/{file}")));
    let install = installer.map_or("pip install, with its package's name", |(_, it)| it.1);
    Err(vec![Dependency::missing(top, "", install)])
}

/// The virtual environment that is active, or else the nearest. Empty if there is none.
fn environment(disk: &Disk, folder: &str) -> String {
    let usual = [".venv", "venv", "env", ".env"];
    let beside = at_and_around(folder).flat_map(|it| usual.map(|name| format!("{it}/{name}")));
    let mut beside = beside.filter(|it| disk.is_folder(it) && !libraries(disk, it).is_empty());
    let named = |variable| disk.folders_in(variable).into_iter().next();
    named("VIRTUAL_ENV")
        .or_else(|| beside.next())
        .or_else(|| named("CONDA_PREFIX"))
        .unwrap_or_default()
}

impl SearchPath {
    fn of(disk: &Disk, environment: &str) -> SearchPath {
        let settings = disk.text(&format!("{environment}/pyvenv.cfg")).unwrap_or_default();
        let setting = |key: &str| {
            let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
            pairs.find(|it| it.0.trim() == key).map(|it| it.1.trim().replace('\\', "/"))
        };
        let own = if environment.is_empty() { Vec::new() } else { libraries(disk, environment) };
        // On Windows the interpreter lies in its prefix, and elsewhere in `bin`.
        let home = setting("home").into_iter().flat_map(|it| [folder_of(&it).to_owned(), it]);
        let prefixes = home.chain(disk.prefixes_of("python3")).chain(disk.prefixes_of("python"));
        let mut all =
            Vec::from_iter(own.iter().cloned().chain(prefixes.flat_map(|it| libraries(disk, &it))));
        all.retain(|it| disk.is_file(&format!("{it}/os.py")));
        let is_same_version = |it: &&String| own.iter().any(|own| file_name(own) == file_name(it));
        let standard = all.iter().find(is_same_version).or(all.first()).cloned();

        let mut sites = Vec::from_iter(own.iter().map(|it| format!("{it}/site-packages")));
        if let Some(standard) = &standard
            && (own.is_empty()
                || setting("include-system-site-packages").is_some_and(|it| it == "true"))
        {
            let (lib, name) = (folder_of(standard), file_name(standard));
            sites.extend(disk.in_home(&format!(".local/lib/{name}/site-packages")));
            sites.push(format!("{standard}/site-packages"));
            // Debian's places.
            sites.push(format!("{}/local/lib/{name}/dist-packages", folder_of(lib)));
            sites.push(format!("{lib}/python3/dist-packages"));
        }
        sites.retain(|it| disk.is_folder(it));
        let added = Vec::from_iter(sites.iter().flat_map(|site| added_by_path_files(disk, site)));
        SearchPath { standard, sites: [disk.folders_in("PYTHONPATH"), sites, added].concat() }
    }

    /// `path` without its leading dots. A relative import in the tree stays there.
    fn absolute_name(&self, importer: Importer<'_>, path: &str) -> Option<String> {
        let name = path.trim_start_matches('.');
        if name.len() == path.len() {
            return (!name.is_empty() && !name.contains(['/', '\\'])).then(|| name.to_owned());
        }
        importer.unit?;
        let folder = at_and_around(importer.folder).nth(path.len() - name.len() - 1)?;
        let roots = self.sites.iter().chain(&self.standard);
        let inside = roots
            .filter_map(|it| folder.strip_prefix(it)?.strip_prefix('/'))
            .min_by_key(|it| it.len())?;
        let package = inside.replacen("-stubs", "", 1).replace('/', ".");
        Some(format!("{package}.{name}").trim_end_matches('.').to_owned())
    }
}

/// The folders such as `lib/python3.12` under `prefix`, the newest first.
fn libraries(disk: &Disk, prefix: &str) -> Vec<String> {
    let mut all = disk.folders_starting(&format!("{prefix}/lib"), "python3");
    all.sort_by_key(|it| std::cmp::Reverse(version_order(file_name(it))));
    all.extend(Some(format!("{prefix}/Lib")).filter(|it| all.is_empty() && disk.is_folder(it)));
    all
}

/// The folders that editable installs add.
fn added_by_path_files(disk: &Disk, site: &str) -> Vec<String> {
    let names = disk.list(site);
    let texts = names
        .iter()
        .filter(|it| it.ends_with(".pth"))
        .filter_map(|it| disk.text(&format!("{site}/{it}")));
    let is_path =
        |line: &&str| !line.is_empty() && !line.starts_with('#') && !line.starts_with("import");
    let paths = texts.flat_map(|text| {
        Vec::from_iter(text.lines().filter(is_path).map(|it| join_path(site, it)))
    });
    paths.filter(|it| disk.is_folder(it)).collect()
}

fn module_file(disk: &Disk, stem: &str, extension: &str) -> Option<String> {
    // One listing answers for all the modules of a folder.
    let has = |path: &str| {
        disk.list(folder_of(path)).iter().any(|it| it.trim_end_matches('/') == file_name(path))
    };
    let package = has(stem).then(|| format!("{stem}/__init__.{extension}"));
    package.into_iter().chain([format!("{stem}.{extension}")]).find(|it| has(it))
}

/// The path of the first part of `module` that is no namespace. Many distributions share `google`,
/// but one has `google/protobuf`.
fn outermost_package(disk: &Disk, site: &str, module: &str) -> String {
    let path = module.replace('.', "/");
    let is_package = |it: &&str| module_file(disk, &format!("{site}/{it}"), "py").is_some();
    let first = path.split('/').next().unwrap_or_default();
    at_and_around(&path)
        .filter(|it| !it.is_empty())
        .filter(is_package)
        .last()
        .unwrap_or(first)
        .to_owned()
}

/// The name and version of what installed the module at the path `top` in `site`.
fn distribution(disk: &Disk, site: &str, top: &str) -> (String, String) {
    let names = disk.list(site);
    let all =
        names.iter().filter_map(|it| Some((it.strip_suffix(".dist-info/")?.split_once('-')?, it)));
    let by_name = all.clone().find(|((name, _), _)| name.eq_ignore_ascii_case(top));
    let lists_it = |folder: &str| {
        let listed = disk.text(&format!("{site}/{folder}top_level.txt"));
        listed.is_some_and(|text| text.lines().any(|it| it == top))
    };
    // The list of files is far longer, so it is the last to be read.
    let has_its_files = |folder: &str| {
        let is_its =
            |line: &str| line.strip_prefix(top).is_some_and(|it| it.starts_with(['/', '.']));
        disk.text(&format!("{site}/{folder}RECORD")).is_some_and(|text| text.lines().any(is_its))
    };
    let found = by_name
        .or_else(|| all.clone().find(|it| lists_it(it.1)))
        .or_else(|| all.clone().find(|it| has_its_files(it.1)));
    let (name, version) = found.map_or((top, ""), |it| it.0);
    (name.replace(['_', '/'], "-"), version.to_owned())
}
