//! Kotlin's source to facts, and the rules of lookup that Java does not share.

mod annotations;
mod calls;
mod classes;
mod control;
mod declarations;
mod expressions;
pub mod levels;
pub mod properties;
pub mod rules;
mod types;
mod workarounds;

use std::ops::Range;

use annotations::Annotations;

use super::error_recovery;
use super::names::TypeScope;
use crate::facts::{DeclId, ExprId, FileFacts, Name, Recorder};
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
    tree_sitter_kotlin_ng::LANGUAGE.into()
}

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let (annotations, blanked) = Annotations::take_from(file.text);
    let record = |root: Node<'_>, out: &mut Recorder| {
        let (types, classes, expected, narrowed_paths, recorded) = Default::default();
        let annotations = &annotations;
        Extractor { file, out, annotations, types, classes, expected, narrowed_paths, recorded }
            .source_file(root);
    };
    let extract = |patched: &str| {
        GRAMMAR.extract_rewritten(
            file.text,
            &workarounds::with_braces_on_new_lines(patched),
            record,
        )
    };
    error_recovery::recover(extract(&blanked)?, &blanked, workarounds::patch, extract)
}

struct Extractor<'a> {
    file: File<'a>,
    out: &'a mut Recorder,
    annotations: &'a Annotations,
    types: TypeScope,
    /// From the outermost.
    classes: Vec<Class>,
    /// The written result type of the innermost function.
    expected: ExprId,
    /// The paths such as `a.b` that a smart cast in this function has bound as locals.
    narrowed_paths: Vec<Name>,
    /// The extent and value of a node that was recorded ahead of the expression around it.
    recorded: Option<(Range<usize>, ExprId)>,
}

#[derive(Clone, Default)]
struct Class {
    decl: DeclId,
    is_exported: bool,
    is_interface: bool,
    /// The written primary constructor, with its parameters, which initialisers see.
    constructor: Option<(DeclId, Vec<ExprId>)>,
}

/// An identifier without its backticks.
fn name_of(identifier: Node<'_>) -> Name {
    Name::new(identifier.text().trim_matches('`'))
}
