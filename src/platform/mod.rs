//! All that differs between operating systems.

pub mod files;
pub mod terminal;
