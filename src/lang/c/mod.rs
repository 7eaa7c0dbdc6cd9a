//! C and C++.
//!
//! Code whose macros are not expanded follows no grammar: three in four files of a large tree fail
//! tree-sitter's. So [`read`] makes tokens and tells their shapes, [`extract`] records facts straight
//! from them, and whatever is not understood costs no more than the brackets around it.

mod extract;
mod read;
mod rules;
mod vocabulary;

use super::shared::syntax::Grammar;
use super::{Appearance, Family, File, Language, Manifests};
use crate::facts::FileFacts;

pub static FAMILY: Family = Family {
    languages: &[
        Language {
            name: "c",
            extensions: &["c", "h"],
            grammar: Some(&C_GRAMMAR),
            extract: extract_c,
            appearance: Appearance {
                highlighting: Some((c_grammar, &[tree_sitter_c::HIGHLIGHT_QUERY])),
                line_comments: &["//"],
                attribute_starts: &["__attribute__", "[["],
                has_docstrings: false,
            },
        },
        Language {
            name: "cpp",
            extensions: &[
                "cc", "cpp", "cxx", "c++", "cu", "h", "hh", "hpp", "hxx", "h++", "cuh", "inl",
                "ipp", "tcc", "tpp",
            ],
            grammar: Some(&CPP_GRAMMAR),
            extract: |file| Ok(extract::extract(file, Some(Dialect::Cpp))),
            appearance: Appearance {
                highlighting: Some((
                    cpp_grammar,
                    &[tree_sitter_c::HIGHLIGHT_QUERY, tree_sitter_cpp::HIGHLIGHT_QUERY],
                )),
                line_comments: &["///", "//!", "//"],
                attribute_starts: &["template", "__attribute__", "[["],
                has_docstrings: false,
            },
        },
    ],
    manifests: Manifests::named(&[]),
    library: &[("library.hpp", include_str!("../../../assets/library/cpp.txt"))],
    rules: rules::make,
};

static C_GRAMMAR: Grammar = Grammar::new(c_grammar);
static CPP_GRAMMAR: Grammar = Grammar::new(cpp_grammar);

fn c_grammar() -> tree_sitter::Language {
    tree_sitter_c::LANGUAGE.into()
}

fn cpp_grammar() -> tree_sitter::Language {
    tree_sitter_cpp::LANGUAGE.into()
}

/// Reads a file as C, unless it is a `.h` file that is written in C++.
pub(super) fn extract_c(file: File<'_>) -> Result<FileFacts, String> {
    Ok(extract::extract(file, (!file.path.ends_with(".h")).then_some(Dialect::C)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    C,
    Cpp,
}

/// Whether the file at `path` is written to be included by others.
fn is_header(path: &str) -> bool {
    let extension = super::extension(path);
    extension.starts_with(['h', 'i', 't']) || extension == "cuh"
}
