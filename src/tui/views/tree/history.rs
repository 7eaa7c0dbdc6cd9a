//! The trees that the user can go back and forward to.

use super::SavedTree;

/// More than anyone goes back through.
const MAX_TREES: usize = 200;

#[derive(Default)]
pub struct History {
    back: Vec<SavedTree>,
    forward: Vec<SavedTree>,
}

/// How the user comes to a tree, which decides where the one before it is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Move {
    New,
    Back,
    Forward,
}

impl History {
    pub fn previous(&self) -> Option<&SavedTree> {
        self.back.last()
    }

    pub fn next(&self) -> Option<&SavedTree> {
        self.forward.last()
    }

    /// Remembers the tree that `movement` leaves.
    pub fn leave(&mut self, saved: SavedTree, movement: Move) {
        let trees = if movement == Move::Back { &mut self.forward } else { &mut self.back };
        trees.push(saved);
        trees.drain(..trees.len().saturating_sub(MAX_TREES));
    }

    /// Forgets the tree that `movement` goes to or, after a new tree, all that lay ahead.
    pub fn arrive(&mut self, movement: Move) {
        match movement {
            Move::New => self.forward.clear(),
            Move::Back => drop(self.back.pop()),
            Move::Forward => drop(self.forward.pop()),
        }
    }
}
