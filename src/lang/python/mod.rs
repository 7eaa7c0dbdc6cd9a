//! Python.

mod annotations;
mod bodies;
mod conventions;
mod definitions;
mod dependencies;
mod expressions;
mod fixtures;
mod flow;
mod mixins;
mod native;
mod operations;
mod packages;
mod projects;
mod rules;
mod special;
mod statements;
mod stubs;
mod vocabulary;

use rustc_hash::{FxHashMap, FxHashSet};

use super::shared::error_recovery;
use super::shared::narrowing::NarrowedPaths;
use super::shared::respelling::{Patch, Respellings};
use super::shared::rewritten::Rewritten;
use super::shared::syntax::{Grammar, Node};
use super::{Appearance, Family, File, FrameNames, Language, Manifests, Packaging};
use crate::facts::{DeclId, ExprId, FileFacts, Name, Recorder};

pub static FAMILY: Family = Family {
    languages: &[Language {
        name: "python",
        extensions: &["py", "pyw", "pyi"],
        grammar: Some(&GRAMMAR),
        extract,
        appearance: Appearance {
            highlighting: Some((grammar, &[tree_sitter_python::HIGHLIGHTS_QUERY])),
            line_comments: &["#"],
            attribute_starts: &["@"],
            has_docstrings: true,
        },
    }],
    manifests: Manifests::named(&[
        "__init__.py",
        "pyproject.toml",
        "setup.cfg",
        "setup.py",
        "pytest.ini",
        "tox.ini",
    ]),
    packaging: Packaging::Declared { separator: ".", index_files: Some(&["__init__"]) },
    frame_names: FrameNames::Partial,
    conventions: &super::conventions::PYTHON,
    library: &[("builtins.py", include_str!("../../../assets/library/python.txt"))],
    dependencies: dependencies::SUPPORT,
    rules: rules::make,
};

static GRAMMAR: Grammar = Grammar::new(grammar);

fn grammar() -> tree_sitter::Language {
    tree_sitter_python::LANGUAGE.into()
}

static RESPELLINGS: Respellings = Respellings::new(&[
    // The default of a type parameter is read as a union: `class Box[T = int]`.
    (
        r"\b (?: def | class | type ) [\ \t]+ \w+
            ( \[ (?: [^\[\]] | \[ (?: [^\[\]] | \[ (?: [^\[\]] | \[ [^\[\]]* \] )* \] )* \] )* \] )",
        Patch::Swap(b'=', b'|'),
    ),
    // `type(item).count = 1` would be read as an alias.
    (r"^ [\ \t]* (type) \(", Patch::Identifier),
]);

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let record = |root: Node<'_>, out: &mut Recorder| {
        out.record_uses(file.records_uses);
        let (body, type_variables, assigned) = Default::default();
        Extractor { file, out, body, type_variables, assigned }.module(root);
    };
    let facts = RESPELLINGS.extract(file.text, |respelled| {
        GRAMMAR.extract_rewritten(file.text, &Rewritten::in_place(respelled), record)
    })?;
    error_recovery::recover(facts, &GRAMMAR, file.text, is_recovery_point, record)
}

/// Whether a token starts a definition, and its line.
fn is_recovery_point(token: Node<'_>) -> bool {
    matches!(token.text(), "def" | "class" | "async")
        && token.file_text()[..token.start()].trim_end_matches([' ', '\t']).ends_with('\n')
        && !token.file_text()[token.end()..].starts_with(" for ")
}

struct Extractor<'a> {
    file: File<'a>,
    out: &'a mut Recorder,
    body: Body,
    /// The names that this file has given to a `TypeVar`.
    type_variables: FxHashSet<Name>,
    /// The variables that modules and classes have so far, if uses are recorded.
    assigned: FxHashSet<(DeclId, Name)>,
}

/// What is kept while one function, class or module body is read.
#[derive(Default)]
struct Body {
    /// Every local that has been assigned, in any branch.
    bound: FxHashSet<Name>,
    /// A method's class and its first parameter.
    receiver: Option<(DeclId, ExprId)>,
    /// In a class, the function that runs its fields' factories.
    initialiser: Option<DeclId>,
    /// A value of the written type of each local that has one.
    declared: FxHashMap<Name, ExprId>,
    /// The locals assigned so far, in order.
    assigned: Vec<Name>,
    globals: FxHashSet<Name>,
    narrowed_paths: NarrowedPaths,
    /// The locals that hold a name for `getattr`, or the start of one.
    spellings: FxHashMap<Name, String>,
    is_in_comprehension: bool,
    returned: Vec<ExprId>,
    yielded: Vec<ExprId>,
}
