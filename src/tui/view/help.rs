//! The help's text: every action with the keys that it has now, and what the signs mean.

use super::canvas::{Spans, plain, span};
use crate::config::{Action, Config, Group};

const KEYS_WIDTH: usize = 22;

const SIGNS: [(&str, &str); 10] = [
    ("▸ ▾", "Closed and open rows"),
    ("↺", "Recursion: the function is already above"),
    ("×3", "Three call sites"),
    ("⇢ ⇠", "Dispatch to an implementation, or from an interface"),
    ("&", "Reference: named as a value, not called"),
    ("~", "Likely: evidence short of proof"),
    ("?", "Unresolved, or a candidate for such a call"),
    ("±", "Changed since the git revision"),
    ("★", "Bookmarked"),
    ("◆", "Marked as one end of a path"),
];

const TERMS: [(&str, &str); 6] = [
    ("srv serve", "Fuzzy words, all of which must match"),
    ("'exact ^start end$", "As written; at the start; at the end"),
    ("!word", "Without it; works before any term"),
    ("file:net/ lang:go", "By path and by language"),
    ("tag:entry", "By tag, as the source pane lists them"),
    ("re:^Read(At)?", "By regular expression"),
];

pub fn help_lines(config: &Config) -> Vec<Spans> {
    let mut lines = Vec::new();
    let mut section = |title: &str, entries: Vec<(String, &str)>| {
        lines.push(vec![plain(" "), span(title, config.theme.focus.underlined())]);
        lines.extend(entries.into_iter().map(|(keys, description)| {
            vec![span(format!(" {keys:KEYS_WIDTH$} "), config.theme.key), plain(description)]
        }));
        lines.push(Spans::new());
    };
    for &group in Group::ALL {
        let actions = Action::ALL.iter().filter(|action| action.group() == group);
        section(
            group.title(),
            actions.map(|&it| (keys_of(config, it), it.description())).collect(),
        );
        if group == Group::General {
            section("Signs", SIGNS.map(|(sign, meaning)| (sign.to_owned(), meaning)).into());
            section("Search terms", TERMS.map(|(term, meaning)| (term.to_owned(), meaning)).into());
        }
    }
    lines.pop();
    lines
}

pub(super) fn keys_of(config: &Config, action: Action) -> String {
    config.keymap.keys(action).map(|key| key.to_string()).collect::<Vec<_>>().join(" ")
}
