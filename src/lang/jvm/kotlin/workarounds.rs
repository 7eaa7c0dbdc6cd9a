//! Rewrites the few forms of valid Kotlin that the grammar rejects as something that it reads.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// The group that takes part in a match is overwritten with spaces.
const UNREADABLE: &str = r"(?xm-u)
    # A guard on the last branch becomes its condition: `else if ready() -> …`.
    ^ [\ \t]* (else [\ ]+ if) \b [^\n{]* ->
    # Context parameters of a function type: `block: context(Log) () -> Unit`.
    | [:=<(] \s* (?: suspend \s+ )? (context \( [^()]* \)) \s* [\w(]
    # An annotation for all the parts of a property: `@all:Valid`.
    | @ (all:)";

/// Changes no offset. `code` is `text` without its comments and strings.
pub fn patch(code: &[u8], text: &mut [u8]) {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(UNREADABLE).expect("it is valid"));
    for group in PATTERN.captures_iter(code).filter_map(|it| it.iter().skip(1).flatten().next()) {
        // A comment looks like spaces in `code`.
        if text[group.range()] == *group.as_bytes() {
            text[group.range()].fill(b' ');
        }
    }
}
