//! All of a graph's strings in one allocation.

use bytemuck::{Pod, Zeroable};

/// A string held by a graph. The default is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct TextId(u32);

impl TextId {
    /// Its id once `count` other texts are put before its own.
    pub(super) fn after(self, count: u32) -> TextId {
        TextId(if self.0 == 0 { 0 } else { self.0 + count })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Texts {
    pub(super) joined: String,
    /// Text `n` lies between `bounds[n]` and `bounds[n + 1]`.
    pub(super) bounds: Vec<u32>,
}

impl Default for Texts {
    fn default() -> Self {
        Self { joined: String::new(), bounds: vec![0, 0] }
    }
}

impl Texts {
    pub(super) fn push(&mut self, text: &str) -> TextId {
        if text.is_empty() {
            return TextId::default();
        }
        self.joined.push_str(text);
        self.bounds.push(u32::try_from(self.joined.len()).expect("a graph's names fit in 4 GB"));
        TextId(self.bounds.len() as u32 - 2)
    }

    pub(super) fn get(&self, TextId(index): TextId) -> &str {
        let index = index as usize;
        &self.joined[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }
}
