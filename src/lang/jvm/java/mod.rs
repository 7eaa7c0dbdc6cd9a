//! Java's source to facts.

mod declarations;
mod expressions;
mod generated;
mod skipped_lines;
mod statements;
mod types;

use super::error_recovery;
use super::initialisers::Initialisers;
use super::names::TypeScope;
use crate::facts::{DeclId, ExprId, FileFacts, Recorder};
use crate::lang::shared::rewritten::Rewritten;
use crate::lang::shared::syntax::{Grammar, Node};
use crate::lang::{Appearance, File, Language};

pub const LANGUAGE: Language = Language {
    name: "java",
    extensions: &["java"],
    grammar: Some(&GRAMMAR),
    extract,
    appearance: Appearance {
        highlighting: Some((grammar, &[tree_sitter_java_orchard::HIGHLIGHTS_QUERY])),
        line_comments: &["//"],
        attribute_starts: &["@"],
        has_docstrings: false,
    },
};

static GRAMMAR: Grammar = Grammar::new(grammar);

fn grammar() -> tree_sitter::Language {
    tree_sitter_java_orchard::LANGUAGE.into()
}

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let record = |root: Node<'_>, out: &mut Recorder| {
        out.record_uses(file.records_uses);
        let (types, classes, results) = Default::default();
        Extractor { file, out, types, classes, results, uses_generator: false }.program(root);
    };
    let shortened = Rewritten::replacing(file.text, skipped_lines::lines(file.text), "");
    let facts = GRAMMAR.extract_rewritten(file.text, &shortened, record)?;
    error_recovery::recover(
        facts,
        file.text,
        |_, _| {},
        |repaired| GRAMMAR.extract_rewritten(file.text, &Rewritten::in_place(repaired), record),
    )
}

struct Extractor<'a> {
    file: File<'a>,
    out: &'a mut Recorder,
    types: TypeScope,
    /// From the outermost.
    classes: Vec<Class>,
    results: Results,
    /// The file imports annotations that generate members. Other libraries use their names too.
    uses_generator: bool,
}

#[derive(Clone, Copy, Default)]
struct Class {
    decl: DeclId,
    /// The class that it is written to extend.
    superclass: ExprId,
    is_exported: bool,
    is_interface: bool,
    initialisers: Option<Initialisers>,
}

/// What the innermost method, lambda or switch expression gives.
#[derive(Default)]
struct Results {
    expected: ExprId,
    returned: Vec<ExprId>,
    yielded: Vec<ExprId>,
    /// What the innermost switch is on.
    subject: ExprId,
}
