//! Which files a path holds.

use std::collections::BTreeMap;
use std::fs::{DirEntry, FileType};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::ignore_rules::IgnoreRules;
use super::omissions::{language_names, why_empty};
use super::{Observer, Options, Progress, manifests};
use crate::graph::Skipped;
use crate::platform::files::{self, Stamp, with_slashes};
use crate::semantics::Manifest;
use crate::text::path::{folder_of, folders_around};
use crate::{formats, lang};

/// The files to index, and what lies around them.
pub struct Tree {
    /// In order of path.
    pub files: Vec<Entry>,
    pub surroundings: Surroundings,
}

#[derive(Clone, Default)]
pub struct Surroundings {
    /// Absolute.
    pub root: PathBuf,
    /// In order of path.
    pub manifests: Arc<[Manifest]>,
    /// The files that matter apart from the walk: the targets of links, and manifests, found or not.
    pub sought: Vec<PathBuf>,
    /// Every folder that was looked in, in no order.
    pub folders: Vec<PathBuf>,
    pub skipped: Vec<Skipped>,
    pub unsupported: BTreeMap<&'static str, u32>,
}

/// What the walkers have found so far.
#[derive(Default)]
struct Findings {
    files: Vec<Entry>,
    manifests: Vec<Manifest>,
    surroundings: Surroundings,
}

pub struct Entry {
    /// From the root, with `/`.
    pub path: String,
    pub stamp: Option<Stamp>,
    is_link: bool,
}

impl Entry {
    /// A file that is known to belong to the tree, as it is now.
    pub fn again(root: &Path, path: &str) -> Entry {
        Entry { path: path.to_owned(), stamp: Stamp::of(&root.join(path)), is_link: false }
    }
}

/// Files found between two reports of progress.
const PROGRESS_STEP: usize = 2000;

pub fn walk(options: &Options, observer: &Observer<'_>) -> Result<Tree> {
    let given = options.path.display();
    let path = files::absolute(&options.path).map_err(|error| {
        anyhow::anyhow!("cannot open {given}: {error}; give a folder or a source file")
    })?;
    if let Some(unknown) = options.languages.iter().find(|it| lang::family_of(it).is_none()) {
        bail!("no language is called `{unknown}`; try one of {}", language_names());
    }
    let root = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
    let mut found = Walker::run(&path, root, options, observer)?;
    found.surroundings.skipped.sort();
    if found.files.is_empty() {
        bail!("{}", why_empty(&path, root, &found.surroundings, options));
    }
    found.files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    found.drop_links_to_its_files(root);
    let Findings { files, manifests, mut surroundings } = found;
    let listed_count = surroundings.folders.len();
    surroundings.folders.extend((!path.is_dir()).then(|| root.to_owned()));
    surroundings.root = root.to_owned();
    surroundings.complete_manifests(&path, manifests);
    // An edit of a link's target is told of in the target's folder.
    let links = files.iter().filter(|it| it.is_link);
    for target in links.filter_map(|it| files::absolute(&root.join(&it.path)).ok()) {
        surroundings.folders.extend(target.parent().map(PathBuf::from));
        surroundings.sought.push(target);
    }
    surroundings.folders[listed_count..].iter().for_each(|it| (observer.on_folder)(it));
    let mut tree = Tree { files, surroundings };
    options.unsaved.paths().iter().for_each(|path| tree.add_unsaved(path));
    Ok(tree)
}

impl Tree {
    /// The stamp on disk says nothing of an editor's text. A file that has never been saved joins
    /// the tree if the nearest folder that exists around it is in it.
    fn add_unsaved(&mut self, absolute: &Path) {
        let Surroundings { root, folders, .. } = &self.surroundings;
        let Ok(path) = absolute.strip_prefix(root).map(with_slashes) else { return };
        let is_new_source = || {
            lang::language_of(&path).is_some()
                && !absolute.exists()
                && absolute
                    .ancestors()
                    .find(|it| it.exists())
                    .is_some_and(|it| folders.contains(&it.to_owned()))
        };
        match self.files.binary_search_by(|entry| entry.path.cmp(&path)) {
            Ok(place) => self.files[place].stamp = None,
            Err(place) if is_new_source() => self.files.insert(place, Entry::again(root, &path)),
            Err(_) => {}
        }
    }
}

struct Walker<'a> {
    root: &'a Path,
    options: &'a Options,
    excludes: Gitignore,
    observer: &'a Observer<'a>,
    found: Mutex<Findings>,
}

impl<'a> Walker<'a> {
    /// `path` is `root` or a file in it, and is read whatever the rules say of it.
    fn run(
        path: &Path,
        root: &'a Path,
        options: &'a Options,
        observer: &'a Observer<'a>,
    ) -> Result<Findings> {
        let excludes = excludes(root, &options.excludes)?;
        let walker = Walker { root, options, excludes, observer, found: Mutex::default() };
        if path == root {
            let on_fault = |path: &Path, cause| walker.skip(path, cause);
            let rules = (!options.no_ignore).then(|| IgnoreRules::above(root, &on_fault));
            rayon::scope(|scope| walker.visit(root, rules, scope));
        } else {
            walker.add([classify(root, path, None, options)]);
        }
        let mut found = walker.found.into_inner().expect("no walker panics");
        found.drop_plain_pages();
        Ok(found)
    }

    fn visit<'s>(
        &'s self,
        folder: &Path,
        mut rules: Option<IgnoreRules>,
        scope: &rayon::Scope<'s>,
    ) {
        (self.observer.on_folder)(folder);
        let listing = folder.read_dir().inspect_err(|error| self.skip(folder, error.to_string()));
        let entries = listing.into_iter().flatten().map_while(|entry| {
            entry.inspect_err(|error| self.skip(folder, error.to_string())).ok()
        });
        let entries =
            Vec::from_iter(entries.map(|it: DirEntry| (it.file_name(), it.file_type().ok())));
        if let Some(rules) = &mut rules {
            let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
            rules.enter(folder, has, &|path, cause| self.skip(path, cause));
        }
        let mut findings = vec![Finding::Folder(folder.to_owned())];
        for (name, kind) in entries {
            let (text, is_folder) = (name.to_string_lossy(), kind.is_some_and(|it| it.is_dir()));
            if name == ".git" || !is_folder && !is_of_interest(&text) {
                continue;
            }
            let path = folder.join(&name);
            let matched = rules.as_ref().map(|rules| rules.matched(&path, is_folder));
            let is_hidden = match matched.filter(|matched| !matched.is_none()) {
                Some(matched) => matched.is_ignore(),
                None if text.starts_with('.') => true,
                None => is_folder && rules.as_ref().is_some_and(|it| it.is_installed(&path)),
            };
            if is_hidden || self.excludes.matched(&path, is_folder).is_ignore() {
                continue;
            }
            if is_folder {
                let rules = rules.as_ref().map(|rules| rules.passed_to(&path));
                scope.spawn(move |scope| self.visit(&path, rules, scope));
            } else {
                findings.push(classify(self.root, &path, kind, self.options));
            }
        }
        self.add(findings);
    }

    fn skip(&self, path: &Path, cause: String) {
        let path = with_slashes(path.strip_prefix(self.root).unwrap_or(path));
        self.add([Finding::Skipped(Skipped { path, cause })]);
    }

    fn add(&self, findings: impl IntoIterator<Item = Finding>) {
        let mut found = self.found.lock().expect("no walker panics");
        for finding in findings {
            if found.add(finding) && found.files.len().is_multiple_of(PROGRESS_STEP) {
                (self.observer.on_progress)(Progress::Walking { files_found: found.files.len() });
            }
        }
    }
}

/// Whether a file of this name is read or counted.
fn is_of_interest(name: &str) -> bool {
    lang::may_be_source(name)
        || formats::is_embedded(name)
        || lang::is_manifest(name)
        || lang::unsupported_language(name).is_some()
}

pub fn excludes(root: &Path, globs: &[String]) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(root);
    for glob in globs {
        builder.add_line(None, glob).with_context(|| format!("cannot exclude `{glob}`"))?;
    }
    Ok(builder.build()?)
}

enum Finding {
    Folder(PathBuf),
    /// A file may be both source and manifest.
    File(Option<Entry>, Option<Manifest>),
    Unsupported(&'static str),
    Skipped(Skipped),
}

impl Findings {
    /// Returns whether it was a file to index.
    fn add(&mut self, finding: Finding) -> bool {
        let before = self.files.len();
        match finding {
            Finding::Folder(folder) => self.surroundings.folders.push(folder),
            Finding::File(entry, manifest) => {
                self.files.extend(entry);
                self.manifests.extend(manifest);
            }
            Finding::Unsupported(language) => {
                *self.surroundings.unsupported.entry(language).or_default() += 1
            }
            Finding::Skipped(skipped) => self.surroundings.skipped.push(skipped),
        }
        self.files.len() > before
    }

    /// A component's template lies near its class, so a site's pages or generated documentation need
    /// not be read. Near is in the folder above the page's own, at any depth.
    fn drop_plain_pages(&mut self) {
        let is_page = |entry: &Entry| lang::may_be_component_template(&entry.path);
        if !self.files.iter().any(is_page) {
            return;
        }
        let classes = self.files.iter().filter(|entry| entry.path.ends_with(".ts"));
        let folders = classes.flat_map(|entry| folders_around(&entry.path).chain([""]));
        let folders: FxHashSet<String> =
            FxHashSet::from_iter(folders).into_iter().map(String::from).collect();
        self.files.retain(|it| !is_page(it) || folders.contains(folder_of(folder_of(&it.path))));
    }

    /// They would give their targets' functions twice. The files are in order.
    fn drop_links_to_its_files(&mut self, root: &Path) {
        let has_target = |link: &Entry| {
            let target = files::absolute(&root.join(&link.path)).ok()?;
            let target = with_slashes(target.strip_prefix(root).ok()?);
            self.files.binary_search_by(|entry| entry.path.cmp(&target)).ok()
        };
        let is_kept = |entry: &Entry| !entry.is_link || has_target(entry).is_none();
        let mut kept = Vec::from_iter(self.files.iter().map(is_kept)).into_iter();
        self.files.retain(|_| kept.next() == Some(true));
    }
}

fn classify(root: &Path, absolute: &Path, kind: Option<FileType>, options: &Options) -> Finding {
    let path = from_root(root, absolute);
    let skip = |path, cause: &str| Finding::Skipped(Skipped { path, cause: cause.to_owned() });
    let is_wanted = match lang::language_of(&path) {
        Some(language) => language.may_be_among(&path, &options.languages),
        None => options.languages.is_empty() && formats::is_embedded(&path),
    };
    if let Some(language) = lang::unsupported_language(&path).filter(|_| !is_wanted) {
        return Finding::Unsupported(language);
    }
    if is_wanted && absolute.to_str().is_none() {
        return skip(path, "its name is not UTF-8");
    }
    let manifest = match lang::is_manifest(&path).then(|| manifests::read(absolute)).transpose() {
        Ok(manifest) => manifest,
        Err(error) => return skip(path, &error.to_string()),
    };
    let is_link = kind.is_some_and(|kind| kind.is_symlink());
    Finding::File(is_wanted.then(|| Entry { stamp: Stamp::of(absolute), path, is_link }), manifest)
}

/// The walk has made `absolute` by adding to `root`. Cutting by length is far quicker than by parts.
fn from_root(root: &Path, absolute: &Path) -> String {
    let rest = &absolute.as_os_str().as_encoded_bytes()[root.as_os_str().len()..];
    String::from_utf8_lossy(rest).trim_start_matches(MAIN_SEPARATOR).replace(MAIN_SEPARATOR, "/")
}

/// The first source file in `path`, whatever the ignore rules say.
pub fn first_source_file(path: &Path, root: &Path, options: &Options) -> Option<String> {
    let unruled = Options { no_ignore: true, ..options.clone() };
    Walker::run(path, root, &unruled, &Observer::of_progress(&|_| {}))
        .ok()?
        .files
        .into_iter()
        .map(|it| it.path)
        .min()
}
