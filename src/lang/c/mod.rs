//! C, C++ and their assembly.
//!
//! Code whose macros are not expanded follows no grammar: three in four files of a large tree fail
//! tree-sitter's. So [`read`] makes tokens and tells their shapes, [`extract`] records facts straight
//! from them, and whatever is not understood costs no more than the brackets around it.

mod assembly;
mod builds;
mod dependencies;
mod expansion;
mod extract;
mod platforms;
mod read;
mod rules;
mod vocabulary;

use super::conventions::{C, Place, Role};
use super::shared::syntax::Grammar;
use super::{Appearance, Family, File, FrameNames, Language, Packaging};
use crate::facts::FileFacts;
pub(super) use assembly::{extract as extract_assembly, is_gnu_assembly};

pub static FAMILY: Family = Family {
    languages: &[
        Language {
            name: "c",
            extensions: &["c", "h", "inc"],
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
                "ipp", "tcc", "tpp", "inc", "cppm", "ccm", "cxxm", "c++m", "ixx", "mpp", "mxx",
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
        Language {
            name: assembly::LANGUAGE,
            extensions: &["S", "s", "sx"],
            grammar: None,
            extract: extract_assembly,
            appearance: Appearance {
                highlighting: None,
                line_comments: &["//", "#"],
                attribute_starts: &["."],
                has_docstrings: false,
            },
        },
    ],
    manifests: builds::MANIFESTS,
    packaging: Packaging::Folders,
    frame_names: FrameNames::Partial,
    conventions: &C,
    library: &[("library.hpp", include_str!("../../../assets/library/cpp.txt"))],
    dependencies: dependencies::SUPPORT,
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

/// Reads a file as C, unless it is a `.h` or `.inc` file that is written in C++.
pub(super) fn extract_c(file: File<'_>) -> Result<FileFacts, String> {
    let is_part = super::extension(file.path).eq_ignore_ascii_case("inc");
    if is_part && !looks_like_c(file.text) {
        return Err("it does not look like C or C++".to_owned());
    }
    Ok(extract::extract(file, (!is_header(file.path)).then_some(Dialect::C)))
}

/// PHP, Pascal, make and assemblers have `.inc` files too.
fn looks_like_c(text: &str) -> bool {
    const STARTS: [&str; 7] = ["//", "/*", "#include", "#define", "#ifdef", "#ifndef", "static "];
    let mut lines = text.lines().map(str::trim);
    !text.contains("<?")
        && lines.any(|it| it.ends_with(");") || STARTS.iter().any(|start| it.starts_with(start)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    C,
    Cpp,
}

/// Whether the file at `path` is written to be included by others.
fn is_header(path: &str) -> bool {
    const HEADERS: [&str; 11] =
        ["h", "hh", "hpp", "hxx", "h++", "cuh", "inc", "inl", "ipp", "tcc", "tpp"];
    let extension = super::extension(path);
    HEADERS.iter().any(|it| it.eq_ignore_ascii_case(extension))
}

/// Whether `include`, with its opening `"` or `<`, names a header of the C library. Code that runs
/// without that library, such as a kernel, still has the compiler's freestanding headers.
fn is_hosted_header(include: &str) -> bool {
    const FREESTANDING: [&str; 6] =
        ["float.h", "limits.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h"];
    let name = include.strip_prefix('<').filter(|it| !FREESTANDING.contains(it));
    name.is_some_and(|it| C.has(Place::Import, Role::Standard, it))
}
