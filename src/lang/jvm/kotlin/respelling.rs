//! Rewrites valid Kotlin that the grammar rejects as something of the same length that it reads.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// The group that takes part in each match is overwritten with the text beside it, padded with spaces.
const RESPELLINGS: [(&str, &str); 4] = [
    // The last member of a class must end its line: `class A { fun f() {} }`.
    (r"( )\}", "\n"),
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

/// `code` is `text` without its comments and strings.
pub fn respell(code: &[u8], text: &mut [u8]) {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        RESPELLINGS.map(|(pattern, _)| Regex::new(&format!("(?-u){pattern}")).expect("it is valid"))
    });
    for (pattern, (_, replacement)) in PATTERNS.iter().zip(RESPELLINGS) {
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
