//! Kotlin's source to facts, and the rules of lookup that Java does not share.

mod calls;
mod classes;
mod control;
mod declarations;
mod expressions;
pub mod levels;
pub mod multiplatform;
pub mod properties;
pub mod rules;
mod types;
mod workarounds;

use super::error_recovery;
use super::initialisers::Initialisers;
use super::names::TypeScope;
use crate::facts::{DeclId, ExprId, FileFacts, Name, Recorder};
use crate::lang::shared::rewritten::Rewritten;
use crate::lang::shared::syntax::{Grammar, Node};
use crate::lang::{Appearance, File, Language};

pub const LANGUAGE: Language = Language {
    name: "kotlin",
    extensions: &["kt", "kts"],
    grammar: Some(&GRAMMAR),
    extract,
    appearance: Appearance {
        highlighting: Some((grammar, &[include_str!("../../../../assets/highlights/kotlin.scm")])),
        line_comments: &["//"],
        attribute_starts: &["@"],
        has_docstrings: false,
    },
};

static GRAMMAR: Grammar = Grammar::new(grammar);

fn grammar() -> tree_sitter::Language {
    brokk_tree_sitter_kotlin::LANGUAGE.into()
}

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let record = |root: Node<'_>, out: &mut Recorder| {
        out.record_uses(file.records_uses);
        let (types, classes, expected, narrowed_paths) = Default::default();
        Extractor { file, out, types, classes, expected, narrowed_paths }.source_file(root);
    };
    error_recovery::recover(
        GRAMMAR.extract(file.text, record)?,
        file.text,
        workarounds::patch,
        |it| GRAMMAR.extract_rewritten(file.text, &Rewritten::in_place(it), record),
    )
}

struct Extractor<'a> {
    file: File<'a>,
    out: &'a mut Recorder,
    types: TypeScope,
    /// From the outermost.
    classes: Vec<Class>,
    /// The written result type of the innermost function.
    expected: ExprId,
    /// The paths such as `a.b` that a smart cast in this function has bound as locals.
    narrowed_paths: Vec<Name>,
}

#[derive(Clone, Default)]
struct Class {
    decl: DeclId,
    is_exported: bool,
    is_interface: bool,
    /// The written primary constructor, with its parameters, which initialisers see.
    constructor: Option<(DeclId, Vec<ExprId>)>,
    /// What holds its initialisers if there is no such constructor.
    initialisers: Option<Initialisers>,
}

/// An identifier without its backticks.
fn name_of(identifier: Node<'_>) -> Name {
    Name::new(identifier.text().trim_matches('`'))
}
