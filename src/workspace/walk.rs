//! Which files a path holds.

use std::collections::BTreeMap;
use std::fs::FileType;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{WalkBuilder, WalkState};
use rayon::prelude::*;

use super::{Options, Progress, manifests};
use crate::graph::Skipped;
use crate::platform::files::{self, Stamp};
use crate::semantics::Manifest;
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
    /// Where manifests were looked for apart from the walk, found or not.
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

pub fn walk(options: &Options, on_progress: &(dyn Fn(Progress) + Sync)) -> Result<Tree> {
    let given = options.path.display();
    let path = files::absolute(&options.path).map_err(|error| {
        anyhow::anyhow!("cannot open {given}: {error}; give a folder or a source file")
    })?;
    if let Some(unknown) = options.languages.iter().find(|it| lang::family_of(it).is_none()) {
        bail!("no language is called `{unknown}`; try one of {}", language_names());
    }
    let root = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
    let found = Mutex::new(Findings::default());
    let excludes = excludes(root, &options.excludes)?;
    let mut walker = walker(&path, options.no_ignore);
    walker.filter_entry(move |entry| {
        let is_folder = entry.file_type().is_some_and(|it| it.is_dir());
        entry.depth() == 0 || !excludes.matched(entry.path(), is_folder).is_ignore()
    });
    walker.build_parallel().run(|| {
        Box::new(|entry| {
            let finding = match entry {
                Ok(entry) => classify(root, entry.path(), entry.file_type(), options),
                Err(error) => Finding::Skipped(unreadable(root, &error)),
            };
            let mut tree = found.lock().expect("no walker panics");
            if tree.add(finding) && tree.files.len().is_multiple_of(PROGRESS_STEP) {
                on_progress(Progress::Walking { files_found: tree.files.len() });
            }
            WalkState::Continue
        })
    });

    let mut found = found.into_inner().expect("no walker panics");
    found.surroundings.skipped.sort();
    if found.files.is_empty() {
        bail!("{}", why_empty(&path, &found.surroundings, options));
    }
    found.files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    found.drop_links_to_its_files(root);
    let Findings { files, manifests, mut surroundings } = found;
    surroundings.folders.extend((!path.is_dir()).then(|| root.to_owned()));
    surroundings.root = root.to_owned();
    surroundings.complete_manifests(&path, manifests);
    Ok(Tree { files, surroundings })
}

fn walker(path: &Path, no_ignore: bool) -> WalkBuilder {
    let in_git = path.ancestors().any(|folder| folder.join(".git").exists());
    let mut walker = WalkBuilder::new(path);
    walker.standard_filters(!no_ignore).ignore(in_git && !no_ignore).hidden(true);
    walker
}

fn excludes(root: &Path, globs: &[String]) -> Result<Gitignore> {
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
    if kind.is_some_and(|kind| kind.is_dir()) {
        return Finding::Folder(absolute.to_owned());
    }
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

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

fn unreadable(root: &Path, error: &ignore::Error) -> Skipped {
    match error {
        ignore::Error::WithDepth { err, .. } => unreadable(root, err),
        ignore::Error::WithPath { path, err } => Skipped {
            path: with_slashes(path.strip_prefix(root).unwrap_or(path)),
            cause: err.to_string(),
        },
        _ => Skipped { path: ".".to_owned(), cause: error.to_string() },
    }
}

fn why_empty(path: &Path, tree: &Surroundings, options: &Options) -> String {
    let given = options.path.display();
    if let Some(rule) = hiding_rule(path).filter(|_| !options.no_ignore) {
        return format!("every source file in {given} is ignored, by {rule}; try --no-ignore");
    }
    if let Some(Skipped { path, cause }) = tree.skipped.first() {
        return format!("nothing to read in {given}: {path}: {cause}");
    }
    if !options.languages.is_empty() || !options.excludes.is_empty() {
        return format!("no source files are left in {given}; try without --lang and the excludes");
    }
    let found: Vec<&str> = tree.unsupported.keys().copied().collect();
    let found =
        if found.is_empty() { String::new() } else { format!(" (only {})", found.join(", ")) };
    format!(
        "no supported source in {given}{found}; callscope reads {}, so try another folder",
        language_names()
    )
}

fn language_names() -> String {
    let mut names: Vec<&str> = lang::languages().map(|language| language.name).collect();
    names.dedup();
    names.join(", ")
}

/// The ignore rule that hides the first source file in `path`.
fn hiding_rule(path: &Path) -> Option<String> {
    let sources = |no_ignore| {
        let paths = walker(path, no_ignore)
            .sort_by_file_path(Path::cmp)
            .build()
            .flatten()
            .map(|it| it.into_path());
        paths.filter(|path| lang::language_of(&with_slashes(path)).is_some())
    };
    let hidden = sources(true).next().filter(|_| sources(false).next().is_none())?;
    let files = hidden.ancestors().skip(1).flat_map(|folder| {
        [".ignore", ".gitignore", ".git/info/exclude"].map(|name| (folder, folder.join(name)))
    });
    let mut rules = files.filter_map(|(folder, file)| {
        let mut builder = GitignoreBuilder::new(folder);
        builder.add(&file);
        let ignore = builder.build().ok()?;
        let matched = ignore.matched_path_or_any_parents(&hidden, false);
        let glob = matched.inner().filter(|glob| !glob.is_whitelist())?;
        Some(format!("`{}` in {}", glob.original(), file.display()))
    });
    Some(rules.next().unwrap_or_else(|| "git's global ignore file".to_owned()))
}
