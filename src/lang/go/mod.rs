//! Go, with its assembly and its borders with C.

mod assembly;
mod cgo;
mod constraints;
mod declarations;
mod expressions;
mod filler;
mod interfaces;
mod linkage;
mod packages;
mod preprocessor;
mod reach;
mod rules;
mod statements;

use super::syntax::{Grammar, Node};
use super::{Appearance, Family, File, Language, mending};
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
    manifests: &["go.mod"],
    library: &[("builtin.go", include_str!("../../../assets/library/go.txt"))],
    rules: rules::make,
};

static GRAMMAR: Grammar = Grammar::new(grammar);

fn grammar() -> tree_sitter::Language {
    tree_sitter_go::LANGUAGE.into()
}

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let record = |root: Node<'_>, out: &mut Recorder| Extractor { file, out }.source_file(root);
    let facts = GRAMMAR.extract_without(file.text, &filler::lines(file.text), record)?;
    let starts_afresh =
        |token: Node<'_>| mending::starts_line_with(token, &["func", "type", "var", "const"]);
    let mut facts = mending::extract_again(facts, &GRAMMAR, file.text, starts_afresh, record)?;
    facts.embedded.extend(cgo::preamble(file));
    Ok(facts)
}

struct Extractor<'a> {
    file: File<'a>,
    out: &'a mut Recorder,
}
