//! Rust.
//!
//! References are dropped from types, since a method call looks through them anyway.

mod attributes;
mod bodies;
mod cargo;
mod crates;
mod dependencies;
mod expansions;
mod expressions;
mod implicit;
mod items;
mod macros;
mod metavariables;
mod methods;
mod operations;
mod outside;
mod patterns;
mod rules;
mod types;
mod vocabulary;

use std::collections::BTreeMap;

use super::shared::error_recovery;
use super::shared::syntax::Grammar;
use super::{Appearance, Family, File, FrameNames, Language, Manifests, Packaging};
use crate::facts::{DeclId, ExprId, FileFacts, Name, Recorder};
use crate::name;

pub static FAMILY: Family = Family {
    languages: &[Language {
        name: "rust",
        extensions: &["rs"],
        grammar: Some(&GRAMMAR),
        extract,
        appearance: Appearance {
            highlighting: Some((grammar, &[tree_sitter_rust::HIGHLIGHTS_QUERY])),
            line_comments: &["///", "//!", "//"],
            attribute_starts: &["#["],
            has_docstrings: false,
        },
    }],
    manifests: Manifests::named(&["Cargo.toml"]),
    packaging: Packaging::Declared { separator: "::", index_files: Some(&["mod", "lib", "main"]) },
    frame_names: FrameNames::Partial,
    conventions: &super::conventions::RUST,
    library: &[("std.rs", include_str!("../../../assets/library/rust.txt"))],
    dependencies: dependencies::SUPPORT,
    rules: rules::make,
};

static GRAMMAR: Grammar = Grammar::new(grammar);

fn grammar() -> tree_sitter::Language {
    tree_sitter_rust::LANGUAGE.into()
}

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    const ITEM_STARTS: &[&str] =
        &["#", "async", "enum", "fn", "impl", "mod", "pub", "struct", "trait", "use"];
    error_recovery::extract(
        &GRAMMAR,
        file.text,
        |token| error_recovery::starts_line_with(token, ITEM_STARTS),
        |root, out| {
            out.record_uses(file.records_uses);
            let (self_type, result, owners, passed) = Default::default();
            let mut extractor =
                Extractor { file, out, self_type, result, owners, passed, macro_depth: 0 };
            extractor.inner_attributes(root, DeclId::FILE);
            extractor.sequence(root);
        },
    )
}

struct Extractor<'a> {
    file: File<'a>,
    out: &'a mut Recorder,
    /// What `Self` means here.
    self_type: ExprId,
    /// The result type of the function that is being read.
    result: ExprId,
    /// The function's locals that own a value and have not been moved, each with its position.
    owners: BTreeMap<usize, (ExprId, usize)>,
    /// In a rule of a macro, the types that its uses give it.
    passed: metavariables::PassedTypes,
    macro_depth: u32,
}

/// The name of the constructor that is synthesized for a struct. Its literals and patterns call it.
fn constructor_name() -> Name {
    name!("<new>")
}
