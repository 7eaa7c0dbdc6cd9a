//! C#: `extract` turns a file into facts, `projects` says which files see each other, and `rules`
//! binds names and calls.

mod error_recovery;
mod extract;
mod lexer;
mod msbuild;
mod preprocessor;
mod projects;
mod rules;
mod target_frameworks;
mod vocabulary;

use self::preprocessor::{Branches, preprocess};
use super::installed::Support;
use super::shared::rewritten::Rewritten;
use super::shared::skipped_lines;
use super::shared::syntax::Grammar;
use super::{Appearance, Family, File, FrameNames, Language, Manifests, Packaging};
use crate::facts::FileFacts;

pub static FAMILY: Family = Family {
    languages: &[Language {
        name: "csharp",
        extensions: &["cs"],
        grammar: Some(&GRAMMAR),
        extract,
        appearance: Appearance {
            highlighting: Some((grammar, &[tree_sitter_c_sharp::HIGHLIGHTS_QUERY])),
            line_comments: &["///", "//"],
            attribute_starts: &["["],
            has_docstrings: false,
        },
    }],
    manifests: Manifests::named(&["*.csproj", msbuild::SHARED_PROPERTIES]),
    packaging: Packaging::Declared { separator: ".", index_files: None },
    frame_names: FrameNames::Partial,
    conventions: &super::conventions::CSHARP,
    library: &[
        ("system.cs", include_str!("../../../assets/library/csharp/system.txt")),
        ("collections.cs", include_str!("../../../assets/library/csharp/collections.txt")),
        ("frameworks.cs", include_str!("../../../assets/library/csharp/frameworks.txt")),
    ],
    dependencies: Support::NONE,
    rules: rules::make,
};

static GRAMMAR: Grammar = Grammar::new(grammar);

fn grammar() -> tree_sitter::Language {
    tree_sitter_c_sharp::LANGUAGE.into()
}

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let all = preprocess(file.text, Branches::All);
    let read = |code: &str| {
        let shortened =
            Rewritten::replacing(code, skipped_lines::of_lines(code, str::is_empty), "");
        GRAMMAR.extract_rewritten(code, &shortened, |root, out| {
            extract::record(file, &all.conditions, root, out);
        })
    };
    let mut facts = read(&all.code)?;
    if !facts.has_syntax_errors {
        return Ok(facts);
    }
    // The fault may be no more than two branches that cannot stand side by side.
    let usual = preprocess(file.text, Branches::Usual);
    if usual.code != all.code
        && let Some(facts) = read(&usual.code).ok().filter(|it| !it.has_syntax_errors)
    {
        return Ok(facts);
    }
    if let Some(repaired) = error_recovery::repair(&all.code) {
        facts = read(&repaired)?;
        facts.has_syntax_errors = true;
    }
    Ok(facts)
}
