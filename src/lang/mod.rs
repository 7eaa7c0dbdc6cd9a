//! One folder a language: text to facts, plus that language's lookup rules.
//!
//! Extraction sees one file. A folder offers one [`Family`], and [`FAMILIES`] lists them.

mod c;
mod conventions;
mod csharp;
pub mod frameworks;
mod go;
pub mod installed;
mod javascript;
mod jvm;
mod paths;
mod python;
mod rust;
pub mod shared;
mod templates;

pub use conventions::{Conventions, Place, Role};
pub use jvm::is_build_script;
pub use paths::{flags_of_path, is_auxiliary, is_internal, is_program, unsupported_language};
use shared::syntax::Grammar;

use crate::facts::{DeclId, FileFacts, Flags};
use crate::semantics::{MakeRules, Manifest, Program, SourceId};
use crate::text::path::file_name;

pub static FAMILIES: &[&Family] = &[
    &go::FAMILY,
    &rust::FAMILY,
    &c::FAMILY,
    &jvm::FAMILY,
    &csharp::FAMILY,
    &python::FAMILY,
    &javascript::FAMILY,
    &templates::FAMILY,
];

/// Languages that share their names and call each other freely.
pub struct Family {
    pub languages: &'static [Language],
    pub manifests: Manifests,
    pub packaging: Packaging,
    pub frame_names: FrameNames,
    pub conventions: &'static Conventions,
    /// What well-known outside types yield, as a file name and declarations in that file's language.
    pub library: &'static [(&'static str, &'static str)],
    pub dependencies: installed::Support,
    pub rules: MakeRules,
}

/// What counts as a package, when asking which calls which.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packaging {
    Folders,
    /// Packages have names of their own, which tend to end as their paths do.
    Declared {
        separator: &'static str,
        /// If each file is a module, the files that stand for their folder.
        index_files: Option<&'static [&'static str]>,
    },
}

/// How far the names in a stack trace can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameNames {
    /// They have their packages, so one that fits nothing is of another package.
    Whole,
    /// The last part is the function's own name.
    Partial,
    /// One may be that of the property that the function was called through.
    Loose,
}

/// The project files that bear on lookup. In a name, a `*` stands for any text.
pub struct Manifests {
    /// Their names, wherever they are in the tree or above it.
    pub names: &'static [&'static str],
    /// Paths from the root that are read even if they are hidden or ignored, as a build's are.
    pub unlisted: &'static [&'static str],
    /// The absolute paths that a manifest may lead to. Those that exist are manifests too.
    pub follow: fn(&Manifest) -> Vec<String>,
}

impl Manifests {
    pub const fn named(names: &'static [&'static str]) -> Manifests {
        Manifests { names, unlisted: &[], follow: |_| Vec::new() }
    }
}

pub struct Language {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    /// What the benchmarks' bare parse uses.
    pub grammar: Option<&'static Grammar>,
    /// The error is why the file is skipped. Markup with no code gives facts that are empty.
    pub extract: fn(File<'_>) -> Result<FileFacts, String>,
    pub appearance: Appearance,
}

/// What an extractor is given.
#[derive(Clone, Copy)]
pub struct File<'a> {
    /// From the root, with `/`.
    pub path: &'a str,
    pub text: &'a str,
    /// It is part of a [`Family::library`].
    pub is_library: bool,
    /// See [`crate::facts::SiteKind::Use`].
    pub records_uses: bool,
}

impl<'a> File<'a> {
    pub fn new(path: &'a str, text: &'a str) -> File<'a> {
        File { path, text, is_library: false, records_uses: false }
    }
    pub fn name(self) -> &'a str {
        file_name(self.path)
    }
}

/// How a language's source looks, for showing it.
pub struct Appearance {
    /// The grammar and the queries that highlight it; earlier patterns of the joined text first.
    pub highlighting: Option<Highlighting>,
    /// What starts a comment that runs to the end of the line, longest first.
    pub line_comments: &'static [&'static str],
    /// What starts a line that may stand between a function and its doc comment: `@`, `#[`.
    pub attribute_starts: &'static [&'static str],
    /// Whether a body opens with `:` and starts with its documentation, not with `{`.
    pub has_docstrings: bool,
}

pub type Highlighting = (fn() -> tree_sitter::Language, &'static [&'static str]);

impl Language {
    pub fn facts(&self, file: File<'_>) -> Result<FileFacts, String> {
        let mut facts = (self.extract)(file)?;
        if holds_code(&facts) && paths::says_it_is_generated(file.text) {
            facts.decl_mut(DeclId::FILE).flags |= Flags::GENERATED;
        }
        Ok(facts)
    }

    /// Whether the file at `path`, which this language is given, may turn out to be in one of the
    /// languages called `names`. With no names, any will do.
    pub fn may_be_among(&self, path: &str, names: &[String]) -> bool {
        let is_named = |language: &Language| names.iter().any(|name| name == language.name);
        names.is_empty() || is_named(self) || languages().any(|it| it.reads(path) && is_named(it))
    }

    fn reads(&self, path: &str) -> bool {
        self.extensions.contains(&extension(path))
    }
}

pub fn languages() -> impl Iterator<Item = &'static Language> {
    FAMILIES.iter().flat_map(|family| family.languages)
}

/// The language that reads the file at `path`.
pub fn language_of(path: &str) -> Option<&'static Language> {
    match templates::is_listed(path) {
        true => templates::FAMILY.languages.first(),
        false => language_by_extension(path),
    }
}

/// The language of a dependency's file. The headers of C++'s standard library have no extension.
pub fn language_of_dependency(path: &str) -> Option<&'static Language> {
    match extension(path) {
        "" if path.contains("/include/c++/") => language_named("cpp", path),
        _ => language_by_extension(path),
    }
}

fn language_by_extension(path: &str) -> Option<&'static Language> {
    let extension = extension(path);
    languages().find(|language| language.extensions.contains(&extension))
}

/// Whether some language reads a file called `name`, if it is in the right folder.
pub fn may_be_source(name: &str) -> bool {
    language_by_extension(name).is_some() || templates::has_extension(name)
}

/// Whether the file at `path` is read only in case it is a template.
pub fn is_markup(path: &str) -> bool {
    may_be_component_template(path) || templates::is_listed(path)
}

/// Whether the file at `path` is code only if a TypeScript class names it as its template.
pub fn may_be_component_template(path: &str) -> bool {
    extension(path) == "html" && !templates::is_listed(path)
}

/// Whether `facts` are those of a source file, and not of markup that turned out to be none.
pub fn holds_code(facts: &FileFacts) -> bool {
    facts.decls().len() > 0
}

/// For a file whose code lies inside markup, `text` with the markup blanked.
pub fn without_markup(path: &str, text: &str) -> Option<String> {
    let dialect = match extension(path) {
        "vue" => javascript::Dialect::Vue,
        "svelte" => javascript::Dialect::Svelte,
        "html" => javascript::Dialect::Angular,
        _ => return None,
    };
    Some(dialect.code_in(text))
}

/// The place in [`FAMILIES`] of the language called `name`.
pub fn family_of(name: &str) -> Option<usize> {
    FAMILIES.iter().position(|family| family.languages.iter().any(|it| it.name == name))
}

/// `None` if no language is called `name`, as for a graph file.
pub fn packaging(name: &str) -> Option<Packaging> {
    family_of(name).map(|family| FAMILIES[family].packaging)
}

pub fn conventions_of(program: &Program<'_>, source: SourceId) -> &'static Conventions {
    FAMILIES[program.source(source).family].conventions
}

/// Whether `name` has `role` in every language, or in the one called `language`.
pub fn has_convention(language: &str, place: Place, role: Role, name: &str) -> bool {
    let own = family_of(language).map(|family| FAMILIES[family].conventions);
    own.into_iter().chain([&conventions::COMMON]).any(|it| it.has(place, role, name))
}

/// Whether any language wants the file at `path` as a manifest.
pub fn is_manifest(path: &str) -> bool {
    let name = file_name(path);
    FAMILIES.iter().flat_map(|family| family.manifests.names).any(|it| matches_name(it, name))
}

/// Whether a package manager fills a folder of this name.
pub fn holds_dependencies(folder_name: &str) -> bool {
    conventions::COMMON.has(Place::Folder, Role::Installed, folder_name)
}

/// Whether `name` is `pattern`, in which one `*` may stand for any text.
pub fn matches_name(pattern: &str, name: &str) -> bool {
    // Every file of a tree is asked about, and nearly all differ at once.
    if name.bytes().next() != pattern.bytes().next() && !pattern.starts_with('*') {
        return false;
    }
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == pattern,
    }
}

/// The appearance of the file at `path`, which the graph says is written in `language`.
pub fn appearance(language: &str, path: &str) -> Option<&'static Appearance> {
    language_named(language, path).or_else(|| language_of(path)).map(|it| &it.appearance)
}

/// The language called `name`, in the dialect that suits `path`.
pub fn language_named(name: &str, path: &str) -> Option<&'static Language> {
    let named = || languages().filter(|language| language.name == name);
    named().find(|language| language.reads(path)).or_else(|| named().next())
}

/// As the languages list it. Its case does not count, but where compilers give it a meaning.
fn extension(path: &str) -> &str {
    match file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension) {
        "C" => "cpp",
        "H" => "hpp",
        written if written == "S" || !written.contains(char::is_uppercase) => written,
        written => {
            let mut listed = languages().flat_map(|language| language.extensions);
            listed.find(|it| it.eq_ignore_ascii_case(written)).map_or(written, |it| it)
        }
    }
}
