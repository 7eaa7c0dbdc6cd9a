//! The contents of a tree's files, with the languages' libraries, to a graph.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};

use super::Options;
use super::read::Content;
use super::walk::{Tree, with_slashes};
use crate::facts::{FileFacts, Flags};
use crate::graph::{Builder, FileId, Graph, Skipped};
use crate::lang::{self, FAMILIES, File};
use crate::semantics::{
    self, Edit, Extent, Input, MakeRules, Platform, Settings, Source, join_path,
};

/// `contents` are those of `tree.files`, or of the first of them.
pub fn link(
    tree: &Tree,
    contents: &[Arc<Content>],
    options: &Options,
    extent: Extent,
) -> Result<Graph> {
    with_input(tree, contents, options, |input, mut graph| {
        semantics::link(input, extent, &mut graph);
        graph.finish()
    })
}

/// What [`link`] would give, made from the graph that it gave before `edits`.
pub fn revise(
    tree: &Tree,
    contents: &[Arc<Content>],
    options: &Options,
    edits: &[Edit<'_>],
    graph: Graph,
) -> Option<Graph> {
    with_input(tree, contents, options, |input, _| semantics::revise(input, edits, graph)).ok()?
}

/// A source file's facts, unless its language is left out.
pub fn facts_to_link<'c>(
    path: &str,
    content: &'c Content,
    options: &Options,
) -> Option<&'c FileFacts> {
    let is_wanted = |language| options.languages.iter().any(|it| it == language);
    content.facts().filter(|it| options.languages.is_empty() || is_wanted(language_of(path, it)))
}

/// Gives `work` the resolver's input, and a graph that has the files and all that needs no linking.
fn with_input<T>(
    tree: &Tree,
    contents: &[Arc<Content>],
    options: &Options,
    work: impl FnOnce(Input<'_>, Builder) -> T,
) -> Result<T> {
    let root = with_slashes(&tree.root);
    let root = root.trim_end_matches('/');
    let settings = settings(options, root)?;
    let mut graph = Builder::new(tree.root.clone());
    graph.report().skipped.clone_from(&tree.skipped);
    graph.report().unsupported =
        tree.unsupported.iter().map(|(language, count)| ((*language).to_owned(), *count)).collect();

    let paths: Vec<String> = tree.files.iter().map(|it| format!("{root}/{}", it.path)).collect();
    let mut sources = Vec::new();
    for ((entry, content), absolute) in tree.files.iter().zip(contents).zip(&paths) {
        let path = &*entry.path;
        let cause = match &**content {
            Content::Source(facts) => {
                if facts_to_link(path, content, options).is_some() {
                    let file = graph.add_file(path, language_of(path, facts), facts.line_count);
                    graph.report().files_with_syntax_errors += u32::from(facts.has_syntax_errors);
                    add_sources(
                        &mut sources,
                        absolute,
                        facts,
                        Some(file),
                        lang::flags_of_path(path),
                    );
                }
                facts.problem.as_ref()
            }
            Content::Graph(unit) => {
                unit.add_to(path, &mut graph);
                None
            }
            Content::Other => None,
            Content::Skipped(cause) => Some(cause),
        };
        let skipped = cause.map(|cause| Skipped { path: path.to_owned(), cause: cause.clone() });
        graph.report().skipped.extend(skipped);
    }
    if graph.so_far().files().len() == 0 {
        bail!("{}", why_nothing_was_read(&options.path, graph.report().skipped.first()));
    }

    for family in 0..FAMILIES.len() {
        if sources.iter().any(|source| source.family == family) {
            for (name, facts) in library(family) {
                add_sources(&mut sources, name, facts, None, Flags::empty());
            }
        }
    }
    let families: Vec<MakeRules> = FAMILIES.iter().map(|family| family.rules).collect();
    let manifests = &tree.manifests;
    Ok(work(Input { root, sources, families: &families, manifests, settings: &settings }, graph))
}

fn why_nothing_was_read(given: &Path, skipped: Option<&Skipped>) -> String {
    match skipped {
        Some(Skipped { path, cause }) => format!("cannot read {path}: {cause}"),
        None => format!("no supported source in {}; try another folder", given.display()),
    }
}

fn language_of(path: &str, facts: &FileFacts) -> &'static str {
    match facts.language.as_str() {
        "" => lang::language_of(path).map_or("", |language| language.name),
        stated => stated,
    }
}

fn add_sources<'a>(
    sources: &mut Vec<Source<'a>>,
    path: &'a str,
    facts: &'a FileFacts,
    file: Option<FileId>,
    flags: Flags,
) {
    for facts in std::iter::once(facts).chain(&facts.embedded) {
        let language = language_of(path, facts);
        let family = lang::family_of(language);
        sources.extend(family.map(|family| Source { path, facts, language, family, file, flags }));
    }
}

/// The facts of a family's library, extracted on first use.
fn library(family: usize) -> &'static [(&'static str, FileFacts)] {
    type Library = Vec<(&'static str, FileFacts)>;
    static LIBRARIES: OnceLock<Vec<OnceLock<Library>>> = OnceLock::new();
    let libraries = LIBRARIES.get_or_init(|| FAMILIES.iter().map(|_| OnceLock::new()).collect());
    libraries[family].get_or_init(|| {
        let extract = |&(path, text): &(&'static str, &str)| {
            let facts = lang::language_of(path)?.facts(File { path, text, is_library: true });
            Some((path, facts.ok()?))
        };
        FAMILIES[family].library.iter().filter_map(extract).collect()
    })
}

pub fn settings(options: &Options, root: &str) -> Result<Settings> {
    let host = (std::env::consts::OS, std::env::consts::ARCH);
    let (os, arch) =
        options.target.as_deref().map_or(host, |it| it.split_once('/').unwrap_or((it, "")));
    let (os, arch) = (Platform::usual_name(os), Platform::usual_name(arch));
    let is_known = Platform::SYSTEMS.contains(&os) && Platform::ARCHITECTURES.contains(&arch);
    if let Some(target) = options.target.as_ref().filter(|_| !is_known) {
        let (systems, architectures) =
            (Platform::SYSTEMS.join(", "), Platform::ARCHITECTURES.join(", "));
        bail!(
            "`{target}` is no target; give OS/ARCH, with an OS among {systems} and an ARCH among {architectures}"
        );
    }
    Ok(Settings {
        os: os.to_owned(),
        arch: arch.to_owned(),
        defined: options.defined.clone(),
        undefined: options.undefined.clone(),
        include_folders: options.include_folders.iter().map(|it| join_path(root, it)).collect(),
    })
}
