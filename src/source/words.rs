//! Where the names are in a line of source. Ranges are in bytes.

use std::ops::Range;

/// Each word that could be a name, whether it is code or not.
pub fn words(line: &str) -> impl Iterator<Item = Range<usize>> {
    let words = line.split(|it: char| !it.is_alphanumeric() && !matches!(it, '_' | '$'));
    words.filter(|it| it.starts_with(|first: char| !first.is_numeric())).map(move |word| {
        let start = word.as_ptr().addr() - line.as_ptr().addr();
        start..start + word.len()
    })
}

/// The word that holds the column, or ends just before it.
pub fn word_at(line: &str, byte_column: usize) -> Option<Range<usize>> {
    words(line).find(|it| it.end >= byte_column).filter(|it| it.start <= byte_column)
}

/// Where the line of a declaration has its `name`. In `func (s Stats) Stats()`, that is the second.
pub fn declared_name(line: &str, name: &str) -> Option<Range<usize>> {
    let namesakes = words(line).filter(|it| line[it.clone()] == *name);
    namesakes
        .min_by_key(|it| !line[it.end..].starts_with('('))
        .or_else(|| line.find(name).map(|start| start..start + name.len()))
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
    fn a_declared_name_is_told_from_its_namesakes() {
        assert_eq!(declared_name("func (s Stats) Stats() Stats {", "Stats"), Some(15..20));
        assert_eq!(declared_name("int counter, count;", "count"), Some(13..18));
        assert_eq!(declared_name("T operator+(T b)", "operator+"), Some(2..11));
        assert_eq!(declared_name("x = lambda: 1", "<closure>"), None);
    }
}
