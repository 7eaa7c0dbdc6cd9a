//! One file of the workspace: from its bytes to what is kept of it.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use dashmap::DashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::Unsaved;
use super::cache::{self, Blob, Stored};
use super::walk::Entry;
use crate::facts::{FileFacts, Flags, Name, Summary};
use crate::graph::{Fragment, FragmentBuilder, Skipped};
use crate::link::LinkedFile;
use crate::platform::files::{Stamp, with_slashes};
use crate::semantics::{LazyFacts, NameHash, Origin, Source};
use crate::{formats, lang, text};

pub struct File {
    /// From the root, with `/`. A library file has a made-up name instead.
    pub path: String,
    pub origin: Origin,
    pub stamp: Option<Stamp>,
    /// Equal for equal content.
    pub digest: u64,
    /// Its own, then those that it embeds. It has none unless it is code that was read.
    /// The cache holds their summaries here.
    pub sources: Stored<Vec<Arc<Source>>>,
    /// Where the cache holds the facts of the sources.
    pub facts: Option<Blob>,
    /// `None` until its sources are linked.
    pub linked: Option<Linked>,
}

pub struct Linked {
    pub fragment: Fragment,
    /// Where the cache holds the fragment.
    pub fragment_blob: Option<Blob>,
    pub names_read: Stored<Vec<NameHash>>,
}

impl From<LinkedFile> for Linked {
    fn from(LinkedFile { fragment, names_read, .. }: LinkedFile) -> Linked {
        Linked { fragment, fragment_blob: None, names_read: Stored::new(names_read) }
    }
}

impl Linked {
    pub fn names_read(&self) -> &[NameHash] {
        self.names_read.get(Blob::read)
    }
}

impl File {
    pub fn of_library(path: &'static str, text: &str) -> File {
        /// They are the same for every workspace, so each is extracted once.
        static EXTRACTED: LazyLock<DashMap<&str, Vec<Arc<Source>>>> = LazyLock::new(DashMap::new);
        let extract = || {
            let language = lang::language_of(path).expect("its name has its language's extension");
            let facts =
                language.facts(lang::File { is_library: true, ..lang::File::new(path, text) });
            sources(Path::new(""), path, Origin::Library, facts.expect("it is valid"))
        };
        File::new(
            path.to_owned(),
            Origin::Library,
            EXTRACTED.entry(path).or_insert_with(extract).clone(),
        )
    }

    fn new(path: String, origin: Origin, sources: Vec<Arc<Source>>) -> File {
        let sources = Stored::new(sources);
        File { path, origin, stamp: None, digest: 0, sources, facts: None, linked: None }
    }

    pub fn sources(&self, root: &Path) -> &[Arc<Source>] {
        self.sources.get(|summaries| {
            let summaries: Vec<(Name, Summary)> = cache::decode(summaries)?;
            let sources = summaries.into_iter().enumerate().map(|(part, (language, summary))| {
                let blob = self.facts.clone()?;
                let load = move || {
                    let parts: Vec<FileFacts> = cache::or_damaged(cache::decode(&blob));
                    cache::or_damaged(parts.into_iter().nth(part))
                };
                let facts = LazyFacts::deferred(load);
                source(root, &self.path, self.origin, language.as_str(), summary, facts)
            });
            sources.collect()
        })
    }

    pub fn encode_summaries(&self, root: &Path) -> Vec<u8> {
        let summaries = self.sources(root).iter().map(|it| (Name::new(it.language), &it.summary));
        cache::encode(&Vec::from_iter(summaries))
    }

    pub fn encode_facts(&self, root: &Path) -> Vec<u8> {
        cache::encode(&Vec::from_iter(self.sources(root).iter().map(|source| source.facts())))
    }
}

/// A file that has been read, but not parsed.
pub struct Unparsed<'r> {
    root: &'r Path,
    pub entry: Entry,
    pub digest: u64,
    /// `None` for a graph file, which its reader opens.
    text: Option<Result<String, String>>,
}

impl<'r> Unparsed<'r> {
    pub fn read(root: &'r Path, mut entry: Entry, unsaved: &Unsaved) -> Unparsed<'r> {
        let path = root.join(&entry.path);
        let read = |_| unsaved.read_source(&path).map_err(|error| error.to_string());
        let text = lang::language_of(&entry.path).map(read);
        let digest = match &text {
            Some(Ok(text)) => xxh3_64(text.as_bytes()),
            Some(Err(cause)) => !xxh3_64(cause.as_bytes()),
            None => digest_of_file(&path).unwrap_or_default(),
        };
        // A failure to read, or an editor's text, may pass while the file stays as it is.
        entry.stamp.take_if(|_| matches!(text, Some(Err(_))) || unsaved.has(&path));
        Unparsed { root, entry, digest, text }
    }

    /// `languages` are the only ones wanted, unless it is empty.
    pub fn parse(self, languages: &[String]) -> File {
        let Unparsed { root, entry: Entry { path, stamp, .. }, digest, text } = self;
        let mut fragment = FragmentBuilder::default();
        let facts = match text.zip(lang::language_of(&path)) {
            Some((text, language)) => {
                text.and_then(|text| language.facts(lang::File::new(&path, &text)).map(Some))
            }
            None => formats::read_embedded(&root.join(&path))
                .map(|unit| unit.inspect(|unit| unit.add_to(&path, &mut fragment.graph)).and(None))
                .map_err(|error| format!("{error:#}")),
        };
        let facts = facts.unwrap_or_else(|cause| {
            fragment.graph.report().skipped.push(Skipped { path: path.clone(), cause });
            None
        });
        let is_wanted = |facts: &FileFacts| {
            languages.is_empty() || languages.iter().any(|it| it == language_of(&path, facts))
        };
        let sources = facts
            .filter(lang::holds_code)
            .filter(is_wanted)
            .map(|facts| sources(root, &path, Origin::Tree, facts));
        let linked = sources.is_none().then(|| {
            LinkedFile { fragment: fragment.finish(), names_read: Vec::new(), is_pending: false }
                .into()
        });
        File { stamp, digest, linked, ..File::new(path, Origin::Tree, sources.unwrap_or_default()) }
    }
}

/// Those of the file at `path` as it is now, with its uses. None if it cannot be read any more.
pub fn sources_with_uses(root: &Path, path: &str, unsaved: &Unsaved) -> Vec<Arc<Source>> {
    let extract = || {
        let text = unsaved.read_source(&root.join(path)).ok()?;
        let file = lang::File { records_uses: true, ..lang::File::new(path, &text) };
        lang::language_of(path)?.facts(file).ok().filter(lang::holds_code)
    };
    extract().map(|facts| sources(root, path, Origin::Tree, facts)).unwrap_or_default()
}

fn sources(root: &Path, path: &str, origin: Origin, mut facts: FileFacts) -> Vec<Arc<Source>> {
    let embedded = std::mem::take(&mut facts.embedded);
    let parts = std::iter::once(facts).chain(embedded).filter_map(|facts| {
        let (language, summary) = (language_of(path, &facts), Summary::of(&facts));
        source(root, path, origin, language, summary, LazyFacts::ready(facts))
    });
    parts.collect()
}

fn source(
    root: &Path,
    path: &str,
    origin: Origin,
    language: &'static str,
    summary: Summary,
    facts: LazyFacts,
) -> Option<Arc<Source>> {
    let (path, flags) = match origin {
        Origin::Tree => (format!("{}/{path}", root_text(root)), lang::flags_of_path(path)),
        Origin::Library | Origin::Dependency => (path.to_owned(), Flags::empty()),
    };
    let family = lang::family_of(language)?;
    Some(Arc::new(Source { path, language, family, origin, flags, summary, facts }))
}

/// What it embeds in another language is left out.
pub fn source_of_dependency(path: &str, facts: FileFacts) -> Option<Arc<Source>> {
    lang::holds_code(&facts).then_some(())?;
    sources(Path::new(""), path, Origin::Dependency, facts).into_iter().next()
}

/// With `/`, and none at the end.
pub fn root_text(root: &Path) -> String {
    with_slashes(root).trim_end_matches('/').to_owned()
}

fn language_of(path: &str, facts: &FileFacts) -> &'static str {
    match facts.language.as_str() {
        "" => lang::language_of(path)
            .or_else(|| lang::language_of_dependency(path))
            .map_or("", |language| language.name),
        stated => stated,
    }
}

pub fn digest_of_file(path: &Path) -> Option<u64> {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    std::io::copy(&mut text::open_regular(path).ok()?, &mut hasher).ok()?;
    Some(hasher.digest())
}
