//! Which artifacts a Maven or Gradle project uses, as far as its files say without being run, and
//! where their source jars are.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use roxmltree::{Document, Node};
use rustc_hash::FxHashSet;
use toml::Value;

use crate::graph::Dependency;
use crate::lang::installed::{Disk, Once, version_order};
use crate::lang::paths::at_and_around;
use crate::text::path::{file_name, folder_of};

/// A large application has about three hundred.
const MAX_ARTIFACTS: usize = 1000;
/// How many parents and imported lists of versions a POM is followed through.
const MAX_DEPTH: usize = 6;

const MAVEN_INSTALL: &str = "mvn dependency:sources";
const GRADLE_INSTALL: &str = "gradle eclipseClasspath, with the eclipse plugin applied";

pub struct Artifact {
    /// `group:artifact`
    pub name: String,
    pub version: String,
    /// The path of its source jar.
    pub sources: Option<String>,
    /// The command that gets its source, if the project itself lists it.
    install: Option<&'static str>,
}

impl Artifact {
    pub fn group(&self) -> &str {
        self.name.split(':').next().unwrap_or_default()
    }

    /// By custom, a package starts as its group does, or has the group's last part in it, as
    /// `okhttp3` and `org.apache.commons.io` have.
    pub fn may_hold(&self, package: &str) -> bool {
        let last = self.group().rsplit('.').next().unwrap_or_default().replace('-', ".");
        self.group().split('.').take(2).eq(package.split('.').take(2))
            || format!(".{package}.").contains(&format!(".{last}."))
    }

    pub fn as_missing(&self) -> Option<Dependency> {
        Some(Dependency::missing(&self.name, &self.version, self.install?))
    }
}

/// An artifact's name and version. The version is empty if it is not written out.
type Coordinates = (String, String);

#[derive(Clone, Default)]
struct Pom {
    properties: BTreeMap<String, String>,
    /// The versions under `dependencyManagement`, by name.
    managed: BTreeMap<String, String>,
    /// With whether those who use the artifact get it too.
    dependencies: Vec<(Coordinates, bool)>,
}

pub struct Repositories {
    maven: Option<String>,
    gradle: Option<String>,
    texts: Once<String, Option<Arc<str>>>,
}

impl Repositories {
    pub fn new(disk: &Disk) -> Repositories {
        let gradle = disk
            .folder_or("GRADLE_USER_HOME", ".gradle")
            .map(|it| it + "/caches/modules-2/files-2.1");
        Repositories { maven: disk.in_home(".m2/repository"), gradle, texts: Once::default() }
    }

    pub fn of_project(&self, disk: &Disk, folder: &str) -> Arc<[Artifact]> {
        let pom = self.project_pom(disk, folder, 0).into_iter().flat_map(|it| it.resolved());
        let by_gradle = at_and_around(folder).flat_map(|it| listed_by_gradle(disk, it));
        let listed = pom
            .map(|it| (it.0, Some(MAVEN_INSTALL)))
            .chain(by_gradle.map(|it| (it, Some(GRADLE_INSTALL))));
        self.with_all_they_use(disk, listed.collect())
    }

    pub fn around_artifact(&self, disk: &Disk, name: &str, version: &str) -> Arc<[Artifact]> {
        self.with_all_they_use(disk, [((name.to_owned(), version.to_owned()), None)].into())
    }

    /// As in Maven, the nearest mention of an artifact decides its version.
    fn with_all_they_use(
        &self,
        disk: &Disk,
        mut queue: VecDeque<(Coordinates, Option<&'static str>)>,
    ) -> Arc<[Artifact]> {
        let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(((name, written), install)) =
            queue.pop_front().filter(|_| all.len() < MAX_ARTIFACTS)
        {
            if !seen.insert(name.clone()) {
                continue;
            }
            let is_exact = !written.is_empty() && !written.contains(['$', '+', '[', '(']);
            let version =
                if is_exact { written } else { self.newest(disk, &name).unwrap_or_default() };
            let used =
                self.stored_pom(disk, &name, &version, 0).into_iter().flat_map(|it| it.resolved());
            queue.extend(used.filter(|it| it.1).map(|it| (it.0, None)));
            all.push(Artifact {
                sources: self.file(disk, &name, &version, "-sources.jar"),
                name,
                version,
                install,
            });
        }
        all.into()
    }

    /// The folders that hold an artifact's versions.
    fn homes(&self, name: &str) -> impl Iterator<Item = String> {
        let (group, artifact) = name.split_once(':').unwrap_or_default();
        let maven =
            self.maven.iter().map(move |it| format!("{it}/{}/{artifact}", group.replace('.', "/")));
        maven.chain(self.gradle.iter().map(move |it| format!("{it}/{group}/{artifact}")))
    }

    fn newest(&self, disk: &Disk, name: &str) -> Option<String> {
        let folders = self.homes(name).flat_map(|it| disk.folders_starting(&it, ""));
        folders.map(|it| file_name(&it).to_owned()).max_by_key(|it| version_order(it))
    }

    /// Gradle keeps each file in a folder that is named after its hash.
    fn file(&self, disk: &Disk, name: &str, version: &str, end: &str) -> Option<String> {
        let wanted = format!("{}-{version}{end}", name.rsplit(':').next()?);
        let folders = self.homes(name).map(|it| format!("{it}/{version}"));
        let mut folders =
            folders.flat_map(|it| [vec![it.clone()], disk.folders_starting(&it, "")].concat());
        folders.find(|it| disk.list(it).contains(&wanted)).map(|it| format!("{it}/{wanted}"))
    }

    fn project_pom(&self, disk: &Disk, folder: &str, depth: usize) -> Option<Pom> {
        let above = || self.project_pom(disk, folder_of(folder), depth + 1);
        self.pom(disk, &format!("{folder}/pom.xml"), depth, &above)
    }

    fn stored_pom(&self, disk: &Disk, name: &str, version: &str, depth: usize) -> Option<Pom> {
        self.pom(disk, &self.file(disk, name, version, ".pom")?, depth, &|| None)
    }

    /// `above` gives the POM of the folder above, which is the parent if there is one.
    fn pom(
        &self,
        disk: &Disk,
        path: &str,
        depth: usize,
        above: &dyn Fn() -> Option<Pom>,
    ) -> Option<Pom> {
        let text = self
            .texts
            .get(path.to_owned(), || disk.text(path).map(Arc::from))
            .filter(|_| depth < MAX_DEPTH)?;
        let document = Document::parse(&text).ok()?;
        let project = document.root_element();
        let parent = child(project, "parent");
        let inherited = parent.map(coordinates).and_then(|(name, version)| {
            above().or_else(|| self.stored_pom(disk, &name, &version, depth + 1))
        });
        let mut pom = inherited.unwrap_or_default();
        for key in ["groupId", "version"] {
            let value = field(project, key).or_else(|| field(parent?, key));
            pom.properties.extend(value.map(|it| (format!("project.{key}"), it.to_owned())));
        }
        for property in child(project, "properties").into_iter().flat_map(|it| it.children()) {
            let value = property.text().filter(|_| property.is_element());
            pom.properties.extend(
                value.map(|it| (property.tag_name().name().to_owned(), it.trim().to_owned())),
            );
        }
        for managed in child(project, "dependencyManagement").into_iter().flat_map(dependencies) {
            let (name, version) = coordinates(managed);
            if field(managed, "scope") != Some("import") {
                pom.managed.insert(pom.fill(&name), version);
            } else if let Some(list) =
                self.stored_pom(disk, &pom.fill(&name), &pom.fill(&version), depth + 1)
            {
                for (name, version) in &list.managed {
                    pom.managed.entry(name.clone()).or_insert_with(|| list.fill(version));
                }
            }
        }
        pom.dependencies.extend(dependencies(project).map(|it| {
            let is_passed_on = field(it, "scope").is_none_or(|it| it == "compile")
                && field(it, "optional") != Some("true");
            (coordinates(it), is_passed_on)
        }));
        Some(pom)
    }
}

impl Pom {
    fn resolved(&self) -> Vec<(Coordinates, bool)> {
        let all = self.dependencies.iter().map(|((name, version), is_passed_on)| {
            let name = self.fill(name);
            let version = self.managed.get(&name).filter(|_| version.is_empty()).unwrap_or(version);
            ((name, self.fill(version)), *is_passed_on)
        });
        all.collect()
    }

    /// `text` with the `${property}` that it starts with replaced, and so on.
    fn fill(&self, text: &str) -> String {
        let step = |text: &String| {
            let (name, rest) = text.strip_prefix("${")?.split_once('}')?;
            Some(format!("{}{rest}", self.properties.get(name)?))
        };
        std::iter::successors(Some(text.to_owned()), step)
            .take(MAX_DEPTH)
            .last()
            .unwrap_or_default()
    }
}

fn child<'a, 't>(node: Node<'a, 't>, name: &str) -> Option<Node<'a, 't>> {
    node.children().find(|it| it.tag_name().name() == name)
}

fn field<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    Some(child(node, name)?.text()?.trim())
}

fn dependencies<'a, 't>(owner: Node<'a, 't>) -> impl Iterator<Item = Node<'a, 't>> {
    child(owner, "dependencies").into_iter().flat_map(|it| it.children()).filter(Node::is_element)
}

fn coordinates(node: Node<'_, '_>) -> Coordinates {
    let [group, artifact, version] =
        ["groupId", "artifactId", "version"].map(|it| field(node, it).unwrap_or_default());
    (format!("{group}:{artifact}"), version.to_owned())
}

/// What a folder's lock file, build script and version catalog name, in that order.
fn listed_by_gradle(disk: &Disk, folder: &str) -> Vec<Coordinates> {
    static WRITTEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)(?:^|["'])([a-zA-Z][\w.-]*:[a-zA-Z][\w.-]*)(?::([^"'=\s:@]+))?["'=:@]"#)
            .expect("it is valid")
    });
    /// `group: 'a', name: 'b', version: '1'`, or with Kotlin's `=`.
    static BY_KEYS: LazyLock<Regex> = LazyLock::new(|| {
        let value = r#"\s*[:=]\s*["']([^"']+)["']"#;
        Regex::new(&format!(r"group{value},\s*name{value}(?:,\s*version{value})?"))
            .expect("it is valid")
    });
    let read = |name: &str| disk.text(&format!("{folder}/{name}")).unwrap_or_default();
    let scripts = ["gradle.lockfile", "build.gradle", "build.gradle.kts"].map(read).join("\n");
    let scripts = BY_KEYS.replace_all(&scripts, "'$1:$2:$3'");
    let properties =
        at_and_around(folder).filter_map(|it| disk.text(&format!("{it}/gradle.properties")));
    let properties = Vec::from_iter(properties).join("\n");
    let property = |written: &str| {
        let name = written.strip_prefix('$')?.trim_matches(['{', '}']);
        let mut pairs = properties.lines().filter_map(|it| it.split_once('='));
        pairs.find(|it| it.0.trim() == name).map(|it| it.1.trim())
    };
    let version = |found: &regex::Captures<'_>| {
        let written = found.get(2).map_or("", |it| it.as_str());
        property(written).unwrap_or(written).to_owned()
    };
    let mut listed =
        Vec::from_iter(WRITTEN.captures_iter(&scripts).map(|it| (it[1].to_owned(), version(&it))));

    let catalog = Value::Table(read("gradle/libs.versions.toml").parse().unwrap_or_default());
    for library in
        catalog.get("libraries").and_then(Value::as_table).into_iter().flat_map(|it| it.values())
    {
        let text = |key| library.get(key).and_then(Value::as_str);
        let shared = || {
            catalog.get("versions")?.get(library.get("version")?.get("ref")?.as_str()?)?.as_str()
        };
        let name = text("module")
            .map(String::from)
            .or_else(|| Some(format!("{}:{}", text("group")?, text("name")?)));
        listed.extend(match (name, library.as_str().and_then(|it| it.rsplit_once(':'))) {
            (Some(name), _) => {
                Some((name, text("version").or_else(shared).unwrap_or_default().to_owned()))
            }
            (None, whole) => whole.map(|(name, version)| (name.to_owned(), version.to_owned())),
        });
    }
    listed
}
