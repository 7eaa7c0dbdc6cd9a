//! The files of a tree that gave no functions, such as templates and settings, and which of them
//! hold a name. They may call a function in a way that the graph cannot show.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use ignore::gitignore::Gitignore;
use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::ignore_rules::IgnoreRules;
use super::walk::excludes;
use super::{Options, Scope, Shared, workers};
use crate::cancel::{CancelToken, Cancellable};
use crate::graph::{Graph, Skipped};
use crate::platform::files::with_slashes;
use crate::{lang, text};

/// One search reads no more files and bytes than this, which few applications come near. It keeps
/// the search of a tree with much data to a fraction of a second.
const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 64 << 20;

/// A file is binary if it has a NUL this near its start, as git judges.
const SNIFFED_BYTES: u64 = 8000;

/// Up to this many names, looking for each is quicker than splitting a file into words.
const FEW_NAMES: usize = 8;

/// The files that call nothing, whatever they hold.
static INERT: LazyLock<Inert> = LazyLock::new(|| {
    toml::from_str(include_str!("../../assets/inert-files.toml")).expect("the asset is valid")
});

#[derive(Deserialize)]
struct Inert {
    extensions: FxHashSet<String>,
    names: Vec<String>,
}

impl Inert {
    fn has(&self, name: &str) -> bool {
        name.rsplit_once('.').is_some_and(|(_, it)| self.extensions.contains(&it.to_lowercase()))
            || self.names.iter().any(|pattern| lang::matches_name(pattern, name))
    }
}

/// Holds the unread files from the first question about them until one of them changes, since
/// listing and reading them takes far longer than searching them. Clones share what it holds.
#[derive(Clone, Default)]
pub(super) struct UnreadCache(Arc<Mutex<Option<Arc<UnreadFiles>>>>);

impl UnreadCache {
    pub(super) fn forget_if_touched(&self, scope: &Scope, is_indexed: impl Fn(&Path) -> bool) {
        self.lock().take_if(|known| match scope {
            Scope::Everything => true,
            Scope::Paths(paths) => {
                paths.iter().any(|it| !is_indexed(it) && known.are_affected_by(it))
            }
        });
    }

    fn lock(&self) -> MutexGuard<'_, Option<Arc<UnreadFiles>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shared {
    /// Those that gave `graph` no functions.
    pub fn unread_files(
        &self,
        graph: &Graph,
        options: &Options,
        cancel: &CancelToken,
    ) -> Cancellable<Arc<UnreadFiles>> {
        let mut known = self.unread.lock();
        if let Some(known) = known.as_ref().filter(|it| it.matches(graph)) {
            return Ok(known.clone());
        }
        Ok(known.insert(Arc::new(UnreadFiles::read(graph, options, cancel)?)).clone())
    }
}

pub struct UnreadFiles {
    root: PathBuf,
    /// How many files the graph had, and which it had skipped.
    graph_summary: (usize, Vec<Skipped>),
    /// Each path from the root, with its content. Source code comes first.
    texts: Vec<(String, Vec<u8>)>,
    /// Those that the limits leave out.
    pub unsearched: Vec<String>,
}

/// The first line of a file that holds a name as a whole word.
pub struct Mention<'a> {
    pub name: &'a str,
    pub path: &'a str,
    pub line: usize,
}

impl UnreadFiles {
    /// Looks under the graph's root, by the same ignore rules and excludes as the index.
    fn read(graph: &Graph, options: &Options, cancel: &CancelToken) -> Cancellable<Self> {
        let root = graph.root();
        let mut read: FxHashSet<&str> = graph.files().map(|file| graph.path(file)).collect();
        for skipped in &graph.report().skipped {
            read.remove(skipped.path.as_str());
        }
        let excludes = excludes(root, &options.excludes).unwrap_or_else(|_| Gitignore::empty());
        let lister = Lister { root, read, excludes, cancel, found: Mutex::default() };
        let rules = (!options.no_ignore).then(|| IgnoreRules::above(root, &|_, _| {}));
        workers().scope(|scope| lister.visit(root, rules, scope));
        cancel.check()?;
        let found = lister.found.into_inner().expect("no lister panics");
        let (paths, unsearched) = Self::within_limits(root, found);
        let read = |path: String| {
            cancel.check()?;
            let text = read_text(&root.join(&path), MAX_BYTES).unwrap_or_default();
            Ok((path, text))
        };
        let texts =
            workers().install(|| paths.into_par_iter().map(read).collect::<Cancellable<_>>())?;
        let graph_summary = (graph.files().len(), graph.report().skipped.clone());
        Ok(UnreadFiles { root: root.to_owned(), graph_summary, texts, unsearched })
    }

    fn matches(&self, graph: &Graph) -> bool {
        self.graph_summary.0 == graph.files().len()
            && self.graph_summary.1 == graph.report().skipped
    }

    /// Whether a change at `absolute` may be one of these. The swap files of editors, which are
    /// hidden or soon gone, are not.
    fn are_affected_by(&self, absolute: &Path) -> bool {
        let Ok(path) = absolute.strip_prefix(&self.root) else { return false };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut listed = self.texts.iter().map(|it| &it.0).chain(&self.unsearched);
        matches!(&*name, ".gitignore" | ".ignore")
            || !name.starts_with('.') && absolute.exists()
            || listed.any(|it| Path::new(it).starts_with(path))
    }

    /// The paths to search, and the rest. Source code is kept first, and then the smallest files.
    fn within_limits(root: &Path, mut paths: Vec<String>) -> (Vec<String>, Vec<String>) {
        let is_data =
            |it: &str| lang::language_of(it).is_none() && lang::unsupported_language(it).is_none();
        paths.sort_by_cached_key(|path| (is_data(path), path.clone()));
        let mut unsearched = paths.split_off(paths.len().min(MAX_FILES));
        let size = |path: &String| root.join(path).metadata().map_or(0, |it| it.len());
        let sizes: Vec<u64> = workers().install(|| paths.par_iter().map(size).collect());
        let mut order = Vec::from_iter(0..paths.len());
        order.sort_by_key(|&index| (is_data(&paths[index]), sizes[index]));
        let (mut fits, mut room) = (vec![false; paths.len()], MAX_BYTES);
        for index in order {
            if let Some(left) = room.checked_sub(sizes[index]) {
                (fits[index], room) = (true, left);
            }
        }
        let mut fits = fits.into_iter();
        let too_large = paths.extract_if(.., |_| fits.next() == Some(false));
        unsearched.extend(too_large.filter(|it| read_text(&root.join(it), 0).is_some()));
        (paths, unsearched)
    }

    /// By file, and then by line.
    pub fn mentions<'a>(
        &'a self,
        names: &FxHashSet<&'a str>,
        cancel: &CancelToken,
    ) -> Cancellable<Vec<Mention<'a>>> {
        let search = |(path, bytes): &'a (String, Vec<u8>)| {
            cancel.check().map(|()| mentions_in(path, bytes, names))
        };
        let found: Cancellable<Vec<_>> = self.texts.par_iter().map(search).collect();
        Ok(found?.into_iter().flatten().collect())
    }
}

/// The start of a file and up to `more` bytes, unless it is binary or cannot be read.
fn read_text(path: &Path, more: u64) -> Option<Vec<u8>> {
    let (file, mut bytes) = (text::open_regular(path).ok()?, Vec::new());
    (&file).take(SNIFFED_BYTES).read_to_end(&mut bytes).ok()?;
    if bytes.contains(&0) {
        return None;
    }
    file.take(more).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn mentions_in<'a>(path: &'a str, bytes: &[u8], names: &FxHashSet<&'a str>) -> Vec<Mention<'a>> {
    if names.len() <= FEW_NAMES
        && names.iter().all(|name| memmem::find(bytes, name.as_bytes()).is_none())
    {
        return Vec::new();
    }
    let (mut mentions, mut seen) = (Vec::new(), FxHashSet::default());
    for (line, text) in (1..).zip(String::from_utf8_lossy(bytes).lines()) {
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        let found = words.filter_map(|word| names.get(word)).filter(|&&name| seen.insert(name));
        mentions.extend(found.map(|&name| Mention { name, path, line }));
    }
    mentions
}

struct Lister<'a> {
    root: &'a Path,
    read: FxHashSet<&'a str>,
    excludes: Gitignore,
    cancel: &'a CancelToken,
    found: Mutex<Vec<String>>,
}

impl Lister<'_> {
    fn visit<'s>(
        &'s self,
        folder: &Path,
        mut rules: Option<IgnoreRules>,
        scope: &rayon::Scope<'s>,
    ) {
        if self.cancel.is_cancelled() {
            return;
        }
        let entries = folder.read_dir().into_iter().flatten().map_while(Result::ok);
        let entries: Vec<_> =
            entries.filter_map(|it| Some((it.file_name(), it.file_type().ok()?))).collect();
        if let Some(rules) = &mut rules {
            rules.enter(folder, |wanted| entries.iter().any(|it| it.0 == wanted), &|_, _| {});
        }
        let place = with_slashes(folder.strip_prefix(self.root).unwrap_or(folder));
        for (name, kind) in entries {
            let text = name.to_string_lossy();
            let relative =
                if place.is_empty() { text.to_string() } else { format!("{place}/{text}") };
            let is_unread = kind.is_file() && !self.read.contains(&*relative) && !INERT.has(&text);
            if text.starts_with('.') || !kind.is_dir() && !is_unread {
                continue;
            }
            let path = folder.join(&name);
            if rules.as_ref().is_some_and(|it| it.matched(&path, kind.is_dir()).is_ignore())
                || self.excludes.matched(&path, kind.is_dir()).is_ignore()
            {
                continue;
            }
            if kind.is_dir() {
                let rules = rules.as_ref().map(|rules| rules.passed_to(&path));
                scope.spawn(move |scope| self.visit(&path, rules, scope));
            } else {
                self.found.lock().expect("no lister panics").push(relative);
            }
        }
    }
}
