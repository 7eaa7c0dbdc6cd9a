//! One line of text being typed, with the editing keys of readline.

use unicode_segmentation::UnicodeSegmentation;

use crate::config::Action;
use crate::text;

/// Longer than any name that one would search for. It bounds the harm of a mistaken paste.
const MAX_BYTES: usize = 500;

#[derive(Clone, Debug, Default)]
pub struct LineInput {
    text: String,
    byte_offset: usize,
    /// The text is left from before: typing replaces it, and an editing key takes it up.
    is_offered: bool,
}

/// A change to a [`LineInput`].
#[derive(Clone, Copy)]
pub enum Edit<'a> {
    Insert(&'a str),
    /// One that [is for typing](Action::is_for_typing).
    Action(Action),
}

impl LineInput {
    pub fn offering(text: &str) -> LineInput {
        LineInput { text: text.to_owned(), byte_offset: text.len(), is_offered: true }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_offered(&self) -> bool {
        self.is_offered
    }

    /// The text before the cursor, and after it.
    pub fn halves(&self) -> (&str, &str) {
        self.text.split_at(self.byte_offset)
    }

    pub fn apply(&mut self, edit: Edit<'_>) {
        match edit {
            Edit::Insert(typed) => self.insert(typed),
            Edit::Action(action) => self.edit(action),
        }
    }

    fn insert(&mut self, typed: &str) {
        if self.is_offered {
            *self = LineInput::default();
        }
        let room = MAX_BYTES.saturating_sub(self.text.len());
        let typed = text::clean(&typed[..typed.floor_char_boundary(room)]);
        self.text.insert_str(self.byte_offset, &typed);
        self.byte_offset += typed.len();
    }

    fn edit(&mut self, action: Action) {
        self.is_offered = false;
        let (before, after) = self.halves();
        let is_break = |character: char| !character.is_alphanumeric();
        let left = before.len() - before.graphemes(true).next_back().map_or(0, str::len);
        let right = before.len() + after.graphemes(true).next().map_or(0, str::len);
        let word_left = before.trim_end_matches(is_break).trim_end_matches(char::is_alphanumeric);
        let past_word =
            after.trim_start_matches(is_break).trim_start_matches(char::is_alphanumeric);
        let (word_left, word_right) = (word_left.len(), self.text.len() - past_word.len());
        match action {
            Action::CursorLeft => self.byte_offset = left,
            Action::CursorRight => self.byte_offset = right,
            Action::WordLeft => self.byte_offset = word_left,
            Action::WordRight => self.byte_offset = word_right,
            Action::LineStart => self.byte_offset = 0,
            Action::LineEnd => self.byte_offset = self.text.len(),
            Action::DeleteLeft => self.delete_to(left),
            Action::DeleteRight => self.delete_to(right),
            Action::DeleteWordLeft => self.delete_to(word_left),
            Action::DeleteWordRight => self.delete_to(word_right),
            Action::DeleteToStart => self.delete_to(0),
            Action::DeleteToEnd => self.delete_to(self.text.len()),
            _ => {}
        }
    }

    fn delete_to(&mut self, byte_offset: usize) {
        let (start, end) = (byte_offset.min(self.byte_offset), byte_offset.max(self.byte_offset));
        self.text.replace_range(start..end, "");
        self.byte_offset = start;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn editing_goes_by_graphemes_and_words() {
        let mut input = LineInput::offering("http.Serve cafe\u{301}");
        input.edit(Action::DeleteLeft);
        input.edit(Action::WordLeft);
        assert_eq!(input.halves(), ("http.Serve ", "caf"));
        input.edit(Action::DeleteWordLeft);
        input.insert("x");
        input.edit(Action::DeleteWordRight);
        assert_eq!(input.halves(), ("http.x", ""));
    }
}
