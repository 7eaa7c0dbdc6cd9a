//! Where `go` finds a package that is not in the tree: its root, `vendor`, the module cache or GOPATH.

use std::sync::{Arc, OnceLock};

use super::constraints;
use super::modfile::ModFile;
use crate::graph::Dependency;
use crate::lang::installed::{Disk, Finder, Machine, NOTHING, Once, Search, Support};
use crate::lang::paths::at_and_around;
use crate::lang::shared::bodies::{self, Bracket, Syntax, Treatment};
use crate::semantics::{Importer, Unit};
use crate::text::path::join_path;

pub const SUPPORT: Support = Support {
    finder: || Box::<GoFinder>::default(),
    without_bodies: |_, text| bodies::without_bodies(text, &SYNTAX),
    without_internals: None,
};

const SYNTAX: Syntax = Syntax {
    comments_nest: false,
    has_raw_strings: false,
    treat: |Bracket { head, rest, .. }| {
        let is_type = ["struct", "interface"].iter().any(|it| head.trim_end().ends_with(it));
        if rest.starts_with('{') && !is_type { Treatment::Empty } else { Treatment::Keep }
    },
};

#[derive(Default)]
struct GoFinder {
    /// The standard library's `src`, and its version.
    standard: OnceLock<Option<(String, String)>>,
    /// By the folder of a `go.mod`.
    builds: Once<String, Arc<[Module]>>,
}

/// One that a build uses.
struct Module {
    path: String,
    version: String,
    /// Where it is, if it is installed.
    folder: Option<String>,
}

impl Finder for GoFinder {
    fn find(&self, machine: &Machine, importer: Importer<'_>, path: &str) -> Search {
        let disk = &machine.disk;
        if path == "C" || path.split('/').any(|it| matches!(it, "" | "." | "..")) {
            return NOTHING;
        }
        let has_domain = path.split('/').next().is_some_and(|it| it.contains('.'));
        let standard = self.standard.get_or_init(|| standard_library(disk));
        if let Some((src, version)) = standard
            && (!has_domain || importer.unit.is_some_and(|it| it.is_standard))
            && let Some(unit) = package(
                machine,
                path,
                &format!("{src}{}/{path}", if has_domain { "/vendor" } else { "" }),
            )
        {
            return Ok(Unit {
                package: "go".into(),
                version: version.clone(),
                is_standard: true,
                ..unit
            });
        }
        let has_manifest = |folder: &&str| disk.is_file(&format!("{folder}/go.mod"));
        let context = match importer.unit {
            Some(unit) => &unit.context,
            None => at_and_around(importer.folder).find(has_manifest).unwrap_or_default(),
        };
        let modules = self.builds.get(context.to_owned(), || modules(disk, context));
        let module =
            at_and_around(path).find_map(|it| modules.iter().find(|module| module.path == it));
        let in_module = module
            .and_then(|it| Some(format!("{}{}", it.folder.as_ref()?, &path[it.path.len()..])));
        // There a module's folder may lack its major version, as in `/v2`.
        let is_version =
            |part: &&str| part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
        let plain = Vec::from_iter(path.split('/').filter(|it| !is_version(it))).join("/");
        let in_gopath = gopath(disk)
            .into_iter()
            .flat_map(|it| [path, &plain].map(|path| format!("{it}/src/{path}")));
        let folders = [format!("{context}/vendor/{path}")].into_iter().chain(in_module);
        let folders = Vec::from_iter(folders.chain(in_gopath));
        let has_source = |folder: &String| disk.list(folder).iter().any(|it| it.ends_with(".go"));
        let (name, version) = module.map_or((path, ""), |it| (&it.path, &it.version));
        match folders.iter().find_map(|folder| package(machine, path, folder)) {
            Some(unit) => Ok(Unit {
                package: name.into(),
                version: version.into(),
                context: context.into(),
                ..unit
            }),
            // All its files are for other platforms.
            None if folders.iter().any(has_source) => NOTHING,
            None if module.is_some() || has_domain => {
                Err(vec![Dependency::missing(name, version, "go mod download")])
            }
            None if standard.is_none() => {
                Err(vec![Dependency::missing("go", "", "install Go, or set GOROOT")])
            }
            None => NOTHING,
        }
    }
}

fn standard_library(disk: &Disk) -> Option<(String, String)> {
    let mut roots = disk.folders_in("GOROOT").into_iter().chain(disk.prefixes_of("go"));
    let root = roots.find(|it| disk.is_folder(&format!("{it}/src")))?;
    let version = disk.text(&format!("{root}/VERSION")).unwrap_or_default();
    let version = version.lines().next().and_then(|it| it.strip_prefix("go")).unwrap_or_default();
    Some((format!("{root}/src"), version.to_owned()))
}

fn gopath(disk: &Disk) -> Vec<String> {
    match disk.variable("GOPATH") {
        Some(_) => disk.folders_in("GOPATH"),
        None => Vec::from_iter(disk.in_home("go")),
    }
}

/// The main module of the `go.mod` in `folder`, the others of its workspace, and those that it requires.
fn modules(disk: &Disk, folder: &str) -> Arc<[Module]> {
    let text = disk.text(&format!("{folder}/go.mod")).unwrap_or_default();
    let file = ModFile::parse(&text).0;
    let in_gopath = gopath(disk).into_iter().map(|it| it + "/pkg/mod");
    let cache = disk.folders_in("GOMODCACHE").into_iter().chain(in_gopath).next();
    let required = file.versions.iter().map(|(&path, &version)| {
        let (source, version) = file.replacement(path, version).unwrap_or((path, version));
        let folder = match source.starts_with(['.', '/']) {
            true => Some(join_path(folder, source)),
            false => {
                cache.as_ref().map(|it| format!("{it}/{}", escaped(&format!("{source}@{version}"))))
            }
        };
        Module { path: path.into(), version: version.into(), folder }
    });
    let work =
        at_and_around(folder).find_map(|it| Some((it, disk.text(&format!("{it}/go.work"))?)));
    let used = work.iter().flat_map(|(base, text)| {
        ModFile::parse(text).0.uses.into_iter().map(|it| join_path(base, it))
    });
    let local = std::iter::once(folder.to_owned()).chain(used).filter_map(|folder| {
        let path = ModFile::parse(&disk.text(&format!("{folder}/go.mod"))?).0.module?.to_owned();
        Some(Module { path, version: String::new(), folder: Some(folder) })
    });
    local.chain(required).collect()
}

/// The module cache writes a capital as `!` and the small letter.
fn escaped(path: &str) -> String {
    let letters =
        path.chars().map(|it| (it.is_ascii_uppercase().then_some('!'), it.to_ascii_lowercase()));
    letters.flat_map(|(mark, letter)| mark.into_iter().chain([letter])).collect()
}

/// The package in `folder`, without its tests and the files that are named for other platforms.
fn package(machine: &Machine, path: &str, folder: &str) -> Option<Unit> {
    let platform = machine.settings.platform();
    let is_compiled = |name: &&String| {
        name.ends_with(".go")
            && !name.ends_with("_test.go")
            && !name.starts_with(['_', '.'])
            && constraints::of_name(name).all(|it| constraints::holds(it, platform) != Some(false))
    };
    let names = machine.disk.list(folder);
    let files = Vec::from_iter(names.iter().filter(is_compiled).map(|it| format!("{folder}/{it}")));
    (!files.is_empty()).then(|| Unit { module: path.into(), files, ..Unit::default() })
}
