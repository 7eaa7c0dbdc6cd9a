//! A source file as the explorer shows it: its lines, their colours, and what it says about a
//! function. It knows a language only through [`Appearance`].

mod highlight;
mod recent;
mod summary;
mod words;

use std::io;
use std::ops::Range;
use std::path::Path;

pub use highlight::{Highlight, Token};
pub use recent::RecentSources;
pub use summary::Summary;
pub use words::{declared_names, used_name, word_at, words};

use crate::lang::{self, Appearance};
use crate::text;

pub struct Source {
    text: String,
    /// The byte offset of each line, then that of the end.
    line_starts: Vec<u32>,
    appearance: Option<&'static Appearance>,
    /// Empty unless it was read from a file.
    path: String,
}

impl Source {
    /// Reads the file at `path`, which the graph says is written in `language`.
    pub fn read(path: &Path, language: &str) -> io::Result<Source> {
        let (text, path) = (text::read_source(path)?, path.to_string_lossy().into_owned());
        let appearance = lang::appearance(language, &path);
        Ok(Source { path, ..Source::new(text, appearance) })
    }

    pub fn new(text: String, appearance: Option<&'static Appearance>) -> Source {
        let mut line_starts = vec![0];
        line_starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1));
        if !text.is_empty() && !text.ends_with('\n') {
            line_starts.push(text.len() as u32);
        }
        Source { text, line_starts, appearance, path: String::new() }
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32 - 1
    }

    /// The line with this number, counted from 1, without its ending. Empty if there is none.
    pub fn line(&self, number: u32) -> &str {
        self.text[self.line_range(number)].trim_end_matches(['\n', '\r'])
    }

    /// The bytes of a line, with its ending.
    pub fn line_range(&self, number: u32) -> Range<usize> {
        if !(1..=self.line_count()).contains(&number) {
            return 0..0;
        }
        self.line_starts[number as usize - 1] as usize..self.line_starts[number as usize] as usize
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Source) -> bool {
        self.text == other.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_however_they_end() {
        for text in ["a\n\nb\n", "a\r\n\r\nb"] {
            let source = Source::new(text.to_owned(), None);
            assert_eq!(source.line_count(), 3);
            assert_eq!([0, 1, 2, 3, 4].map(|number| source.line(number)), ["", "a", "", "b", ""]);
        }
    }
}
