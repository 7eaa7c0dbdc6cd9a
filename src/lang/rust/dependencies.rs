//! Where cargo keeps the crates that a lock file names, and where rustup keeps the standard library.

use std::sync::{Arc, OnceLock};

use semver::{Version, VersionReq};
use toml::Value;

use super::bodies;
use super::cargo::text;
use super::crates::STANDARD_CRATES;
use crate::graph::Dependency;
use crate::lang::installed::{Disk, Finder, Machine, NOTHING, Once, Search, Support};
use crate::lang::paths::at_and_around;
use crate::semantics::{Importer, Unit};
use crate::text::path::{file_name, folder_of, join_path};

pub const SUPPORT: Support = Support {
    finder: || Box::<CrateFinder>::default(),
    without_bodies: |_, text| bodies::without_bodies(text),
    without_internals: Some(|_, text| bodies::without_internals(text)),
};

/// The parts of a package that its users never call into.
const UNREAD: [&str; 6] = ["tests/", "tests.rs", "benches/", "examples/", "bin/", "target/"];

/// A repository's packages lie at most this deep.
const MAX_PACKAGE_DEPTH: usize = 3;

#[derive(Default)]
struct CrateFinder {
    standard: OnceLock<Search>,
    /// Manifests and lock files, by path.
    tables: Once<String, Option<Arc<Value>>>,
}

impl Finder for CrateFinder {
    fn find(&self, machine: &Machine, importer: Importer<'_>, name: &str) -> Search {
        let disk = &machine.disk;
        if STANDARD_CRATES.contains(&name) {
            return self.standard.get_or_init(|| self.standard_library(machine)).clone();
        }
        let around = || {
            at_and_around(importer.folder)
                .filter_map(|it| Some((it, self.table(disk, it, "Cargo.toml")?)))
        };
        let Some((folder, manifest)) = around().next() else { return NOTHING };
        let Some((key, own)) = dependency(&manifest, name) else { return NOTHING };
        let inherited = own.get("workspace").and_then(|_| {
            around().find_map(|(it, manifest)| {
                Some((it, dependency(manifest.get("workspace")?, name)?.1.clone()))
            })
        });
        let (base, written) = inherited.unwrap_or((folder, own.clone()));
        let package = text(&written, "package").unwrap_or(key);
        let context = match importer.unit {
            Some(unit) => &unit.context,
            None => at_and_around(folder)
                .find(|it| disk.is_file(&format!("{it}/Cargo.lock")))
                .unwrap_or(folder),
        };
        let wanted = written
            .as_str()
            .or(text(&written, "version"))
            .and_then(|it| VersionReq::parse(it).ok());
        let suits = |version: &str| {
            Version::parse(version)
                .ok()
                .filter(|it| wanted.as_ref().is_none_or(|wanted| wanted.matches(it)))
        };

        let lock = self.table(disk, context, "Cargo.lock");
        let locked = lock.iter().filter_map(|it| it.get("package")?.as_array()).flatten();
        let locked = locked.filter(|it| text(it, "name") == Some(package));
        let locked = locked.max_by_key(|it| text(it, "version").and_then(suits));
        let version = locked.and_then(|it| text(it, "version"));
        let local = text(&written, "path").map(|it| join_path(base, it));
        let local = local.or_else(|| self.patch(disk, context, package));
        let found = match (local, locked.and_then(|it| text(it, "source"))) {
            (Some(path), _) => Some(path),
            (_, Some(source)) if source.starts_with("git+") => self.checkout(disk, source, package),
            _ => {
                let releases = releases(disk, context, package).into_iter();
                let releases =
                    releases.filter_map(|it| Some((suits(&self.version_in(disk, &it)?)?, it)));
                let is_locked = |it: &(Version, String)| {
                    version.is_none_or(|locked| it.0.to_string() == locked)
                };
                releases.filter(is_locked).max().map(|it| it.1)
            }
        };
        let unit = found.and_then(|folder| self.library(disk, &folder));
        let unit = unit.map(|it| Unit { package: package.into(), context: context.into(), ..it });
        unit.ok_or_else(|| {
            vec![Dependency::missing(package, version.unwrap_or_default(), "cargo fetch")]
        })
    }
}

impl CrateFinder {
    fn table(&self, disk: &Disk, folder: &str, name: &str) -> Option<Arc<Value>> {
        let path = format!("{folder}/{name}");
        self.tables.get(path.clone(), || Some(Value::Table(disk.text(&path)?.parse().ok()?).into()))
    }

    /// The folder that the `[patch]` tables of the manifest in `root` put in the place of `package`.
    fn patch(&self, disk: &Disk, root: &str, package: &str) -> Option<String> {
        let manifest = self.table(disk, root, "Cargo.toml")?;
        let mut registries = manifest.get("patch")?.as_table()?.values();
        registries.find_map(|it| Some(join_path(root, text(it.get(package)?, "path")?)))
    }

    fn version_in(&self, disk: &Disk, folder: &str) -> Option<String> {
        text(self.table(disk, folder, "Cargo.toml")?.get("package")?, "version").map(String::from)
    }

    /// The library of the package in `folder`. Its root is the first file.
    fn library(&self, disk: &Disk, folder: &str) -> Option<Unit> {
        let manifest = self.table(disk, folder, "Cargo.toml")?;
        let stated = |key| text(manifest.get("lib")?, key);
        let root = join_path(folder, stated("path").unwrap_or("src/lib.rs"));
        (root.starts_with(folder) && root.ends_with(".rs") && disk.is_file(&root)).then_some(())?;
        Some(Unit {
            module: stated("name").or(text(manifest.get("package")?, "name"))?.replace('-', "_"),
            version: self.version_in(disk, folder).unwrap_or_default(),
            // A procedural macro's code runs in the compiler, and nobody calls it.
            files: match manifest.get("lib").and_then(|it| it.get("proc-macro")) {
                Some(Value::Boolean(true)) => Vec::new(),
                _ => files_of_crate(disk, &root, &[]),
            },
            ..Unit::default()
        })
    }

    /// `source` is `git+https://host/owner/name?branch=main#COMMIT`.
    fn checkout(&self, disk: &Disk, source: &str, package: &str) -> Option<String> {
        let (url, commit) = source.split_once('#')?;
        let name = file_name(url.split('?').next()?.trim_end_matches('/')).trim_end_matches(".git");
        let checkouts = disk.folder_or("CARGO_HOME", ".cargo")? + "/git/checkouts";
        let clones = disk.folders_starting(&checkouts, "").into_iter();
        let clones = clones.filter(|it| {
            file_name(it).rsplit_once('-').is_some_and(|it| it.0.eq_ignore_ascii_case(name))
        });
        let mut level = Vec::from_iter(clones.flat_map(|it| disk.folders_starting(&it, "")));
        level.retain(|it| commit.starts_with(file_name(it)));
        let is_package = |folder: &&String| {
            let manifest = self.table(disk, folder, "Cargo.toml");
            manifest.is_some_and(|it| {
                it.get("package").and_then(|it| text(it, "name")) == Some(package)
            })
        };
        for _ in 0..=MAX_PACKAGE_DEPTH {
            if let Some(found) = level.iter().find(is_package) {
                return Some(found.clone());
            }
            level = level.iter().flat_map(|it| disk.folders_starting(it, "")).collect();
        }
        None
    }

    /// `std`, `core` and `alloc` are one unit, since each of the first's users needs them all.
    fn standard_library(&self, machine: &Machine) -> Search {
        let disk = &machine.disk;
        let sysroots = self.toolchain(machine).into_iter().chain(disk.prefixes_of("rustc"));
        let usual = sysroots.map(|it| it + "/lib/rustlib/src/rust/library");
        let mut libraries = disk.folders_in("RUST_SRC_PATH").into_iter().chain(usual);
        let Some(library) = libraries.find(|it| disk.is_file(&format!("{it}/std/src/lib.rs")))
        else {
            return Err(vec![Dependency::missing("std", "", "rustup component add rust-src")]);
        };
        let roots = STANDARD_CRATES.iter().map(|name| format!("{library}/{name}/src/lib.rs"));
        // Half of `std` is for one platform or another: all of `sys`, which is private, and of `os`.
        let for_target =
            ["fd/", "unix/", "windows/", &format!("{}/", machine.settings.os)].map(String::from);
        let systems = disk.list(&format!("{library}/std/src/os"));
        let others = systems.iter().filter(|it| it.ends_with('/') && !for_target.contains(it));
        let unread =
            Vec::from_iter(others.map(|it| format!("/os/{it}")).chain(["/std/src/sys/".into()]));
        let files = roots.flat_map(|root| files_of_crate(disk, &root, &unread)).collect();
        Ok(Unit {
            package: "std".into(),
            module: "std".into(),
            is_standard: true,
            files,
            ..Unit::default()
        })
    }

    /// The folder of the toolchain that rustup would choose in the tree.
    fn toolchain(&self, machine: &Machine) -> Option<String> {
        let (disk, rustup) = (&machine.disk, machine.disk.folder_or("RUSTUP_HOME", ".rustup")?);
        let stated =
            at_and_around(&machine.root).find_map(|it| self.table(disk, it, "rust-toolchain.toml"));
        let settings = self.table(disk, &rustup, "settings.toml");
        let channels = [
            disk.variable("RUSTUP_TOOLCHAIN"),
            stated.as_ref().and_then(|it| text(it.get("toolchain")?, "channel")),
            settings.as_ref().and_then(|it| text(it, "default_toolchain")),
        ];
        let mut installed = channels
            .into_iter()
            .flatten()
            .flat_map(|it| disk.folders_starting(&format!("{rustup}/toolchains"), it));
        installed.next()
    }
}

/// The key and the value under which a manifest lists the crate that code calls `name`. A library's
/// name may lack its package's hyphens: `md-5` has `md5`.
fn dependency<'v>(manifest: &'v Value, name: &str) -> Option<(&'v str, &'v Value)> {
    let for_targets =
        manifest.get("target").and_then(Value::as_table).into_iter().flat_map(|it| it.values());
    let tables = std::iter::once(manifest).chain(for_targets).flat_map(|it| {
        ["dependencies", "dev-dependencies", "build-dependencies"]
            .map(|key| it.get(key)?.as_table())
    });
    let entries = Vec::from_iter(tables.flatten().flatten().map(|(key, it)| (key.as_str(), it)));
    let find = |hyphen| entries.iter().copied().find(|(key, _)| key.replace('-', hyphen) == name);
    find("_").or_else(|| find(""))
}

/// The folders that hold a release of `package`, in the project's `vendor` or cargo's registries.
fn releases(disk: &Disk, project: &str, package: &str) -> Vec<String> {
    let cargo = disk.folder_or("CARGO_HOME", ".cargo");
    let registries =
        cargo.into_iter().flat_map(|it| disk.folders_starting(&format!("{it}/registry/src"), ""));
    let stores = std::iter::once(format!("{project}/vendor")).chain(registries);
    let is_release = |folder: &String| {
        let rest = &file_name(folder)[package.len()..];
        rest.is_empty() || rest.strip_prefix('-').is_some_and(|it| Version::parse(it).is_ok())
    };
    stores.flat_map(|it| disk.folders_starting(&it, package)).filter(is_release).collect()
}

/// `root` first, and then all the source in its folder, but for the folders that end as `unread` do.
fn files_of_crate(disk: &Disk, root: &str, unread: &[String]) -> Vec<String> {
    let (mut files, mut folders) = (vec![root.to_owned()], vec![folder_of(root).to_owned()]);
    while let Some(folder) = folders.pop() {
        for name in disk.list(&folder).iter().filter(|it| !UNREAD.contains(&it.as_str())) {
            let path = format!("{folder}/{}", name.trim_end_matches('/'));
            match name.ends_with('/') {
                true if unread.iter().any(|it| format!("{path}/").ends_with(it)) => {}
                true => folders.push(path),
                false => files.extend((name.ends_with(".rs") && path != root).then_some(path)),
            }
        }
    }
    files
}
