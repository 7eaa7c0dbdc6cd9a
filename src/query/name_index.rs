//! A hash table from a name to the functions that have it.
//!
//! It is built again after each edit, so it is made of two flat arrays and holds no strings.

use rayon::prelude::*;

use crate::graph::{Function, FunctionId, Graph, Tags, hash_name};

/// Which functions are listed, and under which of their names.
#[derive(Clone, Copy)]
pub(super) enum Key {
    /// All of them.
    Qualified,
    /// The placeholders, by their bare name.
    Placeholder,
    /// The functions of the tree, by their bare name.
    Candidate,
}

impl Key {
    pub(super) fn name(self, function: Function<'_>) -> Option<&str> {
        self.lists(function).then(|| match self {
            Key::Qualified => function.qualified(),
            Key::Placeholder | Key::Candidate => function.name(),
        })
    }

    fn hash(self, function: Function<'_>) -> Option<u32> {
        self.lists(function).then(|| match self {
            Key::Qualified => function.name_hashes().qualified,
            Key::Placeholder | Key::Candidate => function.name_hashes().name,
        })
    }

    fn lists(self, function: Function<'_>) -> bool {
        match self {
            Key::Qualified => true,
            Key::Placeholder => function.is(Tags::UNRESOLVED),
            Key::Candidate => {
                !function.is(Tags::UNRESOLVED | Tags::EXTERNAL) && !function.id.is_symbol()
            }
        }
    }
}

/// Each bucket is a linked list in order of id. A link is a function's index plus one, and 0 ends
/// the list.
pub(super) struct NameIndex {
    key: Key,
    first_in_bucket: Vec<u32>,
    next_in_bucket: Vec<u32>,
}

impl NameIndex {
    pub(super) fn new(graph: &Graph, key: Key) -> NameIndex {
        const LEFT_OUT: u32 = u32::MAX;
        let bucket_count = graph.function_count().next_power_of_two();
        let bucket_of = |index| {
            key.hash(graph.function_at(index))
                .map_or(LEFT_OUT, |it| bucket(it, bucket_count) as u32)
        };
        // Each entry starts as its function's bucket, and is then replaced by its link.
        let mut next_in_bucket: Vec<u32> =
            (0..graph.function_count()).into_par_iter().map(bucket_of).collect();
        let mut first_in_bucket = vec![0; bucket_count];
        for (index, entry) in next_in_bucket.iter_mut().enumerate().rev() {
            if *entry != LEFT_OUT {
                *entry = std::mem::replace(&mut first_in_bucket[*entry as usize], index as u32 + 1);
            }
        }
        NameIndex { key, first_in_bucket, next_in_bucket }
    }

    /// In order of id. `graph` is the one that the index was made from.
    pub(super) fn get(&self, graph: &Graph, name: &str) -> impl Iterator<Item = FunctionId> {
        let follow = |link: u32| (link as usize).checked_sub(1);
        let first =
            follow(self.first_in_bucket[bucket(hash_name(name), self.first_in_bucket.len())]);
        std::iter::successors(first, move |&index| follow(self.next_in_bucket[index]))
            .map(|index| graph.function_at(index))
            .filter(move |&function| self.key.name(function) == Some(name))
            .map(|function| function.id)
    }
}

/// `bucket_count` is a power of two.
fn bucket(hash: u32, bucket_count: usize) -> usize {
    hash as usize & (bucket_count - 1)
}
