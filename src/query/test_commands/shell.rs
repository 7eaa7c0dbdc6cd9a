//! A runner's command as one line for a POSIX shell.

use std::collections::{BTreeMap, BTreeSet};

/// The values for each placeholder.
pub type Values<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// Runs `program` in `folder`, and leaves the shell where it was. The asset describes `phrases`.
pub fn command_line(
    folder: &str,
    program: &str,
    phrases: &[String],
    values: &Values<'_>,
) -> String {
    let mut words = vec![program.to_owned()];
    words.extend(phrases.iter().flat_map(|phrase| expand(phrase, values)));
    let command = Vec::from_iter(words.iter().map(|word| quote(word))).join(" ");
    match folder {
        "." => command,
        _ => format!("(cd {} && {command})", quote(folder)),
    }
}

/// The phrase is split into words before any value is put in, so a value is never more than a word.
fn expand(phrase: &str, values: &Values<'_>) -> Vec<String> {
    let words = |text: &str| Vec::from_iter(text.split_whitespace().map(str::to_owned));
    let Some((start, end)) = phrase.find('{').zip(phrase.find('}')) else { return words(phrase) };
    let placeholder = &phrase[start..=end];
    let key = phrase[start + 1..end].trim_end_matches([',', '|', '.']);
    let Some(values) = values.get(key) else { return Vec::new() };
    let values = Vec::from_iter(values.iter().copied());
    let with =
        |value: &str| words(phrase).iter().map(|it| it.replace(placeholder, value)).collect();
    match &phrase[start + 1 + key.len()..end] {
        "" => values.into_iter().flat_map(with).collect(),
        "..." => {
            let values = values.into_iter().map(str::to_owned).collect();
            [words(&phrase[..start]), values, words(&phrase[end + 1..])].concat()
        }
        separator => with(&values.join(separator)),
    }
}

/// Stricter than `shell_words::quote`, which leaves `{a,b}`, `!` and `^` for bash and zsh to expand.
fn quote(word: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-./:,=+@".contains(it);
    match !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
