//! Rewrites valid Kotlin that the grammar rejects as something that it reads.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::lang::jvm::error_recovery::code_only;
use crate::lang::shared::rewritten::Rewritten;

/// The grammar wants the last member of a class to end its line, and so rejects
/// `class A { fun f() {} }`. This cannot wait for a second try, since the parser takes quadratic
/// time to recover from many such errors.
pub fn with_braces_on_new_lines(text: &str) -> Rewritten<'static> {
    let code = code_only(text);
    let follows_code = |&brace: &usize| {
        let before = code[..brace].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        !matches!(before, Some(b'\n' | b'{'))
    };
    let braces = memchr::memchr_iter(b'}', &code).filter(follows_code);
    Rewritten::replacing(text, braces.map(|brace| brace..brace), "\n")
}

/// The group that takes part in each match is overwritten with the text beside it, padded with spaces.
const PATCHES: [(&str, &str); 3] = [
    // A guard becomes one more condition: `is A if a.ready -> …`.
    (r"(?m)^[ \t]*!?(?:is|in) [\w.<>*, ]*?( if) .*->", ","),
    (r"(?m)^[ \t]*(context\([^()\n]*:[^()\n]*\))", ""),
    // A modifier that is used as a name, as in `open()`, gets another last letter.
    (
        r"(?x) \b (?: abstrac(t) | b(y) | dynami(c) | externa(l) | fina(l) | infi(x) | inlin(e)
            | interna(l) | ope(n) | overrid(e) | privat(e) | protecte(d) | publi(c) | seale(d)
            | suspen(d) | wher(e) )
          (?: [(.,;)\[\]] | [\ ]* [-+*/<>=!&|{}?:\r\n] )",
        "_",
    ),
];

/// Changes no offset. `code` is `text` without its comments and strings.
pub fn patch(code: &[u8], text: &mut [u8]) {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        PATCHES.map(|(pattern, _)| Regex::new(&format!("(?-u){pattern}")).expect("it is valid"))
    });
    for (pattern, (_, replacement)) in PATTERNS.iter().zip(PATCHES) {
        let groups =
            pattern.captures_iter(code).filter_map(|it| it.iter().skip(1).flatten().next());
        for group in groups {
            // A comment looks like spaces in `code`.
            let place = &mut text[group.range()];
            if place == group.as_bytes() {
                place.fill(b' ');
                place[..replacement.len()].copy_from_slice(replacement.as_bytes());
            }
        }
    }
}
