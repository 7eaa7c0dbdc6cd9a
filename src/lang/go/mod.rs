//! Go, with its assembly and its borders with C.

mod assembly;
mod cgo;
mod constraints;
mod declarations;
mod dependencies;
mod expressions;
mod interfaces;
mod linkage;
mod modfile;
mod modules;
mod packages;
mod preprocessor;
mod reach;
mod rules;
mod skipped_lines;
mod statements;
mod vocabulary;

use super::shared::error_recovery;
use super::shared::respelling::{Patch, Respellings};
use super::shared::rewritten::Rewritten;
use super::shared::syntax::{Grammar, Node};
use super::{Appearance, Family, File, FrameNames, Language, Manifests, Packaging};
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
            extract: extract_assembly,
            appearance: Appearance {
                highlighting: None,
                line_comments: &["//"],
                attribute_starts: &[],
                has_docstrings: false,
            },
        },
    ],
    manifests: Manifests::named(&["go.mod", "go.work"]),
    packaging: Packaging::Declared { separator: "/", index_files: None },
    frame_names: FrameNames::Whole,
    conventions: &super::conventions::GO,
    library: &[
        ("builtin.go", include_str!("../../../assets/library/go/builtin.txt")),
        ("cmp.go", include_str!("../../../assets/library/go/cmp.txt")),
        ("errors.go", include_str!("../../../assets/library/go/errors.txt")),
        ("iter.go", include_str!("../../../assets/library/go/iter.txt")),
        ("maps.go", include_str!("../../../assets/library/go/maps.txt")),
        ("slices.go", include_str!("../../../assets/library/go/slices.txt")),
        ("sync/atomic.go", include_str!("../../../assets/library/go/atomic.txt")),
    ],
    dependencies: dependencies::SUPPORT,
    rules: rules::make,
};

/// Go's assembler and the GNU assembler both read `.s` files.
fn extract_assembly(file: File<'_>) -> Result<FileFacts, String> {
    match super::c::is_gnu_assembly(file.text) {
        true => super::c::extract_assembly(file),
        false => assembly::extract(file),
    }
}

static GRAMMAR: Grammar = Grammar::new(grammar);

fn grammar() -> tree_sitter::Language {
    tree_sitter_go::LANGUAGE.into()
}

/// The grammar takes only a type for the argument of `new`, so `new(value)` becomes a plain call.
static RESPELLINGS: Respellings = Respellings::new(&[
    (
        r#"\b (new) \( \s* (?: [-+!^&<"'`\d]
            | [*(]* (?: [\w.] | \[ [^\]\n]* \] \** )+ (?: \s* [-+/%&|^<>=!({] | \s+ \* | \b \* ) )"#,
        Patch::Identifier,
    ),
    (r"\b (new) \( [\w.*\[\]]* \b (?: struct | interface | func | chan ) \b", Patch::Text("new")),
]);

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let record = |root: Node<'_>, out: &mut Recorder| {
        out.record_uses(file.records_uses);
        Extractor { file, out }.source_file(root);
    };
    let facts = RESPELLINGS.extract(file.text, |respelled| {
        let shortened = Rewritten::replacing(respelled, skipped_lines::lines(respelled), "");
        GRAMMAR.extract_rewritten(file.text, &shortened, record)
    })?;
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
