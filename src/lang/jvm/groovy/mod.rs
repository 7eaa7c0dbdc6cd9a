//! Groovy's source to facts, and the rules of lookup that Java does not share.

mod extract;
mod read;
pub mod rules;
pub mod vocabulary;

use super::error_recovery;
use crate::facts::{FileFacts, Recorder};
use crate::lang::shared::syntax::Grammar;
use crate::lang::{Appearance, File, Language};

pub const LANGUAGE: Language = Language {
    name: "groovy",
    extensions: &["groovy", "gradle"],
    grammar: Some(&GRAMMAR),
    extract,
    appearance: Appearance {
        highlighting: Some((grammar, &[dekobon_tree_sitter_groovy::HIGHLIGHTS_QUERY])),
        line_comments: &["//"],
        attribute_starts: &["@"],
        has_docstrings: false,
    },
};

/// As for C, the grammar only colours source, and facts come from [`read`].
static GRAMMAR: Grammar = Grammar::new(grammar);

fn grammar() -> tree_sitter::Language {
    dekobon_tree_sitter_groovy::LANGUAGE.into()
}

fn extract(file: File<'_>) -> Result<FileFacts, String> {
    let facts_of = |text: &str| {
        let (parsed, mut out) = (read::parse(text), Recorder::new(file.text));
        out.record_uses(file.records_uses);
        extract::file(file.path, &parsed.statements, &mut out);
        let mut facts = out.finish();
        facts.has_syntax_errors = parsed.has_errors;
        if parsed.is_cut {
            facts.problem =
                Some(format!("read in part: nested over {} levels deep", read::MAX_DEPTH));
        }
        facts
    };
    error_recovery::recover(facts_of(file.text), file.text, |_, _| {}, |it| Ok(facts_of(it)))
}
