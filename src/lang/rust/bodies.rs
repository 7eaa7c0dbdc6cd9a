//! Takes out of a dependency's file what its users cannot name or need not know.

use std::sync::LazyLock;

use regex::Regex;

use crate::lang::shared::bodies::{self, Bracket, Syntax, Treatment, has_word};

/// The attributes that bear on names and types.
const TELLING_ATTRIBUTES: [&str; 4] = ["[cfg(", "[path", "[macro_", "[pin"];

/// Most types implement some of these, and hardly any code calls their methods by name.
const IMPLICIT_TRAITS: [&str; 16] = [
    "Debug",
    "Display",
    "Drop",
    "Error",
    "Hash",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Rem",
    "BitAnd",
    "BitOr",
    "BitXor",
];

/// A longer macro is seldom one that wraps items or passes a value on, and takes long to read.
const MAX_MACRO_BYTES: usize = 600;

pub fn without_bodies(text: &str) -> String {
    shortened(text, treat)
}

pub fn without_internals(text: &str) -> String {
    shortened(text, |bracket| {
        let Bracket { outer, head, rest } = bracket;
        let is_in_trait = || has_word(outer, "trait") || has_word(outer, "for");
        match rest.starts_with('{') {
            true if is_function(head) && !head.contains("pub ") && !is_in_trait() => {
                Treatment::Remove(head.len())
            }
            true if implemented_trait(head).is_some_and(|it| IMPLICIT_TRAITS.contains(&it)) => {
                Treatment::Empty
            }
            _ => treat(bracket),
        }
    })
}

fn shortened(text: &str, treat: fn(Bracket<'_>) -> Treatment) -> String {
    let syntax = Syntax { comments_nest: true, has_raw_strings: true, treat };
    /// The `const` in `pub const trait`, `impl<T> const Clone for` and `T: [const] Clone`. The
    /// standard library uses these, and the grammar lacks them.
    static UNSTABLE: LazyLock<Regex> = LazyLock::new(|| {
        let before_trait = r"const( (?:unsafe )?(?:trait|impl)[ <])";
        let in_impl = r"const( [A-Za-z][A-Za-z0-9_:]*(?:<[^\n;=]*>)?[ \n]+for )";
        Regex::new(&format!(r"\[const\]|~const|{before_trait}|{in_impl}")).expect("it is valid")
    });
    UNSTABLE.replace_all(&bodies::without_bodies(text, &syntax), "$1$2").into_owned()
}

fn is_function(head: &str) -> bool {
    let mut keywords = head.match_indices("fn ");
    keywords.any(|(at, _)| head[..at].chars().next_back().is_none_or(char::is_whitespace))
}

fn treat(Bracket { head, rest, .. }: Bracket<'_>) -> Treatment {
    let empty_if = |holds| if holds { Treatment::Empty } else { Treatment::Keep };
    match rest.as_bytes()[0] {
        b'{' if is_function(head) => Treatment::Empty,
        b'{' if head.contains("macro_rules!") => empty_if(
            !rest.as_bytes()[..rest.len().min(MAX_MACRO_BYTES)].windows(2).any(|it| it == b"\n}"),
        ),
        b'{' if head.contains("cfg(test)") => Treatment::Remove(head.len()),
        b'{' => Treatment::Keep,
        b'(' => empty_if(head.ends_with('!') && !head.ends_with("include!")),
        _ if head.ends_with('#') && !TELLING_ATTRIBUTES.iter().any(|it| rest.starts_with(it)) => {
            Treatment::Remove(1)
        }
        // The value of a table.
        _ => empty_if(
            head.trim_end_matches([' ', '&', '\n']).ends_with('=') && !has_word(head, "type"),
        ),
    }
}

/// `Debug`, for `impl<T> fmt::Debug for Pair<T>`.
fn implemented_trait(head: &str) -> Option<&str> {
    let before = head.split_once(" for ")?.0;
    let path = if before.ends_with('>') { before.rsplit_once('<')?.0 } else { before };
    path.rsplit([' ', ':']).next()
}
