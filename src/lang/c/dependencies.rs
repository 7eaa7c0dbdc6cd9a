//! Where a compiler finds the system's headers.

use std::sync::OnceLock;

use crate::lang::installed::{Disk, Finder, Machine, Search, Support, version_order};
use crate::lang::language_of_dependency;
use crate::semantics::{Importer, Unit};
use crate::text::path::{file_name, join_path};

// A header is read as quickly as it could be shortened.
pub const SUPPORT: Support = Support { finder: || Box::<HeaderFinder>::default(), ..Support::NONE };

#[derive(Default)]
struct HeaderFinder {
    folders: OnceLock<Vec<String>>,
}

impl Finder for HeaderFinder {
    /// `include` starts with its `"` or `<`.
    fn find(&self, machine: &Machine, importer: Importer<'_>, include: &str) -> Search {
        let folders = self.folders.get_or_init(|| system_folders(&machine.disk));
        let written = include
            .get(1..)
            .filter(|it| !it.starts_with('/') && !it.contains(".."))
            .unwrap_or_default();
        let beside = importer.unit.filter(|_| include.starts_with('"')).map(|_| importer.folder);
        let mut paths = beside
            .into_iter()
            .chain(folders.iter().map(String::as_str))
            .map(|it| join_path(it, written));
        let file =
            paths.find(|it| language_of_dependency(it).is_some() && machine.disk.is_file(it));
        let unit =
            |file| Unit { package: "system headers".into(), files: vec![file], ..Unit::default() };
        file.map(unit).ok_or(Vec::new())
    }
}

fn system_folders(disk: &Disk) -> Vec<String> {
    let mut folders =
        ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"].map(|it| disk.folders_in(it)).concat();
    let sdk = disk.folders_in("SDKROOT").into_iter().map(|it| it + "/usr");
    let mut prefixes = sdk.chain(["cc", "gcc", "clang"].iter().flat_map(|it| disk.prefixes_of(it)));
    let Some(prefix) = prefixes.find(|it| disk.is_folder(&format!("{it}/include"))) else {
        return folders;
    };
    let include = format!("{prefix}/include");
    let newest = |folder: &str| {
        disk.folders_starting(&format!("{folder}/c++"), "")
            .into_iter()
            .max_by_key(|it| version_order(file_name(it)))
    };
    // Debian keeps what differs by platform in a folder such as `x86_64-linux-gnu`.
    let for_platform = disk.folders_starting(&include, &format!("{}-", std::env::consts::ARCH));
    folders.extend(newest(&include));
    folders.push(format!("{prefix}/local/include"));
    folders.extend(for_platform.into_iter().chain([include]));
    folders
}
