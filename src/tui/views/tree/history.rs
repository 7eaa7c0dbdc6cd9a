//! The trees that the user can go back and forward to.

use super::Place;

/// More than anyone goes back through.
const MAX_PLACES: usize = 200;

#[derive(Default)]
pub struct History {
    back: Vec<Place>,
    forward: Vec<Place>,
}

/// How the user comes to a tree, which decides where the one before it is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Move {
    New,
    Back,
    Forward,
}

impl History {
    pub fn previous(&self) -> Option<&Place> {
        self.back.last()
    }

    pub fn next(&self) -> Option<&Place> {
        self.forward.last()
    }

    /// Remembers the place that `movement` leaves.
    pub fn leave(&mut self, place: Place, movement: Move) {
        let places = if movement == Move::Back { &mut self.forward } else { &mut self.back };
        places.push(place);
        places.drain(..places.len().saturating_sub(MAX_PLACES));
    }

    /// Forgets the place that `movement` goes to or, after a new tree, all that lay ahead.
    pub fn arrive(&mut self, movement: Move) {
        match movement {
            Move::New => self.forward.clear(),
            Move::Back => drop(self.back.pop()),
            Move::Forward => drop(self.forward.pop()),
        }
    }
}
