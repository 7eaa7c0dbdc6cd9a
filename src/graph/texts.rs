//! A builder's strings, in one allocation.

use bytemuck::{Pod, Zeroable};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// A string held by a graph or a builder. The default is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct TextId(pub(super) u32);

impl TextId {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Its id in a graph, if its fragment's texts come after `texts_before` others.
    pub(super) fn after(self, texts_before: u32) -> TextId {
        if self.is_empty() { self } else { TextId(texts_before + self.0) }
    }
}

pub(super) struct Texts {
    pub joined: String,
    /// Text `n` lies between `bounds[n]` and `bounds[n + 1]`.
    pub bounds: Vec<u32>,
    shared: HashTable<TextId>,
}

impl Default for Texts {
    fn default() -> Self {
        Self { joined: String::new(), bounds: vec![0, 0], shared: HashTable::new() }
    }
}

impl Texts {
    pub fn push(&mut self, text: &str) -> TextId {
        if text.is_empty() {
            return TextId::default();
        }
        self.joined.push_str(text);
        self.bounds.push(u32::try_from(self.joined.len()).expect("a graph's names fit in 4 GB"));
        TextId(self.bounds.len() as u32 - 2)
    }

    /// Like [`Texts::push`], but stores equal texts once.
    pub fn share(&mut self, text: &str) -> TextId {
        if text.is_empty() {
            return TextId::default();
        }
        let hash = FxBuildHasher.hash_one(text);
        if let Some(&id) = self.shared.find(hash, |&id| get(&self.joined, &self.bounds, id) == text)
        {
            return id;
        }
        let id = self.push(text);
        let rehash = |&id: &TextId| FxBuildHasher.hash_one(get(&self.joined, &self.bounds, id));
        *self.shared.insert_unique(hash, id, rehash).get()
    }
}

fn get<'t>(joined: &'t str, bounds: &[u32], TextId(index): TextId) -> &'t str {
    &joined[bounds[index as usize] as usize..bounds[index as usize + 1] as usize]
}
