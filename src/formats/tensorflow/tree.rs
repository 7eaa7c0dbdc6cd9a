//! A protobuf message, whichever encoding it came from.

use std::borrow::Cow;

/// A field with its value.
#[derive(Default)]
pub(super) struct Entry<'a> {
    pub(super) name: &'static str,
    /// Both are 0 in a binary file.
    pub(super) line: u32,
    pub(super) end_line: u32,
    /// Empty for a message. A scalar is spelled as in the text format.
    pub(super) text: Cow<'a, str>,
    pub(super) fields: Vec<Entry<'a>>,
}

impl<'a> Entry<'a> {
    /// Adds an empty field. It is filled in place, so that a fault leaves all that came before.
    pub(super) fn add(&mut self, name: &'static str, line: u32) -> &mut Entry<'a> {
        self.fields.push_mut(Entry { name, line, end_line: line, ..Entry::default() })
    }

    pub(super) fn all(&self, name: &'static str) -> impl Iterator<Item = &Entry<'a>> {
        self.fields.iter().filter(move |field| field.name == name)
    }

    pub(super) fn first(&self, name: &'static str) -> Option<&Entry<'a>> {
        self.all(name).next()
    }

    /// Empty if the field is absent.
    pub(super) fn text_of(&self, name: &'static str) -> &str {
        self.first(name).map_or("", |field| &field.text)
    }

    pub(super) fn is_true(&self, name: &'static str) -> bool {
        matches!(self.text_of(name), "true" | "True" | "t" | "1")
    }
}
