//! One folder a language: text to facts, plus that language's lookup rules.

/// How a language's source looks, for showing it.
pub struct Appearance {
    /// The grammar and the queries that highlight it; earlier patterns of the joined text first.
    pub highlighting: Option<(fn() -> tree_sitter::Language, &'static [&'static str])>,
    /// What starts a comment that runs to the end of the line, longest first.
    pub line_comments: &'static [&'static str],
    /// What starts a line that may stand between a function and its doc comment: `@`, `#[`.
    pub attribute_starts: &'static [&'static str],
    /// Whether a body opens with `:` and starts with its documentation, not with `{`.
    pub has_docstrings: bool,
}

/// The appearance of the file at `path`, which the graph says is written in `language`.
pub fn appearance(language: &str, _path: &str) -> Option<&'static Appearance> {
    static GO: Appearance = Appearance {
        highlighting: Some((
            || tree_sitter_go::LANGUAGE.into(),
            &[tree_sitter_go::HIGHLIGHTS_QUERY],
        )),
        line_comments: &["//"],
        attribute_starts: &["//go:"],
        has_docstrings: false,
    };
    (language == "go").then_some(&GO)
}
