//! Go, with its assembly and its borders with C.

mod assembly;
mod cgo;
mod constraints;
mod declarations;
mod expressions;
mod interfaces;
mod linkage;
mod packages;
mod preprocessor;
mod reach;
mod rules;
mod skipped_lines;
mod statements;
mod vocabulary;

use super::shared::error_recovery;
use super::shared::rewritten::Rewritten;
use super::shared::syntax::{Grammar, Node};
use super::{Appearance, Family, File, Language, Manifests};
use crate::facts::{FileFacts, Recorder};

pub static FAMILY: Family = Family {
    languages: &[
        Language {
            name: "go",
            extensions: &["go"],
            grammar: Some(&GRAMMAR),
            extract,
            appearance: Appearance {
                highlighting: Some((grammar, &[tree_sitter_go::HIGHLIGHTS_QUERY])),
                line_comments: &["//"],
                attribute_starts: &["//go:", "//export "],
                has_docstrings: false,
            },
        },
        Language {
            name: "assembly",
            extensions: &["s"],
            grammar: None,
            extract: assembly::extract,
            appearance: Appearance {
                highlighting: None,
                line_comments: &["//"],
                attribute_starts: &[],
                has_docstrings: false,
            },
        },
    ],
    manifests: Manifests::named(&["go.mod"]),
    library: &[("builtin.go", include_str!("../../../assets/library/go.txt"))],
    rules: rules::make,
};

static GRAMMAR: Grammar = Grammar::new(grammar);

fn grammar() -> tree_sitter::Language {
    tree_sitter_go::LANGUAGE.into()
}

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let record = |root: Node<'_>, out: &mut Recorder| Extractor { file, out }.source_file(root);
    let shortened = Rewritten::replacing(file.text, skipped_lines::lines(file.text), "");
    let facts = GRAMMAR.extract_rewritten(file.text, &shortened, record)?;
    let is_recovery_point = |token: Node<'_>| {
        error_recovery::starts_line_with(token, &["func", "type", "var", "const"])
    };
    let mut facts = error_recovery::recover(facts, &GRAMMAR, file.text, is_recovery_point, record)?;
    facts.embedded.extend(cgo::preamble(file));
    Ok(facts)
}

struct Extractor<'a> {
    file: File<'a>,
    out: &'a mut Recorder,
}
