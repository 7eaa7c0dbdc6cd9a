//! Where the source of an outside package is: in the JDK's `src.zip`, or in a source jar that Maven
//! or Gradle has downloaded.

mod artifacts;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use self::artifacts::{Artifact, Repositories};
use crate::graph::Dependency;
use crate::lang::installed::{Disk, Finder, Machine, Once, Search, Support};
use crate::lang::shared::bodies::{self, Bracket, Syntax, Treatment, has_word};
use crate::semantics::{Importer, Unit};
use crate::text::path::folder_of;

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

/// The paths of an archive's files by package, or why it cannot be read.
type Contents = Result<Arc<BTreeMap<String, Vec<String>>>, String>;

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
        let in_archive = |archive: &str| {
            let files = self.contents(disk, archive).ok()?.get(package)?.clone();
            Some(Unit { module: package.to_owned(), files, ..Unit::default() })
        };
        let jdk = self.jdk.get_or_init(|| jdk(disk));
        if let Some((archive, version)) = jdk
            && let Some(unit) = in_archive(archive)
        {
            return Ok(Unit {
                package: "jdk".into(),
                version: version.clone(),
                is_standard: true,
                ..unit
            });
        }
        if package.starts_with("java.") {
            let advice = "install a JDK with its src.zip, or set JAVA_HOME";
            let missing = Dependency::missing("jdk", "", advice);
            return Err(Vec::from_iter(self.unless_read(
                disk,
                jdk.as_ref().map(|it| &it.0),
                missing,
            )));
        }
        let class_path = self.class_path(machine, importer);
        let found = class_path.iter().find_map(|it| Some((it, in_archive(it.sources.as_ref()?)?)));
        let Some((artifact, mut unit)) = found else {
            let likely = class_path.iter().filter(|it| it.may_hold(package));
            let unread =
                |it: &Artifact| self.unless_read(disk, it.sources.as_ref(), it.as_missing()?);
            return Err(likely.filter_map(unread).collect());
        };
        // A package may be split between the artifacts of one group.
        let is_kin = |it: &Artifact| it.group() == artifact.group() && it.name != artifact.name;
        let kin = class_path.iter().filter(|it| is_kin(it));
        unit.files
            .extend(kin.filter_map(|it| in_archive(it.sources.as_ref()?)).flat_map(|it| it.files));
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

    /// `missing`, unless `archive` can be read. A damaged one is named.
    fn unless_read(
        &self,
        disk: &Disk,
        archive: Option<&String>,
        mut missing: Dependency,
    ) -> Option<Dependency> {
        if let Some(archive) = archive {
            let cause = self.contents(disk, archive).err()?;
            missing.install =
                missing.install.map(|how| format!("{how} (cannot read {archive}: {cause})"));
        }
        Some(missing)
    }

    fn contents(&self, disk: &Disk, archive: &str) -> Contents {
        self.contents.get(archive.to_owned(), || {
            let mut names = disk.entries(archive).map_err(|error| error.to_string())?;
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
            Ok(packages.into())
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
