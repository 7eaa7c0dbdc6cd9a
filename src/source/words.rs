//! Where the names are in a line of source. Ranges are in bytes.

use std::ops::Range;

/// What languages put before a name that would otherwise be a keyword, or no name at all.
const NAME_ESCAPES: [&str; 4] = ["", "r#", "`", "@"];

/// Each word that could be a name, whether it is code or not.
pub fn words(line: &str) -> impl Iterator<Item = Range<usize>> {
    let words = line.split(|it| !is_in_word(it));
    words.filter(|it| it.starts_with(|first: char| !first.is_numeric())).map(move |word| {
        let start = word.as_ptr().addr() - line.as_ptr().addr();
        start..start + word.len()
    })
}

/// The word that holds the column, or ends just before it.
pub fn word_at(line: &str, byte_column: usize) -> Option<Range<usize>> {
    words(line).find(|it| it.end >= byte_column).filter(|it| it.start <= byte_column)
}

/// What is written at `start` for something called `name`. That may be no plain word, as `#cache`
/// is not, or another word, as an import under a new name is.
pub fn used_name(line: &str, start: usize, name: &str) -> Range<usize> {
    let escaped = NAME_ESCAPES
        .iter()
        .filter(|&it| line.get(start..).is_some_and(|rest| rest.starts_with(it)));
    let mut spelled = escaped.map(|it| start + it.len()..start + it.len() + name.len());
    spelled
        .find(|it| line.get(it.clone()) == Some(name) && stands_alone(line, it))
        .or_else(|| word_at(line, start).filter(|it| it.end > start).map(|it| start..it.end))
        .unwrap_or(start..start)
}

/// Each place where a line has `name`, from the likeliest to declare it. In
/// `func (s Stats) Stats()`, that is the second.
pub fn declared_names(line: &str, name: &str) -> impl Iterator<Item = Range<usize>> {
    let all = line.match_indices(name).map(|(start, name)| start..start + name.len());
    let mut all = Vec::from_iter(all.filter(|it| !it.is_empty() && stands_alone(line, it)));
    all.sort_by_key(|it| !line[it.end..].starts_with('('));
    all.into_iter()
}

/// Whether neither end of `bytes` lies inside a word.
fn stands_alone(line: &str, bytes: &Range<usize>) -> bool {
    let splits_word =
        |at: usize| line[..at].ends_with(is_in_word) && line[at..].starts_with(is_in_word);
    !splits_word(bytes.start) && !splits_word(bytes.end)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_is_on_the_word_that_it_touches() {
        let found = [0, 4, 5, 6, 7, 8].map(|column| word_at("caf$(1, é)", column));
        assert_eq!(found, [Some(0..4), Some(0..4), None, None, None, Some(8..10)]);
    }

    #[test]
    fn a_used_name_need_not_be_a_word() {
        assert_eq!(used_name("this.#p()", 5, "#p"), 5..7);
        assert_eq!(used_name("r#match()", 0, "match"), 2..7);
        assert_eq!(used_name("`my test`()", 0, "my test"), 1..8);
        assert_eq!(used_name("save_all()", 0, "save"), 0..8);
        assert_eq!(used_name("a[é]", 1, "get"), 1..1);
        assert_eq!(used_name("é", 99, "get"), 99..99);
    }

    #[test]
    fn a_declared_name_is_told_from_its_namesakes() {
        let first = |line, name| declared_names(line, name).next();
        assert_eq!(first("func (s Stats) Stats() Stats {", "Stats"), Some(15..20));
        assert_eq!(first("int counter, count;", "count"), Some(13..18));
        assert_eq!(first("T operator+(T b)", "operator+"), Some(2..11));
        assert_eq!(first("x = lambda: 1", "<closure>"), None);
    }
}
