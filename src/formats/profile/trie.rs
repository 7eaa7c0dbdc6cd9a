//! Stacks that share their beginnings. A node stands for the keys on the way from the root to it.

use std::ops::{Index, IndexMut, Range};

use rustc_hash::FxHashMap;

/// The empty stack.
pub const ROOT: u32 = 0;

/// Nodes are numbered from [`ROOT`], each after its parent.
#[derive(Clone, Debug)]
pub struct Trie<Value> {
    nodes: Vec<Node<Value>>,
    by_parent_and_key: FxHashMap<(u32, u32), u32>,
}

#[derive(Clone, Debug, Default)]
struct Node<Value> {
    parent: u32,
    key: u32,
    value: Value,
}

impl<Value: Default> Trie<Value> {
    /// The node under `parent` for `key`, which is added if it is new.
    pub(super) fn child(&mut self, parent: u32, key: u32) -> u32 {
        *self.by_parent_and_key.entry((parent, key)).or_insert_with(|| {
            self.nodes.push(Node { parent, key, value: Value::default() });
            self.nodes.len() as u32 - 1
        })
    }

    pub fn nodes(&self) -> Range<u32> {
        ROOT..self.nodes.len() as u32
    }

    pub fn parent(&self, node: u32) -> u32 {
        self.nodes[node as usize].parent
    }

    pub fn key(&self, node: u32) -> u32 {
        self.nodes[node as usize].key
    }

    /// The keys on the way from the root to `node`.
    pub(super) fn path(&self, mut node: u32) -> Vec<u32> {
        let mut keys = Vec::new();
        while node != ROOT {
            keys.push(self.key(node));
            node = self.parent(node);
        }
        keys.reverse();
        keys
    }
}

impl<Value: Default> Default for Trie<Value> {
    fn default() -> Self {
        Trie { nodes: vec![Node::default()], by_parent_and_key: FxHashMap::default() }
    }
}

impl<Value> Index<u32> for Trie<Value> {
    type Output = Value;

    fn index(&self, node: u32) -> &Value {
        &self.nodes[node as usize].value
    }
}

impl<Value> IndexMut<u32> for Trie<Value> {
    fn index_mut(&mut self, node: u32) -> &mut Value {
        &mut self.nodes[node as usize].value
    }
}
