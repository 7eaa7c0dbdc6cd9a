//! Where the source of an outside package is: in the JDK's `src.zip`, or in a source jar that Maven
//! or Gradle has downloaded.

mod artifacts;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use self::artifacts::{Artifact, Repositories};
use crate::graph::Dependency;
use crate::lang::installed::{Disk, Finder, Machine, Once, Search, Support};
use crate::lang::shared::bodies::{self, Bracket, Syntax, Treatment, has_word};
use crate::semantics::{Importer, Unit, folder_of};

pub const SUPPORT: Support = Support {
    finder: || Box::<PackageFinder>::default(),
    // Kotlin infers results from bodies.
    without_bodies: |path, text| match path.ends_with(".java") {
        true => bodies::without_bodies(text, &JAVA),
        false => text.to_owned(),
    },
    without_internals: None,
};

const JAVA: Syntax = Syntax {
    comments_nest: false,
    has_raw_strings: false,
    treat: |Bracket { head, rest, .. }| {
        let is_type =
            || ["class", "interface", "enum", "record"].iter().any(|it| has_word(head, it));
        if rest.starts_with('{') && !is_type() { Treatment::Empty } else { Treatment::Keep }
    },
};

/// The paths of an archive's files, by package. `None` if it cannot be read.
type Contents = Option<Arc<BTreeMap<String, Vec<String>>>>;

#[derive(Default)]
struct PackageFinder {
    /// The path of its `src.zip`, and its version.
    jdk: OnceLock<Option<(String, String)>>,
    repositories: OnceLock<Repositories>,
    /// By the folder of a project, or the coordinates of an artifact.
    class_paths: Once<String, Arc<[Artifact]>>,
    contents: Once<String, Contents>,
}

impl Finder for PackageFinder {
    fn find(&self, machine: &Machine, importer: Importer<'_>, package: &str) -> Search {
        let disk = &machine.disk;
        let unit = |archive: &str| {
            let files = self.contents(disk, archive)?.get(package)?.clone();
            Some(Unit { module: package.to_owned(), files, ..Unit::default() })
        };
        let jdk = self.jdk.get_or_init(|| jdk(disk));
        if let Some((archive, version)) = jdk
            && let Some(unit) = unit(archive)
        {
            return Ok(Unit {
                package: "jdk".into(),
                version: version.clone(),
                is_standard: true,
                ..unit
            });
        }
        if package.starts_with("java.") {
            let is_read = jdk.as_ref().is_some_and(|it| self.contents(disk, &it.0).is_some());
            let advice = "install a JDK with its src.zip, or set JAVA_HOME";
            return Err(Vec::from_iter((!is_read).then(|| Dependency::missing("jdk", "", advice))));
        }
        let class_path = self.class_path(machine, importer);
        let found = class_path.iter().find_map(|it| Some((it, unit(it.sources.as_ref()?)?)));
        let Some((artifact, unit)) = found else {
            let is_read = |it: &Artifact| {
                it.sources.as_ref().is_some_and(|it| self.contents(disk, it).is_some())
            };
            let missing = class_path.iter().filter(|it| it.may_hold(package) && !is_read(it));
            return Err(missing.filter_map(Artifact::as_missing).collect());
        };
        let context = format!("{}:{}", artifact.name, artifact.version);
        Ok(Unit {
            package: artifact.name.clone(),
            version: artifact.version.clone(),
            context,
            ..unit
        })
    }
}

impl PackageFinder {
    fn class_path(&self, machine: &Machine, importer: Importer<'_>) -> Arc<[Artifact]> {
        let repositories = self.repositories.get_or_init(|| Repositories::new(&machine.disk));
        // Both build tools keep a project's sources under its `src`.
        let inside = format!("{}/", importer.folder);
        let project = inside.rsplit_once("/src/").map_or(&*machine.root, |it| it.0);
        let context = importer.unit.map_or(project, |it| &it.context);
        self.class_paths.get(context.to_owned(), || match importer.unit {
            Some(unit) => repositories.around_artifact(&machine.disk, &unit.package, &unit.version),
            None => repositories.of_project(&machine.disk, project),
        })
    }

    fn contents(&self, disk: &Disk, archive: &str) -> Contents {
        self.contents.get(archive.to_owned(), || {
            let mut names = disk.entries(archive).ok()?;
            names.retain(|it| {
                it.ends_with(".kt") || it.ends_with(".java") && !it.ends_with("-info.java")
            });
            names.sort_unstable();
            let mut packages: BTreeMap<String, Vec<String>> = BTreeMap::new();
            for name in names {
                // The JDK has a folder for each module, and Kotlin one for each source set.
                let inner =
                    name.split_once('/').filter(|it| it.0.contains('.') || it.0.ends_with("Main"));
                let package = folder_of(inner.map_or(&name, |it| it.1)).replace('/', ".");
                packages.entry(package).or_default().push(format!("{archive}!/{name}"));
            }
            Some(packages.into())
        })
    }
}

fn jdk(disk: &Disk) -> Option<(String, String)> {
    let mut homes = disk.folders_in("JAVA_HOME").into_iter().chain(disk.prefixes_of("java"));
    homes.find_map(|home| {
        let archive = ["lib/src.zip", "src.zip"]
            .iter()
            .map(|it| format!("{home}/{it}"))
            .find(|it| disk.is_file(it))?;
        let release = disk.text(&format!("{home}/release")).unwrap_or_default();
        let version = release.lines().find_map(|it| it.strip_prefix("JAVA_VERSION="));
        Some((archive, version.unwrap_or_default().trim_matches('"').to_owned()))
    })
}
