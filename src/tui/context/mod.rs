//! The state that belongs to no one view. Every view may read it, and none changes it.

mod changes;
mod filtering;
mod index;
mod marks;

pub use changes::Changes;
pub use index::Index;
pub use marks::Marks;

use super::jobs::Jobs;
use super::layout::{Layout, Screen};
use crate::config::{Action, Config, Key};

pub struct Context {
    pub config: Config,
    /// Whether choosing a row ends the explorer.
    pub is_picking: bool,
    pub screen: Screen,
    /// Shown in the footer until the next key.
    pub message: Option<Message>,
    pub index: Index,
    pub changes: Changes,
    pub marks: Marks,
    pub jobs: Jobs,
}

pub struct Message {
    pub text: String,
    pub is_error: bool,
}

impl Context {
    pub fn layout(&self) -> Layout {
        self.screen.layout()
    }

    /// The first key for `action` that is no text, and so works in the search box too.
    pub fn key_while_typing(&self, action: Action) -> Option<Key> {
        self.config.keymap.usable_key(action, true)
    }

    /// The first key that is bound to `action`, to name in a message.
    pub fn key_name(&self, action: Action) -> Option<String> {
        self.config.keymap.keys(action).next().map(|key| key.to_string())
    }
}
