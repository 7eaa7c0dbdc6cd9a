//! What the tables of names and the search need of a function's names, worked out when its file is
//! linked. Those tables are built again after each edit, and so never have to read a name.

use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct NameHashes {
    /// The [`letters`] of its qualified name and its alias.
    pub letters: u64,
    /// The [`hash_name`] of its bare name.
    pub name: u32,
    pub qualified: u32,
}

impl NameHashes {
    pub(super) fn new(name: &str, qualified: &str, alias: &str) -> NameHashes {
        NameHashes {
            letters: letters(qualified) | letters(alias),
            name: hash_name(name),
            qualified: hash_name(qualified),
        }
    }
}

pub fn hash_name(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

/// A bit for each letter in `text`, whatever its case. Other bytes share the remaining bits.
pub fn letters(text: &str) -> u64 {
    const BITS: [u64; 256] = {
        let mut bits = [0; 256];
        let mut byte = 0;
        while byte < bits.len() {
            bits[byte] = match (byte as u8).to_ascii_lowercase() {
                letter @ b'a'..=b'z' => 1 << (letter - b'a'),
                other => 1 << (26 + other % 38),
            };
            byte += 1;
        }
        bits
    };
    text.bytes().fold(0, |letters, byte| letters | BITS[usize::from(byte)])
}
