//! What packaging and test configuration say: where imports start, and which functions are scripts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use toml::Value;

use crate::semantics::Layout;
use crate::text::path::{file_name, folder_of, join_path};

/// The settings under `tool` in `pyproject.toml` that list source roots. A path passes through
/// arrays of tables.
const ROOT_SETTINGS: [&str; 14] = [
    "setuptools.packages.find.where",
    "poetry.packages.from",
    "hatch.build.sources",
    "hatch.build.dev-mode-dirs",
    "hatch.build.targets.wheel.sources",
    "pdm.build.package-dir",
    "uv.build-backend.module-root",
    "maturin.python-source",
    "pytest.pythonpath",
    "pytest.ini_options.pythonpath",
    "pyright.extraPaths",
    "mypy.mypy_path",
    "ty.environment.root",
    "ty.environment.extra-paths",
];

/// Likewise, those that list the folders of top-level packages.
const PACKAGE_SETTINGS: [&str; 2] = ["hatch.build.packages", "hatch.build.targets.wheel.packages"];

/// All paths are absolute.
#[derive(Default, Hash)]
pub struct Projects {
    /// By the folder of each project, the source roots that it declares.
    pub roots: BTreeMap<String, Vec<String>>,
    /// The folders that are installed under another name than their own, with that name.
    pub renamed: BTreeMap<String, String>,
    /// The qualified names of the functions that are installed as commands or plugins.
    pub scripts: BTreeSet<String>,
}

impl Projects {
    pub fn read(layout: &mut Layout<'_, '_>) -> Projects {
        let mut projects = Projects::default();
        for manifest in layout.all_manifests() {
            let (folder, text) = (folder_of(&manifest.path), manifest.text.as_str());
            let outcome = match file_name(&manifest.path) {
                "pyproject.toml" => projects.read_pyproject(folder, text),
                "setup.cfg" | "pytest.ini" | "tox.ini" => projects.read_ini(folder, text),
                "setup.py" => {
                    projects.read_setup_script(folder, text);
                    Ok(())
                }
                _ => Ok(()),
            };
            outcome.unwrap_or_else(|cause| layout.reject(manifest, cause));
        }
        projects
    }

    fn read_pyproject(&mut self, folder: &str, text: &str) -> Result<(), String> {
        self.add_roots(folder, []);
        let table =
            Value::Table(text.parse().map_err(|it: toml::de::Error| it.message().to_owned())?);
        self.find_scripts(&table, false);
        let setting = |path: &str| values_at(&table, &format!("tool.{path}"));
        for value in ROOT_SETTINGS.into_iter().flat_map(setting) {
            self.add_roots(folder, value.as_str());
            // Hatch's `sources` may be a table from folders to packages.
            for (path, package) in pairs(value) {
                self.add_package(folder, package, path);
            }
        }
        for package in PACKAGE_SETTINGS.into_iter().flat_map(setting).filter_map(Value::as_str) {
            self.add_roots(folder, [folder_of(package.trim_matches('/'))]);
        }
        for (package, path) in setting("setuptools.package-dir").into_iter().flat_map(pairs) {
            self.add_package(folder, package, path);
        }
        Ok(())
    }

    fn find_scripts(&mut self, value: &Value, is_listed: bool) {
        value.as_str().filter(|_| is_listed).into_iter().for_each(|it| self.add_script(it));
        for (key, inner) in value.as_table().into_iter().flatten() {
            self.find_scripts(
                inner,
                is_listed || key.ends_with("scripts") || key == "entry-points",
            );
        }
    }

    fn read_ini(&mut self, folder: &str, text: &str) -> Result<(), String> {
        for (section, key, line) in ini_lines(text)? {
            let (left, right) = line.split_once('=').unwrap_or(("", line));
            match (section, key) {
                ("options", "package_dir") => self.add_package(folder, left.trim(), right.trim()),
                ("options.packages.find", "where") => self.add_roots(folder, [line]),
                ("pytest" | "tool:pytest", "pythonpath") => {
                    self.add_roots(folder, line.split_whitespace());
                }
                ("options.entry_points", _) => self.add_script(right),
                ("metadata", _) => self.add_roots(folder, []),
                _ => {}
            }
        }
        Ok(())
    }

    /// It is a program, so only a `package_dir` that is written out can be read.
    fn read_setup_script(&mut self, folder: &str, text: &str) {
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [r"(?-u:package_dir\s*=\s*)\{[^{}]*\}", r#"["']([^"']*)["'] *: *["']([^"']*)["']"#]
                .map(|it| Regex::new(it).expect("it is valid"))
        });
        // A package's own module may be called `setup` too.
        if !text.contains("setuptools") && !text.contains("distutils") {
            return;
        }
        self.add_roots(folder, []);
        let table = PATTERNS[0].find(text).map_or("", |it| it.as_str());
        for (_, [package, path]) in PATTERNS[1].captures_iter(table).map(|it| it.extract()) {
            self.add_package(folder, package, path);
        }
    }

    /// `tool.cli:main [extra]`
    fn add_script(&mut self, script: &str) {
        let function = script.split('[').next().unwrap_or_default();
        self.scripts.insert(function.replace(' ', "").replace(':', "."));
    }

    fn add_roots<'a>(&mut self, folder: &str, roots: impl IntoIterator<Item = &'a str>) {
        let roots = roots.into_iter().map(|root| join_path(folder, root));
        self.roots.entry(folder.to_owned()).or_default().extend(roots);
    }

    /// `package` is installed from `path`. With no name, all the packages there are.
    fn add_package(&mut self, folder: &str, package: &str, path: &str) {
        match package.trim_matches(['"', '\'']) {
            "" => self.add_roots(folder, [path]),
            name => _ = self.renamed.insert(join_path(folder, path), name.replace('/', ".")),
        }
    }
}

/// The values at a dotted path, with arrays flattened.
fn values_at<'v>(table: &'v Value, path: &str) -> Vec<&'v Value> {
    path.split('.').fold(vec![table], |values, key| {
        let inner = values.into_iter().filter_map(|value| value.get(key));
        inner.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice)).collect()
    })
}

fn pairs(table: &Value) -> impl Iterator<Item = (&str, &str)> {
    let entries = table.as_table().into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

/// Each line of each value, with its section and key.
fn ini_lines(text: &str) -> Result<Vec<(&str, &str, &str)>, String> {
    let (mut lines, mut section, mut key) = (Vec::new(), "", "");
    for (line, number) in text.lines().zip(1..) {
        let mut value = line.trim();
        if value.is_empty() || value.starts_with(['#', ';']) {
            continue;
        }
        if key.is_empty() || !line.starts_with([' ', '\t']) {
            if let Some((name, _)) = value.strip_prefix('[').and_then(|it| it.split_once(']')) {
                (section, key) = (name, "");
                continue;
            }
            let fault = || format!("line {number}: neither a section nor a setting");
            let (name, rest) = value.split_once(['=', ':']).ok_or_else(fault)?;
            (key, value) = (name.trim(), rest.trim());
        }
        lines.extend((!value.is_empty()).then_some((section, key, value)));
    }
    Ok(lines)
}
