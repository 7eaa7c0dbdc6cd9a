//! TypeScript and JavaScript, with JSX and the templates of components. One extractor reads all.

mod classes;
mod conventions;
mod dependencies;
mod expressions;
mod frameworks;
mod functions;
mod imports;
mod initialisers;
mod jsdoc;
mod modules;
mod operations;
mod packages;
mod prototypes;
mod resolver;
mod respellings;
mod rules;
mod statements;
mod stores;
mod templates;
mod tsconfig;
mod types;
mod virtual_files;
mod vocabulary;

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter_javascript::{HIGHLIGHT_QUERY, JSX_HIGHLIGHT_QUERY};
use tree_sitter_typescript::HIGHLIGHTS_QUERY as TYPES_QUERY;

pub use self::templates::Dialect;
use self::vocabulary::Attribute;
use super::shared::error_recovery;
use super::shared::narrowing::NarrowedPaths;
use super::shared::rewritten::Rewritten;
use super::shared::syntax::{Grammar, Node};
use super::{Appearance, Family, File, FrameNames, Highlighting, Language, Manifests, Packaging};
use crate::facts::{DeclId, ExprId, FileFacts, Name, Recorder};

pub static FAMILY: Family = Family {
    languages: &[
        Language {
            name: "typescript",
            extensions: &["ts", "mts", "cts"],
            grammar: Some(&TYPESCRIPT),
            extract: |file| extract(&TYPESCRIPT, file, true),
            appearance: appearance((typescript, &[TYPES_QUERY, HIGHLIGHT_QUERY])),
        },
        Language {
            name: "typescript",
            extensions: &["tsx"],
            grammar: Some(&TSX),
            extract: |file| extract(&TSX, file, true),
            appearance: appearance((tsx, &[TYPES_QUERY, JSX_HIGHLIGHT_QUERY, HIGHLIGHT_QUERY])),
        },
        Language {
            name: "javascript",
            extensions: &["js", "jsx", "mjs", "cjs"],
            grammar: Some(&JAVASCRIPT),
            extract: |file| extract(&JAVASCRIPT, file, false),
            appearance: appearance((javascript, &[JSX_HIGHLIGHT_QUERY, HIGHLIGHT_QUERY])),
        },
        Language {
            name: "vue",
            extensions: &["vue"],
            grammar: None,
            extract: |file| templates::extract_component(Dialect::Vue, file),
            appearance: appearance((typescript, &[TYPES_QUERY, HIGHLIGHT_QUERY])),
        },
        Language {
            name: "svelte",
            extensions: &["svelte"],
            grammar: None,
            extract: |file| templates::extract_component(Dialect::Svelte, file),
            appearance: appearance((typescript, &[TYPES_QUERY, HIGHLIGHT_QUERY])),
        },
        Language {
            name: "angular",
            extensions: &["html"],
            grammar: None,
            extract: templates::extract_template,
            appearance: appearance((typescript, &[TYPES_QUERY, HIGHLIGHT_QUERY])),
        },
    ],
    manifests: Manifests {
        names: &["package.json", "pnpm-workspace.yaml", "tsconfig*.json", "jsconfig.json"],
        unlisted: &[],
        follow: tsconfig::follow,
    },
    packaging: Packaging::Folders,
    frame_names: FrameNames::Loose,
    conventions: &super::conventions::JAVASCRIPT,
    library: &[("globals.d.ts", include_str!("../../../assets/library/typescript.txt"))],
    dependencies: dependencies::SUPPORT,
    rules: rules::make,
};

static TYPESCRIPT: Grammar = Grammar::new(typescript);
static TSX: Grammar = Grammar::new(tsx);
static JAVASCRIPT: Grammar = Grammar::new(javascript);

fn typescript() -> tree_sitter::Language {
    tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()
}

fn tsx() -> tree_sitter::Language {
    tree_sitter_typescript::LANGUAGE_TSX.into()
}

fn javascript() -> tree_sitter::Language {
    tree_sitter_javascript::LANGUAGE.into()
}

const fn appearance(highlighting: Highlighting) -> Appearance {
    Appearance {
        highlighting: Some(highlighting),
        line_comments: &["//"],
        attribute_starts: &["@"],
        has_docstrings: false,
    }
}

fn extract(grammar: &'static Grammar, file: File<'_>, is_typed: bool) -> Result<FileFacts, String> {
    if !is_typed && conventions::is_minified(file) {
        return Err("minified".to_owned());
    }
    extract_with(grammar, file, is_typed, |extractor, root| {
        extractor.program(root);
        extractor.decorated_classes(root);
    })
}

/// Parses `file`, and has `read` record it.
fn extract_with(
    grammar: &'static Grammar,
    file: File<'_>,
    is_typed: bool,
    read: impl Fn(&mut Extractor<'_>, Node<'_>),
) -> Result<FileFacts, String> {
    let has_broken_markup = Cell::new(false);
    let record = |root: Node<'_>, out: &mut Recorder| {
        out.record_uses(file.records_uses);
        out.attribute(DeclId::FILE, Attribute::Untyped, !is_typed);
        let mut extractor = Extractor::new(file, out, is_typed);
        read(&mut extractor, root);
        has_broken_markup.set(extractor.has_broken_markup);
    };
    let respellings = if is_typed { &respellings::TYPESCRIPT } else { &respellings::JAVASCRIPT };
    let facts = respellings.extract(file.text, |respelled| {
        grammar.extract_rewritten(file.text, &Rewritten::in_place(respelled), record)
    })?;
    let mut facts = error_recovery::recover(facts, grammar, file.text, is_recovery_point, record)?;
    facts.has_syntax_errors |= has_broken_markup.get();
    Ok(facts)
}

/// Whether a token starts a declaration at the left margin.
fn is_recovery_point(token: Node<'_>) -> bool {
    let keywords = ["function", "async", "class", "export", "const", "interface"];
    error_recovery::starts_line_with(token, &keywords)
}

struct Extractor<'a> {
    file: File<'a>,
    out: &'a mut Recorder,
    is_typed: bool,
    is_module: bool,
    body: Body,
    /// The file's own names that it exports apart from their declarations.
    exported: FxHashSet<Name>,
    prototypes: FxHashMap<Name, DeclId>,
    declared: prototypes::DeclarationsByName,
    /// Set while the scripts of a Vue component are read.
    options: Option<templates::Options>,
    has_broken_markup: bool,
}

impl<'a> Extractor<'a> {
    fn new(file: File<'a>, out: &'a mut Recorder, is_typed: bool) -> Extractor<'a> {
        Extractor {
            file,
            out,
            is_typed,
            is_module: false,
            body: Body::default(),
            exported: FxHashSet::default(),
            prototypes: FxHashMap::default(),
            declared: prototypes::DeclarationsByName::default(),
            options: None,
            has_broken_markup: false,
        }
    }
}

/// What is kept while one function's body is read.
#[derive(Default)]
struct Body {
    this: ExprId,
    /// The class in which an assignment to `this.name` declares a field.
    class: Option<DeclId>,
    /// The written result type, which gives a returned closure its parameters' types.
    result: ExprId,
    returned: Vec<ExprId>,
    narrowed_paths: NarrowedPaths,
    is_in_array: bool,
}
